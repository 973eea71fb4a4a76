//! `--gate FILE`: a gate's manifest, evaluated with no operator.

use crate::*;

fn try_gate(scene: &Scene, spec: &Value, line: &str) -> Invocation {
    let file = manifest(&[objects::bare("ServiceAccount", "reader"), objects::gate("platform", spec.clone())]);
    plugin(scene.kubeconfig(), line).args(["--gate", "-"]).stdin(file)
}

#[test]
fn stages_rules_and_latch_give_the_operators_answers() {
    let scene = Scene::new();
    let _operator = scene.operator();
    let sized = json!({"stage": "first", "require": {"expression": "spec.size == 1"}});
    let targets =
        [with(objects::named("Widget", "db"), sized), with(objects::named("Job", "smoke"), json!({"stage": "last"}))];
    let spec = json!({"mode": "Latch", "targets": targets});
    scene.apply(objects::job("smoke"));
    scene.fail_job("smoke");

    // A failure in a later stage does not count yet.
    let wait = blocked(try_gate(&scene, &spec, "wait"), "Widget/db");
    assert!(scene.find("ReadinessGate", "platform").is_none());
    scene.gate("platform", spec.clone());
    scene.wait_gate("platform", State::Waiting);
    scene.apply_ready(objects::widget("db"));
    wait.wait().exits(1);
    scene.wait_gate("platform", State::Failed);

    scene.delete("Job", "smoke");
    scene.apply_ready(objects::job("smoke"));
    assert_eq!(listed(&try_gate(&scene, &spec, "wait -o json").run().success()), ["Widget/db", "Job/smoke"]);
    scene.wait_gate("platform", State::Ready);
}

#[test]
fn the_gates_timings_apply_unless_a_flag_replaces_them() {
    let scene = Scene::new();
    let spec = json!({"deadline": "5s", "targets": [objects::named("Widget", "db")]});
    assert_says(&try_gate(&scene, &spec, "wait").run().exits(1).stdout, &["Missed the deadline"]);
    try_gate(&scene, &spec, "wait --timeout 0").run().exits(3);

    scene.apply_ready(objects::widget("db"));
    let spec = json!({"stableFor": "1h", "deadline": "2h", "targets": [objects::named("Widget", "db")]});
    blocked(try_gate(&scene, &spec, "wait"), "Waiting up to 2h");
    try_gate(&scene, &spec, "wait --timeout 1m").run().exits(2);
    try_gate(&scene, &spec, "wait --stable-for 0s").run().success();
    try_gate(&scene, &spec, "status").run().success();
}

#[test]
fn it_reads_in_the_gates_namespace_with_the_users_rights() {
    let scene = Scene::new();
    let other = scene.sibling();
    other.apply_ready(objects::widget("db"));
    let mut gate = objects::gate("platform", json!({"targets": [objects::named("Widget", "db")]}));
    gate["metadata"]["namespace"] = json!(other.namespace());
    plugin(scene.kubeconfig(), "wait --gate -").stdin(gate.to_string()).run().success();
    plugin(&scene.account("nobody", json!([])), "wait --gate -").stdin(gate.to_string()).run().exits(4);
}

#[test]
fn a_file_that_is_not_one_valid_gate_is_refused() {
    let gate = |name, target| objects::gate(name, json!({"targets": [target]}));
    let good = objects::named("Widget", "db");
    for (objects, flags, said) in [
        (vec![objects::widget("db")], "", "holds no ReadinessGate"),
        (vec![gate("a", good.clone()), gate("b", good.clone())], "", "several gates (a, b)"),
        (vec![gate("a", with(good.clone(), json!({"depe": true})))], "", "spec.targets[0].depe"),
        (vec![gate("a", good.clone())], "--deep", "cannot be used with"),
    ] {
        let wait = plugin(&Kubeconfig::unreachable(), &format!("wait --gate - {flags}"));
        assert_says(&wait.stdin(manifest(&objects)).run().exits(2).stderr, &[said]);
    }
}

#[test]
fn the_flags_revision_replaces_the_files_wherever_that_stands() {
    let scene = Scene::new();
    let _operator = scene.operator();
    scene.apply_ready(objects::widget("a"));
    scene.gate("inner", json!({"revision": "old", "targets": [objects::named("Widget", "a")]}));
    scene.wait_gate("inner", State::Ready);
    let target = with(objects::named("ReadinessGate", "inner"), json!({"revision": "old"}));
    let spec = json!({"revision": "old", "targets": [target]});
    try_gate(&scene, &spec, "status").run().success();
    assert_says(&try_gate(&scene, &spec, "status --revision new").run().exits(3).stdout, &["OtherRevision"]);
}
