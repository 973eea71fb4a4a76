//! The objects that are waited on: custom resources of about 2 KB with a Ready condition.

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::path::PathBuf;
use std::rc::Rc;
use std::{fs, thread};

use anyhow::{Result, anyhow};
use readygate_testbed::objects::{self, GROUP, Scope};
use readygate_testbed::{Api, Cluster, Controllers, Kubeconfig, eventually};
use serde_json::{Value, json};

pub const SIZES: [usize; 3] = [100, 1_000, 10_000];
pub const KIND: &str = "Widget";
pub const OTHER_KIND: &str = "Gadget";
pub const LABEL: (&str, &str) = ("app", "bench");

pub struct Bench {
    pub cluster: Cluster,
    fleets: RefCell<BTreeMap<usize, Rc<Fleet>>>,
}

/// A namespace of ready objects, with their manifest and their chart.
pub struct Fleet {
    pub size: usize,
    pub kubeconfig: Kubeconfig,
    pub api: Api,
    pub manifest: PathBuf,
    pub chart: PathBuf,
}

impl Bench {
    pub fn start() -> Result<Self> {
        Ok(Self { cluster: Cluster::start(Controllers::Off)?, fleets: RefCell::default() })
    }

    pub fn fleet(&self, size: usize) -> Result<Rc<Fleet>> {
        if let Some(fleet) = self.fleets.borrow().get(&size) {
            return Ok(fleet.clone());
        }
        let kubeconfig = self.cluster.namespace(&format!("fleet-{size}"))?;
        let objects = (0..size).map(|index| object(KIND, kubeconfig.namespace(), index, LABEL.1));
        let mut objects: Vec<_> = objects.collect();
        objects.push(object(OTHER_KIND, kubeconfig.namespace(), 0, LABEL.1));
        create_ready(&self.cluster, &objects)?;
        objects.pop();

        let chart = kubeconfig.home().join(format!("chart-{size}"));
        fs::create_dir_all(chart.join("templates"))?;
        fs::write(chart.join("Chart.yaml"), "apiVersion: v2\nname: bench\nversion: 1.0.0\n")?;
        let documents = objects.iter().map(|object| Ok(format!("---\n{}", serde_saphyr::to_string(object)?)));
        let documents = documents.collect::<Result<Vec<_>>>()?;
        // Helm refuses a file of more than 5 MB.
        for (index, part) in documents.chunks(1000).enumerate() {
            fs::write(chart.join(format!("templates/{index}.yaml")), part.concat())?;
        }
        let manifest = kubeconfig.home().join(format!("manifest-{size}.yaml"));
        fs::write(&manifest, documents.concat())?;
        let fleet = Rc::new(Fleet { size, api: kubeconfig.api(), kubeconfig, manifest, chart });
        self.fleets.borrow_mut().insert(size, fleet.clone());
        Ok(fleet)
    }
}

impl Fleet {
    /// Sets the object that every tool comes to last.
    pub fn set_last(&self, is_ready: bool) -> Result<()> {
        self.api.patch_status(KIND, &self.last_name(), &status(is_ready)).map(drop)
    }

    pub fn last_name(&self) -> String {
        name(self.size - 1)
    }
}

pub fn name(index: usize) -> String {
    format!("object-{index:05}")
}

pub fn object(kind: &str, namespace: &str, index: usize, label: &str) -> Value {
    let settings: BTreeMap<_, _> = (0..18)
        .map(|field| (format!("setting{field:02}"), format!("value {field} of a realistic length here")))
        .collect();
    let mut object = objects::labelled(objects::custom(kind, &name(index)), LABEL.0, label);
    object["metadata"]["namespace"] = namespace.into();
    object["spec"] = json!(settings);
    object
}

fn status(is_ready: bool) -> Value {
    json!({"observedGeneration": 1, "conditions": [{
        "type": "Ready", "status": if is_ready { "True" } else { "False" }, "observedGeneration": 1,
        "reason": "Reconciled", "message": "", "lastTransitionTime": "2026-01-01T00:00:00Z",
    }]})
}

/// An object that has a status keeps it.
///
/// One write for each object: while a CRD has no status subresource, a create can carry the status.
pub fn create_ready(cluster: &Cluster, objects: &[Value]) -> Result<()> {
    eprintln!("creating {} objects", objects.len());
    let api = cluster.plane.admin().api();
    set_status_subresource(&api, false)?;
    let create = |part: &[Value]| {
        part.iter().try_for_each(|object| {
            let mut object = object.clone();
            if object["status"].is_null() {
                object["status"] = status(true);
            }
            api.create(&object).map(drop)
        })
    };
    in_parallel(objects, create)?;
    set_status_subresource(&api, true)
}

pub fn create_all(cluster: &Cluster, objects: &[Value]) -> Result<()> {
    let api = cluster.plane.admin().api();
    in_parallel(objects, |part| part.iter().try_for_each(|object| api.create(object).map(drop)))
}

pub fn in_parallel(objects: &[Value], work: impl Fn(&[Value]) -> Result<()> + Sync) -> Result<()> {
    thread::scope(|scope| {
        let workers: Vec<_> =
            objects.chunks(objects.len().div_ceil(8)).map(|part| scope.spawn(|| work(part))).collect();
        workers.into_iter().try_for_each(|worker| worker.join().map_err(|_| anyhow!("a worker panicked"))?)
    })
}

fn set_status_subresource(api: &Api, is_on: bool) -> Result<()> {
    for kind in [KIND, OTHER_KIND] {
        let mut crd = objects::crd(GROUP, kind, Scope::Namespaced);
        if !is_on {
            crd["spec"]["versions"][0]["subresources"] = json!({});
        }
        api.apply(&crd)?;
        let mut probe = objects::custom(kind, "probe");
        probe["status"] = status(true);
        eventually("the changed CRD to be served", || {
            let created = api.post(&format!("{}?dryRun=All", api.collection(kind)?), &probe)?;
            anyhow::ensure!(created["status"].is_null() == is_on, "it is not yet");
            api.get_path(&format!("{}?resourceVersion=0", api.collection(kind)?))?.success().map(drop)
        })?;
    }
    Ok(())
}
