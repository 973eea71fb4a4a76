//! The gate controller. A gate is reconciled when it changes, and when its evaluation has a new status.

mod evaluation;
mod event_limiter;
mod reconcile;
mod retry;
mod start_backoff;
mod state;
mod status_writer;
mod write_queue;

use std::collections::HashSet;
use std::sync::Arc;

use futures::stream::BoxStream;
use futures::{FutureExt, StreamExt, future};
use kube::runtime::watcher::Event;
use readygate_cluster::{ApiError, WatchUpdate};
use tokio::sync::{mpsc, watch};

use self::evaluation::Evaluator;
use self::reconcile::{Context, error_policy, reconcile};
use super::store;
use crate::informer;
use crate::name::{NamespacedName, Scope};
use crate::observed_gate::ObservedGate;
use crate::operator::Operator;
use crate::term::Term;

type Updates = BoxStream<'static, WatchUpdate<ObservedGate>>;

/// Keeps the index of gates and, during a term, reconciles them. Returns the error if `--gate-selector` is refused.
pub async fn run(operator: Arc<Operator>, term: Option<Term>) -> Option<ApiError> {
    let (refusals, mut refused) = mpsc::channel(1);
    let unlisted = watch::Sender::new(operator.scopes.iter().cloned().collect::<HashSet<_>>());
    let scopes = operator.scopes.iter().map(|scope| {
        let updates =
            informer::list_watch::<ObservedGate>(&operator.client, scope, operator.gate_selector.as_deref(), None)
                .inspect(report_refused_selector(operator.gate_selector.is_some(), refusals.clone()))
                .inspect(informer::log_failures::<ObservedGate>(scope))
                .inspect(update_index(operator.clone(), scope.clone()))
                .inspect(mark_listed(scope.clone(), unlisted.clone()))
                .boxed();
        match &term {
            Some(term) => control(updates, operator.clone(), term.clone(), unlisted.subscribe()).boxed(),
            None => updates.for_each(|_| future::ready(())).boxed(),
        }
    });
    let scopes = future::select_all(scopes);
    tokio::select! {
        refusal = refused.recv() => refusal,
        _ = scopes => None,
    }
}

async fn control(updates: Updates, operator: Arc<Operator>, term: Term, unlisted: watch::Receiver<HashSet<Scope>>) {
    let (triggers, evaluated) = futures::channel::mpsc::unbounded();
    let states = Arc::<store::States<_>>::default();
    let evaluator = Evaluator { operator: operator.clone(), term: term.clone(), triggers };
    let context = Context { operator, term, evaluator, states: states.clone(), unlisted };
    store::controller(informer::events(updates), states)
        .reconcile_on(evaluated)
        .run(reconcile, error_policy, Arc::new(context))
        .for_each(|_| future::ready(()))
        .await;
}

fn update_index(operator: Arc<Operator>, scope: Scope) -> impl FnMut(&WatchUpdate<ObservedGate>) {
    let mut listed = HashSet::new();
    move |update| match update {
        WatchUpdate::Event(Event::Init) => listed.clear(),
        WatchUpdate::Event(Event::InitApply(gate)) => {
            listed.insert(NamespacedName::of(gate));
            operator.index.put(gate);
        }
        WatchUpdate::Event(Event::InitDone) => drop(operator.index.retain(&scope, &std::mem::take(&mut listed))),
        WatchUpdate::Event(Event::Apply(gate)) => operator.index.put(gate),
        WatchUpdate::Event(Event::Delete(gate)) => operator.index.remove(&NamespacedName::of(gate)),
        WatchUpdate::Fresh { as_of } => operator.index.set_fresh(&scope, *as_of),
        WatchUpdate::Stale { since, .. } => operator.index.set_stale(&scope, *since),
    }
}

/// A scope counts as listed once its first list has ended, well or badly.
fn mark_listed(scope: Scope, unlisted: watch::Sender<HashSet<Scope>>) -> impl FnMut(&WatchUpdate<ObservedGate>) {
    move |update| {
        if !matches!(update, WatchUpdate::Event(_)) {
            unlisted.send_if_modified(|scopes| scopes.remove(&scope));
        }
    }
}

fn report_refused_selector(
    has_selector: bool,
    refusals: mpsc::Sender<ApiError>,
) -> impl FnMut(&WatchUpdate<ObservedGate>) {
    move |update| {
        if let WatchUpdate::Stale { error, .. } = update
            && has_selector
            && error.code() == Some(400)
        {
            refusals.try_send(error.clone()).ok();
        }
    }
}
