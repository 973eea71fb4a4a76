//! `--whole-cluster`, `--baseline` and `--skip-namespace`.

use crate::*;

fn add_node(scene: &Scene, name: &str, is_ready: bool) {
    scene.apply(objects::bare("Node", name));
    let ready = json!({"type": "Ready", "status": if is_ready { "True" } else { "False" }, "reason": "Kubelet"});
    scene.patch_status("Node", name, json!({"conditions": [ready]}));
}

/// A webhook that matches no request, and calls the Service `hook`.
fn add_webhook(scene: &Scene, kind: &str) {
    let service = json!({"namespace": scene.namespace(), "name": "hook"});
    let webhook = json!({
        "name": "hook.test.readygate.dev", "sideEffects": "None", "admissionReviewVersions": ["v1"],
        "clientConfig": {"service": service, "caBundle": "Y2E="},
    });
    let api_version = "admissionregistration.k8s.io/v1";
    scene
        .apply(json!({"apiVersion": api_version, "kind": kind, "metadata": {"name": "policy"}, "webhooks": [webhook]}));
}

fn add_unschedulable(scene: &Scene, name: &str) {
    scene.apply(objects::deployment(name));
    scene.set_ready("Deployment", name, false);
    scene.apply(objects::labelled(objects::pod(name), "app", name));
    let message = "0/1 nodes are available: 1 Insufficient cpu";
    let refusal = json!({"type": "PodScheduled", "status": "False", "reason": "Unschedulable", "message": message});
    scene.patch_status("Pod", name, json!({"conditions": [refusal]}));
}

#[test]
fn every_part_of_a_cluster_blocks_and_one_cause_is_printed_once() {
    let scene = Scene::alone();
    let other = scene.sibling();
    assert_says(&run(&scene, "status --whole-cluster").exits(3).stdout, &["Node", "TooFewMatches"]);
    add_node(&scene, "a", false);
    let wait = blocked(plugin(scene.kubeconfig(), "wait --whole-cluster -o json"), "Node/a");
    add_node(&scene, "a", true);
    let passed = wait.wait().success();
    assert!(!passed.stderr.contains("warning"), "{}", passed.stderr);
    for name in ["v1.apps", "widgets.test.readygate.dev"] {
        assert_eq!(entry(&passed, name)["verdict"], "Ready");
    }

    for kind in ["StatefulSet", "DaemonSet"] {
        let mut workload = with(objects::deployment("agent"), json!({"kind": kind}));
        workload["spec"].as_object_mut().unwrap().remove("replicas");
        other.apply(workload);
    }
    for name in ["web", "api", "worker"] {
        add_unschedulable(&other, name);
    }
    for kind in ["MutatingWebhookConfiguration", "ValidatingWebhookConfiguration"] {
        add_webhook(&other, kind);
    }
    let said = run(&scene, "wait --whole-cluster --timeout 0").exits(3).stdout;
    let label = |kind: &str, name: &str| format!("{kind}/{}/{name}", other.namespace());
    assert_says(&said, &[&label("StatefulSet", "agent"), &label("DaemonSet", "agent"), &label("Deployment", "worker")]);
    for once in ["Insufficient cpu", &label("Service", "hook")] {
        assert_eq!(said.matches(once).count(), 1, "{once} in {said}");
    }
    let document = run(&scene, "status --whole-cluster -o json").exits(3);
    assert_says(entry(&document, "worker")["message"].as_str().unwrap(), &["Insufficient cpu"]);
    run(&scene, &format!("status --whole-cluster --skip-namespace {}", other.namespace())).success();
}

#[test]
fn a_baseline_excuses_what_was_broken_and_requires_what_was_ready() {
    let scene = Scene::alone();
    for (name, is_ready) in [("old-1", true), ("old-2", true), ("old-3", false)] {
        add_node(&scene, name, is_ready);
    }
    scene.apply_ready(objects::deployment("web"));
    for name in ["broken", "removed", "mended"] {
        scene.apply(objects::deployment(name));
    }
    add_webhook(&scene, "MutatingWebhookConfiguration");
    add_webhook(&scene, "ValidatingWebhookConfiguration");
    let mut before = run(&scene, "status --whole-cluster -o json").exits(3).json();
    let mut retired = before["objects"].as_array().unwrap().iter().find(|it| it["name"] == "v1.apps").unwrap().clone();
    retired["name"] = json!("v1beta1.retired.k8s.io");
    before["objects"].as_array_mut().unwrap().push(retired);
    std::fs::write(scene.kubeconfig().home().join("before.json"), before.to_string()).unwrap();
    let status = || run(&scene, "status --whole-cluster --baseline before.json -o json");

    scene.delete("Deployment", "removed");
    scene.set_ready("Deployment", "mended", true);
    let same = status().success();
    let warnings = same.json()["warnings"].to_string();
    assert_says(&warnings, &["/broken", "Node/old-3", "/hook"]);
    assert!(!warnings.contains("mended") && !warnings.contains("removed"), "{warnings}");
    assert_eq!(entry(&same, "broken")["verdict"], "Progressing");
    assert_eq!(listed(&same).iter().filter(|label| *label == "Deployment/web").count(), 1);

    scene.delete("Deployment", "web");
    assert_eq!(entry(&status().exits(3), "web")["verdict"], "Missing");
    scene.apply_ready(objects::deployment("web"));
    scene.apply(objects::deployment("new"));
    status().exits(3);
    scene.set_ready("Deployment", "new", true);

    for name in ["old-1", "old-2", "old-3"] {
        scene.delete("Node", name);
    }
    add_node(&scene, "new-1", true);
    let wait = blocked(plugin(scene.kubeconfig(), "wait --whole-cluster --baseline before.json"), "at least 2");
    add_node(&scene, "new-2", true);
    assert_says(&wait.wait().success().stderr, &["warning", "/broken"]);
}

#[test]
fn a_baseline_that_proves_nothing_is_refused() {
    let user = Kubeconfig::unreachable();
    let unread = json!({"apiVersion": "v1", "kind": "Node", "namespace": "", "name": "", "verdict": "Unknown", "reason": "Forbidden"});
    for (text, said) in [
        (String::new(), "not the plugin's JSON"),
        (json!({"objects": []}).to_string(), "lists no objects"),
        (json!({"objects": [unread]}).to_string(), "could not be read"),
    ] {
        std::fs::write(user.home().join("before.json"), text).unwrap();
        assert_says(&plugin(&user, "wait --whole-cluster --baseline before.json").run().exits(2).stderr, &[said]);
    }
    for line in
        ["wait deploy/web --baseline before.json", "wait --whole-cluster --for=delete", "wait --whole-cluster -l a=b"]
    {
        plugin(&user, line).run().exits(2);
    }
}

#[test]
fn a_skipped_namespace_takes_no_object_with_it_that_may_be_cluster_scoped() {
    let (scene, other) = (Scene::new(), Scene::new());
    let ready = other.apply_ready(objects::widget("ready"));
    let mut unserved =
        json!({"apiVersion": "absent.example.com/v1", "kind": "ClusterIssuer", "metadata": {"name": "a"}});
    let status = |unserved: &Value, skipped: &str| {
        let objects = manifest(&[ready.clone(), unserved.clone()]);
        let anywhere = scene.kubeconfig().program("kubectl-readygate");
        anywhere.args(["status", "-f", "-", "--skip-namespace", skipped]).stdin(objects).run()
    };
    assert_says(&status(&unserved, scene.namespace()).exits(3).stdout, &["KindNotInstalled"]);
    unserved["metadata"]["namespace"] = json!("elsewhere");
    status(&unserved, "elsewhere").success();
}
