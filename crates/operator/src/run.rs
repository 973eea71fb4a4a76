//! Puts the parts together, runs them, and stops them in order.
//!
//! Controllers and evaluations run on a pool of workers. Probes and the Lease have the main thread and their own connections,
//! so that no gate, however costly, can make the operator look dead.

use std::net::SocketAddr;
use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;
use std::{fs, io, thread};

use futures::FutureExt;
use readygate_cluster::{Cluster, ClusterProvider};
use readygate_connection::Connection;
use readygate_engine::{Settings, Tenancy};
use readygate_health::{RuleFileError, Rules};
use tokio::net::TcpListener;
use tokio::runtime::{Builder, Handle};
use tokio::signal::unix::{SignalKind, signal};
use tokio::sync::watch;
use tokio::task::JoinSet;
use tokio::time::timeout;
use tokio_util::sync::CancellationToken;
use tracing::{info, warn};

use crate::counters::Counters;
use crate::events::Events;
use crate::index::GateIndex;
use crate::leader_election::{self, Elector, LeaseConfig, lead_unelected};
use crate::metrics::Metrics;
use crate::name::NamespacedName;
use crate::operator::Operator;
use crate::options::Options;
use crate::write_limiter::WriteLimiter;
use crate::{controllers, http, panic};

const USER_AGENT: &str = concat!("readygate-operator/", env!("CARGO_PKG_VERSION"));
const EVENT_DRAIN_TIMEOUT: Duration = Duration::from_secs(1);

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error("cannot read the rule file {0:?}: {1}")]
    ReadRules(PathBuf, io::Error),
    #[error(transparent)]
    Rules(#[from] RuleFileError),
    #[error("cannot load the kubeconfig: {0}; point KUBECONFIG at a working file")]
    Kubeconfig(readygate_connection::Error),
    #[error(transparent)]
    ServiceAccount(readygate_connection::Error),
    #[error(transparent)]
    Connect(#[from] readygate_connection::Error),
    #[error("cannot listen on {0}: {1}; choose another address with --listen")]
    Listen(SocketAddr, io::Error),
    #[error("cannot set up threads and signals: {0}")]
    System(io::Error),
    #[error(transparent)]
    Controllers(controllers::Error),
    #[error("a part of the operator stopped, which is a bug; please report it with the lines above")]
    Stopped,
}

pub fn run(options: &Options) -> Result<(), Error> {
    panic::exit_on_panic();
    if let Err(error) = readygate_connection::raise_open_file_limit() {
        warn!(%error, "cannot raise the limit on open files");
    }
    // Each thread costs memory, and the API server is the bottleneck long before four are busy.
    let threads = thread::available_parallelism().map_or(2, |cores| cores.get().clamp(2, 4));
    let workers = Builder::new_multi_thread().worker_threads(threads).enable_all().build().map_err(Error::System)?;
    let front = Builder::new_current_thread().enable_all().build().map_err(Error::System)?;
    let outcome = front.block_on(operate(options, workers.handle()));
    workers.shutdown_background();
    front.shutdown_background();
    outcome
}

async fn operate(options: &Options, workers: &Handle) -> Result<(), Error> {
    let stop_signal = stop_signal().map_err(Error::System)?;
    let rules = load_rules(&options.rules)?;
    let connection = load_connection()?;
    let identity = options.choose_identity();
    let (operator, events) = {
        let _inside = workers.enter();
        let client = Cluster::connect(connection.clone())?;
        let (events, sending) = Events::start(client.clone(), &identity);
        (Arc::new(assemble(options, rules, client, events)), workers.spawn(sending))
    };
    let listener = listen(options.listen)?;

    let shutdown = CancellationToken::new();
    let mut front = JoinSet::new();
    let mut metrics =
        Metrics { clients: vec![operator.client.clone()], runtimes: vec![workers.clone(), Handle::current()] };
    let (roles, role) = watch::channel(None);
    if let Some(lease) = options.lease.clone() {
        let config = LeaseConfig { lease, identity, duration: options.lease_duration };
        let client = Cluster::with_timeout(connection, leader_election::renew_interval(options.lease_duration))?;
        metrics.clients.push(client.clone());
        front.spawn(Elector::new(config, client, operator.index.clone(), roles).run(shutdown.clone()));
    } else {
        front
            .spawn(shutdown.clone().run_until_cancelled_owned(lead_unelected(operator.index.clone(), roles)).map(drop));
    }
    front.spawn(http::serve(listener, operator.clone(), metrics, shutdown.clone()));
    let mut controllers = workers.spawn(controllers::run(operator, role));

    let outcome = tokio::select! {
        () = stop_signal => Ok(()),
        ended = &mut controllers => Err(ended.map_or(Error::Stopped, Error::Controllers)),
        _ = front.join_next() => Err(Error::Stopped),
    };
    info!("stopping");
    controllers.abort();
    shutdown.cancel();
    while front.join_next().await.is_some() {}
    timeout(EVENT_DRAIN_TIMEOUT, events).await.ok();
    outcome
}

fn load_connection() -> Result<Connection, Error> {
    let options = readygate_connection::Options { user_agent: USER_AGENT, unattended: true, ..Default::default() };
    Connection::load(&options).map_err(|error| match error {
        readygate_connection::Error::InCluster(_) => Error::ServiceAccount(error),
        _ => Error::Kubeconfig(error),
    })
}

fn assemble(options: &Options, rules: Rules, client: Cluster, events: Events) -> Operator {
    let (scopes, lease) = (options.scopes(), options.lease.as_ref().map(ToString::to_string));
    let gate_selector = options.gate_selector.clone().filter(|selector| !selector.is_empty());
    let index = Arc::new(GateIndex::new(&scopes, lease.clone()));
    let (gates, has_selector) = (index.clone(), gate_selector.is_some());
    let manages = move |namespace: &str, name: &str| gates.manages(&NamespacedName::new(namespace, name), has_selector);
    let Options { require_service_account, allow_secrets, allow_helm_releases, .. } = *options;
    let tenancy = Tenancy { require_service_account, allow_secrets, allow_helm_releases, manages: Arc::new(manages) };
    let provider = ClusterProvider::new(client.clone(), rules, Settings::operator(tenancy));
    Operator {
        engine: provider.engine(),
        provider,
        client,
        index,
        events,
        counters: Counters::default(),
        write_limiter: WriteLimiter::default(),
        scopes,
        gate_selector,
        pod_gates: options.pod_gates,
        scheduling_gates: options.scheduling_gates,
        lease,
    }
}

fn load_rules(files: &[PathBuf]) -> Result<Rules, Error> {
    let mut rules = Rules::standard();
    for file in files {
        let bytes = fs::read(file).map_err(|error| Error::ReadRules(file.clone(), error))?;
        rules.add_file(&file.to_string_lossy(), &bytes)?;
    }
    Ok(rules)
}

fn listen(address: SocketAddr) -> Result<TcpListener, Error> {
    let failed = |error| Error::Listen(address, error);
    let listener = http::bind(address).map_err(failed)?;
    let address = listener.local_addr().map_err(failed)?;
    info!(%address, version = env!("CARGO_PKG_VERSION"), "listening");
    Ok(listener)
}

fn stop_signal() -> io::Result<impl Future<Output = ()>> {
    let (mut terminate, mut interrupt) = (signal(SignalKind::terminate())?, signal(SignalKind::interrupt())?);
    Ok(async move {
        tokio::select! {
            _ = terminate.recv() => {}
            _ = interrupt.recv() => {}
        }
    })
}
