//! What a plan comes to at one moment: the selections that count for each target, and what stands in the way.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::sync::Arc;

use readygate_health::Judgement;
use tokio::time::Instant;

use crate::object::{Kind, ObjectId, ObjectState, Via};
use crate::placeholder::ReadError;
use crate::provider::Lookup;
use crate::snapshot::{InnerGate, Misuse, Notice};
use crate::source::{Slot, Source, SourceKey};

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
    pub key: SourceKey,
    pub kind: Arc<Kind>,
    pub source: Source,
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
    pub judgement: Arc<Judgement>,
    pub reason: UnresolvedReason,
    /// It stands for one object, which counts as expected.
    pub is_object: bool,
}

#[derive(Clone)]
pub(crate) enum UnresolvedReason {
    /// No answer since then, or only this error.
    Unread(Instant, Option<ReadError>),
    KindMissing,
    /// Its kind is not served, which the target allows.
    KindMissingPasses,
    /// It may not be read, or it is past a limit.
    Refused,
    /// A URL that waits for the other targets.
    NotDue,
    Invalid,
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
