//! The commands `--bench`, `--commands`, `--stats`, `--report` and `--profile`.

mod args;
mod commands;
mod delivery;
mod profile;
mod progress;
mod saved;
mod stats;
mod suite;

use std::io::Write;
use std::path::Path;

use clap::Parser;
use kiwi_harness::record::{Environment, Run};
use kiwi_harness::report::printable;
use kiwi_lang::interrupt;

pub use args::Args;
use args::Command;
use delivery::Delivery;

use crate::status::{FAILURE, INTERRUPTED, WRONG_USAGE};
use crate::system;

/// Why a command stopped, and with which exit status.
struct Refusal(u8, String);

/// A bare message is wrong usage, which includes a file that cannot be used.
impl From<String> for Refusal {
    fn from(message: String) -> Self {
        Self(WRONG_USAGE, message)
    }
}

impl From<&str> for Refusal {
    fn from(message: &str) -> Self {
        message.to_owned().into()
    }
}

/// The exit status, or a refusal.
type Outcome = Result<u8, Refusal>;

/// Runs the command that the process's arguments ask for, and gives the exit status.
pub fn run() -> u8 {
    // Unlike a script's arguments, these commands' files and flags may come in any order.
    let command = Command::parse();
    let outcome = match &command.args {
        Args { bench: true, .. } => suite::run(&command),
        Args { commands: true, .. } => commands::run(&command),
        Args { stats: true, .. } => stats::run(&command),
        Args { report: true, .. } => saved::report(&command),
        _ => profile::run(&command),
    };
    outcome.unwrap_or_else(|Refusal(status, message)| {
        aside(&format!("error: {}\n", printable(&message)));
        // Ctrl-C also reaches git, whose failure is then no wrong usage.
        if interrupt::is_requested() {
            system::interrupted_status()
        } else {
            status
        }
    })
}

fn warn(message: &str) {
    aside(&format!("warning: {}\n", printable(message)));
}

fn warn_of_the_machine() {
    for warning in Environment::detect().warnings() {
        warn(&warning);
    }
}

/// Writes to standard error. If that fails, there is nowhere left to say so.
fn aside(text: &str) {
    anstream::stderr().write_all(text.as_bytes()).ok();
}

/// The exit status for a run that has been reported.
fn verdict(run: &Run) -> Outcome {
    if run.partial {
        Err("this is a partial run, which was interrupted: it passes no gate".into())
    } else if !run.passed() {
        Ok(FAILURE)
    } else if run.has_idle_gate() && run.shard.is_none() {
        Err("the gate has nothing to judge: the two sides have no case in common".into())
    } else {
        Ok(0)
    }
}

/// The starter suite, if `kiwi -n` is asked for a benchmark file.
pub fn starter(path: &Path) -> Option<&'static str> {
    let is_suite = path.to_string_lossy().ends_with(".bench.kiwi");
    is_suite.then_some(include_str!("starter.kiwi"))
}
