//! Adds a resolution's sources up into a summary for the state machine and, when asked, the objects behind it.

use std::sync::{Arc, LazyLock};
use std::time::Duration;

use readygate_api::Reason;
use readygate_health::{Judgement, Verdict};
use tokio::time::Instant;

use super::fail_on::FailOn;
use super::settling;
use super::totals::{Subtotal, Totals};
use crate::machine::{Failing, MAX_STALENESS, Summary};
use crate::members::{Record, SelectionState};
use crate::object::{ObjectId, ObjectState};
use crate::placeholder::{self, NOT_FOUND, ReadError, SYNCING, Severity, placeholder, reason_of};
use crate::plan::Plan;
use crate::provider::RulesFreshness;
use crate::resolve::{Placement, Position, Resolution, ResolvedSource, Unresolved, UnresolvedReason};
use crate::snapshot::{Misuse, TargetCounts};
use crate::source::{Key, ObjectSelector, Slot, key_of};

/// How long a failed member gets to recover once its parent has finished applying.
const APPLIED_GRACE: Duration = Duration::from_secs(10);

static GONE: LazyLock<Arc<Judgement>> =
    LazyLock::new(|| Arc::new(placeholder::judgement(Verdict::Ready, "Absent", "no such object exists")));

/// A Job with a TTL removes itself, and then nothing shows how it ended.
static JOB_NOT_FOUND: LazyLock<Arc<Judgement>> = LazyLock::new(|| {
    let message = "it does not exist; waiting for it to be created. If it has already run and ttlSecondsAfterFinished \
                   has removed it, leave it out (--skip, or exclude in a gate)";
    placeholder(Verdict::Missing, Reason::NotFound, message)
});

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Detail {
    Counts,
    /// At least this many of the first blockers.
    Blockers(usize),
    Everything,
}

/// How one aggregate is to be taken.
#[derive(Clone, Copy)]
pub(super) struct AggregateInput<'a> {
    pub plan: &'a Plan,
    pub resolution: &'a Resolution,
    pub detail: Detail,
    /// When the evaluation began, and now.
    pub started: Instant,
    pub now: Instant,
    /// When the present wait began.
    pub wait_began: Instant,
    /// Zero if nothing is to settle.
    pub settle_for: Duration,
}

/// The targets at one moment.
#[derive(Default)]
pub(super) struct Measure {
    pub summary: Summary,
    pub objects: Vec<ObjectState>,
    pub blocker_count: u32,
    pub targets: Vec<TargetCounts>,
    pub read_error: Option<ReadError>,
    pub misuse: Option<Misuse>,
    /// Since when something has been waiting for a read.
    pub unsynced_since: Option<Instant>,
    /// Something that was read before is being read again, and has not failed.
    pub is_resyncing: bool,
    /// The HealthRules have not been read, or not for too long.
    pub awaits_rules: bool,
    /// One selection that blocks the gate by itself.
    pub known_blocker: Option<KnownBlocker>,
    /// When the first of the objects that are settling will have settled.
    pub next_settled: Option<Instant>,
    /// Some object may have been settling since the evaluation began.
    pub was_settling: bool,
}

pub(super) struct Aggregate<'a> {
    input: AggregateInput<'a>,
    pub totals: Totals<'a>,
    pub measure: Measure,
}

#[derive(Clone, Copy)]
pub(super) struct KnownBlocker {
    /// An index into the resolution's sources.
    pub source: usize,
    pub slot: Slot,
}

impl<'a> Aggregate<'a> {
    pub fn take(input: AggregateInput<'a>, rules: RulesFreshness, fail_on: &FailOn) -> Self {
        let mut aggregate = Self { input, totals: Totals::new(input.plan), measure: Measure::default() };
        input.resolution.unresolved.iter().for_each(|unresolved| aggregate.add_unresolved(unresolved));
        input.resolution.sources.iter().enumerate().for_each(|(index, source)| aggregate.add_source(index, source));
        aggregate.add_rules(rules);
        fail_on.failures().for_each(|(position, since)| aggregate.totals.add_failure(position, since));
        aggregate.finish();
        aggregate.measure.summary.crash_free_at = fail_on.crash_free_at();
        if matches!(input.detail, Detail::Blockers(_)) {
            aggregate.sort_blockers();
        }
        aggregate
    }

    /// Earliest stage first, then worst first. What makes the whole gate unknown or invalid joins the current stage.
    fn sort_blockers(&mut self) {
        let current = self.measure.summary.stages.iter().position(|stage| !stage.is_ready()).unwrap_or_default();
        let plan = self.input.plan;
        // A parent often only echoes a member's trouble, so within a verdict the deepest comes first.
        let rank = |object: &ObjectState| {
            let is_grave = object.judgement.verdict <= Verdict::Unknown
                && reason_of(&object.judgement).is_some_and(|reason| reason != Reason::Syncing);
            let stage = if is_grave { current } else { plan.stage_of(object.target) };
            (stage, object.judgement.verdict, !is_grave, std::cmp::Reverse(object.via.depth()))
        };
        self.measure.objects.sort_unstable_by(|a, b| rank(a).cmp(&rank(b)).then_with(|| a.place().cmp(&b.place())));
    }

    fn add_unresolved(&mut self, Unresolved { position, id, obstacle, is_object }: &Unresolved) {
        let mut subtotal =
            Subtotal { awaited: u32::from(*is_object), is_partial: true, blockers: 1, ..Subtotal::default() };
        match &obstacle.reason {
            UnresolvedReason::Unread(since, error) => {
                self.note_first_read(error.as_ref());
                self.note_unsynced(*since, error.as_ref());
                self.note_fresh(Some(*since));
                subtotal.is_unsynced = true;
            }
            UnresolvedReason::KindMissing => subtotal = Subtotal { is_blocked: true, is_intolerable: true, ..subtotal },
            UnresolvedReason::KindMissingPasses => subtotal = Subtotal::passed(),
            UnresolvedReason::NotDue => subtotal.is_blocked = true,
            UnresolvedReason::Refused => {
                self.measure.summary.is_refused = true;
                subtotal.is_unsynced = true;
            }
            UnresolvedReason::Invalid => {
                self.measure.summary.is_invalid = true;
                subtotal.is_blocked = true;
            }
        }
        self.totals.add(position, subtotal);
        self.show(position, || id.clone(), &obstacle.judgement, None);
    }

    fn add_source(&mut self, index: usize, resolved: &ResolvedSource) {
        let members = &resolved.members;
        // One placeholder tells of all the source's selections that have to be read again.
        let mut is_resync_shown = false;
        for placement in &resolved.placements {
            let Some(state) = members.selection(placement.slot) else { continue };
            let position = &placement.position;
            let fresh_as_of = members.fresh_as_of(state);
            self.note_fresh(fresh_as_of);
            if let Some(since) = state.unsynced_since {
                self.note_unsynced(since, state.error.as_ref());
            }
            if !state.is_known {
                self.note_first_read(state.error.as_ref());
            }
            let is_stale = fresh_as_of.is_some_and(|as_of| as_of + MAX_STALENESS <= self.input.now);
            if !state.is_known || is_stale {
                let judgement = self.why_unreadable(resolved, state);
                let awaited = u32::from(placement.is_required);
                self.totals.add(
                    position,
                    Subtotal { awaited, is_partial: true, is_unsynced: true, blockers: 1, ..Subtotal::default() },
                );
                self.show(position, || shown_id(resolved, state), &judgement, None);
                continue;
            }
            if !state.is_synced() {
                self.measure.is_resyncing |= state.error.is_none();
                let is_first = !std::mem::replace(&mut is_resync_shown, true);
                self.totals.add(
                    position,
                    Subtotal { is_unsynced: true, blockers: u32::from(is_first), ..Subtotal::default() },
                );
                if is_first {
                    let judgement = state.error.as_ref().map_or(&*SYNCING, |error| &error.judgement);
                    self.show(position, || id_of_all(resolved), judgement, None);
                }
            }
            if !state.selection.check.is_input() && self.add_selection(resolved, state, placement) {
                self.measure.known_blocker = Some(KnownBlocker { source: index, slot: placement.slot });
            }
        }
    }

    /// Returns whether it blocks the gate by itself.
    fn add_selection(&mut self, resolved: &ResolvedSource, state: &SelectionState, placement: &Placement) -> bool {
        let (AggregateInput { settle_for, started, now, .. }, members) = (self.input, &resolved.members);
        let unread_members = &self.input.resolution.unread_members;
        let refused = |key: &Key| unread_members.get(&resolved.object_id(key)).map(String::as_str);
        let settling = settling::find(members, state, settle_for, now, refused);
        self.measure.next_settled = settling.iter().map(|object| object.until).chain(self.measure.next_settled).min();
        self.measure.was_settling |= settling::was_settling_after(state, settle_for, started);
        let (position, mut counts) = (&placement.position, state.counts);
        counts.ready -= settling.len() as u32;
        let is_missing = placement.is_required && counts.matched == 0 && !state.selection.check.is_absent();
        let mut subtotal = Subtotal {
            counts,
            awaited: u32::from(is_missing),
            fewest_ready: state.fewest_ready.min(counts.ready),
            most_unready: state.most_unready.max(counts.unready()),
            blockers: counts.unready() + u32::from(is_missing),
            is_blocked: is_missing || counts.unready() > 0,
            was_blocked: state.most_unready > 0 || (placement.is_required && state.fewest_ready == 0),
            is_intolerable: counts.intolerable > 0,
            is_cluster_scoped: !resolved.key.resource.namespaced,
            ..Subtotal::default()
        };
        if state.selection.check.is_absent() && counts.matched == 0 {
            subtotal = Subtotal { was_blocked: state.most_unready > 0, ..Subtotal::passed() };
            self.show(position, || shown_id(resolved, state), &GONE, None);
        } else if is_missing {
            let judgement = if state.selection.job.is_some() { &JOB_NOT_FOUND } else { &NOT_FOUND };
            self.show(position, || shown_id(resolved, state), judgement, None);
        }
        if counts.failed > 0 && !position.is_provisional {
            // What a parent has just applied may cure an old failure, so that gets a grace. It does not get all of
            // `failAfter` again, or a parent that retries often would keep the gate from ever failing.
            let beyond_grace = self.input.plan.timings.fail_after.saturating_sub(APPLIED_GRACE);
            let earliest = state.counted_since.and_then(|since| since.checked_sub(beyond_grace));
            let times = || members.failure_times(placement.slot).filter_map(|since| earliest.max(Some(since)));
            subtotal.last_failure = times().max();
            subtotal.failing = match (state.is_synced(), counts.failed_for_good) {
                (false, _) => Some(Failing::Stale),
                (true, 0) => times().min().map(Failing::Since),
                (true, _) => Some(Failing::ForGood),
            };
        }
        self.totals.add(position, subtotal);

        let records: &mut dyn Iterator<Item = (&Key, &Record)> = match self.input.detail {
            Detail::Blockers(limit) if counts.unready() > 0 => &mut members.unready(placement.slot).take(limit),
            Detail::Everything => &mut members.records(placement.slot),
            _ => &mut std::iter::empty(),
        };
        for (key, record) in records.filter(|(key, _)| settling.binary_search_by_key(key, |it| it.key).is_err()) {
            self.show(position, || resolved.object_id(key), record.judgement(), record.since);
        }
        let shown = match self.input.detail {
            Detail::Counts => 0,
            Detail::Blockers(limit) => limit,
            Detail::Everything => usize::MAX,
        };
        for object in settling.iter().take(shown) {
            self.show(position, || resolved.object_id(object.key), &object.judgement(settle_for), None);
        }
        state.counts.unready() + subtotal.awaited > 0 && self.totals.is_strict(position.target)
    }

    /// For a selection that has never been read, or not for too long.
    fn why_unreadable(&mut self, resolved: &ResolvedSource, state: &SelectionState) -> Arc<Judgement> {
        if !state.is_known && state.error.is_none() {
            return SYNCING.clone();
        }
        let error = state.error.clone().or(resolved.members.delay.clone()).unwrap_or_else(|| {
            let resource = &resolved.key.resource;
            let message = format!(
                "nothing has shown for {}s that what is known of {resource} {} is current; check the API server and etcd",
                MAX_STALENESS.as_secs(),
                resource.place(resolved.key.namespace.as_deref()),
            );
            ReadError { severity: Severity::Unavailable, judgement: placeholder(Verdict::Unknown, Reason::WatchBroken, &message) }
        });
        self.note_error(Some(&error));
        error.judgement
    }

    /// Verdicts are only as current as the HealthRules that they were reached by.
    fn add_rules(&mut self, RulesFreshness { as_of, error, .. }: RulesFreshness) {
        let since = as_of.unwrap_or(self.input.started);
        self.note_fresh(Some(since));
        let is_stale = since + MAX_STALENESS <= self.input.now;
        self.measure.awaits_rules = is_stale || as_of.is_none();
        if as_of.is_none() {
            self.note_first_read(error.as_ref());
        }
        // Where the targets cannot be read either, this would only repeat their error.
        let error = error.filter(|_| self.measure.awaits_rules && self.measure.read_error.is_none());
        let judgement = match &error {
            Some(error) => error.judgement.clone(),
            None if is_stale && self.measure.read_error.is_none() => SYNCING.clone(),
            None => {
                return self
                    .totals
                    .add(&Position::default(), Subtotal { is_unsynced: as_of.is_none(), ..Subtotal::default() });
            }
        };
        self.note_error(error.as_ref());
        self.totals.add(&Position::default(), Subtotal { is_unsynced: true, blockers: 1, ..Subtotal::default() });
        let id = || ObjectId::new("readygate.dev/v1alpha1", "HealthRule", None, None);
        self.show(&Position::default(), id, &judgement, None);
    }

    fn finish(&mut self) {
        for (target, id, judgement) in self.totals.finish(&mut self.measure.summary) {
            self.show(&Position::of_target(target), || id, &judgement, None);
        }
        self.measure.summary.is_invalid |= self.input.plan.targets.is_empty() || self.input.resolution.misuse.is_some();
        self.measure.blocker_count = self.totals.blockers;
        match self.input.detail {
            Detail::Everything => self.measure.objects.extend(self.input.resolution.not_read.iter().cloned()),
            // Where enough are ready, the others block nothing.
            _ => self.measure.objects.retain(|object| !self.totals.is_satisfied(object.target)),
        }
    }

    fn note_first_read(&mut self, error: Option<&ReadError>) {
        match error.map(|error| error.severity) {
            None | Some(Severity::Busy) => self.measure.summary.is_unread = true,
            Some(_) => self.measure.summary.has_failed_first_read = true,
        }
    }

    fn note_unsynced(&mut self, since: Instant, error: Option<&ReadError>) {
        self.measure.unsynced_since = self.measure.unsynced_since.into_iter().chain([since]).min();
        self.note_error(error);
    }

    fn note_fresh(&mut self, as_of: Option<Instant>) {
        self.measure.summary.fresh_as_of = self.measure.summary.fresh_as_of.into_iter().chain(as_of).min();
    }

    fn note_error(&mut self, error: Option<&ReadError>) {
        if let Some(error) =
            error.filter(|error| self.measure.read_error.as_ref().is_none_or(|it| error.severity > it.severity))
        {
            self.measure.read_error = Some(error.clone());
        }
    }

    /// `since` is when it got its verdict.
    fn show(
        &mut self,
        position: &Position,
        id: impl FnOnce() -> ObjectId,
        judgement: &Arc<Judgement>,
        since: Option<Instant>,
    ) {
        let is_ready = judgement.verdict == Verdict::Ready;
        let is_wanted = match self.input.detail {
            Detail::Counts => false,
            Detail::Blockers(_) => !is_ready,
            Detail::Everything => true,
        };
        if is_wanted {
            let waited = since.map(|since| since.saturating_duration_since(self.input.wait_began));
            let ready_after = is_ready.then(|| waited.unwrap_or_default());
            self.measure.objects.push(ObjectState { ready_after, ..position.object(id(), judgement.clone()) });
        }
    }
}

fn shown_id(resolved: &ResolvedSource, state: &SelectionState) -> ObjectId {
    match &state.selection.selector {
        ObjectSelector::Name(key) => resolved.object_id(key),
        _ => id_of_all(resolved),
    }
}

/// A placeholder for many objects has an empty name.
fn id_of_all(resolved: &ResolvedSource) -> ObjectId {
    resolved.object_id(&key_of(resolved.key.namespace.as_deref(), ""))
}
