//! One consistent read, for all the selections that share it. It runs as a task of its own.

use std::collections::HashMap;
use std::sync::{Arc, Weak};
use std::time::Duration;

use tokio::sync::mpsc::UnboundedSender;
use tokio::time::Instant;

use super::Context;
use super::inbox::Scope;
use super::judge::{IncomingObject, Judge};
use super::read_plan::{ReadMode, Request};
use super::subscription::{StoredVersions, Subscription};
use super::watches::{Continuation, WatchEpoch};
use crate::client::{ApiError, Item, Key, ListPermit, Listing, order_of};
use crate::source::{CompletedRead, Observation, Slot, Source};
use crate::tenant::Tenant;

/// An answer that took longer than this may be about the past, so it does not also serve as a confirmation.
const PROMPT: Duration = Duration::from_secs(5);

pub(super) struct Read {
    pub request: Request,
    pub timeout: Duration,
    pub parts: Vec<Part>,
}

/// One subscription's share of a read.
pub(super) struct Part {
    pub subscription: Weak<Subscription>,
    pub scope: Arc<Scope>,
    pub mode: ReadMode,
    /// Sorted.
    pub slots: Vec<Slot>,
    pub purpose: Purpose,
}

#[derive(Clone)]
pub(super) enum Purpose {
    /// Judge the objects, and let this watch take over.
    Fill { watch: WatchEpoch, is_watch_refused: bool },
    /// Only report their versions.
    Check(UnboundedSender<StoredVersions>),
}

pub(super) struct ReadOutcome {
    pub is_cluster_wide: bool,
    pub took: Duration,
    /// A check's parts are left out: their subscriptions follow up for themselves.
    pub parts: Vec<(Part, Result<Continuation, ApiError>)>,
    /// The API's versions are not numbers.
    pub is_unordered: bool,
    pub needs_recheck: bool,
}

#[derive(Default)]
struct Staged {
    objects: Vec<(Slot, Key, Observation)>,
    versions: Vec<(Slot, Key, u64, Option<u64>)>,
}

struct Reader {
    judge: Judge,
    parts: Vec<(Part, Staged)>,
    /// Indexes into `parts`, so that a cluster-wide list does not try each object on every subscription.
    by_namespace: HashMap<String, Vec<usize>>,
    in_any_namespace: Vec<usize>,
    answered: Option<Instant>,
}

impl Read {
    pub async fn run(self, context: Arc<Context>, tenant: Tenant, permit: Option<ListPermit>) -> ReadOutcome {
        let Self { request, timeout, parts } = self;
        let permit = match permit {
            Some(permit) => permit,
            None => context.lists.clone().acquire().await,
        };
        let (Request::List(collection) | Request::Get(collection, _)) = &request;
        let mut reader = Reader::new(Judge::new(context.clone(), collection.resource.clone(), tenant), parts);
        let sent = Instant::now();
        let version = reader.read(&context, &request, timeout, permit).await;
        tracing::trace!(
            resource = %collection.resource,
            namespace = collection.namespace.as_deref(),
            collection.metadata_only,
            subscriptions = reader.parts.len(),
            took = ?sent.elapsed(),
            "a read has ended"
        );

        let is_unordered = version.as_ref().is_ok_and(|version| !version.is_empty() && order_of(version).is_none());
        let is_prompt = reader.answered.is_some_and(|answered| answered - sent < PROMPT);
        let mut outcomes = Vec::new();
        for (part, staged) in reader.parts {
            let outcome = match (&part.purpose, &version) {
                (Purpose::Check(reply), Ok(version)) => {
                    let (slots, list_version) = (part.slots.clone(), order_of(version));
                    let _ = reply.send(StoredVersions { slots, objects: staged.versions, list_version });
                    continue;
                }
                (Purpose::Check(_), Err(_)) => continue,
                (Purpose::Fill { .. }, Err(error)) => Err(error.clone()),
                (Purpose::Fill { .. }, Ok(_)) if is_unordered && part.scope.owner.is_none() => Ok(Continuation::Gap),
                (Purpose::Fill { watch, is_watch_refused }, Ok(version)) => {
                    let continuation = context.watches.continue_from(watch, version, sent);
                    let is_poll = *is_watch_refused || continuation == Continuation::Polled;
                    if continuation != Continuation::Gap {
                        let (slots, version) = (part.slots.clone(), order_of(version));
                        part.fill(CompletedRead { slots, objects: staged.objects, version, sent, is_poll }, is_prompt);
                    }
                    Ok(continuation)
                }
            };
            outcomes.push((part, outcome));
        }
        ReadOutcome {
            is_cluster_wide: collection.namespace.is_none(),
            took: sent.elapsed(),
            parts: outcomes,
            is_unordered,
            needs_recheck: reader.judge.take_needs_recheck(),
        }
    }
}

impl Part {
    fn fill(&self, read: CompletedRead, is_prompt: bool) {
        let Some(subscription) = self.subscription.upgrade() else { return };
        // Held while the members change, so that a confirmation sees both or neither.
        let mut history = subscription.history.lock();
        let mut members = subscription.members();
        let is_whole = read.slots.len() == members.selections().len();
        history.is_polled = read.is_poll || (history.is_polled && !is_whole);
        history.whole_read_ended = (is_whole && is_prompt).then(Instant::now);
        history.reads_with_changes += u64::from(members.finish_read(read));
        drop((members, history));
        subscription.advanced.notify_waiters();
    }
}

impl Reader {
    fn new(judge: Judge, parts: Vec<Part>) -> Self {
        let (mut by_namespace, mut in_any_namespace) = (HashMap::<_, Vec<_>>::new(), Vec::new());
        for (index, part) in parts.iter().enumerate() {
            match part.scope.collection.namespace.as_deref() {
                Some(namespace) => by_namespace.entry(namespace.to_owned()).or_default().push(index),
                None => in_any_namespace.push(index),
            }
        }
        let parts = parts.into_iter().map(|part| (part, Staged::default())).collect();
        Self { judge, parts, by_namespace, in_any_namespace, answered: None }
    }

    /// Returns the list's version. A `get` has none.
    async fn read(
        &mut self,
        context: &Context,
        request: &Request,
        timeout: Duration,
        permit: ListPermit,
    ) -> Result<String, ApiError> {
        if self.parts.iter().all(|(part, _)| part.subscription.strong_count() == 0) {
            return Ok(String::new());
        }
        match request {
            Request::Get(collection, name) => {
                let item = permit.run(context.cluster.get_item(collection, name)).await?;
                self.answered = Some(Instant::now());
                if let Some(item) = item {
                    self.stage(item).await;
                }
                Ok(String::new())
            }
            Request::List(collection) => {
                let mut listing = permit.run(Listing::consistent(&context.cluster, collection, timeout)).await?;
                self.answered = Some(Instant::now());
                while let Some(item) = listing.next().await? {
                    self.stage(item).await;
                }
                Ok(listing.version)
            }
        }
    }

    async fn stage(&mut self, item: Item) {
        let indexes = self.by_namespace.get(&item.meta.namespace).into_iter().flatten().chain(&self.in_any_namespace);
        let mut incoming = IncomingObject::new(&item);
        for &index in indexes {
            let Some((part, staged)) = self.parts.get_mut(index) else { continue };
            let Some(subscription) = part.subscription.upgrade() else { continue };
            let picking: Vec<_> = {
                let members = subscription.members();
                let candidates = members.candidates(&incoming.key);
                let in_part = candidates.filter(|state| part.slots.binary_search(&state.slot).is_ok());
                in_part.filter(|state| state.selection.picks(&incoming.key, &item.meta)).map(|it| it.slot).collect()
            };
            for slot in picking {
                let key = incoming.key.clone();
                if matches!(part.purpose, Purpose::Check(_)) {
                    staged.versions.push((slot, key, incoming.version, item.meta.order()));
                } else if let Some(observation) = self.judge.observe(&mut incoming, &subscription, slot).await {
                    staged.objects.push((slot, key, observation));
                }
            }
        }
    }
}
