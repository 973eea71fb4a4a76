//! What a plan comes to at one moment: the selections that count for each target, and what stands in the way.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::sync::Arc;

use readygate_health::Judgement;

use super::obstacle::Obstacle;
use crate::members::{Members, SelectionState};
use crate::object::{Kind, ObjectId, ObjectState, Via};
use crate::provider::Lookup;
use crate::snapshot::{InnerGate, Misuse, Notice};
use crate::source::{Key, Slot, SourceId, SourceKey, SourceTask};

#[derive(Default)]
pub(crate) struct Resolution {
    /// Sorted by their ids.
    pub sources: Vec<ResolvedSource>,
    pub unresolved: Vec<Unresolved>,
    /// As the budget counts it, without the records. Past the budget, the walk has stopped short.
    pub size: usize,
    /// Members with no readiness that are not read. Their ready parent is taken as proof.
    pub not_read: Vec<ObjectState>,
    /// The Services that were found to have a ready endpoint.
    pub serving: HashSet<ObjectId>,
    /// Members in other clusters.
    pub elsewhere: u32,
    /// What parents call other clusters, and whether members were followed there.
    pub destinations: BTreeMap<String, bool>,
    /// The parents that report too early and whose members may not be read, each with the resource that was refused.
    pub unread_members: HashMap<ObjectId, String>,
    /// Advice to add to an object's message while it blocks.
    pub hints: HashMap<ObjectId, String>,
    pub gates: Vec<Arc<InnerGate>>,
    pub notices: Vec<Notice>,
    pub misuse: Option<Misuse>,
    /// A misuse that a member which is still to come could disprove.
    pub misuse_once_ready: Option<Misuse>,
    /// The kinds that pass because they are not served. An opening asks about them again.
    pub missing_kinds: Vec<Lookup>,
}

pub(crate) struct ResolvedSource {
    pub id: SourceId,
    pub key: SourceKey,
    pub kind: Arc<Kind>,
    /// `None` for a derived source, which is as fresh as its inputs. Those are confirmed in their own right.
    pub task: Option<Arc<SourceTask>>,
    pub members: Members,
    pub placements: Vec<Placement>,
}

/// What one selection counts for.
pub(crate) struct Placement {
    pub slot: Slot,
    pub position: Position,
    /// It names an object that must exist.
    pub is_required: bool,
}

/// Where something stands in a target's tree.
#[derive(Clone, Default)]
pub(crate) struct Position {
    pub target: usize,
    /// Empty for the target's own objects.
    pub via: Via,
    /// A parent is still applying, so a failure here does not count yet.
    pub is_provisional: bool,
    /// It is read only where rights allow.
    pub is_optional: bool,
    /// In a teardown: its parent is not being deleted yet, so it is followed but not counted.
    pub is_hidden: bool,
    /// Under `minReady`: which of the target's own objects it is beneath.
    pub root: Option<u32>,
}

/// A part of a target that has no selection.
pub(crate) struct Unresolved {
    pub position: Position,
    pub id: ObjectId,
    pub obstacle: Obstacle,
    /// It stands for one object, which counts as expected.
    pub is_object: bool,
}

impl ResolvedSource {
    pub fn object_id(&self, key: &Key) -> ObjectId {
        ObjectId::at(self.kind.clone(), key.clone())
    }

    /// The placed selections that have been read and count towards a target.
    pub fn counted(&self) -> impl Iterator<Item = (&Position, &SelectionState)> {
        let placed = self.placements.iter().filter_map(|it| Some((&it.position, self.members.selection(it.slot)?)));
        placed.filter(|(_, state)| state.is_known && !state.selection.check.is_input())
    }
}

impl Position {
    pub fn of_target(target: usize) -> Self {
        Self { target, ..Self::default() }
    }

    pub fn object(&self, id: ObjectId, judgement: Arc<Judgement>) -> ObjectState {
        let object = ObjectState::new(self.target, id, judgement);
        ObjectState { via: self.via.clone(), is_provisional: self.is_provisional, root: self.root, ..object }
    }
}
