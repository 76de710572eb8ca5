//! The one record that measuring produces and every report reads. Its JSON form is the saved run.

mod case;
mod comparison;
mod digest;
mod environment;
mod history;
mod merge;

use std::path::Path;

use serde::{Deserialize, Serialize};

pub use case::{CaseResult, Flag, Growth, Reference, Status, add_growth};
pub use comparison::{CallPath, Cause, Comparison, Spread, Unit, Verdict};
pub use digest::Digest;
pub use environment::Environment;
pub use history::{Commit, CommitChange, History, Timeline};
pub use merge::{Part, Shard};

/// The version of the saved form that this build writes, and the newest that it reads.
pub const SCHEMA: u64 = 2;

/// Results, with the machine they came from and what they were compared with.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Run {
    pub schema: u64,
    /// The run was stopped before its end.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub partial: bool,
    /// What was running when it was stopped.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub running: Option<String>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub shard: Option<Part>,
    /// The files that the timings were read from, if they were measured elsewhere.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub sources: Vec<String>,
    pub environment: Environment,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub comparison: Option<Basis>,
    pub results: Vec<CaseResult>,
    /// A run over a range of commits has these two in place of results.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub changes: Option<Vec<CommitChange>>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub history: Option<History>,
}

/// What a whole run was compared with, and by which rule.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Basis {
    /// The revision, folder or file.
    pub against: String,
    /// The old side's commit, where it is known.
    pub commit: Option<String>,
    /// Whether old and new were measured together, rather than read from a saved run.
    pub interleaved: bool,
    #[serde(flatten)]
    pub gate: Gate,
    /// Cases that only the old side has.
    pub removed: Vec<String>,
    /// The git-ignored files of the work tree that the old side used.
    #[serde(default)]
    pub shared_files: Vec<String>,
}

impl Basis {
    pub fn new(against: String, commit: Option<String>, interleaved: bool, gate: Gate) -> Self {
        Self {
            against,
            commit,
            interleaved,
            gate,
            removed: Vec::new(),
            shared_files: Vec::new(),
        }
    }
}

/// The figure that is compared, and how much of a rise fails the run.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Gate {
    pub metric: Metric,
    /// A fraction: 0.05 is 5%.
    pub fail_above: Option<f64>,
    /// A case that is removed or not compared fails the run too.
    #[serde(default)]
    pub fail_on_missing: bool,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Metric {
    #[default]
    Time,
    Cpu,
    Allocs,
    AllocBytes,
    PeakBytes,
    Steps,
}

impl Metric {
    pub fn is_count(self) -> bool {
        !matches!(self, Self::Time | Self::Cpu)
    }

    /// The figure per call.
    pub fn of(self, result: &CaseResult) -> Option<f64> {
        match self {
            Self::Time => result.median,
            Self::Cpu => result.cpu,
            Self::Allocs => result.allocs,
            Self::AllocBytes => result.alloc_bytes,
            Self::PeakBytes => result.peak_bytes.map(|bytes| bytes as f64),
            Self::Steps => result.steps.map(|steps| steps as f64),
        }
    }
}

/// Shows and parses an enum by the names that it has in JSON, so that they stand once.
macro_rules! named_as_in_json {
    ($($name:ty),*) => {$(
        impl std::fmt::Display for $name {
            fn fmt(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
                serde::Serialize::serialize(self, formatter)
            }
        }

        impl std::str::FromStr for $name {
            type Err = String;

            fn from_str(name: &str) -> Result<Self, String> {
                use serde::de::value::{Error, StrDeserializer};
                serde::Deserialize::deserialize(StrDeserializer::<Error>::new(name))
                    .map_err(|error| error.to_string().replace("variant", "name"))
            }
        }
    )*};
}
pub(crate) use named_as_in_json;

named_as_in_json!(Metric, Flag, Status, Verdict, Unit);

impl Run {
    /// A run made on this machine, now.
    pub fn new(results: Vec<CaseResult>) -> Self {
        Self {
            schema: SCHEMA,
            partial: false,
            running: None,
            shard: None,
            sources: Vec::new(),
            environment: Environment::detect(),
            comparison: None,
            results,
            changes: None,
            history: None,
        }
    }

    pub fn from_json(text: &str) -> Result<Self, String> {
        let text = text.trim_start_matches('\u{feff}');
        let json: serde_json::Value = serde_json::from_str(text).map_err(|error| {
            let problem = if error.is_eof() {
                "is empty or truncated"
            } else {
                "is not valid JSON"
            };
            format!("the saved run {problem} ({error})")
        })?;
        match json["schema"].as_u64() {
            // Schema 2 only added keys and values to schema 1.
            Some(1..=SCHEMA) => match serde_json::from_str(text) {
                Ok(run) => Ok(Self {
                    schema: SCHEMA,
                    ..run
                }),
                Err(error) => Err(format!("the saved run is damaged: {error}")),
            },
            Some(newer) if newer > SCHEMA => Err(format!(
                "the saved run has schema {newer}, and this version reads only up to schema {SCHEMA}: upgrade kiwi"
            )),
            _ => Err("this is not a saved run: it lacks a \"schema\"".into()),
        }
    }

    pub fn load(path: &Path) -> Result<Self, String> {
        let text = crate::input::read_file(path).map_err(|error| error.to_string());
        text.and_then(|text| Self::from_json(&text))
            .map_err(|problem| format!("{}: {problem}", path.display()))
    }

    pub fn count(&self, status: Status) -> usize {
        self.results
            .iter()
            .filter(|result| result.status == status)
            .count()
    }

    pub fn regressions(&self) -> impl Iterator<Item = &CaseResult> {
        self.results.iter().filter(|result| result.is_regression())
    }

    pub fn count_verdicts(&self, verdict: Verdict) -> usize {
        let results = self.results.iter();
        results
            .filter(|result| result.verdict() == Some(verdict))
            .count()
    }

    /// The cases that got a verdict from the figures of both sides, clear or not.
    pub fn compared(&self) -> usize {
        let verdicts = [
            Verdict::Faster,
            Verdict::Slower,
            Verdict::Same,
            Verdict::Unclear,
        ];
        verdicts
            .map(|verdict| self.count_verdicts(verdict))
            .iter()
            .sum()
    }

    /// The cases that are removed or not compared, if the gate fails those.
    pub fn missing(&self) -> usize {
        let basis = self
            .comparison
            .as_ref()
            .filter(|basis| basis.gate.fail_on_missing);
        basis.map_or(0, |basis| {
            basis.removed.len() + self.count_verdicts(Verdict::NotCompared)
        })
    }

    /// Whether the run is whole, and no case failed, regressed or is missing.
    pub fn passed(&self) -> bool {
        !self.partial
            && self.count(Status::Failed) + self.regressions().count() + self.missing() == 0
    }

    /// Whether it has a gate, but the two sides have no case in common.
    pub fn has_idle_gate(&self) -> bool {
        let is_gated = self
            .comparison
            .as_ref()
            .is_some_and(|basis| basis.gate.fail_above.is_some());
        is_gated && self.compared() + self.count_verdicts(Verdict::NotCompared) == 0
    }

    pub fn metric(&self) -> Metric {
        self.comparison
            .as_ref()
            .map_or(Metric::Time, |basis| basis.gate.metric)
    }
}
