//! Walks a suite's files, and gathers their results into a run.

mod causes;
mod child;
mod file;
mod history;
mod programs;

use std::cell::RefCell;
use std::collections::{BTreeSet, HashSet};
use std::path::{Path, PathBuf};

use kiwi_harness::record::{Basis, CaseResult, Part, Run};
use kiwi_lang::host::Stream;
use kiwi_lang::interrupt;
use kiwi_lang::runtime::Process;
use kiwi_lang::runtime::STEPS_VERSION;
use kiwi_stdlib::packages::bench::runner::unknown_stage;
use tempfile::TempDir;

use crate::discovery::{Suite, portable_name};
use crate::old::{Baseline, OldTree, git};
use crate::protocol::{Side, Surroundings, Version};
use crate::{Method, Observer, Old, Settings};
use file::File;
pub use programs::run_programs;

/// Why a run ends early.
enum Halt {
    /// With what was running.
    Interrupted(String),
    Refused(String),
}

impl From<String> for Halt {
    /// Ctrl-C also reaches git, whose failure is then no refusal.
    fn from(message: String) -> Self {
        match interrupt::is_requested() {
            true => Self::Interrupted("git".into()),
            false => Self::Refused(message),
        }
    }
}

struct Supervisor<'s> {
    suite: &'s Suite,
    method: Method,
    surroundings: Surroundings,
    tree: Option<&'s OldTree>,
    baseline: Option<&'s Baseline>,
    output: Option<&'s Path>,
    temporary: &'s Path,
    observer: &'s dyn Observer,
    warnings: RefCell<HashSet<String>>,
    built: RefCell<HashSet<String>>,
}

/// The ids of the cases that have been met, chosen or not.
#[derive(Default)]
struct Tally {
    new: HashSet<String>,
    stages: BTreeSet<String>,
    /// The old cases that no new one goes with, so far as is known.
    unclaimed: BTreeSet<String>,
}

/// Runs a suite as a script in `process` would, or as much of it as comes before an interrupt. An
/// error is wrong usage. Under [`Method::list`], results have only their names.
pub fn run(settings: &Settings, process: &Process, observer: &dyn Observer) -> Result<Run, String> {
    let method = &settings.method;
    let mut suite = Suite::find(&process.working_directory, &settings.paths, method.tests)?;
    let (temporary, _folder) = temporary_folder()?;

    let mut run = Run::new(Vec::new());
    let here = &mut run.environment;
    (here.quick, here.seed, here.steps_version) = (method.quick, method.seed, Some(STEPS_VERSION));
    here.commit = git::head(&suite.paths[0]);
    let (tree, baseline) = match &settings.old {
        Some(Old::Code(target)) => (
            Some(OldTree::open(target, &mut suite, &temporary, observer)?),
            None,
        ),
        Some(Old::Saved(path)) => {
            let saved = (path.display().to_string(), Run::load(path)?);
            let exists = |file: &str| suite.root.join(file).exists();
            let (metric, warn) = (method.plan.gate.metric, |text: &str| observer.warn(text));
            (
                None,
                Some(Baseline::new(saved, here, metric, exists, &warn)?),
            )
        }
        Some(Old::History(_)) | None => (None, None),
    };
    let supervisor = Supervisor {
        suite: &suite,
        method: Method {
            seed: Some(*here.seed.get_or_insert_default()),
            ..method.clone()
        },
        surroundings: Surroundings {
            arguments: process.arguments.clone(),
            environment: process.environment.clone(),
            is_muted: process.muted || matches!(settings.old, Some(Old::History(_))),
            is_terminal: [Stream::Out, Stream::Err]
                .map(|stream| observer.host().is_terminal(stream)),
        },
        tree: tree.as_ref(),
        baseline: baseline.as_ref(),
        output: settings.output.as_deref(),
        temporary: &temporary,
        observer,
        warnings: RefCell::default(),
        built: RefCell::default(),
    };
    run.shard = method.selection.shard.map(|shard| Part {
        shard,
        suite: supervisor.checksum(),
    });
    run.comparison = supervisor.basis();
    let outcome = match &settings.old {
        Some(Old::History(range)) => history::trace(&supervisor, range, &mut run),
        _ => supervisor.fill(&mut run),
    };
    match outcome {
        Ok(()) => {}
        Err(Halt::Interrupted(running)) => (run.partial, run.running) = (true, Some(running)),
        Err(Halt::Refused(message)) => return Err(message),
    }
    Ok(run)
}

/// It is deleted when the second of the two is dropped.
fn temporary_folder() -> Result<(PathBuf, TempDir), String> {
    let folder = TempDir::with_prefix("kiwi-run-")
        .and_then(|folder| Ok((dunce::canonicalize(&folder)?, folder)));
    folder.map_err(|cause| format!("cannot make a temporary folder: {cause}"))
}

impl Supervisor<'_> {
    /// A file is loaded many times, and each warning is given once.
    fn warn(&self, message: &str) {
        if self.warnings.borrow_mut().insert(message.into()) {
            self.observer.warn(message);
        }
    }

    fn basis(&self) -> Option<Basis> {
        let gate = self.method.plan.gate;
        let of_tree =
            |tree: &OldTree| Basis::new(tree.label.clone(), tree.commit.clone(), true, gate);
        self.tree
            .map(of_tree)
            .or(self.baseline.map(|saved| saved.basis(gate)))
    }

    /// Refuses to go on if the report would replace one of `inputs`.
    fn guard_output<'p>(&self, mut inputs: impl Iterator<Item = &'p PathBuf>) -> Result<(), Halt> {
        let Some(output) = self.output.filter(|output| output.is_file()) else {
            return Ok(());
        };
        match inputs.find(|path| path.canonicalize().is_ok_and(|path| path == output)) {
            Some(input) => Err(Halt::Refused(format!(
                "--output would overwrite {}, which the suite uses",
                portable_name(input, &self.suite.root)
            ))),
            None => Ok(()),
        }
    }

    /// Shards that agree on this deal the same cases out among themselves.
    fn checksum(&self) -> String {
        let selection = &self.method.selection;
        let mut checksum = crc32fast::Hasher::new();
        checksum.update(
            format!(
                "{:?}",
                (&selection.filters, &selection.stages, self.method.tests)
            )
            .as_bytes(),
        );
        for file in &self.suite.files {
            checksum.update(portable_name(file, &self.suite.root).as_bytes());
            let text = std::fs::read_to_string(file).unwrap_or_default();
            text.lines()
                .for_each(|line| checksum.update(line.as_bytes()));
        }
        format!("{:08x}", checksum.finalize())
    }

    fn fill(&self, run: &mut Run) -> Result<(), Halt> {
        let (suite, mut tally) = (self.suite, Tally::default());
        let is_covered = |saved: &&CaseResult| {
            let file = saved.file.as_ref().map(|file| suite.root.join(file));
            file.is_some_and(|file| suite.paths.iter().any(|path| file.starts_with(path)))
        };
        let saved = self.baseline.into_iter().flat_map(Baseline::measured);
        tally
            .unclaimed
            .extend(saved.filter(is_covered).map(CaseResult::id));
        for (index, path) in suite.files.iter().enumerate() {
            self.observer.part_started("file", index, suite.files.len());
            let version = Version::new(path, suite);
            let old = self.tree.map(|tree| tree.versions_of(path, suite));
            let mut file = File::new(self, index, version, old.unwrap_or_default());
            let outcome = file.measure();
            run.results.extend(file.take_results());
            if let Some((tree, basis)) = self.tree.zip(run.comparison.as_mut()) {
                let shared = file.inputs().filter_map(|path| tree.ignored_name(path));
                basis.shared_files.extend(shared);
                basis.shared_files.sort();
                basis.shared_files.dedup();
            }
            outcome?;
            self.account_for(file, &mut tally)?;
        }
        for old in self.tree.iter().flat_map(|tree| tree.deleted(suite)) {
            let names = self.list(old.clone())?;
            tally
                .unclaimed
                .extend(names.iter().map(|name| format!("{}/{name}", old.name)));
        }
        if let Some(basis) = &mut run.comparison {
            basis.removed = tally
                .unclaimed
                .iter()
                .filter(|id| self.method.selection.matches(id))
                .cloned()
                .collect();
        }
        if let Some(message) = unknown_stage(&self.method.selection.stages, &tally.stages) {
            self.observer.warn(&message);
        }
        match run.results.is_empty() {
            true => self.explain_emptiness(&tally.new).map_err(Halt::Refused),
            false => Ok(()),
        }
    }

    /// The names of the cases in an old file.
    fn list(&self, old: Version) -> Result<BTreeSet<String>, Halt> {
        let mut file = File::new(self, 0, old, Vec::new());
        file.measure()?;
        Ok(file.old_names.unwrap_or_default())
    }

    /// Notes which cases a file has, and which it has lost.
    fn account_for(&self, file: File, tally: &mut Tally) -> Result<(), Halt> {
        let name = &file.version.name;
        tally.stages.extend(file.stages);
        tally
            .new
            .extend(file.names.keys().map(|case| format!("{name}/{case}")));
        for saved in file
            .names
            .keys()
            .filter_map(|case| self.baseline?.find(name, case))
        {
            tally.unclaimed.remove(&saved.id());
        }
        // A file that stopped early has not shown all its cases.
        if let Some(failure) = &file.failure {
            tally
                .unclaimed
                .retain(|id| !id.starts_with(&format!("{name}/")));
            if failure.is_excused && !self.method.list {
                self.observer.warn(&format!(
                    "{name} stopped after `run_all` gave it fewer results than cases: {}",
                    failure.cause
                ));
            }
        } else if let Some(old) = file
            .old
            .iter()
            .find(|old| old.side == Side::Old && old.fatal.is_none())
        {
            let names = file.old_names.map_or_else(|| self.list(old.clone()), Ok)?;
            let lost = names.iter().filter(|case| !file.names.contains_key(*case));
            tally
                .unclaimed
                .extend(lost.map(|case| format!("{}/{case}", old.name)));
        }
        Ok(())
    }

    /// A run with no results is wrong usage, unless its cases all fell to other shards.
    fn explain_emptiness(&self, ids: &HashSet<String>) -> Result<(), String> {
        let selection = &self.method.selection;
        if ids.is_empty() {
            return Err("no benchmarks found: they are the cases registered in *.bench.kiwi files, and functions marked @bench::mark; `kiwi -n first.bench.kiwi` writes an example".into());
        }
        if !ids.iter().any(|id| selection.matches(id)) {
            return Err(format!(
                "no case matches `{}`; --list shows them all",
                selection.filters.join("` or `")
            ));
        }
        self.observer.warn("this shard has no cases");
        Ok(())
    }
}
