//! `kiwi --stats`: describes timings from files or standard input, and compares several sets.

use std::io::{self, IsTerminal};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::AtomicBool;

use kiwi_harness::input;
use kiwi_harness::measure::{Timings, compare_timings};
use kiwi_harness::read::{self, Contents};
use kiwi_harness::record::Run;
use kiwi_harness::report;
use signal_hook::consts::SIGINT;

use super::{Command, Delivery, INTERRUPTED, Outcome, saved};

const STDIN: &str = "-";

/// One set of timings, as read and as described.
type Set = (Vec<f64>, Timings);

pub(super) fn run(command: &Command) -> Outcome {
    // No script runs here to notice Ctrl-C, and there is nothing to save.
    let always = Arc::new(AtomicBool::new(true));
    signal_hook::flag::register_conditional_shutdown(SIGINT, INTERRUPTED.into(), always).ok();
    let delivery = Delivery::prepare(&command.args, &command.files)?;
    if command.files.is_empty() && io::stdin().is_terminal() {
        return Err("--stats needs files, or timings piped to it".into());
    }
    let stdin = [PathBuf::from(STDIN)];
    let files = if command.files.is_empty() {
        &stdin[..]
    } else {
        &command.files
    };
    let options = read::Options {
        column: command.args.column.clone(),
        unit: command.args.unit,
    };
    let (mut sets, mut runs) = (Vec::new(), Vec::new());
    for path in files {
        let name = if path == STDIN {
            "stdin".into()
        } else {
            path.display().to_string()
        };
        match read_file(path, &options).map_err(|problem| format!("{name}: {problem}"))? {
            Contents::Timings(list) => sets.extend(describe((name, list))),
            Contents::Commands(commands) => sets.extend(commands.into_iter().filter_map(describe)),
            Contents::Run(run) => runs.push((name, *run)),
        }
    }
    if let Some((name, new)) = runs.pop() {
        return match runs.pop().filter(|_| files.len() == 2) {
            Some(old) => saved::compare(&command.args, old, Run::merge(vec![(name, new)])?, &delivery),
            None => Err(format!(
                "{name} is a saved run: show it with --report, or give --stats two of them, the older first"
            ).into()),
        };
    }
    command.args.refuse_gate("give --stats two saved runs")?;

    let (lists, timings): (Vec<_>, Vec<_>) = sets.into_iter().unzip();
    let run = Run::new(match timings.len() {
        1 => timings.into_iter().map(Timings::into_result).collect(),
        _ => compare_timings(&timings),
    });
    delivery.deliver_with_text(&run, |colour| {
        let described = run.results.iter().zip(&lists);
        let mut parts: Vec<_> = described
            .map(|(result, list)| report::describe_text(result, list, colour))
            .collect();
        if parts.len() > 1 {
            parts.push(report::ranking(&run.results, colour));
        }
        parts.join("\n")
    })?;
    Ok(0)
}

fn read_file(path: &Path, options: &read::Options) -> Result<Contents, String> {
    let text = if path == STDIN {
        input::read_all(io::stdin())
    } else {
        input::read_file(path)
    };
    read::read(&text.map_err(|cause| cause.to_string())?, options)
}

fn describe((name, list): (String, Vec<f64>)) -> Option<Set> {
    Timings::from_list(&name, &list).map(|timings| (list, timings))
}
