//! Programs on a shared host, whose other guests slow the processor in spells.

use super::*;
use crate::program::Cost;

const MS: f64 = 1e6;

struct Programs<'m> {
    machine: &'m Simulated,
    costs: [f64; 2],
    /// The most that a spell adds.
    noise: f64,
    slowdown: f64,
}

impl Workload for Programs<'_> {
    type Error = std::convert::Infallible;

    fn run(&mut self, side: usize, _: Batch, meter: &mut Meter) -> Result<(), Self::Error> {
        if self.machine.chance() < 0.7 {
            self.slowdown = self.noise * self.machine.chance().powi(2);
        }
        let time = self.costs[side] * (1.0 + self.slowdown + 0.01 * self.machine.chance());
        self.machine.sleep(time);
        meter.add_program(Cost {
            wall: time,
            user: time,
            only_computed: true,
            ..Cost::default()
        });
        Ok(())
    }

    fn run_empty(&mut self, _: usize, _: u64, _: &mut Meter) -> Result<(), Self::Error> {
        Ok(())
    }

    fn is_program(&self, _: usize) -> bool {
        true
    }
}

/// The share of trials that gave a change, and their mean length in seconds.
fn changes_found(cost: f64, ratio: f64, noise: f64, trials: u64) -> (f64, f64) {
    let (mut found, mut time) = (0, 0.0);
    for seed in 0..trials {
        let machine = &Simulated::new(seed);
        let mut programs = Programs {
            machine,
            costs: [cost, cost * ratio],
            noise,
            slowdown: 0.0,
        };
        let Ok(mut results) = compare(&mut programs, 2, &Plan::default(), machine);
        found += u32::from(results.remove(1).comparison.unwrap().verdict.is_change());
        time += machine.wall.get() / 1e9;
    }
    (f64::from(found) / trials as f64, time / trials as f64)
}

#[test]
fn four_percent_is_found_in_few_long_and_noisy_runs() {
    let (found, _) = changes_found(180.0 * MS, 1.04, 0.2, 200);
    assert!(found >= 0.95, "{found}");
}

#[test]
fn sampling_on_raises_no_false_alarms() {
    let (found, _) = changes_found(180.0 * MS, 1.0, 0.2, 500);
    assert!(found <= 0.01, "{found}");
}

#[test]
fn only_noise_extends_the_budget() {
    let [quiet, noisy, wild] = [0.02, 0.2, 5.0].map(|it| changes_found(180.0 * MS, 1.0, it, 20).1);
    assert!(
        quiet < 4.0 && noisy > 6.0 && wild < 25.0,
        "{quiet} {noisy} {wild}"
    );
}
