//! Computes `status.history` from a gate's successive statuses. It has no clock and does no I/O.
//!
//! The history changes only when the rest of the status does, so it never causes a write of its own.

use std::cmp::Reverse;

use jiff::{SignedDuration, Timestamp};
use readygate_api::{Blocker, Closing, ClosingBlocker, MAX_HISTORY, ReadinessGateStatus, Reason, State, time};
use readygate_health::one_line;

const MAX_MESSAGE_BYTES: usize = 256;
const MAX_TALLIES: usize = 100;

/// Counts how long each object blocks during a closing.
#[derive(Default)]
pub struct HistoryRecorder {
    /// Between two statuses, only those of what no longer blocks.
    tallies: Vec<Tally>,
    /// The place and time of each that blocks. The last status has their words, so thousands of gates need no copy.
    blocking: Vec<(usize, SignedDuration)>,
    /// None until the first status.
    counted_until: Option<Timestamp>,
}

/// How long one object has blocked with one reason.
struct Tally {
    blocker: ClosingBlocker,
    time: SignedDuration,
    /// None while it blocks.
    cleared: Option<Timestamp>,
    /// Its place among the blockers when it was last one. The worst is first, and wins a tie.
    place: usize,
}

impl HistoryRecorder {
    /// Sets the history of `status`, which follows `previous`. Its first `in_stage` blockers are those that count.
    /// `has_lost_a_right`: the gate's account is refused a read that it was not refused before.
    pub fn record(
        &mut self,
        previous: &ReadinessGateStatus,
        status: &mut ReadinessGateStatus,
        in_stage: usize,
        has_lost_a_right: bool,
        now: Timestamp,
    ) {
        let is_ready = status.state() == Some(State::Ready);
        let blockers = if is_ready { Vec::new() } else { causes(&status.blockers, in_stage) };
        let before = causes(&previous.blockers, usize::MAX);
        for (place, time) in std::mem::take(&mut self.blocking) {
            self.tallies.extend(before.get(place).cloned().map(|blocker| Tally {
                blocker,
                time,
                cleared: None,
                place,
            }));
        }
        if self.counted_until.is_none() {
            let is_same_spec = previous.observed_generation == status.observed_generation;
            let stored = if is_same_spec && previous.blockers.is_empty() { blockers.clone() } else { before };
            self.resume(previous, stored, now);
        }
        status.history.clone_from(&previous.history);
        // Names and messages that were read with a right do not outlast it.
        if has_lost_a_right {
            let stored = status.history.iter_mut().filter_map(|closing| closing.blocker.as_mut());
            for blocker in stored.chain(self.tallies.iter_mut().map(|tally| &mut tally.blocker)) {
                (blocker.name, blocker.message) = (None, String::new());
            }
        }
        self.count(blockers, now);

        let is_written_anyway = (&status.conditions, &status.summary, &status.targets)
            != (&previous.conditions, &previous.summary, &previous.targets);
        if is_written_anyway {
            self.update(previous, status, now);
        }
        if is_ready {
            self.tallies.clear();
        }
        self.blocking = self.tallies.extract_if(.., |it| it.cleared.is_none()).map(|it| (it.place, it.time)).collect();
        self.tallies.shrink_to_fit();
    }

    fn update(&self, previous: &ReadinessGateStatus, status: &mut ReadinessGateStatus, now: Timestamp) {
        if lasting(previous).is_none() {
            if !is_blocked(previous) && !is_blocked(status) {
                return;
            }
            let closing = Closing {
                from: time(closed_since(previous).unwrap_or(now)),
                to: None,
                revision: previous.observed_revision.clone(),
                failed: previous.state() == Some(State::Failed),
                blocker: None,
                blocker_cleared: None,
            };
            status.history.insert(0, closing);
            status.history.truncate(MAX_HISTORY);
        }
        let state = status.state();
        let Some(closing) = status.history.first_mut() else { return };
        // A failure is not blamed on the revision that mends it.
        if state == Some(State::Failed) || !closing.failed {
            closing.revision.clone_from(&status.observed_revision);
        }
        closing.failed |= state == Some(State::Failed);
        if let Some((blocker, cleared)) = self.longest() {
            closing.blocker = Some(blocker.clone());
            closing.blocker_cleared = cleared.map(time);
        }
        if state == Some(State::Ready) {
            closing.to = Some(time(now.max(closing.from.0)));
            closing.blocker_cleared = None;
        }
    }

    /// Estimates the tallies of a closing that began before this process or this generation did. The blocker that it
    /// names is taken to have blocked from its start, and the `stored` ones since that was cleared.
    fn resume(&mut self, previous: &ReadinessGateStatus, stored: Vec<ClosingBlocker>, now: Timestamp) {
        let Some(mut since) = closed_since(previous) else { return };
        if let Some(Closing { from, blocker: Some(blocker), blocker_cleared, .. }) = lasting(previous) {
            self.count(vec![blocker.clone()], from.0);
            let Some(cleared) = blocker_cleared else { return };
            since = cleared.0;
        }
        self.count(stored, since.min(now));
    }

    /// Adds the time since the last call to what blocked then, and takes `blockers` as what blocks from now on.
    fn count(&mut self, blockers: Vec<ClosingBlocker>, now: Timestamp) {
        let elapsed = now.duration_since(self.counted_until.replace(now).unwrap_or(now)).max(SignedDuration::ZERO);
        for tally in self.tallies.iter_mut().filter(|tally| tally.cleared.is_none()) {
            tally.time = tally.time.saturating_add(elapsed);
            tally.cleared = Some(now);
        }
        for (place, blocker) in blockers.into_iter().enumerate() {
            let is_same = |it: &Tally| is_same_object(&it.blocker, &blocker) && it.blocker.reason == blocker.reason;
            let earlier = self.tallies.iter().position(is_same).map(|index| self.tallies.swap_remove(index));
            let time = earlier.map_or(SignedDuration::ZERO, |earlier| earlier.time);
            self.tallies.push(Tally { blocker, time, cleared: None, place });
        }
        if self.tallies.len() > MAX_TALLIES {
            self.tallies.sort_by_key(|tally| (tally.cleared.is_some(), Reverse(tally.time)));
            self.tallies.truncate(MAX_TALLIES);
        }
    }

    /// The object that has blocked longest, and when it stopped.
    fn longest(&self) -> Option<(&ClosingBlocker, Option<Timestamp>)> {
        let total = |of: &Tally| self.of_object(of).fold(SignedDuration::ZERO, |sum, it| sum.saturating_add(it.time));
        let object = self.tallies.iter().max_by_key(|it| (total(it), it.cleared.is_none(), Reverse(it.place)))?;
        let reason = self.of_object(object).max_by_key(|it| (it.cleared.is_none(), it.time))?;
        let cleared = reason.cleared.and(self.of_object(object).filter_map(|it| it.cleared).max());
        Some((&reason.blocker, cleared))
    }

    fn of_object<'a>(&'a self, of: &'a Tally) -> impl Iterator<Item = &'a Tally> {
        self.tallies.iter().filter(move |tally| is_same_object(&tally.blocker, &of.blocker))
    }
}

fn lasting(status: &ReadinessGateStatus) -> Option<&Closing> {
    status.history.first().filter(|closing| closing.to.is_none())
}

/// Every new generation begins by reading its targets, and those moments would crowd out the real closings.
fn is_blocked(status: &ReadinessGateStatus) -> bool {
    status.state().is_some_and(|state| state != State::Ready) && !status.is_transient()
}

fn closed_since(status: &ReadinessGateStatus) -> Option<Timestamp> {
    let since = status.condition("Ready").filter(|ready| ready.status != "True")?.last_transition_time.0;
    let last_opening = status.history.first().and_then(|closing| closing.to.as_ref());
    Some(last_opening.map_or(since, |opening| since.max(opening.0)))
}

/// Leaves out reads that are under way, and parents, which block for as long as anything beneath them does.
fn causes(blockers: &[Blocker], most: usize) -> Vec<ClosingBlocker> {
    let is_cause = |blocker: &ClosingBlocker| {
        let label = blocker.label("");
        blocker.reason != Reason::Syncing.as_str() && !blockers.iter().any(|member| member.via.contains(&label))
    };
    let causes = blockers.iter().take(most).map(ClosingBlocker::from).filter(is_cause);
    causes.map(|cause| ClosingBlocker { message: one_line(&cause.message, MAX_MESSAGE_BYTES), ..cause }).collect()
}

fn is_same_object(a: &ClosingBlocker, b: &ClosingBlocker) -> bool {
    (&a.name, &a.namespace, &a.kind) == (&b.name, &b.namespace, &b.kind)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[derive(Default)]
    struct Gate {
        recorder: HistoryRecorder,
        status: ReadinessGateStatus,
        revision: Option<String>,
    }

    impl Gate {
        /// Each blocker is `name:reason`, and `name:reason:parent` beneath a deep target.
        fn at(&mut self, second: i64, state: State, blockers: &[&str]) -> &mut Self {
            let blocker = |text: &&str| {
                let parts: Vec<_> = text.split(':').collect();
                let via = parts[2..].iter().map(|parent| format!("Widget/{parent}")).collect();
                let (name, reason) = (Some(parts[0].into()), parts[1].into());
                Blocker { kind: "Widget".into(), name, reason, via, ..Blocker::default() }
            };
            let mut status = ReadinessGateStatus {
                conditions: self.status.conditions.clone(),
                observed_revision: self.revision.clone(),
                blockers: blockers.iter().map(blocker).collect(),
                ..Default::default()
            };
            let reason = if blockers == ["a:Syncing"] { Reason::Syncing } else { Reason::TargetsNotReady };
            let now = Timestamp::from_second(second).unwrap();
            status.set_state(state, reason, &blockers.join(" "), 1, now);
            self.recorder.record(&self.status, &mut status, usize::MAX, false, now);
            self.status = status;
            self
        }

        fn waits(&mut self, second: i64, blockers: &[&str]) -> &mut Self {
            self.at(second, State::Waiting, blockers)
        }

        fn opens(&mut self, second: i64) -> &mut Self {
            self.at(second, State::Ready, &[])
        }

        fn restarts(&mut self) -> &mut Self {
            self.recorder = HistoryRecorder::default();
            self
        }

        fn history(&self) -> Vec<String> {
            let line = |closing: &Closing| {
                let to = closing.to.as_ref().map(|to| to.0.as_second().to_string()).unwrap_or_default();
                let blocker =
                    closing.blocker.as_ref().map(|it| format!(" {}:{}", it.name.as_ref().unwrap(), it.reason));
                format!("{}-{to}{}", closing.from.0.as_second(), blocker.unwrap_or_default())
            };
            self.status.history.iter().map(line).collect()
        }
    }

    #[test]
    fn the_last_ten_closings_are_kept_newest_first() {
        let mut gate = Gate::default();
        for round in 0..12 {
            gate.waits(round * 10, &["a:Down"]).opens(round * 10 + 3);
        }
        let history = gate.waits(200, &["b:Down"]).history();
        assert_eq!(history.len(), 10);
        assert_eq!([&history[0], &history[1], &history[9]], ["200- b:Down", "110-113 a:Down", "30-33 a:Down"]);
    }

    #[test]
    fn the_object_that_blocked_longest_is_named_with_the_reason_that_it_had_longest() {
        let mut gate = Gate::default();
        gate.waits(0, &["first:Down"]).waits(50, &["web:Updating"]).waits(70, &["web:Crashing"]);
        assert_eq!(gate.waits(110, &["web:Starting"]).history(), ["0- web:Starting"]);
        assert_eq!(gate.waits(115, &["last:Down"]).opens(120).history(), ["0-120 web:Crashing"]);
    }

    #[test]
    fn the_worst_wins_a_tie_and_a_parent_gives_way_to_its_member() {
        let mut gate = Gate::default();
        gate.waits(0, &["a:Down", "b:Down"]).waits(5, &["b:Crashing", "a:Down"]);
        assert_eq!(gate.opens(60).history(), ["0-60 b:Crashing"]);
        gate.waits(100, &["root:Progressing", "web:Crashing:root"]).waits(150, &["root:Progressing"]);
        assert_eq!(gate.opens(155).history()[0], "100-155 web:Crashing");
    }

    #[test]
    fn reading_the_targets_is_no_closing_by_itself_but_is_part_of_one() {
        let mut gate = Gate::default();
        assert!(gate.waits(0, &["a:Syncing"]).opens(1).history().is_empty());
        assert_eq!(gate.waits(10, &["a:Syncing"]).waits(14, &["b:Down"]).opens(15).history(), ["10-15 b:Down"]);
        assert_eq!(gate.waits(20, &[]).opens(30).history()[0], "20-30");
    }

    #[test]
    fn a_failure_is_remembered_with_the_revision_that_failed() {
        let mut gate = Gate { revision: Some("1".into()), ..Gate::default() };
        gate.waits(0, &["a:Down"]).revision = Some("2".into());
        gate.at(1, State::Failed, &["a:Broken"]).revision = Some("3".into());
        let closing = &gate.waits(2, &["a:Down"]).opens(3).status.history[0];
        assert_eq!((closing.failed, closing.revision.as_deref()), (true, Some("2")));
    }

    #[test]
    fn a_restart_changes_nothing_and_keeps_the_count() {
        for (handed_over, longest) in [(10, "0-100 b:Down"), (60, "0-100 a:Down")] {
            let mut gate = Gate::default();
            let stored = gate.waits(0, &["a:Down"]).waits(handed_over, &["b:Down"]).status.clone();
            assert_eq!(gate.restarts().waits(95, &["b:Down"]).status, stored);
            assert_eq!(gate.opens(100).history(), [longest]);
        }
    }

    #[test]
    fn a_closed_gate_that_has_no_history_gains_one_with_its_next_change() {
        let mut gate = Gate::default();
        gate.waits(5, &["a:Down"]).status.history.clear();
        assert!(gate.restarts().waits(50, &["a:Down"]).history().is_empty());
        assert_eq!(gate.waits(60, &["b:Down"]).history(), ["5- a:Down"]);
    }

    #[test]
    fn a_stream_of_short_lived_blockers_takes_bounded_memory_and_does_not_displace_the_longest() {
        let mut gate = Gate::default();
        gate.waits(0, &["a:Down"]);
        for second in 100..400 {
            gate.waits(second, &[&format!("pod-{second}:Pending")]);
        }
        assert_eq!(gate.recorder.tallies.len() + gate.recorder.blocking.len(), MAX_TALLIES);
        assert_eq!(gate.opens(400).history(), ["0-400 a:Down"]);
    }
}
