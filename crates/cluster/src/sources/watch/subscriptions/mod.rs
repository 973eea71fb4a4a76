//! One informer's subscriptions: which objects each selection has, at which version, and which need a read.
//!
//! Reads and events are merged by resource version. Events are passed on as they come. A read then decides for each
//! object unless an event was newer than it, and from then on the events that it already holds are skipped.

#[cfg(test)]
mod tests;

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::sync::Arc;
use std::time::Duration;

use readygate_engine::source::{Key, Reset, Selection, Selections, Slot, Update, order_of};
use readygate_engine::{ReadError, Tenant};
use tokio::time::Instant;

use super::index::SelectionIndex;
use super::queue::{Message, Queue};
use super::read::{Found, Listed, Purpose, ReadRequest};
use super::read_plan::Address;
use crate::client::Item;

/// An answer that took longer than this may be about the past, so it does not also serve as a confirmation.
const PROMPT: Duration = Duration::from_secs(5);

pub(super) type SubscriptionId = u64;
pub(super) type SelectionId = (SubscriptionId, Slot);

pub(super) struct Subscriber {
    pub namespace: Option<Arc<str>>,
    pub tenant: Tenant,
    pub queue: Queue,
}

pub(super) struct Subscription {
    pub subscriber: Subscriber,
    pub selections: BTreeMap<Slot, Box<Tracked>>,
    /// The member that had the last event.
    pub last_changed: Option<(Slot, Key)>,
    /// When a prompt read of all its selections ended, if no member has changed since.
    pub read_whole_at: Option<Instant>,
    /// How many reads have changed what it knew.
    pub reads_with_changes: u64,
}

pub(super) struct Tracked {
    pub selection: Arc<Selection>,
    pub progress: Progress,
    is_known: bool,
    /// The version of its last read. `None` after a break, since a restore of etcd takes versions back.
    pub read_version: Option<u64>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Progress {
    Current,
    Waiting,
    /// By the read with this number. The result of any other is ignored.
    Reading(u64),
    /// It needs a read, once the watch says that one is due.
    BackingOff,
}

/// A read under way, as far as merging needs to know it.
pub(super) struct InFlight {
    pub number: u64,
    pub address: Address,
    pub requests: Arc<[ReadRequest]>,
    /// The version of each object's last event since the read began.
    pub events: HashMap<Key, Option<u64>>,
}

#[derive(Default)]
pub(super) struct Subscriptions {
    pub by_id: HashMap<SubscriptionId, Subscription>,
    index: SelectionIndex<SelectionId>,
    /// Each selection's members, with the hash of their versions.
    versions: BTreeMap<(SelectionId, Key), u64>,
    /// The same by object, to find the selections that an object has left.
    holders: BTreeSet<(Key, SelectionId)>,
    /// In order of arrival.
    pub waiting: Vec<ReadRequest>,
}

impl Subscriptions {
    pub fn subscribe(&mut self, id: SubscriptionId, subscriber: Subscriber) {
        let subscription = Subscription {
            subscriber,
            selections: BTreeMap::new(),
            last_changed: None,
            read_whole_at: None,
            reads_with_changes: 0,
        };
        self.by_id.insert(id, subscription);
    }

    pub fn unsubscribe(&mut self, id: SubscriptionId) {
        self.select(id, &Selections::default());
        self.by_id.remove(&id);
    }

    pub fn select(&mut self, id: SubscriptionId, wanted: &Selections) {
        let Some(Subscription { subscriber, selections, .. }) = self.by_id.get_mut(&id) else { return };
        let namespace = subscriber.namespace.as_ref();
        let dropped: Vec<_> = selections.extract_if(.., |slot, _| !wanted.contains_key(slot)).collect();
        for (slot, tracked) in &dropped {
            self.index.remove((id, *slot), namespace, &tracked.selection.selector);
        }
        for (&slot, selection) in wanted.iter() {
            selections.entry(slot).or_insert_with(|| {
                self.index.insert((id, slot), namespace, &selection.selector);
                self.waiting.push(subscriber.fill((id, slot), selection));
                Box::new(Tracked {
                    selection: selection.clone(),
                    progress: Progress::Waiting,
                    is_known: false,
                    read_version: None,
                })
            });
        }
        for (slot, _) in dropped {
            for key in self.members((id, slot)).cloned().collect::<Vec<_>>() {
                self.set_version((id, slot), &key, None);
            }
        }
    }

    pub fn tracked(&mut self, (id, slot): SelectionId) -> Option<&mut Tracked> {
        self.by_id.get_mut(&id)?.selections.get_mut(&slot).map(Box::as_mut)
    }

    pub fn members(&self, id: SelectionId) -> impl Iterator<Item = &Key> {
        self.versions.range((id, Key::default())..).take_while(move |((of, _), _)| *of == id).map(|((_, key), _)| key)
    }

    pub fn version(&self, id: SelectionId, key: &Key) -> Option<u64> {
        self.versions.get(&(id, key.clone())).copied()
    }

    /// Has the chosen selections of one subscription read again. What is known of them stays good meanwhile.
    pub fn read_again(&mut self, id: SubscriptionId, is_chosen: impl Fn(Slot, Progress) -> bool) {
        let Some(Subscription { subscriber, selections, .. }) = self.by_id.get_mut(&id) else { return };
        for (&slot, tracked) in selections {
            if tracked.progress != Progress::Waiting && is_chosen(slot, tracked.progress) {
                tracked.progress = Progress::Waiting;
                self.waiting.push(subscriber.fill((id, slot), &tracked.selection));
            }
        }
    }

    /// Changes since then may have been missed. Its selections back off until they are read again.
    pub fn mark_stale(&mut self, id: SubscriptionId, since: Instant, error: Option<&ReadError>) {
        let Some(subscription) = self.by_id.get_mut(&id) else { return };
        subscription.read_whole_at = None;
        for tracked in subscription.selections.values_mut() {
            tracked.read_version = None;
            if tracked.progress != Progress::Waiting {
                tracked.progress = Progress::BackingOff;
            }
        }
        subscription.subscriber.queue.update(Update::Stale { since, error: error.cloned() });
    }

    /// Passes an event on. Returns the subscriptions that had no room for it.
    pub fn on_event(&mut self, item: Item, is_deleted: bool) -> Vec<SubscriptionId> {
        let (key, order, version) = (item.meta.key(), item.meta.order(), item.meta.version_hash());
        let holders = self.holders.range((key.clone(), (0, 0))..).take_while(|(of, _)| *of == key).map(|(_, id)| *id);
        let concerned: BTreeSet<_> = holders.chain(self.index.candidates(&key, &item.meta)).collect();

        let mut picked = BTreeMap::<SubscriptionId, Vec<_>>::new();
        for (id, slot) in concerned {
            let Some(subscription) = self.by_id.get(&id) else { continue };
            let Some(tracked) = subscription.selections.get(&slot).filter(|it| it.wants_event(order)) else { continue };
            let is_in_namespace = item.meta.is_in(subscription.subscriber.namespace.as_deref());
            if !is_deleted && is_in_namespace && tracked.selection.picks(&key, &item.meta) {
                picked.entry(id).or_default().push((slot, tracked.selection.clone()));
                self.set_version((id, slot), &key, Some(version));
            } else if self.set_version((id, slot), &key, None)
                && let Some(subscription) = self.by_id.get_mut(&id)
            {
                subscription.read_whole_at = None;
                subscription.subscriber.queue.update(Update::Delete { slot, key: key.clone() });
            }
        }

        let (item, mut shared, mut full) = (Arc::new(item), Vec::new(), Vec::new());
        for (id, selections) in picked {
            let Some(subscription) = self.by_id.get_mut(&id) else { continue };
            subscription.read_whole_at = None;
            subscription.last_changed = selections.first().map(|(slot, _)| (*slot, key.clone()));
            let queue = &subscription.subscriber.queue;
            match queue.reserve(&item, &mut shared) {
                Some(queued) => queue.send(Message::Changed(queued, selections)),
                None => full.push(id),
            }
        }
        full
    }

    /// Sends each subscription the objects that were read for it, in one update. Takes them out of `listed`.
    pub fn fill(&mut self, read: &InFlight, listed: &mut Listed, is_poll: bool, now: Instant) {
        let version = order_of(&listed.version);
        let is_newer = |key: &Key| read.events.get(key).is_some_and(|event| *event > version);
        let mut resets = HashMap::<SubscriptionId, (Reset, bool)>::new();
        for (request, found) in
            read.requests.iter().zip(&mut listed.found).filter(|(it, _)| it.purpose == Purpose::Fill)
        {
            let ((id, slot), found) = (request.id, std::mem::take(found));
            let Some(tracked) = self.tracked(request.id).filter(|it| it.progress == Progress::Reading(read.number))
            else {
                continue;
            };
            let was_known = std::mem::replace(&mut tracked.is_known, true);
            (tracked.progress, tracked.read_version) = (Progress::Current, version);

            let (reset, has_changes) = resets.entry(id).or_insert_with(|| (Reset::new(listed.sent, is_poll), false));
            reset.slots.push(slot);
            let (newer, mut unlisted): (BTreeSet<_>, _) = self.members(request.id).cloned().partition(is_newer);
            reset.unchanged.extend(newer.into_iter().map(|key| (slot, key)));
            for Found { key, version, observation, .. } in found.into_iter().filter(|it| !is_newer(&it.key)) {
                unlisted.remove(&key);
                *has_changes |= self.set_version(request.id, &key, Some(version)) && was_known;
                reset.objects.extend(observation.map(|observation| (slot, key, observation)));
            }
            for key in unlisted {
                *has_changes |= self.set_version(request.id, &key, None) && was_known;
            }
        }
        for (id, (mut reset, has_changes)) in resets {
            // After a restart, thousands of these wait in queues at once.
            reset.objects.shrink_to_fit();
            let Some(subscription) = self.by_id.get_mut(&id) else { continue };
            let is_whole = reset.slots.len() == subscription.selections.len();
            subscription.read_whole_at = (is_whole && listed.answered - listed.sent < PROMPT).then_some(now);
            subscription.reads_with_changes += u64::from(has_changes);
            subscription.subscriber.queue.update(Update::Reset(Box::new(reset)));
        }
    }

    /// For a read that filled nothing. Returns the slots that were waiting for it, sorted, by subscription.
    pub fn back_off(&mut self, read: &InFlight) -> HashMap<SubscriptionId, Vec<Slot>> {
        let mut slots = HashMap::<_, Vec<_>>::new();
        for &ReadRequest { id: (id, slot), .. } in read.requests.iter() {
            if let Some(tracked) = self.tracked((id, slot)).filter(|it| it.progress == Progress::Reading(read.number)) {
                tracked.progress = Progress::BackingOff;
                slots.entry(id).or_default().push(slot);
            }
        }
        slots.values_mut().for_each(|slots| slots.sort_unstable());
        slots
    }

    /// Returns whether that is a change.
    fn set_version(&mut self, id: SelectionId, key: &Key, version: Option<u64>) -> bool {
        let before = if let Some(version) = version {
            self.holders.insert((key.clone(), id));
            self.versions.insert((id, key.clone()), version)
        } else {
            self.holders.remove(&(key.clone(), id));
            self.versions.remove(&(id, key.clone()))
        };
        before != version
    }
}

impl Subscriber {
    fn fill(&self, id: SelectionId, selection: &Arc<Selection>) -> ReadRequest {
        let (tenant, namespace) = (self.tenant.clone(), self.namespace.clone());
        let address = Address { tenant, namespace, selector: Some(selection.selector.clone()) };
        ReadRequest { id, selection: selection.clone(), address, purpose: Purpose::Fill }
    }
}

impl Subscription {
    pub fn is_current(&self) -> bool {
        self.selections.values().all(|tracked| tracked.progress == Progress::Current)
    }
}

impl Tracked {
    /// False if a read has already brought this version, or if its first read, which is still to begin, will.
    fn wants_event(&self, order: Option<u64>) -> bool {
        let is_in_last_read = order.is_some() && order <= self.read_version;
        (self.is_known || matches!(self.progress, Progress::Reading(_))) && !is_in_last_read
    }
}
