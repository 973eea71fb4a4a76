//! The memory that one gate can take, in the shapes that multiply what the operator holds.

use std::thread::sleep;
use std::time::Duration;

use anyhow::Result;
use readygate_testbed::{Cluster, Controllers, Kubeconfig, OperatorSetup, Reach, objects};
use serde_json::{Value, json};

use crate::fleet::{KIND, LABEL, OTHER_KIND, create_all, create_ready, name, object};
use crate::results::Results;
use crate::usage::peak_mib;

const TABLE: &str = "Memory of one gate above an idle operator (MiB), by targets";
/// The most that the CRD allows.
const MOST_TARGETS: usize = 1024;
const OBJECTS: usize = 10_000;
const DEEP_OBJECTS: usize = 8_000;
const BACKENDS: usize = 3_000;
const NAMESPACES: usize = 500;

/// Its name, its number of targets, and the target with a given index.
type Shape = (&'static str, usize, fn(usize) -> Value);

/// Each is either far past the budget, or about as large as it allows.
const SHAPES: [Shape; 8] = [
    ("selectors of 10,000 ready objects", 8, ready_selector),
    ("deep selectors of 8,000 custom resources", 1, deep_selector),
    ("deep targets on an Ingress with 3,000 backends", MOST_TARGETS, deep_ingress),
    ("deep targets on an Ingress with 3,000 backends", 6, deep_ingress),
    ("selectors of 10,000 objects with long messages", MOST_TARGETS, overlapping_selector),
    ("selectors of 10,000 objects with long messages", 3, overlapping_selector),
    ("names in each of 500 namespaces", MOST_TARGETS, name_in_every_namespace),
    ("names in each of 500 namespaces", 40, name_in_every_namespace),
];

pub fn memory_by_shape(results: &mut Results) -> Result<()> {
    let cluster = Cluster::start(Controllers::Off)?;
    let home = populate(&cluster)?;
    let mut most = 0.0_f64;
    for (number, (shape, count, target)) in SHAPES.into_iter().enumerate() {
        let operator = OperatorSetup::new(&home).all_namespaces().start()?;
        let idle = peak_mib(operator.process().pid())?;
        let spec = json!({"serviceAccountName": "reader", "targets": Vec::from_iter((0..count).map(target))});
        let gate = name(number);
        home.api().create(&objects::gate(&gate, spec))?;
        let status = cluster.recorder.wait(home.namespace(), &gate, "an answer", |it| it.reason() != "Syncing")?;
        eprintln!("{}: {:.200}", status.reason(), status.message());
        // The first answer can come before the last read.
        sleep(Duration::from_secs(5));
        // A changed rule has every object read again, while the old records are still held.
        let rules = json!([{"group": objects::GROUP, "kinds": [KIND, OTHER_KIND], "current": "has(spec.setting00)"}]);
        let rule = json!({"apiVersion": "readygate.dev/v1alpha1", "kind": "HealthRule", "metadata": {"name": "all"}, "spec": {"rules": rules}});
        home.api().apply(&rule)?;
        sleep(Duration::from_secs(10));
        home.api().delete("HealthRule", "all")?;
        let above_idle = peak_mib(operator.process().pid())? - idle;
        results.record(TABLE, shape, count, above_idle);
        most = most.max(above_idle);
        home.api().delete("ReadinessGate", &gate)?;
    }
    results.at_most("Memory of one gate above idle, in its costliest shape (MiB)", most, 64.0);
    Ok(())
}

/// An `exclude` of its own keeps a target from sharing its members with the others.
fn deep_ingress(index: usize) -> Value {
    let exclude = json!([{"kind": "Service", "name": name(index)}]);
    json!({"apiVersion": "networking.k8s.io/v1", "kind": "Ingress", "name": "edge", "deep": true, "exclude": exclude})
}

fn ready_selector(index: usize) -> Value {
    let mut target = objects::selected(OTHER_KIND, LABEL.0, LABEL.1);
    target["selector"] = json!({"matchExpressions": [{"key": name(index), "operator": "DoesNotExist"}]});
    target
}

fn deep_selector(_: usize) -> Value {
    let mut target = objects::selected(OTHER_KIND, LABEL.0, LABEL.1);
    target["deep"] = json!(true);
    target
}

fn overlapping_selector(index: usize) -> Value {
    let mut target = objects::selected(KIND, LABEL.0, LABEL.1);
    target["require"] = json!({"conditions": [format!("Step{index}")]});
    target
}

fn name_in_every_namespace(index: usize) -> Value {
    let mut target = objects::named(KIND, &name(index));
    target["namespaceSelector"] = json!({"matchLabels": {LABEL.0: LABEL.1}});
    target
}

fn populate(cluster: &Cluster) -> Result<Kubeconfig> {
    let home = cluster.namespace("greedy")?;
    let api = home.api();
    let unready = |index| {
        let mut unready = object(KIND, home.namespace(), index, LABEL.1);
        let message = format!("step {index} has not finished; ").repeat(40);
        let ready = json!({"type": "Ready", "status": "False", "reason": "Working", "message": message});
        unready["status"] = json!({"observedGeneration": 1, "conditions": [ready]});
        unready
    };
    let ready =
        |index| object(OTHER_KIND, home.namespace(), index, if index < DEEP_OBJECTS { LABEL.1 } else { "other" });
    create_ready(cluster, &Vec::from_iter((0..OBJECTS).map(unready).chain((0..OBJECTS).map(ready))))?;
    let namespace = |index| objects::labelled(objects::bare("Namespace", &name(index)), LABEL.0, LABEL.1);
    create_all(cluster, &Vec::from_iter((0..NAMESPACES).map(namespace)))?;

    let path = |index: usize| {
        let backend = json!({"service": {"name": format!("web-{index}"), "port": {"number": 80}}});
        json!({"path": format!("/{index}"), "pathType": "Prefix", "backend": backend})
    };
    let spec = json!({"rules": [{"http": {"paths": Vec::from_iter((0..BACKENDS).map(path))}}]});
    let metadata = json!({"name": "edge"});
    api.create(&json!({"apiVersion": "networking.k8s.io/v1", "kind": "Ingress", "metadata": metadata, "spec": spec}))?;
    api.patch_status("Ingress", "edge", &json!({"loadBalancer": {"ingress": [{"hostname": "edge.example"}]}}))?;

    api.create(&objects::bare("ServiceAccount", "reader"))?;
    let rules = json!([{"apiGroups": ["*"], "resources": ["*"], "verbs": ["list"]}]);
    api.grant(&format!("system:serviceaccount:{}:reader", home.namespace()), "reader", Reach::Cluster, &rules)?;
    Ok(home)
}
