//! What a parent asks of its members beyond their own rules: the target's revision, and the spec that it holds for them.

use std::collections::hash_map::Entry;
use std::sync::Arc;

use readygate_health::{Binding, Criteria, Desired, Inventory, Member, MemberChoice, Options, OwnRule};

use super::walk::{Parent, Tree, Walk};
use crate::discovery::group_of;
use crate::plan::Expectation;
use crate::source::{Check, Key, Related};

impl Walk<'_> {
    /// Notes the sources that these parents bind to their revision. A member counts once however many parents it has,
    /// so a whole level is noted before any of it is expanded.
    pub(super) fn bind_sources(&mut self, parent: &Parent, objects: &[(Key, Arc<Related>)]) {
        let Some((criteria, tree)) = self.criteria_of(parent).zip(self.target_tree(parent)) else { return };
        for (_, related) in objects {
            let Related::Inventory { inventory, .. } = &**related else { continue };
            match (Binding::of(&criteria, &inventory.tracks), self.bindings.entry(tree)) {
                (Some(binding), Entry::Occupied(mut known)) => {
                    Arc::make_mut(known.get_mut()).sources.extend(binding.sources)
                }
                (Some(binding), Entry::Vacant(unknown)) => drop(unknown.insert(Arc::new(binding))),
                (None, _) => {}
            }
        }
    }

    /// `None` if `usual` says it all.
    pub(super) fn expectation_of(
        &self,
        parent: &Parent,
        inventory: &Inventory,
        member: &Member,
        usual: &Expectation,
    ) -> Option<Expectation> {
        let desired = inventory.desired.clone().filter(|desired| match desired {
            Desired::Manifest(_) => true,
            // An ApplicationSet owns all of its Applications, so one selection compares them.
            Desired::Template(_) => matches!(member.choice, MemberChoice::ControlledBy(_)),
        });
        let (mut revision, mut binding) = (None, None);
        if Binding::can_bind(group_of(&member.api_version), &member.kind) {
            binding = self.target_tree(parent).and_then(|tree| self.bindings.get(&tree)).cloned();
            if self.source(parent.handle).key.resource.is("argoproj.io", "ApplicationSet") {
                revision = self.criteria_of(parent).and_then(|criteria| criteria.revision().map(str::to_owned));
            }
        }
        let rule = self.only_compares(parent, inventory).then_some(OwnRule::Exists);
        if rule.is_none() && desired.is_none() && binding.is_none() && revision.is_none() {
            return None;
        }
        let mut expectation = usual.clone();
        if let Expectation::Ready { options, .. } = &mut expectation {
            *options = Arc::new(Options { rule, desired, binding, revision, ..Options::clone(options) });
        }
        Some(expectation)
    }

    /// Without `deep`, an ApplicationSet's Applications only have to fit its template, and only if they may be read.
    pub(super) fn only_compares(&self, parent: &Parent, inventory: &Inventory) -> bool {
        matches!(inventory.desired, Some(Desired::Template(_)))
            && !self.is_teardown(&parent.position)
            && !self.is_deep(parent)
    }

    fn criteria_of(&self, parent: &Parent) -> Option<Arc<Criteria>> {
        match &self.state(parent.handle)?.selection.check {
            Check::Rules { criteria, .. } => Some(criteria.0.clone()),
            _ => None,
        }
    }

    /// Under `minReady` each of the target's objects has a tree of its own, but they share the target's revision.
    fn target_tree(&self, parent: &Parent) -> Option<Tree> {
        let index = parent.position.target;
        Some(self.tree_of(index, self.plan.targets.get(index)?))
    }
}
