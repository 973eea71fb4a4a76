use super::*;
use std::sync::atomic::Ordering;

use crate::budget::{Budget, QUERY_BYTES, RECORD_BYTES, SOURCE_BYTES};

fn widgets(budget: Budget, count: usize) -> Scene {
    let scene = Scene::with_budget(json!({"targets": [target("Widget", json!({"selector": {}}))]}), budget);
    (0..count).for_each(|number| scene.set("Widget", &number.to_string(), Verdict::Ready));
    scene
}

#[tokio::test(start_paused = true)]
async fn a_gate_past_a_budget_is_unknown_and_tries_again_a_minute_later() {
    let [three, nine] = [3, 9].map(|objects| SOURCE_BYTES + QUERY_BYTES + objects * RECORD_BYTES);
    for (budget, words) in [
        (Budget { gate: three, namespace: nine }, "its targets"),
        (Budget { gate: nine, namespace: three }, "namespace"),
    ] {
        let mut scene = widgets(budget, 3);
        assert_eq!(scene.run(2).await, Ready);
        scene.set("Widget", "one too many", Verdict::Ready);
        assert_eq!((scene.run(2).await, scene.blockers()), (Blind, vec!["Widget TooManyMembers".to_owned()]));
        assert!(scene.last().message.contains(words), "{}", scene.last().message);
        scene.delete("Widget", "0");
        assert_eq!((scene.run(50).await, scene.run(12).await), (Blind, Ready));
    }
}

#[tokio::test(start_paused = true)]
async fn targets_in_many_namespaces_count_against_the_budget_though_nothing_is_there() {
    let everywhere = |name: usize| target("Widget", json!({"name": name.to_string(), "namespaceSelector": {}}));
    let budget = Budget { gate: 500 * QUERY_BYTES, namespace: usize::MAX };
    let mut scene = Scene::with_budget(json!({"targets": Vec::from_iter((0..100).map(everywhere))}), budget);
    (0..10).for_each(|number| scene.set("Namespace", &number.to_string(), Verdict::Ready));
    assert_eq!((scene.run(2).await, scene.last().reason.as_str()), (Blind, "TooManyMembers"));
    assert_eq!(*scene.script.first_reads.lock(), ["Namespace/*"]);
}

#[tokio::test(start_paused = true)]
async fn a_kind_in_doubt_is_looked_up_once_more_and_not_for_ever() {
    let mut scene = over(named("Widget", "a"));
    scene.run(2).await;
    let before = scene.script.lookups.load(Ordering::Relaxed);
    scene.script.doubt_kinds();
    scene.run(2).await;
    assert_eq!(scene.script.lookups.load(Ordering::Relaxed), before + 1);
}

#[tokio::test(start_paused = true)]
async fn a_spare_that_was_never_ready_does_not_undo_tolerate_for() {
    let mut scene = Scene::new(
        json!({"tolerateFor": "10s", "targets": [target("Widget", json!({"selector": {}, "minReady": 1}))]}),
    );
    scene.set("Widget", "spare", Verdict::Progressing);
    scene.set("Widget", "a", Verdict::Ready);
    assert_eq!(scene.run(2).await, Ready);
    scene.set("Widget", "a", Verdict::Progressing);
    assert_eq!((scene.run(8).await, scene.run(4).await), (Ready, Waiting));

    scene.set("Widget", "a", Verdict::Ready);
    assert_eq!(scene.run(2).await, Ready);
    scene.set("Widget", "a", Verdict::Failed);
    assert_eq!(scene.run(1).await, Waiting);
}
