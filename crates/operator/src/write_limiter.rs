//! Bounds the requests about gates and held Pods that are in flight. No namespace can take all the permits.

use std::sync::Arc;
use std::time::Duration;

use readygate_cluster::NamespaceSemaphores;
use tokio::sync::{OwnedSemaphorePermit, Semaphore};
use tokio::time::{Instant, sleep_until};

const IN_ALL: usize = 16;
const PER_NAMESPACE: usize = 8;
const LOW_PRIORITY_INTERVAL: Duration = Duration::from_millis(50);

pub struct WriteLimiter {
    all: Arc<Semaphore>,
    namespaces: NamespaceSemaphores<PER_NAMESPACE>,
    next_low_priority: Arc<tokio::sync::Mutex<Instant>>,
}

/// The right to make one request, given back when dropped.
pub struct WritePermit {
    _permits: [Option<OwnedSemaphorePermit>; 2],
}

impl Default for WriteLimiter {
    fn default() -> Self {
        let next_low_priority = Arc::new(Instant::now().into());
        Self { all: Arc::new(Semaphore::new(IN_ALL)), namespaces: Default::default(), next_low_priority }
    }
}

impl WriteLimiter {
    pub fn acquire(&self, namespace: &str) -> impl Future<Output = WritePermit> + use<> {
        let (share, all) = (self.namespaces.of(namespace), self.all.clone());
        // Acquiring fails only on a closed semaphore, and these are never closed.
        async move { WritePermit { _permits: [share.acquire_owned().await.ok(), all.acquire_owned().await.ok()] } }
    }

    /// Rate-limits writes of Syncing, so that they do not delay the lists that supersede them.
    pub fn acquire_low_priority(&self, namespace: &str) -> impl Future<Output = WritePermit> + use<> {
        let (next, permit) = (self.next_low_priority.clone(), self.acquire(namespace));
        async move {
            let mut next = next.lock().await;
            sleep_until(*next).await;
            *next = Instant::now() + LOW_PRIORITY_INTERVAL;
            drop(next);
            permit.await
        }
    }
}

#[cfg(test)]
mod tests {
    use futures::FutureExt;

    use super::*;

    fn take_all(write_limiter: &WriteLimiter, namespace: &str) -> Vec<WritePermit> {
        std::iter::from_fn(|| write_limiter.acquire(namespace).now_or_never()).collect()
    }

    #[test]
    fn one_namespace_leaves_room_for_another_and_the_total_is_bounded() {
        let write_limiter = WriteLimiter::default();
        let (first, second) = (take_all(&write_limiter, "a"), take_all(&write_limiter, "b"));
        assert_eq!((first.len(), second.len()), (PER_NAMESPACE, IN_ALL - PER_NAMESPACE));
        assert!(take_all(&write_limiter, "c").is_empty());
        drop(first);
        assert_eq!(take_all(&write_limiter, "c").len(), PER_NAMESPACE);
    }
}
