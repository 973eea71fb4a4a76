//! Runs the plugin, again and again.
//!
//! Each run is written down in a Note: before it starts, the spec of a gate that would wait for the same, and after it
//! ends, its exit code. That puts it in etcd's order, where the checker judges it like a generation of a gate.

use anyhow::Result;
use fastrand::Rng;
use readygate_tests::objects::{bare, named, selected};
use readygate_tests::*;

use super::actor::Actor;
use super::releases::RELEASE;
use super::seesaw;
use super::specs::{NAMES, SETS, SETTLE_FOR, pick, release_target};
use super::world::SEESAW_NAMESPACES;
use crate::json::with;

pub struct Waiter {
    api: Api,
    /// Leads through a proxy that the faults hit.
    user: Kubeconfig,
    rng: Rng,
}

impl Waiter {
    pub fn new(api: Api, user: Kubeconfig, rng: Rng) -> Self {
        Self { api, user, rng }
    }

    /// The plugin's arguments, and the same as a spec.
    fn random_wait(&mut self) -> (String, Value) {
        let (name, set) = (pick(&mut self.rng, &NAMES), pick(&mut self.rng, &SETS));
        let over = |target, extra| json!({"targets": [with(target, extra)]});
        let all_named = |kinds: &[&str]| kinds.iter().map(|kind| named(kind, name)).collect::<Value>();
        match self.rng.u8(..12) {
            0..3 => {
                let (name, namespace) = (seesaw::NAME, SEESAW_NAMESPACES[0]);
                let targets = ["Widget", "Gadget"].map(|kind| with(named(kind, name), json!({"namespace": namespace})));
                let spec = json!({"targets": targets, "serviceAccountName": "user"});
                (format!("-n {namespace} widget/{name} gadget/{name}"), spec)
            }
            3 | 4 => (
                format!("widget/{name} deploy/{name} dial/{name} --settle-for {SETTLE_FOR}"),
                json!({"targets": all_named(&["Widget", "Deployment", "Dial"]), "settleFor": SETTLE_FOR}),
            ),
            5 => (
                format!("gadget/{name} --stable-for 2s"),
                json!({"targets": all_named(&["Gadget"]), "stableFor": "2s"}),
            ),
            6 => (format!("stack/{name} --deep"), over(named("Stack", name), json!({"deep": true}))),
            7 => (
                format!("widget -l set={set} --min-ready 2"),
                over(selected("Widget", "set", set), json!({"minReady": 2})),
            ),
            8 => (format!("gadget/{name} --for=delete"), over(named("Gadget", name), json!({"absent": true}))),
            9 => (format!("--helm-release {RELEASE}"), over(release_target(), json!({}))),
            10 => (format!("service/{name} --deep"), over(named("Service", name), json!({"deep": true}))),
            _ => ("rgate/gate-0".to_owned(), over(named("ReadinessGate", "gate-0"), json!({}))),
        }
    }

    fn run(&self, arguments: &str, timeout: &str) -> Outcome {
        let plugin = self.user.program("kubectl-readygate").arg("wait").args(arguments.split(' '));
        plugin.args(["--fail-after", "1s", "--timeout", timeout]).run()
    }
}

impl Actor for Waiter {
    fn change_something(&mut self) -> Result<()> {
        let ((arguments, spec), name) = (self.random_wait(), format!("wait-{}", self.rng.u64(..)));
        self.api.create(&with(bare("Note", &name), json!({"spec": spec})))?;
        let outcome = self.run(&arguments, "4s");
        let code = outcome.code.map_or("a signal".to_owned(), |code| code.to_string());
        let exit = json!({"code": code, "arguments": arguments, "output": outcome.text()});
        self.api.patch("Note", &name, &json!({"metadata": {"annotations": exit}}))?;
        self.api.delete("Note", &name)
    }

    fn pause_millis(&mut self) -> u64 {
        500
    }

    /// It comes after the other actors, so its wait must pass.
    fn make_everything_ready(&mut self) -> Result<()> {
        self.run("widget,gadget,deploy,dial,stack,service --all --deep", "60s").success();
        Ok(())
    }
}
