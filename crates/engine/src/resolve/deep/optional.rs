//! Reads that are made only where rights allow. A refusal leaves the parent's own status as the evidence.
//!
//! The right is asked about first, so that a user who lacks it sends no request that an audit log would show as denied.

use std::sync::Arc;

use k8s_openapi::api::core::v1::Secret;

use crate::access::Read;
use crate::resolve::obstacle::{Obstacle, UnresolvedReason};
use crate::resolve::query::Query;
use crate::resolve::walk::{Handle, Walk};
use crate::resource::Resource;
use crate::snapshot::Notice;
use crate::source::{Check, Key, Selection, SourceKey, Supply};

/// Why an optional read is not made.
pub(super) enum Unread {
    LeftOut,
    NotServed(Obstacle),
    Refused(Arc<Resource>),
    /// A lookup is under way or has failed. A placeholder says so.
    Pending,
}

impl Walk<'_> {
    /// The resource that serves a query of one kind and namespace, if that may be listed.
    pub(super) fn readable(&mut self, query: &Query<'_>) -> Result<Arc<Resource>, Unread> {
        let shown = query.kind.shown();
        if self.is_left_out(query, shown.0, shown.1, None) {
            return Err(Unread::LeftOut);
        }
        let discovered = self.discover(query).map(|resources| resources.into_iter().next());
        let is_cluster_scoped = matches!(&discovered, Ok(Some(resource)) if !resource.namespaced);
        let namespace = query.namespace().filter(|_| !is_cluster_scoped);
        if self.is_left_out(query, shown.0, shown.1, namespace) {
            return Err(Unread::LeftOut);
        }
        let obstacle = match discovered {
            Ok(None) => return Err(Unread::LeftOut),
            Ok(Some(resource)) => {
                let is_for_helm = resource.is_helm_release() || query.is_for_helm(&resource);
                let listed = if resource.is_helm_release() { Resource::of::<Secret>(true) } else { resource.clone() };
                match self.may_list(Read { resource: &listed, namespace, name: None, is_for_helm }) {
                    Ok(true) => return Ok(resource),
                    Ok(false) => return Err(Unread::Refused(listed)),
                    Err(obstacle) => obstacle,
                }
            }
            Err(obstacle) if matches!(obstacle.reason, UnresolvedReason::KindMissing) => {
                return Err(Unread::NotServed(obstacle));
            }
            Err(obstacle) => obstacle,
        };
        self.add_unresolved_query(query, shown, namespace, obstacle);
        Err(Unread::Pending)
    }

    /// Selects objects that count towards no target, for the walk's own use.
    pub(super) fn select_input(&mut self, query: &Query<'_>, supply: Supply, check: Check) -> Result<Handle, Unread> {
        let resource = self.readable(query)?;
        Ok(self.place_input(query, resource, supply, check))
    }

    /// The same, once the right to read them is known.
    pub(super) fn place_input(
        &mut self,
        query: &Query<'_>,
        resource: Arc<Resource>,
        supply: Supply,
        check: Check,
    ) -> Handle {
        let namespace = query.namespace().filter(|_| resource.namespaced);
        let source = SourceKey { resource, namespace: namespace.map(Arc::from), supply };
        // An owner that is being deleted still leads to what it controls.
        let includes_deleting = check == Check::Owner;
        let selection = Selection { includes_deleting, ..Selection::new(query.selector(namespace), check) };
        let handle = self.select(source, selection);
        if self.member_selectors.insert((query.tree, handle)) {
            self.place(handle, &query.position, false);
        }
        handle
    }

    /// The objects of an input for which its question holds. `None` until it has been read.
    pub(super) fn answered_yes(&self, handle: Handle) -> Option<Vec<Key>> {
        self.state(handle).filter(|state| state.is_known)?;
        Some(self.records(handle).filter(|(_, it)| it.is_ready()).map(|(key, _)| key.clone()).collect())
    }

    pub(super) fn note_refusal(&mut self, unread: &Unread) {
        if let Unread::Refused(resource) = unread {
            self.notice(Notice::MembersNotRead(resource.to_string()));
        }
    }
}
