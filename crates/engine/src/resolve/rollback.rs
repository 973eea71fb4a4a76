//! Fails a Helm release whose upgrade was rolled back. No one record shows that: it takes the record before, or what
//! this evaluation has seen.

use std::collections::HashMap;
use std::sync::Arc;

use jiff::Timestamp;
use readygate_health::{Role, Rollback};
use serde_json::Value;

use super::helm::Latest;
use super::obstacle::Obstacle;
use super::walk::{Handle, Walk};
use crate::plan::Plan;
use crate::source::{Check, Key};

pub(super) struct SeenUpgrades {
    /// By release, the first revision whose upgrade counts as seen under way.
    first: HashMap<Key, i64>,
    /// When the wait began, for a gate that was closed when the operator restarted.
    resumed_wait: Option<Timestamp>,
}

impl SeenUpgrades {
    pub fn new(plan: &Plan) -> Self {
        Self { first: HashMap::new(), resumed_wait: plan.resume.and_then(|resume| resume.waiting_since) }
    }

    fn note(&mut self, key: &Key, release: &Value, is_gate: bool) -> i64 {
        let (status, number) = (&release["status"], release["status"]["revision"].as_i64().unwrap_or_default());
        let created = release["metadata"]["creationTimestamp"].as_str().and_then(|time| time.parse::<Timestamp>().ok());
        let is_in_resumed_wait = self.resumed_wait.is_some_and(|began| created >= Some(began));
        let first = match status["state"].as_str() {
            _ if is_in_resumed_wait => number - 1,
            Some("pending-upgrade") => number,
            _ => number + 1,
        };
        let seen = self.first.entry(key.clone()).or_insert(first);
        // A gate outlives the upgrade that it was applied for. After that it follows the release, rollbacks included.
        if is_gate && status["state"] == "deployed" && (status["rollbackTo"].is_null() || *seen > number) {
            *seen = i64::MAX;
        }
        *seen
    }
}

impl Walk<'_> {
    /// For a release that is a target. One beneath a Flux HelmRelease is for Flux to judge, which may try again.
    pub(super) fn check_rollback(
        &mut self,
        (handle, key): (Handle, &Key),
        latest: &Latest,
        release: &Value,
        check: &Check,
    ) -> Result<(), Obstacle> {
        let Check::Rules { criteria, has_own_rule: false, .. } = check else { return Ok(()) };
        let first_seen = self.memory.upgrades.note(key, release, self.plan.gate.is_some());
        let Some(rollback) = Rollback::of(release) else { return Ok(()) };
        let (prefix, _) = latest.key.rsplit_once(".v").unwrap_or_default();
        let attempt_key = Key::from(format!("{prefix}.v{}", rollback.attempt()));
        let mut attempt = None;
        if rollback.needs_attempt(criteria) {
            attempt = self.helm_record(latest, attempt_key.clone(), false)?;
        }
        let attempt = attempt.as_deref().unwrap_or(&Value::Null);
        if let Some(failure) = rollback.failure(criteria, attempt, rollback.attempt() >= first_seen) {
            let failure = Arc::new(failure);
            self.override_verdict(handle, key, failure.clone());
            // The hook that made the upgrade fail is only in that upgrade's record.
            if let Some((attempt, rules)) = self.helm_record(latest, attempt_key, false)?.zip(self.inputs.rules.clone())
            {
                let mut hooks = rules.inventory(&attempt, &failure, Timestamp::now()).members;
                hooks.retain(|member| member.role == Role::Hook);
                self.deep.undone_hooks.insert((handle, key.clone()), hooks);
            }
        }
        Ok(())
    }
}
