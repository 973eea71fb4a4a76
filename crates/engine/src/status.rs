//! Turns a gate's snapshots into its status.

use std::sync::Arc;
use std::time::Duration;

use jiff::Timestamp;
use readygate_api::{
    Blocker, GoDuration, LastReady, MAX_EARLIER_REVISIONS, ReadinessGate, ReadinessGateStatus, Reason, SlowObject,
    StageStatus, State, TargetStatus, time,
};

use crate::evaluation::Evaluation;
use crate::history::HistoryRecorder;
use crate::object::ObjectState;
use crate::placeholder::reason_of;
use crate::plan::Plan;
use crate::snapshot::{Opening, Snapshot};

/// One generation of a stored gate, being evaluated. Dropping it stops that.
pub struct GateEvaluation {
    evaluation: Evaluation,
    revision: Option<String>,
    /// The last status returned, or the stored one.
    status: Arc<ReadinessGateStatus>,
    history: HistoryRecorder,
    has_answered: bool,
}

impl GateEvaluation {
    pub(crate) fn new(gate: ReadinessGate, start: impl FnOnce(Plan) -> Evaluation) -> Self {
        Self {
            evaluation: start(Plan::from_gate(&gate)),
            revision: gate.spec.revision,
            // A clone lacks the spare capacity that decoding left, which would be half of its size.
            status: Arc::new(ReadinessGateStatus { operator_lease: None, ..gate.status.clone().unwrap_or_default() }),
            history: HistoryRecorder::default(),
            has_answered: false,
        }
    }

    /// The next status that differs from the last one returned. The first may equal the stored one, and so says that
    /// it has been checked again. `operatorLease` is left for the caller to set.
    ///
    /// Cancel-safe. The evaluation makes progress only while this is polled.
    pub async fn next(&mut self) -> Arc<ReadinessGateStatus> {
        if self.evaluation.is_latched() && !self.has_answered {
            self.has_answered = true;
            return self.status.clone();
        }
        loop {
            let snapshot = self.evaluation.next().await;
            let (plan, now) = (self.evaluation.plan(), Timestamp::now());
            // A later stage waits for the earlier ones, so it is not blamed for their time.
            let same_stage = |a: &ObjectState, b: &ObjectState| plan.stage_of(a.target) == plan.stage_of(b.target);
            let in_stage = snapshot.blockers.chunk_by(same_stage).next().map_or(0, <[_]>::len);
            // An inner gate, or any other object, can give the same reason in its own status.
            let is_refusal = |it: &&ObjectState| reason_of(&it.judgement) == Some(Reason::AccountForbidden);
            let mut refusals = snapshot.blockers.iter().filter(is_refusal).cloned().map(blocker);
            let has_lost_a_right = refusals.any(|refusal| !self.status.blockers.contains(&refusal));
            let mut status = render(plan, self.revision.clone(), &self.status, snapshot, now);
            self.history.record(&self.status, &mut status, in_stage, has_lost_a_right, now);
            if status != *self.status || !self.has_answered {
                self.has_answered = true;
                self.status = Arc::new(status);
                return self.status.clone();
            }
        }
    }
}

pub(crate) fn render(
    plan: &Plan,
    revision: Option<String>,
    previous: &ReadinessGateStatus,
    snapshot: Snapshot,
    now: Timestamp,
) -> ReadinessGateStatus {
    let generation = plan.gate.as_ref().map_or(0, |gate| gate.generation);
    let current = Some(previous).filter(|previous| previous.observed_generation == generation);
    let state = snapshot.outcome.state();
    let has_just_opened = state == State::Ready && current.and_then(ReadinessGateStatus::state) != Some(State::Ready);

    let stages = snapshot.stages.iter().enumerate().map(|(index, name)| {
        let stored = current.and_then(|current| current.stages.get(index)?.ready_at.clone());
        let ready_at = (index < snapshot.stages_ready).then(|| stored.unwrap_or(time(now)));
        StageStatus { name: name.clone(), ready_at }
    });
    let targets = plan.targets.iter().zip(snapshot.targets).map(|(target, counts)| TargetStatus {
        kind: target.kinds.first().map(|kind| kind.shown().1.to_owned()).unwrap_or_default(),
        name: target.objects.name().map(str::to_owned),
        stage: plan.stages.get(target.stage).cloned(),
        matched: counts.matched,
        ready: counts.ready,
        failed: counts.failed,
        finished: counts.finished,
        finished_members: counts.finished_members,
    });
    let mut status = ReadinessGateStatus {
        observed_generation: generation,
        waiting_since: snapshot.waiting_since.map(time),
        operator_lease: None,
        conditions: previous.conditions.clone(),
        summary: Some(format!("{}/{}", snapshot.ready, snapshot.expected)),
        stage: snapshot.stages.get(snapshot.stages_ready).cloned(),
        stages: stages.collect(),
        last_ready: match has_just_opened {
            true => Some(last_ready(revision.clone(), previous, snapshot.opening, now)),
            false => previous.last_ready.clone(),
        },
        observed_revision: revision,
        targets: targets.collect(),
        blockers: snapshot.blockers.into_iter().map(blocker).collect(),
        blockers_omitted: snapshot.blockers_omitted,
        history: Vec::new(),
    };
    status.set_state(state, snapshot.reason, &snapshot.message, generation, now);
    status
}

fn last_ready(
    revision: Option<String>,
    previous: &ReadinessGateStatus,
    opening: Option<Opening>,
    now: Timestamp,
) -> LastReady {
    let slow = |object: &ObjectState| SlowObject {
        kind: object.id.kind().to_owned(),
        namespace: object.id.namespace().map(str::to_owned),
        name: plain(object.id.name().unwrap_or_default()),
        duration: rounded(object.ready_after.unwrap_or_default()),
    };
    let earlier = previous.ready_revisions().filter(|earlier| Some(*earlier) != revision.as_ref());
    LastReady {
        earlier_revisions: earlier.take(MAX_EARLIER_REVISIONS).cloned().collect(),
        revision,
        time: time(now),
        duration: opening.as_ref().map(|opening| rounded(opening.duration)),
        slowest: opening.iter().flat_map(|opening| &opening.slowest).map(slow).collect(),
    }
}

/// An inventory can give a member any name, and so can RBAC give a role.
fn plain(name: &str) -> String {
    const MAX_BYTES: usize = 512;
    readygate_health::one_line(name, MAX_BYTES)
}

/// To the second, or below ten seconds to the millisecond.
fn rounded(duration: Duration) -> GoDuration {
    match duration.as_secs() {
        0..10 => Duration::from_millis(duration.as_millis() as u64).into(),
        seconds => Duration::from_secs(seconds).into(),
    }
}

fn blocker(ObjectState { id, judgement, via, .. }: ObjectState) -> Blocker {
    Blocker {
        api_version: id.api_version().to_owned(),
        kind: id.kind().to_owned(),
        namespace: id.namespace().map(str::to_owned),
        name: id.name().map(plain),
        verdict: judgement.verdict.to_string(),
        reason: judgement.reason.to_string(),
        message: judgement.message.clone(),
        via: via.path().iter().map(|parent| plain(&parent.to_string())).collect(),
    }
}
