//! All that an evaluation asks of the outside world. A cluster provides it, and in tests a script does.

use std::sync::Arc;

use by_address::ByAddress;
use derive_more::TryInto;
use futures::future::BoxFuture;
use readygate_evidence::Lister;
use readygate_health::{Criteria, Options, Rules};
use serde_json::Value;
use tokio::sync::{Semaphore, watch};
use tokio::time::Instant;

use crate::access::{Permission, Review};
use crate::discovery::{Discovered, Lookalike};
use crate::placeholder::ReadError;
use crate::plan::{Ancestry, Descent, KindRef, Plan};
use crate::resource::Resource;
use crate::source::{Check, Confirmation, Key, ObjectSelector, Observation, Requests, SourceKey, Updates};

/// The namespace of a gate that has expressions. `None` for any other gate, and for a user's own wait.
pub type Tenant = Option<Arc<str>>;

pub trait Provider: Send + Sync {
    /// The task of one source. The evaluation spawns it, and aborts it when it needs it no more.
    fn source(&self, key: SourceKey, tenant: Tenant, requests: Requests, updates: Updates) -> BoxFuture<'static, ()>;

    /// `previous` is this evaluation's last answer to the same lookup, unless that failed.
    fn look_up(
        self: Arc<Self>,
        lookup: Lookup,
        previous: Option<Answer>,
    ) -> BoxFuture<'static, Result<Answer, ReadError>>;

    /// The rules in force. `None` until the HealthRules have been read.
    fn rules(&self) -> watch::Receiver<Option<Arc<Rules>>>;

    fn rules_freshness(&self) -> RulesFreshness;

    /// Whether storage has the rules that are in force, by a read that was sent after `not_before`.
    fn confirm_rules(self: Arc<Self>, not_before: Instant) -> BoxFuture<'static, Confirmation>;

    /// Reads the causes beneath this plan's blockers, within its rights.
    fn lister(self: Arc<Self>, plan: &Plan) -> Arc<dyn Lister + Send>;

    /// A search for causes holds one of these permits while it runs.
    fn search_permits(&self) -> Arc<Semaphore>;

    /// The clusters that members may be followed into.
    fn other_clusters(&self) -> &[OtherCluster] {
        &[]
    }
}

/// `None` for the cluster that the targets are in.
pub type ClusterName = Option<Arc<str>>;

pub struct OtherCluster {
    pub name: Arc<str>,
    /// What parents call it.
    pub destinations: Vec<String>,
    pub provider: Arc<dyn Provider>,
}

pub(crate) fn provider_of<'a>(home: &'a Arc<dyn Provider>, cluster: &ClusterName) -> &'a Arc<dyn Provider> {
    let other = home.other_clusters().iter().find(|other| Some(&other.name) == cluster.as_ref());
    other.map_or(home, |other| &other.provider)
}

/// A question whose answer no watch brings, so that the resolver has to ask, and to ask again.
#[derive(Clone, PartialEq, Eq, Hash)]
pub enum Lookup {
    Kind {
        kind: KindRef,
        /// Another version of the kind will do. An absence that passes must not rest on an outdated apiVersion.
        at_any_version: bool,
    },
    /// The served kinds that resemble one that is not served.
    Lookalikes {
        api_version: String,
        kind: String,
    },
    /// Whether the selector picks any object.
    Presence {
        resource: Arc<Resource>,
        namespace: Option<Arc<str>>,
        selector: ObjectSelector,
    },
    Access(Review),
    /// Whether this process may list the resource in the namespace, or in all.
    OwnAccess {
        resource: Arc<Resource>,
        namespace: Option<Arc<str>>,
    },
    /// Whether Events show that the last Job of this name completed.
    CompletedJob(Key),
    /// Compiles CEL off the runtime's workers.
    Criteria(Tenant, Arc<Options>),
    /// Evaluates CEL off the runtime's workers, for a derived object.
    Verdict(Tenant, VerdictRequest),
    /// As `namespace/name`.
    Lease(String),
    /// Whether this commit descends from the plan's revision.
    Descent(Ancestry, String),
    /// One version of one of Helm's records.
    HelmRelease {
        driver: Arc<Resource>,
        key: Key,
        version: u64,
        with_specs: bool,
    },
}

/// One for each `Lookup`.
#[derive(Clone, PartialEq, TryInto)]
pub enum Answer {
    Kind(Discovered),
    Lookalikes(Vec<Lookalike>),
    /// `None` if that cannot be read.
    Presence(Option<bool>),
    Access(Permission),
    OwnAccess(bool),
    /// Its UID.
    CompletedJob(Option<String>),
    Criteria(Compiled),
    Verdict(Same<Observation>),
    Lease(LeaseState),
    Descent(Descent),
    /// A `helm.sh/v1` `Release`, or `None` if the record has gone.
    HelmRelease(Option<Arc<Value>>),
}

#[derive(Clone, Debug, PartialEq)]
pub enum LeaseState {
    Held,
    /// Says how, in words that follow the Lease's name.
    Lapsed(String),
    Forbidden,
}

#[derive(Clone, Default)]
pub struct RulesFreshness {
    /// Until when the rules are known to be current. `None` before the first read.
    pub as_of: Option<Instant>,
    pub error: Option<ReadError>,
    /// The cluster has the CRD but refuses the read, so only the process's own rules apply.
    pub is_forbidden: bool,
}

/// A shared value that is equal only to its own clones, so that comparing it costs nothing.
pub type Same<T> = ByAddress<Arc<T>>;

/// The criteria, or why their expressions do not compile.
pub type Compiled = Result<Same<Criteria>, String>;

#[derive(Clone, PartialEq, Eq, Hash)]
pub struct VerdictRequest {
    pub object: Same<Value>,
    pub check: Check,
    pub rules: Same<Rules>,
}

impl Answer {
    /// Whether it only says that some API is down.
    pub(crate) fn is_outage(&self) -> bool {
        matches!(self, Self::Kind(Discovered::NotServed { unavailable }) if !unavailable.is_empty())
    }

    pub fn compiled(options: &Options) -> Self {
        Self::Criteria(Criteria::compile(options).map(|it| Arc::new(it).into()).map_err(|error| error.to_string()))
    }
}
