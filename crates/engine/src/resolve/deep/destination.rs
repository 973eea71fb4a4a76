//! Finds the cluster that a parent's members are in: one that the user has named, or the parent's own under another name.

use std::collections::HashSet;
use std::sync::Arc;

use kube_core::{Expression, Selector};
use readygate_health::{Destination, Member, MemberChoice, Question, Role};

use super::Family;
use super::optional::Unread;
use crate::plan::KindRef;
use crate::provider::ClusterName;
use crate::resolve::query::{Choice, Query};
use crate::resolve::walk::Walk;
use crate::source::{Check, ObjectSelector, Supply};

/// How many members are looked for. One that is found settles it, and the others allow for some that are missing.
const MAX_SAMPLES: usize = 4;

impl Walk<'_> {
    /// `None` unless the user has said which cluster that is.
    pub(super) fn cluster_of(&mut self, destination: &Destination) -> ClusterName {
        let mut clusters = self.inputs.provider.other_clusters().iter();
        let (cluster, name) = clusters.find_map(|cluster| {
            let name = destination.names.iter().find(|name| cluster.destinations.contains(name))?;
            Some((cluster, name))
        })?;
        self.out.destinations.insert(name.clone(), true);
        // Its own HealthRules judge its objects, and are first read now.
        let name = Some(cluster.name.clone());
        self.memory.other_rules.entry(name.clone()).or_insert_with(|| cluster.provider.rules());
        name
    }

    /// Members that are known to be elsewhere are counted.
    pub(super) fn is_here(&mut self, family: &Family<'_>, destination: &Destination) -> bool {
        let question = destination.proof.as_ref();
        // The proof must outlast the members that gave it, or deleting them would hide that they are missing.
        let proved = (family.id.clone(), destination.clone());
        let is_here = match question {
            _ if self.memory.deep.local_destinations.contains(&proved) => Some(true),
            Some(question) => self.look_for_samples(family, destination, question),
            None => Some(false),
        };
        match is_here {
            Some(true) => drop(self.deep.local_destinations.insert(proved)),
            Some(false) => {
                let members = family.inventory.members.iter().filter(|member| member.role != Role::Hook);
                self.out.destinations.extend(destination.names.first().map(|name| (name.clone(), false)));
                self.out.elsewhere = self.out.elsewhere.saturating_add(members.count().try_into().unwrap_or(u32::MAX));
            }
            None => {}
        }
        is_here == Some(true)
    }

    /// `None` while that cannot be told.
    fn look_for_samples(
        &mut self,
        family: &Family<'_>,
        destination: &Destination,
        question: &Question,
    ) -> Option<bool> {
        // Argo CD does not mark CRDs, and the annotations of a Secret are never read.
        let can_show_it = |member: &&Member| {
            !matches!(question, Question::IsTrackedBy { .. })
                || !matches!(&*member.kind, "CustomResourceDefinition" | "Secret")
        };
        let members = || family.inventory.members.iter().filter(can_show_it);
        // Whoever waits is most likely to have rights to kinds that have readiness. A hook may be all that exists yet.
        let hooks = members().filter(|member| member.role == Role::Hook).take(1);
        let likely = members().filter(|member| member.role != Role::Hook && !self.has_no_readiness(member));
        let others = members().filter(|member| self.has_no_readiness(member));
        let candidates: Vec<_> = hooks.chain(likely).chain(others).collect();

        let (mut answer, mut samples, mut refused) = (Some(false), 0, HashSet::new());
        for member in candidates {
            if samples == MAX_SAMPLES {
                break;
            }
            let read = (&member.api_version, &member.kind, &member.namespace);
            if refused.contains(&read) {
                continue;
            }
            let found = self.look_for(family, member, question);
            // A member that is not read says nothing.
            match found {
                Err(Unread::Refused(_)) => drop(refused.insert(read)),
                Err(Unread::LeftOut) => {}
                _ => samples += 1,
            }
            match found {
                Ok(Some(true)) => return Some(true),
                Ok(None) | Err(Unread::Pending) => answer = None,
                // With no name for the destination, nothing else suggests that it is another cluster.
                Err(refusal @ Unread::Refused(_)) if destination.names.is_empty() => {
                    self.note_refusal(&refusal);
                    answer = None;
                }
                Err(Unread::LeftOut) if destination.names.is_empty() => answer = None,
                Ok(Some(false)) | Err(_) => {}
            }
        }
        answer
    }

    fn look_for(&mut self, family: &Family<'_>, member: &Member, question: &Question) -> Result<Option<bool>, Unread> {
        let MemberChoice::Name(name) = &member.choice else { return Ok(Some(false)) };
        let (kind, secret) = (KindRef::exact(&member.api_version, &member.kind), KindRef::exact("v1", "Secret"));
        let mut query = self.member_query(family, member, &kind, Choice::Name { name, is_required: false });
        if kind.shown() == ("helm.sh/v1", "Release") {
            let labels = [("owner", "helm"), ("name", name.as_str())];
            let labels: Selector =
                labels.into_iter().map(|(key, value)| Expression::Equal(key.into(), value.into())).collect();
            let choice = Choice::Other(ObjectSelector::labels(Arc::new(labels)));
            // As if its records were beneath the release, which gives them the rights that a release takes.
            query.position.via = query.position.via.then(super::id_of(member));
            query = Query { kind: &secret, choice, is_metadata_enough: true, ..query };
        }
        let input = self.select_input(&query, Supply::MetadataWatch, Check::Input(question.clone()))?;
        Ok(self.answered_yes(input).map(|found| !found.is_empty()))
    }
}
