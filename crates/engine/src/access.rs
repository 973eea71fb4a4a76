//! Who may see what. Nothing is read for a gate before this allows it, so a refusal cannot depend on what exists.

use std::sync::Arc;

use readygate_api::Reason;
use tokio::time::Instant;

use crate::placeholder::ReadError;
use crate::resource::Resource;
use crate::settings::Tenancy;

/// A ServiceAccount, whose rights decide what a gate may see.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Account {
    pub namespace: Arc<str>,
    pub name: Arc<str>,
}

/// Whether an account may `list` a resource, or with a name `get` one object.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Review {
    pub account: Account,
    pub resource: Arc<Resource>,
    pub namespace: Option<Arc<str>>,
    pub name: Option<Arc<str>>,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Permission {
    Granted,
    /// It was granted until a moment ago, and is to be asked about again soon.
    GrantedInGrace,
    Denied,
    /// Its name has the right, but there is no such account.
    NoAccount,
    /// The review itself has failed, since then.
    Undecided(Instant, ReadError),
}

/// What can be said of a read without asking the API server.
pub enum Requirement {
    None,
    Review(Account),
    Refused(Reason, String),
}

/// A read that a gate wants to make.
#[derive(Clone, Copy)]
pub struct Read<'a> {
    pub resource: &'a Arc<Resource>,
    pub namespace: Option<&'a str>,
    pub name: Option<&'a str>,
    /// It reads Helm's records, of which only the members' names are kept.
    pub is_for_helm: bool,
}

impl Tenancy {
    /// `home` is the gate's namespace.
    pub fn requirement(&self, home: &Arc<str>, account: Option<&Arc<str>>, read: Read<'_>) -> Requirement {
        let refuse = |reason, message: &str| Requirement::Refused(reason, message.to_owned());
        if read.is_for_helm && !self.allow_helm_releases {
            let message = "the operator was installed without the right to read Helm's records \
                           (--allow-helm-releases; in the chart: allowHelmReleases)";
            return refuse(Reason::HelmReleasesNotAllowed, message);
        }
        if read.resource.is_secret() && !read.is_for_helm && !self.allow_secrets {
            let message = "the operator was installed without the right to read Secrets (--allow-secrets; in the \
                           chart: rbac.readSecrets); wait on the object that makes the Secret instead";
            return refuse(Reason::SecretsNotAllowed, message);
        }
        let is_at_home = read.namespace == Some(home) && !read.resource.is_secret() && !read.is_for_helm;
        match account {
            _ if is_at_home && !self.require_service_account => Requirement::None,
            Some(name) => Requirement::Review(Account { namespace: home.clone(), name: name.clone() }),
            None => {
                let message = format!("set spec.serviceAccountName to an account that may {}", read.right_to_add());
                refuse(Reason::ServiceAccountRequired, &message)
            }
        }
    }
}

impl Account {
    pub(crate) fn not_found(&self) -> String {
        let Self { namespace, name } = self;
        format!("the gate's account {namespace}/{name} does not exist; create it, or correct serviceAccountName")
    }
}

impl<'a> Read<'a> {
    /// A list of any objects but Helm's records.
    pub fn list(resource: &'a Arc<Resource>, namespace: Option<&'a str>) -> Self {
        Self { resource, namespace, name: None, is_for_helm: false }
    }

    pub fn in_all_namespaces(self) -> Self {
        Self { namespace: None, name: None, ..self }
    }

    pub fn by(&self, account: &Account) -> Review {
        let (namespace, name) = (self.namespace.map(Arc::from), self.name.map(Arc::from));
        Review { account: account.clone(), resource: self.resource.clone(), namespace, name }
    }

    pub(crate) fn denial(&self, Account { namespace, name }: &Account) -> String {
        format!("the gate's account {namespace}/{name} may not {}", self.right_to_add())
    }

    fn right_to_add(&self) -> String {
        let verb = if self.name.is_some() { "get" } else { "list" };
        let role = if self.namespace.is_some() { "Role there" } else { "ClusterRole" };
        let (resource, place) = (self.resource, self.resource.place(self.namespace));
        format!("{verb} {resource} {place}; bind it to a {role} with the rule {}", resource.rbac_rule(verb))
    }
}
