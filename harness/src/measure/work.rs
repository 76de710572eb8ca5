//! The witness that has no noise: how the counted work of two sides differs.

use crate::record::{CaseResult, Comparison, Metric, Spread, Unit, Verdict};
use crate::stats::finite;

/// Counts that differ by less than this share are equal but for rounding.
pub(super) const ROUNDING: f64 = 1e-9;
/// The memory that a program holds is no exact count: it moves this much from run to run.
const RESIDENT_NOISE: f64 = 0.05;

pub(super) struct Work<'r> {
    pub sides: [&'r CaseResult; 2],
    /// How many times as many units the new side handles in a call.
    pub scale: f64,
    unit: Option<Unit>,
}

impl<'r> Work<'r> {
    pub fn between(old: &'r CaseResult, new: &'r CaseResult) -> Self {
        let scaled = |unit, before: Option<f64>, after: Option<f64>| {
            let scale = finite(after? / before?).filter(|&scale| scale > 0.0 && scale != 1.0)?;
            Some((unit, scale))
        };
        let found = scaled(Unit::Item, old.items, new.items).or(scaled(
            Unit::Byte,
            old.byte_count,
            new.byte_count,
        ));
        Self {
            sides: [old, new],
            scale: found.map_or(1.0, |(_, scale)| scale),
            unit: found.map(|(unit, _)| unit),
        }
    }

    /// The ratio of the steps per unit, exact or not.
    pub fn steps_ratio(&self) -> Option<f64> {
        let [before, after] = self
            .sides
            .map(|side| side.steps.map(|steps| steps.max(1) as f64));
        Some(after? / before? / self.scale)
    }

    /// The logarithm of that ratio, if the counts can be leant on.
    pub fn change(&self) -> Option<f64> {
        let is_exact = self.sides.iter().all(|side| side.exact_steps().is_some());
        self.steps_ratio().filter(|_| is_exact).map(f64::ln)
    }

    pub fn is_equal(&self) -> bool {
        self.change().is_some_and(|change| change.abs() < ROUNDING)
    }

    pub fn rose_past(&self, limit: f64) -> bool {
        self.change()
            .is_some_and(|change| change > limit + ROUNDING)
    }

    /// Whether the steps account for a good part of this change in time.
    pub fn explains(&self, time: f64) -> bool {
        self.change()
            .is_some_and(|steps| steps * time > 0.0 && steps.abs() >= time.abs() / 3.0)
    }

    /// The comparison by a `metric` that is a count. `None` if time must decide.
    pub fn by_count(&self, metric: Metric) -> Option<Comparison> {
        if !metric.is_count() || (metric == Metric::Steps && self.change().is_none()) {
            return None;
        }
        let [before, after] = self.sides.map(|side| metric.of(side));
        Some(match before.zip(after) {
            None => Comparison::explained(
                Verdict::NotCompared,
                format!("the old side has no {metric}"),
            ),
            Some((0.0, 0.0)) => Comparison::exact(Verdict::Same, 1.0),
            Some((0.0, _)) => Comparison::bare(Verdict::Slower),
            Some((before, after)) => {
                let ratio = after / before / self.scale;
                let is_of_programs = self.sides[1].user.is_some();
                let noise = if is_of_programs {
                    RESIDENT_NOISE
                } else {
                    ROUNDING
                };
                let verdict = match ratio - 1.0 {
                    change if change.abs() < noise => Verdict::Same,
                    0.0.. => Verdict::Slower,
                    _ => Verdict::Faster,
                };
                Comparison::exact(verdict, ratio)
            }
        })
    }

    /// Adds what the counts say to a comparison, so that a reader sees both witnesses.
    pub fn shown_in(&self, mut comparison: Comparison, metric: Metric) -> Comparison {
        if metric == Metric::Steps && self.change().is_none() {
            comparison
                .notes
                .push("judged by time, as its steps cannot be compared".into());
        }
        if comparison.verdict.is_change() && self.is_equal() && !metric.is_count() {
            let note = "its steps did not change, so the cause is memory access or waiting";
            comparison.notes.push(note.into());
        }
        let own_limit = self.sides[1].fail_above.map(|limit| limit * 100.0);
        comparison
            .notes
            .extend(own_limit.map(|limit| format!("its own limit is {limit:.1}%")));
        Comparison {
            before: metric.of(self.sides[0]),
            times_before: Spread::of(self.sides[0]),
            steps_before: self.sides[0].steps,
            steps_ratio: self.steps_ratio(),
            unit: self.unit,
            ..comparison
        }
    }
}
