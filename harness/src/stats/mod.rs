//! Statistics on slices of finite numbers: summaries, intervals, two-sample tests, growth.

mod bins;
mod growth;
mod intervals;
#[cfg(test)]
mod scipy_tests;
mod summary;
mod two_sample;

pub use bins::{Bins, Shape};
pub use growth::{CurveTerm, GrowthFit, fit_growth};
pub use intervals::{
    Estimate, Interval, Z_95, block_error, blocks, median_interval, quantile_ranks, student_t,
    trimmed_mean,
};
pub use summary::{Summary, mean, median, neighbours, quantile, sample_stddev, stddev, sum};
pub use two_sample::{Distribution, TwoSample};

/// `value`, unless it is NaN or infinite and so has no meaning as a figure.
pub fn finite(value: f64) -> Option<f64> {
    value.is_finite().then_some(value)
}
