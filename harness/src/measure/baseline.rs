//! Compares results that were measured apart, and decides what the gate fails.

use crate::record::{CaseResult, Comparison, Flag, Gate, Metric, Verdict};
use crate::stats::{Z_95, finite};

/// The least drift assumed between processes, as a standard deviation of the log ratio. The
/// self-check's cases drift by 0.3% (hashmaps) to 3.3% (a tight loop of arithmetic).
const PROCESS_DRIFT: f64 = 0.027;
/// A result pools five passes, so it moves about half as far as one pass does.
const POOLED_SHARE: f64 = 0.5;
/// The same without a reference loop to cancel the machine's speed, where 45% were that far apart.
const RAW_DRIFT: f64 = 0.065;
/// A change counts from this many deviations: about one unchanged case in 1,000 is then slower.
const Z_CHANGE: f64 = 3.1;
/// Drift hides anything finer, so here *same* promises only this log ratio.
const SAME_WITHIN: f64 = 0.1;
/// How far the time per item may move merely because a call handles more or fewer items.
const PER_ITEM_TOLERANCE: f64 = 0.02;

/// Judges `new` against `old` from another time or process, per item if both count items.
pub fn compare_saved(old: &CaseResult, new: &CaseResult, metric: Metric) -> Comparison {
    if metric.is_count() {
        return compare_counts(old, new, metric);
    }
    let unclear = Comparison {
        before: metric.of(old),
        ..Comparison::bare(Verdict::Unclear)
    };
    let Some((before, after)) = metric.of(old).zip(metric.of(new)) else {
        return unclear;
    };
    let waits = old.has(Flag::Blocking) || new.has(Flag::Blocking);
    let (change, drift) = match old.reference.zip(new.reference).filter(|_| !waits) {
        Some((then, now)) => {
            let own_drift = POOLED_SHARE * then.drift.hypot(now.drift);
            (now.log_ratio - then.log_ratio, PROCESS_DRIFT.max(own_drift))
        }
        None => (
            (after / before).ln(),
            RAW_DRIFT.hypot(own_error(old).hypot(own_error(new))),
        ),
    };
    let Some(change) = finite(change - work_ratio(old, new).ln()) else {
        return unclear;
    };
    let margin = Z_95 * drift;
    let both_at_floor = old.has(Flag::AtFloor) && new.has(Flag::AtFloor);
    let verdict = match change {
        _ if both_at_floor => Verdict::Unclear,
        _ if change.abs() <= margin && change.abs() + margin <= SAME_WITHIN => Verdict::Same,
        _ if change.abs() <= Z_CHANGE * drift => Verdict::Unclear,
        0.0.. => Verdict::Slower,
        _ => Verdict::Faster,
    };
    Comparison {
        before: Some(before),
        ..Comparison::from_log(verdict, change, margin)
    }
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

/// How many times as many items the new side handles in a call.
fn work_ratio(old: &CaseResult, new: &CaseResult) -> f64 {
    old.items
        .zip(new.items)
        .map_or(1.0, |(before, after)| after / before)
}

/// Restates an interleaved comparison per item, if the two sides handle different numbers of them.
pub fn per_item(comparison: Comparison, old: &CaseResult, new: &CaseResult) -> Comparison {
    let work = work_ratio(old, new);
    if work == 1.0 {
        return comparison;
    }
    let ratio_ci = comparison.ratio_ci.map(|ends| ends.map(|end| end / work));
    // Neither side's fixed costs scale with its items, so only a clear change is reported.
    let verdict = match ratio_ci {
        Some([low, _]) if low > 1.0 + PER_ITEM_TOLERANCE => Verdict::Slower,
        Some([_, high]) if high < 1.0 - PER_ITEM_TOLERANCE => Verdict::Faster,
        _ => Verdict::Unclear,
    };
    Comparison {
        ratio: comparison.ratio.map(|ratio| ratio / work),
        total_ratio: comparison.total_ratio.map(|ratio| ratio / work),
        ratio_ci,
        verdict,
        ..comparison
    }
}

/// Compares allocation counts, which are exact.
pub fn compare_counts(old: &CaseResult, new: &CaseResult, metric: Metric) -> Comparison {
    let comparison = match metric.of(old).zip(metric.of(new)) {
        None => Comparison::bare(Verdict::Unclear),
        Some((0.0, 0.0)) => Comparison::exact(Verdict::Same, 1.0),
        Some((0.0, _)) => Comparison::bare(Verdict::Slower),
        Some((before, after)) => {
            let ratio = after / before / work_ratio(old, new);
            let verdict = match ratio - 1.0 {
                -1e-9..=1e-9 => Verdict::Same,
                0.0.. => Verdict::Slower,
                _ => Verdict::Faster,
            };
            Comparison::exact(verdict, ratio)
        }
    };
    Comparison {
        before: metric.of(old),
        ..comparison
    }
}

/// Whether one measurement is beyond the gate's limit, with an interval that excludes no change.
pub fn is_regression(result: &CaseResult, gate: &Gate) -> bool {
    let (Some(limit), Some(comparison)) = (gate.fail_above, &result.comparison) else {
        return false;
    };
    comparison.verdict == Verdict::Slower
        && comparison
            .ratio
            .is_none_or(|ratio| ratio > 1.0 + limit + 1e-9)
        && comparison.ratio_ci.is_none_or(|[low, _]| low > 1.0)
}

/// Runs `attempt`, and once more if it shows a regression: only one that repeats fails the gate.
pub fn confirm<E>(
    gate: &Gate,
    mut attempt: impl FnMut() -> Result<CaseResult, E>,
) -> Result<CaseResult, E> {
    let mut result = attempt()?;
    if is_regression(&result, gate) {
        result = attempt()?;
    }
    let regression = gate.fail_above.map(|_| is_regression(&result, gate));
    if let Some(comparison) = &mut result.comparison {
        comparison.regression = regression;
    }
    Ok(result)
}
