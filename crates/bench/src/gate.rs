//! From the last object turning ready to the gate's Ready event.

use std::thread::sleep;
use std::time::{Duration, Instant};

use anyhow::Result;
use readygate_testbed::{OperatorSetup, objects};
use serde_json::json;

use crate::fleet::{Bench, Fleet, KIND, LABEL, OTHER_KIND, SIZES};
use crate::probe::{Watch, list_ms};
use crate::results::Results;
use crate::usage::{median, millis};

pub const GATE_READY: &str = "Last object ready, to the gate's Ready event (ms)";
const METADATA: &str = "application/json;as=PartialObjectMetadataList;g=meta.k8s.io;v=v1";

pub fn last_object(bench: &Bench, results: &mut Results) -> Result<()> {
    for size in SIZES {
        let fleet = bench.fleet(size)?;
        let _operator = OperatorSetup::new(&fleet.kubeconfig).start()?;
        let path = format!("{}?labelSelector={}%3D{}", fleet.api.collection(KIND)?, LABEL.0, LABEL.1);
        let (one_kind, write) = open_ms(&fleet, &[KIND], || Ok(()))?;
        let mut lists = Vec::new();
        let list_once = || list_ms(&fleet.kubeconfig, &path, METADATA).map(|ms| lists.push(ms));
        let (two_kinds, _) = open_ms(&fleet, &[KIND, OTHER_KIND], list_once)?;
        let list = median(lists);
        results.record(GATE_READY, "readygate, one kind", size, one_kind);
        results.record(GATE_READY, "readygate, two kinds", size, two_kinds);
        results.record(GATE_READY, "one status write", size, write);
        results.record(GATE_READY, "one metadata list", size, list);
        results.at_most(&format!("Gate over {size} of one kind, in status writes"), one_kind / write, 4.0);
        let label = format!("Gate over {size} of two kinds, over 4 writes and a metadata list");
        results.at_most(&label, two_kinds / (4.0 * write + list), 1.0);
    }
    Ok(())
}

/// The time to the Ready event from just before the last object's status is written, and the time of that write.
///
/// `after_each` measures what it is compared with, so that a slow spell of the machine falls on both alike.
fn open_ms(fleet: &Fleet, kinds: &[&str], mut after_each: impl FnMut() -> Result<()>) -> Result<(f64, f64)> {
    let targets: Vec<_> = kinds.iter().map(|kind| objects::selected(kind, LABEL.0, LABEL.1)).collect();
    let watch = Watch::open(&fleet.kubeconfig, &fleet.api.collection("ReadinessGate")?, "")?;
    fleet.api.apply(&objects::gate("bench", json!({"targets": targets})))?;
    watch.next_with_ready("True")?;
    let (mut opens, mut writes) = (Vec::new(), Vec::new());
    for _ in 0..15 {
        fleet.set_last(false)?;
        watch.next_with_ready("False")?;
        sleep(Duration::from_millis(300));
        let began = Instant::now();
        fleet.set_last(true)?;
        writes.push(millis(began.elapsed()));
        opens.push(millis(watch.next_with_ready("True")?.0 - began));
        after_each()?;
    }
    fleet.api.delete("ReadinessGate", "bench")?;
    Ok((median(opens), median(writes)))
}
