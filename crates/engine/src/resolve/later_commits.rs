//! `--or-later`: asks whether the commits that objects are at descend from the wanted one.
//!
//! An object at another commit blocks. Once that commit is known to descend, it joins the options that objects are
//! judged by, so that they are read and judged again.

use std::collections::BTreeSet;
use std::sync::Arc;
use std::time::Duration;

use readygate_api::Reason;
use readygate_health::{Options, Verdict};
use tokio::time::Instant;

use super::lookups::Refresh;
use super::obstacle::{Obstacle, UnresolvedReason};
use super::walk::Walk;
use crate::placeholder::placeholder;
use crate::plan::Descent;
use crate::provider::Lookup;

/// A commit that could not be fetched may have reached the remote since.
const ASK_AGAIN: Duration = Duration::from_secs(15);

#[derive(Default)]
pub(super) struct LaterCommits {
    accepted: Arc<BTreeSet<String>>,
    /// What the last walk asked about.
    asked: BTreeSet<String>,
}

impl Walk<'_> {
    pub(super) fn accept_later_commits(&mut self) {
        let Some(ancestry) = &self.plan.ancestry else { return };
        for commit in std::mem::take(&mut self.memory.later_commits.asked) {
            let lookup = Lookup::Descent(ancestry.clone(), commit.clone());
            if matches!(self.memory.lookups.ask(lookup, Refresh::Never), Ok(Descent::Later)) {
                Arc::make_mut(&mut self.memory.later_commits.accepted).insert(commit);
            }
        }
    }

    /// Only objects that can be held to a revision get new options, so that the others are not read again.
    pub(super) fn with_later_commits(&self, mut options: Arc<Options>, kind: &str) -> Arc<Options> {
        let accepted = &self.memory.later_commits.accepted;
        if !accepted.is_empty() && (options.revision.is_some() || options.binding.is_some() || kind == "ConfigMap") {
            Arc::make_mut(&mut options).later_commits = Some(accepted.clone());
        }
        options
    }

    pub(super) fn ask_about_other_commits(&mut self) {
        let Some(ancestry) = &self.plan.ancestry else { return };
        let mut found = Vec::new();
        for resolved in &self.out.sources {
            let members = &resolved.members;
            for placement in &resolved.placements {
                for (key, record) in members.unready(placement.slot) {
                    let id = resolved.object_id(key);
                    let commits = record.observation.judgement.other_commits.iter();
                    found.extend(commits.map(|commit| (placement.position.clone(), id.clone(), commit.clone())));
                }
            }
        }
        for (position, id, commit) in found {
            self.memory.later_commits.asked.insert(commit.clone());
            let lookup = Lookup::Descent(ancestry.clone(), commit);
            let reason = match self.memory.lookups.ask(lookup.clone(), Refresh::Never) {
                Ok(Descent::NotLater(why)) => {
                    self.out.hints.insert(id, why);
                    continue;
                }
                Ok(Descent::Unknown(why)) => {
                    self.memory.lookups.refresh(lookup, Refresh::Every(ASK_AGAIN));
                    self.out.hints.insert(id, why);
                    continue;
                }
                Ok(Descent::Later) => UnresolvedReason::Unread(Instant::now(), None),
                Err(obstacle) => obstacle.reason,
            };
            // A single look must not end before the answer, nor before the object has been judged by it.
            let judgement = placeholder(Verdict::Unknown, Reason::Syncing, "asking git about the commit that it is at");
            self.add_unresolved(&position, id, Obstacle { judgement, reason });
        }
    }
}
