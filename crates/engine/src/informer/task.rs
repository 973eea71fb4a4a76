//! An informer's task: it judges events, starts the reads that its subscriptions wait for, and retries.

use std::collections::{HashMap, HashSet};
use std::sync::Arc;
use std::time::Duration;

use futures::FutureExt;
use futures::future::OptionFuture;
use readygate_api::Reason;
use tokio::sync::mpsc::UnboundedReceiver;
use tokio::task::JoinSet;
use tokio::time::{Instant, sleep_until, timeout};

use super::Context;
use super::burst::Burst;
use super::inbox::{Inbox, Listener, Message, Scope, Update};
use super::judge::{IncomingObject, Judge};
use super::link::Link;
use super::permit_request::PermitRequest;
use super::read::{Part, Purpose, Read, ReadOutcome};
use super::read_plan::{self, ReadMode, Wanted};
use super::recheck::{self, RecheckTimer};
use super::subscription::Subscription;
use super::watches::Continuation;
use crate::client::{ApiError, EndCause, Item, ListPermit, POLL_INTERVAL, Resource};
use crate::machine::MAX_STALENESS;
use crate::placeholder::{Audience, ReadError};
use crate::source::Source;
use crate::tenant::Tenant;

/// The least time from the end of a watch to the next read, so that a broken watch does not become a storm of lists.
const RELIST_DELAY: Duration = Duration::from_millis(100);

pub(super) struct InformerTask {
    context: Arc<Context>,
    resource: Arc<Resource>,
    tenant: Tenant,
    inbox: Inbox,
    judge: Judge,
    links: HashMap<Arc<Scope>, Link>,
    /// The links that may have a read to start.
    due: HashSet<Arc<Scope>>,
    /// Reads are planned only once a list may be sent, so that a backlog is served by few and wide ones.
    permit: Option<PermitRequest>,
    burst: Burst,
    reads: JoinSet<ReadOutcome>,
    /// Checks of lagging watches and of missing facts.
    background: JoinSet<()>,
    recheck: RecheckTimer,
    /// The earliest moment at which a link is to be polled or retried.
    wake_at: Option<Instant>,
    rules_hash: Option<u64>,
}

impl InformerTask {
    pub fn new(context: Arc<Context>, resource: Arc<Resource>, tenant: Tenant, inbox: Inbox) -> Self {
        Self {
            judge: Judge::new(context.clone(), resource.clone(), tenant.clone()),
            context,
            resource,
            tenant,
            inbox,
            links: HashMap::new(),
            due: HashSet::new(),
            permit: None,
            burst: Burst::default(),
            reads: JoinSet::new(),
            background: JoinSet::new(),
            recheck: RecheckTimer::default(),
            wake_at: None,
            rules_hash: None,
        }
    }

    pub async fn run(mut self, mut messages: UnboundedReceiver<Message>) {
        let mut rules = self.context.rules.changes();
        self.on_rules_changed();
        loop {
            if !self.due.is_empty() && self.permit.is_none() {
                self.permit = Some(PermitRequest::new(&self.context.lists));
            }
            let wake_at = self.wake_at.into_iter().chain(self.recheck.at()).min();
            tokio::select! {
                Ok(()) = rules.changed() => self.on_rules_changed(),
                Some(message) = messages.recv() => {
                    // Before a check is answered, the verdicts must be those of the present rules.
                    if rules.has_changed().unwrap_or(false) {
                        self.on_rules_changed();
                    }
                    if self.may_take_long(&message) {
                        self.permit = self.permit.take().map(PermitRequest::without_permit);
                    }
                    self.on_message(message).await;
                }
                Some(mut permit) = OptionFuture::from(self.permit.as_mut().map(PermitRequest::turn)) => {
                    self.permit = None;
                    for _ in 0..messages.len() {
                        let Ok(message) = messages.try_recv() else { break };
                        permit = permit.filter(|_| !self.may_take_long(&message));
                        self.on_message(message).await;
                    }
                    match self.burst.wait(self.due.len(), Instant::now()) {
                        Some(wait) => self.permit = Some(PermitRequest::delayed(permit, wait)),
                        None => self.start_reads(permit),
                    }
                }
                Some(Ok(outcome)) = self.reads.join_next() => self.on_read(outcome),
                Some(_) = self.background.join_next() => {}
                Some(()) = OptionFuture::from(wake_at.map(sleep_until)) => self.on_timer(),
            }
        }
    }

    /// A tenant's expressions may take minutes over one event, and other tenants need the list permits meanwhile.
    fn may_take_long(&self, message: &Message) -> bool {
        self.tenant.is_some() && matches!(message, Message::Watch(_, Update::Object { .. }, _))
    }

    async fn on_message(&mut self, message: Message) {
        match message {
            Message::ReadDue(subscription) => drop(subscription.upgrade().map(|it| self.link_of(&it).add(&it))),
            Message::Check(subscription, check) => {
                if let Some(strong) = subscription.upgrade() {
                    self.link_of(&strong).checks.push((subscription, check));
                }
            }
            Message::Unsubscribed(scope) => {
                if self.links.get_mut(&scope).is_some_and(|link| !link.drop_ended_subscriptions()) {
                    self.links.remove(&scope);
                }
            }
            Message::Watch(listener, update, _room) => {
                if self.links.get(&listener.scope).is_some_and(|link| link.listens_as(&listener)) {
                    self.on_update(&listener, update).await;
                }
            }
        }
    }

    /// Also marks the link as due.
    fn link_of(&mut self, subscription: &Subscription) -> &mut Link {
        let mut history = subscription.history.lock();
        if history.scope.owner.is_none() && self.context.watches.is_unordered(&self.resource) {
            let collection = history.scope.collection.clone();
            history.scope = Arc::new(Scope { collection, owner: Some(subscription.id) });
        }
        self.burst.note_request(Instant::now());
        self.due.insert(history.scope.clone());
        self.links.entry(history.scope.clone()).or_default()
    }

    async fn on_update(&mut self, listener: &Listener, update: Update) {
        let scope = &listener.scope;
        let Some(link) = self.links.get_mut(scope) else { return };
        let subscriptions = link.subscriptions();
        match update {
            Update::Object { item, is_deleted } => self.on_object(&subscriptions, &item, is_deleted).await,
            Update::Opened => {
                link.is_watch_refused = false;
                // The watch starts from one selection's read, so it misses what the others' last polls did not see.
                if link.poll_at.take().is_some() || subscriptions.iter().any(|it| it.history.lock().is_polled) {
                    subscriptions.iter().for_each(|subscription| subscription.members().refresh(|_| true));
                    self.due.insert(scope.clone());
                }
            }
            Update::Fresh(as_of) => subscriptions.iter().for_each(|it| it.members().mark_fresh(as_of)),
            Update::Delayed(error) => {
                let error = self.explain(scope, &error, Reason::WatchBroken);
                subscriptions.iter().for_each(|subscription| subscription.members().delay = Some(error.clone()));
            }
            Update::Behind => {
                for subscription in subscriptions {
                    self.background.spawn(timeout(MAX_STALENESS, subscription.check(None)).map(drop));
                }
            }
            Update::Overflowed(since) => {
                listener.resume();
                self.resync(scope, since, None);
            }
            Update::Ended { since, cause } => self.on_watch_ended(scope, since, cause),
        }
    }

    async fn on_object(&mut self, subscriptions: &[Arc<Subscription>], item: &Item, is_deleted: bool) {
        let (mut incoming, version) = (IncomingObject::new(item), item.meta.order());
        for subscription in subscriptions {
            let key = incoming.key.clone();
            let candidates: Vec<_> = {
                let members = subscription.members();
                let candidates = members.candidates(&key).filter(|state| state.wants_event(version));
                candidates.map(|state| (state.slot, !is_deleted && state.selection.picks(&key, &item.meta))).collect()
            };
            let mut updates = Vec::with_capacity(candidates.len());
            for (slot, is_picked) in candidates {
                let observation =
                    if is_picked { self.judge.observe(&mut incoming, subscription, slot).await } else { None };
                updates.push((slot, observation));
            }
            let mut history = subscription.history.lock();
            let mut members = subscription.members();
            history.position = version;
            if updates.iter().any(|(slot, observation)| observation.is_some() || members.record(*slot, &key).is_some())
            {
                history.whole_read_ended = None;
            }
            updates.into_iter().for_each(|(slot, observation)| members.apply_event(slot, &key, observation, version));
            subscription.advanced.notify_waiters();
        }
        if self.judge.take_needs_recheck() {
            self.recheck.arm();
        }
    }

    fn on_watch_ended(&mut self, scope: &Arc<Scope>, since: Instant, cause: EndCause) {
        let Some(link) = self.links.get_mut(scope) else { return };
        let is_forbidden = |error: &ApiError| error.code() == Some(403);
        match cause {
            EndCause::Refused if link.is_widened() => self.narrow_watches(),
            EndCause::Broken(error) if link.is_widened() && is_forbidden(&error) => self.narrow_watches(),
            EndCause::Refused => {
                link.is_watch_refused = true;
                link.subscriptions().iter().for_each(|subscription| subscription.history.lock().is_polled = true);
                self.poll_after(scope, POLL_INTERVAL);
            }
            EndCause::Expired => {
                link.not_before = Some(Instant::now() + RELIST_DELAY);
                self.resync(scope, since, None);
            }
            EndCause::Broken(error) => {
                link.not_before = Some(Instant::now() + link.backoff.next_delay(&error).max(RELIST_DELAY));
                self.resync(scope, since, Some(&self.explain(scope, &error, Reason::WatchBroken)));
            }
        }
    }

    /// A cluster-wide watch is not allowed, so each namespace gets its own.
    fn narrow_watches(&mut self) {
        self.context.watches.note_refused_cluster_wide(&self.resource);
        let widened = self.links.iter_mut().filter(|(_, link)| link.is_widened());
        let scopes: Vec<_> = widened.map(|(scope, link)| (scope.clone(), link.registration.take())).collect();
        scopes.iter().for_each(|(scope, _)| self.resync(scope, Instant::now(), None));
    }

    fn resync(&mut self, scope: &Arc<Scope>, since: Instant, error: Option<&ReadError>) {
        for subscription in self.links.get(scope).map(Link::subscriptions).unwrap_or_default() {
            let mut history = subscription.history.lock();
            history.position = None;
            history.whole_read_ended = None;
            subscription.members().resync(since, error);
        }
        self.due.insert(scope.clone());
    }

    fn on_rules_changed(&mut self) {
        self.judge.forget_rules();
        let Some(rules) = self.context.rules.current() else { return };
        let hash = rules.health_rules_hash(&self.resource.api.api_version, &self.resource.api.kind);
        if self.rules_hash.replace(hash).is_some_and(|before| before != hash) {
            for scope in self.links.keys().cloned().collect::<Vec<_>>() {
                self.resync(&scope, Instant::now(), None);
            }
        }
    }

    fn start_reads(&mut self, mut permit: Option<ListPermit>) {
        let (now, mut wanted, mut parts) = (Instant::now(), Vec::new(), Vec::new());
        let unregistered = self.links.values().filter(|link| link.registration.is_none()).count();
        let mut timeout = Duration::ZERO;
        for scope in std::mem::take(&mut self.due) {
            let Some(link) = self.links.get_mut(&scope) else { continue };
            if let Some(not_before) = link.not_before.filter(|not_before| *not_before > now) {
                self.wake_at = self.wake_at.into_iter().chain([not_before]).min();
                continue;
            }
            link.not_before = None;
            timeout = timeout.max(link.timeout.get());
            let reads = link.begin_reads(&scope, |scope| {
                self.context.watches.register(Listener::new(scope.clone(), self.inbox.clone()), unregistered)
            });
            for (subscription, selections, purpose) in reads {
                let collection = scope.collection.clone();
                let is_check = matches!(purpose, Purpose::Check(_));
                wanted.push(Wanted {
                    collection: if is_check { collection.metadata() } else { collection },
                    selections,
                    mode: link.mode,
                    may_widen: link.is_widened(),
                    is_indivisible: scope.owner.is_some() && !is_check,
                });
                parts.push((subscription, scope.clone(), link.mode, purpose));
            }
        }
        for (request, served) in read_plan::plan(&wanted) {
            let parts = served.into_iter().filter_map(|(index, slots)| {
                let (subscription, scope, mode, purpose) = parts.get(index)?.clone();
                Some(Part { subscription, scope, mode, slots, purpose })
            });
            let read = Read { request, timeout, parts: parts.collect() };
            self.reads.spawn(read.run(self.context.clone(), self.tenant.clone(), permit.take()));
        }
    }

    fn on_read(&mut self, ReadOutcome { is_cluster_wide, took, parts, is_unordered, needs_recheck }: ReadOutcome) {
        if needs_recheck {
            self.recheck.arm();
        }
        let mut failed = HashSet::new();
        for (part, outcome) in parts {
            let error = match outcome {
                Ok(Continuation::Gap) => None,
                Ok(continuation) => {
                    self.on_filled(&part.scope, continuation, took);
                    continue;
                }
                Err(error) => self.on_failed(&part, &error, is_cluster_wide, failed.insert(part.scope.clone())),
            };
            if let Some(subscription) = part.subscription.upgrade() {
                subscription.members().abandon_read(&part.slots, error.as_ref());
                // It may have moved to a watch of its own while this read was under way.
                self.link_of(&subscription).add(&subscription);
            }
            self.due.insert(part.scope);
        }
        if is_unordered {
            self.stop_sharing_watches();
        }
    }

    fn on_filled(&mut self, scope: &Arc<Scope>, continuation: Continuation, took: Duration) {
        let Some(link) = self.links.get_mut(scope) else { return };
        if link.last_error.take().is_some() {
            tracing::info!(resource = %self.resource, namespace = scope.collection.namespace.as_deref(), "reads work again");
        }
        link.has_been_read = true;
        link.backoff.reset();
        link.timeout.record(None);
        // A selection may have asked for another read while this one was under way.
        if link.subscriptions().iter().any(|subscription| subscription.members().has_read_due()) {
            self.due.insert(scope.clone());
        }
        if continuation == Continuation::Polled {
            self.poll_after(scope, POLL_INTERVAL.max(took * 2));
        }
    }

    /// Returns the error to show, unless a narrower read is still to be tried.
    fn on_failed(&mut self, part: &Part, error: &ApiError, is_cluster_wide: bool, is_first: bool) -> Option<ReadError> {
        let link = self.links.get_mut(&part.scope)?;
        if error.code() == Some(403) {
            if is_cluster_wide && part.scope.collection.namespace.is_some() {
                self.narrow_watches();
                return None;
            }
            let narrower = match (self.context.audience, part.mode) {
                (Audience::Tenant, _) | (_, ReadMode::Get) => None,
                (_, ReadMode::List) if !part.scope.collection.is_narrowed() => Some(ReadMode::ListByName),
                _ => Some(ReadMode::Get),
            };
            if let Some(narrower) = narrower {
                link.mode = link.mode.max(narrower);
                return None;
            }
        }
        if is_first {
            link.not_before = Some(Instant::now() + link.backoff.next_delay(error));
            link.timeout.record(Some(error));
            link.registration.iter().for_each(|registration| registration.note_failed_read());
            if link.last_error.replace(error.clone()).as_ref() != Some(error) {
                let namespace = part.scope.collection.namespace.as_deref();
                tracing::warn!(resource = %self.resource, namespace, %error, "cannot read; trying again");
            }
        }
        if let Some(subscription) = part.subscription.upgrade().filter(|_| error.code() == Some(404)) {
            subscription.members().report_kind_not_found();
        }
        let reason = if link.has_been_read { Reason::WatchBroken } else { Reason::ApiUnavailable };
        Some(self.explain(&part.scope, error, reason))
    }

    /// Versions that have no order cannot tell which events a read holds, so each subscription gets its own watch.
    fn stop_sharing_watches(&mut self) {
        self.context.watches.note_unordered(&self.resource);
        let shared: Vec<_> = self.links.extract_if(|scope, _| scope.owner.is_none()).collect();
        for subscription in shared.iter().flat_map(|(_, link)| link.subscriptions()) {
            subscription.members().resync(Instant::now(), None);
            self.link_of(&subscription).add(&subscription);
        }
    }

    fn poll_after(&mut self, scope: &Arc<Scope>, delay: Duration) {
        if let Some(link) = self.links.get_mut(scope) {
            let at = *link.poll_at.get_or_insert(Instant::now() + delay);
            self.wake_at = self.wake_at.into_iter().chain([at]).min();
        }
    }

    fn on_timer(&mut self) {
        let now = Instant::now();
        if self.recheck.take_if_due(now) {
            let subscriptions: Vec<_> = self.links.values().flat_map(Link::subscriptions).collect();
            let pending = recheck::scan(&subscriptions);
            self.recheck.rearm(&pending);
            self.background.spawn(pending.run(self.context.clone(), self.resource.clone()));
        }
        self.wake_at = None;
        for (scope, link) in &mut self.links {
            if link.poll_at.take_if(|at| *at <= now).is_some() {
                link.subscriptions().iter().for_each(|subscription| subscription.members().refresh(|_| true));
                self.due.insert(scope.clone());
            }
            if link.not_before.take_if(|at| *at <= now).is_some() {
                self.due.insert(scope.clone());
            }
            self.wake_at = [self.wake_at, link.poll_at, link.not_before].into_iter().flatten().min();
        }
    }

    fn explain(&self, scope: &Scope, error: &ApiError, reason: Reason) -> ReadError {
        self.context.audience.list_error(&self.resource, scope.collection.namespace.as_deref(), error, reason)
    }
}
