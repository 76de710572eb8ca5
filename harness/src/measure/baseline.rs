//! Compares results that were measured apart.

use super::gate;
use super::verdict::{SAME_TYPICAL, is_lost_at_floor};
use super::work::Work;
use crate::record::{CaseResult, Comparison, Flag, Gate, Metric, Verdict};
use crate::stats::{Z_95, finite};

/// The least drift assumed between processes, as a standard deviation of the log ratio. The
/// self-check's cases drift by 0.3% (hashmaps) to 3.3% (a tight loop of arithmetic).
const PROCESS_DRIFT: f64 = 0.027;
/// A result pools five passes, so it moves about half as far as one pass does.
const POOLED_SHARE: f64 = 0.5;
/// The same without a reference loop to cancel the machine's speed, where 45% were that far apart.
const RAW_DRIFT: f64 = 0.065;
/// Assumed between machines when there are steps to go by, so that time shows only a gross change.
const MACHINE_DRIFT: f64 = 0.15;
/// A change counts from this many deviations: about one unchanged case in 1,000 is then slower.
const Z_CHANGE: f64 = 3.1;
/// With equal steps, a smaller log ratio than this is far more often drift than memory access.
const LEAST_WITHOUT_STEPS: f64 = 0.18;
/// Drift hides anything finer, so here *same* promises only this log ratio.
const SAME_WITHIN: f64 = 0.1;

/// How a result stands to a saved one.
pub struct SavedVerdict {
    pub comparison: Comparison,
    /// It fails the gate by its time, and so must do that again in a fresh load.
    pub needs_repeat: bool,
}

/// Judges `new` against `old` from another process. Their steps must be of one definition.
pub fn compare_saved(
    old: &CaseResult,
    new: &CaseResult,
    gate: &Gate,
    is_same_machine: bool,
) -> SavedVerdict {
    let work = Work::between(old, new);
    if let Some(mut comparison) = work.by_count(gate.metric) {
        comparison.regression = gate
            .fail_above
            .map(|limit| gate::is_past(&comparison, limit));
        let comparison = work.shown_in(comparison, gate.metric);
        return SavedVerdict {
            comparison,
            needs_repeat: false,
        };
    }
    let time = change_in_time(&work, gate.metric, is_same_machine);
    let mut comparison = time.map_or(Comparison::bare(Verdict::Unclear), |time| {
        by_time(&work, time)
    });
    let fails_by_time = gate
        .fail_above
        .is_some_and(|limit| gate::is_past(&comparison, limit));

    // Time is too coarse to confirm a small rise in steps, but it can refute a large one.
    let limit = gate.fail_above.unwrap_or(SAME_TYPICAL).ln_1p();
    let refutes = |((time, drift), steps): ((f64, f64), f64)| {
        time <= limit && time + Z_CHANGE * drift < steps / 2.0
    };
    let is_refuted = is_same_machine && time.zip(work.change()).is_some_and(refutes);
    let has_more_work = work.rose_past(limit) && !is_refuted;
    if has_more_work && comparison.verdict != Verdict::Slower {
        comparison.verdict = Verdict::Slower;
        comparison.notes.push("decided by its steps".into());
    }
    if gate.fail_above.is_some() && comparison.verdict == Verdict::Unclear {
        comparison
            .notes
            .push("passes, as a saved run cannot show so small a change in time".into());
    }
    comparison.regression = gate.fail_above.map(|_| fails_by_time || has_more_work);
    SavedVerdict {
        comparison: work.shown_in(comparison, gate.metric),
        needs_repeat: fails_by_time && !has_more_work,
    }
}

/// The logarithm of the ratio per unit, and how far it drifts for no reason.
fn change_in_time(work: &Work, metric: Metric, is_same_machine: bool) -> Option<(f64, f64)> {
    let [old, new] = work.sides;
    let metric = if metric.is_count() {
        Metric::Time
    } else {
        metric
    };
    let waits = old.has(Flag::Blocking) || new.has(Flag::Blocking);
    let (change, mut drift) = match old.reference.zip(new.reference).filter(|_| !waits) {
        Some((then, now)) => {
            let own_drift = POOLED_SHARE * then.drift.hypot(now.drift);
            (now.log_ratio - then.log_ratio, PROCESS_DRIFT.max(own_drift))
        }
        None => (
            (metric.of(new)? / metric.of(old)?).ln(),
            RAW_DRIFT.hypot(own_error(old).hypot(own_error(new))),
        ),
    };
    if !is_same_machine && !waits && work.change().is_some() {
        drift = drift.max(MACHINE_DRIFT);
    }
    Some((finite(change - work.scale.ln())?, drift))
}

fn by_time(work: &Work, (change, drift): (f64, f64)) -> Comparison {
    let margin = Z_95 * drift;
    let verdict = match change {
        _ if is_lost_at_floor(work.sides, change) => Verdict::Unclear,
        _ if change.abs() <= margin && change.abs() + margin <= SAME_WITHIN => Verdict::Same,
        _ if change.abs() <= Z_CHANGE * drift => Verdict::Unclear,
        _ if work.is_equal() && change.abs() < LEAST_WITHOUT_STEPS => Verdict::Unclear,
        0.0.. => Verdict::Slower,
        _ => Verdict::Faster,
    };
    Comparison::from_log(verdict, change, margin)
}

/// The relative standard error of the median within its own run.
fn own_error(result: &CaseResult) -> f64 {
    let width = result
        .median_ci
        .zip(result.median)
        .map(|([low, high], mid)| (high - low) / mid);
    width
        .and_then(finite)
        .map_or(0.0, |width| width / (2.0 * Z_95))
}
