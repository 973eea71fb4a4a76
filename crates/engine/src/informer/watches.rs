//! The watches of a process. They follow kinds, not gates, and none is ever stopped for a subscriber's sake.

use std::collections::{HashMap, HashSet};
use std::sync::{Arc, Weak};
use std::time::Duration;

use parking_lot::Mutex;
use tokio::sync::{OwnedSemaphorePermit, Semaphore};
use tokio::time::Instant;

use super::inbox::{Listener, Update};
use crate::client::{Cluster, Collection, EndCause, Resource, Watch, WatchEnd, WatchEvent, order_of};
use crate::task::{self, AbortOnDrop};

/// Past this many namespaces of one kind, one cluster-wide watch serves the rest. Their own watches go on beside it.
const FEW_NAMESPACES: usize = 2;
/// After a cluster-wide read is refused, each namespace is read by itself for this long.
const REFUSAL_TTL: Duration = Duration::from_secs(600);

/// How many watches are in each state.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct InformerCounts {
    pub syncing: usize,
    pub live: usize,
    pub broken: usize,
}

pub(super) struct WatchPool {
    cluster: Cluster,
    connections: Arc<Semaphore>,
    state: Mutex<PoolState>,
}

#[derive(Default)]
struct PoolState {
    shared: HashMap<Collection, Weak<SharedWatch>>,
    refused_cluster_wide: HashMap<Arc<Resource>, Instant>,
    unordered: HashSet<Arc<Resource>>,
}

/// A watch and its listeners. It starts from the first consistent read that one of them makes.
pub(super) struct SharedWatch {
    pub collection: Collection,
    state: Mutex<WatchState>,
}

#[derive(Default)]
struct WatchState {
    /// By the namespace that they want.
    listeners: HashMap<Option<Arc<str>>, Vec<Arc<Listener>>>,
    /// Counts the histories that have ended.
    epoch: u64,
    /// With the version that it started from.
    running: Option<(Option<u64>, AbortOnDrop)>,
    has_failed: bool,
}

/// Keeps a listener on its watch.
pub(super) struct Registration {
    pub watch: Arc<SharedWatch>,
    pub listener: Arc<Listener>,
}

/// A watch as it was when a read began.
#[derive(Clone)]
pub(super) struct WatchEpoch {
    watch: Weak<SharedWatch>,
    epoch: u64,
}

/// Whether a watch takes over where a read ends.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Continuation {
    Watched,
    /// There is no watch, so the read has to be repeated from time to time.
    Polled,
    /// Events between the read and the watch would be missed, so the read is of no use.
    Gap,
}

impl WatchPool {
    pub fn new(cluster: Cluster, max_watches: usize) -> Self {
        Self { cluster, connections: Arc::new(Semaphore::new(max_watches)), state: Mutex::default() }
    }

    /// `namespaces_to_come` is how many of this kind's namespaces are about to register, this one included.
    pub fn register(&self, listener: Arc<Listener>, namespaces_to_come: usize) -> Registration {
        let (scope, mut state) = (&listener.scope, self.state.lock());
        let watch = if scope.owner.is_some() {
            SharedWatch::new(scope.collection.clone())
        } else {
            let collection = state.collection_for(&scope.collection, namespaces_to_come);
            state.shared.get(&collection).and_then(Weak::upgrade).unwrap_or_else(|| {
                let watch = SharedWatch::new(collection.clone());
                state.shared.retain(|_, watch| watch.strong_count() > 0);
                state.shared.insert(collection, Arc::downgrade(&watch));
                watch
            })
        };
        watch.state.lock().listeners.entry(scope.collection.namespace.clone()).or_default().push(listener.clone());
        Registration { watch, listener }
    }

    /// Offers the version of a read, which was sent at `sent`, to a watch that may be waiting for one.
    pub fn continue_from(&self, at: &WatchEpoch, version: &str, sent: Instant) -> Continuation {
        let Some(watch) = at.watch.upgrade() else { return Continuation::Gap };
        let mut state = watch.state.lock();
        state.has_failed = false;
        match &state.running {
            _ if state.epoch != at.epoch => Continuation::Gap,
            Some((start, _)) if order_of(version) >= *start => Continuation::Watched,
            Some(_) if version.is_empty() => Continuation::Polled,
            Some(_) => Continuation::Gap,
            None => match self.connections.clone().try_acquire_owned() {
                Ok(connection) if !version.is_empty() => {
                    let events = Watch::new(self.cluster.clone(), watch.collection.clone(), version.to_owned(), sent);
                    state.running = Some((order_of(version), task::spawn(run(at.watch.clone(), events, connection))));
                    Continuation::Watched
                }
                _ => Continuation::Polled,
            },
        }
    }

    pub fn note_refused_cluster_wide(&self, resource: &Arc<Resource>) {
        self.state.lock().refused_cluster_wide.insert(resource.clone(), Instant::now());
    }

    pub fn note_unordered(&self, resource: &Arc<Resource>) {
        self.state.lock().unordered.insert(resource.clone());
    }

    pub fn is_unordered(&self, resource: &Arc<Resource>) -> bool {
        self.state.lock().unordered.contains(resource)
    }

    pub fn counts(&self) -> InformerCounts {
        let watches: Vec<_> = self.state.lock().shared.values().filter_map(Weak::upgrade).collect();
        let mut counts = InformerCounts::default();
        for watch in &watches {
            let state = watch.state.lock();
            match (state.has_failed, state.running.is_some()) {
                (true, _) => counts.broken += 1,
                (false, true) => counts.live += 1,
                (false, false) => counts.syncing += 1,
            }
        }
        counts
    }
}

impl PoolState {
    fn collection_for(&self, wanted: &Collection, namespaces_to_come: usize) -> Collection {
        let cluster_wide = Collection { namespace: None, ..wanted.clone() };
        let is_open = |collection| self.shared.get(collection).is_some_and(|watch| watch.strong_count() > 0);
        let is_refused = self.refused_cluster_wide.get(&wanted.resource).is_some_and(|at| at.elapsed() < REFUSAL_TTL);
        if wanted.is_narrowed() || is_refused || is_open(wanted) {
            return wanted.clone();
        }
        let namespaces = self.shared.keys().filter(|other| other.resource == wanted.resource && is_open(other)).count();
        if is_open(&cluster_wide) || namespaces + namespaces_to_come > FEW_NAMESPACES {
            cluster_wide
        } else {
            wanted.clone()
        }
    }
}

impl SharedWatch {
    fn new(collection: Collection) -> Arc<Self> {
        Arc::new(Self { collection, state: Mutex::default() })
    }

    /// With no `namespace`, all of them.
    fn listeners(&self, namespace: Option<&str>) -> Vec<Arc<Listener>> {
        let state = self.state.lock();
        match namespace {
            Some(namespace) => {
                let wanted = [None, Some(Arc::from(namespace))];
                wanted.iter().filter_map(|wanted| state.listeners.get(wanted)).flatten().cloned().collect()
            }
            None => state.listeners.values().flatten().cloned().collect(),
        }
    }

    fn end(&self, WatchEnd { since, cause }: WatchEnd) {
        let mut state = self.state.lock();
        if let EndCause::Broken(error) = &cause {
            tracing::warn!(resource = %self.collection.resource, namespace = self.collection.namespace.as_deref(), %error, "a watch has broken");
            state.has_failed = true;
        }
        state.epoch += 1;
        state.running = None;
        for listener in state.listeners.values().flatten() {
            listener.send(Update::Ended { since, cause: cause.clone() }, None);
        }
    }
}

impl Registration {
    pub fn epoch(&self) -> WatchEpoch {
        WatchEpoch { watch: Arc::downgrade(&self.watch), epoch: self.watch.state.lock().epoch }
    }

    /// Whether its watch covers the cluster although one namespace would do.
    pub fn is_widened(&self) -> bool {
        self.watch.collection.namespace != self.listener.scope.collection.namespace
    }

    pub fn note_failed_read(&self) {
        let mut state = self.watch.state.lock();
        state.has_failed = state.running.is_none();
    }
}

impl Drop for Registration {
    fn drop(&mut self) {
        self.watch.state.lock().listeners.retain(|_, listeners| {
            listeners.retain(|listener| !Arc::ptr_eq(listener, &self.listener));
            !listeners.is_empty()
        });
    }
}

async fn run(watch: Weak<SharedWatch>, mut events: Watch, _connection: OwnedSemaphorePermit) {
    loop {
        let event = events.next().await;
        let Some(watch) = watch.upgrade() else { return };
        let update = match event {
            Ok(WatchEvent::Opened) => Update::Opened,
            Ok(WatchEvent::Apply(item)) => Update::Object { item: Arc::new(item), is_deleted: false },
            Ok(WatchEvent::Delete(item)) => Update::Object { item: Arc::new(item), is_deleted: true },
            Ok(WatchEvent::Fresh(as_of)) => Update::Fresh(as_of),
            Ok(WatchEvent::Delayed(error)) => Update::Delayed(error),
            Ok(WatchEvent::Behind) => Update::Behind,
            Err(end) => return watch.end(end),
        };
        let listeners = match &update {
            Update::Object { item, .. } => watch.listeners(Some(&item.meta.namespace)),
            _ => watch.listeners(None),
        };
        drop(watch);
        for listener in listeners {
            listener.deliver(update.clone()).await;
        }
    }
}
