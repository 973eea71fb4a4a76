//! Judges one arriving object for one selection, and reduces it to an observation.

use std::sync::Arc;
use std::time::Duration;

use readygate_api::Reason;
use readygate_engine::source::{Check, Doubts, JobIdentity, Key, Observation, Selection, observe, observe_metadata};
use readygate_engine::{Resource, Tenant, placeholder};
use readygate_health::{Facts, Judgement, Verdict, is_keep_annotation};
use serde_json::Value;
use tokio::time::Instant;

use crate::client::{DecodeError, Decoded, Item, MAX_DECODED_MIB, last_writes, with_managed_fields};
use crate::context::Context;

/// How long a task may judge before it lets other tasks run.
const TIME_SLICE: Duration = Duration::from_millis(2);

/// An object on its way through the selections, decoded at most once.
pub(super) struct IncomingObject<'a> {
    pub key: Key,
    pub version: u64,
    item: &'a Item,
    decoded: Option<Result<Arc<Decoded>, DecodeError>>,
}

impl<'a> IncomingObject<'a> {
    pub fn new(item: &'a Item) -> Self {
        Self { key: item.meta.key(), version: item.meta.version_hash(), item, decoded: None }
    }
}

pub(super) struct Judge {
    context: Arc<Context>,
    resource: Arc<Resource>,
    /// Objects of one kind mostly get equal judgements, and share one to save memory.
    last: Option<Arc<Judgement>>,
    slice_began: Instant,
}

impl Judge {
    pub fn new(context: Arc<Context>, resource: Arc<Resource>) -> Self {
        Self { context, resource, last: None, slice_began: Instant::now() }
    }

    /// It waits until the HealthRules have been read.
    pub async fn observe(
        &mut self,
        incoming: &mut IncomingObject<'_>,
        selection: &Selection,
        tenant: &Tenant,
    ) -> Observation {
        let meta = &incoming.item.meta;
        let observation = match observe_metadata(meta, &selection.check) {
            Some(observation) => observation,
            None => self.judge(incoming, &selection.check, tenant).await,
        };
        let judgement = self.last.take().filter(|last| *last == observation.judgement).unwrap_or(observation.judgement);
        self.last = Some(judgement.clone());
        if self.slice_began.elapsed() > TIME_SLICE {
            tokio::task::yield_now().await;
            self.slice_began = Instant::now();
        }
        let job = || Box::new(JobIdentity { uid: meta.uid.clone(), is_deleting: meta.is_deleting() });
        Observation {
            judgement,
            uid: meta.uid_hash(),
            generation: meta.generation,
            version: Some(incoming.version),
            job: selection.job.is_some().then(job),
            ..observation
        }
    }

    async fn judge(&mut self, incoming: &mut IncomingObject<'_>, check: &Check, tenant: &Tenant) -> Observation {
        let IncomingObject { item, decoded, .. } = incoming;
        let rules = &self.context.rules.loaded().await;
        let api = &self.resource.api;
        let decoded = match (decoded.get_or_insert_with(|| decode(item, &self.resource, check).map(Arc::new)), check) {
            // An expression or an inventory may need the part that was left out. A CRD's is its schema.
            (Ok(decoded), Check::Rules { criteria, is_deep, .. })
                if decoded.is_partial
                    && (rules.has_expressions_for(&api.api_version, &api.kind, criteria)
                        || (*is_deep && api.kind != "CustomResourceDefinition")) =>
            {
                return unreadable(DecodeError::TooLarge);
            }
            (Ok(decoded), _) => &*decoded,
            (Err(error), _) => return unreadable(*error),
        };
        let observation = self.apply_rules(item, decoded, check, Facts::default(), tenant).await;
        let Some(want) = &observation.judgement.wants else { return observation };
        match self.context.facts.find(want, &self.resource).await {
            Some(facts) => self.apply_rules(item, decoded, check, facts, tenant).await,
            None => observation,
        }
    }

    async fn apply_rules(
        &self,
        item: &Item,
        decoded: &Arc<Decoded>,
        check: &Check,
        facts: Facts,
        tenant: &Tenant,
    ) -> Observation {
        let (raw, decoded, check, rules) =
            (item.raw(), decoded.clone(), check.clone(), self.context.rules.loaded().await);
        let (keeps_details, server_time) = (self.context.settings.keeps_details, self.context.cluster.server_time());
        let judge = move || {
            let compares_spec = matches!(&check, Check::Rules { criteria, .. } if criteria.reads_managed_fields());
            // A Secret has no spec, and its metadata must stay as it was cut down.
            let whole = (compares_spec && decoded.object["spec"].is_object())
                .then(|| with_managed_fields(&decoded.object, &raw));
            let observation = observe(whole.as_ref().unwrap_or(&decoded.object), &check, &rules, &facts, keeps_details);
            let Check::Rules { criteria, .. } = &check else { return observation };
            let doubts = rules.doubts(&decoded.object, &observation.judgement, criteria, || last_writes(&raw));
            Observation { doubts: Doubts::new(doubts, server_time), ..observation }
        };
        self.context.tenants.run(tenant, judge).await
    }
}

fn unreadable(error: DecodeError) -> Observation {
    let judgement = match error {
        DecodeError::TooDeep => {
            let message = "it is nested more than 128 levels deep, so it cannot be judged";
            placeholder::judgement(Verdict::Unknown, "Unreadable", message)
        }
        DecodeError::TooLarge => {
            let message = format!(
                "the fields that its rule reads would take more than {MAX_DECODED_MIB} MiB of memory, so it cannot be \
                 judged; make it smaller, or leave it out"
            );
            placeholder::judgement(Verdict::Unknown, Reason::TooLarge.as_str(), &message)
        }
    };
    Observation::of(Arc::new(judgement))
}

fn decode(item: &Item, resource: &Resource, check: &Check) -> Result<Decoded, DecodeError> {
    let mut decoded = item.decode()?;
    let Some(fields) = decoded.object.as_object_mut() else { return Ok(decoded) };
    if resource.is_secret() && !matches!(check, Check::Rules { criteria, .. } if criteria.reads_any_field()) {
        fields.retain(|name, _| name == "metadata");
        // kubectl copies a Secret's data into an annotation.
        if let Some(Value::Object(annotations)) = fields.get_mut("metadata").and_then(|it| it.get_mut("annotations")) {
            annotations.retain(|key, _| is_keep_annotation(key));
        }
    }
    // The items of a built-in kind's list omit both.
    fields.insert("apiVersion".into(), resource.api.api_version.as_str().into());
    fields.insert("kind".into(), resource.api.kind.as_str().into());
    Ok(decoded)
}
