//! The answers that one resolver has asked for. Asking never blocks: an answer is there, or it is on its way.

use std::collections::HashMap;
use std::sync::Arc;
use std::time::Duration;

use futures::future::{BoxFuture, OptionFuture};
use futures::stream::FuturesUnordered;
use futures::{FutureExt, StreamExt};
use tokio::time::{Instant, sleep_until};

use super::obstacle::Obstacle;
use crate::placeholder::ReadError;
use crate::provider::{Answer, ClusterName, Lookup, Provider, provider_of};

const AT_ONCE: usize = 16;
const QUICK_RETRY: Duration = Duration::from_millis(500);
const SLOW_RETRY: Duration = Duration::from_secs(3);
const QUICK_RETRIES_FOR: Duration = Duration::from_secs(120);
const SLOWEST_RETRY: Duration = Duration::from_secs(10);

/// When to ask again, sorted soonest first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Refresh {
    /// The answer stands in the way, and may change with no event to say so.
    Soon,
    Every(Duration),
    Never,
}

type Outcome = Result<Answer, ReadError>;

struct Entry {
    outcome: Option<Outcome>,
    /// When it was first asked or, if it has been failing, when that began.
    since: Instant,
    refresh: Refresh,
    /// `None` while it is being asked.
    asked_again_from: Option<Instant>,
    /// It is to be asked once more, at once, whatever later walks want.
    is_in_doubt: bool,
    is_used: bool,
}

type Asked = (ClusterName, Lookup);

pub(super) struct Lookups {
    provider: Arc<dyn Provider>,
    entries: HashMap<Asked, Entry>,
    /// The cluster that lookups are put to from now on. The walk sets it.
    pub cluster: ClusterName,
    /// Each cluster has a limit of its own, so that one that does not answer holds up no other.
    running_in: HashMap<ClusterName, usize>,
    running: FuturesUnordered<BoxFuture<'static, (Asked, Outcome)>>,
    started: Instant,
}

impl Lookups {
    pub fn new(provider: Arc<dyn Provider>) -> Self {
        let (entries, running_in, running) = Default::default();
        Self { provider, entries, cluster: None, running_in, running, started: Instant::now() }
    }

    /// The answer, if it has come. A lookup that has failed is asked again soon, whatever `refresh` says.
    pub fn ask<T: TryFrom<Answer>>(&mut self, lookup: Lookup, refresh: Refresh) -> Result<T, Obstacle> {
        let entry = self.entry(lookup);
        entry.refresh = entry.refresh.min(refresh);
        match entry.outcome.clone() {
            Some(Ok(answer)) => answer.try_into().map_err(|_| Obstacle::unanswered(entry.since)),
            Some(Err(error)) => {
                entry.refresh = Refresh::Soon;
                Err(Obstacle::failed(entry.since, error))
            }
            None => Err(Obstacle::unanswered(entry.since)),
        }
    }

    /// For an answer that has turned out to stand in the way. Returns since when it has.
    pub fn refresh(&mut self, lookup: Lookup, refresh: Refresh) -> Instant {
        let entry = self.entry(lookup);
        entry.refresh = entry.refresh.min(refresh);
        entry.since
    }

    pub fn refresh_once(&mut self, lookup: Lookup) {
        self.entry(lookup).is_in_doubt = true;
    }

    /// For a lookup that takes no time.
    pub fn answer_in_place(&mut self, lookup: Lookup, answer: impl FnOnce() -> Answer) {
        self.entry(lookup).outcome.get_or_insert_with(|| Ok(answer()));
    }

    pub fn has_answer(&self, lookup: &Lookup) -> bool {
        self.entries.get(&(self.cluster.clone(), lookup.clone())).is_some_and(|entry| entry.outcome.is_some())
    }

    pub fn begin_walk(&mut self) {
        for entry in self.entries.values_mut() {
            entry.is_used = false;
            entry.refresh = Refresh::Never;
        }
    }

    /// Forgets what the walk did not ask for, so that nothing is asked again for a member that has gone.
    pub fn end_walk(&mut self) {
        self.entries.retain(|_, entry| entry.is_used);
    }

    /// Returns once an answer is new. Cancel-safe.
    pub async fn changed(&mut self) {
        loop {
            let next_due = self.start_due();
            tokio::select! {
                Some(first) = self.running.next() => {
                    let mut is_change = self.store(first);
                    while let Some(Some(another)) = self.running.next().now_or_never() {
                        is_change |= self.store(another);
                    }
                    if is_change {
                        return;
                    }
                }
                Some(()) = OptionFuture::from(next_due.map(sleep_until)) => {}
                else => std::future::pending().await,
            }
        }
    }

    /// Also has it asked, if it is new.
    fn entry(&mut self, lookup: Lookup) -> &mut Entry {
        let entry = self.entries.entry((self.cluster.clone(), lookup)).or_insert_with(|| {
            let now = Instant::now();
            Entry {
                outcome: None,
                since: now,
                refresh: Refresh::Never,
                asked_again_from: Some(now),
                is_in_doubt: false,
                is_used: true,
            }
        });
        entry.is_used = true;
        entry
    }

    /// Returns when the next one falls due.
    fn start_due(&mut self) -> Option<Instant> {
        let (now, retry) = (Instant::now(), self.retry_interval());
        let mut next_due = None;
        for (asked @ (cluster, lookup), entry) in &mut self.entries {
            let Some(from) = entry.asked_again_from else { continue };
            let due = match entry.refresh {
                _ if entry.outcome.is_none() || entry.is_in_doubt => from,
                Refresh::Soon => from + retry,
                Refresh::Every(interval) => from + interval,
                Refresh::Never => continue,
            };
            if due > now {
                next_due = next_due.into_iter().chain([due]).min();
                continue;
            }
            let running = self.running_in.entry(cluster.clone()).or_default();
            if *running < AT_ONCE {
                *running += 1;
                entry.asked_again_from = None;
                entry.is_in_doubt = false;
                let previous = entry.outcome.clone().and_then(Result::ok);
                let answer = provider_of(&self.provider, cluster).clone().look_up(lookup.clone(), previous);
                let asked = asked.clone();
                self.running.push(answer.map(|answer| (asked, answer)).boxed());
            }
        }
        next_due
    }

    /// A gate with a thousand refused targets must not keep the API server busy.
    fn retry_interval(&self) -> Duration {
        let blocking = self.entries.values().filter(|entry| entry.refresh == Refresh::Soon).count();
        let usual = if self.started.elapsed() < QUICK_RETRIES_FOR { QUICK_RETRY } else { SLOW_RETRY };
        (usual * (1 + blocking as u32 / 20)).min(SLOWEST_RETRY)
    }

    fn store(&mut self, (asked, outcome): (Asked, Outcome)) -> bool {
        self.running_in.entry(asked.0.clone()).and_modify(|running| *running -= 1);
        let Some(entry) = self.entries.get_mut(&asked) else { return false };
        entry.asked_again_from = Some(Instant::now());
        if matches!(&entry.outcome, Some(Ok(answer)) if !answer.is_outage()) {
            entry.since = Instant::now();
        }
        entry.outcome.replace(outcome.clone()) != Some(outcome)
    }
}
