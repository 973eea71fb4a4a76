//! How CPU grows where each object leads to others: deep targets, and gates over gates.

use anyhow::Result;
use readygate_testbed::{OperatorSetup, objects};
use serde_json::json;

use crate::fleet::{Bench, KIND, create_all, name};
use crate::probe::Watch;
use crate::results::Results;
use crate::usage::{cpu_ticks, measure, median_of};
use crate::waiters::readygate_by_file;

const DEEP: &str = "`wait -f --deep` on custom resources, by targets";
const GATES: &str = "Operator, until all are Ready, by gates that each name another gate";

pub fn cpu_at_ten_times(results: &mut Results) -> Result<()> {
    let bench = Bench::start()?;
    let (tenth, whole) = (deep_targets(&bench, 500, results)?, deep_targets(&bench, 5_000, results)?);
    results.at_most("CPU for 5000 deep targets, over that for 500", whole / tenth, 12.0);
    drop(bench);
    let (tenth, whole) = (gates_over_gates(100, results)?, gates_over_gates(1_000, results)?);
    results.at_most("CPU for 1000 gates over gates, over that for 100", whole / tenth, 12.0);
    Ok(())
}

fn deep_targets(bench: &Bench, targets: usize, results: &mut Results) -> Result<f64> {
    let mut wait = readygate_by_file(&*bench.fleet(targets)?);
    wait.arg("--deep");
    let cpu_ms = median_of(5, || Ok(measure(&wait)?.cpu_ms))?;
    results.record(DEEP, "CPU (ms)", targets, cpu_ms);
    Ok(cpu_ms)
}

fn gates_over_gates(pairs: usize, results: &mut Results) -> Result<f64> {
    let cpu_ms = median_of(3, || cpu_to_open(&Bench::start()?, pairs))?;
    results.record(GATES, "CPU (ms)", pairs, cpu_ms);
    Ok(cpu_ms)
}

/// Each outer gate has an inner gate of its own, over one object.
fn cpu_to_open(bench: &Bench, pairs: usize) -> Result<f64> {
    let fleet = bench.fleet(pairs)?;
    let gate = |name: String, target| {
        let mut gate = objects::gate(&name, json!({"targets": [target]}));
        gate["metadata"]["namespace"] = fleet.kubeconfig.namespace().into();
        gate
    };
    let pair = |name: String| {
        [
            gate(format!("{name}-outer"), objects::named("ReadinessGate", &name)),
            gate(name.clone(), objects::named(KIND, &name)),
        ]
    };
    create_all(&bench.cluster, &Vec::from_iter((0..pairs).map(name).flat_map(pair)))?;
    let watch = Watch::open(&fleet.kubeconfig, &fleet.api.collection("ReadinessGate")?, "")?;
    let operator = OperatorSetup::new(&fleet.kubeconfig).unready().start()?;
    watch.until_open(2 * pairs)?;
    // Events trail the statuses, and would otherwise be counted only in the longer run.
    let events =
        Watch::open(&fleet.kubeconfig, &fleet.api.collection("Event")?, "fieldSelector=reason%3DTargetsReady")?;
    events.skip(2 * pairs)?;
    Ok(cpu_ticks(operator.process().pid())? as f64 * 10.0)
}
