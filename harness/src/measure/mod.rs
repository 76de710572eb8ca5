//! The engine: calibrates, samples and compares workloads, and gives every verdict.

mod alone;
mod baseline;
mod describe;
mod garbage;
mod gate;
mod history;
mod interleaved;
mod lists;
mod loads;
mod machine;
mod meter;
mod series;
#[cfg(test)]
mod tests;
mod verdict;
mod work;

use std::time::Duration;

use serde::{Deserialize, Serialize};

pub use alone::{PASSES, Passes, measure};
pub use baseline::{SavedVerdict, compare_saved};
pub use describe::Timings;
pub use history::{confirm_change, count, may_have_changed};
pub use interleaved::compare;
pub use lists::{compare_by_name, compare_timings};
pub use loads::{Evidence, Judged};
pub use machine::{Machine, ThisMachine, Usage, clock_cost};
pub use meter::Meter;
pub use series::is_first_call_slow;

use crate::record::{CaseResult, Gate};
use crate::steps::Steps;

/// The code under test: one or more *sides*, numbered from 0.
pub trait Workload {
    type Error;

    /// Makes a batch of calls of a side. Only what runs inside [`Meter::time`] counts.
    fn run(&mut self, side: usize, batch: Batch, meter: &mut Meter) -> Result<(), Self::Error>;

    /// Does as `run` does with a body that is empty, to show the harness's own cost.
    fn run_empty(&mut self, side: usize, calls: u64, meter: &mut Meter) -> Result<(), Self::Error>;

    /// Makes one call with the random data of `draw`, and counts its work. A workload that cannot
    /// count makes no call.
    fn count_steps(&mut self, _side: usize, _draw: u64) -> Result<Option<Steps>, Self::Error> {
        Ok(None)
    }

    /// Frees what a side has left for a collector, and tells whether there was any.
    fn collect_garbage(&mut self, _side: usize) -> bool {
        false
    }

    /// A result that holds what describes a side: its name, its items and its place in a series.
    fn description(&self, _side: usize) -> CaseResult {
        CaseResult::default()
    }

    /// Whether a side is another program, whose runs go to [`Meter::add_program`].
    fn is_program(&self, _side: usize) -> bool {
        false
    }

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

/// Calls that are timed together.
#[derive(Clone, Copy, Debug)]
pub struct Batch {
    pub calls: u64,
    /// Batches of one draw get the same random data, on any side and in any run.
    pub draw: u64,
}

/// How much to measure. What is `None` is chosen by the engine.
#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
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
