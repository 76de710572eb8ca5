//! A benchmark file in an interpreter of its own, paused wherever it has cases to offer.
//!
//! The file runs on a fiber. At each `run_all`, and at its end, it offers its cases and waits,
//! lending its interpreter to the runner until it is answered.

use std::collections::HashMap;
use std::mem;
use std::path::PathBuf;
use std::ptr::NonNull;

use corosensei::{CoroutineResult, Yielder};
use kiwi_harness::record::CaseResult;
use kiwi_lang::stack::Fiber;
use kiwi_lang::{Error, Interp, Kind, Result, Value};

use super::Context;
use crate::packages::bench::case::Case;
use crate::packages::bench::options::Options;
use crate::packages::bench::{registry, results};
use crate::packages::{task, tester};

/// The cases that are ready to be measured, and the stages that `run_all` asked for.
#[derive(Default)]
pub(super) struct Offer {
    pub cases: Vec<Case>,
    pub stages: Vec<String>,
}

/// What `run_all` gives the script when it carries on.
type Answer = Vec<CaseResult>;

/// An offer, and the interpreter that is lent until the answer.
type Pause = (Offer, NonNull<Interp>);

/// The way back to the runner. It is taken while an offer is open.
#[derive(Default)]
struct Link {
    yielder: Option<NonNull<Yielder<Answer, Pause>>>,
    is_suite: bool,
    /// The lambdas that each name has stood for, so that a name used again gets a number.
    bodies: HashMap<String, Vec<Value>>,
    /// Whether `run_all` has given fewer results than the script may count on.
    answered_short: bool,
}

/// Why a file stopped early.
pub(super) struct Failure {
    pub error: Error,
    /// It may only have missed results of `run_all` that were filtered out.
    pub excused: bool,
}

pub(super) struct Script {
    fiber: Fiber<Answer, Pause, Option<Failure>>,
    /// `None` before the first offer and after the last.
    pub offer: Option<Offer>,
    lent: Option<NonNull<Interp>>,
    placeholder: Option<Interp>,
    pub failure: Option<Failure>,
}

impl Script {
    /// Runs the file up to its first offer.
    pub fn start(context: Context, path: PathBuf, name: String, with_tests: bool) -> Self {
        let fiber = Fiber::new(move |yielder: &Yielder<Answer, Pause>, _| {
            let mut interp = Interp::new(context.library, context.host);
            interp.process = context.process;
            *interp.state() = Link {
                yielder: Some(yielder.into()),
                is_suite: true,
                ..Link::default()
            };
            let outcome = interp
                .read_script(&path, &name)
                .and_then(|source| interp.run_main(&source));
            let outcome = outcome.and_then(|_| task::finish_pending(&mut interp));
            let error = outcome.err().filter(|error| *error.kind() != Kind::Exit(0));
            let excused = interp.state::<Link>().answered_short;
            let last_offer = offer(&mut interp, &[], with_tests);
            let failure = error.map(|error| Failure { error, excused });
            failure.or(last_offer.err().map(|error| Failure {
                error,
                excused: false,
            }))
        });
        let mut script = Self {
            fiber,
            offer: None,
            lent: None,
            placeholder: None,
            failure: None,
        };
        script.resume(Vec::new());
        script
    }

    /// Closes the open offer with these results, and runs the file to its next offer or its end.
    pub fn answer(&mut self, results: Vec<CaseResult>) {
        if self.offer.is_some() {
            self.resume(results);
        }
    }

    fn resume(&mut self, results: Vec<CaseResult>) {
        (self.offer, self.lent) = (None, None);
        match self.fiber.resume(results) {
            CoroutineResult::Yield((offer, interp)) => {
                (self.offer, self.lent) = (Some(offer), Some(interp))
            }
            CoroutineResult::Return(failure) => self.failure = failure,
        }
    }

    /// Runs `job` in the file's interpreter. An offer must be open.
    ///
    /// The job runs on the caller's stack, and the interpreter moves there meanwhile. At addresses of their own,
    /// equal sides of a comparison differed steadily by several percent.
    pub fn with<T>(&mut self, job: impl FnOnce(&mut Interp) -> T) -> T {
        // SAFETY: the paused fiber has lent it, and cannot run while `self` is borrowed.
        let home = unsafe { self.lent.expect("an offer is open").as_mut() };
        let placeholder = self.placeholder.take();
        let placeholder =
            placeholder.unwrap_or_else(|| Interp::new(home.library(), home.host().clone()));
        let mut interp = mem::replace(home, placeholder);
        let outcome = job(&mut interp);
        self.placeholder = Some(mem::replace(home, interp));
        outcome
    }
}

impl Drop for Script {
    /// A fiber must run to its end. After an interrupt, that comes at the script's next step.
    fn drop(&mut self) {
        while self.offer.is_some() {
            self.resume(Vec::new());
        }
    }
}

/// Under a suite runner, gives it the registered cases in place of a counted `run_all`.
pub fn hand_over(interp: &mut Interp, stages: &[String]) -> Option<Result<Value>> {
    let results = interp
        .state::<Link>()
        .is_suite
        .then(|| offer(interp, stages, false))?;
    Some(results.and_then(|results| kiwi_lang::interrupt::check().map(|()| results)))
}

fn offer(interp: &mut Interp, stages: &[String], with_tests: bool) -> Result<Value> {
    let mut cases = registry::cases(interp)?;
    if with_tests {
        for (name, test) in tester::all_tests(interp) {
            cases.push(Case::new(
                &interp.display(&name)?,
                &test,
                Options::default(),
            ));
        }
    }
    let link = interp.state::<Link>();
    let Some(yielder) = link.yielder.take() else {
        return Err(Error::new(
            Kind::InvalidOperation,
            "a case cannot call `run_all` while a suite measures it",
        ));
    };
    cases
        .iter_mut()
        .for_each(|case| link.make_name_unique(case));
    let expected = cases
        .iter()
        .filter(|case| case.options.reason_to_skip(stages).is_none())
        .count();

    let offer = Offer {
        cases,
        stages: stages.to_vec(),
    };
    // SAFETY: the yielder belongs to the fiber that owns this interpreter. That fiber is running now, because the
    // yielder is out of its place for as long as the interpreter is lent.
    let answer = unsafe { yielder.as_ref() }.suspend((offer, NonNull::from(&mut *interp)));
    let link = interp.state::<Link>();
    link.yielder = Some(yielder);
    link.answered_short |= answer.len() < expected;
    Ok(results::to_list(&answer))
}

impl Link {
    fn make_name_unique(&mut self, case: &mut Case) {
        let bodies = self.bodies.entry(case.name.clone()).or_default();
        let index = bodies
            .iter()
            .position(|body| body.is(&case.body))
            .unwrap_or_else(|| {
                bodies.push(case.body.clone());
                bodies.len() - 1
            });
        if index > 0 {
            case.name += &format!(" #{}", index + 1);
        }
    }
}

/// An error in a line: its message, and where it was raised.
pub(super) fn describe(error: &Error) -> String {
    let message = match error.kind() {
        Kind::Exit(status) => format!("it exits with status {status}"),
        _ => error.message().to_owned(),
    };
    match error.location() {
        Some(at) => format!("{message} ({}:{})", at.source.name, at.source.line(at.span)),
        None => message,
    }
}
