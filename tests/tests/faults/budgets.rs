//! A gate that asks too much is Unknown and says why, and its neighbours go on as before.

use readygate_tests::objects::{helm_record, named, widget};
use readygate_tests::*;

use crate::props::*;

fn open_neighbour(scene: &Scene) {
    scene.apply_ready(widget("db"));
    scene.gate("neighbour", json!({"targets": [named("Widget", "db")]}));
    scene.wait_gate("neighbour", State::Ready);
}

fn close_neighbour(scene: &Scene) {
    scene.set_ready("Widget", "db", false);
    wait_blocked_by(scene, "neighbour", "db");
}

#[test]
fn the_limit_on_members_is_for_the_gate_and_not_for_each_target() {
    let scene = Scene::new();
    let _operator = scene.operator();
    open_neighbour(&scene);
    let path = |number: usize| {
        let backend = json!({"service": {"name": format!("web-{number}"), "port": {"number": 80}}});
        json!({"path": format!("/{number}"), "pathType": "Prefix", "backend": backend})
    };
    let spec = json!({"rules": [{"http": {"paths": (0..300).map(path).collect::<Vec<_>>()}}]});
    scene.apply(
        json!({"apiVersion": "networking.k8s.io/v1", "kind": "Ingress", "metadata": {"name": "edge"}, "spec": spec}),
    );
    scene.patch_status("Ingress", "edge", json!({"loadBalancer": {"ingress": [{"hostname": "edge.example"}]}}));
    let target = |number: usize| {
        let exclude = json!([{"kind": "Service", "name": format!("other-{number}")}]);
        json!({"apiVersion": "networking.k8s.io/v1", "kind": "Ingress", "name": "edge", "deep": true, "exclude": exclude})
    };
    scene.gate("greedy", json!({"targets": (0..100).map(target).collect::<Vec<_>>()}));
    let refused = scene.wait_gate_where("greedy", "past the limit", |status| status.reason() == "TooManyMembers");
    assert_eq!(refused.state(), State::Blind);
    close_neighbour(&scene);
}

#[test]
fn gates_on_one_large_helm_record_share_one_read_of_it() {
    const GATES: usize = 24;
    let (costly, scene) = (Scene::new(), Scene::new());
    let proxy = scene.proxy();
    let _operator = scene.operator_with(|setup| {
        let setup = setup.namespaces([scene.namespace(), costly.namespace()]).via(&proxy);
        setup.args(["--allow-helm-releases"]).chart_value("allowHelmReleases=true")
    });
    open_neighbour(&scene);
    let manifest =
        format!("apiVersion: v1\nkind: ConfigMap\nmetadata: {{name: big}}\nspec:\n{}", "- a: 1\n".repeat(100_000));
    let record = helm_record("shop", 1, "pending-install", &manifest);

    costly.account("reader", read_rule("", "secrets"));
    let names: Vec<_> = (0..GATES).map(|number| format!("gate-{number}")).collect();
    let target = json!({"apiVersion": "helm.sh/v1", "kind": "Release", "name": "shop"});
    for name in &names {
        costly.gate(name, json!({"serviceAccountName": "reader", "targets": [target]}));
    }
    names.iter().for_each(|name| drop(wait_blocked_by(&costly, name, "shop")));
    costly.apply(record);
    close_neighbour(&scene);
    for name in &names {
        wait_blocked_by(&costly, name, "big");
    }
    let is_whole_read = |it: &Request| it.resource == "secrets" && !it.metadata_only;
    assert_eq!(proxy.requests().into_iter().filter(is_whole_read).count(), 1);
}
