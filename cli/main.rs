//! The `kiwi` command.

#![deny(unsafe_code)]

mod bench;
mod options;
mod repl;
mod script;
mod status;
#[expect(unsafe_code)]
mod system;

use std::io::{self, IsTerminal};
use std::process::ExitCode;

use kiwi_lang::{Error, Kind, stack};

use options::Options;
use status::status_of;

fn main() -> ExitCode {
    if std::env::args_os()
        .nth(1)
        .is_some_and(|flag| flag == kiwi_suite::WORKER_FLAG)
    {
        let outcome = stack::run(kiwi_suite::work);
        return ExitCode::from(status_of(
            outcome.map_err(|message| Error::new(Kind::System, message)),
        ));
    }
    let options = Options::read();
    if let Some(path) = options.stdlib_path() {
        system::share_stdlib_path(&path);
    }
    system::watch_for_ctrl_c();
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
