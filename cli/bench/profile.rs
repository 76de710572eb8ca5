//! `kiwi --profile`: runs a script under the profiler, and reports however it ends.

use std::io;
use std::path::{Path, PathBuf};
use std::rc::Rc;

use kiwi_harness::profile::Profile;
use kiwi_harness::report::{self, Colour, Output};
use kiwi_lang::Interp;
use kiwi_lang::host::{Host, SystemHost};
use kiwi_lang::source::Source;
use kiwi_stdlib::packages::bench::profile_run;
use kiwi_suite::LIBRARY;

use super::{Command, FAILURE, Outcome, Refusal, delivery};
use crate::script;

/// Where a profile goes besides the terminal, and how it is written there.
type Destination = (Output, fn(&Profile) -> String);

pub(super) fn run(command: &Command) -> Outcome {
    let [script] = &command.files[..] else {
        return Err("--profile needs one script; put the script's own arguments after --".into());
    };
    let destination = command
        .args
        .output
        .as_deref()
        .map(|path| destination(path, &command.files))
        .transpose()?;
    let script = read_script(script).map_err(|message| Refusal(FAILURE, message))?;
    profile(
        &script,
        &command.program_arguments,
        Rc::new(SystemHost),
        destination,
    )
}

fn destination(path: &Path, inputs: &[PathBuf]) -> Result<Destination, String> {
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
    Ok((delivery::prepare_file(path, inputs)?, render))
}

pub(super) fn read_script(path: &Path) -> Result<Rc<Source>, String> {
    let interp = Interp::new(&LIBRARY, Rc::new(SystemHost));
    script::read(&interp, path).map_err(|error| error.message().to_owned())
}

/// Gives the script's own exit status.
pub(super) fn profile(
    source: &Rc<Source>,
    arguments: &[String],
    host: Rc<dyn Host>,
    destination: Option<Destination>,
) -> Outcome {
    let mut interp = Interp::new(&LIBRARY, host);
    interp.process.arguments = arguments.to_vec();
    let run = |interp: &mut Interp| script::run_to_end(interp, source);
    let (outcome, profile) = profile_run(&mut interp, &source.name, run)
        .map_err(|error| Refusal(FAILURE, error.message().to_owned()))?;
    let status = crate::status::conclude(&mut interp, outcome);

    let table = report::profile_table(&profile, Colour::of(&io::stderr()));
    super::aside(&format!("\n{table}"));
    if let Some((output, render)) = destination {
        output
            .write(&render(&profile))
            .map_err(|message| Refusal(status.max(FAILURE), message))?;
    }
    Ok(status)
}
