//! The HealthRule controller: says in each rule's `Ready` condition whether it loads, and whether the cluster has the
//! kinds and fields that it names.
//!
//! It only reports. The engine reads the rules for itself, so no gate depends on this.

use std::collections::BTreeSet;
use std::sync::Arc;
use std::time::Duration;

use futures::{StreamExt, future};
use jiff::Timestamp;
use k8s_openapi::apimachinery::pkg::apis::meta::v1::Condition;
use kube::ResourceExt;
use kube::api::{Patch, PatchParams};
use kube::runtime::controller::Action;
use readygate_api::{HealthRule, HealthRuleStatus, time};
use readygate_cluster::{ApiError, WatchUpdate};
use readygate_health::spelling::UnknownName;
use readygate_health::{Rules, one_line};
use serde_json::json;
use tokio::time::{Instant, sleep};
use tracing::{debug, info, instrument, warn};

use super::store::{self, States};
use crate::informer;
use crate::last_error::LastError;
use crate::operator::Operator;
use crate::term::Term;
use crate::throttle::Throttle;

/// Between lists where the CRD is absent or may not be read, which is a normal way to run.
const UNAVAILABLE_DELAY: Duration = Duration::from_secs(15);
const LONGEST_DELAY: Duration = Duration::from_secs(30);
/// No watch tells this controller of a CRD that is installed or upgraded.
const RECHECK: Duration = Duration::from_secs(30);
const MAX_MESSAGE_BYTES: usize = 1024;

struct Context {
    operator: Arc<Operator>,
    term: Term,
    states: Arc<States<RuleState>>,
}

/// About one generation of a rule.
#[derive(Default)]
struct RuleState {
    generation: i64,
    /// Shards of different versions can disagree about a rule, and must not overwrite each other at full speed.
    writes: Throttle,
    next_write: Option<Instant>,
    last_error: LastError,
}

pub async fn run(operator: Arc<Operator>, term: Term) {
    let updates = informer::list_watch::<HealthRule>(&operator.client, &None, None, None).then(|update| async move {
        if let WatchUpdate::Stale { error, .. } = &update {
            debug!(%error, "cannot follow HealthRules");
            if matches!(error.code(), Some(403 | 404)) {
                sleep(UNAVAILABLE_DELAY).await;
            }
        }
        update
    });
    let states = Arc::<States<_>>::default();
    store::controller(informer::events(updates), states.clone())
        .run(reconcile, error_policy, Arc::new(Context { operator, term, states }))
        .for_each(|_| future::ready(()))
        .await;
}

#[instrument(level = "debug", skip_all, fields(rule = %rule.name_any()))]
async fn reconcile(rule: Arc<HealthRule>, context: Arc<Context>) -> Result<Action, ApiError> {
    let Some(tracked) = context.states.get(&*rule) else { return Ok(Action::await_change()) };
    let mut state = tracked.state.lock().await;
    let generation = rule.metadata.generation.unwrap_or_default();
    let (rules, results) = Rules::without_catalog().with_health_rules(&[(rule.name_any().as_str(), &rule.spec.rules)]);
    let has_status = rule.status.as_ref().is_some_and(|status| status.observed_generation == generation);
    let finding =
        match (results.into_iter().find_map(Result::err), context.operator.provider.unknown_names(&rules).await) {
            (Some(error), _) => ("False", "InvalidRule", error.to_string()),
            (None, Err(_)) if has_status => return Ok(Action::requeue(RECHECK)),
            (None, unknown) => describe(&unknown.unwrap_or_default()),
        };
    let ready = ready_condition(&rule, finding, Timestamp::now());
    let status = HealthRuleStatus { observed_generation: generation, conditions: vec![ready.clone()] };
    if rule.status.as_ref() == Some(&status) {
        return Ok(Action::requeue(RECHECK));
    }

    if state.generation != generation {
        *state = RuleState { generation, ..RuleState::default() };
    }
    let now = Instant::now();
    if let Some(wait) = state.next_write.and_then(|next| next.checked_duration_since(now)) {
        return Ok(Action::requeue(wait));
    }
    state.next_write = Some(now + state.writes.next(LONGEST_DELAY));
    if !context.term.is_running(now) {
        return Ok(Action::requeue(Duration::from_secs(1)));
    }
    let patch =
        Patch::Merge(json!({"metadata": {"resourceVersion": rule.metadata.resource_version}, "status": status}));
    context.operator.client.all::<HealthRule>().patch_status(&rule.name_any(), &PatchParams::default(), &patch).await?;
    info!(rule = rule.name_any(), generation, reason = ready.reason, detail = ready.message, "HealthRule changed");
    Ok(Action::requeue(RECHECK))
}

/// The reconcile that this asks for waits out `next_write`.
fn error_policy(rule: Arc<HealthRule>, error: &ApiError, context: Arc<Context>) -> Action {
    let is_new_error = context.states.with_state(&*rule, |state| state.last_error.replace(error.code()));
    if is_new_error == Some(true) && !error.is_conflict_or_not_found() {
        warn!(rule = rule.name_any(), %error, "cannot write the HealthRule's status; trying again");
    }
    Action::requeue(error.retry_after())
}

/// The condition's status, reason and message for rules that load.
fn describe(unknown: &[UnknownName]) -> (&'static str, &'static str, String) {
    if let Some((name, meant)) = unknown.iter().find_map(|it| Some((&it.name, it.meant.as_ref()?))) {
        return ("False", "MisspeltRule", format!("the cluster does not have {name}; did you mean {meant}?"));
    }
    let names: BTreeSet<_> = unknown.iter().map(|it| it.name.to_string()).collect();
    let mut message = "the rules are loaded".to_owned();
    if !names.is_empty() {
        message += &format!(", but the cluster does not have {} yet", Vec::from_iter(names).join(", "));
    }
    ("True", "Loaded", message)
}

fn ready_condition(rule: &HealthRule, (status, reason, message): (&str, &str, String), now: Timestamp) -> Condition {
    let mut stored = rule.status.iter().flat_map(|stored| &stored.conditions);
    let unchanged = stored.find(|condition| condition.type_ == "Ready" && condition.status == status);
    Condition {
        type_: "Ready".to_owned(),
        status: status.to_owned(),
        reason: reason.to_owned(),
        message: one_line(&message, MAX_MESSAGE_BYTES),
        observed_generation: rule.metadata.generation,
        last_transition_time: unchanged.map_or_else(|| time(now), |condition| condition.last_transition_time.clone()),
    }
}
