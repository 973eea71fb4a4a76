//! The control plane and the operators that the faults are aimed at.

use std::sync::{Mutex, MutexGuard};

use anyhow::{Context, Result, ensure};
use readygate_tests::objects::{API_VERSION, GROUP, bare, labelled};
use readygate_tests::*;

use super::history::History;
use super::objects::{REMOVABLE_KIND, dial_rule, stack_rule, test_crd};

pub const NAMESPACES: [&str; 4] = ["paired-1", "lasting-1", "lasting-2", "remote-1"];
pub const SEESAW_NAMESPACES: [&str; 3] = ["paired-seesaw", "lasting-seesaw", "remote-seesaw"];
/// They hold nothing, and keep gaining and losing labels.
pub const EMPTY_NAMESPACES: [&str; 4] = ["empty-1", "empty-2", "empty-3", "empty-4"];
pub const AGGREGATED_GROUP: &str = "samples.test.readygate.dev";
/// The service account that gates name to look into another namespace.
pub const ACCOUNT: &str = "reader";
/// The second API server's links to etcd: those that lag, and the one that is held.
pub const LAGGING_LINKS: [&str; 5] =
    ["apps/deployments", "batch/jobs", "/namespaces", "/secrets", "discovery.k8s.io/endpointslices"];
pub const HELD_LINK: &str = "/configmaps";

/// Who serves a namespace's gates.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Shard {
    /// Two operators with leader election.
    Paired,
    /// One that is never killed, so that a leak has time to show. It is balanced over both API servers.
    Lasting,
    /// One that uses only the second API server and whose connections are left alone, so that it can always write.
    Remote,
}

impl Shard {
    pub const ALL: [Self; 3] = [Self::Paired, Self::Lasting, Self::Remote];

    pub fn of(namespace: &str) -> Self {
        Self::ALL.into_iter().find(|shard| namespace.starts_with(&format!("{shard:?}").to_lowercase())).unwrap()
    }

    fn namespaces(self) -> impl Iterator<Item = &'static str> {
        NAMESPACES.into_iter().chain(SEESAW_NAMESPACES).filter(move |namespace| Self::of(namespace) == self)
    }
}

/// Whom each of [`World::proxies`] serves. The last is the plugin's, and is balanced over both API servers.
pub const PROXY_USERS: [Option<Shard>; 4] = [Some(Shard::Paired), Some(Shard::Paired), Some(Shard::Lasting), None];

pub struct World {
    pub lasting: Operator,
    pub remote: Operator,
    pair: Mutex<[Operator; 2]>,
    pub proxies: [Proxy; 4],
    pub remote_proxy: Proxy,
    pub second_server: SecondServer,
    /// It gives the remote operator an account of its own.
    _remote_scene: Scene,
    pub scene: Scene,
}

impl World {
    pub fn start(name: &str) -> (Self, History) {
        let scene = Scene::alone_with_flags(&["--storage-media-type=application/json"]);
        let history = History::start(scene.plane(), name);
        for object in [test_crd("Dial"), test_crd("Stack"), dial_rule(2), stack_rule()] {
            scene.apply(object);
        }
        for namespace in NAMESPACES.into_iter().chain(SEESAW_NAMESPACES).chain(EMPTY_NAMESPACES) {
            let tier = if NAMESPACES.contains(&namespace) { "gold" } else { "iron" };
            scene.apply(labelled(bare("Namespace", namespace), "tier", tier));
        }
        let second_server = or_fail(scene.plane().start_second_server(&[&LAGGING_LINKS[..], &[HELD_LINK]].concat()));
        let (proxies, remote_proxy) = ([(); 4].map(|()| scene.proxy()), scene.proxy());
        proxies[2..].iter().for_each(|proxy| proxy.balance_with(&second_server));
        remote_proxy.send_to(&second_server);

        let serving = |setup: OperatorSetup, shard: Shard| {
            let setup = setup.namespaces(shard.namespaces()).args(["--scheduling-gates", "--allow-helm-releases"]);
            setup.chart_value("schedulingGates=true").chart_value("allowHelmReleases=true")
        };
        let elected =
            |setup: OperatorSetup| serving(setup, Shard::Paired).elected().args(["--lease-duration", "4s"]).unready();
        let pair = [0, 1].map(|index| scene.operator_with(|setup| elected(setup).via(&proxies[index])));
        let lasting = scene.operator_with(|setup| serving(setup, Shard::Lasting).via(&proxies[2]));
        let remote_scene = scene.sibling();
        let remote = remote_scene.operator_with(|setup| serving(setup, Shard::Remote).via(&remote_proxy));
        let world = Self {
            lasting,
            remote,
            pair: Mutex::new(pair),
            proxies,
            remote_proxy,
            second_server,
            _remote_scene: remote_scene,
            scene,
        };
        Shard::ALL.into_iter().for_each(|shard| or_fail(world.set_accounts_may_read(shard, true)));
        wait_for("the removable kind", || world.install_removable_crd());
        (world, history)
    }

    pub fn set_accounts_may_read(&self, shard: Shard, allowed: bool) -> Result<()> {
        let groups = [GROUP, "", "apps", "batch", "discovery.k8s.io", "readygate.dev"];
        let rule = json!({"apiGroups": groups, "resources": ["*"], "verbs": ["get", "list", "watch"]});
        let rules = if allowed { json!([rule]) } else { json!([]) };
        for namespace in shard.namespaces() {
            let api = self.scene.api().in_namespace(namespace);
            api.apply(&bare("ServiceAccount", ACCOUNT))?;
            api.grant(&format!("system:serviceaccount:{namespace}:{ACCOUNT}"), namespace, Reach::Cluster, &rules)?;
        }
        Ok(())
    }

    /// Fails until both servers list the kind, and then marks the CRD as served, for the checker.
    pub fn install_removable_crd(&self) -> Result<()> {
        let (api, crd) = (self.scene.api(), test_crd(REMOVABLE_KIND));
        let name = crd["metadata"]["name"].as_str().unwrap();
        let annotate = |annotations| {
            api.patch("CustomResourceDefinition", name, &json!({"metadata": {"annotations": annotations}}))
        };
        if api.find("CustomResourceDefinition", name)?.is_none() {
            api.create(&crd)?;
        }
        // An API server that is killed after it has accepted a CRD's names leaves it out of discovery until its next write.
        annotate(json!({"touched": fastrand::u64(..).to_string()}))?;
        for server in [api, &self.second_server.admin().api()] {
            let kinds = server.get_path(&format!("/apis/{API_VERSION}"))?.body;
            ensure!(kinds.contains(REMOVABLE_KIND), "discovery does not list it");
        }
        annotate(json!({"served": "true"})).map(drop)
    }

    /// The pair, kept from other faults for now, and which of them leads. Waits until one does.
    pub fn leader(&self) -> (MutexGuard<'_, [Operator; 2]>, usize) {
        let pair = self.pair.lock().unwrap();
        let leads = |operator| metric(operator, "readygate_leader") == 1.0;
        let index = wait_for("a leader", || pair.iter().position(leads).context("neither leads"));
        (pair, index)
    }
}

/// Panics if the operator has died.
pub fn metric(operator: &Operator, name: &str) -> f64 {
    or_fail(operator.metric(name)).unwrap_or_else(|| panic!("there is no metric {name}"))
}
