//! The resource name and scope of a kind, which RBAC needs, as far as they can be told without a cluster.

use std::collections::{BTreeSet, HashMap};

use readygate_api::Target;
use readygate_manifest::Object;

use crate::kinds::{HELM_RELEASE, TypeName, group_of};
use crate::output::some_of;

/// API groups whose kinds all have regular plurals, each with its cluster-scoped kinds.
const KNOWN_GROUPS: &[(&str, &[&str])] = &[
    ("", &["ComponentStatus", "Namespace", "Node", "PersistentVolume"]),
    (
        "admissionregistration.k8s.io",
        &[
            "MutatingAdmissionPolicy",
            "MutatingAdmissionPolicyBinding",
            "MutatingWebhookConfiguration",
            "ValidatingAdmissionPolicy",
            "ValidatingAdmissionPolicyBinding",
            "ValidatingWebhookConfiguration",
        ],
    ),
    ("apiextensions.k8s.io", &["CustomResourceDefinition"]),
    ("apiregistration.k8s.io", &["APIService"]),
    ("apps", &[]),
    ("autoscaling", &[]),
    ("batch", &[]),
    ("cert-manager.io", &["ClusterIssuer"]),
    ("certificates.k8s.io", &["CertificateSigningRequest", "ClusterTrustBundle"]),
    ("coordination.k8s.io", &[]),
    ("discovery.k8s.io", &[]),
    ("events.k8s.io", &[]),
    ("flowcontrol.apiserver.k8s.io", &["FlowSchema", "PriorityLevelConfiguration"]),
    ("gateway.networking.k8s.io", &["GatewayClass"]),
    ("networking.k8s.io", &["IPAddress", "IngressClass", "ServiceCIDR"]),
    ("node.k8s.io", &["RuntimeClass"]),
    ("policy", &[]),
    ("rbac.authorization.k8s.io", &["ClusterRole", "ClusterRoleBinding"]),
    ("readygate.dev", &["HealthRule"]),
    ("resource.k8s.io", &["DeviceClass", "DeviceTaintRule", "ResourceSlice"]),
    ("scheduling.k8s.io", &["PriorityClass"]),
    ("storage.k8s.io", &["CSIDriver", "CSINode", "StorageClass", "VolumeAttachment", "VolumeAttributesClass"]),
];

/// The usual targets of a deep gate. All are namespaced, with regular plurals.
pub const PARENT_KINDS: [(&str, &str); 4] = [
    ("argoproj.io/v1alpha1", "Application"),
    ("argoproj.io/v1alpha1", "ApplicationSet"),
    ("helm.toolkit.fluxcd.io/v2", "HelmRelease"),
    ("kustomize.toolkit.fluxcd.io/v1", "Kustomization"),
];

#[derive(Clone)]
pub struct Resource {
    pub plural: String,
    pub cluster_scoped: bool,
    is_guess: bool,
}

pub struct Resources {
    /// What the manifest's own CRDs define, by group and kind.
    defined: HashMap<(String, String), Resource>,
    said_cluster_scoped: Vec<TypeName>,
}

impl Resources {
    pub fn new(said_cluster_scoped: Vec<TypeName>) -> Self {
        Self { defined: HashMap::new(), said_cluster_scoped }
    }

    pub fn learn(&mut self, object: &Object) {
        if (group_of(object.api_version()), object.kind()) != ("apiextensions.k8s.io", "CustomResourceDefinition") {
            return;
        }
        let text = |pointer| object.value.pointer(pointer)?.as_str().map(str::to_owned);
        if let [Some(group), Some(kind), Some(plural), Some(scope)] =
            ["/spec/group", "/spec/names/kind", "/spec/names/plural", "/spec/scope"].map(text)
        {
            self.defined
                .insert((group, kind), Resource { plural, cluster_scoped: scope == "Cluster", is_guess: false });
        }
    }

    pub fn of(&self, target: &Target) -> Resource {
        let (group, kind) = (group_of(&target.api_version), target.kind.as_str());
        if let Some(defined) = self.defined.get(&(group.to_owned(), kind.to_owned())) {
            return defined.clone();
        }
        if PARENT_KINDS.iter().chain([&HELM_RELEASE]).any(|parent| (group_of(parent.0), parent.1) == (group, kind)) {
            return Resource { plural: plural(kind), cluster_scoped: false, is_guess: false };
        }
        let said = self.said_cluster_scoped.iter().any(|name| name.names(&target.api_version, kind));
        let known = KNOWN_GROUPS.iter().find(|(known, _)| *known == group);
        let seems = match known {
            Some((_, cluster_scoped)) => cluster_scoped.contains(&kind),
            // ClusterPolicy, but not Cluster.
            None => target.namespace.is_none() && kind.strip_prefix("Cluster").is_some_and(|rest| !rest.is_empty()),
        };
        Resource { plural: plural(kind), cluster_scoped: said || seems, is_guess: known.is_none() && !said }
    }

    /// A warning that names the guesses which the output rests on. Plurals matter only to an account.
    pub fn guesses(&self, targets: &[Target], has_account: bool) -> Option<String> {
        let describe = |target: &Target| {
            let Resource { plural, cluster_scoped, is_guess } = self.of(target);
            let scope = if cluster_scoped { "cluster-scoped" } else { "namespaced" };
            let resource = if has_account { format!(" ({plural})") } else { String::new() };
            is_guess.then(|| format!("{}{resource} is {scope}", target.kind))
        };
        let guesses: BTreeSet<String> = targets.iter().filter_map(describe).collect();
        let advice = "add their CRDs to the input, or use --cluster-scoped, if that is wrong";
        (!guesses.is_empty()).then(|| format!("assumed that {}; {advice}", some_of(guesses.into_iter())))
    }
}

pub fn plural(kind: &str) -> String {
    let word = kind.to_ascii_lowercase();
    match word.strip_suffix('y') {
        Some(stem) if !stem.ends_with(['a', 'e', 'i', 'o', 'u']) => format!("{stem}ies"),
        _ if word == "endpoints" => word,
        _ if ["s", "x", "z", "ch", "sh"].iter().any(|ending| word.ends_with(ending)) => word + "es",
        _ => word + "s",
    }
}
