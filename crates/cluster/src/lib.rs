//! All that talks to an API server. `ClusterProvider` gives the engine its sources and answers its lookups.
//!
//! ```text
//! client (one request) -> cache (one list-and-watch) -> sources (one evaluation's objects) -> the engine
//! ```

mod access;
mod audience;
mod cache;
mod client;
mod context;
mod discovery;
mod facts;
mod helm;
mod job_events;
mod lease;
mod lister;
mod presence;
mod provider;
mod rule_store;
mod semaphores;
mod sources;
mod tenant;
mod ttl_cache;

pub use cache::WatchUpdate;
pub use client::{ApiError, Backoff, Cluster};
pub use provider::ClusterProvider;
pub use semaphores::NamespaceSemaphores;
pub use sources::watch::InformerCounts;
