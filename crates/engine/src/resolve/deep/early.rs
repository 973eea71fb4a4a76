//! The members of a kind that reports Ready too early, which are followed whether or not the target is deep.

use std::sync::Arc;

use readygate_health::{DoubtKind, Member, MemberChoice, Options, OwnRule, Poller, Proof, Role, members_not_read};

use super::Family;
use super::optional::Unread;
use crate::plan::Expectation;
use crate::resolve::walk::{Parent, Walk};
use crate::source::Check;

impl Walk<'_> {
    pub(in crate::resolve) fn is_deep(&self, parent: &Parent) -> bool {
        let state = self.state(parent.handle);
        state.is_some_and(|state| !matches!(state.selection.check, Check::Rules { is_deep: false, .. }))
    }

    /// Whether the member is read only as a proof of its parent, so that a refusal must not block. A deep target has
    /// always needed the right to read the workloads that it controls.
    pub(super) fn is_only_proof(&self, parent: &Parent, family: &Family<'_>, member: &Member) -> bool {
        family.inventory.proof.is_some()
            && !(self.is_deep(parent) && matches!(member.choice, MemberChoice::ControlledBy(_)))
    }

    /// What is asked of a member that its parent polls: that the parent has had time to see its latest change.
    /// `None` while the parent is not ready, and so blocks by itself.
    pub(super) fn expectation_of_polled(
        &self,
        parent: &Parent,
        family: &Family<'_>,
        member: &Member,
    ) -> Option<Expectation> {
        let Role::Polled(every) = member.role else { return None };
        let record = self.record(parent.handle, family.id.key())?;
        let (report, _) = record.observation.doubts.iter().find(|(doubt, _)| doubt.kind == DoubtKind::EarlyReport)?;
        let poller = Some(Poller { reported: report.written, every });
        let options = Arc::new(Options { rule: Some(OwnRule::Exists), poller, ..Options::default() });
        Some(Expectation::Ready { options, is_deep: false, min_ready: None })
    }

    /// With its members refused, the parent settles instead, unless time proves nothing about it.
    pub(super) fn fall_back(&mut self, parent: &Parent, family: &Family<'_>, unread: &Unread) {
        let (Some(proof), Unread::Refused(resource)) = (family.inventory.proof, unread) else { return };
        if proof == Proof::OnlyMembers && family.is_ready {
            let judgement = members_not_read(&format!("grant list on {resource}"));
            self.override_verdict(parent.handle, family.id.key(), Arc::new(judgement));
        }
        self.out.unread_members.insert(family.id.clone(), resource.to_string());
    }
}
