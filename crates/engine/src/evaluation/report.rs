//! Makes snapshots: the one for each step, and the last word on a user's wait.

use std::collections::HashMap;
use std::sync::Arc;
use std::time::Duration;

use readygate_api::State;
use readygate_health::Judgement;
use tokio::time::timeout;

use super::aggregate::{Detail, Measure};
use super::measure::MAX_DIAGNOSED_WHEN_THOROUGH;
use super::{Evaluation, message, notices, now};
use crate::machine::{Failing, Now, Outcome};
use crate::object::{ObjectId, ObjectState, Via};
use crate::plan::Target;
use crate::resolve::{Position, UnresolvedReason};
use crate::snapshot::{Notice, Opening, Snapshot};

/// The last report must not keep a user waiting for a server that does not answer.
const LAST_SEARCH_TIMEOUT: Duration = Duration::from_millis(1500);

impl Evaluation {
    /// Ends a wait. `decided` is the snapshot that ended it, or `None` if time has run out; a failure that stands
    /// then counts, since there is no time left to see whether it heals.
    ///
    /// Every blocker of the result has its cause, and `objects` is filled if `lists_objects`.
    pub async fn conclude(&mut self, decided: Option<Snapshot>, lists_objects: bool) -> Snapshot {
        let mut snapshot = match decided {
            Some(ready) if ready.outcome.state() == State::Ready || ready.misuse.is_some() => ready,
            decided => self.explain_at_the_end(decided.map(|snapshot| snapshot.outcome)).await,
        };
        if lists_objects {
            snapshot.objects = self.measure(Detail::Everything, now()).objects;
            snapshot.objects.sort_unstable_by(|a, b| a.place().cmp(&b.place()));
            snapshot.objects.iter_mut().for_each(|object| self.note_serving(object));
            let explained: HashMap<_, _> = snapshot.blockers.iter().map(|it| ((it.target, &it.id), it)).collect();
            for object in snapshot.objects.iter_mut().filter(|object| object.ready_after.is_none()) {
                if let Some(blocker) = explained.get(&(object.target, &object.id)) {
                    object.clone_from(blocker);
                }
            }
        }
        if snapshot.is_synced {
            snapshot.notices.clone_from(&self.resolver.resolution().notices);
            snapshot
                .notices
                .extend(self.provider.rules_freshness().is_forbidden.then_some(Notice::HealthRulesForbidden));
            snapshot.notices.extend(notices::last_notices(&self.plan, self.resolver.resolution()));
        }
        snapshot
    }

    /// One of a target's objects as it stands now, if it is there.
    pub fn object(&self, target: usize, id: &ObjectId) -> Option<ObjectState> {
        let sources = self.resolver.resolution().sources.iter();
        let mut of_kind = sources.filter(|it| id.is_of(&it.kind));
        of_kind.find_map(|resolved| {
            let members = &resolved.members;
            let record = members.selections().iter().find_map(|state| members.record(state.slot, id.key()))?;
            let mut object = ObjectState::new(target, id.clone(), record.judgement().clone());
            self.note_serving(&mut object);
            Some(object)
        })
    }

    /// A Service's own rule knows nothing of its endpoints.
    fn note_serving(&self, object: &mut ObjectState) {
        if object.judgement.reason == "Exists" && self.resolver.resolution().serving.contains(&object.id) {
            let (reason, message) = ("Serving".into(), "it has a ready endpoint".to_owned());
            object.judgement = Arc::new(Judgement { reason, message, ..(*object.judgement).clone() });
        }
    }

    /// For each parent in a deep target, how many objects beneath it are ready now, at any depth.
    pub fn ready_beneath(&self) -> HashMap<ObjectId, u32> {
        let mut by_parent = HashMap::<&ObjectId, (&Via, u32)>::new();
        for (Position { via, .. }, state) in self.resolver.resolution().sources.iter().flat_map(|it| it.counted()) {
            if let Some(parent) = via.parent() {
                by_parent.entry(parent).or_insert((via, 0)).1 += state.counts.ready;
            }
        }
        let mut counts = HashMap::new();
        for (via, ready) in by_parent.into_values() {
            via.path().into_iter().for_each(|ancestor| *counts.entry(ancestor.clone()).or_default() += ready);
        }
        counts
    }

    async fn explain_at_the_end(&mut self, decided: Option<Outcome>) -> Snapshot {
        self.catch_up();
        let before = self.measure(Detail::Blockers(usize::MAX), now());
        self.causes.diagnose(&before.objects, MAX_DIAGNOSED_WHEN_THOROUGH, &self.resolver.inputs);
        let _ = timeout(LAST_SEARCH_TIMEOUT, self.causes.search_for_the_last_time()).await;

        // The blockers are those from before the search, so that they agree with the outcome.
        let (now, mut measure) = (now(), before);
        let mut stages = measure.summary.stages.clone();
        if self.explain(&mut measure, now) {
            stages = self.measure(Detail::Counts, now).summary.stages;
        }
        let current = stages.iter().find(|stage| !stage.is_ready());
        let has_failure = current.is_some_and(|stage| stage.failing.is_some_and(|failing| failing != Failing::Stale));
        let outcome = match decided.or(self.step.outcome) {
            Some(failed) if failed.state() == State::Failed => failed,
            _ if has_failure => Outcome::TargetFailed,
            Some(waiting) if waiting.state() != State::Ready => waiting,
            _ => Outcome::Waiting,
        };
        self.snapshot(outcome, measure, false, now)
    }

    pub(super) fn snapshot(&self, outcome: Outcome, mut measure: Measure, is_opening: bool, now: Now) -> Snapshot {
        let resolution = self.resolver.resolution();
        measure.objects.truncate(self.settings.max_blockers);
        measure.objects.shrink_to_fit();
        // Whether an exception is used is known only once every object is, which for a deep target is at the end.
        let is_due = |notice: &Notice| {
            !matches!(notice, Notice::UnusedException(_))
                || (self.is_synced && !self.plan.targets.iter().any(Target::is_deep))
        };
        let passed =
            resolution.unresolved.iter().filter(|it| matches!(it.obstacle.reason, UnresolvedReason::KindMissingPasses));
        let mut snapshot = Snapshot {
            stages: self.plan.stages.clone(),
            targets: measure.targets,
            blockers_omitted: measure.blocker_count.saturating_sub(measure.objects.len() as u32),
            blockers: measure.objects,
            elsewhere: resolution.elsewhere,
            destinations: resolution.destinations.clone(),
            kinds_missing: passed.map(|it| it.id.clone()).collect(),
            is_synced: self.is_synced,
            is_in_crash_loop: self.machine.crash_free_at(&measure.summary, now.steady) > Some(now.steady),
            read_error: measure.read_error,
            gates: resolution.gates.clone(),
            notices: resolution.notices.iter().filter(|notice| is_due(notice)).cloned().collect(),
            misuse: measure.misuse,
            opening: is_opening.then(|| Opening {
                duration: now.steady.saturating_duration_since(self.wait_began),
                slowest: notices::slowest(resolution, self.wait_began),
            }),
            ..Snapshot::new(outcome, &measure.summary, &self.machine)
        };
        (snapshot.reason, snapshot.message) = message::explain(&self.plan, &snapshot);
        snapshot
    }
}
