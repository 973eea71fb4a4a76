//! Reads one of Helm's records. This is the only read of a Secret's data, and only the members' names, or specs, are kept.

use std::sync::Arc;
use std::time::Duration;

use readygate_api::Reason;
use readygate_engine::source::{Key, split_key};
use readygate_engine::{ReadError, Resource};
use serde_json::Value;

use crate::client::{ApiError, Collection, Item, Listing};
use crate::context::Context;
use crate::ttl_cache::TtlCache;

/// Gates that wait on one release ask for the same version at about the same time, and share one decoding.
const SHARED_FOR: Duration = Duration::from_secs(2);

/// A `helm.sh/v1` `Release`, or `None` if the record has gone.
type Release = Option<Arc<Value>>;
/// The driver, the record, its version, and whether the members' specs are wanted.
type Request = (Arc<Resource>, Key, u64, bool);

pub(crate) struct HelmRecords {
    context: Arc<Context>,
    releases: TtlCache<Request, Result<Release, ApiError>>,
}

impl HelmRecords {
    pub fn new(context: Arc<Context>) -> Self {
        Self { context, releases: TtlCache::default() }
    }

    pub async fn release(
        &self,
        driver: Arc<Resource>,
        key: Key,
        version: u64,
        with_specs: bool,
    ) -> Result<Release, ReadError> {
        let ttl = |release: &Result<_, _>| if release.is_ok() { SHARED_FOR } else { SHARED_FOR / 8 };
        let release = self
            .releases
            .get((driver.clone(), key.clone(), version, with_specs), ttl, |_| self.read(&driver, &key, with_specs))
            .await;
        release.map_err(|error| {
            self.context.audience.list_error(&driver, split_key(&key).0, &error, Reason::ApiUnavailable)
        })
    }

    async fn read(&self, driver: &Arc<Resource>, key: &Key, with_specs: bool) -> Result<Release, ApiError> {
        let (namespace, name) = split_key(key);
        let collection = Collection { metadata_only: false, ..Collection::new(driver, namespace) }.named(name);
        let request = Listing::first(&self.context.cluster, &collection, 1);
        let Some(item) = self.context.lists.run(request).await?.pop() else { return Ok(None) };
        // A small record can unpack to tens of megabytes, so it is decoded on the thread of its own namespace.
        let driver = driver.clone();
        self.context.tenants.run(&namespace.map(Arc::from), move || decode(&item, &driver, with_specs)).await.map(Some)
    }
}

fn decode(item: &Item, driver: &Resource, with_specs: bool) -> Result<Arc<Value>, ApiError> {
    let mut record = item.decode().map_err(|_| ApiError::Malformed)?.object;
    if let Some(fields) = record.as_object_mut() {
        fields.insert("apiVersion".into(), "v1".into());
        fields.insert("kind".into(), driver.api.kind.as_str().into());
    }
    let reduce = if with_specs { readygate_helm::release_object_with_specs } else { readygate_helm::release_object };
    Ok(Arc::new(reduce(&record)))
}
