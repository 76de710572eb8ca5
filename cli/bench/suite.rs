//! `kiwi --bench`: turns the flags into a suite's settings, and its run into an exit status.

use std::path::PathBuf;
use std::rc::Rc;

use kiwi_harness::record::{Run, Status};
use kiwi_harness::report::printable;
use kiwi_lang::runtime::Process;
use kiwi_suite::{Method, Old, Selection, Settings};

use super::progress::Progress;
use super::{
    Command, Delivery, FAILURE, Outcome, delivery, profile, verdict, warn, warn_of_the_machine,
};
use crate::system;

pub(super) fn run(command: &Command) -> Outcome {
    let args = &command.args;
    if args.main.is_none() && !command.program_arguments.is_empty() {
        return Err("arguments after -- are for the program that --main names".into());
    }
    if args.against.is_none() && args.baseline.is_none() {
        args.refuse_gate("add --against or --baseline")?;
    }
    let inputs = command.files.iter().chain(&args.baseline).chain(&args.main);
    let inputs: Vec<PathBuf> = inputs.cloned().collect();
    let delivery = Delivery::prepare(args, &inputs)?;
    if args.history.is_some() {
        delivery.check_fit_for_history()?;
    }
    let program = args.main.as_deref().map(profile::read_script).transpose()?;
    if !args.list {
        warn_of_the_machine();
    }

    let progress = Rc::new(Progress::new());
    let supervising = system::Supervising::start();
    let run = kiwi_suite::run(
        &settings(command, &delivery),
        &Process::default(),
        &*progress,
    );
    progress.finish();
    let run = run?;
    if let Some(running) = &run.running {
        warn(&format!("interrupted in {running}"));
        if !args.list {
            delivery.deliver_partial(&run, &inputs)?;
        }
        return Ok(system::interrupted_status());
    }
    if args.list {
        return list(&run);
    }
    delivery.deliver(&run)?;
    drop(supervising);

    let mut status = verdict(&run)?;
    if let Some(program) = program {
        let program_status = profile::main_program(&program, &command.program_arguments, progress)?;
        status = status.max(program_status);
    }
    Ok(status)
}

fn settings(command: &Command, delivery: &Delivery) -> Settings {
    let args = &command.args;
    let method = Method {
        selection: Selection {
            filters: args.filter.clone(),
            stages: args.stage.clone(),
            shard: args.shard,
        },
        tests: args.tests,
        list: args.list,
        quick: args.quick,
        separate_passes: args.baseline.is_some() || delivery.saves_the_run(),
        plan: args.plan(),
        seed: args.seed,
        timeout: args.timeout,
    };
    Settings {
        paths: command.files.clone(),
        old: args
            .against
            .clone()
            .map(Old::Code)
            .or(args.baseline.clone().map(Old::Saved))
            .or(args.history.clone().map(Old::History)),
        output: delivery.path(),
        method,
    }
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
