//! Small objects, gate targets and CRDs to test with.

use std::io::Read;

use base64::prelude::{BASE64_STANDARD, Engine};
use flate2::Compression;
use flate2::read::GzEncoder;
use serde_json::{Value, json};

/// The group of the testbed's own kinds: Widget, Gadget, Beacon (cluster-scoped) and Note (no status).
pub const GROUP: &str = "test.readygate.dev";
pub const API_VERSION: &str = "test.readygate.dev/v1";

#[derive(Clone, Copy, Debug)]
pub enum Scope {
    Namespaced,
    Cluster,
}

/// A CRD at version `v1` whose spec and status take any fields, and whose status declares conditions.
pub fn crd(group: &str, kind: &str, scope: Scope) -> Value {
    let plural = format!("{}s", kind.to_lowercase());
    let anything = json!({"type": "object", "x-kubernetes-preserve-unknown-fields": true});
    let mut status = anything.clone();
    status["properties"] = json!({"conditions": {"type": "array", "items": anything}});
    json!({
        "apiVersion": "apiextensions.k8s.io/v1",
        "kind": "CustomResourceDefinition",
        "metadata": {"name": format!("{plural}.{group}")},
        "spec": {
            "group": group,
            "scope": format!("{scope:?}"),
            "names": {"kind": kind, "plural": plural},
            "versions": [{
                "name": "v1", "served": true, "storage": true,
                "subresources": {"status": {}},
                "schema": {"openAPIV3Schema": {"type": "object", "properties": {"spec": anything, "status": status}}},
            }],
        },
    })
}

pub(crate) fn own_crds() -> [Value; 4] {
    let mut note = crd(GROUP, "Note", Scope::Namespaced);
    let version = &mut note["spec"]["versions"][0];
    version["subresources"] = json!({});
    let properties = &mut version["schema"]["openAPIV3Schema"]["properties"];
    *properties = json!({"spec": properties["spec"]});
    let namespaced = |kind| crd(GROUP, kind, Scope::Namespaced);
    [namespaced("Widget"), namespaced("Gadget"), crd(GROUP, "Beacon", Scope::Cluster), note]
}

/// An object with nothing but a name. A kind that is not built in is taken to be in [`GROUP`].
pub fn bare(kind: &str, name: &str) -> Value {
    json!({"apiVersion": api_version_of(kind), "kind": kind, "metadata": {"name": name}})
}

/// An object of a kind in [`GROUP`].
pub fn custom(kind: &str, name: &str) -> Value {
    with_spec(kind, name, json!({"size": 1}))
}

pub fn widget(name: &str) -> Value {
    custom("Widget", name)
}

pub fn gadget(name: &str) -> Value {
    custom("Gadget", name)
}

pub fn config_map(name: &str) -> Value {
    bare("ConfigMap", name)
}

pub fn pod(name: &str) -> Value {
    with_spec("Pod", name, pod_template(name)["spec"].take())
}

pub fn deployment(name: &str) -> Value {
    let spec = json!({"replicas": 1, "selector": {"matchLabels": {"app": name}}, "template": pod_template(name)});
    with_spec("Deployment", name, spec)
}

pub fn job(name: &str) -> Value {
    let mut template = pod_template(name);
    template["spec"]["restartPolicy"] = json!("Never");
    template["spec"]["containers"] = json!([{"name": "main", "image": "example.invalid/app:1"}]);
    with_spec("Job", name, json!({"backoffLimit": 0, "template": template}))
}

pub fn gate(name: &str, spec: Value) -> Value {
    with_spec("ReadinessGate", name, spec)
}

pub fn labelled(mut object: Value, key: &str, value: &str) -> Value {
    object["metadata"]["labels"][key] = json!(value);
    object
}

/// A gate's target that names one object.
pub fn named(kind: &str, name: &str) -> Value {
    json!({"apiVersion": api_version_of(kind), "kind": kind, "name": name})
}

/// A gate's target that selects by one label.
pub fn selected(kind: &str, key: &str, value: &str) -> Value {
    json!({"apiVersion": api_version_of(kind), "kind": kind, "selector": {"matchLabels": {key: value}}})
}

fn with_spec(kind: &str, name: &str, spec: Value) -> Value {
    let mut object = bare(kind, name);
    object["spec"] = spec;
    object
}

/// The image is never pulled: there is no kubelet.
fn pod_template(name: &str) -> Value {
    let probe = json!({"tcpSocket": {"port": 8080}});
    let container = json!({"name": "main", "image": "example.invalid/app:1", "readinessProbe": probe});
    json!({"metadata": {"labels": {"app": name}}, "spec": {"containers": [container]}})
}

fn api_version_of(kind: &str) -> &'static str {
    match kind {
        "ConfigMap"
        | "Namespace"
        | "Node"
        | "PersistentVolume"
        | "PersistentVolumeClaim"
        | "Pod"
        | "Secret"
        | "Service"
        | "ServiceAccount" => "v1",
        "DaemonSet" | "Deployment" | "ReplicaSet" | "StatefulSet" => "apps/v1",
        "CronJob" | "Job" => "batch/v1",
        "ClusterRole" | "ClusterRoleBinding" | "Role" | "RoleBinding" => "rbac.authorization.k8s.io/v1",
        "ReadinessGate" => "readygate.dev/v1alpha1",
        _ => API_VERSION,
    }
}

/// The Secret in which Helm keeps one revision of a release.
pub fn helm_record(release: &str, revision: u64, state: &str, manifest: &str) -> Value {
    let stored = json!({"name": release, "version": revision, "info": {"status": state}, "manifest": manifest});
    let (stored, mut packed) = (stored.to_string(), Vec::new());
    GzEncoder::new(stored.as_bytes(), Compression::default()).read_to_end(&mut packed).expect("it is all in memory");
    let mut record = bare("Secret", &format!("sh.helm.release.v1.{release}.v{revision}"));
    record["metadata"]["labels"] =
        json!({"owner": "helm", "name": release, "version": revision.to_string(), "status": state});
    record["data"] = json!({"release": BASE64_STANDARD.encode(BASE64_STANDARD.encode(packed))});
    record
}
