//! The counted work of one call, by line and by path of calls.

use serde::{Deserialize, Serialize};

/// The work in one call.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Steps {
    pub total: u64,
    pub lines: Vec<LineSteps>,
    /// The call tree. A path comes after its parent, and recursion counts as its outer call.
    pub paths: Vec<PathSteps>,
}

/// A line of source.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct Place {
    pub file: String,
    /// From 1.
    pub line: usize,
}

/// The part of a call's work that one line does itself.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct LineSteps {
    pub place: Place,
    pub function: String,
    pub steps: u64,
    pub runs: u64,
}

/// A function as reached by one path of calls.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct PathSteps {
    pub parent: Option<usize>,
    /// The line that calls it, unless the harness does.
    pub site: Option<Place>,
    pub start: Place,
    pub function: String,
    pub calls: u64,
    /// Without those of its callees.
    pub steps: u64,
}
