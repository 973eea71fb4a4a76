//! Why a request failed, in words that hold no credential.

use std::error::Error;
use std::io;
use std::time::Duration;

use kube::core::Status;
use readygate_connection::{credential_error, transport_error};
use readygate_health::one_line;

const MAX_MESSAGE: usize = 400;
const MAX_RETRY_AFTER: Duration = Duration::from_secs(30);

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum ApiError {
    #[error("the API server answered {code}: {message}")]
    Status { code: u16, message: String, retry_after: Option<Duration> },
    #[error("cannot reach the API server: {0}")]
    Unreachable(String),
    #[error("{0}")]
    Credential(String),
    #[error("the API server did not answer in time")]
    Timeout,
    #[error(
        "a watch was ended early; if this repeats, let any proxy before the API server keep a response open for 10s"
    )]
    WatchEndedEarly,
    #[error("the answer is not from a Kubernetes API; check the server's address")]
    Malformed,
}

impl ApiError {
    pub fn code(&self) -> Option<u16> {
        match self {
            Self::Status { code, .. } => Some(*code),
            _ => None,
        }
    }

    pub fn is_conflict(&self) -> bool {
        self.code() == Some(409)
    }

    /// Whether the object has changed or gone, which is no fault.
    pub fn is_conflict_or_not_found(&self) -> bool {
        matches!(self.code(), Some(404 | 409))
    }

    /// Whether the same request may well succeed in a moment, with nobody changing anything.
    pub fn is_retryable(&self) -> bool {
        self.code().is_none_or(|code| code == 429 || code >= 500)
    }

    /// How long the server asked to be left alone, within reason. Zero if it did not ask.
    pub fn retry_after(&self) -> Duration {
        match self {
            Self::Status { retry_after: Some(delay), .. } => (*delay).min(MAX_RETRY_AFTER),
            _ => Duration::ZERO,
        }
    }

    pub(super) fn from_response(head: &http::response::Parts, body: &[u8]) -> Self {
        let message = serde_json::from_slice::<Status>(body).map(|status| status.message).unwrap_or_default();
        let seconds = head.headers.get(http::header::RETRY_AFTER).and_then(|value| value.to_str().ok()?.parse().ok());
        Self::status(head.status.as_u16(), &message, seconds)
    }

    pub(super) fn from_status(status: &Status) -> Self {
        let seconds = status.details.as_ref().map(|details| u64::from(details.retry_after_seconds));
        Self::status(status.code, &status.message, seconds.filter(|seconds| *seconds > 0))
    }

    fn status(code: u16, message: &str, retry_after_seconds: Option<u64>) -> Self {
        let message = match (code, message) {
            (401, _) => "it does not accept these credentials; log in again, or check the kubeconfig",
            (_, "") => http::StatusCode::from_u16(code).ok().and_then(|code| code.canonical_reason()).unwrap_or(""),
            _ => message,
        };
        let retry_after = retry_after_seconds.map(Duration::from_secs);
        Self::Status { code, message: one_line(message, MAX_MESSAGE), retry_after }
    }
}

impl From<kube::Error> for ApiError {
    fn from(error: kube::Error) -> Self {
        if let Some(credential) = credential_error(&error) {
            return Self::Credential(credential.to_string());
        }
        match &error {
            kube::Error::Api(status) => Self::from_status(status),
            kube::Error::SerdeError(_) | kube::Error::FromUtf8(_) => Self::Malformed,
            // `send_for_api` fails with this type.
            kube::Error::Service(inner) if let Some(ours) = inner.downcast_ref::<Self>() => ours.clone(),
            _ => Self::Unreachable(transport_error(&error).unwrap_or_else(|| innermost_cause(&error))),
        }
    }
}

impl From<kube::core::request::Error> for ApiError {
    fn from(error: kube::core::request::Error) -> Self {
        Self::Unreachable(one_line(&error.to_string(), MAX_MESSAGE))
    }
}

impl From<serde_json::Error> for ApiError {
    // The parser's text can quote an object's values.
    fn from(_: serde_json::Error) -> Self {
        Self::Malformed
    }
}

impl From<tokio::time::error::Elapsed> for ApiError {
    fn from(_: tokio::time::error::Elapsed) -> Self {
        Self::Timeout
    }
}

/// The outer errors only name libraries.
fn innermost_cause(mut cause: &(dyn Error + 'static)) -> String {
    loop {
        // The TLS library's own words for this are a link to its manual.
        if cause.downcast_ref::<io::Error>().is_some_and(|error| error.kind() == io::ErrorKind::UnexpectedEof) {
            return "the connection was cut".to_owned();
        }
        match cause.source() {
            Some(source) => cause = source,
            None => return one_line(&cause.to_string(), MAX_MESSAGE),
        }
    }
}
