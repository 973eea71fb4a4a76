//! Prometheus metrics. Most are read from the index at each scrape, so a gate's series go when the gate does.

use std::fmt;

use prometheus_client::collector::Collector;
use prometheus_client::encoding::{DescriptorEncoder, text};
use prometheus_client::metrics::MetricType;
use prometheus_client::metrics::counter::{ConstCounter, Counter};
use prometheus_client::metrics::family::Family;
use prometheus_client::metrics::gauge::ConstGauge;
use prometheus_client::registry::Registry;
use readygate_api::State;
use readygate_cluster::Cluster;
use tokio::runtime::Handle;

use crate::counters::state_name;
use crate::index::Figures;
use crate::name::NamespacedName;
use crate::operator::Operator;
use crate::process;

const STATES: [Option<State>; 5] =
    [None, Some(State::Waiting), Some(State::Blind), Some(State::Ready), Some(State::Failed)];

pub struct Traffic {
    pub connections: i64,
    pub waiters: usize,
}

pub struct Metrics {
    pub clients: Vec<Cluster>,
    pub runtimes: Vec<Handle>,
}

impl Metrics {
    pub fn render(&self, operator: &Operator, traffic: Traffic) -> Result<String, fmt::Error> {
        let mut registry = Registry::default();
        let own = registry.sub_registry_with_prefix("readygate");
        own.register_collector(Box::new(Gates(operator.index.gates())));
        let waits = operator.counters.waits.clone();
        own.register("time_to_ready_seconds", "Time from a new generation, or from losing Ready, to Ready", waits);
        own.register("status_writes", "Writes of a gate's status", operator.counters.writes.clone());
        own.register("api_requests", "Requests to the API server", self.requests());
        let watches = operator.provider.informers();
        let watches = [("broken", watches.broken), ("live", watches.live), ("syncing", watches.syncing)];
        own.register_collector(Box::new(Informers(watches)));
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

#[derive(Debug)]
struct Gates(Vec<(NamespacedName, Option<State>, Figures)>);

impl Collector for Gates {
    fn encode(&self, mut encoder: DescriptorEncoder) -> fmt::Result {
        let help = "1 for the state that a gate is in.";
        let mut states = encoder.encode_descriptor("gate_state", help, None, MetricType::Gauge)?;
        for (key, current, _) in &self.0 {
            for state in STATES {
                let labels = [("namespace", key.namespace.as_str()), ("gate", &key.name), ("state", state_name(state))];
                states.encode_family(&labels)?.encode_gauge(&usize::from(state == *current))?;
            }
        }
        let help = "What keeps a gate from being ready, including the blockers that its status omits.";
        let mut blockers = encoder.encode_descriptor("gate_blockers", help, None, MetricType::Gauge)?;
        for (key, _, figures) in &self.0 {
            blockers
                .encode_family(&[("namespace", key.namespace.as_str()), ("gate", &key.name)])?
                .encode_gauge(&figures.blockers)?;
        }
        let help = "1 for the kind and reason of a closed gate's first blocker.";
        let mut blocked = encoder.encode_descriptor("gate_blocked", help, None, MetricType::Gauge)?;
        for (key, _, figures) in &self.0 {
            if let Some([kind, reason]) = &figures.blocked_by {
                let labels =
                    [("namespace", key.namespace.as_str()), ("gate", &key.name), ("kind", kind), ("reason", reason)];
                blocked.encode_family(&labels)?.encode_gauge(&1_usize)?;
            }
        }
        let help = "How long the wait before a gate's last opening took.";
        let mut times = encoder.encode_descriptor("gate_time_to_ready_seconds", help, None, MetricType::Gauge)?;
        for (key, _, figures) in &self.0 {
            if let Some(time) = figures.time_to_ready {
                let labels = [("namespace", key.namespace.as_str()), ("gate", &key.name)];
                times.encode_family(&labels)?.encode_gauge(&time.as_secs_f64())?;
            }
        }
        Ok(())
    }
}

#[derive(Debug)]
struct Informers([(&'static str, usize); 3]);

impl Collector for Informers {
    fn encode(&self, mut encoder: DescriptorEncoder) -> fmt::Result {
        let mut feeds = encoder.encode_descriptor("feeds", "Watches of targets.", None, MetricType::Gauge)?;
        self.0.iter().try_for_each(|(state, count)| feeds.encode_family(&[("state", *state)])?.encode_gauge(count))
    }
}
