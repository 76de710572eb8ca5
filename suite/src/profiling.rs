//! Profiles the body of one case.

use std::cell::{Cell, RefCell};
use std::rc::Rc;

use indexmap::IndexSet;
use kiwi_harness::profile::Profile;
use kiwi_harness::record::CaseResult;
use kiwi_lang::source::Source;
use kiwi_lang::{Error, Interp, Kind, Result};
use kiwi_stdlib::packages::bench::runner::{self, Runner, Subject};

use crate::Selection;

/// How many cases a message names.
const MOST_NAMED: usize = 10;

struct Finder {
    file: String,
    selection: Selection,
    /// The names of the cases that the filters did not fit.
    passed_over: RefCell<IndexSet<String>>,
    has_begun: Cell<bool>,
    /// How the calls ended, and their profile.
    found: RefCell<Option<(Result<()>, Profile)>>,
}

/// Runs the file until it offers a case that the filters fit, and profiles that. The inner result
/// tells how its calls ended.
pub fn profile_case(
    interp: &mut Interp,
    source: &Rc<Source>,
    filters: &[String],
) -> Result<(Result<()>, Profile)> {
    let finder = Rc::new(Finder {
        file: source.name.clone(),
        selection: Selection {
            filters: filters.to_vec(),
            ..Selection::default()
        },
        passed_over: RefCell::default(),
        has_begun: Cell::default(),
        found: RefCell::default(),
    });
    kiwi_stdlib::seed_random(interp, 0);
    runner::install(interp, finder.clone());
    let loaded = interp.run_main(source).map(drop);
    let loaded = loaded.or_else(|error| match error.kind() {
        Kind::Exit(0) => Ok(()),
        _ => Err(error),
    });
    if finder.found.borrow().is_none() {
        loaded?;
        finder.search(interp)?;
    }
    finder.found.take().ok_or_else(|| {
        let cases = match &Vec::from_iter(finder.passed_over.take())[..] {
            [] => "it registers none".into(),
            names => format!("it has {}", listed(names)),
        };
        let (file, filters) = (&finder.file, listed(filters));
        Error::new(
            Kind::Usage,
            format!("no case of {file} matches {filters}: {cases}"),
        )
    })
}

impl Finder {
    fn search(&self, interp: &mut Interp) -> Result<()> {
        let (mut cases, others): (Vec<_>, Vec<_>) = runner::registered_cases(interp)?
            .into_iter()
            .partition(|case| (self.selection).matches(&format!("{}/{}", self.file, case.name)));
        let mut passed_over = self.passed_over.borrow_mut();
        passed_over.extend(others.into_iter().map(|case| case.name));

        let is_named = |name: &String| self.selection.filters.contains(name);
        if cases.iter().any(|case| is_named(&case.name)) {
            cases.retain(|case| is_named(&case.name));
        }
        if cases.len() > 1 {
            let names: Vec<_> = cases.into_iter().map(|case| case.name).collect();
            let names = listed(&names);
            let message = format!("a profile is of one case, and --filter matches {names}");
            return Err(Error::new(Kind::Usage, message));
        }
        if let Some(case) = cases.pop() {
            self.has_begun.set(true);
            let profiled = Subject::new(interp, case, true, 0)?.profile(interp)?;
            self.found.replace(Some(profiled));
        }
        Ok(())
    }
}

impl Runner for Finder {
    fn run_all(&self, interp: &mut Interp, _: &[String]) -> Result<Vec<CaseResult>> {
        // The case itself may call it.
        if !self.has_begun.get() {
            self.search(interp)?;
        }
        match *self.found.borrow() {
            Some(_) => Err(Error::new(Kind::Exit(0), "")),
            None => Ok(Vec::new()),
        }
    }
}

fn listed(names: &[String]) -> String {
    let shown = names.iter().take(MOST_NAMED);
    let mut shown: Vec<_> = shown.map(|name| format!("`{name}`")).collect();
    if names.len() > MOST_NAMED {
        shown.push(format!("and {} more", names.len() - MOST_NAMED));
    }
    shown.join(", ")
}
