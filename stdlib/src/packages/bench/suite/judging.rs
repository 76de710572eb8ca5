//! Measures one case of a suite: alone, against a saved result, or interleaved with its old self.

use kiwi_harness::measure::{self as engine, Meter, Passes, Plan, ThisMachine, Workload};
use kiwi_harness::record::{CaseResult, Comparison};
use kiwi_lang::Error;

use super::script::Script;
use crate::packages::bench::case::Case;
use crate::packages::bench::subject::Subject;

/// An error, and whether it came from the old side.
pub(super) struct Fault {
    pub error: Error,
    pub is_old: bool,
}

/// Cases of different files; the last one is the new side.
struct Sides<'s>(Vec<(&'s mut Script, &'s mut Subject)>);

fn prepare(script: &mut Script, case: &Case, is_old: bool) -> Result<Subject, Fault> {
    let subject = script.with(|interp| Subject::new(interp, case.clone(), true));
    subject.map_err(|error| Fault { error, is_old })
}

impl Sides<'_> {
    fn blame(&self, side: usize, outcome: Result<(), Error>) -> Result<(), Fault> {
        outcome.map_err(|error| Fault {
            error,
            is_old: side + 1 < self.0.len(),
        })
    }
}

impl Workload for Sides<'_> {
    type Error = Fault;

    fn run(&mut self, side: usize, calls: u64, meter: &mut Meter) -> Result<(), Fault> {
        let (script, subject) = &mut self.0[side];
        let outcome = script.with(|interp| subject.run(interp, calls, meter));
        self.blame(side, outcome)
    }

    fn run_empty(&mut self, side: usize, calls: u64, meter: &mut Meter) -> Result<(), Fault> {
        let (script, subject) = &mut self.0[side];
        let outcome = script.with(|interp| subject.run_empty(interp, calls, meter));
        self.blame(side, outcome)
    }

    fn prepares_each_call(&self, side: usize) -> bool {
        self.0[side].1.has_input()
    }

    fn uses_up_its_data(&self, side: usize) -> bool {
        self.0[side].1.watch.saw_data_used_up()
    }

    fn release_code(&mut self) {
        for (script, _) in &mut self.0 {
            script.with(|interp| interp.drop_trees());
        }
    }
}

/// A case that is measured alone, one pass at a time.
pub(super) struct Alone {
    subject: Subject,
    passes: Passes,
}

impl Alone {
    /// Makes the first pass.
    pub fn start(script: &mut Script, case: &Case, plan: &Plan) -> Result<Self, Fault> {
        let mut subject = prepare(script, case, false)?;
        let mut sides = Sides(vec![(script, &mut subject)]);
        let passes = Passes::start(&mut sides, plan, &ThisMachine::default())?;
        Ok(Self { subject, passes })
    }

    pub fn add_pass(&mut self, script: &mut Script) -> Result<(), Fault> {
        let mut sides = Sides(vec![(script, &mut self.subject)]);
        self.passes.add(&mut sides, &ThisMachine::default())
    }

    pub fn result(&self) -> CaseResult {
        self.subject.labelled(self.passes.result())
    }
}

fn measure_again(script: &mut Script, case: &Case, plan: &Plan) -> Result<CaseResult, Fault> {
    let mut subject = prepare(script, case, false)?;
    let mut sides = Sides(vec![(script, &mut subject)]);
    let figures = engine::measure(&mut sides, plan, &ThisMachine::default())?;
    Ok(subject.labelled(figures))
}

/// Judges `measured`, and measures the case again if that would fail the gate.
pub(super) fn against_saved(
    script: &mut Script,
    case: &Case,
    plan: &Plan,
    saved: &CaseResult,
    measured: CaseResult,
) -> Result<CaseResult, Fault> {
    let mut first = Some(measured);
    engine::confirm(&plan.gate, || {
        let result = match first.take() {
            Some(result) => result,
            None => measure_again(script, case, plan)?,
        };
        let comparison = engine::compare_saved(saved, &result, plan.gate.metric);
        Ok(CaseResult {
            comparison: Some(comparison),
            ..result
        })
    })
}

/// Gives the old side's result, then the new side's.
pub(super) fn interleaved(
    (old_script, old_case): (&mut Script, &Case),
    (new_script, new_case): (&mut Script, &Case),
    plan: &Plan,
) -> Result<[CaseResult; 2], Fault> {
    let mut old = prepare(old_script, old_case, true)?;
    let mut new = prepare(new_script, new_case, false)?;
    let mut sides = Sides(vec![(old_script, &mut old), (new_script, &mut new)]);
    let mut old_result = CaseResult::default();
    let new_result = engine::confirm(&plan.gate, || {
        let mut figures = engine::compare(&mut sides, 2, plan, &ThisMachine::default())?;
        let [old, mut new] =
            [0, 1].map(|side| sides.0[side].1.labelled(std::mem::take(&mut figures[side])));
        new.comparison = judge(&old, &new, plan);
        old_result = CaseResult {
            comparison: None,
            ..old
        };
        Ok(new)
    })?;
    Ok([old_result, new_result])
}

fn judge(old: &CaseResult, new: &CaseResult, plan: &Plan) -> Option<Comparison> {
    let metric = plan.gate.metric;
    if metric.is_count() {
        return Some(engine::compare_counts(old, new, metric));
    }
    let comparison = engine::per_item(new.comparison.clone()?, old, new);
    Some(Comparison {
        before: metric.of(old),
        ..comparison
    })
}
