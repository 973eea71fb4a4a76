//! One selection's counts, and whether they can be relied on.

use std::sync::Arc;

use tokio::time::Instant;

use crate::placeholder::ReadError;
use crate::source::{Selection, Slot};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Counts {
    pub matched: u32,
    pub ready: u32,
    pub failed: u32,
    pub failed_for_good: u32,
    /// More than a blip: failed, or never ready at this UID and generation. Spares are left out.
    pub intolerable: u32,
    /// Held to a revision by their rule.
    pub at_revision: u32,
}

impl Counts {
    pub fn unready(&self) -> u32 {
        self.matched - self.ready
    }
}

pub(crate) struct SelectionState {
    pub slot: Slot,
    pub selection: Arc<Selection>,
    pub counts: Counts,
    /// The worst counts since `Members::reset_worst`. They reveal a blip between two steps of the evaluation.
    pub fewest_ready: u32,
    pub most_unready: u32,
    /// The latest start of any doubt that its records have had. Once that is old, none of them is settling.
    pub latest_doubt: Option<Instant>,
    /// It has been read, so that an absence means something.
    pub is_known: bool,
    /// It has ever had a member.
    pub has_matched: bool,
    /// Since when it has been waiting for a read, and so may have missed changes.
    pub unsynced_since: Option<Instant>,
    pub error: Option<ReadError>,
    /// A read was refused, and none has succeeded since.
    pub is_refused: bool,
    /// Since when its failures count. `None` while all its parents are still applying.
    pub counted_since: Option<Instant>,
    /// When its last read was sent.
    pub(super) read_at: Instant,
    /// The resolver has asked for it since `Members::drop_unselected`.
    pub(super) is_selected: bool,
    /// The resolver has called `Members::count_failures` for it since then.
    pub(super) is_counted: bool,
}

impl SelectionState {
    pub(super) fn new(slot: Slot, selection: Arc<Selection>) -> Self {
        let now = Instant::now();
        Self {
            slot,
            selection,
            counts: Counts::default(),
            fewest_ready: 0,
            most_unready: 0,
            latest_doubt: None,
            is_known: false,
            has_matched: false,
            unsynced_since: Some(now),
            error: None,
            is_refused: false,
            counted_since: None,
            read_at: now,
            is_selected: true,
            is_counted: false,
        }
    }

    pub fn is_synced(&self) -> bool {
        self.unsynced_since.is_none()
    }

    pub(super) fn reset_worst(&mut self) {
        self.fewest_ready = self.counts.ready;
        self.most_unready = self.counts.unready();
    }

    pub(super) fn note_worst(&mut self) {
        self.fewest_ready = self.fewest_ready.min(self.counts.ready);
        self.most_unready = self.most_unready.max(self.counts.unready());
    }
}
