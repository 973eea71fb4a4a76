//! Finds the resources that serve a query's kind, and says what it means when there are none.

use std::sync::Arc;

use readygate_api::Reason;
use readygate_health::Verdict;
use tokio::time::Instant;

use super::lookups::Refresh;
use super::obstacle::{Obstacle, UnresolvedReason};
use super::query::Query;
use super::walk::Walk;
use crate::discovery::{Discovered, Likeness, Lookalike, group_of};
use crate::placeholder::{ReadError, Severity, placeholder};
use crate::plan::{Expectation, KindRef, WhenKindMissing};
use crate::provider::Lookup;
use crate::resource::Resource;
use crate::snapshot::Misuse;

impl Walk<'_> {
    pub(super) fn discover(&mut self, query: &Query<'_>) -> Result<Vec<Arc<Resource>>, Obstacle> {
        let target = self.plan.targets.get(query.position.target).filter(|_| query.depth == 0);
        let when_missing = target.map_or(WhenKindMissing::Wait, |target| target.when_kind_missing);
        // An inventory keeps the version that a member was applied at.
        let at_any_version = when_missing == WhenKindMissing::Pass || query.depth > 0;
        let lookup = Lookup::Kind { kind: query.kind.clone(), at_any_version };
        let waits_for_deletion = self.plan.gate.is_none() && self.is_teardown(&query.position);
        let unavailable = match self.memory.lookups.ask(lookup.clone(), Refresh::Never)? {
            Discovered::Served(resources) => {
                if resources.iter().any(|resource| self.kinds_in_doubt.contains(resource)) {
                    self.memory.lookups.refresh_once(lookup);
                }
                resources.iter().try_for_each(|resource| self.check_letter_case(query, resource))?;
                if waits_for_deletion {
                    self.memory.served_kinds.insert((self.cluster(), query.kind.clone()), resources.clone());
                }
                return Ok(resources);
            }
            Discovered::NotServed { unavailable } => unavailable,
        };
        let since = self.memory.lookups.refresh(lookup.clone(), Refresh::Soon);
        if waits_for_deletion
            && let Some(earlier) = self.memory.served_kinds.get(&(self.cluster(), query.kind.clone())).cloned()
        {
            return earlier.into_iter().map(|resource| self.at_any_version_or_removed(resource)).collect();
        }
        let names_group = !matches!(query.kind, KindRef::Type(name) if name.qualifier.is_none());
        // An API that is down proves no absence.
        if !unavailable.is_empty() && (names_group || when_missing != WhenKindMissing::Wait) {
            return Err(api_down(since, &unavailable));
        }
        if let Some(meant) = self.misspelt_kind(query, when_missing)? {
            return Err(kind_misspelt(query, &meant));
        }
        if when_missing == WhenKindMissing::Pass && !self.out.missing_kinds.contains(&lookup) {
            self.out.missing_kinds.push(lookup);
        }
        if when_missing == WhenKindMissing::Refuse {
            self.out.misuse.get_or_insert(Misuse::KindNotServed(query.kind.shown().1.to_owned()));
        }
        Err(kind_missing(query, when_missing, &unavailable))
    }

    /// For a resource that was served earlier in a wait for deletion. A CRD often goes before what was beneath its
    /// objects, so a removed kind stays in the walk, with no objects.
    fn at_any_version_or_removed(&mut self, resource: Arc<Resource>) -> Result<Arc<Resource>, Obstacle> {
        let kind = KindRef::exact(&resource.api.api_version, &resource.api.kind);
        let lookup = Lookup::Kind { kind, at_any_version: true };
        match self.memory.lookups.ask(lookup.clone(), Refresh::Soon)? {
            Discovered::Served(served) => return Ok(served.into_iter().next().unwrap_or(resource)),
            Discovered::NotServed { unavailable } if unavailable.is_empty() => {}
            Discovered::NotServed { unavailable } => {
                return Err(api_down(self.memory.lookups.refresh(lookup, Refresh::Soon), &unavailable));
            }
        }
        if self.removed_kinds.insert((self.cluster(), resource.clone())) && self.cluster().is_none() {
            self.out.missing_kinds.push(lookup);
        }
        Ok(resource)
    }

    /// The served kind that a query for a missing one most likely means.
    fn misspelt_kind(
        &mut self,
        query: &Query<'_>,
        when_missing: WhenKindMissing,
    ) -> Result<Option<Arc<Resource>>, Obstacle> {
        let KindRef::Exact { api_version, kind } = query.kind else { return Ok(None) };
        let mut lookalikes = self.lookalikes(api_version, kind);
        if let Ok(lookalikes) = &mut lookalikes {
            // The index of all groups lags behind the kind's own, and can still list a kind that has just been removed.
            lookalikes.retain(|Lookalike { resource, .. }| match when_missing {
                WhenKindMissing::Pass => resource.is_helm_release() || !resource.is(group_of(api_version), kind),
                _ => (&resource.api.api_version, &resource.api.kind) != (api_version, kind),
            });
        }
        if when_missing == WhenKindMissing::Pass {
            return self.kind_meant(query, lookalikes?);
        }
        // It blocks in any case, so this only improves the message.
        let closest = match lookalikes {
            Err(obstacle) if obstacle.is_unanswered() => return Err(obstacle),
            lookalikes => lookalikes.unwrap_or_default().into_iter().next(),
        };
        Ok(closest.filter(|it| it.likeness <= Likeness::Typo).map(|it| it.resource))
    }
}

fn api_down(since: Instant, unavailable: &[String]) -> Obstacle {
    let message = format!("{} does not answer; check its APIService", unavailable.join(", "));
    let judgement = placeholder(Verdict::Unknown, Reason::ApiUnavailable, &message);
    Obstacle::failed(since, ReadError { severity: Severity::Unavailable, judgement })
}

fn kind_misspelt(query: &Query<'_>, meant: &Resource) -> Obstacle {
    let ((api_version, kind), api) = (query.kind.shown(), &meant.api);
    let advice = if meant.is(group_of(api_version), kind) {
        format!(", but serves it in {0}; set apiVersion to {0}", api.api_version)
    } else {
        format!("; did you mean the kind {} in {}?", api.kind, api.api_version)
    };
    let verdict =
        if matches!(query.expectation, Expectation::Admitted(_)) { Verdict::Progressing } else { Verdict::Missing };
    let message = format!("the cluster serves no kind {kind} in {api_version}{advice}");
    Obstacle {
        judgement: placeholder(verdict, Reason::KindNotInstalled, &message),
        reason: UnresolvedReason::KindMissing,
    }
}

fn kind_missing(query: &Query<'_>, when_missing: WhenKindMissing, unavailable: &[String]) -> Obstacle {
    let (not_served, advice) = match query.kind {
        KindRef::Exact { api_version, kind } => (
            format!("no kind {kind} in {}", api_version.trim_end_matches('/')),
            // A CRD's group has a dot.
            if group_of(api_version).contains('.') {
                "install its CRD, or correct apiVersion and kind"
            } else {
                "correct apiVersion and kind; this version of Kubernetes may have removed it"
            },
        ),
        KindRef::Type(name) => (format!("no type called {}", name.text), "check the spelling, or install its CRD"),
    };
    let down =
        if unavailable.is_empty() { String::new() } else { format!(" (no answer from {})", unavailable.join(", ")) };
    let (verdict, sequel, reason) = match (when_missing, query.expectation) {
        (WhenKindMissing::Pass, Expectation::Absent { .. }) => {
            (Verdict::Ready, "so no such object exists", UnresolvedReason::KindMissingPasses)
        }
        (WhenKindMissing::Pass, _) => {
            (Verdict::Ready, "whenKindMissing: Pass allows that", UnresolvedReason::KindMissingPasses)
        }
        (_, Expectation::Admitted(_)) => (Verdict::Progressing, advice, UnresolvedReason::KindMissing),
        _ => (Verdict::Missing, advice, UnresolvedReason::KindMissing),
    };
    let message = format!("the cluster serves {not_served}; {sequel}{down}");
    Obstacle { judgement: placeholder(verdict, Reason::KindNotInstalled, &message), reason }
}
