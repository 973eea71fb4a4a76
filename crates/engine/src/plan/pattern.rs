//! Picks out objects to leave out, or to judge differently.

use readygate_api::Exclude;
use readygate_health::spelling::{is_group_typo, is_name_or_plural, is_typo};
use readygate_health::{Options, OwnRule};

use crate::discovery::{TypeName, group_of};

/// An object matches if it fits every part that is set.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Pattern {
    pub type_name: Option<TypeName>,
    pub group: Option<String>,
    pub kind: Option<String>,
    pub namespace: Option<String>,
    pub name: Option<String>,
}

impl Pattern {
    pub(crate) fn fits_kind(&self, api_version: &str, kind: &str) -> bool {
        self.type_name.as_ref().is_none_or(|type_name| type_name.names(api_version, kind))
            && self.group.as_deref().is_none_or(|group| group == group_of(api_version))
            && self.kind.as_deref().is_none_or(|wanted| wanted == kind)
    }

    /// Whether it fits the object, allowing for a typo in its type, group or name, and for another version.
    pub(crate) fn resembles(&self, api_version: &str, kind: &str, name: Option<&str>) -> bool {
        let Some(written) = &self.type_name else { return false };
        let group = group_of(api_version);
        let is_group = |qualifier: &str| {
            is_group_typo(qualifier, group) || qualifier.split_once('.').is_some_and(|(_, rest)| rest == group)
        };
        let is_kind = is_name_or_plural(&written.resource, kind)
            || [kind, &format!("{kind}s")].iter().any(|meant| is_typo(&written.resource, meant));
        let is_type = written.names(api_version, kind)
            || (is_kind && (written.allows(api_version) || written.qualifier.as_deref().is_some_and(is_group)));
        is_type
            && self.name.as_deref().is_none_or(|written| name.is_some_and(|it| it == written || is_typo(written, it)))
    }

    /// With no `name`, whether it fits every object of the namespace.
    pub(crate) fn fits_place(&self, namespace: Option<&str>, name: Option<&str>) -> bool {
        self.namespace.as_deref().is_none_or(|wanted| Some(wanted) == namespace)
            && self.name.as_deref().is_none_or(|wanted| Some(wanted) == name)
    }
}

impl From<&Exclude> for Pattern {
    fn from(exclude: &Exclude) -> Self {
        let Exclude { group, kind, namespace, name } = exclude.clone();
        Self { type_name: None, group, kind, namespace, name }
    }
}

#[derive(Clone, Debug)]
pub struct Exception {
    pub pattern: Pattern,
    pub effect: Effect,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Effect {
    Skip,
    Exists,
    PassSuspended,
    IgnoreObservedGeneration,
    RequireConditions(Vec<String>),
    /// Hold a target to the plan's revision. It reaches a deep member only if that tracks the same source.
    HoldToRevision,
}

impl Effect {
    pub(crate) fn apply(&self, options: &mut Options) {
        match self {
            Self::Skip => {}
            Self::Exists => {
                options.rule = Some(OwnRule::Exists);
                options.awaited.clear();
            }
            Self::PassSuspended => options.pass_suspended = true,
            Self::IgnoreObservedGeneration => options.ignore_observed_generation = true,
            Self::RequireConditions(conditions) => {
                options.require_conditions.extend(conditions.iter().cloned());
                options.require_conditions.sort();
                options.require_conditions.dedup();
            }
            Self::HoldToRevision if options.rule.is_none() => options.revision = Some(options.gate_revision.clone()),
            Self::HoldToRevision => {}
        }
    }
}
