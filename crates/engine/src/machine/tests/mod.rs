//! The promises of a gate, checked against random events, clock steps and restarts.

mod cases;

use std::sync::Arc;
use std::time::Duration;

use jiff::{SignedDuration, Timestamp};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use readygate_api::{Mode, ReadinessGate, ReadinessGateSpec, ReadinessGateStatus, State, Target};
use readygate_health::Verdict;
use tokio::time::Instant;

use super::*;
use crate::evaluation::explain;
use crate::placeholder::judgement;
use crate::status::render;
use crate::{ObjectId, ObjectState, Plan, Snapshot};

const STAGES: [&str; 2] = ["first", "second"];
const SECOND: Duration = Duration::from_secs(1);

/// What one stage's single object is doing.
#[derive(Clone, Copy, Debug, PartialEq)]
enum Object {
    Ready,
    Blip,
    NewGeneration,
    Failed,
    FailedForGood,
}

#[derive(Clone, Copy, Debug)]
enum Event {
    Object(usize, Object),
    BreakWatch,
    Refuse,
    /// A list ends, or a right returns.
    Read,
    Confirm,
    MemberChanges,
    Wait(Duration),
    SetWallClock(i64),
    Restart,
    NewGeneration,
}

/// A cluster as the gate sees it, and the history that the promises are checked against.
struct World {
    gate: ReadinessGate,
    status: ReadinessGateStatus,
    machine: GateMachine,
    step: Step,
    now: Now,
    objects: [(Object, Instant); 2],
    stale_since: Option<Instant>,
    is_unread: bool,
    is_refused: bool,
    is_invalid: bool,
    changes: u64,
    changed_at: Instant,
    unready_since: Option<Instant>,
    waiting_since: Instant,
    is_wall_clock_true: bool,
}

impl World {
    fn new(spec: ReadinessGateSpec) -> Self {
        let now = Now { steady: Instant::now(), wall: Timestamp::from_second(1_800_000_000).unwrap() };
        let mut gate = ReadinessGate::new("gate", spec);
        gate.metadata.generation = Some(1);
        Self {
            machine: GateMachine::new(Timings::of(&gate.spec), None, now),
            gate,
            status: ReadinessGateStatus::default(),
            step: Step::default(),
            now,
            objects: [(Object::Ready, now.steady); 2],
            stale_since: Some(now.steady),
            is_unread: true,
            is_refused: false,
            is_invalid: false,
            changes: 0,
            changed_at: now.steady,
            unready_since: None,
            waiting_since: now.steady,
            is_wall_clock_true: true,
        }
    }

    fn happen(&mut self, event: Event) {
        let now = self.now.steady;
        match event {
            Event::Object(stage, object) if self.objects[stage].0 != object => {
                self.objects[stage] = (object, now);
                self.note_change();
            }
            Event::BreakWatch => {
                self.stale_since.get_or_insert(now);
                self.note_change();
            }
            Event::Refuse => (self.is_refused, self.is_unread) = (true, false),
            Event::Read => {
                if self.is_refused {
                    self.changed_at = now;
                }
                (self.stale_since, self.is_unread, self.is_refused) = (None, false, false);
            }
            Event::MemberChanges => self.note_change(),
            Event::Wait(duration) => return self.wait(now + duration),
            Event::SetWallClock(seconds) => {
                self.now.wall += SignedDuration::from_secs(seconds);
                self.is_wall_clock_true = false;
            }
            Event::Restart => self.restart(),
            Event::NewGeneration => {
                self.gate.metadata.generation = self.gate.metadata.generation.map(|generation| generation + 1);
                self.waiting_since = now;
                self.restart();
            }
            Event::Object(..) | Event::Confirm => {}
        }
        self.evaluate(matches!(event, Event::Confirm) && self.step.wants_confirmation);
    }

    fn note_change(&mut self) {
        (self.changes, self.changed_at) = (self.changes + 1, self.now.steady);
    }

    fn restart(&mut self) {
        let plan = self.plan();
        self.machine = GateMachine::new(plan.timings, plan.resume, self.now);
        (self.stale_since, self.is_unread, self.is_refused) = (Some(self.now.steady), true, false);
        self.note_change();
    }

    /// Evaluates only when the gate asked to be woken, so that a timer that it forgot breaks a promise.
    fn wait(&mut self, until: Instant) {
        while self.now.steady < until {
            let next = self.step.wake.map_or(until, |wake| wake.min(until));
            assert!(next > self.now.steady, "a wake-up that is already due would spin");
            self.now = Now { steady: next, wall: self.now.wall + (next - self.now.steady) };
            if self.step.wake == Some(next) {
                self.evaluate(false);
            }
        }
        self.check_standing();
    }

    fn current(&self) -> Option<&ReadinessGateStatus> {
        Some(&self.status).filter(|status| Some(status.observed_generation) == self.gate.metadata.generation)
    }

    fn state(&self) -> Option<State> {
        self.current()?.state()
    }

    fn is_unknown(&self) -> bool {
        self.is_refused || self.stale_since.is_some_and(|since| self.now.steady - since >= MAX_STALENESS)
    }

    fn is_live(&self) -> bool {
        self.stale_since.is_none() && !self.is_refused
    }

    fn seen(&self) -> impl Iterator<Item = Object> {
        self.objects.map(|(object, _)| object).into_iter().filter(|_| !self.is_unread && !self.is_unknown())
    }

    fn summary(&self) -> Summary {
        let stage = |index: usize| StageSummary {
            is_blocked: self.seen().nth(index).is_some_and(|object| object != Object::Ready),
            is_unsynced: !self.is_live(),
            failing: match self.seen().nth(index) {
                Some(Object::Failed | Object::FailedForGood) if !self.is_live() => Some(Failing::Stale),
                Some(Object::Failed) => Some(Failing::Since(self.objects[index].1)),
                Some(Object::FailedForGood) => Some(Failing::ForGood),
                _ => None,
            },
        };
        Summary {
            stages: vec![stage(0), stage(1)],
            is_intolerable: self.seen().any(|object| !matches!(object, Object::Ready | Object::Blip)),
            is_refused: self.is_refused,
            is_unread: self.is_unread,
            fresh_as_of: self.stale_since,
            is_invalid: self.is_invalid,
            interruptions: self.changes,
            ..Summary::default()
        }
    }

    fn plan(&self) -> Plan {
        Plan::from_gate(&ReadinessGate { status: Some(self.status.clone()), ..self.gate.clone() })
    }

    fn render(&self, outcome: Outcome, summary: &Summary) -> ReadinessGateStatus {
        let blocker = |(target, object)| {
            let id = ObjectId::new("v1", "Pod", None, Some(&format!("{object:?}")));
            ObjectState::new(target, id, Arc::new(judgement(Verdict::Progressing, "Test", "")))
        };
        let mut snapshot = Snapshot {
            blockers: self.seen().enumerate().filter(|(_, object)| *object != Object::Ready).map(blocker).collect(),
            stages: STAGES.map(str::to_owned).into(),
            ..Snapshot::new(outcome, summary, &self.machine)
        };
        let plan = self.plan();
        (snapshot.reason, snapshot.message) = explain(&plan, &snapshot);
        render(&plan, None, &self.status, snapshot, self.now.wall)
    }

    fn evaluate(&mut self, is_confirmed: bool) {
        let (summary, before) = (self.summary(), self.state());
        self.unready_since = summary.is_blocked().then(|| self.unready_since.unwrap_or(self.now.steady));
        self.step = self.machine.advance(&summary, is_confirmed, self.now);
        if let Some(outcome) = self.step.outcome {
            let status = self.render(outcome, &summary);
            for condition in &status.conditions {
                let same = self.status.condition(&condition.type_).filter(|old| old.status == condition.status);
                assert!(same.is_none_or(|old| old.last_transition_time == condition.last_transition_time));
            }
            self.status = status;
            assert_eq!(self.state(), Some(outcome.state()));
            assert_eq!(self.status.waiting_since.is_none(), outcome.state() == State::Ready);
            assert_eq!(self.render(outcome, &summary), self.status, "an unchanged gate would be written again");
            self.check_transition(before, outcome, is_confirmed);
        }
        self.check_standing();
    }

    fn check_transition(&mut self, before: Option<State>, outcome: Outcome, is_confirmed: bool) {
        let (spec, now) = (&self.gate.spec, self.now.steady);
        if before == Some(State::Ready) && outcome.state() != State::Ready {
            assert_eq!(spec.mode, Mode::Continuous, "a latch opened and closed");
            let has_cause = self.is_unknown() || self.is_invalid || self.unready_since.is_some();
            assert!(has_cause, "it closed for a short outage or a restart");
            self.waiting_since = now;
        }
        if before != Some(State::Ready) && outcome.state() == State::Ready {
            assert!(self.is_live() && self.seen().all(|object| object == Object::Ready), "opened without evidence");
            assert!(is_confirmed, "opened without reading again");
            assert!(now - self.changed_at >= spec.stable_for.unwrap().get(), "opened before it was stable");
            assert!(
                self.status.last_ready.is_some() && self.status.stages.iter().all(|stage| stage.ready_at.is_some())
            );
        }
        if before != Some(State::Failed) && outcome == Outcome::TargetFailed {
            let (object, since) = *self.objects.iter().find(|(object, _)| *object != Object::Ready).unwrap();
            let has_lasted = object == Object::Failed && now - since >= spec.fail_after.unwrap().get();
            assert!(object == Object::FailedForGood || has_lasted, "failed early, or for a later stage");
        }
        if outcome == Outcome::DeadlineExceeded && self.is_wall_clock_true {
            assert!(now - self.waiting_since >= spec.deadline.unwrap().get(), "the deadline came early");
        }
    }

    fn check_standing(&self) {
        let (spec, now) = (&self.gate.spec, self.now.steady);
        if self.state() == Some(State::Ready) {
            if spec.mode == Mode::Continuous {
                assert!(!self.is_unknown(), "open while stale");
                assert!(!self.summary().is_intolerable, "open through more than a blip");
                assert!(self.unready_since.is_none_or(|since| now - since < spec.tolerate_for.unwrap().get()));
            }
        } else if self.is_unknown() {
            assert!(matches!(self.state(), Some(State::Blind | State::Failed)), "it hides that it cannot see");
        } else if self.is_live() && !self.is_invalid {
            let first_unready = self.seen().find(|object| *object != Object::Ready);
            let overdue = spec.deadline.is_some_and(|deadline| now - self.waiting_since > deadline.get() + SECOND * 2);
            if first_unready == Some(Object::FailedForGood) || (overdue && self.is_wall_clock_true) {
                assert_eq!(self.state(), Some(State::Failed));
            } else if spec.deadline.is_none() && first_unready != Some(Object::Failed) {
                assert_eq!(self.state(), Some(State::Waiting), "a failure outlived its cause");
            }
        }
    }
}

fn spec() -> impl Strategy<Value = ReadinessGateSpec> {
    let timing = || prop::sample::select(&[0, 5, 20][..]).prop_map(|seconds| Some((SECOND * seconds).into()));
    (any::<bool>(), timing(), timing(), timing(), any::<bool>()).prop_map(
        |(is_latch, stable_for, tolerate_for, fail_after, has_deadline)| ReadinessGateSpec {
            mode: if is_latch { Mode::Latch } else { Mode::Continuous },
            stable_for,
            tolerate_for,
            fail_after,
            deadline: has_deadline.then(|| (SECOND * 60).into()),
            targets: STAGES.map(|stage| Target { stage: Some(stage.into()), ..Target::default() }).into(),
            ..ReadinessGateSpec::default()
        },
    )
}

fn event() -> impl Strategy<Value = Event> {
    let unready =
        prop::sample::select(&[Object::Blip, Object::NewGeneration, Object::Failed, Object::FailedForGood][..]);
    prop_oneof![
        8 => (0..2usize).prop_map(|stage| Event::Object(stage, Object::Ready)),
        3 => (0..2usize, unready).prop_map(|(stage, object)| Event::Object(stage, object)),
        8 => (1..25_000u64).prop_map(|millis| Event::Wait(Duration::from_millis(millis))),
        6 => Just(Event::Read),
        6 => Just(Event::Confirm),
        5 => prop::sample::select(
            &[Event::BreakWatch, Event::Refuse, Event::MemberChanges, Event::Restart, Event::Restart, Event::NewGeneration][..]
        ),
        1 => (-7200..7200i64).prop_map(Event::SetWallClock),
    ]
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 1500, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn every_promise_holds_and_a_gate_opens_once_all_is_well(
        spec in spec(), events in prop::collection::vec(event(), 0..80),
    ) {
        let mut world = World::new(spec);
        world.evaluate(false);
        let recovery = [
            Event::Object(0, Object::Ready), Event::Object(1, Object::Ready), Event::Read, Event::Wait(SECOND * 20), Event::Confirm,
        ];
        events.into_iter().chain(recovery).for_each(|event| world.happen(event));
        prop_assert_eq!(world.state(), Some(State::Ready));
    }
}
