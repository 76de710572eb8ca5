//! What a suite runner needs of this package, and how it hears of what a file does.

use std::rc::Rc;

use kiwi_harness::record::CaseResult;
use kiwi_lang::diagnostic::Location;
use kiwi_lang::{Interp, Result};

pub use super::case::{Case, source_of};
pub use super::command::{Command, of as command_of};
pub use super::options::{MAX_SAMPLES, MAX_TIME, percentage, tags, timeout, unknown_stage};
pub use super::register::cases as registered_cases;
pub use super::results::to_list;
pub use super::subject::Subject;
use crate::packages::tester;

pub trait Runner {
    /// Stands in for a counted `run_all`.
    fn run_all(&self, interp: &mut Interp, stages: &[String]) -> Result<Vec<CaseResult>>;

    /// `name` has been registered at `place`, and perhaps `replaces` an entry of the registry.
    fn registered(&self, _name: &str, _place: Option<Location>, _replaces: bool) {}

    /// The script times something by itself with `function`, which the runner cannot judge.
    fn bypassed(&self, _function: &str, _place: Option<Location>) {}

    /// The script is about to build or run other programs, whose use of files cannot be watched.
    fn before_programs(&self) {}

    /// Whether an earlier load has made the build of this name, and that this one has.
    fn has_built(&self, _name: &str) -> bool {
        false
    }
    fn built(&self, _name: &str) {}
}

#[derive(Default)]
struct Installed(Option<Rc<dyn Runner>>);

pub fn install(interp: &mut Interp, runner: Rc<dyn Runner>) {
    interp.state::<Installed>().0 = Some(runner);
}

/// The runner that loaded this interpreter's file, if one did.
pub fn installed(interp: &mut Interp) -> Option<Rc<dyn Runner>> {
    interp.state::<Installed>().0.clone()
}

pub(super) fn note_bypass(interp: &mut Interp, function: &str) {
    if let Some(runner) = installed(interp) {
        runner.bypassed(function, interp.call_site());
    }
}

/// The `tester` tests, as cases.
pub fn test_cases(interp: &mut Interp) -> Result<Vec<Case>> {
    let tests = tester::all_tests(interp).into_iter();
    tests
        .map(|(name, test)| {
            Ok(Case::new(
                &interp.display(&name)?,
                &test,
                Default::default(),
            ))
        })
        .collect()
}
