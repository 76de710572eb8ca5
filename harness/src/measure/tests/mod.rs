//! The engine against a made-up machine, so that no test depends on the real clock.

mod garbage;
mod loads;
mod programs;

use std::cell::{Cell, RefCell};
use std::time::Duration;

use super::*;
use crate::record::{CaseResult, Flag, Verdict};

const OVERHEAD: f64 = 5.0;
const CLOCK_READ: f64 = 25.0;

/// A machine with jitter, interrupts, preemption, and optionally load from some moment on.
struct Simulated {
    wall: Cell<f64>,
    cpu: Cell<f64>,
    sleeps: Cell<u64>,
    random: RefCell<fastrand::Rng>,
    loaded_from: f64,
    /// Long work slows the next run of the reference loop.
    is_cold: Cell<bool>,
}

impl Simulated {
    fn new(seed: u64) -> Self {
        let random = RefCell::new(fastrand::Rng::with_seed(seed));
        let (wall, cpu, sleeps, is_cold) = Default::default();
        Self {
            wall,
            cpu,
            sleeps,
            random,
            loaded_from: f64::MAX,
            is_cold,
        }
    }

    fn chance(&self) -> f64 {
        self.random.borrow_mut().f64()
    }

    fn work(&self, nanos: f64) {
        let load = if self.wall.get() > self.loaded_from {
            1.6
        } else {
            1.0
        };
        let interrupt = if self.chance() < nanos / 5e6 {
            20_000.0
        } else {
            0.0
        };
        let preemption = if self.chance() < nanos / 20e6 {
            3e6
        } else {
            0.0
        };
        self.is_cold.set(self.is_cold.get() || nanos > 1e6);
        let spent = nanos * load * (0.98 + 0.04 * self.chance()) + interrupt;
        self.cpu.set(self.cpu.get() + spent);
        self.wall.set(self.wall.get() + spent + preemption);
    }

    fn sleep(&self, nanos: f64) {
        self.sleeps.set(self.sleeps.get() + 1);
        self.wall.set(self.wall.get() + nanos);
    }
}

impl Machine for Simulated {
    fn wall(&self) -> f64 {
        self.work(CLOCK_READ);
        self.wall.get()
    }

    fn cpu(&self) -> Option<f64> {
        Some(self.cpu.get())
    }

    fn usage(&self) -> Usage {
        Usage {
            sleeps: self.sleeps.get(),
            page_faults: 0,
        }
    }

    fn run_reference(&self) {
        let delay = if self.is_cold.take() {
            self.chance()
        } else {
            0.0
        };
        self.work(20_000.0 * (1.0 + delay));
    }

    fn seed(&self) -> u64 {
        self.random.borrow_mut().u64(..)
    }
}

/// Sides whose cost is a function of the side and its call number, and of where their code lies.
struct Bodies<'m, F> {
    machine: &'m Simulated,
    cost: F,
    calls: [u64; 3],
    layout: [f64; 3],
    input_cost: f64,
    sleep: f64,
    /// The steps of each side, if they are counted.
    steps: Option<[u64; 2]>,
    /// How the place of its data in this load changes each side's time.
    placement: [f64; 2],
}

fn bodies<F: Fn(usize, u64) -> f64>(machine: &Simulated, cost: F) -> Bodies<'_, F> {
    Bodies {
        machine,
        cost,
        calls: [0; 3],
        layout: [1.0, 1.015, 1.0],
        input_cost: 0.0,
        sleep: 0.0,
        steps: None,
        placement: [1.0; 2],
    }
}

impl<F: Fn(usize, u64) -> f64> Workload for Bodies<'_, F> {
    type Error = std::convert::Infallible;

    fn run(&mut self, side: usize, batch: Batch, meter: &mut Meter) -> Result<(), Self::Error> {
        let calls = batch.calls;
        self.machine.work(self.input_cost * calls as f64);
        let numbers = self.calls[side]..self.calls[side] + calls;
        self.calls[side] += calls;
        let cost: f64 = numbers
            .map(|call| {
                (self.cost)(side, call) * self.layout[side] * self.placement[side] + OVERHEAD
            })
            .sum();
        meter.time(|| {
            self.machine.work(cost);
            if self.sleep > 0.0 {
                self.machine.sleep(self.sleep);
            }
        });
        Ok(())
    }

    fn run_empty(&mut self, _: usize, calls: u64, meter: &mut Meter) -> Result<(), Self::Error> {
        meter.time(|| self.machine.work(OVERHEAD * calls as f64));
        Ok(())
    }

    fn count_steps(&mut self, side: usize, _: u64) -> Result<Option<Steps>, Self::Error> {
        let Some(steps) = self.steps else {
            return Ok(None);
        };
        self.machine.work(2.0 * (self.cost)(side, self.calls[side]));
        self.calls[side] += 1;
        Ok(Some(Steps {
            total: steps[side],
            ..Steps::default()
        }))
    }

    fn prepares_each_call(&self, _: usize) -> bool {
        self.input_cost > 0.0
    }

    fn release_code(&mut self) {
        self.layout = self.layout.map(|_| 0.99 + 0.02 * self.machine.chance());
    }
}

fn alone(seed: u64, cost: impl Fn(u64) -> f64) -> CaseResult {
    let machine = Simulated::new(seed);
    let Ok(result) = measure(
        &mut bodies(&machine, |_, call| cost(call)),
        &Plan::default(),
        &machine,
    );
    result
}

fn saved_verdict(old: &CaseResult, new: &CaseResult) -> Verdict {
    compare_saved(old, new, &Gate::default(), true)
        .comparison
        .verdict
}

fn second_side(machine: &Simulated, cost: impl Fn(usize, u64) -> f64) -> crate::record::Comparison {
    let Ok(mut results) = compare(&mut bodies(machine, cost), 2, &Plan::default(), machine);
    results.remove(1).comparison.unwrap()
}

fn count_verdicts(wanted: Verdict, trials: u64, cost: impl Fn(usize, u64) -> f64) -> u64 {
    let verdicts = (0..trials).map(|seed| second_side(&Simulated::new(seed), &cost).verdict);
    verdicts.filter(|&verdict| verdict == wanted).count() as u64
}

#[test]
fn identical_work_is_the_same() {
    assert_eq!(count_verdicts(Verdict::Same, 30, |_, _| 5_000.0), 30);
}

#[test]
fn one_percent_is_found_in_either_direction() {
    assert_eq!(
        count_verdicts(Verdict::Slower, 15, |side, _| [5_000.0, 5_050.0][side]),
        15
    );
    assert_eq!(
        count_verdicts(Verdict::Faster, 15, |side, _| [5_050.0, 5_000.0][side]),
        15
    );
}

#[test]
fn a_slow_hundredth_call_is_not_trimmed_away() {
    let cost = |side, call| {
        if side == 1 && call % 100 == 99 {
            120_000.0
        } else {
            20_000.0
        }
    };
    assert_eq!(count_verdicts(Verdict::Slower, 10, cost), 10);
}

#[test]
fn load_that_starts_halfway_changes_no_verdict() {
    for (cost, expected) in [(5_000.0, Verdict::Same), (5_100.0, Verdict::Slower)] {
        let machine = Simulated {
            loaded_from: 10e6,
            ..Simulated::new(7)
        };
        assert_eq!(
            second_side(&machine, |side, _| [5_000.0, cost][side]).verdict,
            expected
        );
    }
}

#[test]
fn a_side_that_leaves_a_large_heap_gets_one_ratio_in_either_order() {
    let ratio = |hoarder: usize| {
        let heap = Cell::new(1.0);
        let cost = |side, _| {
            if side == hoarder {
                heap.set(heap.get() + 1e-4);
            }
            heap.get() * if side == hoarder { 6_000.0 } else { 5_000.0 }
        };
        second_side(&Simulated::new(12), cost).ratio.unwrap()
    };
    assert!((ratio(0) * ratio(1) - 1.0).abs() < 0.01);
}

#[test]
fn a_small_change_at_the_floor_is_no_verdict() {
    assert_eq!(
        count_verdicts(Verdict::Unclear, 3, |side, _| [0.0, 0.5][side]),
        3
    );
}

#[test]
fn overhead_is_subtracted() {
    assert!((alone(1, |_| 20.0).median.unwrap() / 20e-6 - 1.0).abs() < 0.03);
    let ratio = second_side(&Simulated::new(1), |side, _| [20.0, 40.0][side])
        .ratio
        .unwrap();
    assert!((ratio - 2.0).abs() < 0.05, "{ratio}");
}

#[test]
fn empty_bodies_are_at_the_floor_with_finite_figures() {
    let result = alone(2, |_| 0.0);
    assert!(result.median.unwrap() < 1e-6 && result.flags == [Flag::AtFloor]);
    let comparison = second_side(&Simulated::new(2), |_, _| 0.0);
    assert!((comparison.ratio.unwrap() - 1.0).abs() < 0.02);
}

#[test]
fn a_costly_input_stays_within_the_budget() {
    let machine = Simulated::new(3);
    let mut work = Bodies {
        input_cost: 1e6,
        ..bodies(&machine, |_, _| 100.0)
    };
    let Ok(result) = measure(&mut work, &Plan::default(), &machine);
    assert!(result.has(Flag::AtFloor));
    assert!(machine.wall.get() < 110e6);
}

#[test]
fn slow_calls_are_made_sparingly() {
    for (cost, calls, samples) in [(0.3e9, 9, 5), (2e9, 3, 1)] {
        let machine = Simulated::new(4);
        let mut work = Bodies {
            steps: Some([9; 2]),
            ..bodies(&machine, |_, _| cost)
        };
        let Ok(result) = measure(&mut work, &Plan::default(), &machine);
        assert_eq!((work.calls[0], result.iterations), (calls, samples));
        assert!(result.has(Flag::FewSamples));
    }
}

#[test]
fn flags_a_slow_first_call_and_sleeping() {
    assert!(alone(5, |call| if call == 0 { 500_000.0 } else { 9_000.0 }).has(Flag::FirstCallSlow));
    assert_eq!(alone(5, |_| 9_000.0).flags, []);
    let machine = Simulated::new(5);
    let mut work = Bodies {
        sleep: 1e6,
        ..bodies(&machine, |_, _| 100.0)
    };
    let Ok(result) = measure(&mut work, &Plan::default(), &machine);
    assert!(result.has(Flag::Blocking) && result.median > Some(0.99) && result.cpu < Some(0.01));
}

#[test]
fn the_plan_sets_batches_and_samples() {
    let machine = Simulated::new(6);
    let time = Some(Duration::from_millis(1));
    let plan = Plan {
        time,
        samples: Some(2_500),
        batch: Some(3),
        ..Plan::default()
    };
    let Ok(result) = measure(&mut bodies(&machine, |_, _| 1_000.0), &plan, &machine);
    assert_eq!(
        (result.iterations, result.batch, result.samples.len()),
        (7_500, Some(3), 2_000)
    );
}

#[test]
fn a_saved_run_allows_for_the_machine_and_for_items() {
    let old = CaseResult {
        items: Some(10.0),
        ..alone(8, |_| 5_000.0)
    };
    let machine = Simulated {
        loaded_from: 0.0,
        ..Simulated::new(9)
    };
    let Ok(loaded) = measure(
        &mut bodies(&machine, |_, _| 5_000.0),
        &Plan::default(),
        &machine,
    );
    let doubled = CaseResult {
        items: Some(20.0),
        ..alone(10, |_| 10_000.0)
    };
    let verdict = |new| saved_verdict(&old, new);
    assert_eq!([verdict(&loaded), verdict(&doubled)], [Verdict::Same; 2]);
    assert_eq!(verdict(&alone(11, |_| 5_750.0)), Verdict::Slower);
}

#[test]
fn a_slow_case_is_judged_against_a_saved_run_despite_its_few_samples() {
    let old = alone(1, |_| 30e6);
    let verdict = |new| saved_verdict(&old, &new);
    assert_eq!(verdict(alone(2, |_| 30e6)), Verdict::Same);
    assert_eq!(verdict(alone(3, |_| 34.5e6)), Verdict::Slower);
}

#[test]
fn a_case_that_moves_between_its_passes_is_unclear() {
    let in_passes = |costs: [f64; PASSES]| {
        let (machine, cost) = (Simulated::new(3), Cell::new(costs[0]));
        let mut work = bodies(&machine, |_, _| cost.get());
        let Ok(mut passes) = Passes::start(&mut work, &Plan::default(), &machine);
        for later in &costs[1..] {
            machine.sleep(1e9);
            cost.set(*later);
            let Ok(()) = passes.add(&mut work, &machine);
        }
        passes.result()
    };
    let old = in_passes([5_000.0; PASSES]);
    let verdict = |costs| saved_verdict(&old, &in_passes(costs));
    assert_eq!(verdict([5_000.0; PASSES]), Verdict::Same);
    assert_eq!(verdict([5_750.0; PASSES]), Verdict::Slower);
    assert_eq!(
        verdict([5_750.0, 9_000.0, 5_750.0, 5_750.0, 5_750.0]),
        Verdict::Slower
    );
    assert_eq!(
        verdict([5_000.0, 6_500.0, 5_750.0, 6_500.0, 5_000.0]),
        Verdict::Unclear
    );
}

#[test]
fn against_a_saved_run_steps_see_what_time_cannot() {
    let counted = |seed, cost: f64, steps| CaseResult {
        steps: Some(steps),
        ..alone(seed, |_| cost)
    };
    let gate = Gate {
        fail_above: Some(0.01),
        ..Gate::default()
    };
    let old = counted(1, 5_000.0, 1_000);
    // Whether it fails, and whether it must do so again.
    let outcome = |cost, steps, is_same_machine| {
        let verdict = compare_saved(&old, &counted(2, cost, steps), &gate, is_same_machine);
        (
            verdict.comparison.regression == Some(true),
            verdict.needs_repeat,
        )
    };
    assert_eq!(outcome(5_000.0, 1_020, true), (true, false));
    assert_eq!(outcome(3_000.0, 1_020, false), (true, false));
    assert_eq!(outcome(3_000.0, 1_020, true), (false, false));
    assert_eq!(outcome(5_000.0, 2_000, true), (false, false));
    assert_eq!(outcome(6_500.0, 1_000, true), (true, true));
    assert_eq!(outcome(6_500.0, 1_000, false), (false, false));
    assert_eq!(outcome(10_000.0, 1_000, false), (true, true));
}

#[test]
fn rare_slow_timings_in_a_list_are_not_the_same() {
    let list = |slow: usize| {
        let timings = [vec![10.0; 1_000 - slow], vec![1_000.0; slow]].concat();
        Timings::from_list("list", &timings).unwrap()
    };
    let verdict = |old, new| {
        compare_timings(&[list(old), list(new)], None)[1]
            .verdict()
            .unwrap()
    };
    assert_eq!(
        [verdict(0, 10), verdict(10, 0), verdict(0, 2), verdict(0, 0)],
        [
            Verdict::Slower,
            Verdict::Faster,
            Verdict::Unclear,
            Verdict::Same
        ]
    );
}

#[test]
fn intervals_stay_within_the_data() {
    let mut random = fastrand::Rng::with_seed(5);
    for _ in 0..200 {
        let mut list = || {
            let timings = [1.0, 100.0]
                .map(|time| vec![time; random.usize(1..600)])
                .concat();
            Timings::from_list("list", &timings).unwrap()
        };
        let result = compare_timings(&[list(), list()], None).remove(1);
        let ends = [result.median_ci, result.mean_ci]
            .into_iter()
            .flatten()
            .flatten();
        assert!(
            ends.into_iter().all(|end| (1.0..=100.0).contains(&end)),
            "{result:?}"
        );
        let mut ends = result.comparison.unwrap().ratio_ci.into_iter().flatten();
        assert!(ends.all(|end| (0.01..=100.0).contains(&end)));
    }
}

#[test]
fn timing_lists_need_significance_and_size() {
    let verdict = |factor: f64, count: u32| {
        let list = |scale: f64| {
            let timings: Vec<f64> = (0..count)
                .map(|n| scale * (100.0 + f64::from(n % 10) / 10.0))
                .collect();
            Timings::from_list("list", &timings).unwrap()
        };
        compare_timings(&[list(1.0), list(factor)], None)[1]
            .comparison
            .as_ref()
            .unwrap()
            .verdict
    };
    assert_eq!(verdict(1.05, 50), Verdict::Slower);
    assert_eq!(verdict(0.95, 50), Verdict::Faster);
    assert_eq!(verdict(1.004, 500), Verdict::Same);
    assert_eq!(verdict(2.0, 3), Verdict::Unclear);
}
