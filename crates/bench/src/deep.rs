//! A deep wait on an app-of-apps, beside plain lists of its kinds. The statuses are written here; no Argo CD runs.

use anyhow::{Result, ensure};
use readygate_testbed::objects::{self, GROUP, Scope};
use readygate_testbed::{Kubeconfig, Proxy};
use serde_json::{Value, json};

use crate::fleet::{Bench, KIND, LABEL, OTHER_KIND, create_ready, object};
use crate::probe::{JSON, list_ms, print_requests};
use crate::results::Results;
use crate::usage::{Usage, measure, median, typical};

const DEEP: &str = "`wait --deep` on 100 Applications, by members";
const SPREAD: &str = "The same with the members in 10 other clusters";
const SPOKES: usize = 10;
const APPLICATIONS: usize = 100;
const NAMESPACES: usize = 10;
const HOME: &str = "argocd";
const WAIT: [&str; 3] = ["wait", "application/root", "--deep"];
const LISTS: [&str; 3] = [
    "/apis/argoproj.io/v1alpha1/applications",
    "/apis/test.readygate.dev/v1/widgets",
    "/apis/test.readygate.dev/v1/gadgets",
];

struct Run {
    usage: Usage,
    lists_ms: f64,
    requests: f64,
}

pub fn app_of_apps(results: &mut Results) -> Result<()> {
    let (tenth, whole) = (run(500, results)?, run(5_000, results)?);
    results.at_most("Deep wait on 5000 members, over plain lists", whole.usage.wall_ms / whole.lists_ms, 2.0);
    results.at_most("Deep wait's memory at 5000 members (MiB)", whole.usage.peak_mib, 48.0);
    results.at_most("Deep wait's requests for each member", whole.requests / 5_000.0, 0.1);
    results.at_most("Deep wait's time at 5000, over that at 500", whole.usage.wall_ms / tenth.usage.wall_ms, 12.0);
    results.at_most("Deep wait's CPU at 5000, over that at 500", whole.usage.cpu_ms / tenth.usage.cpu_ms, 12.0);
    let (spread, together) = run_spread(5_000, results)?;
    results.at_most("Deep wait over 10 clusters, over that in one", spread.wall_ms / together.wall_ms, 1.5);
    results.at_most("Deep wait's memory over 10 clusters (MiB)", spread.peak_mib, 96.0);
    Ok(())
}

/// The wait over ten spokes, each a control plane of its own, and the wait on the same members in one cluster. They are
/// taken in turn, so that both share the machine with the same control planes.
fn run_spread(members: usize, results: &mut Results) -> Result<(Usage, Usage)> {
    let single = Bench::start()?;
    let single_home = populate(&single, &[], members)?;
    let (hub, spokes) = (Bench::start()?, (0..SPOKES).map(|_| Bench::start()).collect::<Result<Vec<_>>>()?);
    let home = populate(&hub, &spokes, members)?;
    let (mut kubeconfigs, mut flags) = (vec![home.path().to_owned()], Vec::new());
    for (number, spoke) in spokes.iter().enumerate() {
        let (name, admin) = (spoke_name(number), spoke.cluster.plane.admin());
        let path = home.home().join(&name);
        std::fs::write(&path, std::fs::read_to_string(admin.path())?.replace("\"testbed\"", &format!("{name:?}")))?;
        kubeconfigs.push(path);
        flags.push(format!("--member-context={name}={name}"));
    }
    let kubeconfig = std::env::join_paths(kubeconfigs)?;
    let wait = || home.program("kubectl-readygate").args(WAIT).args(&flags).env("KUBECONFIG", &kubeconfig);
    let report = wait().args(["-o", "json"]).run().success().json();
    let followed = report["objects"].as_array().into_iter().flatten().filter(|it| it["cluster"].is_string()).count();
    ensure!(followed == members, "the wait followed {followed} members into other clusters");
    let (mut spread, mut together) = (Vec::new(), Vec::new());
    for _ in 0..7 {
        together.push(measure(&single_home.program("kubectl-readygate").args(WAIT).command())?);
        spread.push(measure(&wait().command())?);
    }
    let (spread, together) = (typical(&spread), typical(&together));
    results.record(SPREAD, "time (ms)", members, spread.wall_ms);
    results.record(SPREAD, "time in one cluster, in turn (ms)", members, together.wall_ms);
    results.record(SPREAD, "CPU (ms)", members, spread.cpu_ms);
    results.record(SPREAD, "peak memory (MiB)", members, spread.peak_mib);
    Ok((spread, together))
}

fn spoke_name(number: usize) -> String {
    format!("spoke-{number}")
}

fn run(members: usize, results: &mut Results) -> Result<Run> {
    let bench = Bench::start()?;
    let home = populate(&bench, &[], members)?;
    let (mut lists, mut waits) = (Vec::new(), Vec::new());
    for _ in 0..5 {
        lists.push(LISTS.iter().map(|path| list_ms(&home, path, JSON)).sum::<Result<f64>>()?);
        waits.push(measure(&home.program("kubectl-readygate").args(WAIT).command())?);
    }
    // In a run of its own, since the proxy takes time.
    let proxy = Proxy::start(&bench.cluster.plane)?;
    let report = home.via(&proxy).program("kubectl-readygate").args(WAIT).args(["-o", "json"]).run().success().json();
    let covered = report["objects"].as_array().map_or(0, Vec::len);
    ensure!(covered == members + APPLICATIONS + 1, "the wait covered {covered} objects");
    print_requests(&proxy);
    let run = Run { usage: typical(&waits), lists_ms: median(lists), requests: proxy.requests().len() as f64 };
    results.record(DEEP, "time (ms)", members, run.usage.wall_ms);
    results.record(DEEP, "plain lists of its kinds, in turn (ms)", members, run.lists_ms);
    results.record(DEEP, "CPU (ms)", members, run.usage.cpu_ms);
    results.record(DEEP, "peak memory (MiB)", members, run.usage.peak_mib);
    results.record(DEEP, "requests", members, run.requests);
    Ok(run)
}

/// With no `spokes`, the members are beside their Applications.
fn populate(bench: &Bench, spokes: &[Bench], members: usize) -> Result<Kubeconfig> {
    let home = bench.cluster.namespace(HOME)?;
    let mut crd = objects::crd("argoproj.io", "Application", Scope::Namespaced);
    crd["spec"]["versions"][0]["name"] = json!("v1alpha1");
    crd["spec"]["versions"][0]["subresources"] = json!({});
    let api = home.api();
    api.apply(&crd)?;
    let clusters = if spokes.is_empty() { std::slice::from_ref(bench) } else { spokes };
    let (each, mut all, mut children) = (members / APPLICATIONS, vec![Vec::new(); clusters.len()], Vec::new());
    for number in 0..APPLICATIONS {
        let namespace = format!("tenant-{}", number % NAMESPACES);
        let cluster = number % clusters.len();
        clusters[cluster].cluster.namespace(&namespace)?;
        let name = if spokes.is_empty() { "in-cluster".to_owned() } else { spoke_name(cluster) };
        let destination = json!({"name": name, "namespace": namespace});
        let member = |index| object([KIND, OTHER_KIND][index % 2], &namespace, index, LABEL.1);
        let own: Vec<_> = (number * each..(number + 1) * each).map(member).collect();
        children.push(api.create(&application(&format!("app-{number}"), destination, (GROUP, "v1"), &own))?);
        all[cluster].extend(own);
    }
    api.create(&application(
        "root",
        json!({"name": "in-cluster", "namespace": HOME}),
        ("argoproj.io", "v1alpha1"),
        &children,
    ))?;
    clusters.iter().zip(&all).try_for_each(|(bench, objects)| create_ready(&bench.cluster, objects))?;
    Ok(home)
}

fn application(name: &str, destination: Value, (group, version): (&str, &str), members: &[Value]) -> Value {
    let entry = |member: &Value| {
        let (kind, metadata) = (&member["kind"], &member["metadata"]);
        json!({
            "group": group, "version": version, "kind": kind, "namespace": metadata["namespace"],
            "name": metadata["name"], "status": "Synced",
        })
    };
    let spec = json!({"source": {"path": name}, "destination": destination});
    json!({
        "apiVersion": "argoproj.io/v1alpha1", "kind": "Application", "metadata": {"name": name}, "spec": spec,
        "status": {
            "sync": {"status": "Synced", "revision": "c1", "comparedTo": spec},
            "health": {"status": "Healthy"},
            "resources": members.iter().map(entry).collect::<Value>(),
        },
    })
}
