//! Runs a benchmark file in an interpreter of its own, and hands its cases over where it offers them.

use std::cell::{Cell, RefCell};
use std::collections::HashMap;
use std::hint::black_box;
use std::path::Path;
use std::rc::Rc;

use kiwi_harness::record::{CaseResult, add_growth};
use kiwi_lang::diagnostic::Location;
use kiwi_lang::source::Source;
use kiwi_lang::{Error, Interp, Kind, Result, Value};
use kiwi_stdlib::packages::bench::runner::{self, Case, Runner};

use super::outside::{Relay, send};
use super::{Worker, paths};
use crate::LIBRARY;
use crate::old::links::Shared;
use crate::protocol::{Event, Failure, Side, Task, Version};

/// The cases that are ready to be measured, and the stages that are asked for.
pub struct Offer {
    pub cases: Vec<Case>,
    pub stages: Vec<String>,
}

type Taker = dyn Fn(&mut Interp, &Offer);

struct Script {
    worker: Rc<Worker>,
    side: Side,
    ignored: Vec<Shared>,
    take: Box<Taker>,
    is_offering: Cell<bool>,
    /// Whether `run_all` has given fewer results than the script may count on.
    answered_short: Cell<bool>,
    /// The lambdas that each name has stood for, so that a name used again gets a number.
    bodies: RefCell<HashMap<String, Vec<Value>>>,
    /// Where each name has been registered since the last offer.
    places: RefCell<HashMap<String, Option<Location>>>,
    /// Two cases of one name. It is kept and not thrown, so that no `catch` can hide it.
    clash: RefCell<Option<String>>,
}

/// Runs the file to its end, and calls `take` at each `run_all` and after the last line.
pub fn load(
    worker: &Rc<Worker>,
    version: &Version,
    take: impl Fn(&mut Interp, &Offer) + 'static,
) -> (Interp, Option<Failure>) {
    worker.announce(version.side, None);
    // Otherwise each load would lay its data out as the last one did.
    let padding: Vec<Vec<u8>> = (0..200)
        .map(|_| black_box(Vec::with_capacity(8 << fastrand::u8(..10))))
        .collect();
    let script = Rc::new(Script {
        worker: worker.clone(),
        side: version.side,
        ignored: version.ignored.clone(),
        take: Box::new(take),
        is_offering: Cell::default(),
        answered_short: Cell::default(),
        bodies: RefCell::default(),
        places: RefCell::default(),
        clash: RefCell::default(),
    });
    let mut interp = script.interpreter(version);
    let error = run(&mut interp, version)
        .err()
        .filter(|error| *error.kind() != Kind::Exit(0));
    let stop = |is_excused| {
        move |error| Failure {
            cause: describe(&error),
            is_excused,
        }
    };
    let failure = error.map(stop(script.answered_short.get()));
    let last_failure = script.offer(&mut interp, None).err().map(stop(false));
    drop(padding);

    let clash = script.clash.take().map(|cause| Failure {
        cause,
        is_excused: false,
    });
    let failure = clash.or(failure).or(last_failure);
    if let Some(failure) = &failure {
        send(&Event::Stopped(version.side, failure.clone()));
    }
    (interp, failure)
}

fn run(interp: &mut Interp, version: &Version) -> Result<()> {
    let text = &interp
        .read_script(Path::new(&version.text), &version.name)?
        .text;
    interp.run_main(&Source::new(
        &*version.name,
        Some(version.path.clone().into()),
        text,
    ))?;
    kiwi_stdlib::finish_tasks(interp)
}

impl Script {
    /// A file is loaded many times, and is heard only the first time and on the new side.
    fn is_heard(&self) -> bool {
        self.side == Side::New && matches!(self.worker.job.task, Task::Survey { .. })
    }

    fn interpreter(self: &Rc<Self>, version: &Version) -> Interp {
        let around = self.worker.job.surroundings.clone();
        let mut interp = Interp::new(
            &LIBRARY,
            Rc::new(Relay {
                is_terminal: around.is_terminal,
            }),
        );
        let process = &mut interp.process;
        process.arguments = around.arguments;
        process.environment = around.environment;
        process.working_directory = version.working_directory.clone().into();
        process.on_path = Some(Rc::new(paths::watcher(version)));
        process.muted = around.is_muted || !self.is_heard();
        kiwi_stdlib::seed_random(&mut interp, self.worker.seed());
        runner::install(&mut interp, self.clone());
        interp
    }

    /// `asked` holds the stages of a `run_all`, and is `None` at the end of the file.
    fn offer(&self, interp: &mut Interp, asked: Option<&[String]>) -> Result<Offer> {
        let method = &self.worker.job.method;
        let mut cases = runner::registered_cases(interp)?;
        self.find_clash(&cases);
        self.places.take();
        if method.tests && asked.is_none() {
            cases.extend(runner::test_cases(interp)?);
        }
        cases
            .iter_mut()
            .for_each(|case| self.make_name_unique(case));
        let names = cases.iter().map(|case| case.name.clone()).collect();
        send(&Event::Offered {
            side: self.side,
            names,
            stages: cases
                .iter()
                .flat_map(|case| case.options.stages.clone())
                .collect(),
            by_run_all: asked.is_some(),
        });

        let stages = [asked.unwrap_or_default(), &method.selection.stages].concat();
        let offer = Offer { cases, stages };
        self.is_offering.set(true);
        (self.take)(interp, &offer);
        self.is_offering.set(false);
        self.worker.announce(self.side, None);
        Ok(offer)
    }

    /// Finds names that differ as registered, and are the same once `over` has added to them.
    fn find_clash(&self, cases: &[Case]) {
        let (places, mut families) = (self.places.borrow(), HashMap::new());
        let place_of = |family: &String| places.get(family).and_then(Option::as_ref);
        for case in cases {
            if let Some(other) = families.insert(&case.name, &case.family) {
                self.note_clash(&case.name, [place_of(other), place_of(&case.family)]);
            }
        }
    }

    fn note_clash(&self, name: &str, places: [Option<&Location>; 2]) {
        let [first, second] = places.map(|place| place.map_or("an unknown place".into(), line_of));
        let message =
            format!("two cases are named `{name}`, at {first} and at {second}: rename one");
        self.clash.borrow_mut().get_or_insert(message);
    }

    fn make_name_unique(&self, case: &mut Case) {
        let mut bodies = self.bodies.borrow_mut();
        let bodies = bodies.entry(case.name.clone()).or_default();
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

impl Runner for Script {
    fn run_all(&self, interp: &mut Interp, stages: &[String]) -> Result<Vec<CaseResult>> {
        if self.is_offering.get() {
            return Err(Error::new(
                Kind::InvalidOperation,
                "a case cannot call `run_all` while a suite measures it",
            ));
        }
        let offer = self.offer(interp, Some(stages))?;
        let known = self.worker.results_of(self.side).borrow();
        let results = offer.cases.iter().filter_map(|case| known.get(&case.name));
        let mut answer: Vec<_> = results
            .filter(|result| result.median.is_some())
            .cloned()
            .collect();
        for result in &mut answer {
            (result.file, result.comparison) = (Some(self.worker.job.file.name.clone()), None);
        }
        add_growth(&mut answer);
        let expected = offer
            .cases
            .iter()
            .filter(|case| case.options.reason_to_skip(stages).is_none());
        self.answered_short
            .update(|was_short| was_short || answer.len() < expected.count());
        Ok(answer)
    }

    fn registered(&self, name: &str, place: Option<Location>, replaces: bool) {
        let earlier = self.places.borrow_mut().insert(name.into(), place.clone());
        if let Some(earlier) = earlier.filter(|_| replaces && !self.is_offering.get()) {
            self.note_clash(name, [earlier.as_ref(), place.as_ref()]);
        }
    }

    fn before_programs(&self) {
        self.ignored.iter().for_each(Shared::withdraw);
    }

    fn has_built(&self, name: &str) -> bool {
        self.worker.job.built.contains(name)
    }

    fn built(&self, name: &str) {
        send(&Event::Built(name.into()));
    }

    fn bypassed(&self, function: &str, place: Option<Location>) {
        let place = place
            .as_ref()
            .map_or_else(|| self.worker.job.file.name.clone(), line_of);
        let warning = format!(
            "{place}: what `bench::{function}` times is neither reported nor gated: use `bench::register`"
        );
        if self.is_heard() {
            send(&Event::Warned(warning));
        }
    }
}

fn line_of(place: &Location) -> String {
    format!("{}:{}", place.source.name, place.source.line(place.span))
}

/// An error in a line: its message, and where it was raised.
pub fn describe(error: &Error) -> String {
    let message = match error.kind() {
        Kind::Exit(status) => format!("it exits with status {status}"),
        _ => error.message().to_owned(),
    };
    match error.location() {
        Some(place) => format!("{message} ({})", line_of(place)),
        None => message,
    }
}
