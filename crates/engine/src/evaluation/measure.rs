//! Takes an aggregate for one step, and notes what has interrupted "all ready" since the last one.

use std::sync::Arc;
use std::time::Duration;

use readygate_health::{Judgement, one_line};

use super::Evaluation;
use super::aggregate::{Aggregate, AggregateInput, Detail, Measure};
use crate::machine::Now;
use crate::object::ObjectState;
use crate::snapshot::{Misuse, TargetCounts};

/// Past this many selections, adding them all up is too slow to do for each event.
const MANY_SELECTIONS: usize = 256;
/// The most blockers whose causes are searched for while a wait goes on.
const MAX_DIAGNOSED: usize = 200;
/// The same for the last report, and under `failOn`.
pub(super) const MAX_DIAGNOSED_WHEN_THOROUGH: usize = 2000;
const FAIL_ON_IS_BLIND: &str =
    "its Pods cannot be read, so failOn cannot fire; grant list on pods, replicasets and events in its namespace";
const MAX_MESSAGE_WITH_HINT: usize = 1280;

impl Evaluation {
    pub(super) fn measure(&mut self, detail: Detail, now: Now) -> Measure {
        let resolution = self.resolver.resolution();
        let input = AggregateInput {
            plan: &self.plan,
            resolution,
            detail,
            started: self.started,
            now: now.steady,
            wait_began: self.wait_began,
            // Settling delays an opening, and never closes an open gate.
            settle_for: if self.machine.is_open() { Duration::ZERO } else { self.plan.timings.settle_for },
        };
        let Aggregate { totals, mut measure, .. } =
            Aggregate::take(input, self.provider.rules_freshness(), &self.fail_on);
        let summary = &mut measure.summary;
        if totals.was_blocked && !summary.is_blocked() {
            tracing::debug!("a target was unready for a moment");
            self.interruptions += 1;
            self.confirming = None;
        }
        self.confirming.take_if(|it| it.has_expired() || it.missing_kinds != resolution.missing_kinds);
        summary.interruptions = self.interruptions;

        let is_unchecked = self.plan.gate.is_none() && !self.plan.revision.is_empty() && totals.at_revision == 0;
        let late_misuse = is_unchecked.then_some(Misuse::RevisionUnchecked).or(resolution.misuse_once_ready.clone());
        measure.misuse = resolution.misuse.clone().or(late_misuse.filter(|_| summary.is_all_ready()));
        summary.is_invalid |= measure.misuse.is_some();
        let is_large = resolution.sources.iter().map(|source| source.placements.len()).sum::<usize>() > MANY_SELECTIONS;
        self.known_blocker = if is_large { measure.known_blocker } else { None };

        if self.plan.gate.is_some() && detail != Detail::Counts {
            let mut finished_members = self.resolver.finished_members();
            measure.targets.extend(totals.targets.iter().enumerate().map(|(index, total)| TargetCounts {
                matched: total.counts.matched,
                ready: total.counts.ready,
                failed: total.counts.failed,
                finished: self.resolver.finished_job(index),
                finished_members: finished_members.extract_if(.., |(of, _)| *of == index).map(|(_, job)| job).collect(),
            }));
        }
        measure.summary.is_unread |= self.resolver.schedule_urls(&measure.summary.stages);
        // A confirmation keeps one interval of worst counts open for as long as it runs.
        if self.confirming.is_none() {
            self.resolver.reset_worst_counts();
        }
        measure
    }

    /// With the blockers, their causes, and the failures that `failOn` makes of those.
    pub(super) fn measure_with_causes(&mut self, now: Now) -> Measure {
        let (limit, to_diagnose) = match self.plan.fail_on.is_empty() {
            true => (self.settings.max_blockers, self.settings.max_blockers.min(MAX_DIAGNOSED)),
            false => (usize::MAX, MAX_DIAGNOSED_WHEN_THOROUGH),
        };
        let mut measure = self.measure(Detail::Blockers(limit), now);
        self.causes.diagnose(&measure.objects, to_diagnose, &self.resolver.inputs);
        if self.explain(&mut measure, now) {
            // What `failOn` and crash loops add to the summary has changed with these blockers.
            measure = self.measure(Detail::Blockers(limit), now);
            self.explain(&mut measure, now);
        }
        measure
    }

    /// Returns whether the summary is out of date with what it found.
    pub(super) fn explain(&mut self, measure: &mut Measure, now: Now) -> bool {
        let hints = &self.resolver.resolution().hints;
        for object in &mut measure.objects {
            self.causes.explain(object);
            let is_blind = !self.plan.fail_on.is_empty() && self.causes.lacks_pods(object);
            for hint in
                hints.get(&object.id).map(String::as_str).into_iter().chain(is_blind.then_some(FAIL_ON_IS_BLIND))
            {
                let message = one_line(&format!("{}; {hint}", object.judgement.message), MAX_MESSAGE_WITH_HINT);
                object.judgement = Arc::new(Judgement { message, ..(*object.judgement).clone() });
            }
        }
        let is_change = self.fail_on.observe(&self.plan.fail_on, &mut measure.objects, now.steady);
        measure.summary.crash_free_at = self.fail_on.crash_free_at();
        if !self.plan.fail_on.is_empty() {
            let stage_of = |object: &ObjectState| self.plan.stage_of(object.target);
            measure.objects.sort_by_key(|object| (stage_of(object), object.judgement.verdict));
        }
        is_change
    }
}
