//! Workloads that a custom resource controls through other custom resources.
//!
//! No object lists what it owns, and nobody may list every kind. So the chains are followed upwards: each workload names
//! its controller's kind, whose objects name theirs. That gives, for a parent, the kinds in which to look for children.

use std::collections::{BTreeSet, HashMap, VecDeque};
use std::sync::Arc;

use readygate_api::Reason;

use super::EXISTS;
use crate::access::Read;
use crate::discovery::group_of;
use crate::plan::KindRef;
use crate::resolve::obstacle::Obstacle;
use crate::resolve::query::{Choice, Query};
use crate::resolve::resolution::Position;
use crate::resolve::walk::{Handle, Walk};
use crate::source::{Check, ObjectSelector, Related, Supply};

const WORKLOADS: [&str; 3] = ["Deployment", "StatefulSet", "DaemonSet"];
/// Anyone who may create a workload can name any kind as its controller.
const MAX_KINDS: usize = 128;

/// By a controller's UID, the group and kind of the custom resources through which it controls workloads.
pub(super) type KindsBeneath = HashMap<Arc<str>, BTreeSet<(String, String)>>;

impl Walk<'_> {
    /// `workloads` asks for those that the parent with this UID controls directly.
    pub(super) fn follow_owners(&mut self, workloads: &Query<'_>, uid: &str) {
        // A target that excludes a whole kind or namespace finds less than another would.
        let exclusions = self.exclusions_beneath(workloads.position.target).filter(|(index, _)| index.is_none());
        let excluded =
            exclusions.map(|(_, pattern)| pattern).filter(|pattern| pattern.name.is_none()).cloned().collect();
        let place = (excluded, (self.cluster(), workloads.namespace().map(Arc::from)));
        if !self.deep.kinds_beneath.contains_key(&place) {
            let found = self.find_kinds_beneath(workloads);
            self.deep.kinds_beneath.insert(place.clone(), found);
        }
        let mut kinds =
            self.deep.kinds_beneath.get(&place).and_then(|found| found.get(uid)).cloned().unwrap_or_default();
        // A teardown deletes from the top, and then no live object leads from the parent to its workloads.
        if self.is_teardown(&workloads.position) {
            let seen = self.memory.deep.kinds_seen.entry(uid.into()).or_default();
            seen.extend(kinds);
            kinds = seen.clone();
        }
        // Many such objects have no status of their own, and their workloads speak for them.
        for (group, kind) in kinds {
            let kind = KindRef::exact(&format!("{group}/"), &kind);
            let expectation = if self.is_teardown(&workloads.position) { workloads.expectation } else { &*EXISTS };
            let position = Position { is_optional: true, ..workloads.position.clone() };
            let query = Query { kind: &kind, expectation, position, ..workloads.clone() };
            match self.readable(&query) {
                Ok(_) => drop(self.resolve(&query)),
                Err(unread) => self.note_refusal(&unread),
            }
        }
    }

    fn find_kinds_beneath(&mut self, workloads: &Query<'_>) -> KindsBeneath {
        let (mut found, mut seen) = (KindsBeneath::new(), BTreeSet::new());
        let mut kinds: VecDeque<_> = WORKLOADS.map(|kind| ("apps".to_owned(), kind.to_owned())).into();
        while let Some((group, name)) = kinds.pop_front() {
            let is_workload = group == "apps";
            let kind = KindRef::exact(&format!("{group}/{}", if is_workload { "v1" } else { "" }), &name);
            let all = Choice::Other(ObjectSelector::labels(Arc::default()));
            let query = Query { kind: &kind, choice: all, ..workloads.clone() };
            let input = if is_workload { self.owners_of_workloads(&query) } else { self.owners_of_others(&query) };
            let Some(handle) = input else { continue };
            for (_, record) in self.records(handle) {
                let Some(Related::Owner { api_version, kind, uid }) = record.observation.related.as_deref() else {
                    continue;
                };
                if !is_workload {
                    found.entry(uid.as_str().into()).or_default().insert((group.clone(), name.clone()));
                }
                let owner = (group_of(api_version).to_owned(), kind.clone());
                if seen.insert(owner.clone()) {
                    kinds.push_back(owner);
                }
            }
            if seen.len() > MAX_KINDS {
                let message = format!(
                    "more than {MAX_KINDS} custom kinds control workloads here, which is too many to follow; target the \
                     workloads themselves"
                );
                let obstacle = Obstacle::refused(Reason::TooManyMembers, &message);
                self.add_unresolved_query(workloads, workloads.kind.shown(), workloads.namespace(), obstacle);
                break;
            }
        }
        found
    }

    /// Shares the read of the parent's own selections, which also report whatever stands in its way.
    fn owners_of_workloads(&mut self, query: &Query<'_>) -> Option<Handle> {
        if query.position.is_optional {
            return self.select_input(query, Supply::Watch, Check::Owner).ok();
        }
        let ((api_version, kind), namespace) = (query.kind.shown(), query.namespace());
        if self.is_left_out(query, api_version, kind, namespace) {
            return None;
        }
        let resource = self.discover(query).ok()?.into_iter().next()?;
        self.authorize(Read::list(&resource, namespace)).ok()?;
        Some(self.place_input(query, resource, Supply::Watch, Check::Owner))
    }

    fn owners_of_others(&mut self, query: &Query<'_>) -> Option<Handle> {
        self.select_input(query, Supply::MetadataWatch, Check::Owner).inspect_err(|it| self.note_refusal(it)).ok()
    }
}
