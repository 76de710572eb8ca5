//! One side's samples: how they are calibrated, taken, and turned into a result.

use std::hint::black_box;

use serde::{Deserialize, Serialize};

use super::describe::{describe_batches, mark_spread};
use super::garbage::Garbage;
use super::meter::Reading;
use super::{Batch, Machine, Meter, Plan, Workload};
use crate::NANOS_PER_MS;
use crate::program::Cost;
use crate::record::{CaseResult, Flag};
use crate::stats::{finite, mean, median};
use crate::steps::Steps;

/// Long enough to drown the clock, short enough that most batches escape interrupts (ns).
const BATCH_TIME: f64 = 14_000.0;
/// A long budget makes longer batches rather than more samples than this.
const MOST_SAMPLES: f64 = 200_000.0;
const MAX_BATCH: u64 = 1 << 24;
/// A calibration run that takes this long, preparation included, is not repeated (ns).
const COSTLY_RUN: f64 = 1e6;
/// Calls that take this long are not spent on calibration (ns).
const SLOW_CALL: f64 = 5e6;
/// Calls that take this long are made just twice, and counted once (ns).
const VERY_SLOW_CALL: f64 = 1e9;
/// A first call is flagged if it takes this many times as long as a later one, beyond what cold
/// caches and each page fault may cost it (ns).
const SLOW_FIRST_CALL: f64 = 2.5;
const COLD_START: f64 = 50_000.0;
const PAGE_FAULT: f64 = 40_000.0;
/// Allocations are counted over up to this many calls and steps, which averages out a container's
/// occasional growth.
const CALLS_TO_COUNT: u64 = 64;
const STEPS_TO_COUNT: u64 = 8_192;
/// The draw of random data for every count, and for the first sample. Calibration takes those between.
pub(super) const COUNTED_DRAW: u64 = 1;
const FIRST_SAMPLED_DRAW: u64 = 1 << 16;
/// Identical code at other addresses differs steadily by 1-2%, so it is moved this often.
pub(super) const ROUNDS_PER_LAYOUT: usize = 16;

/// Judges a first call, which had `faults` page faults, by a `later` one that also built its code (ns).
pub fn is_first_call_slow(first: f64, later: f64, faults: u64, uses_up_its_data: bool) -> bool {
    let excuse = match uses_up_its_data {
        true => 0.0,
        false => COLD_START + (faults as f64 * PAGE_FAULT).min(COSTLY_RUN),
    };
    first > SLOW_FIRST_CALL * later + excuse
}

/// A workload on a machine, with the randomness that keeps order and layout from biasing it.
pub(super) struct Bench<'a, W> {
    work: &'a mut W,
    pub machine: &'a dyn Machine,
    pub random: fastrand::Rng,
    padding: [Vec<u8>; 30],
    started: f64,
}

impl<'a, W: Workload> Bench<'a, W> {
    pub fn new(work: &'a mut W, machine: &'a dyn Machine) -> Self {
        let random = fastrand::Rng::with_seed(machine.seed());
        Self {
            work,
            machine,
            random,
            padding: Default::default(),
            started: machine.wall(),
        }
    }

    pub fn elapsed(&self) -> f64 {
        self.machine.wall() - self.started
    }

    fn read(&mut self, side: usize, batch: Batch, counting: bool) -> Result<Reading, W::Error> {
        let mut meter = Meter::new(self.machine, counting);
        self.work.run(side, batch, &mut meter)?;
        Ok(meter.reading)
    }

    fn read_one(&mut self, side: usize, draw: u64, counting: bool) -> Result<Reading, W::Error> {
        self.read(side, Batch { calls: 1, draw }, counting)
    }

    fn read_empty(&mut self, side: usize, calls: u64, counting: bool) -> Result<Reading, W::Error> {
        let mut meter = Meter::new(self.machine, counting);
        self.work.run_empty(side, calls, &mut meter)?;
        Ok(meter.reading)
    }

    /// Warms a side up, sizes its batches and counts its steps and its memory.
    pub fn prepare(&mut self, side: usize, plan: &Plan, budget: f64) -> Result<Series, W::Error> {
        if self.work.is_program(side) {
            return self.prepare_program(side, plan);
        }
        self.read_empty(side, 1, false)?;
        let faults = self.machine.usage().page_faults;
        let first = self.read_one(side, 0, false)?;
        // Waiting for the disk to deliver a page of the program is not the body's doing.
        let first = first.cpu.unwrap_or(first.time);
        let faults = self.machine.usage().page_faults - faults;
        let mut series = Series {
            side,
            description: self.work.description(side),
            batch: plan.batch.unwrap_or(1),
            ..Series::default()
        };

        let second = self.read_one(side, COUNTED_DRAW, true)?;
        series.leaves_garbage = self.work.collect_garbage(side);
        series.call_time = second.time;
        series.very_slow = second.time > VERY_SLOW_CALL;
        // Counts come before anything whose number of calls depends on the clock.
        series.steps = self.work.count_steps(side, COUNTED_DRAW)?;
        if let Some(total) = series.steps.as_ref().map(|steps| steps.total)
            && (!series.very_slow || plan.gate.fail_above.is_some())
        {
            let again = self.work.count_steps(side, COUNTED_DRAW)?;
            series.has_inexact_steps = again.is_none_or(|again| again.total != total);
        }
        if series.is_slow() {
            series.count_allocations(second, Reading::default(), 1);
            series.peak_bytes = second.allocations.peak;
            series.first_call_slow = first > SLOW_FIRST_CALL * second.time;
            if series.very_slow {
                series.batch = 1;
                series.push(second);
            }
            return Ok(series);
        }

        // The first call also built its code and touched new pages, which is no fault of the body.
        self.work.release_code();
        let cold = self.read_one(side, 0, false)?.time;
        series.first_call_slow =
            is_first_call_slow(first, cold, faults, self.work.uses_up_its_data(side));

        self.count_memory(&mut series)?;
        self.calibrate(&mut series, BATCH_TIME.max(budget / MOST_SAMPLES))?;
        series.batch = plan.batch.unwrap_or(series.batch);
        Ok(series)
    }

    /// A program has nothing to count or calibrate. One run brings its files into memory.
    fn prepare_program(&mut self, side: usize, plan: &Plan) -> Result<Series, W::Error> {
        let call_time = self.read_one(side, 0, false)?.time;
        Ok(Series {
            side,
            description: self.work.description(side),
            batch: plan.batch.unwrap_or(1),
            call_time,
            is_program: true,
            ..Series::default()
        })
    }

    /// Warms up a side that an earlier load has calibrated.
    pub fn warm_up(&mut self, series: &Series) -> Result<(), W::Error> {
        self.read_empty(series.side, 1, false)?;
        if !series.very_slow || series.first_call_slow {
            self.read_one(series.side, 0, false)?;
        }
        self.work.collect_garbage(series.side);
        Ok(())
    }

    pub fn time_collection(&mut self, side: usize) -> f64 {
        let mut meter = Meter::new(self.machine, false);
        meter.time(|| self.work.collect_garbage(side));
        meter.reading.time
    }

    fn count_memory(&mut self, series: &mut Series) -> Result<(), W::Error> {
        let side = series.side;
        self.read_empty(side, 1, false)?;
        let (one, none) = (
            self.read_one(side, COUNTED_DRAW, true)?,
            self.read_empty(side, 1, true)?,
        );
        series.peak_bytes = one.allocations.peak.saturating_sub(none.allocations.peak);

        let steps = series.steps.as_ref().map_or(u64::MAX, |steps| steps.total);
        let is_short = steps <= STEPS_TO_COUNT / CALLS_TO_COUNT
            && one.time < BATCH_TIME * CALLS_TO_COUNT as f64;
        let is_cheap = is_short && !self.work.prepares_each_call(side);
        let calls = if is_cheap { CALLS_TO_COUNT } else { 1 };
        let (full, empty) = match calls {
            1 => (one, none),
            _ => (
                self.read(
                    side,
                    Batch {
                        calls,
                        draw: COUNTED_DRAW,
                    },
                    true,
                )?,
                self.read_empty(side, calls, true)?,
            ),
        };
        series.count_allocations(full, empty, calls);
        series.leaves_garbage |= self.work.collect_garbage(side);
        Ok(())
    }

    fn calibrate(&mut self, series: &mut Series, target: f64) -> Result<(), W::Error> {
        series.batch = 1;
        let mut draw = COUNTED_DRAW;
        loop {
            let (mut best, mut costly) = (f64::INFINITY, false);
            for _ in 0..3 {
                let start = self.elapsed();
                draw += 1;
                let time = self
                    .read(
                        series.side,
                        Batch {
                            calls: series.batch,
                            draw,
                        },
                        false,
                    )?
                    .time;
                best = best.min(time);
                costly = self.elapsed() - start - time > COSTLY_RUN;
                if costly {
                    break;
                }
            }
            series.call_time = best / series.batch as f64;
            series.cut_short = costly && self.work.prepares_each_call(series.side);
            if best >= target || series.cut_short || series.batch >= MAX_BATCH {
                return Ok(());
            }
            let stride = if costly {
                (target / best).clamp(2.0, 32.0)
            } else {
                2.0
            };
            series.batch *= stride as u64;
        }
    }

    pub fn sample(&mut self, series: &mut Series) -> Result<(), W::Error> {
        let draw = FIRST_SAMPLED_DRAW + (series.earlier_samples + series.times.len()) as u64;
        let (side, calls) = (series.side, series.batch);
        let mut meter = Meter::new(self.machine, false);
        self.work.run(side, Batch { calls, draw }, &mut meter)?;
        series
            .garbage
            .after_batch(&mut meter, || self.work.collect_garbage(side));
        series.push(meter.reading);
        Ok(())
    }

    pub fn sample_overhead(&mut self, series: &mut Series) -> Result<(), W::Error> {
        self.read_empty(series.side, 1, false)?;
        let reading = self.read_empty(series.side, series.batch, false)?;
        series.overheads.push(reading.time / series.batch as f64);
        Ok(())
    }

    /// Frees all the code, stirs the heap, and has each side rebuilt by an untimed call.
    pub fn move_code(&mut self, sides: &[usize]) -> Result<(), W::Error> {
        self.work.release_code();
        for _ in 0..12 {
            let block = self.random.usize(..self.padding.len());
            self.padding[block] = black_box(Vec::with_capacity(self.random.usize(8..208)));
        }
        let draw = self.random.u64(..);
        for &side in sides {
            if !self.work.is_program(side) {
                self.read_one(side, draw, false)?;
            }
        }
        Ok(())
    }
}

/// The samples of one side. Times are per call, in nanoseconds, overhead included.
#[derive(Clone, Default, Serialize, Deserialize)]
pub(super) struct Series {
    pub side: usize,
    pub description: CaseResult,
    pub batch: u64,
    /// A rough time per call, from calibration.
    pub call_time: f64,
    pub very_slow: bool,
    /// Preparing calls costs so much that batches are shorter than the clock needs.
    pub cut_short: bool,
    pub is_program: bool,
    /// For a program: what each batch cost.
    runs: Vec<Cost>,
    pub leaves_garbage: bool,
    pub garbage: Garbage,
    pub times: Vec<f64>,
    pub cpu_times: Vec<f64>,
    overheads: Vec<f64>,
    blocked: usize,
    first_call_slow: bool,
    allocs: f64,
    alloc_bytes: f64,
    peak_bytes: u64,
    pub steps: Option<Steps>,
    has_inexact_steps: bool,
    /// Those of earlier loads, whose draws are not used again.
    earlier_samples: usize,
}

impl Series {
    fn push(&mut self, reading: Reading) {
        let calls = self.batch as f64;
        self.times.push(reading.time / calls);
        self.cpu_times.extend(reading.cpu.map(|cpu| cpu / calls));
        self.runs.extend(reading.program);
        self.blocked += usize::from(reading.blocked);
    }

    fn count_allocations(&mut self, full: Reading, empty: Reading, calls: u64) {
        let (full, empty) = (full.allocations, empty.allocations);
        self.allocs = full.count.saturating_sub(empty.count) as f64 / calls as f64;
        self.alloc_bytes = full.bytes.saturating_sub(empty.bytes) as f64 / calls as f64;
    }

    /// A series with no samples yet, that goes on where this one ends.
    pub fn sequel(&self) -> Self {
        Self {
            side: self.side,
            batch: self.batch,
            call_time: self.call_time,
            very_slow: self.very_slow,
            garbage: self.garbage,
            is_program: self.is_program,
            first_call_slow: self.first_call_slow,
            earlier_samples: self.earlier_samples + self.times.len(),
            ..Self::default()
        }
    }

    pub fn extend(&mut self, sequel: Self) {
        self.times.extend(sequel.times);
        self.cpu_times.extend(sequel.cpu_times);
        self.overheads.extend(sequel.overheads);
        self.runs.extend(sequel.runs);
        self.blocked += sequel.blocked;
    }

    /// For a program that nearly always only computes: its CPU time, which other processes do not add
    /// to, and for the other runs its wall time less that in the queue.
    pub fn undisturbed_times(&self) -> Option<Vec<f64>> {
        let others = self.runs.iter().filter(|run| !run.only_computed).count();
        let time = |run: &Cost| {
            if run.only_computed {
                run.user + run.system
            } else {
                (run.wall - run.queued).max(run.user + run.system)
            }
        };
        (others * 4 < self.runs.len()).then(|| {
            self.runs
                .iter()
                .map(|run| time(run) / self.batch as f64)
                .collect()
        })
    }

    pub fn sample_time(&self) -> f64 {
        self.call_time * self.batch as f64
    }

    pub fn is_slow(&self) -> bool {
        self.call_time > SLOW_CALL
    }

    pub fn overhead(&self) -> f64 {
        finite(median(&mut self.overheads.clone())).unwrap_or(0.0)
    }

    pub fn result(&self) -> CaseResult {
        let overhead = self.overhead();
        let net = |times: &[f64]| -> Vec<f64> {
            times
                .iter()
                .map(|time| (time - overhead).max(0.0) / NANOS_PER_MS)
                .collect()
        };
        let CaseResult {
            name,
            items,
            byte_count,
            series,
            size,
            fail_above,
            ..
        } = self.description.clone();
        let mut result = CaseResult {
            name,
            items,
            byte_count,
            series,
            size,
            fail_above,
            steps: self.steps.as_ref().map(|steps| steps.total),
            peak_bytes: Some(self.peak_bytes),
            ..describe_batches(&net(&self.times), self.batch)
        };
        result.cpu = finite(median(&mut net(&self.cpu_times)));
        if self.is_program {
            let each = |figure: fn(&Cost) -> f64| self.runs.iter().map(figure).collect::<Vec<_>>();
            let per_call =
                |times: Vec<f64>| finite(mean(&times) / self.batch as f64 / NANOS_PER_MS);
            result.user = per_call(each(|run| run.user));
            result.system = per_call(each(|run| run.system));
            result.peak_bytes = Some(median(&mut each(|run| run.peak_bytes as f64)) as u64);
        } else {
            result.overhead = Some(overhead / NANOS_PER_MS);
            result.allocs = Some(self.allocs);
            result.alloc_bytes = Some(self.alloc_bytes);
        }

        let typical = result.median.unwrap_or(0.0) * NANOS_PER_MS;
        // After a long preparation the caches are cold, which alone can cost a microsecond.
        let lost_in_clock = self.cut_short && typical * (self.batch as f64) < 2_000.0;
        if typical < 2.0 * overhead || typical == 0.0 || lost_in_clock {
            result.flags.push(Flag::AtFloor);
        }
        mark_spread(&mut result);
        if self.blocked * 200 > self.times.len() {
            result.flags.push(Flag::Blocking);
        }
        if self.first_call_slow {
            result.flags.push(Flag::FirstCallSlow);
        }
        if self.has_inexact_steps {
            result.flags.push(Flag::InexactSteps);
        }
        result
    }
}

/// Subtracts `overhead`, but keeps a time positive so that ratios stay defined at the floor.
pub(super) fn net_for_ratio(times: &[f64], overhead: f64) -> Vec<f64> {
    let subtracted = overhead.min(median(&mut times.to_vec()) / 2.0);
    times
        .iter()
        .map(|time| (time - subtracted).max(time / 4.0).max(1e-3))
        .collect()
}
