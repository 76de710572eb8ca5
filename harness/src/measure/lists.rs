//! Compares timings that were collected elsewhere, as independent samples.

use std::collections::{HashMap, HashSet};

use super::describe::FEW_SAMPLES;
use super::verdict::{SAME_TOTAL, SAME_TYPICAL};
use super::{Timings, gate};
use crate::record::{CaseResult, Comparison, Spread, Status, Verdict};
use crate::stats::{Interval, TwoSample, Z_95, finite, student_t};

/// A test must be this sure of a change.
const SIGNIFICANCE: f64 = 0.01;
/// The normal deviate that leaves `SIGNIFICANCE` in its two tails.
const Z_SIGNIFICANT: f64 = 2.58;

/// Compares each set of timings with the first that did not fail. `limit` is the gate's.
pub fn compare_timings(all: &[Timings], limit: Option<f64>) -> Vec<CaseResult> {
    let first = all.iter().position(Timings::is_measured);
    let compared = all.iter().enumerate().map(|(index, timings)| {
        timings.with(first.map(|first| match index == first {
            true => Comparison::exact(Verdict::Baseline, 1.0),
            false => judge(&all[first], timings, limit),
        }))
    });
    compared.collect()
}

/// Compares each of `new` with its namesake in `old`. Also gives the names that only `old` has.
pub fn compare_by_name(
    old: &[Timings],
    new: &[Timings],
    limit: Option<f64>,
) -> (Vec<CaseResult>, Vec<String>) {
    let old_by_name: HashMap<_, _> = old.iter().map(|case| (&case.result.name, case)).collect();
    let compare = |case: &Timings| {
        case.with(Some(match old_by_name.get(&case.result.name) {
            None => Comparison::bare(Verdict::Added),
            Some(old) if old.is_measured() => Comparison {
                before: old.result.typical(),
                times_before: Spread::of(&old.result),
                ..judge(old, case, limit)
            },
            Some(old) => Comparison::explained(
                Verdict::NotCompared,
                format!("{} in the old file", old.result.status),
            ),
        }))
    };
    let kept: HashSet<_> = new.iter().map(|case| &case.result.name).collect();
    let old_names = old.iter().map(|case| &case.result.name);
    let removed = old_names.filter(|name| !kept.contains(name)).cloned();
    (new.iter().map(compare).collect(), removed.collect())
}

impl Timings {
    fn is_measured(&self) -> bool {
        self.result.status == Status::Ok
    }

    fn with(&self, comparison: Option<Comparison>) -> CaseResult {
        CaseResult {
            comparison: comparison.filter(|_| self.is_measured()),
            ..self.result.clone()
        }
    }
}

fn judge(old: &Timings, new: &Timings, limit: Option<f64>) -> Comparison {
    let mut comparison = match old.distribution.as_ref().zip(new.distribution.as_ref()) {
        Some((first, second)) => compare_independent(old, new, TwoSample::of(first, second)),
        None => compare_summaries([&old.result, &new.result]),
    };
    if let Some(limit) = limit {
        comparison.regression = Some(gate::is_past(&comparison, limit));
        if comparison.verdict == Verdict::Unclear && comparison.ratio > Some(1.0 + limit) {
            comparison
                .notes
                .push("passes, as the timings are too few or too scattered to confirm it".into());
        }
    }
    comparison
}

/// Welch's test on the means. Without a spread on both sides, there is only a ratio.
fn compare_summaries(sides @ [old, new]: [&CaseResult; 2]) -> Comparison {
    let ratio =
        |new: Option<f64>, old: Option<f64>| finite(new? / old?).filter(|ratio| *ratio > 0.0);
    let errors = sides.map(|side| {
        // A spread comes from at least two timings, which is the most that an unknown count promises.
        let count = Some(side.iterations).filter(|&count| count != 1)?.max(2) as f64;
        let variance = finite((side.stddev? / side.mean?).powi(2) / count)?;
        Some((variance, count - 1.0))
    });
    let (Some(change), [Some((a, a_freedom)), Some((b, b_freedom))]) =
        (ratio(new.mean, old.mean).map(f64::ln), errors)
    else {
        return Comparison {
            ratio: ratio(new.median, old.median).or(ratio(new.mean, old.mean)),
            ..Comparison::bare(Verdict::Unclear)
        };
    };
    let freedom = finite((a + b).powi(2) / (a * a / a_freedom + b * b / b_freedom)).unwrap_or(1.0);
    let margin = |z| student_t(z, freedom) * (a + b).sqrt();
    let verdict = match change.abs() > margin(Z_SIGNIFICANT).max(SAME_TYPICAL) {
        true if change > 0.0 => Verdict::Slower,
        true => Verdict::Faster,
        false if change.abs() + margin(Z_95) <= SAME_TYPICAL => Verdict::Same,
        false => Verdict::Unclear,
    };
    Comparison::from_log(verdict, change, margin(Z_95))
}

/// The medians decide, unless rare slow timings move the mean where the median does not go.
fn compare_independent(old: &Timings, new: &Timings, tests: TwoSample) -> Comparison {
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
