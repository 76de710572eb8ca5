//! The `bench` package: the only bridge between Kiwi's values and the harness.
//!
//! | File | Kiwi functions |
//! |---|---|
//! | `register.rs` | `register`, `mark` |
//! | `run.rs` | `run`, `run_all`, `print_summary`, `initialize`, `profile`, `timed` |
//! | `stats.rs` | `stats`, `fmt`, `describe`, `parse`, `load`, `report`, `human`, `black_box` |
//! | `measure.rs` | `measure`, `compare` |
//! | `command.rs` | `command` |
//! | `histogram.rs` | `histogram`, `import_histogram`, and the struct `Histogram` |
//! | `profiling.rs` | `hotspots` |
//!
//! The suite runner adds `suite`, and takes over `run_all` through [`runner`].

mod case;
mod command;
mod histogram;
mod measure;
mod options;
mod profiling;
mod register;
mod results;
mod run;
pub mod runner;
mod stats;
mod steps;
mod subject;
mod watch;

use std::sync::mpsc::{self, RecvTimeoutError};
use std::time::Duration;

use kiwi_harness::report::Colour;
use kiwi_lang::host::Stream;
use kiwi_lang::value::Module;
use kiwi_lang::{Error, Interp, Kind, Result, interrupt};

pub use histogram::STRUCT as HISTOGRAM;
pub use measure::{compare_lambdas, time_lambda};
pub use profiling::{profile_lambda, profile_run};
pub use register::has_unrun_cases;
pub use results::echo;

pub const MODULE: Module = Module {
    name: "bench",
    doc: "Benchmarks: counted runs, calibrated measurement, comparisons, reports and profiles. Every time is in milliseconds.",
    natives: &[
        register::NATIVES,
        run::NATIVES,
        stats::NATIVES,
        measure::NATIVES,
        command::NATIVES,
        histogram::constructors::NATIVES,
        profiling::NATIVES,
    ],
};

/// Benchmarks may run benchmarks this many levels deep.
const MAX_NESTING: usize = 16;

#[derive(Default)]
struct Nesting {
    depth: usize,
    /// Stays set until the outermost benchmark ends, so that no level can start the descent again.
    overflowed: bool,
}

/// Runs one benchmark's `work`, refusing endless re-entry.
fn nested<T>(interp: &mut Interp, work: impl FnOnce(&mut Interp) -> Result<T>) -> Result<T> {
    let nesting = interp.state::<Nesting>();
    nesting.overflowed = nesting.depth >= MAX_NESTING || nesting.overflowed && nesting.depth > 0;
    if nesting.overflowed {
        let message = format!("benchmarks are nested more than {MAX_NESTING} deep");
        return Err(Error::new(Kind::Runtime, message).with_help("does a benchmark run itself?"));
    }
    nesting.depth += 1;
    let outcome = work(interp);
    interp.state::<Nesting>().depth -= 1;
    outcome
}

fn invalid(message: impl Into<String>) -> Error {
    Error::new(Kind::Value, message)
}

fn wrong_type(message: impl Into<String>) -> Error {
    Error::new(Kind::ParameterTypeMismatch, message)
}

fn warn(interp: &mut Interp, message: &str) -> Result<()> {
    let message = kiwi_harness::report::printable(message);
    interp.write(Stream::Err, &format!("warning: {message}\n"))
}

/// The colour of what a script prints. A host that captures it gets none.
pub fn colour(interp: &Interp) -> Colour {
    match interp.host().is_terminal(Stream::Out) {
        true => Colour::of(&std::io::stdout()),
        false => Colour::Plain,
    }
}

/// Runs the harness's `work` on `size` numbers. The harness knows nothing of Ctrl-C, so long work
/// goes to a thread that can be left behind.
fn interruptible<T: Send + 'static>(
    size: usize,
    work: impl FnOnce() -> T + Send + 'static,
) -> Result<T> {
    const LONG: usize = 1 << 20;
    const PATIENCE: Duration = Duration::from_millis(20);
    if size < LONG {
        return Ok(work());
    }
    let failed = |cause: String| Error::new(Kind::System, format!("cannot run a thread: {cause}"));
    let (sender, outcome) = mpsc::channel();
    let thread = std::thread::Builder::new().spawn(move || sender.send(work()).is_ok());
    thread.map_err(|cause| failed(cause.to_string()))?;
    loop {
        interrupt::check()?;
        match outcome.recv_timeout(PATIENCE) {
            Err(RecvTimeoutError::Timeout) => {}
            ended => return ended.map_err(|cause| failed(cause.to_string())),
        }
    }
}
