//! A stored Ready cannot expire, so a gate that is a target counts only while an operator stands behind it.

use std::sync::Arc;
use std::time::Duration;

use readygate_api::{Reason, State};
use readygate_evidence::is_same_reason;
use readygate_health::{Judgement, Verdict};
use tokio::time::Instant;

use super::deep::exclude_for;
use super::lookups::Refresh;
use super::obstacle::Obstacle;
use super::resolution::Position;
use super::walk::{Parent, Walk};
use crate::object::ObjectId;
use crate::placeholder::placeholder;
use crate::provider::{LeaseState, Lookup};
use crate::snapshot::Notice;
use crate::source::{GateClaim, Key, split_key};

/// A Lease expires with no event.
const LEASE_RECHECK: Duration = Duration::from_secs(2);
const CHECK_OPERATOR: &str = "check that readygate-operator is running and watches this gate";

impl Walk<'_> {
    pub(super) fn verify_gate(&mut self, parent: &Parent, key: &Key, claim: &GateClaim) {
        self.waits_on.push((key.clone(), parent.position.clone()));
        let (namespace, name) = split_key(key);
        let tenancy = self.inputs.settings.tenancy.as_ref();
        let verdict_override =
            match (tenancy.is_some_and(|it| (it.manages)(namespace.unwrap_or_default(), name)), &claim.lease) {
                (true, _) => self.check_own_gate(key, claim),
                (false, Some(lease)) => self.check_lease(&self.id(parent.handle, key), lease, claim),
                (false, None) => Ok(None),
            };
        let mut details = claim.details.clone();
        match verdict_override {
            Ok(Some(judgement)) => {
                self.override_verdict(parent.handle, key, judgement);
                // What it says of its own targets is as old as its status.
                details = details.map(|gate| Arc::new(gate.without_status()));
            }
            Ok(None) if claim.state.is_none() && tenancy.is_none() => {
                let generation = claim.generation;
                let message = format!(
                    "no operator has answered for generation {generation} yet; if this lasts, {CHECK_OPERATOR}"
                );
                let judgement = placeholder(Verdict::Progressing, Reason::Unanswered, &message);
                self.override_verdict(parent.handle, key, judgement);
            }
            Ok(None) => self.show_named_reason(parent, key, claim),
            Err(obstacle) => self.add_unresolved(&parent.position, self.id(parent.handle, key), obstacle),
        }
        // What a gate says of its own blockers does not name their cluster.
        self.out.gates.extend(details.filter(|_| self.memory.lookups.cluster.is_none()));
    }

    /// A waiting gate takes on a reason of its blockers' that `failOn` names, so that it counts as Failed in time.
    fn show_named_reason(&mut self, parent: &Parent, key: &Key, claim: &GateClaim) {
        let is_named = |reason: &&String| self.plan.fail_on.iter().any(|named| is_same_reason(named, reason));
        let Some(reason) = claim.reasons.iter().find(is_named) else { return };
        let own = self.record(parent.handle, key).map(|it| it.observation.judgement.clone());
        if let Some(own) = own.filter(|own| own.verdict == Verdict::Progressing && own.reason != "OtherRevision") {
            let judgement = Judgement { reason: reason.clone().into(), ..(*own).clone() };
            self.override_verdict(parent.handle, key, Arc::new(judgement));
        }
    }

    /// After a restart, a stored Ready is of unknown age until this process has judged the gate itself.
    fn check_own_gate(&mut self, key: &Key, claim: &GateClaim) -> Result<Option<Arc<Judgement>>, Obstacle> {
        if claim.state != Some(State::Ready) {
            return Ok(None);
        }
        match self.inputs.registered.as_ref().and_then(|registered| registered.state_of(key, claim.generation)) {
            Some(State::Ready) => Ok(None),
            Some(_) => {
                let message = "its status still says Ready, but the operator has found that it no longer is";
                Ok(Some(placeholder(Verdict::Progressing, Reason::Unverified, message)))
            }
            None => {
                let since = self.memory.unjudged_gates.get(key).copied().unwrap_or_else(Instant::now);
                self.unjudged_gates.insert(key.clone(), since);
                let message = "its status says Ready, but the operator has yet to check that for itself";
                let judgement = placeholder(Verdict::Unknown, Reason::Syncing, message);
                Err(Obstacle { judgement, ..Obstacle::unanswered(since) })
            }
        }
    }

    fn check_lease(
        &mut self,
        gate: &ObjectId,
        lease: &str,
        claim: &GateClaim,
    ) -> Result<Option<Arc<Judgement>>, Obstacle> {
        match self.memory.lookups.ask(Lookup::Lease(lease.to_owned()), Refresh::Every(LEASE_RECHECK))? {
            LeaseState::Held => {}
            LeaseState::Forbidden => self.notice(Notice::LeaseForbidden(lease.to_owned())),
            LeaseState::Lapsed(how) => {
                let message = format!("no operator is answering: the Lease {lease} {how}; {CHECK_OPERATOR}");
                if claim.state != Some(State::Failed) {
                    return Ok(Some(placeholder(Verdict::Unknown, Reason::NoOperator, &message)));
                }
                self.notice(Notice::FailureMayBeStale(gate.clone(), message));
            }
        }
        Ok(None)
    }

    /// Gates that wait on each other can never open. Only those of this process can be seen to.
    pub(super) fn find_cycle(&mut self) {
        let (Some(registered), Some(gate)) = (&self.inputs.registered, &self.plan.gate) else { return };
        // Under minReady, other matches may open the gate without that one.
        let is_needed = |position: &Position| {
            self.plan.targets.get(position.target).is_some_and(|target| target.expectation.min_ready().is_none())
        };
        let needed: Vec<_> = self.waits_on.iter().filter(|(_, position)| is_needed(position)).collect();
        registered.set_waits_on(needed.iter().map(|(key, _)| key.clone()).collect());
        let Some(path) = registered.cycle() else { return };
        let first = path.first().unwrap_or(&gate.key);
        let Some((_, position)) = needed.into_iter().find(|(key, _)| key == first).cloned() else { return };
        let shown = |key: &Key| match split_key(key) {
            (Some(namespace), name) if *namespace == *self.plan.namespace => name.to_owned(),
            _ if self.waits_on.iter().any(|(seen, _)| seen == key) => key.to_string(),
            _ => "(a gate that this one may not see)".to_owned(),
        };
        let names: Vec<_> = [&gate.key].into_iter().chain(&path).chain([&gate.key]).map(shown).collect();
        let (namespace, name) = split_key(first);
        let id = ObjectId::new("readygate.dev/v1alpha1", "ReadinessGate", namespace, Some(name));
        let cure = match position.via.is_empty() {
            true => "remove one of these targets".to_owned(),
            false => format!("add {} to the target", exclude_for(&id)),
        };
        let message = format!("gates wait on each other: {}; {cure}", names.join(" -> "));
        self.add_unresolved(&position, id, Obstacle::invalid(Reason::DependencyCycle, &message));
    }
}
