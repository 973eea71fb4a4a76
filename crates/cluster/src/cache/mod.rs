//! Keeps up with one collection by list and watch, and says until when nothing can have been missed. It holds no
//! objects.
//!
//! `state` decides, and does no I/O. `driver` makes its requests. The owner of a `Watch` makes the lists: an informer
//! for targets, and `list_watch` for the gates, Pods and HealthRules that the programs follow themselves.
//!
//! kube's `watcher` is not used, since it cannot say that it is stale, and takes five minutes to notice a dead
//! connection.

mod driver;
mod lag;
mod list_watch;
mod state;

pub(crate) use self::driver::{Watch, WatchEvent};
pub use self::list_watch::WatchUpdate;
pub(crate) use self::list_watch::list_watch;
pub(crate) use self::state::{Continuation, Notice, WatchHealth};
