//! Why a target or a member has no selection.

use std::sync::Arc;

use readygate_api::Reason;
use readygate_health::{Judgement, Verdict};
use tokio::time::Instant;

use crate::placeholder::{ReadError, SYNCING, placeholder};

#[derive(Clone)]
pub(crate) struct Obstacle {
    /// What is shown in place of its objects.
    pub judgement: Arc<Judgement>,
    pub reason: UnresolvedReason,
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

impl Obstacle {
    pub fn unanswered(since: Instant) -> Self {
        Self { judgement: SYNCING.clone(), reason: UnresolvedReason::Unread(since, None) }
    }

    pub fn failed(since: Instant, error: ReadError) -> Self {
        Self { judgement: error.judgement.clone(), reason: UnresolvedReason::Unread(since, Some(error)) }
    }

    pub fn refused(reason: Reason, message: &str) -> Self {
        Self { judgement: placeholder(Verdict::Unknown, reason, message), reason: UnresolvedReason::Refused }
    }

    pub fn invalid(reason: Reason, message: &str) -> Self {
        Self { judgement: placeholder(Verdict::Failed, reason, message), reason: UnresolvedReason::Invalid }
    }

    pub fn is_unanswered(&self) -> bool {
        matches!(self.reason, UnresolvedReason::Unread(_, None))
    }
}
