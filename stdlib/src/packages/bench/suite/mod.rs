//! The suite runner behind `kiwi --bench` and `bench::suite`: files to cases to one [`Run`].

mod discovery;
mod judging;
mod old_side;
mod runner;
mod script;
mod selection;

use std::cell::Cell;
use std::path::PathBuf;
use std::rc::Rc;

use kiwi_harness::measure::Plan;
use kiwi_harness::record::Run;
use kiwi_harness::report::{self, Format};
use kiwi_lang::eval::Process;
use kiwi_lang::host::{Host, Stream};
use kiwi_lang::value::Library;
use kiwi_lang::{Result, Value, interrupt, natives};

pub use super::options::{MAX_SAMPLES, MAX_TIME};
pub use discovery::repository_root;
pub(super) use script::hand_over;
pub use selection::{Selection, Shard};

use super::options::tags;
use super::{colour, invalid, results};

/// What to run, and how.
#[derive(Default)]
pub struct Settings {
    /// Files and folders, from the working directory.
    pub paths: Vec<PathBuf>,
    pub selection: Selection,
    /// Times `tester` tests too.
    pub tests: bool,
    /// Finds the cases and measures nothing.
    pub list: bool,
    pub quick: bool,
    /// The cases take turns pass by pass, to show the drift that a saved run is judged with.
    pub separate_passes: bool,
    /// What is set here overrides the cases' own options.
    pub plan: Plan,
    pub old: Option<Old>,
}

/// What a run is compared with, and what to call that.
pub struct Old {
    pub label: String,
    pub source: OldSource,
}

pub enum OldSource {
    /// Another copy of the repository, of the working directory, or of the folder being run.
    Tree(PathBuf),
    Saved(Box<Run>),
}

/// What the files' interpreters are made from.
#[derive(Clone)]
pub struct Context {
    pub library: &'static Library,
    pub host: Rc<dyn Host>,
    pub process: Process,
}

/// Hears of progress. It is never called while something is being timed.
pub trait Observer {
    fn file_started(&self, _index: usize, _count: usize) {}
    fn case_started(&self, _id: &str) {}
    fn warn(&self, message: &str);
}

thread_local! {
    static IS_RUNNING: Cell<bool> = const { Cell::new(false) };
}

/// Runs a suite, or as much of it as comes before an interrupt. An error is wrong usage.
/// Under [`Settings::list`], results have only their names.
pub fn run(context: &Context, settings: &Settings, observer: &dyn Observer) -> Result<Run, String> {
    IS_RUNNING.set(true);
    let outcome = runner::run(context, settings, observer);
    IS_RUNNING.set(false);
    outcome
}

struct Warnings(Rc<dyn Host>);

impl Observer for Warnings {
    fn warn(&self, message: &str) {
        // A warning that cannot be shown is no reason to stop measuring.
        self.0
            .write(
                Stream::Err,
                &format!("warning: {}\n", report::printable(message)),
            )
            .ok();
    }
}

natives!(
    /// Finds, measures and prints the benchmarks under `path` as `kiwi --bench` does, and gives
    /// their full results. In a file that a suite is running, it gives `[]`.
    fn suite(
        #[interp] interp: &mut Interp,
        #[default(".")] path: &str,
        filter: Option<&str>,
        stage: Option<&Value>,
    ) -> Result<Value> {
        if IS_RUNNING.get() {
            return Ok(results::to_list(&[]));
        }
        let selection = Selection::new(filter.as_slice(), tags("stage", stage)?, None);
        let settings = Settings {
            paths: vec![path.into()],
            selection,
            ..Settings::default()
        };
        let host = interp.host().clone();
        let context = Context {
            library: interp.library(),
            host: host.clone(),
            process: interp.process.clone(),
        };
        let run = run(&context, &settings, &Warnings(host)).map_err(invalid)?;
        interp.print(&report::render(&run, Format::Text, colour(interp)))?;
        interrupt::check()?;
        Ok(results::to_list(&run.results))
    }
);
