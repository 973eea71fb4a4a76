//! Remembers the members of objects that are to be deleted, since a parent is often gone before they are.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::sync::Arc;

use readygate_health::{Inventory, Verdict};

use crate::object::Kind;
use crate::resolve::walk::{Handle, Walk};
use crate::source::{Key, ObjectSelector, Related};

/// By kind, namespace and selector, the inventory of each object that it has had.
pub(super) type SeenInventories = HashMap<(Arc<Kind>, Option<Arc<str>>, ObjectSelector), BTreeMap<Key, Inventory>>;

impl Walk<'_> {
    /// The inventories of a selection's objects, past and present. A parent counts as ready until its deletion begins.
    pub(super) fn inventories_seen(&mut self, handle: Handle) -> Vec<(Key, Arc<Related>)> {
        let Some(resolved) = self.out.sources.get(handle.source) else { return Vec::new() };
        let members = &resolved.members;
        let Some(state) = members.selection(handle.slot) else { return Vec::new() };
        let selection = (resolved.kind.clone(), resolved.key.namespace.clone(), state.selection.selector.clone());
        let mut seen = self.memory.deep.inventories.remove(&selection).unwrap_or_default();
        let mut staying = HashSet::new();
        for (key, record) in members.records(handle.slot) {
            match record.observation.related.as_deref() {
                Some(Related::Inventory { inventory, is_parent_ready: true }) => {
                    staying.insert(key);
                    seen.insert(key.clone(), inventory.clone());
                }
                // While it is being deleted, a parent may stop listing members that are still there.
                Some(Related::Inventory { inventory, .. }) => {
                    let earlier = seen.insert(key.clone(), inventory.clone()).unwrap_or_default();
                    let listed: HashSet<_> = inventory.members.iter().collect();
                    let dropped = earlier.members.into_iter().filter(|member| !listed.contains(member));
                    seen.entry(key.clone()).or_default().members.extend(dropped);
                }
                _ if record.judgement().verdict != Verdict::Terminating => drop(seen.remove(key)),
                _ => {}
            }
        }
        let related = seen.iter().map(|(key, inventory)| {
            let (inventory, is_parent_ready) = (inventory.clone(), staying.contains(key));
            (key.clone(), Arc::new(Related::Inventory { inventory, is_parent_ready }))
        });
        let related = related.collect();
        if !seen.is_empty() {
            self.memory.deep.inventories.insert(selection, seen);
        }
        related
    }
}
