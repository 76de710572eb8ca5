//! A suite's steps over a range of commits, and the commits at which they changed.

use serde::{Deserialize, Serialize};

use super::Cause;
use crate::stats::Interval;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct History {
    /// As it was given.
    pub range: String,
    /// The oldest first, which is the one that the range starts from.
    pub commits: Vec<Commit>,
    pub cases: Vec<Timeline>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Commit {
    pub commit: String,
    pub subject: String,
}

impl Commit {
    pub fn short(&self) -> String {
        self.commit.chars().take(7).collect()
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Timeline {
    pub file: String,
    pub name: String,
    /// At each commit. `None` is a gap, where the case cannot run.
    pub steps: Vec<Option<u64>>,
    /// Why it cannot run at its latest gap.
    pub error: Option<String>,
}

/// A case that does more or less work from a commit on.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct CommitChange {
    pub file: String,
    pub name: String,
    #[serde(flatten)]
    pub at: Commit,
    /// How many commits just before it the case cannot run on. Any of them may have made the change.
    pub gap: usize,
    /// Of the steps.
    pub ratio: f64,
    pub time_ratio: Option<f64>,
    pub time_ratio_ci: Option<Interval>,
    /// Whether time has changed in the same direction, beyond doubt.
    pub confirmed: bool,
    pub causes: Vec<Cause>,
}
