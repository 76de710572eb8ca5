//! What a run is compared with: another version of its files, or a saved run.

mod checkout;
pub mod git;
pub mod links;
mod renames;
mod saved;
mod tree;

pub use checkout::Checkout;
pub use saved::{Baseline, compare_runs};
pub use tree::OldTree;
