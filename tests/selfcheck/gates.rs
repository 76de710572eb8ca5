//! Trials of the regression gate, on a suite of twenty cases.

use crate::Load;
use crate::neighbour::Neighbour;
use crate::trials::Target::{AtLeast, AtMost};
use crate::trials::Trials;
use crate::workloads::{SUITE_CASES, suite};

/// Gives the numbers of the cases that regressed, and the seconds taken.
fn gate(trials: &Trials, source: &str, flags: &str) -> (Vec<usize>, f64) {
    trials.write("new/suite.bench.kiwi", source);
    let (run, seconds) = trials.bench(&format!("new {flags}"));
    let regressed: Vec<usize> = run
        .regressions()
        .map(|result| result.name.parse().unwrap())
        .collect();
    (regressed, seconds)
}

/// A different kind and size of case in each run.
fn victim(run: usize) -> usize {
    run * 7 % SUITE_CASES
}

pub fn against(trials: &mut Trials, runs: usize) {
    const FLAGS: &str = "--against old --fail-above 2%";
    trials.write("old/suite.bench.kiwi", &suite(0, 0));
    let (mut alarms, mut caught, mut longest) = (0, 0, 0.0_f64);
    for run in 0..runs {
        let (regressed, seconds) = gate(trials, &suite(0, 0), FLAGS);
        alarms += usize::from(!regressed.is_empty());
        longest = longest.max(seconds);
        caught += usize::from(gate(trials, &suite(victim(run), 4), FLAGS).0 == [victim(run)]);
    }
    trials.count(
        "--against at 2%, unchanged: failed runs",
        alarms,
        runs,
        AtMost(1.0),
    );
    trials.figure(
        "--against at 2%, unchanged: longest run",
        longest,
        " s",
        trials.when_idle(AtMost(6.0)),
    );
    trials.count(
        "--against at 2%, one case 4% more: that case alone",
        caught,
        runs,
        AtLeast(95.0),
    );
}

/// When busy, the runs take turns: load on the baseline only, on the gate only, and on both.
pub fn baseline(trials: &mut Trials, runs: usize) {
    const FLAGS: &str = "--baseline base.json --fail-above 5%";
    let (mut alarms, mut caught, mut caught_small) = (0, 0, 0);
    for run in 0..runs {
        let load =
            |unless: usize| (trials.load == Load::Busy && run % 3 != unless).then(Neighbour::start);
        trials.write("new/suite.bench.kiwi", &suite(0, 0));
        let neighbour = load(1);
        assert!(
            trials
                .kiwi("--bench new --output base.json")
                .0
                .status
                .success()
        );
        drop(neighbour);

        let _neighbour = load(0);
        alarms += usize::from(!gate(trials, &suite(0, 0), FLAGS).0.is_empty());
        caught += usize::from(
            gate(trials, &suite(victim(run), 15), FLAGS)
                .0
                .contains(&victim(run)),
        );
        let tight = FLAGS.replace("5%", "1%");
        caught_small += usize::from(
            gate(trials, &suite(victim(run), 2), &tight)
                .0
                .contains(&victim(run)),
        );
    }
    trials.count(
        "--baseline at 5%, unchanged: failed runs",
        alarms,
        runs,
        AtMost(2.0),
    );
    trials.count(
        "--baseline at 5%, one case 15% more: caught",
        caught,
        runs,
        AtLeast(95.0),
    );
    trials.count(
        "--baseline at 1%, one case 2% more: caught",
        caught_small,
        runs,
        AtLeast(95.0),
    );
}
