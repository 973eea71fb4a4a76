//! What this replica knows of every gate, in a few words each. HTTP, metrics and Pod gates read it.

use std::collections::{BTreeMap, HashSet};
use std::ops::Bound;
use std::sync::Arc;
use std::time::Duration;

use parking_lot::Mutex;
use readygate_api::{ReadinessGateStatus, State};
use tokio::sync::watch;
use tokio::time::Instant;

use crate::name::{NamespacedName, Scope};
use crate::observed_gate::{Digest, ObservedGate};
use crate::term::Term;

/// A shorter outage of the API server should not take every replica out of its Service.
const READY_WHILE_STALE: Duration = Duration::from_secs(30);
/// An informer proves that it is fresh every 7 to 10 s. One that has not for this long is stale, even if it has had no
/// chance to say so, as when the process was paused.
const MAX_SILENCE: Duration = Duration::from_secs(20);

#[derive(Clone, Debug, PartialEq)]
pub struct Summary {
    pub uid: String,
    pub generation: i64,
    pub is_exposed: bool,
    /// None: no status for this generation.
    pub state: Option<State>,
    pub revision: Option<String>,
    ready_revisions: Vec<String>,
    lease: Option<String>,
}

impl Summary {
    pub fn of(gate: &ObservedGate) -> Self {
        let (spec, stored) = (gate.spec().unwrap_or_default(), gate.status().unwrap_or_default());
        let ready_revisions = stored.ready_revisions().cloned().collect();
        let status = (stored.observed_generation == gate.generation()).then_some(stored);
        Self {
            uid: gate.uid().to_owned(),
            generation: gate.generation(),
            is_exposed: spec.expose,
            state: status.as_ref().and_then(ReadinessGateStatus::state),
            revision: spec.revision,
            ready_revisions,
            lease: status.and_then(|status| status.operator_lease),
        }
    }

    /// Whether it opened at `revision`, and has since moved on to another.
    pub fn was_ready_earlier_at(&self, revision: &str) -> bool {
        self.revision.as_deref() != Some(revision) && self.ready_revisions.iter().any(|it| it == revision)
    }
}

/// Whether a gate may be taken as open now and, if not, why.
#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Serialize)]
pub enum Readiness {
    Ready,
    Waiting,
    Blind,
    Failed,
    /// This operator has yet to report on the gate's generation.
    Pending,
    OtherRevision,
    NoLeader,
    ViewStale,
    NotFound,
}

/// Who asks decides how well a stored Ready must be confirmed.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Consumer {
    /// Sees only exposed gates.
    Http,
    /// Its release is never taken back, so only a Ready that this replica has itself checked will do.
    Pod,
}

#[derive(Clone, Copy, Debug, PartialEq)]
enum WatchHealth {
    NeverListed,
    Fresh { as_of: Instant },
    Stale { since: Instant },
}

impl WatchHealth {
    fn is_fresh(self, now: Instant) -> bool {
        matches!(self, Self::Fresh { as_of } if now < as_of + MAX_SILENCE)
    }
}

struct Entry {
    summary: Summary,
    digest: Arc<Digest>,
    /// What the engine last said in this term, and of which generation. It may be ahead of the stored status.
    evaluated: Option<(i64, Option<State>)>,
}

struct Inner {
    /// Boxed, since a B-tree's nodes are half empty.
    gates: BTreeMap<NamespacedName, Box<Entry>>,
    scopes: BTreeMap<Scope, WatchHealth>,
    term: Option<Term>,
    lease_expiry: Option<Instant>,
}

impl Inner {
    /// None if the namespace is in no scope.
    fn health_of(&self, namespace: &str) -> Option<WatchHealth> {
        self.scopes.get(&None).or_else(|| self.scopes.get(&Some(namespace.to_owned()))).copied()
    }
}

pub struct GateIndex {
    lease: Option<String>,
    inner: Mutex<Inner>,
    changed: watch::Sender<()>,
}

impl GateIndex {
    pub fn new(scopes: &[Scope], lease: Option<String>) -> Self {
        let scopes = scopes.iter().map(|scope| (scope.clone(), WatchHealth::NeverListed)).collect();
        let inner = Inner { gates: BTreeMap::new(), scopes, term: None, lease_expiry: None };
        Self { lease, inner: Mutex::new(inner), changed: watch::Sender::default() }
    }

    /// Wakes whenever a gate may have opened, or is closed for another reason.
    pub fn changes(&self) -> watch::Receiver<()> {
        self.changed.subscribe()
    }

    fn update(&self, change: impl FnOnce(&mut Inner) -> bool) {
        if change(&mut self.inner.lock()) {
            self.changed.send_replace(());
        }
    }

    pub fn put(&self, gate: &ObservedGate) {
        let (key, summary, digest) = (NamespacedName::of(gate), Summary::of(gate), gate.digest.clone());
        self.update(|inner| {
            let before = inner.gates.remove(&key).filter(|entry| entry.summary.uid == summary.uid);
            let has_changed = before
                .as_ref()
                .is_none_or(|entry| entry.summary != summary || entry.digest.why_closed != digest.why_closed);
            let evaluated = before.and_then(|entry| entry.evaluated);
            inner.gates.insert(key, Box::new(Entry { summary, digest, evaluated }));
            has_changed
        });
    }

    pub fn remove(&self, key: &NamespacedName) {
        self.update(|inner| inner.gates.remove(key).is_some());
    }

    /// Ends a list: the gates of the scope that it did not have are dropped and returned.
    pub fn retain(&self, scope: &Scope, listed: &HashSet<NamespacedName>) -> Vec<NamespacedName> {
        let is_gone = |key: &NamespacedName| key.is_in(scope) && !listed.contains(key);
        let mut gone = Vec::new();
        self.update(|inner| {
            gone.extend(inner.gates.extract_if(.., |key, _| is_gone(key)).map(|(key, _)| key));
            !gone.is_empty()
        });
        gone
    }

    pub fn set_fresh(&self, scope: &Scope, as_of: Instant) {
        self.update(|inner| {
            let before = inner.scopes.insert(scope.clone(), WatchHealth::Fresh { as_of });
            !before.is_some_and(|health| health.is_fresh(Instant::now()))
        });
    }

    pub fn set_stale(&self, scope: &Scope, since: Instant) {
        if let Some(health @ WatchHealth::Fresh { .. }) = self.inner.lock().scopes.get_mut(scope) {
            *health = WatchHealth::Stale { since };
        }
    }

    /// Takes what the engine says of a gate, unless that is from an earlier term or an earlier gate of the name.
    pub fn set_evaluated(&self, term: &Term, key: &NamespacedName, uid: &str, generation: i64, state: Option<State>) {
        let evaluated = Some((generation, state));
        self.update(|inner| match inner.gates.get_mut(key) {
            Some(entry) if entry.summary.uid == uid && inner.term.as_ref() == Some(term) => {
                std::mem::replace(&mut entry.evaluated, evaluated) != evaluated
            }
            _ => false,
        });
    }

    pub fn begin_term(&self, term: &Term) {
        let mut inner = self.inner.lock();
        inner.term = Some(term.clone());
        inner.gates.values_mut().for_each(|entry| entry.evaluated = None);
    }

    pub fn end_term(&self) {
        self.inner.lock().term = None;
    }

    /// The Lease says that a leader keeps the statuses current until then.
    pub fn set_lease_expiry(&self, expires: Instant) {
        self.update(|inner| inner.lease_expiry.replace(expires).is_none_or(|before| before <= Instant::now()));
    }

    pub fn readiness(
        &self,
        key: &NamespacedName,
        revision: Option<&str>,
        consumer: Consumer,
        now: Instant,
    ) -> Readiness {
        let inner = self.inner.lock();
        if inner.health_of(&key.namespace).is_some_and(|health| !health.is_fresh(now)) {
            return Readiness::ViewStale;
        }
        let Some(entry) = inner.gates.get(key).filter(|entry| consumer == Consumer::Pod || entry.summary.is_exposed)
        else {
            return Readiness::NotFound;
        };
        if self.lease.is_some() && inner.lease_expiry.is_none_or(|expires| expires <= now) {
            return Readiness::NoLeader;
        }
        if revision.is_some_and(|revision| entry.summary.revision.as_deref().unwrap_or_default() != revision) {
            return Readiness::OtherRevision;
        }
        let stored = entry.summary.state.filter(|_| entry.summary.lease == self.lease);
        match if stored == Some(State::Ready) {
            current_answer(entry, inner.term.as_ref(), consumer, now)
        } else {
            stored
        } {
            Some(State::Ready) => Readiness::Ready,
            Some(State::Waiting) => Readiness::Waiting,
            Some(State::Blind) => Readiness::Blind,
            Some(State::Failed) => Readiness::Failed,
            None => Readiness::Pending,
        }
    }

    /// Whether this operator reconciles the gate. Under a selector that is not known before a list, and yes is the
    /// safe answer: the gate's Ready then counts only once it has been evaluated here.
    pub fn manages(&self, key: &NamespacedName, has_selector: bool) -> bool {
        let inner = self.inner.lock();
        match inner.health_of(&key.namespace) {
            None => false,
            Some(WatchHealth::NeverListed) => true,
            Some(_) => !has_selector || inner.gates.contains_key(key),
        }
    }

    pub fn summary(&self, key: &NamespacedName) -> Option<Summary> {
        self.inner.lock().gates.get(key).map(|entry| entry.summary.clone())
    }

    pub fn why_closed(&self, key: &NamespacedName) -> Option<Arc<str>> {
        self.inner.lock().gates.get(key)?.digest.why_closed.clone()
    }

    /// Up to `limit` gates in order of their names, from the one that follows `after`.
    pub fn page(
        &self,
        after: Option<&NamespacedName>,
        limit: usize,
    ) -> Vec<(NamespacedName, Option<State>, Arc<Digest>)> {
        let inner = self.inner.lock();
        let gates = inner.gates.range((after.map_or(Bound::Unbounded, Bound::Excluded), Bound::Unbounded)).take(limit);
        gates.map(|(key, entry)| (key.clone(), entry.summary.state, entry.digest.clone())).collect()
    }

    pub fn is_leading(&self) -> bool {
        self.inner.lock().term.is_some()
    }

    pub fn is_current(&self) -> bool {
        self.inner.lock().scopes.values().all(|health| health.is_fresh(Instant::now()))
    }

    pub fn is_in_service(&self, now: Instant) -> bool {
        self.inner.lock().scopes.values().all(|health| match health {
            WatchHealth::NeverListed => false,
            WatchHealth::Fresh { as_of: since } | WatchHealth::Stale { since } => now < *since + READY_WHILE_STALE,
        })
    }
}

/// The engine's latest answer for a gate whose stored status is Ready. None if there is no current one.
fn current_answer(entry: &Entry, term: Option<&Term>, consumer: Consumer, now: Instant) -> Option<State> {
    if term.is_some_and(|term| !term.is_running(now)) {
        return None;
    }
    match entry.evaluated.filter(|(generation, _)| term.is_some() && *generation == entry.summary.generation) {
        Some((_, state)) => state,
        // After a time with no leader, a stored Ready is of unknown age until it has been checked again.
        None => (consumer == Consumer::Http && term.is_none_or(Term::was_handed_over)).then_some(State::Ready),
    }
}

#[cfg(test)]
mod tests {
    use readygate_api::Reason;
    use serde_json::json;

    use super::*;

    fn key() -> NamespacedName {
        NamespacedName::new("shop", "platform")
    }

    fn ready_gate(uid: &str, lease: Option<&str>) -> ObservedGate {
        let mut status = ReadinessGateStatus { operator_lease: lease.map(Into::into), ..Default::default() };
        status.set_state(State::Ready, Reason::TargetsReady, "", 1, jiff::Timestamp::UNIX_EPOCH);
        let metadata =
            json!({"namespace": "shop", "name": "platform", "uid": uid, "generation": 1, "resourceVersion": "7"});
        serde_json::from_value(json!({"metadata": metadata, "spec": {"expose": true, "targets": []}, "status": status}))
            .unwrap()
    }

    fn index_of(gate: &ObservedGate, lease: Option<&str>) -> GateIndex {
        let index = GateIndex::new(&[None], lease.map(Into::into));
        index.put(gate);
        index.set_fresh(&None, Instant::now());
        index
    }

    fn begin_term(index: &GateIndex) -> Term {
        let term = Term::until(Instant::now() + Duration::from_secs(3600), false);
        index.begin_term(&term);
        term
    }

    fn readiness_by_consumer(index: &GateIndex) -> [Readiness; 2] {
        [Consumer::Http, Consumer::Pod].map(|consumer| index.readiness(&key(), None, consumer, Instant::now()))
    }

    #[test]
    fn after_a_restart_a_stored_ready_counts_only_while_the_engine_agrees() {
        let index = index_of(&ready_gate("a", None), None);
        let term = begin_term(&index);
        assert_eq!(readiness_by_consumer(&index), [Readiness::Pending; 2]);
        index.set_evaluated(&term, &key(), "a", 1, Some(State::Ready));
        assert_eq!(readiness_by_consumer(&index), [Readiness::Ready; 2]);
        index.set_evaluated(&term, &key(), "a", 1, Some(State::Waiting));
        assert_eq!(readiness_by_consumer(&index), [Readiness::Waiting; 2]);
    }

    #[test]
    fn a_verdict_on_one_gate_does_not_back_the_next_of_its_name() {
        let index = index_of(&ready_gate("a", None), None);
        let term = begin_term(&index);
        index.set_evaluated(&term, &key(), "a", 1, Some(State::Ready));
        index.put(&ready_gate("b", None));
        index.set_evaluated(&term, &key(), "a", 1, Some(State::Ready));
        assert_eq!(readiness_by_consumer(&index), [Readiness::Pending; 2]);
    }

    #[test]
    fn a_ready_does_not_outlast_the_informers_silence_or_the_term_in_which_it_was_evaluated() {
        let index = index_of(&ready_gate("a", None), None);
        let term = begin_term(&index);
        index.set_evaluated(&term, &key(), "a", 1, Some(State::Ready));
        assert_eq!(index.readiness(&key(), None, Consumer::Http, Instant::now() + MAX_SILENCE), Readiness::ViewStale);
        term.move_end(Instant::now());
        assert_eq!(readiness_by_consumer(&index), [Readiness::Pending; 2]);
        begin_term(&index);
        index.set_evaluated(&term, &key(), "a", 1, Some(State::Ready));
        assert_eq!(readiness_by_consumer(&index), [Readiness::Pending; 2]);
    }

    #[test]
    fn a_shard_manages_the_gates_that_it_has_listed_and_until_then_all_in_its_namespaces() {
        let scope = Some("shop".to_owned());
        let index = GateIndex::new(std::slice::from_ref(&scope), None);
        let names = [key(), NamespacedName::new("shop", "other"), NamespacedName::new("bank", "platform")];
        let managed = |has_selector| names.each_ref().map(|name| index.manages(name, has_selector));
        assert_eq!(managed(true), [true, true, false]);
        index.put(&ready_gate("a", None));
        index.set_fresh(&scope, Instant::now());
        assert_eq!((managed(true), managed(false)), ([true, false, false], [true, true, false]));
    }

    #[test]
    fn a_standby_believes_a_ready_only_under_its_own_live_lease() {
        let index = index_of(&ready_gate("a", Some("ops/one")), Some("ops/one"));
        let expires = Instant::now() + Duration::from_secs(3600);
        assert_eq!(readiness_by_consumer(&index), [Readiness::NoLeader; 2]);
        index.set_lease_expiry(expires);
        assert_eq!(readiness_by_consumer(&index), [Readiness::Ready, Readiness::Pending]);
        index.set_fresh(&None, expires);
        assert_eq!(index.readiness(&key(), None, Consumer::Http, expires), Readiness::NoLeader);
        index.put(&ready_gate("a", Some("ops/two")));
        assert_eq!(readiness_by_consumer(&index), [Readiness::Pending; 2]);
    }

    #[test]
    fn a_lost_watch_stops_answers_at_once_and_service_only_later() {
        let index = index_of(&ready_gate("a", None), None);
        let since = Instant::now();
        index.set_stale(&None, since);
        assert_eq!(readiness_by_consumer(&index), [Readiness::ViewStale; 2]);
        assert!(index.is_in_service(since) && !index.is_in_service(since + READY_WHILE_STALE));
        assert_eq!(index.retain(&None, &HashSet::new()), [key()]);
        index.set_fresh(&None, Instant::now());
        assert_eq!(readiness_by_consumer(&index), [Readiness::NotFound; 2]);
    }
}
