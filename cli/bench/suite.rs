//! `kiwi --bench`: turns the flags into a suite's settings, and its run into an exit status.

use std::path::{Path, PathBuf};
use std::rc::Rc;
use std::time::Duration;

use kiwi_harness::measure::Plan;
use kiwi_harness::record::{Environment, Gate, Run, Status, Verdict};
use kiwi_harness::report::printable;
use kiwi_lang::eval::Process;
use kiwi_lang::interrupt;
use kiwi_stdlib::LIBRARY;
use kiwi_stdlib::packages::bench::suite::{self, Context, Old, OldSource, Selection, Settings};

use super::git::{self, Checkout};
use super::progress::Progress;
use super::{Args, Command, Delivery, FAILURE, INTERRUPTED, Outcome, delivery, profile, warn};

pub(super) fn run(command: &Command) -> Outcome {
    let args = &command.args;
    if args.main.is_none() && !command.program_arguments.is_empty() {
        return Err("arguments after -- are for the program that --main names".into());
    }
    if (args.fail_above.is_some() || args.metric.is_some())
        && args.against.is_none()
        && args.baseline.is_none()
    {
        return Err(
            "--fail-above and --metric need something to compare with: add --against or --baseline"
                .into(),
        );
    }
    let inputs: Vec<PathBuf> = command
        .files
        .iter()
        .chain(&args.baseline)
        .chain(&args.main)
        .cloned()
        .collect();
    let delivery = Delivery::prepare(args, &inputs)?;
    let program = args.main.as_deref().map(profile::read_script).transpose()?;
    let paths = if command.files.is_empty() {
        vec![".".into()]
    } else {
        command.files.clone()
    };
    let environment = Environment::detect();
    // The checkout must last until the suite has run.
    let (old, _checkout) = match (&args.against, &args.baseline) {
        (Some(target), _) => {
            against(target, &paths[0]).map(|(old, checkout)| (Some(old), checkout))?
        }
        (_, Some(path)) => (Some(baseline(path, &environment)?), None),
        _ => (None, None),
    };
    if !args.list {
        environment
            .warnings()
            .iter()
            .for_each(|warning| warn(warning));
    }

    let progress = Rc::new(Progress::new());
    let context = Context {
        library: &LIBRARY,
        host: progress.clone(),
        process: Process::default(),
    };
    let settings = settings(args, paths, old, &delivery);
    let run = suite::run(&context, &settings, &*progress);
    progress.finish();
    let run = run?;
    if interrupt::is_requested() {
        delivery.without_file().deliver(&run)?;
        warn("interrupted: this is what had been measured, and nothing was saved");
        return Ok(INTERRUPTED);
    }
    if args.list {
        return list(&run);
    }
    delivery.deliver(&run)?;

    let mut status = if run.passed() { 0 } else { FAILURE };
    if status == 0 && args.fail_above.is_some() && !has_case_in_common(&run) {
        return Err("the gate has nothing to judge: the two sides have no case in common".into());
    }
    if let Some(program) = program {
        let program_status =
            profile::profile(&program, &command.program_arguments, progress, None)?;
        status = status.max(program_status);
    }
    Ok(status)
}

fn settings(args: &Args, paths: Vec<PathBuf>, old: Option<Old>, delivery: &Delivery) -> Settings {
    Settings {
        paths,
        selection: Selection::new(&args.filter, args.stage.clone(), args.shard),
        tests: args.tests,
        list: args.list,
        quick: args.quick,
        separate_passes: args.baseline.is_some() || delivery.saves_the_run(),
        plan: Plan {
            time: args.time.map(|ms| Duration::from_secs_f64(ms / 1e3)),
            samples: args.samples.map(|count| count as usize),
            batch: None,
            gate: Gate {
                metric: args.metric.unwrap_or_default(),
                fail_above: args.fail_above,
            },
        },
        old,
    }
}

fn against(target: &str, suite_path: &Path) -> Result<(Old, Option<Checkout>), String> {
    let inside = dunce::canonicalize(suite_path)
        .map_err(|cause| format!("cannot open {}: {cause}", suite_path.display()))?;
    if !Path::new(target).is_dir() {
        let checkout = Checkout::of(target, &inside)?;
        let label = format!("{target} at {}", checkout.short_id);
        return Ok((
            Old {
                label,
                source: OldSource::Tree(checkout.tree()),
            },
            Some(checkout),
        ));
    }
    if git::is_revision(target, &inside) {
        return Err(format!(
            "`{target}` is both a folder and a revision: write ./{target} or {target}~0"
        ));
    }
    Ok((
        Old {
            label: target.into(),
            source: OldSource::Tree(target.into()),
        },
        None,
    ))
}

fn baseline(path: &Path, here: &Environment) -> Result<Old, String> {
    let (saved, label) = (Run::load(path)?, path.display().to_string());
    if saved.environment.quick {
        return Err(format!(
            "{label} comes from a --quick run, which is too rough for a baseline: measure it again without --quick"
        ));
    }
    if let Some(difference) = here.difference(&saved.environment) {
        warn(&format!(
            "the baseline comes from another machine or build: {difference}"
        ));
    }
    Ok(Old {
        label,
        source: OldSource::Saved(Box::new(saved)),
    })
}

fn has_case_in_common(run: &Run) -> bool {
    let mut comparisons = run
        .results
        .iter()
        .filter_map(|result| result.comparison.as_ref());
    comparisons
        .any(|comparison| comparison.verdict != Verdict::Added && comparison.before.is_some())
}

fn list(run: &Run) -> Outcome {
    let mut lines = String::new();
    for result in &run.results {
        let (id, reason) = (
            printable(&result.id()),
            printable(result.error.as_deref().unwrap_or_default()),
        );
        match result.status {
            Status::Ok => lines += &format!("{id}\n"),
            Status::Skipped => lines += &format!("{id}  (skipped: {reason})\n"),
            Status::Failed => super::aside(&format!("FAIL {id}: {reason}\n")),
        }
    }
    delivery::print(&lines)?;
    Ok(if run.passed() { 0 } else { FAILURE })
}
