//! Holds one gate, and the gates of one namespace together, to their budgets. Memory is shared by all tenants.

use std::time::Duration;

use readygate_api::Reason;
use tokio::time::Instant;

use super::Resolver;
use super::obstacle::Obstacle;
use super::resolution::{Position, Resolution, Unresolved};
use crate::budget::ReadAllowance;
use crate::object::ObjectId;
use crate::plan::KindRef;

/// A gate past its budget reads nothing for this long, and then tries again.
const RETRY: Duration = Duration::from_secs(60);

impl Resolver {
    /// If the gate is past a budget, it lets go of all its objects and is Unknown. Returns whether it has.
    pub(super) fn enforce_budget(&mut self) -> bool {
        let (Some(budget), Some(registered)) = (self.inputs.settings.budget, &mut self.inputs.registered) else {
            return false;
        };
        let records: usize = self.resolution.sources.iter().map(|resolved| resolved.members.size).sum();
        let size = self.resolution.size + records;
        let message = if size > budget.gate || self.inputs.allowance.as_ref().is_some_and(ReadAllowance::is_exceeded) {
            format!(
                "its targets come to too many objects, which would take more than {} MiB; narrow them, or split the gate",
                budget.gate >> 20
            )
        } else if registered.set_size(size).is_some_and(|total| total > budget.namespace) {
            format!(
                "with it, the gates of this namespace would take more than {} MiB; narrow their targets",
                budget.namespace >> 20
            )
        } else {
            return false;
        };
        self.stop();
        let obstacle = Obstacle::refused(Reason::TooManyMembers, &message);
        let unresolved = self.inputs.plan.targets.iter().enumerate().map(|(index, target)| {
            let (api_version, kind) = target.kinds.first().map(KindRef::shown).unwrap_or_default();
            let id = ObjectId::new(api_version, kind, None, target.objects.name());
            Unresolved { position: Position::of_target(index), id, obstacle: obstacle.clone(), is_object: false }
        });
        self.resolution = Resolution { unresolved: unresolved.collect(), ..Resolution::default() };
        self.inputs.allowance = Some(ReadAllowance::new(budget));
        self.paused_until = Some(Instant::now() + RETRY);
        true
    }
}
