//! The flags of the benchmarking commands.

use std::path::PathBuf;
use std::time::Duration;

use clap::builder::{PossibleValuesParser, TypedValueParser};
use clap::{ArgGroup, Parser, value_parser};
use kiwi_harness::measure::Plan;
use kiwi_harness::read::Unit;
use kiwi_harness::record::{Gate, Metric, Shard};
use kiwi_harness::report::Format;
use kiwi_stdlib::packages::bench::runner::{self, MAX_SAMPLES, MAX_TIME};

const COMMANDS: &str = "Benchmarking commands";
const SUITE: &str = "Choosing and measuring cases (with --bench)";
const GATE: &str = "Comparing and gating";
const PROGRAMS: &str =
    "Timing programs (with --commands, which also takes --time, --samples and --timeout)";
const READING: &str = "Reading timings (with --stats)";
const REPORTS: &str = "Reports";

#[derive(Parser)]
#[command(name = "kiwi", version)]
pub struct Command {
    #[command(flatten)]
    pub args: Args,
    /// The command's files or folders
    pub files: Vec<PathBuf>,
    /// Arguments for the program that is profiled
    #[arg(last = true)]
    pub program_arguments: Vec<String>,
}

#[derive(clap::Args)]
#[command(group = ArgGroup::new("command").args(["bench", "commands", "stats", "report", "profile"]))]
#[command(group = ArgGroup::new("old").args(["against", "baseline", "history"]))]
#[command(group = ArgGroup::new("suite")
    .args(["list", "stage", "tests", "shard", "quick", "main"])
    .args(["against", "history", "seed"])
    .multiple(true).requires("bench").conflicts_with_all(["commands", "stats", "report", "profile"]))]
#[command(group = ArgGroup::new("budget").args(["time", "samples", "timeout"])
    .multiple(true).requires("command").conflicts_with_all(["stats", "report", "profile"]))]
#[command(group = ArgGroup::new("programs").args(["shell", "input", "prepare", "over"])
    .multiple(true).requires("commands").conflicts_with_all(["bench", "stats", "report", "profile"]))]
#[command(group = ArgGroup::new("choice").args(["filter"])
    .requires("command").conflicts_with_all(["commands", "stats", "report"]))]
#[command(group = ArgGroup::new("gate").args(["baseline", "fail_above", "fail_on_missing", "metric"])
    .multiple(true).requires("command").conflicts_with("profile"))]
#[command(group = ArgGroup::new("reading").args(["column", "by"])
    .multiple(true).requires("stats").conflicts_with_all(["bench", "commands", "report", "profile"]))]
pub struct Args {
    /// A folder of packages written in Kiwi, each loaded when it is first used (default: $KIWI_STDLIB_PATH)
    #[arg(
        short = 'p',
        long,
        value_name = "PATH",
        overrides_with = "stdlib_path",
        help_heading = "Running code"
    )]
    pub stdlib_path: Option<PathBuf>,

    /// Measure the benchmarks in the files and folders that follow (default: .)
    #[arg(long, help_heading = COMMANDS)]
    pub(super) bench: bool,
    /// Time the commands that follow in turns, each against the first
    #[arg(long, conflicts_with_all = ["baseline", "fail_on_missing"], help_heading = COMMANDS)]
    pub(super) commands: bool,
    /// Describe the timings in the files that follow, or on standard input; compare several
    #[arg(long, help_heading = COMMANDS)]
    pub(super) stats: bool,
    /// Merge and show the saved runs that follow
    #[arg(long, help_heading = COMMANDS)]
    pub(super) report: bool,
    /// Run the script that follows under the profiler; its arguments come after --
    #[arg(long, help_heading = COMMANDS)]
    pub(super) profile: bool,

    /// Only cases whose file/case contains PATTERN, or matches it as a glob; with --profile, one case
    #[arg(long, value_name = "PATTERN", help_heading = SUITE)]
    pub(super) filter: Vec<String>,
    /// List the cases without measuring them
    #[arg(long, conflicts_with_all = ["old", "format", "output", "main"], help_heading = SUITE)]
    pub(super) list: bool,
    /// Also run the cases tagged with this stage
    #[arg(long, value_name = "NAME", help_heading = SUITE)]
    pub(super) stage: Vec<String>,
    /// Also time the `tester` tests
    #[arg(long, help_heading = SUITE)]
    pub(super) tests: bool,
    /// Run part K of N, for parallel CI jobs
    #[arg(long, value_name = "K/N", help_heading = SUITE)]
    pub(super) shard: Option<Shard>,
    /// A smoke run of a few milliseconds a case; it cannot be a baseline
    #[arg(long, help_heading = SUITE)]
    pub(super) quick: bool,
    /// The budget for each case (default: 100, or 500 with --against)
    #[arg(long, value_name = "MS", value_parser = milliseconds, help_heading = SUITE)]
    pub(super) time: Option<f64>,
    /// The least number of samples for each case
    #[arg(long, value_name = "N", value_parser = value_parser!(u32).range(1..=MAX_SAMPLES), help_heading = SUITE)]
    pub(super) samples: Option<u32>,
    /// Fail a case, or the loading of a file, that takes longer than this (default: 600)
    #[arg(long, value_name = "SECONDS", value_parser = seconds, help_heading = SUITE)]
    pub(super) timeout: Option<Duration>,
    /// What random numbers start from (default: the baseline's, or 0)
    #[arg(long, value_name = "N", help_heading = SUITE)]
    pub(super) seed: Option<u64>,
    /// Afterwards, profile this program; its arguments come after --
    #[arg(long, value_name = "FILE", help_heading = SUITE)]
    pub(super) main: Option<PathBuf>,

    /// Measure interleaved with the same files at the merge base of REV and HEAD, or in another folder
    #[arg(long, value_name = "REV|DIR", help_heading = GATE)]
    pub(super) against: Option<String>,
    /// Compare with a run that --output saved as JSON (with --bench or --report)
    #[arg(long, value_name = "FILE", conflicts_with = "stats", help_heading = GATE)]
    pub(super) baseline: Option<PathBuf>,
    /// Run today's benchmarks on each commit of a range, and name the commits that change them
    #[arg(long, value_name = "A..B", conflicts_with_all = ["gate", "shard", "main"], help_heading = GATE)]
    pub(super) history: Option<String>,
    /// Exit with 1 if a case is worse by more than this
    #[arg(long, value_name = "PERCENT",  value_parser = fraction, help_heading = GATE)]
    pub(super) fail_above: Option<f64>,
    /// Exit with 1 if a case is removed or not compared
    #[arg(long, help_heading = GATE)]
    pub(super) fail_on_missing: bool,
    /// What to compare (default: time)
    #[arg(long,  value_parser = one_of::<Metric>(&["time", "cpu", "steps", "allocs", "alloc_bytes", "peak_bytes"]), help_heading = GATE)]
    pub(super) metric: Option<Metric>,

    /// Have the shell run each command
    #[arg(long, help_heading = PROGRAMS)]
    pub(super) shell: bool,
    /// Give each command this file as its standard input
    #[arg(long, value_name = "FILE", help_heading = PROGRAMS)]
    pub(super) input: Option<String>,
    /// Run this, untimed, before each call
    #[arg(long, value_name = "COMMAND", help_heading = PROGRAMS)]
    pub(super) prepare: Option<String>,
    /// Measure once for each value, filled in for {NAME}
    #[arg(long, value_name = "NAME=1,2,4", help_heading = PROGRAMS)]
    pub(super) over: Option<String>,

    /// The column that holds the timings: its header, or its number from 1
    #[arg(long, value_name = "NAME", help_heading = READING)]
    pub(super) column: Option<String>,
    /// Split a table into cases by this column, or by `none` (default: the names that repeat)
    #[arg(long, value_name = "COLUMN", help_heading = READING)]
    pub(super) by: Vec<String>,

    /// The report's format (default: the one that --output implies, or text)
    #[arg(long, requires = "command", conflicts_with = "profile", help_heading = REPORTS)]
    #[arg(value_parser = one_of::<Format>(&["text", "json", "md", "csv", "html", "bmf"]))]
    pub(super) format: Option<Format>,
    /// The unit of a report's times: ns, us, ms, s, min or h. With --stats, that of values that name none (default: ms)
    #[arg(long, requires = "command", conflicts_with = "profile", help_heading = REPORTS)]
    pub(super) unit: Option<Unit>,
    /// Write the report to FILE, or with - to standard output; a profile goes to a .html or .folded file
    #[arg(long, value_name = "FILE", requires = "command", help_heading = REPORTS)]
    pub(super) output: Option<PathBuf>,
}

impl Args {
    /// Whether one of the benchmarking commands was asked for.
    pub fn has_command(&self) -> bool {
        self.bench || self.commands || self.stats || self.report || self.profile
    }

    pub(super) fn plan(&self) -> Plan {
        Plan {
            time: self.time.map(|ms| Duration::from_secs_f64(ms / 1e3)),
            samples: self.samples.map(|count| count as usize),
            batch: None,
            gate: self.gate(),
        }
    }

    pub(super) fn gate(&self) -> Gate {
        Gate {
            metric: self.metric.unwrap_or_default(),
            fail_above: self.fail_above,
            fail_on_missing: self.fail_on_missing,
        }
    }

    /// Refuses a gate's flags, where there is nothing to compare with. `advice` says what to add.
    pub(super) fn refuse_gate(&self, advice: &str) -> Result<(), String> {
        match self.fail_above.is_some() || self.metric.is_some() || self.fail_on_missing {
            true => Err(format!(
                "--fail-above, --fail-on-missing and --metric need something to compare with: {advice}"
            )),
            false => Ok(()),
        }
    }
}

/// Lists the choices in help and completions.
fn one_of<T>(names: &'static [&'static str]) -> impl TypedValueParser<Value = T>
where
    T: std::str::FromStr<Err = String> + Clone + Send + Sync + 'static,
{
    PossibleValuesParser::new(names).try_map(|name| name.parse())
}

fn milliseconds(text: &str) -> Result<f64, String> {
    let time = text.parse().ok().filter(|&ms| ms > 0.0 && ms <= MAX_TIME);
    time.ok_or_else(|| format!("write a number of milliseconds above 0 and up to {MAX_TIME}"))
}

fn seconds(text: &str) -> Result<Duration, String> {
    runner::timeout(text.parse().unwrap_or(f64::NAN)).map_err(|wanted| format!("write {wanted}"))
}

fn fraction(text: &str) -> Result<f64, &'static str> {
    runner::percentage(text).ok_or("write a percentage with its sign, such as 5%")
}
