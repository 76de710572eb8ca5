//! Decides which differences between two commits are changes: steps find them, and time confirms them.

use super::describe::describe_batches;
use super::series::COUNTED_DRAW;
use super::{Machine, Workload};
use crate::NANOS_PER_MS;
use crate::record::{CaseResult, Commit, CommitChange, Verdict};

/// Almost any edit moves the steps a little, so less than this share is no change.
const SMALLEST_STEP_CHANGE: f64 = 0.01;

/// A result with the steps of side 0, and a time that is only rough. Most commits change nothing, so
/// one call will do if it takes the steps that are `known` from a neighbour. Otherwise it was a warm-up.
pub fn count<W: Workload>(
    work: &mut W,
    known: Option<u64>,
    machine: &dyn Machine,
) -> Result<CaseResult, W::Error> {
    let started = machine.wall();
    let mut steps = work.count_steps(0, COUNTED_DRAW)?.map(|steps| steps.total);
    let time = (machine.wall() - started) / NANOS_PER_MS;
    if steps != known {
        steps = work.count_steps(0, COUNTED_DRAW)?.map(|steps| steps.total);
    }
    Ok(CaseResult {
        name: work.description(0).name,
        steps,
        ..describe_batches(&[time], 1)
    })
}

fn is_change(ratio: f64) -> bool {
    (ratio - 1.0).abs() >= SMALLEST_STEP_CHANGE
}

fn ratio_of(steps: [u64; 2]) -> f64 {
    steps[1].max(1) as f64 / steps[0].max(1) as f64
}

/// Whether an older and a newer count differ enough for the two commits to be timed.
pub fn may_have_changed(steps: [u64; 2]) -> bool {
    is_change(ratio_of(steps))
}

/// The change at a commit, if there is one. `timed` is the case as compared with the commit before it,
/// whose counts overrule the first `steps`. Counts that are not exact need time on their side.
pub fn confirm_change(
    steps: [u64; 2],
    timed: &CaseResult,
    at: &Commit,
    gap: usize,
) -> Option<CommitChange> {
    let comparison = timed.comparison.as_ref();
    let ratio = comparison
        .and_then(|it| it.steps_ratio)
        .unwrap_or(ratio_of(steps));
    let expected = if ratio > 1.0 {
        Verdict::Slower
    } else {
        Verdict::Faster
    };
    let confirmed = timed.verdict() == Some(expected);
    let is_exact = timed.exact_steps() == timed.steps;
    (is_change(ratio) && (is_exact || confirmed)).then(|| CommitChange {
        file: timed.file.clone().unwrap_or_default(),
        name: timed.name.clone(),
        at: at.clone(),
        gap,
        ratio,
        time_ratio: comparison.and_then(|it| it.ratio),
        time_ratio_ci: comparison.and_then(|it| it.ratio_ci),
        confirmed,
        causes: comparison
            .and_then(|it| it.causes.clone())
            .unwrap_or_default(),
    })
}
