//! A gate as the operator keeps it.

mod digest;
mod stored_status;

use std::sync::Arc;

use kube::api::ObjectMeta;
use readygate_api::{ReadinessGate, ReadinessGateSpec, ReadinessGateStatus};
use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::Value;
use serde_json::value::{RawValue, to_raw_value};

pub use self::digest::Digest;
pub use self::stored_status::{Fingerprint, StoredStatus};

/// No annotation that the operator reads is longer.
const MAX_ANNOTATION_BYTES: usize = 1024;

/// Spec and status stay JSON text until they are needed. That keeps the store small, and a part that cannot be
/// decoded spoils neither the other nor a list.
#[derive(Clone, Debug, Deserialize, kube::Resource)]
#[resource(inherit = ReadinessGate)]
#[serde(from = "WholeGate")]
pub struct ObservedGate {
    metadata: ObjectMeta,
    spec: Option<Arc<RawValue>>,
    /// Without its blockers. They are most of a gate's size, and the engine works them out afresh.
    status: Option<Arc<RawValue>>,
    pub stored: StoredStatus,
    pub digest: Arc<Digest>,
}

#[derive(Deserialize)]
struct WholeGate {
    metadata: ObjectMeta,
    spec: Option<Arc<RawValue>>,
    status: Option<Box<RawValue>>,
}

impl From<WholeGate> for ObservedGate {
    fn from(WholeGate { metadata, spec, status }: WholeGate) -> Self {
        let gate = ReadinessGate {
            metadata: without_bulk(metadata),
            spec: decode(spec.as_deref()).unwrap_or_default(),
            status: decode(status.as_deref()),
        };
        let version = gate.metadata.resource_version.as_deref().unwrap_or_default();
        let (stored, digest) = (StoredStatus::new(version, gate.status.as_ref()), Arc::new(Digest::of(&gate)));
        let status = gate.status.and_then(|it| to_raw_value(&ReadinessGateStatus { blockers: Vec::new(), ..it }).ok());
        Self { metadata: gate.metadata, spec, status: status.map(Arc::from), stored, digest }
    }
}

impl ObservedGate {
    pub fn uid(&self) -> &str {
        self.metadata.uid.as_deref().unwrap_or_default()
    }

    pub fn generation(&self) -> i64 {
        self.metadata.generation.unwrap_or_default()
    }

    pub fn version(&self) -> &str {
        &self.stored.version
    }

    pub fn spec(&self) -> serde_json::Result<ReadinessGateSpec> {
        let text = self.spec.as_deref().map_or("null", RawValue::get);
        // An error from a `Value` has no line and column, which would be of text that the user never saw.
        serde_json::from_str(text).or_else(|_| serde_json::from_str::<Value>(text).and_then(serde_json::from_value))
    }

    /// Of the value and not the text, since the API server and the informer escape strings differently.
    pub fn spec_hash(&self) -> Fingerprint {
        Fingerprint::of(decode::<Value>(self.spec.as_deref()))
    }

    /// None if it has none, or none that can be decoded.
    pub fn status(&self) -> Option<ReadinessGateStatus> {
        decode(self.status.as_deref())
    }

    /// The status, unless it is about another generation.
    pub fn current_status(&self) -> Option<ReadinessGateStatus> {
        self.status().filter(|status| status.observed_generation == self.generation())
    }

    pub fn with_parts(&self, spec: ReadinessGateSpec, status: Option<ReadinessGateStatus>) -> ReadinessGate {
        ReadinessGate { metadata: self.metadata.clone(), spec, status }
    }
}

fn decode<T: DeserializeOwned>(json: Option<&RawValue>) -> Option<T> {
    serde_json::from_str(json?.get()).ok()
}

fn without_bulk(mut metadata: ObjectMeta) -> ObjectMeta {
    metadata.managed_fields = None;
    if let Some(annotations) = &mut metadata.annotations {
        annotations.remove("kubectl.kubernetes.io/last-applied-configuration");
        annotations.retain(|_, value| value.len() <= MAX_ANNOTATION_BYTES);
    }
    metadata.annotations.take_if(|annotations| annotations.is_empty());
    metadata
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_specs_hash_follows_its_value_and_not_its_spelling() {
        let hash = |spec| {
            let gate = format!(r#"{{"metadata": {{}}, "spec": {spec}}}"#);
            serde_json::from_str::<ObservedGate>(&gate).unwrap().spec_hash()
        };
        let plain = hash(r#"{"mode":"Latch","revision":"a&b"}"#);
        assert_eq!(plain, hash(r#"{"revision": "a\u0026b", "mode": "Latch"}"#));
        assert_ne!(plain, hash(r#"{"mode":"Latch","revision":"a"}"#));
    }
}
