//! Measures cases that have no old side to take turns with.

use kiwi_harness::measure::{self, PASSES, Passes, ThisMachine};
use kiwi_harness::record::{CaseResult, Comparison};
use kiwi_lang::Interp;
use kiwi_stdlib::packages::bench::runner::{Case, command_of};

use super::Worker;
use super::sides::{Blame, Entrant, Sides};
use crate::protocol::Side;

/// A case, and the verdict that says why it is not compared.
pub type Loner = (Case, Option<Comparison>);

struct Underway<'c> {
    loner: &'c Loner,
    entrant: [Entrant; 1],
    passes: Passes,
}

pub fn measure(worker: &Worker, interp: &mut Interp, loners: Vec<Loner>) {
    let at_once = if worker.job.method.separate_passes {
        loners.len().max(1)
    } else {
        1
    };
    for group in loners.chunks(at_once) {
        let mut underway = Vec::new();
        for loner in group {
            match Underway::start(worker, interp, loner) {
                Ok(started) => underway.push(started),
                Err(Blame(_, cause)) => worker.report_failure(&loner.0, cause),
            }
        }
        for pass in 2..=PASSES {
            underway.retain_mut(|case| {
                let outcome = case.add_pass(worker, interp, pass == PASSES);
                outcome
                    .map_err(|Blame(_, cause)| worker.report_failure(&case.loner.0, cause))
                    .is_ok()
            });
        }
    }
}

/// Counts a case's steps in as few calls as will do, given those that it is `known` to take elsewhere.
pub fn count(
    worker: &Worker,
    interp: &mut Interp,
    case: &Case,
    known: Option<u64>,
) -> Result<CaseResult, Blame> {
    if command_of(interp, &case.body).is_some() {
        return Err(Blame(Side::New, "a command has no steps to follow".into()));
    }
    let mut entrant = [Entrant::new(worker, interp, Side::New, case)?];
    measure::count(
        &mut Sides::new(worker, &mut entrant, vec![interp]),
        known,
        &ThisMachine::default(),
    )
}

impl<'c> Underway<'c> {
    fn start(worker: &Worker, interp: &mut Interp, loner: &'c Loner) -> Result<Self, Blame> {
        let mut entrant = [Entrant::new(worker, interp, Side::New, &loner.0)?];
        let plan = worker.plan(&loner.0);
        let passes = Passes::start(
            &mut Sides::new(worker, &mut entrant, vec![interp]),
            &plan,
            &ThisMachine::default(),
        )?;
        let started = Self {
            loner,
            entrant,
            passes,
        };
        // An interrupted run shows what the first pass has found.
        started.report(worker, false);
        Ok(started)
    }

    fn add_pass(
        &mut self,
        worker: &Worker,
        interp: &mut Interp,
        is_last: bool,
    ) -> Result<(), Blame> {
        self.passes.add(
            &mut Sides::new(worker, &mut self.entrant, vec![interp]),
            &ThisMachine::default(),
        )?;
        if is_last {
            self.report(worker, true);
        }
        Ok(())
    }

    fn report(&self, worker: &Worker, is_final: bool) {
        let comparison = self.loner.1.clone();
        worker.report(
            CaseResult {
                comparison,
                ..self.passes.result()
            },
            is_final,
        );
    }
}
