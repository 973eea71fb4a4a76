//! Schedules the search for the causes beneath blockers, and puts what it finds into them.

use std::collections::HashMap;
use std::sync::Arc;
use std::time::Duration;

use futures::FutureExt;
use futures::future::BoxFuture;
use readygate_evidence::{Blocker, Finding, Lister, Search, may_have_evidence};
use readygate_health::{Judgement, Verdict};
use tokio::sync::Semaphore;
use tokio::time::{Instant, sleep_until};

use super::settling::is_settling;
use crate::object::{ObjectId, ObjectState};
use crate::placeholder::is_of_dry_run;
use crate::provider::{ClusterName, provider_of};
use crate::resolve::Inputs;

const SHORTEST_INTERVAL: Duration = Duration::from_secs(1);
/// `failOn` acts on causes, so it needs them sooner.
const FAIL_ON_INTERVAL: Duration = Duration::from_secs(3);

type ToDiagnose = Vec<(ObjectId, Arc<Judgement>)>;
/// With the verdict that each was searched at.
type Findings = HashMap<ObjectId, (Verdict, Option<Arc<Finding>>)>;

pub(super) struct Causes {
    cluster: ClusterName,
    lister: Arc<dyn Lister + Send>,
    permits: Arc<Semaphore>,
    to_diagnose: ToDiagnose,
    findings: Findings,
    /// The search's memory. A running search has a copy, so that nothing is lost if it is cancelled.
    search: Box<Search>,
    running: Option<BoxFuture<'static, (Box<Search>, Findings)>>,
    searched_at: Option<Instant>,
    interval: Duration,
    longest_interval: Duration,
}

impl Causes {
    pub fn new(cluster: ClusterName, Inputs { provider, plan, settings, .. }: &Inputs) -> Self {
        let provider = provider_of(provider, &cluster);
        Self {
            cluster,
            lister: provider.clone().lister(plan),
            permits: provider.search_permits(),
            to_diagnose: Vec::new(),
            findings: HashMap::new(),
            search: Box::default(),
            running: None,
            searched_at: None,
            interval: SHORTEST_INTERVAL,
            longest_interval: if plan.fail_on.is_empty() { settings.cause_interval } else { FAIL_ON_INTERVAL },
        }
    }

    /// The first `limit` blockers that could have a cause are searched from now on.
    pub fn diagnose(&mut self, blockers: &[ObjectState], limit: usize) {
        let is_here = |it: &ObjectState| it.id.cluster() == self.cluster.as_deref();
        let to_diagnose = blockers.iter().filter(|it| is_here(it) && may_have_cause(it)).take(limit);
        let to_diagnose: ToDiagnose = to_diagnose.map(|it| (it.id.clone(), it.judgement.clone())).collect();
        if to_diagnose != self.to_diagnose {
            let verdicts: HashMap<_, _> = to_diagnose.iter().map(|(id, judgement)| (id, judgement.verdict)).collect();
            self.findings.retain(|id, (verdict, _)| verdicts.get(id) == Some(verdict));
            self.to_diagnose = to_diagnose;
            self.interval = SHORTEST_INTERVAL;
        }
    }

    /// Whether some blocker with at least so bad a verdict has not been searched yet.
    pub fn is_pending(&self, at_least: Verdict) -> bool {
        self.to_diagnose.iter().any(|(id, judgement)| judgement.verdict <= at_least && !self.findings.contains_key(id))
    }

    /// Returns when a search has ended, which is never if there is nothing to search. Cancel-safe.
    pub async fn refresh(&mut self) {
        if self.running.is_none() {
            if self.to_diagnose.is_empty() {
                return std::future::pending().await;
            }
            // A failure is about to be published, so its cause does not wait its turn.
            if let Some(searched_at) = self.searched_at.filter(|_| !self.is_pending(Verdict::Failed)) {
                sleep_until(searched_at + self.interval).await;
            }
        }
        self.search(false).await;
        self.interval = self.interval.mul_f64(1.5).min(self.longest_interval);
    }

    /// For the last report, which must not be out of date.
    pub async fn search_for_the_last_time(&mut self) {
        self.running = None;
        if !self.to_diagnose.is_empty() {
            self.search(true).await;
        }
    }

    async fn search(&mut self, is_last: bool) {
        let running = self.running.get_or_insert_with(|| {
            let (memory, lister, to_diagnose) = (self.search.clone(), self.lister.clone(), self.to_diagnose.clone());
            let permit = self.permits.clone().acquire_owned();
            Box::pin(async move {
                let _permit = permit.await;
                // Boxed, so that a search that waits for its permit stays small.
                search(memory, lister, to_diagnose, is_last).boxed().await
            })
        });
        let (search, findings) = running.await;
        self.running = None;
        self.search = search;
        self.findings = findings;
        self.searched_at = Some(Instant::now());
    }

    /// Whether it is a workload whose Pods could not be read.
    pub fn lacks_pods(&self, object: &ObjectState) -> bool {
        object.judgement.pod_selector.is_some()
            && object.id.cluster() == self.cluster.as_deref()
            && object.id.namespace().is_some_and(|namespace| self.search.cannot_list_pods(namespace))
    }

    pub fn explain(&self, object: &mut ObjectState) {
        let found = self.findings.get(&object.id).filter(|(verdict, _)| *verdict == object.judgement.verdict);
        if let Some((_, Some(finding))) = found {
            let (reason, message) = (finding.reason.clone().into(), finding.message.clone());
            object.judgement = Arc::new(Judgement { reason, message, ..(*object.judgement).clone() });
            object.finding = Some(finding.clone());
        }
    }
}

pub(super) fn may_have_cause(ObjectState { id, judgement, .. }: &ObjectState) -> bool {
    id.name().is_some()
        && id.kind() != crate::url::URL_KIND
        && !is_settling(judgement)
        && !is_of_dry_run(judgement)
        && may_have_evidence(id.api_version(), id.kind(), judgement)
}

async fn search(
    mut search: Box<Search>,
    lister: Arc<dyn Lister + Send>,
    to_diagnose: ToDiagnose,
    is_last: bool,
) -> (Box<Search>, Findings) {
    let blocker = |(id, judgement): &(ObjectId, Arc<Judgement>)| Blocker {
        api_version: id.api_version().to_owned(),
        kind: id.kind().to_owned(),
        namespace: id.namespace().map(str::to_owned),
        name: id.name().unwrap_or_default().to_owned(),
        judgement: judgement.clone(),
    };
    let blockers: Vec<_> = to_diagnose.iter().map(blocker).collect();
    let findings = search.run(&*lister, &blockers, is_last).await;
    let findings =
        to_diagnose.into_iter().zip(findings).map(|((id, judgement), it)| (id, (judgement.verdict, it.map(Arc::new))));
    (search, findings.collect())
}
