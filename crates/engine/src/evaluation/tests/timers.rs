use super::*;

#[tokio::test(start_paused = true)]
async fn silence_makes_an_open_gate_unknown_after_30_seconds_and_not_before() {
    let mut scene = over(named("Widget", "a"));
    scene.set("Widget", "a", Verdict::Ready);
    assert_eq!(scene.run(100).await, Ready);
    scene.script.silent_kinds.lock().insert("Widget");
    assert_eq!(scene.run(28).await, Ready);
    assert_eq!((scene.run(2).await, scene.blockers()), (Blind, vec!["a WatchBroken".to_owned()]));
    scene.run(10).await;
    scene.script.silent_kinds.lock().clear();
    assert_eq!(scene.run(2).await, Ready);
}

#[tokio::test(start_paused = true)]
async fn a_new_member_that_is_never_read_makes_an_open_gate_unknown() {
    let mut scene = over(target("App", json!({"name": "root", "deep": true})));
    scene.set_app("root", Verdict::Ready, &[]);
    assert_eq!(scene.run(2).await, Ready);
    scene.script.silent_kinds.lock().insert("Widget");
    scene.set_app("root", Verdict::Ready, &["Widget/a"]);
    assert_eq!(scene.run(31).await, Blind);
}

#[tokio::test(start_paused = true)]
async fn stable_for_starts_again_after_a_blip_that_no_step_saw() {
    let mut scene = Scene::new(json!({"stableFor": "10s", "targets": [named("Widget", "a")]}));
    scene.set("Widget", "a", Verdict::Ready);
    scene.run(8).await;
    scene.set("Widget", "a", Verdict::Progressing);
    scene.set("Widget", "a", Verdict::Ready);
    assert_eq!(scene.run(9).await, Waiting);
    assert_eq!(scene.run(2).await, Ready);
}

#[tokio::test(start_paused = true)]
async fn namespaces_with_no_members_neither_stop_stable_for_nor_cause_reads_of_the_others() {
    let selected = target("Widget", json!({"selector": {}, "namespaceSelector": {"matchLabels": {"a": "b"}}}));
    let mut scene = Scene::new(json!({"stableFor": "5s", "targets": [selected]}));
    scene.set("Namespace", "full", Verdict::Ready);
    scene.set("Widget", "full/a", Verdict::Ready);
    for second in 0..6 {
        scene.run(1).await;
        scene.delete("Namespace", &format!("empty-{second}"));
        scene.set("Namespace", &format!("empty-{}", second + 1), Verdict::Ready);
    }
    assert_eq!(scene.last().outcome.state(), Ready);
    assert_eq!(scene.script.first_reads.lock().iter().filter(|read| *read == "Widget/*").count(), 6);
}

#[tokio::test(start_paused = true)]
async fn fail_on_counts_a_named_reason_after_fail_after_and_clears_with_it() {
    let mut scene = Scene::new(json!({"failOn": ["ImagePullBackOff"], "targets": [named("Widget", "a")]}));
    scene.set_with_reason("Widget", "a", Verdict::Progressing, "Unschedulable");
    assert_eq!(scene.run(60).await, Waiting);
    scene.set_with_reason("Widget", "a", Verdict::Progressing, "ErrImagePull");
    assert_eq!(scene.run(9).await, Waiting);
    assert_eq!(scene.run(3).await, Failed);
    scene.set_with_reason("Widget", "a", Verdict::Progressing, "Starting");
    assert_eq!(scene.run(2).await, Waiting);
}

#[tokio::test(start_paused = true)]
async fn a_crash_loop_counts_through_its_restarts() {
    let mut scene = Scene::new(json!({"failOn": ["CrashLoopBackOff"], "targets": [named("Widget", "a")]}));
    for _ in 0..3 {
        scene.set_with_reason("Widget", "a", Verdict::Progressing, "CrashLoopBackOff");
        scene.run(2).await;
        scene.set("Widget", "a", Verdict::Ready);
        scene.run(2).await;
    }
    scene.set("Widget", "a", Verdict::Progressing);
    assert_eq!((scene.run(3).await, scene.has_opened()), (Failed, false));
}

#[tokio::test(start_paused = true)]
async fn what_was_seen_crashing_must_stay_ready_for_ten_seconds() {
    let mut scene = over(named("Widget", "a"));
    scene.set_with_reason("Widget", "a", Verdict::Progressing, "CrashLoopBackOff");
    scene.run(2).await;
    scene.set("Widget", "a", Verdict::Ready);
    assert_eq!((scene.run(9).await, scene.last().reason.as_str()), (Waiting, "Stabilizing"));
    assert_eq!(scene.run(2).await, Ready);
}

#[tokio::test(start_paused = true)]
async fn a_restart_between_two_crashes_does_not_open_the_gate() {
    let mut scene = over(named("Widget", "a"));
    scene.set_with_reason("Widget", "a", Verdict::Progressing, "CrashLoopBackOff");
    scene.run(2).await;
    scene.set("Widget", "a", Verdict::Ready);
    for _ in 0..2 {
        scene.restart();
        assert_eq!((scene.run(9).await, scene.last().reason.as_str()), (Waiting, "Stabilizing"));
    }
    assert_eq!(scene.run(2).await, Ready);
}

#[tokio::test(start_paused = true)]
async fn after_a_restart_the_time_without_a_crash_counts_from_when_all_are_ready() {
    // The message names only the first three blockers.
    let (names, mut scene) = (["a", "b", "c", "d"], over(target("Widget", json!({"selector": {}}))));
    names.iter().for_each(|name| scene.set("Widget", name, Verdict::Progressing));
    scene.set_with_reason("Widget", "d", Verdict::Progressing, "CrashLoopBackOff");
    scene.run(2).await;
    scene.set("Widget", "d", Verdict::Progressing);
    scene.restart();
    scene.run(20).await;
    names.iter().for_each(|name| scene.set("Widget", name, Verdict::Ready));
    assert_eq!((scene.run(9).await, scene.run(2).await), (Waiting, Ready));
}

#[tokio::test(start_paused = true)]
async fn an_opening_says_how_long_it_took_and_what_was_last() {
    let mut scene = over(target("Widget", json!({"selector": {}})));
    scene.set("Widget", "early", Verdict::Ready);
    ["slow", "slower"].iter().for_each(|name| scene.set("Widget", name, Verdict::Progressing));
    for name in ["slow", "slower"] {
        scene.run(20).await;
        scene.set("Widget", name, Verdict::Ready);
    }
    scene.run(1).await;
    let opening = scene.snapshots.iter().find_map(|snapshot| snapshot.opening.clone()).unwrap();
    let slowest: Vec<_> =
        opening.slowest.iter().map(|it| (it.id.name().unwrap(), it.ready_after.unwrap().as_secs())).collect();
    assert_eq!((opening.duration.as_secs(), slowest), (40, vec![("slower", 40), ("slow", 20)]));
}

#[tokio::test(start_paused = true)]
async fn a_crash_loop_outlasts_restarts_while_only_others_block() {
    let mut scene = over(target("Widget", json!({"selector": {}})));
    scene.set("Widget", "slow", Verdict::Progressing);
    scene.set_with_reason("Widget", "crashing", Verdict::Progressing, "CrashLoopBackOff");
    scene.run(2).await;
    scene.set("Widget", "crashing", Verdict::Ready);
    for _ in 0..2 {
        scene.run(2).await;
        assert_eq!(scene.blockers(), ["slow Progressing"]);
        scene.restart();
    }
    scene.set("Widget", "slow", Verdict::Ready);
    assert_eq!((scene.run(9).await, scene.run(2).await), (Waiting, Ready));
}

#[tokio::test(start_paused = true)]
async fn a_crash_loop_that_has_ended_costs_nothing_after_a_restart() {
    let mut scene = over(target("Widget", json!({"selector": {}})));
    scene.set("Widget", "slow", Verdict::Progressing);
    scene.set_with_reason("Widget", "mended", Verdict::Progressing, "CrashLoopBackOff");
    scene.run(2).await;
    scene.set("Widget", "mended", Verdict::Ready);
    scene.run(15).await;
    scene.restart();
    scene.set("Widget", "slow", Verdict::Ready);
    assert_eq!(scene.run(1).await, Ready);
}
