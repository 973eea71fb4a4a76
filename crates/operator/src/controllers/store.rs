//! Feeds a `Controller` from an informer, and keeps what its reconciler remembers about each object.

use std::collections::{HashMap, HashSet};
use std::fmt::Debug;
use std::sync::Arc;

use futures::{Stream, StreamExt, stream};
use kube::Resource;
use kube::runtime::watcher::Event;
use kube::runtime::{Controller, reflector};
use parking_lot::Mutex;
use serde::de::DeserializeOwned;
use tokio::sync::watch;

/// A controller for one scope. Each scope needs its own, since a list replaces a reflector's whole store.
pub fn controller<K, S>(events: impl Stream<Item = Event<K>> + Send + 'static, states: Arc<States<S>>) -> Controller<K>
where
    K: Resource<DynamicType = ()> + Clone + Debug + DeserializeOwned + Send + Sync + 'static,
    S: Default + Send + 'static,
{
    let (store, writer) = reflector::store();
    let reader = store.clone();
    let mut lists = 0;
    let changed = reflector(writer, events.map(Ok)).flat_map(move |event| {
        let objects = match event {
            Ok(Event::Apply(object)) => vec![Arc::new(object)],
            Ok(Event::Delete(object)) => {
                states.remove(&object);
                Vec::new()
            }
            // Listed objects reach the store only now, so an earlier reconcile would see their old versions.
            Ok(Event::InitDone) => {
                lists += 1;
                let listed = store.state();
                states.retain(&listed);
                listed
            }
            Ok(Event::Init | Event::InitApply(_)) | Err(_) => Vec::new(),
        };
        for object in &objects {
            states.update(&**object, lists);
        }
        stream::iter(objects).map(|object| Ok(Arc::unwrap_or_clone(object)))
    });
    Controller::for_stream(changed, reader)
}

/// The version of an object that is in the store.
#[derive(Default)]
pub struct CachedVersion {
    pub generation: i64,
    /// How many lists the informer has made. Changes may have been missed between two.
    pub lists: u64,
}

/// One object's entry in [`States`].
pub struct Tracked<S> {
    /// Never contended: the controller runs one reconcile of an object at a time, and then its error policy.
    pub state: Arc<tokio::sync::Mutex<S>>,
    /// Lets a reconcile that waits see that it is out of date. It closes when the object is deleted.
    pub cached: watch::Receiver<CachedVersion>,
}

#[derive(Default)]
struct Entry<S> {
    state: Arc<tokio::sync::Mutex<S>>,
    cached: watch::Sender<CachedVersion>,
}

/// A state for each object in the store, by UID. It is dropped with the object, for which no reconcile is called.
#[derive(Default)]
pub struct States<S>(Mutex<HashMap<String, Entry<S>>>);

impl<S: Default> States<S> {
    /// None if the object has been deleted since its reconcile began.
    pub fn get(&self, object: &impl Resource) -> Option<Tracked<S>> {
        let entries = self.0.lock();
        let entry = entries.get(uid(object))?;
        Some(Tracked { state: entry.state.clone(), cached: entry.cached.subscribe() })
    }

    /// For an error policy, which cannot wait.
    pub fn with_state<T>(&self, object: &impl Resource, use_state: impl FnOnce(&mut S) -> T) -> Option<T> {
        let mut state = self.get(object)?.state.try_lock_owned().ok()?;
        Some(use_state(&mut state))
    }

    fn update(&self, object: &impl Resource, lists: u64) {
        let version = CachedVersion { generation: object.meta().generation.unwrap_or_default(), lists };
        self.0.lock().entry(uid(object).to_owned()).or_default().cached.send_replace(version);
    }

    fn remove(&self, object: &impl Resource) {
        self.0.lock().remove(uid(object));
    }

    fn retain<K: Resource>(&self, listed: &[Arc<K>]) {
        let listed: HashSet<_> = listed.iter().map(|object| uid(&**object)).collect();
        self.0.lock().retain(|uid, _| listed.contains(uid.as_str()));
    }
}

fn uid(object: &impl Resource) -> &str {
    object.meta().uid.as_deref().unwrap_or_default()
}
