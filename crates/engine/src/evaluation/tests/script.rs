//! A scripted cluster. Its sources hold what a test delivers to them, and confirm when the test lets them.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, Weak};
use std::time::Duration;

use futures::future::{BoxFuture, ready};
use futures::{FutureExt, StreamExt};
use jiff::Timestamp;
use parking_lot::Mutex;
use readygate_api::{ReadinessGate, ReadinessGateStatus, State};
use readygate_evidence::{ListRequest, Lister};
use readygate_health::{Inventory, Member, MemberChoice, Rules, Verdict};
use serde_json::{Value, json};
use tokio::sync::Semaphore;
use tokio::sync::watch;
use tokio::time::{Instant, sleep};

use crate::access::Permission;
use crate::budget::Budget;
use crate::discovery::Discovered;
use crate::evaluation::Evaluation;
use crate::placeholder::{ReadError, judgement};
use crate::plan::Plan;
use crate::provider::{Answer, Lookup, Provider, RulesFreshness, Tenant};
use crate::resource::Resource;
use crate::settings::{Settings, Tenancy};
use crate::snapshot::Snapshot;
use crate::source::{
    Check, Confirmation, Extent, Key, ObjectSelector, Observation, Related, Request, Requests, Selections, Slot,
    SourceKey, Update, Updates, key_of, split_key,
};
use crate::status::render;

pub const HOME: &str = "home";

#[derive(Default)]
pub struct Script {
    /// By kind.
    objects: Mutex<HashMap<String, BTreeMap<Key, Observation>>>,
    sources: Mutex<Vec<Weak<ScriptedSource>>>,
    pub missing_kinds: Mutex<HashSet<&'static str>>,
    /// Kinds whose new selections are not read, and whose watches send no proof of freshness.
    pub silent_kinds: Mutex<HashSet<&'static str>>,
    pub denied_namespaces: Mutex<HashSet<&'static str>>,
    pub holds_confirmations: watch::Sender<bool>,
    pub confirmations: Mutex<Vec<Extent>>,
    pub first_reads: Mutex<Vec<String>>,
    pub lookups: AtomicUsize,
    pub rules: watch::Sender<Option<Arc<Rules>>>,
}

struct ScriptedSource {
    script: Arc<Script>,
    key: SourceKey,
    updates: Updates,
    selections: Mutex<Selections>,
    read: Mutex<HashSet<Slot>>,
}

struct Cluster(Arc<Script>);

/// A gate on a scripted cluster.
pub struct Scene {
    pub script: Arc<Script>,
    gate: ReadinessGate,
    settings: Arc<Settings>,
    evaluation: Evaluation,
    pub snapshots: Vec<Snapshot>,
}

impl Scene {
    pub fn new(spec: Value) -> Self {
        Self::with_budget(spec, Budget { gate: 1 << 30, namespace: 1 << 30 })
    }

    pub fn with_budget(mut spec: Value, budget: Budget) -> Self {
        spec["serviceAccountName"] = json!("reader");
        let gate = json!({"metadata": {"name": "gate", "namespace": HOME, "generation": 1}, "spec": spec});
        let gate: ReadinessGate = serde_json::from_value(gate).unwrap();
        let script =
            Arc::new(Script { rules: watch::Sender::new(Some(Rules::standard().into())), ..Script::default() });
        let tenancy = Tenancy {
            require_service_account: false,
            allow_secrets: false,
            allow_helm_releases: false,
            manages: Arc::new(|_, _| true),
        };
        let (provider, settings) = (
            Arc::new(Cluster(script.clone())),
            Arc::new(Settings { budget: Some(budget), ..Settings::operator(tenancy) }),
        );
        let evaluation = Evaluation::new(Plan::from_gate(&gate), provider, settings.clone(), &Arc::default());
        Self { script, gate, settings, evaluation, snapshots: Vec::new() }
    }

    /// Starts a new evaluation from the status that the last snapshot would have stored.
    pub fn restart(&mut self) {
        let status = render(self.evaluation.plan(), None, &Default::default(), self.last().clone(), Timestamp::now());
        // The operator keeps no blockers.
        self.gate.status = Some(ReadinessGateStatus { blockers: Vec::new(), ..status });
        let (plan, provider) = (Plan::from_gate(&self.gate), Arc::new(Cluster(self.script.clone())));
        self.evaluation = Evaluation::new(plan, provider, self.settings.clone(), &Arc::default());
    }

    /// Lets the clock run, with proof of freshness every second, and returns the state at the end.
    pub async fn run(&mut self, seconds: u64) -> State {
        let collect = async {
            loop {
                self.snapshots.push(self.evaluation.next().await);
            }
        };
        let deliver = async {
            for _ in 0..seconds {
                self.script.deliver(None);
                sleep(Duration::from_secs(1)).await;
            }
        };
        // The evaluation is waiting before anything is delivered, so a change that fails to wake it goes unseen.
        tokio::select! {
            biased;
            () = collect => {}
            () = deliver => {}
        }
        self.last().outcome.state()
    }

    pub fn last(&self) -> &Snapshot {
        self.snapshots.last().unwrap()
    }

    pub fn has_opened(&self) -> bool {
        self.snapshots.iter().any(|snapshot| snapshot.outcome.state() == State::Ready)
    }

    /// Each as its path and its reason.
    pub fn blockers(&self) -> Vec<String> {
        let line = |blocker: &crate::ObjectState| {
            let path = blocker.via.path().into_iter().chain([&blocker.id]).map(|id| id.name().unwrap_or(id.kind()));
            format!("{} {}", path.collect::<Vec<_>>().join(">"), blocker.judgement.reason)
        };
        self.last().blockers.iter().map(line).collect()
    }

    /// `name` may have a namespace before a slash.
    pub fn set(&self, kind: &str, name: &str, verdict: Verdict) {
        self.set_with_reason(kind, name, verdict, verdict.as_str());
    }

    pub fn set_with_reason(&self, kind: &str, name: &str, verdict: Verdict, reason: &'static str) {
        self.put(kind, name, Some(Observation::of(Arc::new(judgement(verdict, reason, "")))));
    }

    /// An App whose inventory names these, each as `Kind/name`. It has applied them if it is ready.
    pub fn set_app(&self, name: &str, verdict: Verdict, members: &[&str]) {
        let member = |text: &&str| {
            let (kind, name) = text.split_once('/').unwrap();
            Member {
                api_version: if kind == "ConfigMap" { "v1" } else { "test/v1" }.to_owned(),
                kind: kind.to_owned(),
                namespace: Some(name.split_once('/').map_or(HOME, |(namespace, _)| namespace).to_owned()),
                choice: MemberChoice::Name(split_key(name).1.to_owned()),
                role: readygate_health::Role::Synced,
                is_awaited: false,
            }
        };
        let is_ready = verdict == Verdict::Ready;
        let inventory =
            Inventory { members: members.iter().map(member).collect(), is_applied: is_ready, ..Inventory::default() };
        let related = Some(Arc::new(Related::Inventory { inventory, is_parent_ready: is_ready }));
        self.put(
            "App",
            name,
            Some(Observation { related, ..Observation::of(Arc::new(judgement(verdict, verdict.as_str(), ""))) }),
        );
    }

    pub fn delete(&self, kind: &str, name: &str) {
        self.put(kind, name, None);
    }

    pub fn put(&self, kind: &str, name: &str, observation: Option<Observation>) {
        let key =
            if name.contains('/') { name.into() } else { key_of(Some(HOME).filter(|_| kind != "Namespace"), name) };
        let mut objects = self.script.objects.lock();
        match observation {
            Some(observation) => objects.entry(kind.to_owned()).or_default().insert(key, observation),
            None => objects.entry(kind.to_owned()).or_default().remove(&key),
        };
        drop(objects);
        self.script.deliver(Some(kind));
    }
}

impl Script {
    pub fn doubt_kinds(&self) {
        self.sources.lock().iter().filter_map(Weak::upgrade).for_each(|it| it.updates.send(Update::KindInDoubt));
    }

    fn deliver(&self, kind: Option<&str>) {
        let sources: Vec<_> = self.sources.lock().iter().filter_map(Weak::upgrade).collect();
        sources
            .iter()
            .filter(|it| kind.is_none_or(|kind| it.key.resource.api.kind == kind))
            .for_each(|it| it.fill(kind.is_some()));
    }
}

impl ScriptedSource {
    fn fill(&self, has_changed: bool) {
        let kind = &self.key.resource.api.kind;
        if self.script.silent_kinds.lock().contains(kind.as_str()) {
            return;
        }
        let objects = self.script.objects.lock().get(kind).cloned().unwrap_or_default();
        self.updates.send(Update::Fresh(Instant::now()));
        for (&slot, selection) in self.selections.lock().iter() {
            let is_known = !self.read.lock().insert(slot);
            if is_known && !has_changed {
                continue;
            }
            let is_picked = |key: &Key| match &selection.selector {
                ObjectSelector::Name(name) => name == key,
                _ => self.key.namespace.is_none() || split_key(key).0 == self.key.namespace.as_deref(),
            };
            let judged = |observation: &Observation| match selection.check {
                Check::Absent(_) => Observation::of(Arc::new(judgement(Verdict::Progressing, "StillExists", ""))),
                Check::Rules { is_deep: false, .. } => Observation { related: None, ..observation.clone() },
                _ => observation.clone(),
            };
            let picked = objects.iter().filter(|(key, _)| is_picked(key));
            let objects = picked.map(|(key, observation)| (key.clone(), judged(observation))).collect();
            self.updates.send_poll(slot, objects, Instant::now());
            if !is_known {
                self.script.first_reads.lock().push(format!("{kind}/{}", selection.selector.name().unwrap_or("*")));
            }
        }
    }

    async fn run(self: Arc<Self>, mut requests: Requests) {
        while let Some(request) = requests.next().await {
            match request {
                Request::Select(selections) => {
                    *self.selections.lock() = selections;
                    // A read takes a moment, as it does on a cluster.
                    let this = self.clone();
                    tokio::spawn(sleep(Duration::from_millis(10)).map(move |()| this.fill(false)));
                }
                Request::Confirm(extent, reply) => {
                    self.script.confirmations.lock().push(extent);
                    let mut is_held = self.script.holds_confirmations.subscribe();
                    tokio::spawn(async move {
                        is_held.wait_for(|is_held| !is_held).await.unwrap();
                        reply.send(Confirmation::Confirmed).ok();
                    });
                }
            }
        }
    }
}

impl Provider for Cluster {
    fn source(&self, key: SourceKey, _: Tenant, requests: Requests, updates: Updates) -> BoxFuture<'static, ()> {
        let (selections, read) = Default::default();
        let source = Arc::new(ScriptedSource { script: self.0.clone(), key, updates, selections, read });
        self.0.sources.lock().push(Arc::downgrade(&source));
        source.run(requests).boxed()
    }

    fn look_up(self: Arc<Self>, lookup: Lookup, _: Option<Answer>) -> BoxFuture<'static, Result<Answer, ReadError>> {
        let answer = match lookup {
            Lookup::Kind { kind, .. } => Answer::Kind(match kind.shown() {
                (_, kind) if self.0.missing_kinds.lock().contains(kind) => {
                    Discovered::NotServed { unavailable: Vec::new() }
                }
                (api_version, kind) => {
                    Discovered::Served(vec![Resource::new(api_version, kind, &kind.to_lowercase(), true)])
                }
            }),
            Lookup::Access(review) => {
                let denied = self.0.denied_namespaces.lock();
                let is_denied = match review.namespace.as_deref() {
                    Some(namespace) => denied.contains(namespace),
                    None => review.resource.namespaced && !denied.is_empty(),
                };
                Answer::Access(if is_denied { Permission::Denied } else { Permission::Granted })
            }
            Lookup::OwnAccess { resource, .. } => Answer::OwnAccess(resource.api.group == "test"),
            Lookup::Criteria(_, options) => Answer::compiled(&options),
            Lookup::Lookalikes { .. } => Answer::Lookalikes(Vec::new()),
            _ => panic!("the script has no answer to this lookup"),
        };
        self.0.lookups.fetch_add(1, Ordering::Relaxed);
        // An answer takes a moment, so that a loop of lookups lets the clock run.
        sleep(Duration::from_millis(1)).map(|()| Ok(answer)).boxed()
    }

    fn rules(&self) -> watch::Receiver<Option<Arc<Rules>>> {
        self.0.rules.subscribe()
    }

    fn rules_freshness(&self) -> RulesFreshness {
        RulesFreshness { as_of: Some(Instant::now()), ..RulesFreshness::default() }
    }

    fn confirm_rules(self: Arc<Self>, _: Instant) -> BoxFuture<'static, Confirmation> {
        ready(Confirmation::Confirmed).boxed()
    }

    fn lister(self: Arc<Self>, _: &Plan) -> Arc<dyn Lister + Send> {
        self
    }

    fn search_permits(&self) -> Arc<Semaphore> {
        Arc::new(Semaphore::new(1))
    }
}

impl Lister for Cluster {
    fn list(&self, _: ListRequest) -> BoxFuture<'_, Option<Vec<Value>>> {
        ready(None).boxed()
    }
}
