//! How sources wake their evaluation. Its counters reveal what happened between two of the evaluation's steps.

use std::sync::atomic::{AtomicU64, Ordering};

use tokio::sync::Notify;

#[derive(Default)]
pub(crate) struct ChangeNotifier {
    wake: Notify,
    interruptions: AtomicU64,
    membership_changes: AtomicU64,
    input_changes: AtomicU64,
}

impl ChangeNotifier {
    /// Cancel-safe.
    pub async fn changed(&self) {
        self.wake.notified().await;
    }

    pub fn wake(&self) {
        self.wake.notify_one();
    }

    /// The targets may not have been ready all along. This voids a confirmation, and restarts `stableFor`.
    pub fn interrupt(&self) {
        self.count(&self.interruptions);
    }

    /// The same, found by the evaluation in a step that acts on it. A wake would only make it take that step again.
    pub fn interrupt_without_waking(&self) {
        self.interruptions.fetch_add(1, Ordering::SeqCst);
    }

    /// A member came or went. This restarts `stableFor`.
    pub fn change_membership(&self) {
        self.count(&self.membership_changes);
    }

    /// Something that the resolver reads has changed, so its resolution is out of date.
    pub fn change_input(&self) {
        self.count(&self.input_changes);
    }

    pub fn interruptions(&self) -> u64 {
        self.interruptions.load(Ordering::SeqCst)
    }

    pub fn membership_changes(&self) -> u64 {
        self.membership_changes.load(Ordering::SeqCst)
    }

    pub fn input_changes(&self) -> u64 {
        self.input_changes.load(Ordering::SeqCst)
    }

    fn count(&self, counter: &AtomicU64) {
        counter.fetch_add(1, Ordering::SeqCst);
        self.wake();
    }
}
