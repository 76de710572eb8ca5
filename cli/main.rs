//! The `kiwi` command.

mod allocator;
mod bench;
mod options;
mod repl;
mod script;

use std::io::{self, IsTerminal};
use std::process::ExitCode;

use anstream::{AutoStream, ColorChoice};
use kiwi_lang::host::{Host, SystemHost};
use kiwi_lang::{Error, Interp, Kind, Result, interrupt, stack};

use options::Options;

const FAILURE: u8 = 1;
const WRONG_USAGE: u8 = 2;
const INTERRUPTED: u8 = 130;

fn main() -> ExitCode {
    let options = Options::read();
    watch_for_ctrl_c();
    ExitCode::from(stack::run(|| run(options)))
}

fn run(options: Options) -> u8 {
    if options.bench.has_command() {
        return bench::run();
    }
    if let Some(shell) = options.completions {
        return status_of(script::print(&Options::completion_script(shell)));
    }
    if let Some(path) = &options.new {
        return status_of(script::write_starter(path));
    }
    if let Some(path) = &options.check {
        return status_of(script::check(path));
    }
    let has_code = options.execute.is_some() || options.script.is_some();
    if options.interactive || (!has_code && io::stdin().is_terminal()) {
        return status_of(repl::run(options.arguments));
    }
    script::run(options)
}

/// The first Ctrl-C asks the script to stop. A second, before it has, ends the process.
fn watch_for_ctrl_c() {
    let on_signal = || {
        if interrupt::request() {
            signal_hook::low_level::exit(INTERRUPTED.into());
        }
    };
    // SAFETY: the handler only swaps an atomic and calls `_exit`, which a signal handler may do.
    let registered =
        unsafe { signal_hook::low_level::register(signal_hook::consts::SIGINT, on_signal) };
    // Without the handler, Ctrl-C still ends the process.
    drop(registered);
    #[cfg(unix)]
    let_ctrl_c_end_system_calls();
}

/// The handler is installed with `SA_RESTART`, under which `input()` would go on waiting for Enter.
#[cfg(unix)]
fn let_ctrl_c_end_system_calls() {
    // SAFETY: all zeros is a valid `sigaction`, and the one put back differs from the current in
    // one flag.
    unsafe {
        let mut action: libc::sigaction = std::mem::zeroed();
        if libc::sigaction(libc::SIGINT, std::ptr::null(), &mut action) == 0 {
            action.sa_flags &= !libc::SA_RESTART;
            libc::sigaction(libc::SIGINT, &action, std::ptr::null_mut());
        }
    }
}

/// Writes out what a run has printed, shows its error if it has one, and gives the exit status.
fn conclude(interp: &mut Interp, outcome: Result<()>) -> u8 {
    status_after(outcome, interp.flush())
}

fn status_of(outcome: Result<()>) -> u8 {
    status_after(
        outcome,
        SystemHost.flush().map_err(kiwi_lang::eval::output_error),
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
            let has_colour = AutoStream::choice(&io::stderr()) != ColorChoice::Never;
            (error.to_diagnostic().render(has_colour), FAILURE)
        }
    };
    // There is nowhere left to report a failure to write this.
    let _ = io::Write::write_all(&mut io::stderr(), text.as_bytes());
    status
}
