//! Releases as Helm 3 and 4 really install, upgrade and remove them, with both drivers.

use std::fs;

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use readygate_tests::*;
use tempfile::TempDir;

use crate::rights::may;
use crate::serving::{ingress, publish_ingress, service};
use crate::support::*;
use crate::waiters::{GATE, Waiters, covered};

const PASSWORD: &str = "hunter2!!";
/// The password, the same in base64, the chart's notes, and how every record begins in a ConfigMap and in a Secret.
pub const PRIVATE: [&str; 5] = [PASSWORD, "aHVudGVyMiEh", "private notes", "H4sIAAAA", "SDRzSUFBQU"];

pub struct Helm<'a> {
    scene: &'a Scene,
    program: &'static str,
    /// The kind that holds its records.
    driver: &'static str,
    chart: TempDir,
}

impl<'a> Helm<'a> {
    pub fn new(scene: &'a Scene, program: &'static str, driver: &'static str) -> Self {
        let helm = Self { scene, program, driver, chart: scratch_dir() };
        fs::create_dir(helm.chart.path().join("templates")).unwrap();
        helm.set_version("1.2.3");
        fs::write(helm.chart.path().join("templates/NOTES.txt"), "private notes").unwrap();
        helm.add(objects::deployment("web"));
        helm.add(with(objects::bare("Secret", "login"), json!({"stringData": {"password": "{{ .Values.password }}"}})));
        // Nothing runs Jobs here, so this holds an upgrade.
        let mut hook = objects::job("hook");
        hook["metadata"]["annotations"] = json!({"helm.sh/hook": "pre-upgrade"});
        helm.add(hook);
        helm
    }

    pub fn set_version(&self, version: &str) {
        let chart = format!("apiVersion: v2\nname: shop\nversion: {version}\n");
        fs::write(self.chart.path().join("Chart.yaml"), chart).unwrap();
    }

    pub fn add(&self, object: Value) {
        self.replace(object.clone()["kind"].as_str().unwrap(), object);
    }

    /// Puts `object` in the place of the chart's object of this kind.
    pub fn replace(&self, kind: &str, object: Value) {
        let file = format!("templates/{kind}.yaml");
        fs::write(self.chart.path().join(file), format!("---\n{object:#}\n")).unwrap();
    }

    pub fn command(&self, line: &str) -> Invocation {
        let helm = self.scene.kubeconfig().program(self.program).args(line.split(' '));
        helm.env("HELM_DRIVER", self.driver.to_lowercase()).dir(self.chart.path())
    }

    pub fn install(&self) {
        self.command(&format!("install shop . --set password={PASSWORD}")).run().success();
    }

    pub fn install_ready(&self) {
        self.install();
        self.scene.set_ready("Deployment", "web", true);
    }
}

pub fn release() -> Value {
    json!({"apiVersion": "helm.sh/v1", "kind": "Release", "name": "shop"})
}

pub fn allow_releases(setup: OperatorSetup) -> OperatorSetup {
    setup.args(["--allow-helm-releases"]).chart_value("allowHelmReleases=true").env("RUST_LOG", "debug")
}

/// Lets [`ACCOUNT`] read the records of these drivers, and no others.
pub fn share_records(scene: &Scene, resources: &[&str]) {
    scene.account(ACCOUNT, json!([may(&["list"], "", resources)]));
}

fn follows_a_release_through_its_life(program: &'static str, driver: &'static str) {
    let scene = Scene::new();
    let helm = Helm::new(&scene, program, driver);
    let operator = operator(&scene, allow_releases);
    share_records(&scene, &["secrets", "configmaps"]);
    let mut waiters = Waiters::new(&scene, release(), "--helm-release shop");
    waiters.assert_blocked_for("Release/shop", "NotFound");
    helm.install();
    waiters.assert_blocked_by(&["shop > Deployment/web"]);
    scene.set_ready("Deployment", "web", true);
    assert_eq!(covered(&waiters.assert_ready()), ["Release/shop", "shop > Deployment/web", "shop > Secret/login"]);

    // Revision 1 stays `deployed` and its Deployment ready, during the upgrade and after its failure.
    let upgrade = helm.command("upgrade shop .").spawn();
    wait_until("the hook exists", || scene.find("Job", "hook").is_some());
    let status = waiters.assert_blocked_by(&["Release/shop", "shop > Job/hook"]);
    assert_eq!(status.blocker("shop").unwrap()["reason"], "PendingUpgrade");
    waiters.run("status --revision 1").exits(3);
    scene.fail_job("hook");
    upgrade.wait().exits(1);
    waiters.assert_failed_by(&["Release/shop", "shop > Job/hook"]);

    helm.command("rollback shop 1").run().success();
    scene.set_ready("Deployment", "web", true);
    waiters.assert_ready();
    for (revision, code) in [("3", 0), ("1.2.3", 1), ("1", 3), ("1.2.4", 3)] {
        waiters.run(&format!("status --revision {revision}")).exits(code);
    }
    for (revision, state) in [("4", State::Waiting), ("3", State::Ready)] {
        let target = with(release(), json!({"revision": revision}));
        scene.gate("at", json!({"serviceAccountName": ACCOUNT, "targets": [target]}));
        scene.wait_gate_where("at", revision, |status| {
            status.state() == state && status.blockers().iter().all(|it| it["reason"] == "OtherRevision")
        });
    }
    assert_silent_on(&(all_output(&scene, &operator, GATE) + &waiters.output), &PRIVATE);
}

#[test]
fn helm_3_with_secrets() {
    follows_a_release_through_its_life("helm3", "Secret");
}

#[test]
fn helm_3_with_config_maps() {
    follows_a_release_through_its_life("helm3", "ConfigMap");
}

#[test]
fn helm_4_with_secrets() {
    follows_a_release_through_its_life("helm4", "Secret");
}

#[test]
fn helm_4_with_config_maps() {
    follows_a_release_through_its_life("helm4", "ConfigMap");
}

#[test]
fn a_gates_own_expression_judges_each_revision_of_a_release() {
    let scene = Scene::new();
    let helm = Helm::new(&scene, "helm", "Secret");
    helm.install_ready();
    let _operator = operator(&scene, allow_releases);
    share_records(&scene, &["secrets"]);
    let target = with(release(), json!({"require": {"expression": "status.revision == 2"}}));
    scene.gate(GATE, json!({"serviceAccountName": ACCOUNT, "targets": [target]}));
    let wait_refused =
        || scene.wait_gate_where(GATE, "refused", |status| status["blockers"].to_string().contains("expression"));
    wait_refused();
    helm.command("rollback shop 1").run().success();
    scene.wait_gate(GATE, State::Ready);
    helm.command("rollback shop 1").run().success();
    assert_eq!(wait_refused().state(), State::Waiting);
}

#[test]
fn a_corrupt_record_is_unknown_and_outranks_the_revisions_before_it() {
    let scene = Scene::new();
    let helm = Helm::new(&scene, "helm4", "Secret");
    let operator = operator(&scene, allow_releases);
    share_records(&scene, &["secrets"]);
    helm.install_ready();
    let mut waiters = Waiters::new(&scene, release(), "--helm-release shop");
    waiters.assert_ready();

    let first = scene.get("Secret", "sh.helm.release.v1.shop.v1");
    let packed = STANDARD.decode(first["data"]["release"].as_str().unwrap()).unwrap();
    // As text, 10 would sort before 9.
    for (revision, data) in [(9, packed.as_slice()), (10, &packed[..packed.len() / 2]), (11, PASSWORD.as_bytes())] {
        let name = format!("sh.helm.release.v1.shop.v{revision}");
        let mut record = object("v1", "Secret", &name, json!({"data": {"release": STANDARD.encode(data)}}));
        record["metadata"]["labels"] =
            with(first["metadata"]["labels"].clone(), json!({"version": revision.to_string()}));
        scene.apply(record);
        if revision > 9 {
            let status = waiters.assert_blocked_for("Release/shop", "InvalidRelease");
            assert_eq!(status.blockers()[0]["verdict"], "Unknown");
            assert_says(status.message(), &["data.release is not gzip"]);
        }
    }
    assert_silent_on(&(all_output(&scene, &operator, GATE) + &waiters.output), &PRIVATE);
}

#[test]
fn a_gate_needs_the_installers_consent_and_an_account_that_may_read_the_records() {
    let scene = Scene::new();
    Helm::new(&scene, "helm4", "Secret").install_ready();
    let wait_for_refusal = |reason: &str| {
        let status = scene.wait_gate_where(GATE, reason, |status| status.reason() == reason);
        assert_eq!(status.state(), State::Blind);
        status.message().to_owned()
    };
    share_records(&scene, &["secrets"]);
    scene.gate(GATE, json!({"serviceAccountName": ACCOUNT, "targets": [release()]}));
    let for_secrets = scene.operator_with(|setup| setup.args(["--allow-secrets"]).chart_value("rbac.readSecrets=true"));
    assert_says(&wait_for_refusal("HelmReleasesNotAllowed"), &["--allow-helm-releases"]);
    drop(for_secrets);

    share_records(&scene, &["pods"]);
    let _operator = operator(&scene, allow_releases);
    assert_says(&wait_for_refusal("AccountForbidden"), &["secrets"]);
    scene.gate(GATE, json!({"targets": [release()]}));
    wait_for_refusal("ServiceAccountRequired");
    assert_silent_on(&format!("{:?}", scene.gate_history(GATE)), &["web"]);

    share_records(&scene, &["secrets"]);
    scene.gate(GATE, json!({"serviceAccountName": ACCOUNT, "targets": [release()]}));
    scene.wait_gate(GATE, State::Ready);
    scene.gate(GATE, json!({"serviceAccountName": ACCOUNT, "targets": [objects::named("Secret", "login")]}));
    wait_for_refusal("SecretsNotAllowed");
}

#[test]
fn the_right_to_the_driver_that_holds_the_release_is_enough() {
    for (driver, holds, other) in [("Secret", "secrets", "configmaps"), ("ConfigMap", "configmaps", "secrets")] {
        let scene = Scene::new();
        Helm::new(&scene, "helm3", driver).install_ready();
        let read = ["get", "list", "watch"];
        let user =
            |name, resource| scene.account(name, json!([may(&read, "", &[resource]), may(&read, "apps", &["*"])]));
        plugin(&user("right", holds), "wait --helm-release shop").run().success();
        let wrong = user("wrong", other);
        // Secrets are Helm's default, so a release that is not among them is taken to be yet to come.
        let cause = if driver == "Secret" { holds } else { "NotFound" };
        for (line, cause) in [("status --helm-release shop", cause), ("status --helm-release shop --for=delete", holds)]
        {
            let outcome = plugin(&wrong, line).run();
            assert_ne!(outcome.code, Some(0), "{line}: {}", outcome.text());
            assert_says(&outcome.text(), &[cause]);
            assert_silent_on(&outcome.text(), &["Syncing"]);
        }

        let _operator = operator(&scene, allow_releases);
        share_records(&scene, &[holds]);
        scene.gate(GATE, json!({"serviceAccountName": ACCOUNT, "targets": [release()]}));
        scene.wait_gate(GATE, State::Ready);
    }
}

#[test]
fn a_driver_whose_list_fails_is_not_taken_to_hold_no_release() {
    let scene = Scene::new();
    Helm::new(&scene, "helm3", "Secret").install_ready();
    let (proxy, folder) = (scene.proxy(), scratch_dir());
    proxy.throttle_next("list", "configmaps", usize::MAX);
    let all = json!({"apiVersion": "helm.sh/v1", "kind": "Release", "selector": {}});
    fs::write(folder.path().join("gate.json"), objects::gate("all", json!({"targets": [all]})).to_string()).unwrap();
    let wait = plugin(&scene.kubeconfig().via(&proxy), "wait --gate gate.json").dir(folder.path()).spawn();
    wait_until("a third try", || proxy.count("list", "configmaps") > 2 || !wait.is_running());
    assert!(wait.is_running(), "{}{}", wait.stdout(), wait.stderr());
    proxy.throttle_next("list", "configmaps", 0);
    wait.wait().success();
}

#[test]
fn a_driver_that_was_refused_stays_so_while_the_server_cannot_say() {
    let scene = Scene::new();
    Helm::new(&scene, "helm3", "Secret").install();
    let (proxy, folder) = (scene.proxy(), scratch_dir());
    let _operator = operator(&scene, |setup| allow_releases(setup).via(&proxy));
    share_records(&scene, &["secrets"]);
    let all = json!({"apiVersion": "helm.sh/v1", "kind": "Release", "selector": {}});
    let spec = json!({"serviceAccountName": ACCOUNT, "targets": [all]});
    scene.gate(GATE, spec.clone());
    scene.wait_gate_where(GATE, "blocked by its member", |status| status.blocker("web").is_some());
    let read = ["get", "list", "watch"];
    let user = scene.account("user", json!([may(&read, "", &["secrets"]), may(&read, "apps", &["*"])]));
    fs::write(folder.path().join("gate.json"), objects::gate("all", spec).to_string()).unwrap();
    let wait = plugin(&user.via(&proxy), "wait --gate gate.json").dir(folder.path()).spawn();
    wait_until("the member to block", || (wait.stdout() + &wait.stderr()).contains("Deployment/web"));

    for (verb, resource) in [("create", "localsubjectaccessreviews"), ("list", "configmaps")] {
        proxy.throttle_next(verb, resource, usize::MAX);
        let before = proxy.count(verb, resource);
        wait_until("two more tries", || proxy.count(verb, resource) > before + 2);
    }
    scene.set_ready("Deployment", "web", true);
    scene.wait_gate(GATE, State::Ready);
    wait.wait().success();
}

#[test]
fn a_release_is_absent_once_it_is_uninstalled_even_if_its_history_is_kept() {
    for (program, driver, uninstall) in
        [("helm3", "ConfigMap", "uninstall shop"), ("helm4", "Secret", "uninstall shop --keep-history")]
    {
        let scene = Scene::new();
        let helm = Helm::new(&scene, program, driver);
        let _operator = operator(&scene, allow_releases);
        share_records(&scene, &["secrets", "configmaps"]);
        helm.install_ready();
        let target = with(release(), json!({"absent": true}));
        let mut waiters = Waiters::new(&scene, target, "--helm-release shop --for=delete");
        waiters.assert_blocked_by(&["Release/shop"]);
        helm.command(uninstall).run().success();
        waiters.assert_ready();
        plugin(scene.kubeconfig(), "status --helm-release shop").run().exits(3);
    }
}

#[test]
fn a_release_is_not_absent_for_a_gate_that_may_not_read_its_driver() {
    let scene = Scene::new();
    let helm = Helm::new(&scene, "helm4", "ConfigMap");
    let _operator = operator(&scene, allow_releases);
    share_records(&scene, &["secrets"]);
    helm.install_ready();
    scene.gate(GATE, json!({"serviceAccountName": ACCOUNT, "targets": [with(release(), json!({"absent": true}))]}));
    scene.wait_gate_where(GATE, "a refusal that names ConfigMaps", |status| {
        status.blockers().iter().any(|blocker| blocker["message"].as_str().is_some_and(|it| it.contains("configmaps")))
    });
    assert!(scene.gate_history(GATE).iter().all(|status| status.try_state() != Some(State::Ready)));
}

#[test]
fn a_member_stays_deep_when_it_is_also_named_without_deep() {
    let scene = Scene::new();
    let helm = Helm::new(&scene, "helm4", "Secret");
    helm.add(service("web"));
    helm.add(ingress("edge", "web"));
    helm.install_ready();
    publish_ingress(&scene, "edge");
    for named in ["ingress/edge", "service/web"] {
        let outcome = plugin(scene.kubeconfig(), &format!("status --helm-release shop {named}")).run().exits(3);
        assert_says(&outcome.stdout, &["NoEndpoints"]);
    }
}

#[test]
fn a_flux_helm_release_with_no_inventory_has_helms_record() {
    let scene = crate::flux::scene();
    let helm = Helm::new(&scene, "helm3", "Secret");
    let _operator = operator(&scene, allow_releases);
    share_records(&scene, &["secrets"]);
    helm.install();
    let mut waiters = crate::flux::released(&scene, Value::Null);
    waiters.assert_blocked_by(&["shop > shop > Deployment/web"]);
    scene.set_ready("Deployment", "web", true);
    waiters.assert_ready();
}

#[test]
fn a_member_that_is_a_target_too_is_still_compared_with_its_release() {
    let scene = Scene::new();
    Helm::new(&scene, "helm", "Secret").install();
    scene.kubectl(["set", "image", "deployment/web", "main=example.invalid/other:1"]).run().success();
    scene.set_ready("Deployment", "web", true);
    let line = "status deploy/web --helm-release shop --match-spec --deep";
    assert_says(&plugin(scene.kubeconfig(), line).run().exits(3).stdout, &["SpecDiffers"]);
}
