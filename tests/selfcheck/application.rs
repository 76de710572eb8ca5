//! Trials of the gate and of steps on code of an application's size.

use std::path::Path;

use kiwi_harness::record::{CaseResult, Run, Verdict};
use kiwi_harness::stats::median;

use crate::trials::Target::{AtLeast, AtMost, None as Shown};
use crate::trials::Trials;

fn suite(percent: u32) -> String {
    format!("WORK = {percent}\n{}", include_str!("application.kiwi"))
}

/// Gives the results of `runs` runs of the gate, and the seconds that each took.
fn gate(trials: &Trials, [old, new]: [&str; 2], runs: usize) -> (Vec<Run>, Vec<f64>) {
    trials.write("old/suite.bench.kiwi", old);
    trials.write("new/suite.bench.kiwi", new);
    (0..runs)
        .map(|_| trials.bench("new --against old --fail-above 2%"))
        .unzip()
}

fn count(runs: &[Run], is_it: impl Fn(&CaseResult) -> bool) -> (usize, usize) {
    let cases = || runs.iter().flat_map(|run| &run.results);
    (cases().filter(|case| is_it(case)).count(), cases().count())
}

fn ratios(runs: &[Run]) -> impl Iterator<Item = f64> {
    let cases = runs.iter().flat_map(|run| &run.results);
    cases.filter_map(|case| case.comparison.as_ref()?.ratio)
}

pub fn unchanged(trials: &mut Trials, runs: usize) {
    let (all, mut seconds) = gate(trials, [&suite(100); 2].map(String::as_str), runs);
    let (changed, cases) = count(&all, |case| case.verdict().is_some_and(Verdict::is_change));
    trials.count(
        "application, unchanged: slower or faster",
        changed,
        cases,
        AtMost(1.0),
    );
    let (same, _) = count(&all, |case| case.verdict() == Some(Verdict::Same));
    trials.count("application, unchanged: same", same, cases, Shown);
    let furthest = ratios(&all)
        .map(|ratio| (ratio - 1.0).abs())
        .fold(0.0, f64::max);
    trials.figure(
        "application, unchanged: the ratio furthest off",
        furthest * 100.0,
        "%",
        AtMost(10.0),
    );
    let failed = all.iter().filter(|run| !run.passed()).count();
    trials.count(
        "application, unchanged: failed runs",
        failed,
        runs,
        AtMost(1.0),
    );
    trials.figure(
        "application, unchanged: median run",
        median(&mut seconds),
        " s",
        trials.when_idle(AtMost(20.0)),
    );
}

pub fn more_work(trials: &mut Trials, runs: usize) {
    let (all, _) = gate(trials, [&suite(100), &suite(105)], runs);
    let (caught, cases) = count(&all, CaseResult::is_regression);
    trials.count(
        "application, 5% more work: cases that fail",
        caught,
        cases,
        AtLeast(95.0),
    );
}

pub fn cache_misses(trials: &mut Trials, runs: usize) {
    let [near, far] = [1_000, 3_999_999]
        .map(|reach| format!("REACH = {reach}\n{}", include_str!("cache_misses.kiwi")));
    let (all, _) = gate(trials, [&near, &far], runs);
    let has_equal_steps = |case: &CaseResult| {
        case.comparison
            .as_ref()
            .is_some_and(|it| it.steps_ratio == Some(1.0))
    };
    let (caught, cases) = count(&all, |case| case.is_regression() && has_equal_steps(case));
    trials.count(
        "the same steps with cache misses: fails",
        caught,
        cases,
        AtLeast(95.0),
    );
    trials.figure(
        "the same steps with cache misses: ratio",
        median(&mut ratios(&all).collect::<Vec<_>>()),
        "",
        Shown,
    );
}

/// The third and fourth batches of a slow case are its counts, and its last are plain calls.
const COUNTING_COST: &str = r#"
    ratios = []
    for body in global.benchmarks.values() do
      times = []
      bench::measure("", body, samples: 5, batch: 1,
        setup: with do times.push(time::ticks()) end,
        teardown: with do times.push(time::ticksms(time::ticks() - times.pop())) end)
      ratios.push(times.slice(2, 4).min() / times.slice(times.size() - 5, times.size()).min())
    end
    println json::stringify(ratios)"#;

pub fn steps(trials: &mut Trials) {
    let ratios: Vec<f64> = trials.script(&(suite(100) + COUNTING_COST));
    if trials.verbose {
        println!("    {ratios:.2?}");
    }
    let dearest = ratios.into_iter().fold(0.0, f64::max);
    trials.figure(
        "the counting pass over a plain call, at most",
        dearest,
        "",
        trials.when_idle(AtMost(3.0)),
    );

    for folder in ["tuned", "held_out"] {
        let folder = Path::new(env!("CARGO_MANIFEST_DIR"))
            .join("tests/speed")
            .join(folder);
        let programs = folder
            .read_dir()
            .unwrap()
            .map(|entry| entry.unwrap().path());
        for program in programs.filter(|path| path.extension() == Some("kiwi".as_ref())) {
            let name = program.file_stem().unwrap().to_string_lossy();
            trials.write(
                &format!("speed/{name}.txt"),
                &std::fs::read_to_string(&program).unwrap(),
            );
            let case = format!(
                "program_under_trial = fio::read(\"speed/{name}.txt\")\nbench::register(\"{name}\", with do eval program_under_trial end)"
            );
            trials.write(&format!("speed/{name}.bench.kiwi"), &case);
        }
    }
    let (run, _) = trials.bench("speed --samples 3");
    let nanos = |case: &CaseResult| case.min.unwrap() * 1e6 / case.steps.unwrap() as f64;
    if trials.verbose {
        run.results
            .iter()
            .for_each(|case| println!("    {}: {:.2} ns a step", case.name, nanos(case)));
    }
    let mut costs: Vec<f64> = run.results.iter().map(nanos).collect();
    let middle = median(&mut costs);
    trials.figure("speed suite: median time per step", middle, " ns", Shown);
    let furthest = costs
        .iter()
        .map(|cost| (cost / middle).max(middle / cost))
        .fold(0.0, f64::max);
    trials.figure(
        "speed suite: furthest factor from that",
        furthest,
        "",
        trials.when_idle(AtMost(5.0)),
    );
}
