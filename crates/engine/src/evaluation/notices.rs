//! What is worth telling a user at the end of a wait, and which objects took longest.

use tokio::time::Instant;

use crate::object::ObjectState;
use crate::plan::Plan;
use crate::resolve::Resolution;
use crate::snapshot::Notice;
use crate::source::{Check, ObjectSelector};

const MAX_SLOWEST: usize = 5;

pub(super) fn last_notices(plan: &Plan, resolution: &Resolution) -> Vec<Notice> {
    let (mut passive, mut not_deep, mut never_seen, mut unmatched) = (Vec::new(), Vec::new(), Vec::new(), Vec::new());
    let mut matched = Vec::new();
    for resolved in &resolution.sources {
        let members = &resolved.members;
        let notable = members.slots_with(|record| {
            let judgement = record.judgement();
            judgement.has_members || judgement.nothing_to_wait_for
        });
        for (position, state) in resolved.counted().filter(|(position, _)| position.via.is_empty()) {
            let id = |key| resolved.object_id(key);
            let records = notable.contains(&state.slot).then(|| members.records(state.slot));
            for (key, record) in records.into_iter().flatten() {
                let is_shallow =
                    matches!(state.selection.check, Check::Rules { is_deep: false, has_own_rule: false, .. });
                if record.judgement().has_members && is_shallow {
                    not_deep.push(id(key));
                }
                if record.judgement().nothing_to_wait_for {
                    passive.push(id(key));
                }
            }
            let is_absent = state.selection.check.is_absent();
            let is_optional = plan.targets.get(position.target).is_some_and(|target| target.min_count == 0);
            match &state.selection.selector {
                ObjectSelector::Name(key) if is_absent && !state.has_matched => never_seen.push(id(key)),
                ObjectSelector::Labels(..) if !is_absent && !is_optional => {
                    let kinds = if state.counts.matched > 0 { &mut matched } else { &mut unmatched };
                    kinds.push(resolved.kind.kind.clone());
                }
                _ => {}
            }
        }
    }
    unmatched.retain(|kind| !matched.is_empty() && !matched.contains(kind));
    unmatched.sort();
    unmatched.dedup();
    let notices = [
        (!passive.is_empty()).then_some(Notice::NothingToWaitFor(passive)),
        (!not_deep.is_empty()).then_some(Notice::NotDeep(not_deep)),
        (!never_seen.is_empty()).then_some(Notice::NeverSeen(never_seen)),
        (!unmatched.is_empty()).then_some(Notice::NoMatchOfKind(unmatched)),
    ];
    notices.into_iter().flatten().collect()
}

/// The last objects to turn ready since the wait began, latest first.
pub(super) fn slowest(resolution: &Resolution, wait_began: Instant) -> Vec<ObjectState> {
    let mut slowest: Vec<ObjectState> = Vec::new();
    for resolved in &resolution.sources {
        let members = &resolved.members;
        let changed = members.slots_with(|record| record.since.is_some_and(|since| since >= wait_began));
        for (position, state) in resolved.counted().filter(|(_, state)| changed.contains(&state.slot)) {
            for (key, record) in members.records(state.slot).filter(|(_, record)| record.is_ready()) {
                let ready_after = record.since.and_then(|since| since.checked_duration_since(wait_began));
                let place = slowest.partition_point(|slower| slower.ready_after >= ready_after);
                if ready_after.is_some() && place < MAX_SLOWEST {
                    let object = position.object(resolved.object_id(key), record.judgement().clone());
                    slowest.insert(place, ObjectState { ready_after, ..object });
                    slowest.truncate(MAX_SLOWEST);
                }
            }
        }
    }
    slowest
}
