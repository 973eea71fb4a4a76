//! What is known of a gate's targets at one moment.

use tokio::time::Instant;

#[derive(Clone, Debug, Default)]
pub(crate) struct Summary {
    /// A gate with no stages has one.
    pub stages: Vec<StageSummary>,
    pub ready: u32,
    pub expected: u32,
    /// The spec cannot work: a bad expression, or a cycle.
    pub is_invalid: bool,
    /// Some blocker is more than a blip: a failure, a new UID or generation, a kind that is gone.
    pub is_intolerable: bool,
    /// The gate may not read some target, or it is past a limit.
    pub is_refused: bool,
    /// Some first read has had no answer yet.
    pub is_unread: bool,
    /// Some first read has failed.
    pub has_failed_first_read: bool,
    /// The moment until which no change can have been missed.
    pub fresh_as_of: Option<Instant>,
    /// A workload was seen crashing, and the gate is not to open before then.
    pub crash_free_at: Option<Instant>,
    /// Moves whenever "all ready, with the same members" may have been interrupted.
    pub interruptions: u64,
}

#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct StageSummary {
    /// Something is known to be unready or absent.
    pub is_blocked: bool,
    /// Something has not been read yet, or has to be read again.
    pub is_unsynced: bool,
    pub failing: Option<Failing>,
}

/// Sorted strongest first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Failing {
    /// A finished Job or Pod.
    ForGood,
    Since(Instant),
    /// Last seen failed. That keeps a gate failed, but does not fail it.
    Stale,
}

impl Summary {
    pub fn is_blocked(&self) -> bool {
        self.stages.iter().any(|stage| stage.is_blocked)
    }

    pub fn is_all_ready(&self) -> bool {
        !self.is_invalid && self.stages.iter().all(StageSummary::is_ready)
    }
}

impl StageSummary {
    pub fn is_ready(&self) -> bool {
        !self.is_blocked && !self.is_unsynced
    }
}
