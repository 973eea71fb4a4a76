//! Random specs for the gates of one namespace.

use fastrand::Rng;
use readygate_tests::objects::{named, selected};
use readygate_tests::{Value, json};

use super::objects::{FAIL_ON, REMOVABLE_KIND, RULE};
use super::releases::RELEASE;
use super::world::{ACCOUNT, NAMESPACES};
use crate::json::with;

pub const NAMES: [&str; 3] = ["a", "b", "c"];
pub const SETS: [&str; 2] = ["x", "y"];
/// The kinds whose objects have these names and sets.
pub const KINDS: [&str; 7] = ["Widget", "Gadget", "Deployment", "Dial", "Stack", "Service", REMOVABLE_KIND];
/// It applies to Dials, which have no observedGeneration.
pub const SETTLE_FOR: &str = "3s";
pub const JOB: &str = "migrate";

/// Its targets may include gates of a lower index, so no gates wait on each other.
pub fn random_spec(rng: &mut Rng, index: usize) -> Value {
    let mut targets: Vec<_> = (0..rng.usize(1..=2)).map(|_| random_target(rng)).collect();
    let mut spec = json!({"failAfter": "1s", "settleFor": SETTLE_FOR});
    let is_plain = targets[0]["whenKindMissing"].is_null();
    match rng.u8(..8) {
        0 => targets[0]["namespace"] = json!(pick(rng, &NAMESPACES)),
        1 | 2 if is_plain && targets[0]["name"].is_null() => {
            targets[0]["namespaceSelector"] = json!({"matchLabels": {"tier": "gold"}});
        }
        3 => targets.push(named("Job", JOB)),
        4 if index > 0 => targets.push(named("ReadinessGate", &format!("gate-{}", rng.usize(..index)))),
        5 => targets.push(release_target()),
        _ => {}
    }
    let looks_elsewhere = targets[0].get("namespace").or(targets[0].get("namespaceSelector")).is_some();
    if looks_elsewhere || targets.contains(&release_target()) {
        spec["serviceAccountName"] = json!(ACCOUNT);
    }
    if rng.u8(..4) == 0 {
        targets.iter_mut().for_each(|target| target["stage"] = json!(pick(rng, &["first", "second"])));
    }
    let options = [
        ("mode", json!("Latch")),
        ("stableFor", json!("2s")),
        ("tolerateFor", json!("2s")),
        ("failOn", json!([FAIL_ON])),
    ];
    for (field, value) in options {
        if rng.u8(..5) == 0 {
            spec[field] = value;
        }
    }
    with(spec, json!({"targets": targets}))
}

pub fn release_target() -> Value {
    json!({"apiVersion": "helm.sh/v1", "kind": "Release", "name": RELEASE, "deep": true})
}

fn random_target(rng: &mut Rng) -> Value {
    let kind = pick(rng, &[&KINDS[..], &["Widget", "Gadget"]].concat());
    let is_named = rng.bool();
    let target = if is_named { named(kind, pick(rng, &NAMES)) } else { selected(kind, "set", pick(rng, &SETS)) };
    let extra = match (kind, rng.u8(..8)) {
        ("Stack" | "Service", _) => json!({"deep": true}),
        (_, 0) => json!({"absent": true}),
        (REMOVABLE_KIND, 1..5) => json!({"whenKindMissing": "Pass"}),
        (_, 1 | 2) if !is_named => json!({"minReady": if rng.bool() { json!("50%") } else { json!(rng.u8(1..=2)) }}),
        (_, 3 | 4) if !is_named => json!({"minCount": rng.u8(..=2)}),
        ("Widget" | "Gadget", 5) => json!({"rule": {"current": RULE}}),
        ("Widget" | "Gadget", 6) => json!({"require": {"matches": {"spec": {"colour": "blue"}}}}),
        _ => json!({}),
    };
    with(target, extra)
}

/// The members of the Stack `name`. They may include Stacks of a later name.
pub fn random_members(rng: &mut Rng, name: &str) -> Value {
    let random = |_| {
        let (kind, member) = (pick(rng, &["Widget", "Gadget", "Deployment", "Stack"]), pick(rng, &NAMES));
        named(if kind == "Stack" && member <= name { "Dial" } else { kind }, member)
    };
    (0..2).map(random).collect()
}

pub fn pick<T: Copy>(rng: &mut Rng, choices: &[T]) -> T {
    choices[rng.usize(..choices.len())]
}
