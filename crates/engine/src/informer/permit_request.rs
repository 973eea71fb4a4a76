//! An informer's place in the queue for list permits.

use std::time::Duration;

use futures::FutureExt;
use futures::future::BoxFuture;
use tokio::time::sleep;

use crate::client::{ListLimiter, ListPermit};

pub(super) struct PermitRequest {
    turn: BoxFuture<'static, Option<ListPermit>>,
    takes_permit: bool,
}

impl PermitRequest {
    pub fn new(lists: &ListLimiter) -> Self {
        Self { turn: lists.clone().acquire().map(Some).boxed(), takes_permit: true }
    }

    /// For an informer whose turn has come, but which is not to read yet.
    pub fn delayed(permit: Option<ListPermit>, delay: Duration) -> Self {
        Self { takes_permit: permit.is_some(), turn: sleep(delay).map(|()| permit).boxed() }
    }

    /// Keeps the place, and passes the permit on. A semaphore hands it over even to a future that nobody polls.
    pub fn without_permit(self) -> Self {
        if !self.takes_permit {
            return self;
        }
        Self { turn: tokio::spawn(self.turn.map(drop)).map(|_| None).boxed(), takes_permit: false }
    }

    /// Cancel-safe. With no permit, each read has to take its own.
    pub async fn turn(&mut self) -> Option<ListPermit> {
        (&mut self.turn).await
    }
}

#[cfg(test)]
mod tests {
    use futures::poll;

    use super::*;

    #[tokio::test(start_paused = true)]
    async fn a_request_without_its_permit_holds_nobody_up_while_it_is_not_polled() {
        let lists = ListLimiter::new(1);
        let first = lists.clone().acquire().await;
        let mut request = PermitRequest::new(&lists);
        assert!(poll!(std::pin::pin!(request.turn())).is_pending());
        let mut request = request.without_permit();
        drop(first);
        let next = tokio::time::timeout(Duration::from_secs(60), lists.acquire()).await;
        assert!(next.is_ok());
        assert!(request.turn().await.is_none());
    }
}
