//! Members of a kind with no readiness, such as ConfigMaps and Secrets. They only have to exist.

use std::collections::HashSet;
use std::collections::hash_map::Entry;
use std::sync::{Arc, LazyLock};

use kube_core::Expression;
use readygate_health::{Judgement, Question, Role, Verdict, report};
use tokio::time::Instant;

use super::EXISTS;
use super::optional::Unread;
use crate::discovery::group_of;
use crate::object::ObjectId;
use crate::placeholder;
use crate::plan::Effect;
use crate::resolve::obstacle::Obstacle;
use crate::resolve::query::{Choice, Query};
use crate::resolve::walk::{GroupKind, Walk};
use crate::source::{Check, ObjectSelector, Supply, key_of, split_key};

static NOT_READ: LazyLock<Arc<Judgement>> = LazyLock::new(|| {
    Arc::new(placeholder::judgement(Verdict::Ready, "NotRead", "its kind has no readiness, and its parent is ready"))
});

impl Walk<'_> {
    pub(super) fn require_existence(&mut self, query: &Query<'_>, role: &Role, is_parent_ready: bool) {
        let Some(name) = query.name().filter(|_| query.is_required()) else { return };
        if query.kind.shown() == ("v1", "ConfigMap") && self.is_report(query, name) {
            self.resolve(query);
            return;
        }
        // Argo CD watches its resources, and is OutOfSync as soon as one is missing.
        if *role != Role::Synced {
            let is_metadata_enough = !self.requires_conditions_of(query);
            let exists = Query { expectation: &EXISTS, is_metadata_enough, ..query.clone() };
            match self.readable(&exists) {
                Ok(_) => {
                    self.resolve(&exists);
                    return;
                }
                Err(Unread::NotServed(obstacle)) => {
                    return self.add_unresolved_query(query, query.kind.shown(), query.namespace(), obstacle);
                }
                Err(Unread::LeftOut | Unread::Pending) => return,
                Err(refused) => self.note_refusal(&refused),
            }
        }
        self.list_unread(query, name, is_parent_ready);
    }

    fn requires_conditions_of(&self, query: &Query<'_>) -> bool {
        let (api_version, kind) = query.kind.shown();
        let mut exceptions = self.plan.exceptions.iter();
        exceptions
            .any(|it| matches!(it.effect, Effect::RequireConditions(_)) && it.pattern.fits_kind(api_version, kind))
    }

    /// Only its label tells a pipeline report from any other ConfigMap.
    fn is_report(&mut self, query: &Query<'_>, name: &str) -> bool {
        let (api_version, kind) = query.kind.shown();
        if self.is_left_out(query, api_version, kind, query.namespace()) {
            return false;
        }
        let place = (query.tree, (self.cluster(), query.namespace().map(Arc::from)));
        if !self.deep.reports.contains_key(&place) {
            let label = Expression::Equal(report::LABEL.to_owned(), "true".to_owned());
            let choice = Choice::Other(ObjectSelector::labels(Arc::new(label.into())));
            let all = Query { choice, ..query.clone() };
            let input = self.select_input(&all, Supply::MetadataWatch, Check::Input(Question::Exists));
            let keys = input.ok().and_then(|input| self.answered_yes(input)).unwrap_or_default();
            let names: HashSet<String> = keys.iter().map(|key| split_key(key).1.to_owned()).collect();
            self.deep.reports.insert(place.clone(), names);
        }
        self.deep.reports.get(&place).is_some_and(|names| names.contains(name))
    }

    /// Lists a member that is not read, so that a deep target can be audited.
    fn list_unread(&mut self, query: &Query<'_>, name: &str, is_parent_ready: bool) {
        let (api_version, kind) = query.kind.shown();
        if self.is_left_out(query, api_version, kind, query.namespace()) || !is_parent_ready || self.plan.gate.is_some()
        {
            return;
        }
        // The other cluster's rules may yet give this kind readiness.
        if self.memory.other_rules.get(&self.cluster()).is_some_and(|rules| rules.borrow().is_none()) {
            let obstacle = Obstacle::unanswered(Instant::now());
            return self.add_unresolved_query(query, (api_version, kind), query.namespace(), obstacle);
        }
        // An inventory gives its default namespace to cluster-scoped members too.
        let namespace = match self.discover(query) {
            Ok(resources) if resources.iter().all(|resource| !resource.namespaced) => None,
            Err(obstacle) if obstacle.is_unanswered() => {
                return self.add_unresolved_query(query, (api_version, kind), query.namespace(), obstacle);
            }
            _ => query.namespace(),
        };
        let cluster = self.cluster();
        // Apart from `reached`, since another parent may need the same object to be read.
        let identity =
            (query.tree, GroupKind::of(cluster.as_deref(), group_of(api_version), kind), key_of(namespace, name));
        if let Entry::Vacant(unlisted) = self.deep.not_read.entry(identity) {
            let id = ObjectId::new(api_version, kind, namespace, Some(name)).in_cluster(&cluster);
            unlisted.insert(query.position.object(id, NOT_READ.clone()));
        }
    }
}
