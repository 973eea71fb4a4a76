//! The operator: kube-runtime controllers that have the engine evaluate each ReadinessGate, and write what it says.
//!
//! ```text
//! informer ──> gate controller (on the leader) <──> one evaluation task for each gate
//!    │            └──> status, Events
//!    └───────> index (on every replica) ──> http, metrics, Pod controller
//! leader election ──> the terms in which the controllers run
//! ```

mod controllers;
mod counters;
mod events;
mod http;
mod index;
mod informer;
mod last_error;
mod leader_election;
mod logging;
mod metrics;
mod name;
mod observed_gate;
mod operator;
mod options;
mod panic;
mod run;
mod term;
mod throttle;
mod write_limiter;

use std::process::ExitCode;

use clap::Parser;

fn main() -> ExitCode {
    let options = options::Options::parse();
    logging::start(options.log_format);
    let outcome = run::run(&options);
    readygate_connection::stop_credential_plugins();
    match outcome {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            tracing::error!("{error}");
            ExitCode::FAILURE
        }
    }
}
