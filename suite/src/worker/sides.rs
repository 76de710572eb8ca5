//! Cases of one or two interpreters as the engine's workload.

use std::mem;
use std::time::{Duration, Instant};

use kiwi_harness::measure::{Batch, Meter, Workload};
use kiwi_harness::record::CaseResult;
use kiwi_harness::steps::Steps;
use kiwi_lang::Interp;
use kiwi_stdlib::packages::bench::runner::{Case, Subject};

use super::Worker;
use super::script::describe;
use crate::protocol::Side;

/// The supervisor hears whose turn it is for this many turns, and while turns last this long. Telling it
/// of every short turn would disturb them, so those go to the new side's account.
const ANNOUNCED_TURNS: u32 = 16;
const LONG_TURN: Duration = Duration::from_millis(2);

/// The side on which a case failed, and why.
pub struct Blame(pub Side, pub String);

/// A case of one side, ready to be called.
pub struct Entrant {
    side: Side,
    subject: Subject,
}

impl Entrant {
    pub fn new(
        worker: &Worker,
        interp: &mut Interp,
        side: Side,
        case: &Case,
    ) -> Result<Self, Blame> {
        worker.announce(side, Some(case));
        match Subject::new(interp, case.clone(), true, worker.seed()) {
            Ok(subject) => Ok(Self { side, subject }),
            Err(error) => Err(Blame(side, describe(&error))),
        }
    }
}

pub struct Sides<'s> {
    worker: &'s Worker,
    /// The new side comes last.
    entrants: &'s mut [Entrant],
    /// Each side runs from the first of these places. At addresses of their own, equal interpreters
    /// differed steadily by several percent.
    interps: Vec<&'s mut Interp>,
    in_front: usize,
    turns: u32,
    began: Instant,
    announced: Option<Side>,
}

impl<'s> Sides<'s> {
    pub fn new(
        worker: &'s Worker,
        entrants: &'s mut [Entrant],
        interps: Vec<&'s mut Interp>,
    ) -> Self {
        Self {
            worker,
            entrants,
            interps,
            in_front: 0,
            turns: 0,
            began: Instant::now(),
            announced: None,
        }
    }

    fn bring_to_front(&mut self, index: usize) {
        if mem::replace(&mut self.in_front, index) != index
            && let [front, back] = &mut self.interps[..]
        {
            mem::swap(*front, *back);
        }
    }

    fn turn<T>(
        &mut self,
        index: usize,
        work: impl FnOnce(&mut Subject, &mut Interp) -> kiwi_lang::Result<T>,
    ) -> Result<T, Blame> {
        let side = self.entrants[index].side;
        self.turns += 1;
        let is_slow = self.began.elapsed() > LONG_TURN * self.turns;
        let answerable = if self.turns <= ANNOUNCED_TURNS || is_slow {
            side
        } else {
            Side::New
        };
        if self.announced.replace(answerable) != Some(answerable) {
            self.worker.announce(
                answerable,
                self.entrants.last().map(|new| &new.subject.case),
            );
        }
        self.bring_to_front(index);
        work(&mut self.entrants[index].subject, self.interps[0])
            .map_err(|error| Blame(side, describe(&error)))
    }
}

impl Drop for Sides<'_> {
    fn drop(&mut self) {
        self.bring_to_front(0);
    }
}

impl Workload for Sides<'_> {
    type Error = Blame;

    fn run(&mut self, side: usize, batch: Batch, meter: &mut Meter) -> Result<(), Blame> {
        self.turn(side, |subject, interp| subject.run(interp, batch, meter))
    }

    fn run_empty(&mut self, side: usize, calls: u64, meter: &mut Meter) -> Result<(), Blame> {
        self.turn(side, |subject, interp| {
            subject.run_empty(interp, calls, meter)
        })
    }

    fn count_steps(&mut self, side: usize, draw: u64) -> Result<Option<Steps>, Blame> {
        self.turn(side, |subject, interp| subject.count_steps(interp, draw))
    }

    fn collect_garbage(&mut self, side: usize) -> bool {
        self.bring_to_front(side);
        self.interps[0].heap.collect_cycles() > 0
    }

    fn description(&self, side: usize) -> CaseResult {
        self.entrants[side].subject.description.clone()
    }

    fn is_program(&self, side: usize) -> bool {
        self.entrants[side].subject.is_program()
    }

    fn prepares_each_call(&self, side: usize) -> bool {
        self.entrants[side].subject.has_input()
    }

    fn uses_up_its_data(&self, side: usize) -> bool {
        self.entrants[side].subject.uses_up_its_data()
    }

    fn release_code(&mut self) {
        self.interps
            .iter_mut()
            .for_each(|interp| interp.drop_trees());
    }
}
