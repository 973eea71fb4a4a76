//! What comes out of the engine. A gate's status, the terminal, JSON and reports are all made from it.

use std::collections::BTreeMap;
use std::sync::Arc;
use std::time::Duration;

use jiff::Timestamp;
use readygate_api::{Finished, FinishedMember, Hazard, LastReady, ReadinessGateStatus, Reason};

use crate::machine::{GateMachine, Outcome, Summary};
use crate::object::{ObjectId, ObjectState};
use crate::placeholder::ReadError;

#[derive(Clone, Debug)]
pub struct Snapshot {
    pub outcome: Outcome,
    pub reason: Reason,
    /// For people. Nothing in it ticks, so an unchanged gate has an equal message.
    pub message: String,
    pub ready: u32,
    pub expected: u32,
    /// Every stage in order, and how many of them are ready.
    pub stages: Vec<String>,
    pub stages_ready: usize,
    /// When the deadline's clock started. `None` while it is open.
    pub waiting_since: Option<Timestamp>,
    /// In the order of the plan. Only kept for a gate.
    pub targets: Vec<TargetCounts>,
    /// Earliest stage first, then worst first.
    pub blockers: Vec<ObjectState>,
    pub blockers_omitted: u32,
    /// Every object, by target. Only `Evaluation::conclude` fills it, and only on request.
    pub objects: Vec<ObjectState>,
    /// Deep members in other clusters, which are not looked for.
    pub elsewhere: u32,
    /// What parents call other clusters, and whether members were followed there.
    pub destinations: BTreeMap<String, bool>,
    /// The targets that pass because their kind is not served.
    pub kinds_missing: Vec<ObjectId>,
    /// Every target has been read or refused at least once.
    pub is_synced: bool,
    /// A workload was seen crashing, and has yet to stay ready for long enough.
    pub is_in_crash_loop: bool,
    /// The gravest read that is failing now.
    pub read_error: Option<ReadError>,
    /// The gates among the targets. Only kept for a user's wait.
    pub gates: Vec<Arc<InnerGate>>,
    pub notices: Vec<Notice>,
    /// Why a user's wait is `Invalid`, if its arguments are at fault.
    pub misuse: Option<Misuse>,
    /// Set in the snapshot with which it opens.
    pub opening: Option<Opening>,
}

impl Snapshot {
    /// With the state machine's part filled in.
    pub(crate) fn new(outcome: Outcome, summary: &Summary, machine: &GateMachine) -> Self {
        Self {
            outcome,
            reason: Reason::Syncing,
            message: String::new(),
            ready: summary.ready,
            expected: summary.expected,
            stages: Vec::new(),
            stages_ready: machine.stages_ready,
            waiting_since: machine.waiting_since,
            targets: Vec::new(),
            blockers: Vec::new(),
            blockers_omitted: 0,
            objects: Vec::new(),
            elsewhere: 0,
            destinations: BTreeMap::new(),
            kinds_missing: Vec::new(),
            is_synced: false,
            is_in_crash_loop: false,
            read_error: None,
            gates: Vec::new(),
            notices: Vec::new(),
            misuse: None,
            opening: None,
        }
    }
}

/// A deep target's counts include its members.
#[derive(Clone, Debug, Default)]
pub struct TargetCounts {
    pub matched: u32,
    pub ready: u32,
    pub failed: u32,
    pub finished: Option<Finished>,
    pub finished_members: Vec<FinishedMember>,
}

#[derive(Clone, Debug)]
pub struct Opening {
    pub duration: Duration,
    /// The last objects to turn ready, latest first. One that was ready from the start is not among them.
    pub slowest: Vec<ObjectState>,
}

/// What a gate's status says of its own targets.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct InnerGate {
    pub namespace: String,
    pub name: String,
    pub created: Option<Timestamp>,
    /// Its status as it is stored, which may be about an earlier spec or have no operator behind it.
    pub stored: Option<Arc<ReadinessGateStatus>>,
    /// Ready and expected objects.
    pub counts: Option<(u32, u32)>,
    pub hazards: Vec<Hazard>,
    // The rest is left empty while it is Ready.
    /// The reason of its Ready condition.
    pub reason: String,
    /// Each stage, and whether it is ready.
    pub stages: Vec<(String, bool)>,
    pub last_ready: Option<LastReady>,
    pub blockers: Vec<ObjectState>,
    pub blockers_omitted: u32,
}

/// Something that a user should know, though it changes no outcome.
#[derive(Clone, Debug, PartialEq)]
pub enum Notice {
    /// The exception with this index in the plan applies to nothing.
    UnusedException(usize),
    /// A gate's Ready is trusted although this Lease may not be read.
    LeaseForbidden(String),
    /// The gate has failed, but no operator stands behind it, as the text explains.
    FailureMayBeStale(ObjectId, String),
    /// This resource may not be listed, so members of it were not checked.
    MembersNotRead(String),
    // The rest are found only by `Evaluation::conclude`.
    /// The cluster's HealthRules may not be read, so a gate may judge the same objects differently.
    HealthRulesForbidden,
    /// They are ready only because they exist.
    NothingToWaitFor(Vec<ObjectId>),
    /// They have things beneath them, and their targets are not deep.
    NotDeep(Vec<ObjectId>),
    /// These kinds of a pooled target have no match.
    NoMatchOfKind(Vec<String>),
    /// They were to be deleted, and were never seen.
    NeverSeen(Vec<ObjectId>),
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Misuse {
    /// The exceptions leave nothing to wait for.
    AllSkipped,
    /// The exception with this index would judge one match of a selector unlike the others.
    ExceptionNamesMatch(usize),
    /// A revision is wanted, and no object is held to it.
    RevisionUnchecked,
    /// The exception at this index would demand more, and matches no object but a near namesake, which is named.
    ExceptionMisspelt(usize, String),
    KindNotServed(String),
}

impl InnerGate {
    pub(crate) fn without_status(&self) -> Self {
        let Self { namespace, name, created, stored, hazards, .. } = self.clone();
        Self { namespace, name, created, stored, hazards, ..Self::default() }
    }
}
