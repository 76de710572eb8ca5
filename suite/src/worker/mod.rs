//! A worker process: loads one file, with its old version if it has one, and measures its cases.
//!
//! A file hands its cases over at each `run_all` and at its end. Its other version is loaded while
//! it waits there, in an interpreter of its own, and the two take turns where that one hands over.

mod alone;
mod outside;
mod paired;
mod paths;
mod programs;
mod script;
mod sides;

use std::cell::RefCell;
use std::collections::{HashMap, HashSet};
use std::rc::Rc;
use std::time::Duration;

use kiwi_harness::measure::Plan;
use kiwi_harness::record::{CaseResult, Comparison, Gate, Status};
use kiwi_lang::Interp;
use kiwi_stdlib::packages::bench::runner::Case;

use crate::protocol::{Activity, Event, Job, Limit, Order, Side, Task, Version};
use outside::send;
use script::Offer;
use sides::Blame;

/// The argument that makes the program a worker. It must then call [`work`].
pub const WORKER_FLAG: &str = "--bench-worker";

const QUICK_TIME: Duration = Duration::from_millis(5);

/// Does the job on standard input. It fails if there is none.
pub fn work() -> Result<(), String> {
    match outside::receive()? {
        Order::Load(job) => load(*job),
        Order::Programs(contenders, method) => programs::measure(&contenders, &method)?,
    }
    send(&Event::Finished);
    Ok(())
}

fn load(mut job: Job) {
    let results = std::mem::take(&mut job.results).map(RefCell::new);
    let worker = Rc::new(Worker {
        job,
        results,
        taken: RefCell::default(),
        families: RefCell::default(),
    });
    let first = match &worker.job.task {
        Task::Reload {
            old,
            is_old_first: true,
            ..
        } => old,
        _ => &worker.job.file,
    };
    let taker = worker.clone();
    let (interp, _) = script::load(&worker, first, move |interp, offer| {
        taker.take(interp, offer)
    });
    // The process is about to end, which frees a large heap far faster.
    std::mem::forget(interp);
}

struct Worker {
    job: Job,
    /// The new side's and the old side's.
    results: [RefCell<HashMap<String, CaseResult>>; 2],
    /// The cases that this load has measured.
    taken: RefCell<HashSet<String>>,
    /// The position of each registered name. The sizes of one `over` share it, and so a shard.
    families: RefCell<HashMap<String, usize>>,
}

impl Worker {
    fn take(self: &Rc<Self>, interp: &mut Interp, offer: &Offer) {
        let mut cases = Vec::new();
        for case in offer.cases.iter().filter(|case| self.wants(case)) {
            match case.options.reason_to_skip(&offer.stages) {
                // A later `run_all` may ask for the stage that this one leaves out.
                Some(reason) if matches!(self.job.task, Task::Survey { .. }) => {
                    self.report(case.skipped(reason), true)
                }
                Some(_) => {}
                None => cases.push(case.clone()),
            }
        }
        self.taken
            .borrow_mut()
            .extend(cases.iter().map(|case| case.name.clone()));
        match &self.job.task {
            _ if self.job.method.list => {
                for case in &cases {
                    self.report(
                        CaseResult {
                            name: case.name.clone(),
                            ..CaseResult::default()
                        },
                        true,
                    );
                }
            }
            Task::Survey {
                known_steps: Some(known),
                ..
            } => {
                for case in &cases {
                    match alone::count(self, interp, case, known.get(&case.name).copied()) {
                        Ok(result) => self.report(result, true),
                        Err(Blame(_, cause)) => self.report_failure(case, cause),
                    }
                }
            }
            Task::Survey { old, alone, .. } => self.survey(interp, cases, old, alone),
            Task::Reload {
                old, is_old_first, ..
            } => {
                let second = if *is_old_first { &self.job.file } else { old };
                for (case, cause) in paired::measure(self, interp, cases, second, old.side).spoilt {
                    send(&Event::Spoilt {
                        name: case.name,
                        cause,
                    });
                }
            }
            Task::Repeat(_) => alone::measure(
                self,
                interp,
                cases.into_iter().map(|case| (case, None)).collect(),
            ),
        }
    }

    fn wants(&self, case: &Case) -> bool {
        let is_open = match &self.job.task {
            Task::Survey { done, .. } => self.is_chosen(case) && !done.contains(&case.name),
            Task::Reload { cases, .. } => cases.contains_key(&case.name),
            Task::Repeat(cases) => cases.contains(&case.name),
        };
        is_open && !self.taken.borrow().contains(&case.name)
    }

    fn is_chosen(&self, case: &Case) -> bool {
        let selection = &self.job.method.selection;
        if !selection.matches(&format!("{}/{}", self.job.file.name, case.name)) {
            return false;
        }
        let mut families = self.families.borrow_mut();
        let next = families.len();
        let position = self.job.index + *families.entry(case.family.clone()).or_insert(next);
        selection.shard.is_none_or(|shard| shard.holds(position))
    }

    fn survey(
        self: &Rc<Self>,
        interp: &mut Interp,
        cases: Vec<Case>,
        old: &[Version],
        known: &HashMap<String, Comparison>,
    ) {
        let (mut apart, mut unmet) = (Vec::new(), Vec::new());
        for case in cases {
            match known.get(&case.name) {
                Some(verdict) => apart.push((case, Some(verdict.clone()))),
                None => unmet.push(case),
            }
        }
        for version in old {
            let mut failure = version.fatal.clone();
            if failure.is_none() {
                let outcome = paired::measure(self, interp, unmet, version, version.side);
                let spoilt = outcome.spoilt.into_iter();
                apart.extend(spoilt.map(|(case, cause)| (case, Some(version.side.failed(&cause)))));
                (unmet, failure) = (outcome.unmet, outcome.failure);
            }
            if let Some(cause) = failure {
                apart.extend(
                    unmet
                        .drain(..)
                        .map(|case| (case, Some(version.side.failed(&cause)))),
                );
            }
        }
        apart.extend(unmet.into_iter().map(|case| (case, None)));
        alone::measure(self, interp, apart);
    }

    fn plan(&self, case: &Case) -> Plan {
        let (given, own) = (self.job.method.plan, case.options.plan);
        let (time, samples) = match self.job.method.quick {
            true => (Some(QUICK_TIME), Some(1)),
            false => (own.time, own.samples),
        };
        Plan {
            time: given.time.or(time),
            samples: given.samples.or(samples),
            batch: own.batch,
            gate: Gate {
                fail_above: case.options.fail_above.or(given.gate.fail_above),
                ..given.gate
            },
        }
    }

    fn seed(&self) -> u64 {
        self.job.method.seed.unwrap_or_default()
    }

    /// Tells the supervisor what to blame if this process hangs or dies.
    fn announce(&self, side: Side, case: Option<&Case>) {
        let timeout = case
            .and_then(|case| case.options.timeout)
            .or(self.job.method.timeout);
        let plan = case.map(|case| self.plan(case)).unwrap_or_default();
        let activity = Activity {
            side,
            case: case.map(|case| case.name.clone()),
        };
        send(&Event::Started(activity, Limit::new(timeout, &plan)));
    }

    fn results_of(&self, side: Side) -> &RefCell<HashMap<String, CaseResult>> {
        &self.results[usize::from(side != Side::New)]
    }

    fn keep(&self, side: Side, result: CaseResult) {
        self.results_of(side)
            .borrow_mut()
            .insert(result.name.clone(), result);
    }

    fn report(&self, result: CaseResult, is_final: bool) {
        self.keep(Side::New, result.clone());
        send(&Event::Measured {
            result: result.into(),
            is_final,
        });
    }

    fn report_failure(&self, case: &Case, cause: String) {
        self.report(
            CaseResult::unmeasured(&case.name, Status::Failed, cause),
            true,
        );
    }
}
