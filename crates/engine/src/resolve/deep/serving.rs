//! A Service that something calls must have a ready endpoint for the port that is called.

use std::sync::Arc;

use k8s_openapi::api::discovery::v1::EndpointSlice;
use kube_core::Expression;
use readygate_api::Reason;
use readygate_health::{Port, Question, ServicePort, Verdict};

use crate::access::Read;
use crate::object::ObjectId;
use crate::placeholder::{judgement, placeholder};
use crate::resolve::query::Query;
use crate::resolve::resolution::Position;
use crate::resolve::walk::{Handle, Tree, Walk};
use crate::resource::Resource;
use crate::snapshot::Notice;
use crate::source::{Check, Key, ObjectSelector, Related, Selection, SourceKey, Supply, split_key};

impl Walk<'_> {
    /// For each of the selection's Services that has to have one.
    pub(super) fn require_endpoints(&mut self, handle: Handle, query: &Query<'_>, called: Option<&Port>) {
        let services = self.records(handle).filter_map(|(key, record)| {
            let Related::Inventory { inventory, .. } = record.observation.related.as_deref()? else { return None };
            let is_called = query.name().is_none_or(|name| name == split_key(key).1);
            (is_called && inventory.needs_endpoint).then(|| (key.clone(), inventory.ports.clone()))
        });
        let services: Vec<_> = services.collect();
        for (key, mut ports) in services {
            ports.retain(|port| called.is_none_or(|called| port.is(called)));
            match called {
                Some(called) if ports.is_empty() => {
                    let caller = query.position.via.parent().map(ToString::to_string).unwrap_or_default();
                    let message = format!("{caller} calls its port {called}, which it does not have");
                    self.override_verdict(handle, &key, judgement(Verdict::Progressing, "NoSuchPort", &message).into());
                }
                _ => self.require_endpoint(handle, &key, ports, &query.position, query.tree),
            }
        }
    }

    /// Any one of `ports` will do.
    pub(super) fn require_endpoint(
        &mut self,
        service: Handle,
        key: &Key,
        ports: Vec<ServicePort>,
        position: &Position,
        tree: Tree,
    ) {
        if !self.deep.served_services.insert((service, key.clone(), ports.clone(), tree)) {
            return;
        }
        let (resource, (namespace, name)) = (Resource::of::<EndpointSlice>(true), split_key(key));
        let read = Read::list(&resource, namespace);
        let is_allowed = if position.is_optional { self.may_list(read) } else { self.authorize(read).map(|()| true) };
        match is_allowed {
            Ok(true) => {}
            Ok(false) => return self.notice(Notice::MembersNotRead(resource.to_string())),
            Err(obstacle) => {
                let id = ObjectId::new(&resource.api.api_version, &resource.api.kind, namespace, None);
                return self.add_unresolved(position, id, obstacle);
            }
        }
        let message = match ports.iter().find(|port| port.has_named_target) {
            Some(ServicePort { number, .. }) => format!(
                "it has no ready endpoint for port {number}; check the Pods that its selector picks, and that they \
                 have a port with the name in its targetPort"
            ),
            None => {
                "it has no ready endpoint, so nothing answers for it; check the Pods that its selector picks".to_owned()
            }
        };
        let label = Expression::Equal("kubernetes.io/service-name".to_owned(), name.to_owned());
        let selector = ObjectSelector::labels(Arc::new(label.into()));
        let source = SourceKey { resource, namespace: namespace.map(Arc::from), supply: Supply::Watch };
        let slices = self.select(source, Selection::new(selector, Check::Input(Question::Serves(ports))));
        self.place(slices, position, false);
        match self.answered_yes(slices) {
            Some(serving) if serving.is_empty() => {
                self.override_verdict(service, key, placeholder(Verdict::Progressing, Reason::NoEndpoints, &message));
            }
            Some(_) => drop(self.out.serving.insert(self.id(service, key))),
            None => {}
        }
    }
}
