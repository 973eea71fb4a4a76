//! What one target asks of its objects, with its expressions compiled.

use crate::awaited::Awaited;
use crate::desired::Desired;
use crate::expression::{CelRule, Expression, ExpressionError, Requirement};
use crate::options::{Options, OwnRule};
use crate::subject::Subject;

/// [`Options`] with their expressions compiled. Make it once, and judge many objects with it.
#[derive(Debug, Default)]
pub struct Criteria {
    pub(crate) options: Options,
    pub(crate) cel: Option<Box<CelRule>>,
    pub(crate) requirement: Option<Box<Requirement>>,
}

impl Criteria {
    pub fn compile(options: &Options) -> Result<Self, ExpressionError> {
        let cel = match &options.rule {
            Some(OwnRule::Cel { current, failed, in_progress }) => {
                Some(Box::new(CelRule::compile("rule.", current, failed.as_deref(), in_progress.as_deref())?))
            }
            _ => None,
        };
        let requirement = options.require_expression.as_deref().map(Requirement::compile).transpose()?.map(Box::new);
        Ok(Self { options: options.clone(), cel, requirement })
    }

    pub(crate) fn expressions(&self) -> impl Iterator<Item = &Expression> {
        self.cel
            .iter()
            .flat_map(|rule| rule.expressions())
            .chain(self.requirement.iter().map(|requirement| &requirement.0))
    }

    /// The revision that the object itself is held to, if any.
    pub fn revision(&self) -> Option<&str> {
        self.options.revision.as_deref().filter(|revision| !revision.is_empty())
    }

    /// Whether the object must be given with its `metadata.managedFields`.
    pub fn reads_managed_fields(&self) -> bool {
        self.options.desired.as_ref().is_some_and(Desired::has_specs)
    }

    /// Whether a JSONPath may read any part of the object, even a Secret's data.
    pub fn reads_any_field(&self) -> bool {
        self.options.awaited.iter().any(Awaited::is_field)
    }

    pub(crate) fn has_expressions(&self) -> bool {
        self.reads_managed_fields()
            || self.reads_any_field()
            || self.cel.is_some()
            || self.requirement.is_some()
            || self.options.require_matches.is_some()
    }

    pub(crate) fn reads_target_revision(&self, subject: &Subject) -> bool {
        self.cel.as_ref().is_some_and(|rule| rule.reads_target_revision(subject))
            || self.requirement.as_ref().is_some_and(|requirement| requirement.reads_target_revision(subject))
    }
}
