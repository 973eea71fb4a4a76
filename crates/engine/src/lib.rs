//! Says whether a set of Kubernetes objects has converged. Both programs use it, so they cannot disagree.
//!
//! ```text
//! Plan -> resolve -> sources -> aggregate -> machine -> confirm -> Snapshot
//! ```
//!
//! docs/architecture.md explains each step. `evaluation` runs them, and is the place to start reading.
//! It has no client: all that it needs from outside comes through `provider`.

pub mod access;
mod budget;
pub mod discovery;
mod engine;
mod evaluation;
mod history;
mod inner_gate;
mod machine;
mod members;
mod object;
mod pace;
pub mod placeholder;
mod plan;
pub mod provider;
mod registry;
mod resolve;
mod resource;
mod settings;
mod snapshot;
pub mod source;
mod status;
mod url;

pub use budget::{Budget, ReadAllowance};
pub use discovery::{TypeName, WELL_KNOWN, WellKnown, group_of};
pub use engine::Engine;
pub use evaluation::Evaluation;
pub use history::HistoryRecorder;
pub use machine::{MAX_STALENESS, Outcome, Timings};
pub use object::{ObjectId, ObjectState, Via};
pub use pace::Pace;
pub use placeholder::{ReadError, Severity};
pub use plan::{
    Ancestry, Descent, Effect, Exception, Expectation, KindRef, Namespaces, Objects, Pattern, Plan, Target,
    TargetCompiler, WhenKindMissing,
};
pub use provider::Tenant;
pub use resource::Resource;
pub use settings::{ManagesGate, Settings, Tenancy};
pub use snapshot::{InnerGate, Misuse, Notice, Opening, Snapshot, TargetCounts};
pub use status::GateEvaluation;
pub use url::{URL_KIND, UrlCheck};
