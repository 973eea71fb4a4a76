//! What crowds of gates cost the API server: when they are applied together, at rest with accounts, and blocked.

use std::thread::sleep;
use std::time::{Duration, Instant};

use anyhow::{Result, ensure};
use readygate_testbed::{Cluster, Controllers, OperatorSetup, objects};
use serde_json::{Value, json};

use crate::fleet::{KIND, LABEL, create_all, create_ready, name, object};
use crate::probe::{ALL_GATES, JSON, Watch, list_ms, requests, sum_of_series};
use crate::results::Results;
use crate::usage::{median, millis, peak_mib};

const REST: Duration = Duration::from_secs(30);

pub fn applied_one_by_one(results: &mut Results) -> Result<()> {
    const TABLE: &str = "Gates that each select 100 of 10,000 objects, applied one by one, by gates";
    const GATES: usize = 500;
    let cluster = Cluster::start(Controllers::Off)?;
    let home = cluster.namespace("crowd")?;
    let label = |index: usize| format!("app-{}", index % 100);
    create_ready(&cluster, &Vec::from_iter((0..10_000).map(|index| object(KIND, "crowd", index, &label(index)))))?;
    let (api, operator) = (home.api(), OperatorSetup::new(&home).start()?);
    let collection = api.collection(KIND)?;
    let list = median((0..3).map(|_| list_ms(&home, &collection, JSON)).collect::<Result<Vec<_>>>()?);
    let (watch, began) = (Watch::open(&home, ALL_GATES, "")?, Instant::now());
    for index in 0..GATES {
        api.create(&objects::gate(
            &name(index),
            json!({"targets": [objects::selected(KIND, LABEL.0, &label(index))]}),
        ))?;
    }
    let took = millis(watch.until_open(GATES)? - began);
    results.record(TABLE, "until all are Ready (ms)", GATES, took);
    results.record(TABLE, "one plain list (ms)", GATES, list);
    results.record(TABLE, "lists", GATES, requests(&operator, "list")?);
    results.at_most("500 gates applied one by one, over one plain list", took / list, 20.0);
    Ok(())
}

pub fn with_accounts(results: &mut Results) -> Result<()> {
    const TABLE: &str = "Gates with accounts, five in each namespace, by gates";
    const NAMESPACES: usize = 2000;
    const GATES: usize = 5 * NAMESPACES;
    let cluster = Cluster::start(Controllers::Off)?;
    let (home, api) = (cluster.namespace("readygate")?, cluster.plane.admin().api());
    let namespaces: Vec<_> = (0..NAMESPACES).map(|index| format!("tenant-{index}")).collect();
    let rules = json!([{"apiGroups": [objects::GROUP], "resources": ["*"], "verbs": ["list"]}]);
    api.create(&json!({"apiVersion": RBAC, "kind": "ClusterRole", "metadata": {"name": "reader"}, "rules": rules}))?;
    create_all(&cluster, &Vec::from_iter(namespaces.iter().map(|it| objects::bare("Namespace", it))))?;
    create_ready(&cluster, &Vec::from_iter(namespaces.iter().map(|it| object(KIND, it, 0, LABEL.1))))?;
    create_all(&cluster, &Vec::from_iter(namespaces.iter().flat_map(|it| tenant(it))))?;
    let start = || OperatorSetup::new(&home).all_namespaces().args(["--require-service-account"]).start();
    let watch = Watch::open(&home, ALL_GATES, "")?;
    let first = start()?;
    watch.until_open(GATES)?;
    drop(first);
    let closings = Watch::open(&home, ALL_GATES, "")?;

    let (operator, began, mut most_files) = (start()?, Instant::now(), 0);
    let pid = operator.process().pid();
    while began.elapsed() < 2 * REST {
        most_files = most_files.max(std::fs::read_dir(format!("/proc/{pid}/fd"))?.count());
        sleep(Duration::from_millis(50));
    }
    let read_from_storage = || {
        let metrics = home.program("kubectl").args(["get", "--raw", "/metrics"]).run().success().stdout;
        sum_of_series(&metrics, "apiserver_storage_list_fetched_objects_total", "widgets")
    };
    let (before, read_before) = (requests(&operator, "")?, read_from_storage()?);
    ensure!(read_before > 0.0, "the API server does not count what it reads from storage");
    sleep(REST);
    let (rate, read) = ((requests(&operator, "")? - before) / REST.as_secs_f64(), read_from_storage()? - read_before);
    let (closed, withdrawn) = (closings.count_not_ready()?, Instant::now());
    api.in_namespace("tenant-0").delete("RoleBinding", "reader")?;
    let closing = loop {
        let (at, _) = watch.next_with_ready("Unknown")?;
        if at > withdrawn {
            break (at - withdrawn).as_secs_f64();
        }
    };
    for (row, value, limit) in [
        ("Peak memory of a restart (MiB)", peak_mib(pid)?, 192.0),
        ("Most open files in a restart", most_files as f64, 256.0),
        ("Statuses other than Ready in a restart", closed as f64, 0.0),
        ("Requests a second at rest", rate, 10.0),
        ("Targets read from storage at rest", read, 0.0),
        ("From a withdrawn right to its gate's closing (s)", closing, 60.0),
    ] {
        results.record(TABLE, row, GATES, value);
        results.at_most(&format!("{row}, at 10,000 gates with accounts"), value, limit);
    }
    Ok(())
}

pub fn blocked(results: &mut Results) -> Result<()> {
    const GATES: usize = 300;
    let cluster = Cluster::start(Controllers::Off)?;
    let home = cluster.namespace("crowd")?;
    let api = home.api();
    for name in (0..GATES).map(name) {
        api.create(&objects::deployment(&name))?;
        api.patch_status("Deployment", &name, &json!({"observedGeneration": 1, "replicas": 1, "updatedReplicas": 1}))?;
        let spec = json!({"failOn": ["CrashLoopBackOff"], "targets": [objects::named("Deployment", &name)]});
        api.create(&objects::gate(&name, spec))?;
    }
    let operator = OperatorSetup::new(&home).start()?;
    sleep(REST / 2);
    let before = requests(&operator, "list")?;
    sleep(REST);
    let rate = (requests(&operator, "list")? - before) / REST.as_secs_f64();
    results.at_most("Lists a second for 300 blocked gates with failOn", rate, 10.0);
    Ok(())
}

const RBAC: &str = "rbac.authorization.k8s.io/v1";

/// An account that may list the namespace's objects, and five gates that read with it.
fn tenant(namespace: &str) -> Vec<Value> {
    let binding = json!({
        "apiVersion": RBAC, "kind": "RoleBinding", "metadata": {"name": "reader"},
        "roleRef": {"apiGroup": "rbac.authorization.k8s.io", "kind": "ClusterRole", "name": "reader"},
        "subjects": [{"kind": "ServiceAccount", "name": "reader", "namespace": namespace}],
    });
    let spec = json!({"serviceAccountName": "reader", "targets": [objects::named(KIND, &name(0))]});
    let mut all = vec![objects::bare("ServiceAccount", "reader"), binding];
    all.extend((0..5).map(|index| objects::gate(&name(index), spec.clone())));
    all.iter_mut().for_each(|object| object["metadata"]["namespace"] = namespace.into());
    all
}
