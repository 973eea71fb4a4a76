//! Which objects an evaluation wants from a source, and how each is to be judged.

use std::collections::BTreeMap;
use std::hash::{Hash, Hasher};
use std::sync::Arc;

use kube_core::{Selector, SelectorExt};
use parking_lot::Mutex;
use readygate_health::{Criteria, Judgement, Question, Verdict};
use serde_json::Value;

use super::meta::{Key, Meta, split_key};
use super::observation::{JobIdentity, Observation};
use crate::budget::ReadAllowance;
use crate::placeholder;
use crate::plan::Pattern;
use crate::provider::Same;

/// Numbers a selection within its source. No number is used twice.
pub type Slot = u32;

#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Selection {
    pub selector: ObjectSelector,
    pub check: Check,
    /// Objects that the selector would otherwise pick. Sorted by name, since a baseline lists thousands.
    pub except: Option<Arc<[Pattern]>>,
    /// A selector usually passes over objects that are being deleted.
    pub includes_deleting: bool,
    /// For a named Job.
    pub job: Option<JobMemory>,
    /// Shared by all the selections of a gate.
    pub allowance: Option<ReadAllowance>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum ObjectSelector {
    Name(Key),
    /// With its text, as the API server takes it.
    Labels(Arc<Selector>, Arc<str>),
    /// The UID of the controlling owner.
    ControlledBy(Arc<str>),
}

/// The resolver compiles each set of options once, so equal criteria are the same allocation.
#[derive(Clone, PartialEq, Eq, Hash)]
pub enum Check {
    Rules {
        criteria: Same<Criteria>,
        /// Its inventory is read too.
        is_deep: bool,
        /// The target has a rule of its own, so a gate or a Service means nothing more than any other object.
        has_own_rule: bool,
    },
    /// Any object blocks.
    Absent(Teardown),
    Admitted(Same<Value>),
    /// Its source does the judging.
    Url,
    // These are inputs of the resolver, and count towards no target.
    /// An object is ready if the answer is yes.
    Input(Question),
    /// Picks only objects that a custom resource controls, and keeps which.
    Owner,
    HelmRecord,
}

/// Whether what is beneath an object has to go with it.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Teardown {
    No,
    Target,
    /// The object is itself beneath another, and may be meant to stay.
    Member,
}

/// How a named Job ended. The resolver keeps it, so it outlives the Job, the source and a withdrawn right.
#[derive(Clone, Default, PartialEq, Eq, Hash)]
pub struct JobMemory(Same<Mutex<Option<FinishedJob>>>);

#[derive(Clone)]
pub(crate) struct FinishedJob {
    pub uid: String,
    pub judgement: Arc<Judgement>,
}

impl Selection {
    pub fn new(selector: ObjectSelector, check: Check) -> Self {
        Self { selector, check, except: None, includes_deleting: false, job: None, allowance: None }
    }

    pub(crate) fn is_deep_job(&self) -> bool {
        self.job.is_some() && self.check.is_deep()
    }

    /// Whether it picks an object of its source, as that object is now.
    pub fn picks(&self, key: &Key, meta: &Meta) -> bool {
        static NO_LABELS: BTreeMap<String, String> = BTreeMap::new();
        let is_match = match &self.selector {
            ObjectSelector::Name(name) => return name == key,
            ObjectSelector::Labels(selector, _) => selector.matches(meta.labels.as_ref().unwrap_or(&NO_LABELS)),
            ObjectSelector::ControlledBy(uid) => meta.controller_uids().any(|owner| owner == &**uid),
        };
        let is_match = is_match && (!matches!(self.check, Check::Owner) || meta.custom_controller().is_some());
        is_match && (!meta.is_deleting() || self.includes_deleting) && !self.is_excepted(key)
    }

    fn is_excepted(&self, key: &Key) -> bool {
        let (except, (namespace, name)) = (self.except.as_deref().unwrap_or_default(), split_key(key));
        [None, Some(name)].into_iter().any(|wanted| {
            let first = except.partition_point(|pattern| pattern.name.as_deref() < wanted);
            let mut of_that_name = except[first..].iter().take_while(|pattern| pattern.name.as_deref() == wanted);
            of_that_name.any(|pattern| pattern.fits_place(namespace, Some(name)))
        })
    }
}

impl ObjectSelector {
    pub fn labels(selector: Arc<Selector>) -> Self {
        let text = selector.to_string().into();
        Self::Labels(selector, text)
    }

    pub fn name(&self) -> Option<&str> {
        match self {
            Self::Name(key) => Some(split_key(key).1),
            _ => None,
        }
    }
}

impl Hash for ObjectSelector {
    fn hash<H: Hasher>(&self, state: &mut H) {
        let (Self::Name(text) | Self::Labels(_, text) | Self::ControlledBy(text)) = self;
        text.hash(state);
    }
}

impl Check {
    pub fn is_input(&self) -> bool {
        matches!(self, Self::Input(_) | Self::Owner | Self::HelmRecord)
    }

    pub fn is_absent(&self) -> bool {
        matches!(self, Self::Absent(_))
    }

    /// Whether it reads inventories.
    pub fn is_deep(&self) -> bool {
        matches!(self, Self::Rules { is_deep: true, .. } | Self::Absent(Teardown::Target | Teardown::Member))
    }
}

impl FinishedJob {
    /// For a Job that this process has not seen.
    pub fn removed(uid: String, verdict: Verdict) -> Self {
        let (reason, message) = match verdict {
            Verdict::Ready => ("Completed", "it completed, and has been removed since"),
            _ => ("JobFailed", "it failed, and has been removed since; create it again"),
        };
        Self {
            uid,
            judgement: Arc::new(Judgement { finished: true, ..placeholder::judgement(verdict, reason, message) }),
        }
    }
}

impl JobMemory {
    pub(crate) fn get(&self) -> Option<FinishedJob> {
        self.0.lock().clone()
    }

    pub(crate) fn of(job: FinishedJob) -> Self {
        Self(Arc::new(Mutex::new(Some(job))).into())
    }

    /// Whether some selection shares it with the resolver.
    pub(crate) fn is_selected(&self) -> bool {
        Arc::strong_count(&self.0.0) > 1
    }

    /// Notes how the Job stands. One that had finished keeps its verdict while it is being deleted.
    pub(crate) fn observe(&self, observation: &mut Observation) {
        let Some(JobIdentity { uid, is_deleting }) = observation.job.as_deref() else { return };
        let (mut memory, judgement) = (self.0.lock(), observation.judgement.clone());
        match &*memory {
            Some(finished) if *is_deleting && finished.uid == *uid => {
                observation.judgement = finished.judgement.clone()
            }
            _ if judgement.finished && matches!(judgement.verdict, Verdict::Ready | Verdict::Failed) => {
                *memory = Some(FinishedJob { uid: uid.clone(), judgement });
            }
            _ => *memory = None,
        }
    }
}
