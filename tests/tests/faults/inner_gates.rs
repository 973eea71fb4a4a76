//! A stored Ready cannot expire, so it counts only while an operator stands behind it.

use std::time::Duration;

use jiff::{SignedDuration, Timestamp};
use readygate_tests::objects::{gadget, gate, labelled, named, widget};
use readygate_tests::*;

use crate::props::*;

#[test]
fn an_inner_gates_ready_from_before_a_restart_counts_only_once_it_has_been_judged_again() {
    let scene = Scene::new();
    let proxy = scene.proxy();
    let operator = scene.operator_with(|setup| setup.via(&proxy));
    scene.apply_ready(widget("db"));
    scene.gate("inner", json!({"targets": [named("Widget", "db")]}));
    scene.wait_gate("inner", State::Ready);
    operator.process().signal(Signal::SIGKILL);
    operator.process().wait();

    scene.delete("Widget", "db");
    scene.gate("outer", json!({"mode": "Latch", "targets": [named("ReadinessGate", "inner")]}));
    // The outer gate is judged first, whatever the timing.
    proxy.hold_requests("list", "widgets");
    let _operator = or_fail(operator.replica());
    scene.wait_gate_where("outer", "judged", |status| {
        status.state() == State::Ready || status.blocker("inner").is_some()
    });
    proxy.heal();
    scene.wait_gate("inner", State::Waiting);
    assert_never_opened(&scene, "outer");

    scene.apply_ready(widget("db"));
    scene.wait_gate("outer", State::Ready);
}

#[test]
fn a_gate_and_the_plugin_both_wait_for_an_inner_gate_whose_shard_has_gone() {
    let scene = Scene::new();
    let _east = scene.operator_with(|setup| setup.args(["--gate-selector", "shard=east"]));
    let west =
        scene.operator_with(|setup| setup.elected().args(["--gate-selector", "shard=west", "--lease-duration", "4s"]));
    let in_shard =
        |shard, name, target| scene.apply(labelled(gate(name, json!({"targets": [target]})), "shard", shard));
    scene.apply_ready(gadget("db"));
    in_shard("west", "inner", named("Gadget", "db"));
    in_shard("east", "open", named("ReadinessGate", "inner"));
    scene.wait_gate("open", State::Ready);

    west.process().signal(Signal::SIGKILL);
    let status = || plugin(scene.kubeconfig(), "status rgate/inner").run();
    wait_until("the Lease to expire", || status().code == Some(3));
    in_shard("east", "new", named("ReadinessGate", "inner"));
    let has_no_operator = |status: &GateStatus| status.blocker("inner").is_some_and(|it| it["reason"] == "NoOperator");
    scene.wait_gate_where("new", "judged", |status| status.state() == State::Ready || has_no_operator(status));
    assert_never_opened(&scene, "new");
    assert_ne!(scene.wait_gate_where("open", "closed", has_no_operator).state(), State::Ready);

    let _west = or_fail(west.replica());
    scene.wait_gate("new", State::Ready);
    scene.wait_gate("open", State::Ready);
}

/// A Ready gate behind a Lease that was renewed just now, by a holder whose clock is off by `skew`.
fn ready_behind_a_skewed_lease(skew: SignedDuration, lease_seconds: u32) -> Scene {
    let scene = Scene::new();
    let stored = scene.gate("platform", json!({"targets": [named("Widget", "db")]}));
    let mut status = stand_in_status(&stored, State::Ready, "all is ready");
    status["operatorLease"] = json!(format!("{}/operator", scene.namespace()));
    scene.patch_status("ReadinessGate", "platform", status);
    let renewed = format!("{:.6}", Timestamp::now() + skew);
    let spec = json!({"holderIdentity": "a", "leaseDurationSeconds": lease_seconds, "renewTime": renewed});
    scene.apply(json!({"apiVersion": "coordination.k8s.io/v1", "kind": "Lease", "metadata": {"name": "operator"}, "spec": spec}));
    scene
}

#[test]
fn a_live_lease_is_trusted_although_its_holders_clock_is_behind() {
    let scene = ready_behind_a_skewed_lease(SignedDuration::from_secs(-80), 60);
    plugin(scene.kubeconfig(), "status rgate/platform").run().success();
}

#[test]
fn a_lease_that_expires_while_its_read_is_held_up_is_not_trusted() {
    let scene = ready_behind_a_skewed_lease(SignedDuration::ZERO, 3);
    let proxy = scene.proxy();
    proxy.delay_requests("get", "leases", Duration::from_secs(5));
    let status = plugin(&scene.kubeconfig().via(&proxy), "status rgate/platform").run().exits(3);
    assert!(status.text().contains("has expired"), "{}", status.text());
}

#[test]
fn a_dead_lease_expires_although_its_holders_clock_was_ahead() {
    let scene = ready_behind_a_skewed_lease(SignedDuration::from_hours(1), 2);
    wait_until("the Lease to expire", || {
        let status = plugin(scene.kubeconfig(), "status rgate/platform").run();
        status.code == Some(3) && status.text().contains("has expired")
    });
}
