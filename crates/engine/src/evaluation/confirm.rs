//! Confirms an opening. Watches lag, each by its own amount, so "all look ready" proves nothing by itself.
//!
//! Take the moment at which a confirmation begins. Each source's history up to then shows it ready. Each then reads
//! from storage, and waits until its history holds all that the read found, which is later than that moment. If no
//! source was unready anywhere in between, all were ready together at that moment.
//!
//! The reads are the sources' part. The evaluation drops the confirmation if anything interrupts it.

use std::sync::Arc;
use std::time::Duration;

use futures::FutureExt;
use futures::future::{BoxFuture, join, join_all};
use tokio::time::{Instant, sleep};

use crate::discovery::Discovered;
use crate::provider::{Answer, Lookup, OtherCluster, Provider};
use crate::resolve::Resolution;
use crate::source::{Confirmation, Extent, SourceTask};

/// A source that is polled has no history, and under churn no two polls agree. This many ready polls in a row count as
/// a confirmation.
const POLLED_ROUNDS: usize = 3;
/// Before the HealthRules or a missing kind are asked about again.
const RETRY_DELAY: Duration = Duration::from_millis(100);
/// How long a finished confirmation may wait for a read that was started meanwhile.
const VALID_FOR: Duration = Duration::from_secs(2);

pub(super) struct Confirming {
    pub began: Instant,
    /// The kinds that it has to find missing still.
    pub missing_kinds: Vec<Lookup>,
    reads: BoxFuture<'static, ()>,
    ended: Option<Instant>,
}

impl Confirming {
    /// `evaluation_began` bounds the age of a read of the HealthRules that may be shared with other gates.
    pub fn start(
        resolution: &Resolution,
        provider: Arc<dyn Provider>,
        has_timer_run: bool,
        evaluation_began: Instant,
    ) -> Self {
        let counted = resolution.sources.iter().filter(|resolved| !resolved.placements.is_empty());
        let sources: Vec<_> = counted.map(|resolved| resolved.task.clone()).collect();
        // One history is a series of true moments, but it cannot show that nothing happened while a timer ran.
        let extent = if sources.len() == 1 && !has_timer_run { Extent::Sample } else { Extent::AllMembers };
        tracing::debug!(sources = sources.len(), ?extent, "all targets look ready; confirming");
        let missing_kinds = resolution.missing_kinds.clone();
        let is_read =
            |other: &&OtherCluster| resolution.sources.iter().any(|it| it.kind.cluster.as_ref() == Some(&other.name));
        let others = provider.other_clusters().iter().filter(is_read);
        let others =
            join_all(others.map(|it| confirm_rules_and_kinds(it.provider.clone(), Vec::new(), evaluation_began)));
        let reads = join(
            confirm_sources(sources.into_iter().flatten().collect(), extent),
            join(confirm_rules_and_kinds(provider, missing_kinds.clone(), evaluation_began), others),
        );
        let reads = if cfg!(unsound = "skip-confirmation") { async {}.boxed() } else { reads.map(drop).boxed() };
        Self { began: Instant::now(), missing_kinds, reads, ended: None }
    }

    /// Returns once, when the reads have ended. Cancel-safe.
    pub async fn finished(&mut self) {
        if self.ended.is_some() {
            return std::future::pending().await;
        }
        (&mut self.reads).await;
        self.ended = Some(Instant::now());
    }

    pub fn is_confirmed(&self) -> bool {
        self.ended.is_some()
    }

    pub fn has_expired(&self) -> bool {
        self.ended.is_some_and(|ended| ended.elapsed() > VALID_FOR)
    }
}

/// Returns after `POLLED_ROUNDS` even if every answer was `Changed`. That is safe, since the evaluation drops this future
/// if a poll shows an unready target, or if a watched source has missed a change.
async fn confirm_sources(sources: Vec<Arc<SourceTask>>, extent: Extent) {
    for _ in 0..POLLED_ROUNDS {
        let answers = join_all(sources.iter().map(|source| source.confirm(extent))).await;
        if answers.iter().all(|answer| *answer == Confirmation::Confirmed) {
            return;
        }
    }
}

/// Returns once the rules are confirmed and the kinds still missing. If either has changed, the evaluation drops this.
async fn confirm_rules_and_kinds(provider: Arc<dyn Provider>, missing_kinds: Vec<Lookup>, evaluation_began: Instant) {
    loop {
        let kinds = join_all(missing_kinds.iter().map(|kind| provider.clone().look_up(kind.clone(), None)));
        let (confirmation, kinds) = join(provider.clone().confirm_rules(evaluation_began), kinds).await;
        let is_missing =
            |answer: &Result<_, _>| *answer == Ok(Answer::Kind(Discovered::NotServed { unavailable: Vec::new() }));
        if confirmation == Confirmation::Confirmed && kinds.iter().all(is_missing) {
            return;
        }
        sleep(RETRY_DELAY).await;
    }
}
