//! The one place that decides: when a gate opens, closes and fails. It does no I/O and reads no clock.

mod resume;
mod summary;
#[cfg(test)]
mod tests;

use std::time::Duration;

use jiff::Timestamp;
use readygate_api::{GoDuration, Mode, ReadinessGateSpec, State};
use tokio::time::Instant;

pub(crate) use self::resume::{CRASH_LOOP, Resume};
pub(crate) use self::summary::{Failing, StageSummary, Summary};

/// How long an open gate may go without proof that its targets are as it last read them.
pub const MAX_STALENESS: Duration = Duration::from_secs(30);
/// A container with no probe is ready between its crashes, so one that was seen crashing must stay ready this long.
pub(crate) const CRASH_FREE: Duration = Duration::from_secs(10);
const DEFAULT_SETTLE_FOR: Duration = Duration::from_secs(10);
const DEFAULT_FAIL_AFTER: Duration = Duration::from_secs(10);
/// How long a new generation may stay unanswered, so that a healthy gate goes from Ready to Ready in one write.
const FIRST_ANSWER: Duration = Duration::from_secs(1);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Timings {
    /// Once open, it stays open.
    pub is_latch: bool,
    pub settle_for: Duration,
    pub stable_for: Duration,
    pub tolerate_for: Duration,
    pub fail_after: Duration,
    pub deadline: Option<Duration>,
}

impl Default for Timings {
    fn default() -> Self {
        Self::of(&ReadinessGateSpec::default())
    }
}

impl Timings {
    pub(crate) fn of(spec: &ReadinessGateSpec) -> Self {
        Self {
            is_latch: spec.mode == Mode::Latch,
            settle_for: spec.settle_for.map_or(DEFAULT_SETTLE_FOR, GoDuration::get),
            stable_for: spec.stable_for.unwrap_or_default().get(),
            tolerate_for: spec.tolerate_for.unwrap_or_default().get(),
            fail_after: spec.fail_after.map_or(DEFAULT_FAIL_AFTER, GoDuration::get),
            deadline: spec.deadline.map(GoDuration::get),
        }
    }
}

/// Timers run on the steady clock. The wall clock only stamps the status, and carries the deadline over a restart.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Now {
    pub steady: Instant,
    pub wall: Timestamp,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Outcome {
    Ready,
    Latched,
    Tolerating,
    Waiting,
    Stabilizing,
    Confirming,
    /// Some target cannot be read.
    Unknown,
    TargetFailed,
    DeadlineExceeded,
    Invalid,
}

impl Outcome {
    pub fn state(self) -> State {
        match self {
            Self::Ready | Self::Latched | Self::Tolerating => State::Ready,
            Self::Waiting | Self::Stabilizing | Self::Confirming => State::Waiting,
            Self::Unknown => State::Blind,
            Self::TargetFailed | Self::DeadlineExceeded | Self::Invalid => State::Failed,
        }
    }
}

#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Step {
    /// `None` leaves the status as it is.
    pub outcome: Option<Outcome>,
    /// The gate would open if its targets were read again and found unchanged.
    pub wants_confirmation: bool,
    /// When the same summary would give another outcome.
    pub wake: Option<Instant>,
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct GateMachine {
    timings: Timings,
    started: Instant,
    last: Option<Outcome>,
    /// The last outcome is a stored one, which nothing has been read to replace yet.
    is_resuming: bool,
    pub waiting_since: Option<Timestamp>,
    due: Option<Instant>,
    pub stages_ready: usize,
    stage_began: Instant,
    /// Failures that were already there at this moment had failed the gate before a restart.
    old_failures_until: Option<Instant>,
    steady_since: Option<(u64, Instant)>,
    /// When `tolerateFor` runs out. After a restart nobody knows when a blip began, so none is tolerated at first.
    blip_ends: Option<Instant>,
    /// The stored status told of a crash loop. Which workload it was is not known, so all must stay ready.
    resumes_crash_loop: bool,
    /// A crash loop has been known of at some time.
    pub has_seen_crash: bool,
}

impl GateMachine {
    pub fn new(timings: Timings, resume: Option<Resume>, now: Now) -> Self {
        let last = resume.map(|resume| resume.outcome);
        let mut machine = Self {
            timings,
            started: now.steady,
            last,
            is_resuming: last.is_some(),
            waiting_since: None,
            due: None,
            stages_ready: resume.map_or(0, |resume| resume.stages_ready),
            stage_began: now.steady,
            old_failures_until: None,
            steady_since: None,
            blip_ends: Some(now.steady),
            resumes_crash_loop: resume.is_some_and(|resume| resume.names_crash_loop),
            has_seen_crash: false,
        };
        if !machine.is_open() {
            machine.begin_waiting(resume.and_then(|resume| resume.waiting_since), now);
        }
        machine
    }

    pub fn is_latched(&self) -> bool {
        self.last == Some(Outcome::Latched)
    }

    pub fn is_resuming(&self) -> bool {
        self.is_resuming
    }

    /// `is_confirmed`: the targets were read again after they all looked ready, and nothing has interrupted that since.
    pub fn advance(&mut self, summary: &Summary, is_confirmed: bool, now: Now) -> Step {
        let mut timers = Timers { now: now.steady, wake: None };
        if self.is_latched() || self.awaits_first_reads(summary, &mut timers) {
            return Step { wake: timers.wake, ..Step::default() };
        }
        let is_stale = summary.fresh_as_of.is_some_and(|since| timers.has_passed(since + MAX_STALENESS));
        let is_unknown = summary.is_refused || is_stale;
        let (outcome, wants_confirmation) = if self.is_open() && !is_unknown && self.stays_open(summary, &mut timers) {
            match (summary.is_blocked(), summary.is_all_ready()) {
                (true, _) => (Outcome::Tolerating, false),
                (false, true) => (Outcome::Ready, false),
                (false, false) => return Step { wake: timers.wake, ..Step::default() },
            }
        } else {
            if self.is_open() {
                self.begin_waiting(None, now);
            }
            self.advance_closed(summary, is_unknown, is_confirmed, &mut timers)
        };
        (self.last, self.is_resuming) = (Some(outcome), false);
        self.resumes_crash_loop &= !self.is_open();
        self.has_seen_crash |= self.crash_free_at(summary, now.steady).is_some();
        Step { outcome: Some(outcome), wants_confirmation, wake: timers.wake }
    }

    fn awaits_first_reads(&self, summary: &Summary, timers: &mut Timers) -> bool {
        if summary.is_invalid || self.is_open() {
            return false;
        }
        match self.last {
            None => summary.is_unread && !timers.has_passed(self.started + FIRST_ANSWER),
            Some(_) if self.is_resuming => {
                (summary.is_unread || summary.has_failed_first_read) && !timers.has_passed(self.started + MAX_STALENESS)
            }
            Some(_) => false,
        }
    }

    fn stays_open(&mut self, summary: &Summary, timers: &mut Timers) -> bool {
        if summary.is_all_ready() {
            (self.blip_ends, self.stages_ready) = (None, summary.stages.len());
        }
        if summary.is_invalid || summary.is_intolerable {
            return false;
        }
        !summary.is_blocked()
            || !timers.has_passed(*self.blip_ends.get_or_insert(timers.now + self.timings.tolerate_for))
    }

    /// The outcome for a gate that is not open, and whether it wants a confirmation.
    fn advance_closed(
        &mut self,
        summary: &Summary,
        is_unknown: bool,
        is_confirmed: bool,
        timers: &mut Timers,
    ) -> (Outcome, bool) {
        self.track_stages(summary, is_unknown, timers.now);
        let nearly_open = (summary.is_all_ready() && !is_unknown).then(|| self.approach(summary, is_confirmed, timers));
        // A read that is merely under way, as for a namespace that has just been selected, leaves the clock running.
        if summary.is_blocked() || summary.is_invalid || is_unknown {
            self.steady_since = None;
        }
        let outcome = match nearly_open {
            Some(opened @ (Outcome::Ready | Outcome::Latched)) => {
                self.waiting_since = None;
                self.due = None;
                self.blip_ends = None;
                self.steady_since = None;
                opened
            }
            _ if summary.is_invalid => Outcome::Invalid,
            _ if self.has_failed(summary, timers) => Outcome::TargetFailed,
            _ if self.due.is_some_and(|due| timers.has_passed(due)) => Outcome::DeadlineExceeded,
            Some(outcome) => outcome,
            None if is_unknown || summary.has_failed_first_read => Outcome::Unknown,
            None => Outcome::Waiting,
        };
        (outcome, nearly_open == Some(Outcome::Confirming))
    }

    /// The last steps of a gate whose targets are all ready.
    fn approach(&mut self, summary: &Summary, is_confirmed: bool, timers: &mut Timers) -> Outcome {
        let since = match self.steady_since {
            Some((interruptions, since)) if interruptions == summary.interruptions => since,
            _ => timers.now,
        };
        self.steady_since = Some((summary.interruptions, since));
        let stable_at = self.crash_free_at(summary, timers.now).unwrap_or(since).max(since + self.timings.stable_for);
        if !timers.has_passed(stable_at) {
            Outcome::Stabilizing
        } else if !is_confirmed {
            Outcome::Confirming
        } else if self.timings.is_latch {
            Outcome::Latched
        } else {
            Outcome::Ready
        }
    }

    /// A workload has crashed, before a restart or since, and the gate is not to open before then.
    pub fn crash_free_at(&self, summary: &Summary, now: Instant) -> Option<Instant> {
        let all_ready_since = self.steady_since.map_or(now, |(_, since)| since);
        summary.crash_free_at.max(self.resumes_crash_loop.then(|| all_ready_since + CRASH_FREE))
    }

    /// A stage that was ready stays so through a short outage.
    fn track_stages(&mut self, summary: &Summary, is_unknown: bool, now: Instant) {
        let stages = summary.stages.iter().enumerate();
        let ready = stages
            .take_while(|(index, stage)| {
                stage.is_ready() || (!stage.is_blocked && !is_unknown && *index < self.stages_ready)
            })
            .count();
        if self.is_resuming && self.last == Some(Outcome::TargetFailed) && ready == self.stages_ready {
            self.old_failures_until = Some(now);
        }
        if ready != self.stages_ready {
            // A stage that was ready only between two crashes does not get its time again.
            let is_crash_loop = ready < self.stages_ready && summary.crash_free_at.is_some();
            let began = if is_crash_loop { self.started } else { now };
            (self.stages_ready, self.stage_began, self.old_failures_until) = (ready, began, None);
        }
    }

    /// Only the current stage can fail, and its failures are timed from when it became current.
    fn has_failed(&self, summary: &Summary, timers: &mut Timers) -> bool {
        match summary.stages.get(self.stages_ready).and_then(|stage| stage.failing) {
            Some(Failing::ForGood) => true,
            Some(Failing::Since(since)) => {
                self.old_failures_until.is_some_and(|until| since <= until)
                    || timers.has_passed(since.max(self.stage_began) + self.timings.fail_after)
            }
            Some(Failing::Stale) => self.last == Some(Outcome::TargetFailed),
            None => false,
        }
    }

    fn begin_waiting(&mut self, stored_since: Option<Timestamp>, now: Now) {
        let waited = match stored_since {
            _ if self.last == Some(Outcome::DeadlineExceeded) => Duration::MAX,
            // A stored time is cut to the second, and the deadline must not come early.
            Some(since) => Duration::try_from(now.wall.duration_since(since))
                .map_or(Duration::ZERO, |waited| waited.saturating_sub(Duration::from_secs(1))),
            None => Duration::ZERO,
        };
        self.waiting_since = stored_since.or(Some(now.wall));
        self.due = self.timings.deadline.map(|deadline| now.steady + deadline.saturating_sub(waited));
    }

    pub fn is_open(&self) -> bool {
        self.last.is_some_and(|last| last.state() == State::Ready)
    }
}

/// Remembers the nearest moment that was asked about and has not come yet.
struct Timers {
    now: Instant,
    wake: Option<Instant>,
}

impl Timers {
    fn has_passed(&mut self, moment: Instant) -> bool {
        if moment > self.now {
            self.wake = Some(self.wake.map_or(moment, |wake| wake.min(moment)));
        }
        moment <= self.now
    }
}
