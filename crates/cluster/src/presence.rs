//! Whether any object of a collection exists, for questions that are not worth a watch.

use std::time::Duration;

use tokio::sync::Semaphore;

use crate::client::{ApiError, Cluster, Collection, Listing};
use crate::ttl_cache::TtlCache;

pub(crate) const ANSWER_TTL: Duration = Duration::from_millis(500);
/// Each request in flight is a connection.
const MAX_IN_FLIGHT: usize = 16;

pub(crate) struct Presence {
    cluster: Cluster,
    answers: TtlCache<Collection, Result<bool, ApiError>>,
    in_flight: Semaphore,
}

impl Presence {
    pub fn new(cluster: Cluster) -> Self {
        Self { cluster, answers: TtlCache::default(), in_flight: Semaphore::new(MAX_IN_FLIGHT) }
    }

    /// `ttl` says for how long a yes or a no is reused. It lists, since the operator may get next to nothing.
    pub async fn has_any(&self, collection: &Collection, ttl: impl Fn(bool) -> Duration) -> Result<bool, ApiError> {
        let ttl = |answer: &Result<bool, _>| answer.as_ref().map_or(ANSWER_TTL, |has_any| ttl(*has_any));
        self.answers.get(collection.clone(), ttl, |_| self.read(collection)).await
    }

    async fn read(&self, collection: &Collection) -> Result<bool, ApiError> {
        let _permit = self.in_flight.acquire().await;
        Ok(!Listing::first(&self.cluster, &collection.clone().metadata(), 1).await?.is_empty())
    }
}
