//! Plays the machine against a model of storage and a watch cache, under random faults.

use proptest::prelude::*;

use super::*;

const TICK: Duration = Duration::from_secs(1);
/// How long the model's server keeps a watch request open.
const WINDOW: Duration = Duration::from_secs(9);
/// The driver gives up on a request this long after it should have ended.
const LATENESS: Duration = Duration::from_secs(4);

/// What happens in one second.
#[derive(Clone, Copy, Debug)]
enum Happening {
    Nothing,
    /// A write to the watched collection, and one to any other, which only moves storage's version.
    Write,
    OtherWrite,
    ConnectionReset,
    /// The open request falls silent for good.
    Silence,
    Compaction,
    Throttle,
    StorageDown(bool),
    WatchForbidden(bool),
    /// The watch cache hears nothing from storage, while its requests go on ending on time.
    CacheStuck(bool),
}

struct Request {
    opened: Instant,
    is_silent: bool,
}

struct World {
    state: WatchState,
    now: Instant,
    sends_bookmarks: bool,
    stored: u64,
    /// The version and time of each write to the collection.
    writes: Vec<(u64, Instant)>,
    request: Option<Request>,
    is_storage_down: bool,
    is_watch_forbidden: bool,
    is_cache_stuck: bool,
    is_throttled: bool,
    /// The owner has every write up to this version.
    seen: u64,
    needs_list: bool,
    notices: Vec<(Instant, Notice)>,
}

fn status(code: u16) -> ApiError {
    ApiError::Status { code, message: String::new(), retry_after: None }
}

impl World {
    fn new(sends_bookmarks: bool) -> Self {
        let now = Instant::now();
        Self {
            state: WatchState::new(now),
            now,
            sends_bookmarks,
            stored: 1,
            writes: Vec::new(),
            request: None,
            is_storage_down: false,
            is_watch_forbidden: false,
            is_cache_stuck: false,
            is_throttled: false,
            seen: 0,
            needs_list: true,
            notices: Vec::new(),
        }
    }

    fn run(&mut self, happenings: impl IntoIterator<Item = Happening>) {
        for happening in happenings {
            self.now += TICK;
            self.happen(happening);
            self.serve_watch();
            if self.state.wake().is_some_and(|wake| wake <= self.now) {
                self.step(Input::Timer);
            }
            if std::mem::take(&mut self.needs_list) {
                self.list();
            }
        }
    }

    fn happen(&mut self, happening: Happening) {
        match happening {
            Happening::Nothing => {}
            Happening::Write | Happening::OtherWrite => {
                self.stored += 1;
                if matches!(happening, Happening::Write) {
                    self.writes.push((self.stored, self.now));
                }
            }
            Happening::ConnectionReset => self.fail_request(ApiError::Unreachable(String::new())),
            Happening::Compaction => self.fail_request(status(410)),
            Happening::Silence => self.request.iter_mut().for_each(|request| request.is_silent = true),
            Happening::Throttle => self.is_throttled = true,
            Happening::StorageDown(is_on) => self.is_storage_down = is_on,
            Happening::WatchForbidden(is_on) => self.is_watch_forbidden = is_on,
            Happening::CacheStuck(is_on) => self.is_cache_stuck = is_on,
        }
    }

    fn fail_request(&mut self, error: ApiError) {
        if self.request.take().is_some() {
            self.step(Input::WatchFailed(error));
        }
    }

    fn serve_watch(&mut self) {
        let Some(Request { opened, is_silent }) = self.request else { return };
        if is_silent {
            if self.now > opened + WINDOW + LATENESS {
                self.fail_request(ApiError::Timeout);
            }
            return;
        }
        let has_run_its_time = self.now >= opened + WINDOW;
        if !self.is_cache_stuck && !self.is_storage_down {
            let last_write = self.writes.last().map_or(0, |(version, _)| *version);
            let reached = if has_run_its_time && self.sends_bookmarks { self.stored } else { last_write };
            if reached > self.seen {
                self.seen = reached;
                self.step(Input::Advanced(reached.to_string()));
            }
        }
        if has_run_its_time {
            self.request = None;
            self.step(Input::RanItsTime);
        }
    }

    fn list(&mut self) {
        if self.is_storage_down {
            return self.step(Input::ListFailed(status(500)));
        }
        self.seen = self.stored;
        self.step(Input::Listed { version: self.stored.to_string(), sent: self.now });
    }

    fn step(&mut self, input: Input) {
        for action in self.state.step(input, self.now) {
            match action {
                Action::Open(version) => self.open(&version),
                Action::Close => self.request = None,
                Action::Probe(probe) => {
                    let answer = if self.is_storage_down { Err(status(500)) } else { Ok(Some(self.stored)) };
                    self.step(Input::Probed(probe, answer));
                }
                Action::Reconnect => {}
                Action::Tell(notice) => {
                    self.needs_list |= notice == Notice::ListDue;
                    self.notices.push((self.now, notice));
                }
            }
        }
    }

    fn open(&mut self, version: &str) {
        assert_eq!(version, self.seen.to_string(), "a watch must go on from the last version that its owner saw");
        self.request = Some(Request { opened: self.now, is_silent: false });
        if self.is_watch_forbidden {
            self.fail_request(status(403));
        } else if std::mem::take(&mut self.is_throttled) {
            self.fail_request(status(429));
        } else {
            self.step(Input::Opened);
        }
    }

    fn rest(&mut self, seconds: usize) {
        self.run(vec![Happening::Nothing; seconds]);
    }

    fn times_of(&self, wanted: &Notice) -> Vec<Instant> {
        self.notices.iter().filter(|(_, notice)| notice == wanted).map(|(at, _)| *at).collect()
    }

    fn fresh_as_of(&self) -> Option<Instant> {
        self.notices.iter().rev().find_map(|(_, notice)| match notice {
            Notice::Fresh(as_of) => Some(*as_of),
            _ => None,
        })
    }
}

/// All but a stuck cache, which no proof of freshness can rule out.
fn happenings() -> impl Strategy<Value = Vec<Happening>> {
    let happening = prop_oneof![
        20 => Just(Happening::Nothing),
        6 => Just(Happening::Write),
        6 => Just(Happening::OtherWrite),
        1 => Just(Happening::ConnectionReset),
        1 => Just(Happening::Silence),
        1 => Just(Happening::Compaction),
        1 => Just(Happening::Throttle),
        1 => any::<bool>().prop_map(Happening::StorageDown),
        1 => any::<bool>().prop_map(Happening::WatchForbidden),
    ];
    prop::collection::vec(happening, 0..200)
}

proptest! {
    #[test]
    fn it_is_never_fresh_as_of_a_time_after_a_write_that_was_missed(happenings in happenings(), sends_bookmarks: bool) {
        let mut world = World::new(sends_bookmarks);
        for happening in happenings {
            // Storage that is down takes no writes.
            let is_impossible = world.is_storage_down && matches!(happening, Happening::Write);
            world.run([if is_impossible { Happening::Nothing } else { happening }]);
            let first_missed = world.writes.iter().find(|(version, _)| *version > world.seen).map(|(_, at)| *at);
            if let Some((as_of, missed)) = world.fresh_as_of().zip(first_missed) {
                prop_assert!(as_of <= missed);
            }
        }
    }

    #[test]
    fn it_is_not_fresh_while_storage_is_down(happenings in happenings(), sends_bookmarks: bool) {
        let mut world = World::new(sends_bookmarks);
        world.run(happenings);
        let went_down = world.now;
        world.run([Happening::StorageDown(true)]);
        world.rest(60);
        prop_assert!(world.fresh_as_of() <= Some(went_down));
    }

    #[test]
    fn once_the_faults_end_it_watches_again_and_has_every_write(happenings in happenings(), sends_bookmarks: bool) {
        let mut world = World::new(sends_bookmarks);
        world.run(happenings);
        world.run([Happening::StorageDown(false), Happening::WatchForbidden(false), Happening::Write]);
        world.rest(60);
        prop_assert_eq!(world.state.health(), WatchHealth::Live);
        prop_assert!(world.writes.iter().all(|(version, _)| *version <= world.seen));
        prop_assert!(world.fresh_as_of().is_some_and(|as_of| world.now - as_of <= PROBE_INTERVAL + WINDOW));
    }

    #[test]
    fn a_stuck_cache_is_noticed_in_seconds_with_bookmarks_and_in_minutes_without(
        healthy in 80..200usize,
        sends_bookmarks: bool,
    ) {
        let mut world = World::new(sends_bookmarks);
        world.run(vec![Happening::OtherWrite; healthy]);
        prop_assert_eq!(world.times_of(&Notice::Behind), []);
        let stuck_at = world.now;
        world.run([Happening::CacheStuck(true), Happening::Write]);
        world.rest(320);
        let limit = Duration::from_secs(if sends_bookmarks { 25 } else { 320 });
        prop_assert!(world.times_of(&Notice::Behind).first().is_some_and(|at| *at - stuck_at <= limit));
    }
}

#[test]
fn a_read_from_before_the_watch_began_is_a_gap_and_a_get_is_polled() {
    let mut world = World::new(true);
    world.run([Happening::Write]);
    let continuations = ["1", "2", "3", ""].map(|version| world.state.continuation(version));
    assert_eq!(continuations, [Continuation::Gap, Continuation::Watched, Continuation::Watched, Continuation::Polled]);
}

#[test]
fn storage_that_is_behind_the_watch_ends_it() {
    let mut world = World::new(true);
    world.run([Happening::Write, Happening::Write]);
    (world.stored, world.writes) = (1, Vec::new());
    world.rest(10);
    assert!(world.notices.iter().any(|(_, notice)| matches!(notice, Notice::Ended { error: None, .. })));
    assert_eq!(world.state.position(), Some(1));
}

#[test]
fn a_throttled_renewal_costs_no_list() {
    let mut world = World::new(false);
    world.run([Happening::Nothing, Happening::Throttle]);
    world.rest(30);
    assert_eq!(world.times_of(&Notice::Delayed(status(429))).len(), 1);
    assert_eq!((world.times_of(&Notice::ListDue), world.state.health()), (vec![], WatchHealth::Live));
}

#[test]
fn giving_up_a_watch_does_not_renew_a_proof_that_was_overdue() {
    let mut world = World::new(true);
    world.rest(10);
    assert_eq!(world.state.complete_until(world.now), world.now);

    world.run([Happening::StorageDown(true)]);
    let lost = world.now;
    world.run([Happening::Nothing; 25]);
    assert!(world.state.complete_until(world.now) <= lost);
    let told = world.state.step(Input::WatchFailed(status(403)), world.now);
    assert!(matches!(told[..], [_, Action::Tell(Notice::Refused { since })] if since <= lost));
}
