//! Standard errors and confidence intervals that tolerate outliers and drift.

use statrs::distribution::{ContinuousCDF, Normal, StudentsT};

use super::{mean, median, sample_stddev};

/// `[low, high]`.
pub type Interval = [f64; 2];

/// The normal deviate that leaves 2.5% in each tail.
pub const Z_95: f64 = 1.959_963_984_540_054;

/// The share dropped from each end by [`trimmed_mean`].
const TRIM: f64 = 0.2;
/// Neighbouring samples are correlated, so a run is also judged as this many consecutive blocks.
const BLOCKS: usize = 16;
/// Blocks of fewer than ten samples say too little.
const MIN_SAMPLES_FOR_BLOCKS: usize = 10 * BLOCKS;

/// A value with its standard error.
#[derive(Clone, Copy, Debug)]
pub struct Estimate {
    pub value: f64,
    pub error: f64,
}

/// Student's quantile at the tail that the normal deviate `z` leaves.
pub fn student_t(z: f64, degrees_of_freedom: f64) -> f64 {
    // The incomplete beta function converges badly for huge parameters, where this is exact enough.
    if degrees_of_freedom > 10_000.0 {
        return z + (z.powi(3) + z) / (4.0 * degrees_of_freedom);
    }
    StudentsT::new(0.0, 1.0, degrees_of_freedom.max(1.0))
        .map_or(z, |t| t.inverse_cdf(Normal::standard().cdf(z)))
}

/// The mean of the middle 60%, with Yuen's standard error (NaN for a single value).
pub fn trimmed_mean(values: &[f64]) -> Estimate {
    let mut sorted = values.to_vec();
    sorted.sort_unstable_by(f64::total_cmp);
    let dropped = (values.len() as f64 * TRIM) as usize;
    let kept = dropped..values.len() - dropped;
    let value = mean(&sorted[kept.clone()]);
    if dropped > 0 {
        let (lowest, highest) = (sorted[kept.start], sorted[kept.end - 1]);
        sorted[..kept.start].fill(lowest);
        sorted[kept.end..].fill(highest);
    }
    let squares = super::stddev(&sorted).powi(2) * sorted.len() as f64;
    let count = kept.len() as f64;
    Estimate {
        value,
        error: (squares / (count * (count - 1.0))).sqrt(),
    }
}

/// Cuts `values` into `count` consecutive runs of nearly equal length.
pub fn blocks<T>(values: &[T], count: usize) -> impl Iterator<Item = &[T]> {
    let count = count.min(values.len());
    let edge = move |index: usize| index * values.len() / count;
    (0..count).map(move |index| &values[edge(index)..edge(index + 1)])
}

/// The standard error of `estimator` across consecutive blocks; zero if the run is too short.
pub fn block_error(values: &[f64], estimator: impl Fn(&[f64]) -> f64) -> f64 {
    if values.len() < MIN_SAMPLES_FOR_BLOCKS {
        return 0.0;
    }
    let estimates: Vec<f64> = blocks(values, BLOCKS).map(estimator).collect();
    sample_stddev(&estimates) / (BLOCKS as f64).sqrt()
}

/// The ranks (from 1) between which the quantile at `fraction` lies with 95% confidence.
pub fn quantile_ranks(count: u64, fraction: f64) -> [u64; 2] {
    let expected = count as f64 * fraction;
    let margin = Z_95 * (expected * (1.0 - fraction)).sqrt();
    [
        (expected - margin).round(),
        (expected + margin + 1.0).round(),
    ]
    .map(|rank| (rank as u64).clamp(1, count.max(1)))
}

/// The 95% interval of the median of values in time order: by ranks, or by blocks if wider.
pub fn median_interval(values: &[f64]) -> Option<Interval> {
    if values.len() < 2 {
        return None;
    }
    let mut scratch = values.to_vec();
    let centre = median(&mut scratch);
    let [low, high] = quantile_ranks(values.len() as u64, 0.5).map(|rank| {
        *scratch
            .select_nth_unstable_by(rank as usize - 1, f64::total_cmp)
            .1
    });
    let error = block_error(values, |block| median(&mut block.to_vec()));
    let margin = super::finite(error * student_t(Z_95, (BLOCKS - 1) as f64))?;
    Some([low.min(centre - margin), high.max(centre + margin)])
}
