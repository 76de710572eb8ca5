//! What a run is compared with: another version of its files, or a saved run.

pub mod git;
mod renames;
mod saved;
mod tree;

pub use saved::{Baseline, compare_runs};
pub use tree::OldTree;
