//! What the state machine takes over from a stored status, which is the operator's only memory.

use jiff::Timestamp;
use readygate_api::{ReadinessGateStatus, Reason, State};

use super::{Outcome, Timings};

pub(crate) const CRASH_LOOP: &str = "CrashLoopBackOff";

#[derive(Clone, Copy, Debug)]
pub(crate) struct Resume {
    pub outcome: Outcome,
    pub waiting_since: Option<Timestamp>,
    pub stages_ready: usize,
    pub names_crash_loop: bool,
}

impl Resume {
    /// `status` must be about the gate's present generation. `None` if its conditions spell no state.
    pub fn of(status: &ReadinessGateStatus, timings: &Timings) -> Option<Self> {
        let has_reason = |reason: Reason| status.condition("Ready").is_some_and(|it| it.reason == reason.as_str());
        let outcome = match status.state()? {
            State::Ready if timings.is_latch => Outcome::Latched,
            State::Ready => Outcome::Ready,
            State::Waiting => Outcome::Waiting,
            State::Blind => Outcome::Unknown,
            State::Failed if has_reason(Reason::TargetFailed) => Outcome::TargetFailed,
            State::Failed if has_reason(Reason::DeadlineExceeded) => Outcome::DeadlineExceeded,
            State::Failed => Outcome::Invalid,
        };
        Some(Self {
            outcome,
            waiting_since: status.waiting_since.as_ref().map(|since| since.0),
            stages_ready: status.stages.iter().take_while(|stage| stage.ready_at.is_some()).count(),
            names_crash_loop: status.condition("Ready").is_some_and(|ready| ready.message.contains(CRASH_LOOP)),
        })
    }
}
