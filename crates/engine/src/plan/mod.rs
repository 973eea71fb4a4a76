//! What to wait for. Both programs compile their input to a `Plan`, and the engine knows nothing else of it.

mod gate;
mod pattern;

use std::sync::Arc;

use futures::future::BoxFuture;
use kube_core::Selector;
use readygate_api::MinReady;
use readygate_health::{Manifest, Options, OwnRule};
use serde_json::Value;

use crate::discovery::TypeName;
use crate::machine::{Resume, Timings};
use crate::provider::Same;
use crate::source::Key;
use crate::url::UrlCheck;

pub use self::gate::TargetCompiler;
pub use self::pattern::{Effect, Exception, Pattern};

#[derive(Clone, Default)]
pub struct Plan {
    /// The gate's namespace, or the user's.
    pub namespace: Arc<str>,
    pub targets: Vec<Target>,
    /// In order. Empty if there are no stages.
    pub stages: Vec<String>,
    pub timings: Timings,
    /// Blockers with these reasons count as Failed.
    pub fail_on: Vec<String>,
    /// What pipeline reports must be at, and what expressions read as `gate.revision`. Empty for any.
    pub revision: String,
    /// With this, a commit that descends from `revision` counts as it.
    pub ancestry: Option<Ancestry>,
    /// The images or the specs that the targets must have been given.
    pub manifest: Option<Arc<Manifest>>,
    /// The members of a target that is a Helm release must have the specs of its manifest.
    pub matches_release_specs: bool,
    /// These apply to targets and to deep members alike.
    pub exceptions: Vec<Exception>,
    /// `None` for a user's wait. Its targets are then one set, in which an object that is named twice counts once,
    /// and a revision that no object was held to is an error.
    pub(crate) gate: Option<GateIdentity>,
    pub(crate) resume: Option<Resume>,
}

/// Says whether a commit, given as its whole hash in hexadecimal, descends from the plan's revision.
pub type Ancestry = Same<dyn Fn(String) -> BoxFuture<'static, Descent> + Send + Sync>;

/// Each text is advice for the message of an object that is at the commit.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Descent {
    Later,
    NotLater(String),
    Unknown(String),
}

/// The stored gate that a plan was compiled from.
#[derive(Clone, Debug)]
pub(crate) struct GateIdentity {
    pub key: Key,
    pub generation: i64,
    pub account: Option<Arc<str>>,
    /// By target, the named Jobs whose end the stored status records.
    pub finished_jobs: Vec<(usize, readygate_api::Finished)>,
    /// The same for Jobs among the members.
    pub finished_members: Vec<(usize, readygate_api::FinishedMember)>,
}

impl Plan {
    /// A user's wait, with no targets yet.
    pub fn new(namespace: &str) -> Self {
        Self { namespace: namespace.into(), ..Self::default() }
    }

    /// The ServiceAccount whose rights a gate reads with.
    pub fn account(&self) -> Option<&Arc<str>> {
        self.gate.as_ref()?.account.as_ref()
    }

    pub(crate) fn stage_of(&self, target: usize) -> usize {
        self.targets.get(target).map_or(0, |target| target.stage)
    }
}

/// A query, and what is expected of the objects that it finds. Shared parts keep 10,000 targets small.
#[derive(Clone, Debug)]
pub struct Target {
    /// The matches of several kinds are pooled.
    pub kinds: Arc<[KindRef]>,
    pub namespaces: Namespaces,
    pub objects: Objects,
    /// A field selector, which only the API server can apply.
    pub fields: Option<Arc<str>>,
    pub expectation: Expectation,
    /// An index into the plan's stages.
    pub stage: usize,
    /// How many objects must match, over all kinds and namespaces.
    pub min_count: u32,
    pub when_kind_missing: WhenKindMissing,
    /// Matches and deep members to leave out.
    pub exclude: Option<Arc<[Pattern]>>,
}

impl Target {
    pub(crate) fn is_helm_release(&self) -> bool {
        self.kinds.iter().any(|kind| kind.shown() == ("helm.sh/v1", "Release"))
    }

    pub fn is_deep(&self) -> bool {
        match self.expectation {
            Expectation::Ready { is_deep, .. } => is_deep || self.is_helm_release(),
            Expectation::Absent { is_deep } => is_deep,
            _ => false,
        }
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum KindRef {
    /// An `api_version` of the form `group/` means the group's preferred version.
    Exact { api_version: String, kind: String },
    /// It may stand for a category of several kinds.
    Type(TypeName),
}

impl KindRef {
    pub fn exact(api_version: &str, kind: &str) -> Self {
        Self::Exact { api_version: api_version.to_owned(), kind: kind.to_owned() }
    }

    /// The apiVersion and kind to show until the cluster has said what it is.
    pub(crate) fn shown(&self) -> (&str, &str) {
        match self {
            Self::Exact { api_version, kind } => (api_version.trim_end_matches('/'), kind),
            Self::Type(name) => name.well_known().map_or(("", &name.text), |known| (known.api_version, known.kind)),
        }
    }
}

/// Ignored for a cluster-scoped kind.
#[derive(Clone, Debug)]
pub enum Namespaces {
    One(Arc<str>),
    Selected(Arc<Selector>),
}

#[derive(Clone, Debug)]
pub enum Objects {
    Named {
        name: Arc<str>,
        /// It must exist, in each of the namespaces.
        is_required: bool,
    },
    Selected(Arc<Selector>),
}

impl Objects {
    pub fn name(&self) -> Option<&str> {
        match self {
            Self::Named { name, .. } => Some(name),
            Self::Selected(_) => None,
        }
    }
}

#[derive(Clone, Debug)]
pub enum Expectation {
    Ready {
        options: Arc<Options>,
        /// Also require the inventory's members to be ready.
        is_deep: bool,
        /// `None`: all that match.
        min_ready: Option<MinReady>,
    },
    Absent {
        /// Its members, as far as they have been seen, must be gone too.
        is_deep: bool,
    },
    /// The API server would accept this object.
    Admitted(Arc<Value>),
    /// The URL gets good answers. Only `Plan::add_urls` makes such a target.
    Answers(Arc<dyn UrlCheck>),
    /// The target cannot be used, for this reason.
    Invalid(&'static str),
}

impl Expectation {
    pub(crate) fn min_ready(&self) -> Option<MinReady> {
        match self {
            Self::Ready { min_ready, .. } => *min_ready,
            _ => None,
        }
    }

    /// Whether judging runs code or data that the target's author wrote, and so may be costly.
    pub(crate) fn has_expression(&self) -> bool {
        let Self::Ready { options, .. } = self else { return false };
        has_expression(options) || options.require_matches.is_some()
    }
}

pub(crate) fn has_expression(options: &Options) -> bool {
    matches!(options.rule, Some(OwnRule::Cel { .. })) || options.require_expression.is_some()
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum WhenKindMissing {
    Wait,
    Pass,
    /// The plan is invalid: the kind was most likely mistyped.
    Refuse,
}
