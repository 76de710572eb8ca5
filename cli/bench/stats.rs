//! `kiwi --stats`: describes timings from files or standard input, and compares several sets.

use std::collections::HashSet;
use std::io::{self, IsTerminal};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::AtomicBool;

use kiwi_harness::input;
use kiwi_harness::measure::{Timings, compare_by_name, compare_timings};
use kiwi_harness::read::{self, Case, Cases, Contents, Measured};
use kiwi_harness::record::{Basis, CaseResult, Metric, Run, Status};
use kiwi_harness::report::{self, Colour, Format, printable};
use signal_hook::consts::SIGINT;

use super::{Args, Command, Delivery, INTERRUPTED, Outcome, aside, saved, verdict};

const STDIN: &str = "-";

/// More cases than this get a row each, and no histogram.
const MOST_DESCRIBED: usize = 6;

struct File {
    name: String,
    cases: Cases,
}

pub(super) fn run(command: &Command) -> Outcome {
    // No script runs here to notice Ctrl-C, and there is nothing to save.
    let always = Arc::new(AtomicBool::new(true));
    signal_hook::flag::register_conditional_shutdown(SIGINT, INTERRUPTED.into(), always).ok();
    let args = &command.args;
    let delivery = Delivery::prepare(args, &command.files)?;
    if command.files.is_empty() && io::stdin().is_terminal() {
        return Err("--stats needs files, or timings piped to it".into());
    }
    let stdin = [PathBuf::from(STDIN)];
    let paths = if command.files.is_empty() {
        &stdin[..]
    } else {
        &command.files
    };
    let (mut files, mut runs) = (Vec::new(), Vec::new());
    for path in paths {
        let name = if path == STDIN {
            "stdin".into()
        } else {
            path.display().to_string()
        };
        match read_file(path, args).map_err(|problem| format!("{name}: {problem}"))? {
            Contents::Cases(cases) => files.push(File { name, cases }),
            Contents::Run(run) => runs.push((name, *run)),
        }
    }
    let Some((name, new)) = runs.pop() else {
        return show(files, args, &delivery.without_unit());
    };
    match runs.pop().filter(|_| paths.len() == 2) {
        Some(old) => saved::compare(args, old, Run::merge(vec![(name, new)])?, &delivery),
        None => Err(format!(
            "{name} is a saved run: show it with --report, or give --stats two of them, the older first"
        ).into()),
    }
}

fn read_file(path: &Path, args: &Args) -> Result<Contents, String> {
    let text = if path == STDIN {
        input::read_all(io::stdin())
    } else {
        input::read_file(path)
    };
    let options = read::Options {
        column: args.column.clone(),
        unit: args.unit,
        by: args.by.clone(),
    };
    read::read(&text.map_err(|cause| cause.to_string())?, &options)
}

fn show(mut files: Vec<File>, args: &Args, delivery: &Delivery) -> Outcome {
    if args.metric.is_some_and(|metric| metric != Metric::Time) {
        return Err("these files are compared by time: choose another figure with --column".into());
    }
    for File { name, cases } in &mut files {
        for case in cases.list.iter_mut().filter(|case| case.name.is_empty()) {
            case.name.clone_from(name);
        }
    }
    let cases = Vec::from_iter(files.iter().flat_map(|file| &file.cases.list));
    let is_ranked =
        cases.len() > 1 && are_rivals(&files, args.fail_above.is_some() || args.fail_on_missing);
    let is_by_name = files.len() > 1 && !is_ranked;
    let mut run = if is_by_name {
        compare_files(&files, args)
    } else if is_ranked {
        Run::new(compare_timings(
            &describe(cases.iter().copied()),
            args.fail_above,
        ))
    } else {
        args.refuse_gate("give --stats two files, the older first")?;
        Run::new(
            describe(cases.iter().copied())
                .into_iter()
                .map(Timings::into_result)
                .collect(),
        )
    };
    run.sources = files.iter().map(|file| file.name.clone()).collect();

    let note = |file: &File| -> String {
        let line = |note| printable(&format!("note: {}: {note}", file.name)) + "\n";
        file.cases.notes.iter().map(line).collect()
    };
    let notes: String = files.iter().map(note).collect();
    if !delivery.shows_text() {
        aside(&notes);
    }
    delivery.deliver_with_text(&run, |colour| {
        let mut parts = Vec::new();
        if !is_by_name && cases.len() <= MOST_DESCRIBED {
            let measured = run
                .results
                .iter()
                .zip(&cases)
                .filter(|(result, _)| result.status == Status::Ok);
            parts.extend(measured.map(|(result, case)| in_full(result, case, colour)));
        }
        if is_ranked {
            parts.push(report::ranking(&run.results, colour));
        } else if parts.len() != 1 || cases.len() > 1 {
            parts.push(report::render(&run, Format::Text, colour));
        }
        parts.extend((!notes.is_empty()).then(|| notes.clone()));
        parts.join("\n")
    })?;
    verdict(&run)
}

/// Whether all the cases are to be ranked together, and not matched by name across the files.
fn are_rivals(files: &[File], is_gated: bool) -> bool {
    let [first, later @ ..] = files else {
        return false;
    };
    let names = HashSet::<_>::from_iter(first.cases.list.iter().map(|case| &case.name));
    let has_namesake = |file: &File| {
        let mut cases = file.cases.list.iter();
        cases.any(|case| case.name != file.name && names.contains(&case.name))
    };
    let is_of_rivals = |file: &File| file.cases.are_rivals;
    let may_be_ranked = match files.iter().all(|file| file.cases.list.len() == 1) {
        true => files.iter().any(is_of_rivals),
        false => files.iter().all(is_of_rivals) && (later.is_empty() || !is_gated),
    };
    may_be_ranked && !later.iter().any(has_namesake)
}

/// Compares the cases of each later file with those of the first.
fn compare_files(files: &[File], args: &Args) -> Run {
    let old = describe(&files[0].cases.list);
    let mut basis = Basis::new(files[0].name.clone(), None, false, args.gate());
    let mut run = Run::new(Vec::new());
    for file in &files[1..] {
        let (results, removed) =
            compare_by_name(&old, &describe(&file.cases.list), args.fail_above);
        let in_file = |result| CaseResult {
            file: (files.len() > 2).then(|| file.name.clone()),
            ..result
        };
        run.results.extend(results.into_iter().map(in_file));
        let id = |name| {
            in_file(CaseResult {
                name,
                ..CaseResult::default()
            })
            .id()
        };
        basis.removed.extend(removed.into_iter().map(id));
    }
    run.comparison = Some(basis);
    run
}

fn describe<'c>(cases: impl IntoIterator<Item = &'c Case>) -> Vec<Timings> {
    cases.into_iter().filter_map(Timings::from_case).collect()
}

fn in_full(result: &CaseResult, case: &Case, colour: Colour) -> String {
    match &case.measured {
        Measured::Timings(timings) => report::describe_text(result, timings, colour),
        _ => report::describe_text(result, &[], colour),
    }
}
