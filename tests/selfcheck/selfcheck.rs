//! The self-check: live trials of the harness, with known answers, idle and beside a busy process.
//!
//! Run it with `cargo bench --bench selfcheck`. It exits with 1 if a target is missed.

mod application;
mod commands;
mod gates;
mod history;
mod neighbour;
mod profiler;
mod trials;
mod verdicts;
mod workloads;

use std::process::ExitCode;

use clap::{Parser, ValueEnum};

use neighbour::Neighbour;
use trials::Trials;

#[derive(Parser)]
struct Arguments {
    /// The checks to run (default: all)
    #[arg(value_enum)]
    checks: Vec<Check>,
    /// Comparisons of identical code; the other comparisons get a quarter as many each
    #[arg(long, default_value_t = 200)]
    trials: usize,
    /// Runs of a suite, for each trial of a gate
    #[arg(long, default_value_t = 4)]
    runs: usize,
    /// Only idle, or only beside a busy process (default: both)
    #[arg(long, value_enum)]
    load: Option<Load>,
    /// Print the counts of each workload too
    #[arg(long)]
    verbose: bool,
    /// Passed by `cargo bench`, and not by `cargo test --all-targets`
    #[arg(long, hide = true)]
    bench: bool,
    #[arg(long, hide = true)]
    be_neighbour: bool,
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
enum Check {
    Same,
    Change,
    Periodic,
    Disturbance,
    Floor,
    Rebuilt,
    Against,
    Baseline,
    Application,
    MoreWork,
    CacheMisses,
    Steps,
    History,
    Commands,
    Profiler,
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
enum Load {
    Idle,
    Busy,
}

fn main() -> ExitCode {
    let arguments = Arguments::parse();
    if arguments.be_neighbour {
        neighbour::disturb();
    }
    if !arguments.bench {
        return ExitCode::SUCCESS;
    }
    let checks = if arguments.checks.is_empty() {
        Check::value_variants()
    } else {
        &arguments.checks
    };
    let mut all_met = true;
    for load in arguments
        .load
        .map_or(vec![Load::Idle, Load::Busy], |load| vec![load])
    {
        println!(
            "\n{}",
            if load == Load::Idle {
                "Idle"
            } else {
                "Beside a busy process"
            }
        );
        let mut trials = Trials::new(load, arguments.verbose);
        for check in checks {
            run(*check, &mut trials, &arguments);
        }
        all_met &= trials.all_met;
    }
    ExitCode::from(u8::from(!all_met))
}

fn run(check: Check, trials: &mut Trials, arguments: &Arguments) {
    let (count, runs) = (arguments.trials, arguments.runs);
    // The baseline check varies the load by itself.
    let _neighbour = (trials.load == Load::Busy && check != Check::Baseline).then(Neighbour::start);
    match check {
        Check::Same => verdicts::same(trials, count),
        Check::Change => verdicts::change(trials, count.div_ceil(4)),
        Check::Periodic => verdicts::periodic(trials, count.div_ceil(4)),
        Check::Disturbance => verdicts::disturbance(trials, count.div_ceil(20)),
        Check::Floor => verdicts::floor(trials),
        Check::Rebuilt => verdicts::rebuilt(trials),
        Check::Against => gates::against(trials, runs),
        Check::Baseline => gates::baseline(trials, runs),
        Check::Application => application::unchanged(trials, runs),
        Check::MoreWork => application::more_work(trials, runs),
        Check::CacheMisses => application::cache_misses(trials, runs),
        Check::Steps => application::steps(trials),
        Check::Commands => commands::check(trials, runs),
        Check::History => history::check(trials),
        Check::Profiler => profiler::check(trials),
    }
}
