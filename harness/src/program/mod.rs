//! Other programs as a workload: starts one, waits for it, and tells what that cost.

mod complaints;
mod system;

use std::collections::BTreeMap;
use std::fs::File;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::time::Instant;

use serde::{Deserialize, Serialize};
use wait4::Wait4;

use complaints::Complaints;
pub use system::with_huge_pages;

/// What to run. Each list of words is a program and its arguments, and is not empty.
#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Recipe {
    pub words: Vec<String>,
    /// Runs untimed before each call.
    pub prepare: Option<Vec<String>>,
    /// A file for standard input, which is otherwise empty.
    pub input: Option<String>,
}

/// `text` with each `{NAME}` replaced by its value. What a value holds is not looked into.
pub fn fill_in(text: &str, values: &[(String, String)]) -> String {
    let mut pieces = text.split('{');
    let mut filled = pieces.next().unwrap_or_default().to_owned();
    for piece in pieces {
        let fill = |(name, value): &(String, String)| {
            Some(value.clone() + piece.strip_prefix(name.as_str())?.strip_prefix('}')?)
        };
        filled += &values
            .iter()
            .find_map(fill)
            .unwrap_or_else(|| format!("{{{piece}"));
    }
    filled
}

impl Recipe {
    pub fn filled_in(&self, values: &[(String, String)]) -> Self {
        let fill = |words: &Vec<String>| words.iter().map(|word| fill_in(word, values)).collect();
        Self {
            words: fill(&self.words),
            prepare: self.prepare.as_ref().map(fill),
            input: self.input.as_ref().map(|input| fill_in(input, values)),
        }
    }
}

/// What one run of a program cost. Times are in nanoseconds.
#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
pub struct Cost {
    pub wall: f64,
    pub user: f64,
    pub system: f64,
    /// The part of the wall time in which it, or its launcher, is known to have waited for a processor.
    pub queued: f64,
    pub peak_bytes: u64,
    /// One thread did the work, and waited for nothing but a processor.
    pub only_computed: bool,
}

/// Where programs run.
pub struct Launcher {
    pub folder: PathBuf,
    /// Added to this process's own.
    pub environment: BTreeMap<String, String>,
    /// Asked when a signal has come: whether to end the program, and not wait on.
    is_interrupted: fn() -> bool,
    complaints: Complaints,
}

impl Launcher {
    pub fn new(is_interrupted: fn() -> bool) -> Result<Self, String> {
        Ok(Self {
            folder: ".".into(),
            environment: BTreeMap::new(),
            is_interrupted,
            complaints: Complaints::new()
                .map_err(|cause| format!("cannot listen to a program: {cause}"))?,
        })
    }

    pub fn call(&self, recipe: &Recipe) -> Result<Cost, String> {
        if let Some(words) = &recipe.prepare {
            self.run(words, None)
                .map_err(|problem| format!("preparing it failed: {problem}"))?;
        }
        self.run(&recipe.words, recipe.input.as_deref())
    }

    /// Runs a program with its output discarded. Any status but 0 is an error.
    pub fn run(&self, words: &[String], input: Option<&str>) -> Result<Cost, String> {
        let (name, arguments) = words.split_first().ok_or("the command is empty")?;
        let open = |input| {
            let file = File::open(self.folder.join(input));
            file.map(Stdio::from)
                .map_err(|cause| format!("cannot read {input}: {cause}"))
        };
        let cannot_start = |cause| format!("cannot start `{name}`: {cause}");
        // Systems differ on which folder a program's relative path starts from.
        let is_path = Path::new(name).components().count() > 1;
        let mut command = Command::new(if is_path {
            self.folder.join(name)
        } else {
            name.into()
        });
        command
            .args(arguments)
            .current_dir(&self.folder)
            .envs(&self.environment)
            .stdin(input.map_or(Ok(Stdio::null()), open)?)
            .stdout(Stdio::null())
            .stderr(self.complaints.start().map_err(cannot_start)?);

        let own_schedule = system::Schedule::own();
        let started = Instant::now();
        let mut child = with_huge_pages(|| command.spawn()).map_err(cannot_start)?;
        system::await_end(&mut child, self.is_interrupted);
        let wall = started.elapsed().as_nanos() as f64;
        let schedules = system::Schedule::own()
            .zip(own_schedule)
            .zip(system::Schedule::of(&child));
        let ended = child
            .wait4()
            .map_err(|cause| format!("cannot wait for `{name}`: {cause}"))?;
        if !ended.status.success() {
            return Err(format!(
                "`{name}` ended with {}{}",
                ended.status,
                self.complaints.ending()
            ));
        }

        let [user, system] =
            [ended.rusage.utime, ended.rusage.stime].map(|time| time.as_nanos() as f64);
        let only_computed = schedules.is_some_and(|((now, then), child)| {
            child.only_computed(wall, user + system, now.busy() - then.busy())
        });
        let queued = schedules.map_or(0.0, |((now, then), child)| {
            child.waiting() + now.waiting() - then.waiting()
        });
        Ok(Cost {
            wall,
            user,
            system,
            queued,
            peak_bytes: ended.rusage.maxrss,
            only_computed,
        })
    }
}
