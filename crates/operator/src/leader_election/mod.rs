//! Leader election on a Lease. Out of it come the terms in which this replica may write.
//!
//! kube has no elector. This one writes with a resourceVersion, and ends its term when it cannot renew in time.

mod observed_lease;
mod unelected;

use std::sync::Arc;
use std::time::Duration;

use futures::StreamExt;
use futures::stream::BoxStream;
use jiff::Timestamp;
use k8s_openapi::api::coordination::v1::Lease;
use kube::Api;
use kube::api::{ObjectMeta, PostParams};
use kube::runtime::watcher;
use readygate_cluster::{ApiError, Cluster};
use tokio::sync::watch;
use tokio::time::{Instant, sleep, sleep_until, timeout, timeout_at};
use tokio_util::sync::CancellationToken;
use tracing::{info, warn};

use self::observed_lease::{ObservedLease, first_claim};
pub use self::unelected::lead_unelected;
use crate::index::GateIndex;
use crate::name::NamespacedName;
use crate::term::Term;

const WATCH_RETRY_PAUSE: Duration = Duration::from_secs(1);
const RETRY_PAUSE: Duration = Duration::from_millis(250);
const RELEASE_TIMEOUT: Duration = Duration::from_secs(3);

/// How often the Lease is renewed or read, and how long one such request may take.
pub fn renew_interval(lease_duration: Duration) -> Duration {
    lease_duration / 5
}

pub struct LeaseConfig {
    pub lease: NamespacedName,
    pub identity: String,
    pub duration: Duration,
}

pub struct Elector {
    config: LeaseConfig,
    client: Cluster,
    index: Arc<GateIndex>,
    role: watch::Sender<Option<Term>>,
    record: Option<ObservedLease>,
    is_failing: bool,
}

impl Elector {
    pub fn new(config: LeaseConfig, client: Cluster, index: Arc<GateIndex>, role: watch::Sender<Option<Term>>) -> Self {
        Self { config, client, index, role, record: None, is_failing: false }
    }

    pub async fn run(mut self, shutdown: CancellationToken) {
        let terms = async {
            loop {
                let (term, claimed) = self.stand_by().await;
                self.lead(term, claimed).await;
            }
        };
        shutdown.run_until_cancelled(terms).await;
        self.end_term();
        match timeout(RELEASE_TIMEOUT, self.release()).await {
            Ok(Ok(())) => {}
            Ok(Err(error)) => warn!(%error, "cannot give up the Lease; a standby takes over when it expires"),
            Err(_) => warn!("cannot give up the Lease in time; a standby takes over when it expires"),
        }
    }

    /// Returns the term that we won, and when the request that won it was sent.
    async fn stand_by(&mut self) -> (Term, Instant) {
        info!(lease = %self.config.lease, identity = self.config.identity, "standing by");
        let mut changes = self.watch_lease();
        loop {
            let outcome = self.try_acquire().await;
            let pause = match self.log_failure(outcome) {
                Ok(Some(won)) => return won,
                Ok(None) => self.delay_before_next_read(),
                Err(pause) => pause,
            };
            timeout(pause, changes.next()).await.ok();
        }
    }

    /// Only says when to read, so kube's `watcher` will do, and an operator that may not watch is slower but right.
    fn watch_lease(&self) -> BoxStream<'static, ()> {
        let (leases, name) = (self.leases(), &self.config.lease.name);
        let events = watcher(leases, watcher::Config::default().fields(&format!("metadata.name={name}")));
        let changes = events.filter_map(|event| async move {
            match event {
                Ok(watcher::Event::Init | watcher::Event::InitApply(_)) => None,
                Ok(_) => Some(()),
                Err(_) => {
                    sleep(WATCH_RETRY_PAUSE).await;
                    None
                }
            }
        });
        changes.boxed()
    }

    fn delay_before_next_read(&self) -> Duration {
        let left = self.record.as_ref().map(|record| record.expires().saturating_duration_since(Instant::now()));
        left.unwrap_or_default().min(renew_interval(self.config.duration))
    }

    async fn try_acquire(&mut self) -> Result<Option<(Term, Instant)>, ApiError> {
        self.read().await?;
        let now = Instant::now();
        if self.record.as_ref().is_some_and(|record| !record.is_open_to(&self.config.identity, now)) {
            return Ok(None);
        }
        let was_handed_over =
            self.record.as_ref().is_some_and(|record| record.holder().is_none() && now < record.expires());
        self.claim().await?;
        Ok(Some((Term::until(self.term_end(now), was_handed_over), now)))
    }

    async fn lead(&mut self, term: Term, mut renewed: Instant) {
        info!(lease = %self.config.lease, identity = self.config.identity, "leading");
        self.index.begin_term(&term);
        self.role.send_replace(Some(term.clone()));
        loop {
            self.publish_lease_expiry();
            let end = self.term_end(renewed);
            sleep_until(renewed + renew_interval(self.config.duration)).await;
            match timeout_at(end, self.renew()).await {
                Ok(Some(sent)) if sent < end => renewed = sent,
                Ok(None) => break warn!("stopped leading: another replica holds the Lease"),
                _ => break warn!("stopped leading: the Lease could not be renewed in time"),
            }
            term.move_end(self.term_end(renewed));
        }
        self.end_term();
    }

    /// Writing stops a third of the duration before any standby may start.
    fn term_end(&self, renewed: Instant) -> Instant {
        renewed + self.config.duration * 2 / 3
    }

    fn end_term(&self) {
        if let Some(term) = self.role.send_replace(None) {
            term.move_end(Instant::now());
            self.index.end_term();
        }
    }

    /// Tries until it succeeds, and says when that try was sent. None: the Lease is no longer ours.
    async fn renew(&mut self) -> Option<Instant> {
        loop {
            let sent = Instant::now();
            let outcome = self.claim().await;
            match self.log_failure(outcome) {
                Ok(()) => return Some(sent),
                Err(pause) => sleep(pause).await,
            }
            if self.read().await.is_ok() && self.record.is_some() && !self.is_holder() {
                return None;
            }
        }
    }

    async fn release(&mut self) -> Result<(), ApiError> {
        // A renewal that the shutdown cut off may have been stored, or may be yet.
        loop {
            self.read().await?;
            let Some(record) = self.record.as_ref().filter(|_| self.is_holder()) else { return Ok(()) };
            match self.replace(&record.released(Timestamp::now())).await {
                Err(error) if error.is_conflict() => {}
                outcome => return outcome.map(|_| info!("gave up the Lease")),
            }
        }
    }

    async fn read(&mut self) -> Result<(), ApiError> {
        match self.leases().get(&self.config.lease.name).await.map_err(ApiError::from) {
            Ok(lease) => self.observe(lease),
            Err(error) if error.code() == Some(404) => self.record = None,
            Err(error) => return Err(error),
        }
        if !self.is_holder() {
            self.publish_lease_expiry();
        }
        Ok(())
    }

    async fn claim(&mut self) -> Result<(), ApiError> {
        let LeaseConfig { lease, identity, duration } = &self.config;
        let written = match &self.record {
            Some(record) => {
                let claimed = record.claimed(identity, *duration, Timestamp::now());
                self.replace(&claimed).await?
            }
            None => {
                let metadata = ObjectMeta { name: Some(lease.name.clone()), ..ObjectMeta::default() };
                let new = Lease { metadata, spec: Some(first_claim(identity, *duration, Timestamp::now())) };
                self.leases().create(&PostParams::default(), &new).await?
            }
        };
        self.observe(written);
        Ok(())
    }

    fn observe(&mut self, lease: Lease) {
        self.record = Some(ObservedLease::observe(self.record.as_ref(), lease, Instant::now(), Timestamp::now()));
    }

    fn publish_lease_expiry(&self) {
        if let Some(record) = &self.record {
            self.index.set_lease_expiry(record.expires());
        }
    }

    fn is_holder(&self) -> bool {
        self.record.as_ref().and_then(ObservedLease::holder) == Some(&self.config.identity)
    }

    /// Logs the first failure of a run of them, and gives the pause before the next try.
    fn log_failure<T>(&mut self, outcome: Result<T, ApiError>) -> Result<T, Duration> {
        let was_failing = std::mem::replace(&mut self.is_failing, outcome.is_err());
        outcome.map_err(|error| {
            if !was_failing && !error.is_conflict() {
                warn!(lease = %self.config.lease, %error, "cannot get, create or update the Lease; trying again");
            }
            let is_brief = error.is_retryable() || error.is_conflict();
            if is_brief { RETRY_PAUSE } else { renew_interval(self.config.duration) / 3 }.max(error.retry_after())
        })
    }

    fn leases(&self) -> Api<Lease> {
        self.client.namespaced(&self.config.lease.namespace)
    }

    async fn replace(&self, lease: &Lease) -> Result<Lease, ApiError> {
        Ok(self.leases().replace(&self.config.lease.name, &PostParams::default(), lease).await?)
    }
}
