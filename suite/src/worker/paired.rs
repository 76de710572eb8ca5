//! Loads a second version of a file beside the first, and measures the cases that both have.

use std::cell::RefCell;
use std::mem;
use std::rc::Rc;

use kiwi_harness::measure::{Evidence, ThisMachine};
use kiwi_lang::Interp;
use kiwi_stdlib::packages::bench::runner::{Case, command_of, source_of};

use super::outside::send;
use super::script::{self, Offer};
use super::sides::{Blame, Entrant, Sides};
use super::{Worker, programs};
use crate::protocol::{Event, Side, Task, Version};

/// The first version's cases that were not measured.
#[derive(Default)]
pub struct Outcome {
    /// The second version has no such case.
    pub unmet: Vec<Case>,
    /// They fail on the old side, for this cause.
    pub spoilt: Vec<(Case, String)>,
    /// Why the second version stopped early.
    pub failure: Option<String>,
}

/// The first version while it waits for the second.
struct Waiting {
    interp: Interp,
    outcome: Outcome,
}

/// `interp` and `cases` are the first version's. `old` tells which side the older of the two is.
pub fn measure(
    worker: &Rc<Worker>,
    interp: &mut Interp,
    cases: Vec<Case>,
    second: &Version,
    old: Side,
) -> Outcome {
    if cases.is_empty() {
        return Outcome::default();
    }
    let stand_in = Interp::new(interp.library(), interp.host().clone());
    let waiting = Rc::new(RefCell::new(Waiting {
        interp: mem::replace(interp, stand_in),
        outcome: Outcome {
            unmet: cases,
            ..Outcome::default()
        },
    }));
    let (taker, first, is_old_first) = (worker.clone(), waiting.clone(), second.side == Side::New);
    let (_, failure) = script::load(worker, second, move |interp, offer| {
        first
            .borrow_mut()
            .meet(&taker, interp, offer, old, is_old_first);
    });
    let mut waiting = waiting.borrow_mut();
    mem::swap(interp, &mut waiting.interp);
    Outcome {
        failure: failure
            .filter(|failure| !failure.is_excused)
            .map(|failure| failure.cause),
        ..mem::take(&mut waiting.outcome)
    }
}

impl Waiting {
    fn meet(
        &mut self,
        worker: &Worker,
        interp: &mut Interp,
        offer: &Offer,
        old: Side,
        is_old_first: bool,
    ) {
        for ours in mem::take(&mut self.outcome.unmet) {
            let is_partner = |case: &&Case| {
                case.name == ours.name && case.options.reason_to_skip(&offer.stages).is_none()
            };
            let Some(theirs) = offer.cases.iter().find(is_partner) else {
                self.outcome.unmet.push(ours);
                continue;
            };
            let mut pair = [(&mut self.interp, &ours), (&mut *interp, theirs)];
            if !is_old_first {
                pair.reverse();
            }
            let new_case = pair[1].1.clone();
            match gather(worker, pair, old) {
                Ok(()) => {}
                Err(Blame(Side::New, cause)) => worker.report_failure(&new_case, cause),
                Err(Blame(_, cause)) => self.outcome.spoilt.push((new_case, cause)),
            }
        }
    }
}

/// Measures one load of a case. The old side comes first in `pair`.
fn gather(worker: &Worker, pair: [(&mut Interp, &Case); 2], old: Side) -> Result<(), Blame> {
    let [(old_interp, old_case), (new_interp, case)] = pair;
    let commands = command_of(old_interp, &old_case.body).zip(command_of(new_interp, &case.body));
    if let (Some((before, after)), Task::Survey { old: versions, .. }) =
        (&commands, &worker.job.task)
    {
        let version = versions.iter().find(|version| version.side == old);
        programs::check_apart([before, after], version).map_err(|cause| Blame(Side::New, cause))?;
    }
    let mut entrants = [
        Entrant::new(worker, old_interp, old, old_case)?,
        Entrant::new(worker, new_interp, Side::New, case)?,
    ];
    let sequel = match &worker.job.task {
        Task::Reload { cases, .. } => cases.get(&case.name).cloned(),
        _ => None,
    };
    let (plan, is_first) = (worker.plan(case), sequel.is_none());
    let mut sides = Sides::new(worker, &mut entrants, vec![old_interp, new_interp]);
    let evidence = Evidence::gather(&mut sides, sequel, &plan, &ThisMachine::default())?;

    let mut notes = Vec::new();
    if is_first {
        let judged = evidence.judge(&plan, false);
        worker.keep(old, judged.old);
        worker.keep(Side::New, judged.new);
        let has_other_recipe =
            commands.is_some_and(|(before, after)| before.recipe != after.recipe);
        if has_other_recipe || source_of(&old_case.body) != source_of(&case.body) {
            notes.push("its body differs from the old side's".into());
        }
    }
    send(&Event::Gathered {
        name: case.name.clone(),
        old,
        evidence,
        plan,
        notes,
    });
    Ok(())
}
