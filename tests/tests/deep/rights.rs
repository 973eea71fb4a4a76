//! A deep gate sees what its account may read, whatever an inventory names.

use readygate_tests::objects::{API_VERSION, GROUP, widget};
use readygate_tests::*;

use crate::argo_cd::{self, application};
use crate::support::*;
use crate::waiters::GATE;

pub fn may(verbs: &[&str], group: &str, resources: &[&str]) -> Value {
    json!({"apiGroups": [group], "resources": resources, "verbs": verbs})
}

#[test]
fn a_tenants_inventory_shows_nothing_that_its_account_may_not_read() {
    let (tenant, neighbour) = (argo_cd::scene(), Scene::new());
    let operator = tenant.operator_with(|setup| setup.env("RUST_LOG", "debug"));
    tenant.account(ACCOUNT, json!([]));
    let exists = neighbour.apply(widget("exists"));
    let late = with(condition("Ready", "False", "Late", &json!(1)), json!({"message": "salaries are late"}));
    neighbour.patch_status("Widget", "exists", json!({"conditions": [late]}));
    neighbour.apply(controlled_by(&exists, objects::deployment("payroll")));

    let mut told = Vec::new();
    let target = deep(argo_cd::API_VERSION, "Application", "root");
    for (account, reason) in
        [(json!({}), "ServiceAccountRequired"), (json!({"serviceAccountName": ACCOUNT}), "AccountForbidden")]
    {
        for name in ["absent", "exists"] {
            tenant.apply(application(&neighbour, "root", &[&format!("Widget/{name}"), &format!("Secret/{name}")]));
            tenant.gate(GATE, with(account.clone(), json!({"targets": [target]})));
            let is_refused = |status: &GateStatus| status.blocker(name).is_some_and(|it| it["reason"] == reason);
            let status = tenant.wait_gate_where(GATE, reason, |it| it.state() == State::Blind && is_refused(it));
            assert_says(status.message(), &["widgets", GROUP, neighbour.namespace()]);
            let shown = json!([status.message(), status["summary"], status["blockers"], status["targets"]]);
            told.push(shown.to_string().replace(name, "NAME"));
        }
    }
    assert_eq!((&told[0], &told[2]), (&told[1], &told[3]));

    // Each level takes its own rights: the Widget now shows, and the Deployment beneath it does not.
    let user = format!("system:serviceaccount:{}:{ACCOUNT}", tenant.namespace());
    let before_the_grant = format!("{:?}{}", tenant.gate_history(GATE), operator.log());
    assert_silent_on(&before_the_grant, &["salaries"]);
    or_fail(neighbour.api().grant(&user, "shared", Reach::Namespace, &json!([may(&["list"], GROUP, &["widgets"])])));
    tenant.wait_gate_where(GATE, "refused the Deployments", |status| {
        let shown = json!(status.blockers()).to_string();
        shown.contains("salaries are late") && shown.contains("may not list deployments")
    });
    assert_silent_on(&all_output(&tenant, &operator, GATE), &["payroll"]);
}

#[test]
fn a_user_needs_no_right_to_members_that_have_no_readiness_and_is_told_which_rule_to_add() {
    let scene = argo_cd::scene();
    let read = ["get", "list", "watch"];
    let applications = may(&read, "argoproj.io", &["applications"]);
    argo_cd::sync(&scene, "root", &["Secret/login", "ConfigMap/settings", "Role/viewer", "Deployment/web"]);
    scene.apply_ready(objects::deployment("web"));

    let user = scene.account("user", json!([applications]));
    let refused = plugin(&user, "wait application/root --deep").run().exits(4);
    assert_says(&refused.text(), &["deployments", "apps"]);
    let user = scene.account("user", json!([applications, may(&read, "apps", &["deployments"])]));
    let proxy = scene.proxy();
    plugin(&user.via(&proxy), "wait application/root --deep").run().success();
    let unwanted = ["secrets", "configmaps", "roles"];
    assert_eq!(
        proxy.requests().iter().find(|request| unwanted.contains(&&*request.resource)).map(|it| &it.resource),
        None
    );
}

#[test]
fn one_binding_covers_a_tree_across_namespaces() {
    let (scene, shop) = (argo_cd::scene(), Scene::new());
    let _operator = operator(&scene, |setup| setup);
    let members = ["Deployment/web", "Job/migrate", "Service/web", "Secret/login", "Widget/database", "Pod/tool"];
    let mut root = application(&shop, "root", &members);
    let resources = root["status"]["resources"].as_array_mut().unwrap();
    resources.push(json!({"version": "v1", "kind": "Namespace", "name": shop.namespace(), "status": "Synced"}));
    resources.push(with(resources[0].clone(), json!({"group": "networking.k8s.io", "kind": "Ingress"})));
    scene.apply(root);
    for object in [objects::deployment("web"), objects::job("migrate"), widget("database"), objects::pod("tool")] {
        shop.apply_ready(object);
    }
    shop.apply(crate::serving::service("web"));
    shop.apply(crate::serving::ingress("web", "web"));
    crate::serving::publish_ingress(&shop, "web");
    crate::serving::set_endpoint(&shop, "web", "a", json!({"ready": true}));

    let targets = [
        deep(argo_cd::API_VERSION, "Application", "root"),
        with(deep(API_VERSION, "Widget", "database"), json!({"namespace": shop.namespace()})),
    ];
    scene.gate(GATE, json!({"serviceAccountName": ACCOUNT, "targets": targets}));
    assert_eq!(scene.wait_gate(GATE, State::Ready)["summary"], "8/8");
}

/// Beneath each target lies something unready that 467c528 did not read, and that the account may not read.
#[test]
fn an_open_gate_of_the_last_release_stays_open_with_the_rights_that_it_had() {
    let (scene, shop, idle) = (argo_cd::scene(), crate::flux::scene(), Scene::new());
    let cluster = shop.apply_ready(widget("cluster"));
    let group = shop.apply(controlled_by(&cluster, objects::gadget("group")));
    shop.apply(controlled_by(&group, objects::deployment("worker")));
    idle.apply(objects::job("migrate"));
    let entry = |kind| json!({"id": format!("{}_gone__{kind}", shop.namespace()), "v": "v1"});
    scene.apply(object("fluxcd.controlplane.io/v1", "ResourceSet", "apps", json!({"spec": {}})));
    let conditions = [condition("Ready", "True", "ReconciliationSucceeded", &json!(1))];
    let inventory = json!({"entries": [entry("Secret"), entry("ConfigMap")]});
    scene.patch_status("ResourceSet", "apps", json!({"conditions": conditions, "inventory": inventory}));
    let mut root = application(&idle, "root", &["Job/migrate"]);
    root["spec"]["destination"] = json!({"name": "prod"});
    root["status"]["sync"]["comparedTo"] = root["spec"].clone();
    scene.apply(root);

    let list = |group, resources| may(&["list"], group, resources);
    scene.cluster_account(ACCOUNT, json!([list(GROUP, &["widgets"]), list("apps", &["*"]), list("", &["namespaces"])]));
    let targets = [
        with(deep(API_VERSION, "Widget", "cluster"), json!({"namespace": shop.namespace()})),
        deep("v1", "Namespace", idle.namespace()),
        deep("fluxcd.controlplane.io/v1", "ResourceSet", "apps"),
        deep(argo_cd::API_VERSION, "Application", "root"),
    ];
    scene.gate(GATE, json!({"serviceAccountName": ACCOUNT, "targets": targets}));
    scene.write_gate_status(
        GATE,
        State::Ready,
        "all 4 objects are ready; 1 member is in another cluster and was not seen",
    );

    let _operator = scene.operator();
    let status = scene.wait_gate_where(GATE, "evaluated", |status| status["summary"] == "4/4");
    assert_eq!(scene.gate_states(GATE), [State::Ready]);
    assert_says(status.message(), &["configmaps", "gadgets", "jobs.batch", "secrets"]);
}

/// An API server that has just started denies everything for a moment, and so does a role that is written twice.
fn deny_for_one_round_of_reviews(scene: &Scene, proxy: &Proxy, user: &str, reviews: &str) {
    let grant = |rules| or_fail(scene.api().grant(user, "workloads", Reach::Namespace, &rules));
    let of_this_round = |request: &Request| request.resource == reviews && request.code == Some(201);
    grant(json!([]));
    proxy.clear_requests();
    proxy.throttle_next("create", reviews, 0);
    wait_until("a round of reviews", || proxy.requests().iter().filter(|it| of_this_round(it)).count() >= 10);
    proxy.hold_requests("create", reviews);
    grant(json!([may(&["list", "watch"], "apps", &["deployments"])]));
    proxy.release_requests("create", reviews);
}

#[test]
fn a_moment_of_denial_does_not_drop_the_members_that_a_wait_can_do_without() {
    let scene = Scene::new();
    start_deployment(&scene, "web");
    let user = scene.cluster_account("user", json!([may(&["list", "watch"], "", &["namespaces"])]));
    let (name, proxy) = (format!("system:serviceaccount:{}:user", scene.namespace()), scene.proxy());
    let rules = json!([may(&["list", "watch"], "apps", &["deployments"])]);
    or_fail(scene.api().grant(&name, "workloads", Reach::Namespace, &rules));
    let wait = plugin(&user.via(&proxy), &format!("wait ns/{} --deep --timeout 5m", scene.namespace())).spawn();
    wait.wait_for_output("Deployment/web");

    deny_for_one_round_of_reviews(&scene, &proxy, &name, "selfsubjectaccessreviews");
    scene.apply(objects::deployment("later"));
    wait.wait_for_output("Deployment/later");
    assert!(wait.is_running(), "{}", wait.stderr());
}

#[test]
fn a_moment_of_denial_after_a_long_outage_does_not_open_a_gate() {
    let scene = Scene::new();
    start_deployment(&scene, "web");
    // The gate is elsewhere, so that it needs the right.
    let (home, proxy) = (scene.sibling(), scene.proxy());
    let _operator = home.operator_with(|setup| setup.via(&proxy));
    let name = format!("system:serviceaccount:{}:{ACCOUNT}", home.namespace());
    home.cluster_account(ACCOUNT, json!([may(&["list"], "", &["namespaces"])]));
    or_fail(scene.api().grant(
        &name,
        "workloads",
        Reach::Namespace,
        &json!([may(&["list"], "apps", &["deployments"])]),
    ));
    home.gate(GATE, json!({"serviceAccountName": ACCOUNT, "targets": [deep("v1", "Namespace", scene.namespace())]}));
    home.wait_gate_where(GATE, "blocked", |status| status.blocker("web").is_some());
    proxy.throttle_next("create", "localsubjectaccessreviews", usize::MAX);
    home.wait_gate(GATE, State::Blind);

    deny_for_one_round_of_reviews(&scene, &proxy, &name, "localsubjectaccessreviews");
    scene.apply(objects::deployment("later"));
    home.wait_gate_where(GATE, "blocked again", |status| status.blocker("later").is_some());
    assert!(!home.gate_states(GATE).contains(&State::Ready));
}
