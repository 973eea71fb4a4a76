//! A single-flight cache: what many gates ask for at once is fetched once.

use std::collections::HashMap;
use std::hash::Hash;
use std::sync::Arc;
use std::time::Duration;

use parking_lot::Mutex;
use tokio::time::Instant;

/// An entry is dropped once nobody has asked for it for this long.
const FORGET_AFTER: Duration = Duration::from_secs(120);

/// An answer, and when it came.
type Slot<V> = Arc<tokio::sync::Mutex<Option<(Instant, V)>>>;

pub(crate) struct TtlCache<K, V> {
    slots: Mutex<Slots<K, V>>,
}

struct Slots<K, V> {
    /// Each with the time at which it was last asked for.
    by_key: HashMap<K, (Slot<V>, Instant)>,
    swept: Instant,
}

impl<K, V> Default for TtlCache<K, V> {
    fn default() -> Self {
        Self { slots: Mutex::new(Slots { by_key: HashMap::new(), swept: Instant::now() }) }
    }
}

impl<K: Eq + Hash, V: Clone> TtlCache<K, V> {
    pub fn len(&self) -> usize {
        self.slots.lock().by_key.len()
    }

    /// The kept answer if it is younger than its `lifetime`; else a new one from `fetch`, which is given the old.
    pub async fn get<F>(&self, key: K, lifetime: impl Fn(&V) -> Duration, fetch: impl FnOnce(Option<V>) -> F) -> V
    where
        F: Future<Output = V>,
    {
        let slot = self.slot(key);
        let mut kept = slot.lock().await;
        if let Some((at, answer)) = &*kept
            && at.elapsed() < lifetime(answer)
        {
            return answer.clone();
        }
        // Boxed, because a request's future is large and nearly every caller returns above.
        let answer = Box::pin(fetch(kept.as_ref().map(|(_, answer)| answer.clone()))).await;
        *kept = Some((Instant::now(), answer.clone()));
        answer
    }

    fn slot(&self, key: K) -> Slot<V> {
        let (Slots { by_key, swept }, now) = (&mut *self.slots.lock(), Instant::now());
        if now > *swept + FORGET_AFTER {
            *swept = now;
            by_key.retain(|_, (_, asked)| now < *asked + FORGET_AFTER);
        }
        let (slot, asked) = by_key.entry(key).or_insert_with(|| (Slot::default(), now));
        *asked = now;
        slot.clone()
    }
}
