//! The kinds of the members that are checked even without `deep`, which a gate's account must be able to list.
//!
//! A rule's `members` is an expression on the live object, so the kinds that it can give are written out here.

/// An API group and a kind.
type Kind = (&'static str, &'static str);

const DEPLOYMENT: Kind = ("apps", "Deployment");
const DAEMON_SET: Kind = ("apps", "DaemonSet");
const STATEFUL_SET: Kind = ("apps", "StatefulSet");

/// Includes the members of members.
pub fn member_kinds(group: &str, kind: &str) -> &'static [Kind] {
    match (group, kind) {
        ("argoproj.io", "ApplicationSet") => &[("argoproj.io", "Application")],
        ("config.projectsveltos.io", "ClusterProfile" | "Profile") => &[("config.projectsveltos.io", "ClusterSummary")],
        ("flagger.app", "Canary") => &[DEPLOYMENT, DAEMON_SET],
        ("fleet.cattle.io", "GitRepo") => &[("fleet.cattle.io", "Bundle")],
        ("helm.cattle.io", "HelmChart") => &[("batch", "Job")],
        ("kubevirt.io", "VirtualMachine") => &[("kubevirt.io", "VirtualMachineInstance")],
        ("monitoring.coreos.com", "Alertmanager" | "Prometheus" | "ThanosRuler") => &[STATEFUL_SET],
        ("monitoring.coreos.com", "PrometheusAgent") => &[STATEFUL_SET, DAEMON_SET],
        ("operators.coreos.com", "ClusterServiceVersion") => &[DEPLOYMENT],
        ("operators.coreos.com", "Subscription") => &[("operators.coreos.com", "ClusterServiceVersion"), DEPLOYMENT],
        _ => &[],
    }
}

#[cfg(test)]
mod tests {
    use std::fs;

    use serde_json::Value;

    use super::*;

    #[test]
    fn every_catalog_kind_whose_proof_is_its_members_has_their_kind() {
        let mut checked = 0;
        for file in fs::read_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/../health/catalog")).unwrap() {
            let text = fs::read_to_string(file.unwrap().path()).unwrap();
            let file: Value = serde_saphyr::from_str(&text).unwrap();
            for rule in file["rules"].as_array().unwrap() {
                if !rule["proof"].as_str().is_some_and(|proof| proof.ends_with("Members")) {
                    continue;
                }
                for kind in rule["kinds"].as_array().unwrap() {
                    let first = member_kinds(rule["group"].as_str().unwrap(), kind.as_str().unwrap()).first();
                    let members = rule["members"].as_str().unwrap();
                    assert!(first.is_some_and(|(_, member)| members.contains(&format!("\"{member}\""))), "{kind}");
                    checked += 1;
                }
            }
        }
        assert!(checked > 0);
    }
}
