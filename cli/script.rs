//! Runs, checks and starts scripts.

use std::fs::File;
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::rc::Rc;

use kiwi_lang::host::{Host, Stream, SystemHost};
use kiwi_lang::runtime::{find_script, output_error};
use kiwi_lang::source::Source;
use kiwi_lang::{Error, Interp, Kind, Result, syntax};
use kiwi_suite::LIBRARY;

use crate::options::Options;

const STARTER: &str = r#"fn greet(name)
  "Hello, ${name}!"
end

println greet(env::args().first("world"))
"#;

/// Runs the script, the `-e` code or standard input, and gives the exit status.
pub fn run(options: Options) -> u8 {
    let mut interp = Interp::new(&LIBRARY, Rc::new(SystemHost));
    interp.process.arguments = options.arguments;
    let source = match (options.execute, options.script) {
        (Some(code), _) => Ok(Source::new("<command line>", None, &code)),
        (_, Some(path)) => read(&interp, &path),
        _ => read_standard_input(),
    };
    let outcome = source.and_then(|source| {
        run_to_end(&mut interp, &source)?;
        mention_unrun_cases(&mut interp, &source.name)
    });
    let status = crate::status::conclude(&mut interp, outcome);
    // The process is about to end, which frees a large heap far faster.
    std::mem::forget(interp);
    status
}

/// Runs the main script, then the tasks that it left in the queue.
pub fn run_to_end(interp: &mut Interp, source: &Rc<Source>) -> Result<()> {
    interp.run_main(source)?;
    kiwi_stdlib::finish_tasks(interp)
}

fn mention_unrun_cases(interp: &mut Interp, name: &str) -> Result<()> {
    if name.ends_with(".bench.kiwi") && kiwi_stdlib::packages::bench::has_unrun_cases(interp) {
        let hint = format!(
            "hint: its cases did not run: use `kiwi --bench {name}`, or end it with `bench::run_all()`\n"
        );
        interp.write(Stream::Err, &hint)?;
    }
    Ok(())
}

fn with_extension(path: &Path) -> PathBuf {
    match path.extension() {
        Some(_) => path.to_owned(),
        None => path.with_extension("kiwi"),
    }
}

/// Reads a script that is named on the command line, perhaps without its extension.
pub fn read(interp: &Interp, path: &Path) -> Result<Rc<Source>> {
    let path = find_script(path).unwrap_or_else(|| {
        if path.is_dir() {
            path.to_owned()
        } else {
            with_extension(path)
        }
    });
    interp.read_script(&path, &path.to_string_lossy())
}

fn read_standard_input() -> Result<Rc<Source>> {
    let text = kiwi_harness::input::read_all(io::stdin()).map_err(|cause| {
        Error::new(
            Kind::FileRead,
            format!("cannot read standard input: {cause}"),
        )
    })?;
    Ok(Source::new("<stdin>", None, &text))
}

pub fn print(text: &str) -> Result<()> {
    SystemHost.write(Stream::Out, text).map_err(output_error)
}

pub fn check(path: &Path) -> Result<()> {
    let mut interp = Interp::new(&LIBRARY, Rc::new(SystemHost));
    let source = read(&interp, path)?;
    for warning in syntax::parse(&source)?.warnings {
        interp.write(Stream::Err, &warning.render(false))?;
    }
    print(&format!("No syntax errors found in: {}\n", source.name))
}

pub fn write_starter(path: &Path) -> Result<()> {
    let path = with_extension(path);
    let text = crate::bench::starter(&path).unwrap_or(STARTER);
    let written = File::create_new(&path).and_then(|mut file| file.write_all(text.as_bytes()));
    written.map_err(|cause| {
        Error::new(
            Kind::FileSystem,
            format!("cannot create `{}`: {cause}", path.display()),
        )
    })?;
    print(&format!("Created {}\n", path.display()))
}
