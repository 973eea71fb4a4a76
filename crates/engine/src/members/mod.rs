//! The selections of one source, a record of each object that they pick, and counts that each change keeps current.

mod changes;
mod state;
#[cfg(test)]
mod tests;
mod updates;

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::sync::Arc;

use readygate_health::{Judgement, Verdict};
use tokio::time::Instant;

pub(crate) use self::changes::Changes;
pub(crate) use self::state::{Counts, SelectionState};
use crate::placeholder::ReadError;
use crate::source::{Check, Key, Observation, Related, Selection, Selections, Slot};

#[derive(Clone)]
pub(crate) struct Record {
    pub observation: Observation,
    /// The resolver's reason not to go by the object's own verdict. Never Ready.
    verdict_override: Option<Arc<Judgement>>,
    /// It was seen ready with this UID and generation, so that being unready now may be a blip.
    was_ready: bool,
    /// It was unready with this UID and generation while the gate was open, so the gate does not depend on it.
    is_spare: bool,
    /// When it turned ready, or failed. `None` if it was ready when its selection was first read.
    pub since: Option<Instant>,
}

impl Record {
    pub fn judgement(&self) -> &Arc<Judgement> {
        self.verdict_override.as_ref().unwrap_or(&self.observation.judgement)
    }

    pub fn is_ready(&self) -> bool {
        self.judgement().verdict == Verdict::Ready
    }
}

#[derive(Default)]
pub(crate) struct Members {
    /// Sorted by slot.
    selections: Vec<SelectionState>,
    next_slot: Slot,
    slots: HashMap<Arc<Selection>, Slot>,
    /// Selections have come or gone since the source was last told.
    has_other_selections: bool,
    /// Boxed, since a node has room for eleven and most sources have one.
    records: BTreeMap<(Slot, Key), Box<Record>>,
    /// Of the records, as the budget counts it.
    pub size: usize,
    /// Worst first within a selection.
    unready: BTreeSet<(Slot, Verdict, Key)>,
    /// Until when the events are known to be complete. `None` if they cannot fall behind.
    fresh_as_of: Option<Instant>,
    /// Why `fresh_as_of` is not moving.
    pub delay: Option<ReadError>,
    /// How often changes may have been missed. After a restore of etcd, a version can hold other content.
    pub breaks: u64,
    /// The resolver takes it, and asks discovery again.
    pub is_kind_in_doubt: bool,
    changes: Changes,
}

impl Members {
    /// For a source with a task. The default is for a derived one, which cannot fall behind.
    pub fn new() -> Self {
        Self { fresh_as_of: Some(Instant::now()), ..Self::default() }
    }

    /// The slot of an equal selection, or a new one that waits for its first read.
    pub fn select(&mut self, selection: Selection) -> Slot {
        if let Some(state) = self.slots.get(&selection).copied().and_then(|slot| self.selection_mut(slot)) {
            state.is_selected = true;
            return state.slot;
        }
        let (slot, selection) = (self.next_slot, Arc::new(selection));
        self.next_slot += 1;
        self.slots.insert(selection.clone(), slot);
        self.has_other_selections = true;
        // Most sources have one selection, and a `Vec` would start with room for four.
        self.selections.reserve_exact(usize::from(self.selections.is_empty()));
        self.selections.push(SelectionState::new(slot, selection));
        slot
    }

    /// No parent of the selection is still applying. Every walk says so again for as long as that holds.
    pub fn count_failures(&mut self, slot: Slot) {
        if let Some(state) = self.selection_mut(slot) {
            state.is_counted = true;
            state.counted_since.get_or_insert_with(Instant::now);
        }
    }

    /// Drops the selections that `select` was not called for since the last call. Returns how many are left.
    pub fn drop_unselected(&mut self) -> usize {
        let dropped: Vec<_> = self.selections.extract_if(.., |state| !std::mem::take(&mut state.is_selected)).collect();
        for SelectionState { slot, selection, counts, .. } in dropped {
            self.slots.remove(&selection);
            self.has_other_selections = true;
            let records = (slot, Key::default())..(slot + 1, Key::default());
            for ((_, key), record) in self.records.extract_if(records, |_, _| true) {
                self.size -= record.observation.size();
                self.unready.remove(&(slot, record.judgement().verdict, key));
            }
            self.changes.is_interrupted |= counts.matched > 0 && !selection.check.is_input();
        }
        for state in &mut self.selections {
            state.counted_since.take_if(|_| !std::mem::take(&mut state.is_counted));
        }
        self.selections.len()
    }

    /// All the selections, if they are not those of the last call.
    pub fn take_changed_selections(&mut self) -> Option<Selections> {
        let all = self.selections.iter().map(|state| (state.slot, state.selection.clone()));
        std::mem::take(&mut self.has_other_selections).then(|| Arc::new(all.collect()))
    }

    pub fn take_changes(&mut self) -> Changes {
        std::mem::take(&mut self.changes)
    }

    pub fn selections(&self) -> &[SelectionState] {
        &self.selections
    }

    pub fn selection(&self, slot: Slot) -> Option<&SelectionState> {
        self.selections.get(self.position(slot)?)
    }

    pub fn record(&self, slot: Slot, key: &Key) -> Option<&Record> {
        self.records.get(&(slot, key.clone())).map(Box::as_ref)
    }

    pub fn records(&self, slot: Slot) -> impl Iterator<Item = (&Key, &Record)> {
        let records = self.records.range((slot, Key::default())..);
        records.take_while(move |((of, _), _)| *of == slot).map(|((_, key), record)| (key, &**record))
    }

    /// The selections that have such a record. One pass is far quicker than asking each of 10,000 for its `records`.
    pub fn slots_with(&self, is_wanted: impl Fn(&Record) -> bool) -> BTreeSet<Slot> {
        self.records.iter().filter(|(_, record)| is_wanted(record)).map(|((slot, _), _)| *slot).collect()
    }

    /// Worst first.
    pub fn unready(&self, slot: Slot) -> impl Iterator<Item = (&Key, &Record)> {
        let entries = self.unready.range((slot, Verdict::Failed, Key::default())..);
        let entries = entries.take_while(move |(of, ..)| *of == slot);
        entries.filter_map(move |(_, _, key)| Some((key, self.record(slot, key)?)))
    }

    /// When each present failure began.
    pub fn failure_times(&self, slot: Slot) -> impl Iterator<Item = Instant> {
        let failed = self.unready(slot).take_while(|(_, record)| record.judgement().verdict == Verdict::Failed);
        failed.filter_map(|(_, record)| record.since)
    }

    /// Marks every record that is unready now as a spare.
    pub fn mark_spares(&mut self) {
        for (slot, _, key) in &self.unready {
            if let Some(record) = self.records.get_mut(&(*slot, key.clone())) {
                record.is_spare = true;
            }
        }
        self.selections.iter_mut().for_each(|state| state.counts.intolerable = 0);
    }

    pub fn reset_worst(&mut self) {
        self.selections.iter_mut().for_each(SelectionState::reset_worst);
    }

    /// Replaces the resolver's overrides.
    pub fn set_overrides(&mut self, mut overrides: HashMap<(Slot, Key), Arc<Judgement>>) {
        let mut changes = Vec::new();
        for (at, record) in &self.records {
            let verdict_override = if overrides.is_empty() { None } else { overrides.remove(at) };
            if verdict_override != record.verdict_override {
                changes.push((at.clone(), record.observation.clone(), verdict_override));
            }
        }
        for ((slot, key), observation, verdict_override) in changes {
            self.store(slot, &key, observation, verdict_override);
        }
    }

    /// Returns whether the object's version is new.
    fn put(&mut self, slot: Slot, key: &Key, mut observation: Observation) -> bool {
        if let Some(memory) = self.selection(slot).and_then(|state| state.selection.job.as_ref()) {
            memory.observe(&mut observation);
        }
        let before = self.record(slot, key);
        let is_new = before.is_none_or(|before| before.observation.version != observation.version);
        if let Some(before) = before.filter(|before| before.observation.uid == observation.uid) {
            let is_edited = before.observation.generation != observation.generation;
            observation.doubts = observation.doubts.continuing(&before.observation.doubts, is_edited);
        }
        let verdict_override = before.and_then(|before| before.verdict_override.clone());
        self.store(slot, key, observation, verdict_override);
        is_new
    }

    fn store(&mut self, slot: Slot, key: &Key, observation: Observation, verdict_override: Option<Arc<Judgement>>) {
        let before = self.take(slot, key);
        let Some(state) = self.selection(slot) else { return };
        let same_spec = before.as_ref().filter(|before| {
            (before.observation.uid, before.observation.generation) == (observation.uid, observation.generation)
        });
        let mut record = Record { observation, verdict_override, was_ready: false, is_spare: false, since: None };
        record.was_ready = record.is_ready() || same_spec.is_some_and(|same| same.was_ready);
        record.is_spare = !record.is_ready() && same_spec.is_some_and(|same| same.is_spare);
        let verdict = record.judgement().verdict;
        let unchanged = if record.is_ready() { before.as_ref() } else { same_spec };
        record.since = match unchanged.filter(|before| before.judgement().verdict == verdict) {
            Some(before) => before.since,
            None if record.is_ready() && !state.is_known => None,
            None => Some(Instant::now()),
        };
        self.account(slot, key, &record, 1);
        self.announce(slot, before.as_ref(), Some(&record));
        self.records.insert((slot, key.clone()), Box::new(record));
    }

    /// Returns whether anything was removed. A Job that was seen to finish stays, with its verdict.
    fn remove(&mut self, slot: Slot, key: &Key) -> bool {
        let finished = self.selection(slot).and_then(|state| state.selection.job.as_ref()?.get());
        if let Some(job) = finished {
            let uid = self.record(slot, key).map_or(0, |record| record.observation.uid);
            return self.put(slot, key, Observation { uid, ..Observation::of(job.judgement) });
        }
        let Some(before) = self.take(slot, key) else { return false };
        self.announce(slot, Some(&before), None);
        true
    }

    fn take(&mut self, slot: Slot, key: &Key) -> Option<Record> {
        let record = self.records.remove(&(slot, key.clone()))?;
        self.account(slot, key, &record, -1);
        Some(*record)
    }

    /// Adds a record to every count, or with a `sign` of -1 takes it out.
    fn account(&mut self, slot: Slot, key: &Key, record: &Record, sign: i32) {
        let Some(state) = self.selection_mut(slot) else { return };
        let (judgement, counts) = (record.judgement(), &mut state.counts);
        let add = |sum: &mut u32, applies: bool| *sum = sum.saturating_add_signed(if applies { sign } else { 0 });
        add(&mut counts.matched, true);
        add(&mut counts.ready, record.is_ready());
        add(&mut counts.failed, judgement.verdict == Verdict::Failed);
        add(&mut counts.failed_for_good, judgement.verdict == Verdict::Failed && judgement.finished);
        add(&mut counts.intolerable, !record.is_spare && (!record.was_ready || judgement.verdict == Verdict::Failed));
        add(&mut counts.at_revision, judgement.checked_revision);
        state.has_matched = true;
        state.latest_doubt = state.latest_doubt.max(record.observation.doubts.latest());
        self.size = self.size.saturating_add_signed(record.observation.size() as isize * sign as isize);
        if !record.is_ready() {
            let entry = (slot, judgement.verdict, key.clone());
            if sign > 0 {
                self.unready.insert(entry);
            } else {
                self.unready.remove(&entry);
            }
        }
    }

    /// Notes what a change of one record means for the evaluation.
    fn announce(&mut self, slot: Slot, before: Option<&Record>, after: Option<&Record>) {
        let Some(state) = self.position(slot).and_then(|position| self.selections.get_mut(position)) else { return };
        if !state.is_known {
            return;
        }
        state.note_worst();
        let is_same_member = before.map(|it| it.observation.uid) == after.map(|it| it.observation.uid);
        let is_same_verdict = before.map(Record::judgement) == after.map(Record::judgement);
        let [related_before, related_after] = [before, after].map(|it| it?.observation.related.as_deref());
        if state.selection.check.is_input() {
            // Such as a Service's last ready endpoint.
            let was_yes = before.is_some_and(Record::is_ready);
            self.changes.is_interrupted |=
                matches!(state.selection.check, Check::Input(_)) && state.counts.ready == 0 && was_yes;
            let is_helm_update = state.selection.check == Check::HelmRecord;
            self.changes.has_new_input |=
                !is_same_member || !is_same_verdict || is_helm_update || related_before != related_after;
            return;
        }
        // The resolver looks for the Events of a member Job while it is missing.
        self.changes.has_new_input |= !is_same_member && state.selection.is_deep_job();
        if related_before != related_after {
            self.changes.is_interrupted |= is_other_inventory(related_before, related_after);
            self.changes.has_new_input = true;
        }
        let [commits_before, commits_after] = [before, after].map(|it| Some(&it?.observation.judgement.other_commits));
        self.changes.has_new_input |= commits_after.is_some_and(|it| !it.is_empty()) && commits_before != commits_after;
        let is_new_unready_spec = after.is_some_and(|after| !after.was_ready);
        let has_same_doubts = before.map(|it| &it.observation.doubts) == after.map(|it| &it.observation.doubts);
        if !is_same_member {
            self.changes.has_other_members = true;
        } else if !is_same_verdict
            || !has_same_doubts
            || is_new_unready_spec != before.is_some_and(|before| !before.was_ready)
        {
            self.changes.is_visible = true;
        }
    }

    fn position(&self, slot: Slot) -> Option<usize> {
        // Until a selection is dropped, each stands at its own number, and 10,000 names need no search.
        if self.selections.get(slot as usize).is_some_and(|state| state.slot == slot) {
            return Some(slot as usize);
        }
        self.selections.binary_search_by_key(&slot, |state| state.slot).ok()
    }

    fn selection_mut(&mut self, slot: Slot) -> Option<&mut SelectionState> {
        self.position(slot).and_then(|position| self.selections.get_mut(position))
    }
}

/// Members that were named only for a moment between two steps of the resolver would go unchecked.
fn is_other_inventory(before: Option<&Related>, after: Option<&Related>) -> bool {
    fn members(related: Option<&Related>) -> &[readygate_health::Member] {
        match related {
            Some(Related::Inventory { inventory, .. }) => &inventory.members,
            _ => &[],
        }
    }
    members(before) != members(after)
}
