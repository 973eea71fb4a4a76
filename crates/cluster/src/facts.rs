//! What an object alone cannot tell: its kind's schema and its StorageClass. Read only when a rule asks.

use std::sync::Arc;
use std::time::Duration;

use k8s_openapi::api::storage::v1::StorageClass;
use readygate_engine::Resource;
use readygate_health::spelling::Name;
use readygate_health::{BindingMode, Facts, Want};

use crate::client::{Cluster, escape};
use crate::discovery::Discovery;
use crate::ttl_cache::TtlCache;

/// Short, because an upgraded CRD or a replaced class can turn "nothing to wait for" into a false Ready.
const TTL: Duration = Duration::from_secs(2);

pub(crate) struct FactFinder {
    cluster: Cluster,
    discovery: Arc<Discovery>,
    schemas: TtlCache<(Arc<Resource>, Vec<Name>), Option<Facts>>,
    classes: TtlCache<String, Option<BindingMode>>,
}

impl FactFinder {
    pub fn new(cluster: Cluster, discovery: Arc<Discovery>) -> Self {
        Self { cluster, discovery, schemas: TtlCache::default(), classes: TtlCache::default() }
    }

    /// `None` if the fact cannot be had now.
    pub async fn find(&self, want: &Want, resource: &Arc<Resource>) -> Option<Facts> {
        match want {
            Want::StatusSchema => self.schema(resource, &[]).await,
            Want::Names(names) => self.schema(resource, names).await,
            Want::StorageClass(name) => {
                let mode = self.classes.get(name.clone(), lifetime, |_| self.binding_mode(name)).await?;
                Some(Facts { storage_class: Some(mode), ..Facts::default() })
            }
        }
    }

    async fn schema(&self, resource: &Arc<Resource>, names: &[Name]) -> Option<Facts> {
        self.schemas.get((resource.clone(), names.to_vec()), lifetime, |_| self.discovery.facts(names, resource)).await
    }

    async fn binding_mode(&self, name: &str) -> Option<BindingMode> {
        let class = self.cluster.all::<StorageClass>().get(&escape(name)).await.ok()?;
        match class.volume_binding_mode?.as_str() {
            "WaitForFirstConsumer" => Some(BindingMode::WaitForFirstConsumer),
            _ => Some(BindingMode::Immediate),
        }
    }
}

fn lifetime<T>(fact: &Option<T>) -> Duration {
    if fact.is_some() { TTL } else { TTL / 8 }
}
