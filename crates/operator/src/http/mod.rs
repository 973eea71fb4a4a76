//! The operator's one port: probes, metrics, and the readiness of exposed gates.

mod gate;
mod server;

use std::sync::Arc;

use axum::Router;
use axum::body::Body;
use axum::extract::{DefaultBodyLimit, State};
use axum::response::{IntoResponse, Response};
use axum::routing::get;
use http::StatusCode;
use http::header::CONTENT_TYPE;
use prometheus_client::metrics::gauge::Gauge;
use tokio::net::TcpListener;
use tokio::sync::Semaphore;
use tokio::time::Instant;
use tokio_util::sync::CancellationToken;

pub use self::server::bind;
use crate::metrics::{Metrics, Traffic};
use crate::operator::Operator;

const OPEN_METRICS: &str = "application/openmetrics-text; version=1.0.0; charset=utf-8";

struct Shared {
    operator: Arc<Operator>,
    metrics: Metrics,
    connections: Gauge,
    waiters: Semaphore,
    shutdown: CancellationToken,
}

pub async fn serve(listener: TcpListener, operator: Arc<Operator>, metrics: Metrics, shutdown: CancellationToken) {
    let connections = Gauge::default();
    let shared = Shared {
        operator,
        metrics,
        connections: connections.clone(),
        waiters: Semaphore::new(server::MAX_WAITERS),
        shutdown: shutdown.clone(),
    };
    let routes = Router::new()
        .route("/healthz", get("ok\n"))
        .route("/readyz", get(readyz))
        .route("/metrics", get(scrape))
        .route(
            "/gates/{namespace}/{name}/ready",
            get(gate::ready).post(gate::ready).layer(DefaultBodyLimit::max(gate::MAX_BODY_BYTES)),
        )
        .with_state(Arc::new(shared));
    server::serve(listener, routes, connections, shutdown).await;
}

async fn readyz(State(shared): State<Arc<Shared>>) -> (StatusCode, &'static str) {
    if shared.operator.index.is_in_service(Instant::now()) {
        (StatusCode::OK, "ok\n")
    } else {
        (StatusCode::SERVICE_UNAVAILABLE, "cannot list ReadinessGates; the log says why\n")
    }
}

async fn scrape(State(shared): State<Arc<Shared>>) -> Response {
    let waiters = server::MAX_WAITERS - shared.waiters.available_permits();
    let page = shared.metrics.page(&shared.operator, Traffic { connections: shared.connections.get(), waiters });
    ([(CONTENT_TYPE, OPEN_METRICS)], Body::from_stream(page)).into_response()
}
