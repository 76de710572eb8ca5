//! A temporary folder to run `kiwi` in, and assertions on what a run left.

use std::path::PathBuf;
use std::process::{Command, Stdio};

use kiwi_harness::record::{CaseResult, Run};
use tempfile::TempDir;

pub struct Project(TempDir);

impl Project {
    pub fn with(files: &[(&str, &str)]) -> Self {
        let project = Self(TempDir::with_prefix("project").unwrap());
        files
            .iter()
            .for_each(|(name, text)| project.write(name, text));
        project
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    pub fn write(&self, name: &str, text: &str) {
        std::fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        std::fs::write(self.path(name), text).unwrap();
    }

    pub fn read(&self, name: &str) -> String {
        std::fs::read_to_string(self.path(name)).unwrap()
    }

    /// `arguments` are split at spaces.
    pub fn command(&self, arguments: &str) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_kiwi"));
        command
            .args(arguments.split(' '))
            .current_dir(self.path(""))
            .stdin(Stdio::null());
        command
    }

    pub fn kiwi(&self, arguments: &str) -> Ran {
        Ran::of(&mut self.command(arguments))
    }
}

pub fn run_script(text: &str) -> Ran {
    Project::with(&[("script.kiwi", text)]).kiwi("script.kiwi")
}

#[derive(Debug)]
pub struct Ran {
    pub status: Option<i32>,
    pub out: String,
    pub err: String,
}

impl Ran {
    pub fn of(command: &mut Command) -> Self {
        command.output().unwrap().into()
    }

    #[track_caller]
    pub fn exits(self, status: i32) -> Self {
        assert_eq!(self.status, Some(status), "{}{}", self.out, self.err);
        self
    }

    #[track_caller]
    pub fn prints(self, text: &str) -> Self {
        assert!(
            self.out.contains(text),
            "no {text:?} in:\n{}{}",
            self.out,
            self.err
        );
        self
    }

    #[track_caller]
    pub fn warns(self, text: &str) -> Self {
        assert!(self.err.contains(text), "no {text:?} in:\n{}", self.err);
        self
    }

    /// The run that it printed as JSON.
    #[track_caller]
    pub fn run(&self) -> Run {
        Run::from_json(&self.out).unwrap_or_else(|problem| panic!("{problem}: {self:?}"))
    }

    /// Each result's name with its verdict, or else its status.
    #[track_caller]
    pub fn outcomes(&self) -> Vec<String> {
        let outcome = |result: &CaseResult| match &result.comparison {
            Some(comparison) => format!("{} {}", result.name, comparison.verdict),
            None => format!("{} {}", result.name, result.status),
        };
        self.run().results.iter().map(outcome).collect()
    }
}

impl From<std::process::Output> for Ran {
    fn from(output: std::process::Output) -> Self {
        let [out, err] =
            [output.stdout, output.stderr].map(|bytes| String::from_utf8(bytes).unwrap());
        Self {
            status: output.status.code(),
            out,
            err,
        }
    }
}

/// Runs `command` until it writes `ready` to standard error, then presses Ctrl-C.
#[cfg(unix)]
pub fn interrupt_when_ready(command: Command) -> Ran {
    when_ready(command, |id| send(libc::SIGINT, id))
}

#[cfg(unix)]
pub fn send(signal: i32, process: u32) {
    let command = format!("kill -{signal} {process}");
    assert!(
        Command::new("sh")
            .args(["-c", &command])
            .status()
            .unwrap()
            .success()
    );
}

/// Runs `command` until it writes `ready` to standard error, then calls `act` with its process id.
#[cfg(unix)]
pub fn when_ready(mut command: Command, act: impl FnOnce(u32)) -> Ran {
    use std::io::{BufRead, BufReader, Read};

    let mut child = command
        .stdout(Stdio::piped())
        .stderr(Stdio::piped())
        .spawn()
        .unwrap();
    let mut stderr = BufReader::new(child.stderr.take().unwrap());
    assert!(stderr.by_ref().lines().any(|line| line.unwrap() == "ready"));
    act(child.id());
    let err = std::io::read_to_string(stderr).unwrap();
    Ran {
        err,
        ..child.wait_with_output().unwrap().into()
    }
}

/// A function that says `ready` and never returns.
#[cfg(unix)]
pub const ENDLESS: &str = "fn endless()\n eprintln \"ready\"\n while true do end\n end\n";

/// A case that allocates, and so works, in proportion to `rounds`.
pub fn case(name: &str, rounds: &str) -> String {
    format!("bench::register(\"{name}\", with do repeat {rounds} as i do [i, i] end end)\n")
}

pub fn git(project: &Project, arguments: &str) -> String {
    let mut command = Command::new("git");
    command.args([
        "-c",
        "user.name=Test",
        "-c",
        "user.email=test@example.com",
        "-c",
        "commit.gpgsign=false",
    ]);
    Ran::of(
        command
            .args(arguments.split(' '))
            .current_dir(project.path("")),
    )
    .exits(0)
    .out
}

pub fn committed(files: &[(&str, &str)]) -> Project {
    let project = Project::with(files);
    git(&project, "init -q -b main");
    commit(&project);
    project
}

pub fn commit(project: &Project) {
    git(project, "add -A");
    git(project, "commit -q --allow-empty -m change");
}

pub fn ratios(ran: &Ran) -> Vec<Option<f64>> {
    ran.run()
        .results
        .into_iter()
        .map(|result| result.comparison?.ratio)
        .collect()
}

/// A gate that needs no clock. The old side comes next.
pub const BY_ALLOCS: &str =
    "--bench --time 1 --metric allocs --fail-above 2% --format json --against";

/// A library whose `work` allocates in proportion to `rounds`.
pub fn library(rounds: u32) -> String {
    format!("fn work() repeat {rounds} as i do [i, i] end end\n")
}

/// A suite with one case, which calls that library.
pub fn caller(name: &str, library: &str) -> String {
    format!("include \"{library}\"\nbench::register(\"{name}\", with do work() end)\n")
}
