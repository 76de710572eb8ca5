//! The command line.

use std::ffi::OsString;
use std::path::PathBuf;

use clap::{ArgAction, ArgGroup, CommandFactory, Parser};
use clap_complete::Shell;

const RUNNING: &str = "Running code";
const OTHER: &str = "Other";

const EXAMPLES: &str = "\
Examples:
  kiwi suite.kiwi                              Run a script
  kiwi -e 'println [1 to 10].sum()'            Run one line
  kiwi                                         Start the REPL
  kiwi -n text.bench.kiwi                      Write a starter suite
  kiwi --bench                                 Measure the suites in this folder
  kiwi --bench --against main --fail-above 2%  Fail if a case is slower than on main
  kiwi --bench --history v1.0..main            Name the commits that changed a case
  kiwi --profile app.kiwi --output app.html    See where the time goes
  kiwi --commands 'old data' 'new data'        Compare two programs
  kiwi --stats before.txt after.txt            Compare two lists of timings

Exit status: 0 fine, 1 an error or a regression, 2 wrong usage, 130 or 143 interrupted.";

/// A fast interpreter for the Kiwi language, with benchmarking built in
#[derive(Parser)]
#[command(name = "kiwi", version, after_help = EXAMPLES)]
#[command(override_usage = "kiwi [OPTIONS] [SCRIPT [ARGUMENTS]...]")]
#[command(disable_version_flag = true, disable_help_flag = true)]
#[command(group = ArgGroup::new("job").args(["execute", "check", "new", "interactive", "completions"]).conflicts_with("command"))]
pub struct Options {
    /// The script, then its arguments. With none, standard input is run, or the REPL starts on a
    /// terminal
    #[arg(trailing_var_arg = true, value_name = "SCRIPT", conflicts_with_all = ["check", "new", "completions"])]
    #[arg(value_hint = clap::ValueHint::FilePath)]
    words: Vec<OsString>,
    #[arg(skip)]
    pub script: Option<PathBuf>,
    /// What `env::args()` gives.
    #[arg(skip)]
    pub arguments: Vec<String>,

    /// Run CODE; later arguments go to it
    #[arg(short, long, value_name = "CODE", allow_hyphen_values = true, help_heading = RUNNING)]
    pub execute: Option<String>,
    /// Start the REPL, even without a terminal
    #[arg(short, long, help_heading = RUNNING)]
    pub interactive: bool,
    /// Check the syntax of FILE without running it
    #[arg(short, long, value_name = "FILE", help_heading = RUNNING)]
    pub check: Option<PathBuf>,
    /// Write a starter script, or a suite if FILE ends in .bench.kiwi; never overwrites
    #[arg(short, long, value_name = "FILE", help_heading = RUNNING)]
    pub new: Option<PathBuf>,

    #[command(flatten)]
    pub bench: crate::bench::Args,

    /// Print a completion script for SHELL
    #[arg(long, value_name = "SHELL", help_heading = OTHER)]
    pub completions: Option<Shell>,
    /// Print this help
    #[arg(short, long, action = ArgAction::Help, help_heading = OTHER)]
    help: (),
    /// Print the version
    #[arg(short, long, action = ArgAction::Version, help_heading = OTHER)]
    version: (),
}

/// `-key=value`, which goes to the script even when it stands before it.
fn is_setting(word: &str) -> bool {
    let key = word.strip_prefix('-').and_then(|rest| rest.split_once('='));
    key.is_some_and(|(key, _)| !key.is_empty() && !key.starts_with('-'))
}

impl Options {
    /// Ends the process on wrong usage, `--help` or `--version`.
    pub fn read() -> Options {
        let mut words = std::env::args_os();
        let (mut for_kiwi, mut settings) = (Vec::from_iter(words.next()), Vec::new());
        while let Some(word) = words.next() {
            let text = word.to_string_lossy().into_owned();
            if is_setting(&text) {
                settings.push(text);
                continue;
            }
            for_kiwi.push(word);
            if text == "-e" || text == "--execute" {
                for_kiwi.extend(
                    words
                        .next()
                        .into_iter()
                        .flat_map(|code| [code, "--".into()]),
                );
            } else if text == "-p" || text == "--stdlib-path" {
                for_kiwi.extend(words.next());
                continue;
            } else if text.starts_with('-') && text != "--" {
                continue;
            }
            break;
        }
        let mut options = Options::parse_from(for_kiwi.into_iter().chain(words));
        let mut words = std::mem::take(&mut options.words).into_iter();
        if options.execute.is_none() && !options.interactive {
            options.script = words.next().map(PathBuf::from);
        }
        settings.extend(words.map(|word| word.to_string_lossy().into_owned()));
        options.arguments = settings;
        options
    }

    /// The absolute path of the packages written in Kiwi. Ends the process if there is nothing there.
    pub fn stdlib_path(&self) -> Option<PathBuf> {
        let inherited =
            || std::env::var_os(kiwi_stdlib::PATH_VARIABLE).filter(|path| !path.is_empty());
        let written = self
            .bench
            .stdlib_path
            .clone()
            .or_else(|| inherited().map(PathBuf::from))?;
        let in_home = || Some(std::env::home_dir()?.join(written.strip_prefix("~").ok()?));
        let found = in_home().as_ref().unwrap_or(&written).canonicalize();
        Some(found.unwrap_or_else(|cause| {
            let source = match self.bench.stdlib_path {
                Some(_) => "--stdlib-path",
                None => kiwi_stdlib::PATH_VARIABLE,
            };
            let message = format!("{source} names `{}`: {cause}\n", written.display());
            clap::Error::raw(clap::error::ErrorKind::InvalidValue, message).exit()
        }))
    }

    pub fn completion_script(shell: Shell) -> String {
        let mut script = Vec::new();
        clap_complete::generate(shell, &mut Options::command(), "kiwi", &mut script);
        String::from_utf8_lossy(&script).into_owned()
    }
}
