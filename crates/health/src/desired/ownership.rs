//! Reads `metadata.managedFields`, in which the API server notes who last wrote each field.
//!
//! A set of fields is a tree whose keys are `f:NAME` for a field and `k:{"name":"a"}` for an item of a list. A leaf is `{}`.

use serde_json::Value;

use crate::field::{entries, items, text};
use crate::subject::Subject;

pub(super) const LAST_APPLIED: &str = "kubectl.kubernetes.io/last-applied-configuration";

/// The fields that one manager owns at some place in an object. Null if it owns none there.
#[derive(Clone, Copy)]
pub(super) struct Owned<'a>(&'a Value);

impl<'a> Owned<'a> {
    pub const NOTHING: Self = Self(&Value::Null);

    /// The spec's fields that still hold what the last client-side apply wrote, as admission left it.
    pub fn by_client_side_apply(subject: &Subject<'a>) -> Self {
        managers(subject).find(|entry| wrote_last_applied(entry)).map_or(Self::NOTHING, Self::spec_of)
    }

    /// The spec's fields in the last server-side apply of some version of `wanted`. A controller applies only a few.
    pub fn by_server_side_apply(subject: &Subject<'a>, wanted: &Value) -> Self {
        let applies_it = |entry: &&'a Value| entry["operation"] == "Apply" && Self::spec_of(entry).is_most_of(wanted);
        let last = managers(subject).filter(applies_it).max_by_key(|entry| text(&entry["time"]));
        last.map_or(Self::NOTHING, Self::spec_of)
    }

    fn spec_of(entry: &'a Value) -> Self {
        Self(&entry["fieldsV1"]["f:spec"])
    }

    fn is_most_of(self, wanted: &Value) -> bool {
        let (owned, all) = self.share_of(wanted);
        2 * owned > all
    }

    /// How many of the values and lists in `wanted` it owns, and how many there are.
    fn share_of(self, wanted: &Value) -> (usize, usize) {
        if self.is_leaf() || entries(wanted).next().is_none() {
            return (usize::from(self.is_any()), 1);
        }
        let shares = entries(wanted).map(|(name, value)| self.field(name).share_of(value));
        shares.fold((0, 0), |sum, share| (sum.0 + share.0, sum.1 + share.1))
    }

    pub fn is_any(self) -> bool {
        self.0.is_object()
    }

    /// It owns the value here as one whole: a scalar, an atomic list or map, or an empty one.
    pub fn is_leaf(self) -> bool {
        self.0.as_object().is_some_and(serde_json::Map::is_empty)
    }

    pub fn field(self, name: &str) -> Self {
        Self(self.0.get(format!("f:{name}")).unwrap_or(&Value::Null))
    }

    /// The items of the list here, each with the values of the list's key fields.
    pub fn items(self) -> Vec<(Value, Self)> {
        let item = |(key, fields): (&str, &'a Value)| {
            Some((serde_json::from_str(key.strip_prefix("k:")?).ok()?, Self(fields)))
        };
        entries(self.0).filter_map(item).collect()
    }

    /// The one of `items` that stands for `live`.
    pub fn among(items: &[(Value, Self)], live: &Value) -> Self {
        let found = items.iter().find(|(key, _)| entries(key).all(|(name, value)| live[name] == *value));
        found.map_or(Self::NOTHING, |(_, owned)| *owned)
    }
}

/// Whether an autoscaler, or anyone but whoever applies `wanted`, has set `spec.replicas`.
pub(super) fn is_scaled_by_another(subject: &Subject, wanted: &Value) -> bool {
    let is_applier = |entry: &Value| {
        text(&entry["subresource"]).is_empty()
            && (wrote_last_applied(entry) || Owned::spec_of(entry).is_most_of(wanted))
    };
    let entries = items(&subject.metadata()["managedFields"]).iter();
    let mut owners = entries.filter(|entry| Owned::spec_of(entry).field("replicas").is_any()).peekable();
    // Scaling to zero leaves the field with no owner.
    (owners.peek().is_none() && subject.spec()["replicas"] == 0) || !owners.all(is_applier)
}

fn wrote_last_applied(entry: &Value) -> bool {
    let annotations = Owned(&entry["fieldsV1"]).field("metadata").field("annotations");
    entry["operation"] == "Update" && annotations.field(LAST_APPLIED).is_any()
}

fn managers<'a>(subject: &Subject<'a>) -> impl Iterator<Item = &'a Value> + use<'a> {
    items(&subject.metadata()["managedFields"]).iter().filter(|entry| text(&entry["subresource"]).is_empty())
}
