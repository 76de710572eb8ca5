//! `kiwi --profile`: runs a script under the profiler, and reports however it ends.

use std::io;
use std::path::{Path, PathBuf};
use std::rc::Rc;

use kiwi_harness::profile::Profile;
use kiwi_harness::report::{self, Colour, Output};
use kiwi_lang::host::{Host, SystemHost};
use kiwi_lang::source::Source;
use kiwi_lang::{Error, Interp, Kind};
use kiwi_stdlib::packages::bench::profile_run;
use kiwi_suite::LIBRARY;

use super::{Command, FAILURE, Outcome, Refusal, delivery};
use crate::{script, status};

/// Where a profile goes.
enum Destination {
    StandardError,
    StandardOutput,
    /// Written by this function, besides the tables on standard error.
    File(Output, fn(&Profile) -> String),
}

/// How the profiled code ended and its profile, unless it never began.
type Profiled = kiwi_lang::Result<(kiwi_lang::Result<()>, Profile)>;

pub(super) fn run(command: &Command) -> Outcome {
    let [script] = &command.files[..] else {
        return Err("--profile needs one script; put the script's own arguments after --".into());
    };
    let destination = match command.args.output.as_deref() {
        None => Destination::StandardError,
        Some(path) if path == "-" => Destination::StandardOutput,
        Some(path) => file(path, &command.files)?,
    };
    let script = read_script(script).map_err(|message| Refusal(FAILURE, message))?;
    let mut interp = interpreter(&command.program_arguments, Rc::new(SystemHost));
    let profiled = match &command.args.filter[..] {
        [] => profile_script(&mut interp, &script),
        filters => kiwi_suite::profile_case(&mut interp, &script, filters),
    };
    conclude(&mut interp, profiled, destination)
}

fn file(path: &Path, inputs: &[PathBuf]) -> Result<Destination, String> {
    let render = match path.extension().and_then(|extension| extension.to_str()) {
        Some("html" | "htm") => report::profile_page,
        Some("folded") => report::collapsed_stacks,
        _ => {
            return Err(format!(
                "a profile goes to a .html or .folded file, not to {}",
                path.display()
            ));
        }
    };
    Ok(Destination::File(
        delivery::prepare_file(path, inputs)?,
        render,
    ))
}

pub(super) fn read_script(path: &Path) -> Result<Rc<Source>, String> {
    let interp = Interp::new(&LIBRARY, Rc::new(SystemHost));
    script::read(&interp, path).map_err(|error| error.message().to_owned())
}

/// Profiles the program that `--main` names.
pub(super) fn main_program(
    source: &Rc<Source>,
    arguments: &[String],
    host: Rc<dyn Host>,
) -> Outcome {
    let mut interp = interpreter(arguments, host);
    let profiled = profile_script(&mut interp, source);
    conclude(&mut interp, profiled, Destination::StandardError)
}

fn interpreter(arguments: &[String], host: Rc<dyn Host>) -> Interp {
    let mut interp = Interp::new(&LIBRARY, host);
    interp.process.arguments = arguments.to_vec();
    interp
}

fn profile_script(interp: &mut Interp, source: &Rc<Source>) -> Profiled {
    profile_run(interp, &source.name, |interp| {
        script::run_to_end(interp, source)
    })
}

fn ending(error: &Error) -> String {
    match error.kind() {
        Kind::Exit(status) => format!("The program exited with status {status}."),
        Kind::Interrupt => "The program was interrupted.".into(),
        Kind::Syntax => format!("The program did not parse: {}", error.message()),
        _ => format!("The program ended with an error: {}", error.message()),
    }
}

/// Reports, and gives the script's own exit status.
fn conclude(interp: &mut Interp, profiled: Profiled, destination: Destination) -> Outcome {
    let (outcome, mut profile) = match profiled {
        Ok(profiled) => profiled,
        Err(error) if *error.kind() == Kind::Usage => {
            return Err(error.message().into());
        }
        Err(error) => return Ok(status::conclude(interp, Err(error))),
    };
    profile.ending = outcome.as_ref().err().map(ending);
    let status = status::conclude(interp, outcome);

    if let Destination::StandardOutput = destination {
        delivery::print(&report::profile_table(&profile, Colour::of(&io::stdout())))?;
        return Ok(status);
    }
    let table = report::profile_table(&profile, Colour::of(&io::stderr()));
    super::aside(&format!("\n{table}"));
    if let Destination::File(output, render) = destination {
        output
            .write(&render(&profile))
            .map_err(|message| Refusal(status.max(FAILURE), message))?;
    }
    Ok(status)
}
