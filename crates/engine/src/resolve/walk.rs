//! One walk over a plan, breadth first, and the bookkeeping of the sources that it selects from.

use std::collections::{BTreeMap, HashMap, HashSet, VecDeque};
use std::sync::Arc;

use futures::FutureExt;
use readygate_health::{Binding, Judgement, Rules};
use tokio::time::Instant;

use super::obstacle::Obstacle;
use super::resolution::{Placement, Position, Resolution, ResolvedSource, Unresolved};
use super::{Inputs, MAX_FINISHED_MEMBERS, Memory, deep};
use crate::budget::SOURCE_BYTES;
use crate::members::{Members, Record, SelectionState};
use crate::object::{Kind, ObjectId};
use crate::plan::{Expectation, Plan};
use crate::provider::{ClusterName, provider_of};
use crate::resource::Resource;
use crate::snapshot::{Misuse, Notice};
use crate::source::{JobMemory, Key, Selection, Slot, SourceId, SourceKey, SourceTask, Supply, Update, Updates};

/// One selection in one of the walk's sources.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct Handle {
    pub source: usize,
    pub slot: Slot,
}

/// Within one of these, an object that is reached twice counts once.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Tree {
    /// The targets of one stage that all ask the same of an object.
    Stage(usize),
    /// Those of them that are not deep, and so cannot stand in for a member.
    ShallowStage(usize),
    Target(usize),
    /// One of the objects that a `minReady` counts.
    Root(u32),
}

/// A selection whose objects may have members, or be gates.
pub(super) struct Parent {
    pub handle: Handle,
    pub position: Position,
    pub tree: Tree,
    pub depth: usize,
}

type Overrides = HashMap<(Slot, Key), Arc<Judgement>>;

pub(super) struct Walk<'a> {
    pub inputs: &'a Inputs,
    pub plan: &'a Plan,
    pub memory: &'a mut Memory,
    pub out: Resolution,
    /// Parallel to `out.sources`.
    overrides: Vec<Overrides>,
    source_indexes: HashMap<(ClusterName, SourceKey), usize>,
    pub parents: VecDeque<Parent>,
    /// By tree, group and kind, and key. `None` for an object that has no selection.
    pub reached: HashMap<(Tree, GroupKind, Key), Option<Handle>>,
    /// The selectors of inventories that have been placed.
    pub member_selectors: HashSet<(Tree, Handle)>,
    /// The kinds resolved so far for each target that has several types, two of which can name one kind.
    pub resolved_kinds: HashSet<(usize, GroupKind)>,
    /// The kinds that a wait for deletion has seen served, and that no longer are.
    pub removed_kinds: HashSet<(ClusterName, Arc<Resource>)>,
    /// The `minReady` targets with an unready object, whose members are not followed while that lasts.
    pub targets_cut_short: HashSet<usize>,
    pub deep: deep::Findings,
    /// Member Jobs whose Events show that they completed.
    pub recalled_jobs: Vec<((usize, Key), JobMemory)>,
    /// They may have been removed or made again, so discovery is asked again.
    pub kinds_in_doubt: Vec<Arc<Resource>>,
    pub namespaces_reviewed: HashMap<Arc<Resource>, HashSet<Arc<str>>>,
    pub used_exceptions: HashSet<usize>,
    /// For each exception that demands more, an object that it fits but for a typo.
    pub near_exceptions: BTreeMap<usize, String>,
    pub could_take_revision: bool,
    /// The sources that each tree's revision binds.
    pub bindings: HashMap<Tree, Arc<Binding>>,
    /// Each gate that is waited on, and where it stands.
    pub waits_on: Vec<(Key, Position)>,
    pub unjudged_gates: HashMap<Key, Instant>,
}

/// A hash of a cluster, an API group and a kind: one object can be named at several versions.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct GroupKind(u64);

impl GroupKind {
    pub fn of(cluster: Option<&str>, group: &str, kind: &str) -> Self {
        use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};
        Self(BuildHasherDefault::<DefaultHasher>::default().hash_one((cluster, group, kind)))
    }
}

impl<'a> Walk<'a> {
    pub fn new(inputs: &'a Inputs, memory: &'a mut Memory, mut sources: Vec<ResolvedSource>) -> Self {
        let mut kinds_in_doubt = Vec::new();
        for resolved in &mut sources {
            resolved.placements.clear();
            if std::mem::take(&mut resolved.members.is_kind_in_doubt) {
                kinds_in_doubt.push(resolved.key.resource.clone());
            }
        }
        Self {
            inputs,
            plan: &inputs.plan,
            memory,
            kinds_in_doubt,
            overrides: vec![Overrides::new(); sources.len()],
            source_indexes: sources
                .iter()
                .enumerate()
                .map(|(index, source)| ((source.kind.cluster.clone(), source.key.clone()), index))
                .collect(),
            out: Resolution { size: sources.len() * SOURCE_BYTES, sources, ..Resolution::default() },
            parents: VecDeque::new(),
            reached: HashMap::new(),
            member_selectors: HashSet::new(),
            resolved_kinds: HashSet::new(),
            removed_kinds: HashSet::new(),
            targets_cut_short: HashSet::new(),
            deep: deep::Findings::default(),
            recalled_jobs: Vec::new(),
            namespaces_reviewed: HashMap::new(),
            used_exceptions: HashSet::new(),
            near_exceptions: BTreeMap::new(),
            could_take_revision: false,
            bindings: HashMap::new(),
            waits_on: Vec::new(),
            unjudged_gates: HashMap::new(),
        }
    }

    pub fn run(mut self) -> Resolution {
        self.memory.lookups.begin_walk();
        self.accept_later_commits();
        self.resolve_targets();
        self.expand_parents();
        self.ask_about_other_commits();
        self.find_cycle();
        self.memory.lookups.end_walk();
        self.memory.unjudged_gates = std::mem::take(&mut self.unjudged_gates);
        self.check_arguments();
        if self.is_past_budget() {
            return self.out;
        }

        let mut overrides = std::mem::take(&mut self.overrides).into_iter();
        self.out.sources.retain_mut(|resolved| {
            let members = &mut resolved.members;
            let is_used = members.drop_unselected() > 0;
            members.set_overrides(overrides.next().unwrap_or_default());
            self.memory.changes.add(members.take_changes());
            if let (Some(selections), Some(task)) = (members.take_changed_selections(), &resolved.task) {
                task.select(selections);
            }
            resolved.placements.shrink_to_fit();
            is_used
        });
        self.out.sources.shrink_to_fit();
        self.update_job_memories();
        self.out
    }

    fn update_job_memories(&mut self) {
        // While some part is unresolved or unread, a Job that has no selection may only be out of reach.
        let is_read = |resolved: &ResolvedSource| resolved.members.selections().iter().all(|it| it.is_known);
        if !self.memory.jobs.is_empty() && self.out.unresolved.is_empty() && self.out.sources.iter().all(is_read) {
            let has_room = self.memory.jobs.len() <= MAX_FINISHED_MEMBERS;
            let may_return = |target: &usize| has_room && self.targets_cut_short.contains(target);
            self.memory.jobs.retain(|(target, _), job| job.is_selected() || may_return(target));
        }
        self.memory.changes.has_new_input |= !self.recalled_jobs.is_empty();
        self.memory.jobs.extend(self.recalled_jobs.drain(..));
    }

    /// The resolver discards such a walk's result.
    pub fn is_past_budget(&self) -> bool {
        self.inputs.registered.is_some()
            && self.inputs.settings.budget.is_some_and(|budget| self.out.size > budget.gate)
    }

    /// The cluster that selections and lookups are made in.
    pub fn cluster(&self) -> ClusterName {
        self.memory.lookups.cluster.clone()
    }

    /// That cluster's rules. Until another cluster's have been read, these are the targets' cluster's.
    pub fn rules(&self) -> Option<Arc<Rules>> {
        let other = self.memory.other_rules.get(&self.memory.lookups.cluster).and_then(|rules| rules.borrow().clone());
        other.or_else(|| self.inputs.rules.clone())
    }

    pub fn enter(&mut self, cluster: ClusterName) {
        self.memory.lookups.cluster = cluster;
    }

    /// Where the end of one of a target's Jobs is remembered.
    pub fn job_place(&self, target: usize, key: &Key) -> (usize, Key) {
        (target, self.cluster().map_or_else(|| key.clone(), |cluster| format!("{key} in {cluster}").into()))
    }

    /// Keeps a selection on its source. It counts for nothing until it is placed.
    pub fn select(&mut self, key: SourceKey, selection: Selection) -> Handle {
        let is_removed = self.removed_kinds.contains(&(self.cluster(), key.resource.clone()));
        let key = if is_removed { SourceKey { supply: Supply::Derived, ..key } } else { key };
        let index = *self.source_indexes.entry((self.cluster(), key)).or_insert_with_key(|(cluster, key)| {
            self.memory.last_source += 1;
            self.out.size += SOURCE_BYTES;
            self.out.sources.push(self.inputs.start_source(self.memory.last_source, cluster, key));
            self.overrides.push(Overrides::new());
            self.out.sources.len() - 1
        });
        let selection = Selection { allowance: self.inputs.allowance.clone(), ..selection };
        let members = &mut self.out.sources[index].members;
        let slot = members.select(selection);
        if is_removed && members.selection(slot).is_some_and(|state| !state.is_known) {
            members.apply(Update::poll(slot, Vec::new(), Instant::now()));
        }
        Handle { source: index, slot }
    }

    pub fn place(&mut self, Handle { source, slot }: Handle, position: &Position, is_required: bool) {
        let resolved = &mut self.out.sources[source];
        if !position.is_hidden {
            resolved.placements.push(Placement { slot, position: position.clone(), is_required });
        }
        if !position.is_provisional {
            resolved.members.count_failures(slot);
        }
    }

    pub fn source(&self, handle: Handle) -> &ResolvedSource {
        &self.out.sources[handle.source]
    }

    pub fn state(&self, handle: Handle) -> Option<&SelectionState> {
        self.source(handle).members.selection(handle.slot)
    }

    pub fn record(&self, handle: Handle, key: &Key) -> Option<&Record> {
        self.source(handle).members.record(handle.slot, key)
    }

    pub fn records(&self, handle: Handle) -> impl Iterator<Item = (&Key, &Record)> {
        self.source(handle).members.records(handle.slot)
    }

    pub fn id(&self, handle: Handle, key: &Key) -> ObjectId {
        self.source(handle).object_id(key)
    }

    /// The object counts as this, whatever its own rule says.
    pub fn override_verdict(&mut self, handle: Handle, key: &Key, verdict_override: Arc<Judgement>) {
        self.overrides[handle.source].insert((handle.slot, key.clone()), verdict_override);
    }

    /// For a part that is no object of its own.
    pub fn add_unresolved(&mut self, position: &Position, id: ObjectId, obstacle: Obstacle) {
        let id = id.in_cluster(&self.cluster());
        self.out.unresolved.push(Unresolved { position: position.clone(), id, obstacle, is_object: false });
    }

    pub fn notice(&mut self, notice: Notice) {
        if !self.out.notices.contains(&notice) {
            self.out.notices.push(notice);
        }
    }

    /// What only a user's arguments can get wrong.
    fn check_arguments(&mut self) {
        // A gate has exceptions only where a user evaluates its manifest.
        if self.plan.gate.is_some() && self.plan.exceptions.is_empty() {
            return;
        }
        let is_empty = self.out.unresolved.is_empty() && self.out.sources.iter().all(|it| it.placements.is_empty());
        if is_empty {
            self.out.misuse.get_or_insert(Misuse::AllSkipped);
        } else if self.plan.gate.is_none() && !self.plan.revision.is_empty() && !self.could_take_revision {
            self.out.misuse.get_or_insert(Misuse::RevisionUnchecked);
        }
        let misspelt = self.near_exceptions.iter().find(|(index, _)| !self.used_exceptions.contains(index));
        self.out.misuse_once_ready = misspelt.map(|(index, meant)| Misuse::ExceptionMisspelt(*index, meant.clone()));
        let unused = (0..self.plan.exceptions.len()).filter(|index| !self.used_exceptions.contains(index));
        self.out.notices.extend(unused.map(Notice::UnusedException));
    }
}

impl Inputs {
    fn start_source(&self, id: SourceId, cluster: &ClusterName, key: &SourceKey) -> ResolvedSource {
        let run = |requests, updates| match key.supply {
            Supply::Url(target) if let Expectation::Answers(url) = &self.plan.targets[target].expectation => {
                crate::url::run(url.clone(), requests, updates).boxed()
            }
            _ => provider_of(&self.provider, cluster).source(key.clone(), self.tenant.clone(), requests, updates),
        };
        let (task, members) = match key.supply {
            Supply::Derived => (None, Members::default()),
            _ => (Some(SourceTask::start(Updates { source: id, sender: self.updates.clone() }, run)), Members::new()),
        };
        let kind = Kind::new(&key.resource.api.api_version, &key.resource.api.kind, cluster.clone());
        ResolvedSource { id, key: key.clone(), kind, task, members, placements: Vec::new() }
    }
}
