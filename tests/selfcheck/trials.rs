//! Runs `kiwi` in a scratch folder, and prints each figure beside its target.

use std::process::{Command, Output};
use std::time::Instant;

use kiwi_harness::record::{CaseResult, Run};
use serde::de::DeserializeOwned;
use tempfile::TempDir;

use crate::Load;

pub struct Trials {
    pub load: Load,
    pub verbose: bool,
    pub all_met: bool,
    folder: TempDir,
}

#[derive(Clone, Copy)]
pub enum Target {
    AtLeast(f64),
    AtMost(f64),
    /// A value, and how far from it the figure may be.
    Near(f64, f64),
    /// The figure is shown, but has no target under this load.
    None,
}

impl Trials {
    pub fn new(load: Load, verbose: bool) -> Self {
        Self {
            load,
            verbose,
            all_met: true,
            folder: TempDir::with_prefix("selfcheck").unwrap(),
        }
    }

    pub fn write(&self, name: &str, text: &str) {
        let path = self.folder.path().join(name);
        std::fs::create_dir_all(path.parent().unwrap()).unwrap();
        std::fs::write(path, text).unwrap();
    }

    /// Gives the output and the seconds taken. `arguments` are split at spaces.
    pub fn kiwi(&self, arguments: &str) -> (Output, f64) {
        let mut command = Command::new(env!("CARGO_BIN_EXE_kiwi"));
        command.args(arguments.split(' ')).current_dir(&self.folder);
        let started = Instant::now();
        (command.output().unwrap(), started.elapsed().as_secs_f64())
    }

    /// `arguments` are split at spaces.
    pub fn git(&self, folder: &str, arguments: &str) {
        let settings = "-c user.name=Test -c user.email=test@example.com -c commit.gpgsign=false";
        let mut command = Command::new("git");
        command.args(settings.split(' ').chain(arguments.split(' ')));
        assert!(
            command
                .current_dir(self.folder.path().join(folder))
                .status()
                .unwrap()
                .success()
        );
    }

    /// Runs `kiwi --bench`, and gives its run and the seconds taken.
    pub fn bench(&self, arguments: &str) -> (Run, f64) {
        let (output, seconds) = self.kiwi(&format!("--bench --format json {arguments}"));
        let run = Run::from_json(&String::from_utf8_lossy(&output.stdout))
            .unwrap_or_else(|_| panic!("{}", String::from_utf8_lossy(&output.stderr)));
        let failure = run.results.iter().find_map(|result| result.error.as_ref());
        assert_eq!(
            (output.status.code(), failure),
            (Some(i32::from(!run.passed())), None)
        );
        let changes: Vec<String> = run.results.iter().filter_map(describe_change).collect();
        if self.verbose && !changes.is_empty() {
            println!("    {seconds:.1} s: {}", changes.join(", "));
        }
        (run, seconds)
    }

    /// Runs a script whose last line of output is JSON.
    pub fn script<T: DeserializeOwned>(&self, text: &str) -> T {
        self.write("trial.kiwi", text);
        let (output, _) = self.kiwi("trial.kiwi");
        assert!(
            output.status.success(),
            "{}",
            String::from_utf8_lossy(&output.stderr)
        );
        let printed = String::from_utf8_lossy(&output.stdout);
        serde_json::from_str(printed.lines().last().unwrap()).unwrap()
    }

    pub fn when_idle(&self, target: Target) -> Target {
        if self.load == Load::Idle {
            target
        } else {
            Target::None
        }
    }

    /// Reports how many of `total` trials had some outcome. The target is in percent.
    pub fn count(&mut self, what: &str, found: usize, total: usize, target: Target) {
        let percent = 100.0 * found as f64 / total as f64;
        self.report(what, &format!("{found}/{total}"), percent, "%", target);
    }

    pub fn figure(&mut self, what: &str, value: f64, unit: &str, target: Target) {
        self.report(what, &format!("{value:.2}{unit}"), value, unit, target);
    }

    fn report(&mut self, what: &str, shown: &str, value: f64, unit: &str, target: Target) {
        let (wanted, met) = match target {
            Target::AtLeast(least) => (format!("at least {least}{unit}"), value >= least),
            Target::AtMost(most) => (format!("at most {most}{unit}"), value <= most),
            Target::Near(centre, by) => (
                format!("{centre} ± {by}{unit}"),
                (value - centre).abs() <= by,
            ),
            Target::None => (String::new(), true),
        };
        self.all_met &= met;
        let line = format!(
            "  {what:<58}{shown:>11}   {wanted:<18}{}",
            if met { "" } else { "MISSED" }
        );
        println!("{}", line.trim_end());
    }
}

fn describe_change(result: &CaseResult) -> Option<String> {
    let comparison = result.comparison.as_ref()?;
    let (percent, verdict) = ((comparison.ratio? - 1.0) * 100.0, comparison.verdict);
    let mark = if result.is_regression() { "!" } else { "" };
    Some(format!(
        "{percent:+.1} {verdict}{mark} ×{}",
        comparison.loads.unwrap_or(1)
    ))
}
