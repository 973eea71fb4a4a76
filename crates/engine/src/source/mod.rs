//! The boundary between an evaluation and whatever supplies its objects.
//!
//! A source is a task. It is sent `Request`s, and sends `Update`s back. The evaluation owns what it is sent, so no
//! lock crosses the boundary and data flows one way.

mod doubts;
mod handle;
mod meta;
mod observation;
mod observe;
mod selection;

use std::collections::BTreeMap;
use std::sync::Arc;

use futures::channel::mpsc::{UnboundedReceiver, UnboundedSender};
use futures::channel::oneshot;
use tokio::time::Instant;

pub use self::doubts::Doubts;
pub(crate) use self::handle::{SourceId, SourceTask};
pub use self::meta::{Key, Meta, key_of, order_of, split_key};
pub use self::observation::{GateClaim, JobIdentity, Observation, Related};
pub use self::observe::{observe, observe_metadata};
pub(crate) use self::selection::FinishedJob;
pub use self::selection::{Check, JobMemory, ObjectSelector, Selection, Slot, Teardown};
use crate::placeholder::ReadError;
use crate::resource::Resource;

/// Which source an evaluation needs.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct SourceKey {
    pub resource: Arc<Resource>,
    /// `None` for all namespaces, or for a cluster-scoped kind.
    pub namespace: Option<Arc<str>>,
    pub supply: Supply,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Supply {
    /// A watch of the whole namespace.
    Watch,
    /// A watch of one selector, narrowed on the server.
    NarrowWatch(ObjectSelector),
    /// A watch of metadata alone, for objects that only have to exist and for Helm's records.
    MetadataWatch,
    /// A narrow watch for what a shared one cannot give.
    OwnWatch {
        selector: ObjectSelector,
        fields: Option<Arc<str>>,
        /// A Secret is otherwise read without its data.
        is_whole: bool,
    },
    DryRun,
    /// The engine polls the URL of the target with this index.
    Url(usize),
    /// The resolver makes its objects from those of other sources, so it has no task.
    Derived,
}

pub type Selections = Arc<BTreeMap<Slot, Arc<Selection>>>;
pub type Requests = UnboundedReceiver<Request>;

pub enum Request {
    /// All the selections that are wanted from now on. Each new one is answered by a `Reset` or an `Error`.
    Select(Selections),
    /// Read from storage, to prove that the updates reach past this moment. Reply only after sending those updates.
    Confirm(Extent, oneshot::Sender<Confirmation>),
}

/// How much a confirmation must read.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Extent {
    /// Every member: the source has to agree with others on one moment, or a timer has run.
    AllMembers,
    /// It is the only source, so its own history shows a moment at which all were ready.
    Sample,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Confirmation {
    Confirmed,
    /// Storage had something else, which the updates have now shown.
    Changed,
}

pub enum Update {
    Reset(Box<Reset>),
    Apply {
        slot: Slot,
        key: Key,
        observation: Observation,
    },
    /// The object is gone, or the selection no longer picks it.
    Delete {
        slot: Slot,
        key: Key,
    },
    /// The updates so far hold every change until this moment.
    Fresh(Instant),
    /// Why no `Fresh` is coming. Nothing has been missed.
    Delayed(ReadError),
    /// Changes since then may have been missed. No selection can be relied on until its next `Reset`.
    Stale {
        since: Instant,
        error: Option<ReadError>,
    },
    /// These selections could not be read. They cannot be relied on until their next `Reset`.
    Error {
        slots: Vec<Slot>,
        error: ReadError,
    },
    /// The kind may have been removed or made again, so discovery should be asked.
    KindInDoubt,
}

/// What a read found. The selections have these objects and no others.
pub struct Reset {
    pub slots: Vec<Slot>,
    pub objects: Vec<(Slot, Key, Observation)>,
    /// Objects that stay as they are, since an `Apply` was newer than the read.
    pub unchanged: Vec<(Slot, Key)>,
    /// When the read was sent.
    pub sent: Instant,
    /// No watch runs beside it, so it is expected to bring changes.
    pub is_poll: bool,
}

impl Reset {
    pub fn new(sent: Instant, is_poll: bool) -> Self {
        Self { slots: Vec::new(), objects: Vec::new(), unchanged: Vec::new(), sent, is_poll }
    }
}

/// A source's end of its evaluation's queue.
#[derive(Clone)]
pub struct Updates {
    pub(crate) source: SourceId,
    pub(crate) sender: UnboundedSender<(SourceId, Update)>,
}

impl Updates {
    /// An evaluation that has ended needs no updates.
    pub fn send(&self, update: Update) {
        let _ = self.sender.unbounded_send((self.source, update));
    }

    /// For a source with no watch: these are all the objects of one selection, by a read that was sent at `sent`.
    pub fn send_poll(&self, slot: Slot, objects: Vec<(Key, Observation)>, sent: Instant) {
        self.send(Update::poll(slot, objects, sent));
    }
}

impl Update {
    pub(crate) fn poll(slot: Slot, objects: Vec<(Key, Observation)>, sent: Instant) -> Self {
        let objects = objects.into_iter().map(|(key, observation)| (slot, key, observation)).collect();
        Self::Reset(Box::new(Reset { slots: vec![slot], objects, ..Reset::new(sent, true) }))
    }
}
