//! The series that each gate has. The metrics library can only encode a family whole, which for these is megabytes.

use std::sync::Arc;

use futures::{Stream, StreamExt, stream};
use readygate_api::State;

use crate::counters::state_name;
use crate::index::GateIndex;
use crate::observed_gate::Digest;

/// Few, since the thread that writes them also answers probes and renews the Lease.
const GATES_IN_A_PIECE: usize = 32;
const STATES: [Option<State>; 5] =
    [None, Some(State::Waiting), Some(State::Blind), Some(State::Ready), Some(State::Failed)];

/// A gate's samples, each as its further labels and its value. No label holds a character that would need escaping.
type Samples = fn(Option<State>, &Digest) -> Vec<(String, f64)>;

/// Each gauge's name and help.
const GAUGES: [(&str, &str, Samples); 4] = [
    ("readygate_gate_state", "1 for the state that a gate is in.", |current, _| {
        STATES.map(|state| (format!(r#",state="{}""#, state_name(state)), f64::from(state == current))).into()
    }),
    (
        "readygate_gate_blockers",
        "What keeps a gate from being ready, including the blockers that its status omits.",
        |_, digest| vec![(String::new(), digest.blockers as f64)],
    ),
    ("readygate_gate_blocked", "1 for the kind and reason of a closed gate's first blocker.", |_, digest| {
        digest.blocked_by.iter().map(|[kind, reason]| (format!(r#",kind="{kind}",reason="{reason}""#), 1.0)).collect()
    }),
    ("readygate_gate_time_to_ready_seconds", "How long the wait before a gate's last opening took.", |_, digest| {
        digest.time_to_ready.iter().map(|time| (String::new(), time.as_secs_f64())).collect()
    }),
];

pub fn series(index: Arc<GateIndex>) -> impl Stream<Item = String> {
    stream::iter(GAUGES).flat_map(move |(metric, help, samples)| {
        let head = format!("# HELP {metric} {help}\n# TYPE {metric} gauge\n");
        stream::iter([head]).chain(pieces(index.clone(), metric, samples))
    })
}

fn pieces(index: Arc<GateIndex>, metric: &'static str, samples: Samples) -> impl Stream<Item = String> {
    stream::unfold((index, None), move |(index, last)| async move {
        tokio::task::yield_now().await;
        let (mut gates, mut piece) = (index.page(last.as_ref(), GATES_IN_A_PIECE), String::new());
        for (gate, state, digest) in &gates {
            let (namespace, name) = (&gate.namespace, &gate.name);
            for (labels, value) in samples(*state, digest) {
                piece += &format!("{metric}{{namespace=\"{namespace}\",gate=\"{name}\"{labels}}} {value}\n");
            }
        }
        let (last, ..) = gates.pop()?;
        Some((piece, (index, Some(last))))
    })
}
