//! The one record that measuring produces and every report reads. Its JSON form is schema 1.

mod case;
mod environment;

use std::path::Path;

use serde::{Deserialize, Serialize};

pub use case::{CaseResult, Comparison, Flag, Growth, Reference, Status, Verdict, add_growth};
pub use environment::Environment;

/// The version of the saved form that this build writes, and the newest that it reads.
pub const SCHEMA: u64 = 1;

/// Results, with the machine they came from and what they were compared with.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Run {
    pub schema: u64,
    pub environment: Environment,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub comparison: Option<Basis>,
    pub results: Vec<CaseResult>,
}

/// What a whole run was compared with, and by which rule.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Basis {
    /// The revision, folder or file.
    pub against: String,
    /// Whether old and new were measured together, rather than read from a saved run.
    pub interleaved: bool,
    #[serde(flatten)]
    pub gate: Gate,
    /// Cases that only the old side has.
    pub removed: Vec<String>,
}

/// The figure that is compared, and how much of a rise fails the run.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Gate {
    pub metric: Metric,
    /// A fraction: 0.05 is 5%.
    pub fail_above: Option<f64>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Metric {
    #[default]
    Time,
    Cpu,
    Allocs,
    AllocBytes,
}

impl Metric {
    pub fn is_count(self) -> bool {
        matches!(self, Self::Allocs | Self::AllocBytes)
    }

    /// The figure per call.
    pub fn of(self, result: &CaseResult) -> Option<f64> {
        match self {
            Self::Time => result.median,
            Self::Cpu => result.cpu,
            Self::Allocs => result.allocs,
            Self::AllocBytes => result.alloc_bytes,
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

named_as_in_json!(Metric, Flag, Status, Verdict);

impl Run {
    /// A run made on this machine, now.
    pub fn new(results: Vec<CaseResult>) -> Self {
        Self {
            schema: SCHEMA,
            environment: Environment::detect(),
            comparison: None,
            results,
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
            Some(SCHEMA) => serde_json::from_str(text)
                .map_err(|error| format!("the saved run is damaged: {error}")),
            Some(newer) if newer > SCHEMA => Err(format!(
                "the saved run has schema {newer}, and this version reads only schema {SCHEMA}: upgrade kiwi"
            )),
            _ => Err(format!(
                "this is not a saved run: it lacks \"schema\": {SCHEMA}"
            )),
        }
    }

    pub fn load(path: &Path) -> Result<Self, String> {
        let text = crate::input::read_file(path).map_err(|error| error.to_string());
        text.and_then(|text| Self::from_json(&text))
            .map_err(|problem| format!("{}: {problem}", path.display()))
    }

    /// Appends the results of another run, such as another shard of the same suite.
    pub fn merge(&mut self, other: Self) -> Result<(), String> {
        let known: std::collections::HashSet<_> = self.results.iter().map(CaseResult::id).collect();
        let is_repeat = |result: &&CaseResult| known.contains(&result.id());
        let mut repeats = other.results.iter().filter(is_repeat);
        if let Some(repeat) = repeats.find(|result| result.status == Status::Ok) {
            return Err(format!("{} is in more than one of the runs", repeat.id()));
        }
        match (&mut self.comparison, other.comparison) {
            (Some(ours), Some(theirs)) if ours.gate == theirs.gate => {
                ours.removed.extend(theirs.removed);
                ours.removed.sort();
                ours.removed.dedup();
            }
            (Some(_), Some(_)) => return Err("the runs used different metrics or limits".into()),
            (ours, theirs) => *ours = ours.take().or(theirs),
        }
        self.environment.quick |= other.environment.quick;
        // A file that fails to load does so in every shard.
        let added = other
            .results
            .into_iter()
            .filter(|result| !known.contains(&result.id()));
        self.results.extend(added);
        Ok(())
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

    /// Whether no case failed or regressed.
    pub fn passed(&self) -> bool {
        self.count(Status::Failed) == 0 && self.regressions().next().is_none()
    }

    pub fn metric(&self) -> Metric {
        self.comparison
            .as_ref()
            .map_or(Metric::Time, |basis| basis.gate.metric)
    }
}
