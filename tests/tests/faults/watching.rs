//! Whoever may watch does, and a watch that has stopped telling the truth is noticed.

use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::Duration;

use readygate_tests::objects::{GROUP, config_map, crd, custom, named, widget};
use readygate_tests::*;

use crate::props::*;

#[test]
fn a_wait_on_twenty_kinds_watches_them_all_and_sees_each_blip() {
    let scene = Scene::new();
    let kinds: Vec<_> = ('a'..='t').map(|letter| format!("Part{letter}kind")).collect();
    let mut manifest = String::new();
    for kind in &kinds {
        scene.apply(crd(GROUP, kind, Scope::Namespaced));
        for object in ["a", "b", "c", "d"].map(|name| custom(kind, name)) {
            manifest += &format!("---\n{object}\n");
            scene.apply_ready(object);
        }
    }
    let proxy = scene.proxy();
    let wait = plugin(&scene.kubeconfig().via(&proxy), "wait -f - --stable-for 4s").stdin(manifest).spawn();
    let blips = AtomicUsize::new(0);
    let blip = |_| {
        scene.set_ready("Parttkind", "d", false);
        scene.set_ready("Parttkind", "d", true);
        blips.fetch_add(1, Ordering::Relaxed);
    };
    beside(Duration::from_secs(1), blip, || {
        wait_until("a watch of each kind", || {
            kinds.iter().all(|it| proxy.open_watches(&(it.to_lowercase() + "s")) > 0)
        });
        let until = blips.load(Ordering::Relaxed) + 6;
        wait_until("six more blips", || blips.load(Ordering::Relaxed) >= until);
        assert!(wait.is_running(), "{}", wait.stdout());
    });
    wait.wait().success();
}

#[test]
fn a_right_that_comes_back_during_a_wait_is_used_to_watch_again() {
    let scene = Scene::new();
    let proxy = scene.proxy();
    scene.apply(widget("db"));
    let user = scene.account("reader", read_rule(GROUP, "widgets"));
    let wait = plugin(&user.via(&proxy), "wait widget/db").spawn();
    wait_until("the watch", || proxy.open_watches("widgets") > 0);
    scene.account("reader", read_rule(GROUP, "gadgets"));
    wait.wait_for_output("Forbidden");

    scene.account("reader", read_rule(GROUP, "widgets"));
    wait_until("a watch that lasts", || {
        let last = proxy.requests().into_iter().rfind(|it| it.resource == "widgets");
        last.is_some_and(|it| it.verb == "watch" && it.code == Some(200) && it.at.elapsed() > Duration::from_secs(2))
    });
    scene.set_ready("Widget", "db", true);
    wait.wait().success();
}

#[test]
fn a_standby_whose_watch_of_gates_is_stuck_stops_answering_for_a_gate_that_has_closed() {
    let scene = Scene::new();
    let proxy = scene.proxy();
    let _leader = scene.operator_with(OperatorSetup::elected);
    scene.apply_ready(widget("db"));
    scene.apply(config_map("clock"));
    for name in ["shop", "clock"] {
        scene.gate(name, json!({"expose": true, "targets": [named("Widget", "db")]}));
        scene.wait_gate(name, State::Ready);
    }
    let standby = scene.operator_with(|setup| setup.elected().via(&proxy));
    let code = || or_fail(standby.get(&format!("/gates/{}/shop/ready", scene.namespace()))).code;
    wait_until("the standby's 200", || code() == 200);

    // This etcd sends no progress bookmarks, so writes to a gate show that the watch keeps up with storage.
    let write = |count: usize| {
        for kind in ["ReadinessGate", "ConfigMap"] {
            scene.patch(kind, "clock", json!({"metadata": {"annotations": {"count": count.to_string()}}}));
        }
    };
    let is_probe = |it: &Request| it.resource == "readinessgates" && it.query.contains("readygate-probe");
    beside(Duration::from_secs(1), write, || {
        wait_until("four probes", || proxy.requests().into_iter().filter(is_probe).count() >= 4);
        proxy.mute_watches("readinessgates");
        scene.set_ready("Widget", "db", false);
        scene.wait_gate("shop", State::Waiting);
        wait_until("the standby's 503", || code() == 503);
    });
}

#[test]
fn a_gate_follows_a_kind_that_is_made_again_in_the_other_scope() {
    let scene = Scene::new();
    let _operator = scene.operator();
    scene.cluster_account("reader", read_rule(GROUP, "movers"));
    scene.apply(crd(GROUP, "Mover", Scope::Cluster));
    scene.gate("shop", json!({"serviceAccountName": "reader", "targets": [named("Mover", "db")]}));
    scene.wait_gate_where("shop", "waiting for it", |status| status.reason() == "NotFound");
    for scope in [Scope::Namespaced, Scope::Cluster] {
        scene.kubectl(["delete", "crd", &format!("movers.{GROUP}")]).run().success();
        scene.wait_gate("shop", State::Waiting);
        scene.apply(crd(GROUP, "Mover", scope));
        scene.apply_ready(custom("Mover", "db"));
        scene.wait_gate("shop", State::Ready);
    }
}
