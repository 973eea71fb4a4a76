//! Keeps a misspelt kind or name from passing as one that is absent.

use std::sync::Arc;
use std::time::Duration;

use readygate_api::Reason;
use readygate_health::Verdict;

use super::lookups::Refresh;
use super::obstacle::{Obstacle, UnresolvedReason};
use super::query::{Choice, Query};
use super::walk::Walk;
use crate::access::Read;
use crate::discovery::{Likeness, Lookalike};
use crate::placeholder::placeholder;
use crate::provider::Lookup;
use crate::resource::Resource;
use crate::source::{ObjectSelector, key_of};

const RECHECK: Duration = Duration::from_secs(10);

impl Walk<'_> {
    /// The served kinds that resemble this one, closest first.
    pub(super) fn lookalikes(&mut self, api_version: &str, kind: &str) -> Result<Vec<Lookalike>, Obstacle> {
        let lookup = Lookup::Lookalikes { api_version: api_version.to_owned(), kind: kind.to_owned() };
        self.memory.lookups.ask(lookup, Refresh::Every(RECHECK))
    }

    /// The lookalike that keeps a missing kind from passing. Where the name alone leaves doubt, the objects decide:
    /// if the query finds none of the lookalike either, it passes whichever kind was meant.
    pub(super) fn kind_meant(
        &mut self,
        query: &Query<'_>,
        lookalikes: Vec<Lookalike>,
    ) -> Result<Option<Arc<Resource>>, Obstacle> {
        for Lookalike { resource, likeness } in lookalikes {
            let is_meant = match likeness {
                Likeness::Certain => true,
                Likeness::Typo => self.finds_any(query, &resource, query.name())?.unwrap_or(true),
                Likeness::SameDomain => {
                    query.name().is_some() && self.finds_any(query, &resource, query.name())? == Some(true)
                }
            };
            if is_meant {
                return Ok(Some(resource));
            }
        }
        Ok(None)
    }

    /// For a name that need not exist. Few kinds allow capitals, so one that has them is looked for without them too.
    pub(super) fn check_letter_case(&mut self, query: &Query<'_>, resource: &Arc<Resource>) -> Result<(), Obstacle> {
        let Choice::Name { name, is_required: false } = query.choice else { return Ok(()) };
        let lower = name.to_ascii_lowercase();
        if lower == name || resource.api.group == "rbac.authorization.k8s.io" {
            return Ok(());
        }
        if self.finds_any(query, resource, Some(&lower))? == Some(false) {
            return Ok(());
        }
        let message = format!("names are case-sensitive; did you mean {lower}?");
        let judgement = placeholder(Verdict::Missing, Reason::NotFound, &message);
        Err(Obstacle { judgement, reason: UnresolvedReason::KindMissing })
    }

    /// Whether the query would find an object of this resource, with this name. `None` if that cannot be read.
    fn finds_any(
        &mut self,
        query: &Query<'_>,
        resource: &Arc<Resource>,
        name: Option<&str>,
    ) -> Result<Option<bool>, Obstacle> {
        let namespace = query.namespace().filter(|_| resource.namespaced);
        match self.authorize(Read { resource, namespace, name, is_for_helm: false }) {
            Err(obstacle) if obstacle.is_unanswered() => return Err(obstacle),
            Err(_) => return Ok(None),
            Ok(()) => {}
        }
        let selector = match name {
            Some(name) => ObjectSelector::Name(key_of(namespace, name)),
            None => query.selector(namespace),
        };
        let lookup = Lookup::Presence { resource: resource.clone(), namespace: namespace.map(Arc::from), selector };
        self.memory.lookups.ask(lookup, Refresh::Every(RECHECK))
    }
}
