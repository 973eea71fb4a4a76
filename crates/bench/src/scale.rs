//! One operator under a thousand gates, and under a tenth of that.

use std::collections::HashSet;
use std::thread::sleep;
use std::time::{Duration, Instant};

use anyhow::Result;
use readygate_testbed::{Cluster, Controllers, Operator, OperatorSetup, objects};
use serde_json::json;

use crate::fleet::{KIND, LABEL, OTHER_KIND, create_ready, object};
use crate::probe::{ALL_GATES, Watch, requests};
use crate::results::Results;
use crate::usage::{cpu_ticks, millis, peak_mib};

const SCALE: &str = "Operator, with 10 gates and 200 objects in each namespace, by gates";
const GATES_PER_NAMESPACE: usize = 10;
const OBJECTS_PER_TARGET: usize = 10;
const REST: Duration = Duration::from_secs(30);

pub fn many_gates(results: &mut Results) -> Result<()> {
    let (tenth, whole) = (run(10, results)?, run(100, results)?);
    results.at_most("Operator peak memory at 1000 gates (MiB)", whole.peak_mib, 64.0);
    results.at_most("Operator writes at rest, but the Lease", whole.writes_at_rest, 0.0);
    results.at_most("Operator requests a second at rest", whole.requests_a_second, 3.0);
    results.at_most("Operator time at 1000 gates, over that at 100", whole.ready_ms / tenth.ready_ms, 12.0);
    results.at_most("Operator memory at 1000 gates, over that at 100", whole.peak_mib / tenth.peak_mib, 12.0);
    Ok(())
}

struct Run {
    ready_ms: f64,
    peak_mib: f64,
    writes_at_rest: f64,
    requests_a_second: f64,
}

/// An operator that has just opened every gate, on a new control plane. The fields are dropped in this order.
struct Start {
    operator: Operator,
    watch: Watch,
    cluster: Cluster,
    ready_ms: f64,
}

fn start(namespaces: usize) -> Result<Start> {
    let cluster = Cluster::start(Controllers::Off)?;
    populate(&cluster, namespaces)?;
    let (home, gates) = (cluster.namespace("readygate")?, namespaces * GATES_PER_NAMESPACE);
    let watch = Watch::open(&home, ALL_GATES, "")?;
    let operator = OperatorSetup::new(&home).all_namespaces().elected().unready().start()?;
    let began = Instant::now();
    let last = watch.until_open(gates)?;
    Ok(Start { operator, watch, cluster, ready_ms: millis(last - began) })
}

fn run(namespaces: usize, results: &mut Results) -> Result<Run> {
    let Start { operator, watch, cluster, ready_ms } = &start(namespaces)?;
    let (gates, pid) = (namespaces * GATES_PER_NAMESPACE, operator.process().pid());
    let ready_ms = *ready_ms;
    results.record(SCALE, "start to all Ready (ms)", gates, ready_ms);
    results.record(SCALE, "its own CPU until then (ms)", gates, cpu_ticks(pid)? as f64 * 10.0);
    results.record(SCALE, "lists until then", gates, requests(operator, "list")?);
    results.record(SCALE, "statuses written until then", gates, requests(operator, "patch")?);

    // Events trail the statuses.
    sleep(Duration::from_secs(10));
    let (writes_before, ticks) = (writes(operator)?, cpu_ticks(pid)?);
    let (all, watches, lists) = (requests(operator, "")?, requests(operator, "watch")?, requests(operator, "list")?);
    sleep(REST);
    let rate = |verb, before| anyhow::Ok((requests(operator, verb)? - before) / REST.as_secs_f64());
    let (writes_at_rest, requests_a_second) = (writes(operator)? - writes_before, rate("", all)?);
    let run = Run { ready_ms, peak_mib: peak_mib(pid)?, writes_at_rest, requests_a_second };
    results.record(SCALE, "peak memory (MiB)", gates, run.peak_mib);
    results.record(SCALE, "CPU at rest (% of a core)", gates, (cpu_ticks(pid)? - ticks) as f64 / REST.as_secs_f64());
    results.record(SCALE, "requests a second at rest", gates, requests_a_second);
    results.record(SCALE, "of those, watches", gates, rate("watch", watches)?);
    results.record(SCALE, "of those, lists", gates, rate("list", lists)?);
    let blocked_mib = block_all(cluster, watch, pid)?;
    results.record(SCALE, "peak memory once every object blocks (MiB)", gates, blocked_mib);
    Ok(Run { peak_mib: blocked_mib.max(run.peak_mib), ..run })
}

/// Gives every gate a new generation that no object satisfies, and returns the peak memory once all have said so.
fn block_all(cluster: &Cluster, watch: &Watch, pid: u32) -> Result<f64> {
    let api = cluster.plane.admin().api();
    let mut gates = api.get_path(ALL_GATES)?.success()?["items"].take();
    let mut open = HashSet::new();
    for gate in gates.as_array_mut().into_iter().flatten() {
        for target in gate["spec"]["targets"].as_array_mut().into_iter().flatten() {
            target["require"] = json!({"conditions": ["Never"]});
        }
        let [namespace, name] = ["namespace", "name"].map(|key| gate["metadata"][key].as_str().unwrap_or_default());
        api.in_namespace(namespace).patch("ReadinessGate", name, &json!({"spec": gate["spec"]}))?;
        open.insert(gate["metadata"]["uid"].to_string());
    }
    while !open.is_empty() {
        let (_, gate) = watch.next_with_ready("False")?;
        if gate["status"]["blockers"].as_array().is_some_and(|blockers| blockers.len() == 2 * OBJECTS_PER_TARGET) {
            open.remove(&gate["metadata"]["uid"].to_string());
        }
    }
    peak_mib(pid)
}

/// Each gate selects objects of two kinds, so that each must be confirmed before it opens.
fn populate(cluster: &Cluster, namespaces: usize) -> Result<()> {
    let (mut members, mut gates) = (Vec::new(), Vec::new());
    for namespace in (0..namespaces).map(|index| format!("tenant-{index}")) {
        cluster.namespace(&namespace)?;
        for number in 0..GATES_PER_NAMESPACE {
            let (name, first) = (format!("gate-{number}"), number * OBJECTS_PER_TARGET);
            let targets = [KIND, OTHER_KIND].map(|kind| {
                members.extend((first..first + OBJECTS_PER_TARGET).map(|index| object(kind, &namespace, index, &name)));
                objects::selected(kind, LABEL.0, &name)
            });
            let mut gate = objects::gate(&name, json!({"targets": targets}));
            gate["metadata"]["namespace"] = namespace.as_str().into();
            gates.push(gate);
        }
    }
    create_ready(cluster, &members)?;
    let api = cluster.plane.admin().api();
    gates.iter().try_for_each(|gate| api.create(gate).map(drop))
}

/// Statuses are patched and Events created; the Lease is updated.
fn writes(operator: &Operator) -> Result<f64> {
    Ok(requests(operator, "patch")? + requests(operator, "create")?)
}
