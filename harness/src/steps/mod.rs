//! The counted work of one call, by line and by path of calls, and why two counts differ.

mod blame;
mod matching;
mod tree;

use std::fmt;

use serde::{Deserialize, Serialize};

use crate::record::{CallPath, Cause};
use matching::Matching;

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

impl fmt::Display for Place {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        write!(formatter, "{}:{}", self.file, self.line)
    }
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

impl Steps {
    /// Gives every file another name.
    pub fn rename_files(&mut self, mut rename: impl FnMut(&str) -> String) {
        let of_lines = self.lines.iter_mut().map(|line| &mut line.place);
        let of_paths = self
            .paths
            .iter_mut()
            .flat_map(|path| path.site.iter_mut().chain([&mut path.start]));
        for place in of_lines.chain(of_paths) {
            place.file = rename(&place.file);
        }
    }

    /// The steps of each path, with those of its callees.
    fn inclusive(&self) -> Vec<u64> {
        let mut sums: Vec<u64> = self.paths.iter().map(|path| path.steps).collect();
        for (index, path) in self.paths.iter().enumerate().rev() {
            if let Some(parent) = path.parent {
                sums[parent] += sums[index];
            }
        }
        sums
    }
}

/// The lines behind the difference between an old count and a new one, the largest change first, and
/// the two call trees as one. A file has one name in both counts, and `read` gives its text on a side.
pub fn explain(
    sides: [&Steps; 2],
    read: impl Fn(usize, &str) -> Option<String>,
) -> (Vec<Cause>, Vec<CallPath>) {
    let matching = Matching::of(sides, read);
    (
        blame::causes(sides, &matching),
        tree::merged(sides, &matching),
    )
}
