//! A list decoded as it arrives, so that memory holds one object and not the collection.

use std::time::Duration;

use bytes::{Buf, Bytes, BytesMut};
use kube::client::Body;
use readygate_engine::source::Meta;
use serde::de::{DeserializeOwned, IgnoredAny};
use tokio::time::Instant;

use super::cluster::Cluster;
use super::collection::Collection;
use super::error::ApiError;
use super::item::Item;
use super::transport::{MAX_DOCUMENT, REQUEST_TIMEOUT, next_chunk};

pub(crate) struct Listing {
    body: Body,
    buffer: BytesMut,
    place: Place,
    has_items: bool,
    /// Where a watch goes on from. Known once the last item has been read.
    pub version: String,
}

#[derive(Clone, Copy)]
enum Place {
    Start,
    Fields,
    Items,
    End,
}

impl Listing {
    /// A consistent list: it holds everything that was written before it was asked for.
    pub async fn consistent(cluster: &Cluster, collection: &Collection, timeout: Duration) -> Result<Self, ApiError> {
        cluster.stream(collection.list(None)?, "list", timeout).await.map(Self::new)
    }

    /// A list from the server's cache: cheap and maybe stale, so never a reason to open a gate.
    pub async fn cached(cluster: &Cluster, collection: &Collection) -> Result<Self, ApiError> {
        cluster.stream(collection.list(Some("0"))?, "list", REQUEST_TIMEOUT).await.map(Self::new)
    }

    /// The first `limit` items of a consistent list. It reads to the end, so that the connection can be used again.
    pub async fn first(cluster: &Cluster, collection: &Collection, limit: usize) -> Result<Vec<Item>, ApiError> {
        let (mut listing, mut items) = (Self::consistent(cluster, collection, REQUEST_TIMEOUT).await?, Vec::new());
        while let Some(item) = listing.next().await? {
            if items.len() < limit {
                items.push(item);
            }
        }
        Ok(items)
    }

    fn new(body: Body) -> Self {
        Self { body, buffer: BytesMut::new(), place: Place::Start, has_items: false, version: String::new() }
    }

    /// The next item. `None` only at the end of a whole list: one that is cut short is an error.
    pub async fn next(&mut self) -> Result<Option<Item>, ApiError> {
        loop {
            if matches!(self.place, Place::End) {
                // Reading to the end lets the connection serve the next request.
                while self.fill().await? {}
                return Ok(None);
            }
            self.place = match (self.place, self.peek().await?) {
                (Place::Start, b'{') | (Place::Items, b']') => Place::Fields,
                (Place::Fields | Place::Items, b',') => self.place,
                (Place::Fields, b'}') if self.has_items => Place::End,
                (Place::Fields, b'"') => {
                    self.read_field().await?;
                    continue;
                }
                (Place::Items, b'{') => return self.value().await.map(|(head, raw)| Some(Item::new(head, raw))),
                _ => return Err(ApiError::Malformed),
            };
            self.buffer.advance(1);
        }
    }

    async fn read_field(&mut self) -> Result<(), ApiError> {
        let (name, _) = self.value::<String>().await?;
        if self.peek().await? != b':' {
            return Err(ApiError::Malformed);
        }
        self.buffer.advance(1);
        self.has_items |= name == "items";
        match (name.as_str(), self.peek().await?) {
            ("items", b'[') => {
                self.buffer.advance(1);
                self.place = Place::Items;
            }
            ("metadata", _) => self.version = self.value::<Meta>().await?.0.resource_version,
            _ => drop(self.value::<IgnoredAny>().await?),
        }
        Ok(())
    }

    async fn peek(&mut self) -> Result<u8, ApiError> {
        loop {
            self.buffer.advance(self.buffer.len() - self.buffer.trim_ascii_start().len());
            if let Some(&byte) = self.buffer.first() {
                return Ok(byte);
            }
            if !self.fill().await? {
                return Err(ApiError::Malformed);
            }
        }
    }

    async fn value<T: DeserializeOwned>(&mut self) -> Result<(T, Bytes), ApiError> {
        loop {
            let mut values = serde_json::Deserializer::from_slice(&self.buffer).into_iter::<T>();
            if let Some(Ok(value)) = values.next() {
                let length = values.byte_offset();
                return Ok((value, self.buffer.split_to(length).freeze()));
            }
            // Waiting for twice the bytes keeps the work on a large object linear.
            let held = self.buffer.len();
            while self.buffer.len() <= held * 2 && self.fill().await? {}
            if self.buffer.len() == held {
                return Err(ApiError::Malformed);
            }
        }
    }

    async fn fill(&mut self) -> Result<bool, ApiError> {
        if self.buffer.len() > MAX_DOCUMENT {
            return Err(ApiError::Malformed);
        }
        let chunk = next_chunk(&mut self.body, Instant::now() + REQUEST_TIMEOUT).await?;
        self.buffer.extend_from_slice(chunk.as_deref().unwrap_or_default());
        Ok(chunk.is_some())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    async fn read(text: &str) -> Result<(Vec<String>, String), ApiError> {
        let mut listing = Listing::new(Body::from(text.as_bytes().to_vec()));
        let mut names = Vec::new();
        while let Some(item) = listing.next().await? {
            names.push(item.meta.name);
        }
        Ok((names, listing.version))
    }

    const LIST: &str = r#"{"kind": "X", "items": [{"metadata": {"name": "a"}, "spec": {"items": ["]}"]}},
        {"metadata": {"name": "b"}}], "metadata": {"resourceVersion": "7"}}"#;

    #[tokio::test]
    async fn the_version_is_found_before_or_after_the_items() {
        assert_eq!(read(LIST).await, Ok((vec!["a".into(), "b".into()], "7".into())));
        assert_eq!(read(r#"{"metadata":{"resourceVersion":"8"},"items":null}"#).await, Ok((vec![], "8".into())));
    }

    #[tokio::test]
    async fn a_list_cut_short_anywhere_is_never_taken_for_a_whole_one() {
        for length in 0..LIST.len() {
            assert_eq!(read(&LIST[..length]).await, Err(ApiError::Malformed), "{length}");
        }
    }

    #[tokio::test]
    async fn a_document_that_is_no_list_is_not_an_empty_list() {
        assert_eq!(read(r#"{"status": "ok"}"#).await, Err(ApiError::Malformed));
    }

    #[tokio::test]
    async fn an_object_nested_too_deeply_does_not_hide_its_neighbours() {
        let deep = format!(r#"{{"metadata": {{"name": "deep"}}, "spec": {}{}}}"#, "[".repeat(5000), "]".repeat(5000));
        let list = format!(r#"{{"items": [{deep}, {{"metadata": {{"name": "next"}}}}]}}"#);
        assert_eq!(read(&list).await.unwrap().0, ["deep", "next"]);
    }
}
