//! Measures other programs. They run in the worker's process group, and so end when it does.

use std::path::Path;
use std::time::Duration;

use kiwi_harness::measure::{self, Batch, Meter, Plan, ThisMachine, Workload};
use kiwi_harness::program::Launcher;
use kiwi_harness::record::{CaseResult, Status};
use kiwi_stdlib::packages::bench::runner::Command;

use super::outside::send;
use super::paths::without_dots;
use crate::protocol::{Activity, Event, Limit, Side, Version};
use crate::{Contender, Method};

/// For a program that is measured alone.
const DEFAULT_TIME: Duration = Duration::from_secs(2);

struct Programs<'p> {
    contenders: &'p [Contender],
    launcher: Launcher,
    limit: Limit,
}

impl Workload for Programs<'_> {
    type Error = Box<CaseResult>;

    fn run(&mut self, side: usize, batch: Batch, meter: &mut Meter) -> Result<(), Self::Error> {
        let Contender {
            description,
            recipe,
        } = &self.contenders[side];
        for _ in 0..batch.calls {
            let case = Some(description.name.clone());
            send(&Event::Started(
                Activity {
                    side: Side::New,
                    case,
                },
                self.limit,
            ));
            let cost = self.launcher.call(recipe);
            meter.add_program(cost.map_err(|cause| {
                CaseResult::unmeasured(&description.name, Status::Failed, cause)
            })?);
        }
        Ok(())
    }

    fn run_empty(&mut self, _: usize, _: u64, _: &mut Meter) -> Result<(), Self::Error> {
        Ok(())
    }

    fn description(&self, side: usize) -> CaseResult {
        self.contenders[side].description.clone()
    }

    fn is_program(&self, _: usize) -> bool {
        true
    }
}

/// Reports a result for each, or else only that of the first to fail.
pub fn measure(contenders: &[Contender], method: &Method) -> Result<(), String> {
    let limit = Limit {
        is_per_turn: true,
        ..Limit::new(method.timeout, &Plan::default())
    };
    let mut programs = Programs {
        contenders,
        launcher: Launcher::new(|| false)?,
        limit,
    };
    let (mut plan, machine) = (method.plan, ThisMachine::default());
    let outcome = if contenders.len() == 1 {
        plan.time.get_or_insert(DEFAULT_TIME);
        measure::measure(&mut programs, &plan, &machine).map(|result| vec![result])
    } else {
        measure::compare(&mut programs, contenders.len(), &plan, &machine)
    };
    for result in outcome.unwrap_or_else(|failure| vec![*failure]) {
        send(&Event::Measured {
            result: result.into(),
            is_final: true,
        });
    }
    Ok(())
}

/// Refuses an old and a new command that would do the very same, which could show no change.
pub fn check_apart([old, new]: [&Command; 2], version: Option<&Version>) -> Result<(), String> {
    let is_ignored =
        |path: &Path| version.is_some_and(|it| it.ignored.iter().any(|shared| shared.holds(path)));
    let is_own = |word: &str| {
        let path = without_dots(&old.folder.join(word));
        Path::new(word).is_relative() && path.exists() && !is_ignored(&path)
    };
    let program = Path::new(&old.recipe.words[0]);
    let words = old.recipe.words.iter().chain(&old.recipe.input);
    // A path may be part of a word, as in `sh -c "sort data.txt"`, or have a value yet to be filled in.
    let parts = words.flat_map(|word| {
        word.split([' ', '=', '<', '|', ';', '"', '\''])
            .chain([word.as_str()])
    });
    let names_own_file = || {
        parts
            .filter(|part| !part.is_empty())
            .any(|part| is_own(part) || part.contains('{'))
    };

    let problem = if old.build.is_none() && is_ignored(&without_dots(&old.folder.join(program))) {
        "git ignores the program, so the old side has none of its own: give the command a `build`"
    } else if old.recipe != new.recipe {
        return Ok(());
    } else if old.folder == new.folder {
        "both have one working directory: start kiwi inside the new folder"
    } else if (old.build.is_some() && program.is_relative()) || names_own_file() {
        return Ok(());
    } else {
        "the command names no file of the project: name one by a relative path, or give the command a `build`"
    };
    Err(format!(
        "both sides would run the very same executable and files, as {problem}"
    ))
}
