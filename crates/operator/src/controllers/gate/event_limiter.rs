//! Decides which of a gate's statuses deserve an Event, and holds Events back when a gate flaps.

use std::time::Duration;

use readygate_api::{LastReady, ReadinessGateStatus, State};
use tokio::time::Instant;

use crate::events::EventData;

/// A token bucket: a gate gets one Event in this time, and can save up a burst.
const REFILL_INTERVAL: Duration = Duration::from_secs(30);
const BURST: u32 = 15;
/// Events that are not about a change of state may use only this much of the burst.
const MINOR_BURST: u32 = 5;

#[derive(Clone, Debug, PartialEq)]
struct EventKey {
    generation: i64,
    state: State,
    detail: Option<(String, Option<String>)>,
}

impl EventKey {
    fn of(status: &ReadinessGateStatus) -> Option<(Self, EventData)> {
        let (state, ready) = (status.state()?, status.condition("Ready")?);
        if status.is_transient() {
            return None;
        }
        let detail = (state != State::Ready).then(|| (ready.reason.clone(), status.stage.clone()));
        let opening = status.last_ready.as_ref().filter(|_| state == State::Ready).and_then(describe_wait);
        let message = opening.map_or_else(|| ready.message.clone(), |wait| format!("{}; {wait}", ready.message));
        let event = EventData::new(matches!(state, State::Blind | State::Failed), &ready.reason, &message);
        Some((Self { generation: status.observed_generation, state, detail }, event))
    }

    fn is_like(&self, other: &Self) -> bool {
        (self.generation, self.state) == (other.generation, other.state)
    }
}

/// What took long. None if nothing did.
fn describe_wait(opening: &LastReady) -> Option<String> {
    let duration = opening.duration.filter(|duration| duration.get() >= Duration::from_secs(1))?;
    let slowest = opening.slowest.iter().map(|object| {
        let namespace = object.namespace.as_ref().map(|namespace| format!("{namespace}/")).unwrap_or_default();
        format!("{} {namespace}{} ({})", object.kind, object.name, object.duration)
    });
    Some(match slowest.collect::<Vec<_>>().join(", ") {
        list if list.is_empty() => format!("the wait took {duration}"),
        list => format!("the wait took {duration}; slowest: {list}"),
    })
}

pub struct EventLimiter {
    latest: Option<EventKey>,
    /// The newest Event that the limit holds back, and the burst that it may use.
    held: Option<(EventData, u32)>,
    warned: Vec<EventData>,
    warnings: Vec<EventData>,
    /// When the bucket will be full again.
    refilled_at: Instant,
}

impl EventLimiter {
    /// The stored status was announced by whoever wrote it.
    pub fn new(stored: Option<&ReadinessGateStatus>, now: Instant) -> Self {
        let latest = stored.and_then(EventKey::of).map(|(key, _)| key);
        Self { latest, held: None, warned: Vec::new(), warnings: Vec::new(), refilled_at: now }
    }

    /// Forgets what was announced since this status, which is stored again.
    pub fn set_announced(&mut self, stored: Option<&ReadinessGateStatus>) {
        self.latest = stored.and_then(EventKey::of).map(|(key, _)| key);
        self.held = None;
    }

    /// Takes a status that is now stored. Returns its Event, unless the last one said the same.
    pub fn on_stored(&mut self, status: &ReadinessGateStatus) -> Option<EventData> {
        let (key, event) = EventKey::of(status).filter(|(key, _)| Some(key) != self.latest.as_ref())?;
        let is_minor = self.latest.as_ref().is_some_and(|latest| latest.is_like(&key));
        let burst = self.held.as_ref().map_or(0, |(_, burst)| *burst).max(if is_minor { MINOR_BURST } else { BURST });
        self.latest = Some(key);
        self.held = Some((event.clone(), burst));
        Some(event)
    }

    /// Takes the hazards that the gate has now. Each is announced once for as long as it lasts.
    pub fn set_hazards(&mut self, hazards: Vec<EventData>) {
        for hazard in hazards.iter().filter(|hazard| !self.warned.contains(hazard)) {
            self.warnings.retain(|warning| warning.reason != hazard.reason);
            self.warnings.push(hazard.clone());
        }
        self.warned = hazards;
    }

    /// How long until `release` has something, if anything waits.
    pub fn wait(&self, now: Instant) -> Option<Duration> {
        let burst = if self.warnings.is_empty() { self.held.as_ref()?.1 } else { BURST };
        Some(self.refilled_at.saturating_duration_since(now).saturating_sub(REFILL_INTERVAL * (burst - 1)))
    }

    pub fn release(&mut self, now: Instant) -> Option<EventData> {
        self.wait(now).filter(Duration::is_zero)?;
        self.refilled_at = self.refilled_at.max(now) + REFILL_INTERVAL;
        self.warnings.pop().or_else(|| self.held.take().map(|(event, _)| event))
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use readygate_api::Reason;

    fn status(state: State, reason: Reason, message: &str) -> ReadinessGateStatus {
        let mut status = ReadinessGateStatus::default();
        status.set_state(state, reason, message, 1, jiff::Timestamp::UNIX_EPOCH);
        status
    }

    fn count_released(limiter: &mut EventLimiter, now: Instant, statuses: [ReadinessGateStatus; 2]) -> u32 {
        let released = statuses.iter().cycle().take(100).filter_map(|status| {
            limiter.on_stored(status);
            limiter.release(now)
        });
        released.count().try_into().unwrap()
    }

    #[test]
    fn a_new_message_alone_is_no_news_and_nor_is_the_status_found_at_the_start() {
        let mut limiter = EventLimiter::new(Some(&status(State::Waiting, Reason::NotFound, "a")), Instant::now());
        assert_eq!(limiter.on_stored(&status(State::Waiting, Reason::NotFound, "b")), None);
        let news = limiter.on_stored(&status(State::Failed, Reason::TargetFailed, "c"));
        assert_eq!(news, Some(EventData::new(true, "TargetFailed", "c")));
    }

    #[test]
    fn only_the_event_of_an_opening_says_what_took_long() {
        let message = |state, duration: &str| {
            let slowest = serde_json::json!([
                {"kind": "Deployment", "namespace": "shop", "name": "web", "duration": "4m10s"},
                {"kind": "Node", "name": "a", "duration": "3s"},
            ]);
            let opening = serde_json::json!({"time": "2025-01-01T00:00:00Z", "duration": duration, "slowest": slowest});
            let last_ready = serde_json::from_value(opening).unwrap();
            let status = ReadinessGateStatus { last_ready, ..status(state, Reason::TargetsReady, "2 of 2") };
            EventLimiter::new(None, Instant::now()).on_stored(&status).unwrap().message
        };
        let slow = "2 of 2; the wait took 4m12s; slowest: Deployment shop/web (4m10s), Node a (3s)";
        assert_eq!(message(State::Ready, "4m12s"), slow);
        assert_eq!([message(State::Ready, "0s"), message(State::Waiting, "4m12s")], ["2 of 2"; 2]);
    }

    #[test]
    fn a_flapping_gate_gets_a_burst_and_then_its_last_word_after_a_pause() {
        let now = Instant::now();
        let mut limiter = EventLimiter::new(None, now);
        let flap =
            [status(State::Waiting, Reason::NotFound, "shut"), status(State::Ready, Reason::TargetsReady, "open")];
        assert_eq!(count_released(&mut limiter, now, flap), BURST);
        assert_eq!(limiter.wait(now), Some(REFILL_INTERVAL));
        assert_eq!(limiter.release(now + REFILL_INTERVAL).unwrap().message, "open");
        assert_eq!(limiter.wait(now + REFILL_INTERVAL), None);
    }

    #[test]
    fn changes_of_reason_leave_room_for_a_failure() {
        let now = Instant::now();
        let mut limiter = EventLimiter::new(None, now);
        let churn = [Reason::NotFound, Reason::TargetsNotReady].map(|reason| status(State::Waiting, reason, ""));
        assert_eq!(count_released(&mut limiter, now, churn), MINOR_BURST);
        limiter.on_stored(&status(State::Failed, Reason::TargetFailed, "broken"));
        assert_eq!(limiter.release(now).unwrap().message, "broken");
    }
}
