//! The fault run: rounds of overlapping faults while targets change, each followed by a calm in which every gate must
//! come right.

mod actor;
mod canary;
mod checker;
mod churn;
mod crash_loop;
mod fault;
mod history;
mod holder;
mod objects;
mod releases;
mod report;
mod seesaw;
mod specs;
mod truth;
mod waiter;
mod world;

use std::ops::Range;
use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};
use std::sync::atomic::{AtomicBool, Ordering};
use std::thread::{self, Scope, ScopedJoinHandle};
use std::time::{Duration, Instant};

use anyhow::{Context, ensure};
use fastrand::Rng;
use readygate_tests::*;

use self::actor::Actor;
use self::canary::Canary;
use self::churn::Churn;
use self::crash_loop::CrashLoop;
use self::fault::{Fault, Kind, plan_round};
use self::history::History;
use self::holder::Holder;
use self::releases::Releases;
use self::report::{Report, Sample};
use self::seesaw::Seesaw;
use self::waiter::Waiter;
use self::world::{NAMESPACES, SEESAW_NAMESPACES, Shard, World};

/// The targets keep changing for this long after the last fault, so that gates also open while the operators recover.
const AFTERMATH: Duration = Duration::from_secs(3);
/// How much of the history a restore of etcd undoes.
const UNDONE: Duration = Duration::from_secs(5);
const ROUNDS_PER_RESTORE: usize = 4;
/// The most faults in which the checker has to catch an unsound build.
const UNSOUND_FAULTS: usize = 375;

#[test]
fn a_round_of_every_fault_brings_no_false_ready_and_leaves_no_gate_stuck() {
    run("short", setting("SEED").unwrap_or(1), |report| report.fault_count() > 0).assert_never_wrong();
}

#[test]
#[ignore = "make soak"]
fn a_long_run_is_never_wrong_and_stays_flat() {
    let faults = setting("FAULTS").unwrap_or(2000);
    let report = run("soak", seed(), |report| report.fault_count() as u64 >= faults);
    report.assert_never_wrong();
    report.assert_every_feature_was_tried();
    report.assert_flat();
}

#[test]
#[ignore = "make soak-unsound"]
fn the_checker_catches_a_build_that_skips_the_confirmation() {
    assert_caught("skip-confirmation", |report| !report.checker.false_readys.is_empty());
}

#[test]
#[ignore = "make soak-unsound"]
fn the_checker_catches_a_build_that_skips_the_probe() {
    assert_caught("skip-probe", |report| {
        report.checker.closings.late.iter().any(|late| late.contains("canary-configmap"))
    });
}

fn assert_caught(name: &str, is_caught: fn(&Report) -> bool) {
    let report = run(name, seed(), |report| is_caught(report) || report.fault_count() >= UNSOUND_FAULTS);
    assert!(is_caught(&report), "the checker did not catch the programs in {:?}", binary_dir());
}

fn setting(name: &str) -> Option<u64> {
    let text = std::env::var(name).ok()?;
    Some(text.parse().unwrap_or_else(|_| panic!("{name} must be a whole number, not {text:?}")))
}

fn seed() -> u64 {
    setting("SEED").unwrap_or_else(|| fastrand::u64(..1_000_000))
}

fn run(name: &str, seed: u64, is_done: impl Fn(&Report) -> bool) -> Report {
    println!("seed {seed}\n{}", Sample::HEADING);
    let started = Instant::now();
    let mut run = Run::start(name, seed);
    run.settle();
    while !is_done(&run.report) && run.report.stuck_gates.is_empty() {
        let faults_ended = run.storm();
        run.settle();
        let sample = Sample::take(&run.world.lasting, faults_ended.elapsed());
        run.report.samples.push(sample);
        println!("{}", sample.row(run.report.samples.len()));
        if run.report.samples.len() % ROUNDS_PER_RESTORE == 1 && run.report.stuck_gates.is_empty() {
            run.restore_etcd();
        }
    }
    if run.report.stuck_gates.is_empty() {
        run.actors.iter_mut().for_each(|actor| or_fail(actor.make_everything_ready()));
        run.settle();
    }
    run.report.took = started.elapsed();
    println!("{}", run.report);
    run.keep_logs();
    run.report
}

struct Run {
    rng: Rng,
    actors: Vec<Box<dyn Actor>>,
    history: History,
    report: Report,
    world: World,
}

impl Run {
    fn start(name: &str, seed: u64) -> Self {
        let ((world, history), mut rng) = (World::start(&format!("faults-{name}")), Rng::with_seed(seed));
        let api = |namespace| world.scene.api().in_namespace(namespace);
        let mut actors = Vec::<Box<dyn Actor>>::new();
        for namespace in NAMESPACES {
            actors.push(Box::new(or_fail(Churn::populate(api(namespace), rng.fork()))));
            actors.push(Box::new(or_fail(Releases::populate(api(namespace), rng.fork()))));
            actors.push(Box::new(or_fail(CrashLoop::populate(api(namespace), rng.fork()))));
        }
        let [paired, lasting, remote] = SEESAW_NAMESPACES;
        for (namespace, first_kind) in [(paired, "Widget"), (lasting, "Widget"), (remote, "Deployment")] {
            actors.push(Box::new(or_fail(Seesaw::populate(api(namespace), [first_kind, "Gadget"]))));
        }
        for kind in ["ConfigMap", "Widget"] {
            actors.push(Box::new(or_fail(Canary::populate(api(remote), kind))));
        }
        for namespace in NAMESPACES {
            actors.push(Box::new(Holder::new(api(namespace), rng.fork())));
        }
        for namespace in &NAMESPACES[..2] {
            let user = world.scene.kubeconfig().in_namespace(namespace).via(&world.proxies[3]);
            actors.push(Box::new(Waiter::new(api(namespace), user, rng.fork())));
        }
        let report = Report { seed, history: history.path.clone(), ..Report::default() };
        Self { rng, actors, history, report, world }
    }

    /// Returns when the last fault ended.
    fn storm(&mut self) -> Instant {
        let faults = plan_round(&mut self.rng);
        let (spans, ended) = self.while_acting(|world| {
            thread::scope(|scope| {
                let threads: Vec<_> = faults.iter().map(|fault| launch(scope, fault, world)).collect();
                threads
                    .into_iter()
                    .map(|thread| thread.join().expect("the fault was brought about"))
                    .collect::<Vec<_>>()
            })
        });
        for (fault, span) in faults.iter().zip(spans) {
            self.record(fault.kind, format!("{fault:?}"), &fault.silences(), span);
        }
        self.count_answers();
        ended
    }

    fn restore_etcd(&mut self) {
        let backup = or_fail(self.world.scene.plane().back_up_etcd());
        let (began, ended) = self.while_acting(|world| {
            thread::sleep(UNDONE);
            let began = Instant::now();
            world.second_server.kill();
            or_fail(world.scene.plane().restore_etcd(&backup));
            or_fail(world.second_server.start());
            began
        });
        // A server that has just started asks its clients to come back in 5 s.
        self.record(Kind::EtcdRestored, "EtcdRestored".to_owned(), &Shard::ALL, began..ended + Duration::from_secs(5));
        self.settle();
    }

    /// Returns what `faults` does, and when it did.
    fn while_acting<T>(&mut self, faults: impl FnOnce(&World) -> T) -> (T, Instant) {
        let stop = &AtomicBool::new(false);
        let outcome = thread::scope(|scope| {
            for actor in &mut self.actors {
                scope.spawn(move || actor.run_until(stop));
            }
            let outcome = catch_unwind(AssertUnwindSafe(|| (faults(&self.world), Instant::now())));
            thread::sleep(AFTERMATH);
            stop.store(true, Ordering::Relaxed);
            outcome.unwrap_or_else(|panic| resume_unwind(panic))
        });
        self.actors.iter_mut().for_each(|actor| wait_for("an actor to come to rest", || actor.come_to_rest()));
        outcome
    }

    fn record(&mut self, kind: Kind, described: String, silenced: &[Shard], span: Range<Instant>) {
        self.history.note(span.start, json!({"fault": described, "lasted": (span.end - span.start).as_secs_f64()}));
        *self.report.faults.entry(kind).or_default() += 1;
        self.report.checker.closings.outages.extend(silenced.iter().map(|shard| (*shard, span.clone())));
    }

    fn count_answers(&mut self) {
        for proxy in self.world.proxies.iter().chain([&self.world.remote_proxy]) {
            for code in proxy.requests().iter().filter_map(|request| request.code) {
                *self.report.answers.entry(code).or_default() += 1;
            }
            proxy.clear_requests();
        }
    }

    /// Waits until every gate is right. One that is not by the end of our patience is stuck.
    fn settle(&mut self) {
        let checker = &mut self.report.checker;
        let settled = eventually("every gate to be right", || {
            self.history.feed(checker);
            ensure!(checker.wrong_gates().is_empty());
            Ok(())
        });
        if settled.is_err() {
            self.report.stuck_gates = checker.wrong_gates();
        }
    }

    fn keep_logs(&self) {
        let (pair, _) = self.world.leader();
        let World { lasting, remote, .. } = &self.world;
        for (name, operator) in [("pair-1", &pair[0]), ("pair-2", &pair[1]), ("lasting", lasting), ("remote", remote)] {
            std::fs::write(self.history.path.with_extension(format!("{name}.log")), operator.log()).unwrap();
        }
    }
}

/// Starts a fault in its turn, beside those that still last. Its thread returns when it began and ended.
fn launch<'scope>(
    scope: &'scope Scope<'scope, '_>,
    fault: &'scope Fault,
    world: &'scope World,
) -> ScopedJoinHandle<'scope, Range<Instant>> {
    thread::sleep(fault.after);
    let thread = scope.spawn(move || {
        let began = Instant::now();
        fault.strike(world);
        began..Instant::now()
    });
    // The rest would be wasted on a server that is not there, and on a slow machine that would be most of them.
    if fault.kind == Kind::ApiServerKilled {
        let _ = eventually("the API server", || thread.is_finished().then_some(()).context("it is not back"));
    }
    thread
}
