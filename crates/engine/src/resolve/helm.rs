//! A Helm release is no object of the cluster's. It is derived from the record of its highest revision.
//!
//! The records' metadata is watched. Only the highest is read whole, once for each of its versions.

use std::collections::BTreeMap;
use std::sync::Arc;

use k8s_openapi::api::core::v1::{ConfigMap, Secret};
use kube_core::{Expression, Selector, SelectorExt};
use readygate_health::Facts;
use serde_json::Value;
use tokio::time::Instant;

use super::lookups::Refresh;
use super::obstacle::{Obstacle, UnresolvedReason};
use super::query::Query;
use super::walk::{Handle, Walk};
use crate::access::Read;
use crate::provider::{Lookup, Same, VerdictRequest};
use crate::resource::Resource;
use crate::source::{
    Check, Key, ObjectSelector, Observation, Related, Selection, SourceKey, Supply, Teardown, Update, key_of, observe,
    split_key,
};

/// The record of a release's highest revision.
pub(super) struct Latest {
    number: u64,
    is_uninstalled: bool,
    driver: Arc<Resource>,
    pub key: Key,
    version: u64,
}

/// What one storage driver holds.
struct Driver {
    handle: Result<Handle, Obstacle>,
    is_synced: bool,
    /// Its first read has ended, well or badly.
    is_answered: bool,
    /// It may not be read. Any other failure is waited out.
    is_refused: bool,
    has_records: bool,
}

impl Walk<'_> {
    pub(super) fn select_helm_releases(
        &mut self,
        query: &Query<'_>,
        resource: &Arc<Resource>,
        namespace: Option<&str>,
        selection: Selection,
    ) -> Result<Handle, Obstacle> {
        let mut latest = BTreeMap::new();
        let secrets = self.read_driver(query, Resource::of::<Secret>(true), namespace, &mut latest);
        // Secrets are Helm's default. ConfigMaps are looked at only if a release may be there.
        let is_installed = latest.values().any(|latest| !latest.is_uninstalled);
        let needs_config_maps = secrets.is_answered && !(is_installed && query.name().is_some());
        let config_maps =
            needs_config_maps.then(|| self.read_driver(query, Resource::of::<ConfigMap>(true), namespace, &mut latest));

        // A driver that may not be read is passed over if the other has the release, or may yet turn out to have it.
        let is_elsewhere = config_maps.as_ref().is_some_and(|it| it.has_records || !(it.is_synced || it.is_refused));
        // A history of its own shows that the release was kept in Secrets, so the right to those is enough.
        let has_history = secrets.has_records && query.name().is_some();
        let must_be_absent = selection.check.is_absent();
        let counted = [
            Some(secrets).filter(|it| !(it.is_refused && is_elsewhere && query.name().is_some())),
            config_maps.filter(|it| !it.is_refused || it.has_records || (must_be_absent && !has_history)),
        ];
        let (mut is_complete, mut failure) = (true, None);
        for driver in counted.into_iter().flatten() {
            is_complete &= driver.is_synced;
            let handle = driver.handle?;
            self.place(handle, &query.position, false);
            failure = failure.or(self.state(handle).and_then(|it| it.unsynced_since.zip(it.error.clone())));
        }

        let source =
            SourceKey { resource: resource.clone(), namespace: namespace.map(Arc::from), supply: Supply::Derived };
        let handle = self.select(source, selection.clone());
        let is_known = self.state(handle).is_some_and(|it| it.is_known);
        // Otherwise it would look as if its first read were still under way.
        if let Some((since, error)) = failure.filter(|_| !is_known) {
            return Err(Obstacle::failed(since, error));
        }
        let mut releases = Vec::new();
        for (key, latest) in latest {
            let (namespace, name) = split_key(&key);
            if selection.except.iter().flat_map(|it| it.iter()).any(|it| it.fits_place(namespace, Some(name))) {
                continue;
            }
            match self.release(handle, &key, &latest, &selection, query.depth == 0) {
                Ok(release) => releases.extend(release.map(|release| (key, release))),
                Err(obstacle) => {
                    is_complete = false;
                    // A selection that has never been filled already says that it is syncing.
                    if is_known || !obstacle.is_unanswered() {
                        self.add_unresolved(&query.position, self.id(handle, &key), obstacle);
                    }
                }
            }
        }
        if is_complete {
            self.out.sources[handle.source].members.apply(Update::poll(handle.slot, releases, Instant::now()));
        }
        Ok(handle)
    }

    fn read_driver(
        &mut self,
        query: &Query<'_>,
        driver: Arc<Resource>,
        namespace: Option<&str>,
        latest: &mut BTreeMap<Key, Latest>,
    ) -> Driver {
        if let Err(obstacle) = self.authorize(Read { resource: &driver, namespace, name: None, is_for_helm: true }) {
            let is_refused = matches!(obstacle.reason, UnresolvedReason::Refused);
            let is_answered = !obstacle.is_unanswered();
            return Driver { handle: Err(obstacle), is_synced: false, is_answered, is_refused, has_records: false };
        }
        let labels = [Some(("owner", "helm")), query.name().map(|name| ("name", name))].into_iter().flatten();
        let labels: Selector = labels.map(|(label, value)| Expression::Equal(label.into(), value.into())).collect();
        let selection = Selection {
            includes_deleting: true,
            ..Selection::new(ObjectSelector::labels(labels.into()), Check::HelmRecord)
        };
        let source =
            SourceKey { resource: driver.clone(), namespace: namespace.map(Arc::from), supply: Supply::MetadataWatch };
        let handle = self.select(source, selection);

        let mut own = BTreeMap::<Key, Latest>::new();
        for (key, record) in self.records(handle) {
            let observation = &record.observation;
            let Some(Related::HelmRecord { release, number, is_uninstalled }) = observation.related.as_deref() else {
                continue;
            };
            let release = key_of(split_key(key).0, release);
            if own.get(&release).is_none_or(|known| known.number < *number) {
                // A break in the watch may hide a restore of etcd, after which a version can hold another record.
                let version = observation.version.unwrap_or_default().wrapping_add(self.source(handle).members.breaks);
                own.insert(
                    release,
                    Latest {
                        number: *number,
                        is_uninstalled: *is_uninstalled,
                        driver: driver.clone(),
                        key: key.clone(),
                        version,
                    },
                );
            }
        }
        let has_records = !own.is_empty();
        // Each driver numbers its own revisions, so one's history must not hide the other's release.
        own.retain(|release, new| latest.get(release).is_none_or(|known| known.is_uninstalled && !new.is_uninstalled));
        latest.append(&mut own);
        let state = self.state(handle);
        let (is_synced, is_refused) = state.map_or((false, false), |state| (state.is_synced(), state.is_refused));
        let is_answered = state.is_some_and(|state| state.is_known || state.error.is_some());
        Driver { handle: Ok(handle), is_synced, is_answered, is_refused, has_records }
    }

    /// `None` if the selection does not pick it.
    fn release(
        &mut self,
        handle: Handle,
        key: &Key,
        latest: &Latest,
        selection: &Selection,
        is_target: bool,
    ) -> Result<Option<Observation>, Obstacle> {
        let (version, now) = (&latest.version, Instant::now());
        let object = self.helm_record(latest, latest.key.clone(), is_target && self.plan.matches_release_specs)?;
        // If the record has gone, its watch is about to say so.
        let object = object.ok_or_else(|| Obstacle::unanswered(now))?;
        if matches!(&selection.selector, ObjectSelector::Labels(selector, _) if !selector.matches(&labels_of(&object)))
        {
            return Ok(None);
        }
        // `helm uninstall --keep-history` leaves a record of a release that is gone.
        let passes_over_history = match selection.check {
            Check::Absent(teardown) => teardown == Teardown::No,
            _ => selection.selector.name().is_none(),
        };
        if passes_over_history && object["status"]["state"] == "uninstalled" {
            return Ok(None);
        }
        if is_target {
            self.check_rollback((handle, key), latest, &object, &selection.check)?;
        }
        let known = self.record(handle, key).map(|it| it.observation.clone());
        let rules = self.rules().ok_or_else(|| Obstacle::unanswered(now))?;
        let rules_hash = rules.health_rules_hash("helm.sh/v1", "Release");
        if let Some(known) = known.filter(|known| (known.version, known.rules) == (Some(*version), rules_hash)) {
            return Ok(Some(known));
        }
        let observation =
            self.judge(VerdictRequest { object: object.into(), check: selection.check.clone(), rules: rules.into() })?;
        let generation = i64::try_from(latest.number).unwrap_or(i64::MAX);
        Ok(Some(Observation { version: Some(*version), generation, rules: rules_hash, ..observation }))
    }

    /// The release as the record `key` has it, or `None` if there is no such record. It is read again when `latest` changes.
    pub(super) fn helm_record(
        &mut self,
        latest: &Latest,
        key: Key,
        with_specs: bool,
    ) -> Result<Option<Arc<Value>>, Obstacle> {
        let lookup = Lookup::HelmRelease { driver: latest.driver.clone(), key, version: latest.version, with_specs };
        self.memory.lookups.ask(lookup, Refresh::Never)
    }

    /// A walk must not block on a tenant's expression, so that is looked up.
    fn judge(&mut self, request: VerdictRequest) -> Result<Observation, Obstacle> {
        if self.inputs.tenant.is_none() {
            let VerdictRequest { object, check, rules } = &request;
            return Ok(observe(object, check, rules, &Facts::default(), self.inputs.settings.keeps_details));
        }
        let lookup = Lookup::Verdict(self.inputs.tenant.clone(), request);
        self.memory.lookups.ask(lookup, Refresh::Never).map(|judged: Same<Observation>| Observation::clone(&judged))
    }
}

fn labels_of(object: &Value) -> BTreeMap<String, String> {
    serde_json::from_value(object["metadata"]["labels"].clone()).unwrap_or_default()
}
