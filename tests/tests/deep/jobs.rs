//! A member Job that its TTL has removed.

use readygate_tests::objects::job;
use readygate_tests::*;

use crate::argo_cd;
use crate::support::*;
use crate::waiters::GATE;

#[test]
fn a_gate_remembers_how_a_member_job_ended_through_a_restart() {
    let scene = argo_cd::scene();
    let first = operator(&scene, |setup| setup);
    scene.apply_ready(job("migrate"));
    argo_cd::sync(&scene, "root", &["Application/shop"]);
    argo_cd::sync(&scene, "shop", &["Job/migrate"]);
    scene.gate(
        GATE,
        json!({"serviceAccountName": ACCOUNT, "targets": [deep(argo_cd::API_VERSION, "Application", "root")]}),
    );
    scene.wait_gate(GATE, State::Ready);
    let opened = scene.gate_history(GATE).len() - 1;
    drop(first);

    scene.delete("Job", "migrate");
    scene.apply_ready(objects::deployment("web"));
    argo_cd::sync(&scene, "shop", &["Job/migrate", "Deployment/web"]);
    let _second = scene.operator();
    scene.wait_gate_where(GATE, "open with the new member", |status| status["summary"] == "4/4");
    assert!(scene.gate_history(GATE)[opened..].iter().all(|status| status.state() == State::Ready));

    scene.apply(job("migrate"));
    scene.wait_gate_where(GATE, "closed by the new Job", |status| status.blocker("migrate").is_some());
}

#[test]
fn the_last_event_of_a_member_job_that_is_gone_tells_whether_it_completed() {
    let scene = argo_cd::scene();
    let _operator = operator(&scene, |setup| setup);
    let record = |minute: u8, uid: &str, reason: &str| {
        let job = json!({"apiVersion": "batch/v1", "kind": "Job", "namespace": scene.namespace(), "name": "migrate", "uid": uid});
        let time = format!("2030-01-01T00:{minute:02}:00Z");
        let fields = json!({"involvedObject": job, "reason": reason, "type": "Normal", "lastTimestamp": time});
        scene.apply(object("v1", "Event", &format!("migrate.{minute}"), fields));
    };
    record(1, "first", "Completed");
    record(2, "second", "SuccessfulCreate");
    argo_cd::sync(&scene, "root", &["Job/migrate"]);
    let mut waiters = argo_cd::wait_for_root(&scene);
    assert_says(&waiters.run("status").exits(3).stdout, &["NotFound"]);

    record(3, "second", "Completed");
    scene.gate("later", json!({"targets": [deep(argo_cd::API_VERSION, "Application", "root")]}));
    scene.wait_gate("later", State::Ready);
    assert_says(&waiters.run("status").success().stdout, &["Job/migrate", "Completed"]);
    let proxy = scene.proxy();
    proxy.throttle_next("list", "events", 1);
    let line = "wait application/root --deep --timeout 50s";
    assert_silent_on(&plugin(&scene.kubeconfig().via(&proxy), line).run().success().stdout, &["NotFound"]);
    // A Job that is named by itself may be yet to come, and the Event be of its last run.
    plugin(scene.kubeconfig(), "status job/migrate").run().exits(3);
}

#[test]
fn a_member_job_is_remembered_while_its_parent_does_not_count_towards_min_ready() {
    let scene = argo_cd::scene();
    let _operator = operator(&scene, |setup| setup);
    scene.apply_ready(job("migrate"));
    argo_cd::sync(&scene, "shop", &["Job/migrate"]);
    let target =
        json!({"apiVersion": argo_cd::API_VERSION, "kind": "Application", "selector": {}, "minReady": 1, "deep": true});
    scene.gate(GATE, json!({"serviceAccountName": ACCOUNT, "targets": [target]}));
    scene.wait_gate(GATE, State::Ready);
    scene.delete("Job", "migrate");

    let set_health = |status| scene.patch("Application", "shop", json!({"status": {"health": {"status": status}}}));
    set_health("Progressing");
    scene.wait_gate(GATE, State::Waiting);
    argo_cd::sync(&scene, "other", &["Deployment/web"]);
    scene.wait_gate_where(GATE, "blocked by the other's member", |status| status.blocker("web").is_some());
    scene.delete("Application", "other");
    scene.wait_gate_where(GATE, "without the other", |status| status.blocker("web").is_none());
    set_health("Healthy");
    let is_judged = |status: &GateStatus| status.state() == State::Ready || status.blocker("migrate").is_some();
    assert_eq!(scene.wait_gate_where(GATE, "judged again", is_judged).state(), State::Ready);
}
