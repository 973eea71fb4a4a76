//! `--gate FILE`: compiles a gate's manifest to the plan that the operator would make of it.

use std::path::Path;

use jiff::Timestamp;
use readygate_api::{Mode, ReadinessGate, hazards};
use readygate_engine::Plan;
use readygate_health::{Criteria, Facts, Options, OwnRule, Rules, Verdict};
use readygate_manifest::{Input, Keep};
use serde::Deserialize;
use serde_json::{Value, json};

use super::args::ExpectationArgs;
use super::warnings::Warnings;
use crate::error::Error;
use crate::kinds::is_gate;
use crate::output::some_of;
use crate::overrides::OverrideArgs;
use crate::targets::{check_identity, check_namespace};

pub fn plan(
    path: &Path,
    flags: &ExpectationArgs,
    overrides: &OverrideArgs,
    namespace: &str,
    warnings: &mut Warnings,
) -> Result<Plan, Error> {
    let mut gates = Vec::new();
    let input = Input { paths: &[path.to_owned()], recursive: false, keep: Keep::Spec };
    let remarks = readygate_manifest::read(&input, |object| {
        if is_gate(object.api_version(), object.kind()) {
            gates.push(object);
        }
    })?;
    let mut gate = match gates.as_slice() {
        [gate] => read(&gate.value),
        [] => Err("it holds no ReadinessGate; for a manifest's own objects, give -f".to_owned()),
        several => {
            let names = some_of(several.iter().map(|gate| gate.name().unwrap_or_default().to_owned()));
            Err(format!("it holds several gates ({names}); give a file with one"))
        }
    }
    .map_err(|cause| Error::Gate { path: path.to_owned(), cause })?;

    gate.metadata.namespace.get_or_insert_with(|| namespace.to_owned());
    if let Some(revision) = &flags.revision {
        // `generate` copies the gate's revision to the targets that have one.
        let in_file = gate.spec.revision.replace(revision.clone());
        for target in gate.spec.targets.iter_mut().filter(|target| in_file.is_some() && target.revision == in_file) {
            target.revision = Some(revision.clone());
        }
    }
    gate.spec.fail_on.extend(flags.fail_on.iter().cloned());
    // A wait ends at the first opening, and a latched gate would stop reading before its objects were listed.
    gate.spec.mode = Mode::Continuous;
    remarks.into_iter().chain(hazards(&gate).iter().map(ToString::to_string)).for_each(|text| warnings.add(text));
    let mut plan = Plan::from_gate(&gate);
    plan.exceptions = overrides.exceptions();
    Ok(plan)
}

/// No API server sees the gate, so this refuses what one would, where that could change the answer.
fn read(manifest: &Value) -> Result<ReadinessGate, String> {
    let crd = readygate_api::crd();
    check(&manifest["spec"], &crd["spec"]["versions"][0]["schema"]["openAPIV3Schema"]["properties"]["spec"], "spec")?;
    let mut gate = ReadinessGate::deserialize(manifest).map_err(|error| error.to_string())?;
    gate.status = None;
    gate.metadata.namespace.take_if(|namespace| namespace.is_empty());
    gate.metadata.namespace.as_deref().map(check_namespace).transpose()?;
    if gate.spec.targets.is_empty() {
        return Err("spec.targets is empty".to_owned());
    }
    for (index, target) in gate.spec.targets.iter().enumerate() {
        check_identity(target).map_err(|cause| format!("spec.targets[{index}]: {cause}"))?;
    }
    Ok(gate)
}

/// Holds a value to the fields and the validation rules of its schema.
fn check(value: &Value, schema: &Value, path: &str) -> Result<(), String> {
    if let (Some(fields), Some(known)) = (value.as_object(), schema["properties"].as_object()) {
        for (name, field) in fields {
            let schema =
                known.get(name).ok_or_else(|| format!("a gate has no field {path}.{name}; check the spelling"))?;
            check(field, schema, &format!("{path}.{name}"))?;
        }
        // An empty `exclude` entry would leave out everything.
        if fields.is_empty() && schema["minProperties"] == 1 {
            return Err(format!("{path} is empty"));
        }
    }
    for (index, item) in value.as_array().into_iter().flatten().enumerate() {
        check(item, &schema["items"], &format!("{path}[{index}]"))?;
    }
    let mut validations = schema["x-kubernetes-validations"].as_array().into_iter().flatten();
    match validations.find(|validation| breaks(value, validation["rule"].as_str().unwrap_or_default())) {
        Some(broken) => Err(format!("{path}: {}", broken["message"].as_str().unwrap_or_default())),
        None => Ok(()),
    }
}

/// Runs one of the CRD's CEL rules as a health rule, on an object whose spec is `value`.
fn breaks(value: &Value, rule: &str) -> bool {
    let rule = rule.replace("self", "spec").replace("__namespace__", "namespace");
    let own = OwnRule::Cel { current: "true".to_owned(), failed: Some(format!("!({rule})")), in_progress: None };
    Criteria::compile(&Options { rule: Some(own), ..Options::default() }).is_ok_and(|criteria| {
        let judgement = Rules::without_catalog().judge(
            &json!({"spec": value}),
            &criteria,
            &Facts::default(),
            Timestamp::UNIX_EPOCH,
        );
        judgement.verdict == Verdict::Failed
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    fn refusal(targets: Value) -> Option<String> {
        let kind = json!({"apiVersion": "v1", "kind": "Pod"});
        let complete = |target: &Value| {
            kind.as_object()
                .unwrap()
                .iter()
                .chain(target.as_object().unwrap())
                .map(|(key, value)| (key.clone(), value.clone()))
                .collect()
        };
        let targets: Vec<Value> = targets.as_array().unwrap().iter().map(complete).collect();
        read(&json!({"metadata": {"name": "a"}, "spec": {"targets": targets}})).err()
    }

    #[test]
    fn a_gate_that_the_api_server_would_refuse_is_refused() {
        for (targets, said) in [
            (json!([]), "spec.targets is empty"),
            (json!([{"name": "a", "minRedy": 1}]), "no field spec.targets[0].minRedy"),
            (json!([{"selector": {"matchLabel": {}}}]), "no field spec.targets[0].selector.matchLabel"),
            (json!([{"selector": {}, "exclude": [{}]}]), "spec.targets[0].exclude[0] is empty"),
            (json!([{"name": "a", "selector": {}}]), "exactly one of name and selector"),
            (json!([{"name": "a", "namespace": "b", "namespaceSelector": {}}]), "at most one of namespace"),
            (json!([{"name": "a", "absent": true, "minCount": 1}]), "cannot be combined with minCount"),
            (json!([{"name": "a", "stage": "first"}, {"name": "b"}]), "either every target names a stage"),
            (json!([{"name": "a", "whenSuspended": "Skip"}]), "unknown variant"),
        ] {
            let refusal = refusal(targets.clone()).unwrap_or_default();
            assert!(refusal.contains(said), "{targets}: {refusal}");
        }
    }

    #[test]
    fn free_form_fields_take_any_name() {
        let target = json!({"selector": {"matchLabels": {"any": "x"}}, "require": {"matches": {"spec": {"any": 1}}}});
        assert_eq!(refusal(json!([target])), None);
    }
}
