//! `generate`: prints a gate, with the account and rights that it needs. It asks no cluster.

mod member_kinds;
mod rbac;
mod resources;
mod targets;

use std::collections::BTreeSet;

use readygate_api::{GoDuration, MAX_TARGETS, Mode, ReadinessGate, ReadinessGateSpec, Target};

use self::resources::Resources;
use self::targets::{is_deep, is_helm_release};
use crate::connection::ConnectionArgs;
use crate::error::Error;
use crate::exit::Exit;
use crate::inputs::FileArgs;
use crate::kinds::TypeName;
use crate::names::{parse_name, parse_revision, release_name};
use crate::output::{to_stdout, warn};
use crate::overrides::OverrideArgs;
use crate::targets::{check_name, check_namespace};

const MOST_NAME_BYTES: usize = 63;
/// What the CRD allows in `failOn`.
const MOST_REASONS: usize = 32;
const MOST_REASON_BYTES: usize = 128;
/// The annotation in which a client-side apply keeps a copy holds no more.
const MOST_CLIENT_SIDE_BYTES: usize = 256 << 10;
/// etcd stores 1.5 MiB, and the status needs room too.
const MOST_GATE_BYTES: usize = 1 << 20;

const EXAMPLES: &str = "\
Examples:
  # A gate for a folder, to commit beside it
  kubectl readygate generate -f deploy/ --name shop -n shop > gate.yaml

  # A gate for a whole platform, with its account
  kubectl readygate generate application/root -n argocd --deep --name platform

  # A gate for one release of a chart, which fails if it is not ready in ten minutes
  helm template shop ./chart | kubectl readygate generate -f - --name shop --revision 1.4.2 --match-spec --deadline 10m";

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
#[command(group = clap::ArgGroup::new("input").args(["objects", "paths", "kustomize", "helm_release"]).multiple(true).required(true))]
pub struct Args {
    /// Objects to wait for; write a custom type as Kind.version.group
    #[arg(value_name = "TYPE/NAME", conflicts_with_all = ["paths", "kustomize"])]
    objects: Vec<String>,
    #[command(flatten)]
    files: FileArgs,
    /// A Helm release, with everything in it; may be repeated
    #[arg(long, value_name = "NAME", value_delimiter = ',', value_parser = release_name)]
    helm_release: Vec<String>,
    /// The gate's name
    #[arg(long, value_parser = |name: &str| parse_name(name, MOST_NAME_BYTES))]
    name: String,
    /// The gate's revision; change it with each rollout, so that an old Ready cannot pass for the new one
    #[arg(long, value_parser = parse_revision)]
    revision: Option<String>,
    /// Wait until each workload has the manifest's Pod template
    #[arg(long)]
    match_spec: bool,
    /// Also wait for everything beneath the objects, such as an Application's resources
    #[arg(long)]
    deep: bool,
    /// The chart's ClusterRole for the accounts of deep gates
    #[arg(long, value_name = "NAME", default_value = "readygate-deep-reader", value_parser = parse_role)]
    deep_role: String,
    /// Print the account and its rights although the gate needs none, for an operator that requires one
    #[arg(long)]
    with_service_account: bool,
    /// A custom kind that has no namespace and whose CRD is not in the manifest; may be repeated
    #[arg(long, value_name = "KIND", value_delimiter = ',')]
    cluster_scoped: Vec<String>,
    #[command(flatten)]
    behaviour: Behaviour,
    #[command(flatten)]
    overrides: OverrideArgs,
}

#[derive(clap::Args)]
#[command(next_help_heading = "Opening and failing")]
struct Behaviour {
    /// Continuous follows the objects; Latch stays open until the gate's spec changes [default: Continuous]
    #[arg(long, value_parser = parse_mode)]
    mode: Option<Mode>,
    /// How long an object must be ready after a change that its status does not prove
    #[arg(long, value_name = "DURATION")]
    settle_for: Option<GoDuration>,
    /// All must be ready this long before the gate opens
    #[arg(long, value_name = "DURATION")]
    stable_for: Option<GoDuration>,
    /// An open gate stays open this long over an object that is not ready
    #[arg(long, value_name = "DURATION")]
    tolerate_for: Option<GoDuration>,
    /// How long an object must stay Failed to fail the gate
    #[arg(long, value_name = "DURATION")]
    fail_after: Option<GoDuration>,
    /// Count a blocker as Failed if it has one of these reasons, such as ImagePullBackOff
    #[arg(long, value_name = "REASON", value_delimiter = ',', value_parser = parse_reason)]
    fail_on: Vec<String>,
    /// Fail the gate if it is not ready within this time
    #[arg(long, value_name = "DURATION")]
    deadline: Option<GoDuration>,
}

#[derive(Debug, thiserror::Error)]
pub enum GenerateError {
    #[error(
        "the manifest has {0} objects and a gate takes at most {MAX_TARGETS} targets; leave kinds out with --skip, \
         generate a gate for each part, or write a target with a selector (`wait -f` has no such limit)"
    )]
    TooManyTargets(usize),
    #[error("the gate would take {} KiB, and the limit is {} KiB; generate a gate for each part", .0 >> 10, MOST_GATE_BYTES >> 10)]
    TooLarge(usize),
    #[error("a deep target takes at most {0} of --skip; skip whole kinds")]
    TooManySkips(usize),
    #[error("a gate takes at most {MOST_REASONS} reasons in --fail-on")]
    TooManyReasons,
    #[error("--stable-for must be shorter than --deadline, or the gate could never open")]
    NeverStable,
    #[error("cannot read {0:?}; write TYPE/NAME, or give a file with -f")]
    NotTypeAndName(String),
    #[error(
        "generate asks no cluster, so it does not know the type {0}; write it as in Certificate.v1.cert-manager.io"
    )]
    UnknownType(String),
    #[error(
        "generate asks no cluster, so it does not know which members --skip {0} means; write the kind, as in Certificate"
    )]
    UnknownSkip(String),
    #[error("--namespace: {0}")]
    BadNamespace(String),
    #[error("cannot write the gate as YAML: {0}")]
    Yaml(String),
}

impl From<GenerateError> for Error {
    fn from(error: GenerateError) -> Self {
        Self::Command { cause: error.into(), exit: Exit::BadInput }
    }
}

pub fn run(args: &Args, connection: &ConnectionArgs) -> Result<Exit, Error> {
    args.behaviour.check()?;
    let given = connection.namespace.as_deref().filter(|namespace| !namespace.is_empty());
    given.map_or(Ok(()), check_namespace).map_err(GenerateError::BadNamespace)?;
    let mut resources = Resources::new(args.cluster_scoped.iter().map(|kind| TypeName::new(kind)).collect());
    let (mut targets, mut warnings) = targets::read(args, given, &mut resources)?;

    let mut namespace = given.map(str::to_owned).or_else(|| shared_namespace(&targets, &resources));
    for target in &mut targets {
        target.namespace.take_if(|own| Some(&*own) == namespace.as_ref());
    }
    for target in targets.iter_mut().filter(|target| resources.of(target).cluster_scoped) {
        target.namespace = None;
    }
    let has_members = targets.iter().any(is_deep);
    let looks_out =
        has_members || targets.iter().any(|target| target.namespace.is_some() || resources.of(target).cluster_scoped);
    if looks_out && namespace.is_none() {
        warnings.push("the gate and its account are in the namespace default; choose another with -n".to_owned());
        namespace = Some("default".to_owned());
    }
    let has_secrets = targets.iter().any(|target| (&*target.api_version, &*target.kind) == ("v1", "Secret"));
    if has_secrets {
        warnings.push("the operator reads Secrets only if its installer opted in; else use --skip Secret".to_owned());
    }
    if targets.iter().any(is_helm_release) {
        let warning = "Helm keeps its records in Secrets, so the account may list the namespace's Secrets, and the \
                       operator must be installed with allowHelmReleases=true";
        warnings.push(warning.to_owned());
    }
    let has_account = looks_out || has_secrets || args.with_service_account;
    warnings.extend(resources.guesses(&targets, has_account));

    let mut documents = Vec::new();
    if has_account {
        let deep_role = has_members.then_some(args.deep_role.as_str());
        let reads_causes = !args.behaviour.fail_on.is_empty();
        let rights = rbac::for_gate(&args.name, namespace.as_deref(), &targets, &resources, deep_role, reads_causes);
        documents = rights.iter().map(to_yaml).collect::<Result<_, _>>()?;
    }
    let gate = gate(args, namespace, targets, has_account);
    warnings.extend(readygate_api::hazards(&gate).iter().map(ToString::to_string));
    warnings.extend(size_warning(&gate)?);
    documents.push(to_yaml(&gate)?);
    warnings.iter().for_each(|warning| warn(warning));
    to_stdout(|out| out.write_all(documents.join("---\n").as_bytes()))?;
    Ok(Exit::Ready)
}

impl Behaviour {
    fn check(&self) -> Result<(), GenerateError> {
        if self.fail_on.len() > MOST_REASONS {
            return Err(GenerateError::TooManyReasons);
        }
        let [stable_for, deadline] =
            [self.stable_for, self.deadline].map(|time| time.map(GoDuration::get).unwrap_or_default());
        if !deadline.is_zero() && stable_for >= deadline { Err(GenerateError::NeverStable) } else { Ok(()) }
    }
}

fn size_warning(gate: &ReadinessGate) -> Result<Option<String>, GenerateError> {
    match serde_json::to_vec(gate).map_err(|error| GenerateError::Yaml(error.to_string()))?.len() {
        size if size > MOST_GATE_BYTES => Err(GenerateError::TooLarge(size)),
        size if size > MOST_CLIENT_SIDE_BYTES => {
            Ok(Some("the gate is too large for a client-side apply; use kubectl apply --server-side".to_owned()))
        }
        _ => Ok(None),
    }
}

/// The namespace that every namespaced object names, if there is one.
fn shared_namespace(targets: &[Target], resources: &Resources) -> Option<String> {
    let namespaced = targets.iter().filter(|target| !resources.of(target).cluster_scoped);
    let mut namespaces: BTreeSet<_> = namespaced.map(|target| &target.namespace).collect();
    namespaces.pop_first().filter(|_| namespaces.is_empty())?.clone()
}

fn gate(args: &Args, namespace: Option<String>, targets: Vec<Target>, has_account: bool) -> ReadinessGate {
    let spec = ReadinessGateSpec {
        revision: args.revision.clone(),
        mode: args.behaviour.mode.unwrap_or_default(),
        settle_for: args.behaviour.settle_for,
        stable_for: args.behaviour.stable_for,
        tolerate_for: args.behaviour.tolerate_for,
        fail_after: args.behaviour.fail_after,
        fail_on: args.behaviour.fail_on.clone(),
        deadline: args.behaviour.deadline,
        service_account_name: has_account.then(|| rbac::account_name(&args.name)),
        targets,
        ..ReadinessGateSpec::default()
    };
    let mut gate = ReadinessGate::new(&args.name, spec);
    gate.metadata.namespace = namespace;
    gate
}

fn to_yaml(document: &impl serde::Serialize) -> Result<String, GenerateError> {
    serde_saphyr::to_string(document).map_err(|error| GenerateError::Yaml(error.to_string()))
}

fn parse_mode(text: &str) -> Result<Mode, &'static str> {
    match text.to_ascii_lowercase().as_str() {
        "continuous" => Ok(Mode::Continuous),
        "latch" => Ok(Mode::Latch),
        _ => Err("write Continuous or Latch"),
    }
}

fn parse_reason(text: &str) -> Result<String, &'static str> {
    let is_word = text.starts_with(|first: char| first.is_ascii_uppercase())
        && text.bytes().all(|byte| byte.is_ascii_alphanumeric());
    if is_word && text.len() <= MOST_REASON_BYTES {
        Ok(text.to_owned())
    } else {
        Err("a reason is one word with a capital, such as ImagePullBackOff")
    }
}

fn parse_role(name: &str) -> Result<String, String> {
    check_name(name).map(|()| name.to_owned())
}
