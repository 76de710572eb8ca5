//! Decides from paired times whether one side is slower, faster, the same, or too noisy to say.
//!
//! All changes are natural logarithms of ratios, so 0.01 is about 1%.

use crate::record::{Comparison, Verdict};
use crate::stats::{Estimate, Z_95, block_error, finite, student_t, sum, trimmed_mean};

/// Below this, the verdict is always unclear.
pub(super) const MIN_PAIRS: usize = 6;
/// Any tiny effect becomes significant in the end. Smaller ones are not reported.
const SMALLEST_CHANGE: f64 = 0.005;
/// What *same* promises of the typical cost, and of the mean cost.
const SAME_TYPICAL: f64 = 0.01;
const SAME_TOTAL: f64 = 0.02;
/// Early looks are repeated, so each must be stricter than the last one.
const Z_EARLY: f64 = 3.0;
const Z_FINAL: f64 = 2.58;
/// Covers the true change 95% of the time or more, early stops included.
const REPORTED_ERRORS: f64 = 2.13;

pub(super) struct Change {
    pairs: f64,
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
        let estimate = if uneven { total } else { typical };
        Self {
            pairs,
            estimate,
            total,
            gap,
            uneven,
            suspect,
        }
    }

    pub fn is_suspect(&self) -> bool {
        self.suspect
    }

    fn margin(&self, z: f64) -> f64 {
        student_t(z, 0.6 * self.pairs - 1.0) * self.estimate.error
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
        if size - margin > SMALLEST_CHANGE {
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
        self.report(if self.pairs < MIN_PAIRS as f64 {
            Verdict::Unclear
        } else if size > SMALLEST_CHANGE && size > margin && total_agrees {
            self.direction()
        } else if size + margin < SAME_TYPICAL && total_is_same {
            Verdict::Same
        } else {
            Verdict::Unclear
        })
    }

    fn report(&self, verdict: Verdict) -> Comparison {
        let margin = match self.pairs < 30.0 {
            true => self.margin(Z_95),
            false => REPORTED_ERRORS * self.estimate.error,
        };
        Comparison {
            total_ratio: finite(self.total.value.exp()),
            ..Comparison::from_log(verdict, self.estimate.value, margin)
        }
    }
}
