//! Reads the Pods, claims and Events that may explain a blocker, within the rights of whoever waits.

use std::collections::HashMap;
use std::sync::Arc;
use std::time::Duration;

use futures::FutureExt;
use futures::future::BoxFuture;
use parking_lot::Mutex;
use readygate_engine::access::{Permission, Read, Requirement};
use readygate_engine::{Plan, Resource, Settings};
use readygate_evidence::{ListRequest, Lister, MAX_LISTED};
use serde_json::Value;
use tokio::sync::{Semaphore, oneshot};
use tokio::time::{Instant, sleep};

use crate::access::Reviewer;
use crate::client::{Cluster, Collection, Decoded, Listing};

/// A search takes tens of kilobytes while it waits for its lists, so a thousand blocked gates take turns.
const MAX_SEARCHES: usize = 128;
/// The least pause between two shared lists of one kind and namespace.
const PAUSE: Duration = Duration::from_millis(400);

/// A plural and a namespace.
type Place = (&'static str, Option<String>);
type Waiter = (ListRequest, oneshot::Sender<Vec<Value>>);

pub(crate) struct CauseReader {
    cluster: Cluster,
    reviewer: Arc<Reviewer>,
    settings: Arc<Settings>,
    /// Apart from the informers' limit, so that a search for causes never delays a verdict.
    lists: Semaphore,
    /// A place is here while a task makes its lists. With those who wait for the next one.
    waiting: Mutex<HashMap<Place, Vec<Waiter>>>,
    pub searches: Arc<Semaphore>,
}

pub(crate) struct PlanLister {
    reader: Arc<CauseReader>,
    home: Arc<str>,
    account: Option<Arc<str>>,
}

impl CauseReader {
    pub fn new(cluster: Cluster, reviewer: Arc<Reviewer>, settings: Arc<Settings>) -> Self {
        let (lists, searches) = (Semaphore::new(settings.max_lists / 2), Arc::new(Semaphore::new(MAX_SEARCHES)));
        Self { cluster, reviewer, lists, waiting: Mutex::default(), searches, settings }
    }

    pub fn for_plan(self: &Arc<Self>, plan: &Plan) -> PlanLister {
        let account = plan.account().cloned();
        PlanLister { reader: self.clone(), home: plan.namespace.clone(), account }
    }

    /// One list of a kind and namespace is in flight at a time, and all who wait meanwhile share the next.
    async fn read_shared(self: &Arc<Self>, request: ListRequest) -> Option<Vec<Value>> {
        let (place, (reply, answer)) = ((request.plural, request.namespace.clone()), oneshot::channel());
        let start = |place: &Place| {
            tokio::spawn(self.clone().serve(place.clone()));
            Vec::new()
        };
        self.waiting.lock().entry(place).or_insert_with_key(start).push((request, reply));
        answer.await.ok()
    }

    async fn serve(self: Arc<Self>, place: Place) {
        while let Some(waiters) = self.take_waiters(&place) {
            let ((requests, replies), began): ((Vec<_>, Vec<_>), _) = (waiters.into_iter().unzip(), Instant::now());
            for (reply, objects) in replies.into_iter().zip(self.read(&requests).await.unwrap_or_default()) {
                let _ = reply.send(objects);
            }
            sleep(PAUSE.max(began.elapsed())).await;
        }
    }

    fn take_waiters(&self, place: &Place) -> Option<Vec<Waiter>> {
        let mut waiting = self.waiting.lock();
        let waiters = waiting.remove(place).filter(|waiters| !waiters.is_empty())?;
        waiting.insert(place.clone(), Vec::new());
        Some(waiters)
    }

    /// The objects for each request, from one list. They are all for the same kind and namespace.
    async fn read(&self, requests: &[ListRequest]) -> Option<Vec<Vec<Value>>> {
        let first = requests.first()?;
        let mut collection = Collection::new(&resource_of(first), first.namespace.as_deref());
        let is_narrowed = requests.iter().all(|request| request == first);
        if is_narrowed {
            (collection.labels, collection.fields) = (first.labels.clone(), first.fields.clone());
        }
        let _permit = self.lists.acquire().await;
        let mut listing = Listing::cached(&self.cluster, &collection).await.ok()?;
        let mut answers = vec![Vec::new(); requests.len()];
        while answers.iter().any(|objects| objects.len() < MAX_LISTED)
            && let Some(item) = listing.next().await.ok()?
        {
            let Ok(Decoded { object, .. }) = item.decode() else { continue };
            for (request, objects) in requests.iter().zip(&mut answers) {
                if objects.len() < MAX_LISTED && (is_narrowed || request.selects(&object)) {
                    objects.push(object.clone());
                }
            }
        }
        Some(answers)
    }
}

impl PlanLister {
    async fn may_list(&self, resource: &Arc<Resource>, namespace: Option<&str>) -> bool {
        let Some(tenancy) = &self.reader.settings.tenancy else { return true };
        let read = Read::list(resource, namespace);
        match tenancy.requirement(&self.home, self.account.as_ref(), read) {
            Requirement::None => true,
            Requirement::Refused(..) => false,
            Requirement::Review(account) => {
                self.reader.reviewer.review(&read.by(&account), Some(&Permission::Granted)).await == Permission::Granted
            }
        }
    }

    async fn read(&self, request: ListRequest) -> Option<Vec<Value>> {
        let resource = resource_of(&request);
        if resource.is_secret() || !self.may_list(&resource, request.namespace.as_deref()).await {
            return None;
        }
        if self.reader.settings.shares_cause_lists {
            self.reader.read_shared(request).await
        } else {
            self.reader.read(&[request]).await?.pop()
        }
    }
}

fn resource_of(request: &ListRequest) -> Arc<Resource> {
    Resource::new(request.api_version, request.kind, request.plural, request.namespace.is_some())
}

impl Lister for PlanLister {
    fn list(&self, request: ListRequest) -> BoxFuture<'_, Option<Vec<Value>>> {
        self.read(request).boxed()
    }
}
