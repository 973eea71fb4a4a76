//! A stored status, reduced to what tells whether another one has to be written.

use std::hash::{BuildHasher, RandomState};
use std::sync::{Arc, LazyLock};

use k8s_openapi::apimachinery::pkg::apis::meta::v1::{Condition, Time};
use readygate_api::{ReadinessGateStatus, State};
use serde::Serialize;

/// A hash of a value's JSON.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Fingerprint(u64);

impl Fingerprint {
    pub fn of(value: impl Serialize) -> Self {
        static KEYS: LazyLock<RandomState> = LazyLock::new(RandomState::new);
        Self(KEYS.hash_one(serde_json::to_vec(&value).unwrap_or_default()))
    }
}

/// At one resourceVersion of its gate.
#[derive(Clone, Debug)]
pub struct StoredStatus {
    pub version: String,
    pub fingerprint: Fingerprint,
    pub state: Option<State>,
    /// Each condition's type and status, and since when it has had that status.
    transitions: Arc<[(Fingerprint, Time)]>,
}

impl StoredStatus {
    pub fn new(version: &str, status: Option<&ReadinessGateStatus>) -> Self {
        let conditions = status.iter().flat_map(|status| &status.conditions);
        Self {
            version: version.to_owned(),
            fingerprint: Fingerprint::of(status),
            state: status.and_then(ReadinessGateStatus::state),
            transitions: conditions.map(|it| (type_and_status(it), it.last_transition_time.clone())).collect(),
        }
    }

    /// `None` unless the stored condition of this type has the same status.
    pub fn transition_time(&self, condition: &Condition) -> Option<&Time> {
        let wanted = type_and_status(condition);
        self.transitions.iter().find(|(stored, _)| *stored == wanted).map(|(_, time)| time)
    }
}

fn type_and_status(condition: &Condition) -> Fingerprint {
    Fingerprint::of([&condition.type_, &condition.status])
}
