//! The Pod controller: releases a Pod once its gate is Ready, and until then says in its Events what it waits for.
//!
//! It runs once for each kind of Pod gate. Scheduling gates are found among the unscheduled Pods, and readiness gates
//! among those with the label. Only Pods that one of our gates holds are kept.

mod events;
mod gated_pod;
mod release;

use std::collections::HashMap;
use std::sync::Arc;
use std::time::Duration;

use futures::{FutureExt, Stream, StreamExt, future, stream};
use kube::runtime::controller::Action;
use kube::runtime::reflector::{ObjectRef, Store};
use kube::runtime::watcher::Event;
use readygate_api::pod_gate::{Kind, LABEL};
use readygate_cluster::ApiError;
use tokio::time::Instant;
use tracing::{debug, instrument, warn};

use self::events::Announcements;
use self::gated_pod::GatedPod;
use self::release::{GateReads, readiness, release};
use super::store::{self, States};
use crate::index::{GateIndex, Readiness};
use crate::informer;
use crate::last_error::LastError;
use crate::name::{NamespacedName, Scope};
use crate::operator::Operator;
use crate::term::Term;
use crate::throttle::Throttle;

const UNSCHEDULED: &str = "spec.nodeName=";
const SHORTEST_DELAY: Duration = Duration::from_millis(50);
const LONGEST_DELAY: Duration = Duration::from_secs(5);

struct Context {
    operator: Arc<Operator>,
    term: Term,
    kind: Kind,
    states: Arc<States<PodState>>,
    reads: GateReads,
}

#[derive(Default)]
struct PodState {
    attempts: Throttle,
    next_attempt: Option<Instant>,
    last_error: LastError,
    announcements: Announcements,
}

impl PodState {
    /// The delay gives the informer time to show the result of an attempt, and spaces out retries.
    fn requeue(&mut self, at_least: Duration) -> Action {
        let delay = self.attempts.next(LONGEST_DELAY).max(at_least).max(SHORTEST_DELAY);
        self.next_attempt = Some(Instant::now() + delay);
        Action::requeue(delay)
    }
}

pub async fn run(operator: Arc<Operator>, term: Term) {
    let mut controllers = Vec::new();
    for scope in &operator.scopes {
        // Unscheduled Pods are watched under either flag, to warn those that lack the other flag or the label.
        let unscheduled =
            watch(&operator, scope, None, Some(UNSCHEDULED)).inspect(events::warn_of_mistakes(operator.clone()));
        controllers.push(control(unscheduled, Kind::Scheduling, operator.clone(), term.clone()).boxed());
        if operator.pod_gates {
            let labelled = watch(&operator, scope, Some(&format!("{LABEL}=true")), None);
            controllers.push(control(labelled, Kind::Readiness, operator.clone(), term.clone()).boxed());
        }
    }
    future::select_all(controllers).await;
}

fn watch(
    operator: &Operator,
    scope: &Scope,
    labels: Option<&str>,
    fields: Option<&str>,
) -> stream::BoxStream<'static, Event<GatedPod>> {
    let updates = informer::list_watch::<GatedPod>(&operator.client, scope, labels, fields);
    informer::events(updates.inspect(informer::log_failures::<GatedPod>(scope))).boxed()
}

async fn control(
    events: impl Stream<Item = Event<GatedPod>> + Send + 'static,
    kind: Kind,
    operator: Arc<Operator>,
    term: Term,
) {
    if !operator.releases(kind) {
        return events.for_each(|_| future::ready(())).await;
    }
    let events = events.filter_map(move |event| future::ready(only_held(event, kind)));
    let states = Arc::<States<_>>::default();
    let controller = store::controller(events, states.clone());
    let affected = affected_by_gates(operator.index.clone(), kind, controller.store());
    controller
        .reconcile_on(affected)
        .run(reconcile, error_policy, Arc::new(Context { operator, term, kind, states, reads: GateReads::default() }))
        .for_each(|_| future::ready(()))
        .await;
}

#[instrument(level = "debug", skip_all, fields(pod = %NamespacedName::of(&*pod)))]
async fn reconcile(pod: Arc<GatedPod>, context: Arc<Context>) -> Result<Action, ApiError> {
    let Some(tracked) = context.states.get(&*pod) else { return Ok(Action::await_change()) };
    let (mut state, operator) = (tracked.state.lock().await, &context.operator);
    let names = pod.gates.names(context.kind);
    let gates: Vec<_> = names.iter().map(|gate| (gate, readiness(&operator.index, context.kind, &pod, gate))).collect();
    debug!(?gates, "checked the Pod's gates");
    let announce = |(gate, readiness): &(&String, _)| state.announcements.announce(&pod, gate, *readiness, operator);
    let next_event = gates.iter().filter_map(announce).min();
    if !gates.iter().any(|(_, readiness)| *readiness == Readiness::Ready) {
        return Ok(next_event.map_or_else(Action::await_change, Action::requeue));
    }
    if let Some(wait) = state.next_attempt.and_then(|next| next.checked_duration_since(Instant::now())) {
        return Ok(Action::requeue(wait));
    }
    let _permit = operator.write_limiter.acquire(&NamespacedName::of(&*pod).namespace).await;
    // While this waited its turn, the watch may have shown that an earlier attempt got through.
    if context.states.get(&*pod).is_none() {
        return Ok(Action::await_change());
    }
    Box::pin(release(&pod, &context)).await?;
    Ok(state.requeue(Duration::ZERO))
}

fn error_policy(pod: Arc<GatedPod>, error: &ApiError, context: Arc<Context>) -> Action {
    let action = context.states.with_state(&*pod, |state| {
        if !error.is_conflict_or_not_found() && state.last_error.replace(error.code()) {
            let what = match context.kind {
                Kind::Scheduling => "remove the Pod's scheduling gate",
                Kind::Readiness => "set the Pod's readiness gate",
            };
            warn!(pod = %NamespacedName::of(&*pod), %error, "cannot {what}; trying again");
        }
        state.requeue(error.retry_after())
    });
    action.unwrap_or_else(Action::await_change)
}

/// Keeps Pods that wait for none of our gates out of the store.
fn only_held(event: Event<GatedPod>, kind: Kind) -> Option<Event<GatedPod>> {
    match event {
        Event::InitApply(pod) if pod.gates.names(kind).is_empty() => None,
        Event::Apply(pod) if pod.gates.names(kind).is_empty() => Some(Event::Delete(pod)),
        event => Some(event),
    }
}

/// After each change in the index, the Pods with a gate that is Ready, or is closed for a new reason.
fn affected_by_gates(
    index: Arc<GateIndex>,
    kind: Kind,
    pods: Store<GatedPod>,
) -> impl Stream<Item = ObjectRef<GatedPod>> {
    let changes = stream::unfold(index.changes(), |mut changes| async move {
        changes.changed().await.ok()?;
        Some(((), changes))
    });
    let mut last_seen = HashMap::new();
    changes.flat_map(move |()| {
        let before = std::mem::take(&mut last_seen);
        let mut affected = Vec::new();
        for pod in pods.state() {
            let look = |gate: &String| (readiness(&index, kind, &pod, gate), index.why_closed(&pod.gate_name(gate)));
            let gates: Vec<_> = pod.gates.names(kind).iter().map(look).collect();
            let reference = ObjectRef::from_obj(&*pod);
            if gates.iter().any(|(it, _)| *it == Readiness::Ready) || before.get(&reference) != Some(&gates) {
                affected.push(reference.clone());
            }
            last_seen.insert(reference, gates);
        }
        stream::iter(affected)
    })
}
