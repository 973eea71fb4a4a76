//! What belongs to the process rather than to the cluster: whose gates it evaluates, and how eagerly.

use std::sync::Arc;
use std::time::Duration;

use readygate_api::MAX_BLOCKERS;

use crate::budget::Budget;

/// Whether this operator reconciles the gate of this namespace and name.
pub type ManagesGate = Arc<dyn Fn(&str, &str) -> bool + Send + Sync>;

/// For a process that reads on behalf of others. Each gate sees only what its namespace and account allow.
#[derive(Clone)]
pub struct Tenancy {
    pub require_service_account: bool,
    pub allow_secrets: bool,
    pub allow_helm_releases: bool,
    pub manages: ManagesGate,
}

#[derive(Clone)]
pub struct Settings {
    /// `None`: the process reads for its own user, with that user's rights.
    pub tenancy: Option<Tenancy>,
    pub budget: Option<Budget>,
    pub max_lists: usize,
    /// Searches for causes wait for one shared list of a kind and namespace, in place of making their own.
    pub shares_cause_lists: bool,
    /// Where a list is refused, read single objects by name, as RBAC may allow.
    pub reads_by_name_if_refused: bool,
    /// Keep what only a person at a terminal is shown, such as the blockers of a gate that is a target.
    pub keeps_details: bool,
    /// A kind with up to this many targets gets a watch for each, narrowed on the server.
    pub max_narrow_watches: usize,
    /// The most blockers in a snapshot, and the most that get a cause.
    pub max_blockers: usize,
    /// The least time between two snapshots with the same state.
    pub detail_interval: Duration,
    /// The longest time between two searches for causes.
    pub cause_interval: Duration,
}

impl Settings {
    /// Many long-lived gates, which share wide watches.
    pub fn operator(tenancy: Tenancy) -> Self {
        Self {
            tenancy: Some(tenancy),
            // More would slow the API server until the Lease could not be renewed.
            max_lists: 6,
            shares_cause_lists: true,
            budget: Some(Budget { gate: 48 << 20, namespace: 96 << 20 }),
            reads_by_name_if_refused: false,
            keeps_details: false,
            max_narrow_watches: 0,
            max_blockers: MAX_BLOCKERS,
            detail_interval: Duration::from_secs(1),
            cause_interval: Duration::from_secs(15),
        }
    }

    /// One user's one wait.
    pub fn single_user() -> Self {
        Self {
            tenancy: None,
            max_lists: 32,
            shares_cause_lists: false,
            budget: None,
            reads_by_name_if_refused: true,
            keeps_details: true,
            max_narrow_watches: 4,
            max_blockers: usize::MAX,
            detail_interval: Duration::from_millis(100),
            cause_interval: Duration::from_secs(3),
        }
    }
}
