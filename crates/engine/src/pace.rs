//! Spaces out a step whose cost grows with all that is pending, so that one step takes in many arrivals.

use std::time::Duration;

use tokio::time::Instant;

/// The pause after a step is this many times what the step took, up to `LONGEST_PAUSE`.
const PAUSE_FACTOR: u32 = 6;
const LONGEST_PAUSE: Duration = Duration::from_millis(150);
/// A timer cannot keep a shorter pause.
const SHORTEST_PAUSE: Duration = Duration::from_millis(1);

#[derive(Default)]
pub struct Pace {
    due: Option<Instant>,
}

impl Pace {
    /// Call it at the end of a step.
    pub fn took(&mut self, time: Duration) {
        let pause = (time * PAUSE_FACTOR).min(LONGEST_PAUSE);
        self.due = (pause >= SHORTEST_PAUSE).then(|| Instant::now() + pause);
    }

    /// When the next step may be taken, unless that is now.
    pub fn paused_until(&self) -> Option<Instant> {
        self.due.filter(|due| *due > Instant::now())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[tokio::test(start_paused = true)]
    async fn a_cheap_step_has_no_pause_and_a_costly_one_a_bounded_pause() {
        let mut pace = Pace::default();
        for (micros, pause) in [(100, None), (5_000, Some(30)), (9_000_000, Some(150))] {
            pace.took(Duration::from_micros(micros));
            assert_eq!(pace.paused_until().map(|due| (due - Instant::now()).as_millis()), pause);
        }
        tokio::time::sleep(LONGEST_PAUSE).await;
        assert_eq!(pace.paused_until(), None);
    }
}
