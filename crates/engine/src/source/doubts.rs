//! The doubts about a ready object, with their times moved from the API server's clock to the steady one.

use std::sync::Arc;

use jiff::{SignedDuration, Timestamp};
use readygate_health::{Doubt, DoubtKind};
use tokio::time::Instant;

/// The server cuts the time of a write to the second, so it may have been this much later.
const RESOLUTION: SignedDuration = SignedDuration::from_secs(1);

/// Each with the moment from which `settleFor` counts. Most objects have none.
#[derive(Clone, Default, PartialEq)]
pub struct Doubts(Option<Arc<[(Doubt, Instant)]>>);

impl Doubts {
    pub fn new(doubts: Vec<Doubt>, server_time: Timestamp) -> Self {
        let now = Instant::now();
        let timed = doubts.into_iter().filter_map(|doubt| {
            let age = server_time.duration_since(doubt.written).max(SignedDuration::ZERO).saturating_sub(RESOLUTION);
            let age = age.saturating_sub(doubt.extension);
            let since = if age.is_negative() {
                now.checked_add(age.unsigned_abs())
            } else {
                now.checked_sub(age.unsigned_abs())
            };
            Some((doubt, since?))
        });
        Self::of(timed.collect())
    }

    fn of(timed: Vec<(Doubt, Instant)>) -> Self {
        Self((!timed.is_empty()).then(|| timed.into()))
    }

    pub fn iter(&self) -> impl Iterator<Item = &(Doubt, Instant)> {
        self.0.as_deref().unwrap_or_default().iter()
    }

    pub fn latest(&self) -> Option<Instant> {
        self.iter().map(|(_, since)| *since).max()
    }

    /// A doubt that the object's previous version already had keeps its start. Otherwise a controller that writes on
    /// a timer would keep the object settling for ever.
    ///
    /// The server records no time for an edit that only removes a field, so one that has just been seen counts from now.
    pub fn continuing(&self, previous: &Self, is_edited: bool) -> Self {
        let continued = self.iter().map(|(doubt, since)| {
            match previous.iter().find(|(old, _)| (&old.kind, old.change) == (&doubt.kind, doubt.change)) {
                Some(old) => old.clone(),
                None if is_edited && doubt.kind == DoubtKind::Edited => (doubt.clone(), Instant::now().max(*since)),
                None => (doubt.clone(), *since),
            }
        });
        Self::of(continued.collect())
    }
}
