//! From a kind, or a type as kubectl takes it, to the resources that serve it.
//!
//! It asks about one API group or version wherever it can. kube's `Discovery` reads them all, fails on one broken
//! APIService, and cannot tell a kind that is not installed from one whose API is down.

mod index;
mod rule_check;

use std::sync::Arc;
use std::time::Duration;

use readygate_engine::Resource;
use readygate_engine::discovery::{Discovered, Lookalike, TypeName, group_of, likeness};
use readygate_health::spelling::is_group_typo;

use self::index::Index;
use crate::client::{ApiError, Cluster};
use crate::ttl_cache::TtlCache;

const FOUND_TTL: Duration = Duration::from_secs(60);
const LOOKALIKES_TTL: Duration = Duration::from_secs(10);
const NOT_FOUND_TTL: Duration = Duration::from_millis(250);

/// How much of the cluster's discovery one answer covers.
#[derive(Clone, PartialEq, Eq, Hash)]
enum Coverage {
    Version(String),
    Group(String),
    Everything,
}

impl Coverage {
    fn of_group(group: &str) -> Self {
        if group.is_empty() { Self::Version("v1".to_owned()) } else { Self::Group(group.to_owned()) }
    }
}

pub(crate) struct Discovery {
    cluster: Cluster,
    indexes: TtlCache<Coverage, Result<Arc<Index>, ApiError>>,
}

impl Discovery {
    pub fn new(cluster: Cluster) -> Self {
        Self { cluster, indexes: TtlCache::default() }
    }

    /// `refresh` asks again although the kind was found lately.
    pub async fn kind(&self, api_version: &str, kind: &str, refresh: bool) -> Result<Discovered, ApiError> {
        if (api_version, kind) == ("helm.sh/v1", "Release") {
            return Ok(Discovered::Served(vec![helm_release()]));
        }
        self.find(Coverage::Version(api_version.to_owned()), refresh, |index| index.kind(kind)).await
    }

    /// The kind at its group's preferred version.
    pub async fn kind_in_group(&self, group: &str, kind: &str, refresh: bool) -> Result<Discovered, ApiError> {
        self.find(Coverage::of_group(group), refresh, |index| index.kind(kind)).await
    }

    /// Only a type that is neither well known nor written with its whole group needs the index of all groups.
    pub async fn type_named(&self, name: &TypeName, refresh: bool) -> Result<Discovered, ApiError> {
        if let Some(known) = name.well_known() {
            return self.kind(known.api_version, known.kind, refresh).await;
        }
        if let Some(group) = name.qualifier.as_ref().filter(|qualifier| qualifier.contains('.')) {
            match self.find(Coverage::Group(group.clone()), refresh, |index| index.type_named(name)).await {
                // The qualifier may be only the start of a group, or have a version before it.
                Ok(Discovered::NotServed { unavailable }) if unavailable.is_empty() => {}
                Err(ApiError::Status { .. }) => {}
                answer => return answer,
            }
        }
        self.find(Coverage::Everything, refresh, |index| index.type_named(name)).await
    }

    /// At all its versions, the preferred one first. It is an error if one of those does not answer.
    pub async fn resources_of(&self, group: &str) -> Result<Vec<Arc<Resource>>, ApiError> {
        let index = self.index(Coverage::of_group(group), |_| NOT_FOUND_TTL).await?;
        if !index.is_complete() {
            return Err(ApiError::Unreachable(format!("{group} does not answer")));
        }
        Ok(index.resources().cloned().collect())
    }

    /// The served group that this is most likely a misspelling of.
    pub async fn group_like(&self, group: &str) -> Result<Option<String>, ApiError> {
        let index = self.index(Coverage::Everything, |_| LOOKALIKES_TTL).await?;
        Ok(index.resources().map(|it| &it.api.group).find(|served| is_group_typo(group, served)).cloned())
    }

    /// The served kinds that resemble one that is not, closest first. `is_repeat` accepts an older index.
    pub async fn lookalikes(&self, api_version: &str, kind: &str, is_repeat: bool) -> Result<Vec<Lookalike>, ApiError> {
        let ttl = |index: &Result<_, _>| if is_repeat && index.is_ok() { LOOKALIKES_TTL } else { NOT_FOUND_TTL };
        let mut found = self.index(Coverage::Everything, ttl).await?.lookalikes(api_version, kind);
        let resource = helm_release();
        let likeness = likeness(api_version, kind, &resource, &[]);
        found.extend(likeness.map(|likeness| Lookalike { resource, likeness }));
        found.sort_by_key(|it| (it.likeness, it.resource.api.group != group_of(api_version)));
        Ok(found)
    }

    async fn find(
        &self,
        coverage: Coverage,
        refresh: bool,
        find: impl Fn(&Index) -> Discovered,
    ) -> Result<Discovered, ApiError> {
        let ttl = |index: &Result<Arc<Index>, ApiError>| match index {
            Ok(index) if !refresh && matches!(find(index), Discovered::Served(_)) => FOUND_TTL,
            _ => NOT_FOUND_TTL,
        };
        Ok(find(&*self.index(coverage, ttl).await?))
    }

    async fn index(
        &self,
        coverage: Coverage,
        ttl: impl Fn(&Result<Arc<Index>, ApiError>) -> Duration,
    ) -> Result<Arc<Index>, ApiError> {
        let fetch = |_| async {
            let index = match &coverage {
                Coverage::Version(api_version) => Index::of_version(&self.cluster, api_version).await,
                Coverage::Group(group) => Index::of_group(&self.cluster, group).await,
                Coverage::Everything => Index::of_everything(&self.cluster).await,
            };
            index.map(Arc::new)
        };
        self.indexes.get(coverage.clone(), ttl, fetch).await
    }
}

fn helm_release() -> Arc<Resource> {
    Resource::new("helm.sh/v1", "Release", "releases", true)
}
