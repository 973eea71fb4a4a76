//! `--for=delete` also waits for what was beneath the object.

use readygate_tests::objects::{
    GROUP, Scope, bare, config_map, crd, custom, deployment, gadget, labelled, pod, widget,
};
use readygate_tests::*;

use crate::argo_cd;
use crate::helm::Helm;
use crate::support::*;

fn set_finalizers(scene: &Scene, kind: &str, name: &str, finalizers: &[&str]) {
    scene.patch(kind, name, json!({"metadata": {"finalizers": finalizers}}));
}

fn annotated(mut object: Value, key: &str, value: &str) -> Value {
    object["metadata"]["annotations"][key] = json!(value);
    object
}

/// A wait that has shown `first`, and so has read all that is beneath it.
fn start(scene: &Scene, arguments: &str, first: &str) -> Process {
    let wait = plugin(scene.kubeconfig(), &format!("wait {arguments} --for=delete")).spawn();
    wait.wait_for_output(first);
    wait
}

#[test]
fn a_release_is_not_gone_while_a_member_or_its_pod_is_left_unless_that_is_kept() {
    let scene = Scene::new();
    let helm = Helm::new(&scene, "helm", "Secret");
    helm.add(config_map("settings"));
    helm.add(annotated(bare("Secret", "key"), "helm.sh/resource-policy", "keep"));
    helm.install_ready();
    scene.apply(labelled(pod("web-1"), "app", "web"));
    set_finalizers(&scene, "ConfigMap", "settings", &["example.com/hold"]);
    let wait = start(&scene, "--helm-release shop", "Release/shop");
    helm.command("uninstall shop").run().success();
    wait.wait_for_output("example.com/hold");
    wait.wait_for_output("Pod/web-1");
    set_finalizers(&scene, "ConfigMap", "settings", &[]);
    wait.wait_for_output("ConfigMap/settings  no longer blocks");
    assert!(wait.is_running(), "{}", wait.stderr());
    scene.delete("Pod", "web-1");
    wait.wait().success();
    assert!(scene.find("Secret", "key").is_some());
}

#[test]
fn the_history_of_an_uninstalled_release_names_its_members_and_hides_no_other_driver() {
    let scene = Scene::new();
    let helm = Helm::new(&scene, "helm", "Secret");
    helm.install_ready();
    set_finalizers(&scene, "Deployment", "web", &["example.com/hold"]);
    helm.command("upgrade shop . --no-hooks").run().success();
    helm.command("uninstall shop --keep-history").run().success();
    let status = |flags: &str| plugin(scene.kubeconfig(), &format!("status --helm-release shop {flags}")).run();
    assert_says(&status("--for=delete").exits(3).stdout, &["Deployment/web", "example.com/hold"]);
    set_finalizers(&scene, "Deployment", "web", &[]);
    status("--for=delete").success();

    Helm::new(&scene, "helm", "ConfigMap").install_ready();
    assert_says(&status("--for=delete").exits(3).stdout, &["Release/shop", "StillExists"]);
    status("").success();
}

#[test]
fn a_deep_teardown_follows_a_tree_that_is_deleted_from_the_top() {
    let scene = argo_cd::scene();
    argo_cd::sync(&scene, "root", &["Application/shop"]);
    argo_cd::sync(&scene, "shop", &["Deployment/web", "ConfigMap/data"]);
    start_deployment(&scene, "web");
    scene.apply(annotated(config_map("data"), "argocd.argoproj.io/sync-options", "Validate=false,Prune=false"));
    let shallow = start(&scene, "application/root", "Application/root");
    let wait = start(&scene, "application/root --deep", "Application/root");
    scene.delete("Application", "root");
    shallow.wait().success();
    wait.wait_for_output("Application/shop");
    scene.delete("Application", "shop");
    wait.wait_for_output("Deployment/web");
    assert!(wait.is_running(), "{}", wait.stderr());
    scene.delete("Deployment", "web");
    assert_silent_on(&wait.wait().success().text(), &["ConfigMap/data"]);
}

#[test]
fn a_deep_teardown_outlasts_the_custom_resources_in_between() {
    let scene = Scene::new();
    let pool = scene.apply(controlled_by(&scene.apply(widget("cluster")), gadget("pool")));
    scene.apply(controlled_by(&pool, deployment("worker")));
    let wait = start(&scene, "widget/cluster --deep", "Widget/cluster");
    scene.delete("Widget", "cluster");
    wait.wait_for_output("Gadget/pool");
    scene.delete("Gadget", "pool");
    wait.wait_for_output("Deployment/worker");
    assert!(wait.is_running(), "{}", wait.stderr());
    scene.delete("Deployment", "worker");
    wait.wait().success();
}

#[test]
fn a_teardown_outlasts_the_kind_of_its_target() {
    for target in ["-f -", "database/orders"] {
        let scene = Scene::alone();
        scene.apply(crd(GROUP, "Database", Scope::Namespaced));
        let (database, proxy) = (scene.apply(custom("Database", "orders")), scene.proxy());
        scene.apply(controlled_by(&database, deployment("server")));
        let wait = plugin(&scene.kubeconfig().via(&proxy), &format!("wait {target} --deep --for=delete"));
        let wait = wait.stdin(database.to_string()).spawn();
        wait.wait_for_output("Database/orders");
        scene.delete("CustomResourceDefinition", &format!("databases.{GROUP}"));
        let has_asked_discovery = || {
            let requests = proxy.requests().into_iter();
            let later = requests.skip_while(|it| (&*it.resource, it.code) != ("databases", Some(404)));
            later.filter(|it| it.resource.is_empty() && it.code.is_some()).count() > 2
        };
        wait_until("the wait to find the kind gone", || has_asked_discovery() || !wait.is_running());

        scene.apply(controlled_by(&database, deployment("late")));
        wait.wait_for_output("Deployment/late");
        scene.delete("Deployment", "server");
        scene.delete("Deployment", "late");
        wait.wait().success();
    }
}

#[test]
fn an_object_is_not_gone_because_the_version_that_it_was_named_at_is() {
    let scene = Scene::alone();
    let mut definition = crd(GROUP, "Database", Scope::Namespaced);
    let old = with(definition["spec"]["versions"][0].clone(), json!({"name": "v1beta1", "storage": false}));
    let current = definition.clone();
    definition["spec"]["versions"].as_array_mut().unwrap().push(old);
    scene.apply(definition);
    scene.apply(custom("Database", "orders"));
    let proxy = scene.proxy();
    let line = format!("wait databases.v1beta1.{GROUP}/orders --for=delete");
    let wait = plugin(&scene.kubeconfig().via(&proxy), &line).spawn();
    wait.wait_for_output("Database/orders");
    scene.apply(current);
    let is_at_v1 = |request: &Request| request.verb == "watch" && request.path.contains("/v1/namespaces");
    wait_until("a watch at the other version", || proxy.requests().iter().any(is_at_v1) || !wait.is_running());
    assert!(wait.is_running(), "{}", wait.stderr());
    scene.delete("Database", "orders");
    wait.wait().success();
}
