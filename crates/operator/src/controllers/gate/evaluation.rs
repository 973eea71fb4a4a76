//! One task for each gate, which drives the engine and triggers a reconcile whenever it has a new status.

use std::sync::Arc;

use futures::channel::mpsc::UnboundedSender;
use jiff::Timestamp;
use kube::runtime::reflector::ObjectRef;
use readygate_api::{ReadinessGateStatus, Reason, State};
use readygate_engine::{GateEvaluation, HistoryRecorder};
use readygate_health::one_line;
use tokio::sync::watch;
use tokio::time::{Instant, sleep_until};
use tokio_util::task::AbortOnDropHandle;
use tracing::{Instrument, debug, debug_span};

use crate::counters::state_name;
use crate::name::NamespacedName;
use crate::observed_gate::ObservedGate;
use crate::operator::Operator;
use crate::term::Term;

const MAX_CAUSE_BYTES: usize = 512;

/// Starts the evaluations of one scope in one term.
#[derive(Clone)]
pub struct Evaluator {
    pub operator: Arc<Operator>,
    pub term: Term,
    pub triggers: UnboundedSender<ObjectRef<ObservedGate>>,
}

/// `None` until the engine's first status. It is shared with the engine, so a thousand gates need no second copy.
type Latest = Option<Arc<ReadinessGateStatus>>;

/// A handle to the task that evaluates one generation of one gate. The task ends when this is dropped.
pub struct EvaluationHandle {
    latest: watch::Receiver<Latest>,
    lease: Option<String>,
    _task: Option<AbortOnDropHandle<()>>,
}

impl Evaluator {
    /// Goes on from `status`, and reads nothing before `starts_at`.
    pub fn start(
        &self,
        gate: &ObservedGate,
        status: Option<ReadinessGateStatus>,
        starts_at: Instant,
    ) -> EvaluationHandle {
        let (name, generation) = (NamespacedName::of(gate), gate.generation());
        let span = debug_span!(parent: None, "evaluation", gate = %name, generation);
        let (sender, latest) = watch::channel(None);
        let task = Task { evaluator: self.clone(), name, uid: gate.uid().to_owned(), generation, latest: sender };
        let _entered = span.enter();
        let running = match gate.spec() {
            Ok(spec) => {
                let evaluation = Box::new(self.operator.engine.evaluate_gate(gate.with_parts(spec, status)));
                Some(AbortOnDropHandle::new(tokio::spawn(Box::new(task).run(evaluation, starts_at).in_current_span())))
            }
            Err(error) => {
                task.publish(invalid_spec(status, generation, &error.to_string(), Timestamp::now()).into());
                None
            }
        };
        EvaluationHandle { latest, lease: self.operator.lease.clone(), _task: running }
    }
}

impl EvaluationHandle {
    /// Whether there is a status that `latest` has not returned.
    pub fn has_changed(&self) -> bool {
        self.latest.borrow().has_changed()
    }

    /// The engine's latest status, or None before its first.
    pub fn latest(&mut self) -> Option<ReadinessGateStatus> {
        let status = self.latest.borrow_and_update().clone()?;
        Some(ReadinessGateStatus { operator_lease: self.lease.clone(), ..Arc::unwrap_or_clone(status) })
    }

    /// Whether the engine's latest status says more than that reads are under way.
    pub fn has_read_targets(&self) -> bool {
        self.latest.borrow().as_deref().is_some_and(|status| !status.is_transient())
    }

    pub async fn wait_until(&self, condition: impl Fn(&ReadinessGateStatus) -> bool) {
        self.latest.clone().wait_for(|latest| latest.as_deref().is_some_and(&condition)).await.ok();
    }
}

struct Task {
    evaluator: Evaluator,
    name: NamespacedName,
    uid: String,
    generation: i64,
    latest: watch::Sender<Latest>,
}

impl Task {
    /// An `async fn` keeps two copies of its arguments, so these are boxed.
    async fn run(self: Box<Self>, mut evaluation: Box<GateEvaluation>, starts_at: Instant) {
        // A timer that is already due would still cost a tick.
        if starts_at > Instant::now() {
            debug!("generations come faster than the targets can be read, so this one waits");
            sleep_until(starts_at).await;
        }
        loop {
            self.publish(evaluation.next().await);
        }
    }

    fn publish(&self, status: Arc<ReadinessGateStatus>) {
        let state = status.state();
        if let Some(ready) = status.condition("Ready") {
            debug!(state = state_name(state), reason = ready.reason, detail = ready.message, "evaluated");
        }
        // With no receiver, another evaluation has replaced this one.
        if self.latest.send(Some(status)).is_ok() {
            let Evaluator { operator, term, triggers } = &self.evaluator;
            operator.index.set_evaluated(term, &self.name, &self.uid, self.generation, state);
            triggers.unbounded_send(ObjectRef::new(&self.name.name).within(&self.name.namespace)).ok();
        }
    }
}

fn invalid_spec(
    previous: Option<ReadinessGateStatus>,
    generation: i64,
    cause: &str,
    now: Timestamp,
) -> ReadinessGateStatus {
    let previous = previous.unwrap_or_default();
    let ReadinessGateStatus { conditions, last_ready, .. } = previous.clone();
    let mut status = ReadinessGateStatus { conditions, last_ready, ..ReadinessGateStatus::default() };
    let message = format!(
        "this operator cannot read the spec: {}; correct it, or upgrade the operator to match the CRD",
        one_line(cause, MAX_CAUSE_BYTES)
    );
    status.set_state(State::Failed, Reason::InvalidSpec, &message, generation, now);
    HistoryRecorder::default().record(&previous, &mut status, 0, false, now);
    status
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_task_that_every_gate_has_stays_small() {
        fn size_of_task<Future>(_: fn(Box<Task>, Box<GateEvaluation>, Instant) -> Future) -> usize {
            size_of::<Future>()
        }
        let size = size_of_task(Task::run);
        assert!(size < 2048, "{size} bytes");
    }
}
