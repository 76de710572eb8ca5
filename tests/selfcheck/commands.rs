//! Trials of `--commands` beside hyperfine, on commands of about 5 to 200 ms.

use std::process::Command;
use std::time::Instant;

use kiwi_harness::record::{Comparison, Run, Verdict};
use kiwi_harness::stats::mean;

use crate::trials::Target::{AtLeast, AtMost, None as Shown};
use crate::trials::Trials;

const ROUNDS: [usize; 4] = [700_000, 3_000_000, 10_000_000, 28_000_000];

/// A program of plain arithmetic.
fn program(rounds: usize) -> String {
    let code = format!("x = 1  repeat {rounds} as i do x = (x * 31 + i) % 1000003 end");
    format!("'{}' -e '{code}'", env!("CARGO_BIN_EXE_kiwi"))
}

/// Gives what a tool printed, and the seconds that it took.
fn timed(tool: &str, flags: &str, rounds: [usize; 2]) -> (String, f64) {
    let started = Instant::now();
    let output = Command::new(tool)
        .args(flags.split(' '))
        .args(rounds.map(program))
        .output();
    let output = output.unwrap_or_else(|cause| panic!("cannot run {tool}: {cause}"));
    assert!(
        output.status.success(),
        "{}",
        String::from_utf8_lossy(&output.stderr)
    );
    (
        String::from_utf8(output.stdout).unwrap(),
        started.elapsed().as_secs_f64(),
    )
}

fn ours(rounds: [usize; 2]) -> (Comparison, f64) {
    let (text, seconds) = timed(
        env!("CARGO_BIN_EXE_kiwi"),
        "--commands --format json",
        rounds,
    );
    (
        Run::from_json(&text)
            .unwrap()
            .results
            .remove(1)
            .comparison
            .unwrap(),
        seconds,
    )
}

/// The ratio of the means, as hyperfine's summary has it.
fn hyperfine(rounds: [usize; 2]) -> (f64, f64) {
    let export = tempfile::NamedTempFile::new().unwrap();
    let (_, seconds) = timed(
        "hyperfine",
        &format!("-N --export-json {}", export.path().display()),
        rounds,
    );
    let json: serde_json::Value = serde_json::from_slice(&std::fs::read(&export).unwrap()).unwrap();
    let mean_of = |index: usize| json["results"][index]["mean"].as_f64().unwrap();
    (mean_of(1) / mean_of(0), seconds)
}

pub fn check(trials: &mut Trials, runs: usize) {
    let (mut alarms, mut found) = (0, 0);
    let (mut squares, mut seconds) = ([Vec::new(), Vec::new()], [Vec::new(), Vec::new()]);
    for &rounds in ROUNDS.iter().cycle().take(runs) {
        let ((same, time), theirs) = (ours([rounds; 2]), hyperfine([rounds; 2]));
        let (more, _) = ours([rounds, rounds / 100 * 104]);
        alarms += usize::from(same.verdict.is_change());
        found += usize::from(more.verdict == Verdict::Slower);
        for (tool, (ratio, time)) in [(same.ratio.unwrap(), time), theirs]
            .into_iter()
            .enumerate()
        {
            squares[tool].push(ratio.ln().powi(2));
            seconds[tool].push(time);
        }
        if trials.verbose {
            let ratios = [same.ratio.unwrap(), theirs.0, more.ratio.unwrap()];
            println!(
                "    {rounds}: {ratios:.4?}, {} and {}, {time:.1} s to {:.1} s",
                same.verdict, more.verdict, theirs.1
            );
        }
    }
    let errors = squares.map(|squares| mean(&squares).sqrt() * 100.0);
    trials.count(
        "commands, equal: slower or faster",
        alarms,
        runs,
        AtMost(1.0),
    );
    trials.count("commands, 4% more work: slower", found, runs, AtLeast(95.0));
    trials.figure(
        "commands, equal: hyperfine's error of the ratio (rms)",
        errors[1],
        "%",
        Shown,
    );
    trials.figure(
        "commands, equal: ours over that",
        errors[0] / errors[1],
        "",
        AtMost(0.2),
    );
    trials.figure(
        "commands, equal: mean time over hyperfine's",
        mean(&seconds[0]) / mean(&seconds[1]),
        "",
        AtMost(1.0),
    );
}
