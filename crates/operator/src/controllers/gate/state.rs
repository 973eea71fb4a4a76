//! What the controller remembers about one gate between reconciles, and what it makes of each answer.

use jiff::Timestamp;
use kube::runtime::controller::Action;
use readygate_api::{ReadinessGate, ReadinessGateStatus, State};
use readygate_cluster::ApiError;
use tokio::time::Instant;
use tracing::{debug, info, warn};

use super::evaluation::{EvaluationHandle, Evaluator};
use super::event_limiter::EventLimiter;
use super::retry::RetryPolicy;
use super::start_backoff::StartBackoff;
use super::status_writer::{NextRequest, StatusPatch, StatusWriter};
use super::write_queue::WriteQueue;
use crate::counters::{Counters, state_name};
use crate::events::Events;
use crate::name::NamespacedName;
use crate::observed_gate::{Fingerprint, ObservedGate};
use crate::write_limiter::WritePermit;

pub struct GateState {
    pub name: NamespacedName,
    uid: String,
    /// The generation that is being evaluated. After a read it can be ahead of the store.
    pub generation: i64,
    /// Of the spec that is being evaluated. After a restore of etcd, a generation can come again with another spec.
    spec_hash: Fingerprint,
    pub evaluation: EvaluationHandle,
    start_backoff: StartBackoff,
    pub writer: StatusWriter,
    queue: WriteQueue,
    pub retry: RetryPolicy,
    events: EventLimiter,
    /// The resourceVersion that was last seen in the store, and the informer's count of lists then.
    observed: (String, u64),
    /// Whether a list has shown another version than the one that we took to be stored, and no read has followed.
    is_list_unexplained: bool,
    /// Whether a request has failed while Ready or Failed was desired. The outage may have hidden a change from the engine.
    is_result_suspect: bool,
    /// When the wait began that the next stored Ready ends.
    waiting_since: Option<Timestamp>,
}

impl GateState {
    pub fn new(gate: &ObservedGate, lists: u64, evaluator: &Evaluator) -> Self {
        let (status, now) = (gate.status(), Instant::now());
        let mut events = EventLimiter::new(status.as_ref(), now);
        events.set_hazards(gate.digest.hazards.clone());
        Self {
            name: NamespacedName::of(gate),
            uid: gate.uid().to_owned(),
            generation: gate.generation(),
            spec_hash: gate.spec_hash(),
            writer: StatusWriter::new(gate.stored.clone()),
            queue: WriteQueue::default(),
            retry: RetryPolicy::default(),
            events,
            observed: (gate.version().to_owned(), lists),
            is_list_unexplained: false,
            is_result_suspect: false,
            waiting_since: wait_began(gate),
            evaluation: evaluator.start(gate, status, now),
            start_backoff: StartBackoff::new(now),
        }
    }

    /// Takes the gate as the store has it, which may be behind our own requests.
    pub fn observe(&mut self, gate: &ObservedGate, lists: u64, evaluator: &Evaluator) {
        let is_relisted = lists != self.observed.1;
        if gate.version() == self.observed.0 && !is_relisted {
            return;
        }
        self.observed = (gate.version().to_owned(), lists);
        self.events.set_hazards(gate.digest.hazards.clone());
        if gate.generation() > self.generation {
            self.restart(gate, gate.status(), evaluator);
        } else if is_relisted && gate.version() != self.writer.stored_version() {
            // In a list, an earlier write of ours is no late echo: etcd may have been restored to it.
            self.is_list_unexplained = true;
            self.writer.invalidate();
        } else if gate.generation() < self.generation || gate.spec_hash() != self.spec_hash {
            self.writer.invalidate();
        } else {
            self.writer.observe(gate.stored.clone());
        }
    }

    /// Makes the engine's latest status the desired one, and returns it. None before its first.
    pub fn take_latest(&mut self) -> Option<ReadinessGateStatus> {
        let latest = self.evaluation.latest()?;
        if latest.state() != self.writer.desired_state() {
            self.is_result_suspect = false;
            self.retry.end_wait();
        }
        self.writer.set_desired(latest.clone());
        Some(latest)
    }

    /// Some if the status needs a read or a write, no failure holds that back, and the gate's turn has come.
    pub fn permit_for_request(&mut self, evaluator: &Evaluator) -> Option<WritePermit> {
        if self.writer.next_request() == NextRequest::Nothing || self.retry.wait(Instant::now()).is_some() {
            self.queue = WriteQueue::default();
            return None;
        }
        self.queue.permit(&self.name, self.writer.is_low_priority(), evaluator)
    }

    /// None if the engine's latest status is the stored one.
    pub fn prepare_patch(&mut self) -> Option<StatusPatch> {
        let latest = self.take_latest()?;
        (self.writer.next_request() == NextRequest::Write).then(|| self.writer.patch_for(latest))
    }

    pub fn on_written(&mut self, gate: &ObservedGate, sent: Fingerprint, evaluator: &Evaluator) {
        let latest = self.take_latest().unwrap_or_default();
        self.writer.wrote(sent, gate.stored.clone(), latest);
        self.on_stored(gate, &evaluator.operator.counters);
    }

    pub fn on_read(&mut self, gate: &ObservedGate, evaluator: &Evaluator) {
        let latest = self.take_latest().unwrap_or_default();
        if gate.uid() != self.uid {
            // Another gate has taken the name. The informer will say so, and drop this state.
            return self.retry.pause(Instant::now());
        }
        let follows_list = std::mem::take(&mut self.is_list_unexplained);
        if is_older(gate.version(), self.writer.stored_version()) {
            return self.start_from_restored(gate, evaluator);
        }
        if gate.generation() != self.generation {
            return self.restart(gate, gate.status(), evaluator);
        }
        if gate.spec_hash() != self.spec_hash {
            return self.start_from_restored(gate, evaluator);
        }

        let is_unexpected = self.writer.read(gate.stored.clone(), latest.clone());
        let is_state_wrong = gate.current_status().and_then(|status| status.state()) != self.writer.desired_state();
        if self.writer.next_request() == NextRequest::Nothing {
            if self.writer.desired_state().is_some() {
                self.on_stored(gate, &evaluator.operator.counters);
            }
        } else if is_state_wrong && is_unexpected && follows_list && latest.state() == Some(State::Ready) {
            // A restore leaves no older version to see if the gate has been written to since.
            self.start_from_restored(gate, evaluator);
        } else if is_state_wrong && self.is_result_suspect {
            self.reconfirm(gate, latest, evaluator);
        } else if is_unexpected {
            warn!(gate = %self.name, "found another status than the one last written, and will put it right; \
                if this repeats, check that no second operator follows this gate");
            self.retry.overwritten(is_state_wrong, Instant::now());
        }
    }

    /// After a failed request, what is stored is not known. So a conflict, too, is followed by a read.
    pub fn on_failure(&mut self, error: &ApiError) {
        self.take_latest();
        self.writer.invalidate();
        let is_new_error = self.retry.failed(error, Instant::now());
        if is_new_error && !error.is_conflict_or_not_found() {
            warn!(gate = %self.name, %error, "cannot write the status; trying again");
        }
        if !error.is_conflict() && matches!(self.writer.desired_state(), Some(State::Ready | State::Failed)) {
            self.is_result_suspect = true;
        }
    }

    pub fn send_events(&mut self, events: &Events) {
        while let Some(event) = self.events.release(Instant::now()) {
            events.record::<ReadinessGate>(&self.name, &self.uid, event);
        }
    }

    /// Requeues the gate for a request or an Event that has to wait.
    pub fn next_action(&self) -> Action {
        let now = Instant::now();
        let has_request = self.writer.next_request() != NextRequest::Nothing && !self.queue.is_waiting();
        let request = has_request.then(|| self.retry.wait(now).unwrap_or_default());
        request.into_iter().chain(self.events.wait(now)).min().map_or_else(Action::await_change, Action::requeue)
    }

    /// Evaluates the gate afresh, going on from `status`, and forgets all that was meant for the last evaluation.
    fn restart(&mut self, gate: &ObservedGate, status: Option<ReadinessGateStatus>, evaluator: &Evaluator) {
        (self.generation, self.spec_hash) = (gate.generation(), gate.spec_hash());
        self.writer = StatusWriter::new(gate.stored.clone());
        self.waiting_since = wait_began(gate);
        self.is_list_unexplained = false;
        self.is_result_suspect = false;
        self.retry.end_wait();
        evaluator.operator.index.set_evaluated(&evaluator.term, &self.name, &self.uid, self.generation, None);
        let starts_at = self.start_backoff.next_start(self.evaluation.has_read_targets(), Instant::now());
        self.evaluation = evaluator.start(gate, status, starts_at);
    }

    /// Ready and Failed end other people's waits, so neither is simply retried: it takes fresh reads of the targets.
    fn reconfirm(&mut self, gate: &ObservedGate, unwritten: ReadinessGateStatus, evaluator: &Evaluator) {
        debug!("the write of Ready or Failed did not succeed, so the targets are read again");
        let mut status = gate.status();
        // The unwritten status may be the only record of a Job that its TTL has since removed.
        if let Some(current) = status.as_mut().filter(|status| status.observed_generation == self.generation) {
            current.targets = unwritten.targets;
        }
        self.restart(gate, status, evaluator);
    }

    /// A latch, a tolerance or a finished Job that the engine remembers belongs to a history that etcd no longer has.
    fn start_from_restored(&mut self, gate: &ObservedGate, evaluator: &Evaluator) {
        warn!(gate = %self.name, "the gate has gone back, as after a restore of etcd; going on from its stored status");
        let status = gate.status();
        self.events.set_announced(status.as_ref());
        self.restart(gate, status, evaluator);
    }

    /// A status of ours is now stored.
    fn on_stored(&mut self, gate: &ObservedGate, counters: &Counters) {
        self.retry.succeeded();
        self.is_result_suspect = false;
        let Some(status) = gate.current_status() else { return };
        if let Some(event) = self.events.on_stored(&status) {
            let (generation, state) = (self.generation, state_name(status.state()));
            info!(gate = %self.name, generation, state, reason = event.reason, detail = event.message, "gate changed");
        }
        if status.state() != Some(State::Ready) {
            self.waiting_since.get_or_insert_with(Timestamp::now);
        } else if let Some(since) = self.waiting_since.take() {
            counters.count_opening(Timestamp::now().duration_since(since));
        }
    }
}

/// The resourceVersions of a custom resource are etcd's revisions, so a consistent read goes back only in a restore.
fn is_older(version: &str, than: &str) -> bool {
    matches!((version.parse::<u64>(), than.parse::<u64>()), (Ok(version), Ok(than)) if version < than)
}

fn wait_began(gate: &ObservedGate) -> Option<Timestamp> {
    match gate.current_status() {
        Some(status) => status.waiting_since.map(|since| since.0),
        None => Some(Timestamp::now()),
    }
}
