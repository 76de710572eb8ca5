//! Trials of the profiler: whether its shares are right, and what it costs.

use std::path::{Path, PathBuf};

use kiwi_harness::stats::mean;

use crate::trials::Target::{AtMost, Near};
use crate::trials::Trials;

pub fn check(trials: &mut Trials) {
    for (calls, rounds) in [(10, 3_000_000), (10_000_000, 20)] {
        let share: f64 = trials.script(&two_functions(calls, rounds));
        trials.figure(
            &format!("profiler: share of a 75% function, {calls} calls"),
            share * 100.0,
            "%",
            Near(75.0, 3.0),
        );
    }
    let costs = costs(trials);
    assert!(!costs.is_empty(), "tests/speed has no programs");
    let as_percent = |log: f64| log.exp_m1() * 100.0;
    let worst = costs.iter().copied().fold(f64::MIN, f64::max);
    trials.figure(
        "profiler: mean cost on the speed suite",
        as_percent(mean(&costs)),
        "%",
        trials.when_idle(AtMost(10.0)),
    );
    trials.figure(
        "profiler: highest cost on the speed suite",
        as_percent(worst),
        "%",
        trials.when_idle(AtMost(50.0)),
    );
}

/// Two functions with the same body, of which one is called three times as often.
fn two_functions(calls: u64, rounds: u64) -> String {
    let body = format!("x = 1\n repeat {rounds} as i do x = (x * 31 + i) % 1000003 end");
    format!(
        "fn major()\n {body}\n end
        fn minor()\n {body}\n end
        rows = bench::hotspots(with do
          repeat {} do
            major()
            major()
            major()
            minor()
          end
        end)
        fn share(name) rows.filter(with (row) do row.name == name end)[0].total end
        println share(\"major\") / (share(\"major\") + share(\"minor\"))",
        calls.div_ceil(4)
    )
}

/// The logarithm of each speed program's time with the profiler over its time without.
fn costs(trials: &Trials) -> Vec<f64> {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/speed");
    let files = ignore::Walk::new(folder).map(|entry| entry.unwrap().into_path());
    // The suite's programs are those with a Lua twin.
    let is_program = |path: &PathBuf| {
        path.extension() == Some("kiwi".as_ref()) && path.with_extension("lua").exists()
    };
    let programs = files.filter(is_program);
    let cost = |path: PathBuf| {
        trials.write("program.kiwi", &std::fs::read_to_string(&path).unwrap());
        let mut best = [f64::MAX; 2];
        for _ in 0..2 {
            for (best, arguments) in best
                .iter_mut()
                .zip(["program.kiwi", "--profile program.kiwi"])
            {
                let (output, seconds) = trials.kiwi(arguments);
                assert!(output.status.success(), "{} failed", path.display());
                *best = best.min(seconds);
            }
        }
        if trials.verbose {
            println!(
                "    {}: {:.2} s, profiled {:.2} s",
                path.file_name().unwrap().display(),
                best[0],
                best[1]
            );
        }
        (best[1] / best[0]).ln()
    };
    programs.map(cost).collect()
}
