//! The gates that this process is evaluating: what it last found of each, which gates each waits on, and how
//! much memory each namespace's gates take.

use std::collections::hash_map::Entry;
use std::collections::{HashMap, HashSet, VecDeque};
use std::sync::Arc;

use parking_lot::Mutex;
use readygate_api::State;
use tokio::sync::Notify;

use crate::source::{Key, split_key};

#[derive(Default)]
pub(crate) struct GateRegistry(Mutex<Gates>);

#[derive(Default)]
struct Gates {
    by_key: HashMap<Key, Gate>,
    /// By gate, the evaluations that have looked at it since it last changed.
    readers: HashMap<Key, HashMap<u64, Arc<Notify>>>,
    /// By namespace, the size of its gates together.
    sizes: HashMap<String, usize>,
    last_id: u64,
}

struct Gate {
    /// Tells the evaluations of one gate apart.
    id: u64,
    generation: i64,
    state: Option<State>,
    waits_on: Vec<Key>,
}

/// Keeps one evaluation in the registry.
pub(crate) struct Registered {
    registry: Arc<GateRegistry>,
    key: Key,
    id: u64,
    /// Woken when a gate that it has looked at changes.
    changed: Arc<Notify>,
    looked_at: Mutex<HashSet<Key>>,
    size: usize,
}

impl GateRegistry {
    pub fn register(self: &Arc<Self>, key: Key, generation: i64) -> Registered {
        let mut gates = self.0.lock();
        gates.last_id += 1;
        let id = gates.last_id;
        gates.by_key.insert(key.clone(), Gate { id, generation, state: None, waits_on: Vec::new() });
        gates.wake_readers(&key);
        Registered { registry: self.clone(), key, id, changed: Arc::default(), looked_at: Mutex::default(), size: 0 }
    }
}

impl Gates {
    fn wake_readers(&mut self, key: &Key) {
        self.readers.remove(key).into_iter().flatten().for_each(|(_, reader)| reader.notify_one());
    }
}

impl Registered {
    /// Returns once a gate has changed that `state_of` or `cycle` has looked at. Cancel-safe.
    pub async fn changed(&self) {
        self.changed.notified().await;
    }

    /// `None` until this process has judged that generation of the gate.
    pub fn state_of(&self, key: &Key, generation: i64) -> Option<State> {
        self.look_at(&mut self.registry.0.lock(), key).filter(|gate| gate.generation == generation)?.state
    }

    /// The shortest way from this gate back to itself, without it at either end.
    pub fn cycle(&self) -> Option<Vec<Key>> {
        let (mut gates, start) = (self.registry.0.lock(), &self.key);
        let first_steps = gates.by_key.get(start)?.waits_on.iter();
        let mut queue: VecDeque<_> = first_steps.map(|key| (key.clone(), start.clone())).collect();
        let mut came_from = HashMap::new();
        while !came_from.contains_key(start) {
            let (key, from) = queue.pop_front()?;
            if let Entry::Vacant(unvisited) = came_from.entry(key.clone()) {
                unvisited.insert(from);
                let steps = self.look_at(&mut gates, &key).into_iter().flat_map(|gate| &gate.waits_on);
                queue.extend(steps.map(|next| (next.clone(), key.clone())));
            }
        }
        let backwards = std::iter::successors(came_from.get(start), |key| came_from.get(*key));
        let mut path: Vec<Key> = backwards.take_while(|key| *key != start).cloned().collect();
        path.reverse();
        Some(path)
    }

    pub fn set_state(&self, state: State) {
        self.update(|gate| gate.state.replace(state) != Some(state));
    }

    pub fn set_waits_on(&self, waits_on: Vec<Key>) {
        self.update(|gate| std::mem::replace(&mut gate.waits_on, waits_on.clone()) != waits_on);
    }

    /// Notes this gate's size. Returns its namespace's total, if this has added to it.
    pub fn set_size(&mut self, size: usize) -> Option<usize> {
        let before = std::mem::replace(&mut self.size, size);
        if before == size {
            return None;
        }
        let (mut gates, namespace) = (self.registry.0.lock(), split_key(&self.key).0.unwrap_or_default());
        let total = gates.sizes.remove(namespace).unwrap_or_default() + size - before;
        if total > 0 {
            gates.sizes.insert(namespace.to_owned(), total);
        }
        (size > before).then_some(total)
    }

    fn look_at<'a>(&self, gates: &'a mut Gates, key: &Key) -> Option<&'a Gate> {
        gates.readers.entry(key.clone()).or_default().insert(self.id, self.changed.clone());
        self.looked_at.lock().insert(key.clone());
        gates.by_key.get(key)
    }

    fn update(&self, change: impl FnOnce(&mut Gate) -> bool) {
        let mut gates = self.registry.0.lock();
        if gates.by_key.get_mut(&self.key).filter(|gate| gate.id == self.id).is_some_and(change) {
            gates.wake_readers(&self.key);
        }
    }
}

impl Drop for Registered {
    fn drop(&mut self) {
        self.set_size(0);
        let mut gates = self.registry.0.lock();
        for key in self.looked_at.get_mut().drain() {
            if let Entry::Occupied(mut readers) = gates.readers.entry(key) {
                readers.get_mut().remove(&self.id);
                if readers.get().is_empty() {
                    readers.remove();
                }
            }
        }
        if gates.by_key.get(&self.key).is_some_and(|gate| gate.id == self.id) {
            gates.by_key.remove(&self.key);
            gates.wake_readers(&self.key);
        }
    }
}
