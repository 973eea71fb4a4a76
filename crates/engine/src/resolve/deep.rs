//! Follows inventories: each object of a deep target may name members, which may name members in turn.

mod destination;
mod early;
mod existence;
mod jobs;
mod optional;
mod owners;
mod serving;
mod teardown;

use std::borrow::Cow;
use std::collections::{BTreeSet, HashMap, HashSet};
use std::sync::{Arc, LazyLock};

use kube_core::Selector;
use readygate_api::{LabelSelector, Reason};
use readygate_health::{Destination, Inventory, Member, MemberChoice, Options, OwnRule, Role, ServicePort};
use serde::Deserialize;

use self::optional::Unread;
use super::obstacle::Obstacle;
use super::query::{Choice, Query};
use super::resolution::Position;
use super::walk::{GroupKind, Handle, Parent, Tree, Walk};
use crate::discovery::group_of;
use crate::object::{ObjectId, ObjectState};
use crate::plan::{Expectation, KindRef, Namespaces, Pattern};
use crate::provider::ClusterName;
use crate::source::{Check, Key, ObjectSelector, Related, split_key};

/// How many levels there may be beneath a target.
const MAX_DEPTH: usize = 8;
/// For one target of a wait, and for a gate as a whole.
const MAX_MEMBERS: usize = 20_000;

static EXISTS: LazyLock<Expectation> =
    LazyLock::new(|| ready(true, Options { rule: Some(OwnRule::Exists), ..Options::default() }));
static GONE: Expectation = Expectation::Absent { is_deep: true };

/// A cluster, and one of its namespaces or all of them.
type Place = (ClusterName, Option<Arc<str>>);

/// What one walk has found beneath the targets so far.
#[derive(Default)]
pub(super) struct Findings {
    /// By target, or under `None` for a gate.
    member_counts: HashMap<Option<usize>, usize>,
    next_root: u32,
    not_read: HashMap<(Tree, GroupKind, Key), ObjectState>,
    /// The names of the pipeline reports in each namespace.
    reports: HashMap<(Tree, Place), HashSet<String>>,
    /// By what the target excludes, and the place.
    kinds_beneath: HashMap<(Vec<Pattern>, Place), owners::KindsBeneath>,
    served_services: HashSet<(Handle, Key, Vec<ServicePort>, Tree)>,
    local_destinations: HashSet<(ObjectId, Destination)>,
    /// By Helm release, the unfinished hooks of the upgrade that it has rolled back.
    pub undone_hooks: HashMap<(Handle, Key), Vec<Member>>,
}

/// What one walk leaves to the next.
#[derive(Default)]
pub(super) struct Memory {
    /// The parents whose destination has proved to be their own cluster.
    local_destinations: HashSet<(ObjectId, Destination)>,
    inventories: teardown::SeenInventories,
    /// In a teardown, all the kinds that were ever found beneath each controller.
    kinds_seen: owners::KindsBeneath,
    /// The Jobs that have been seen running in a Namespace that is a target.
    running_jobs: BTreeSet<Key>,
}

/// A parent's members, and where they stand.
struct Family<'a> {
    /// The parent.
    id: ObjectId,
    is_ready: bool,
    inventory: &'a Inventory,
    position: Position,
    tree: Tree,
    depth: usize,
    expectation: Expectation,
}

impl Walk<'_> {
    /// An object that is reached twice keeps its first position. So parents that are still applying come last: a
    /// failure counts if any parent of it has applied.
    pub(super) fn expand_parents(&mut self) {
        let mut still_applying = Vec::new();
        while !self.parents.is_empty() || !still_applying.is_empty() {
            // All of one level is marked as reached before any of it is expanded, so that a selected child counts once.
            let mut level = Vec::new();
            for parent in std::mem::take(&mut self.parents).into_iter().map(Arc::new) {
                let related = match self.is_teardown(&parent.position) {
                    true => self.inventories_seen(parent.handle),
                    false => self.related_of(&parent),
                };
                self.bind_sources(&parent, &related);
                for (key, related) in related {
                    let is_applying = !self.is_teardown(&parent.position)
                        && matches!(&*related, Related::Inventory { inventory, .. } if !inventory.is_applied);
                    let queue =
                        if is_applying || parent.position.is_provisional { &mut still_applying } else { &mut level };
                    queue.push((parent.clone(), key, related));
                }
            }
            if level.is_empty() {
                level = std::mem::take(&mut still_applying);
                level.sort_by_cached_key(|(.., related)| !awaits_a_member(related));
            }
            for (parent, key, related) in level {
                self.enter(self.source(parent.handle).kind.cluster.clone());
                match &*related {
                    Related::Gate(claim) => self.verify_gate(&parent, &key, claim),
                    Related::Inventory { inventory, is_parent_ready } => {
                        let mut inventory = Cow::Borrowed(inventory);
                        if let Some(hooks) = self.deep.undone_hooks.remove(&(parent.handle, key.clone())) {
                            inventory.to_mut().members.extend(hooks);
                        }
                        self.expand(&parent, &key, &inventory, *is_parent_ready);
                    }
                    Related::HelmRecord { .. } | Related::Owner { .. } => {}
                }
            }
        }
        self.enter(None);
        let Findings { not_read, local_destinations, .. } = std::mem::take(&mut self.deep);
        let unread = not_read.into_iter().filter(|(identity, _)| !self.reached.contains_key(identity));
        self.out.not_read = unread.map(|(_, object)| object).collect();
        self.memory.deep.local_destinations = local_destinations;
    }

    pub(super) fn is_teardown(&self, position: &Position) -> bool {
        self.plan.targets.get(position.target).is_some_and(|it| matches!(it.expectation, Expectation::Absent { .. }))
    }

    /// What the selection's objects say of others. It also marks those objects as reached.
    fn related_of(&mut self, &Parent { handle, tree, depth, .. }: &Parent) -> Vec<(Key, Arc<Related>)> {
        let resolved = self.source(handle);
        let kind = GroupKind::of(
            resolved.kind.cluster.as_deref(),
            &resolved.key.resource.api.group,
            &resolved.key.resource.api.kind,
        );
        let Some(state) = self.state(handle).filter(|state| state.is_known) else {
            return Vec::new();
        };
        // A member that only has to exist must not stand in for one that has to be ready.
        let stands_in = matches!(
            state.selection.check,
            Check::Rules { is_deep: true, has_own_rule, .. } if depth == 0 || !has_own_rule
        );
        let records = self.records(handle);
        let related: Vec<_> =
            records.filter_map(|(key, it)| Some((key.clone(), it.observation.related.clone()?))).collect();
        for (key, _) in related.iter().filter(|_| stands_in) {
            self.reached.entry((tree, kind, key.clone())).or_insert(Some(handle));
        }
        related
    }

    fn expand(&mut self, parent: &Parent, key: &Key, inventory: &Inventory, is_ready: bool) {
        let id = self.id(parent.handle, key);
        let (mut position, mut tree) = (parent.position.clone(), parent.tree);
        let kind = GroupKind::of(id.cluster(), group_of(id.api_version()), id.kind());
        let first_reached_by = self.reached.get(&(tree, kind, key.clone())).copied().flatten();
        let is_namespace = inventory.members.first().is_some_and(|member| member.role == Role::Content);
        if parent.depth > 0 && (is_namespace || first_reached_by.is_some_and(|handle| handle != parent.handle)) {
            return;
        }
        if parent.depth == 0 {
            if inventory.needs_endpoint {
                self.require_endpoint(parent.handle, key, inventory.ports.clone(), &position, tree);
            }
            if self.plan.targets.get(position.target).is_some_and(|target| target.expectation.min_ready().is_some()) {
                // Under minReady an object that is not ready does not count, whatever is beneath it.
                if !is_ready {
                    self.targets_cut_short.insert(position.target);
                    return;
                }
                self.deep.next_root += 1;
                position.root = Some(self.deep.next_root);
                tree = Tree::Root(self.deep.next_root);
                self.reached.insert((tree, kind, key.clone()), Some(parent.handle));
            }
        }
        if inventory.members.is_empty() {
            return;
        }
        position.via = position.via.then(id.clone());
        let expectation = if self.is_teardown(&position) {
            position.is_optional = true;
            position.is_hidden |= is_ready;
            GONE.clone()
        } else {
            ready(
                self.is_deep(parent),
                Options {
                    gate_revision: self.plan.revision.clone(),
                    is_argo_cd_resource: inventory.members.first().is_some_and(|member| member.role == Role::Synced),
                    ..Options::default()
                },
            )
        };
        let (members, depth) = (&inventory.members, parent.depth + 1);
        let mut family = Family { id, is_ready, inventory, position, tree, depth, expectation };
        let other_cluster = inventory.destination.as_ref().and_then(|destination| self.cluster_of(destination));
        if let (Some(destination), None) = (&inventory.destination, &other_cluster) {
            if !self.is_here(&family, destination) {
                return;
            }
            family.position.is_optional = true;
        }
        if self.is_past_a_limit(parent, &family) {
            return;
        }
        if other_cluster.is_some() {
            self.enter(other_cluster);
        }
        // Selectors go first, so that an object that is also named counts once.
        let is_named = |member: &&Member| matches!(member.choice, MemberChoice::Name(_));
        for member in members.iter().filter(|member| !is_named(member)).chain(members.iter().filter(is_named)) {
            if self.is_own_gate(member) {
                self.hint_at_deadlock(parent, &family.id);
            } else {
                self.resolve_member(parent, &family, member);
            }
        }
    }

    fn resolve_member(&mut self, parent: &Parent, family: &Family<'_>, member: &Member) {
        let kind = KindRef::exact(&member.api_version, &member.kind);
        let is_teardown = self.is_teardown(&family.position);
        let is_required = !is_teardown && !matches!(member.role, Role::IfPresent | Role::Hook | Role::Polled(_));
        let Some(choice) = self.choice_of(member, is_required, &family.position) else { return };
        let own = match (&member.role, self.expectation_of_polled(parent, family, member)) {
            (Role::Polled(_), None) => return,
            (_, polled) => {
                polled.or_else(|| self.expectation_of(parent, family.inventory, member, &family.expectation))
            }
        };
        let mut query = self.member_query(family, member, &kind, choice);
        query.expectation = own.as_ref().unwrap_or(query.expectation);
        let is_applied = family.inventory.is_applied || member.is_awaited || is_teardown;
        query.position.is_provisional |= !is_applied || member.role == Role::Hook;
        query.position.is_optional |= matches!(member.role, Role::Hook | Role::Content)
            || self.is_only_proof(parent, family, member)
            || self.only_compares(parent, family.inventory);
        if self.has_no_readiness(member) && !family.inventory.has_spec_for(member) {
            if !is_teardown {
                return self.require_existence(&query, &member.role, family.is_ready);
            }
            query.is_metadata_enough = true;
        }
        if member.role == Role::Content && member.kind == "Job" {
            return self.resolve_running_jobs(&query);
        }
        if query.position.is_optional {
            match self.readable(&query) {
                Ok(_) => {}
                Err(Unread::NotServed(_)) if query.is_required() => {}
                Err(unread) => {
                    self.fall_back(parent, family, &unread);
                    return self.note_refusal(&unread);
                }
            }
        }
        for handle in self.resolve(&query) {
            if query.name().is_none() && !is_teardown {
                self.related_of(&Parent {
                    handle,
                    position: Position::default(),
                    tree: query.tree,
                    depth: query.depth,
                });
            }
            if let Role::Backend(port) = &member.role {
                self.require_endpoints(handle, &query, port.as_ref());
            }
            if family.is_ready && query.is_required() && member.kind == "Job" {
                self.recall_job(handle, &query);
            }
        }
        // Once for the three kinds of workload that a custom resource asks for.
        if let (MemberChoice::ControlledBy(uid), "Deployment") = (&member.choice, member.kind.as_str())
            && self.is_deep(parent)
        {
            self.follow_owners(&query, uid);
        }
    }

    fn member_query<'q>(
        &self,
        family: &'q Family<'_>,
        member: &Member,
        kind: &'q KindRef,
        choice: Choice<'q>,
    ) -> Query<'q> {
        Query {
            position: family.position.clone(),
            tree: family.tree,
            depth: family.depth,
            kind,
            namespaces: match (&member.namespace, &member.choice) {
                (Some(namespace), _) => Some(Namespaces::One(namespace.as_str().into())),
                (None, MemberChoice::Name(_)) => Some(Namespaces::One(self.plan.namespace.clone())),
                (None, _) => None,
            },
            choice,
            expectation: &family.expectation,
            is_narrow: false,
            is_metadata_enough: false,
        }
    }

    fn is_past_a_limit(&mut self, parent: &Parent, family: &Family<'_>) -> bool {
        // Every custom resource asks for the workloads that it controls, and most have none.
        let counts = |member: &&Member| {
            !matches!(member.choice, MemberChoice::ControlledBy(_)) && !self.is_excluded(family, member)
        };
        let members = family.inventory.members.iter().filter(counts).count();
        if members == 0 {
            return false;
        }
        let (target, what, cure) = match self.plan.gate {
            Some(_) => (None, "gate", "exclude some, or split the gate"),
            None => (Some(parent.position.target), "target", "skip some, or split the target"),
        };
        let total = self.deep.member_counts.entry(target).or_default();
        let was_within = *total <= MAX_MEMBERS;
        *total += members;
        let (reason, message) = if parent.depth >= MAX_DEPTH {
            (Reason::TooDeep, format!("its members are more than {MAX_DEPTH} levels down; make it a target of its own"))
        } else if *total <= MAX_MEMBERS {
            return false;
        } else if was_within {
            let message = format!("its members take the {what} past {MAX_MEMBERS}; {cure}");
            (Reason::TooManyMembers, message)
        } else {
            return true;
        };
        self.add_unresolved(&parent.position, family.id.clone(), Obstacle::refused(reason, &message));
        true
    }

    fn is_excluded(&self, family: &Family<'_>, member: &Member) -> bool {
        let name = if let MemberChoice::Name(name) = &member.choice { Some(name.as_str()) } else { None };
        self.exclusions_beneath(family.position.target).any(|(_, pattern)| {
            pattern.fits_kind(&member.api_version, &member.kind)
                && pattern.fits_place(member.namespace.as_deref(), name)
        })
    }

    fn choice_of<'m>(&mut self, member: &'m Member, is_required: bool, position: &Position) -> Option<Choice<'m>> {
        Some(match &member.choice {
            MemberChoice::Name(name) => Choice::Name { name, is_required },
            MemberChoice::ControlledBy(uid) => Choice::Other(ObjectSelector::ControlledBy(uid.as_str().into())),
            MemberChoice::Selector(selector) => match LabelSelector::deserialize(selector) {
                Ok(selector) => Choice::Other(ObjectSelector::labels(Arc::new(Selector::from(&selector)))),
                Err(_) => {
                    let message =
                        "its parent's rule gives a selector that is no label selector; correct the rule's members";
                    self.add_unresolved(position, id_of(member), Obstacle::refused(Reason::InvalidExpression, message));
                    return None;
                }
            },
        })
    }

    fn is_own_gate(&self, member: &Member) -> bool {
        let (Some(gate), MemberChoice::Name(name)) = (&self.plan.gate, &member.choice) else { return false };
        (group_of(&member.api_version), &*member.kind) == ("readygate.dev", "ReadinessGate")
            && split_key(&gate.key) == (member.namespace.as_deref(), name.as_str())
    }

    fn hint_at_deadlock(&mut self, parent: &Parent, id: &ObjectId) {
        let cure = match parent.depth {
            0 => format!("apply the gate from another {}, or target this one's members instead", id.kind()),
            _ => format!("add {} to the target", exclude_for(id)),
        };
        self.out.hints.insert(id.clone(), format!("it applies this gate, and so may be waiting for it; {cure}"));
    }

    fn has_no_readiness(&self, member: &Member) -> bool {
        self.rules().is_some_and(|it| it.has_no_readiness(&member.api_version, &member.kind))
    }
}

fn awaits_a_member(related: &Related) -> bool {
    matches!(related, Related::Inventory { inventory, .. } if inventory.members.iter().any(|member| member.is_awaited))
}

fn ready(is_deep: bool, options: Options) -> Expectation {
    Expectation::Ready { options: Arc::new(options), is_deep, min_ready: None }
}

fn id_of(member: &Member) -> ObjectId {
    let name = if let MemberChoice::Name(name) = &member.choice { Some(name.as_str()) } else { None };
    ObjectId::new(&member.api_version, &member.kind, member.namespace.as_deref(), name)
}

/// The `exclude` that leaves out one object, in YAML.
pub(super) fn exclude_for(id: &ObjectId) -> String {
    let namespace = id.namespace().map(|namespace| format!(" namespace: {namespace},")).unwrap_or_default();
    format!("exclude: [{{kind: {},{namespace} name: {}}}]", id.kind(), id.name().unwrap_or_default())
}
