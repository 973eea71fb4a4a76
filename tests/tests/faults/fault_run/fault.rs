//! The faults, and a seeded plan of them.

use std::ops::Range;
use std::thread::sleep;
use std::time::{Duration, Instant};

use anyhow::{Result, ensure};
use fastrand::Rng;
use readygate_tests::*;

use super::canary::NAMESPACE_LABEL;
use super::churn::NEIGHBOUR;
use super::objects::{REMOVABLE_KIND, dial_rule, test_crd};
use super::specs::pick;
use super::world::{
    AGGREGATED_GROUP, EMPTY_NAMESPACES, HELD_LINK, LAGGING_LINKS, NAMESPACES, PROXY_USERS, Shard, World,
};

/// The faults of a round begin within this time, on average.
const STORM: Duration = Duration::from_secs(32);
/// The resources whose watches lag or are held, the commonest twice.
const WATCHED: [&str; 13] = [
    "widgets",
    "widgets",
    "gadgets",
    "gadgets",
    "deployments",
    "stacks",
    "dials",
    "jobs",
    "secrets",
    "endpointslices",
    "namespaces",
    "healthrules",
    "readinessgates",
];

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Kind {
    ApiServerKilled,
    EtcdCompacted,
    WatchesExpired,
    ConnectionsDropped,
    ConnectionsRefused,
    ConnectionsDelayed,
    ConnectionsFrozen,
    ConnectionsAbandoned,
    OneKindLagging,
    OneKindHeld,
    Throttled,
    AggregatedApiDown,
    CrdRemoved,
    OperatorRightsWithdrawn,
    AccountRightsWithdrawn,
    LeaderKilled,
    LeaderPaused,
    SecondServerLagging,
    SecondServerHeld,
    NamespaceChurn,
    BusyNeighbour,
    HealthRuleChanged,
    /// It comes between rounds, since it would hide what other faults have left stuck.
    EtcdRestored,
}

/// For each kind: how many a round has, and for how many milliseconds one lasts.
const ROUND: [(Kind, usize, Range<u64>); 22] = [
    (Kind::ApiServerKilled, 1, 0..1000),
    (Kind::EtcdCompacted, 5, 0..1),
    (Kind::WatchesExpired, 8, 0..1),
    (Kind::ConnectionsDropped, 9, 0..1),
    (Kind::ConnectionsRefused, 4, 100..1500),
    (Kind::ConnectionsDelayed, 9, 500..3000),
    (Kind::ConnectionsFrozen, 5, 200..3000),
    (Kind::ConnectionsAbandoned, 2, 0..1),
    (Kind::OneKindLagging, 22, 1000..5000),
    (Kind::OneKindHeld, 13, 500..4000),
    (Kind::Throttled, 7, 200..2000),
    (Kind::AggregatedApiDown, 1, 2000..6000),
    (Kind::CrdRemoved, 1, 0..2000),
    (Kind::OperatorRightsWithdrawn, 1, 500..3000),
    (Kind::AccountRightsWithdrawn, 1, 1000..6000),
    (Kind::LeaderKilled, 2, 0..1),
    // On both sides of the Lease's duration.
    (Kind::LeaderPaused, 2, 2000..7000),
    (Kind::SecondServerLagging, 12, 2000..6000),
    // Well past the 30 s for which a gate may go without sight.
    (Kind::SecondServerHeld, 1, 40_000..42_000),
    (Kind::NamespaceChurn, 6, 1000..4000),
    (Kind::BusyNeighbour, 6, 1000..4000),
    (Kind::HealthRuleChanged, 7, 0..1),
];

#[derive(Clone, Debug)]
pub struct Fault {
    pub kind: Kind,
    /// From the start of the fault before it.
    pub after: Duration,
    lasts: Duration,
    proxy: usize,
    resource: &'static str,
    lag: Duration,
    /// For the choices that only one kind has to make.
    seed: u64,
}

/// Every round has every kind of fault.
pub fn plan_round(rng: &mut Rng) -> Vec<Fault> {
    let kinds = ROUND.iter().flat_map(|(kind, count, lasts)| std::iter::repeat_n((*kind, lasts), *count));
    let mut kinds: Vec<_> = kinds.collect();
    rng.shuffle(&mut kinds);
    // It lasts as long as all the others together.
    kinds.sort_by_key(|(kind, _)| *kind != Kind::SecondServerHeld);
    let longest_gap = STORM * 2 / kinds.len() as u32;
    let plan = |(kind, lasts): (Kind, &Range<u64>)| Fault {
        kind,
        after: longest_gap.mul_f64(rng.f64()),
        lasts: Duration::from_millis(rng.u64(lasts.clone())),
        proxy: rng.usize(..PROXY_USERS.len()),
        resource: pick(rng, &WATCHED),
        lag: Duration::from_millis(rng.u64(50..1500)),
        seed: rng.u64(..),
    };
    kinds.into_iter().map(plan).collect()
}

impl Fault {
    /// The shards whose operator cannot write a status while it lasts.
    pub fn silences(&self) -> Vec<Shard> {
        match self.kind {
            Kind::ApiServerKilled => vec![Shard::Paired, Shard::Lasting],
            Kind::LeaderKilled | Kind::LeaderPaused => vec![Shard::Paired],
            Kind::ConnectionsRefused | Kind::ConnectionsFrozen | Kind::ConnectionsAbandoned | Kind::Throttled => {
                PROXY_USERS[self.proxy].into_iter().collect()
            }
            _ => Vec::new(),
        }
    }

    /// Brings the fault about, lets it last, and ends it.
    pub fn strike(&self, world: &World) {
        let (plane, api, proxy) = (world.scene.plane(), world.scene.api(), &world.proxies[self.proxy]);
        let lag = |on: bool| if on { self.lag } else { Duration::ZERO };
        let mut rng = Rng::with_seed(self.seed);
        match self.kind {
            Kind::ApiServerKilled => {
                plane.kill_api_server();
                sleep(self.lasts);
                or_fail(plane.start_api_server());
            }
            Kind::EtcdCompacted => wait_for("a compaction that no other overtakes", || plane.compact()),
            Kind::WatchesExpired => proxy.expire_watches(),
            Kind::ConnectionsDropped => proxy.drop_connections(),
            Kind::ConnectionsRefused => self.switch(|on| proxy.refuse(on)),
            Kind::ConnectionsDelayed => self.switch(|on| proxy.delay(lag(on) / 3)),
            Kind::ConnectionsFrozen => self.switch(|on| proxy.freeze(on)),
            Kind::ConnectionsAbandoned => proxy.abandon_connections(),
            Kind::OneKindLagging => self.switch(|on| proxy.delay_watches(self.resource, lag(on))),
            Kind::OneKindHeld => {
                self.switch(
                    |on| {
                        if on { proxy.hold_watches(self.resource) } else { proxy.release_watches(self.resource) }
                    },
                );
            }
            Kind::Throttled => self.switch(|on| proxy.throttle(on)),
            Kind::AggregatedApiDown => {
                self.insist(|on| {
                    if on { api.apply(&dead_api_service()).map(drop) } else { remove(api, &dead_api_service()) }
                });
            }
            Kind::CrdRemoved => self
                .insist(|on| if on { remove(api, &test_crd(REMOVABLE_KIND)) } else { world.install_removable_crd() }),
            // The pair runs under the same account.
            Kind::OperatorRightsWithdrawn => self.insist(|on| world.lasting.set_reads_groups(!on)),
            Kind::AccountRightsWithdrawn => self.insist(|on| {
                [Shard::Paired, Shard::Lasting]
                    .into_iter()
                    .try_for_each(|shard| world.set_accounts_may_read(shard, !on))
            }),
            Kind::LeaderKilled => {
                let (mut pair, leader) = world.leader();
                pair[leader].process().signal(Signal::SIGKILL);
                pair[leader] = or_fail(pair[leader].replica());
            }
            Kind::LeaderPaused => {
                let (pair, leader) = world.leader();
                self.switch(|on| pair[leader].process().signal(if on { Signal::SIGSTOP } else { Signal::SIGCONT }));
            }
            Kind::SecondServerLagging => {
                let link = world.second_server.link(pick(&mut rng, &LAGGING_LINKS));
                self.switch(|on| link.delay(lag(on) * 2));
            }
            Kind::SecondServerHeld => self.switch(|on| world.second_server.link(HELD_LINK).hold(on)),
            Kind::NamespaceChurn => self.ten_times_a_second(|| {
                let labels =
                    json!({"tier": rng.bool().then_some("gold"), NAMESPACE_LABEL: rng.bool().then_some("yes")});
                api.patch("Namespace", pick(&mut rng, &EMPTY_NAMESPACES), &json!({"metadata": {"labels": labels}}))
            }),
            Kind::BusyNeighbour => {
                let api = api.in_namespace(pick(&mut rng, &NAMESPACES));
                self.ten_times_a_second(|| {
                    api.patch("ReadinessGate", NEIGHBOUR, &json!({"spec": {"revision": rng.u32(..).to_string()}}))
                });
            }
            Kind::HealthRuleChanged => {
                let rule = dial_rule(rng.u8(1..=3));
                wait_for("the rule to change", || api.apply(&rule));
            }
            Kind::EtcdRestored => unreachable!("no round has it"),
        }
    }

    fn switch(&self, set: impl Fn(bool)) {
        set(true);
        sleep(self.lasts);
        set(false);
    }

    /// A write that fails, as when the API server is down, is not tried again.
    fn ten_times_a_second(&self, mut write: impl FnMut() -> Result<Value>) {
        let began = Instant::now();
        while began.elapsed() < self.lasts {
            let due = Instant::now() + Duration::from_millis(100);
            let _ = write();
            sleep(due.saturating_duration_since(Instant::now()));
        }
    }

    /// For a fault that needs the API server, which another fault may have killed.
    fn insist(&self, set: impl Fn(bool) -> Result<()>) {
        self.switch(|on| wait_for(&format!("{:?} to be {on}", self.kind), || set(on)));
    }
}

fn remove(api: &Api, object: &Value) -> Result<()> {
    let (kind, name) = (object["kind"].as_str().unwrap(), object["metadata"]["name"].as_str().unwrap());
    let Some(found) = api.find(kind, name)? else {
        return Ok(());
    };
    if found["metadata"]["deletionTimestamp"].is_null() {
        api.delete(kind, name)?;
    }
    ensure!(api.find(kind, name)?.is_none(), "{name} is still being deleted");
    Ok(())
}

/// Its Service does not exist, so the API server answers 503 for the group and calls no one.
fn dead_api_service() -> Value {
    json!({
        "apiVersion": "apiregistration.k8s.io/v1",
        "kind": "APIService",
        "metadata": {"name": format!("v1.{AGGREGATED_GROUP}")},
        "spec": {
            "group": AGGREGATED_GROUP, "version": "v1", "groupPriorityMinimum": 100, "versionPriority": 1,
            "service": {"namespace": "default", "name": "absent"},
        },
    })
}
