//! An evaluation's end of one source's task.

use std::sync::Arc;

use futures::channel::mpsc::{UnboundedSender, unbounded};
use futures::channel::oneshot;
use futures::future::BoxFuture;
use tokio_util::task::AbortOnDropHandle;

use super::{Confirmation, Extent, Request, Requests, Selections, Updates};

/// Numbers a source within its evaluation. No number is used twice.
pub(crate) type SourceId = u64;

/// The task ends when this is dropped.
pub(crate) struct SourceTask {
    requests: UnboundedSender<Request>,
    _running: AbortOnDropHandle<()>,
}

impl SourceTask {
    pub fn start(updates: Updates, run: impl FnOnce(Requests, Updates) -> BoxFuture<'static, ()>) -> Arc<Self> {
        let (requests, received) = unbounded();
        Arc::new(Self { requests, _running: AbortOnDropHandle::new(tokio::spawn(run(received, updates))) })
    }

    pub fn select(&self, selections: Selections) {
        let _ = self.requests.unbounded_send(Request::Select(selections));
    }

    pub async fn confirm(&self, extent: Extent) -> Confirmation {
        loop {
            let (reply, answer) = oneshot::channel();
            if self.requests.unbounded_send(Request::Confirm(extent, reply)).is_err() {
                // A task that has panicked confirms nothing, and soon shows as stale.
                return std::future::pending().await;
            }
            if let Ok(confirmation) = answer.await {
                return confirmation;
            }
        }
    }
}
