//! `--match-spec` beside the real `kubectl diff`, after a client-side and after a server-side apply.

use crate::*;

const POD: &str = "/spec/template/spec";
const MAIN: &str = "/spec/template/spec/containers/0";

const DEPLOYMENT: &str = r#"
apiVersion: apps/v1
kind: Deployment
metadata: {name: web}
spec:
  selector: {matchLabels: {app: web}}
  strategy: {}
  template:
    metadata: {creationTimestamp: null, labels: {app: web}}
    spec:
      dnsPolicy: ClusterFirst
      nodeSelector: {disk: ssd, zone: a}
      tolerations: [{key: a, operator: Exists}, {key: b, operator: Exists, effect: NoSchedule}]
      initContainers: [{name: first, image: "first:1"}, {name: second, image: "second:1"}]
      volumes: [{name: data, persistentVolumeClaim: {claimName: data}}]
      containers:
        - name: main
          image: web:1
          args: [serve, --fast]
          ports: [{containerPort: 53, protocol: UDP}, {containerPort: 80}]
          env:
            - {name: NODE, valueFrom: {fieldRef: {fieldPath: spec.nodeName}}}
            - {name: LEVEL, value: debug}
          resources: {limits: {cpu: 0.5, memory: 1024Mi}}
          readinessProbe: {tcpSocket: {port: 80}}
"#;

const OTHERS: &str = r#"
apiVersion: v1
kind: Pod
metadata: {name: pod}
spec: {tolerations: [], containers: [{name: main, image: "web:1"}]}
---
apiVersion: v1
kind: Service
metadata: {name: service}
spec: {selector: {app: web, track: stable}, ports: [{name: a, port: 80}, {name: b, port: 81}]}
---
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata: {name: policy}
spec: {podSelector: {}, ingress: [{from: [{podSelector: {}}], ports: [{port: 80}]}]}
---
apiVersion: apps/v1
kind: StatefulSet
metadata: {name: db}
spec:
  selector: {matchLabels: {app: db}}
  template: {metadata: {labels: {app: db}}, spec: {containers: [{name: main, image: "db:1"}]}}
  volumeClaimTemplates: [{metadata: {name: data}, spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Gi}}}}]
---
apiVersion: test.readygate.dev/v1
kind: Widget
metadata: {name: widget}
spec: {size: 3, colour: red, parts: [{name: a}, {name: b}]}
"#;

/// One edit of a manifest. No value removes the field.
struct Edit {
    kind: &'static str,
    parent: &'static str,
    field: &'static str,
    value: Option<Value>,
    is_change: bool,
}

fn edits() -> Vec<Edit> {
    let set = |kind, parent, field, value| Edit { kind, parent, field, value: Some(value), is_change: true };
    let remove = |kind, parent, field| Edit { kind, parent, field, value: None, is_change: true };
    let harmless = |edit| Edit { is_change: false, ..edit };
    let node = json!({"name": "NODE", "valueFrom": {"fieldRef": {"fieldPath": "spec.nodeName"}}});
    let level = json!({"name": "LEVEL", "value": "debug"});
    let [first, second] = ["first", "second"].map(|name| json!({"name": name, "image": format!("{name}:1")}));
    let web = "Deployment";
    vec![
        set(web, MAIN, "securityContext", json!({"allowPrivilegeEscalation": false})),
        set(web, POD, "automountServiceAccountToken", json!(false)),
        set(web, POD, "securityContext", json!({"runAsUser": 0})),
        set(web, POD, "volumes", json!([{"name": "data", "emptyDir": {}}])),
        set(web, MAIN, "env", json!([{"name": "NODE", "value": ""}, level])),
        set(web, MAIN, "resources", json!({})),
        set(web, POD, "initContainers", json!([second, first])),
        set(web, MAIN, "env", json!([node])),
        set(web, MAIN, "args", json!(["serve"])),
        set(web, MAIN, "ports", json!([{"containerPort": 80}])),
        set(web, POD, "nodeSelector", json!({"disk": "ssd"})),
        set(web, POD, "tolerations", json!([])),
        remove(web, "/spec/template/spec/tolerations/1", "effect"),
        remove(web, MAIN, "readinessProbe"),
        remove(web, POD, "initContainers"),
        remove("Service", "/spec/selector", "track"),
        set("Service", "/spec", "ports", json!([{"name": "a", "port": 80}])),
        remove("NetworkPolicy", "/spec/ingress/0", "ports"),
        set("NetworkPolicy", "/spec/ingress/0/from/0", "namespaceSelector", json!({})),
        remove("Widget", "/spec", "colour"),
        set("Widget", "/spec", "paused", json!(false)),
        set("Widget", "/spec", "parts", json!([{"name": "b"}, {"name": "a"}])),
        harmless(set(web, POD, "hostNetwork", json!(false))),
        harmless(set(web, MAIN, "volumeMounts", json!([]))),
        harmless(set(web, MAIN, "resources", json!({"limits": {"cpu": "500m", "memory": "1Gi"}}))),
        harmless(set(web, MAIN, "imagePullPolicy", json!("IfNotPresent"))),
        harmless(remove(web, POD, "dnsPolicy")),
        harmless(set("Service", "/spec", "publishNotReadyAddresses", json!(false))),
        harmless(set("Pod", "/spec", "tolerations", json!([]))),
        harmless(set("StatefulSet", "/spec", "minReadySeconds", json!(0))),
    ]
}

/// The object that `edit` is for, before and after it.
fn versions(objects: &[Value], index: usize, edit: &Edit) -> (Value, Value) {
    let mut before = objects.iter().find(|object| object["kind"] == edit.kind).unwrap().clone();
    before["metadata"]["name"] = json!(format!("edit-{index}"));
    let mut after = before.clone();
    let parent = after.pointer_mut(edit.parent).unwrap().as_object_mut().unwrap();
    match &edit.value {
        Some(value) => parent.insert(edit.field.to_owned(), value.clone()),
        None => Some(parent.remove(edit.field).unwrap()),
    };
    (before, after)
}

fn agrees_with_kubectl_diff(mode: &str) {
    let scene = Scene::new();
    let reader =
        scene.account("reader", json!([{"apiGroups": ["*"], "resources": ["*"], "verbs": ["get", "list", "watch"]}]));
    let (objects, edits) = (parse_yaml(&format!("{DEPLOYMENT}---{OTHERS}")).unwrap(), edits());
    let (before, after): (Vec<_>, Vec<_>) =
        edits.iter().enumerate().map(|(index, edit)| versions(&objects, index, edit)).unzip();
    let apply = |objects: &[Value]| scene.kubectl(["apply", mode, "-f", "-"]).stdin(manifest(objects)).run().success();
    let differing = |objects: &[Value]| -> Vec<bool> {
        let line = "status -f - --match-spec -o json --exists Deployment,StatefulSet,Pod,Service,NetworkPolicy,Widget";
        let outcome = plugin(&reader, line).stdin(manifest(objects)).run();
        (0..objects.len()).map(|index| entry(&outcome, &format!("edit-{index}"))["reason"] == "SpecDiffers").collect()
    };
    let none = vec![false; edits.len()];
    apply(&before);
    assert_eq!(differing(&before), none);

    let diff = scene.kubectl(["diff", mode, "-f", "-"]).stdin(manifest(&after)).run().exits(1).stdout;
    // A change of the apply's own records alone moves a Deployment's generation, which is no change of its spec.
    let changes_spec = |index: usize| {
        let section =
            diff.split("diff -u").find(|section| section.contains(&format!(".edit-{index} "))).unwrap_or_default();
        section.lines().any(|line| (line.starts_with("+ ") || line.starts_with("- ")) && !line.contains("generation:"))
    };
    for (index, (edit, differs)) in edits.iter().zip(differing(&after)).enumerate() {
        let what = format!("{} {}/{} to {:?}", edit.kind, edit.parent, edit.field, edit.value);
        assert_eq!(changes_spec(index), edit.is_change, "kubectl on {what}:\n{diff}");
        assert_eq!(differs, edit.is_change, "{what}");
    }
    apply(&after);
    assert_eq!(differing(&after), none);
}

#[test]
fn after_a_client_side_apply() {
    agrees_with_kubectl_diff("--server-side=false");
}

#[test]
fn after_a_server_side_apply() {
    agrees_with_kubectl_diff("--server-side");
}

#[test]
fn what_others_add_is_no_difference_and_what_they_change_is() {
    for mode in ["--server-side=false", "--server-side"] {
        let scene = Scene::new();
        let kubectl = |line: &str| scene.kubectl(line.split(' ')).stdin(DEPLOYMENT).run();
        let status =
            || plugin(scene.kubeconfig(), "status -f - --match-spec --exists Deployment").stdin(DEPLOYMENT).run();
        kubectl(&format!("apply {mode} -f -")).success();
        for line in
            ["set env deployment/web INJECTED=1", "rollout restart deployment/web", "scale deployment/web --replicas 3"]
        {
            kubectl(line).success();
        }
        kubectl(&format!("diff {mode} -f -")).success();
        status().success();
        kubectl("set resources deployment/web -c main --limits cpu=2").success();
        assert_says(&status().exits(3).stdout, &["SpecDiffers", "limits.cpu"]);
    }
}

#[test]
fn replicas_count_until_something_else_has_scaled_the_workload() {
    for apply in ["apply", "apply --server-side", "create"] {
        for scale in ["scale deployment/web --replicas 7", r#"patch deployment/web -p {"spec":{"replicas":7}}"#] {
            let scene = Scene::new();
            let with = |replicas: u32| DEPLOYMENT.replacen("spec:\n", &format!("spec:\n  replicas: {replicas}\n"), 1);
            let status = |replicas| {
                plugin(scene.kubeconfig(), "status -f - --match-spec --exists Deployment").stdin(with(replicas)).run()
            };
            scene.kubectl(format!("{apply} -f -").split(' ')).stdin(with(2)).run().success();
            status(2).success();
            for not_applied in [0, 5] {
                assert_says(&status(not_applied).exits(3).stdout, &["SpecDiffers", "spec.replicas"]);
            }
            scene.kubectl(scale.split(' ')).run().success();
            status(2).success();
        }
    }
}

#[test]
fn replicas_count_if_they_were_defaulted_or_set_by_a_later_apply() {
    let with = |replicas: u32| DEPLOYMENT.replacen("spec:\n", &format!("spec:\n  replicas: {replicas}\n"), 1);
    let histories =
        [vec![("apply --server-side", DEPLOYMENT.to_owned())], vec![("create", with(2)), ("apply", with(3))]];
    for history in histories {
        let scene = Scene::new();
        for (command, manifest) in history {
            scene.kubectl(format!("{command} -f -").split(' ')).stdin(manifest).run().success();
        }
        let status = || plugin(scene.kubeconfig(), "status -f - --match-spec --exists Deployment").stdin(with(5)).run();
        assert_says(&status().exits(3).stdout, &["SpecDiffers", "spec.replicas"]);
        scene.kubectl(["scale", "deployment/web", "--replicas=0"]).run().success();
        status().success();
    }
}
