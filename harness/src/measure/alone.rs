//! Measures one case, beside a reference loop that lets a later run be compared with it.

use std::ops::Range;

use super::series::{Bench, ROUNDS_PER_LAYOUT, Series, net_for_ratio};
use super::{MIN_SAMPLES, Machine, Meter, Plan, Workload};
use crate::record::{CaseResult, Reference};
use crate::stats::{finite, median, sum};

/// More buys nothing: the machine's own speed drifts further than this leaves uncertain (ns).
const DEFAULT_BUDGET: f64 = 100e6;
/// A case's budget is spent in this many passes, which show how far it drifts.
pub const PASSES: usize = 5;
/// How many standard deviations lie between the lowest and the middle of five normal values, on
/// average.
const LOWEST_TO_MIDDLE: f64 = 1.16;
const ROUNDS_PER_OVERHEAD: usize = 4;
/// For some 10 µs after the reference loop, other code can run a fifth slower. So short samples share
/// a reference, until they add up to this (ns).
const TIME_BETWEEN_REFERENCES: f64 = 1e6;
/// The reference loop runs once more for each this much of those samples (ns), up to a limit.
const TIME_PER_REFERENCE: f64 = 200_000.0;
const MOST_REFERENCES: usize = 25;

/// Measures side 0 of `work`.
pub fn measure<W: Workload>(
    work: &mut W,
    plan: &Plan,
    machine: &dyn Machine,
) -> Result<CaseResult, W::Error> {
    let mut passes = Passes::start(work, plan, machine)?;
    for _ in 1..PASSES {
        passes.add(work, machine)?;
    }
    Ok(passes.result())
}

/// A measurement of side 0 that is under way. Other cases may run between its passes.
pub struct Passes {
    series: Series,
    /// For each sample, the latest time of the reference loop.
    references: Vec<f64>,
    /// The samples of each pass.
    ranges: Vec<Range<usize>>,
    least_samples: usize,
    budget: f64,
    spent: f64,
}

impl Passes {
    /// Prepares the case and makes its first pass.
    pub fn start<W: Workload>(
        work: &mut W,
        plan: &Plan,
        machine: &dyn Machine,
    ) -> Result<Self, W::Error> {
        let budget = plan
            .time
            .map_or(DEFAULT_BUDGET, |time| time.as_nanos() as f64);
        let mut bench = Bench::new(work, machine);
        let series = bench.prepare(0, plan, budget)?;
        let usual_samples = if series.very_slow { 1 } else { MIN_SAMPLES };
        let references = series
            .times
            .iter()
            .map(|_| time_reference(machine, &series));
        let mut passes = Self {
            references: references.collect(),
            series,
            ranges: Vec::new(),
            least_samples: plan.samples.unwrap_or(usual_samples).max(1),
            budget,
            spent: 0.0,
        };
        passes.sample(&mut bench)?;
        Ok(passes)
    }

    /// Makes the next of the [`PASSES`] passes.
    pub fn add<W: Workload>(
        &mut self,
        work: &mut W,
        machine: &dyn Machine,
    ) -> Result<(), W::Error> {
        self.sample(&mut Bench::new(work, machine))
    }

    /// Samples until the passes so far have had their share of the budget and of the samples.
    fn sample<W: Workload>(&mut self, bench: &mut Bench<W>) -> Result<(), W::Error> {
        let pass = self.ranges.len() + 1;
        let least = self.least_samples.saturating_mul(pass).div_ceil(PASSES);
        let time = self.budget * pass as f64 / PASSES as f64 - self.spent;
        let first = self.ranges.last().map_or(0, |range| range.end);
        let series = &mut self.series;
        while series.times.len() < least || bench.elapsed() < time {
            let round = series.times.len();
            // Another case may have freed this one's code. A slow call drowns the rebuilding.
            let resumes = pass > 1 && round == first && !series.is_slow();
            if resumes || (round > 0 && round.is_multiple_of(ROUNDS_PER_LAYOUT)) {
                bench.move_code(&[0])?;
            }
            if round < MIN_SAMPLES || round.is_multiple_of(ROUNDS_PER_OVERHEAD) {
                bench.sample_overhead(series)?;
            }
            bench.sample(series)?;
            let is_due = round == first || (round + 1).is_multiple_of(rounds_per_reference(series));
            let last = self.references.last().copied().filter(|_| !is_due);
            let reference = last.unwrap_or_else(|| time_reference(bench.machine, series));
            self.references.push(reference);
        }
        self.ranges.push(first..series.times.len());
        self.spent += bench.elapsed();
        Ok(())
    }

    /// The figures of the passes made so far.
    pub fn result(&self) -> CaseResult {
        CaseResult {
            reference: self.reference(),
            ..self.series.result()
        }
    }

    fn reference(&self) -> Option<Reference> {
        // The loop says nothing of the time that a program waits.
        if self.series.is_program {
            return None;
        }
        let times = net_for_ratio(&self.series.times, self.series.overhead());
        let log_ratio = |samples: Range<usize>| {
            let logs =
                samples.filter_map(|sample| finite((times[sample] / self.references[sample]).ln()));
            undisturbed(logs.collect())
        };
        let mut passes: Vec<f64> = self.ranges.iter().cloned().filter_map(log_ratio).collect();
        passes.sort_by(f64::total_cmp);
        Some(Reference {
            log_ratio: log_ratio(0..times.len())?,
            // The ratio shrugs off the disturbed passes, so its drift must too.
            drift: (passes.get(passes.len() / 2)? - passes.first()?) / LOWEST_TO_MIDDLE,
        })
    }
}

/// The mean from the 10th to the 30th percentile. A processor can run one loop half as slow again
/// for tens of milliseconds, which the reference does not show; the lowest tenth holds the
/// disturbed references.
fn undisturbed(mut logs: Vec<f64>) -> Option<f64> {
    logs.sort_by(f64::total_cmp);
    let kept = logs.get(logs.len().div_ceil(10)..=logs.len() * 3 / 10);
    let kept = kept.filter(|kept| !kept.is_empty()).or(logs.get(..1))?;
    Some(sum(kept.iter().copied()) / kept.len() as f64)
}

/// It divides the rounds of a layout, so the call that rebuilds the code comes after a reference.
fn rounds_per_reference(series: &Series) -> usize {
    let rounds = (TIME_BETWEEN_REFERENCES / series.sample_time()) as usize;
    rounds.clamp(1, ROUNDS_PER_LAYOUT).next_power_of_two()
}

/// Long samples are few, and leave the caches cold, so one run of the loop would not do for them.
fn time_reference(machine: &dyn Machine, series: &Series) -> f64 {
    let covered = series.sample_time() * rounds_per_reference(series) as f64;
    let runs = ((covered / TIME_PER_REFERENCE) as usize).clamp(1, MOST_REFERENCES);
    let mut times = [0.0; MOST_REFERENCES];
    for time in &mut times[..runs] {
        let mut meter = Meter::new(machine, false);
        meter.time(|| machine.run_reference());
        *time = meter.reading.time;
    }
    median(&mut times[..runs])
}
