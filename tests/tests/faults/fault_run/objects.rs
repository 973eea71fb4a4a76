//! The run's objects: how an actor makes one and reports on it, and how that report reads back.

use anyhow::Result;
use readygate_tests::objects::{self, GROUP, bare, crd, custom};
use readygate_tests::*;

use crate::json::{items, text, with};

/// Its CRD is removed and reinstalled.
pub const REMOVABLE_KIND: &str = "Gizmo";
/// The reason of a jammed object, which some gates name in `failOn`.
pub const FAIL_ON: &str = "Jammed";
/// The same as [`Health::Ready`], as a target's own rule.
pub const RULE: &str = "status.observedGeneration == metadata.generation && status.conditions[0].status == 'True'";

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Health {
    Ready,
    Unready,
    Jammed,
    Failed,
}

pub fn new_object(kind: &str, name: &str) -> Value {
    match kind {
        "Deployment" => objects::deployment(name),
        "Job" => objects::job(name),
        "ConfigMap" => objects::config_map(name),
        // It is headless, since a restore of etcd can leave an address given out twice.
        "Service" => with(bare(kind, name), json!({"spec": {"clusterIP": "None", "ports": [{"port": 80}]}})),
        _ => with(custom(kind, name), json!({"spec": {"size": 1, "colour": "blue"}})),
    }
}

/// Writes the status that a controller would. A Stack's lists the members of its spec, a Dial's is a level, and a
/// Service's is in its EndpointSlice.
pub fn report(api: &Api, kind: &str, name: &str, health: Health) -> Result<()> {
    let is_ready = health == Health::Ready;
    match (kind, health) {
        ("Job", Health::Failed) => api.fail_job(name),
        ("Job" | "Deployment", _) => api.set_ready(kind, name, is_ready),
        ("Service", _) => api.apply(&json!({
            "apiVersion": "discovery.k8s.io/v1", "kind": "EndpointSlice",
            "metadata": {"name": name, "labels": {"kubernetes.io/service-name": name}},
            "addressType": "IPv4", "ports": [{"port": 80}],
            "endpoints": [{"addresses": ["192.0.2.1"], "conditions": {"ready": is_ready}}],
        })),
        ("Dial", _) => api.patch_status(kind, name, &json!({"level": 3 - health as u8})),
        _ => {
            let stored = api.get(kind, name)?;
            let generation = &stored["metadata"]["generation"];
            let condition = |name: &str, is_true: bool| {
                let (status, reason) = (if is_true { "True" } else { "False" }, format!("{health:?}"));
                json!({"type": name, "status": status, "reason": reason, "observedGeneration": generation})
            };
            let conditions = [condition("Ready", is_ready), condition("Stalled", health == Health::Failed)];
            let members = items(&stored["spec"]["parts"]);
            let status = json!({"observedGeneration": generation, "conditions": conditions, "parts": members});
            api.patch_status(kind, name, &status)
        }
    }
    .map(drop)
}

/// A Dial or a Service is never ready by this, since its HealthRule or its EndpointSlice decides.
pub fn health_of(object: &Value) -> Health {
    let status = &object["status"];
    let has = |name: &str| items(&status["conditions"]).iter().any(|it| it["type"] == name && it["status"] == "True");
    match text(&object["kind"]) {
        "ConfigMap" => Health::Ready,
        "Dial" | "Service" => Health::Unready,
        "EndpointSlice" if object["endpoints"][0]["conditions"]["ready"] == true => Health::Ready,
        "Secret" if object["metadata"]["labels"]["status"] == "deployed" => Health::Ready,
        "Secret" if object["metadata"]["labels"]["status"] == "failed" => Health::Failed,
        "Job" if has("Complete") => Health::Ready,
        "Job" if has("Failed") => Health::Failed,
        _ if status["observedGeneration"] != object["metadata"]["generation"] => Health::Unready,
        _ if has("Ready") || has("Available") => Health::Ready,
        _ if has("Stalled") => Health::Failed,
        "ReadinessGate" if waits_for_jam(status) => Health::Jammed,
        _ if status["conditions"][0]["reason"] == FAIL_ON => Health::Jammed,
        _ => Health::Unready,
    }
}

/// `failOn` sees the blockers of a waiting gate's current stage, which are listed first.
fn waits_for_jam(status: &Value) -> bool {
    let number = |target: &Value, field| target[field].as_u64().unwrap_or_default() as usize;
    let in_stage = items(&status["targets"]).iter().filter(|target| target["stage"] == status["stage"]);
    let unready: usize = in_stage.map(|target| number(target, "matched").saturating_sub(number(target, "ready"))).sum();
    let has_later_stage = items(&status["stages"]).last().is_some_and(|last| last["name"] != status["stage"]);
    let count = if has_later_stage { unready.max(1) } else { usize::MAX };
    items(&status["blockers"]).iter().take(count).any(|blocker| blocker["reason"] == FAIL_ON)
}

pub fn test_crd(kind: &str) -> Value {
    crd(GROUP, kind, Scope::Namespaced)
}

pub fn dial_rule(least_level: u8) -> Value {
    health_rule(
        "dials",
        json!({"group": GROUP, "kinds": ["Dial"], "current": format!("status.level >= {least_level}")}),
    )
}

pub fn stack_rule() -> Value {
    let is_current = "status.observedGeneration == metadata.generation";
    health_rule(
        "stacks",
        json!({"group": GROUP, "kinds": ["Stack"], "members": "status.parts", "membersCurrent": is_current}),
    )
}

fn health_rule(name: &str, rule: Value) -> Value {
    json!({"apiVersion": "readygate.dev/v1alpha1", "kind": "HealthRule", "metadata": {"name": name}, "spec": {"rules": [rule]}})
}
