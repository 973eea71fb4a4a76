//! A list-and-watch of one resource in one scope, decoded for a reflector, and logged when it fails and recovers.

use futures::stream::BoxStream;
use futures::{Stream, StreamExt, future};
use kube::Resource;
use kube::runtime::watcher::Event;
use readygate_cluster::{Cluster, WatchUpdate};
use serde::de::DeserializeOwned;
use serde_json::Value;
use tracing::{info, warn};

use crate::last_error::LastError;
use crate::name::Scope;

/// Logs nothing about failures; see [`log_failures`].
pub fn list_watch<K>(
    client: &Cluster,
    scope: &Scope,
    labels: Option<&str>,
    fields: Option<&str>,
) -> BoxStream<'static, WatchUpdate<K>>
where
    K: Resource<DynamicType = ()> + DeserializeOwned + Send + 'static,
{
    let updates = client.list_watch::<K>(scope.as_deref(), labels, fields).filter_map(|update| {
        future::ready(match update {
            WatchUpdate::Event(event) => decode_event(event).map(WatchUpdate::Event),
            WatchUpdate::Fresh { as_of } => Some(WatchUpdate::Fresh { as_of }),
            WatchUpdate::Stale { since, error } => Some(WatchUpdate::Stale { since, error }),
        })
    });
    updates.boxed()
}

/// For `inspect`: logs each cause of failure once, with its fix.
pub fn log_failures<K: Resource<DynamicType = ()>>(scope: &Scope) -> impl FnMut(&WatchUpdate<K>) + use<K> {
    let (resource, namespace) = (K::plural(&()).into_owned(), scope.clone());
    let mut last_error = LastError::Clear;
    move |update| match update {
        WatchUpdate::Event(_) => {}
        WatchUpdate::Fresh { .. } => {
            if last_error.clear() {
                info!(resource, namespace, "following again");
            }
        }
        WatchUpdate::Stale { error, .. } => {
            if !last_error.replace(error.code()) {
                return;
            }
            match error.code() {
                Some(404) => {
                    warn!(resource, namespace, "waiting for the CRD; install it with the chart or deploy/crd.yaml")
                }
                Some(403) => warn!(resource, namespace, %error, "cannot follow; grant the operator list and watch"),
                _ => warn!(resource, namespace, %error, "cannot follow; trying again"),
            }
        }
    }
}

/// Only what a reflector takes.
pub fn events<K>(updates: impl Stream<Item = WatchUpdate<K>>) -> impl Stream<Item = Event<K>> {
    updates.filter_map(|update| {
        future::ready(match update {
            WatchUpdate::Event(event) => Some(event),
            WatchUpdate::Fresh { .. } | WatchUpdate::Stale { .. } => None,
        })
    })
}

fn decode_event<K: Resource<DynamicType = ()> + DeserializeOwned>(event: Event<Value>) -> Option<Event<K>> {
    match event {
        Event::Init => Some(Event::Init),
        Event::InitApply(object) => decode(&object).map(Event::InitApply),
        Event::InitDone => Some(Event::InitDone),
        Event::Apply(object) => decode(&object).map(Event::Apply),
        Event::Delete(object) => decode(&object).map(Event::Delete),
    }
}

/// A reflector panics on an object with no name.
fn decode<K: Resource<DynamicType = ()> + DeserializeOwned>(object: &Value) -> Option<K> {
    let decoded = K::deserialize(object).ok().filter(|object| object.meta().name.is_some());
    if decoded.is_none() {
        let name = object["metadata"]["name"].as_str();
        warn!(resource = %K::plural(&()), name, "ignoring an object that this operator cannot decode");
    }
    decoded
}
