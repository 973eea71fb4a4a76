//! What is taken from a gate's whole status when it arrives, since its blockers are not kept.

use std::sync::Arc;
use std::time::Duration;

use readygate_api::{Blocker, GoDuration, ReadinessGate, ReadinessGateStatus, hazards, pod_gate};

use crate::events::EventData;
use crate::name::NamespacedName;

const MAX_LABEL_LENGTH: usize = 128;

#[derive(Debug)]
pub struct Digest {
    /// With those that the status omits.
    pub blockers: usize,
    /// The kind and reason of a closed gate's first blocker. With no blocker, no kind and the gate's own reason.
    pub blocked_by: Option<[String; 2]>,
    /// How long the wait before its last opening took.
    pub time_to_ready: Option<Duration>,
    /// For the Events of the Pods that it holds.
    pub why_closed: Option<Arc<str>>,
    pub hazards: Vec<EventData>,
}

impl Digest {
    pub fn of(gate: &ReadinessGate) -> Self {
        let (name, stored) = (NamespacedName::of(gate), gate.status.as_ref());
        let current = stored.filter(|status| Some(status.observed_generation) == gate.metadata.generation);
        let warnings = hazards(gate).into_iter().map(|it| EventData::new(true, it.reason(), &it.to_string()));
        Self {
            blockers: current.map_or(0, |status| status.blockers.len() + status.blockers_omitted as usize),
            blocked_by: current.and_then(blocked_by),
            time_to_ready: stored.and_then(|status| status.last_ready.as_ref()?.duration).map(GoDuration::get),
            why_closed: current
                .and_then(|status| pod_gate::why_closed(&name.namespace, &name.name, status))
                .map(Arc::from),
            hazards: warnings.chain(current.and_then(|status| deadlock(&name, status))).collect(),
        }
    }
}

fn blocked_by(status: &ReadinessGateStatus) -> Option<[String; 2]> {
    let ready = status.condition("Ready").filter(|ready| ready.status != "True")?;
    let cause = status.blockers.first().map_or(["", &ready.reason], |first| [&first.kind, &first.reason]);
    // A gate's author chooses the kind, and these become labels of a metric.
    Some(cause.map(|text| text.chars().filter(char::is_ascii_alphanumeric).take(MAX_LABEL_LENGTH).collect()))
}

/// For a gate that waits for a Pod that it holds.
fn deadlock(gate: &NamespacedName, status: &ReadinessGateStatus) -> Option<EventData> {
    let Blocker { kind, name, .. } = pod_gate::deadlock(&gate.namespace, &gate.name, status)?;
    let message = format!(
        "this gate waits for the {kind} {}, which is held until this gate opens, so the two deadlock. Leave it out of \
         the targets, or have the Pod wait for another gate",
        name.as_deref()?
    );
    Some(EventData::new(true, "SelectsHeldPod", &message))
}
