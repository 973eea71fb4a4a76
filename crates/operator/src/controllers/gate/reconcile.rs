//! Brings a gate's stored status in line with the engine's. This is the only place that writes it.

use std::collections::HashSet;
use std::sync::Arc;

use kube::Api;
use kube::api::{Patch, PatchParams};
use kube::runtime::controller::Action;
use readygate_api::State;
use readygate_cluster::ApiError;
use serde_json::json;
use tokio::sync::watch;
use tokio::time::Instant;
use tracing::{debug, instrument};

use super::evaluation::Evaluator;
use super::state::GateState;
use super::status_writer::{NextRequest, StatusPatch};
use crate::controllers::store::States;
use crate::name::{NamespacedName, Scope};
use crate::observed_gate::ObservedGate;
use crate::operator::Operator;
use crate::term::Term;

pub struct Context {
    pub operator: Arc<Operator>,
    pub term: Term,
    pub evaluator: Evaluator,
    /// None until a gate's first reconcile.
    pub states: Arc<States<Option<GateState>>>,
    /// The scopes whose first list of gates is still under way.
    pub unlisted: watch::Receiver<HashSet<Scope>>,
}

#[instrument(level = "debug", skip_all, fields(gate = %NamespacedName::of(&*gate), generation = gate.generation()))]
pub async fn reconcile(gate: Arc<ObservedGate>, context: Arc<Context>) -> Result<Action, ApiError> {
    // The engine asks which gates this operator manages, and that is known only once they are listed.
    context.unlisted.clone().wait_for(HashSet::is_empty).await.ok();

    let Some(tracked) = context.states.get(&*gate) else { return Ok(Action::await_change()) };
    let mut state = tracked.state.lock().await;
    let state = state.get_or_insert_with(|| GateState::new(&gate, tracked.lists, &context.evaluator));
    state.observe(&gate, tracked.lists, &context.evaluator);
    if state.evaluation.has_changed() {
        state.take_latest();
    }

    if let Some(_permit) = state.permit_for_request(&context.evaluator) {
        // Drop the request if the gate is deleted or gets another generation, whose reconcile waits for this one.
        let generations = [gate.generation(), state.generation];
        tokio::select! {
            outcome = sync_status(state, &context) => outcome?,
            () = context.states.outdated(&*gate, &generations) => {}
        }
    }

    state.send_events(&context.operator.events);
    Ok(state.next_action())
}

pub fn error_policy(gate: Arc<ObservedGate>, error: &ApiError, context: Arc<Context>) -> Action {
    let action = context.states.with_state(&*gate, |state| {
        let state = state.as_mut()?;
        state.on_failure(error);
        Some(Action::requeue(state.retry.wait(Instant::now()).unwrap_or_default()))
    });
    action.flatten().unwrap_or_else(Action::await_change)
}

/// Makes one request: a read if what is stored is not known, and otherwise the write.
async fn sync_status(state: &mut GateState, context: &Context) -> Result<(), ApiError> {
    // Boxed, so that the thousands of reconciles that follow a list stay small.
    match state.writer.next_request() {
        NextRequest::Read => Box::pin(read(state, context)).await,
        _ => Box::pin(write(state, context)).await,
    }
}

async fn read(state: &mut GateState, context: &Context) -> Result<(), ApiError> {
    debug!("reading the gate, since what is stored is not known");
    let gates = context.operator.client.namespaced::<ObservedGate>(&state.name.namespace);
    state.on_read(&gates.get(&state.name.name).await?, &context.evaluator);
    Ok(())
}

async fn write(state: &mut GateState, context: &Context) -> Result<(), ApiError> {
    // Asked only now, so that neither a queue nor a retry can publish a Ready that the engine has since withdrawn.
    let Some(patch) = state.prepare_patch() else { return Ok(()) };
    if !context.term.is_running(Instant::now()) {
        state.retry.pause(Instant::now());
        return Ok(());
    }
    let (sent, opens) = (patch.fingerprint, patch.status.state() == Some(State::Ready));
    let gates = context.operator.client.namespaced::<ObservedGate>(&state.name.namespace);
    debug!(resource_version = patch.version, "writing the status");
    let outcome = tokio::select! {
        biased;
        // The next write has the same resourceVersion, so the server takes at most one of the two.
        () = state.evaluation.wait_until(|latest| latest.state() != Some(State::Ready)), if opens => {
            debug!("cancelled the write of a Ready that the engine has withdrawn");
            return Ok(());
        }
        outcome = patch_status(&gates, &state.name.name, patch) => outcome.map_err(ApiError::from),
    };
    context.operator.counters.count_write(outcome.as_ref().err());
    state.on_written(&outcome?, sent, &context.evaluator);
    Ok(())
}

/// Replaces the whole status, if the gate is still at the patch's resourceVersion. A version belongs to one UID and
/// one generation, so a status cannot land on a spec that it is not about.
async fn patch_status(gates: &Api<ObservedGate>, name: &str, patch: StatusPatch) -> kube::Result<ObservedGate> {
    let operations = serde_json::from_value(json!([
        {"op": "replace", "path": "/metadata/resourceVersion", "value": patch.version},
        {"op": "add", "path": "/status", "value": patch.status},
    ]));
    let patch = Patch::<()>::Json(operations.map_err(kube::Error::SerdeError)?);
    gates.patch_status(name, &PatchParams::default(), &patch).await
}
