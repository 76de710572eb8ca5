//! Turns timings into a full result.

use crate::histogram::Histogram;
use crate::read::{Case, Measured};
use crate::record::{CaseResult, Flag, Status};
use crate::stats::{self, Distribution, Interval, Shape, Summary, Z_95, finite};

/// Neighbouring samples are merged to keep a result to this many.
const MAX_SAMPLES: usize = 2_000;
pub(super) const FEW_SAMPLES: u64 = 10;
/// An interval of the median wider than this share of it makes a result noisy.
const NOISY_WIDTH: f64 = 0.1;

/// Timings in milliseconds that the engine did not take itself.
pub struct Timings {
    /// None for a case that has only a summary, or no figures at all.
    pub(super) distribution: Option<Distribution>,
    pub(super) result: CaseResult,
}

impl Timings {
    pub fn from_list(name: &str, timings: &[f64]) -> Option<Self> {
        let distribution = Distribution::of(timings)?;
        Some(Self::named(
            name,
            distribution,
            describe_batches(timings, 1),
        ))
    }

    pub fn from_histogram(name: &str, histogram: &Histogram) -> Option<Self> {
        let distribution = histogram.distribution()?;
        let count = distribution.count();
        let (mean, stddev) = (distribution.mean(), distribution.moment(2).sqrt());
        let summary = Summary {
            total: mean * count as f64,
            mean,
            median: distribution.quantile(0.5),
            min: distribution.at_rank(1),
            max: distribution.at_rank(count),
            stddev,
        };
        // A histogram keeps no order, so evenly spaced quantiles stand in for its samples.
        let kept = count.min(MAX_SAMPLES as u64);
        let rank = |index: u64| ((index as f64 + 0.5) / kept as f64 * count as f64) as u64 + 1;
        let result = CaseResult {
            samples: (0..kept)
                .map(|index| distribution.at_rank(rank(index)))
                .collect(),
            median_ci: histogram.percentile_ci(50.0).filter(|_| count > 1),
            ..figures(&summary, &distribution, 0.0, 1)
        };
        Some(Self::named(name, distribution, result))
    }

    pub fn from_case(case: &Case) -> Option<Self> {
        let unmeasured =
            |status, reason: &String| CaseResult::unmeasured(&case.name, status, reason.clone());
        let result = match &case.measured {
            Measured::Timings(timings) => return Self::from_list(&case.name, timings),
            Measured::Summary(digest) => digest.to_result(&case.name),
            Measured::Failed(reason) => unmeasured(Status::Failed, reason),
            Measured::Skipped(reason) => unmeasured(Status::Skipped, reason),
        };
        Some(Self {
            distribution: None,
            result,
        })
    }

    /// A result that an earlier description gave, to compare by its samples.
    pub fn from_result(result: CaseResult) -> Option<Self> {
        Some(Self {
            distribution: Some(Distribution::of(&result.samples)?),
            result,
        })
    }

    fn named(name: &str, distribution: Distribution, mut result: CaseResult) -> Self {
        result.name = name.into();
        mark_spread(&mut result);
        Self {
            distribution: Some(distribution),
            result,
        }
    }

    pub fn count(&self) -> u64 {
        self.distribution.as_ref().map_or(0, Distribution::count)
    }

    pub fn into_result(self) -> CaseResult {
        self.result
    }
}

/// Describes the per-call times of batches of `batch` calls, in the order taken.
pub(super) fn describe_batches(times: &[f64], batch: u64) -> CaseResult {
    let Some((summary, distribution)) =
        Summary::of(&mut times.to_vec()).zip(Distribution::of(times))
    else {
        return CaseResult::default();
    };
    let block_error = stats::block_error(times, stats::mean);
    CaseResult {
        samples: stats::blocks(times, MAX_SAMPLES).map(stats::mean).collect(),
        median_ci: stats::median_interval(times).map(|ends| within_data(ends, &summary)),
        ..figures(&summary, &distribution, block_error, batch)
    }
}

fn figures(summary: &Summary, spread: &Distribution, block_error: f64, batch: u64) -> CaseResult {
    let freedom = spread.count() as f64 - 1.0;
    let margin = finite(summary.stddev / freedom.sqrt())
        .and_then(|error| finite(stats::student_t(Z_95, freedom) * error.max(block_error)));
    let around_mean = |margin| within_data([summary.mean - margin, summary.mean + margin], summary);
    CaseResult {
        iterations: spread.count().saturating_mul(batch),
        total: finite(summary.total * batch as f64),
        mean: Some(summary.mean),
        median: Some(summary.median),
        min: Some(summary.min),
        max: Some(summary.max),
        stddev: finite(summary.stddev),
        p75: Some(spread.quantile(0.75)),
        p99: Some(spread.quantile(0.99)),
        mean_ci: margin
            .map(around_mean)
            .filter(|ends| ends.iter().all(|end| end.is_finite())),
        skewness: spread.skewness(),
        kurtosis: spread.kurtosis(),
        ops_per_sec: finite(1e3 / summary.mean).filter(|rate| *rate > 0.0),
        batch: Some(batch),
        distribution: Shape::thinned(spread),
        ..CaseResult::default()
    }
}

/// An interval from a symmetric error can reach past every timing.
fn within_data(ends: Interval, summary: &Summary) -> Interval {
    ends.map(|end| end.max(summary.min).min(summary.max))
}

/// Flags a result whose samples are too few, or too scattered to pin its median down.
pub(super) fn mark_spread(result: &mut CaseResult) {
    let interval = result.median_ci.zip(result.median);
    let is_wide = interval.is_some_and(|([low, high], mid)| high - low > NOISY_WIDTH * mid.abs());
    if is_wide && !result.has(Flag::AtFloor) {
        result.flags.push(Flag::HighVariance);
    }
    if result.sample_count() < FEW_SAMPLES {
        result.flags.push(Flag::FewSamples);
    }
}
