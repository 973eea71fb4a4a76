//! Applies a source's updates, and keeps until when each selection is known to be complete.

use std::collections::HashSet;

use readygate_api::Reason;
use tokio::time::Instant;

use super::Members;
use super::state::SelectionState;
use crate::machine::MAX_STALENESS;
use crate::placeholder::{ReadError, reason_of};
use crate::source::{Key, ObjectSelector, Reset, Slot, Update};

impl Members {
    pub fn apply(&mut self, update: Update) {
        match update {
            Update::Reset(reset) => self.reset(*reset),
            Update::Apply { slot, key, observation } => drop(self.put(slot, &key, observation)),
            Update::Delete { slot, key } => drop(self.remove(slot, &key)),
            Update::Fresh(as_of) => {
                // An evaluation that has found it stale has no timer left to wake it.
                self.changes.is_visible |= self.fresh_as_of.is_some_and(|before| before.elapsed() >= MAX_STALENESS);
                self.fresh_as_of = self.fresh_as_of.max(Some(as_of));
                self.delay = None;
            }
            Update::Delayed(error) => self.delay = Some(error),
            Update::Stale { since, error } => {
                self.breaks += 1;
                for slot in self.selections.iter().map(|state| state.slot).collect::<Vec<_>>() {
                    self.unsync(slot, since, error.as_ref());
                }
            }
            Update::Error { slots, error } => {
                for slot in slots {
                    let fresh_as_of = self.selection(slot).and_then(|state| self.fresh_as_of(state));
                    self.unsync(slot, fresh_as_of.unwrap_or_else(Instant::now), Some(&error));
                }
            }
            Update::KindInDoubt => {
                self.is_kind_in_doubt = true;
                self.changes.has_new_input = true;
            }
        }
    }

    /// Until when the selection's records are known to be complete. `None` if they cannot fall behind.
    pub fn fresh_as_of(&self, state: &SelectionState) -> Option<Instant> {
        state.unsynced_since.or(self.fresh_as_of.map(|as_of| as_of.max(state.read_at)))
    }

    fn reset(&mut self, Reset { slots, objects, unchanged, sent, is_poll }: Reset) {
        let mut present: HashSet<_> = unchanged.into_iter().collect();
        let mut has_changes = false;
        for (slot, key, observation) in objects {
            has_changes |= self.put(slot, &key, observation) && self.is_known(slot);
            present.insert((slot, key));
        }
        for slot in slots {
            let mut keys: Vec<_> = self.records(slot).map(|(key, _)| key.clone()).collect();
            keys.extend(self.job_key(slot));
            for key in keys.into_iter().filter(|key| !present.contains(&(slot, key.clone()))) {
                has_changes |= self.remove(slot, &key) && self.is_known(slot);
            }
            self.mark_read(slot, sent);
        }
        // The read found a change that the watch missed, so the watch may have missed others.
        self.changes.is_interrupted |= has_changes && !is_poll;
        self.changes.is_visible = true;
    }

    fn unsync(&mut self, slot: Slot, since: Instant, error: Option<&ReadError>) {
        let Some(state) = self.selection_mut(slot) else { return };
        let is_change = state.is_synced() || (error.is_some() && error != state.error.as_ref());
        // A watch's last proof of life says nothing about a selection that it has not served yet.
        if state.is_known {
            state.unsynced_since = Some(state.unsynced_since.map_or(since, |earlier| earlier.min(since)));
        }
        state.error = error.cloned().or(state.error.take());
        state.is_refused |= error.is_some_and(|error| reason_of(&error.judgement) == Some(Reason::Forbidden));
        let (is_known, is_input) = (state.is_known, state.selection.check.is_input());
        self.changes.is_interrupted |= is_change && (is_known || error.is_some());
        self.changes.has_new_input |= is_change && is_input;
    }

    fn mark_read(&mut self, slot: Slot, sent: Instant) {
        let has_related = self.records(slot).any(|(_, record)| {
            record.observation.related.is_some() || !record.observation.judgement.other_commits.is_empty()
        });
        let Some(state) = self.selection_mut(slot) else { return };
        let (is_first, was_synced) = (!state.is_known, state.is_synced());
        state.is_known = true;
        state.read_at = sent;
        state.unsynced_since = None;
        state.error = None;
        state.is_refused = false;
        if is_first {
            state.reset_worst();
        }
        let (is_input, has_members) = (state.selection.check.is_input(), state.counts.matched > 0);
        let lacks_its_job = !has_members && state.selection.is_deep_job();
        self.changes.has_new_input |= (is_input && !was_synced) || (is_first && (has_related || lacks_its_job));
        self.changes.is_interrupted |= is_first && has_members;
    }

    fn is_known(&self, slot: Slot) -> bool {
        self.selection(slot).is_some_and(|state| state.is_known)
    }

    /// A remembered Job needs its record even if no read has ever found the Job.
    fn job_key(&self, slot: Slot) -> Option<Key> {
        let selection = &self.selection(slot)?.selection;
        match (&selection.job, &selection.selector) {
            (Some(_), ObjectSelector::Name(key)) => Some(key.clone()),
            _ => None,
        }
    }
}
