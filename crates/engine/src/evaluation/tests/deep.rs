use readygate_health::Rules;

use super::*;

fn deep(fields: Value) -> Scene {
    let mut root = target("App", fields);
    root["deep"] = json!(true);
    over(root)
}

#[tokio::test(start_paused = true)]
async fn a_member_at_any_depth_blocks_with_its_path() {
    let mut scene = deep(json!({"name": "root"}));
    scene.set_app("root", Verdict::Ready, &["App/shop"]);
    scene.set_app("shop", Verdict::Ready, &["Widget/web"]);
    assert_eq!((scene.run(3).await, scene.blockers()), (Waiting, vec!["root>shop>web NotFound".to_owned()]));
    assert!(!scene.has_opened());
    scene.set("Widget", "web", Verdict::Ready);
    assert_eq!((scene.run(1).await, scene.last().ready), (Ready, 3));
}

#[tokio::test(start_paused = true)]
async fn a_change_of_members_reads_only_the_new_ones_and_kinds_with_no_readiness_are_never_read() {
    let mut scene = deep(json!({"name": "root"}));
    scene.set("Widget", "a", Verdict::Ready);
    scene.set_app("root", Verdict::Ready, &["Widget/a", "ConfigMap/settings"]);
    assert_eq!(scene.run(2).await, Ready);
    scene.set_app("root", Verdict::Ready, &["Widget/a", "Widget/b"]);
    assert_eq!(scene.run(2).await, Waiting);
    scene.set_app("root", Verdict::Ready, &["Widget/a"]);
    assert_eq!(scene.run(2).await, Ready);
    assert_eq!(*scene.script.first_reads.lock(), ["App/root", "Widget/a", "Widget/b"]);
}

#[tokio::test(start_paused = true)]
async fn a_new_health_rule_for_a_member_that_was_not_read_closes_the_gate_at_once() {
    let mut scene = deep(json!({"name": "root"}));
    scene.set("ConfigMap", "settings", Verdict::Progressing);
    scene.set_app("root", Verdict::Ready, &["ConfigMap/settings"]);
    assert_eq!(scene.run(2).await, Ready);
    let rule = json!([{"group": "", "kinds": ["ConfigMap"], "current": "has(data.done)"}]);
    scene.script.rules.send_replace(Some(Rules::standard().with_health_rules(&[("settings", &rule)]).0.into()));
    assert_eq!((scene.run(1).await, scene.last().expected), (Waiting, 2));
}

#[tokio::test(start_paused = true)]
async fn what_is_reached_twice_counts_once_and_a_parent_may_manage_itself() {
    for root in [json!({"name": "root"}), json!({"selector": {}})] {
        let mut scene = deep(root);
        scene.set_app("root", Verdict::Ready, &["App/root", "App/shop", "Widget/web"]);
        scene.set_app("shop", Verdict::Ready, &["App/root", "Widget/web"]);
        scene.set("Widget", "web", Verdict::Ready);
        assert_eq!((scene.run(2).await, scene.last().expected), (Ready, 3));
    }
}

#[tokio::test(start_paused = true)]
async fn a_failure_counts_only_once_its_parent_has_applied() {
    let mut scene = deep(json!({"name": "root"}));
    scene.set_app("root", Verdict::Progressing, &["App/shop"]);
    scene.set_app("shop", Verdict::Ready, &["Widget/web"]);
    scene.set("Widget", "web", Verdict::Failed);
    assert_eq!((scene.run(60).await, &*scene.blockers()[0]), (Waiting, "root>shop>web Failed"));
    scene.set_app("root", Verdict::Ready, &["App/shop"]);
    assert_eq!(scene.run(12).await, Failed);
}

#[tokio::test(start_paused = true)]
async fn a_member_that_had_failed_gets_time_to_recover_once_its_parent_has_applied() {
    let mut scene = deep(json!({"name": "root"}));
    scene.set_app("root", Verdict::Progressing, &["Widget/web"]);
    scene.set("Widget", "web", Verdict::Failed);
    scene.run(60).await;
    scene.set_app("root", Verdict::Ready, &["Widget/web"]);
    assert_eq!((scene.run(9).await, scene.run(2).await), (Waiting, Failed));
}

#[tokio::test(start_paused = true)]
async fn a_parent_that_keeps_applying_again_does_not_keep_a_failure_from_counting() {
    let root = target("App", json!({"name": "root", "deep": true}));
    let mut scene = Scene::new(json!({"failAfter": "2m", "targets": [root]}));
    scene.set("Widget", "web", Verdict::Failed);
    for expected in [Waiting, Waiting, Failed] {
        scene.set_app("root", Verdict::Progressing, &["Widget/web"]);
        scene.run(5).await;
        scene.set_app("root", Verdict::Ready, &["Widget/web"]);
        assert_eq!(scene.run(45).await, expected);
    }
}

#[tokio::test(start_paused = true)]
async fn what_one_target_excludes_still_blocks_another() {
    let strict = target("App", json!({"name": "two", "deep": true}));
    let lenient = target("App", json!({"name": "one", "deep": true, "exclude": [{"kind": "Widget", "name": "web"}]}));
    for (targets, state) in [(vec![lenient.clone()], Ready), (vec![lenient, strict], Waiting)] {
        let mut scene = Scene::new(json!({"targets": targets}));
        ["one", "two"].iter().for_each(|name| scene.set_app(name, Verdict::Ready, &["App/shared"]));
        scene.set_app("shared", Verdict::Ready, &["Widget/web"]);
        assert_eq!(scene.run(3).await, state);
    }
}

#[tokio::test(start_paused = true)]
async fn a_member_that_the_account_may_not_read_is_not_read() {
    let mut scene = deep(json!({"name": "root"}));
    scene.script.denied_namespaces.lock().insert("payroll");
    scene.set("Widget", "payroll/db", Verdict::Failed);
    scene.set_app("root", Verdict::Ready, &["Widget/payroll/db"]);
    assert_eq!((scene.run(3).await, scene.blockers()), (Blind, vec!["root>db AccountForbidden".to_owned()]));
    assert_eq!(*scene.script.first_reads.lock(), ["App/root"]);
}

#[tokio::test(start_paused = true)]
async fn eight_levels_are_followed_and_a_ninth_is_unknown() {
    for (levels, state) in [(8, Ready), (9, Blind)] {
        let mut scene = deep(json!({"name": "0"}));
        (0..levels).for_each(|n| scene.set_app(&n.to_string(), Verdict::Ready, &[&format!("App/{}", n + 1)]));
        scene.set_app(&levels.to_string(), Verdict::Ready, &[]);
        assert_eq!(scene.run(3).await, state);
        assert_eq!(scene.last().reason.as_str(), if state == Ready { "TargetsReady" } else { "TooDeep" });
    }
}

#[tokio::test(start_paused = true)]
async fn more_than_twenty_thousand_members_are_refused_before_any_is_read() {
    let mut scene = deep(json!({"name": "root"}));
    let members: Vec<_> = (0..=20_000).map(|n| format!("Widget/{n}")).collect();
    scene.set_app("root", Verdict::Ready, &members.iter().map(String::as_str).collect::<Vec<_>>());
    assert_eq!((scene.run(2).await, scene.last().reason.as_str()), (Blind, "TooManyMembers"));
    assert_eq!(*scene.script.first_reads.lock(), ["App/root"]);
}

#[tokio::test(start_paused = true)]
async fn min_ready_counts_only_parents_whose_whole_tree_is_ready() {
    let mut scene = deep(json!({"selector": {}, "minReady": 2}));
    for name in ["a", "b", "c"] {
        scene.set_app(name, Verdict::Ready, &[&format!("Widget/{name}")]);
    }
    scene.set("Widget", "a", Verdict::Ready);
    assert_eq!(scene.run(3).await, Waiting);
    scene.set("Widget", "b", Verdict::Ready);
    assert_eq!(scene.run(1).await, Ready);
}
