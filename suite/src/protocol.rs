//! What the supervisor and a worker say to each other: one job in, events out, each a line of JSON.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::ffi::OsString;
use std::path::Path;
use std::time::Duration;

use kiwi_harness::measure::{Evidence, Plan};
use kiwi_harness::record::{CaseResult, Comparison, Verdict};
use serde::{Deserialize, Serialize};

use crate::discovery::{Suite, portable_name};
use crate::old::links::Shared;
use crate::{Contender, Method};

/// The name of the result for a file that fails outside its cases.
pub const WHOLE_FILE: &str = "(file)";

const DEFAULT_TIMEOUT: Duration = Duration::from_secs(600);

/// Which version of a file something belongs to.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub enum Side {
    New,
    Old,
    /// The new file, run on the old side's code.
    Grafted,
}

impl Side {
    /// The verdict on a case that this old side cannot run.
    pub fn failed(self, cause: &str) -> Comparison {
        match self {
            Self::Grafted => Comparison::explained(
                Verdict::Added,
                format!("it cannot run on the old code: {cause}"),
            ),
            _ => Comparison::explained(
                Verdict::NotCompared,
                format!("it fails on the old side: {cause}"),
            ),
        }
    }
}

/// A file to load. Paths are `OsString`s, as JSON takes those even if they are not Unicode.
#[derive(Clone, Serialize, Deserialize)]
pub struct Version {
    pub side: Side,
    /// What messages call it.
    pub name: String,
    /// Where its text is, and where it is taken to be.
    pub text: OsString,
    pub path: OsString,
    pub working_directory: OsString,
    /// The folder that holds this version of the files, and what reports call its new self.
    pub tree: OsString,
    pub tree_name: String,
    /// The files and folders around it that stand in for git-ignored ones.
    pub ignored: Vec<Shared>,
    /// Why loading it has ended a worker, if it has.
    pub fatal: Option<String>,
}

impl Version {
    /// A file of the work tree.
    pub fn new(path: &Path, suite: &Suite) -> Self {
        Self {
            side: Side::New,
            name: portable_name(path, &suite.root),
            text: path.into(),
            path: path.into(),
            working_directory: suite.here.clone().into(),
            tree: suite.root.clone().into(),
            tree_name: String::new(),
            ignored: Vec::new(),
            fatal: None,
        }
    }
}

#[derive(Serialize, Deserialize)]
pub enum Order {
    Load(Box<Job>),
    /// Measures programs in turns, each against the first.
    Programs(Vec<Contender>, Method),
}

/// One load of one file.
#[derive(Serialize, Deserialize)]
pub struct Job {
    pub method: Method,
    pub file: Version,
    /// The file's position in the suite.
    pub index: usize,
    pub task: Task,
    /// The results so far of the new side and of the old, for their `run_all` to give.
    pub results: [HashMap<String, CaseResult>; 2],
    pub surroundings: Surroundings,
    /// The builds that earlier loads have made.
    pub built: HashSet<String>,
}

#[derive(Serialize, Deserialize)]
pub enum Task {
    /// Measures the chosen cases that are not `done`: each beside the first of `old` that has it, or else alone.
    Survey {
        done: HashSet<String>,
        old: Vec<Version>,
        /// The cases that have ended a worker on an old side, each with its verdict.
        alone: HashMap<String, Comparison>,
        /// With these, the steps of another commit, cases are only counted.
        known_steps: Option<HashMap<String, u64>>,
    },
    /// Measures these cases beside `old` once more.
    Reload {
        cases: HashMap<String, Evidence>,
        old: Version,
        is_old_first: bool,
    },
    /// Measures these cases alone once more.
    Repeat(HashSet<String>),
}

/// What every script of a run finds around it.
#[derive(Clone, Serialize, Deserialize)]
pub struct Surroundings {
    pub arguments: Vec<String>,
    pub environment: BTreeMap<String, String>,
    pub is_muted: bool,
    /// For standard output and for standard error.
    pub is_terminal: [bool; 2],
}

/// What a worker is busy with: a case, or else the file's own code.
#[derive(Clone, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Activity {
    pub side: Side,
    pub case: Option<String>,
}

/// How long an activity may take.
#[derive(Clone, Copy, Serialize, Deserialize)]
pub struct Limit {
    pub timeout: Duration,
    /// The time that a case has asked to be measured for, which is no sign of a hang.
    pub extra: Duration,
    /// Whether the time starts again whenever the activity does.
    pub is_per_turn: bool,
}

impl Limit {
    pub fn new(timeout: Option<Duration>, plan: &Plan) -> Self {
        Self {
            timeout: timeout.unwrap_or(DEFAULT_TIMEOUT),
            extra: plan.time.unwrap_or_default(),
            is_per_turn: false,
        }
    }
}

#[derive(Serialize, Deserialize)]
pub enum Event {
    Printed {
        text: String,
        is_error: bool,
    },
    Warned(String),
    Built(String),
    /// A script has named this path, which existed or not.
    Opened(OsString, bool),
    Started(Activity, Limit),
    /// The names of the cases that a file has, chosen or not.
    Offered {
        side: Side,
        names: Vec<String>,
        /// The tags of those cases.
        stages: Vec<String>,
        by_run_all: bool,
    },
    /// A case that was measured alone, failed or was skipped. Later passes may follow.
    Measured {
        result: Box<CaseResult>,
        is_final: bool,
    },
    /// One load of a case beside an old side.
    Gathered {
        name: String,
        old: Side,
        evidence: Evidence,
        plan: Plan,
        notes: Vec<String>,
    },
    /// In a reload, a case failed on the old side.
    Spoilt {
        name: String,
        cause: String,
    },
    Stopped(Side, Failure),
    Finished,
}

/// Why a file stopped before its end.
#[derive(Clone, Serialize, Deserialize)]
pub struct Failure {
    pub cause: String,
    /// It may only have missed results of `run_all` that were filtered out.
    pub is_excused: bool,
}
