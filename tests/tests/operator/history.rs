//! `status.history`, and the metric that names a closed gate's first blocker.

use readygate_tests::objects::{named, widget};
use readygate_tests::*;

use crate::observe::*;
use crate::props::*;

fn ready_since(status: &GateStatus) -> Value {
    let conditions = status["conditions"].as_array().unwrap();
    conditions.iter().find(|it| it["type"] == "Ready").unwrap()["lastTransitionTime"].clone()
}

#[test]
fn a_gate_that_has_recovered_says_when_and_why_it_was_closed_also_after_a_restart() {
    let scene = Scene::new();
    let operator = scene.operator();
    let opened = open_gate(&scene, "shop", json!({"revision": "1.4.2", "failAfter": "0s", "expose": true}));
    assert_eq!(opened["history"], Value::Null);

    break_widget(&scene, "shop", "disk full");
    let closed = scene.wait_gate("shop", State::Failed);
    let blocker = &closed["history"][0]["blocker"];
    assert_eq!([&blocker["kind"], &blocker["name"], &blocker["reason"]], ["Widget", "shop", "Broken"]);
    assert_says(text(&blocker["message"]), &["disk full"]);
    let mut closing = json!({"from": ready_since(&closed), "revision": "1.4.2", "failed": true, "blocker": blocker});
    assert_eq!(closed["history"], json!([closing]));
    let series = format!(
        r#"readygate_gate_blocked{{namespace="{}",gate="shop",kind="Widget",reason="Broken"}}"#,
        scene.namespace()
    );
    wait_metric(&operator, &series, 1.0);

    crash(&operator);
    scene.set_ready("Widget", "shop", true);
    let operator = or_fail(operator.replica());
    let reopened = scene.wait_gate("shop", State::Ready);
    closing["to"] = ready_since(&reopened);
    assert_eq!(reopened["history"], json!([closing]));
    wait_answer(&operator, &route(&scene, "shop", ""), 200, "Ready");
    assert_eq!(metric(&operator, &series), None);

    scene.delete("Widget", "shop");
    let history = &scene.wait_gate("shop", State::Waiting)["history"];
    assert_eq!(
        [&history[0]["blocker"]["reason"], &history[0]["failed"], &history[1]],
        [&json!("NotFound"), &json!(false), &closing]
    );
}

#[test]
fn a_later_stage_is_not_blamed_for_the_time_that_an_earlier_one_took() {
    let scene = Scene::new();
    let _operator = scene.operator();
    let staged = |stage, name| with(named("Widget", name), json!({"stage": stage}));
    scene.apply(widget("data"));
    scene.set_ready("Widget", "data", false);
    scene.gate("shop", json!({"targets": [staged("first", "data"), staged("second", "web")]}));
    wait_blocked_by(&scene, "shop", "data");
    scene.set_ready("Widget", "data", true);
    let second_stage = scene.wait_gate_where("shop", "in its second stage", |status| status["stage"] == "second");
    assert_eq!(second_stage["history"][0]["blocker"]["name"], "data");
}

#[test]
fn a_closed_gate_from_before_there_was_a_history_gains_one_with_no_transition() {
    let scene = Scene::new();
    let operator = scene.operator();
    let before = shut_gate(&scene, "shop", json!({}));
    stop(&operator);
    scene.patch_status("ReadinessGate", "shop", json!({"history": null}));
    scene.delete("Widget", "shop");
    let _operator = or_fail(operator.replica());
    let after = wait_reason(&scene, "shop", "NotFound");
    assert_eq!([&ready_since(&after), &after["history"][0]["from"]], [&ready_since(&before); 2]);
}

#[test]
fn names_go_from_the_history_with_the_gates_own_right_and_not_with_an_inner_gates() {
    let scene = Scene::new();
    let _operator = scene.operator();
    let other = scene.sibling();
    share_widgets(&scene, &other, true);
    other.apply(widget("db"));
    let target = with(named("Widget", "db"), json!({"namespace": other.namespace()}));
    scene.gate("inner", json!({"serviceAccountName": "reader", "targets": [target]}));
    scene.gate("outer", json!({"targets": [named("ReadinessGate", "inner")]}));
    wait_blocked_by(&scene, "inner", "db");
    wait_blocked_by(&scene, "outer", "inner");
    other.set_ready("Widget", "db", true);
    assert_eq!(scene.wait_gate("outer", State::Ready)["history"][0]["blocker"]["name"], "inner");
    assert_eq!(scene.wait_gate("inner", State::Ready)["history"][0]["blocker"]["name"], "db");

    share_widgets(&scene, &other, false);
    let is_refused = |status: &GateStatus| status["blockers"][0]["reason"] == "AccountForbidden";
    let [inner, outer] = ["inner", "outer"].map(|gate| scene.wait_gate_where(gate, "refused", is_refused));
    assert_eq!(inner["history"][1]["blocker"]["name"], Value::Null);
    assert_eq!(outer["history"][1]["blocker"]["name"], "inner");
}
