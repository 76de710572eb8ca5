//! The suite runner behind `kiwi --bench` and `bench::suite`: files to cases to one run.
//!
//! The `supervisor` runs no Kiwi code. For each load of a file it starts a `worker`, which is this
//! same program, and so it outlives a case that hangs or runs out of memory. Verdicts and the gate's
//! rule come from the harness.

#![forbid(unsafe_code)]

mod discovery;
mod native;
mod old;
mod profiling;
mod protocol;
mod selection;
mod supervisor;
mod worker;

use std::path::PathBuf;
use std::time::Duration;

use kiwi_harness::measure::Plan;
use kiwi_harness::program::Recipe;
use kiwi_harness::record::CaseResult;
use kiwi_lang::host::Host;
use serde::{Deserialize, Serialize};

pub use discovery::is_source;
pub use native::LIBRARY;
pub use old::compare_runs;
pub use profiling::profile_case;
pub use selection::Selection;
pub use supervisor::{run, run_programs};
pub use worker::{WORKER_FLAG, work};

/// What to run, and what to compare it with.
#[derive(Default)]
pub struct Settings {
    /// Files and folders, from the working directory.
    pub paths: Vec<PathBuf>,
    pub old: Option<Old>,
    /// Where the report will go, which must be no input of the suite.
    pub output: Option<PathBuf>,
    pub method: Method,
}

/// Which cases of a file to measure, and how.
#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Method {
    pub selection: Selection,
    /// Times `tester` tests too.
    pub tests: bool,
    /// Finds the cases and measures nothing.
    pub list: bool,
    pub quick: bool,
    /// The cases take turns pass by pass, to show the drift that a saved run is judged with.
    pub separate_passes: bool,
    /// A time or a number of samples that is set here overrides the cases' own.
    pub plan: Plan,
    /// What random numbers start from. By default it is the baseline's, or else 0.
    pub seed: Option<u64>,
    /// For loading a file, and for each case that has none of its own.
    pub timeout: Option<Duration>,
}

/// What a run is compared with.
pub enum Old {
    /// A git revision, or a folder with another copy of the files.
    Code(String),
    Saved(PathBuf),
    /// A range of commits, each of which is compared with its parent.
    History(String),
}

/// Another program to measure.
#[derive(Clone, Serialize, Deserialize)]
pub struct Contender {
    /// Its name, and its place in a series.
    pub description: CaseResult,
    pub recipe: Recipe,
}

/// Hears of progress, and takes what the files print.
pub trait Observer {
    fn host(&self) -> &dyn Host;
    /// Work on a file or a commit, as `noun` says, has begun.
    fn part_started(&self, _noun: &str, _index: usize, _count: usize) {}
    fn case_started(&self, _id: &str) {}
    fn warn(&self, message: &str);
}
