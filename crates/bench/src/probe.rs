//! The API server's side: what it takes to answer a list or deliver an event, and what it was asked.

use std::collections::{BTreeMap, HashSet};
use std::sync::mpsc::{Receiver, channel};
use std::time::{Duration, Instant};

use anyhow::{Context, Result, ensure};
use futures::{AsyncBufReadExt, StreamExt};
use http::Request;
use readygate_testbed::{Kubeconfig, Operator, Proxy};
use serde_json::Value;
use tokio::runtime::{Builder, Runtime};

const PATIENCE: Duration = Duration::from_secs(120);
pub const ALL_GATES: &str = "/apis/readygate.dev/v1alpha1/readinessgates";
pub const JSON: &str = "application/json";

/// One consistent list on a new connection, read by curl and thrown away. curl's own start-up is not counted.
pub fn list_ms(kubeconfig: &Kubeconfig, path: &str, accept: &str) -> Result<f64> {
    let headers = format!("Accept: {accept}\nAuthorization: Bearer {}\n", kubeconfig.token());
    let curl = kubeconfig.program("curl").args(["--silent", "--fail", "--insecure", "--http1.1", "--header", "@-"]);
    let curl = curl.args(["--output", "/dev/null", "--write-out", "%{time_total}"]).arg(kubeconfig.server() + path);
    Ok(curl.stdin(headers).run().success().stdout.parse::<f64>()? * 1000.0)
}

/// Adds up the series of a metric, on a Prometheus page, that have this label.
pub fn sum_of_series(page: &str, metric: &str, label: &str) -> Result<f64> {
    let series = page.lines().filter(|line| line.starts_with(metric) && line.contains(label));
    series.map(|line| Ok(line.rsplit(' ').next().unwrap_or_default().parse::<f64>()?)).sum()
}

/// How many requests an operator has made. An empty verb stands for all.
pub fn requests(operator: &Operator, verb: &str) -> Result<f64> {
    let label = format!("verb=\"{verb}");
    let total = sum_of_series(&operator.get("/metrics")?.body, "readygate_api_requests_total", &label)?;
    ensure!(total > 0.0, "the operator counts no request with {label}");
    Ok(total)
}

pub fn print_requests(proxy: &Proxy) {
    let mut counts = BTreeMap::<_, usize>::new();
    for request in proxy.requests() {
        let resource = if request.resource.is_empty() { "discovery" } else { &request.resource };
        let part = if request.metadata_only { "metadata" } else { &request.subresource };
        *counts.entry(format!("{} {resource} {part}", request.verb).trim_end().to_owned()).or_default() += 1;
    }
    eprintln!("requests: {counts:?}");
}

/// A plain watch that notes when each event arrives.
pub struct Watch {
    events: Receiver<(Instant, String)>,
    _runtime: Runtime,
}

impl Watch {
    /// `query` narrows it. What exists already arrives first.
    pub fn open(kubeconfig: &Kubeconfig, path: &str, query: &str) -> Result<Self> {
        let runtime = Builder::new_multi_thread().worker_threads(1).enable_all().build()?;
        let (sender, events) = channel();
        let url = format!("{path}?watch=true&resourceVersion=0&{query}");
        let client = runtime.block_on(async { kube::Client::try_from(kubeconfig.config()) })?;
        runtime.spawn(async move {
            // A busy server ends a watch that it cannot serve at once.
            loop {
                let request = Request::get(&url).body(Vec::new()).expect("the path is a URL");
                if let Ok(body) = client.request_stream(request).await {
                    let mut lines = Box::pin(body).lines();
                    while let Some(Ok(line)) = lines.next().await {
                        let _ = sender.send((Instant::now(), line));
                    }
                }
                tokio::time::sleep(Duration::from_millis(100)).await;
            }
        });
        Ok(Self { events, _runtime: runtime })
    }

    /// The next object to arrive whose Ready condition has this status, and when it did.
    pub fn next_with_ready(&self, status: &str) -> Result<(Instant, Value)> {
        loop {
            let (at, line) = self.events.recv_timeout(PATIENCE).context("no event came")?;
            let object = serde_json::from_str::<Value>(&line)?["object"].take();
            if has_ready(&object, status) {
                return Ok((at, object));
            }
        }
    }

    /// Returns when the last of so many gates opened.
    pub fn until_open(&self, gates: usize) -> Result<Instant> {
        let mut open = HashSet::new();
        loop {
            let (at, gate) = self.next_with_ready("True")?;
            open.insert(gate["metadata"]["uid"].to_string());
            if open.len() == gates {
                return Ok(at);
            }
        }
    }

    /// Returns when so many events have come.
    pub fn skip(&self, count: usize) -> Result<()> {
        (0..count).try_for_each(|_| self.events.recv_timeout(PATIENCE).map(drop).context("no event came"))
    }

    /// Among the events that have arrived.
    pub fn count_not_ready(&self) -> Result<usize> {
        let events = self.events.try_iter().map(|(_, line)| serde_json::from_str::<Value>(&line));
        let events = events.collect::<Result<Vec<_>, _>>()?;
        Ok(events.iter().filter(|event| event["type"] == "MODIFIED" && !has_ready(&event["object"], "True")).count())
    }
}

fn has_ready(object: &Value, status: &str) -> bool {
    let mut conditions = object["status"]["conditions"].as_array().into_iter().flatten();
    conditions.any(|condition| condition["type"] == "Ready" && condition["status"] == status)
}
