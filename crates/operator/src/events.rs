//! Sends Events from a bounded queue, so that they never hold up a status.
//!
//! kube's `Recorder` is not used: when a reason repeats it keeps the old message, and it does not cut long ones.

use std::time::Duration;

use futures::{StreamExt, stream};
use jiff::Timestamp;
use k8s_openapi::api::core::v1::ObjectReference;
use k8s_openapi::api::events::v1::Event;
use k8s_openapi::apimachinery::pkg::apis::meta::v1::{MicroTime, ObjectMeta};
use kube::api::PostParams;
use readygate_cluster::{ApiError, Cluster};
use readygate_health::one_line;
use tokio::sync::mpsc;
use tracing::warn;

use crate::name::NamespacedName;

const QUEUE_LENGTH: usize = 2048;
const SENDERS: usize = 2;
const RETRY_PAUSES: [Duration; 3] = [Duration::from_millis(200), Duration::from_secs(1), Duration::from_secs(3)];
// The API server refuses an Event beyond these.
const MAX_NOTE_BYTES: usize = 1024;
const MAX_INSTANCE_BYTES: usize = 128;
const MAX_NAME_STEM: usize = 200;

#[derive(Clone, Debug, PartialEq)]
pub struct EventData {
    is_warning: bool,
    pub reason: String,
    pub message: String,
}

impl EventData {
    pub fn new(is_warning: bool, reason: &str, message: &str) -> Self {
        Self { is_warning, reason: reason.to_owned(), message: one_line(message, MAX_NOTE_BYTES) }
    }
}

struct QueuedEvent {
    regarding: ObjectReference,
    data: EventData,
    time: Timestamp,
}

pub struct Events(mpsc::Sender<Box<QueuedEvent>>);

impl Events {
    /// The future sends what is recorded. It ends once `Events` is dropped and the queue is empty.
    pub fn start(client: Cluster, identity: &str) -> (Self, impl Future<Output = ()> + use<>) {
        let (sender, mut queue) = mpsc::channel::<Box<QueuedEvent>>(QUEUE_LENGTH);
        let instance = one_line(identity, MAX_INSTANCE_BYTES);
        let sending = stream::poll_fn(move |context| queue.poll_recv(context))
            .for_each_concurrent(SENDERS, move |queued| send(client.clone(), queued.into_event(&instance)));
        (Self(sender), sending)
    }

    pub fn record<K: kube::Resource<DynamicType = ()>>(&self, key: &NamespacedName, uid: &str, data: EventData) {
        let regarding = ObjectReference {
            api_version: Some(K::api_version(&()).into_owned()),
            kind: Some(K::kind(&()).into_owned()),
            namespace: Some(key.namespace.clone()),
            name: Some(key.name.clone()),
            uid: Some(uid.to_owned()),
            ..ObjectReference::default()
        };
        if self.0.try_send(Box::new(QueuedEvent { regarding, data, time: Timestamp::now() })).is_err() {
            warn!(object = %key, "dropped an Event: {QUEUE_LENGTH} are already waiting to be sent");
        }
    }
}

impl QueuedEvent {
    fn into_event(self, instance: &str) -> Event {
        let stem: String = self.regarding.name.iter().flat_map(|name| name.chars()).take(MAX_NAME_STEM).collect();
        // The time sorts a list of Events, and the random part tells two of one instant apart.
        let suffix = format!("{:x}{:04x}", self.time.as_nanosecond(), fastrand::u16(..));
        let name = format!("{}.{suffix}", stem.trim_end_matches(['.', '-']));
        Event {
            metadata: ObjectMeta {
                name: Some(name),
                namespace: self.regarding.namespace.clone(),
                ..Default::default()
            },
            regarding: Some(self.regarding),
            event_time: Some(MicroTime(self.time)),
            type_: Some(if self.data.is_warning { "Warning" } else { "Normal" }.to_owned()),
            reason: Some(self.data.reason),
            note: Some(self.data.message),
            action: Some("Evaluate".to_owned()),
            reporting_controller: Some("readygate.dev/operator".to_owned()),
            reporting_instance: Some(instance.to_owned()),
            ..Event::default()
        }
    }
}

async fn send(client: Cluster, event: Event) {
    let events = client.namespaced::<Event>(event.metadata.namespace.as_deref().unwrap_or_default());
    let mut pauses = RETRY_PAUSES.into_iter();
    while let Err(error) = events.create(&PostParams::default(), &event).await.map_err(ApiError::from) {
        match pauses.next() {
            // An earlier try got through.
            _ if error.is_conflict() => return,
            Some(pause) if error.is_retryable() => tokio::time::sleep(pause.max(error.retry_after())).await,
            _ => return warn!(namespace = event.metadata.namespace, %error, "cannot create an Event"),
        }
    }
}
