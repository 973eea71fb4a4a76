//! One short watch request. The server must end it on time, which is how a silent connection is noticed.

use std::ops::RangeInclusive;
use std::time::Duration;

use bytes::{Bytes, BytesMut};
use futures::stream::{self, BoxStream};
use futures::{StreamExt, TryStreamExt};
use kube::client::Body;
use serde::Deserialize;
use serde_json::value::RawValue;
use tokio::time::Instant;

use super::cluster::Cluster;
use super::collection::Collection;
use super::error::ApiError;
use super::item::Item;
use super::transport::{MAX_DOCUMENT, next_chunk};

/// Varied, so that watches that started together do not renew together.
const WINDOW_SECONDS: RangeInclusive<u32> = 7..=10;
const MAX_LATENESS: Duration = Duration::from_secs(4);
/// API Priority and Fairness may queue a request for 15 s.
pub(crate) const QUEUE_TIMEOUT: Duration = Duration::from_secs(17);

struct WatchRequest {
    body: Body,
    buffer: BytesMut,
    earliest_end: Instant,
    latest_end: Instant,
}

pub(crate) enum WatchProgress {
    Opened,
    Apply(Item),
    Delete(Item),
    Bookmark(Item),
    RanItsTime,
}

/// The stream must not be polled after `RanItsTime` or an error.
pub(crate) fn watch_request(
    cluster: Cluster,
    collection: Collection,
    version: String,
) -> BoxStream<'static, Result<WatchProgress, ApiError>> {
    let progress = |request: WatchRequest| {
        let events = stream::unfold(request, |mut request| async { Some((request.next().await, request)) });
        stream::iter([Ok(WatchProgress::Opened)]).chain(events)
    };
    let request = async move { WatchRequest::open(&cluster, &collection, &version).await.map(progress) };
    stream::once(request).try_flatten().boxed()
}

impl WatchRequest {
    async fn open(cluster: &Cluster, collection: &Collection, version: &str) -> Result<Self, ApiError> {
        let seconds = fastrand::u32(WINDOW_SECONDS);
        let (window, sent) = (Duration::from_secs(seconds.into()), Instant::now());
        let body = cluster.stream(collection.watch(version, seconds)?, "watch", QUEUE_TIMEOUT).await?;
        // The server's timer starts when the request leaves its queue, which is between these two moments.
        Ok(Self { body, buffer: BytesMut::new(), earliest_end: sent + window, latest_end: Instant::now() + window })
    }

    async fn next(&mut self) -> Result<WatchProgress, ApiError> {
        let mut searched = 0;
        loop {
            if let Some(offset) = self.buffer.iter().skip(searched).position(|&byte| byte == b'\n') {
                return decode(&self.buffer.split_to(searched + offset + 1).freeze());
            }
            searched = self.buffer.len();
            match next_chunk(&mut self.body, self.latest_end + MAX_LATENESS).await? {
                Some(chunk) if searched < MAX_DOCUMENT => self.buffer.extend_from_slice(&chunk),
                Some(_) => return Err(ApiError::Malformed),
                None if Instant::now() + Duration::from_millis(500) >= self.earliest_end => {
                    return Ok(WatchProgress::RanItsTime);
                }
                // It was cut by a restart, a changed CRD or a slow reader.
                None => return Err(ApiError::WatchEndedEarly),
            }
        }
    }
}

fn decode(line: &Bytes) -> Result<WatchProgress, ApiError> {
    #[derive(Deserialize)]
    struct Envelope<'a> {
        r#type: &'a str,
        #[serde(borrow)]
        object: &'a RawValue,
    }
    let Envelope { r#type, object } = serde_json::from_slice(line)?;
    let item = || Item::parse(line.slice_ref(object.get().as_bytes()));
    match r#type {
        "ADDED" | "MODIFIED" => item().map(WatchProgress::Apply),
        "DELETED" => item().map(WatchProgress::Delete),
        "BOOKMARK" => item().map(WatchProgress::Bookmark),
        _ => Err(ApiError::from_status(&serde_json::from_str(object.get())?)),
    }
}
