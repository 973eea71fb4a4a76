//! Asks the API server what this process itself may list, before a read that it can do without.

use std::sync::Arc;
use std::time::Duration;

use k8s_openapi::api::authorization::v1::{SelfSubjectAccessReview, SelfSubjectAccessReviewSpec};
use kube::api::PostParams;
use readygate_engine::Resource;
use tokio::time::sleep;

use super::DENIAL_GRACE;
use crate::client::{ApiError, Cluster};
use crate::ttl_cache::TtlCache;

const ANSWER_TTL: Duration = Duration::from_secs(30);
const ERROR_TTL: Duration = Duration::from_millis(500);

/// A resource, and a namespace or all of them.
type Place = (Arc<Resource>, Option<Arc<str>>);

pub(crate) struct OwnAccess {
    cluster: Cluster,
    answers: TtlCache<Place, Result<bool, ApiError>>,
}

impl OwnAccess {
    pub fn new(cluster: Cluster) -> Self {
        Self { cluster, answers: TtlCache::default() }
    }

    /// If the caller `was_allowed`, the right counts as lost only if it is still denied a little later.
    pub async fn may_list(&self, place: Place, was_allowed: bool) -> Result<bool, ApiError> {
        match self.ask(&place, ANSWER_TTL).await? {
            false if was_allowed => {
                sleep(DENIAL_GRACE).await;
                self.ask(&place, ERROR_TTL).await
            }
            is_allowed => Ok(is_allowed),
        }
    }

    /// Asks about the whole cluster first, since that answer serves every namespace.
    async fn ask(&self, place @ (resource, namespace): &Place, max_age: Duration) -> Result<bool, ApiError> {
        match self.review(&(resource.clone(), None), max_age).await? {
            false if namespace.is_some() => self.review(place, max_age).await,
            is_allowed => Ok(is_allowed),
        }
    }

    async fn review(&self, place: &Place, max_age: Duration) -> Result<bool, ApiError> {
        let ttl = |answer: &Result<bool, ApiError>| if answer.is_ok() { max_age } else { ERROR_TTL };
        self.answers.get(place.clone(), ttl, |_| self.send(place)).await
    }

    async fn send(&self, (resource, namespace): &Place) -> Result<bool, ApiError> {
        let resource_attributes = Some(super::attributes(resource, namespace.as_deref(), None));
        let spec = SelfSubjectAccessReviewSpec { resource_attributes, ..Default::default() };
        let review = SelfSubjectAccessReview { spec, ..Default::default() };
        match self.cluster.all().create(&PostParams::default(), &review).await.map_err(ApiError::from) {
            Ok(review) => Ok(review.status.is_some_and(|status| status.allowed)),
            // A cluster or a proxy may withhold even this question.
            Err(error) if matches!(error.code(), Some(403..=405)) => Ok(false),
            Err(error) => Err(error),
        }
    }
}
