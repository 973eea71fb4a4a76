//! What the user asks to wait for: a manifest's objects, or types with names or a selector.

use std::sync::Arc;

use kube::core::{Selector, SelectorExt};
use readygate_api::{LabelSelector, Target};
use readygate_health::{Manifest, report};
use readygate_manifest::{Keep, Object};

use super::admits::{self, Candidate};
use super::args::SelectionArgs;
use crate::error::Error;
use crate::names::{TypedTarget, named, type_and_name, type_name};
use crate::overrides::OverrideArgs;
use crate::targets::{TargetList, Targets};
use crate::usage::UsageError;

#[derive(Default)]
pub struct Request {
    pub manifest: Vec<Target>,
    /// The images or the specs that those must have been given.
    pub desired: Option<Arc<Manifest>>,
    pub matches_spec: bool,
    pub candidates: Vec<Candidate>,
    /// The manifest holds a pipeline report.
    pub has_report: bool,
    /// The manifest holds nothing but Helm hooks, which are then the targets.
    pub has_only_hooks: bool,
    pub typed: Vec<TypedTarget>,
    /// The field selector of those.
    pub fields: Option<Arc<str>>,
    pub helm_releases: Vec<String>,
    pub warnings: Vec<String>,
    /// The exception flags that applied to one of the manifest's objects.
    pub used_flags: Vec<String>,
}

impl SelectionArgs {
    pub fn is_empty(&self) -> bool {
        !self.has_stored_objects() && self.admits.is_empty()
    }

    pub fn has_stored_objects(&self) -> bool {
        !self.objects.is_empty() || !self.helm_release.is_empty() || self.files.is_given() || self.gate.is_some()
    }

    pub fn request(&self, overrides: &OverrideArgs, namespace: &str) -> Result<Request, Error> {
        let mut request = match (!self.files.is_given(), self.objects.split_first()) {
            (true, _) if self.match_spec == Some(true) && self.helm_release.is_empty() => {
                return Err(UsageError::NothingToMatch.into());
            }
            (true, _) if self.files.recursive && self.admits.is_empty() => {
                return Err(UsageError::NeedsManifest("-R").into());
            }
            (true, None) if self.selector.is_some() => return Err(UsageError::NeedsType("-l").into()),
            (true, None) => self.refuse_flags_for_types().map(|()| Request::default())?,
            (true, Some((first, rest))) => {
                let mut typed = self.typed_targets(first, rest)?;
                typed.sort_by_key(|it| it.types.iter().any(|name| name.well_known().is_none()));
                Request { typed, fields: self.field_selector.as_deref().map(Arc::from), ..Request::default() }
            }
            (false, None) => self.manifest(overrides, namespace)?,
            (false, Some((first, _))) => return Err(UsageError::FilesAndTypes(first.clone()).into()),
        };
        if !self.admits.is_empty() {
            let (candidates, warnings) = admits::read(&self.admits, self.files.recursive)?;
            request.candidates = candidates;
            request.warnings.extend(warnings);
        }
        Ok(Request { helm_releases: self.helm_release.clone(), matches_spec: self.match_spec == Some(true), ..request })
    }

    fn manifest(&self, overrides: &OverrideArgs, namespace: &str) -> Result<Request, Error> {
        self.refuse_flags_for_types()?;
        let selector = self.selector.as_ref().map(Selector::from);
        let keep = match self.match_spec {
            Some(true) => Keep::Spec,
            Some(false) => Keep::Identity,
            None => Keep::SpecOf(Manifest::WORKLOADS),
        };
        let (mut list, mut is_any_selected) = (TargetList::new(overrides, Some(namespace), false), false);
        let mut desired = Manifest::default();
        let mut has_report = false;
        let mut warnings = self.files.read(keep, |object| {
            if selector.as_ref().is_none_or(|selector| selects(selector, &object)) {
                is_any_selected = true;
                has_report |= object.value["metadata"]["labels"][report::LABEL] == "true";
                list.add(&object);
                let namespace = object.namespace().unwrap_or(namespace);
                match self.match_spec {
                    Some(true) => desired.add_spec(&object.value, namespace),
                    Some(false) => {}
                    None => desired.add_images(&object.value, namespace),
                }
            }
        })?;
        if !is_any_selected {
            return Err(UsageError::NoneSelected.into());
        }
        let has_only_hooks = list.fall_back_on_hooks();
        let Targets { targets, warnings: more, used_flags } = list.finish()?;
        warnings.extend(more);
        if self.match_spec == Some(true) && desired.is_empty() && self.helm_release.is_empty() {
            warnings.push("--match-spec has no effect, since no object has a spec".to_owned());
        }
        Ok(Request {
            manifest: targets,
            desired: (!desired.is_empty()).then(|| Arc::new(desired)),
            has_report,
            has_only_hooks,
            warnings,
            used_flags,
            ..Request::default()
        })
    }

    fn typed_targets(&self, first: &str, rest: &[String]) -> Result<Vec<TypedTarget>, UsageError> {
        if rest.is_empty() && !first.contains('/') {
            let chooses_all = self.all || self.field_selector.is_some();
            let selector = self.selector.clone().or(chooses_all.then(LabelSelector::default));
            let target = Target {
                selector: Some(Box::new(selector.ok_or_else(|| UsageError::NoName(first.to_owned()))?)),
                namespace_selector: self.all_namespaces.then(Box::default),
                min_count: self.min_count,
                ..Target::default()
            };
            let types = first.split(',').map(type_name).collect::<Result<_, _>>()?;
            return Ok(vec![TypedTarget { types, target }]);
        }
        self.refuse_flags_for_types()?;
        if self.selector.is_some() {
            return Err(UsageError::NeedsType("-l"));
        }
        if first.contains('/') {
            return [first].into_iter().chain(rest.iter().map(String::as_str)).map(type_and_name).collect();
        }
        if let Some(word) = rest.iter().find(|word| word.contains('/')) {
            return Err(UsageError::Malformed(format!("{first} {word}")));
        }
        first.split(',').flat_map(|text| rest.iter().map(move |name| named(text, name))).collect()
    }

    fn refuse_flags_for_types(&self) -> Result<(), UsageError> {
        let flags = [
            ("--all", self.all),
            ("-A", self.all_namespaces),
            ("--min-count", self.min_count.is_some()),
            ("--field-selector", self.field_selector.is_some()),
        ];
        flags.into_iter().find(|(_, is_given)| *is_given).map_or(Ok(()), |(flag, _)| Err(UsageError::NeedsType(flag)))
    }
}

fn selects(selector: &Selector, object: &Object) -> bool {
    let labels = object.value["metadata"]["labels"].as_object().into_iter().flatten();
    let text = |value: &serde_json::Value| value.as_str().map_or_else(|| value.to_string(), str::to_owned);
    selector.matches(&labels.map(|(key, value)| (key.clone(), text(value))).collect())
}
