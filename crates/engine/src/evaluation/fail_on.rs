//! Remembers blockers by their reasons: those that `failOn` names, and those that were seen in a crash loop.

use std::collections::HashMap;
use std::sync::Arc;

use readygate_evidence::is_same_reason;
use readygate_health::{Judgement, Verdict};
use tokio::time::Instant;

use super::settling::is_settling;
use crate::machine::{CRASH_FREE, CRASH_LOOP};
use crate::object::{ObjectId, ObjectState};
use crate::resolve::Position;

#[derive(Default)]
pub(super) struct FailOn {
    /// Since when each has had a reason that `failOn` names.
    failing: HashMap<Occurrence, (Position, Instant)>,
    crashing: HashMap<ObjectId, Crash>,
}

/// Several targets can cover one object, and each counts its failure.
#[derive(Clone, PartialEq, Eq, Hash)]
struct Occurrence {
    id: ObjectId,
    target: usize,
    root: Option<u32>,
}

struct Crash {
    last_seen: Instant,
    /// `None` while it blocks.
    ready_since: Option<Instant>,
}

impl FailOn {
    /// Takes in the blockers with their causes, and marks as Failed those that count so. Returns whether those changed.
    pub fn observe(&mut self, reasons: &[String], blockers: &mut [ObjectState], now: Instant) -> bool {
        let counted_before = self.failures().count();
        for crash in self.crashing.values_mut() {
            crash.ready_since.get_or_insert(now);
        }
        let mut before = std::mem::take(&mut self.failing);
        let mut is_change = false;
        for blocker in blockers.iter_mut().filter(|blocker| !is_settling(&blocker.judgement)) {
            let seen_now = (blocker.judgement.reason == CRASH_LOOP).then_some(now);
            let last_seen = seen_now.or(self.crashing.get(&blocker.id).map(|crash| crash.last_seen));
            self.crashing
                .extend(last_seen.map(|last_seen| (blocker.id.clone(), Crash { last_seen, ready_since: None })));
            // Between crashes the blocker has no cause, so a crash loop counts until `CRASH_FREE` after the last one.
            let is_restarting = blocker.finding.is_none() && last_seen.is_some_and(|seen| now < seen + CRASH_FREE);
            let reason = if is_restarting { CRASH_LOOP } else { &blocker.judgement.reason };
            let is_named = reasons.iter().any(|named| is_same_reason(named, reason));
            if !is_named || blocker.is_provisional || blocker.judgement.verdict == Verdict::Failed {
                continue;
            }
            let occurrence = Occurrence { id: blocker.id.clone(), target: blocker.target, root: blocker.root };
            let known = before.remove(&occurrence).or_else(|| self.failing.remove(&occurrence));
            is_change |= known.is_none();
            let position = Position {
                target: blocker.target,
                via: blocker.via.clone(),
                root: blocker.root,
                ..Position::default()
            };
            self.failing.insert(occurrence, known.unwrap_or((position, now)));
            let reason = reason.to_owned().into();
            blocker.judgement =
                Arc::new(Judgement { verdict: Verdict::Failed, reason, ..(*blocker.judgement).clone() });
        }
        self.crashing.retain(|_, crash| crash.ready_since.is_none_or(|since| now < since + CRASH_FREE));
        // One that is ready between two crashes keeps its clock.
        self.failing.extend(before.extract_if(|Occurrence { id, .. }, _| {
            self.crashing.get(id).is_some_and(|crash| crash.ready_since.is_some())
        }));
        is_change || !before.is_empty() || self.failures().count() != counted_before
    }

    pub fn failures(&self) -> impl Iterator<Item = (&Position, Instant)> {
        let blocking = self
            .failing
            .iter()
            .filter(|(Occurrence { id, .. }, _)| self.crashing.get(id).is_none_or(|crash| crash.ready_since.is_none()));
        blocking.map(|(_, (position, since))| (position, *since))
    }

    /// When every workload that was seen crashing will have been ready for long enough.
    pub fn crash_free_at(&self) -> Option<Instant> {
        let now = Instant::now();
        self.crashing.values().map(|crash| crash.ready_since.unwrap_or(now) + CRASH_FREE).max()
    }

    /// Whether each step needs the blockers, and not only their counts.
    pub fn is_tracking(&self) -> bool {
        !self.crashing.is_empty()
    }
}
