//! Feeds a `Controller` from an informer, and keeps what its reconciler remembers about each object.

use std::collections::{HashMap, HashSet};
use std::fmt::Debug;
use std::sync::Arc;

use futures::{Stream, StreamExt, stream};
use kube::Resource;
use kube::runtime::watcher::Event;
use kube::runtime::{Controller, reflector};
use serde::de::DeserializeOwned;
use tokio::sync::{Mutex, watch};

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

/// One object's entry in [`States`].
#[derive(Default)]
pub struct Tracked<S> {
    /// Never contended: the controller runs one reconcile of an object at a time, and then its error policy.
    pub state: Arc<Mutex<S>>,
    /// Of the object in the store.
    generation: i64,
    /// How many lists the informer has made. Changes may have been missed between two.
    pub lists: u64,
}

/// A state for each object in the store, by UID. It is dropped with the object, for which no reconcile is called.
#[derive(Default)]
pub struct States<S>(watch::Sender<HashMap<String, Tracked<S>>>);

impl<S: Default> States<S> {
    /// None if the object has been deleted since its reconcile began.
    pub fn get(&self, object: &impl Resource) -> Option<Tracked<S>> {
        self.0.borrow().get(uid(object)).map(|tracked| Tracked { state: tracked.state.clone(), ..*tracked })
    }

    /// For an error policy, which cannot wait.
    pub fn with_state<T>(&self, object: &impl Resource, use_state: impl FnOnce(&mut S) -> T) -> Option<T> {
        let mut state = self.get(object)?.state.try_lock_owned().ok()?;
        Some(use_state(&mut state))
    }

    /// Returns once the object is deleted, or has none of these generations.
    pub async fn outdated(&self, object: &impl Resource, generations: &[i64]) {
        let is_current = |tracked: &Tracked<S>| generations.contains(&tracked.generation);
        self.0.subscribe().wait_for(|all| !all.get(uid(object)).is_some_and(is_current)).await.ok();
    }

    fn update(&self, object: &impl Resource, lists: u64) {
        self.0.send_modify(|all| {
            let tracked = all.entry(uid(object).to_owned()).or_default();
            (tracked.generation, tracked.lists) = (object.meta().generation.unwrap_or_default(), lists);
        });
    }

    fn remove(&self, object: &impl Resource) {
        self.0.send_modify(|all| drop(all.remove(uid(object))));
    }

    fn retain<K: Resource>(&self, listed: &[Arc<K>]) {
        let listed: HashSet<_> = listed.iter().map(|object| uid(&**object)).collect();
        self.0.send_modify(|all| all.retain(|uid, _| listed.contains(uid.as_str())));
    }
}

fn uid(object: &impl Resource) -> &str {
    object.meta().uid.as_deref().unwrap_or_default()
}
