//! Measures readygate beside the bare API server and, on request, beside kubectl and Helm 4.
//!
//! Arguments name the [`PARTS`] to run. With none it runs all but [`ON_REQUEST`]. `--plot FILE` draws the result.

mod crowd;
mod deep;
mod failing;
mod fleet;
mod gate;
mod generation;
mod greedy;
mod large;
mod nested;
mod peers;
mod plot;
mod pods;
mod probe;
mod restart;
mod results;
mod scale;
mod tenants;
mod usage;
mod wait;
mod waiters;
mod whole_cluster;

use anyhow::{Context, Result, ensure};

use crate::fleet::Bench;
use crate::results::Results;

enum Part {
    /// Starts a control plane of its own.
    Alone(fn(&mut Results) -> Result<()>),
    /// Shares one, and its objects, with the other such parts.
    Shared(fn(&Bench, &mut Results) -> Result<()>),
}

const PARTS: [(&str, Part); 22] = [
    ("generation", Part::Alone(generation::bytes_read)),
    ("large", Part::Alone(large::small_maps)),
    ("failing", Part::Alone(failing::blocked_workloads)),
    ("deep", Part::Alone(deep::app_of_apps)),
    ("cluster", Part::Alone(whole_cluster::beside_plain_lists)),
    ("scale", Part::Alone(scale::many_gates)),
    ("burst", Part::Alone(crowd::applied_one_by_one)),
    ("accounts", Part::Alone(crowd::with_accounts)),
    ("blocked", Part::Alone(crowd::blocked)),
    ("greedy", Part::Alone(greedy::memory_by_shape)),
    ("nested", Part::Alone(nested::cpu_at_ten_times)),
    ("helm", Part::Alone(tenants::beside_a_large_helm_record)),
    ("restart", Part::Alone(restart::recovery)),
    ("tenants", Part::Alone(tenants::beside_costly_gates)),
    ("pods", Part::Alone(pods::held_and_foreign)),
    ("neighbour", Part::Shared(generation::closing_beside_a_neighbour)),
    ("wait", Part::Shared(wait::already_ready)),
    ("condition", Part::Shared(wait::kubectls_line)),
    ("latency", Part::Shared(wait::last_object)),
    ("gate", Part::Shared(gate::last_object)),
    ("peers", Part::Shared(peers::up_to_a_thousand)),
    ("slow", Part::Shared(peers::ten_thousand)),
];
const ON_REQUEST: [&str; 2] = ["peers", "slow"];

fn main() -> Result<()> {
    let mut arguments: Vec<String> = std::env::args().skip(1).collect();
    if let Some((first, command)) = arguments.split_first()
        && first == usage::FLAG
    {
        return usage::run_and_report(command);
    }
    let plot = match arguments.iter().position(|argument| argument == "--plot") {
        Some(at) => Some(arguments.drain(at..arguments.len().min(at + 2)).nth(1).context("--plot needs a file")?),
        None => None,
    };
    for name in &arguments {
        ensure!(PARTS.iter().any(|(part, _)| part == name), "{name} is not one of {:?}", PARTS.map(|(part, _)| part));
    }
    let (mut shared, mut results) = (None, Results::default());
    let is_asked =
        |name: &str| arguments.iter().any(|it| it == name) || (arguments.is_empty() && !ON_REQUEST.contains(&name));
    for (name, part) in PARTS.iter().filter(|(name, _)| is_asked(name)) {
        let measured = match (part, &mut shared) {
            (Part::Alone(part), _) => part(&mut results),
            (Part::Shared(part), Some(bench)) => part(bench, &mut results),
            (Part::Shared(part), None) => part(shared.insert(Bench::start()?), &mut results),
        };
        measured.with_context(|| format!("measure {name}"))?;
    }
    results.print();
    plot.map_or(Ok(()), |file| Ok(std::fs::write(file, plot::draw(&results))?))
}
