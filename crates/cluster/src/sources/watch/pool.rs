//! The informers of a process, and which of them serves a source. They follow kinds, not gates.

use std::collections::HashMap;
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, Weak};
use std::time::Duration;

use futures::channel::mpsc::{UnboundedReceiver, UnboundedSender, unbounded};
use parking_lot::Mutex;
use readygate_engine::{Resource, Tenant};
use tokio::sync::watch;
use tokio::time::Instant;

use super::informer::{Command, Informer};
use super::queue::{Message, Queue};
use super::subscriptions::{Subscriber, SubscriptionId};
use crate::cache::WatchHealth;
use crate::client::Collection;
use crate::context::Context;

/// Past this many namespaces of one kind, one cluster-wide informer serves the rest.
const MAX_NAMESPACE_INFORMERS: usize = 2;
/// After a cluster-wide read is refused, each namespace is read by itself for this long.
const REFUSAL_TTL: Duration = Duration::from_secs(600);

/// How many watches are in each state.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct InformerCounts {
    pub syncing: usize,
    pub live: usize,
    pub broken: usize,
}

pub(crate) struct Informers {
    context: Arc<Context>,
    running: Mutex<HashMap<Collection, Weak<InformerHandle>>>,
    refused_cluster_wide: Mutex<HashMap<Arc<Resource>, Instant>>,
    next_id: AtomicU64,
}

/// The informer stops when this is dropped, which is with its last subscription.
struct InformerHandle {
    commands: UnboundedSender<(SubscriptionId, Command)>,
    health: watch::Receiver<WatchHealth>,
}

pub(super) struct SubscriptionHandle {
    id: SubscriptionId,
    informer: Arc<InformerHandle>,
}

impl Informers {
    pub fn new(context: Arc<Context>) -> Self {
        Self { context, running: Mutex::default(), refused_cluster_wide: Mutex::default(), next_id: AtomicU64::new(0) }
    }

    pub fn counts(&self) -> InformerCounts {
        let mut counts = InformerCounts::default();
        for informer in self.running.lock().values().filter_map(Weak::upgrade) {
            match *informer.health.borrow() {
                WatchHealth::Syncing => counts.syncing += 1,
                WatchHealth::Live => counts.live += 1,
                WatchHealth::Broken => counts.broken += 1,
            }
        }
        counts
    }

    pub(super) fn context(&self) -> Arc<Context> {
        self.context.clone()
    }

    pub(super) fn subscribe(
        self: &Arc<Self>,
        wanted: &Collection,
        tenant: &Tenant,
    ) -> (SubscriptionHandle, UnboundedReceiver<Message>) {
        let id = self.next_id.fetch_add(1, Ordering::Relaxed);
        let handle = SubscriptionHandle { id, informer: self.informer_for(wanted) };
        let (queue, messages) = Queue::new(self.context.tenants.queue_room(tenant));
        handle.send(Command::Subscribe(Subscriber {
            namespace: wanted.namespace.clone(),
            tenant: tenant.clone(),
            queue,
        }));
        (handle, messages)
    }

    pub(super) fn note_refused_cluster_wide(&self, resource: &Arc<Resource>) {
        self.refused_cluster_wide.lock().insert(resource.clone(), Instant::now());
    }

    fn informer_for(self: &Arc<Self>, wanted: &Collection) -> Arc<InformerHandle> {
        let refusal = self.refused_cluster_wide.lock().get(&wanted.resource).copied();
        let may_widen = !wanted.is_narrowed() && refusal.is_none_or(|at| at.elapsed() >= REFUSAL_TTL);
        let cluster_wide = Collection { namespace: None, ..wanted.clone() };

        let mut running = self.running.lock();
        let find = |collection| running.get(collection).and_then(Weak::upgrade).filter(|it| !it.commands.is_closed());
        if let Some(informer) = find(wanted).or_else(|| may_widen.then(|| find(&cluster_wide)).flatten()) {
            return informer;
        }
        running.retain(|_, informer| informer.strong_count() > 0);
        let of_kind = running.keys().filter(|other| other.resource == wanted.resource).count();
        let collection = if may_widen && of_kind >= MAX_NAMESPACE_INFORMERS { cluster_wide } else { wanted.clone() };

        let ((commands, received), (health_sender, health)) = (unbounded(), watch::channel(WatchHealth::Syncing));
        tokio::spawn(Informer::new(self.clone(), collection.clone()).run(received, health_sender));
        let informer = Arc::new(InformerHandle { commands, health });
        running.insert(collection, Arc::downgrade(&informer));
        informer
    }
}

impl SubscriptionHandle {
    /// If the informer has stopped, the subscription's queue has closed, which its source acts on.
    pub fn send(&self, command: Command) {
        let _ = self.informer.commands.unbounded_send((self.id, command));
    }
}

impl Drop for SubscriptionHandle {
    fn drop(&mut self) {
        self.send(Command::Unsubscribe);
    }
}
