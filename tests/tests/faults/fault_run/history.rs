//! What was written and when: targets and gates alike, in etcd's order.
//!
//! It is read back from etcd and not taken from the writers, since a write to a dying API server may or may not land.

use std::fs::File;
use std::io::Write;
use std::path::PathBuf;
use std::sync::mpsc::{Receiver, channel};
use std::time::{Duration, Instant};

use readygate_tests::*;

use super::checker::Checker;
use super::truth::plural;

pub struct History {
    journal: Journal,
    arrivals: Receiver<Change>,
    started: Instant,
    file: File,
    /// One line of JSON for each write and each fault, to look into a failure with.
    pub path: PathBuf,
}

impl History {
    pub fn start(plane: &ControlPlane, name: &str) -> Self {
        let custom = ["Widget", "Gadget", "Gizmo", "Dial", "Stack", "Note"]
            .map(|kind| format!("{}/{}", objects::GROUP, plural(kind)));
        let mut resources: Vec<_> = custom.iter().map(String::as_str).collect();
        resources.extend([
            "configmaps",
            "deployments",
            "endpointslices",
            "jobs",
            "namespaces",
            "pods",
            "secrets",
            "services/specs",
            "apiextensions.k8s.io/customresourcedefinitions",
        ]);
        resources.extend(["readygate.dev/readinessgates", "readygate.dev/healthrules"]);
        let (sender, arrivals) = channel();
        let journal = or_fail(Journal::follow(plane, &resources, move |change| drop(sender.send(change))));
        journal.mark_time(Duration::from_millis(100));
        let path = PathBuf::from(env!("CARGO_TARGET_TMPDIR")).join(format!("{name}.jsonl"));
        let file = File::create(&path).unwrap();
        Self { journal, arrivals, started: Instant::now(), file, path }
    }

    /// Hands the checker the changes that it has not had yet.
    pub fn feed(&mut self, checker: &mut Checker) {
        or_fail(self.journal.catch_up());
        for mut change in self.arrivals.try_iter().collect::<Vec<_>>() {
            let entries = match &mut change {
                Change::Write(entry) => std::slice::from_mut(entry),
                Change::Restore(entries) => entries,
            };
            for Entry { revision, at, resource, namespace, name, object, .. } in entries {
                if resource == "specs" {
                    *resource = plural("Service");
                }
                object.iter_mut().for_each(|object| object["metadata"]["managedFields"] = Value::Null);
                self.note(
                    *at,
                    json!({"revision": revision, "key": format!("{resource}/{namespace}/{name}"), "object": object}),
                );
            }
            checker.apply(&change);
        }
    }

    pub fn note(&mut self, at: Instant, mut line: Value) {
        line["seconds"] = json!((at - self.started).as_secs_f64());
        self.file.write_all(format!("{line}\n").as_bytes()).unwrap();
    }
}
