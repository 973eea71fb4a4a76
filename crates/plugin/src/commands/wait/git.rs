//! `--or-later`: asks the user's git, in the current folder, whether a commit descends from the wanted one.

use std::process::{Command, Stdio};
use std::sync::Arc;
use std::time::Duration;

use futures::FutureExt;
use readygate_engine::{Ancestry, Descent};
use tokio::sync::Mutex;

use crate::usage::UsageError;

/// Short of the time after which the engine takes an unanswered question for an outage.
const FETCH_TIMEOUT: Duration = Duration::from_secs(20);

#[derive(Debug, thiserror::Error)]
pub enum GitError {
    #[error("--or-later cannot run git: {0}; put it on PATH")]
    Start(#[source] std::io::Error),
    #[error(
        "--or-later needs a clone of the repository, and git finds none here; run it from one, where `git log` works"
    )]
    NoClone,
    #[error("--or-later needs a commit as --revision, and {0:?} names none in this clone")]
    NoCommit(String),
}

impl From<GitError> for UsageError {
    fn from(error: GitError) -> Self {
        Self::Git(error.to_string())
    }
}

/// Answers for the commit that `revision` names.
pub fn ancestry(revision: &str) -> Result<Ancestry, GitError> {
    let succeeds = |arguments: &[&str]| Ok(git(arguments).output().map_err(GitError::Start)?.status.success());
    if !succeeds(&["rev-parse", "--git-dir"])? {
        return Err(GitError::NoClone);
    }
    // A hash that the clone lacks is fetched only if it comes to be needed.
    if !is_hash(revision) && !succeeds(&["rev-parse", "--verify", "--end-of-options", &as_commit(revision)])? {
        return Err(GitError::NoCommit(revision.to_owned()));
    }
    let wanted: Arc<str> = revision.into();
    // Two fetches at once contend for the repository's lock files.
    let turn = Arc::new(Mutex::new(()));
    let ancestry = move |commit: String| {
        let (wanted, turn) = (wanted.clone(), turn.clone());
        async move {
            let _turn = turn.lock().await;
            descent(&wanted, &commit).await
        }
        .boxed()
    };
    Ok(Ancestry::from(Arc::new(ancestry) as Arc<_>))
}

async fn descent(wanted: &str, commit: &str) -> Descent {
    let Some(wanted) = find(wanted).await else {
        return Descent::Unknown(format!("git can neither find nor fetch {wanted} in this clone"));
    };
    // It comes from the cluster, so nothing but a hash may reach the command line.
    if !is_hash(commit) || find(commit).await.is_none() {
        return Descent::Unknown("git can neither find nor fetch this commit in this clone".to_owned());
    }
    if output(&["merge-base", "--is-ancestor", &wanted, commit]).await.is_some() {
        return Descent::Later;
    }
    let mut why = "git says that this commit does not descend from the wanted one".to_owned();
    if output(&["rev-parse", "--is-shallow-repository"]).await.is_some_and(|answer| answer == "true") {
        why += ", as far as this shallow clone shows";
    }
    Descent::NotLater(why)
}

fn is_hash(text: &str) -> bool {
    !text.is_empty() && text.bytes().all(|digit| digit.is_ascii_hexdigit())
}

/// The commit's whole hash. A hash that the clone lacks is fetched.
async fn find(revision: &str) -> Option<String> {
    match resolve(revision).await {
        None if is_hash(revision) => tokio::time::timeout(FETCH_TIMEOUT, fetch(revision)).await.ok()?,
        found => found,
    }
}

async fn resolve(revision: &str) -> Option<String> {
    output(&["rev-parse", "--verify", "--quiet", "--end-of-options", &as_commit(revision)]).await
}

fn as_commit(revision: &str) -> String {
    format!("{revision}^{{commit}}")
}

async fn fetch(hash: &str) -> Option<String> {
    const FETCH: [&str; 6] =
        ["fetch", "--quiet", "--no-tags", "--no-recurse-submodules", "--no-write-fetch-head", "--"];
    for remote in output(&["remote"]).await?.lines() {
        // An abbreviated hash cannot be asked for, and an old server gives only branches.
        for what in [&[remote, hash][..], &[remote]] {
            output(&[&FETCH[..], what].concat()).await;
            if let Some(found) = resolve(hash).await {
                return Some(found);
            }
        }
    }
    None
}

/// What git printed, if it succeeded. Its errors are dropped, since a remote's address can hold a token.
async fn output(arguments: &[&str]) -> Option<String> {
    let output = tokio::process::Command::from(git(arguments))
        .kill_on_drop(true)
        .output()
        .await
        .ok()
        .filter(|output| output.status.success())?;
    Some(String::from_utf8_lossy(&output.stdout).trim().to_owned())
}

fn git(arguments: &[&str]) -> Command {
    let mut command = Command::new("git");
    command.args(arguments).env("GIT_TERMINAL_PROMPT", "0").stdin(Stdio::null());
    command
}
