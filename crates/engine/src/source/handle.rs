//! An evaluation's end of one source: its task, and the members that its updates have brought.

use std::sync::Arc;

use futures::channel::mpsc::{UnboundedSender, unbounded};
use futures::channel::oneshot;
use futures::future::BoxFuture;
use tokio_util::task::AbortOnDropHandle;

use super::{Confirmation, Extent, Request, Requests, Update, Updates};
use crate::members::Members;

/// Numbers a source within its evaluation. No number is used twice.
pub(crate) type SourceId = u64;

pub(crate) struct Source {
    pub id: SourceId,
    members: Members,
    /// `None` for a derived source.
    task: Option<Arc<Task>>,
}

struct Task {
    requests: UnboundedSender<Request>,
    _running: AbortOnDropHandle<()>,
}

impl Source {
    pub fn start(
        id: SourceId,
        sender: UnboundedSender<(SourceId, Update)>,
        run: impl FnOnce(Requests, Updates) -> BoxFuture<'static, ()>,
    ) -> Self {
        let (requests, received) = unbounded();
        let running = AbortOnDropHandle::new(tokio::spawn(run(received, Updates { source: id, sender })));
        Self { id, members: Members::new(), task: Some(Arc::new(Task { requests, _running: running })) }
    }

    /// It is as fresh as its inputs, which are confirmed in their own right.
    pub fn derived(id: SourceId) -> Self {
        Self { id, members: Members::default(), task: None }
    }

    pub fn members(&self) -> &Members {
        &self.members
    }

    pub fn members_mut(&mut self) -> &mut Members {
        &mut self.members
    }

    /// Tells the task which selections are wanted, if they have changed.
    pub fn send_selections(&mut self) {
        if let (Some(selections), Some(task)) = (self.members.take_changed_selections(), &self.task) {
            let _ = task.requests.unbounded_send(Request::Select(selections));
        }
    }

    /// The function that it returns asks for one confirmation. It keeps the task alive.
    pub fn confirmer(&self, extent: Extent) -> impl Fn() -> BoxFuture<'static, Confirmation> + Send + use<> {
        let task = self.task.clone();
        move || Box::pin(confirm(task.clone(), extent))
    }
}

async fn confirm(task: Option<Arc<Task>>, extent: Extent) -> Confirmation {
    let Some(task) = task else { return Confirmation::Confirmed };
    loop {
        let (reply, answer) = oneshot::channel();
        if task.requests.unbounded_send(Request::Confirm(extent, reply)).is_err() {
            // A task that has panicked confirms nothing, and soon shows as stale.
            return std::future::pending().await;
        }
        if let Ok(confirmation) = answer.await {
            return confirmation;
        }
    }
}
