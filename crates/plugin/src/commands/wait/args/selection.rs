//! The flags that say which objects to wait for.

use std::path::PathBuf;

use readygate_api::LabelSelector;

use crate::inputs::FileArgs;
use crate::names::release_name;
use crate::selector;

/// The flags that say what a gate's targets say for themselves.
#[rustfmt::skip]
const DECIDED_BY_A_GATE: [&str; 12] = [
    "objects", "paths", "kustomize", "selector", "helm_release", "admits", "whole_cluster", "match_spec", "goals", "deep",
    "min_ready", "or_later",
];

#[derive(clap::Args)]
#[command(next_help_heading = "What to wait for")]
pub struct SelectionArgs {
    /// TYPE/NAME…, or TYPE[,TYPE] followed by names, -l or --all
    #[arg(value_name = "OBJECTS")]
    pub objects: Vec<String>,
    #[command(flatten)]
    pub files: FileArgs,
    /// Choose objects by label; with -f, keep only the objects that match
    #[arg(short = 'l', long, value_parser = selector::parse)]
    pub selector: Option<LabelSelector>,
    /// Choose objects by field, as in status.phase=Running
    #[arg(long, value_name = "SELECTOR", value_parser = clap::builder::NonEmptyStringValueParser::new())]
    pub field_selector: Option<String>,
    /// Choose every object of the type
    #[arg(long, num_args = 0..=1, require_equals = true, value_name = "BOOL", hide_possible_values = true)]
    pub all: bool,
    /// Choose from every namespace
    #[arg(short = 'A', long, num_args = 0..=1, require_equals = true, value_name = "BOOL", hide_possible_values = true)]
    pub all_namespaces: bool,
    /// How many objects must be chosen, over all the types [default: 1]
    #[arg(long, value_name = "N")]
    pub min_count: Option<u32>,
    /// A Helm release, with everything in it; may be repeated
    #[arg(long, value_name = "NAME", value_delimiter = ',', value_parser = release_name)]
    pub helm_release: Vec<String>,
    /// Wait until the API server would accept the objects in this manifest, by dry runs; may be repeated
    #[arg(long, value_name = "FILE", value_delimiter = ',', value_hint = clap::ValueHint::AnyPath)]
    pub admits: Vec<PathBuf>,
    /// Evaluate the gate in this file as the operator would, with your own rights and without applying it
    #[arg(long, value_name = "FILE", value_hint = clap::ValueHint::FilePath)]
    #[arg(conflicts_with_all = DECIDED_BY_A_GATE)]
    pub gate: Option<PathBuf>,
    /// Wait until each object has the spec in the manifest or Helm release; =false takes only the names
    /// [default: a manifest's images]
    #[arg(long, value_name = "BOOL", num_args = 0..=1, require_equals = true, default_missing_value = "true")]
    #[arg(help_heading = super::expectation::HEADING)]
    pub match_spec: Option<bool>,
}
