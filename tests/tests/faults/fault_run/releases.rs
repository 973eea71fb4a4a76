//! Upgrades a Helm release again and again, by writing the records that Helm would.

use anyhow::Result;
use fastrand::Rng;
use readygate_tests::objects::{bare, helm_record};
use readygate_tests::*;

use super::actor::Actor;
use super::specs::{NAMES, pick};
use crate::json::text;

pub const RELEASE: &str = "shop";
/// Repeats the members of a record's manifest, so that the checker need not unpack it.
pub const MEMBERS_ANNOTATION: &str = "members";
const PENDING: &str = "pending-upgrade";
const HISTORY: usize = 3;

pub struct Releases {
    api: Api,
    rng: Rng,
}

impl Releases {
    pub fn populate(api: Api, rng: Rng) -> Result<Self> {
        let mut releases = Self { api, rng };
        releases.make_everything_ready()?;
        Ok(releases)
    }

    /// Oldest first. They are read each time, since a restore of etcd takes revisions back.
    fn records(&self) -> Result<Vec<Value>> {
        let mut records = self.api.list("Secret")?;
        records.sort_by_key(revision_of);
        Ok(records)
    }

    fn begin_upgrade(&mut self, records: &[Value]) -> Result<()> {
        let mut member = || bare(pick(&mut self.rng, &["Widget", "Gadget", "Deployment"]), pick(&mut self.rng, &NAMES));
        let members = [member(), member()];
        self.write(records.last().map_or(1, |last| revision_of(last) + 1), PENDING, &members)?;
        let mut old = records.iter().rev().skip(HISTORY);
        old.try_for_each(|record| self.api.delete("Secret", text(&record["metadata"]["name"])))
    }

    fn end_upgrade(&self, state: &str) -> Result<()> {
        let Some(pending) = self.records()?.pop().filter(is_pending) else { return Ok(()) };
        let members: Vec<Value> = serde_json::from_str(text(&pending["metadata"]["annotations"][MEMBERS_ANNOTATION]))?;
        self.write(revision_of(&pending), state, &members)
    }

    fn write(&self, revision: u64, state: &str, members: &[Value]) -> Result<()> {
        let manifest: String = members.iter().map(|member| format!("---\n{member}\n")).collect();
        let mut record = helm_record(RELEASE, revision, state, &manifest);
        record["metadata"]["annotations"] = json!({MEMBERS_ANNOTATION: json!(members).to_string()});
        self.api.apply(&record).map(drop)
    }
}

impl Actor for Releases {
    fn change_something(&mut self) -> Result<()> {
        let records = self.records()?;
        if records.last().is_some_and(is_pending) {
            let state = pick(&mut self.rng, &["deployed", "deployed", "deployed", "failed"]);
            self.end_upgrade(state)
        } else if self.rng.bool() {
            self.begin_upgrade(&records)
        } else {
            Ok(())
        }
    }

    fn pause_millis(&mut self) -> u64 {
        self.rng.u64(..2500)
    }

    /// Failures beneath a pending release do not count, and the checker does not know that rule.
    fn come_to_rest(&mut self) -> Result<()> {
        self.end_upgrade("deployed")
    }

    fn make_everything_ready(&mut self) -> Result<()> {
        self.begin_upgrade(&self.records()?)?;
        self.end_upgrade("deployed")
    }
}

pub fn revision_of(record: &Value) -> u64 {
    text(&record["metadata"]["labels"]["version"]).parse().unwrap()
}

fn is_pending(record: &Value) -> bool {
    record["metadata"]["labels"]["status"] == PENDING
}
