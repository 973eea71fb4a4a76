//! The documented limits, each under a cap on the operator's memory and on time. `make limits` runs the heavy ones.

use std::io::{Read, Write};
use std::net::TcpStream;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering};
use std::time::{Duration, Instant};
use std::{fs, thread};

use nix::sys::resource::{Resource, getrlimit, setrlimit};
use readygate_tests::objects::{labelled, named, selected, widget};
use readygate_tests::*;

use crate::observe::*;
use crate::props::*;

/// Half of the chart's limit.
const MEMORY_CAP_MIB: u64 = 128;
const TIME_CAP: Duration = Duration::from_secs(60);
const MAX_WAITERS: usize = 512;
const MAX_CONNECTIONS: usize = 768;

/// Runs `work`, and fails if it took too long or the operator has ever been too large. Only Linux tells the latter.
#[track_caller]
fn capped<T>(what: &str, operator: &Operator, work: impl FnOnce() -> T) -> T {
    let began = Instant::now();
    let outcome = work();
    let took = began.elapsed();
    assert!(took < TIME_CAP, "{what} took {took:?}");
    if cfg!(target_os = "linux") {
        let status = fs::read_to_string(format!("/proc/{}/status", operator.process().pid())).unwrap();
        let peak = status.lines().find_map(|line| line.strip_prefix("VmHWM:")?.split_whitespace().next()).unwrap();
        let peak = peak.parse::<u64>().unwrap() / 1024;
        println!("{what}: {took:.2?}, {peak} MiB at peak");
        assert!(peak < MEMORY_CAP_MIB, "{what} took {peak} MiB");
    }
    outcome
}

fn create_all(scene: &Scene, count: usize, object: impl Fn(usize) -> Value + Sync) {
    const THREADS: usize = 8;
    thread::scope(|threads| {
        for first in 0..THREADS {
            let object = &object;
            threads.spawn(move || {
                (first..count).step_by(THREADS).for_each(|n| drop(or_fail(scene.api().create(&object(n)))))
            });
        }
    });
}

/// Would run for hours if nothing stopped it.
fn endless_expression() -> String {
    (0..6).fold("spec.size > 0".to_owned(), |inner, depth| format!("spec.items.all(x{depth}, {inner})"))
}

fn widget_with_items(name: &str) -> Value {
    labelled(with(widget(name), json!({"spec": {"size": 1, "items": (0..100).collect::<Vec<_>>()}})), "app", "shop")
}

#[test]
fn a_status_message_of_a_mebibyte_is_cut_short() {
    let scene = Scene::new();
    let operator = scene.operator();
    shut_gate(&scene, "shop", json!({}));
    let condition = json!({"type": "Ready", "status": "False", "reason": "Verbose", "message": "x".repeat(1 << 20)});
    let status = capped("a 1 MiB message", &operator, || {
        scene.patch_status("Widget", "shop", json!({"conditions": [condition]}));
        scene.wait_gate_where("shop", "quoting it", |status| status.message().contains("xxxx"))
    });
    assert!(status.json.to_string().len() < 8 * 1024);
}

#[test]
fn an_endless_expression_is_stopped_and_says_so() {
    let scene = Scene::new();
    let operator = scene.operator();
    scene.apply_ready(widget_with_items("db"));
    let target = with(named("Widget", "db"), json!({"rule": {"current": endless_expression()}}));
    capped("the costliest expression", &operator, || {
        scene.gate("shop", over(target, json!({})));
        scene.wait_gate_where("shop", "naming the limit", |status| status["blockers"].to_string().contains("steps"))
    });
    assert_never(&scene, "shop", State::Ready);
}

#[test]
fn slow_clients_and_too_many_waiters_starve_neither_the_probes_nor_the_waiters() {
    let (_, most_files) = getrlimit(Resource::RLIMIT_NOFILE).unwrap();
    setrlimit(Resource::RLIMIT_NOFILE, most_files.min(10_240), most_files).unwrap();
    let scene = Scene::new();
    let operator = scene.operator();
    shut_gate(&scene, "shop", json!({"expose": true}));
    let poll = route(&scene, "shop", "?wait=5m");
    let send = |bytes: &str| {
        let mut client = TcpStream::connect(operator.address()).unwrap();
        client.set_read_timeout(Some(PATIENCE)).unwrap();
        client.write_all(bytes.as_bytes()).unwrap();
        client
    };
    let waiters: Vec<_> = (0..MAX_WAITERS).map(|_| send(&format!("GET {poll} HTTP/1.1\r\nHost: x\r\n\r\n"))).collect();
    wait_metric(&operator, "readygate_http_waiters", MAX_WAITERS as f64);
    let slow: Vec<_> = (0..MAX_CONNECTIONS).map(|_| send("GET /healthz HTTP/1.1\r\nX-Slow: ")).collect();

    capped("probes among slow clients", &operator, || {
        assert_eq!(["/healthz", "/readyz"].map(|path| or_fail(operator.get(path)).code), [200; 2]);
        assert_eq!(answer(&operator, &poll), (503, "Waiting".into()));
        assert!(metric(&operator, "readygate_http_connections") <= Some(MAX_CONNECTIONS as f64));
    });
    for mut client in slow {
        let closed = client.read(&mut [0]).map_err(|error| error.kind());
        assert!(matches!(closed, Ok(0) | Err(std::io::ErrorKind::ConnectionReset)), "{closed:?}");
    }

    let mut waiters = waiters.into_iter();
    drop(waiters.next());
    wait_metric(&operator, "readygate_http_waiters", (MAX_WAITERS - 1) as f64);
    scene.set_ready("Widget", "shop", true);
    for waiter in waiters {
        assert!(std::io::read_to_string(waiter).unwrap().starts_with("HTTP/1.1 200"));
    }
}

#[test]
fn the_largest_gate_opens() {
    const TARGETS: usize = 1024;
    let scene = Scene::new();
    let operator = scene.operator();
    let name = |n| format!("{}-{n}", "w".repeat(240));
    create_all(&scene, TARGETS - 1, |n| widget(&name(n)));
    // Each expression differs, and together they come to the most that the CRD allows.
    let target = |n| {
        let current = format!("spec.size == 1 || metadata.name == '{n:0>218}'");
        with(named("Widget", &name(n)), json!({"stage": format!("{n:s>63}"), "rule": {"current": current}}))
    };
    capped("1,024 targets", &operator, || {
        scene.gate("shop", json!({"targets": (0..TARGETS).map(target).collect::<Vec<_>>()}));
        scene.wait_gate_where("shop", "one short", |status| status["summary"] == "1023/1024");
        scene.apply(widget(&name(TARGETS - 1)));
        scene.wait_gate("shop", State::Ready);
    });
}

#[test]
#[ignore = "heavy: make limits"]
fn ten_thousand_blockers_are_counted_and_fifty_are_listed() {
    let scene = Scene::new();
    create_all(&scene, 10_000, |n| labelled(widget(&format!("w{n}")), "app", "shop"));
    let operator = scene.operator();
    let status = capped("10,000 blockers", &operator, || {
        scene.gate("shop", over(selected("Widget", "app", "shop"), json!({"failAfter": "0s"})));
        scene.wait_gate_where("shop", "counted", |status| status["summary"] == "0/10000");
        break_widget(&scene, "w9999", "disk full");
        scene.wait_gate("shop", State::Failed)
    });
    assert_eq!((status.blockers().len(), &status["blockersOmitted"]), (50, &json!(9950)));
    assert_eq!(status.blockers()[0]["name"], "w9999");
}

#[test]
#[ignore = "heavy: make limits"]
fn a_thousand_gates_that_open_together_each_get_their_status_and_their_event() {
    const GATES: usize = 1000;
    let scene = Scene::new();
    create_all(&scene, 20, |n| labelled(widget(&format!("w{n}")), "app", "shop"));
    let spec = |n: usize| {
        over(with(selected("Widget", "app", "shop"), json!({"minCount": 0})), json!({"revision": n.to_string()}))
    };
    create_all(&scene, GATES, |n| objects::gate(&format!("g{n}"), spec(n)));
    let operator = scene.operator();
    let wait_all = |state| (0..GATES).for_each(|n| drop(scene.wait_gate(&format!("g{n}"), state)));
    wait_all(State::Waiting);
    capped("1,000 gates with 20 blockers each", &operator, || {
        let all = format!("{}?labelSelector=app", or_fail(scene.api().collection("Widget")));
        or_fail(scene.api().send(::http::Request::delete(all), Vec::new()).and_then(Reply::success));
        wait_metric(&operator, "readygate_time_to_ready_seconds_count", GATES as f64);
    });
    wait_all(State::Ready);
    assert!(!operator.log().contains("dropped an Event"));
    let openings =
        || scene.list("Event.events.k8s.io").iter().filter(|event| event["reason"] == "TargetsReady").count();
    wait_until("an Event for each", || openings() == GATES);
}

/// Opens and closes two gates of another namespace, one with an expression, beside tenants whose objects never rest.
fn beside_costly_tenants(tenants: usize, gates_each: usize, objects_each: usize) {
    let (greedy, modest) = ((0..tenants).map(|_| Scene::new()).collect::<Vec<_>>(), Scene::new());
    let namespaces = greedy.iter().chain([&modest]).map(Scene::namespace);
    let operator = modest.operator_with(|setup| setup.elected().namespaces(namespaces));
    let costly_gate = |n| {
        let rule = json!({"rule": {"current": format!("{} || spec.size == -{n}", endless_expression())}});
        objects::gate(&format!("g{n}"), over(with(selected("Widget", "app", "shop"), rule), json!({})))
    };
    for scene in &greedy {
        create_all(scene, objects_each, |n| widget_with_items(&format!("w{n}")));
        create_all(scene, gates_each, costly_gate);
    }
    let (done, rounds) = (AtomicBool::new(false), AtomicUsize::new(0));
    thread::scope(|threads| {
        threads.spawn(|| {
            let began = Instant::now();
            for round in (0..).take_while(|_| !done.load(Ordering::Relaxed) && began.elapsed() < PATIENCE) {
                for scene in &greedy {
                    scene.patch("Widget", &format!("w{}", round % objects_each), json!({"spec": {"size": round + 2}}));
                    // A new gate needs a read, and so a list permit, while events are waiting to be judged.
                    if round == 1 {
                        scene.apply(costly_gate(gates_each));
                    }
                }
                rounds.store(round, Ordering::Relaxed);
            }
        });
        wait_until("a backlog of events", || rounds.load(Ordering::Relaxed) > 200);
        let what = format!("a neighbour's gates opening and closing ten times, beside {tenants} × {gates_each} gates");
        capped(&what, &operator, || {
            shut_gate(&modest, "shop", json!({}));
            let target = with(named("Widget", "shop"), json!({"require": {"expression": "spec.size > 0"}}));
            modest.gate("strict", over(target, json!({})));
            for (ready, state) in [(true, State::Ready), (false, State::Waiting)].repeat(10) {
                modest.set_ready("Widget", "shop", ready);
                modest.wait_gate("shop", state);
                modest.wait_gate("strict", state);
            }
            assert_eq!(or_fail(operator.get("/healthz")).code, 200);
        });
        done.store(true, Ordering::Relaxed);
    });
    assert!(!operator.log().contains("stopped leading"));
}

#[test]
#[ignore = "heavy: make limits"]
fn a_tenant_with_many_costly_gates_over_churning_objects_does_not_starve_another() {
    beside_costly_tenants(1, 100, 100);
}

#[test]
#[ignore = "heavy: make limits"]
fn more_costly_tenants_than_threads_or_list_permits_do_not_starve_another() {
    beside_costly_tenants(10, 3, 1);
}
