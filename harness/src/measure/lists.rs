//! Compares timings that were collected elsewhere, as independent samples.

use super::Timings;
use super::describe::FEW_SAMPLES;
use super::verdict::{SAME_TOTAL, SAME_TYPICAL};
use crate::record::{CaseResult, Comparison, Verdict};
use crate::stats::{Interval, TwoSample, finite};

/// A test must be this sure of a change.
const SIGNIFICANCE: f64 = 0.01;

/// Compares each set of timings with the first.
pub fn compare_timings(all: &[Timings]) -> Vec<CaseResult> {
    let compared = all.iter().enumerate().map(|(index, timings)| {
        let comparison = match index {
            0 => Comparison::exact(Verdict::Baseline, 1.0),
            _ => compare_independent(&all[0], timings),
        };
        CaseResult {
            comparison: Some(comparison),
            ..timings.result.clone()
        }
    });
    compared.collect()
}

/// The medians decide, unless rare slow timings move the mean where the median does not go.
fn compare_independent(old: &Timings, new: &Timings) -> Comparison {
    let tests = TwoSample::of(&old.distribution, &new.distribution);
    let welch_p = tests
        .welch_p
        .filter(|_| old.count().min(new.count()) >= FEW_SAMPLES);
    let sides = [&old.result, &new.result];
    let typical = by_figure(
        sides,
        |side| (side.median, side.median_ci),
        Some(tests.mann_whitney_p),
        SAME_TYPICAL,
    );
    let total = by_figure(sides, |side| (side.mean, side.mean_ci), welch_p, SAME_TOTAL);
    let comparison = match (typical.verdict, total.verdict) {
        (median, mean) if mean.is_change() && mean != median => Comparison {
            total_ratio: total.ratio,
            ..total
        },
        (Verdict::Same, Verdict::Unclear) => Comparison {
            verdict: Verdict::Unclear,
            ..typical
        },
        _ => typical,
    };
    Comparison {
        tests: Some(tests),
        ..comparison
    }
}

/// Judges by one figure with its interval, which must move by `tolerance` and pass its test.
fn by_figure(
    sides @ [old, new]: [&CaseResult; 2],
    figure: fn(&CaseResult) -> (Option<f64>, Option<Interval>),
    p: Option<f64>,
    tolerance: f64,
) -> Comparison {
    let [before, after] = sides.map(|side| figure(side).0.unwrap_or(f64::NAN));
    let ratio = finite(after / before).filter(|ratio| *ratio >= 0.0);
    let half_width = |side| {
        let (centre, ends) = figure(side);
        let [low, high] = ends?;
        finite((high - low) / 2.0 / centre?)
    };
    // No ratio lies beyond those of the extreme timings.
    let extreme =
        |new: Option<f64>, old: Option<f64>| finite(new? / old?).filter(|ratio| *ratio >= 0.0);
    let least = extreme(new.min, old.max).unwrap_or(0.0);
    let most = extreme(new.max, old.min).unwrap_or(f64::INFINITY);
    let ratio_ci = ratio.and_then(|ratio| {
        let factor = half_width(old)?.hypot(half_width(new)?).exp();
        Some([
            (ratio / factor).max(least).min(ratio),
            finite((ratio * factor).min(most).max(ratio))?,
        ])
    });

    let differs =
        (after - before).abs() > tolerance * before.abs() && p.is_some_and(|p| p < SIGNIFICANCE);
    let is_close = |end: f64| (end - 1.0).abs() <= tolerance;
    let verdict = match differs {
        true if after > before => Verdict::Slower,
        true => Verdict::Faster,
        false if ratio_ci.is_some_and(|ends| ends.into_iter().all(is_close)) => Verdict::Same,
        false => Verdict::Unclear,
    };
    Comparison {
        ratio,
        ratio_ci,
        ..Comparison::bare(verdict)
    }
}
