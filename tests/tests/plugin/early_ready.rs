//! Kinds that still say Ready just after a change, each with the statuses that its controller would write.

use readygate_tests::objects::{crd, deployment, job};

use crate::*;

/// Long enough that a wait which passes has not merely sat it out.
const AN_HOUR: &str = "--settle-for 1h";

/// Applies an object called `name`, and writes its status.
fn create(scene: &Scene, (group, kind): (&str, &str), name: &str, spec: Value, status: Value) -> Value {
    scene.apply(crd(group, kind, Scope::Namespaced));
    scene.apply(json!({"apiVersion": format!("{group}/v1"), "kind": kind, "metadata": {"name": name}, "spec": spec}));
    scene.patch_status(kind, name, status)
}

fn target((group, kind): (&str, &str), name: &str) -> Value {
    json!({"apiVersion": format!("{group}/v1"), "kind": kind, "name": name})
}

fn owned_by(owner: &Value, is_controller: bool, mut object: Value) -> Value {
    object["metadata"]["ownerReferences"] = json!([{
        "apiVersion": owner["apiVersion"], "kind": owner["kind"], "name": owner["metadata"]["name"],
        "uid": owner["metadata"]["uid"], "controller": is_controller,
    }]);
    object
}

fn undated(type_: &str, status: &str, reason: &str) -> Value {
    json!({"type": type_, "status": status, "reason": reason, "lastTransitionTime": "2030-01-01T00:00:00Z"})
}

fn set_image(scene: &Scene, kind: &str, name: &str, image: &str) {
    scene.kubectl(["set", "image", &format!("{kind}/{name}"), &format!("main={image}")]).run().success();
}

#[test]
fn a_scaled_object_gets_time_to_refuse_a_new_trigger() {
    let scene = Scene::new();
    let ready = json!({"conditions": [undated("Ready", "True", "ScaledObjectReady")]});
    create(&scene, ("keda.sh", "ScaledObject"), "web", json!({"triggers": [{"type": "cron"}]}), ready);
    run(&scene, &format!("status scaledobject/web {AN_HOUR}")).success();
    scene.patch("ScaledObject", "web", json!({"spec": {"triggers": [{"type": "unknown"}]}}));
    let wait = blocked(plugin(scene.kubeconfig(), &format!("wait scaledobject/web {AN_HOUR}")), "Settling");
    let refused = json!({"conditions": [undated("Ready", "False", "ScaledObjectCheckFailed")]});
    scene.patch_status("ScaledObject", "web", refused);
    wait.wait_for_output("ScaledObjectCheckFailed");
}

#[test]
fn an_autoscaler_with_a_higher_minimum_waits_for_its_replicas() {
    let (scene, kind) = (Scene::new(), "HorizontalPodAutoscaler");
    let spec =
        json!({"maxReplicas": 5, "scaleTargetRef": {"apiVersion": "apps/v1", "kind": "Deployment", "name": "web"}});
    scene.apply(json!({"apiVersion": "autoscaling/v2", "kind": kind, "metadata": {"name": "web"}, "spec": spec}));
    let conditions =
        [undated("AbleToScale", "True", "ReadyForNewScale"), undated("ScalingActive", "True", "ValidMetricFound")];
    scene.patch_status(kind, "web", json!({"currentReplicas": 1, "desiredReplicas": 1, "conditions": conditions}));
    run(&scene, &format!("status hpa/web {AN_HOUR}")).success();
    scene.patch(kind, "web", json!({"spec": {"minReplicas": 3}}));
    let wait = blocked(plugin(scene.kubeconfig(), "wait hpa/web --settle-for 0s"), "should be from 3 to 5");
    scene.patch_status(kind, "web", json!({"currentReplicas": 3, "desiredReplicas": 3}));
    wait.wait().success();
}

#[test]
fn a_resource_set_is_not_believed_for_the_generation_on_its_conditions() {
    let scene = Scene::new();
    let says = |status, generation| json!({"conditions": [condition("Ready", status, "Reconciled", "", generation)]});
    create(&scene, ("fluxcd.controlplane.io", "ResourceSet"), "apps", json!({"inputs": [1]}), says("True", 1));
    run(&scene, &format!("status resourceset/apps {AN_HOUR}")).success();
    scene.patch_status("ResourceSet", "apps", says("Unknown", 1));
    scene.patch("ResourceSet", "apps", json!({"spec": {"inputs": [2]}}));
    // The reconcile of the first spec ends, and then that of the second begins.
    scene.patch_status("ResourceSet", "apps", says("True", 2));
    let wait = blocked(plugin(scene.kubeconfig(), &format!("wait resourceset/apps {AN_HOUR}")), "Settling");
    scene.patch_status("ResourceSet", "apps", says("Unknown", 2));
    wait.wait_for_output("Ready is Unknown");
    scene.patch_status("ResourceSet", "apps", says("True", 2));
    run(&scene, "wait resourceset/apps --settle-for 1s").success();
}

const PROMETHEUS: (&str, &str) = ("monitoring.coreos.com", "Prometheus");

fn available(generation: i64) -> Value {
    let conditions = ["Available", "Reconciled"].map(|type_| condition(type_, "True", type_, "", generation));
    json!({"replicas": 1, "updatedReplicas": 1, "availableReplicas": 1, "conditions": conditions})
}

/// A Prometheus that reports its second generation while its StatefulSet has yet to roll out.
fn edited_prometheus(scene: &Scene) {
    let prometheus = create(scene, PROMETHEUS, "main", json!({"retention": "1d"}), available(1));
    scene.apply_ready(owned_by(&prometheus, true, with(deployment("prometheus-main"), json!({"kind": "StatefulSet"}))));
    run(scene, &format!("status prometheus/main {AN_HOUR}")).success();
    scene.patch("Prometheus", "main", json!({"spec": {"retention": "2d"}}));
    set_image(scene, "statefulset", "prometheus-main", "example.invalid/app:2");
    scene.patch_status("Prometheus", "main", available(2));
}

#[test]
fn a_prometheus_waits_for_its_stateful_sets_without_deep_and_reads_no_other_kind() {
    let scene = Scene::new();
    let (_operator, proxy) = (scene.operator(), scene.proxy());
    edited_prometheus(&scene);
    scene.gate("metrics", json!({"settleFor": "1h", "targets": [target(PROMETHEUS, "main")]}));
    let line = format!("wait prometheus/main {AN_HOUR}");
    let wait = blocked(plugin(&scene.kubeconfig().via(&proxy), &line), "StatefulSet/prometheus-main");
    assert_eq!(gate_blocker(&scene, "metrics", "generation")["name"], "prometheus-main");
    run(&scene, "status prometheus/main --exists prometheus/main").success();
    assert_never_opened(&scene, "metrics");

    scene.set_ready("StatefulSet", "prometheus-main", true);
    assert!(!wait.wait().success().text().contains("--deep"));
    scene.wait_gate("metrics", State::Ready);
    assert_eq!(proxy.count("list", "deployments") + proxy.count("list", "daemonsets"), 0);
}

#[test]
fn where_its_members_may_not_be_read_it_settles_and_says_so() {
    let scene = Scene::new();
    let _operator = scene.operator_with(|setup| setup.args(["--require-service-account"]));
    edited_prometheus(&scene);
    let rules = json!([{"apiGroups": [PROMETHEUS.0], "resources": ["*"], "verbs": ["get", "list", "watch"]}]);
    let user = scene.account("reader", rules);
    let settling = plugin(&user, &format!("status prometheus/main {AN_HOUR} -o json")).run().exits(3);
    assert_says(&entry(&settling, "main").to_string(), &["Settling", "statefulsets"]);
    assert_says(&plugin(&user, "wait prometheus/main --settle-for 1s").run().success().text(), &["statefulsets"]);

    for (gate, time) in [("patient", "1h"), ("brief", "1s")] {
        let targets = [target(PROMETHEUS, "main")];
        scene.gate(gate, json!({"settleFor": time, "serviceAccountName": "reader", "targets": targets}));
    }
    assert_eq!(gate_blocker(&scene, "patient", "statefulsets")["reason"], "Settling");
    assert_says(scene.wait_gate("brief", State::Ready).message(), &["statefulsets"]);
}

#[test]
fn the_account_of_a_generated_gate_may_list_the_members() {
    let scene = Scene::new();
    let _operator = scene.operator();
    let alertmanager = create(&scene, (PROMETHEUS.0, "Alertmanager"), "main", json!({}), available(1));
    scene.apply(owned_by(&alertmanager, true, with(deployment("alertmanager-main"), json!({"kind": "StatefulSet"}))));
    let flags = format!("--name metrics -n {} --with-service-account --settle-for 0s", scene.namespace());
    let printed = run(&scene, &format!("generate Alertmanager.v1.monitoring.coreos.com/main {flags}")).success();
    scene.kubectl(["apply", "-f", "-"]).stdin(&printed.stdout).run().success();
    scene.wait_gate_where("metrics", "blocked", |status| status["blockers"][0]["name"] == "alertmanager-main");
    assert_never_opened(&scene, "metrics");
    scene.set_ready("StatefulSet", "alertmanager-main", true);
    scene.wait_gate("metrics", State::Ready);
}

const SUBSCRIPTION: (&str, &str) = ("operators.coreos.com", "Subscription");
const CSV: (&str, &str) = ("operators.coreos.com", "ClusterServiceVersion");

#[test]
fn a_subscription_waits_for_its_csv_and_that_for_its_deployments_and_a_new_channel_settles() {
    let scene = Scene::new();
    let installed = json!({"state": "AtLatestKnown", "installedCSV": "shop.v1", "currentCSV": "shop.v1"});
    create(&scene, SUBSCRIPTION, "shop", json!({"channel": "stable"}), installed);
    let csv = create(&scene, CSV, "shop.v1", json!({}), json!({"phase": "Installing", "reason": "InstallWaiting"}));
    scene.apply(owned_by(&csv, false, deployment("shop-operator")));
    scene.set_ready("Deployment", "shop-operator", false);
    let lines = ["", "--deep"].map(|deep| format!("wait subscription/shop {AN_HOUR} {deep}"));
    let waits = lines.map(|line| blocked(plugin(scene.kubeconfig(), &line), "InstallWaiting"));

    scene.patch_status(CSV.1, "shop.v1", json!({"phase": "Succeeded", "reason": "InstallSucceeded"}));
    let outcome = run(&scene, "status subscription/shop -o json").exits(3);
    assert_eq!(entry(&outcome, "shop-operator")["reason"], "ReplicasUnavailable");
    // The rights of a deep wait that knew nothing of CSVs.
    let rule =
        |group, resource| json!({"apiGroups": [group], "resources": [resource], "verbs": ["get", "list", "watch"]});
    let user = scene.account("reader", json!([rule(SUBSCRIPTION.0, "subscriptions"), rule("apps", "*")]));
    let outcome = plugin(&user, "wait subscription/shop --deep --settle-for 1s").run().success();
    assert_says(&outcome.text(), &["clusterserviceversions"]);

    scene.set_ready("Deployment", "shop-operator", true);
    for wait in waits {
        wait.wait().success();
    }
    scene.patch("Subscription", "shop", json!({"spec": {"channel": "none"}}));
    assert_says(&run(&scene, &format!("status subscription/shop {AN_HOUR}")).exits(3).stdout, &["Settling"]);
}

#[test]
fn a_canary_is_not_ready_until_flagger_has_looked_at_its_targets_new_image() {
    let scene = Scene::new();
    scene.apply_ready(deployment("web"));
    let spec = json!({"targetRef": {"apiVersion": "apps/v1", "kind": "Deployment", "name": "web"}, "analysis": {"interval": "1h"}});
    create(&scene, ("flagger.app", "Canary"), "web", spec, json!({"phase": "Initialized"}));
    run(&scene, "status canary/web").success();

    set_image(&scene, "deployment", "web", "example.invalid/app:2");
    scene.set_ready("Deployment", "web", true);
    let wait = blocked(plugin(scene.kubeconfig(), "wait canary/web --settle-for 1s"), "only every 1h");
    blocked(plugin(scene.kubeconfig(), "wait canary/web deploy/web --settle-for 1s"), "only every 1h");
    scene.patch_status("Canary", "web", json!({"phase": "Progressing"}));
    wait.wait_for_output("the phase is 'Progressing'");
    // The server's times are whole seconds, and an analysis takes many.
    wait_until("the promotion to count", || {
        scene.patch_status("Canary", "web", json!({"phase": "Finalising"}));
        scene.patch_status("Canary", "web", json!({"phase": "Succeeded"}));
        run(&scene, "status canary/web").code == Some(0)
    });
    wait.wait().success();
}

#[test]
fn a_kind_with_no_readiness_of_its_own_never_passes_without_its_members() {
    let scene = Scene::new();
    let kind = ("rollouts.example.com", "Launcher");
    let launcher = create(&scene, kind, "shop", json!({}), json!({"launched": true}));
    scene.apply_ready(owned_by(&launcher, true, deployment("web")));
    let rule = json!({
        "group": kind.0, "current": "status.launched", "proof": "OnlyMembers",
        "members": "[{'apiVersion': 'apps/v1', 'kind': 'Deployment', 'owned': true}]",
    });
    let file = scene.kubeconfig().home().join("rules.json");
    std::fs::write(&file, json!({"apiVersion": "readygate.dev/v1alpha1", "rules": [rule]}).to_string()).unwrap();
    let with_rules = |user: &Kubeconfig, line: &str| plugin(user, line).arg("--rules").arg(&file);
    with_rules(scene.kubeconfig(), "status launcher/shop").run().success();

    let user =
        scene.account("reader", json!([{"apiGroups": [kind.0], "resources": ["*"], "verbs": ["list", "watch"]}]));
    let refused = with_rules(&user, "status launcher/shop --settle-for 0s").run().exits(3);
    assert_says(&refused.stdout, &["MembersNotRead", "deployments"]);
    let checked = with_rules(&user, "check -f -").stdin(launcher.to_string()).run().exits(3);
    assert_says(&checked.stdout, &["MembersNotRead"]);
}

#[test]
fn a_k3s_helm_chart_follows_its_job() {
    let scene = Scene::new();
    let status = json!({"jobName": "helm-install-web", "conditions": [undated("JobCreated", "True", "Job created")]});
    create(&scene, ("helm.cattle.io", "HelmChart"), "web", json!({"chart": "web"}), status);
    scene.apply(job("helm-install-web"));
    let wait = blocked(plugin(scene.kubeconfig(), &format!("wait helmchart/web {AN_HOUR}")), "helm-install-web");
    scene.set_ready("Job", "helm-install-web", true);
    wait.wait().success();
}

#[test]
fn a_machine_that_ran_once_ends_as_its_instance_did() {
    let scene = Scene::new();
    for (name, phase, code) in [("clean", "Succeeded", 0), ("crashed", "Failed", 1)] {
        let stopped = json!({"created": true, "printableStatus": "Stopped"});
        create(&scene, ("kubevirt.io", "VirtualMachine"), name, json!({"runStrategy": "Once"}), stopped);
        create(&scene, ("kubevirt.io", "VirtualMachineInstance"), name, json!({}), json!({"phase": phase}));
        run(&scene, &format!("wait virtualmachine/{name} {AN_HOUR}")).exits(code);
    }
}

#[test]
fn a_sveltos_profile_waits_for_the_summary_of_each_cluster() {
    let (scene, group) = (Scene::new(), "config.projectsveltos.io");
    let cluster = |kind: &str, name: &str| json!({"kind": kind, "namespace": scene.namespace(), "name": name});
    let matched = json!({"matchingClusters": [cluster("SveltosCluster", "east"), cluster("Cluster", "west")]});
    let helm = |status: &str| json!({"featureSummaries": [{"featureID": "Helm", "status": status}]});
    create(&scene, (group, "Profile"), "base", json!({}), matched);
    create(&scene, (group, "ClusterSummary"), "p--base-sveltos-east", json!({}), helm("Provisioned"));
    create(&scene, (group, "ClusterSummary"), "p--base-capi-west", json!({}), helm("Provisioning"));
    let wait = blocked(plugin(scene.kubeconfig(), &format!("wait profile/base {AN_HOUR}")), "Helm is Provisioning");
    scene.patch_status("ClusterSummary", "p--base-capi-west", helm("Provisioned"));
    wait.wait().success();
}

#[test]
fn a_fleet_repository_waits_for_its_bundles_to_take_a_new_commit() {
    let (scene, group) = (Scene::new(), "fleet.cattle.io");
    let ready = json!({
        "observedGeneration": 1, "commit": "9f2c1ab", "gitJobStatus": "Current",
        "summary": {"ready": 1, "desiredReady": 1}, "conditions": [undated("Ready", "True", "Ready")],
    });
    create(&scene, (group, "GitRepo"), "shop", json!({}), ready.clone());
    create(&scene, (group, "Bundle"), "shop-web", json!({}), ready);
    let labels = json!({"fleet.cattle.io/repo-name": "shop"});
    scene.patch("Bundle", "shop-web", json!({"metadata": {"labels": labels}, "spec": {"resources": ["new"]}}));
    let wait = blocked(plugin(scene.kubeconfig(), &format!("wait gitrepo/shop {AN_HOUR}")), "StaleStatus");
    scene.patch_status("Bundle", "shop-web", json!({"observedGeneration": 2}));
    wait.wait().success();
}
