//! One consistent read, for all the selections that share it. It runs as a task of its own.

use std::sync::Arc;
use std::time::Duration;

use readygate_engine::ReadAllowance;
use readygate_engine::source::{Key, ObjectSelector, Observation, Selection};
use tokio::sync::OwnedSemaphorePermit;
use tokio::time::Instant;

use super::index::SelectionIndex;
use super::judge::{IncomingObject, Judge};
use super::read_plan::{Address, ReadMode};
use super::subscriptions::SelectionId;
use crate::client::{ApiError, Collection, Item, Listing};
use crate::context::Context;

/// One selection's need for a read.
pub(super) struct ReadRequest {
    pub id: SelectionId,
    pub selection: Arc<Selection>,
    pub address: Address,
    pub purpose: Purpose,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Purpose {
    /// Judge its objects.
    Fill,
    /// Only report their versions, to the check with this number.
    Check(u64),
}

pub(super) struct Read {
    pub context: Arc<Context>,
    /// The informer's.
    pub collection: Collection,
    pub address: Address,
    pub mode: ReadMode,
    pub timeout: Duration,
    pub requests: Arc<[ReadRequest]>,
}

pub(super) struct Listed {
    /// Empty for a `get`.
    pub version: String,
    pub sent: Instant,
    pub answered: Instant,
    /// For each request, the objects that it picks.
    pub found: Vec<Vec<Found>>,
}

pub(super) struct Found {
    pub key: Key,
    /// A hash of the UID and the resource version, and the resource version as a number.
    pub version: u64,
    pub order: Option<u64>,
    /// `None` for a check.
    pub observation: Option<Observation>,
    pub _reserved: Option<OwnedSemaphorePermit>,
}

impl Read {
    pub async fn run(self) -> Result<Listed, ApiError> {
        let (cluster, lists, collection) = (&self.context.cluster, &self.context.lists, self.narrowed());
        let mut matcher = Matcher::new(&self);
        let name = self.address.selector.as_ref().and_then(ObjectSelector::name);
        if let (Some(name), ReadMode::Get) = (name, self.mode) {
            let (sent, item) = lists.run(async { (Instant::now(), cluster.get_item(&collection, name).await) }).await;
            let answered = Instant::now();
            if let Some(item) = item? {
                matcher.add(&item).await;
            }
            return Ok(Listed { version: String::new(), sent, answered, found: matcher.found });
        }
        let request = async { (Instant::now(), Listing::consistent(cluster, &collection, self.timeout).await) };
        let (sent, listing) = lists.run(request).await;
        let (answered, mut listing) = (Instant::now(), listing?);
        while let Some(item) = listing.next().await? {
            if !collection.has_scope_of(&item) {
                return Err(ApiError::Status { code: 404, message: "it has namespaces now".into(), retry_after: None });
            }
            matcher.add(&item).await;
        }
        tracing::trace!(?collection, selections = self.requests.len(), took = ?sent.elapsed(), "a read has ended");
        Ok(Listed { version: listing.version, sent, answered, found: matcher.found })
    }

    fn narrowed(&self) -> Collection {
        let mut collection = self.collection.clone();
        collection.namespace = self.address.namespace.clone().or(collection.namespace);
        collection.metadata_only |= self.requests.iter().all(|request| request.purpose != Purpose::Fill);
        match &self.address.selector {
            Some(selector) => collection.selecting(selector),
            None => collection,
        }
    }
}

/// Gives each object of a list to the requests that pick it.
struct Matcher<'a> {
    requests: &'a [ReadRequest],
    index: SelectionIndex<usize>,
    judge: Judge,
    found: Vec<Vec<Found>>,
}

impl<'a> Matcher<'a> {
    fn new(read: &'a Read) -> Self {
        let mut index = SelectionIndex::default();
        for (number, ReadRequest { address, .. }) in read.requests.iter().enumerate() {
            if let Some(selector) = &address.selector {
                index.insert(number, address.namespace.as_ref(), selector);
            }
        }
        let judge = Judge::new(read.context.clone(), read.collection.resource.clone());
        let found = read.requests.iter().map(|_| Vec::new()).collect();
        Self { requests: &read.requests, index, judge, found }
    }

    async fn add(&mut self, item: &Item) {
        let mut incoming = IncomingObject::new(item);
        for number in self.index.candidates(&incoming.key, &item.meta) {
            let (Some(request), Some(found)) = (self.requests.get(number), self.found.get_mut(number)) else {
                continue;
            };
            if !item.meta.is_in(request.address.namespace.as_deref())
                || !request.selection.picks(&incoming.key, &item.meta)
            {
                continue;
            }
            let allowance = request.selection.allowance.as_ref();
            if allowance.is_some_and(ReadAllowance::is_exceeded) {
                continue;
            }
            let observation = match request.purpose {
                Purpose::Fill => {
                    Some(self.judge.observe(&mut incoming, &request.selection, &request.address.tenant).await)
                }
                Purpose::Check(_) => None,
            };
            let _reserved = allowance.zip(observation.as_ref()).and_then(|(allowance, it)| allowance.reserve(it));
            // Most requests find one object, and a `Vec` would start with room for four.
            found.reserve_exact(usize::from(found.is_empty()));
            found.push(Found {
                key: incoming.key.clone(),
                version: incoming.version,
                order: item.meta.order(),
                observation,
                _reserved,
            });
        }
    }
}
