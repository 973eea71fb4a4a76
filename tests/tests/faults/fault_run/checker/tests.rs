//! Made-up histories, to show that the checker objects to each thing that it should.

use std::time::{Duration, Instant};

use readygate_tests::objects::{gate, named};
use readygate_tests::*;

use super::Checker;
use crate::fault_run::crash_loop::CRASH_LOOP;
use crate::fault_run::objects::dial_rule;
use crate::fault_run::world::Shard;
use crate::json::with;

#[derive(Clone, Copy)]
enum Step {
    Turn(&'static str, bool),
    /// Gives the Dial `c`, which is ready, this generation.
    Dial(i64),
    NewGeneration,
    /// A new generation, with this revision.
    Revise(&'static str),
    Write(State),
    /// The same, with a history of closings that began and ended in these seconds. 0 is no end.
    Tell(State, &'static [(i64, i64)]),
    /// A closed status whose blocker is in a crash loop.
    NameCrash,
    /// Creates a Pod that the gate holds, with this revision unless it is empty.
    Hold(&'static str),
    Release,
    Pass(u64),
    /// Seconds in which the operator cannot write.
    Outage(u64),
}
use Step::*;

const OPEN: Step = Write(State::Ready);
const CLOSE: Step = Write(State::Waiting);
const A: Step = Turn("a", true);
const NOT_A: Step = Turn("a", false);
const B: Step = Turn("b", true);

fn check(steps: &[Step]) -> Checker {
    check_in("lasting-1", json!({}), steps)
}

/// Plays a history of one gate over the Widgets `a` and `b`, unless `spec` has other targets.
fn check_in(namespace: &str, spec: Value, steps: &[Step]) -> Checker {
    let mut stored = gate("g", with(json!({"targets": [named("Widget", "a"), named("Widget", "b")]}), spec));
    stored["metadata"] = json!({"namespace": namespace, "generation": 0});
    let (mut checker, mut at) = (Checker::default(), Instant::now());
    let (resource, name, object) = ("healthrules".into(), "dials".into(), Some(dial_rule(2)));
    checker.apply(&Change::Write(Entry {
        revision: 0,
        at,
        not_before: at,
        resource,
        namespace: String::new(),
        name,
        object,
    }));
    for (revision, step) in (1..).zip(steps) {
        let (resource, name, object) = match *step {
            Turn(name, ready) => {
                let condition = json!({"type": "Ready", "status": if ready { "True" } else { "False" }});
                let status = json!({"observedGeneration": 1, "conditions": [condition]});
                ("widgets", name, json!({"metadata": {"generation": 1}, "status": status}))
            }
            Dial(generation) => ("dials", "c", json!({"metadata": {"generation": generation}, "status": {"level": 3}})),
            Hold(revision) => {
                let annotations = json!({"readygate.dev/revision": Some(revision).filter(|it| !it.is_empty())});
                let spec = json!({"schedulingGates": [{"name": "readygate.dev/g"}]});
                ("pods", "p", json!({"metadata": {"annotations": annotations}, "spec": spec}))
            }
            Release => ("pods", "p", json!({"spec": {}})),
            Tell(state, closings) => {
                let time = |second| (second != 0).then(|| jiff::Timestamp::from_second(second).unwrap());
                stored["status"] = stand_in_status(&stored, state, "");
                stored["status"]["history"] =
                    closings.iter().map(|&(from, to)| json!({"from": time(from), "to": time(to)})).collect();
                ("readinessgates", "g", stored.clone())
            }
            NewGeneration | Revise(_) => {
                if let Revise(revision) = step {
                    stored["spec"]["revision"] = json!(revision);
                }
                stored["metadata"]["generation"] = json!(stored["metadata"]["generation"].as_i64().unwrap() + 1);
                ("readinessgates", "g", stored.clone())
            }
            Write(state) => {
                stored["status"] = stand_in_status(&stored, state, "");
                if state == State::Ready {
                    stored["status"]["lastReady"] = json!({"revision": stored["spec"]["revision"]});
                }
                ("readinessgates", "g", stored.clone())
            }
            NameCrash => {
                stored["status"] = stand_in_status(&stored, State::Waiting, "");
                stored["status"]["blockers"] = json!([{"kind": "Widget", "name": "a", "reason": CRASH_LOOP}]);
                ("readinessgates", "g", stored.clone())
            }
            Pass(seconds) | Outage(seconds) => {
                let span = at..at + Duration::from_secs(seconds);
                at = span.end;
                checker.closings.outages.extend(matches!(step, Outage(_)).then_some((Shard::of(namespace), span)));
                continue;
            }
        };
        let (resource, namespace, name) = (resource.into(), namespace.into(), name.into());
        checker.apply(&Change::Write(Entry {
            revision,
            at,
            not_before: at,
            resource,
            namespace,
            name,
            object: Some(object),
        }));
    }
    checker
}

#[test]
fn a_ready_is_true_if_the_targets_were_ready_together_a_moment_ago() {
    let checker = check(&[NewGeneration, A, B, NOT_A, Pass(1), OPEN]);
    assert_eq!((checker.openings, checker.false_readys.len()), (1, 0));
}

#[test]
fn a_ready_is_false_if_they_were_ready_in_turn_or_before_the_generation_or_long_ago() {
    for history in [
        &[NewGeneration, A, NOT_A, B, OPEN][..],
        &[NewGeneration, A, B, OPEN, NOT_A, NewGeneration, OPEN],
        &[NewGeneration, A, B, NOT_A, Pass(31), OPEN],
    ] {
        assert_eq!(check(history).false_readys.len(), 1);
    }
}

#[test]
fn a_ready_is_false_unless_they_were_ready_for_stable_for_in_one_stretch() {
    let false_readys = |steps: &[Step]| check_in("lasting-1", json!({"stableFor": "3s"}), steps).false_readys.len();
    assert_eq!(false_readys(&[NewGeneration, A, B, Pass(3), OPEN]), 0);
    assert_eq!(false_readys(&[NewGeneration, A, B, Pass(2), NOT_A, A, Pass(2), OPEN]), 1);
    assert_eq!(false_readys(&[A, B, Pass(9), NewGeneration, Pass(2), OPEN]), 1);
}

#[test]
fn a_ready_is_false_until_settle_for_after_an_edit_that_nothing_proves() {
    let spec = json!({"settleFor": "3s", "targets": [named("Dial", "c")]});
    let false_readys = |steps: &[Step]| check_in("lasting-1", spec.clone(), steps).false_readys.len();
    assert_eq!(false_readys(&[Dial(1), NewGeneration, OPEN]), 0);
    assert_eq!(false_readys(&[Dial(1), Dial(2), NewGeneration, Pass(1), OPEN]), 1);
    assert_eq!(false_readys(&[Dial(1), Dial(2), Pass(2), NewGeneration, Pass(1), OPEN]), 0);
    assert_eq!(false_readys(&[Dial(1), NewGeneration, Dial(2), OPEN]), 0);
}

#[test]
fn a_ready_is_false_soon_after_a_status_that_named_a_crash_loop() {
    let false_readys = |seconds| {
        check_in("remote-1", json!({}), &[NewGeneration, B, NameCrash, A, Pass(seconds), OPEN]).false_readys.len()
    };
    assert_eq!((false_readys(2), false_readys(10)), (1, 0));
}

#[test]
fn a_gate_closes_late_after_30_seconds_or_after_5_if_nothing_hides_the_change() {
    let is_late = |namespace, spec, delay: &[Step]| {
        let steps = [&[NewGeneration, A, B, OPEN, NOT_A], delay, &[CLOSE]].concat();
        !check_in(namespace, spec, &steps).closings.late.is_empty()
    };
    assert!(!is_late("lasting-1", json!({}), &[Pass(30)]));
    assert!(is_late("lasting-1", json!({}), &[Pass(33)]));
    assert!(!is_late("lasting-1", json!({}), &[Pass(20), Outage(20), Pass(20)]));
    assert!(is_late("lasting-1", json!({}), &[Outage(1), Pass(33)]));
    assert!(is_late("remote-1", json!({}), &[Pass(6)]));
    assert!(!is_late("remote-1", json!({"tolerateFor": "2s"}), &[Pass(6)]));
}

#[test]
fn a_failed_with_no_failure_and_a_latch_that_lets_go_are_wrong() {
    assert_eq!(check(&[NewGeneration, NOT_A, Write(State::Failed)]).wrong_answers.len(), 1);
    let latch = check_in("lasting-1", json!({"mode": "Latch"}), &[NewGeneration, A, B, OPEN, NOT_A, CLOSE]);
    assert_eq!(latch.wrong_answers.len(), 1);
}

#[test]
fn a_gate_is_wrong_while_it_is_shut_open_blind_or_behind_for_no_reason() {
    let open = [NewGeneration, A, B, OPEN];
    assert!(check(&open).wrong_gates().is_empty());
    for last in [CLOSE, NOT_A, Write(State::Blind), NewGeneration] {
        assert_eq!(check(&[&open[..], &[last]].concat()).wrong_gates().len(), 1);
    }
}

#[test]
fn a_pod_may_be_released_only_on_a_ready_of_its_own_time_or_of_its_earlier_revision() {
    let is_wrong = |steps: &[Step]| {
        let checker = check(&[&[Revise("1"), A, B, OPEN], steps, &[Release]].concat());
        !checker.pods.wrongly_released.is_empty()
    };
    assert!(!is_wrong(&[Hold("")]) && !is_wrong(&[Hold("1"), NOT_A, CLOSE, Pass(1)]));
    assert!(is_wrong(&[NOT_A, CLOSE, Hold("")]) && is_wrong(&[NOT_A, CLOSE, Hold("1")]));
    assert!(is_wrong(&[Hold(""), NOT_A, CLOSE, Pass(31)]));
    assert!(is_wrong(&[NewGeneration, Hold("")]) && is_wrong(&[Hold("2")]));
    assert!(!is_wrong(&[NOT_A, Revise("2"), CLOSE, Hold("1")]));
    assert!(is_wrong(&[NOT_A, Revise("2"), CLOSE, Revise("3"), Hold("2")]));
    assert_eq!(check(&[NewGeneration, A, B, OPEN, Hold("")]).wrong_gates().len(), 1);
}

#[test]
fn a_history_is_wrong_if_it_misses_forgets_or_misdates_a_closing() {
    let is_wrong = |namespace, steps: &[Step]| {
        !check_in(namespace, json!({}), &[&[NewGeneration, A, B, OPEN], steps].concat()).histories.wrong.is_empty()
    };
    let closed = Tell(State::Waiting, &[(5, 0)]);
    assert!(!is_wrong("lasting-1", &[closed, Tell(State::Ready, &[(5, 9)]), Tell(State::Waiting, &[(12, 0), (5, 9)])]));
    for last in [
        OPEN,
        Tell(State::Ready, &[(5, 0)]),
        Tell(State::Ready, &[(6, 9)]),
        Tell(State::Ready, &[(5, 4)]),
        Tell(State::Failed, &[(5, 0)]),
    ] {
        assert!(is_wrong("lasting-1", &[closed, last]));
    }
    assert!(is_wrong("lasting-1", &[CLOSE]));
    assert!(is_wrong("remote-1", &[closed]));
}
