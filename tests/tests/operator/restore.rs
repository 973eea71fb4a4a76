//! A restore of etcd from a backup.

use std::fs;

use readygate_tests::objects::{GROUP, bare, crd, gate, helm_record, named, widget};
use readygate_tests::*;

use crate::observe::*;
use crate::props::*;

const GATES: [&str; 3] = ["latch", "tolerant", "relabelled"];

/// Waits until the gate's Ready condition has this status and one of these reasons, and returns its whole status.
#[track_caller]
fn wait_ready_is(api: &Api, name: &str, status: &str, reasons: &[&str]) -> Value {
    wait_for(&format!("{name} to have Ready={status} for {reasons:?}"), || {
        let stored = api.get("ReadinessGate", name)?["status"].take();
        let mut conditions = stored["conditions"].as_array().into_iter().flatten();
        let is_so = conditions
            .any(|it| it["type"] == "Ready" && it["status"] == status && reasons.contains(&text(&it["reason"])));
        anyhow::ensure!(is_so, "its status is {stored}");
        Ok(stored)
    })
}

/// Waits until the blockers of the gate `platform` have these reasons, in any order.
#[track_caller]
fn wait_blockers(api: &Api, reasons: &[&str]) {
    let mut reasons = reasons.to_vec();
    reasons.sort_unstable();
    wait_for(&format!("blockers for {reasons:?}"), || {
        let blockers = api.get("ReadinessGate", "platform")?["status"]["blockers"].take();
        let mut found: Vec<_> = blockers.as_array().into_iter().flatten().map(|it| text(&it["reason"])).collect();
        found.sort_unstable();
        anyhow::ensure!(found == reasons, "they are {blockers}");
        Ok(())
    });
}

fn plane_with_widgets() -> (ControlPlane, Api, Proxy) {
    let plane = or_fail(ControlPlane::start(Controllers::Off));
    let api = plane.admin().api();
    or_fail(api.apply_yaml(&fs::read_to_string(repository().join("deploy/crd.yaml")).unwrap()));
    or_fail(api.apply(&crd(GROUP, "Widget", Scope::Namespaced)));
    let proxy = or_fail(Proxy::start(&plane));
    (plane, api, proxy)
}

fn version(object: &Value) -> u64 {
    text(&object["metadata"]["resourceVersion"]).parse().unwrap()
}

/// Writes to the Widget `filler` until etcd's revision is at least `wanted`.
fn advance_to(api: &Api, wanted: u64) {
    let label = |count: u64| json!({"metadata": {"labels": {"count": count.to_string()}}});
    (0..).find(|count| version(&or_fail(api.patch("Widget", "filler", &label(*count)))) >= wanted);
}

#[test]
fn after_a_restore_to_before_its_opening_a_gate_goes_on_from_the_restored_status() {
    let (plane, api, proxy) = plane_with_widgets();
    let _operator = or_fail(OperatorSetup::new(plane.admin()).via(&proxy).start());
    or_fail(api.apply(&widget("db")));
    or_fail(api.set_ready("Widget", "db", false));
    let latch = json!({"mode": "Latch"});
    for (name, timing) in GATES.into_iter().zip([latch.clone(), json!({"tolerateFor": "1h"}), latch]) {
        or_fail(api.apply(&gate(name, over(named("Widget", "db"), timing))));
        wait_ready_is(&api, name, "False", &["TargetsNotReady"]);
    }
    let backup = or_fail(plane.back_up_etcd());
    or_fail(api.set_ready("Widget", "db", true));
    for name in GATES {
        wait_ready_is(&api, name, "True", &["TargetsReady", "Latched"]);
    }

    let opened = or_fail(api.get("ReadinessGate", "relabelled"));
    proxy.refuse(true);
    or_fail(plane.restore_etcd(&backup));
    // Before the operator is back, one gate is written to until it is past its version from before the restore.
    for count in 0.. {
        let label = json!({"metadata": {"labels": {"count": count.to_string()}}});
        if version(&or_fail(api.patch("ReadinessGate", "relabelled", &label))) > version(&opened) {
            break;
        }
    }
    proxy.heal();

    // A gate that still remembered its opening would be rewritten to Ready, or not be written at all.
    or_fail(api.delete("Widget", "db"));
    for name in GATES {
        assert!(wait_ready_is(&api, name, "False", &["NotFound"])["lastReady"].is_null(), "{name}");
    }
    or_fail(api.apply(&widget("db")));
    or_fail(api.set_ready("Widget", "db", true));
    for name in GATES {
        wait_ready_is(&api, name, "True", &["TargetsReady", "Latched"]);
    }
}

#[test]
fn a_generation_that_comes_again_after_a_restore_is_judged_by_its_new_spec() {
    let (plane, api, proxy) = plane_with_widgets();
    let _operator = or_fail(OperatorSetup::new(plane.admin()).via(&proxy).start());
    let wait_on = |name| or_fail(api.apply(&gate("platform", json!({"targets": [named("Widget", name)]}))));
    for name in ["db", "filler"] {
        or_fail(api.apply(&widget(name)));
    }
    wait_on("missing");
    wait_ready_is(&api, "platform", "False", &["NotFound"]);
    let backup = or_fail(plane.back_up_etcd());
    let lost = wait_on("db");
    wait_ready_is(&api, "platform", "False", &["TargetsNotReady"]);

    let before_restore = version(&or_fail(api.get("ReadinessGate", "platform")));
    proxy.refuse(true);
    or_fail(plane.restore_etcd(&backup));
    // Neither the gate's generation nor its resourceVersion shows that anything was undone.
    advance_to(&api, before_restore);
    assert_eq!(wait_on("cache")["metadata"]["generation"], lost["metadata"]["generation"]);
    or_fail(api.set_ready("Widget", "db", true));
    proxy.heal();

    let blockers = wait_for("the gate to name a blocker of its second generation", || {
        let mut status = api.get("ReadinessGate", "platform")?["status"].take();
        anyhow::ensure!(status["observedGeneration"] == 2 && status["blockers"][0]["reason"] == "NotFound", "{status}");
        Ok(status["blockers"].take())
    });
    assert_eq!(blockers[0]["name"], "cache");
}

/// `judge_db(api, true)` makes the target `db` count as ready. It returns the version of the object that it wrote.
fn write_twice_at_one_version(db: Value, judge_db: impl Fn(&Api, bool) -> u64, unready_reason: &str) {
    let (plane, api, proxy) = plane_with_widgets();
    // A status would give a HealthRule a new version.
    proxy.hold_requests("patch", "healthrules");
    let setup = OperatorSetup::new(plane.admin()).args(["--allow-helm-releases"]).chart_value("allowHelmReleases=true");
    let _operator = or_fail(setup.via(&proxy).start());
    for object in [widget("db"), widget("filler"), bare("ServiceAccount", "reader")] {
        or_fail(api.apply(&object));
    }
    or_fail(api.apply(&helm_record("db", 1, "pending-install", "")));
    let account = format!("system:serviceaccount:{}:reader", api.namespace());
    or_fail(api.grant(&account, "reader", Reach::Namespace, &json!([read_rule("", "secrets")])));
    let spec = json!({"serviceAccountName": "reader", "failAfter": "1h", "targets": [db, named("Widget", "missing")]});
    let created = or_fail(api.apply(&gate("platform", spec)));
    let backup = or_fail(plane.back_up_etcd());
    // This leaves room for what a restarted API server writes by itself.
    advance_to(&api, version(&created) + 100);
    let lost = judge_db(&api, true);
    wait_blockers(&api, &["NotFound"]);

    let before_restore = version(&or_fail(api.get("ReadinessGate", "platform")));
    proxy.refuse(true);
    wait_for("a history in which the target is unready at the same version", || {
        plane.restore_etcd(&backup)?;
        advance_to(&api, lost - 1);
        anyhow::ensure!(judge_db(&api, false) == lost, "another write took the revision");
        Ok(())
    });
    // A gate whose own version had gone back would be evaluated afresh.
    advance_to(&api, before_restore);
    or_fail(api.patch("ReadinessGate", "platform", &json!({"metadata": {"labels": {"restored": "true"}}})));
    proxy.refuse(false);

    wait_blockers(&api, &["NotFound", unready_reason]);
}

#[test]
fn a_resource_version_that_comes_again_after_a_restore_is_judged_again() {
    let set_status = |api: &Api, is_ready| {
        or_fail(api.set_ready("Widget", "db", is_ready));
        version(&or_fail(api.get("Widget", "db")))
    };
    write_twice_at_one_version(named("Widget", "db"), set_status, "Provisioning");
}

#[test]
fn a_health_rule_whose_resource_version_comes_again_after_a_restore_is_loaded_again() {
    let set_rule = |api: &Api, is_ready: bool| {
        let rules = json!([{"group": GROUP, "kinds": ["Widget"], "current": format!("has(spec.size) == {is_ready}")}]);
        let kind = json!({"apiVersion": "readygate.dev/v1alpha1", "kind": "HealthRule"});
        version(&or_fail(api.apply(&with(kind, json!({"metadata": {"name": "widgets"}, "spec": {"rules": rules}})))))
    };
    write_twice_at_one_version(named("Widget", "db"), set_rule, "NotCurrent");
}

#[test]
fn a_helm_record_whose_resource_version_comes_again_after_a_restore_is_read_again() {
    let write_record = |api: &Api, is_ready| {
        version(&or_fail(api.apply(&helm_record("db", 1, if is_ready { "deployed" } else { "failed" }, ""))))
    };
    let release = json!({"apiVersion": "helm.sh/v1", "kind": "Release", "name": "db"});
    write_twice_at_one_version(release, write_record, "ReleaseFailed");
}
