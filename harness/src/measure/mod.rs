//! The engine: calibrates, samples and compares workloads, and gives every verdict.

mod alone;
mod baseline;
mod describe;
mod interleaved;
mod machine;
mod meter;
mod series;
#[cfg(test)]
mod tests;
mod verdict;

use std::time::Duration;

pub use alone::{PASSES, Passes, measure};
pub use baseline::{compare_counts, compare_saved, confirm, is_regression, per_item};
pub use describe::{Timings, compare_timings};
pub use interleaved::compare;
pub use machine::{Machine, ThisMachine, Usage, clock_cost};
pub use meter::Meter;

use crate::record::Gate;

/// The code under test: one or more *sides*, numbered from 0.
pub trait Workload {
    type Error;

    /// Makes `calls` calls of a side. Only what runs inside [`Meter::time`] counts.
    fn run(&mut self, side: usize, calls: u64, meter: &mut Meter) -> Result<(), Self::Error>;

    /// Does as `run` does with a body that is empty, to show the harness's own cost.
    fn run_empty(&mut self, side: usize, calls: u64, meter: &mut Meter) -> Result<(), Self::Error>;

    /// Whether each call needs untimed preparation, which makes a long batch costly.
    fn prepares_each_call(&self, _side: usize) -> bool {
        false
    }

    /// Whether the first call was seen to change data that the second left alone.
    fn uses_up_its_data(&self, _side: usize) -> bool {
        false
    }

    /// Frees the code of every side, so that the next run lays it out at new addresses.
    fn release_code(&mut self) {}
}

/// How much to measure. What is `None` is chosen by the engine.
#[derive(Clone, Copy, Debug, Default)]
pub struct Plan {
    /// Wall time for one case or one comparison, preparation included.
    pub time: Option<Duration>,
    /// The least number of samples.
    pub samples: Option<usize>,
    /// Calls per sample.
    pub batch: Option<u64>,
    /// A comparison uses this metric, and may stop once it is clear of the limit.
    pub gate: Gate,
}

/// Even a slow call is sampled this often.
const MIN_SAMPLES: usize = 5;
