//! Jobs beneath a deep target: those at work in a Namespace, and those that their TTL has removed.

use std::time::Duration;

use k8s_openapi::api::core::v1::Event;
use readygate_health::{Question, Verdict};

use crate::access::Read;
use crate::provider::Lookup;
use crate::resolve::lookups::Refresh;
use crate::resolve::obstacle::Obstacle;
use crate::resolve::query::{Choice, Query};
use crate::resolve::walk::{Handle, Walk};
use crate::resource::Resource;
use crate::source::{Check, FinishedJob, JobMemory, Key, Supply, key_of, split_key};

const EVENTS_RECHECK: Duration = Duration::from_secs(60);

impl Walk<'_> {
    /// A Job that ended before anyone looked says nothing about its Namespace now.
    pub(super) fn resolve_running_jobs(&mut self, all: &Query<'_>) {
        let input = match self.select_input(all, Supply::Watch, Check::Input(Question::IsRunning)) {
            Ok(input) => input,
            Err(unread) => return self.note_refusal(&unread),
        };
        let mut jobs = self.answered_yes(input).unwrap_or_default();
        // A wait fails with a Job that it saw running. A gate would stay shut until someone deleted that Job.
        if self.plan.gate.is_none() {
            self.memory.deep.running_jobs.extend(jobs);
            let is_here = |key: &&Key| split_key(key).0 == all.namespace();
            jobs = self.memory.deep.running_jobs.iter().filter(is_here).cloned().collect();
        }
        for key in &jobs {
            self.resolve(&Query { choice: Choice::Name { name: split_key(key).1, is_required: false }, ..all.clone() });
        }
    }

    /// For a Job that a ready parent has applied, and that nobody saw end. Its Events outlive it by an hour.
    pub(super) fn recall_job(&mut self, handle: Handle, query: &Query<'_>) {
        let state = self.state(handle);
        let is_gone = state.is_some_and(|it| it.is_known && it.counts.matched == 0 && it.selection.job.is_some());
        let Some(name) = query.name().filter(|_| is_gone) else { return };
        let key = key_of(query.namespace(), name);
        match self.completed_job(&key) {
            Ok(Some(uid)) => {
                // The next walk selects the Job with this memory, and reads it again.
                let memory = JobMemory::of(FinishedJob::removed(uid, Verdict::Ready));
                self.recalled_jobs.push((self.job_place(query.position.target, &key), memory));
            }
            Err(obstacle) => self.add_unresolved(&query.position, self.id(handle, &key), obstacle),
            Ok(None) => {}
        }
    }

    /// The UID of the last Job of this name, if it completed.
    fn completed_job(&mut self, key: &Key) -> Result<Option<String>, Obstacle> {
        let (resource, namespace) = (Resource::of::<Event>(true), split_key(key).0);
        if !self.may_list(Read::list(&resource, namespace))? {
            return Ok(None);
        }
        self.memory.lookups.ask(Lookup::CompletedJob(key.clone()), Refresh::Every(EVENTS_RECHECK))
    }
}
