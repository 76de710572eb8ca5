//! Exit statuses, and how an error is shown on the way to one.

use std::io;

use kiwi_harness::report::Colour;
use kiwi_lang::host::{Host, SystemHost};
use kiwi_lang::{Error, Interp, Kind, Result};

pub const FAILURE: u8 = 1;
pub const WRONG_USAGE: u8 = 2;
pub const INTERRUPTED: u8 = 130;
pub const TERMINATED: u8 = 143;

/// Writes out what a run has printed, shows its error if it has one, and gives the exit status.
pub fn conclude(interp: &mut Interp, outcome: Result<()>) -> u8 {
    status_after(outcome, interp.flush())
}

pub fn status_of(outcome: Result<()>) -> u8 {
    status_after(
        outcome,
        SystemHost.flush().map_err(kiwi_lang::runtime::output_error),
    )
}

fn status_after(outcome: Result<()>, flushed: Result<()>) -> u8 {
    let is_reported = outcome
        .as_ref()
        .is_err_and(|error| *error.kind() == Kind::Output);
    let statuses = [outcome.err(), flushed.err().filter(|_| !is_reported)]
        .map(|error| error.as_ref().map_or(0, report));
    statuses
        .into_iter()
        .find(|&status| status != 0)
        .unwrap_or(0)
}

fn report(error: &Error) -> u8 {
    let (text, status) = match error.kind() {
        Kind::Exit(status) => return *status,
        Kind::Interrupt => ("interrupted\n".to_owned(), INTERRUPTED),
        _ if error.location().is_none() || *error.kind() == Kind::Output => {
            let help = error.to_diagnostic().help.map(|help| format!("; {help}"));
            (
                format!("error: {}{}\n", error.message(), help.unwrap_or_default()),
                FAILURE,
            )
        }
        _ => {
            let has_colour = Colour::of(&io::stderr()) == Colour::Ansi;
            (error.to_diagnostic().render(has_colour), FAILURE)
        }
    };
    // There is nowhere left to report a failure to write this.
    let _ = io::Write::write_all(&mut io::stderr(), text.as_bytes());
    status
}
