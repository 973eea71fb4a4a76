//! Compares the status that a gate has with the one that it should have, and says what request comes next.
//!
//! It keeps neither, only their fingerprints. The engine has the status, and a thousand gates need no second copy.

use std::collections::VecDeque;

use readygate_api::{ReadinessGateStatus, State};

use crate::observed_gate::{Fingerprint, StoredStatus};

/// The watch echoes each of our writes, sometimes after we have made the next.
const OWN_VERSIONS: usize = 4;

/// A status as it is to be written, and the resourceVersion that it may replace.
pub struct StatusPatch {
    pub version: String,
    pub status: ReadinessGateStatus,
    pub fingerprint: Fingerprint,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum NextRequest {
    Nothing,
    Read,
    Write,
}

/// Wherever a method takes `evaluated`, that is the engine's latest status.
#[derive(Debug)]
pub struct StatusWriter {
    stored: StoredStatus,
    is_invalidated: bool,
    own_versions: VecDeque<String>,
    /// How the right status looks once it is stored. None until the engine's first status.
    desired: Option<Fingerprint>,
    desired_state: Option<State>,
    is_desired_transient: bool,
}

impl StatusWriter {
    pub fn new(stored: StoredStatus) -> Self {
        Self {
            stored,
            is_invalidated: false,
            own_versions: VecDeque::new(),
            desired: None,
            desired_state: None,
            is_desired_transient: false,
        }
    }

    pub fn next_request(&self) -> NextRequest {
        match self.desired {
            _ if self.is_invalidated => NextRequest::Read,
            Some(desired) if desired != self.stored.fingerprint => NextRequest::Write,
            _ => NextRequest::Nothing,
        }
    }

    pub fn set_desired(&mut self, evaluated: ReadinessGateStatus) {
        (self.desired_state, self.is_desired_transient) = (evaluated.state(), evaluated.is_transient());
        self.desired = Some(self.patch_for(evaluated).fingerprint);
    }

    pub fn stored_version(&self) -> &str {
        &self.stored.version
    }

    pub fn desired_state(&self) -> Option<State> {
        self.desired_state
    }

    /// Whether the write that is due would only say, of a gate that is shut already, that reads are under way.
    pub fn is_low_priority(&self) -> bool {
        self.next_request() == NextRequest::Write
            && self.is_desired_transient
            && matches!(self.stored.state, None | Some(State::Waiting))
    }

    pub fn patch_for(&self, mut evaluated: ReadinessGateStatus) -> StatusPatch {
        // The engine may have left a state and come back between two writes. To readers that is no transition.
        for condition in &mut evaluated.conditions {
            if let Some(time) = self.stored.transition_time(condition) {
                condition.last_transition_time = time.clone();
            }
        }
        StatusPatch {
            version: self.stored.version.clone(),
            fingerprint: Fingerprint::of(&evaluated),
            status: evaluated,
        }
    }

    /// From the watch, which may be behind our own requests. An unexpected status calls for a read.
    pub fn observe(&mut self, seen: StoredStatus) {
        if seen.version == self.stored.version || self.own_versions.contains(&seen.version) {
            return;
        }
        if seen.fingerprint == self.stored.fingerprint {
            self.stored = seen;
        } else {
            self.invalidate();
        }
    }

    /// After a failed request, we cannot know what is stored.
    pub fn invalidate(&mut self) {
        self.is_invalidated = true;
    }

    /// Returns whether the status was not what we took it to be.
    pub fn read(&mut self, stored: StoredStatus, evaluated: ReadinessGateStatus) -> bool {
        self.is_invalidated = false;
        let is_unexpected = std::mem::replace(&mut self.stored, stored).fingerprint != self.stored.fingerprint;
        if is_unexpected && self.desired.is_some() {
            self.set_desired(evaluated);
        }
        is_unexpected
    }

    pub fn wrote(&mut self, sent: Fingerprint, stored: StoredStatus, evaluated: ReadinessGateStatus) {
        self.own_versions.truncate(OWN_VERSIONS - 1);
        self.own_versions.push_front(stored.version.clone());
        self.stored = stored;
        self.set_desired(evaluated);
        // A CRD older than this operator prunes fields. Writing them again would change nothing.
        if self.desired == Some(sent) {
            self.desired = Some(self.stored.fingerprint);
        }
    }
}

#[cfg(test)]
mod tests {
    use jiff::Timestamp;
    use readygate_api::Reason;

    use super::*;

    fn status(summary: &str) -> ReadinessGateStatus {
        ReadinessGateStatus { summary: Some(summary.to_owned()), ..Default::default() }
    }

    fn at(version: &str, summary: &str) -> StoredStatus {
        StoredStatus::new(version, Some(&status(summary)))
    }

    fn wanting(summary: &str) -> StatusWriter {
        let mut writer = StatusWriter::new(at("1", "0/2"));
        writer.set_desired(status(summary));
        writer
    }

    fn write(writer: &mut StatusWriter, summary: &str, stored: StoredStatus) {
        writer.wrote(writer.patch_for(status(summary)).fingerprint, stored, status(summary));
    }

    #[test]
    fn nothing_is_written_before_the_engine_has_spoken_or_when_the_status_is_already_stored() {
        let mut silent = StatusWriter::new(at("1", "0/2"));
        silent.read(at("2", "1/2"), status("0/2"));
        assert_eq!(
            [silent, wanting("0/2"), wanting("1/2")].map(|it| it.next_request()),
            [NextRequest::Nothing, NextRequest::Nothing, NextRequest::Write]
        );
    }

    #[test]
    fn only_word_of_reads_under_way_can_wait_and_never_if_it_changes_the_state() {
        let in_state = |state, reason| {
            let mut status = ReadinessGateStatus::default();
            status.set_state(state, reason, "", 1, Timestamp::UNIX_EPOCH);
            status
        };
        let is_low_priority = |stored: Option<State>, state, reason| {
            let stored = stored.map(|state| in_state(state, Reason::TargetsNotReady));
            let mut writer = StatusWriter::new(StoredStatus::new("1", stored.as_ref()));
            writer.set_desired(in_state(state, reason));
            writer.is_low_priority()
        };
        assert!(is_low_priority(None, State::Waiting, Reason::Syncing));
        assert!(is_low_priority(Some(State::Waiting), State::Waiting, Reason::Confirming));
        assert!(
            !is_low_priority(None, State::Waiting, Reason::NotFound)
                && !is_low_priority(None, State::Blind, Reason::Syncing)
        );
        for stored in [State::Ready, State::Failed, State::Blind] {
            assert!(!is_low_priority(Some(stored), State::Waiting, Reason::Syncing), "{stored:?}");
        }
    }

    #[test]
    fn a_status_that_changed_during_its_write_is_written_again() {
        let mut writer = wanting("1/2");
        let sent = writer.patch_for(status("1/2")).fingerprint;
        writer.set_desired(status("0/2"));
        writer.wrote(sent, at("2", "1/2"), status("0/2"));
        assert_eq!(
            (writer.next_request(), writer.patch_for(status("0/2")).version.as_str()),
            (NextRequest::Write, "2")
        );
    }

    #[test]
    fn late_echoes_of_our_own_writes_cause_no_request() {
        let mut writer = wanting("1/2");
        write(&mut writer, "1/2", at("2", "1/2"));
        write(&mut writer, "2/2", at("3", "2/2"));
        writer.observe(at("2", "1/2"));
        writer.observe(at("3", "2/2"));
        assert_eq!(writer.next_request(), NextRequest::Nothing);
    }

    #[test]
    fn a_new_label_moves_the_version_and_a_foreign_status_is_put_right() {
        let mut writer = wanting("0/2");
        writer.observe(at("2", "0/2"));
        assert_eq!(
            (writer.next_request(), writer.patch_for(status("1/2")).version.as_str()),
            (NextRequest::Nothing, "2")
        );
        writer.observe(at("3", "2/2"));
        assert_eq!(writer.next_request(), NextRequest::Read);
        assert!(writer.read(at("3", "2/2"), status("0/2")));
        assert_eq!(writer.next_request(), NextRequest::Write);
    }

    #[test]
    fn a_transition_time_moves_only_if_the_state_in_between_was_stored() {
        let since = |state, second| {
            let mut status = ReadinessGateStatus::default();
            status.set_state(state, Reason::TargetsReady, "", 1, Timestamp::from_second(second).unwrap());
            status
        };
        let evaluated = since(State::Waiting, 120);
        let mut writer = StatusWriter::new(StoredStatus::new("1", Some(&since(State::Waiting, 0))));
        writer.set_desired(evaluated.clone());
        assert_eq!(writer.next_request(), NextRequest::Nothing);
        writer.read(StoredStatus::new("2", Some(&since(State::Ready, 60))), evaluated.clone());
        assert_eq!(writer.patch_for(evaluated.clone()).status.condition("Ready"), evaluated.condition("Ready"));
    }

    #[test]
    fn a_status_that_the_server_alters_is_not_written_for_ever() {
        let mut writer = wanting("1/2");
        write(&mut writer, "1/2", at("2", "pruned"));
        assert_eq!(writer.next_request(), NextRequest::Nothing);
    }
}
