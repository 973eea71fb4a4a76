//! Keeps one tenant's costly work from delaying another's gates. Each uses at most one blocking thread at a time, and
//! has its own limit on queued events.
//!
//! An expression cannot yield while it compiles or runs. On a worker it would hold up other gates' tasks, and their I/O.

use std::sync::Arc;

use readygate_engine::Tenant;
use tokio::sync::Semaphore;

use crate::semaphores::NamespaceSemaphores;

/// Each thread costs memory. Past this many busy tenants, they take turns, one object at a time.
const MAX_THREADS: usize = 8;

/// The most bytes of events that may wait to be judged. Past that they are dropped, and the objects are read again.
pub(crate) const MAX_QUEUED_BYTES: usize = 8 << 20;

/// A tenant has at most one thread, however many gates it has, so the kernel shares the CPU between tenants.
pub(crate) struct Tenants {
    threads: Arc<Semaphore>,
    turns: NamespaceSemaphores<1>,
    queue_rooms: NamespaceSemaphores<MAX_QUEUED_BYTES>,
}

impl Tenants {
    pub fn new() -> Self {
        Self {
            threads: Arc::new(Semaphore::new(MAX_THREADS)),
            turns: Default::default(),
            queue_rooms: Default::default(),
        }
    }

    /// With no tenant, the work runs in place.
    ///
    /// The caller may wait long, so it must hold nothing that other tenants need, such as a list permit.
    pub async fn run<T: Send + 'static>(&self, tenant: &Tenant, work: impl FnOnce() -> T + Send + 'static) -> T {
        let Some(namespace) = tenant else { return work() };
        let turn = self.turns.of(namespace).acquire_owned().await;
        let thread = self.threads.clone().acquire_owned().await;
        // The thread keeps both, since its work goes on if the caller is dropped.
        let running = tokio::task::spawn_blocking(move || {
            let _held = (turn, thread);
            work()
        });
        match running.await {
            Ok(output) => output,
            // Only a panic or a shutdown comes here, and either ends the operator.
            Err(_) => std::future::pending().await,
        }
    }

    /// With no tenant, each source has room of its own.
    pub fn queue_room(&self, tenant: &Tenant) -> Arc<Semaphore> {
        match tenant {
            Some(namespace) => self.queue_rooms.of(namespace),
            None => Arc::new(Semaphore::new(MAX_QUEUED_BYTES)),
        }
    }
}

#[cfg(test)]
mod tests {
    use std::pin::pin;
    use std::sync::mpsc;

    use futures::poll;
    use parking_lot::Mutex;
    use tokio::sync::oneshot;

    use super::*;

    /// Leaves work running on the tenant's thread, with its caller gone, until the result is dropped.
    async fn occupy(threads: &Tenants, namespace: &str) -> mpsc::Sender<()> {
        let ((release, released), (started, has_started)) = (mpsc::channel::<()>(), oneshot::channel());
        let tenant = Some(namespace.into());
        tokio::select! {
            _ = threads.run(&tenant, move || (started.send(()), released.recv())) => panic!("it ended early"),
            _ = has_started => release,
        }
    }

    #[tokio::test]
    async fn a_busy_tenant_takes_one_thread_and_holds_up_only_itself() {
        let (threads, greedy) = (Tenants::new(), Some("greedy".into()));
        let release = occupy(&threads, "greedy").await;
        let mut next = pin!(threads.run(&greedy, || "next"));
        assert!(poll!(&mut next).is_pending());
        assert_eq!(threads.threads.available_permits(), MAX_THREADS - 1);

        assert_eq!(threads.run(&Some("modest".into()), || "modest").await, "modest");
        assert!(poll!(&mut next).is_pending());
        drop(release);
        assert_eq!(next.await, "next");
    }

    #[tokio::test]
    async fn when_all_threads_are_busy_a_new_tenant_comes_before_a_busy_one_s_next_object() {
        let (threads, order) = (Tenants::new(), Arc::new(Mutex::new(Vec::new())));
        let mut releases = Vec::new();
        for number in 0..MAX_THREADS {
            releases.push(occupy(&threads, &number.to_string()).await);
        }
        let note = |namespace: &'static str| {
            let (threads, order) = (&threads, order.clone());
            async move { threads.run(&Some(namespace.into()), move || order.lock().push(namespace)).await }
        };
        let mut both = pin!(futures::future::join(note("0"), note("modest")));
        assert!(poll!(&mut both).is_pending());
        drop(releases.remove(0));
        both.await;
        assert_eq!(*order.lock(), ["modest", "0"]);
    }
}
