use std::sync::Arc;
use std::time::Duration;

use jiff::{SignedDuration, Timestamp};
use proptest::prelude::*;
use readygate_health::{Doubt, DoubtKind};

use super::*;
use crate::placeholder::judgement;
use crate::source::{Doubts, Extent, Observation};

/// Makes a Widget ready with a doubt about `change`, whose write, rounded up, was `seconds_ago`.
fn edit(scene: &Scene, name: &str, change: u64, seconds_ago: i64) {
    edit_to(scene, name, 0, change, seconds_ago);
}

fn edit_to(scene: &Scene, name: &str, generation: i64, change: u64, seconds_ago: i64) {
    let written = Timestamp::UNIX_EPOCH;
    let doubt = Doubt { kind: DoubtKind::Edited, written, extension: SignedDuration::ZERO, change };
    let doubts = Doubts::new(vec![doubt], written + SignedDuration::from_secs(seconds_ago + 1));
    let ready = Observation::of(Arc::new(judgement(Verdict::Ready, "Ready", "")));
    scene.put("Widget", name, Some(Observation { doubts, generation, ..ready }));
}

#[tokio::test(start_paused = true)]
async fn an_edit_that_left_no_time_counts_from_when_it_was_seen() {
    let mut scene = Scene::new(json!({"targets": [named("Widget", "a"), named("Widget", "b")]}));
    edit_to(&scene, "a", 2, 1, 100);
    assert_eq!((scene.run(2).await, scene.blockers()), (Waiting, vec!["b NotFound".to_owned()]));
    edit_to(&scene, "a", 3, 2, 102);
    scene.set("Widget", "b", Verdict::Ready);
    assert_eq!((scene.run(9).await, scene.blockers()), (Waiting, vec!["a Settling".to_owned()]));
    assert_eq!(scene.run(2).await, Ready);
}

#[tokio::test(start_paused = true)]
async fn only_the_rest_of_the_time_is_waited_and_then_every_member_is_confirmed() {
    let mut scene = over(named("Widget", "a"));
    edit(&scene, "a", 1, 5);
    assert_eq!((scene.run(4).await, scene.blockers()), (Waiting, vec!["a Settling".to_owned()]));
    assert_eq!(scene.run(2).await, Ready);
    assert_eq!(*scene.script.confirmations.lock(), [Extent::AllMembers]);
}

#[tokio::test(start_paused = true)]
async fn an_old_change_costs_no_time_and_no_wider_confirmation() {
    let mut scene = over(named("Widget", "a"));
    edit(&scene, "a", 1, 11);
    assert_eq!(scene.run(1).await, Ready);
    assert_eq!(*scene.script.confirmations.lock(), [Extent::Sample]);
}

#[tokio::test(start_paused = true)]
async fn more_writes_about_the_same_change_do_not_start_the_time_again() {
    let mut scene = over(named("Widget", "a"));
    for _ in 0..4 {
        edit(&scene, "a", 1, 0);
        scene.run(3).await;
    }
    assert!(scene.has_opened());
}

#[tokio::test(start_paused = true)]
async fn an_edit_during_the_confirmation_drops_it() {
    let mut scene = over(named("Widget", "a"));
    scene.script.holds_confirmations.send_replace(true);
    edit(&scene, "a", 1, 60);
    scene.run(2).await;
    edit(&scene, "a", 2, 0);
    scene.script.holds_confirmations.send_replace(false);
    assert_eq!((scene.run(9).await, scene.has_opened()), (Waiting, false));
}

#[tokio::test(start_paused = true)]
async fn a_spare_that_is_settling_holds_nothing_up_and_does_not_count() {
    for (min_ready, state) in [(1, Ready), (2, Waiting)] {
        let mut scene = over(target("Widget", json!({"selector": {}, "minReady": min_ready})));
        scene.set("Widget", "old", Verdict::Ready);
        edit(&scene, "new", 1, 0);
        assert_eq!(scene.run(2).await, state);
    }
}

#[tokio::test(start_paused = true)]
async fn a_mended_crash_loop_is_not_failed_while_it_settles() {
    let spec = json!({"failOn": ["CrashLoopBackOff"], "failAfter": "5s", "targets": [named("Widget", "a")]});
    let mut scene = Scene::new(spec);
    scene.set_with_reason("Widget", "a", Verdict::Progressing, "CrashLoopBackOff");
    scene.run(2).await;
    edit(&scene, "a", 1, 0);
    assert_eq!(scene.run(12).await, Ready);
    assert!(scene.snapshots.iter().all(|snapshot| snapshot.outcome.state() != Failed));
}

#[derive(Clone, Copy, Debug)]
enum Event {
    Edit(usize),
    Unready(usize),
    /// It turns ready with a status that proves itself.
    Prove(usize),
    Restart,
    Nothing,
}

fn event() -> impl Strategy<Value = Event> {
    let objects = || 0..2usize;
    prop_oneof![
        2 => objects().prop_map(Event::Edit),
        1 => objects().prop_map(Event::Unready),
        1 => objects().prop_map(Event::Prove),
        1 => Just(Event::Restart),
        6 => Just(Event::Nothing),
    ]
}

/// One event a second. The gate must open exactly when both objects are ready and settled, and close only when one is
/// not ready.
async fn check(events: Vec<Event>) {
    const NAMES: [&str; 2] = ["a", "b"];
    const SETTLE_FOR: Duration = Duration::from_millis(3500);
    let mut scene = Scene::new(json!({"settleFor": "3500ms", "targets": NAMES.map(|name| named("Widget", name))}));
    // For each object that is ready, the second from which it counts.
    let (mut counts_from, mut is_open) = ([None; 2], false);
    scene.run(1).await;
    for (second, event) in (0..).zip(events) {
        let now = Duration::from_secs(second);
        match event {
            Event::Edit(index) => {
                edit(&scene, NAMES[index], second, 0);
                counts_from[index] = Some(now + SETTLE_FOR);
            }
            Event::Unready(index) => {
                scene.set("Widget", NAMES[index], Verdict::Progressing);
                counts_from[index] = None;
            }
            Event::Prove(index) => {
                scene.set("Widget", NAMES[index], Verdict::Ready);
                counts_from[index] = Some(now);
            }
            Event::Restart => scene.restart(),
            Event::Nothing => {}
        }
        let end = now + Duration::from_secs(1);
        is_open = counts_from.iter().all(|from| from.is_some_and(|from| is_open || from < end));
        let published = scene.snapshots.len();
        assert_eq!(scene.run(1).await == Ready, is_open, "at second {second}");
        let has_opened = scene.snapshots[published..].iter().any(|snapshot| snapshot.outcome.state() == Ready);
        assert!(is_open || !has_opened, "it was open for a moment in second {second}");
    }
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 128, failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn settling_delays_each_opening_by_its_time_and_closes_nothing(events in prop::collection::vec(event(), 1..60)) {
        let runtime = tokio::runtime::Builder::new_current_thread().enable_time().start_paused(true).build().unwrap();
        runtime.block_on(check(events));
    }
}
