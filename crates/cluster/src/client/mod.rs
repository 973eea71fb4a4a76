//! Single requests to the API server. It knows nothing of gates.
//!
//! A list is decoded as it arrives (`list`), where kube's `Api::list` holds all of it.

mod backoff;
mod clock;
mod cluster;
mod collection;
mod decode;
mod error;
mod item;
mod limiter;
mod list;
mod transport;
mod watch_request;
mod writes;

pub use backoff::Backoff;
pub use cluster::Cluster;
pub(crate) use collection::{Collection, api_path, escape};
pub(crate) use decode::{DecodeError, Decoded, MAX_DECODED_MIB};
pub use error::ApiError;
pub(crate) use item::Item;
pub(crate) use limiter::ListLimiter;
pub(crate) use list::Listing;
pub(crate) use transport::REQUEST_TIMEOUT;
pub(crate) use watch_request::{QUEUE_TIMEOUT, WatchProgress, watch_request};
pub(crate) use writes::{last_writes, with_managed_fields};
