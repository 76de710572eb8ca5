//! A case of which another tool kept only some figures, and no timings.

use serde::Deserialize;

use super::CaseResult;
use crate::stats::{Z_95, finite, student_t};

#[derive(Clone, Copy, Debug, Default, PartialEq, Deserialize)]
pub struct Digest {
    /// How many timings it covers.
    pub count: Option<u64>,
    pub mean: Option<f64>,
    pub median: Option<f64>,
    /// That of a sample, as every such tool gives it.
    pub stddev: Option<f64>,
    pub min: Option<f64>,
    pub max: Option<f64>,
}

impl Digest {
    pub fn map(&self, convert: impl Fn(f64) -> f64 + Copy) -> Self {
        Self {
            count: self.count,
            mean: self.mean.map(convert),
            median: self.median.map(convert),
            stddev: self.stddev.map(convert),
            min: self.min.map(convert),
            max: self.max.map(convert),
        }
    }

    pub fn typical(&self) -> Option<f64> {
        self.median.or(self.mean)
    }

    pub fn is_usable(&self) -> bool {
        let figures = [self.mean, self.median, self.stddev, self.min, self.max];
        self.typical().is_some() && figures.into_iter().flatten().all(f64::is_finite)
    }

    /// What the figures do not tell is `None`, and an unknown count is 0.
    pub fn to_result(self, name: &str) -> CaseResult {
        let mean_ci = || {
            let count = self.count.filter(|&count| count > 1)? as f64;
            let margin = student_t(Z_95, count - 1.0) * self.stddev?.abs() / count.sqrt();
            Some([
                finite(self.mean? - margin)?.max(0.0),
                finite(self.mean? + margin)?,
            ])
        };
        CaseResult {
            name: name.into(),
            iterations: self.count.unwrap_or(0),
            mean: self.mean,
            median: self.median,
            stddev: self.stddev,
            min: self.min,
            max: self.max,
            mean_ci: mean_ci(),
            ops_per_sec: self.mean.and_then(|mean| finite(1e3 / mean)),
            ..CaseResult::default()
        }
    }
}
