//! How a case stands to the one that it was compared with.

use serde::{Deserialize, Serialize};

use super::CaseResult;
use crate::stats::{Interval, Shape, TwoSample};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Verdict {
    Baseline,
    Faster,
    Slower,
    Same,
    Unclear,
    /// The old side has no such case, and cannot run it.
    Added,
    /// Both sides have the case, but the old one gave no figure.
    NotCompared,
}

impl Verdict {
    pub fn is_change(self) -> bool {
        matches!(self, Self::Slower | Self::Faster)
    }
}

/// What a ratio is per, when the two sides do different amounts of work in a call.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Unit {
    #[serde(rename = "per item")]
    Item,
    #[serde(rename = "per byte")]
    Byte,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Comparison {
    pub ratio: Option<f64>,
    pub ratio_ci: Option<Interval>,
    pub verdict: Verdict,
    /// The ratio of total times, which also sees rare slow calls.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub total_ratio: Option<f64>,
    /// The old side's figure per call, in the run's metric.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub before: Option<f64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub steps_before: Option<u64>,
    /// The old side's times, where it is not among the results.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub times_before: Option<Spread>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub steps_ratio: Option<f64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub unit: Option<Unit>,
    /// How often both sides were loaded afresh.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub loads: Option<usize>,
    /// What a reader should know of how the verdict came about.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub notes: Vec<String>,
    /// The lines whose steps have changed, the largest change first. `None` if they are not known.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub causes: Option<Vec<Cause>>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub call_tree: Vec<CallPath>,
    /// Whether the gate failed the case; `None` without a gate.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub regression: Option<bool>,
    #[serde(flatten)]
    pub tests: Option<TwoSample>,
}

/// How one side's times are spread.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Spread {
    pub median: f64,
    pub mean: f64,
    pub p99: f64,
    pub distribution: Shape,
}

impl Spread {
    pub fn of(result: &CaseResult) -> Option<Self> {
        Some(Self {
            median: result.median?,
            mean: result.mean?,
            p99: result.p99?,
            distribution: Some(result.shape()).filter(|shape| !shape.is_empty())?,
        })
    }
}

/// A line, with the steps of all that it answers for.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Cause {
    /// `file:line`, in the new files.
    pub location: String,
    pub function: String,
    pub source: String,
    pub before: u64,
    pub after: u64,
}

/// A function as reached by one path of calls, with its steps and those of its callees.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct CallPath {
    /// The position of its caller, which comes earlier.
    pub parent: Option<usize>,
    pub function: String,
    pub location: String,
    pub before: u64,
    pub after: u64,
}

impl Comparison {
    /// A verdict with no figures.
    pub fn bare(verdict: Verdict) -> Self {
        Self {
            ratio: None,
            ratio_ci: None,
            verdict,
            total_ratio: None,
            before: None,
            steps_before: None,
            times_before: None,
            steps_ratio: None,
            unit: None,
            loads: None,
            notes: Vec::new(),
            causes: None,
            call_tree: Vec::new(),
            regression: None,
            tests: None,
        }
    }

    /// A verdict with no figures, and the reason that it has none.
    pub fn explained(verdict: Verdict, reason: String) -> Self {
        Self {
            notes: vec![reason],
            ..Self::bare(verdict)
        }
    }

    pub fn exact(verdict: Verdict, ratio: f64) -> Self {
        Self {
            ratio: Some(ratio),
            ratio_ci: Some([ratio; 2]),
            ..Self::bare(verdict)
        }
    }

    /// From a logarithmic change and the half-width of its interval.
    pub fn from_log(verdict: Verdict, change: f64, margin: f64) -> Self {
        let ratio = |log: f64| crate::stats::finite(log.exp());
        Self {
            ratio: ratio(change),
            ratio_ci: ratio(change - margin)
                .zip(ratio(change + margin))
                .map(Into::into),
            ..Self::bare(verdict)
        }
    }
}
