//! Whether a gate may read something. A user's own wait needs no check: the API server refuses what it must.

use std::sync::Arc;
use std::time::Duration;

use readygate_api::Reason;

use super::lookups::Refresh;
use super::obstacle::Obstacle;
use super::walk::Walk;
use crate::access::{Account, Permission, Read, Requirement, Review};
use crate::provider::Lookup;

const RECHECK: Duration = Duration::from_secs(10);
const OWN_RECHECK: Duration = Duration::from_secs(60);
/// Past this many namespaces of one kind, one cluster-wide review is tried for them all.
const FEW_NAMESPACES: usize = 3;

impl Walk<'_> {
    pub(super) fn authorize(&mut self, read: Read<'_>) -> Result<(), Obstacle> {
        match self.requirement(read) {
            Requirement::None => Ok(()),
            Requirement::Refused(reason, message) => Err(Obstacle::refused(reason, &message)),
            Requirement::Review(account) => self.review(&account, read),
        }
    }

    /// For a read that the plan can do without: whether both this process and a gate's account may make it.
    pub(super) fn may_list(&mut self, read: Read<'_>) -> Result<bool, Obstacle> {
        let requirement = self.requirement(read);
        if matches!(requirement, Requirement::Refused(..)) {
            return Ok(false);
        }
        let own = Lookup::OwnAccess { resource: read.resource.clone(), namespace: read.namespace.map(Arc::from) };
        if !self.memory.lookups.ask::<bool>(own, Refresh::Every(OWN_RECHECK))? {
            return Ok(false);
        }
        let Requirement::Review(account) = requirement else { return Ok(true) };
        if self.spans_many_namespaces(read)
            && matches!(self.permission(read.in_all_namespaces().by(&account)), Ok(true))
        {
            return Ok(true);
        }
        self.permission(read.by(&account))
    }

    fn requirement(&self, read: Read<'_>) -> Requirement {
        match (&self.inputs.settings.tenancy, &self.plan.gate) {
            (Some(tenancy), Some(gate)) => tenancy.requirement(&self.plan.namespace, gate.account.as_ref(), read),
            _ => Requirement::None,
        }
    }

    /// Asks the widest question first, since its answer serves the most.
    fn review(&mut self, account: &Account, read: Read<'_>) -> Result<(), Obstacle> {
        let list = Read { name: None, ..read }.by(account);
        if self.spans_many_namespaces(read) {
            match self.permission(read.in_all_namespaces().by(account)) {
                Ok(true) => return Ok(()),
                // Until the wider answer comes, a grant that is already known stays in force.
                Err(obstacle) if !self.is_answered(&list) && obstacle.is_unanswered() => return Err(obstacle),
                _ => {}
            }
        }
        let get = read.name.map(|_| read.by(account));
        let answer = match (self.permission(list.clone()), &get) {
            (Ok(true), _) => return Ok(()),
            (Ok(false), Some(get)) => self.permission(get.clone()),
            (Err(_), Some(get)) if self.is_answered(get) => self.permission(get.clone()),
            (answer, _) => answer,
        };
        if matches!(answer, Ok(true)) {
            return Ok(());
        }
        for review in [Some(list), get.filter(|get| self.is_answered(get))].into_iter().flatten() {
            self.memory.lookups.refresh(Lookup::Access(review), Refresh::Soon);
        }
        answer.and(Err(Obstacle::refused(Reason::AccountForbidden, &read.denial(account))))
    }

    fn is_answered(&self, review: &Review) -> bool {
        self.memory.lookups.has_answer(&Lookup::Access(review.clone()))
    }

    fn spans_many_namespaces(&mut self, read: Read<'_>) -> bool {
        let Some(namespace) = read.namespace else { return false };
        let namespaces = self.namespaces_reviewed.entry(read.resource.clone()).or_default();
        if namespaces.len() <= FEW_NAMESPACES && !namespaces.contains(namespace) {
            namespaces.insert(namespace.into());
        }
        namespaces.len() > FEW_NAMESPACES
    }

    fn permission(&mut self, review: Review) -> Result<bool, Obstacle> {
        let lookup = Lookup::Access(review.clone());
        let permission = self.memory.lookups.ask(lookup.clone(), Refresh::Every(RECHECK))?;
        if !matches!(permission, Permission::Granted | Permission::Denied) {
            self.memory.lookups.refresh(lookup, Refresh::Soon);
        }
        match permission {
            Permission::Granted | Permission::GrantedInGrace => Ok(true),
            Permission::Denied => Ok(false),
            Permission::NoAccount => Err(Obstacle::refused(Reason::AccountForbidden, &review.account.not_found())),
            Permission::Undecided(since, error) => Err(Obstacle::failed(since, error)),
        }
    }
}
