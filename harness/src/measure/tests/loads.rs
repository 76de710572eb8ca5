//! Verdicts over fresh loads, each of which places the data a little better or worse.

use super::*;
use crate::record::Comparison;

/// A call that touches much data (ns).
const LARGE: f64 = 40e6;

struct Trial {
    costs: [f64; 2],
    steps: Option<[u64; 2]>,
    /// The standard deviation of the ratio between loads.
    spread: f64,
    limit: Option<f64>,
}

const UNCHANGED: Trial = Trial {
    costs: [LARGE; 2],
    steps: Some([1_000; 2]),
    spread: 0.024,
    limit: Some(0.02),
};

impl Trial {
    /// The verdict, the seconds that it took and the number of calls of the new side.
    fn run(&self, seed: u64) -> (Comparison, f64, u64) {
        let machine = Simulated::new(seed);
        let plan = Plan {
            gate: Gate {
                fail_above: self.limit,
                ..Gate::default()
            },
            ..Plan::default()
        };
        let (mut all, mut calls): (Option<Evidence>, _) = (None, 0);
        for load in 0.. {
            let normal = (0..12).map(|_| machine.chance()).sum::<f64>() - 6.0;
            let order = [-0.6, 0.6][load % 2];
            let placement = [1.0, 1.0 + self.spread * (normal + order)];
            let mut work = Bodies {
                steps: self.steps,
                placement,
                layout: [1.0; 3],
                ..bodies(&machine, |side, _| self.costs[side])
            };
            let Ok(evidence) = Evidence::gather(
                &mut work,
                all.as_ref().map(Evidence::sequel),
                &plan,
                &machine,
            );
            calls += work.calls[1];
            match &mut all {
                Some(all) => all.add(evidence),
                None => all = Some(evidence),
            }
            let judged = all.as_ref().unwrap().judge(&plan, false);
            if judged.is_final {
                return (
                    judged.new.comparison.unwrap(),
                    machine.wall.get() / 1e9,
                    calls,
                );
            }
        }
        unreachable!()
    }

    fn count(&self, runs: u64, is_it: impl Fn(&Comparison) -> bool) -> usize {
        (0..runs).filter(|&seed| is_it(&self.run(seed).0)).count()
    }
}

fn fails(comparison: &Comparison) -> bool {
    comparison.regression == Some(true)
}

#[test]
fn the_place_of_the_data_is_no_change() {
    let runs: Vec<_> = (0..1_000).map(|seed| UNCHANGED.run(seed)).collect();
    let count = |is_it: fn(&Comparison) -> bool| runs.iter().filter(|run| is_it(&run.0)).count();
    let (changed, failed) = (count(|it| it.verdict.is_change()), count(fails));
    assert!(
        changed <= 5 && failed <= 1,
        "{changed} changed, {failed} failed"
    );
    assert_eq!(count(|it| (it.ratio.unwrap() - 1.0).abs() > 0.1), 0);
    let seconds = runs.iter().map(|run| run.1).sum::<f64>() / 1e3;
    assert!(seconds < 2.5, "{seconds}");
}

#[test]
fn five_percent_more_work_fails() {
    let trial = Trial {
        costs: [LARGE, LARGE * 1.05],
        steps: Some([1_000, 1_050]),
        ..UNCHANGED
    };
    let failed = trial.count(300, fails);
    assert!(failed >= 294, "{failed}");
}

#[test]
fn steps_decide_where_time_is_too_noisy_to_say() {
    let noisy = |ratio, steps| Trial {
        costs: [LARGE, LARGE * ratio],
        steps: Some([1_000, steps]),
        spread: 0.1,
        ..UNCHANGED
    };
    let failed = noisy(1.05, 1_050).count(100, fails);
    assert!(failed >= 92, "{failed}");
    // Time can still refute a rise that is far beyond its noise.
    let failed = noisy(0.9, 1_300).count(100, fails);
    assert!(failed <= 2, "{failed}");
}

#[test]
fn equal_steps_do_not_excuse_twice_the_time() {
    let trial = Trial {
        costs: [LARGE, LARGE * 2.0],
        ..UNCHANGED
    };
    assert_eq!(
        trial.count(100, |it| fails(it)
            && it.loads >= Some(2)
            && it.loads <= Some(3)),
        100
    );
}

#[test]
fn more_steps_in_no_more_time_pass() {
    let trial = Trial {
        costs: [LARGE, LARGE * 0.95],
        steps: Some([1_000, 1_300]),
        ..UNCHANGED
    };
    assert_eq!(trial.count(100, fails), 0);
}

#[test]
fn a_small_lambda_is_settled_by_one_load_and_a_small_change_by_a_few() {
    let small = Trial {
        costs: [5_000.0; 2],
        spread: 0.001,
        ..UNCHANGED
    };
    assert_eq!(
        small.count(5, |it| it.verdict == Verdict::Same && it.loads == Some(1)),
        5
    );
    for steps in [Some([1_000, 1_040]), Some([1_000; 2]), None] {
        assert_eq!(
            Trial {
                costs: [5_000.0, 5_200.0],
                steps,
                ..small
            }
            .count(3, fails),
            3
        );
    }
}

#[test]
fn a_call_of_seconds_gets_the_few_pairs_that_a_large_change_needs() {
    for costs in [[30e6, 1.2e9], [2e9, 4e9]] {
        let (comparison, _, calls) = Trial { costs, ..UNCHANGED }.run(1);
        assert!(
            fails(&comparison) && calls <= 6,
            "{calls} calls: {comparison:?}"
        );
        let (comparison, _, calls) = Trial {
            costs,
            limit: None,
            ..UNCHANGED
        }
        .run(1);
        assert_eq!((comparison.verdict, calls), (Verdict::Slower, 3));
    }
}

#[test]
fn what_stays_unclear_passes_only_for_a_reason() {
    let mut notes = std::collections::BTreeSet::new();
    for (steps, seed) in [1_000, 1_001]
        .into_iter()
        .flat_map(|steps| (0..40).map(move |seed| (steps, seed)))
    {
        let trial = Trial {
            costs: [LARGE, LARGE * 1.03],
            steps: Some([1_000, steps]),
            spread: 0.1,
            ..UNCHANGED
        };
        let (comparison, seconds, _) = trial.run(seed);
        if comparison.verdict == Verdict::Unclear {
            let is_over = comparison.ratio > Some(1.02);
            assert_eq!(fails(&comparison), is_over && steps > 1_000);
            assert!(seconds < 11.0 && (seconds > 10.0 || !is_over), "{seconds}");
            notes.extend(comparison.notes);
        }
    }
    assert_eq!(notes.len(), 3, "{notes:?}");
}

#[test]
fn equal_steps_on_much_data_fail_only_well_past_what_layout_does() {
    let failed = [1.045, 1.2].map(|ratio| {
        let costs = [LARGE, LARGE * ratio];
        Trial { costs, ..UNCHANGED }.count(50, fails)
    });
    assert_eq!(failed, [0, 50]);
}
