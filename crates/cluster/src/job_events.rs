//! Tells from its Events how a Job ended that has been removed.

use k8s_openapi::api::core::v1::Event;
use readygate_engine::Resource;
use readygate_engine::source::{Key, split_key};
use readygate_evidence::MAX_LISTED;

use crate::client::{ApiError, Cluster, Collection, Listing};

/// The UID of the last Job of this name, if it completed.
pub(crate) async fn completed_job(cluster: &Cluster, key: &Key) -> Result<Option<String>, ApiError> {
    let (namespace, name) = split_key(key);
    // No Job has a name that a field selector would have to escape.
    if name.contains([',', '=', '\\']) {
        return Ok(None);
    }
    let fields = format!("involvedObject.apiVersion=batch/v1,involvedObject.kind=Job,involvedObject.name={name}");
    let collection = Collection { fields: Some(fields), ..Collection::new(&Resource::of::<Event>(true), namespace) };
    let items = Listing::first(cluster, &collection, MAX_LISTED + 1).await?;
    let events: Option<Vec<_>> = items.iter().map(|item| Some(item.decode().ok()?.object)).collect();
    Ok(events.filter(|events| events.len() <= MAX_LISTED).and_then(|events| readygate_evidence::completed_job(&events)))
}
