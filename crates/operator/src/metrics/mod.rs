//! The page of Prometheus metrics. Most are read at each scrape, so a gate's series go when the gate does.

mod gates;
mod process;

use std::fmt;

use futures::{Stream, StreamExt, stream};
use prometheus_client::encoding::text;
use prometheus_client::metrics::counter::{ConstCounter, Counter};
use prometheus_client::metrics::family::Family;
use prometheus_client::metrics::gauge::{ConstGauge, Gauge};
use prometheus_client::registry::Registry;
use readygate_cluster::Cluster;
use tokio::runtime::Handle;

use crate::operator::Operator;

pub struct Traffic {
    pub connections: i64,
    pub waiters: usize,
}

pub struct Metrics {
    pub clients: Vec<Cluster>,
    pub runtimes: Vec<Handle>,
}

impl Metrics {
    /// In pieces that are made as they are read, so that neither many gates nor slow clients cost memory.
    pub fn page(
        &self,
        operator: &Operator,
        traffic: Traffic,
    ) -> impl Stream<Item = Result<String, fmt::Error>> + use<> {
        gates::series(operator.index.clone()).map(Ok).chain(stream::iter([self.render(operator, traffic)]))
    }

    /// All but the gates' own series, and the end of the page.
    fn render(&self, operator: &Operator, traffic: Traffic) -> Result<String, fmt::Error> {
        let mut registry = Registry::default();
        let own = registry.sub_registry_with_prefix("readygate");
        let waits = operator.counters.waits.clone();
        own.register("time_to_ready_seconds", "Time from a new generation, or from losing Ready, to Ready", waits);
        own.register("status_writes", "Writes of a gate's status", operator.counters.writes.clone());
        own.register("api_requests", "Requests to the API server", self.requests());
        let (watches, feeds) = (operator.provider.informers(), Family::<_, Gauge>::default());
        for (state, count) in [("broken", watches.broken), ("live", watches.live), ("syncing", watches.syncing)] {
            feeds.get_or_create(&[("state", state)]).set(count.try_into().unwrap_or(i64::MAX));
        }
        own.register("feeds", "Watches of targets", feeds);
        let tasks = self.runtimes.iter().map(|runtime| runtime.metrics().num_alive_tasks()).sum();
        for (name, help, value) in [
            ("leader", "Whether this replica writes statuses", operator.index.is_leading().into()),
            ("view_current", "Whether this replica's watch of gates is live", operator.index.is_current().into()),
            ("http_connections", "Open HTTP connections", traffic.connections.try_into().unwrap_or(0)),
            ("http_waiters", "Long polls in progress", traffic.waiters),
            ("tasks", "Asynchronous tasks alive", tasks),
        ] {
            own.register(name, help, ConstGauge::<usize>::new(value));
        }
        register_process(registry.sub_registry_with_prefix("process"));
        let mut body = String::new();
        text::encode(&mut body, &registry)?;
        Ok(body)
    }

    fn requests(&self) -> Family<[(&'static str, String); 2], Counter> {
        let requests = Family::<_, Counter>::default();
        for (verb, code, count) in self.clients.iter().flat_map(Cluster::requests) {
            let code = code.map_or_else(|| "none".to_owned(), |code| code.to_string());
            requests.get_or_create(&[("verb", verb.to_owned()), ("code", code)]).inc_by(count);
        }
        requests
    }
}

fn register_process(registry: &mut Registry) {
    if let Some(bytes) = process::resident_bytes() {
        registry.register("resident_memory_bytes", "Resident memory", ConstGauge::new(bytes));
    }
    if let Some(files) = process::open_files() {
        registry.register("open_fds", "Open file descriptors", ConstGauge::new(files));
    }
    if let Some(seconds) = process::cpu_seconds() {
        registry.register("cpu_seconds", "User and system CPU time", ConstCounter::new(seconds));
    }
}
