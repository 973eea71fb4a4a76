//! Gives the engine what it asks of the outside world, from one cluster.

use std::sync::Arc;

use futures::FutureExt;
use futures::future::BoxFuture;
use readygate_api::Reason;
use readygate_engine::discovery::Discovered;
use readygate_engine::provider::{Answer, Lookup, OtherCluster, Provider, RulesFreshness, VerdictRequest};
use readygate_engine::source::{Confirmation, Requests, SourceKey, Supply, Updates, observe};
use readygate_engine::{Engine, KindRef, Plan, ReadError, Settings, Tenant, TypeName, group_of};
use readygate_evidence::Lister;
use readygate_health::spelling::UnknownName;
use readygate_health::{Facts, Rules};
use tokio::sync::{Semaphore, watch};
use tokio::time::Instant;

use crate::access::{OwnAccess, Reviewer};
use crate::audience::Audience;
use crate::client::{ApiError, Cluster, Collection, ListLimiter, Listing, REQUEST_TIMEOUT};
use crate::context::Context;
use crate::discovery::Discovery;
use crate::facts::FactFinder;
use crate::helm::HelmRecords;
use crate::job_events::completed_job;
use crate::lease::Leases;
use crate::lister::CauseReader;
use crate::presence::{ANSWER_TTL, Presence};
use crate::rule_store::RuleStore;
use crate::sources;
use crate::sources::watch::{InformerCounts, Informers};
use crate::tenant::Tenants;

pub struct ClusterProvider {
    context: Arc<Context>,
    discovery: Arc<Discovery>,
    presence: Presence,
    own_access: OwnAccess,
    informers: Arc<Informers>,
    reviewer: Arc<Reviewer>,
    leases: Leases,
    helm_records: HelmRecords,
    causes: Arc<CauseReader>,
    others: Vec<OtherCluster>,
}

impl ClusterProvider {
    /// `rules` are the process's own. The cluster's HealthRules are added to them.
    pub fn new(cluster: Cluster, rules: Rules, settings: Settings) -> Arc<Self> {
        Self::with_others(cluster, rules, settings, Vec::new())
    }

    /// Members may be followed into `others`.
    pub fn with_others(cluster: Cluster, rules: Rules, settings: Settings, others: Vec<OtherCluster>) -> Arc<Self> {
        let settings = Arc::new(settings);
        let audience = if settings.tenancy.is_some() { Audience::Tenant } else { Audience::User };
        let discovery = Arc::new(Discovery::new(cluster.clone()));
        let reviewer = Arc::new(Reviewer::new(cluster.clone()));
        let context = Arc::new(Context {
            rules: RuleStore::new(cluster.clone(), discovery.clone(), rules, audience),
            facts: FactFinder::new(cluster.clone(), discovery.clone()),
            lists: ListLimiter::new(settings.max_lists),
            tenants: Tenants::new(),
            cluster: cluster.clone(),
            settings: settings.clone(),
            audience,
        });
        Arc::new(Self {
            informers: Arc::new(Informers::new(context.clone())),
            causes: Arc::new(CauseReader::new(cluster.clone(), reviewer.clone(), settings)),
            own_access: OwnAccess::new(cluster.clone()),
            presence: Presence::new(cluster),
            leases: Leases::default(),
            helm_records: HelmRecords::new(context.clone()),
            context,
            discovery,
            reviewer,
            others,
        })
    }

    /// An engine whose evaluations read this cluster.
    pub fn engine(self: &Arc<Self>) -> Engine {
        Engine::new(self.clone(), self.context.settings.clone())
    }

    /// The kinds and fields that the user's rules among `rules` name, and the cluster does not have.
    pub async fn unknown_names(&self, rules: &Rules) -> Result<Vec<UnknownName>, ApiError> {
        self.discovery.unknown_names(rules).await
    }

    pub fn informers(&self) -> InformerCounts {
        self.informers.counts()
    }

    /// The names of some of a type's objects, for shell completion. `None` if anything is amiss.
    pub async fn names_of(&self, name: &TypeName, namespace: &str) -> Option<Vec<String>> {
        const MAX_NAMES: usize = 500;
        let Discovered::Served(resources) = self.discovery.type_named(name, false).await.ok()? else {
            return None;
        };
        let [resource] = resources.as_slice() else { return None };
        let collection = Collection::new(resource, resource.namespaced.then_some(namespace)).metadata();
        let mut listing = Listing::consistent(&self.context.cluster, &collection, REQUEST_TIMEOUT).await.ok()?;
        let mut names = Vec::new();
        while let Some(item) = listing.next().await.ok()?.filter(|_| names.len() < MAX_NAMES) {
            names.push(item.meta.name);
        }
        Some(names)
    }
}

impl Provider for ClusterProvider {
    fn source(&self, key: SourceKey, tenant: Tenant, requests: Requests, updates: Updates) -> BoxFuture<'static, ()> {
        match key.supply {
            Supply::DryRun => sources::dry_run::run(self.context.cluster.clone(), key, requests, updates).boxed(),
            _ => sources::watch::run(self.informers.clone(), key, tenant, requests, updates).boxed(),
        }
    }

    fn look_up(
        self: Arc<Self>,
        lookup: Lookup,
        previous: Option<Answer>,
    ) -> BoxFuture<'static, Result<Answer, ReadError>> {
        async move {
            match (self.answer(lookup, previous.as_ref()).await, previous) {
                // An outage says nothing against these. It shows in the reads that follow from them.
                (
                    Err(_),
                    Some(known @ (Answer::Kind(Discovered::Served(_)) | Answer::Lookalikes(_) | Answer::OwnAccess(_))),
                ) => Ok(known),
                (answer, _) => answer,
            }
        }
        .boxed()
    }

    fn rules(&self) -> watch::Receiver<Option<Arc<Rules>>> {
        self.context.rules.changes()
    }

    fn rules_freshness(&self) -> RulesFreshness {
        self.context.rules.freshness()
    }

    fn confirm_rules(self: Arc<Self>, not_before: Instant) -> BoxFuture<'static, Confirmation> {
        async move { self.context.rules.confirm(not_before).await }.boxed()
    }

    fn lister(self: Arc<Self>, plan: &Plan) -> Arc<dyn Lister + Send> {
        Arc::new(self.causes.for_plan(plan))
    }

    fn other_clusters(&self) -> &[OtherCluster] {
        &self.others
    }

    fn search_permits(&self) -> Arc<Semaphore> {
        self.causes.searches.clone()
    }
}

impl ClusterProvider {
    /// The larger futures are boxed, since after a restart every gate waits for its access review in one of these.
    async fn answer(&self, lookup: Lookup, previous: Option<&Answer>) -> Result<Answer, ReadError> {
        let Context { cluster, tenants, audience, settings, .. } = &*self.context;
        let cannot = |doing: &str, error: ApiError| audience.error(doing, &error, Reason::ApiUnavailable);
        Ok(match lookup {
            Lookup::Kind { kind, at_any_version } => {
                let discovered = self.discover(&kind, at_any_version, previous.is_some()).boxed().await;
                Answer::Kind(discovered.map_err(|error| match &kind {
                    KindRef::Exact { api_version, .. } => cannot(&format!("look up the kinds of {api_version}"), error),
                    KindRef::Type(name) => cannot(&format!("look up the type {}", name.text), error),
                })?)
            }
            Lookup::Lookalikes { api_version, kind } => {
                let found = self.discovery.lookalikes(&api_version, &kind, previous.is_some()).boxed().await;
                Answer::Lookalikes(found.map_err(|error| cannot("list its kinds", error))?)
            }
            Lookup::Presence { resource, namespace, selector } => {
                let collection = Collection::new(&resource, namespace.as_deref()).selecting(&selector);
                Answer::Presence(self.presence.has_any(&collection, |_| ANSWER_TTL).boxed().await.ok())
            }
            Lookup::Access(review) => {
                let previous = previous.and_then(|answer| answer.clone().try_into().ok());
                Answer::Access(self.reviewer.review(&review, previous.as_ref()).await)
            }
            Lookup::OwnAccess { resource, namespace } => {
                let was_allowed = previous == Some(&Answer::OwnAccess(true));
                let is_allowed = self.own_access.may_list((resource, namespace), was_allowed).boxed().await;
                Answer::OwnAccess(is_allowed.map_err(|error| cannot("ask what it may list", error))?)
            }
            Lookup::CompletedJob(key) => {
                let uid = completed_job(cluster, &key).boxed().await;
                Answer::CompletedJob(uid.map_err(|error| cannot("list the Events of a Job that is gone", error))?)
            }
            Lookup::Criteria(tenant, options) => {
                tokio::task::yield_now().await;
                tenants.run(&tenant, move || Answer::compiled(&options)).await
            }
            Lookup::Verdict(tenant, VerdictRequest { object, check, rules }) => {
                let keeps_details = settings.keeps_details;
                let judge = move || observe(&object, &check, &rules, &Facts::default(), keeps_details);
                Answer::Verdict(Arc::new(tenants.run(&tenant, judge).boxed().await).into())
            }
            Lookup::Lease(name) => {
                let state = self.leases.state(cluster, &name).boxed().await;
                let doing = format!("read the Lease {name}");
                Answer::Lease(state.map_err(|error| audience.error(&doing, &error, Reason::Unverified))?)
            }
            Lookup::Descent(ancestry, commit) => Answer::Descent(ancestry.0(commit).await),
            Lookup::HelmRelease { driver, key, version, with_specs } => {
                Answer::HelmRelease(self.helm_records.release(driver, key, version, with_specs).boxed().await?)
            }
        })
    }

    async fn discover(&self, kind: &KindRef, at_any_version: bool, refresh: bool) -> Result<Discovered, ApiError> {
        let (api_version, kind) = match kind {
            KindRef::Type(name) => return self.discovery.type_named(name, refresh).await,
            KindRef::Exact { api_version, kind } => (api_version, kind),
        };
        if !api_version.ends_with('/') {
            let discovered = self.discovery.kind(api_version, kind, refresh).await?;
            if !at_any_version || matches!(discovered, Discovered::Served(_)) {
                return Ok(discovered);
            }
        }
        self.discovery.kind_in_group(group_of(api_version), kind, refresh).await
    }
}
