//! Sends requests over one pool of connections. Each is counted and has a timeout, and none is retried unseen.

use std::collections::BTreeMap;
use std::time::Duration;

use bytes::Bytes;
use http::{Request, Response};
use http_body_util::{BodyExt, Limited};
use kube::client::Body;
use parking_lot::Mutex;
use readygate_connection::Connection;
use tokio::time::{Instant, timeout, timeout_at};

use super::clock::ServerClock;
use super::error::ApiError;

/// How long a request may go unanswered.
pub(crate) const REQUEST_TIMEOUT: Duration = Duration::from_secs(10);
/// The most bytes of one document: far above etcd's limit, and enough for a large group's OpenAPI schema.
pub(super) const MAX_DOCUMENT: usize = 64 << 20;
const RECONNECT_INTERVAL: Duration = Duration::from_secs(2);

pub(super) struct Transport {
    connection: Connection,
    pool: Mutex<kube::Client>,
    reconnected: Mutex<Option<Instant>>,
    /// By verb and HTTP status. A request that got no answer has no status.
    pub counts: Mutex<BTreeMap<(&'static str, Option<u16>), u64>>,
    pub clock: ServerClock,
}

impl Transport {
    pub fn new(connection: Connection) -> Result<Self, readygate_connection::Error> {
        let (reconnected, counts, clock) = Default::default();
        Ok(Self { pool: Mutex::new(connection.client()?), connection, reconnected, counts, clock })
    }

    /// Returns when the head of the answer has come, which must be within `limit`.
    pub async fn send(
        &self,
        request: Request<Body>,
        verb: &'static str,
        limit: Duration,
    ) -> Result<Response<Body>, ApiError> {
        let (sent, pool) = (Instant::now(), self.pool.lock().clone());
        let answer = match timeout(limit, pool.send(request)).await {
            Ok(answer) => answer.map_err(ApiError::from),
            Err(_) => Err(self.on_timeout()),
        };
        let code = answer.as_ref().ok().map(|response| response.status().as_u16());
        *self.counts.lock().entry((verb, code)).or_default() += 1;
        if let Some(response) = answer.as_ref().ok().filter(|response| response.status().is_success()) {
            self.clock.observe(response.headers(), sent);
        }
        answer
    }

    pub async fn read_whole(&self, body: Body, deadline: Instant) -> Result<Bytes, ApiError> {
        match timeout_at(deadline, Limited::new(body, MAX_DOCUMENT).collect()).await {
            Ok(Ok(body)) => Ok(body.to_bytes()),
            Ok(Err(error)) => Err(kube::Error::Service(error).into()),
            Err(_) => Err(self.on_timeout()),
        }
    }

    /// Replaces the connection pool, since after a timeout its idle connections may all be silently dead.
    pub fn reconnect(&self) {
        let mut reconnected = self.reconnected.lock();
        if reconnected.is_some_and(|at| at.elapsed() < RECONNECT_INTERVAL) {
            return;
        }
        *reconnected = Some(Instant::now());
        match self.connection.client() {
            Ok(client) => *self.pool.lock() = client,
            Err(error) => tracing::warn!(%error, "keeping the old connections"),
        }
    }

    /// The error for a request that timed out. Unless a credential plugin is the cause, the connections are replaced.
    fn on_timeout(&self) -> ApiError {
        if let Some(pending) = self.connection.pending_credentials() {
            return ApiError::Credential(pending.to_string());
        }
        self.reconnect();
        ApiError::Timeout
    }
}

/// The next bytes of a streamed body, or `None` at its end.
pub(super) async fn next_chunk(body: &mut Body, deadline: Instant) -> Result<Option<Bytes>, ApiError> {
    match timeout_at(deadline, body.frame()).await? {
        Some(frame) => Ok(Some(frame?.into_data().unwrap_or_default())),
        None => Ok(None),
    }
}
