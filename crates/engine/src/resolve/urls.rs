//! Gives a URL a source while the stages before it are ready.

use std::sync::Arc;

use readygate_health::Verdict;

use super::Resolver;
use super::obstacle::{Obstacle, UnresolvedReason};
use super::resolution::{Position, Unresolved};
use super::walk::Walk;
use crate::machine::StageSummary;
use crate::object::ObjectId;
use crate::placeholder;
use crate::resource::Resource;
use crate::source::{Check, ObjectSelector, Selection, SourceKey, Supply, key_of};
use crate::url::{URL_KIND, UrlCheck};

impl Resolver {
    /// Returns whether the URLs have just become due. A read that is merely under way does not stop them.
    pub fn schedule_urls(&mut self, stages: &[StageSummary]) -> bool {
        let Some(before) = self.inputs.plan.url_stage().and_then(|stage| stages.get(..stage)) else { return false };
        let were_due = self.memory.are_urls_due;
        let are_due = before.iter().all(|stage| stage.is_ready() || (were_due && !stage.is_blocked));
        self.memory.are_urls_due = are_due;
        self.memory.changes.has_new_input |= are_due != were_due;
        are_due && !were_due
    }
}

impl Walk<'_> {
    pub(super) fn resolve_url(&mut self, target: usize, url: &dyn UrlCheck) {
        let (position, name) = (Position::of_target(target), url.name());
        if self.memory.are_urls_due {
            let resource = Resource::new("", URL_KIND, "urls", false);
            let selection = Selection::new(ObjectSelector::Name(key_of(None, &name)), Check::Url);
            let handle = self.select(SourceKey { resource, namespace: None, supply: Supply::Url(target) }, selection);
            self.place(handle, &position, true);
        } else {
            let message = "it is asked once the objects are ready";
            let judgement = Arc::new(placeholder::judgement(Verdict::Progressing, "NotAsked", message));
            let obstacle = Obstacle { judgement, reason: UnresolvedReason::NotDue };
            let id = ObjectId::new("", URL_KIND, None, Some(&name));
            self.out.unresolved.push(Unresolved { position, id, obstacle, is_object: true });
        }
    }
}
