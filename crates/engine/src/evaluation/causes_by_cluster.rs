//! One search for causes in each cluster, so that a slow cluster delays only its own.

use futures::FutureExt;
use futures::future::{join_all, select_all};
use readygate_health::Verdict;

use super::causes::{Causes, may_have_cause};
use crate::object::ObjectState;
use crate::resolve::Inputs;

/// Empty until a blocker could have a cause, which in most gates none ever has.
#[derive(Default)]
pub(super) struct CausesByCluster(Vec<Causes>);

impl CausesByCluster {
    /// The first `limit` blockers in each cluster that could have a cause are searched from now on.
    pub fn diagnose(&mut self, blockers: &[ObjectState], limit: usize, inputs: &Inputs) {
        if self.0.is_empty() && blockers.iter().any(may_have_cause) {
            let others = inputs.provider.other_clusters().iter().map(|other| Some(other.name.clone()));
            self.0 = [None].into_iter().chain(others).map(|cluster| Causes::new(cluster, inputs)).collect();
        }
        self.0.iter_mut().for_each(|causes| causes.diagnose(blockers, limit));
    }

    pub fn is_pending(&self, at_least: Verdict) -> bool {
        self.0.iter().any(|causes| causes.is_pending(at_least))
    }

    /// Returns when any search has ended. Cancel-safe.
    pub async fn refresh(&mut self) {
        if self.0.is_empty() {
            return std::future::pending().await;
        }
        select_all(self.0.iter_mut().map(|causes| causes.refresh().boxed())).await;
    }

    pub async fn search_for_the_last_time(&mut self) {
        join_all(self.0.iter_mut().map(Causes::search_for_the_last_time)).await;
    }

    pub fn lacks_pods(&self, object: &ObjectState) -> bool {
        self.0.iter().any(|causes| causes.lacks_pods(object))
    }

    pub fn explain(&self, object: &mut ObjectState) {
        self.0.iter().for_each(|causes| causes.explain(object));
    }
}
