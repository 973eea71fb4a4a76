//! What the controllers and the HTTP routes share, for as long as the process runs.

use std::sync::Arc;

use readygate_api::pod_gate::Kind;
use readygate_cluster::{Cluster, ClusterProvider};
use readygate_engine::Engine;

use crate::counters::Counters;
use crate::events::Events;
use crate::index::GateIndex;
use crate::name::Scope;
use crate::write_limiter::WriteLimiter;

pub struct Operator {
    pub engine: Engine,
    pub provider: Arc<ClusterProvider>,
    pub client: Cluster,
    pub index: Arc<GateIndex>,
    pub events: Events,
    pub counters: Counters,
    pub write_limiter: WriteLimiter,
    pub scopes: Vec<Scope>,
    pub gate_selector: Option<String>,
    pub pod_gates: bool,
    pub scheduling_gates: bool,
    /// As `status.operatorLease` names it.
    pub lease: Option<String>,
}

impl Operator {
    pub fn releases(&self, kind: Kind) -> bool {
        match kind {
            Kind::Scheduling => self.scheduling_gates,
            Kind::Readiness => self.pod_gates,
        }
    }
}
