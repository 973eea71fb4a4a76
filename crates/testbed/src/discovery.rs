//! From a kind's name to its URL.

use anyhow::{Context, Result};
use parking_lot::Mutex;
use serde_json::Value;

use crate::api::{Api, items};
use crate::objects::GROUP;

const AGGREGATED: &str = "application/json;g=apidiscovery.k8s.io;v=v2;as=APIGroupDiscoveryList";

#[derive(Clone)]
pub(crate) struct Resource {
    group: String,
    version: String,
    kind: String,
    plural: String,
    namespaced: bool,
}

impl Resource {
    pub fn path(&self, namespace: &str) -> String {
        let Self { group, version, plural, .. } = self;
        let root = if group.is_empty() { format!("/api/{version}") } else { format!("/apis/{group}/{version}") };
        if self.namespaced { format!("{root}/namespaces/{namespace}/{plural}") } else { format!("{root}/{plural}") }
    }
}

/// What one server serves, read again on a miss.
#[derive(Default)]
pub(crate) struct Discovery(Mutex<Vec<Resource>>);

impl Discovery {
    /// `name` is `Kind` or `Kind.group`. A bare kind that several groups serve means the core group's, then the
    /// testbed's.
    pub fn by_name(&self, api: &Api, name: &str) -> Result<Resource> {
        let (kind, group) = name.split_once('.').map_or((name, None), |(kind, group)| (kind, Some(group)));
        self.find(api, |served| served.kind == kind && group.is_none_or(|group| served.group == group))?
            .with_context(|| format!("the server has no kind {name}"))
    }

    pub fn by_version(&self, api: &Api, api_version: &str, kind: &str) -> Result<Resource> {
        let (group, version) = api_version.split_once('/').unwrap_or(("", api_version));
        self.find(api, |served| served.kind == kind && served.group == group && served.version == version)?
            .with_context(|| format!("the server has no kind {kind} in {api_version}"))
    }

    /// The next use of the kind reads discovery again.
    pub fn forget(&self, group: &str, kind: &str) {
        self.0.lock().retain(|served| served.group != group || served.kind != kind);
    }

    fn find(&self, api: &Api, wanted: impl Fn(&Resource) -> bool) -> Result<Option<Resource>> {
        let mut known = self.0.lock();
        if !known.iter().any(&wanted) {
            *known = [read(api, "/api")?, read(api, "/apis")?].concat();
            known.sort_by_key(|served| (!served.group.is_empty(), served.group != GROUP));
        }
        Ok(known.iter().find(|served| wanted(served)).cloned())
    }
}

fn read(api: &Api, root: &str) -> Result<Vec<Resource>> {
    let text = |value: &Value| value.as_str().unwrap_or_default().to_owned();
    let document = api.send(http::Request::get(root).header("accept", AGGREGATED), Vec::new())?.success()?;
    let mut served = Vec::new();
    for group in items(&document["items"]) {
        for version in items(&group["versions"]) {
            served.extend(items(&version["resources"]).iter().map(|resource| Resource {
                group: text(&group["metadata"]["name"]),
                version: text(&version["version"]),
                kind: text(&resource["responseKind"]["kind"]),
                plural: text(&resource["resource"]),
                namespaced: resource["scope"] == "Namespaced",
            }));
        }
    }
    Ok(served)
}
