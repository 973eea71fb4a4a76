//! A gate's place in the queue for a write permit.
//!
//! It waits outside `reconcile`, since kube's controller polls every running reconcile whenever one of them wakes.

use futures::FutureExt;
use kube::runtime::reflector::ObjectRef;
use tokio::sync::oneshot;
use tokio_util::task::AbortOnDropHandle;

use super::evaluation::Evaluator;
use crate::name::NamespacedName;
use crate::write_limiter::WritePermit;

/// Dropping it gives up the place.
#[derive(Default)]
pub struct WriteQueue(Option<Place>);

struct Place {
    is_low_priority: bool,
    permit: oneshot::Receiver<WritePermit>,
    _waiting: AbortOnDropHandle<()>,
}

impl WriteQueue {
    /// None if the gate has to wait. It is reconciled again when its turn has come.
    pub fn permit(
        &mut self,
        gate: &NamespacedName,
        is_low_priority: bool,
        evaluator: &Evaluator,
    ) -> Option<WritePermit> {
        if let Some(place) = self.0.as_mut().filter(|place| place.is_low_priority == is_low_priority) {
            return place.permit.try_recv().ok().inspect(|_| self.0 = None);
        }
        self.0 = None;
        let limiter = &evaluator.operator.write_limiter;
        let mut acquire = match is_low_priority {
            true => limiter.acquire_low_priority(&gate.namespace).boxed(),
            false => limiter.acquire(&gate.namespace).boxed(),
        };
        if let Some(permit) = (&mut acquire).now_or_never() {
            return Some(permit);
        }
        let ((sender, permit), triggers) = (oneshot::channel(), evaluator.triggers.clone());
        let gate = ObjectRef::new(&gate.name).within(&gate.namespace);
        let waiting = tokio::spawn(async move {
            sender.send(acquire.await).ok();
            triggers.unbounded_send(gate).ok();
        });
        self.0 = Some(Place { is_low_priority, permit, _waiting: AbortOnDropHandle::new(waiting) });
        None
    }

    pub fn is_waiting(&self) -> bool {
        self.0.is_some()
    }
}
