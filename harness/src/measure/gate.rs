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
        let reason;
        (fails, reason) = settle_unclear(comparison, work, log_limit(limit));
        let outcome = if fails { "fails" } else { "passes" };
        comparison.notes.push(format!("{outcome}, as {reason}"));
    }
    comparison.regression = Some(fails);
}

/// Whether it fails, and why. `limit` is a logarithm.
fn settle_unclear(comparison: &Comparison, work: &Work, limit: f64) -> (bool, &'static str) {
    let least_rise = match work.change() {
        Some(_) => 1.0 + ROUNDING,
        None => INEXACT_RISE,
    };
    let highest_ratio = comparison.ratio_ci.map(|[_, high]| high);
    if work.rose_past(limit) && highest_ratio >= work.steps_ratio() {
        return (
            true,
            "its steps rose past the limit and time cannot rule that out",
        );
    }
    if comparison.ratio.is_some_and(|ratio| ratio.ln() <= limit) {
        return (false, "its estimate is under the limit");
    }
    match work.steps_ratio() {
        Some(ratio) if ratio < least_rise => (false, "its steps did not rise"),
        Some(_) => (
            true,
            "its estimate is over the limit and its steps do not clear it",
        ),
        None => (true, "its estimate is over the limit"),
    }
}
