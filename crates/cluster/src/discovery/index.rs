//! The API server's discovery documents, read into one list of resources and their names.

use std::sync::Arc;

use futures::future::try_join;
use futures::{StreamExt, stream};
use k8s_openapi::apimachinery::pkg::apis::meta::v1::{APIGroup, APIResourceList};
use kube::core::discovery::v2::APIGroupDiscovery;
use readygate_engine::Resource;
use readygate_engine::discovery::{Discovered, Lookalike, TypeName, likeness};
use serde::Deserialize;
use serde::de::DeserializeOwned;

use crate::client::{ApiError, Cluster, api_path, escape};

const JSON: &str = "application/json";
const AGGREGATED: &str = "application/json;g=apidiscovery.k8s.io;v=v2;as=APIGroupDiscoveryList,application/json";
const AT_ONCE: usize = 16;

/// In the server's order of preference.
#[derive(Default)]
pub(super) struct Index {
    entries: Vec<Entry>,
    /// The API versions that are down.
    unavailable: Vec<String>,
}

struct Entry {
    resource: Arc<Resource>,
    singular: String,
    short_names: Vec<String>,
    categories: Vec<String>,
}

/// `/api` or `/apis`: `items` from a server with aggregated discovery, `versions` or `groups` from an older one.
#[derive(Default, Deserialize)]
#[serde(default)]
struct Root {
    items: Vec<APIGroupDiscovery>,
    versions: Vec<String>,
    groups: Vec<APIGroup>,
}

impl Index {
    pub async fn of_version(cluster: &Cluster, api_version: &str) -> Result<Self, ApiError> {
        let list = match fetch::<APIResourceList>(cluster, &api_path(api_version), JSON).await? {
            // Every cluster serves the core API, so this address is not a cluster's.
            None if api_version == "v1" => return Err(ApiError::Malformed),
            list => list.unwrap_or_default(),
        };
        let entries = list.resources.into_iter().filter(|it| !it.name.contains('/')).map(|it| Entry {
            resource: Resource::new(api_version, &it.kind, &it.name, it.namespaced),
            singular: it.singular_name,
            short_names: it.short_names.unwrap_or_default(),
            categories: it.categories.unwrap_or_default(),
        });
        Ok(Self { entries: entries.collect(), unavailable: Vec::new() })
    }

    pub async fn of_group(cluster: &Cluster, group: &str) -> Result<Self, ApiError> {
        let group = fetch::<APIGroup>(cluster, &format!("/apis/{}", escape(group)), JSON).await?;
        let mut index = Self::default();
        index.add_versions(cluster, group.into_iter().flat_map(versions_of).collect()).await;
        Ok(index)
    }

    pub async fn of_everything(cluster: &Cluster) -> Result<Self, ApiError> {
        let roots = try_join(fetch::<Root>(cluster, "/api", AGGREGATED), fetch::<Root>(cluster, "/apis", AGGREGATED));
        let (core, named) = roots.await?;
        let mut index = Self::default();
        for root in [core, named] {
            let Root { items, versions, groups } = root.ok_or(ApiError::Malformed)?;
            items.into_iter().for_each(|group| index.add_aggregated(group));
            let api_versions = versions.into_iter().chain(groups.into_iter().flat_map(versions_of)).collect();
            index.add_versions(cluster, api_versions).await;
        }
        Ok(index)
    }

    pub fn resources(&self) -> impl Iterator<Item = &Arc<Resource>> {
        self.entries.iter().map(|entry| &entry.resource)
    }

    pub fn is_complete(&self) -> bool {
        self.unavailable.is_empty()
    }

    pub fn kind(&self, kind: &str) -> Discovered {
        match self.entries.iter().find(|entry| entry.resource.api.kind == kind) {
            Some(entry) => Discovered::Served(vec![entry.resource.clone()]),
            None => Discovered::NotServed { unavailable: self.unavailable.clone() },
        }
    }

    /// As in kubectl, a name comes before a short name, and that before a category.
    pub fn type_named(&self, name: &TypeName) -> Discovered {
        let word = &name.resource;
        let allowed = || self.entries.iter().filter(|entry| name.allows(&entry.resource.api.api_version));
        let has_name = |entry: &&Entry| {
            let api = &entry.resource.api;
            api.plural == *word || entry.singular == *word || api.kind.eq_ignore_ascii_case(word)
        };
        if let Some(entry) = allowed().find(has_name).or_else(|| allowed().find(|it| it.short_names.contains(word))) {
            return Discovered::Served(vec![entry.resource.clone()]);
        }
        let mut resources: Vec<Arc<Resource>> = Vec::new();
        for Entry { resource, .. } in allowed().filter(|entry| entry.categories.contains(word)) {
            if !resources.iter().any(|other| other.is(&resource.api.group, &resource.api.kind)) {
                resources.push(resource.clone());
            }
        }
        if resources.is_empty() {
            let unavailable = self.unavailable.iter().filter(|api_version| name.allows(api_version));
            return Discovered::NotServed { unavailable: unavailable.cloned().collect() };
        }
        Discovered::Served(resources)
    }

    /// Each at its preferred version.
    pub fn lookalikes(&self, api_version: &str, kind: &str) -> Vec<Lookalike> {
        let mut found: Vec<Lookalike> = Vec::new();
        for Entry { resource, singular, short_names, .. } in &self.entries {
            let aliases = [&resource.api.plural, singular].into_iter().chain(short_names).map(String::as_str);
            if let Some(likeness) = likeness(api_version, kind, resource, &aliases.collect::<Vec<_>>())
                && !found.iter().any(|other| other.resource.is(&resource.api.group, &resource.api.kind))
            {
                found.push(Lookalike { resource: resource.clone(), likeness });
            }
        }
        found
    }

    async fn add_versions(&mut self, cluster: &Cluster, api_versions: Vec<String>) {
        let read = |api_version: String| async { (Self::of_version(cluster, &api_version).await, api_version) };
        let mut answers = stream::iter(api_versions).map(read).buffered(AT_ONCE);
        while let Some((answer, api_version)) = answers.next().await {
            match answer {
                Ok(index) => self.entries.extend(index.entries),
                Err(_) => self.unavailable.push(api_version),
            }
        }
    }

    fn add_aggregated(&mut self, group: APIGroupDiscovery) {
        let name = group.metadata.and_then(|metadata| metadata.name).unwrap_or_default();
        for version in group.versions {
            let number = version.version.unwrap_or_default();
            let api_version = if name.is_empty() { number } else { format!("{name}/{number}") };
            if version.freshness.as_deref() == Some("Stale") {
                self.unavailable.push(api_version.clone());
            }
            self.entries.extend(version.resources.into_iter().filter_map(|it| {
                let is_namespaced = it.scope.as_deref() == Some("Namespaced");
                Some(Entry {
                    resource: Resource::new(&api_version, &it.response_kind?.kind?, &it.resource?, is_namespaced),
                    singular: it.singular_resource.unwrap_or_default(),
                    short_names: it.short_names,
                    categories: it.categories,
                })
            }));
        }
    }
}

fn versions_of(group: APIGroup) -> impl Iterator<Item = String> {
    group.versions.into_iter().map(|version| version.group_version)
}

/// `None` if the server has no such path.
async fn fetch<T: DeserializeOwned>(cluster: &Cluster, path: &str, accept: &str) -> Result<Option<T>, ApiError> {
    match cluster.get(path, accept).await {
        Ok(body) => Ok(Some(serde_json::from_slice(&body)?)),
        Err(error) if error.code() == Some(404) => Ok(None),
        Err(error) => Err(error),
    }
}
