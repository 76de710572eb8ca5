//! Decides from paired times whether one side is slower, faster, the same, or too noisy to say.
//!
//! All changes are natural logarithms of ratios, so 0.01 is about 1%.

use crate::record::{CaseResult, Comparison, Flag, Verdict};
use crate::stats::{Estimate, Z_95, block_error, finite, student_t, sum, trimmed_mean};

/// Fewer pairs cannot show their own spread, so each is taken to be off by `PAIR_NOISE` at least.
pub(super) const MIN_PAIRS: usize = 6;
const PAIR_NOISE: f64 = 0.05;
/// What is assumed of the spread between loads counts as much as this many loads.
const ASSUMED_LOADS: f64 = 4.0;
/// Any tiny effect becomes significant in the end. Smaller ones are not reported.
pub(super) const SMALLEST_CHANGE: f64 = 0.005;
/// What *same* promises of the typical cost, and of the mean cost.
pub(super) const SAME_TYPICAL: f64 = 0.01;
pub(super) const SAME_TOTAL: f64 = 0.02;
/// Early looks are repeated, so each must be stricter than the last one.
const Z_EARLY: f64 = 3.0;
const Z_FINAL: f64 = 2.58;
/// Covers the true change 95% of the time or more, early stops included.
const REPORTED_ERRORS: f64 = 2.13;

#[derive(Clone)]
pub(super) struct Change {
    pairs: f64,
    /// The degrees of freedom of the estimate's error.
    freedom: f64,
    typical: f64,
    /// The trimmed mean change, or the total change if the cost is uneven.
    estimate: Estimate,
    total: Estimate,
    /// The total change less the typical one.
    gap: f64,
    /// Rare slow calls make the total differ from the typical change, beyond doubt.
    uneven: bool,
    /// They may do so.
    suspect: bool,
}

impl Change {
    pub fn between(old: &[f64], new: &[f64]) -> Self {
        let pairs = old.len().min(new.len()) as f64;
        let logs: Vec<f64> = old
            .iter()
            .zip(new)
            .map(|(old, new)| (new / old).ln())
            .collect();
        let mut typical = trimmed_mean(&logs);
        let between_blocks = block_error(&logs, |block| trimmed_mean(block).value);
        if between_blocks > typical.error {
            typical.error = between_blocks;
        }

        let new_total = sum(new.iter().copied());
        let ratio = new_total / sum(old.iter().copied());
        let squares = old
            .iter()
            .zip(new)
            .map(|(old, new)| (new - ratio * old).powi(2));
        let total = Estimate {
            value: ratio.ln(),
            error: sum(squares).sqrt() / new_total,
        };

        let gap = total.value - typical.value;
        let exceeds = |floor: f64, margin: f64| gap.abs() > floor && gap.abs() > margin;
        let doubt = student_t(Z_EARLY, pairs - 1.0) * typical.error.hypot(total.error);
        let uneven = exceeds(SMALLEST_CHANGE, doubt);
        let suspect = !uneven
            && (exceeds(SMALLEST_CHANGE, 2.0 * total.error)
                || exceeds(SAME_TOTAL, 2.0 * typical.error));
        let mut estimate = if uneven { total } else { typical };
        let mut freedom = 0.6 * pairs - 1.0;
        if pairs < MIN_PAIRS as f64 {
            estimate.error = estimate.error.max(PAIR_NOISE / pairs.sqrt());
            freedom = pairs + 2.0;
        }
        Self {
            pairs,
            freedom,
            typical: typical.value,
            estimate,
            total,
            gap,
            uneven,
            suspect,
        }
    }

    /// The change of pairs that come from several `loads`. Each load has one vote, and the spread
    /// between them is the error, unless that within them is larger.
    pub fn across(mut self, loads: &[Change]) -> Self {
        let vote = |load: &Change| {
            if self.uneven {
                load.total.value
            } else {
                load.typical
            }
        };
        let votes = trimmed_mean(&loads.iter().map(vote).collect::<Vec<_>>());
        self.estimate.value = votes.value;
        if votes.error > self.estimate.error {
            self.estimate.error = votes.error;
            self.freedom = self.freedom.min(0.6 * loads.len() as f64 + 1.0);
        }
        self
    }

    /// The same change with the error that it has if loads differ by about `spread` for no reason.
    /// A few `loads` can agree by chance; many outweigh the assumption.
    pub fn allowing_for(&self, spread: f64, loads: usize) -> Self {
        let (loads, mut wary) = (loads as f64, self.clone());
        let freedom = ASSUMED_LOADS + loads - 1.0;
        let assumed = spread * (ASSUMED_LOADS / freedom / loads).sqrt();
        wary.estimate.error = self.estimate.error.hypot(assumed);
        wary.freedom = freedom;
        wary
    }

    /// The change per unit, when the new side handles `scale` times as many in a call.
    pub fn per_unit(mut self, scale: f64) -> Self {
        self.estimate.value -= scale.ln();
        self.total.value -= scale.ln();
        self
    }

    pub fn value(&self) -> f64 {
        self.estimate.value
    }

    /// At 95%.
    pub fn interval(&self) -> [f64; 2] {
        [
            self.value() - self.reported_margin(),
            self.value() + self.reported_margin(),
        ]
    }

    /// Whether it is larger than `size` by the test that repeated looks need.
    pub fn surely_exceeds(&self, size: f64) -> bool {
        self.value().abs() - self.margin(Z_EARLY) > size
    }

    /// Whether rare slow calls, which the typical change leaves out, may have added over `limit`.
    pub fn may_hide(&self, limit: f64) -> bool {
        !self.uneven && self.total.value + self.total.error > limit.max(SAME_TOTAL)
    }

    /// Whether it could be as large as `size`, although no change is sure yet.
    pub fn could_be(&self, size: f64) -> bool {
        self.value().abs() + self.margin(Z_FINAL) > size && !self.surely_exceeds(0.0)
    }

    pub fn is_suspect(&self) -> bool {
        self.suspect
    }

    fn margin(&self, z: f64) -> f64 {
        student_t(z, self.freedom) * self.estimate.error
    }

    fn direction(&self) -> Verdict {
        if self.estimate.value > 0.0 {
            Verdict::Slower
        } else {
            Verdict::Faster
        }
    }

    /// The outcome, if more samples would not alter it or it is well within the gate's `limit`.
    pub fn early_comparison(&self, limit: Option<f64>) -> Option<Comparison> {
        let size = self.estimate.value.abs();
        if self.suspect && self.gap.abs() > size / 2.0 {
            return None;
        }
        let hidden_in_total = self.gap.abs() + 2.0 * self.total.error;
        if !self.uneven && hidden_in_total > SAME_TOTAL.max(size / 2.0) {
            return None;
        }
        let margin = self.margin(Z_EARLY);
        if self.surely_exceeds(SMALLEST_CHANGE) {
            Some(self.report(self.direction()))
        } else if size + margin < SMALLEST_CHANGE {
            Some(self.report(Verdict::Same))
        } else {
            let within_limit = limit.is_some_and(|limit| size + margin < limit.ln_1p());
            // A change that has not passed the stricter test above gets its whole budget.
            let is_no_change = |found: &Comparison| found.verdict != self.direction();
            within_limit.then(|| self.comparison()).filter(is_no_change)
        }
    }

    /// The outcome once the budget is spent.
    pub fn comparison(&self) -> Comparison {
        let (size, margin) = (self.estimate.value.abs(), self.margin(Z_FINAL));
        let total_agrees = self.uneven
            || self.total.value * self.estimate.value > 0.0
            || self.gap.abs() < SAME_TOTAL;
        let total_is_same =
            self.uneven || self.total.value.abs() + 2.0 * self.total.error < SAME_TOTAL;
        self.report(if size > SMALLEST_CHANGE && size > margin && total_agrees {
            self.direction()
        } else if size + margin < SAME_TYPICAL && total_is_same {
            Verdict::Same
        } else {
            Verdict::Unclear
        })
    }

    fn reported_margin(&self) -> f64 {
        match self.pairs < 30.0 || self.freedom < 15.0 {
            true => self.margin(Z_95),
            false => REPORTED_ERRORS * self.estimate.error,
        }
    }

    pub fn report(&self, verdict: Verdict) -> Comparison {
        Comparison {
            total_ratio: finite(self.total.value.exp()),
            ..Comparison::from_log(verdict, self.value(), self.reported_margin())
        }
    }
}

pub(super) fn is_close(ratio: f64) -> bool {
    (0.67..1.5).contains(&ratio)
}

/// When both sides are lost in the harness's own cost, a small change is a change in that cost.
pub(super) fn is_lost_at_floor(sides: [&CaseResult; 2], change: f64) -> bool {
    sides.iter().all(|side| side.has(Flag::AtFloor)) && is_close(change.exp())
}
