//! Informers turn the API server's objects into judged records for the sources that select them.
//!
//! ```text
//! watches (shared by all tenants) --events--> informer task --> subscriptions
//!                consistent reads <--------------- /
//! ```
//!
//! There is one informer for each kind and tenant. It keeps no objects: a new selection is filled by a read of its
//! own, as narrow as the server can make it, while the watch goes on for everyone else.

mod burst;
mod inbox;
mod judge;
mod link;
mod permit_request;
mod read;
mod read_plan;
mod recheck;
mod subscription;
mod task;
mod watches;

use std::collections::HashMap;
use std::sync::{Arc, Weak};

use parking_lot::Mutex;

use self::inbox::Inbox;
pub(crate) use self::judge::observe;
use self::subscription::Subscription;
use self::task::InformerTask;
pub use self::watches::InformerCounts;
use self::watches::WatchPool;
use crate::client::{Cluster, ListLimiter, Resource};
use crate::facts::FactFinder;
use crate::placeholder::Audience;
use crate::rule_store::RuleStore;
use crate::settings::Settings;
use crate::source::{ChangeNotifier, Source, SourceKey};
use crate::tenant::{Tenant, TenantThreads};

/// Gates with no expressions share the informer of no tenant.
type InformerKey = (Arc<Resource>, Tenant);

/// What all informers share.
struct Context {
    cluster: Cluster,
    rules: Arc<RuleStore>,
    facts: FactFinder,
    watches: WatchPool,
    lists: ListLimiter,
    threads: Arc<TenantThreads>,
    audience: Audience,
}

pub(crate) struct Informers {
    context: Arc<Context>,
    running: Mutex<HashMap<InformerKey, Weak<Informer>>>,
}

/// Its task stops with its last subscription.
struct Informer {
    inbox: Inbox,
    _task: crate::task::AbortOnDrop,
}

impl Informers {
    pub fn new(cluster: Cluster, rules: Arc<RuleStore>, threads: Arc<TenantThreads>, settings: &Settings) -> Self {
        let context = Context {
            facts: FactFinder::new(cluster.clone()),
            watches: WatchPool::new(cluster.clone(), settings.max_watches),
            lists: ListLimiter::new(settings.max_lists),
            audience: settings.audience(),
            cluster,
            rules,
            threads,
        };
        Self { context: Arc::new(context), running: Mutex::default() }
    }

    pub fn subscribe(&self, key: &SourceKey, tenant: &Tenant, notifier: Arc<ChangeNotifier>) -> Arc<dyn Source> {
        let mut running = self.running.lock();
        let id = (key.resource.clone(), tenant.clone());
        let informer = running.get(&id).and_then(Weak::upgrade).unwrap_or_else(|| {
            let (inbox, messages) = Inbox::new(tenant.is_some());
            let task = InformerTask::new(self.context.clone(), key.resource.clone(), tenant.clone(), inbox.clone());
            let informer = Arc::new(Informer { inbox, _task: crate::task::spawn(task.run(messages)) });
            running.retain(|_, informer| informer.strong_count() > 0);
            running.insert(id, Arc::downgrade(&informer));
            informer
        });
        Arc::new(Subscription::new(informer, key, notifier))
    }

    pub fn counts(&self) -> InformerCounts {
        self.context.watches.counts()
    }

    pub fn lists(&self) -> ListLimiter {
        self.context.lists.clone()
    }
}
