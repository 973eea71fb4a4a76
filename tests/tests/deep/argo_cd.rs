//! Trees of Applications. The tests write Argo CD's status; `tests/scripts/deep-argocd.sh` runs the real one.

use std::sync::Once;

use readygate_tests::objects::{crd, deployment, job};
use readygate_tests::*;

use crate::support::*;
use crate::waiters::{GATE, Waiters, covered};

pub const API_VERSION: &str = "argoproj.io/v1alpha1";

pub fn scene() -> Scene {
    static INSTALLED: Once = Once::new();
    let scene = Scene::new();
    INSTALLED.call_once(|| drop(["Application", "ApplicationSet"].map(|kind| scene.apply(application_crd(kind)))));
    scene
}

fn application_crd(kind: &str) -> Value {
    let mut crd = crd("argoproj.io", kind, Scope::Namespaced);
    crd["spec"]["versions"][0]["name"] = json!("v1alpha1");
    crd["spec"]["versions"][0]["subresources"] = json!({});
    crd
}

/// One that is synced and healthy. Each resource is `Kind/name` in the scene's namespace.
pub fn application(scene: &Scene, name: &str, resources: &[&str]) -> Value {
    let entry = |resource: &&str| {
        let (kind, name) = resource.split_once('/').unwrap();
        let api_version = match kind {
            "Application" | "ApplicationSet" => json!(API_VERSION),
            _ => objects::bare(kind, name)["apiVersion"].take(),
        };
        let api_version = api_version.as_str().unwrap();
        let (group, version) = api_version.split_once('/').unwrap_or(("", api_version));
        let namespace = if kind.starts_with("Cluster") { "" } else { scene.namespace() };
        json!({"group": group, "version": version, "kind": kind, "namespace": namespace, "name": name, "status": "Synced"})
    };
    let destination = json!({"server": "https://kubernetes.default.svc", "namespace": scene.namespace()});
    let spec = json!({"source": {"path": name}, "destination": destination});
    let status = json!({
        "sync": {"status": "Synced", "revision": "c1", "comparedTo": spec},
        "health": {"status": "Healthy"},
        "resources": resources.iter().map(entry).collect::<Value>(),
    });
    object(API_VERSION, "Application", name, json!({"spec": spec, "status": status}))
}

pub fn sync(scene: &Scene, name: &str, resources: &[&str]) {
    scene.apply(application(scene, name, resources));
}

pub fn wait_for_root(scene: &Scene) -> Waiters<'_> {
    Waiters::new(scene, deep(API_VERSION, "Application", "root"), "application/root --deep")
}

#[test]
fn a_tree_names_the_path_to_its_blocker_and_follows_its_members() {
    let scene = scene();
    let _operator = operator(&scene, |setup| setup);
    sync(&scene, "root", &["Application/root", "Application/team"]);
    sync(&scene, "team", &["Application/shop"]);
    sync(&scene, "shop", &["Deployment/web", "ConfigMap/settings", "ClusterRole/viewer"]);
    start_deployment(&scene, "web");
    let mut waiters = wait_for_root(&scene);
    let status = waiters.assert_blocked_by(&["root > team > shop > Deployment/web"]);
    let via = ["root", "team", "shop"].map(|name| format!("Application/{}/{name}", scene.namespace()));
    assert_eq!(status.blockers()[0]["via"], json!(via));
    assert_says(status.message(), &["Deployment/web via root > team > shop"]);

    scene.set_ready("Deployment", "web", true);
    let document = waiters.assert_ready();
    let all = [
        "Application/root",
        "root > Application/team",
        "root > team > Application/shop",
        "root > team > shop > ClusterRole/viewer",
        "root > team > shop > ConfigMap/settings",
        "root > team > shop > Deployment/web",
    ];
    assert_eq!(covered(&document), all);
    let role = document["objects"].as_array().unwrap().iter().find(|entry| entry["kind"] == "ClusterRole").unwrap();
    assert_eq!(role["namespace"], "");

    sync(&scene, "team", &["Application/shop", "Application/search"]);
    waiters.assert_blocked_for("root > team > Application/search", "NotFound");
    start_deployment(&scene, "index");
    sync(&scene, "search", &["Deployment/index", "Deployment/web"]);
    waiters.assert_blocked_by(&["root > team > search > Deployment/index"]);
    sync(&scene, "team", &["Application/shop"]);
    assert_eq!(covered(&waiters.assert_ready()), all);
}

#[test]
fn the_example_waits_for_the_whole_tree() {
    let scene = scene();
    let _operator = scene.operator();
    sync(&scene, "root", &["Application/shop"]);
    sync(&scene, "shop", &["Deployment/web"]);
    start_deployment(&scene, "web");
    apply_example(&scene, "argocd/platform.yaml", "argocd");
    scene.wait_gate_where("platform", "blocked by web", |status| {
        status.blocker("web").is_some_and(|blocker| blocker["verdict"] == "Progressing")
    });
    scene.set_ready("Deployment", "web", true);
    assert_eq!(scene.wait_gate("platform", State::Ready)["summary"], "3/3");
}

#[test]
fn without_deep_one_line_says_what_was_not_checked() {
    let scene = scene();
    sync(&scene, "root", &["Deployment/web"]);
    scene.apply_ready(deployment("web"));
    let hints = |line: &str| plugin(scene.kubeconfig(), line).run().success().text().matches("--deep").count();
    assert_eq!(hints("wait application/root"), 1);
    assert_eq!(hints("wait application/root --deep"), 0);
    assert_eq!(hints("wait deployment/web"), 0);
}

#[test]
fn a_members_failure_counts_once_its_parent_has_applied() {
    let scene = scene();
    let _operator = operator(&scene, |setup| setup);
    scene.apply(job("migrate"));
    scene.fail_job("migrate");
    let mut syncing = application(&scene, "root", &["Job/migrate"]);
    syncing["status"]["operationState"] = json!({"phase": "Running", "message": "applying"});
    scene.apply(syncing);
    let mut waiters = wait_for_root(&scene);
    waiters.assert_blocked_by(&["Application/root", "root > Job/migrate"]);
    assert_eq!(scene.gate_states(GATE).iter().find(|state| **state == State::Failed), None);
    sync(&scene, "root", &["Job/migrate"]);
    waiters.assert_failed_by(&["root > Job/migrate"]);
}

#[test]
fn what_is_left_out_takes_all_beneath_it_along() {
    let scene = scene();
    let _operator = operator(&scene, |setup| setup);
    sync(&scene, "root", &["Application/extras", "Job/smoke-test", "Job/migrate"]);
    sync(&scene, "extras", &["Deployment/never"]);
    let exclude = json!([{"group": "argoproj.io", "name": "extras"}, {"kind": "Job", "name": "smoke-test"}]);
    let target = with(deep(API_VERSION, "Application", "root"), json!({"exclude": exclude}));
    let arguments = "application/root --deep --skip application/extras --skip job/smoke-test";
    let mut waiters = Waiters::new(&scene, target, arguments);
    waiters.assert_blocked_for("root > Job/migrate", "NotFound");
    scene.apply_ready(job("migrate"));
    let document = waiters.assert_ready();
    assert_eq!(covered(&document), ["Application/root", "root > Job/migrate"]);
    assert_eq!(document["warnings"], json!([]));
    assert_says(&waiters.run("wait --skip job/mistyped").success().stderr, &["job/mistyped"]);
}

#[test]
fn members_in_another_cluster_are_counted_and_not_looked_for() {
    let scene = scene();
    let _operator = operator(&scene, |setup| setup);
    sync(&scene, "root", &["Application/edge"]);
    start_deployment(&scene, "web");
    let mut edge = application(&scene, "edge", &["Deployment/web", "Deployment/cache"]);
    edge["spec"]["destination"] = json!({"name": "edge"});
    edge["status"]["sync"]["comparedTo"] = edge["spec"].clone();
    scene.apply(edge);
    let mut waiters = wait_for_root(&scene);
    let document = waiters.assert_ready();
    assert_eq!(covered(&document), ["Application/root", "root > Application/edge"]);
    assert_says(&document["warnings"].to_string(), &["2 members in another cluster"]);
    assert_says(scene.wait_gate(GATE, State::Ready).message(), &["2 members are in another cluster"]);

    scene.patch("Application", "edge", json!({"status": {"health": {"status": "Degraded"}}}));
    waiters.assert_blocked_for("root > Application/edge", "Degraded");
}

#[test]
fn a_destination_of_any_name_is_this_cluster_if_its_objects_here_are_tracked_by_that_application() {
    let scene = scene();
    let _operator = operator(&scene, |setup| setup);
    start_deployment(&scene, "web");
    let mut root = application(&scene, "root", &["Deployment/web", "Deployment/cache"]);
    root["spec"]["destination"] = json!({"name": "prod"});
    root["status"]["sync"]["comparedTo"] = root["spec"].clone();
    scene.apply(root);
    let mark = |metadata: Value| scene.patch("Deployment", "web", json!({"metadata": metadata}));
    let tracked_by = |application: &str| {
        let id = format!("{application}:apps/Deployment:{}/web", scene.namespace());
        json!({"annotations": {"argocd.argoproj.io/tracking-id": id}})
    };
    mark(tracked_by("another"));
    let mut waiters = wait_for_root(&scene);
    assert_eq!(covered(&waiters.assert_ready()), ["Application/root"]);
    mark(tracked_by("root"));
    let members = ["root > Deployment/cache", "root > Deployment/web"];
    waiters.assert_blocked_by(&members);
    mark(json!({"annotations": null, "labels": {"app.kubernetes.io/instance": "root"}}));
    waiters.assert_blocked_by(&members);
    mark(json!({"annotations": {"meta.helm.sh/release-name": "root"}}));
    waiters.run("status").success();
}

#[test]
fn members_that_are_skipped_or_refused_do_not_make_a_destination_look_like_another_cluster() {
    let scene = scene();
    start_deployment(&scene, "web");
    let id = format!("root:apps/Deployment:{}/web", scene.namespace());
    scene.patch("Deployment", "web", json!({"metadata": {"annotations": {"argocd.argoproj.io/tracking-id": id}}}));
    let mut root = application(&scene, "root", &["Job/a", "Job/b", "Job/c", "Job/d", "Deployment/web"]);
    root["spec"]["destination"] = json!({"name": "prod"});
    root["status"]["sync"]["comparedTo"] = root["spec"].clone();
    scene.apply(root);
    let outcome = plugin(scene.kubeconfig(), "status application/root --deep --skip job").run().exits(3);
    assert_says(&outcome.text(), &["Deployment/web"]);
    let rules = json!([{"apiGroups": ["argoproj.io", "apps"], "resources": ["*"], "verbs": ["list", "watch"]}]);
    let user = scene.account("no-jobs", rules);
    let status = || plugin(&user, "status application/root --deep").run().exits(3).text();
    assert_says(&status(), &["Deployment/web"]);

    // A refusal in one namespace says nothing about the next.
    let mut resources =
        application(&scene, "root", &["Deployment/first", "Deployment/web"])["status"]["resources"].take();
    resources[0]["namespace"] = json!("elsewhere");
    scene.patch("Application", "root", json!({"status": {"resources": resources}}));
    assert_says(&status(), &["Deployment/web"]);
}

#[test]
fn a_gate_leaves_itself_out_and_names_the_exclude_for_a_member_that_waits_for_it() {
    let scene = scene();
    let _operator = operator(&scene, |setup| setup);
    sync(&scene, "root", &["Application/gates"]);
    sync(&scene, "gates", &[&format!("ReadinessGate/{GATE}")]);
    let target = deep(API_VERSION, "Application", "root");
    scene.gate(GATE, json!({"targets": [target]}));
    assert_eq!(scene.wait_gate(GATE, State::Ready)["summary"], "2/2");

    scene.patch("Application", "gates", json!({"status": {"health": {"status": "Progressing"}}}));
    let status = scene.wait_gate(GATE, State::Waiting);
    let message = status.blocker("gates").unwrap()["message"].as_str().unwrap();
    assert_says(message, &["waiting for it"]);
    let cure = &message[message.find("exclude: ").unwrap()..=message.rfind(']').unwrap()];
    scene.gate(GATE, json!({"targets": [with(target, parse_yaml(cure).unwrap().remove(0))]}));
    assert_eq!(scene.wait_gate(GATE, State::Ready)["summary"], "1/1");
}

#[test]
fn an_application_set_has_those_that_it_lists_or_owns_each_once() {
    let scene = scene();
    let _operator = operator(&scene, |setup| setup);
    let conditions = [
        json!({"type": "ErrorOccurred", "status": "False", "reason": "ApplicationSetUpToDate"}),
        json!({"type": "ParametersGenerated", "status": "True", "reason": "ParametersGenerated"}),
        json!({"type": "ResourcesUpToDate", "status": "True", "reason": "ApplicationSetUpToDate"}),
    ];
    let listed = json!([{"name": "listed", "status": "Synced", "health": {"status": "Healthy"}}]);
    let status = json!({"conditions": conditions, "resources": listed, "resourcesCount": 1});
    let set = scene.apply(object(API_VERSION, "ApplicationSet", "set", json!({"spec": {}, "status": status})));
    for name in ["listed", "late"] {
        scene.apply(controlled_by(&set, application(&scene, name, &[&format!("Deployment/{name}")])));
        start_deployment(&scene, name);
    }
    let mut waiters = Waiters::new(&scene, deep(API_VERSION, "ApplicationSet", "set"), "applicationset/set --deep");
    waiters.assert_blocked_by(&["set > late > Deployment/late", "set > listed > Deployment/listed"]);
    scene.set_ready("Deployment", "late", true);
    scene.set_ready("Deployment", "listed", true);
    assert_eq!(covered(&waiters.assert_ready()).len(), 5);

    scene.delete("Application", "listed");
    waiters.assert_blocked_for("set > Application/listed", "NotFound");
}

#[test]
fn eight_levels_are_followed_and_a_ninth_is_refused() {
    let scene = scene();
    let name = |level: usize| if level == 0 { "root".to_owned() } else { format!("level-{level}") };
    for level in 0..7 {
        sync(&scene, &name(level), &[&format!("Application/{}", name(level + 1))]);
    }
    sync(&scene, &name(7), &["Widget/leaf"]);
    scene.apply_ready(objects::widget("leaf"));
    let status = || plugin(scene.kubeconfig(), "status application/root --deep -o json").run();
    assert_eq!(covered(&status().success().json()).len(), 9);

    sync(&scene, &name(7), &["Application/level-8"]);
    sync(&scene, &name(8), &["Widget/leaf"]);
    let refused = status();
    assert_ne!(refused.code, Some(0));
    assert_says(&refused.stdout, &["TooDeep", "8 levels"]);
}

#[test]
fn a_new_health_rule_for_a_member_that_was_not_read_closes_the_gate() {
    // Alone, since the rule is for every ConfigMap.
    let scene = Scene::alone();
    scene.apply(application_crd("Application"));
    let _operator = operator(&scene, |setup| setup);
    scene.apply(objects::config_map("settings"));
    sync(&scene, "shop", &["ConfigMap/settings"]);
    let mut waiters = Waiters::new(&scene, deep(API_VERSION, "Application", "shop"), "application/shop --deep");
    waiters.assert_ready();
    let rules = json!([{"group": "", "kinds": ["ConfigMap"], "current": "has(data.done)"}]);
    scene.apply(object("readygate.dev/v1alpha1", "HealthRule", "settings", json!({"spec": {"rules": rules}})));
    waiters.assert_blocked_by(&["shop > ConfigMap/settings"]);
}
