//! Checks a subscription against storage, to confirm an opening or because the watch seems stuck.
//!
//! It lists the members' versions, and waits until the watch has shown them all. If the watch does not, or there is
//! none, the members are read in full, which ends the check too.

use std::collections::{HashMap, HashSet};
use std::time::Duration;

use futures::channel::oneshot;
use readygate_engine::source::{Confirmation, Extent, Key, ObjectSelector, Slot, order_of};
use tokio::time::Instant;

use super::queue::Message;
use super::read::{Found, Listed, Purpose, ReadRequest};
use super::read_plan::Address;
use super::subscriptions::{SelectionId, Subscription, SubscriptionId, Subscriptions};

/// Up to this many members are all listed, even where one would do.
const FEW_MEMBERS: usize = 32;
/// How long the watch may take to catch up.
const CATCH_UP_TIMEOUT: Duration = Duration::from_secs(1);
/// A read that has just filled a subscription confirms it, if it ended this lately.
const RECENT: Duration = Duration::from_millis(500);

/// A subscription has at most one check. Dropping one drops its reply, and the evaluation asks again if it still cares.
#[derive(Default)]
pub(super) struct StorageChecks {
    next_number: u64,
    /// Those whose lists have not all been answered.
    listing: HashMap<SubscriptionId, StorageCheck>,
    /// Those that wait for the watch, or for a full read.
    waiting: HashMap<SubscriptionId, StorageCheck>,
}

struct StorageCheck {
    number: u64,
    reply: Option<oneshot::Sender<Confirmation>>,
    changes_before: u64,
    unanswered: usize,
    /// `None` if no watch will make up the difference, so that it takes a full read.
    lag: Option<Lag>,
    /// When the watch must have caught up. `None` once the full read has been asked for.
    deadline: Option<Instant>,
}

/// What the watch has yet to bring before its history holds all that the lists found.
#[derive(Default)]
struct Lag {
    /// The highest stored version that it has not shown.
    position: Option<u64>,
    /// Members that a list did not find, each with that list's version.
    unlisted: Vec<(SelectionId, Key, u64)>,
}

impl StorageChecks {
    pub fn confirm(
        &mut self,
        subscriptions: &mut Subscriptions,
        id: SubscriptionId,
        (extent, reply): (Extent, oneshot::Sender<Confirmation>),
        position: Option<u64>,
    ) {
        let Some(subscription) = subscriptions.by_id.get(&id) else { return };
        let is_just_read = subscription.read_whole_at.is_some_and(|at| at.elapsed() < RECENT);
        let sample = match extent {
            Extent::Sample if is_just_read => {
                return subscription.subscriber.queue.send(Message::Confirmed(reply, Confirmation::Confirmed));
            }
            Extent::Sample => sample(subscriptions, id, subscription, position),
            Extent::AllMembers => None,
        };
        self.start(subscriptions, id, sample, Some(reply));
    }

    /// For a watch that may be stuck. The full read, if it comes to that, brings what the watch has not.
    pub fn verify(&mut self, subscriptions: &mut Subscriptions, id: SubscriptionId) {
        if !self.listing.contains_key(&id) && !self.waiting.contains_key(&id) {
            self.start(subscriptions, id, None, None);
        }
    }

    pub fn cancel(&mut self, id: SubscriptionId) {
        self.listing.remove(&id);
        self.waiting.remove(&id);
    }

    pub fn is_wanted(&self, request: &ReadRequest) -> bool {
        self.listing.get(&request.id.0).is_some_and(|check| request.purpose == Purpose::Check(check.number))
    }

    /// `answer` is `None` if the list failed. `position` is `None` if there is no watch, or its versions have no order.
    pub fn on_answer(
        &mut self,
        subscriptions: &Subscriptions,
        request: &ReadRequest,
        answer: Option<(&Listed, &[Found])>,
        position: Option<u64>,
    ) {
        let (id, _) = request.id;
        let Some(check) = self.listing.get_mut(&id).filter(|it| request.purpose == Purpose::Check(it.number)) else {
            return;
        };
        check.lag = check.lag.take().zip(answer).and_then(|(lag, (listed, found))| {
            let lag = lag.adding(subscriptions, request, listed, found)?;
            (position.is_some() || lag.is_empty()).then_some(lag)
        });
        check.unanswered -= 1;
        if check.unanswered == 0 {
            check.deadline = Some(Instant::now() + CATCH_UP_TIMEOUT);
            self.waiting.extend(self.listing.remove_entry(&id));
        }
    }

    /// When to call `advance` again, if nothing else has happened by then.
    pub fn wake(&self) -> Option<Instant> {
        self.waiting.values().filter_map(|check| check.deadline).min()
    }

    /// Ends the checks that are done, and asks for a full read where the watch has not caught up.
    pub fn advance(&mut self, subscriptions: &mut Subscriptions, position: Option<u64>) {
        let now = Instant::now();
        self.waiting.retain(|&id, check| {
            let Some(subscription) = subscriptions.by_id.get(&id) else { return false };
            let is_done = match (&check.lag, check.deadline) {
                (_, None) => subscription.is_current(),
                (Some(lag), _) if lag.is_made_up(subscriptions, position) => true,
                (Some(_), Some(deadline)) if now < deadline => false,
                _ => {
                    tracing::debug!("a watch has not shown what storage has; reading its objects again");
                    check.deadline = None;
                    subscriptions.read_again(id, |_, _| true);
                    return true;
                }
            };
            if is_done && let Some(reply) = check.reply.take() {
                let is_unchanged = subscription.reads_with_changes == check.changes_before;
                let confirmation = if is_unchanged { Confirmation::Confirmed } else { Confirmation::Changed };
                subscription.subscriber.queue.send(Message::Confirmed(reply, confirmation));
            }
            !is_done
        });
    }

    fn start(
        &mut self,
        subscriptions: &mut Subscriptions,
        id: SubscriptionId,
        sample: Option<(Slot, Key)>,
        reply: Option<oneshot::Sender<Confirmation>>,
    ) {
        self.cancel(id);
        self.next_number += 1;
        let Some(subscription) = subscriptions.by_id.get(&id) else { return };
        let waiting_before = subscriptions.waiting.len();
        for (&slot, tracked) in &subscription.selections {
            let selector = match &sample {
                Some((sampled, key)) if *sampled == slot => ObjectSelector::Name(key.clone()),
                Some(_) => continue,
                None => tracked.selection.selector.clone(),
            };
            // A check runs no expression, so it need not wait for its tenant's reads.
            let namespace = subscription.subscriber.namespace.clone();
            let address = Address { tenant: None, namespace, selector: Some(selector) };
            let (selection, purpose) = (tracked.selection.clone(), Purpose::Check(self.next_number));
            subscriptions.waiting.push(ReadRequest { id: (id, slot), selection, address, purpose });
        }
        let check = StorageCheck {
            number: self.next_number,
            reply,
            changes_before: subscription.reads_with_changes,
            unanswered: subscriptions.waiting.len() - waiting_before,
            lag: Some(Lag::default()),
            deadline: None,
        };
        let checks = if check.unanswered == 0 { &mut self.waiting } else { &mut self.listing };
        checks.insert(id, check);
    }
}

/// The one member whose read will do: there are many, and the watch has passed the version of every read of them.
fn sample(
    subscriptions: &Subscriptions,
    id: SubscriptionId,
    subscription: &Subscription,
    position: Option<u64>,
) -> Option<(Slot, Key)> {
    let (slot, key) = subscription.last_changed.clone()?;
    let has_passed_reads =
        subscription.selections.values().all(|it| it.read_version.is_some() && it.read_version <= position);
    let mut members = subscription.selections.keys().flat_map(|&slot| subscriptions.members((id, slot)));
    let is_member = subscriptions.version((id, slot), &key).is_some();
    (has_passed_reads && is_member && members.nth(FEW_MEMBERS).is_some()).then_some((slot, key))
}

impl Lag {
    /// `None` if there is a difference, and the versions have no order.
    fn adding(
        mut self,
        subscriptions: &Subscriptions,
        request: &ReadRequest,
        listed: &Listed,
        found: &[Found],
    ) -> Option<Self> {
        for object in found.iter().filter(|it| subscriptions.version(request.id, &it.key) != Some(it.version)) {
            self.position = self.position.max(Some(object.order?));
        }
        let keys: HashSet<_> = found.iter().map(|object| &object.key).collect();
        let is_covered = |key: &&Key| match &request.address.selector {
            Some(ObjectSelector::Name(name)) => name == *key,
            _ => true,
        };
        for key in subscriptions.members(request.id).filter(is_covered).filter(|key| !keys.contains(key)) {
            self.unlisted.push((request.id, key.clone(), order_of(&listed.version)?));
        }
        Some(self)
    }

    fn is_empty(&self) -> bool {
        self.position.is_none() && self.unlisted.is_empty()
    }

    fn is_made_up(&self, subscriptions: &Subscriptions, position: Option<u64>) -> bool {
        let is_explained = |(id, key, listed_at): &(SelectionId, Key, u64)| {
            position >= Some(*listed_at) || subscriptions.version(*id, key).is_none()
        };
        position >= self.position && self.unlisted.iter().all(is_explained)
    }
}
