//! The account of a generated gate, with the right to get each of its objects by name, and to read their members.

use std::collections::{BTreeMap, BTreeSet};

use readygate_api::Target;
use readygate_manifest::Object;
use serde::Serialize;
use serde_json::{Value, json};

use super::member_kinds::member_kinds;
use super::resources::{Resources, plural};
use super::targets::is_helm_release;
use crate::kinds::group_of;

const RBAC_GROUP: &str = "rbac.authorization.k8s.io";
const RBAC_VERSION: &str = "rbac.authorization.k8s.io/v1";

/// An object whose fields are written in the usual order: its identity, then the rest.
#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Document {
    api_version: &'static str,
    kind: &'static str,
    metadata: Value,
    #[serde(flatten)]
    rest: Value,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Place<'a> {
    Cluster,
    /// `None` is wherever the output is applied.
    Namespace(Option<&'a str>),
}

/// Object names by API group and resource. With no names, the resource is listed.
type Reads<'a> = BTreeMap<(&'a str, String), BTreeSet<&'a str>>;

pub fn account_name(gate: &str) -> String {
    format!("readygate-{gate}")
}

/// Gates of one name in two namespaces must not share a role.
fn role_name(gate: &str, namespace: Option<&str>) -> String {
    namespace.map_or_else(|| format!("readygate:{gate}"), |namespace| format!("readygate:{namespace}:{gate}"))
}

/// Whether `for_gate` printed this object.
pub fn is_for_gate(object: &Object, gate: &str) -> bool {
    let name = object.name().unwrap_or_default();
    match object.api_version() {
        "v1" => object.kind() == "ServiceAccount" && name == account_name(gate),
        RBAC_VERSION => name.starts_with("readygate:") && name.rsplit(':').next() == Some(gate),
        _ => false,
    }
}

/// `deep_role` is the ClusterRole that reads deep members, if there are any. `reads_causes` is for `failOn`, most of
/// whose reasons show only in a workload's Pods and Events.
pub fn for_gate(
    gate: &str,
    home: Option<&str>,
    targets: &[Target],
    resources: &Resources,
    deep_role: Option<&str>,
    reads_causes: bool,
) -> Vec<Document> {
    let mut reads: BTreeMap<Place, Reads> = BTreeMap::new();
    for target in targets.iter().filter(|target| !is_helm_release(target)) {
        let key = (group_of(&target.api_version), resources.of(target).plural);
        let names = reads.entry(place_of(target, home, resources)).or_default().entry(key).or_default();
        names.extend(target.name.as_deref());
    }
    // Without these, a kind that reports Ready too early would only settle. A target's rule is the preset Exists.
    for target in targets.iter().filter(|target| target.rule.is_none()) {
        for (group, kind) in member_kinds(group_of(&target.api_version), &target.kind) {
            reads.entry(place_of(target, home, resources)).or_default().insert((group, plural(kind)), BTreeSet::new());
        }
    }
    // The name of a release's record changes with each revision.
    for release in targets.iter().filter(|target| is_helm_release(target)) {
        let place = Place::Namespace(release.namespace.as_deref().or(home));
        reads.entry(place).or_default().insert(("", "secrets".to_owned()), BTreeSet::new());
    }
    let workloads = targets.iter().filter(|target| reads_causes && has_pods(target));
    for place in workloads.map(|target| Place::Namespace(target.namespace.as_deref().or(home))) {
        for (group, plural) in [("", "pods"), ("", "events"), ("apps", "replicasets")] {
            reads.entry(place).or_default().insert((group, plural.to_owned()), BTreeSet::new());
        }
    }
    let metadata = named(&account_name(gate), home);
    let mut subject = metadata.clone();
    subject["kind"] = "ServiceAccount".into();
    // Only its rights are ever consulted, so nothing needs its token.
    let rest = json!({"automountServiceAccountToken": false});
    let account = Document { api_version: "v1", kind: "ServiceAccount", metadata, rest };
    let name = role_name(gate, home);
    let roles = reads.iter().flat_map(|(place, reads)| role_and_binding(&name, *place, reads, &subject));
    let deep_binding = deep_role.map(|role| Document {
        api_version: RBAC_VERSION,
        kind: "ClusterRoleBinding",
        metadata: named(&name.replacen(':', ":deep:", 1), None),
        rest: grant("ClusterRole", role, &subject),
    });
    std::iter::once(account).chain(roles).chain(deep_binding).collect()
}

fn place_of<'a>(target: &'a Target, home: Option<&'a str>, resources: &Resources) -> Place<'a> {
    match resources.of(target).cluster_scoped {
        true => Place::Cluster,
        false => Place::Namespace(target.namespace.as_deref().or(home)),
    }
}

fn has_pods(target: &Target) -> bool {
    matches!(
        (group_of(&target.api_version), target.kind.as_str()),
        ("apps", _) | ("batch", "Job") | ("", "Pod" | "ReplicationController")
    )
}

fn role_and_binding(name: &str, place: Place, reads: &Reads, subject: &Value) -> [Document; 2] {
    let (role, binding, metadata) = match place {
        Place::Cluster => ("ClusterRole", "ClusterRoleBinding", named(name, None)),
        Place::Namespace(namespace) => ("Role", "RoleBinding", named(name, namespace)),
    };
    let rules = reads.iter().map(|((group, plural), names)| match names.is_empty() {
        true => json!({"apiGroups": [group], "resources": [plural], "verbs": ["list"]}),
        false => json!({"apiGroups": [group], "resources": [plural], "resourceNames": names, "verbs": ["get"]}),
    });
    [(role, json!({"rules": rules.collect::<Vec<_>>()})), (binding, grant(role, name, subject))]
        .map(|(kind, rest)| Document { api_version: RBAC_VERSION, kind, metadata: metadata.clone(), rest })
}

fn grant(role_kind: &str, role: &str, subject: &Value) -> Value {
    json!({"roleRef": {"apiGroup": RBAC_GROUP, "kind": role_kind, "name": role}, "subjects": [subject]})
}

fn named(name: &str, namespace: Option<&str>) -> Value {
    namespace.map_or_else(|| json!({"name": name}), |namespace| json!({"name": name, "namespace": namespace}))
}
