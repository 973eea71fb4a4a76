//! The task that serves one collection: it owns its watch, starts its reads, and passes both on to its subscriptions.

use std::collections::HashMap;
use std::sync::Arc;
use std::time::Duration;

use futures::channel::mpsc::UnboundedReceiver;
use futures::channel::oneshot;
use futures::future::OptionFuture;
use futures::{FutureExt, StreamExt};
use readygate_api::Reason;
use readygate_engine::source::{Confirmation, Extent, Selections, Slot, Update, order_of};
use readygate_engine::{Pace, ReadError};
use readygate_health::Rules;
use tokio::sync::watch;
use tokio::task::JoinSet;
use tokio::time::{Instant, sleep_until};

use super::check::StorageChecks;
use super::pool::Informers;
use super::read::{Listed, Purpose, Read, ReadRequest};
use super::read_plan::{self, Address, ReadMode};
use super::subscriptions::{InFlight, Progress, Subscriber, SubscriptionId, Subscriptions};
use crate::cache::{Continuation, Notice, Watch, WatchEvent, WatchHealth};
use crate::client::{ApiError, Collection, Item};
use crate::context::Context;

/// After a refusal, a narrower read is used for this long. Then the wider one is tried again, since only it is watched.
const FALLBACK_TTL: Duration = Duration::from_secs(3);

pub(super) enum Command {
    Subscribe(Subscriber),
    Select(Selections),
    /// Read these selections again, unless that is under way.
    Refresh(Vec<Slot>),
    Confirm(Extent, oneshot::Sender<Confirmation>),
    Unsubscribe,
}

pub(super) struct Informer {
    pool: Arc<Informers>,
    context: Arc<Context>,
    collection: Collection,
    watch: Watch,
    subscriptions: Subscriptions,
    checks: StorageChecks,
    reads: JoinSet<(u64, ReadMode, Result<Listed, ApiError>)>,
    in_flight: HashMap<u64, InFlight>,
    next_read: u64,
    /// How many were left waiting when reads were last planned. `None` if a read has ended since.
    left_waiting: Option<usize>,
    planning: Pace,
    /// The narrower read in use, and until when.
    fallback: Option<(ReadMode, Instant)>,
    /// The API's versions are not numbers, so no read can be merged with events.
    is_unordered: bool,
    has_been_read: bool,
    last_error: Option<ApiError>,
    /// Of the HealthRules for this kind.
    rules_hash: Option<u64>,
}

impl Informer {
    pub fn new(pool: Arc<Informers>, collection: Collection) -> Self {
        let context = pool.context();
        Self {
            watch: Watch::new(context.cluster.clone(), collection.clone()),
            pool,
            context,
            collection,
            subscriptions: Subscriptions::default(),
            checks: StorageChecks::default(),
            reads: JoinSet::new(),
            in_flight: HashMap::new(),
            next_read: 0,
            left_waiting: None,
            planning: Pace::default(),
            fallback: None,
            is_unordered: false,
            has_been_read: false,
            last_error: None,
            rules_hash: None,
        }
    }

    pub async fn run(
        mut self,
        mut commands: UnboundedReceiver<(SubscriptionId, Command)>,
        health: watch::Sender<WatchHealth>,
    ) {
        let mut rules = self.context.rules.changes();
        rules.mark_changed();
        let mut planning_due = None;
        loop {
            let wake = self.checks.wake().into_iter().chain(planning_due).min();
            tokio::select! {
                Ok(()) = rules.changed() => rules.mark_changed(),
                command = commands.next() => {
                    let Some(first) = command else { return };
                    // Before a confirmation is answered, the verdicts must be those of the present rules.
                    self.follow_rules(&mut rules);
                    self.on_command(first);
                    while let Some(Some(another)) = commands.next().now_or_never() {
                        self.on_command(another);
                    }
                }
                event = self.watch.next() => match event {
                    WatchEvent::Apply(item) => self.on_event(item, false),
                    WatchEvent::Delete(item) => self.on_event(item, true),
                    WatchEvent::Notice(notice) => self.on_notice(notice),
                },
                Some(ended) = self.reads.join_next() => {
                    // One that was aborted has no answer.
                    if let Ok((number, mode, answer)) = ended {
                        self.on_read(number, mode, answer);
                    }
                }
                Some(()) = OptionFuture::from(wake.map(sleep_until)) => {}
            }
            self.follow_rules(&mut rules);
            self.checks.advance(&mut self.subscriptions, self.watch.state().position());
            planning_due = self.plan_reads();
            health.send_replace(self.watch.state().health());
        }
    }

    fn on_command(&mut self, (id, command): (SubscriptionId, Command)) {
        match command {
            Command::Subscribe(subscriber) => self.subscriptions.subscribe(id, subscriber),
            Command::Select(selections) => self.subscriptions.select(id, &selections),
            Command::Refresh(slots) => {
                let is_chosen = |slot, progress| progress == Progress::Current && slots.binary_search(&slot).is_ok();
                self.subscriptions.read_again(id, is_chosen);
            }
            Command::Confirm(extent, reply) => {
                self.checks.confirm(&mut self.subscriptions, id, (extent, reply), self.watch.state().position());
            }
            Command::Unsubscribe => {
                self.checks.cancel(id);
                self.subscriptions.unsubscribe(id);
            }
        }
    }

    /// No objects are kept, so it takes a read to judge them by changed rules.
    fn follow_rules(&mut self, changes: &mut watch::Receiver<Option<Arc<Rules>>>) {
        let api = &self.collection.resource.api;
        let hash = match changes.borrow_and_update() {
            rules if rules.has_changed() => rules.as_ref().map(|it| it.health_rules_hash(&api.api_version, &api.kind)),
            _ => return,
        };
        if std::mem::replace(&mut self.rules_hash, hash).is_some_and(|before| Some(before) != hash) {
            self.ids().into_iter().for_each(|id| self.resync(id));
        }
    }

    fn on_event(&mut self, item: Item, is_deleted: bool) {
        if !self.collection.has_scope_of(&item) {
            self.tell_all(|_| Update::KindInDoubt);
        }
        for read in self.in_flight.values_mut().filter(|read| item.meta.is_in(read.address.namespace.as_deref())) {
            read.events.insert(item.meta.key(), item.meta.order());
        }
        for id in self.subscriptions.on_event(item, is_deleted) {
            self.resync(id);
        }
    }

    fn on_notice(&mut self, notice: Notice) {
        match notice {
            Notice::Fresh(as_of) => self.tell_all(|_| Update::Fresh(as_of)),
            Notice::Delayed(error) => {
                self.tell_all(|namespace| Update::Delayed(self.explain(namespace, &error, Reason::WatchBroken)));
            }
            Notice::Behind => self.ids().into_iter().for_each(|id| self.checks.verify(&mut self.subscriptions, id)),
            Notice::Refused { since } => self.give_up_namespaces(since),
            Notice::ListDue => self.on_list_due(),
            Notice::Ended { since, error } => self.on_watch_ended(since, error),
        }
    }

    fn on_list_due(&mut self) {
        let is_polling = self.watch.state().is_polling();
        if is_polling {
            self.give_up_namespaces(Instant::now());
        }
        for id in self.ids() {
            let is_busy = |progress| matches!(progress, Progress::Waiting | Progress::Reading(_));
            let mut selections = self.subscriptions.by_id.get(&id).into_iter().flat_map(|it| it.selections.values());
            // A round of polls ends before the next begins.
            let is_poll_due = is_polling && !selections.any(|tracked| is_busy(tracked.progress));
            self.subscriptions.read_again(id, |_, progress| is_poll_due || progress == Progress::BackingOff);
        }
    }

    fn on_watch_ended(&mut self, since: Instant, error: Option<ApiError>) {
        if let Some(error) = &error {
            let (resource, namespace) = (&self.collection.resource, self.collection.namespace.as_deref());
            tracing::warn!(%resource, namespace, %error, "a watch has broken");
            if error.code() == Some(403) {
                self.give_up_namespaces(since);
            }
        }
        self.reads.abort_all();
        self.in_flight.clear();
        self.left_waiting = None;
        for id in self.ids() {
            let namespace = self.subscriptions.by_id.get(&id).and_then(|it| it.subscriber.namespace.as_deref());
            let error = error.as_ref().map(|error| self.explain(namespace, error, Reason::WatchBroken));
            self.checks.cancel(id);
            self.subscriptions.mark_stale(id, since, error.as_ref());
        }
    }

    /// For a subscription whose verdicts cannot be relied on, although the watch goes on.
    fn resync(&mut self, id: SubscriptionId) {
        self.checks.cancel(id);
        self.subscriptions.mark_stale(id, self.watch.state().complete_until(Instant::now()), None);
        self.subscriptions.read_again(id, |_, _| true);
    }

    /// A cluster-wide read is not allowed. The sources that need only one namespace subscribe anew, to that alone.
    fn give_up_namespaces(&mut self, since: Instant) {
        if self.collection.namespace.is_some() {
            return;
        }
        self.pool.note_refused_cluster_wide(&self.collection.resource);
        for id in self.ids() {
            if self.subscriptions.by_id.get(&id).is_some_and(|it| it.subscriber.namespace.is_some()) {
                self.subscriptions.mark_stale(id, since, None);
                self.on_command((id, Command::Unsubscribe));
            }
        }
    }

    /// Returns when to call it again, if new requests have to wait for that.
    fn plan_reads(&mut self) -> Option<Instant> {
        match (self.left_waiting, self.planning.paused_until()) {
            (Some(left), _) if left == self.subscriptions.waiting.len() => None,
            (Some(_), Some(due)) => Some(due),
            _ => {
                let began = Instant::now();
                self.start_reads();
                self.planning.took(began.elapsed());
                None
            }
        }
    }

    fn start_reads(&mut self) {
        let mode = self.fallback.filter(|(_, until)| *until > Instant::now()).map_or(ReadMode::List, |(mode, _)| mode);
        let has_fill = self.subscriptions.waiting.iter().any(|request| request.purpose == Purpose::Fill);
        // With no order, one list of everything is the only way to a watch that misses nothing, as in kube's watcher.
        let is_relist = self.is_unordered && has_fill && mode == ReadMode::List;
        if is_relist && self.in_flight.is_empty() {
            self.watch.relisting();
            self.ids().into_iter().for_each(|id| self.subscriptions.read_again(id, |_, _| true));
        }
        let mut waiting = std::mem::take(&mut self.subscriptions.waiting);
        waiting.retain(|request| match request.purpose {
            Purpose::Fill => self.subscriptions.tracked(request.id).is_some(),
            Purpose::Check(_) => self.checks.is_wanted(request),
        });
        let in_flight: Vec<_> = self.in_flight.values().map(|read| &read.address).collect();
        let reads = match (is_relist, in_flight.is_empty()) {
            (true, true) => vec![(Address::default(), (0..waiting.len()).collect())],
            (true, false) => Vec::new(),
            (false, _) => {
                read_plan::plan(&Vec::from_iter(waiting.iter().map(|request| &request.address)), &in_flight, mode)
            }
        };
        let mut waiting: Vec<_> = waiting.into_iter().map(Some).collect();
        for (address, served) in reads {
            let requests = served.into_iter().filter_map(|index| waiting.get_mut(index)?.take()).collect();
            self.start_read(address, mode, requests);
        }
        self.subscriptions.waiting.extend(waiting.into_iter().flatten());
        self.left_waiting = Some(self.subscriptions.waiting.len());
    }

    fn start_read(&mut self, address: Address, mode: ReadMode, requests: Arc<[ReadRequest]>) {
        self.next_read += 1;
        let number = self.next_read;
        for request in requests.iter().filter(|request| request.purpose == Purpose::Fill) {
            if let Some(tracked) = self.subscriptions.tracked(request.id) {
                tracked.progress = Progress::Reading(number);
            }
        }
        let read = Read {
            context: self.context.clone(),
            collection: self.collection.clone(),
            address: address.clone(),
            mode,
            timeout: self.watch.state().list_timeout(),
            requests: requests.clone(),
        };
        self.reads.spawn(read.run().map(move |answer| (number, mode, answer)));
        self.in_flight.insert(number, InFlight { number, address, requests, events: HashMap::new() });
    }

    fn on_read(&mut self, number: u64, mode: ReadMode, answer: Result<Listed, ApiError>) {
        let Some(read) = self.in_flight.remove(&number) else { return };
        self.left_waiting = None;
        let listed = match answer {
            Ok(mut listed) => {
                if read.requests.iter().any(|request| request.purpose == Purpose::Fill) {
                    self.on_listed(&read, mode, &mut listed);
                }
                Some(listed)
            }
            Err(error) => {
                self.on_failed(&read, mode, error);
                None
            }
        };
        for (index, request) in read.requests.iter().enumerate() {
            let answer = listed.as_ref().and_then(|listed| Some((listed, listed.found.get(index)?.as_slice())));
            self.checks.on_answer(&self.subscriptions, request, answer, self.watch.state().position());
        }
    }

    fn on_listed(&mut self, read: &InFlight, mode: ReadMode, listed: &mut Listed) {
        if !listed.version.is_empty() && order_of(&listed.version).is_none() {
            if mode != ReadMode::List {
                listed.version.clear();
            } else if !std::mem::replace(&mut self.is_unordered, true) || read.address != Address::default() {
                return self.repeat(read);
            }
        }
        let continuation = self.watch.listed(&listed.version, listed.sent);
        if continuation == Continuation::Gap {
            return self.repeat(read);
        }
        self.subscriptions.fill(read, listed, continuation == Continuation::Polled, Instant::now());
        self.has_been_read = true;
        if self.last_error.take().is_some() {
            tracing::info!(resource = %self.collection.resource, "reads work again");
        }
    }

    fn on_failed(&mut self, read: &InFlight, mode: ReadMode, error: ApiError) {
        if error.code() == Some(403) {
            let may_fall_back = self.context.settings.reads_by_name_if_refused;
            if may_fall_back || read.address.namespace.is_none() {
                self.give_up_namespaces(self.watch.state().complete_until(Instant::now()));
            }
            if may_fall_back && mode != ReadMode::Get {
                let has_tried_name = mode == ReadMode::ListByName || self.collection.is_narrowed();
                let narrower = if has_tried_name { ReadMode::Get } else { ReadMode::ListByName };
                self.fallback = Some((narrower, Instant::now() + FALLBACK_TTL));
                return self.repeat(read);
            }
        }
        self.watch.list_failed(error.clone());
        if self.last_error.replace(error.clone()).as_ref() != Some(&error) {
            let (resource, namespace) = (&self.collection.resource, read.address.namespace.as_deref());
            tracing::warn!(%resource, namespace, %error, "cannot read; trying again");
        }
        let reason = if self.has_been_read { Reason::WatchBroken } else { Reason::ApiUnavailable };
        for (id, slots) in self.subscriptions.back_off(read) {
            let Some(Subscriber { namespace, queue, .. }) = self.subscriptions.by_id.get(&id).map(|it| &it.subscriber)
            else {
                continue;
            };
            queue.update(Update::Error { slots, error: self.explain(namespace.as_deref(), &error, reason) });
            if error.code() == Some(404) {
                queue.update(Update::KindInDoubt);
            }
        }
    }

    /// The read was of no use, and is made again at once.
    fn repeat(&mut self, read: &InFlight) {
        for (id, slots) in self.subscriptions.back_off(read) {
            self.subscriptions.read_again(id, |slot, _| slots.binary_search(&slot).is_ok());
        }
    }

    fn ids(&self) -> Vec<SubscriptionId> {
        self.subscriptions.by_id.keys().copied().collect()
    }

    /// `update` is given each subscription's namespace.
    fn tell_all(&self, update: impl Fn(Option<&str>) -> Update) {
        for Subscriber { namespace, queue, .. } in self.subscriptions.by_id.values().map(|it| &it.subscriber) {
            queue.update(update(namespace.as_deref()));
        }
    }

    fn explain(&self, namespace: Option<&str>, error: &ApiError, reason: Reason) -> ReadError {
        self.context.audience.list_error(&self.collection.resource, namespace, error, reason)
    }
}
