//! Words for an outcome. They hold nothing that ticks, so that an unchanged gate renders to an equal status.

use std::collections::BTreeSet;
use std::fmt::Write;

use readygate_api::{GoDuration, MAX_BLOCKERS, Reason, State};
use readygate_health::{Verdict, one_line};

use crate::machine::{CRASH_FREE, CRASH_LOOP, Outcome};
use crate::object::{ObjectId, ObjectState};
use crate::placeholder::reason_of;
use crate::plan::Plan;
use crate::snapshot::{Notice, Snapshot};

/// An Event's note holds no more.
const MAX_MESSAGE: usize = 1024;
const BLOCKERS_IN_MESSAGE: usize = 3;
const MAX_BLOCKER_IN_MESSAGE: usize = 600;

/// The reason and message for a snapshot that has everything else.
pub(crate) fn explain(plan: &Plan, snapshot: &Snapshot) -> (Reason, String) {
    let (reason, mut message) = explain_outcome(plan, snapshot);
    // The message is all that a restart has to go on: the operator keeps no blockers.
    if snapshot.is_in_crash_loop && !message.contains(CRASH_LOOP) && snapshot.outcome.state() != State::Ready {
        let _ = write!(message, "; a workload was seen in {CRASH_LOOP}");
    }
    match snapshot.elsewhere {
        0 => {}
        1 => message.push_str("; 1 member is in another cluster and was not seen"),
        count => drop(write!(message, "; {count} members are in another cluster and were not seen")),
    }
    let unread = snapshot.notices.iter().filter_map(|notice| match notice {
        Notice::MembersNotRead(resource) => Some(resource.as_str()),
        _ => None,
    });
    let unread = Vec::from_iter(BTreeSet::from_iter(unread));
    if !unread.is_empty() {
        let _ = write!(message, "; not checked, since they may not be listed: {}", unread.join(", "));
    }
    let kinds: BTreeSet<_> = snapshot.kinds_missing.iter().map(ObjectId::kind).collect();
    if !kinds.is_empty() {
        let _ = write!(message, "; the cluster serves no kind {}", Vec::from_iter(kinds).join(" or "));
    }
    (reason, one_line(&message, MAX_MESSAGE))
}

fn explain_outcome(plan: &Plan, snapshot: &Snapshot) -> (Reason, String) {
    let (outcome, timings) = (snapshot.outcome, &plan.timings);
    let stage = snapshot.stages.get(snapshot.stages_ready);
    let deadline = GoDuration::from(timings.deadline.unwrap_or_default());
    let all = match snapshot.ready {
        ready if ready < snapshot.expected => {
            format!("{ready} of {} objects are ready, which is enough", snapshot.expected)
        }
        0 => "every target is optional, and none matches".to_owned(),
        1 => "the 1 object is ready".to_owned(),
        count => format!("all {count} objects are ready"),
    };
    let in_stage = stage.map(|stage| format!("stage {stage}: ")).unwrap_or_default();
    let placeholder_reason = |object: &ObjectState| reason_of(&object.judgement);
    let is_failed = |object: &ObjectState| object.judgement.verdict == Verdict::Failed;
    // A failed hook decides nothing, but says why its parent failed.
    let is_beneath_a_failure = |object: &ObjectState| {
        let mut failures = snapshot.blockers.iter().take(MAX_BLOCKERS).filter(|it| is_failed(it) && !it.is_provisional);
        failures.any(|failure| object.via.parent() == Some(&failure.id))
    };
    let (lead, relevant): (String, &dyn Fn(&ObjectState) -> bool) = match outcome {
        Outcome::Ready => return (Reason::TargetsReady, all),
        Outcome::Latched => {
            return (Reason::Latched, "all targets were ready; the gate stays open until its spec changes".into());
        }
        Outcome::Stabilizing if snapshot.is_in_crash_loop => {
            let time = GoDuration::from(CRASH_FREE);
            let message = format!("{all}, but a workload was seen in {CRASH_LOOP}, so it must stay ready for {time}");
            return (Reason::Stabilizing, message);
        }
        Outcome::Stabilizing => {
            return (
                Reason::Stabilizing,
                format!("{all}, and must stay so for {}", GoDuration::from(timings.stable_for)),
            );
        }
        Outcome::Confirming => return (Reason::Confirming, format!("{all}; reading them again before opening")),
        Outcome::Tolerating => {
            (format!("open for up to {} despite", GoDuration::from(timings.tolerate_for)), &|_| true)
        }
        Outcome::Waiting => (format!("{in_stage}waiting for"), &|_| true),
        Outcome::Unknown => ("cannot see".into(), &|object| {
            object.judgement.verdict == Verdict::Unknown && placeholder_reason(object).is_some()
        }),
        Outcome::TargetFailed => (format!("{in_stage}failed:"), &|object| {
            is_failed(object)
                && (!object.is_provisional || is_beneath_a_failure(object))
                && plan.stage_of(object.target) == snapshot.stages_ready
        }),
        Outcome::DeadlineExceeded if snapshot.blockers.is_empty() => {
            return (Reason::DeadlineExceeded, format!("not open within {}, though now {all}", deadline));
        }
        Outcome::DeadlineExceeded => (format!("not ready within {}; {in_stage}waiting for", deadline), &|_| true),
        Outcome::Invalid => {
            ("cannot open:".into(), &|object| is_failed(object) && placeholder_reason(object).is_some())
        }
    };
    let mut named: Vec<_> = snapshot.blockers.iter().filter(|object| relevant(object)).collect();
    if named.is_empty() {
        named.extend(&snapshot.blockers);
    }
    let first = named.first().and_then(|object| placeholder_reason(object));
    let reason = match outcome {
        Outcome::Tolerating => Reason::Tolerating,
        Outcome::TargetFailed => Reason::TargetFailed,
        Outcome::DeadlineExceeded => Reason::DeadlineExceeded,
        Outcome::Invalid => first.unwrap_or(Reason::InvalidSpec),
        Outcome::Unknown => first.unwrap_or(Reason::WatchBroken),
        _ => first.unwrap_or(Reason::TargetsNotReady),
    };
    let total = snapshot.blockers.len() + snapshot.blockers_omitted as usize;
    (reason, list(lead, &named, total, Some(&plan.namespace)))
}

fn list(mut message: String, named: &[&ObjectState], total: usize, home: Option<&str>) -> String {
    let mut shown = 0;
    for object in named.iter().take(BLOCKERS_IN_MESSAGE) {
        let text = one_line(&describe(object, home), MAX_BLOCKER_IN_MESSAGE);
        // Leaves room for the counts that follow.
        if message.len() + text.len() + 96 > MAX_MESSAGE {
            break;
        }
        message.push_str(if shown == 0 { " " } else { "; " });
        message.push_str(&text);
        shown += 1;
    }
    if total > shown {
        let _ = write!(message, "; and {} more", total - shown);
    }
    message
}

fn describe(object: &ObjectState, home: Option<&str>) -> String {
    let name = object.id.name().map(|name| format!("/{name}")).unwrap_or_default();
    let away = object.id.namespace().filter(|&namespace| Some(namespace) != home);
    let place = away.map(|namespace| format!(" in {namespace}")).unwrap_or_default();
    let separator = if object.judgement.message.is_empty() { "" } else { ": " };
    let path: Vec<_> = object.via.path().iter().map(|parent| parent.name().unwrap_or_default()).collect();
    let place = if path.is_empty() { place } else { format!("{place} via {}", path.join(" > ")) };
    format!("{}{name}{place} ({}{separator}{})", object.id.kind(), object.judgement.reason, object.judgement.message)
}
