//! Resolves a plan to selections on sources, and does so again whenever kinds, rights, namespaces or inventories change.
//!
//! Each time it walks the whole plan, with no I/O, over what is known so far. What is missing is looked up, and the
//! answer causes another walk. A selection that a walk asks for again stays as it is, with its records and clocks.
//!
//! | Module | Resolves |
//! |---|---|
//! | `targets` | A target or a member: its kind, namespaces and rule. **A new kind of target starts here** |
//! | `kinds` | The resources that serve its kind |
//! | `near_miss` | Whether a kind or a name that is not there was misspelt |
//! | `exceptions` | Whether it is left out, or judged differently |
//! | `rights` | Whether a gate may read it |
//! | `budget` | Whether a gate may take so much memory |
//! | `deep` | The members beneath an object |
//! | `revisions` | What a parent asks of its members: the target's revision, and their specs |
//! | `later_commits` | Whether the commit that an object is at descends from the wanted one |
//! | `helm`, `rollback` | A Helm release, from its records; and whether its upgrade was rolled back |
//! | `urls` | A URL, once the objects are ready |
//! | `gates` | Whether a gate that is a target can be believed |

mod budget;
mod deep;
mod exceptions;
mod gates;
mod helm;
mod kinds;
mod later_commits;
mod lookups;
mod near_miss;
mod obstacle;
mod query;
mod resolution;
mod revisions;
mod rights;
mod rollback;
mod targets;
mod urls;
mod walk;

use std::collections::HashMap;
use std::sync::Arc;

use futures::channel::mpsc::{UnboundedReceiver, UnboundedSender, unbounded};
use futures::future::{OptionFuture, select_all};
use futures::{FutureExt, StreamExt};
use readygate_api::{Finished, FinishedMember};
use readygate_health::{Rules, Verdict};
use tokio::sync::watch;
use tokio::time::{Instant, sleep_until, timeout_at};

use self::later_commits::LaterCommits;
use self::lookups::Lookups;
pub(crate) use self::obstacle::UnresolvedReason;
pub(crate) use self::resolution::{Placement, Position, Resolution, ResolvedSource, Unresolved};
use self::rollback::SeenUpgrades;
use self::walk::Walk;
use crate::budget::ReadAllowance;
use crate::members::Changes;
use crate::plan::{KindRef, Namespaces, Plan};
use crate::provider::{ClusterName, Provider, Tenant};
use crate::registry::{GateRegistry, Registered};
use crate::resource::Resource;
use crate::settings::Settings;
use crate::source::{FinishedJob, JobMemory, Key, SourceId, Update, key_of, split_key};

/// Keeps a gate's status small.
const MAX_FINISHED_MEMBERS: usize = 200;

pub(crate) struct Resolver {
    pub inputs: Inputs,
    memory: Memory,
    resolution: Resolution,
    updates: UnboundedReceiver<(SourceId, Update)>,
    rules: watch::Receiver<Option<Arc<Rules>>>,
    /// Set while the gate is past its budget.
    paused_until: Option<Instant>,
}

/// What a walk reads.
pub(crate) struct Inputs {
    pub plan: Arc<Plan>,
    pub provider: Arc<dyn Provider>,
    pub settings: Arc<Settings>,
    updates: UnboundedSender<(SourceId, Update)>,
    registered: Option<Registered>,
    tenant: Tenant,
    allowance: Option<ReadAllowance>,
    rules: Option<Arc<Rules>>,
}

/// What one walk leaves to the next.
struct Memory {
    lookups: Lookups,
    /// Those that the evaluation has not taken yet.
    changes: Changes,
    last_source: SourceId,
    are_urls_due: bool,
    deep: deep::Memory,
    /// By target and name.
    jobs: HashMap<(usize, Key), JobMemory>,
    /// Since when each inner gate's Ready has been waiting to be judged by this process.
    unjudged_gates: HashMap<Key, Instant>,
    upgrades: SeenUpgrades,
    later_commits: LaterCommits,
    /// In a wait for deletion, the resources that last served each kind.
    served_kinds: HashMap<(ClusterName, KindRef), Vec<Arc<Resource>>>,
    /// The rules of each other cluster that members have been followed into.
    other_rules: HashMap<ClusterName, watch::Receiver<Option<Arc<Rules>>>>,
}

impl Resolver {
    pub fn new(
        plan: Arc<Plan>,
        provider: Arc<dyn Provider>,
        settings: Arc<Settings>,
        registry: &Arc<GateRegistry>,
    ) -> Self {
        let has_expression = plan.targets.iter().any(|target| target.expectation.has_expression());
        let memory = Memory {
            lookups: Lookups::new(provider.clone()),
            changes: Changes { has_new_input: true, ..Changes::default() },
            last_source: 0,
            are_urls_due: false,
            deep: deep::Memory::default(),
            jobs: stored_jobs(&plan),
            later_commits: LaterCommits::default(),
            upgrades: SeenUpgrades::new(&plan),
            unjudged_gates: HashMap::new(),
            served_kinds: HashMap::new(),
            other_rules: HashMap::new(),
        };
        let ((sender, updates), rules) = (unbounded(), provider.rules());
        let inputs = Inputs {
            tenant: (has_expression && plan.gate.is_some()).then(|| plan.namespace.clone()),
            registered: plan.gate.as_ref().map(|gate| registry.register(gate.key.clone(), gate.generation)),
            allowance: settings.budget.filter(|_| plan.gate.is_some()).map(ReadAllowance::new),
            rules: None,
            plan,
            provider,
            settings,
            updates: sender,
        };
        Self { inputs, memory, resolution: Resolution::default(), updates, rules, paused_until: None }
    }

    pub fn resolution(&self) -> &Resolution {
        &self.resolution
    }

    pub fn registered(&self) -> Option<&Registered> {
        self.inputs.registered.as_ref()
    }

    /// The rules that the last walk went by.
    pub fn rules(&self) -> Option<Arc<Rules>> {
        self.inputs.rules.clone()
    }

    /// Applies the updates that have arrived, and walks the plan again if anything that it depends on has changed.
    pub fn update(&mut self) -> Changes {
        self.receive_queued();
        for rules in self.memory.other_rules.values_mut().chain([&mut self.rules]) {
            self.memory.changes.has_new_input |= rules.borrow_and_update().has_changed();
        }
        self.memory.changes.has_new_input |= self.registered().is_some_and(|it| it.changed().now_or_never().is_some());
        let mut changes = std::mem::take(&mut self.memory.changes);
        changes.is_interrupted |= self.enforce_budget();
        // A walk can derive a release, whose members the next walk resolves.
        let mut needs_walk = changes.has_new_input && self.paused_until.is_none();
        while needs_walk {
            self.walk();
            changes.is_interrupted |= self.enforce_budget();
            needs_walk = self.memory.changes.has_new_input && self.paused_until.is_none();
            changes.add(std::mem::take(&mut self.memory.changes));
        }
        changes
    }

    /// Returns when `update` has something to report. Cancel-safe.
    pub async fn changed(&mut self) {
        // Past its budget it has no sources and no lookups to wait for.
        if let Some(until) = self.paused_until {
            sleep_until(until).await;
            (self.paused_until, self.memory.changes.has_new_input) = (None, true);
        }
        while !self.memory.changes.is_any() {
            let registry_changed = OptionFuture::from(self.inputs.registered.as_ref().map(Registered::changed));
            let all_rules = self.memory.other_rules.values_mut().chain([&mut self.rules]);
            let rules_changed = select_all(all_rules.map(|rules| rules.changed().boxed())).map(|(changed, ..)| changed);
            tokio::select! {
                Some(update) = self.updates.next() => {
                    self.receive(update);
                    self.receive_queued();
                    continue;
                }
                () = self.memory.lookups.changed() => {}
                Ok(()) = rules_changed => {}
                Some(()) = registry_changed => {}
            }
            self.memory.changes.has_new_input = true;
        }
    }

    /// Lookups make progress only while they are polled, so a pause must not stop that. Cancel-safe.
    pub async fn look_up_until(&mut self, due: Instant) {
        while Instant::now() < due && timeout_at(due, self.memory.lookups.changed()).await.is_ok() {
            self.memory.changes.has_new_input = true;
        }
    }

    /// Starts a new interval for each selection's worst counts.
    pub fn reset_worst_counts(&mut self) {
        self.resolution.sources.iter_mut().for_each(|resolved| resolved.members.reset_worst());
    }

    /// The gate is open, so whatever is unready now is a spare under `minReady`.
    pub fn mark_spares(&mut self) {
        self.resolution.sources.iter_mut().for_each(|resolved| resolved.members.mark_spares());
    }

    fn receive_queued(&mut self) {
        while let Some(Some(update)) = self.updates.next().now_or_never() {
            self.receive(update);
        }
    }

    /// An update from a source that has since been dropped is ignored.
    fn receive(&mut self, (id, update): (SourceId, Update)) {
        let sources = &mut self.resolution.sources;
        let index = sources.binary_search_by_key(&id, |resolved| resolved.id);
        if let Some(resolved) = index.ok().and_then(|index| sources.get_mut(index)) {
            let members = &mut resolved.members;
            members.apply(update);
            self.memory.changes.add(members.take_changes());
        }
    }

    fn walk(&mut self) {
        self.inputs.rules = self.rules.borrow_and_update().clone();
        let previous = std::mem::take(&mut self.resolution).sources;
        let resolution = Walk::new(&self.inputs, &mut self.memory, previous).run();
        tracing::trace!(sources = resolution.sources.len(), unresolved = resolution.unresolved.len(), "resolved");
        self.resolution = resolution;
    }

    /// How the Job that a target names has ended. A target in several namespaces has no one Job to record.
    pub fn finished_job(&self, target: usize) -> Option<Finished> {
        let job = self.memory.jobs.get(&(target, job_key(&self.inputs.plan, target)?))?.get()?;
        Some(Finished { uid: job.uid, verdict: job.judgement.verdict.to_string() })
    }

    /// How the Jobs beneath each target have ended.
    pub fn finished_members(&self) -> Vec<(usize, FinishedMember)> {
        let plan = &self.inputs.plan;
        let is_member = |(target, _): &(usize, Key)| {
            let is_job = |kind: &KindRef| kind.shown().1 == "Job";
            plan.targets.get(*target).is_some_and(|it| it.is_deep() && !it.kinds.iter().any(is_job))
        };
        let jobs = self.memory.jobs.iter().filter(|(place, _)| is_member(place));
        let mut jobs: Vec<_> = jobs.filter_map(|(place, memory)| Some((place, memory.get()?))).collect();
        jobs.sort_unstable_by_key(|(place, _)| *place);
        let stored = |((target, key), job): (&(usize, Key), FinishedJob)| {
            let (namespace, name) = split_key(key);
            let (namespace, name) = (namespace.unwrap_or_default().to_owned(), name.to_owned());
            (*target, FinishedMember { namespace, name, uid: job.uid, verdict: job.judgement.verdict.to_string() })
        };
        jobs.into_iter().take(MAX_FINISHED_MEMBERS).map(stored).collect()
    }

    /// Lets go of all sources and lookups, as for a latched gate.
    pub fn stop(&mut self) {
        self.resolution = Resolution::default();
        self.memory.lookups = Lookups::new(self.inputs.provider.clone());
        if let Some(registered) = &mut self.inputs.registered {
            registered.set_waits_on(Vec::new());
            registered.set_size(0);
        }
    }
}

fn job_key(plan: &Plan, target: usize) -> Option<Key> {
    let target = plan.targets.get(target)?;
    let Namespaces::One(namespace) = &target.namespaces else { return None };
    Some(key_of(Some(namespace), target.objects.name()?))
}

fn stored_jobs(plan: &Plan) -> HashMap<(usize, Key), JobMemory> {
    let Some(gate) = &plan.gate else { return HashMap::new() };
    let memory = |uid: &String, verdict: &String| {
        let verdict = if verdict == Verdict::Ready.as_str() { Verdict::Ready } else { Verdict::Failed };
        JobMemory::of(FinishedJob::removed(uid.clone(), verdict))
    };
    let named = gate.finished_jobs.iter().filter_map(|(target, Finished { uid, verdict })| {
        Some(((*target, job_key(plan, *target)?), memory(uid, verdict)))
    });
    let members = gate.finished_members.iter().map(|(target, FinishedMember { namespace, name, uid, verdict })| {
        ((*target, key_of(Some(namespace), name)), memory(uid, verdict))
    });
    named.chain(members).collect()
}
