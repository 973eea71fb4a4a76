//! The state of one list-and-watch, as a pure machine: `step(input, now)` returns what to do.
//!
//! A dead connection looks like a quiet one, and a live API server may have lost its storage. So a watch is fresh only
//! as of the older of two proofs: a sign of life on its request, which the server must end every few seconds, and an
//! answered probe, which is a consistent list that selects nothing.

#[cfg(test)]
mod tests;

use std::time::Duration;

use readygate_engine::source::order_of;
use tokio::time::Instant;

use super::lag::LagDetector;
use crate::client::{ApiError, Backoff, REQUEST_TIMEOUT};

const PROBE_INTERVAL: Duration = Duration::from_secs(8);
/// A probe that is unanswered for longer than this no longer vouches for the time since the one before.
const PROBE_GRACE: Duration = Duration::from_secs(2);
/// The least pause between two lists of a user who may not watch.
const POLL_INTERVAL: Duration = Duration::from_secs(1);
/// The least pause before a list is made again, so that a broken watch does not become a storm of lists.
const RELIST_DELAY: Duration = Duration::from_millis(100);

#[derive(Clone, Debug)]
pub(crate) enum Input {
    /// A consistent read has ended. A `get` has an empty version.
    Listed {
        version: String,
        sent: Instant,
    },
    ListFailed(ApiError),
    /// The owner is about to list everything again, and the watch is to go on from that list.
    Relisting,
    /// The server has accepted a watch request.
    Opened,
    /// The watch request has brought an event or a bookmark with this version.
    Advanced(String),
    /// The server has ended the watch request at the time that it was asked to.
    RanItsTime,
    WatchFailed(ApiError),
    /// With the version that storage has, if the API's versions are numbers.
    Probed(Probe, Result<Option<u64>, ApiError>),
    /// The time that `wake` gave has come.
    Timer,
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Action {
    /// Send a watch request from this version, in place of any other.
    Open(String),
    /// Drop the watch request and the probes.
    Close,
    Probe(Probe),
    /// Replace the connections, which may all be silently dead.
    Reconnect,
    Tell(Notice),
}

/// What the owner has to know.
#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Notice {
    /// Repeat the reads that failed or were lost. While polling, repeat them all.
    ListDue,
    /// The events so far hold every write until this moment.
    Fresh(Instant),
    /// A renewal or a probe has failed. Nothing is missed, but no `Fresh` comes while this lasts.
    Delayed(ApiError),
    /// The watch has not reached a version that storage has, so the server's cache may be stuck.
    Behind,
    /// The user may not watch, or the kind cannot be watched. It is polled from now on. `since` is as in `Ended`.
    Refused { since: Instant },
    /// Changes since then may have been missed, and reads under way are of no use. `ListDue` will follow.
    Ended { since: Instant, error: Option<ApiError> },
}

/// What follows a read.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Continuation {
    /// The watch brings every later change.
    Watched,
    Polled,
    /// The watch began after this read, so changes in between would be missed. The read has to be made again.
    Gap,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum WatchHealth {
    Syncing,
    Live,
    Broken,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Probe {
    sent: Instant,
    /// How far the watch had come when it was sent.
    position: Option<u64>,
}

enum Phase {
    /// The next read to end starts a watch.
    Listing,
    Watching(Watching),
    /// The watch was refused. One is tried again with each round of reads.
    Polling,
    /// A read or the watch has failed. Otherwise the same as `Listing`.
    BackingOff,
}

struct Watching {
    /// The version of the read that it started from.
    start: Option<u64>,
    /// The version that the events have reached.
    version: String,
    /// When the watch request last showed life.
    heard_at: Instant,
    /// When the last probe that was answered had been sent.
    probed_at: Instant,
    next_probe: Instant,
    /// The last `Fresh` that the owner was told.
    fresh_as_of: Instant,
    /// Set after a 429, which is the one failure that leaves the history whole.
    reopen_at: Option<Instant>,
    throttling: Backoff,
}

pub(crate) struct WatchState {
    phase: Phase,
    /// When `ListDue` is to be told.
    list_at: Option<Instant>,
    backoff: Backoff,
    timeouts_in_a_row: u32,
    lag: LagDetector,
}

impl WatchState {
    pub fn new(now: Instant) -> Self {
        let (backoff, lag) = (Backoff::default(), LagDetector::new(now));
        Self { phase: Phase::Listing, list_at: None, backoff, timeouts_in_a_row: 0, lag }
    }

    pub fn step(&mut self, input: Input, now: Instant) -> Vec<Action> {
        match (input, &mut self.phase) {
            (Input::Listed { version, sent }, _) => self.on_listed(version, sent, now),
            (Input::ListFailed(error), _) => self.on_list_failed(&error, now),
            (Input::Relisting, Phase::Watching(_)) => {
                self.phase = Phase::Listing;
                vec![Action::Close]
            }
            // The right to watch has come back. The polls left no history, so it all starts again.
            (Input::Opened, Phase::Polling) => self.end(now, None, now),
            (Input::Opened, Phase::Watching(watching)) => {
                watching.heard_at = now;
                watching.throttling.reset();
                watching.fresh()
            }
            (Input::Advanced(version), Phase::Watching(watching)) => {
                self.lag.on_event(order_of(&version), now);
                (watching.version, watching.heard_at) = (version, now);
                Vec::new()
            }
            (Input::RanItsTime, Phase::Watching(watching)) => {
                watching.heard_at = now;
                let mut actions = vec![Action::Open(watching.version.clone())];
                if self.lag.on_request_ended(now) {
                    actions.push(Action::Tell(Notice::Behind));
                }
                actions
            }
            (Input::WatchFailed(error), _) => self.on_watch_failed(error, now),
            (Input::Probed(probe, answer), _) => self.on_probed(probe, answer, now),
            (Input::Timer, _) => self.on_timer(now),
            (Input::Relisting | Input::Opened | Input::Advanced(_) | Input::RanItsTime, _) => Vec::new(),
        }
    }

    /// When to give it `Input::Timer`.
    pub fn wake(&self) -> Option<Instant> {
        match &self.phase {
            Phase::Watching(watching) => {
                [self.list_at, watching.reopen_at, Some(watching.next_probe)].into_iter().flatten().min()
            }
            _ => self.list_at,
        }
    }

    /// What would follow a read with this version.
    pub fn continuation(&self, version: &str) -> Continuation {
        match &self.phase {
            _ if version.is_empty() => Continuation::Polled,
            Phase::Polling => Continuation::Polled,
            Phase::Watching(watching) if order_of(version) < watching.start => Continuation::Gap,
            _ => Continuation::Watched,
        }
    }

    /// The version that the watch has reached. `None` with no watch, or with versions that are not numbers.
    pub fn position(&self) -> Option<u64> {
        match &self.phase {
            Phase::Watching(watching) => order_of(&watching.version),
            _ => None,
        }
    }

    /// Until when nothing was missed, for an owner that stops relying on the watch now. With no watch, the owner has
    /// been told already.
    pub fn complete_until(&self, now: Instant) -> Instant {
        match &self.phase {
            Phase::Watching(watching) => watching.complete_until(now),
            _ => now,
        }
    }

    pub fn is_polling(&self) -> bool {
        matches!(self.phase, Phase::Polling)
    }

    pub fn health(&self) -> WatchHealth {
        match self.phase {
            Phase::Listing | Phase::Polling => WatchHealth::Syncing,
            Phase::Watching(_) => WatchHealth::Live,
            Phase::BackingOff => WatchHealth::Broken,
        }
    }

    /// Short while a dead connection is the likely cause of silence, and longer once a slow server is.
    pub fn list_timeout(&self) -> Duration {
        REQUEST_TIMEOUT * (1 + self.timeouts_in_a_row.min(5))
    }

    fn on_listed(&mut self, version: String, sent: Instant, now: Instant) -> Vec<Action> {
        self.backoff.reset();
        self.timeouts_in_a_row = 0;
        match (self.continuation(&version), &self.phase) {
            (Continuation::Polled, Phase::Polling) if self.list_at.is_some() => Vec::new(),
            (Continuation::Polled, _) => {
                self.phase = Phase::Polling;
                self.list_at = Some(now + POLL_INTERVAL.max((now - sent) * 2));
                vec![if version.is_empty() { Action::Close } else { Action::Open(version) }]
            }
            (_, Phase::Watching(_)) => Vec::new(),
            _ => {
                self.lag.on_new_watch();
                self.phase = Phase::Watching(Watching::new(version.clone(), sent));
                vec![Action::Open(version)]
            }
        }
    }

    fn on_list_failed(&mut self, error: &ApiError, now: Instant) -> Vec<Action> {
        if matches!(self.phase, Phase::Listing) {
            self.phase = Phase::BackingOff;
        }
        // Reads that fail together are repeated together, and count as one failure.
        if self.list_at.is_none() {
            self.timeouts_in_a_row += u32::from(*error == ApiError::Timeout);
            self.list_at = Some(now + self.backoff.next_delay(error).max(RELIST_DELAY));
        }
        Vec::new()
    }

    fn on_watch_failed(&mut self, error: ApiError, now: Instant) -> Vec<Action> {
        let Phase::Watching(watching) = &mut self.phase else { return Vec::new() };
        let seen_break = watching.complete_until(now);
        match error.code() {
            Some(429) => {
                watching.reopen_at = Some(now + watching.throttling.next_delay(&error));
                vec![Action::Tell(Notice::Delayed(error))]
            }
            Some(403 | 405) => {
                self.phase = Phase::Polling;
                self.list_at = Some(now + POLL_INTERVAL);
                vec![Action::Close, Action::Tell(Notice::Refused { since: seen_break })]
            }
            Some(410) => self.end(seen_break, None, now),
            None if error == ApiError::Timeout => {
                let last_proof = watching.last_proof();
                [vec![Action::Reconnect], self.end(last_proof, Some(error), now)].concat()
            }
            // The server may have restarted over a restored etcd, so the watch cannot go on from its version.
            _ => self.end(seen_break, Some(error), now),
        }
    }

    fn on_probed(&mut self, probe: Probe, answer: Result<Option<u64>, ApiError>, now: Instant) -> Vec<Action> {
        let Phase::Watching(watching) = &mut self.phase else { return Vec::new() };
        let seen_break = watching.complete_until(now);
        match answer {
            Err(_) if probe.sent < watching.probed_at => Vec::new(),
            Err(error) if matches!(error.code(), Some(403 | 404)) => self.end(seen_break, Some(error), now),
            Err(error) => vec![Action::Tell(Notice::Delayed(error))],
            // Storage is behind the watch, so etcd was restored.
            Ok(Some(stored)) if Some(stored) < probe.position => self.end(seen_break, None, now),
            Ok(stored) => {
                self.lag.on_probe(stored, order_of(&watching.version), now);
                watching.probed_at = watching.probed_at.max(probe.sent);
                watching.fresh()
            }
        }
    }

    fn on_timer(&mut self, now: Instant) -> Vec<Action> {
        let mut actions = Vec::new();
        if self.list_at.take_if(|at| *at <= now).is_some() {
            actions.push(Action::Tell(Notice::ListDue));
        }
        if let Phase::Watching(watching) = &mut self.phase {
            if watching.reopen_at.take_if(|at| *at <= now).is_some() {
                actions.push(Action::Open(watching.version.clone()));
            }
            // Probes may overlap, so that one that is slow or lost does not hold back the next.
            if watching.next_probe <= now {
                watching.next_probe = now + PROBE_INTERVAL;
                actions.push(Action::Probe(Probe { sent: now, position: order_of(&watching.version) }));
            }
        }
        actions
    }

    fn end(&mut self, since: Instant, error: Option<ApiError>, now: Instant) -> Vec<Action> {
        let delay = error.as_ref().map(|error| self.backoff.next_delay(error)).unwrap_or_default();
        self.phase = if error.is_some() { Phase::BackingOff } else { Phase::Listing };
        self.list_at = Some(now + delay.max(RELIST_DELAY));
        vec![Action::Close, Action::Tell(Notice::Ended { since, error })]
    }
}

impl Watching {
    /// `version` is that of a consistent read, which was sent at `sent`.
    fn new(version: String, sent: Instant) -> Self {
        Self {
            start: order_of(&version),
            version,
            heard_at: sent,
            probed_at: sent,
            next_probe: sent + PROBE_INTERVAL,
            fresh_as_of: sent,
            reopen_at: None,
            throttling: Backoff::default(),
        }
    }

    fn last_proof(&self) -> Instant {
        self.probed_at.min(self.heard_at)
    }

    fn fresh(&mut self) -> Vec<Action> {
        if self.last_proof() <= self.fresh_as_of {
            return Vec::new();
        }
        self.fresh_as_of = self.last_proof();
        vec![Action::Tell(Notice::Fresh(self.fresh_as_of))]
    }

    /// For a break that is seen as it happens: nothing was missed until now, unless a proof was already overdue.
    fn complete_until(&self, now: Instant) -> Instant {
        let is_overdue = now > self.probed_at + PROBE_INTERVAL + PROBE_GRACE;
        if is_overdue { self.last_proof() } else { now }
    }
}
