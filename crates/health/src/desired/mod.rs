//! Whether an object has been given the spec that something else holds for it: a manifest, or an ApplicationSet's template.

mod images;
mod ownership;
mod schema;
mod spec;
mod template;

use std::collections::BTreeMap;
use std::hash::{Hash, Hasher};
use std::sync::Arc;

use serde_json::Value;

use self::images::Images;
pub use self::template::Template;
use crate::field::text;
use crate::options::OwnRule;
use crate::subject::Subject;
use crate::verdict::Judgement;

#[derive(Clone, Debug)]
pub enum Desired {
    /// All of a manifest's targets share it, and so their criteria too.
    Manifest(Arc<Manifest>),
    Template(Arc<Template>),
}

/// A manifest is read once, so it is known by its address.
impl PartialEq for Desired {
    fn eq(&self, other: &Self) -> bool {
        match (self, other) {
            (Self::Manifest(one), Self::Manifest(other)) => Arc::ptr_eq(one, other),
            (Self::Template(one), Self::Template(other)) => one == other,
            _ => false,
        }
    }
}

impl Eq for Desired {}

impl Hash for Desired {
    fn hash<H: Hasher>(&self, state: &mut H) {
        match self {
            Self::Manifest(manifest) => Arc::as_ptr(manifest).hash(state),
            Self::Template(template) => template.hash(state),
        }
    }
}

impl Desired {
    pub(crate) fn unmet(&self, subject: &Subject) -> Option<Judgement> {
        let difference = match self {
            Self::Manifest(manifest) => manifest.difference(subject),
            Self::Template(template) => template.difference(subject),
        };
        Some(Judgement::progressing("SpecDiffers", difference?))
    }

    /// Whether it holds the whole spec of this object.
    pub(crate) fn has_spec_of(&self, subject: &Subject) -> bool {
        matches!(self, Self::Manifest(manifest) if matches!(manifest.find(subject), Some(Part::Spec(_))))
    }

    pub(crate) fn has_specs(&self) -> bool {
        matches!(self, Self::Manifest(manifest) if manifest.has_specs)
    }
}

/// What is compared of each object of a manifest.
#[derive(Debug, Default)]
pub struct Manifest {
    /// By `group/kind/name`, and namespace.
    objects: BTreeMap<(String, String), Part>,
    has_specs: bool,
}

#[derive(Debug)]
enum Part {
    Images(Images),
    Spec(Value),
}

impl Manifest {
    /// The kinds whose images are compared.
    pub const WORKLOADS: &[&str] =
        &["CronJob", "DaemonSet", "Deployment", "Job", "Pod", "ReplicaSet", "Rollout", "StatefulSet"];

    /// The live object must run the images of `object`, if that is a workload.
    pub fn add_images(&mut self, object: &Value, namespace: &str) {
        self.objects.extend(Images::of(object).map(|it| ((identity(object), namespace.to_owned()), Part::Images(it))));
    }

    /// The live object must have been given the spec of `object`, if that has one.
    pub fn add_spec(&mut self, object: &Value, namespace: &str) {
        let Some(spec) = object["spec"].as_object().cloned() else { return };
        self.objects.insert((identity(object), namespace.to_owned()), Part::Spec(spec.into()));
        self.has_specs = true;
    }

    pub fn is_empty(&self) -> bool {
        self.objects.is_empty()
    }

    /// Whether an object of this kind and name is compared, in any namespace.
    pub(crate) fn names(&self, api_version: &str, kind: &str, name: &str) -> bool {
        self.in_any_namespace(identity_of(api_version, kind, name)).is_some()
    }

    fn in_any_namespace(&self, identity: String) -> Option<&Part> {
        let first = (identity, String::new());
        self.objects.range(&first..).next().filter(|((found, _), _)| *found == first.0).map(|(_, part)| part)
    }

    fn find(&self, subject: &Subject) -> Option<&Part> {
        match text(&subject.metadata()["namespace"]) {
            // A manifest does not tell that a kind is cluster-scoped, so the object was given the default namespace.
            "" => self.in_any_namespace(identity(subject.object)),
            namespace => self.objects.get(&(identity(subject.object), namespace.to_owned())),
        }
    }

    fn difference(&self, subject: &Subject) -> Option<String> {
        match self.find(subject)? {
            Part::Images(_) if subject.options.rule == Some(OwnRule::Exists) => None,
            Part::Images(images) => images.difference(subject),
            Part::Spec(wanted) => spec::difference(subject, wanted),
        }
    }
}

fn identity(object: &Value) -> String {
    identity_of(text(&object["apiVersion"]), text(&object["kind"]), text(&object["metadata"]["name"]))
}

fn identity_of(api_version: &str, kind: &str, name: &str) -> String {
    [api_version.split_once('/').map_or("", |(group, _)| group), kind, name].join("/")
}

/// The manifest that a client-side apply last gave the object, or null.
fn last_applied(subject: &Subject) -> Value {
    serde_json::from_str(text(&subject.metadata()["annotations"][ownership::LAST_APPLIED])).unwrap_or_default()
}
