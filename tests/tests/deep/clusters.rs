//! `--member-context`: one wait on a hub, with members on a second control plane.

use std::fs;

use readygate_tests::objects::{deployment, labelled, pod};
use readygate_tests::*;

use crate::argo_cd::{self, application};
use crate::causes::crash;
use crate::support::*;

/// The plugin with the hub's kubeconfig, to which each of `others` is added as a context.
fn plugin_with(hub: &Kubeconfig, others: &[(&str, &Kubeconfig)], line: &str) -> Invocation {
    let mut paths = vec![hub.path().to_owned()];
    for (context, kubeconfig) in others {
        let path = kubeconfig.home().join(context);
        fs::write(
            &path,
            fs::read_to_string(kubeconfig.path()).unwrap().replace("\"testbed\"", &format!("{context:?}")),
        )
        .unwrap();
        paths.push(path);
    }
    plugin(hub, line).env("KUBECONFIG", std::env::join_paths(paths).unwrap())
}

/// An Application on the hub whose resources are in the namespace of `to`.
fn sync_to(hub: &Scene, name: &str, destination: Value, to: &Scene, resources: &[&str]) {
    let mut child = application(to, name, resources);
    child["spec"]["destination"] = destination;
    child["status"]["sync"]["comparedTo"] = child["spec"].clone();
    hub.apply(child);
}

#[test]
fn a_wait_on_a_hub_follows_a_spoke_through_a_restart_of_its_server() {
    let (hub, spoke) = (argo_cd::scene(), Scene::alone());
    argo_cd::sync(&hub, "root", &["Application/shop"]);
    sync_to(&hub, "shop", json!({"server": "https://edge.example/"}), &spoke, &["Deployment/web"]);
    start_deployment(&spoke, "web");
    spoke.apply(labelled(pod("web-1"), "app", "web"));
    crash(&spoke, "web-1", "no database");
    // A ready namesake on the hub must not stand in for it.
    hub.apply(objects::bare("Namespace", spoke.namespace()));
    let namesakes = hub.api().in_namespace(spoke.namespace());
    or_fail(namesakes.apply(&deployment("web")).and_then(|_| namesakes.set_ready("Deployment", "web", true)));

    let unmapped = plugin(hub.kubeconfig(), "status application/root --deep").run().success();
    assert_says(&unmapped.stderr, &["--member-context https://edge.example=CONTEXT"]);

    // Neither server knows the other's token, so a credential that went astray would be answered with 401.
    let (to_hub, to_spoke) = (hub.proxy(), spoke.proxy());
    let (home, edge) = (hub.kubeconfig().via(&to_hub), spoke.kubeconfig().via(&to_spoke));
    assert_ne!(home.token(), edge.token());
    let on_root = |command: &str| {
        let flags = format!("--token {} --member-context https://edge.example=edge", home.token());
        plugin_with(&home, &[("edge", &edge)], &format!("{command} application/root --deep {flags}"))
    };
    let document = on_root("status -o json").run().exits(3).json();
    let objects = document["objects"].as_array().unwrap();
    let clusters: Vec<_> = objects.iter().map(|it| (it["name"].as_str().unwrap(), it["cluster"].as_str())).collect();
    assert_eq!(clusters, [("root", None), ("shop", None), ("web", Some("edge"))]);
    assert_says(&objects[2].to_string(), &["CrashLoopBackOff", "no database"]);
    let asks_for_log = |proxy: &Proxy| proxy.requests().iter().any(|request| request.subresource == "log");
    assert!(asks_for_log(&to_spoke) && !asks_for_log(&to_hub));
    assert!([&to_hub, &to_spoke].iter().flat_map(|proxy| proxy.requests()).all(|request| request.code != Some(401)));

    spoke.delete("Pod", "web-1");
    let wait = on_root("wait").spawn();
    wait.wait_for_output(&format!("Deployment/{}/web in edge", spoke.namespace()));
    spoke.plane().kill_api_server();
    wait.wait_for_output("Unknown");
    or_fail(spoke.plane().start_api_server());
    assert!(wait.is_running(), "{}", wait.stderr());
    spoke.set_ready("Deployment", "web", true);
    wait.wait().success();
}

#[test]
fn a_spoke_that_refuses_or_never_answers_is_unknown_and_holds_up_no_other() {
    let (hub, spoke) = (argo_cd::scene(), Scene::new());
    argo_cd::sync(&hub, "root", &["Application/up", "Application/down", "Application/silent"]);
    for name in ["up", "down", "silent"] {
        sync_to(&hub, name, json!({"name": name}), &spoke, &["Deployment/web"]);
    }
    start_deployment(&spoke, "web");
    let (refusing, frozen) = (spoke.proxy(), spoke.proxy());
    refusing.refuse(true);
    frozen.freeze(true);
    let (down, silent) = (spoke.kubeconfig().via(&refusing), spoke.kubeconfig().via(&frozen));
    let contexts = [("up", spoke.kubeconfig()), ("down", &down), ("silent", &silent)];
    let on_root = |line: &str| plugin_with(hub.kubeconfig(), &contexts, &format!("{line} application/root --deep"));

    let status = on_root("status --member-context down=down --member-context typo=up").run().exits(4);
    assert_says(&status.text(), &["web in down", "Unknown", "in the context down", "typo matches no destination"]);
    let wait = on_root("wait --member-context up=up --member-context silent=silent").spawn();
    wait.wait_for_output("web in up");
    wait.wait_for_output("ReplicasUnavailable");
    let both = on_root("wait --member-context down=down --member-context silent=silent").spawn();
    both.wait_for_output("web in down");
    spoke.set_ready("Deployment", "web", true);
    wait.wait_for_output("✓ Ready        Deployment");
    assert!(wait.is_running() && both.is_running());
    refusing.heal();
    frozen.heal();
    wait.wait().success();
    both.wait().success();
}

#[test]
fn a_flux_kubeconfig_is_mapped_by_its_secrets_name_and_never_read() {
    let (hub, spoke) = (crate::flux::scene(), Scene::new());
    start_deployment(&spoke, "web");
    let id = format!("{}_web_apps_Deployment", spoke.namespace());
    crate::flux::released(&hub, json!({"entries": [{"id": id, "v": "v1"}]}));
    let remote =
        hub.patch("HelmRelease", "shop", json!({"spec": {"kubeConfig": {"secretRef": {"name": "edge-config"}}}}));
    let generation = &remote["metadata"]["generation"];
    let conditions = [condition("Ready", "True", "InstallSucceeded", generation)];
    hub.patch_status("HelmRelease", "shop", json!({"observedGeneration": generation, "conditions": conditions}));
    let proxy = hub.proxy();
    let status = |mapping: &str| {
        let line = format!("status helmrelease/shop --deep --member-context {mapping}");
        plugin_with(&hub.kubeconfig().via(&proxy), &[("edge", spoke.kubeconfig())], &line).run()
    };
    assert_says(&status("edge-config=edge").exits(3).stdout, &["web in edge"]);
    assert!(proxy.requests().iter().all(|request| !["secrets", "deployments"].contains(&&*request.resource)));

    assert_says(&status("edge-config=nowhere").exits(2).stderr, &["nowhere"]);
    assert_says(&status("edge-config").exits(2).stderr, &["DESTINATION=CONTEXT"]);
    assert_says(&status("a=edge --member-context a=testbed").exits(2).stderr, &["two contexts"]);
}

#[test]
fn a_spokes_own_rule_gives_readiness_to_a_kind_that_has_none_on_the_hub() {
    let (hub, spoke) = (argo_cd::scene(), Scene::alone());
    sync_to(&hub, "shop", json!({"name": "edge"}), &spoke, &["ServiceAccount/settings"]);
    spoke.apply(objects::bare("ServiceAccount", "settings"));
    let proxy = spoke.proxy();
    proxy.delay_requests("list", "healthrules", std::time::Duration::from_secs(1));
    let rules = json!([{"group": "", "kinds": ["ServiceAccount"], "current": "has(metadata.labels)"}]);
    spoke.apply(object("readygate.dev/v1alpha1", "HealthRule", "settings", json!({"spec": {"rules": rules}})));
    let line = "status application/shop --deep --member-context edge=edge";
    let outcome = plugin_with(hub.kubeconfig(), &[("edge", &spoke.kubeconfig().via(&proxy))], line).run().exits(3);
    assert_says(&outcome.stdout, &["settings"]);
    assert_silent_on(&outcome.stdout, &["Syncing"]);
}
