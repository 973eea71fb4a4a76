//! Requests and connections follow kinds, not gates, namespaces or objects that have gone.

use std::time::{Duration, Instant};

use readygate_tests::objects::{bare, custom, gate, labelled, named, widget};
use readygate_tests::*;

use crate::json::with;
use crate::props::*;

fn in_namespace(mut object: Value, namespace: &str) -> Value {
    object["metadata"]["namespace"] = json!(namespace);
    object
}

fn create_namespaces(scene: &Scene, count: usize) -> Vec<String> {
    let names: Vec<_> = (0..count).map(|index| format!("{}-{index}", scene.namespace())).collect();
    create_all(scene, count, |index| bare("Namespace", &names[index]));
    names
}

/// The requests from now until a watch of the operator's has run its time twice, and how long that took.
fn requests_at_rest(proxy: &Proxy) -> (Vec<Request>, Duration) {
    proxy.clear_requests();
    let began = Instant::now();
    wait_until("renewals of a watch", || proxy.count("watch", "readinessgates") > 2);
    (proxy.requests(), began.elapsed())
}

#[test]
fn gates_in_many_namespaces_share_one_watch_of_each_kind_and_few_requests_at_rest() {
    // Alone, since every write to these kinds would reach a cluster-wide watch.
    let scene = Scene::alone();
    let proxy = scene.proxy();
    let _operator = scene.operator_with(|setup| setup.all_namespaces().via(&proxy));
    let namespaces = create_namespaces(&scene, 40);
    let targets = [named("ConfigMap", "settings"), named("Note", "settings")];
    for object in [bare("ConfigMap", "settings"), custom("Note", "settings")] {
        create_all(&scene, namespaces.len(), |index| in_namespace(object.clone(), &namespaces[index]));
    }
    let place = |index: usize| (&namespaces[index % namespaces.len()], format!("gate-{index}"));
    create_all(&scene, 120, |index| in_namespace(gate(&place(index).1, json!({"targets": targets})), place(index).0));
    for (namespace, name) in (0..120).map(place) {
        or_fail(scene.recorder().wait(namespace, &name, "Ready", |status| status.state() == State::Ready));
    }

    let (mut requests, took) = requests_at_rest(&proxy);
    // The Events of the openings are sent at a slow pace, and may still be going out.
    requests.retain(|request| request.resource != "events");
    let rate = requests.len() as f64 / took.as_secs_f64();
    assert!(rate <= 3.0, "{rate:.1} requests a second: {:#?}", requests.iter().map(|it| &it.path).collect::<Vec<_>>());
    // The first two namespaces keep the watches that they had.
    assert!(proxy.open_watches("configmaps") <= 3, "{}", proxy.open_watches("configmaps"));
}

#[test]
fn a_wait_over_five_kinds_in_60_namespaces_fits_in_256_open_files() {
    let scene = Scene::new();
    let namespaces = create_namespaces(&scene, 60);
    let kinds = ["ConfigMap", "Secret", "ServiceAccount", "Role", "Note"];
    let mut objects: Vec<_> =
        namespaces.iter().flat_map(|it| kinds.map(|kind| in_namespace(bare(kind, "part"), it))).collect();
    create_all(&scene, objects.len(), |index| objects[index].clone());
    objects.push(widget("last"));
    let manifest: String = objects.iter().map(|object| format!("---\n{object}\n")).collect();

    let shell = scene.kubeconfig().program("sh").args(["-c", "ulimit -n 256 && exec kubectl-readygate wait -f -"]);
    let wait = shell.stdin(manifest).spawn();
    wait.wait_for_output("300/301");
    scene.apply_ready(widget("last"));
    wait.wait().success();
}

#[test]
fn the_classes_of_deleted_claims_are_looked_up_no_more() {
    let scene = Scene::new();
    let proxy = scene.proxy();
    let _operator = scene.operator_with(|setup| setup.via(&proxy));
    let claim = |index: usize| {
        let spec = json!({"storageClassName": format!("unknown-{index}"), "accessModes": ["ReadWriteOnce"], "resources": {"requests": {"storage": "1Gi"}}});
        labelled(with(bare("PersistentVolumeClaim", &format!("data-{index}")), json!({"spec": spec})), "app", "shop")
    };
    create_all(&scene, 40, claim);
    let target = with(objects::selected("PersistentVolumeClaim", "app", "shop"), json!({"minCount": 0}));
    scene.gate("shop", json!({"targets": [target]}));
    scene.wait_gate_where("shop", "blocked by every claim", |status| status.blockers().len() == 40);
    wait_until("a second round of lookups", || proxy.count("get", "storageclasses") >= 80);

    for name in (0..40).map(|index| format!("data-{index}")) {
        scene.delete("PersistentVolumeClaim", &name);
        // No controller is there to do it.
        scene.patch("PersistentVolumeClaim", &name, json!({"metadata": {"finalizers": null}}));
    }
    let opened = scene.wait_gate("shop", State::Ready);
    // A round of lookups that was under way may end.
    let is_late =
        |request: &&Request| request.resource == "storageclasses" && request.at > opened.at + Duration::from_secs(5);
    assert_eq!(requests_at_rest(&proxy).0.iter().filter(is_late).count(), 0);
}

/// An operator that logs each walk of a plan, which costs in proportion to the plan's size.
fn operator_that_logs_walks(scene: &Scene) -> Operator {
    let filter = "info,readygate_operator=debug,readygate_engine::resolve=trace";
    scene.operator_with(|setup| setup.env("RUST_LOG", filter))
}

/// The gate of each walk so far.
fn walks(operator: &Operator) -> Vec<String> {
    let log = operator.log();
    let lines = log.lines().filter_map(|line| serde_json::from_str::<Value>(line).ok());
    lines.filter(|line| line["message"] == "resolved").map(|line| line["span"]["gate"].to_string()).collect()
}

#[test]
fn a_gate_that_changes_is_work_only_for_the_gates_over_it() {
    const PAIRS: usize = 20;
    let scene = Scene::new();
    let operator = operator_that_logs_walks(&scene);
    for number in 0..PAIRS {
        let (inner, outer) = (format!("inner-{number}"), format!("outer-{number}"));
        scene.apply_ready(widget(&inner));
        scene.gate(&inner, json!({"targets": [named("Widget", &inner)]}));
        scene.gate(&outer, json!({"targets": [named("ReadinessGate", &inner)]}));
        scene.wait_gate(&outer, State::Ready);
    }
    let before = walks(&operator).len();
    for (is_ready, state) in [(false, State::Waiting), (true, State::Ready)] {
        scene.set_ready("Widget", "inner-0", is_ready);
        scene.wait_gate("outer-0", state);
    }
    // The last pair's own opening may have been logged late.
    let last = format!("-{}\"", PAIRS - 1);
    let walked: Vec<_> = walks(&operator).into_iter().skip(before).filter(|gate| !gate.ends_with(&last)).collect();
    assert!(!walked.is_empty() && walked.iter().all(|gate| gate.ends_with("/outer-0\"")), "{walked:?}");
}

#[test]
fn a_deep_gate_is_not_walked_again_for_each_of_its_custom_resources() {
    const OBJECTS: usize = 300;
    let scene = Scene::new();
    create_all(&scene, OBJECTS, |number| labelled(widget(&format!("part-{number}")), "app", "shop"));
    let operator = operator_that_logs_walks(&scene);
    scene.gate("shop", json!({"targets": [with(objects::selected("Widget", "app", "shop"), json!({"deep": true}))]}));
    scene.wait_gate_where("shop", "read", |status| {
        status["summary"] == format!("0/{OBJECTS}") && !status.json.to_string().contains("Syncing")
    });
    let count = walks(&operator).len();
    assert!((1..OBJECTS / 10).contains(&count), "{count} walks");
}
