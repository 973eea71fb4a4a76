//! `--match-spec`. `kubectl_diff.rs` holds it against kubectl.

use std::collections::BTreeSet;

use crate::*;

const CONTAINER: &str = "/spec/template/spec/containers/0";

fn at_image(image: &str) -> Value {
    let mut deployment = objects::deployment("web");
    deployment.pointer_mut(CONTAINER).unwrap()["image"] = json!(image);
    deployment
}

#[test]
fn flux_and_the_chart_match_once_applied_and_a_change_blocks_by_its_path() {
    // Their CRDs and cluster roles would be seen by other tests.
    let scene = Scene::alone();
    let flux = scene.kubeconfig().program("flux").args(["install", "--export"]).run().success().stdout;
    let chart = scene.helm(["template", "matches", "charts/readygate", "--kube-version=1.30.0"]);
    for text in [flux, chart.dir(repository()).run().success().stdout] {
        scene.kubectl(["apply", "--server-side", "--force-conflicts", "-f", "-"]).stdin(&text).run().success();
        let objects = parse_yaml(&text).unwrap();
        // No controller runs here, so only the specs are in question.
        let kinds: BTreeSet<&str> = objects.iter().map(|object| object["kind"].as_str().unwrap()).collect();
        let line = format!("status -f - --match-spec -o json --exists {}", Vec::from_iter(kinds).join(","));
        let outcome = plugin(scene.kubeconfig(), &line).stdin(&text).run().success();
        assert_eq!(listed(&outcome).len(), objects.len());

        let deployment = objects.iter().find(|object| object["kind"] == "Deployment").unwrap();
        let changes = [
            ("image", json!("example.invalid/next:2"), "].image"),
            ("env", json!([{"name": "LEVEL", "value": "debug"}]), "].env"),
            ("ports", json!([{"name": "added", "containerPort": 1234}]), "].ports"),
        ];
        for (field, value, path) in changes {
            let mut changed = deployment.clone();
            changed.pointer_mut(CONTAINER).unwrap()[field] = value;
            let outcome = plugin(scene.kubeconfig(), &line).stdin(changed.to_string()).run().exits(3);
            assert_says(
                &outcome.json()["objects"][0].to_string(),
                &["SpecDiffers", "spec.template.spec.containers[", path],
            );
        }
    }
}

#[test]
fn a_manifest_that_was_never_applied_blocks_whatever_its_replicas() {
    let scene = Scene::new();
    let wait = |flags: &str, object: &Value| {
        plugin(scene.kubeconfig(), &format!("wait -f - {flags}")).stdin(manifest(std::slice::from_ref(object)))
    };
    let (old, new) = (at_image("web:1"), at_image("web:2"));
    scene.apply_ready(old.clone());
    assert!(!wait("", &old).run().success().stderr.contains("warning"));

    let waiting = blocked(wait("--match-spec", &new), "containers[main].image");
    scene.apply(new);
    scene.kubectl(["scale", "deployment/web", "--replicas=3"]).run().success();
    scene.set_ready("Deployment", "web", true);
    assert!(!waiting.wait().success().stderr.contains("warning"), "an autoscaler may set the replicas");
    assert_says(&run(&scene, "wait deploy/web --match-spec").exits(2).stderr, &["-f"]);
}

#[test]
fn a_secrets_data_is_not_compared() {
    let scene = Scene::new();
    let secret = |password| with(objects::bare("Secret", "db"), json!({"stringData": {"password": password}}));
    scene.apply(secret("hunter2"));
    let outcome =
        plugin(scene.kubeconfig(), "wait -f - --match-spec -o json").stdin(secret("hunter3").to_string()).run();
    assert_says(&outcome.stderr, &["--match-spec has no effect"]);
    assert!(!outcome.success().text().contains("hunter"));
}

#[test]
fn a_generated_gate_that_is_applied_before_its_workloads_does_not_open_on_the_old_ones() {
    let scene = Scene::new();
    let _operator = scene.operator();
    scene.apply_ready(at_image("web:1"));
    let mut new = at_image("web:2");
    new.pointer_mut(CONTAINER).unwrap()["resources"] = json!({"requests": {"cpu": 0.5, "memory": "1024Mi"}});
    new["spec"]["template"]["metadata"]["creationTimestamp"] = Value::Null;
    let generate = plugin(scene.kubeconfig(), "generate -f - --name shop --revision 2 --match-spec");
    let printed = generate.stdin(new.to_string()).run().success();
    assert_eq!(printed.stderr, "");
    scene.kubectl(["apply", "-f", "-"]).stdin(&printed.stdout).run().success();
    assert_eq!(gate_blocker(&scene, "shop", "containers[main].image")["reason"], "SpecDiffers");

    scene.apply(new);
    scene.wait_gate_where("shop", "the rollout", |status| {
        status.blocker("web").is_some_and(|it| it["reason"] != "SpecDiffers")
    });
    assert_never_opened(&scene, "shop");
    scene.set_ready("Deployment", "web", true);
    assert_eq!(scene.wait_gate("shop", State::Ready)["observedRevision"], "2");
}
