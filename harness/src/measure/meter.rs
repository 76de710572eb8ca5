//! Times the stretches of a batch that a workload marks, leaving out time lost to other processes.

use super::Machine;
use crate::allocations::{self, Allocations};
use crate::program::Cost;

/// Wall time beyond CPU time by more than this (in ns) means that the thread was off the processor.
const OFF_CPU: f64 = 2_000.0;

/// What one batch cost, in nanoseconds.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Reading {
    pub time: f64,
    pub cpu: Option<f64>,
    /// Whether the thread slept or waited.
    pub blocked: bool,
    pub allocations: Allocations,
    /// The sum of the runs of a program, with the highest peak.
    pub program: Option<Cost>,
}

/// A stopwatch that the engine hands to a workload for one batch.
pub struct Meter<'m> {
    machine: &'m dyn Machine,
    counts_allocations: bool,
    pub(super) reading: Reading,
}

impl<'m> Meter<'m> {
    pub(super) fn new(machine: &'m dyn Machine, counts_allocations: bool) -> Self {
        Self {
            machine,
            counts_allocations,
            reading: Reading::default(),
        }
    }

    /// Whether this batch is run for its memory, which earlier garbage must not blur.
    pub fn counts_allocations(&self) -> bool {
        self.counts_allocations
    }

    /// Runs `work` and adds its cost to the batch.
    pub fn time<T>(&mut self, work: impl FnOnce() -> T) -> T {
        let mut work = Some(work);
        let mut outcome = None;
        self.time_erased(&mut || outcome = work.take().map(|work| work()));
        outcome.expect("the work runs exactly once")
    }

    /// Adds one run of a program to the batch.
    pub fn add_program(&mut self, cost: Cost) {
        let reading = &mut self.reading;
        reading.time += cost.wall;
        *reading.cpu.get_or_insert(0.0) += cost.user + cost.system;
        reading.program = Some(reading.program.map_or(cost, |sum| Cost {
            wall: sum.wall + cost.wall,
            user: sum.user + cost.user,
            system: sum.system + cost.system,
            queued: sum.queued + cost.queued,
            peak_bytes: sum.peak_bytes.max(cost.peak_bytes),
            only_computed: sum.only_computed && cost.only_computed,
        }));
    }

    /// Runs `work` and takes its cost off the batch.
    pub(super) fn refund<T>(&mut self, work: impl FnOnce() -> T) {
        let mut meter = Self::new(self.machine, false);
        meter.time(work);
        let less = |cost: f64, refund: f64| (cost - refund).max(cost / 4.0);
        let (ours, theirs) = (&mut self.reading, meter.reading);
        ours.time = less(ours.time, theirs.time);
        ours.cpu = ours
            .cpu
            .zip(theirs.cpu)
            .map(|(cost, refund)| less(cost, refund));
    }

    /// Not generic, so that every side and the empty body run through the same machine code.
    fn time_erased(&mut self, work: &mut dyn FnMut()) {
        if !self.counts_allocations {
            return self.read_clocks_around(work);
        }
        let ((), made) = allocations::count(|| self.read_clocks_around(work));
        self.reading.allocations.count += made.count;
        self.reading.allocations.bytes += made.bytes;
        self.reading.allocations.peak = self.reading.allocations.peak.max(made.peak);
    }

    fn read_clocks_around(&mut self, work: &mut dyn FnMut()) {
        let machine = self.machine;
        let sleeps = machine.usage().sleeps;
        let cpu_start = machine.cpu();
        let wall_start = machine.wall();
        work();
        let wall = machine.wall() - wall_start;
        let cpu = machine.cpu().zip(cpu_start).map(|(end, start)| end - start);

        let mut time = wall;
        if let Some(cpu) = cpu {
            *self.reading.cpu.get_or_insert(0.0) += cpu.min(wall);
            if wall > cpu + OFF_CPU {
                if machine.usage().sleeps == sleeps {
                    time = cpu;
                } else {
                    self.reading.blocked = true;
                }
            }
        }
        self.reading.time += time;
    }
}
