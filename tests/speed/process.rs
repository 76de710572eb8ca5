//! Times whole processes, side by side.

use std::ffi::OsStr;
use std::io::read_to_string;
use std::process::{Command, Stdio};
use std::time::Instant;

use wait4::Wait4;

pub const KIWI: &str = env!("CARGO_BIN_EXE_kiwi");

#[derive(Clone)]
pub struct Outcome {
    pub milliseconds: f64,
    pub peak_megabytes: f64,
    pub output: String,
}

pub fn command(program: &str, options: &[&str], file: impl AsRef<OsStr>) -> Command {
    let mut command = Command::new(program);
    command.args(options).arg(file);
    command
}

/// None if the program fails.
pub fn run(command: &mut Command) -> Option<Outcome> {
    let start = Instant::now();
    let spawned = command.stdout(Stdio::piped()).stderr(Stdio::null()).spawn();
    let mut child = spawned.unwrap_or_else(|cause| panic!("cannot start {command:?}: {cause}"));
    let output = child.stdout.take().map(read_to_string);
    let ended = child.wait4().ok()?;
    let output = output?.ok()?;
    ended.status.success().then(|| Outcome {
        milliseconds: start.elapsed().as_secs_f64() * 1e3,
        peak_megabytes: ended.rusage.maxrss as f64 / 1e6,
        output,
    })
}

/// Runs the commands in turn, so that a slow spell of the machine hits all, and keeps each one's
/// fastest run.
pub fn fastest<const N: usize>(rounds: usize, mut commands: [Command; N]) -> [Option<Outcome>; N] {
    let mut best = [const { None::<Outcome> }; N];
    for _ in 0..rounds {
        for (command, best) in commands.iter_mut().zip(&mut best) {
            let outcomes = best.take().into_iter().chain(run(command));
            *best = outcomes.min_by(|a, b| a.milliseconds.total_cmp(&b.milliseconds));
        }
    }
    best
}
