//! One generation of a gate, and what its targets have been through since it began.

use std::collections::BTreeSet;
use std::time::{Duration, Instant};

use readygate_tests::{Entry, GateStatus, State, Value};

use crate::fault_run::crash_loop::CRASH_LOOP;
use crate::fault_run::objects::{Health, REMOVABLE_KIND, health_of};
use crate::fault_run::truth::{Assumption, Expected, Truth, plural};
use crate::fault_run::world::Shard;
use crate::json::{items, text};

/// No gate may open on evidence older than the time for which it may stay open without sight.
const OLDEST_EVIDENCE: Duration = Duration::from_secs(30);
/// The server stamps a write a moment before etcd stores it.
const STAMP_TO_STORE: Duration = Duration::from_secs(1);
/// A workload that was seen crashing must stay ready for 10 s. The write that shows the crash may have taken the rest.
const CRASH_FREE: Duration = Duration::from_secs(7);
/// The feature of a gate over an object that had to settle.
const SETTLING: &str = "settling";

/// Words in a spec, each for a feature that the run must put to the test. A Dial's HealthRule changes.
pub const FEATURES: [&str; 19] = [
    "ReadinessGate",
    "Release",
    "Service",
    CRASH_LOOP,
    "Job",
    "Dial",
    "Latch",
    "absent",
    "deep",
    "failOn",
    "matches",
    "minReady",
    "namespaceSelector",
    "rule",
    SETTLING,
    "stableFor",
    "stage",
    "tolerateFor",
    "whenKindMissing",
];

pub struct Gate {
    pub stored: Value,
    pub status: GateStatus,
    spec: String,
    /// Since when all its targets have been ready, if they are.
    together_since: Option<Instant>,
    has_been_together: bool,
    last_unproven_edit: Option<Instant>,
    /// The end of the last such time that lasted for `stableFor`, and until `settleFor` after an edit.
    stable_until: Option<Instant>,
    pub has_had_failure: bool,
    job: JobHistory,
    /// When a status last named a crash loop. Only kept where the operator is never killed or cut off.
    crash_named: Option<Instant>,
    /// Since when it has been open over a target that is not ready.
    pub overdue_since: Option<Instant>,
}

/// A gate names at most one Job.
#[derive(Default)]
struct JobHistory {
    last_uid: Value,
    /// How Jobs of that name have ended. The operator may have seen any of these, or none.
    endings: BTreeSet<Health>,
    /// How the last one ended, once the status has said so. From then on it must not be forgotten.
    recorded: Option<Health>,
}

impl Gate {
    /// `None` for a deletion.
    pub fn new(write: &Entry, truth: &Truth) -> Option<Self> {
        let stored = write.object.clone()?;
        let mut gate = Self {
            status: status_of(write),
            spec: stored["spec"].to_string(),
            stored,
            together_since: None,
            has_been_together: false,
            last_unproven_edit: None,
            stable_until: None,
            has_had_failure: false,
            job: JobHistory::default(),
            crash_named: None,
            overdue_since: None,
        };
        // A gate that comes back with a restore has its memory in its status.
        gate.job.endings.extend(gate.finished_job().map(|(_, ending)| ending));
        gate.follow(truth, write);
        Some(gate)
    }

    /// For a write that leaves the spec alone.
    pub fn store(&mut self, write: &Entry) {
        self.status = status_of(write);
        let names_crash = self.status.blockers().iter().any(|blocker| blocker["reason"] == CRASH_LOOP);
        if names_crash && self.status.generation() == self.generation() && Shard::of(self.namespace()) == Shard::Remote
        {
            self.crash_named = Some(write.not_before);
        }
        self.stored = write.object.clone().unwrap();
        let of_last_job = self.finished_job().filter(|(uid, _)| **uid == self.job.last_uid);
        self.job.recorded = of_last_job.map(|(_, ending)| ending).or(self.job.recorded);
    }

    /// Only to save time: it may say yes too often.
    pub fn depends_on(&self, write: &Entry) -> bool {
        let is_for = |target: &Value| target["deep"] == true || plural(text(&target["kind"])) == write.resource;
        let is_in_reach = self.namespace() == write.namespace || self.mentions("serviceAccountName");
        write.namespace.is_empty() || (is_in_reach && items(&self.stored["spec"]["targets"]).iter().any(is_for))
    }

    /// Takes in the targets as they are after `write`. A stretch gets the longest time that it can have lasted.
    pub fn follow(&mut self, truth: &Truth, write: &Entry) {
        if let Some(job) = self.job_name().and_then(|name| truth.stored("Job", self.namespace(), name)) {
            if self.job.last_uid != job["metadata"]["uid"] {
                self.job.last_uid = job["metadata"]["uid"].clone();
                self.job.recorded = None;
            }
            self.job.endings.extend(Some(health_of(job)).filter(|health| *health != Health::Unready));
        }
        self.stable_until = self.last_stable(write.at);
        self.last_unproven_edit = truth.last_unproven_edit(&self.stored);
        let possible = self.possible(truth, None);
        self.has_had_failure |= possible.iter().any(|expected| expected.has_failure);
        if possible.iter().any(|expected| expected.state == State::Ready) {
            self.together_since.get_or_insert(write.not_before);
            self.has_been_together = true;
        } else {
            self.together_since = None;
        }
    }

    pub fn objection_to_opening(&self, at: Instant) -> Option<&'static str> {
        match self.last_stable(at) {
            None if self.has_been_together => {
                Some("its targets were never ready together for as long as stableFor and settleFor ask")
            }
            None => Some("its targets were never ready together in this generation"),
            Some(then) if at - then > OLDEST_EVIDENCE => Some("its targets were last ready together too long ago"),
            Some(_) if self.crash_named.is_some_and(|named| at - named < CRASH_FREE) => {
                Some("it opened between two crashes of a workload that it had seen crashing")
            }
            Some(_) => None,
        }
    }

    /// What is wrong with its status, if nothing changes any more.
    pub fn objection_at_rest(&self, truth: &Truth) -> Option<String> {
        let possible = self.possible(truth, self.job.recorded);
        let is_met = |expected: &Expected| {
            self.claim() == Some((self.generation(), expected.state)) && self.named_blockers() == expected.blockers
        };
        let is_right = (self.is_latch() && self.is_open()) || possible.iter().any(is_met);
        let found = (self.claim(), self.named_blockers(), self.status.message());
        (!is_right).then(|| format!("should be {possible:?} at {}, but is {found:?}", self.generation()))
    }

    /// The generation that its status is about, and the state.
    pub fn claim(&self) -> Option<(i64, State)> {
        Some((self.status.generation(), self.status.try_state()?))
    }

    pub fn should_close(&self) -> bool {
        self.is_open() && !self.is_latch() && self.together_since.is_none()
    }

    pub fn generation(&self) -> i64 {
        self.stored["metadata"]["generation"].as_i64().unwrap()
    }

    pub fn namespace(&self) -> &str {
        text(&self.stored["metadata"]["namespace"])
    }

    pub fn is_plugin(&self) -> bool {
        self.stored["kind"] == "Note"
    }

    pub fn is_latch(&self) -> bool {
        self.stored["spec"]["mode"] == "Latch"
    }

    /// Whether a key or a value of its spec is `word`.
    pub fn mentions(&self, word: &str) -> bool {
        self.spec.contains(&format!("\"{word}\""))
    }

    pub fn features(&self) -> impl Iterator<Item = &'static str> {
        FEATURES.into_iter().filter(|feature| match *feature {
            SETTLING => self.last_unproven_edit.is_some(),
            word => self.mentions(word),
        })
    }

    /// The run writes durations in whole seconds.
    pub fn duration(&self, field: &str) -> Duration {
        Duration::from_secs(
            self.stored["spec"][field].as_str().map_or(0, |it| it.trim_end_matches('s').parse().unwrap()),
        )
    }

    pub fn could_have_opened(&self, at: Instant) -> bool {
        self.last_stable(at).is_some()
    }

    pub fn is_open(&self) -> bool {
        self.claim() == Some((self.generation(), State::Ready))
    }

    /// The last moment until `at` at which its targets had been ready together for `stableFor`, and had settled.
    fn last_stable(&self, at: Instant) -> Option<Instant> {
        let has_lasted = |since: Instant| at - since >= self.duration("stableFor");
        let has_settled = |edited: Instant| at + STAMP_TO_STORE >= edited + self.duration("settleFor");
        if self.together_since.is_some_and(has_lasted) && self.last_unproven_edit.is_none_or(has_settled) {
            Some(at)
        } else {
            self.stable_until
        }
    }

    fn possible(&self, truth: &Truth, known_ending: Option<Health>) -> Vec<Expected> {
        let endings: Vec<_> = match known_ending {
            Some(ending) => vec![Some(ending)],
            None => self.job.endings.iter().copied().map(Some).chain([None]).collect(),
        };
        let missing = if self.mentions(REMOVABLE_KIND) { truth.is_kind_missing() } else { &[false] };
        let with_ending =
            |removed_job| missing.iter().map(move |&is_kind_missing| Assumption { removed_job, is_kind_missing });
        endings.into_iter().flat_map(with_ending).map(|assumption| truth.expected(&self.stored, assumption)).collect()
    }

    fn job_name(&self) -> Option<&str> {
        items(&self.stored["spec"]["targets"]).iter().find(|target| target["kind"] == "Job")?["name"].as_str()
    }

    /// The UID and ending that the status of this generation records.
    fn finished_job(&self) -> Option<(&Value, Health)> {
        let finished = items(&self.status["targets"]).iter().find_map(|target| target.get("finished"))?;
        let ending = if finished["verdict"] == "Ready" { Health::Ready } else { Health::Failed };
        (self.status.generation() == self.generation()).then_some((&finished["uid"], ending))
    }

    fn named_blockers(&self) -> BTreeSet<String> {
        let id =
            |it: &Value| Some(format!("{}/{}/{}", text(&it["kind"]), text(&it["namespace"]), it["name"].as_str()?));
        self.status.blockers().iter().filter_map(id).collect()
    }
}

fn status_of(write: &Entry) -> GateStatus {
    let json = write.object.as_ref().map(|stored| stored["status"].clone()).unwrap_or_default();
    GateStatus { json, at: write.at, revision: write.revision }
}
