//! Trials of `bench::compare` and `bench::measure`.

use std::time::Duration;

use kiwi_harness::stats::median;

use crate::Load;
use crate::neighbour::Neighbour;
use crate::trials::Target::{AtLeast, AtMost, Near};
use crate::trials::Trials;
use crate::workloads::{KINDS, lambda};

/// A comparison's verdict, its ratio, and the milliseconds that it took.
type Outcome = (String, f64, f64);

/// Compares two lambdas `count` times, in a process of their own. `before` comes first.
fn compare(
    trials: &Trials,
    before: &str,
    [old, new]: [&str; 2],
    count: usize,
    options: &str,
) -> Vec<Outcome> {
    trials.script(&format!(
        "{before}
        cases = {{\"old\": {old}, \"new\": {new}}}
        outcomes = []
        repeat {count} do
          started = time::ticks()
          result = bench::compare(cases, quiet: true{options})[1]
          outcomes.push([result.verdict, result.ratio, time::ticksms(time::ticks() - started)])
        end
        println json::stringify(outcomes)"
    ))
}

fn having(outcomes: &[Outcome], verdict: &str) -> usize {
    outcomes
        .iter()
        .filter(|outcome| outcome.0 == verdict)
        .count()
}

fn median_of(outcomes: &[Outcome], figure: fn(&Outcome) -> f64) -> f64 {
    median(&mut outcomes.iter().map(figure).collect::<Vec<_>>())
}

/// Spreads at least `count` trials over every kind of work and every size.
fn across(
    trials: &Trials,
    count: usize,
    sizes: &[usize],
    pair: impl Fn(usize, usize) -> [String; 2],
) -> Vec<Outcome> {
    let each = count.div_ceil(KINDS.len() * sizes.len());
    let mut all = Vec::new();
    for (kind, (name, ..)) in KINDS.iter().enumerate() {
        for &rounds in sizes {
            let [old, new] = pair(kind, rounds);
            let outcomes = compare(trials, "calls = [0, 0]", [&old, &new], each, "");
            if trials.verbose {
                let counts = ["same", "unclear", "slower", "faster"]
                    .map(|it| format!("{} {it}", having(&outcomes, it)));
                let (ratio, ms) = (
                    median_of(&outcomes, |it| it.1),
                    median_of(&outcomes, |it| it.2),
                );
                println!(
                    "    {name} × {rounds}: {}; ratio {ratio:.4} in {ms:.0} ms",
                    counts.join(", ")
                );
            }
            all.extend(outcomes);
        }
    }
    all
}

fn report_time(trials: &mut Trials, what: &str, outcomes: &[Outcome]) {
    let limit = if trials.load == Load::Idle { 0.2 } else { 0.5 };
    let seconds = median_of(outcomes, |outcome| outcome.2) / 1e3;
    trials.figure(
        &format!("{what}: median time to a verdict"),
        seconds,
        " s",
        AtMost(limit),
    );
}

pub fn same(trials: &mut Trials, count: usize) {
    let outcomes = across(trials, count, &[2, 20, 100, 400, 2_000], |kind, rounds| {
        [(); 2].map(|()| lambda(kind, rounds))
    });
    let alarms = having(&outcomes, "slower") + having(&outcomes, "faster");
    trials.count(
        "same code: slower or faster",
        alarms,
        outcomes.len(),
        AtMost(0.5),
    );
    trials.count(
        "same code: same",
        having(&outcomes, "same"),
        outcomes.len(),
        AtLeast(80.0),
    );
    report_time(trials, "same code", &outcomes);
}

pub fn change(trials: &mut Trials, count: usize) {
    for (percent, target) in [(1, 95.0), (2, 99.0)] {
        let pair = |kind, rounds| {
            [rounds, rounds + rounds * percent / 100].map(|rounds| lambda(kind, rounds))
        };
        let outcomes = across(trials, count, &[200, 600, 2_000], pair);
        let (what, total) = (format!("{percent}% more work"), outcomes.len());
        trials.count(
            &format!("{what}: slower"),
            having(&outcomes, "slower"),
            total,
            AtLeast(target),
        );
        trials.count(
            &format!("{what}: faster"),
            having(&outcomes, "faster"),
            total,
            AtMost(0.0),
        );
        report_time(trials, &what, &outcomes);
    }
}

pub fn periodic(trials: &mut Trials, count: usize) {
    // Both sides count their calls. Six times the work once in a hundred is 5% in all.
    let pair = |kind, rounds: usize| {
        [(0, 1), (1, 6)].map(|(side, factor)| {
            let choice = format!(
                "(calls[{side}] % 100 == 0 ? {} : {rounds})",
                rounds * factor
            );
            lambda(kind, choice).replacen("with do", &format!("with do\n calls[{side}] += 1"), 1)
        })
    };
    let outcomes = across(trials, count, &[200, 1_000], pair);
    trials.count(
        "every 100th call slow, 5% in all: slower",
        having(&outcomes, "slower"),
        outcomes.len(),
        AtLeast(95.0),
    );
}

pub fn disturbance(trials: &mut Trials, count: usize) {
    let (plain, hoarder) = (
        lambda(1, 400),
        lambda(1, 400).replace(
            "x = null",
            "x = null\n heap.push([0]) when heap.size() < 500000",
        ),
    );
    let ratio = |pair| {
        median_of(&compare(trials, "heap = []", pair, count, ""), |outcome| {
            outcome.1
        })
    };
    let product = ratio([&plain, &hoarder]) * ratio([&hoarder, &plain]);
    trials.figure(
        "a side that hoards memory: ratio first over ratio last",
        product,
        "",
        Near(1.0, 0.02),
    );

    let more = lambda(1, 408);
    let mut outcomes = Vec::new();
    for _ in 0..count {
        let late = std::thread::spawn(|| {
            std::thread::sleep(Duration::from_millis(60));
            Neighbour::start()
        });
        outcomes.extend(compare(trials, "", [&plain, &more], 1, ", samples: 3000"));
        drop(late.join().unwrap());
    }
    trials.count(
        "2% more work, load from halfway: slower",
        having(&outcomes, "slower"),
        outcomes.len(),
        AtLeast(99.0),
    );
}

pub fn floor(trials: &mut Trials) {
    let [took, overhead, empty, flagged, ratio, stats, costly_input]: [f64; 7] =
        trials.script(include_str!("floor.kiwi"));
    trials.figure("measure: time taken", took / 1e3, " s", Near(0.1, 0.03));
    trials.figure(
        "the harness's own cost per call",
        overhead * 1e6,
        " ns",
        AtMost(10.0),
    );
    trials.figure("an empty lambda", empty * 1e6, " ns", AtMost(1.0));
    trials.count(
        "an empty lambda: at_floor, with no allocations",
        flagged as usize,
        1,
        AtLeast(100.0),
    );
    trials.count(
        "a 1 ms input and a body of 1: at_floor, within the budget",
        costly_input as usize,
        1,
        AtLeast(100.0),
    );
    trials.figure(
        "a tiny body twice over the same body once",
        ratio,
        "",
        Near(2.0, 0.2),
    );
    trials.figure(
        "stats of a million timings",
        stats,
        " ms",
        trials.when_idle(AtMost(30.0)),
    );
}

pub fn rebuilt(trials: &mut Trials) {
    let mut ratios: Vec<f64> = trials.script(include_str!("rebuilt.kiwi"));
    if trials.verbose {
        println!("    {ratios:.2?}");
    }
    let furthest = ratios
        .iter()
        .map(|ratio| (ratio - 1.0).abs())
        .fold(0.0, f64::max);
    trials.figure(
        "a measured call over a plain one: the median body",
        median(&mut ratios),
        "",
        Near(1.0, 0.03),
    );
    let what = "a measured call over a plain one: furthest off";
    trials.figure(what, furthest * 100.0, "%", trials.when_idle(AtMost(3.0)));
}
