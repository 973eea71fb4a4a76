//! What one tenant's expressions, or its Helm records, cost another's gates.

use std::sync::atomic::{AtomicBool, Ordering};
use std::thread::{self, sleep};
use std::time::{Duration, Instant};

use anyhow::{Result, anyhow, ensure};
use readygate_testbed::{OperatorSetup, Reach, objects};
use serde_json::{Value, json};

use crate::fleet::{Bench, Fleet, KIND, LABEL, name};
use crate::probe::Watch;
use crate::results::Results;
use crate::usage::{cpu_ticks, median, millis};

const OPEN: &str = "Object ready, to its gate's opening (ms), by another tenant's costly gates";
const CLOSE: &str = "Object unready, to its gate's closing (ms), by another tenant's costly gates";
const HELM: &str = "Object unready, to its gate's closing (ms), by another tenant's gates on a Helm record of 28 MB";
const HELM_GATES: usize = 24;
const COSTLY_GATES: usize = 100;
const COSTLY_OBJECTS: usize = 100;
const GATES: [&str; 2] = ["a gate with no expression", "a gate with an expression"];

pub fn beside_costly_gates(results: &mut Results) -> Result<()> {
    let bench = Bench::start()?;
    let (fleet, costly) = (bench.fleet(100)?, bench.cluster.namespace("costly")?);
    let operator =
        OperatorSetup::new(&fleet.kubeconfig).namespaces([fleet.kubeconfig.namespace(), "costly"]).start()?;
    let plain = objects::named(KIND, &fleet.last_name());
    let mut with_expression = plain.clone();
    with_expression["require"] = json!({"expression": "has(spec.setting00)"});
    let measure = || anyhow::Ok([open_and_close_ms(&fleet, &plain)?, open_and_close_ms(&fleet, &with_expression)?]);
    let quiet = measure()?;

    let api = costly.api();
    for index in 0..COSTLY_OBJECTS {
        let mut object = objects::labelled(objects::custom(KIND, &name(index)), LABEL.0, LABEL.1);
        object["spec"] = json!({"items": (0..100).collect::<Vec<_>>()});
        api.create(&object)?;
    }
    for index in 0..COSTLY_GATES {
        api.create(&objects::gate(&name(index), json!({"targets": [costly_target(index)]})))?;
    }
    let (pid, began) = (operator.process().pid(), Instant::now());
    let ticks = cpu_ticks(pid)?;
    let busy = measure()?;
    let cores = (cpu_ticks(pid)? - ticks) as f64 / 100.0 / began.elapsed().as_secs_f64();
    ensure!(cores > 0.7, "the costly gates kept only {cores:.2} cores busy");
    results.at_most("Cores that one tenant's expressions take, with the rest of the operator", cores, 1.1);

    for ((gate, quiet), busy) in GATES.into_iter().zip(quiet).zip(busy) {
        for (table, verb, quiet, busy) in [(OPEN, "Opening", quiet.0, busy.0), (CLOSE, "Closing", quiet.1, busy.1)] {
            results.record(table, gate, 0, quiet);
            results.record(table, gate, COSTLY_GATES, busy);
            results.at_most(&format!("{verb} {gate} beside a costly tenant, over a quiet cluster"), busy / quiet, 2.0);
        }
    }
    Ok(())
}

pub fn beside_a_large_helm_record(results: &mut Results) -> Result<()> {
    let bench = Bench::start()?;
    let (fleet, costly) = (bench.fleet(100)?, bench.cluster.namespace("costly")?);
    let setup = OperatorSetup::new(&fleet.kubeconfig).namespaces([fleet.kubeconfig.namespace(), "costly"]);
    let operator = setup.args(["--allow-helm-releases"]).chart_value("allowHelmReleases=true").start()?;
    let close_ms = || anyhow::Ok(open_and_close_ms(&fleet, &objects::named(KIND, &fleet.last_name()))?.1);
    let quiet = close_ms()?;

    let api = costly.api();
    let document = |index| {
        format!(
            "---\napiVersion: v1\nkind: ConfigMap\nmetadata: {{name: part-{index}}}\nspec:\n{}",
            "- a: 1\n".repeat(500_000)
        )
    };
    let record = objects::helm_record("shop", 1, "deployed", &String::from_iter((0..8).map(document)));
    let record = api.create(&record)?["metadata"]["name"].take();
    api.create(&objects::bare("ServiceAccount", "reader"))?;
    let rules = json!([{"apiGroups": [""], "resources": ["secrets", "configmaps"], "verbs": ["list"]}]);
    api.grant("system:serviceaccount:costly:reader", "reader", Reach::Namespace, &rules)?;
    let target = json!({"apiVersion": "helm.sh/v1", "kind": "Release", "name": "shop"});
    for index in 0..HELM_GATES {
        api.create(&objects::gate(&name(index), json!({"serviceAccountName": "reader", "targets": [target]})))?;
    }

    let (pid, began, is_done) = (operator.process().pid(), Instant::now(), AtomicBool::new(false));
    let ticks = cpu_ticks(pid)?;
    let busy = thread::scope(|scope| {
        // Each version of the record has to be unpacked again.
        let writer = scope.spawn(|| {
            (0..).take_while(|_| !is_done.load(Ordering::Relaxed)).try_for_each(|count: u32| {
                sleep(Duration::from_millis(700));
                let patch = json!({"metadata": {"annotations": {"count": count.to_string()}}});
                api.patch("Secret", record.as_str().unwrap_or_default(), &patch).map(drop)
            })
        });
        let busy = close_ms();
        is_done.store(true, Ordering::Relaxed);
        writer.join().map_err(|_| anyhow!("a thread panicked"))?.and(busy)
    })?;
    let cores = (cpu_ticks(pid)? - ticks) as f64 / 100.0 / began.elapsed().as_secs_f64();
    ensure!(cores > 0.7, "the record kept only {cores:.2} cores busy");
    results.record(HELM, GATES[0], 0, quiet);
    results.record(HELM, GATES[0], HELM_GATES, busy);
    results.at_most("Closing beside a tenant with a large Helm record, over a quiet cluster", busy / quiet, 2.0);
    Ok(())
}

/// Its expression runs into the limit on steps, for every object.
fn costly_target(index: usize) -> Value {
    let current = (0..6).fold(format!("x0 != -{index} - 1"), |inner, n| format!("spec.items.all(x{n}, {inner})"));
    let mut target = objects::selected(KIND, LABEL.0, LABEL.1);
    target["rule"] = json!({"current": current});
    target
}

/// Each from just before the object's status is written.
fn open_and_close_ms(fleet: &Fleet, target: &Value) -> Result<(f64, f64)> {
    let watch = Watch::open(&fleet.kubeconfig, &fleet.api.collection("ReadinessGate")?, "")?;
    fleet.api.apply(&objects::gate("bench", json!({"targets": [target]})))?;
    watch.next_with_ready("True")?;
    let (mut opens, mut closes) = (Vec::new(), Vec::new());
    for _ in 0..15 {
        for (times, is_ready, status) in [(&mut closes, false, "False"), (&mut opens, true, "True")] {
            sleep(Duration::from_millis(300));
            let began = Instant::now();
            fleet.set_last(is_ready)?;
            times.push(millis(watch.next_with_ready(status)?.0 - began));
        }
    }
    fleet.api.delete("ReadinessGate", "bench")?;
    Ok((median(opens), median(closes)))
}
