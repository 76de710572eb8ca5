//! `kiwi --report`: shows saved runs, or compares them with a baseline, and measures nothing.

use std::path::Path;

use kiwi_harness::record::Run;

use super::{Args, Command, Delivery, Outcome, verdict, warn};

/// Without a baseline, the merged run's failures and regressions set the status as they did at first.
pub(super) fn report(command: &Command) -> Outcome {
    let args = &command.args;
    if command.files.is_empty() {
        return Err("--report needs at least one saved run".into());
    }
    if args.baseline.is_none() {
        args.refuse_gate("add --baseline")?;
    }
    let inputs: Vec<_> = command
        .files
        .iter()
        .chain(&args.baseline)
        .cloned()
        .collect();
    let delivery = Delivery::prepare(args, &inputs)?;
    let runs = command.files.iter().map(|path| load(path));
    let runs = runs.collect::<Result<Vec<_>, _>>()?;
    for (name, other) in &runs[1..] {
        if let Some(difference) = runs[0].1.environment.difference(&other.environment) {
            warn(&format!("{name} comes from another machine: {difference}"));
        }
    }
    let run = Run::merge(runs)?;
    if let Some(baseline) = &args.baseline {
        return compare(args, load(baseline)?, run, &delivery);
    }
    if run.history.is_some() {
        delivery.check_fit_for_history()?;
    }
    delivery.deliver(&run)?;
    verdict(&run)
}

fn load(path: &Path) -> Result<(String, Run), String> {
    Ok((path.display().to_string(), Run::load(path)?))
}

/// Reports `new` against `old`, which comes with what to call it.
pub(super) fn compare(args: &Args, old: (String, Run), new: Run, delivery: &Delivery) -> Outcome {
    let run = kiwi_suite::compare_runs(old, new, args.gate(), &warn)?;
    delivery.deliver(&run)?;
    verdict(&run)
}
