//! Whether applying a manifest would change an object's spec. `kubectl diff` asks the API server by a dry run, which
//! takes the right to write; this works it out from the object.
//!
//! A field that only the live object has may be a default, another writer's, or one that the manifest has dropped. What
//! tells them apart is the last apply: the annotation of a client-side one, or the managed fields of a server-side one.

use std::borrow::Cow;

use serde_json::{Map, Value};

use super::ownership::{Owned, is_scaled_by_another};
use super::{last_applied, schema};
use crate::field::{entries, items};
use crate::matches::{Path, Step, is_zero};
use crate::subject::Subject;

/// Names the first path at which the object's spec is not `wanted`.
pub(super) fn difference(subject: &Subject, wanted: &Value) -> Option<String> {
    let mut wanted = Cow::Borrowed(wanted);
    if is_scaled_by_another(subject, &wanted) {
        wanted.to_mut().as_object_mut().and_then(|spec| spec.remove("replicas"));
    }
    let (wanted, last_applied) = (&*wanted, last_applied(subject));
    let last = LastApply {
        value: &last_applied["spec"],
        client_side: Owned::by_client_side_apply(subject),
        server_side: Owned::by_server_side_apply(subject, wanted),
        is_replaced: false,
    };
    let mut comparison = Comparison { path: Path(vec![Step::Field("spec")]), group: subject.group, kind: subject.kind };
    comparison.compare(wanted, subject.spec(), last)
}

/// What is known of the last apply, at one place in the spec.
#[derive(Clone, Copy)]
struct LastApply<'a> {
    /// From the annotation.
    value: &'a Value,
    client_side: Owned<'a>,
    server_side: Owned<'a>,
    /// This is inside a value that an apply replaces whole, and of whose last content there is no record.
    is_replaced: bool,
}

impl LastApply<'_> {
    fn field(self, name: &str) -> Self {
        let (client_side, server_side) = (self.client_side.field(name), self.server_side.field(name));
        Self { value: &self.value[name], client_side, server_side, ..self }
    }

    /// Whether `wanted` was applied and nobody has written here since, so that any difference is admission's work.
    fn still_holds(self, wanted: &Value) -> bool {
        self.value == wanted && self.client_side.is_leaf()
    }
}

struct Comparison<'a> {
    path: Path<'a>,
    group: &'a str,
    kind: &'a str,
}

impl<'a> Comparison<'a> {
    fn compare(&mut self, wanted: &'a Value, live: &'a Value, last: LastApply) -> Option<String> {
        match (wanted, live) {
            // Charts write null for what they leave out, and a server-side apply then owns the default.
            (Value::Null, _) if last.server_side.is_leaf() => {
                self.leftover(live, LastApply { server_side: Owned::NOTHING, ..last })
            }
            (Value::Null, _) => self.leftover(live, last),
            (_, Value::Null) if self.is_stored_as_nothing(wanted, last) => None,
            (_, Value::Null) => Some(format!("{} is not set", self.path)),
            (Value::Object(wanted), Value::Object(live)) => self.in_map(wanted, live, last),
            _ if self.is_filled_in(wanted) || last.still_holds(wanted) => None,
            (Value::Array(wanted), Value::Array(live)) => self.in_list(wanted, live, last),
            _ => self.path.difference(wanted, live),
        }
    }

    fn beneath(&mut self, step: Step<'a>, look: impl FnOnce(&mut Self) -> Option<String>) -> Option<String> {
        self.path.0.push(step);
        let difference = look(self);
        self.path.0.pop();
        difference
    }

    fn in_map(
        &mut self,
        wanted: &'a Map<String, Value>,
        live: &'a Map<String, Value>,
        last: LastApply,
    ) -> Option<String> {
        // An atomic map is owned as a leaf, but so is any that was applied empty.
        let is_atomic = last.server_side.is_leaf() && (!wanted.is_empty() || self.path.field() == "nodeSelector");
        let last = LastApply { is_replaced: last.is_replaced || is_atomic, ..last };
        let changed = wanted.iter().find_map(|(name, wanted)| {
            let live = live.get(name).unwrap_or(&Value::Null);
            self.beneath(Step::Field(name), |it| it.compare(wanted, live, last.field(name)))
        });
        let is_spec = self.path.0.len() == 1;
        let mut others =
            live.iter().filter(|(name, _)| !(wanted.contains_key(*name) || is_spec && *name == "replicas"));
        changed.or_else(|| {
            others.find_map(|(name, live)| self.beneath(Step::Field(name), |it| it.leftover(live, last.field(name))))
        })
    }

    /// Names the part of `live`, which the manifest lacks, that an apply would remove.
    fn leftover(&mut self, live: &'a Value, last: LastApply) -> Option<String> {
        // The defaults of these two depend on other fields, or on admission.
        let knows_defaults = schema::covers(self.group) && !matches!(self.kind, "LimitRange" | "Pod");
        let was_applied = !last.value.is_null() || last.server_side.is_any() || (last.is_replaced && knows_defaults);
        if !was_applied || live.is_null() || (schema::covers(self.group) && schema::is_default(&self.path, live)) {
            return None;
        }
        if entries(live).next().is_none() || (last.server_side.is_leaf() && !knows_defaults) {
            return Some(self.still_there());
        }
        let last = LastApply { is_replaced: last.is_replaced || last.server_side.is_leaf(), ..last };
        entries(live).find_map(|(name, live)| self.beneath(Step::Field(name), |it| it.leftover(live, last.field(name))))
    }

    fn in_list(&mut self, wanted: &'a [Value], live: &'a [Value], last: LastApply) -> Option<String> {
        let (client_side, server_side) = (last.client_side.items(), last.server_side.items());
        let keys: Vec<&str> = match server_side.first() {
            _ if schema::covers(self.group) => schema::merge_keys(self.kind, &self.path).to_vec(),
            Some((key, _)) => entries(key).map(|(name, _)| name).collect(),
            None => Vec::new(),
        };
        let of_item = |value, live: &Value| LastApply {
            value,
            client_side: Owned::among(&client_side, live),
            server_side: Owned::among(&server_side, live),
            is_replaced: last.is_replaced || (keys.is_empty() && last.value.is_null()),
        };
        if keys.is_empty() {
            if wanted.len() != live.len() {
                return Some(format!("{} has a length of {}, not {}", self.path, live.len(), wanted.len()));
            }
            return wanted.iter().zip(live).enumerate().find_map(|(index, (wanted, live))| {
                self.beneath(Step::Index(index), |it| it.compare(wanted, live, of_item(&last.value[index], live)))
            });
        }

        // A manifest may leave out a key that has a default, such as a port's protocol.
        let is_item =
            |written: &Value, live: &Value| keys.iter().all(|key| written[key].is_null() || written[key] == live[key]);
        let last_of =
            |live: &Value| of_item(items(last.value).iter().find(|it| is_item(it, live)).unwrap_or(&Value::Null), live);
        let step = |index, item: &'a Value| item["name"].as_str().map_or(Step::Index(index), Step::Named);
        let mut unmatched: Vec<_> = live.iter().enumerate().collect();
        let mut previous = 0;
        for (index, wanted) in wanted.iter().enumerate() {
            let Some(found) = unmatched.iter().position(|(_, live)| is_item(wanted, live)) else {
                return self.beneath(step(index, wanted), |it| Some(format!("{} is not there", it.path)));
            };
            let (position, live) = unmatched.remove(found);
            if position < std::mem::replace(&mut previous, position) {
                return Some(format!("{} is in another order", self.path));
            }
            if let Some(difference) = self.beneath(step(index, wanted), |it| it.compare(wanted, live, last_of(live))) {
                return Some(difference);
            }
        }
        let was_applied = |last: LastApply| !last.value.is_null() || last.server_side.is_any();
        let (position, removed) = unmatched.into_iter().find(|(_, live)| was_applied(last_of(live)))?;
        self.beneath(step(position, removed), |it| Some(it.still_there()))
    }

    fn still_there(&self) -> String {
        format!("{} is still there, though the manifest no longer has it", self.path)
    }

    fn is_stored_as_nothing(&self, wanted: &Value, last: LastApply) -> bool {
        if schema::covers(self.group) {
            return schema::drops(&self.path, wanted) || (is_zero(wanted) && last.server_side.is_any());
        }
        // A custom resource keeps its zeros, until its controller writes it back through Go's types.
        is_zero(wanted) && (self.group.ends_with(".k8s.io") || last.value == wanted)
    }

    fn is_filled_in(&self, wanted: &Value) -> bool {
        (schema::covers(self.group) || self.group.ends_with(".k8s.io")) && is_zero(wanted) && self.path.is_filled_in()
    }
}
