//! An operator's own workloads, Crossplane's composites, and a rule's `members`.

use readygate_tests::objects::{API_VERSION, GROUP, crd, custom, deployment, gadget, labelled, widget};
use readygate_tests::*;

use crate::support::*;
use crate::waiters::{Waiters, covered};

#[test]
fn a_custom_resource_has_the_workloads_that_it_controls() {
    let scene = Scene::new();
    let _operator = operator(&scene, |setup| setup);
    let (database, other) = (scene.apply_ready(widget("database")), scene.apply_ready(widget("other")));
    scene.apply(controlled_by(&other, deployment("anothers")));
    let mut waiters = Waiters::new(&scene, deep(API_VERSION, "Widget", "database"), "widget/database --deep");
    assert_eq!(covered(&waiters.assert_ready()), ["Widget/database"]);

    let workloads = [("Deployment", "pooler"), ("StatefulSet", "server"), ("DaemonSet", "agent")];
    for (kind, name) in workloads {
        let mut workload = with(deployment(name), json!({"kind": kind}));
        workload["spec"].as_object_mut().unwrap().remove("replicas");
        scene.apply(controlled_by(&database, workload));
    }
    waiters.assert_blocked_by(&[
        "database > DaemonSet/agent",
        "database > Deployment/pooler",
        "database > StatefulSet/server",
    ]);
    for (kind, name) in workloads {
        scene.set_ready(kind, name, true);
    }
    assert_eq!(covered(&waiters.assert_ready()).len(), 4);
}

#[test]
fn a_custom_resource_has_the_workloads_that_it_controls_through_others() {
    let scene = Scene::new();
    let _operator = operator(&scene, |setup| setup);
    // An empty list of this name does not make it Crossplane's.
    let cluster = scene.apply_ready(with(widget("cluster"), json!({"spec": {"resourceRefs": []}})));
    let anothers = scene.apply(controlled_by(&scene.apply(widget("another")), gadget("anothers")));
    scene.apply(controlled_by(&anothers, deployment("anothers")));
    let mut waiters = Waiters::new(&scene, deep(API_VERSION, "Widget", "cluster"), "widget/cluster --deep");
    assert_eq!(covered(&waiters.assert_ready()), ["Widget/cluster"]);

    let pool = scene.apply(controlled_by(&cluster, gadget("pool")));
    let group = scene.apply(controlled_by(&pool, custom("Note", "group")));
    scene.apply(controlled_by(&group, deployment("worker")));
    waiters.assert_blocked_by(&["cluster > pool > group > Deployment/worker"]);
    scene.set_ready("Deployment", "worker", true);
    waiters.assert_ready();
}

#[test]
fn what_one_target_excludes_is_still_found_beneath_another() {
    let scene = Scene::new();
    let _operator = operator(&scene, |setup| setup);
    scene.apply_ready(widget("lenient"));
    let pool = scene.apply(controlled_by(&scene.apply_ready(widget("strict")), gadget("pool")));
    scene.apply(controlled_by(&pool, deployment("worker")));
    let lenient = with(deep(API_VERSION, "Widget", "lenient"), json!({"exclude": [{"kind": "Deployment"}]}));
    let targets = [lenient, deep(API_VERSION, "Widget", "strict")];
    scene.gate("both", json!({"serviceAccountName": ACCOUNT, "targets": targets}));
    let is_judged = |status: &GateStatus| status.state() == State::Ready || status.blocker("worker").is_some();
    assert_eq!(scene.wait_gate_where("both", "judged", is_judged).state(), State::Waiting);
}

#[test]
fn more_kinds_of_controller_than_can_be_followed_do_not_hide_a_workload() {
    let scene = Scene::new();
    let pool = scene.apply(controlled_by(&scene.apply_ready(widget("cluster")), gadget("pool")));
    scene.apply(controlled_by(&pool, deployment("worker")));
    let add_kinds = |numbers: std::ops::Range<usize>| {
        for number in numbers {
            let metadata = json!({"name": "owner", "uid": format!("uid-{number}")});
            let owner = json!({"apiVersion": API_VERSION, "kind": format!("Other{number}"), "metadata": metadata});
            scene.apply(controlled_by(&owner, deployment(&format!("another-{number}"))));
        }
    };
    let status = || plugin(scene.kubeconfig(), "status widget/cluster --deep").run();
    add_kinds(0..100);
    assert_says(&status().exits(3).text(), &["Deployment/worker"]);
    add_kinds(100..128);
    let outcome = status();
    assert_ne!(outcome.code, Some(0));
    assert_says(&outcome.text(), &["TooManyMembers", "128 custom kinds"]);
}

#[test]
fn crossplanes_providers_have_the_object_or_the_release_that_they_apply_here() {
    let scene = Scene::new();
    let helm = crate::helm::Helm::new(&scene, "helm", "Secret");
    helm.install_ready();
    let web = scene.set_ready("Deployment", "web", false);
    let managed = |group: &str, kind: &str, for_provider: Value| {
        scene.apply(crd(group, kind, Scope::Namespaced));
        scene.apply(object(&format!("{group}/v1"), kind, "shop", json!({"spec": {"forProvider": for_provider}})));
        let conditions = ["Synced", "Ready"].map(|type_| condition(type_, "True", "Available", &json!(1)));
        scene.patch_status(&format!("{kind}.{group}"), "shop", json!({"conditions": conditions}));
    };
    managed("kubernetes.m.crossplane.io", "Object", json!({"manifest": deployment("web")}));
    managed("helm.m.crossplane.io", "Release", json!({"namespace": scene.namespace()}));
    let status = |name: &str| plugin(scene.kubeconfig(), &format!("status {name}/shop --deep -o json")).run();
    let release = covered(&status("releases.helm.m.crossplane.io").exits(3).json());
    assert!(release.contains(&"shop > shop > Deployment/web".to_owned()), "{release:?}");
    for (uid, code) in [(&web["metadata"]["uid"], 3), (&json!("of-another-cluster"), 0)] {
        let seen = json!({"atProvider": {"manifest": {"metadata": {"uid": uid}}}});
        scene.patch_status("Object.kubernetes.m.crossplane.io", "shop", seen);
        status("objects.kubernetes.m.crossplane.io").exits(code);
    }
}

#[test]
fn a_claim_has_its_composite_and_composites_nest() {
    let scene = Scene::new();
    let _operator = operator(&scene, |setup| setup);
    let report = |kind: &str, name: &str, spec: Value, synced: &str| {
        let generation = &scene.apply(with(custom(kind, name), json!({"spec": spec})))["metadata"]["generation"];
        let conditions = [
            condition("Synced", synced, "Reconciled", generation),
            condition("Ready", "True", "Available", generation),
        ];
        scene.patch_status(kind, name, json!({"conditions": conditions}));
    };
    let composition = json!({"name": "small"});
    // A claim and its cluster-scoped composite as in Crossplane 1, and beneath them a namespaced one as in version 2.
    let outer = scene.namespace();
    let claim = json!({"compositionRef": composition, "resourceRef": objects::named("Beacon", outer)});
    let inner = with(objects::named("Gadget", "inner"), json!({"namespace": scene.namespace()}));
    let composed = json!({"crossplane": {"resourceRefs": [objects::named("Deployment", "web")]}});
    report("Widget", "claim", claim, "True");
    report("Beacon", outer, json!({"compositionRef": composition, "resourceRefs": [inner]}), "True");
    report("Gadget", "inner", json!({"crossplane": {"compositionRef": composition}}), "True");

    let mut waiters = Waiters::new(&scene, deep(API_VERSION, "Widget", "claim"), "widget/claim --deep");
    waiters.assert_blocked_for(&format!("claim > {outer} > Gadget/inner"), "NoInventory");
    report("Gadget", "inner", composed.clone(), "True");
    waiters.assert_blocked_for(&format!("claim > {outer} > inner > Deployment/web"), "NotFound");
    scene.apply_ready(deployment("web"));
    waiters.assert_ready();
    report("Gadget", "inner", composed, "False");
    waiters.assert_blocked_by(&[&format!("claim > {outer} > Gadget/inner")]);
}

/// A kind whose members are in `spec.members`, by a HealthRule.
fn install_kind_with_members(scene: &Scene, kind: &str) {
    scene.apply(crd(GROUP, kind, Scope::Namespaced));
    let rule = json!({
        "group": GROUP, "kinds": [kind], "members": "spec.members", "membersCurrent": "!has(spec.isBehind)",
    });
    scene.apply(object(
        "readygate.dev/v1alpha1",
        "HealthRule",
        &kind.to_lowercase(),
        json!({"spec": {"rules": [rule]}}),
    ));
}

#[test]
fn a_rule_gives_members_by_name_and_by_selector() {
    let scene = Scene::new();
    install_kind_with_members(&scene, "Stack");
    let _operator = operator(&scene, |setup| setup);
    let members = json!([objects::named("Deployment", "web"), objects::selected("Gadget", "stack", "shop")]);
    let stack = |spec: Value| scene.apply_ready(with(custom("Stack", "shop"), json!({"spec": spec})));
    stack(json!({"members": members}));
    start_deployment(&scene, "web");
    scene.apply(gadget("unrelated"));
    let mut waiters = Waiters::new(&scene, deep(API_VERSION, "Stack", "shop"), "stack/shop --deep");
    waiters.assert_blocked_by(&["shop > Deployment/web"]);
    scene.apply(labelled(gadget("cache"), "stack", "shop"));
    waiters.assert_blocked_by(&["shop > Deployment/web", "shop > Gadget/cache"]);
    scene.set_ready("Deployment", "web", true);
    scene.set_ready("Gadget", "cache", true);
    waiters.assert_ready();

    stack(json!({"members": members, "isBehind": true}));
    waiters.assert_blocked_for("Stack/shop", "StaleInventory");
    stack(json!({"size": 1}));
    waiters.assert_blocked_for("Stack/shop", "NoInventory");
    stack(json!({"members": [{"apiVersion": "v1", "kind": "Pod", "name": "not/a name"}]}));
    waiters.assert_blocked_for("Stack/shop", "InvalidInventory");
}

#[test]
fn objects_that_select_each_other_are_no_cycle() {
    let scene = Scene::new();
    install_kind_with_members(&scene, "Peer");
    for name in ["a", "b", "c"] {
        let spec = json!({"members": [objects::selected("Peer", "ring", "one")]});
        scene.apply_ready(labelled(with(custom("Peer", name), json!({"spec": spec})), "ring", "one"));
    }
    plugin(scene.kubeconfig(), "status peer/a --deep").run().success();
    scene.set_ready("Peer", "c", false);
    let document = plugin(scene.kubeconfig(), "status peer/a --deep -o json").run().exits(3).json();
    assert_eq!(covered(&document).iter().filter(|path| path.ends_with("Peer/c")).count(), 1, "{document:#}");
}
