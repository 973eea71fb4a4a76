//! Compiles a `ReadinessGate`, or single targets in its form, to a plan.

use std::collections::{HashMap, HashSet};
use std::sync::{Arc, LazyLock};

use kube_core::Selector;
use readygate_api::{self as api, Preset, ReadinessGate, WhenSuspended};
use readygate_health::{Desired, Options, OwnRule};

use super::{Expectation, GateIdentity, KindRef, Namespaces, Objects, Pattern, Plan, Target, WhenKindMissing};
use crate::machine::{Resume, Timings};
use crate::source::key_of;

impl Plan {
    /// It goes on from the gate's status, if that is about this generation.
    pub fn from_gate(ReadinessGate { metadata, spec, status }: &ReadinessGate) -> Self {
        let mut plan = Self::new(metadata.namespace.as_deref().unwrap_or("default"));
        plan.timings = Timings::of(spec);
        plan.fail_on.clone_from(&spec.fail_on);
        plan.revision = spec.revision.clone().unwrap_or_default();

        let mut compiler = TargetCompiler::new(&plan);
        let mut stages = HashMap::new();
        plan.targets.reserve_exact(spec.targets.len());
        for target in &spec.targets {
            let stage = target.stage.as_ref().map_or(0, |name| {
                *stages.entry(name).or_insert_with(|| {
                    plan.stages.push(name.clone());
                    plan.stages.len() - 1
                })
            });
            plan.targets.push(Target { stage, ..compiler.compile(target) });
        }

        let generation = metadata.generation.unwrap_or_default();
        let stored = status.as_ref().filter(|status| status.observed_generation == generation);
        let targets = stored.iter().flat_map(|status| status.targets.iter().enumerate());
        plan.resume = stored.and_then(|status| Resume::of(status, &plan.timings));
        plan.gate = Some(GateIdentity {
            key: key_of(Some(&plan.namespace), metadata.name.as_deref().unwrap_or_default()),
            generation,
            account: spec.service_account_name.as_deref().map(Arc::from),
            finished_members: targets
                .clone()
                .flat_map(|(index, target)| target.finished_members.iter().map(move |job| (index, job.clone())))
                .collect(),
            finished_jobs: targets.filter_map(|(index, target)| Some((index, target.finished.clone()?))).collect(),
        });
        plan
    }
}

/// Compiles targets so that they share what they have in common.
pub struct TargetCompiler {
    namespace: Arc<str>,
    revision: String,
    desired: Option<Desired>,
    kinds: HashSet<Arc<[KindRef]>>,
    options: HashSet<Arc<Options>>,
}

impl TargetCompiler {
    pub fn new(plan: &Plan) -> Self {
        let (namespace, revision) = (plan.namespace.clone(), plan.revision.clone());
        let desired = plan.manifest.clone().map(Desired::Manifest);
        // Most targets set no option, and thousands of gates can share one copy.
        static USUAL: LazyLock<Arc<Options>> = LazyLock::new(Arc::default);
        Self { namespace, revision, desired, kinds: HashSet::new(), options: HashSet::from([USUAL.clone()]) }
    }

    /// The result is in the first stage.
    pub fn compile(&mut self, target: &api::Target) -> Target {
        let selector = |selector: &api::LabelSelector| Arc::new(Selector::from(selector));
        let min_count = if target.absent { 0 } else { target.min_count.unwrap_or(1) };
        let passes_without_kind = target.when_kind_missing.map_or(target.absent, |it| it == api::WhenKindMissing::Pass);
        Target {
            kinds: share(&mut self.kinds, [KindRef::exact(&target.api_version, &target.kind)].into()),
            namespaces: match (&target.namespace_selector, &target.namespace) {
                (Some(namespaces), _) => Namespaces::Selected(selector(namespaces)),
                (None, Some(namespace)) => Namespaces::One(namespace.as_str().into()),
                (None, None) => Namespaces::One(self.namespace.clone()),
            },
            objects: match &target.name {
                Some(name) => Objects::Named { name: name.as_str().into(), is_required: min_count > 0 },
                None => Objects::Selected(target.selector.as_deref().map(selector).unwrap_or_default()),
            },
            expectation: self.expectation(target).unwrap_or_else(Expectation::Invalid),
            fields: None,
            stage: 0,
            min_count,
            when_kind_missing: if passes_without_kind { WhenKindMissing::Pass } else { WhenKindMissing::Wait },
            exclude: (!target.exclude.is_empty()).then(|| target.exclude.iter().map(Pattern::from).collect()),
        }
    }

    /// The CRD refuses these mistakes, but a gate may have been stored under a looser one.
    fn expectation(&mut self, target: &api::Target) -> Result<Expectation, &'static str> {
        if target.name.is_some() == target.selector.is_some() {
            return Err("set exactly one of name and selector");
        }
        if target.absent {
            return Ok(Expectation::Absent { is_deep: false });
        }
        let rule = target.rule.as_ref().map(|rule| match (rule.preset, &rule.current) {
            (Some(Preset::Exists), None) => Ok(OwnRule::Exists),
            (Some(Preset::Kstatus), None) => Ok(OwnRule::Kstatus),
            (None, Some(current)) => Ok(OwnRule::Cel {
                current: current.clone(),
                failed: rule.failed.clone(),
                in_progress: rule.in_progress.clone(),
            }),
            _ => Err("set exactly one of rule.preset and rule.current"),
        });
        let require = target.require.as_deref().cloned().unwrap_or_default();
        let options = Options {
            rule: rule.transpose()?,
            require_conditions: require.conditions,
            require_expression: require.expression,
            require_matches: require.matches.map(Arc::new),
            desired: self.desired.clone(),
            revision: target.revision.clone(),
            gate_revision: self.revision.clone(),
            pass_suspended: target.when_suspended == WhenSuspended::Pass,
            ignore_observed_generation: target.ignore_observed_generation,
            ..Options::default()
        };
        let options = share(&mut self.options, Arc::new(options));
        Ok(Expectation::Ready { options, is_deep: target.deep, min_ready: target.min_ready })
    }
}

fn share<T: Eq + std::hash::Hash + ?Sized>(known: &mut HashSet<Arc<T>>, value: Arc<T>) -> Arc<T> {
    if let Some(shared) = known.get(&value) {
        return shared.clone();
    }
    known.insert(value.clone());
    value
}
