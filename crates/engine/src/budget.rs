//! How much memory a gate may take. Sizes are estimates, in bytes, for the engine and its sources together.

use std::sync::Arc;

use tokio::sync::{OwnedSemaphorePermit, Semaphore};

use crate::provider::Same;
use crate::source::{Observation, Related};

/// A record, without its message and its inventory. It allows for the copy that a second read holds.
pub(crate) const RECORD_BYTES: usize = 600;
const MEMBER_BYTES: usize = 300;
/// A target or a member of a served kind, in one namespace.
pub(crate) const QUERY_BYTES: usize = 1_000;
pub(crate) const SOURCE_BYTES: usize = 6_000;

#[derive(Clone, Copy)]
pub struct Budget {
    pub gate: usize,
    /// For all the gates of one namespace together.
    pub namespace: usize,
}

/// Bounds what a gate's reads collect before its evaluation has seen any of it.
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct ReadAllowance(Same<Semaphore>);

impl ReadAllowance {
    pub(crate) fn new(budget: Budget) -> Self {
        Self(Arc::new(Semaphore::new(budget.gate)).into())
    }

    /// `None` if there is no room. Reads then leave the gate's objects out, and the evaluation gives up before it uses
    /// what was read.
    pub fn reserve(&self, observation: &Observation) -> Option<OwnedSemaphorePermit> {
        let bytes = observation.size().try_into().unwrap_or(u32::MAX);
        self.0.0.clone().try_acquire_many_owned(bytes).inspect_err(|_| self.0.close()).ok()
    }

    pub fn is_exceeded(&self) -> bool {
        self.0.is_closed()
    }
}

impl Observation {
    pub(crate) fn size(&self) -> usize {
        let members = match self.related.as_deref() {
            Some(Related::Inventory { inventory, .. }) => inventory.members.len(),
            _ => 0,
        };
        RECORD_BYTES + self.judgement.message.len() + members * MEMBER_BYTES
    }
}
