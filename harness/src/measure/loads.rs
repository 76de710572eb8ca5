//! Compares an old side with a new one over fresh loads, and gives one verdict from time and steps.
//!
//! Data keeps the place in memory that it got at its load, which moves its time steadily. More pairs
//! from one load only narrow the interval around that error, so a load is the unit of evidence.
//! What the steps support is believed on the error that was seen. Anything else must also outweigh
//! the error that loads are known to have.

use std::time::Duration;

use serde::{Deserialize, Serialize};

use super::interleaved::{self, Budget, LAYOUT_EFFECT, has_long_calls, paired_times};
use super::series::{Bench, Series};
use super::verdict::{
    Change, MIN_PAIRS, SAME_TOTAL, SAME_TYPICAL, SMALLEST_CHANGE, is_lost_at_floor,
};
use super::work::Work;
use super::{Machine, Plan, Workload, gate};
use crate::record::{CaseResult, Comparison, Flag, Verdict};
use crate::steps::Steps;

/// One load's samples get this long, or half of the time that the plan sets (ns).
const LOAD_TIME: f64 = 250e6;
/// The standard deviation between two loads of one file: with much data it was 2 to 2.4%.
const SPREAD_WITH_DATA: f64 = 0.025;
const SPREAD_WITHOUT: f64 = 0.01;
/// A process that has touched this many pages holds more data than a processor's nearer caches.
const MANY_PAGES: u64 = 2_500;
/// How far the time per unit may move merely because a call handles more or fewer units.
const PER_UNIT_TOLERANCE: f64 = 0.02;
/// An estimate this large misleads a reader, even beside the word *unclear*.
const MISLEADING: f64 = 0.04;
/// An estimate this large must not stand while more loads could correct it.
const ALARMING: f64 = 0.07;
/// However loose the gate, *same* promises this much.
const WIDEST_SAME: f64 = 0.1;

/// The samples of an old side (0) and a new side (1), from one load or several.
#[derive(Clone, Serialize, Deserialize)]
pub struct Evidence {
    sides: Vec<Series>,
    /// The number of pairs from each load.
    loads: Vec<usize>,
    has_much_data: bool,
    /// In nanoseconds.
    spent: f64,
}

/// What the evidence so far comes to.
pub struct Judged {
    pub old: CaseResult,
    pub new: CaseResult,
    /// Otherwise another load is wanted, and the gate has not spoken.
    pub is_final: bool,
}

/// How long an open case is pursued: for so many budgets, and for so many loads however slow it is.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Allowance {
    budgets: u8,
    loads: usize,
}

const SINGLE: Allowance = Allowance {
    budgets: 0,
    loads: 1,
};
const ORDINARY: Allowance = Allowance {
    budgets: 1,
    loads: 2,
};
const CURIOUS: Allowance = Allowance {
    budgets: 2,
    loads: 3,
};
const WARY: Allowance = Allowance {
    budgets: 4,
    loads: 6,
};
const DECISIVE: Allowance = Allowance {
    budgets: 10,
    loads: 10,
};

impl Evidence {
    /// Measures one load. Each load after the first is given the [`sequel`](Self::sequel) of those before.
    pub fn gather<W: Workload>(
        work: &mut W,
        sequel: Option<Self>,
        plan: &Plan,
        machine: &dyn Machine,
    ) -> Result<Self, W::Error> {
        let has_many_pages = machine.usage().page_faults > MANY_PAGES;
        let mut bench = Bench::new(work, machine);
        let mut sides = match sequel {
            None => interleaved::prepare(&mut bench, 2, plan)?,
            Some(Self { sides, .. }) => {
                let first = bench.random.usize(..2);
                [first, 1 - first]
                    .into_iter()
                    .try_for_each(|side| bench.warm_up(&sides[side]))?;
                sides
            }
        };
        let pair_time = sides[0].call_time + sides[1].call_time;
        let affordable = ((2.0 * LOAD_TIME / pair_time) as usize).clamp(1, MIN_PAIRS);
        let time = plan
            .time
            .map_or(LOAD_TIME, |time| time.as_nanos() as f64 / 2.0);
        interleaved::take_turns(
            &mut bench,
            &mut sides,
            plan,
            Budget::of(time),
            plan.samples.unwrap_or(affordable),
        )?;
        Ok(Self {
            loads: vec![sides[0].times.len()],
            // Each call of a program lays its data out afresh.
            has_much_data: !sides[0].is_program && (has_many_pages || has_long_calls(&sides)),
            spent: bench.elapsed(),
            sides,
        })
    }

    /// What the next load needs to know: the calibration, without the samples.
    pub fn sequel(&self) -> Self {
        Self {
            sides: self.sides.iter().map(Series::sequel).collect(),
            loads: Vec::new(),
            ..*self
        }
    }

    pub fn add(&mut self, later: Self) {
        self.sides
            .iter_mut()
            .zip(later.sides)
            .for_each(|(side, more)| side.extend(more));
        self.loads.extend(later.loads);
        self.spent += later.spent;
    }

    /// Counts time that went into loading against the budget.
    pub fn charge(&mut self, loading: Duration) {
        self.spent += loading.as_nanos() as f64;
    }

    /// The steps of the old side and of the new.
    pub fn steps(&self) -> Option<[&Steps; 2]> {
        Some([self.sides[0].steps.as_ref()?, self.sides[1].steps.as_ref()?])
    }

    /// With `is_last` there can be no further load, so the verdict is final whatever it is.
    pub fn judge(&self, plan: &Plan, is_last: bool) -> Judged {
        let [old, mut new] = [0, 1].map(|side| self.sides[side].result());
        let work = Work::between(&old, &new);
        let (mut comparison, is_final) = match work.by_count(plan.gate.metric) {
            Some(comparison) => (comparison, true),
            None => self.by_time(&work, plan, is_last),
        };
        if let Some(limit) = plan.gate.fail_above.filter(|_| is_final) {
            gate::apply(&mut comparison, &work, limit);
        }
        comparison.loads = Some(self.loads.len());
        new.comparison = Some(work.shown_in(comparison, plan.gate.metric));
        Judged { old, new, is_final }
    }

    fn change(&self, plan: &Plan) -> Change {
        let [old, new] = paired_times([&self.sides[0], &self.sides[1]], plan);
        let mut end = 0;
        let each = self.loads.iter().map(|pairs| {
            end += pairs;
            Change::between(&old[end - pairs..end], &new[end - pairs..end])
        });
        Change::between(&old, &new).across(&each.collect::<Vec<_>>())
    }

    /// The comparison, and whether it is final.
    fn by_time(&self, work: &Work, plan: &Plan, is_last: bool) -> (Comparison, bool) {
        let (loads, limit) = (self.loads.len(), plan.gate.fail_above);
        let seen = self.change(plan).per_unit(work.scale);
        let spread = if self.has_much_data {
            SPREAD_WITH_DATA
        } else {
            SPREAD_WITHOUT
        };
        let waits = work.sides.iter().any(|side| side.has(Flag::Blocking));
        let witnesses = Witnesses {
            may_be_layout: self.has_much_data && work.is_equal() && !waits,
            wary: seen.allowing_for(spread, loads),
            seen,
            work,
            loads,
            limit: gate::log_limit(limit.unwrap_or(SAME_TOTAL)),
        };
        // Outside a gate, calls of seconds are too dear to make again.
        let is_last = is_last || (limit.is_none() && self.sides.iter().any(|side| side.very_slow));
        let verdict = witnesses.verdict(loads > 1 || is_last);
        let allowance = match limit {
            _ if is_last => SINGLE,
            Some(_) => witnesses.allowance_under_gate(verdict),
            None => witnesses.allowance(verdict),
        };
        let budget = interleaved::budget(plan, &self.sides);
        let is_final =
            loads >= allowance.loads && self.spent >= f64::from(allowance.budgets) * budget;

        let mut comparison = witnesses.report(verdict);
        if is_final && verdict == Verdict::Unclear && witnesses.are_both_past_the_limit() {
            comparison.verdict = Verdict::Slower;
            comparison
                .notes
                .push("its steps settle what time leaves open".into());
        }
        (comparison, is_final)
    }
}

struct Witnesses<'w> {
    /// The change in time with the error that was seen, and with that which loads are known to have.
    seen: Change,
    wary: Change,
    work: &'w Work<'w>,
    loads: usize,
    /// The same work is done on much data, whose place in memory can mislead many loads in a row.
    may_be_layout: bool,
    /// As a logarithm.
    limit: f64,
}

impl Witnesses<'_> {
    fn are_both_past_the_limit(&self) -> bool {
        self.work.rose_past(self.limit) && self.seen.value() > self.limit
    }

    /// Time alone is believed only if `has_been_repeated`.
    fn verdict(&self, has_been_repeated: bool) -> Verdict {
        let (by_time, change) = (self.seen.comparison().verdict, self.seen.value());
        let least = if self.work.scale == 1.0 {
            SMALLEST_CHANGE
        } else {
            PER_UNIT_TOLERANCE
        };
        let is_supported = self.work.explains(change) && change.abs() > least;
        let stands_alone = has_been_repeated
            && self.wary.surely_exceeds(if self.may_be_layout {
                LAYOUT_EFFECT
            } else {
                least
            })
            && !is_lost_at_floor(self.work.sides, change);
        if by_time.is_change() && (is_supported || stands_alone) {
            by_time
        } else if self.are_both_past_the_limit() && self.seen.interval()[0] > 0.0 {
            Verdict::Slower
        } else if by_time == Verdict::Same || self.is_same_by_steps() {
            Verdict::Same
        } else {
            Verdict::Unclear
        }
    }

    /// The work is the same, and time shows no change that matters.
    fn is_same_by_steps(&self) -> bool {
        let [low, high] = self.seen.interval();
        let holds_no_change = low <= 0.0 && high >= 0.0;
        let widest = if holds_no_change {
            WIDEST_SAME
        } else {
            SAME_TOTAL
        };
        let bound = self.limit.clamp(SAME_TYPICAL, widest);
        self.work.is_equal() && -bound < low && high < bound && !self.seen.may_hide(bound)
    }

    /// A change in time that is not believed is shown with the error that keeps it in doubt.
    fn report(&self, verdict: Verdict) -> Comparison {
        let is_doubted = verdict == Verdict::Unclear && self.seen.comparison().verdict.is_change();
        if is_doubted { &self.wary } else { &self.seen }.report(verdict)
    }

    fn allowance(&self, verdict: Verdict) -> Allowance {
        match verdict {
            Verdict::Unclear if self.seen.value().abs() > ALARMING => DECISIVE,
            Verdict::Unclear if self.seen.value().abs() > MISLEADING => WARY,
            Verdict::Unclear if self.seen.comparison().verdict.is_change() => CURIOUS,
            Verdict::Unclear => ORDINARY,
            _ => SINGLE,
        }
    }

    /// The budget goes where the gate's decision hangs on it.
    fn allowance_under_gate(&self, verdict: Verdict) -> Allowance {
        let has_more_work = self.work.rose_past(self.limit);
        let [low, _] = self.seen.interval();
        let [_, high] = if has_more_work {
            &self.wary
        } else {
            &self.seen
        }
        .interval();
        let is_clear_of_limit = high < self.limit && !self.seen.may_hide(self.limit);
        if verdict == Verdict::Slower && (low > self.limit || self.are_both_past_the_limit()) {
            // A regression must show in two loads.
            if self.loads > 1 { SINGLE } else { ORDINARY }
        } else if is_clear_of_limit || (verdict == Verdict::Same && !has_more_work) {
            self.allowance(verdict)
        } else if has_more_work || self.seen.value() > self.limit {
            DECISIVE
        } else {
            self.allowance(verdict).max(CURIOUS)
        }
    }
}
