//! Counts steps in the interpreter, and gives them in the harness's form.

use kiwi_harness::steps::{LineSteps, PathSteps, Place, Steps};
use kiwi_lang::{Interp, Result};

/// Under the profiler or inside another count, there is none, and `work` is not run.
pub fn count(
    interp: &mut Interp,
    work: impl FnOnce(&mut Interp) -> Result<()>,
) -> Result<Option<Steps>> {
    let Ok((outcome, counted)) = interp.count_steps(|interp| Ok(work(interp))) else {
        return Ok(None);
    };
    outcome?;
    let place = |(file, line)| Place { file, line };
    let lines = counted.lines.into_iter().map(|line| LineSteps {
        place: place((line.file, line.line)),
        function: line.function,
        steps: line.steps,
        runs: line.runs,
    });
    let paths = counted.paths.into_iter().map(|path| PathSteps {
        parent: path.parent,
        site: path.site.map(place),
        start: place((path.file, path.line)),
        function: path.function,
        calls: path.calls,
        steps: path.steps,
    });
    Ok(Some(Steps {
        total: counted.total,
        lines: lines.collect(),
        paths: paths.collect(),
    }))
}
