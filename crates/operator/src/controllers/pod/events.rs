//! The Events that tell a Pod's owner what it waits for, or why it will never be released.

use std::collections::{HashMap, HashSet};
use std::sync::Arc;
use std::time::Duration;

use k8s_openapi::api::core::v1::Pod;
use kube::runtime::watcher::Event;
use readygate_api::pod_gate::{self, Kind};
use tokio::time::Instant;

use super::gated_pod::GatedPod;
use crate::events::EventData;
use crate::index::Readiness;
use crate::name::NamespacedName;
use crate::operator::Operator;

/// A Pod gets this many Events at once, and then one in each `INTERVAL` for each gate.
const BURST: usize = 5;
const INTERVAL: Duration = Duration::from_mins(2);
/// The API server drops an Event after an hour by default, and a Pod may be held for longer.
const REPEAT: Duration = Duration::from_mins(30);

/// What a Pod's Events have said of each of its gates, and when.
#[derive(Default)]
pub struct Announcements {
    latest: HashMap<String, (String, Instant)>,
    count: usize,
}

impl Announcements {
    /// Says why `gate` holds the Pod, if that is due. Returns how soon to call again.
    pub fn announce(
        &mut self,
        pod: &GatedPod,
        gate: &str,
        readiness: Readiness,
        operator: &Operator,
    ) -> Option<Duration> {
        let why = match readiness {
            Readiness::Ready | Readiness::Pending | Readiness::NoLeader | Readiness::ViewStale => return None,
            Readiness::NotFound if !is_ours(pod, gate, operator) => return None,
            Readiness::NotFound => pod_gate::NOT_FOUND.to_owned(),
            Readiness::OtherRevision => pod_gate::other_revision(pod.gates.revision.as_deref()?),
            Readiness::Waiting | Readiness::Blind | Readiness::Failed => {
                operator.index.why_closed(&pod.gate_name(gate))?.to_string()
            }
        };
        let delay = self.delay(gate, &why, Instant::now());
        if !delay.is_zero() {
            return Some(delay);
        }
        record(pod, EventData::new(false, "WaitingForGate", &waiting_for(gate, &why)), operator);
        self.note(gate, why, Instant::now());
        Some(REPEAT)
    }

    fn delay(&self, gate: &str, why: &str, now: Instant) -> Duration {
        match self.latest.get(gate) {
            Some((said, at)) if said == why => (*at + REPEAT).saturating_duration_since(now),
            Some((_, at)) if self.count >= BURST => (*at + INTERVAL).saturating_duration_since(now),
            _ => Duration::ZERO,
        }
    }

    fn note(&mut self, gate: &str, why: String, now: Instant) {
        self.latest.insert(gate.to_owned(), (why, now));
        self.count += 1;
    }
}

/// For `inspect` on the watch of unscheduled Pods, which nearly every Pod passes through. It is no part of the
/// reconcile, since the scheduler may have taken the Pod out of the store by then.
pub fn warn_of_mistakes(operator: Arc<Operator>) -> impl FnMut(&Event<GatedPod>) {
    let (mut warned, mut before_list) = (HashSet::new(), HashSet::new());
    move |event| match event {
        Event::Init => before_list.extend(warned.drain()),
        Event::InitDone => before_list.clear(),
        Event::Delete(pod) => drop(warned.remove(pod.uid())),
        Event::InitApply(pod) | Event::Apply(pod) => {
            let mistakes = mistakes(pod, &operator);
            if !mistakes.is_empty() && warned.insert(pod.uid().to_owned()) && !before_list.contains(pod.uid()) {
                mistakes.into_iter().for_each(|mistake| record(pod, mistake, &operator));
            }
        }
    }
}

fn mistakes(pod: &GatedPod, operator: &Operator) -> Vec<EventData> {
    let mistake = |kind: Kind, gate: &str| {
        let never_released = |why: &str| Some(EventData::new(true, "CannotRelease", &waiting_for(gate, why)));
        if kind == Kind::Readiness && pod.gates.is_of_job {
            Some(EventData::new(true, "JobNotHeld", &pod_gate::job_is_not_held(gate)))
        } else if !operator.releases(kind) {
            never_released(&format!("cannot release this Pod while the operator runs without {}", kind.flag()))
        } else if kind == Kind::Readiness && !pod.gates.has_label {
            never_released(pod_gate::NO_LABEL)
        } else {
            None
        }
    };
    let gates = [Kind::Scheduling, Kind::Readiness].map(|kind| pod.gates.names(kind).iter().map(move |it| (kind, it)));
    let ours = gates.into_iter().flatten().filter(|(_, gate)| is_ours(pod, gate, operator));
    ours.filter_map(|(kind, gate)| mistake(kind, gate)).take(BURST).collect()
}

/// A gate that a shard cannot see may be another's.
fn is_ours(pod: &GatedPod, gate: &str, operator: &Operator) -> bool {
    operator.gate_selector.is_none() || operator.index.summary(&pod.gate_name(gate)).is_some()
}

fn waiting_for(gate: &str, why: &str) -> String {
    format!("waiting for the ReadinessGate {gate}, which {why}")
}

fn record(pod: &GatedPod, event: EventData, operator: &Operator) {
    operator.events.record::<Pod>(&NamespacedName::of(pod), pod.uid(), event);
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_changing_cause_is_told_at_once_and_later_at_intervals_and_a_lasting_one_before_it_expires() {
        let (mut announcements, now) = (Announcements::default(), Instant::now());
        for cause in 0..BURST {
            assert_eq!(announcements.delay("db", &cause.to_string(), now), Duration::ZERO);
            announcements.note("db", cause.to_string(), now);
            assert_eq!(announcements.delay("db", &cause.to_string(), now), REPEAT);
        }
        assert_eq!(announcements.delay("db", "new", now), INTERVAL);
        assert_eq!(announcements.delay("db", "new", now + INTERVAL), Duration::ZERO);
        assert_eq!(announcements.delay("other", "new", now), Duration::ZERO);
    }
}
