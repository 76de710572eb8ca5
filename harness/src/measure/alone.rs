//! Measures one case, beside a reference loop that lets a later run be compared with it.

use super::series::{Bench, ROUNDS_PER_LAYOUT, net_for_ratio};
use super::{MIN_SAMPLES, Machine, Meter, Plan, Workload};
use crate::record::{CaseResult, Reference};
use crate::stats::{blocks, finite, sample_stddev, trimmed_mean};

/// More buys nothing: the machine's own speed drifts further than this leaves uncertain (ns).
const DEFAULT_BUDGET: f64 = 100e6;
/// The run is cut into this many passes to see how far the case drifts.
const PASSES: usize = 5;
const ROUNDS_PER_OVERHEAD: usize = 4;

/// Measures side 0 of `work`. The result has no name yet.
pub fn measure<W: Workload>(
    work: &mut W,
    plan: &Plan,
    machine: &dyn Machine,
) -> Result<CaseResult, W::Error> {
    let budget = plan
        .time
        .map_or(DEFAULT_BUDGET, |time| time.as_nanos() as f64);
    let mut bench = Bench::new(work, machine);
    let mut series = bench.prepare(0, plan, budget)?;
    let least = plan
        .samples
        .unwrap_or(if series.very_slow { 1 } else { MIN_SAMPLES });
    let mut references: Vec<f64> = series
        .times
        .iter()
        .map(|_| time_reference(machine))
        .collect();

    while series.times.len() < least.max(1) || bench.elapsed() < budget {
        let round = series.times.len();
        if round > 0 && round % ROUNDS_PER_LAYOUT == 0 {
            bench.move_code(&[0])?;
        }
        if round < MIN_SAMPLES || round % ROUNDS_PER_OVERHEAD == 0 {
            bench.sample_overhead(&mut series)?;
        }
        bench.sample(&mut series)?;
        references.push(time_reference(machine));
    }

    let times = net_for_ratio(&series.times, series.overhead());
    Ok(CaseResult {
        reference: relate(&times, &references),
        ..series.result()
    })
}

fn time_reference(machine: &dyn Machine) -> f64 {
    let mut meter = Meter::new(machine, false);
    meter.time(|| machine.run_reference());
    meter.reading.time
}

fn relate(times: &[f64], references: &[f64]) -> Option<Reference> {
    let pairs = times.iter().zip(references);
    let logs: Vec<f64> = pairs
        .filter_map(|(time, unit)| finite((time / unit).ln()))
        .collect();
    let passes: Vec<f64> = blocks(&logs, PASSES)
        .map(|pass| trimmed_mean(pass).value)
        .collect();
    Some(Reference {
        log_ratio: finite(trimmed_mean(&logs).value)?,
        drift: finite(sample_stddev(&passes))?,
    })
}
