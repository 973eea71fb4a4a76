//! Evaluates one plan: it wakes on changes and timers, and takes one step each time.
//!
//! A step updates the resolution, adds up the sources (`aggregate`), and lets the state machine decide. An opening
//! first has to pass `confirm`. A change of state comes out as a snapshot at once, and changes of detail are paced.

mod aggregate;
mod causes;
mod causes_by_cluster;
mod confirm;
mod fail_on;
mod measure;
mod message;
mod notices;
mod report;
mod settling;
#[cfg(test)]
mod tests;
mod totals;

use std::sync::Arc;
use std::time::Duration;

use futures::future::OptionFuture;
use jiff::Timestamp;
use readygate_api::State;
use readygate_health::Verdict;
use tokio::time::{Instant, sleep_until};

use self::aggregate::{Detail, KnownBlocker, Measure};
use self::causes_by_cluster::CausesByCluster;
use self::confirm::Confirming;
use self::fail_on::FailOn;
#[cfg(test)]
pub(crate) use self::message::explain;
use crate::machine::{GateMachine, MAX_STALENESS, Now, Outcome, Step};
use crate::pace::Pace;
use crate::plan::Plan;
use crate::provider::Provider;
use crate::registry::GateRegistry;
use crate::resolve::Resolver;
use crate::settings::Settings;
use crate::snapshot::Snapshot;

/// A confirmation is not worth a snapshot unless it takes this long.
const BRIEF_CONFIRMATION: Duration = Duration::from_secs(1);
/// A read that is pending for less than this is not worth a snapshot either.
const BRIEF_OUTAGE: Duration = Duration::from_secs(5);
/// How long a failure waits for its cause. Helm prints only the message that it fails on.
const CAUSE_GRACE: Duration = Duration::from_secs(2);
/// Nothing wakes an evaluation when the HealthRules are fresh again, so one that waits for that polls.
const RULES_RECHECK: Duration = Duration::from_millis(500);

/// Dropping it stops its reads, and the watches that only it used.
pub struct Evaluation {
    plan: Arc<Plan>,
    provider: Arc<dyn Provider>,
    settings: Arc<Settings>,
    resolver: Resolver,
    machine: GateMachine,
    causes: CausesByCluster,
    fail_on: FailOn,
    confirming: Option<Confirming>,
    /// How often "all ready, with the same members" may have been interrupted.
    interruptions: u64,
    started: Instant,
    wait_began: Instant,

    /// The machine's last step, with the evaluation's own timers added.
    step: Step,
    /// The state of the last snapshot, or of the stored status.
    published: Option<State>,
    /// A snapshot has been published in which every target had been read.
    has_published_synced: bool,
    is_synced: bool,
    /// Some read is under way that has not failed.
    is_reading: bool,
    walks: Pace,
    /// Something may have changed since the last snapshot.
    is_dirty: bool,
    details_due: Instant,
    failure_held_until: Option<Instant>,
    /// In a large plan: one selection that blocked it at the last step, if the resolution is the same since.
    known_blocker: Option<KnownBlocker>,
}

impl Evaluation {
    pub(crate) fn new(
        plan: Plan,
        provider: Arc<dyn Provider>,
        settings: Arc<Settings>,
        registry: &Arc<GateRegistry>,
    ) -> Self {
        let (plan, now) = (Arc::new(plan), now());
        let machine = GateMachine::new(plan.timings, plan.resume, now);
        let resolver = Resolver::new(plan.clone(), provider.clone(), settings.clone(), registry);
        if let Some(registered) = resolver.registered().filter(|_| machine.is_latched()) {
            registered.set_state(State::Ready);
        }
        Self {
            causes: CausesByCluster::default(),
            fail_on: FailOn::default(),
            confirming: None,
            interruptions: 0,
            started: now.steady,
            wait_began: wait_began(&machine, now),
            step: Step::default(),
            published: plan.resume.map(|resume| resume.outcome.state()),
            has_published_synced: false,
            is_synced: false,
            is_reading: true,
            walks: Pace::default(),
            is_dirty: true,
            details_due: now.steady,
            failure_held_until: None,
            known_blocker: None,
            plan,
            provider,
            settings,
            resolver,
            machine,
        }
    }

    /// The next snapshot, which may equal the last. Cancel-safe. Nothing is decided except while this is polled.
    pub async fn next(&mut self) -> Snapshot {
        loop {
            if self.machine.is_latched() {
                return std::future::pending().await;
            }
            if let Some(snapshot) = self.evaluate() {
                return snapshot;
            }
            self.changed().await;
        }
    }

    /// The snapshot once every target has been read or refused, and an opening confirmed.
    pub async fn evaluate_once(&mut self) -> Snapshot {
        loop {
            self.details_due = self.started;
            if let Some(snapshot) = self.evaluate() {
                let is_asking = snapshot.blockers.iter().any(|blocker| crate::url::is_undecided(&blocker.judgement));
                let is_final = !self.is_reading && !is_asking && self.confirming.is_none();
                if is_final || snapshot.outcome == Outcome::Invalid || self.started.elapsed() >= MAX_STALENESS {
                    return snapshot;
                }
            }
            self.changed().await;
        }
    }

    pub(crate) fn plan(&self) -> &Plan {
        &self.plan
    }

    pub(crate) fn is_latched(&self) -> bool {
        self.machine.is_latched()
    }

    /// Takes one step, and returns a snapshot if one is due.
    fn evaluate(&mut self) -> Option<Snapshot> {
        self.catch_up();
        let now = now();
        let wants_details = self.is_dirty && (now.steady >= self.details_due || self.fail_on.is_tracking());
        if !wants_details && self.still_blocks(now) {
            return None;
        }
        if !wants_details && self.try_step_on_counts(now) {
            return None;
        }
        self.step_on_details(now)
    }

    /// Takes in all that the sources have sent, which includes all that came before the reply to a confirmation.
    fn catch_up(&mut self) {
        let rules_before = self.resolver.rules();
        let began = Instant::now();
        let changes = self.resolver.update();
        if changes.has_new_input {
            self.walks.took(began.elapsed());
        }
        self.is_dirty |= changes.is_any();
        if changes.is_interrupted || changes.has_other_members {
            self.interruptions += 1;
        }
        if changes.is_interrupted || changes.has_new_input {
            self.known_blocker = None;
        }
        // A source may have confirmed verdicts that it reached by the rules before.
        let has_other_rules =
            rules_before.is_some_and(|before| self.resolver.rules().is_none_or(|now| !Arc::ptr_eq(&before, &now)));
        if (changes.is_interrupted || has_other_rules) && self.confirming.take().is_some() {
            tracing::debug!("the confirmation was interrupted");
        }
    }

    /// The fast path for a large plan: the selection that blocked it at the last step still does.
    fn still_blocks(&self, now: Now) -> bool {
        let Some(KnownBlocker { source, slot }) = self.known_blocker else { return false };
        let state = self.resolver.resolution().sources.get(source).and_then(|it| it.members.selection(slot));
        self.step.outcome == Some(Outcome::Waiting)
            && self.step.wake.is_none_or(|wake| now.steady < wake)
            && state.is_some_and(|state| state.counts.matched == 0 || state.counts.unready() > 0)
    }

    /// Steps without the objects, which is cheap. Returns false, and changes nothing, if the state would change.
    fn try_step_on_counts(&mut self, now: Now) -> bool {
        let measure = self.measure(Detail::Counts, now);
        let mut machine = self.machine;
        let step = machine.advance(&measure.summary, self.is_confirmed(), now);
        if self.machine.is_resuming() || step.outcome.is_some_and(|outcome| Some(outcome.state()) != self.published) {
            return false;
        }
        self.machine = machine;
        self.follow_up(step, &measure, now);
        true
    }

    fn step_on_details(&mut self, now: Now) -> Option<Snapshot> {
        let measure = self.measure_with_causes(now);
        let mut machine = self.machine;
        let step = machine.advance(&measure.summary, self.is_confirmed(), now);
        self.is_dirty = false;
        self.follow_up(step, &measure, now);
        if let Some(until) = self.hold_until(step.outcome, &measure, now).filter(|until| *until > now.steady) {
            self.wake_at(until);
            return None;
        }
        let was_open = self.published == Some(State::Ready);
        self.machine = machine;
        let outcome = step.outcome?;
        if let Some(until) =
            self.confirming.as_ref().map(|it| it.began + BRIEF_CONFIRMATION).filter(|it| *it > now.steady)
            && !was_open
        {
            self.wake_at(until);
            return None;
        }
        if was_open && outcome.state() != State::Ready {
            self.wait_began = now.steady;
        }
        let snapshot = self.snapshot(outcome, measure, !was_open && outcome.state() == State::Ready, now);
        if self.published != Some(outcome.state()) || outcome.state() != State::Ready {
            tracing::debug!(?outcome, reason = %snapshot.reason, snapshot.ready, snapshot.expected, detail = snapshot.message, "evaluated");
        }
        self.published = Some(outcome.state());
        self.has_published_synced |= self.is_synced;
        self.failure_held_until = None;
        self.details_due = now.steady + self.settings.detail_interval;
        if let Some(registered) = self.resolver.registered() {
            registered.set_state(outcome.state());
        }
        if outcome == Outcome::Latched {
            self.resolver.stop();
        }
        Some(snapshot)
    }

    /// Debounce: no snapshot is published before this time, since a better one is likely to follow at once.
    fn hold_until(&mut self, outcome: Option<Outcome>, measure: &Measure, now: Now) -> Option<Instant> {
        let state = outcome?.state();
        if self.published != Some(state) {
            let awaits_cause = outcome == Some(Outcome::TargetFailed) && self.causes.is_pending(Verdict::Failed);
            // An open gate closes at once, whatever else is still to be said.
            return (awaits_cause && self.published != Some(State::Ready))
                .then(|| *self.failure_held_until.get_or_insert(now.steady + CAUSE_GRACE));
        }
        // After a restart, wait for the search for causes, so that the stored ones are not erased for a moment.
        if self.machine.is_resuming() && self.causes.is_pending(Verdict::Ready) {
            return Some(self.started + BRIEF_OUTAGE);
        }
        // An API server's restart would otherwise cost every waiting gate two writes.
        let may_be_brief = self.has_published_synced && !measure.summary.has_failed_first_read;
        measure.unsynced_since.filter(|_| may_be_brief).map(|since| since + BRIEF_OUTAGE)
    }

    fn is_confirmed(&self) -> bool {
        self.confirming.as_ref().is_some_and(Confirming::is_confirmed)
    }

    /// Starts or drops the confirmation, and sets the timers.
    fn follow_up(&mut self, step: Step, measure: &Measure, now: Now) {
        let summary = &measure.summary;
        self.step = step;
        if step.outcome == Some(Outcome::Ready) && summary.ready < summary.expected {
            self.resolver.mark_spares();
        }
        self.is_synced |= !summary.is_unread || now.steady >= self.started + MAX_STALENESS;
        self.is_reading = summary.is_unread || measure.is_resyncing;
        if measure.awaits_rules {
            self.wake_at(now.steady + RULES_RECHECK);
        }
        for moment in [measure.next_settled, summary.crash_free_at].into_iter().flatten() {
            if moment > now.steady {
                self.wake_at(moment);
            }
        }
        let is_only_reading = step.outcome == Some(Outcome::Waiting) && !summary.is_blocked();
        if step.wants_confirmation && self.confirming.is_none() {
            let has_timer_run =
                !self.plan.timings.stable_for.is_zero() || self.machine.has_seen_crash || measure.was_settling;
            let (resolution, provider) = (self.resolver.resolution(), self.provider.clone());
            self.confirming = Some(Confirming::start(resolution, provider, has_timer_run, self.started));
        } else if !step.wants_confirmation && !is_only_reading {
            self.confirming = None;
        }
    }

    fn wake_at(&mut self, moment: Instant) {
        self.step.wake = self.step.wake.into_iter().chain([moment]).min();
    }

    async fn changed(&mut self) {
        let wake = self.step.wake.into_iter().chain(self.is_dirty.then_some(self.details_due)).min();
        tokio::select! {
            Some(()) = OptionFuture::from(self.confirming.as_mut().map(Confirming::finished)) => {}
            () = self.resolver.changed() => {}
            Some(()) = OptionFuture::from(wake.map(sleep_until)) => {}
            () = self.causes.refresh() => {}
        }
        self.is_dirty = true;
        // Each answer would cause a walk of the whole plan. After a pause, one walk takes in many answers.
        if let Some(due) = self.walks.paused_until().filter(|_| self.is_reading) {
            self.resolver.look_up_until(due).await;
        }
    }
}

/// After a restart the wait began when the stored status says.
fn wait_began(machine: &GateMachine, now: Now) -> Instant {
    let waited = machine.waiting_since.and_then(|since| Duration::try_from(now.wall.duration_since(since)).ok());
    now.steady.checked_sub(waited.unwrap_or_default()).unwrap_or(now.steady)
}

fn now() -> Now {
    Now { steady: Instant::now(), wall: Timestamp::now() }
}
