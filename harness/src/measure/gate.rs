//! The gate's rule: which verdicts fail a run.

use super::verdict::SMALLEST_CHANGE;
use super::work::{ROUNDING, Work};
use crate::record::{Comparison, Verdict};

/// Counts that are not exact may differ by this ratio for no reason.
const INEXACT_RISE: f64 = 1.05;

/// The limit as a logarithm, and no finer than time can tell.
pub(super) fn log_limit(limit: f64) -> f64 {
    limit.ln_1p().max(SMALLEST_CHANGE)
}

/// Whether the case is worse, and by more than `limit`.
pub(super) fn is_past(comparison: &Comparison, limit: f64) -> bool {
    comparison.verdict == Verdict::Slower
        && comparison
            .ratio
            .is_none_or(|ratio| ratio > 1.0 + limit + ROUNDING)
}

/// Decides on a comparison that has had all the measuring that it will get. An unclear one passes
/// only for a reason, which is noted.
pub(super) fn apply(comparison: &mut Comparison, work: &Work, limit: f64) {
    let mut fails = is_past(comparison, limit);
    if comparison.verdict == Verdict::Unclear {
        let least_rise = if work.change().is_some() {
            1.0 + ROUNDING
        } else {
            INEXACT_RISE
        };
        let note = if comparison
            .ratio
            .is_some_and(|ratio| ratio.ln() <= log_limit(limit))
        {
            "passes, as its estimate is under the limit"
        } else if work.steps_ratio().is_some_and(|ratio| ratio < least_rise) {
            "passes, as its steps did not rise"
        } else if work.steps_ratio().is_none() {
            fails = true;
            "fails, as its estimate is over the limit"
        } else {
            fails = true;
            "fails, as its estimate is over the limit and its steps do not clear it"
        };
        comparison.notes.push(note.into());
    }
    comparison.regression = Some(fails);
}
