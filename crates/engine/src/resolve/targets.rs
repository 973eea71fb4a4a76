//! From a target, or a deep member, to selections: which kind, in which namespaces, judged by which rule.

use std::collections::HashMap;
use std::sync::{Arc, LazyLock};

use k8s_openapi::api::core::v1::Namespace;
use kube_core::Selector;
use readygate_api::Reason;
use readygate_health::{Criteria, Options, Question};

use super::lookups::Refresh;
use super::obstacle::Obstacle;
use super::query::{Choice, Query};
use super::resolution::{Position, Unresolved};
use super::walk::{GroupKind, Handle, Parent, Tree, Walk};
use crate::access::Read;
use crate::budget::QUERY_BYTES;
use crate::discovery::group_of;
use crate::object::ObjectId;
use crate::plan::{Expectation, KindRef, Namespaces, Objects, Target, has_expression};
use crate::provider::{Answer, Compiled, Lookup};
use crate::resource::Resource;
use crate::source::{Check, ObjectSelector, Selection, SourceKey, Supply, Teardown, split_key};

/// Each watch is a connection. Past this many targets, those of one kind share a watch.
const MAX_NARROW_WATCHES: usize = 32;

impl Walk<'_> {
    pub(super) fn resolve_targets(&mut self) {
        let mut targets_of_kind = HashMap::<_, usize>::new();
        for kind in self.plan.targets.iter().flat_map(|target| target.kinds.iter()) {
            *targets_of_kind.entry(kind).or_default() += 1;
        }
        let are_few = targets_of_kind.values().sum::<usize>() <= MAX_NARROW_WATCHES;
        for (index, target) in self.plan.targets.iter().enumerate() {
            if let Expectation::Answers(url) = &target.expectation {
                self.resolve_url(index, &**url);
                continue;
            }
            for kind in target.kinds.iter() {
                let query = Query {
                    position: Position::of_target(index),
                    tree: self.tree_of(index, target),
                    depth: 0,
                    kind,
                    namespaces: match (&target.namespaces, &target.objects) {
                        (Namespaces::Selected(all), Objects::Selected(_)) if all.selects_all() => None,
                        (namespaces, _) => Some(namespaces.clone()),
                    },
                    choice: match &target.objects {
                        Objects::Named { name, is_required } => Choice::Name { name, is_required: *is_required },
                        Objects::Selected(selector) => Choice::Other(ObjectSelector::labels(selector.clone())),
                    },
                    expectation: &target.expectation,
                    is_narrow: are_few && targets_of_kind.get(kind) <= Some(&self.inputs.settings.max_narrow_watches),
                    is_metadata_enough: false,
                };
                self.resolve(&query);
            }
        }
    }

    /// Returns the selections that now stand for it.
    pub(super) fn resolve(&mut self, query: &Query<'_>) -> Vec<Handle> {
        let (api_version, kind) = query.kind.shown();
        let is_known_kind = !matches!(query.kind, KindRef::Type(name) if name.well_known().is_none());
        if is_known_kind && self.is_left_out(query, api_version, kind, None) {
            return Vec::new();
        }
        // A bad expression or flag is reported at once, whether or not the kind is served.
        let checked = self.check_for(query, api_version, kind).map(drop);
        let resources = match checked.and_then(|()| self.discover(query)) {
            Ok(resources) => resources,
            Err(obstacle) => {
                // The kind may be cluster-scoped, and the namespace only the default that a target is given.
                let may_be_defaulted = query.depth == 0 && query.namespace() == Some(&self.plan.namespace);
                let namespace = query.namespace().filter(|_| !may_be_defaulted && !obstacle.is_unanswered());
                if self.is_left_out(query, api_version, kind, namespace) {
                    return Vec::new();
                }
                self.could_take_revision |= !is_known_kind;
                self.add_unresolved_query(query, (api_version, kind), query.namespace(), obstacle);
                return Vec::new();
            }
        };
        let mut handles = Vec::new();
        let has_several_types = query.depth == 0 && self.plan.targets[query.position.target].kinds.len() > 1;
        for resource in &resources {
            let kind = || GroupKind::of(None, &resource.api.group, &resource.api.kind);
            if has_several_types && !self.resolved_kinds.insert((query.position.target, kind())) {
                continue;
            }
            for namespace in self.namespaces(query, resource) {
                if self.is_past_budget() {
                    return handles;
                }
                let (namespace, api) = (namespace.as_deref(), &resource.api);
                if self.is_left_out(query, &api.api_version, &api.kind, namespace) {
                    continue;
                }
                match self.resolve_in(query, resource, namespace) {
                    Ok(handle) => handles.extend(handle),
                    Err(obstacle) => {
                        self.add_unresolved_query(query, (&api.api_version, &api.kind), namespace, obstacle)
                    }
                }
            }
        }
        handles
    }

    fn resolve_in(
        &mut self,
        query: &Query<'_>,
        resource: &Arc<Resource>,
        namespace: Option<&str>,
    ) -> Result<Option<Handle>, Obstacle> {
        let check = self.check_for(query, &resource.api.api_version, &resource.api.kind)?;
        let selector = query.selector(namespace);
        let is_deep = check.is_deep();
        // A gate counts each of its own targets, however they overlap.
        let is_merged = query.depth > 0 || self.plan.gate.is_none();
        let tree = match query.tree {
            Tree::Stage(stage) if !is_deep => Tree::ShallowStage(stage),
            tree => tree,
        };
        let identity = match &selector {
            ObjectSelector::Name(key)
                if query.is_required() && (is_merged || is_deep) && !matches!(check, Check::Admitted(_)) =>
            {
                Some((
                    tree,
                    GroupKind::of(self.cluster().as_deref(), &resource.api.group, &resource.api.kind),
                    key.clone(),
                ))
            }
            _ => None,
        };
        if let Some(identity) = &identity {
            match self.reached.get(identity) {
                Some(handle) if is_merged => return Ok(*handle),
                _ => self.reached.insert(identity.clone(), None),
            };
        }
        self.out.size += QUERY_BYTES;
        let selection = self.selection(query, resource, selector, check);
        let fields = match query.depth {
            0 => self.plan.targets.get(query.position.target).and_then(|target| target.fields.clone()),
            _ => None,
        };
        let handle = if resource.is_helm_release() {
            if fields.is_some() {
                let message = "a Helm release has no fields to select by; choose releases by name or label";
                return Err(Obstacle::invalid(Reason::InvalidSpec, message));
            }
            self.select_helm_releases(query, resource, namespace, selection)?
        } else {
            let is_for_helm = query.is_for_helm(resource);
            let read = Read { resource, namespace, name: query.name(), is_for_helm };
            self.authorize(read)?;
            let is_whole = resource.is_secret()
                && matches!(&selection.check, Check::Rules { criteria, .. } if criteria.reads_any_field());
            let supply = match (&selection.check, query.is_narrow) {
                (Check::Admitted(_), _) => Supply::DryRun,
                _ if query.is_metadata_enough => Supply::MetadataWatch,
                _ if fields.is_some() || is_whole => {
                    Supply::OwnWatch { selector: selection.selector.clone(), fields, is_whole }
                }
                (_, true) => Supply::NarrowWatch(selection.selector.clone()),
                (_, false) => Supply::Watch,
            };
            self.select(
                SourceKey { resource: resource.clone(), namespace: namespace.map(Arc::from), supply },
                selection,
            )
        };
        // Objects that select each other would otherwise be followed without end.
        if query.depth > 0 && !query.is_required() && !self.member_selectors.insert((tree, handle)) {
            return Ok(Some(handle));
        }
        self.place(handle, &query.position, query.is_required());
        self.reached.extend(identity.map(|identity| (identity, Some(handle))));
        let api = &resource.api;
        let may_need_members = || self.rules().is_some_and(|it| it.may_need_members(&api.api_version, &api.kind));
        if is_deep || resource.is_gate() || resource.is("argoproj.io", "ApplicationSet") || may_need_members() {
            self.parents.push_back(Parent {
                handle,
                position: query.position.clone(),
                tree: query.tree,
                depth: query.depth,
            });
        }
        Ok(Some(handle))
    }

    fn selection(
        &mut self,
        query: &Query<'_>,
        resource: &Resource,
        selector: ObjectSelector,
        check: Check,
    ) -> Selection {
        let mut selection = Selection::new(selector, check);
        match (&selection.selector, &selection.check) {
            // A member that need not exist counts for nothing once it is gone.
            (ObjectSelector::Name(key), Check::Rules { .. })
                if resource.is("batch", "Job") && (query.depth == 0 || query.is_required()) =>
            {
                let place = self.job_place(query.position.target, key);
                let memory = self.memory.jobs.entry(place).or_default();
                selection.job = Some(memory.clone());
            }
            (ObjectSelector::Name(_), _) => {}
            (_, check) => {
                selection.includes_deleting = check.is_absent();
                let api = &resource.api;
                let exclusions = self.exclusions(query).filter(|(_, it)| it.fits_kind(&api.api_version, &api.kind));
                let mut except: Vec<_> = exclusions.map(|(_, pattern)| pattern.clone()).collect();
                except.extend(self.own_gate().filter(|_| resource.is_gate()));
                except.sort_by(|one, other| one.name.cmp(&other.name));
                selection.except = (!except.is_empty()).then(|| except.into());
            }
        }
        selection
    }

    fn check_for(&mut self, query: &Query<'_>, api_version: &str, kind: &str) -> Result<Check, Obstacle> {
        let target = query.position.target;
        let invalid = |reason, problem: &str| Obstacle::invalid(reason, &format!("spec.targets[{target}]: {problem}"));
        let (options, is_deep) = match query.expectation {
            Expectation::Ready { options, is_deep, .. } => (options, *is_deep),
            Expectation::Absent { is_deep: false } => return Ok(Check::Absent(Teardown::No)),
            Expectation::Absent { .. } if query.depth == 0 => return Ok(Check::Absent(Teardown::Target)),
            Expectation::Absent { .. } => return Ok(Check::Absent(Teardown::Member)),
            Expectation::Admitted(object) => return Ok(Check::Admitted(object.clone().into())),
            Expectation::Answers(_) => return Ok(Check::Url),
            Expectation::Invalid(problem) => return Err(invalid(Reason::InvalidSpec, problem)),
        };
        let options = self.with_exceptions(query, options.clone(), api_version, kind);
        let options = self.with_later_commits(options, kind);
        self.could_take_revision |= options.revision.is_some() || (api_version, kind) == ("v1", "ConfigMap");
        // A user's rule may compare `gate.revision`. Whether one did shows once its objects have been judged.
        let rules = self.inputs.rules.as_ref();
        self.could_take_revision |= rules.is_none_or(|rules| rules.has_users_rule(group_of(api_version), kind));
        // An ApplicationSet has a revision only in its Applications.
        let is_held_set = (group_of(api_version), kind) == ("argoproj.io", "ApplicationSet")
            && options.revision.as_ref().is_some_and(|revision| !revision.is_empty());
        Ok(Check::Rules {
            is_deep: is_deep || is_held_set || (group_of(api_version), kind) == ("helm.sh", "Release"),
            has_own_rule: options.rule.is_some(),
            criteria: self.criteria(&options)?.map_err(|error| invalid(Reason::InvalidExpression, &error))?,
        })
    }

    fn criteria(&mut self, options: &Arc<Options>) -> Result<Compiled, Obstacle> {
        // Most targets set no option, and thousands of gates can share their criteria.
        static USUAL: LazyLock<Arc<Criteria>> = LazyLock::new(Arc::default);
        if **options == Options::default() {
            return Ok(Ok(USUAL.clone().into()));
        }
        let lookup = Lookup::Criteria(self.inputs.tenant.clone(), options.clone());
        if !has_expression(options) {
            self.memory.lookups.answer_in_place(lookup.clone(), || Answer::compiled(options));
        }
        self.memory.lookups.ask(lookup, Refresh::Never)
    }

    /// `None` stands for all namespaces, or for a kind that has none.
    fn namespaces(&mut self, query: &Query<'_>, resource: &Resource) -> Vec<Option<Arc<str>>> {
        match query.namespaces.as_ref().filter(|_| resource.namespaced) {
            None => vec![None],
            Some(Namespaces::One(namespace)) => vec![Some(namespace.clone())],
            Some(Namespaces::Selected(selector)) => {
                self.selected_namespaces(query, selector).unwrap_or_else(|obstacle| {
                    self.add_unresolved_query(query, query.kind.shown(), None, obstacle);
                    Vec::new()
                })
            }
        }
    }

    fn selected_namespaces(
        &mut self,
        query: &Query<'_>,
        selector: &Arc<Selector>,
    ) -> Result<Vec<Option<Arc<str>>>, Obstacle> {
        let resource = Resource::of::<Namespace>(false);
        self.authorize(Read::list(&resource, None))?;
        let selection = Selection {
            // What is left in a terminating namespace still exists.
            includes_deleting: matches!(query.expectation, Expectation::Absent { .. }),
            ..Selection::new(ObjectSelector::labels(selector.clone()), Check::Input(Question::Exists))
        };
        let handle = self.select(SourceKey { resource, namespace: None, supply: Supply::MetadataWatch }, selection);
        self.place(handle, &query.position, false);
        Ok(self.records(handle).map(|(key, _)| Some(split_key(key).1.into())).collect())
    }

    pub(super) fn add_unresolved_query(
        &mut self,
        query: &Query<'_>,
        (api_version, kind): (&str, &str),
        namespace: Option<&str>,
        obstacle: Obstacle,
    ) {
        let id = ObjectId::new(api_version, kind, namespace.filter(|_| !api_version.is_empty()), query.name());
        let (position, id) = (query.position.clone(), id.in_cluster(&self.cluster()));
        self.out.unresolved.push(Unresolved { position, id, obstacle, is_object: query.is_required() });
    }

    /// A target that asks less of an object than a member would, or leaves some out, must not stand in for another's.
    /// Nor may another's members stand in for those that its revision binds, or that its release holds specs for.
    pub(super) fn tree_of(&self, index: usize, target: &Target) -> Tree {
        let is_relaxed = match &target.expectation {
            Expectation::Ready { options, min_ready, .. } if min_ready.is_none() => {
                self.plan.gate.is_some()
                    && (options.rule.is_some()
                        || options.revision.is_some()
                        || options.pass_suspended
                        || options.ignore_observed_generation)
            }
            _ => true,
        };
        let compares_members = self.plan.matches_release_specs && target.is_helm_release();
        if is_relaxed || compares_members || target.exclude.is_some() {
            Tree::Target(index)
        } else {
            Tree::Stage(target.stage)
        }
    }
}
