//! What a gate ought to say, worked out from the stored objects alone. It shares no code with the product, and knows
//! only the objects and targets that the run's actors write.

use std::collections::{BTreeMap, BTreeSet};
use std::time::Instant;

use readygate_tests::{Entry, State, Value};

use super::crash_loop::{CRASH_LOOP, CRASHER};
use super::objects::{FAIL_ON, Health, REMOVABLE_KIND, health_of};
use super::releases::{MEMBERS_ANNOTATION, revision_of};
use crate::json::{items, text};

struct Object {
    health: Health,
    stored: Value,
    /// The earliest that its spec can have been edited, if that was seen.
    edited: Option<Instant>,
}

/// The objects as they are stored, by plural, namespace and name.
#[derive(Default)]
pub struct Truth(BTreeMap<String, BTreeMap<String, BTreeMap<String, Object>>>);

/// Settles what the stored objects leave open.
#[derive(Clone, Copy, Debug)]
pub struct Assumption {
    /// How a Job that has been removed was seen to end, if it was.
    pub removed_job: Option<Health>,
    pub is_kind_missing: bool,
}

#[derive(Debug)]
pub struct Expected {
    pub state: State,
    /// In any stage.
    pub has_failure: bool,
    /// The objects that are unready or missing, as `Kind/namespace/name`.
    pub blockers: BTreeSet<String>,
}

#[derive(Default)]
struct TargetState {
    is_blocked: bool,
    has_failed: bool,
    blockers: BTreeSet<String>,
}

/// One gate's view of the truth.
struct Judge<'a> {
    truth: &'a Truth,
    gate: &'a Value,
    assumption: Assumption,
}

impl Truth {
    pub fn apply(&mut self, write: &Entry) {
        let objects = self.0.entry(write.resource.clone()).or_default().entry(write.namespace.clone()).or_default();
        match &write.object {
            Some(stored) => {
                let metadata = &stored["metadata"];
                let edited =
                    match objects.get(&write.name).filter(|old| old.stored["metadata"]["uid"] == metadata["uid"]) {
                        Some(old) if old.stored["metadata"]["generation"] != metadata["generation"] => {
                            Some(write.not_before)
                        }
                        old => old.and_then(|old| old.edited),
                    };
                objects.insert(write.name.clone(), Object { health: health_of(stored), stored: stored.clone(), edited })
            }
            None => objects.remove(&write.name),
        };
    }

    pub fn expected(&self, gate: &Value, assumption: Assumption) -> Expected {
        let judge = Judge { truth: self, gate, assumption };
        let targets = items(&gate["spec"]["targets"]);
        let states: Vec<_> = targets.iter().map(|target| (&target["stage"], judge.target(target))).collect();
        let in_stage = |stage| states.iter().filter(move |(other, _)| *other == stage).map(|(_, state)| state);
        let current = states.iter().map(|(stage, _)| *stage).find(|stage| in_stage(*stage).any(|it| it.is_blocked));
        Expected {
            state: match current {
                None => State::Ready,
                Some(stage) if in_stage(stage).any(|it| it.has_failed) => State::Failed,
                Some(_) => State::Waiting,
            },
            has_failure: states.iter().any(|(_, state)| state.has_failed),
            blockers: states.iter().flat_map(|(_, state)| state.blockers.clone()).collect(),
        }
    }

    /// The last edit of a Dial that one of the gate's targets cannot do without. Nothing but time proves a Dial's status.
    pub fn last_unproven_edit(&self, gate: &Value) -> Option<Instant> {
        let judge = Judge { truth: self, gate, assumption: Assumption { removed_job: None, is_kind_missing: false } };
        let targets = items(&gate["spec"]["targets"]).iter();
        let strict = targets.filter(|target| target["kind"] == "Dial" && target["minReady"].is_null());
        let dials = strict.flat_map(|target| judge.matches(target));
        dials.filter_map(|(namespace, name)| self.find("Dial", &namespace, &name)?.edited).max()
    }

    /// Whether the removable kind is missing. It may be either while its CRD is on its way in or out.
    pub fn is_kind_missing(&self) -> &'static [bool] {
        let mut crds = self.all("CustomResourceDefinition", "").map(|(_, crd)| &crd.stored);
        match crds.find(|crd| crd["spec"]["names"]["kind"] == REMOVABLE_KIND).map(|crd| &crd["metadata"]) {
            None => &[true],
            Some(crd) if crd["deletionTimestamp"].is_null() && crd["annotations"]["served"] == "true" => &[false],
            Some(_) => &[false, true],
        }
    }

    pub fn stored(&self, kind: &str, namespace: &str, name: &str) -> Option<&Value> {
        Some(&self.find(kind, namespace, name)?.stored)
    }

    /// A namespace has one Helm release, which is what its latest record says.
    fn find(&self, kind: &str, namespace: &str, name: &str) -> Option<&Object> {
        if kind == "Release" {
            return self.all("Secret", namespace).map(|(_, record)| record).max_by_key(|it| revision_of(&it.stored));
        }
        self.0.get(&plural(kind))?.get(namespace)?.get(name)
    }

    fn all<'a>(&'a self, kind: &str, namespace: &str) -> impl Iterator<Item = (&'a String, &'a Object)> + use<'a> {
        self.0.get(&plural(kind)).and_then(|namespaces| namespaces.get(namespace)).into_iter().flatten()
    }
}

impl Judge<'_> {
    fn target(&self, target: &Value) -> TargetState {
        let (kind, is_absent) = (text(&target["kind"]), target["absent"] == true);
        if kind == REMOVABLE_KIND && self.assumption.is_kind_missing {
            let passes = is_absent || target["whenKindMissing"] == "Pass";
            return TargetState { is_blocked: !passes, ..TargetState::default() };
        }
        let mut judged = Vec::new();
        for (namespace, name) in self.matches(target) {
            let id = format!("{kind}/{namespace}/{name}");
            if is_absent {
                judged.extend(self.truth.find(kind, &namespace, &name).map(|_| (id, Health::Unready)));
            } else {
                judged.push((id, self.health(target, &namespace, &name)));
            }
        }
        let matched = judged.len();
        if target["deep"] == true {
            for (namespace, name) in self.matches(target) {
                self.add_members(kind, &namespace, &name, &mut judged);
            }
        }
        let count = |health| judged.iter().filter(|(_, it)| *it == health).count();
        let needed = match &target["minReady"] {
            Value::Null => judged.len(),
            Value::String(share) => (matched * share.trim_end_matches('%').parse::<usize>().unwrap()).div_ceil(100),
            number => number.as_u64().unwrap() as usize,
        };
        let has_too_few = !is_absent && (matched as u64) < target["minCount"].as_u64().unwrap_or(1);
        let is_blocked = has_too_few || count(Health::Ready) < needed;
        let has_failed = judged.len().checked_sub(needed).is_some_and(|spare| count(Health::Failed) > spare);
        let unready = judged.into_iter().filter(|(_, health)| is_blocked && *health != Health::Ready);
        TargetState { is_blocked, has_failed, blockers: unready.map(|(id, _)| id).collect() }
    }

    /// Each as namespace and name. A named object matches whether or not it exists.
    fn matches(&self, target: &Value) -> Vec<(String, String)> {
        let selected = |kind: &str, namespace: &str, selector: &Value| -> Vec<String> {
            let wanted = selector["matchLabels"].as_object().unwrap();
            let is_match =
                |it: &Object| wanted.iter().all(|(key, value)| it.stored["metadata"]["labels"][key] == *value);
            self.truth.all(kind, namespace).filter(|(_, it)| is_match(it)).map(|(name, _)| name.clone()).collect()
        };
        let namespaces = match &target["namespaceSelector"] {
            Value::Null => {
                vec![target["namespace"].as_str().unwrap_or(text(&self.gate["metadata"]["namespace"])).into()]
            }
            selector => selected("Namespace", "", selector),
        };
        let in_namespace = |namespace: String| {
            let names = match target["name"].as_str() {
                Some(name) => vec![name.to_owned()],
                None => selected(text(&target["kind"]), &namespace, &target["selector"]),
            };
            names.into_iter().map(move |name| (namespace.clone(), name))
        };
        namespaces.into_iter().flat_map(in_namespace).collect()
    }

    /// Ready, Unready or Failed.
    fn health(&self, target: &Value, namespace: &str, name: &str) -> Health {
        let kind = text(&target["kind"]);
        let Some(Object { health, stored, .. }) = self.truth.find(kind, namespace, name) else {
            return self.assumption.removed_job.filter(|_| kind == "Job").unwrap_or(Health::Unready);
        };
        let colour = &target["require"]["matches"]["spec"]["colour"];
        let fails_on = |reason: &str| items(&self.gate["spec"]["failOn"]).iter().any(|named| named == reason);
        let is_serving =
            || self.truth.find("EndpointSlice", namespace, name).is_some_and(|it| it.health == Health::Ready);
        match health {
            _ if !colour.is_null() && stored["spec"]["colour"] != *colour => Health::Unready,
            _ if kind == "Dial" && self.is_at_level(stored) => Health::Ready,
            _ if kind == "Service" && is_serving() => Health::Ready,
            Health::Ready => Health::Ready,
            _ if name == CRASHER && fails_on(CRASH_LOOP) => Health::Failed,
            // The target's own rule knows no failure.
            _ if !target["rule"].is_null() => Health::Unready,
            Health::Failed => Health::Failed,
            Health::Jammed if fails_on(FAIL_ON) => Health::Failed,
            _ => Health::Unready,
        }
    }

    fn is_at_level(&self, dial: &Value) -> bool {
        let rule = self.truth.stored("HealthRule", "", "dials").unwrap();
        let least = text(&rule["spec"]["rules"][0]["current"]).strip_prefix("status.level >= ").unwrap();
        dial["status"]["level"].as_u64() >= Some(least.parse().unwrap())
    }

    fn add_members(&self, kind: &str, namespace: &str, name: &str, judged: &mut Vec<(String, Health)>) {
        let Some(parent) = self.truth.stored(kind, namespace, name) else { return };
        let in_manifest = parent["metadata"]["annotations"][MEMBERS_ANNOTATION].as_str();
        let members = in_manifest.map_or(parent["status"]["parts"].clone(), |json| json.parse().unwrap());
        for member in items(&members) {
            let (kind, name) = (text(&member["kind"]), text(member.get("name").unwrap_or(&member["metadata"]["name"])));
            judged.push((format!("{kind}/{namespace}/{name}"), self.health(member, namespace, name)));
            self.add_members(kind, namespace, name, judged);
        }
    }
}

pub fn plural(kind: &str) -> String {
    kind.to_ascii_lowercase() + "s"
}
