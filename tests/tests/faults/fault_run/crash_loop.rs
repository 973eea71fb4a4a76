//! A Deployment that is ready between its crashes, with one gate that fails on a crash loop and one that waits it out.

use anyhow::Result;
use fastrand::Rng;
use readygate_tests::objects::{deployment, gate, labelled, named, pod};
use readygate_tests::*;

use super::actor::Actor;

pub const CRASHER: &str = "crasher";
pub const CRASH_LOOP: &str = "CrashLoopBackOff";
const FAILING_GATE: &str = "crash-fails";

pub struct CrashLoop {
    api: Api,
    rng: Rng,
    is_up: bool,
}

impl CrashLoop {
    pub fn populate(api: Api, rng: Rng) -> Result<Self> {
        api.apply(&deployment(CRASHER))?;
        api.apply(&labelled(pod(CRASHER), "app", CRASHER))?;
        let mut crash_loop = Self { api, rng, is_up: false };
        crash_loop.make_everything_ready()?;
        let targets = [named("Deployment", CRASHER)];
        crash_loop.api.apply(&gate("crash-waits", json!({"targets": targets})))?;
        let spec = json!({"targets": targets, "failOn": [CRASH_LOOP], "failAfter": "1s"});
        crash_loop.api.apply(&gate(FAILING_GATE, spec))?;
        Ok(crash_loop)
    }

    /// In this order the Pod is crashing whenever the Deployment is unready, so the checker needs only the Deployment.
    fn set_up(&mut self, is_up: bool) -> Result<()> {
        let state = if is_up {
            self.api.set_ready("Deployment", CRASHER, true)?;
            json!({"running": {}})
        } else {
            json!({"waiting": {"reason": CRASH_LOOP}})
        };
        let container = json!({
            "name": "main", "image": "example.invalid/app:1", "imageID": "", "ready": is_up, "restartCount": 2,
            "state": state, "lastState": {"terminated": {"exitCode": 3}},
        });
        self.api.patch_status("Pod", CRASHER, &json!({"phase": "Running", "containerStatuses": [container]}))?;
        if !is_up {
            self.api.set_ready("Deployment", CRASHER, false)?;
        }
        self.is_up = is_up;
        Ok(())
    }
}

impl Actor for CrashLoop {
    fn change_something(&mut self) -> Result<()> {
        match self.rng.u8(..10) {
            0 => {
                let revision = self.rng.u32(..).to_string();
                self.api.patch("ReadinessGate", FAILING_GATE, &json!({"spec": {"revision": revision}})).map(drop)
            }
            1..4 => self.set_up(!self.is_up),
            _ => Ok(()),
        }
    }

    fn pause_millis(&mut self) -> u64 {
        self.rng.u64(..2500)
    }

    fn make_everything_ready(&mut self) -> Result<()> {
        self.set_up(true)
    }
}
