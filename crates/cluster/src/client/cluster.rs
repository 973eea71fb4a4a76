//! The client of one cluster, for kube's `Api<K>` and for answers that are read as they arrive.

use std::sync::Arc;
use std::time::Duration;

use bytes::Bytes;
use http::header::ACCEPT;
use http::{Method, Response};
use kube::client::Body;
use kube::core::NamespaceResourceScope;
use kube::{Api, Resource};
use readygate_connection::Connection;
use tokio::time::Instant;

use super::collection::{Collection, Request, escape};
use super::error::ApiError;
use super::item::Item;
use super::transport::{REQUEST_TIMEOUT, Transport};

#[derive(Clone)]
pub struct Cluster {
    transport: Arc<Transport>,
    client: kube::Client,
}

impl Cluster {
    /// Prepares a client, and sends no request.
    pub fn connect(connection: Connection) -> Result<Self, readygate_connection::Error> {
        Self::with_timeout(connection, REQUEST_TIMEOUT)
    }

    /// Each request through an `Api`, other than a watch, must be answered in full within `limit`.
    pub fn with_timeout(connection: Connection, limit: Duration) -> Result<Self, readygate_connection::Error> {
        let transport = Arc::new(Transport::new(connection)?);
        let shared = transport.clone();
        let service = tower::service_fn(move |request| send_for_api(shared.clone(), request, limit));
        Ok(Self { transport, client: kube::Client::new(service, "default") })
    }

    pub fn client(&self) -> kube::Client {
        self.client.clone()
    }

    pub fn namespaced<K: Resource<DynamicType = (), Scope = NamespaceResourceScope>>(&self, namespace: &str) -> Api<K> {
        Api::namespaced(self.client(), &escape(namespace))
    }

    pub fn all<K: Resource<DynamicType = ()>>(&self) -> Api<K> {
        Api::all(self.client())
    }

    /// Replaces the connections, which may all be silently dead.
    pub fn reconnect(&self) {
        self.transport.reconnect();
    }

    /// How many requests were made, by verb and HTTP status. One that got no answer has no status.
    pub fn requests(&self) -> Vec<(&'static str, Option<u16>, u64)> {
        self.transport.counts.lock().iter().map(|(&(verb, code), &count)| (verb, code, count)).collect()
    }

    /// The time on the API server's clock.
    pub(crate) fn server_time(&self) -> jiff::Timestamp {
        self.transport.clock.now()
    }

    /// A document that `Api<K>` cannot fetch: discovery, or a schema.
    pub(crate) async fn get(&self, path: &str, accept: &str) -> Result<Bytes, ApiError> {
        let request = http::Request::get(path).header(ACCEPT, accept).body(Vec::new());
        self.read(request.map_err(kube::core::request::Error::BuildRequest)?).await
    }

    /// One object by name, for a user who may not list.
    pub(crate) async fn get_item(&self, collection: &Collection, name: &str) -> Result<Option<Item>, ApiError> {
        match self.read(collection.get(name)?).await {
            Ok(body) => Item::parse(body).map(Some),
            Err(error) if error.code() == Some(404) => Ok(None),
            Err(error) => Err(error),
        }
    }

    /// Sends a request whose body is read with `next_chunk`. The answer must begin within `limit`.
    pub(super) async fn stream(&self, request: Request, verb: &'static str, limit: Duration) -> Result<Body, ApiError> {
        let deadline = Instant::now() + limit;
        let (head, body) = self.transport.send(request.map(Body::from), verb, limit).await?.into_parts();
        if head.status.is_success() {
            return Ok(body);
        }
        Err(ApiError::from_response(&head, &self.transport.read_whole(body, deadline).await?))
    }

    /// Once the answer has begun it gets more time, since a schema can be megabytes long.
    async fn read(&self, request: Request) -> Result<Bytes, ApiError> {
        let body = self.stream(request, "get", REQUEST_TIMEOUT).await?;
        self.transport.read_whole(body, Instant::now() + REQUEST_TIMEOUT * 3).await
    }
}

/// `Api<K>` would wait for a body for ever, so the body is read here, unless it is that of a watch.
async fn send_for_api(
    transport: Arc<Transport>,
    mut request: http::Request<Body>,
    limit: Duration,
) -> Result<Response<Body>, ApiError> {
    let (verb, deadline) = (verb_of(&request), Instant::now() + limit);
    // The server is told the limit too, so that a write that we gave up on does not linger in its queue.
    let (path, query) = (request.uri().path(), request.uri().query().unwrap_or_default());
    if matches!(verb, "create" | "update" | "patch")
        && !query.contains("dryRun")
        && let Ok(uri) = format!("{path}?timeout={}ms&{query}", limit.as_millis()).parse()
    {
        *request.uri_mut() = uri;
    }
    let response = transport.send(request, verb, limit).await?;
    if verb == "watch" && response.status().is_success() {
        return Ok(response);
    }
    let (head, body) = response.into_parts();
    Ok(Response::from_parts(head, transport.read_whole(body, deadline).await?.into()))
}

fn verb_of(request: &http::Request<Body>) -> &'static str {
    // `Api<K>` names its method in an extension.
    let method = request.extensions().get::<&'static str>().copied().unwrap_or_default();
    match *request.method() {
        Method::POST => "create",
        Method::PUT => "update",
        Method::PATCH => "patch",
        Method::DELETE => "delete",
        _ if method.starts_with("watch") => "watch",
        _ if method.starts_with("list") => "list",
        _ => "get",
    }
}
