//! Situations that other waiting tools have been reported to get wrong.

use crate::*;

fn verdict(scene: &Scene, object: &str) -> String {
    run(scene, &format!("status {object} -o json")).json()["objects"][0]["verdict"].as_str().unwrap().to_owned()
}

fn with_spec(api_version: &str, kind: &str, name: &str, spec: Value) -> Value {
    json!({"apiVersion": api_version, "kind": kind, "metadata": {"name": name}, "spec": spec})
}

fn member(name: &str) -> Value {
    objects::labelled(objects::pod(name), "role", "db")
}

#[test]
fn a_pending_claim_passes_only_if_its_class_is_known_to_wait_for_a_consumer() {
    let scene = Scene::new();
    for (name, mode) in [("lazy", Some("WaitForFirstConsumer")), ("eager", Some("Immediate")), ("classless", None)] {
        let class = format!("{}-{name}", scene.namespace());
        if let Some(mode) = mode {
            scene.apply(json!({
                "apiVersion": "storage.k8s.io/v1", "kind": "StorageClass", "metadata": {"name": class},
                "provisioner": "example.com/none", "volumeBindingMode": mode,
            }));
        }
        let spec = json!({"storageClassName": class, "accessModes": ["ReadWriteOnce"], "resources": {"requests": {"storage": "1Gi"}}});
        scene.apply(with_spec("v1", "PersistentVolumeClaim", name, spec));
    }
    run(&scene, "wait pvc/lazy").success();
    assert_eq!([verdict(&scene, "pvc/eager"), verdict(&scene, "pvc/classless")], ["Progressing", "Progressing"]);
    let rules = json!([{"apiGroups": [""], "resources": ["persistentvolumeclaims"], "verbs": ["list", "watch"]}]);
    plugin(&scene.account("reader", rules), "status pvc/lazy").run().exits(3);
    let chosen = json!({"metadata": {"annotations": {"volume.kubernetes.io/selected-node": "a"}}});
    scene.patch("PersistentVolumeClaim", "lazy", chosen);
    assert_eq!(verdict(&scene, "pvc/lazy"), "Progressing");
}

#[test]
fn a_claim_is_not_judged_by_a_class_that_was_replaced_seconds_ago() {
    let scene = Scene::new();
    let (proxy, name) = (scene.proxy(), scene.namespace());
    let class = |mode: &str| {
        json!({
            "apiVersion": "storage.k8s.io/v1", "kind": "StorageClass", "metadata": {"name": name},
            "provisioner": "example.com/none", "volumeBindingMode": mode,
        })
    };
    scene.apply(class("WaitForFirstConsumer"));
    let wait = blocked(plugin(&scene.kubeconfig().via(&proxy), "wait pvc/data widget/last"), "NotFound");
    let spec = json!({"storageClassName": name, "accessModes": ["ReadWriteOnce"], "resources": {"requests": {"storage": "1Gi"}}});
    scene.apply(with_spec("v1", "PersistentVolumeClaim", "data", spec));
    wait_until("the class to be read", || proxy.count("get", "storageclasses") > 0);
    let read = std::time::Instant::now();
    scene.delete("StorageClass", name);
    scene.apply(class("Immediate"));
    wait_until("what was read to expire", || read.elapsed().as_secs() >= 3);

    scene.patch("PersistentVolumeClaim", "data", json!({"metadata": {"labels": {"changed": "yes"}}}));
    scene.apply_ready(objects::widget("last"));
    let is_blocked = || wait.stdout().contains("has not provisioned") || wait.stderr().contains("has not provisioned");
    wait_until("the claim to be judged again", || is_blocked() || !wait.is_running());
    assert!(wait.is_running(), "{}{}", wait.stdout(), wait.stderr());
}

#[test]
fn a_job_that_is_removed_keeps_the_end_that_was_seen_and_is_otherwise_missing() {
    for (completes, code) in [(true, 0), (false, 1)] {
        let scene = Scene::new();
        scene.apply(objects::job("migrate"));
        let proxy = scene.proxy();
        let wait = blocked(plugin(&scene.kubeconfig().via(&proxy), "wait job/migrate widget/last"), "Job/migrate");
        wait_until("the watch", || proxy.open_watches("jobs") > 0);
        // Both events then arrive together, as they do with a TTL of zero.
        proxy.hold_watches("jobs");
        drop(if completes { scene.set_ready("Job", "migrate", true) } else { scene.fail_job("migrate") });
        scene.delete("Job", "migrate");
        wait_until("the Job to go", || scene.find("Job", "migrate").is_none());
        proxy.release_watches("jobs");
        scene.apply_ready(objects::widget("last"));
        wait.wait().exits(code);
        assert_eq!(verdict(&scene, "job/migrate"), "Missing");
    }
}

#[test]
fn a_failure_left_over_from_the_last_rollout_does_not_end_the_wait() {
    let scene = Scene::new();
    scene.apply(objects::deployment("web"));
    let stuck = json!({"type": "Progressing", "status": "False", "reason": "ProgressDeadlineExceeded"});
    scene.patch_status("Deployment", "web", json!({"observedGeneration": 1, "conditions": [stuck]}));
    assert_eq!(verdict(&scene, "deploy/web"), "Failed");
    scene.patch("Deployment", "web", json!({"spec": {"template": {"metadata": {"annotations": {"try": "2"}}}}}));
    let eager = blocked(plugin(scene.kubeconfig(), "wait deploy/web --fail-after 0s"), "Progressing");
    scene.set_ready("Deployment", "web", true);
    eager.wait().success();
}

#[test]
fn a_load_balancer_with_no_address_is_named_and_can_be_relaxed_or_have_external_addresses() {
    let scene = Scene::new();
    scene.apply(with_spec("v1", "Service", "front", json!({"type": "LoadBalancer", "ports": [{"port": 80}]})));
    let wait = blocked(plugin(scene.kubeconfig(), "wait svc/front"), "Service/front  NoAddress");
    run(&scene, "wait svc/front --exists svc/front").success();
    scene.patch("Service", "front", json!({"spec": {"externalIPs": ["192.0.2.1"]}}));
    wait.wait().success();
}

#[test]
fn an_ingress_with_no_address_waits_with_a_hint_and_an_empty_entry_is_evidence() {
    let scene = Scene::new();
    let backend = json!({"defaultBackend": {"service": {"name": "web", "port": {"number": 80}}}});
    scene.apply(with_spec("networking.k8s.io/v1", "Ingress", "shop", backend));
    let wait = blocked(plugin(scene.kubeconfig(), "wait ing/shop"), "NoAddress");
    wait.wait_for_output("--exists");
    scene.patch_status("Ingress", "shop", json!({"loadBalancer": {"ingress": [{}]}}));
    wait.wait().success();
}

#[test]
fn the_user_chooses_whether_a_suspended_object_blocks() {
    let scene = Scene::new();
    let mut job = objects::job("later");
    job["spec"]["suspend"] = json!(true);
    scene.apply(job);
    assert_eq!(verdict(&scene, "job/later"), "Suspended");
    run(&scene, "wait job/later --pass-suspended job").success();
}

#[test]
fn pods_that_come_one_by_one_and_are_replaced_are_counted_anew() {
    let scene = Scene::new();
    scene.apply_ready(member("db-1"));
    let wait = blocked(plugin(scene.kubeconfig(), "wait pods -l role=db --min-count 2"), "TooFewMatches");
    scene.apply(member("db-2"));
    wait.wait_for_output("Pod/db-2");
    scene.delete("Pod", "db-1");
    scene.set_ready("Pod", "db-2", true);
    wait.wait_for_output("✓ Ready        Pod/db-2");
    assert!(wait.is_running());
    scene.apply_ready(member("db-3"));
    wait.wait().success();
}

#[test]
fn pods_named_beside_a_resource_catch_its_false_claim_of_health() {
    let scene = Scene::new();
    scene.apply_ready(objects::labelled(objects::widget("db"), "role", "db"));
    scene.apply(member("db-1"));
    run(&scene, "status widgets -l role=db").success();
    assert_says(&run(&scene, "status widgets,pods -l role=db").exits(3).stdout, &["Pod/db-1"]);
}

#[test]
fn an_object_that_is_not_there_yet_is_awaited_and_an_empty_match_passes_only_on_request() {
    let scene = Scene::new();
    let waits =
        ["wait pod/db-1", "wait pods -l role=db"].map(|line| blocked(plugin(scene.kubeconfig(), line), "Missing"));
    assert_says(&run(&scene, "wait pods -l role=db --timeout 5s").exits(3).stdout, &["TooFewMatches", "role=db"]);
    assert_says(&run(&scene, "wait pods -l role=db --min-count 0").success().stderr, &["nothing matched"]);
    scene.apply_ready(member("db-1"));
    for wait in waits {
        wait.wait().success();
    }
}

#[test]
fn a_controller_that_writes_no_status_or_forgets_the_generation_can_be_excused() {
    let scene = Scene::new();
    scene.apply(objects::widget("mute"));
    assert_says(&run(&scene, "status widget/mute").exits(3).stdout, &["NoStatus"]);
    run(&scene, "wait widget/mute --exists widget/mute").success();
    scene.apply_ready(objects::widget("forgetful"));
    scene.patch("Widget", "forgetful", json!({"spec": {"size": 2}}));
    assert_says(&run(&scene, "status widget/forgetful").exits(3).stdout, &["generation"]);
    run(&scene, "wait widget/forgetful --ignore-observed-generation widget").success();
}

#[test]
fn objects_that_are_ready_in_turn_but_never_together_do_not_pass() {
    let scene = Scene::new();
    let proxy = scene.proxy();
    scene.apply_ready(objects::widget("a"));
    let wait = blocked(plugin(&scene.kubeconfig().via(&proxy), "wait widget/a gadget/b"), "Gadget/b");
    wait_until("the watch", || proxy.open_watches("widgets") > 0);
    proxy.hold_watches("widgets");
    scene.set_ready("Widget", "a", false);
    scene.apply_ready(objects::gadget("b"));
    wait.wait_for_output("Progressing  Widget/a");
    proxy.heal();
    scene.set_ready("Widget", "a", true);
    wait.wait().success();
}

#[test]
fn a_terminating_pod_neither_blocks_a_selector_nor_counts_but_blocks_by_name() {
    let scene = Scene::new();
    let mut old = member("old");
    old["metadata"]["finalizers"] = json!(["example.com/slow"]);
    scene.apply_ready(old);
    scene.delete("Pod", "old");
    scene.apply_ready(member("new"));
    scene.apply_ready(objects::labelled(objects::deployment("db"), "role", "db"));
    run(&scene, "wait deploy,pods -l role=db").success();
    run(&scene, "status pods -l role=db --min-count 2").exits(3);
    assert_eq!(verdict(&scene, "pod/old"), "Terminating");
}

#[test]
fn nothing_known_of_a_deleted_object_applies_to_its_namesake() {
    let scene = Scene::new();
    let proxy = scene.proxy();
    scene.apply(objects::job("migrate"));
    scene.set_ready("Job", "migrate", true);
    let wait = blocked(plugin(&scene.kubeconfig().via(&proxy), "wait job/migrate widget/last"), "Widget/last");
    proxy.hold_watches("jobs");
    scene.delete("Job", "migrate");
    wait_until("the Job to go", || scene.find("Job", "migrate").is_none());
    scene.apply(objects::job("migrate"));
    scene.apply_ready(objects::widget("last"));
    wait.wait_for_output("Progressing  Job/migrate");
    proxy.heal();
    scene.set_ready("Job", "migrate", true);
    wait.wait().success();
}

#[test]
fn a_kind_that_is_named_twice_counts_its_objects_once() {
    let scene = Scene::new();
    scene.apply_ready(objects::deployment("web"));
    for types in ["deploy,deployments", "deploy,sts,deploy", "all,deploy"] {
        run(&scene, &format!("status {types} --all")).success();
        assert_says(&run(&scene, &format!("status {types} --all --min-count 2")).exits(3).stdout, &["TooFewMatches"]);
    }
}
