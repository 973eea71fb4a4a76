//! Asks the API server what a gate's account may read.

mod own;
mod rbac_changes;

use std::sync::OnceLock;
use std::time::Duration;

use k8s_openapi::api::authorization::v1::{
    LocalSubjectAccessReview, ResourceAttributes, SubjectAccessReview, SubjectAccessReviewSpec,
};
use k8s_openapi::api::core::v1::ServiceAccount;
use kube::api::{ObjectMeta, PostParams};
use readygate_api::Reason;
use readygate_engine::access::{Account, Permission, Review};
use readygate_engine::{MAX_STALENESS, ReadError, Resource};
use tokio::sync::Semaphore;
use tokio::time::Instant;

pub(crate) use self::own::OwnAccess;
use self::rbac_changes::RbacChanges;
use crate::audience::{Audience, operator_may_not};
use crate::client::{ApiError, Cluster, Collection};
use crate::presence::{ANSWER_TTL, Presence};
use crate::ttl_cache::TtlCache;

/// How long a grant is reused for a gate that is already authorized.
const GRANT_TTL: Duration = Duration::from_secs(8);
/// An API server that has just started denies everything until it has loaded its roles.
const DENIAL_GRACE: Duration = Duration::from_secs(5);
/// With many reviews, each answer is reused this much longer for every other, so that their rate stays flat. That
/// needs RBAC to have stood still: only another authorizer's change of mind is then noticed late.
const SPACING: Duration = Duration::from_millis(400);
/// An answer from just after a change may not reflect it, since the API server's authorizer has a cache of its own.
const AUTHORIZER_LAG: Duration = Duration::from_secs(5);
/// Each request in flight is a connection.
const MAX_IN_FLIGHT: usize = 16;

#[derive(Clone)]
struct Answer {
    allowed: Result<bool, ApiError>,
    /// Since when it has not been a plain yes.
    since: Instant,
    denied_since: Option<Instant>,
    was_allowed: bool,
}

/// Sends SubjectAccessReviews, and shares their answers between gates.
pub(crate) struct Reviewer {
    cluster: Cluster,
    answers: TtlCache<Review, Answer>,
    accounts: Presence,
    in_flight: Semaphore,
    /// Started once there are enough reviews for it to save requests.
    rbac: OnceLock<RbacChanges>,
}

impl Reviewer {
    pub fn new(cluster: Cluster) -> Self {
        let (accounts, in_flight) = (Presence::new(cluster.clone()), Semaphore::new(MAX_IN_FLIGHT));
        Self { cluster, answers: TtlCache::default(), accounts, in_flight, rbac: OnceLock::new() }
    }

    /// A gate with no `previous` answer gets a new one. One that was authorized reuses a grant for 8 s, and ignores a
    /// denial for 5 s.
    pub async fn review(&self, review: &Review, previous: Option<&Permission>) -> Permission {
        let is_authorized = matches!(previous, Some(Permission::Granted | Permission::GrantedInGrace));
        let spaced = if previous.is_some() { self.spaced_ttl(review) } else { Duration::ZERO };
        let ttl = move |is_yes: bool| spaced.max(if is_authorized && is_yes { GRANT_TTL } else { ANSWER_TTL });
        let fetch = |before: Option<Answer>| async {
            let asked = Instant::now();
            Answer::after(before, self.send(review).await, asked)
        };
        let answer =
            self.answers.get(review.clone(), |answer| answer.allowed.clone().map_or(ANSWER_TTL, ttl), fetch).await;
        match &answer.allowed {
            Ok(true) => Box::pin(self.grant_if_account_exists(review, is_authorized, ttl)).await,
            _ if is_authorized && answer.is_in_grace() => Permission::GrantedInGrace,
            // The outage has outlasted the grace, but this denial may still be that of a server that is starting.
            Ok(false)
                if answer.may_be_allowed_again()
                    && let Some(undecided @ Permission::Undecided(..)) = previous =>
            {
                undecided.clone()
            }
            Ok(false) => Permission::Denied,
            // A gate may be open without this right, and an outage must not make that a reason to close.
            Err(_) if previous == Some(&Permission::Denied) => Permission::Denied,
            Err(error) => Permission::Undecided(answer.since, explain(error, review)),
        }
    }

    /// For how long an answer can be reused, given how many there are and when RBAC last changed.
    fn spaced_ttl(&self, Review { account, namespace, .. }: &Review) -> Duration {
        let spaced = SPACING.saturating_mul(self.answers.len().try_into().unwrap_or(u32::MAX));
        if spaced <= GRANT_TTL && self.rbac.get().is_none() {
            return Duration::ZERO;
        }
        let rbac = self.rbac.get_or_init(|| RbacChanges::start(&self.cluster));
        rbac.unchanged_for([Some(&account.namespace), namespace.as_deref()]).saturating_sub(AUTHORIZER_LAG).min(spaced)
    }

    /// RBAC grants rights to a name, so they outlive the account.
    async fn grant_if_account_exists(
        &self,
        review: &Review,
        is_authorized: bool,
        ttl: impl Fn(bool) -> Duration,
    ) -> Permission {
        let Account { namespace, name } = &review.account;
        let account = Collection::new(&Resource::of::<ServiceAccount>(true), Some(namespace)).named(name);
        match self.accounts.has_any(&account, ttl).await {
            Ok(false) => Permission::NoAccount,
            Err(error) if error.code() != Some(403) && !is_authorized => {
                Permission::Undecided(Instant::now(), explain(&error, review))
            }
            // An operator whose role leaves out ServiceAccounts goes by the review alone.
            _ => Permission::Granted,
        }
    }

    async fn send(&self, Review { account, resource, namespace, name }: &Review) -> Result<bool, ApiError> {
        let spec = SubjectAccessReviewSpec {
            user: Some(format!("system:serviceaccount:{}:{}", account.namespace, account.name)),
            groups: Some(vec![
                "system:serviceaccounts".to_owned(),
                format!("system:serviceaccounts:{}", account.namespace),
                "system:authenticated".to_owned(),
            ]),
            resource_attributes: Some(attributes(resource, namespace.as_deref(), name.as_deref())),
            ..SubjectAccessReviewSpec::default()
        };
        let _permit = self.in_flight.acquire().await;
        let params = PostParams::default();
        // The local form needs only a Role, so it also works for an operator that is confined to some namespaces.
        let status = match namespace {
            Some(namespace) => {
                let metadata = ObjectMeta { namespace: Some(namespace.to_string()), ..ObjectMeta::default() };
                let review = LocalSubjectAccessReview { metadata, spec, status: None };
                self.cluster.namespaced(namespace).create(&params, &review).await?.status
            }
            None => {
                self.cluster.all().create(&params, &SubjectAccessReview { spec, ..Default::default() }).await?.status
            }
        };
        Ok(status.is_some_and(|status| status.allowed))
    }
}

/// A list of the resource, or with a name a get.
fn attributes(resource: &Resource, namespace: Option<&str>, name: Option<&str>) -> ResourceAttributes {
    ResourceAttributes {
        verb: Some(if name.is_some() { "get" } else { "list" }.to_owned()),
        group: Some(resource.api.group.clone()),
        resource: Some(resource.api.plural.clone()),
        namespace: namespace.map(str::to_owned),
        name: name.map(str::to_owned),
        ..ResourceAttributes::default()
    }
}

fn explain(error: &ApiError, review: &Review) -> ReadError {
    let doing = format!("check the gate's rights {}", review.resource.place(review.namespace.as_deref()));
    if error.code() != Some(403) {
        return Audience::Tenant.error(&doing, error, Reason::ApiUnavailable);
    }
    let needed = match review.namespace {
        Some(_) => Resource::of::<LocalSubjectAccessReview>(true),
        None => Resource::of::<SubjectAccessReview>(false),
    };
    operator_may_not(&doing, &needed.rbac_rule("create"))
}

impl Answer {
    fn after(before: Option<Self>, allowed: Result<bool, ApiError>, asked: Instant) -> Self {
        let denied = (allowed == Ok(false)).then_some(asked);
        match before {
            Some(before) if before.allowed != Ok(true) => {
                Self { allowed, denied_since: before.denied_since.or(denied), ..before }
            }
            _ => Self { allowed, since: asked, denied_since: denied, was_allowed: before.is_some() },
        }
    }

    fn is_in_grace(&self) -> bool {
        self.may_be_allowed_again() && self.since.elapsed() < MAX_STALENESS
    }

    fn may_be_allowed_again(&self) -> bool {
        self.was_allowed && self.denied_since.is_none_or(|since| since.elapsed() < DENIAL_GRACE)
    }
}
