//! Whether the operator that wrote a gate's status is still there, going by its Lease.
//!
//! Both times that are compared are the API server's: its clock as the answer arrives, and its stamp on the last write.
//! The clock of neither the operator nor the reader decides.

use std::time::Duration;

use jiff::{SignedDuration, Timestamp};
use k8s_openapi::api::coordination::v1::Lease;
use readygate_engine::provider::LeaseState;

use crate::client::{ApiError, Cluster, escape};
use crate::ttl_cache::TtlCache;

/// A renewal that was this old when it was stored is no renewal, but a Lease that was restored from a backup.
const MAX_CLOCK_LAG: SignedDuration = SignedDuration::from_mins(5);
/// How long one read of a Lease serves all who ask, unless the Lease expires sooner.
const TTL: Duration = Duration::from_secs(1);

/// Each answer is kept with the time for which it may be used again.
#[derive(Default)]
pub(crate) struct Leases(TtlCache<String, Result<(LeaseState, Duration), ApiError>>);

impl Leases {
    /// `reference` is `namespace/name`.
    pub async fn state(&self, cluster: &Cluster, reference: &str) -> Result<LeaseState, ApiError> {
        let ttl = |answer: &Result<(LeaseState, Duration), _>| answer.as_ref().map_or(TTL, |(_, ttl)| *ttl);
        match self.0.get(reference.to_owned(), ttl, |_| read(cluster, reference)).await {
            Ok((state, _)) => Ok(state),
            Err(error) if error.code() == Some(404) => Ok(LeaseState::Lapsed("does not exist".to_owned())),
            Err(error) if error.code() == Some(403) => Ok(LeaseState::Forbidden),
            Err(error) => Err(error),
        }
    }
}

async fn read(cluster: &Cluster, reference: &str) -> Result<(LeaseState, Duration), ApiError> {
    let is_name = |part: &str| part.starts_with(|first: char| first.is_ascii_alphanumeric());
    let Some((namespace, name)) = reference.split_once('/').filter(|(space, name)| is_name(space) && is_name(name))
    else {
        return Ok((LeaseState::Lapsed("cannot exist".to_owned()), TTL));
    };
    let lease = cluster.namespaced::<Lease>(namespace).get(&escape(name)).await?;
    let now = cluster.server_time();
    let state = state_of(&lease, now);
    let is_lasting = state == state_of(&lease, now.checked_add(TTL).unwrap_or(now));
    Ok((state, if is_lasting { TTL } else { Duration::ZERO }))
}

fn state_of(lease: &Lease, now: Timestamp) -> LeaseState {
    let spec = lease.spec.clone().unwrap_or_default();
    let (Some(claimed), Some(seconds)) = (spec.renew_time.or(spec.acquire_time), spec.lease_duration_seconds) else {
        return LeaseState::Lapsed("has never been renewed".to_owned());
    };
    if spec.holder_identity.is_none_or(|holder| holder.is_empty()) {
        return LeaseState::Lapsed("has no holder".to_owned());
    }
    let stamp = renewal_stamp(lease).filter(|stamp| stamp.duration_since(claimed.0) < MAX_CLOCK_LAG);
    let renewed = stamp.unwrap_or(claimed.0);
    if now.duration_since(renewed) > SignedDuration::from_secs(seconds.into()) {
        return LeaseState::Lapsed(format!("has expired (last renewed {renewed:.0})"));
    }
    LeaseState::Held
}

/// When the server stored the last change to `renewTime`. Someone else's new label is no renewal.
fn renewal_stamp(lease: &Lease) -> Option<Timestamp> {
    let entries = lease.metadata.managed_fields.iter().flatten();
    let owners =
        entries.filter(|entry| entry.fields_v1.as_ref().is_some_and(|it| it.0["f:spec"]["f:renewTime"].is_object()));
    owners.filter_map(|entry| Some(entry.time.as_ref()?.0)).max()
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    /// The server stored the renewal at 12:00:00, and a label at 12:00:14. `claimed` is by the holder's clock.
    fn is_held(holder: &str, claimed: &str, now: &str) -> bool {
        let day = |time: &str| format!("2030-01-01T{time}.000000Z");
        let lease = json!({
            "metadata": {"managedFields": [
                {"time": day("12:00:00"), "fieldsV1": {"f:spec": {"f:renewTime": {}}}},
                {"time": day("12:00:14"), "fieldsV1": {"f:metadata": {}}},
            ]},
            "spec": {"holderIdentity": holder, "leaseDurationSeconds": 15, "renewTime": day(claimed)},
        });
        state_of(&serde_json::from_value(lease).unwrap(), day(now).parse().unwrap()) == LeaseState::Held
    }

    #[test]
    fn a_lease_is_held_for_its_duration_and_only_while_it_has_a_holder() {
        assert!(is_held("a", "12:00:00", "12:00:15"));
        assert!(!is_held("a", "12:00:00", "12:00:16"));
        assert!(!is_held("", "12:00:00", "12:00:01"));
    }

    #[test]
    fn the_holders_clock_does_not_decide() {
        assert!(is_held("a", "11:59:40", "12:00:01"));
        assert!(!is_held("a", "13:00:00", "12:00:16"));
    }

    #[test]
    fn a_lease_restored_from_a_backup_is_not_held() {
        assert!(!is_held("a", "09:00:00", "12:00:01"));
    }
}
