//! Prometheus metrics.

use readygate_tests::*;

use crate::observe::*;
use crate::props::*;

#[test]
fn metrics_follow_a_gate_and_go_when_it_does() {
    let scene = Scene::new();
    let operator = scene.operator();
    let labels = format!("namespace=\"{}\",gate=\"shop\"", scene.namespace());
    let state = |state| format!("readygate_gate_state{{{labels},state=\"{state}\"}}");
    let blockers = format!("readygate_gate_blockers{{{labels}}}");

    shut_gate(&scene, "shop", json!({}));
    wait_metric(&operator, &state("waiting"), 1.0);
    wait_metric(&operator, &blockers, 1.0);
    wait_metric(&operator, "readygate_feeds{state=\"live\"}", 1.0);
    assert_eq!(metric(&operator, "readygate_time_to_ready_seconds_count"), Some(0.0));

    scene.set_ready("Widget", "shop", true);
    wait_metric(&operator, &state("ready"), 1.0);
    wait_metric(&operator, "readygate_time_to_ready_seconds_count", 1.0);
    assert_eq!([state("waiting"), blockers].map(|series| metric(&operator, &series)), [Some(0.0); 2]);
    let writes = scene.gate_history("shop").len() as f64;
    wait_metric(&operator, "readygate_status_writes_total{result=\"written\"}", writes);
    wait_metric(&operator, "readygate_api_requests_total{verb=\"patch\",code=\"200\"}", writes);
    for series in ["readygate_leader", "readygate_view_current", "readygate_tasks", "process_cpu_seconds_total"] {
        assert!(metric(&operator, series) > Some(0.0), "{series}");
    }

    scene.delete("ReadinessGate", "shop");
    wait_until("the gate's series to go", || !or_fail(operator.get("/metrics")).body.contains("shop"));
    wait_metric(&operator, "readygate_feeds{state=\"live\"}", 0.0);
}

#[test]
fn a_page_of_many_gates_has_each_once_and_each_family_in_one_place() {
    let scene = Scene::new();
    let operator = scene.operator();
    let names: Vec<_> = (0..70).map(|number| format!("gate-{number:02}")).collect();
    names.iter().for_each(|name| drop(scene.gate(name, json!({"targets": [objects::named("Widget", "absent")]}))));
    let page = || or_fail(operator.get("/metrics")).body;
    wait_until("every gate to be blocked", || page().matches("reason=\"NotFound\"} 1\n").count() == names.len());

    let page = page();
    let blockers = |name| format!("readygate_gate_blockers{{namespace=\"{}\",gate=\"{name}\"}} 1\n", scene.namespace());
    let family: String = names.iter().map(blockers).collect();
    assert!(page.contains(&format!("# TYPE readygate_gate_blockers gauge\n{family}# HELP")), "{page}");
    assert_eq!(page.lines().filter(|line| line.starts_with("readygate_gate_state{")).count(), 5 * names.len());
    assert_eq!(page.find("# EOF\n"), Some(page.len() - "# EOF\n".len()));
}

#[test]
fn the_manual_lists_every_metric_and_every_flag() {
    let manual = std::fs::read_to_string(repository().join("docs/operator.md")).unwrap();
    let scene = Scene::new();
    let metrics = or_fail(scene.operator().get("/metrics")).body;
    let names: Vec<_> = metrics.lines().filter_map(|line| line.strip_prefix("# TYPE ")?.split(' ').next()).collect();
    let help = scene.kubeconfig().program("readygate-operator").arg("--help").run().success().stdout;
    let flags: Vec<_> =
        help.lines().filter_map(|line| line.split_whitespace().next()).filter(|w| w.starts_with("--")).collect();
    assert!(names.len() > 10 && flags.len() > 10);
    assert_says(&manual, &[names, flags].concat());
}
