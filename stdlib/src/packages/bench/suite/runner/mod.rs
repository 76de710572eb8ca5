//! Walks a suite's files and their offers, and gathers the results into a run.

mod measuring;
mod old_cases;

use std::collections::{BTreeSet, HashMap, HashSet};
use std::path::Path;

use kiwi_harness::record::{Basis, CaseResult, Run, Status, add_growth};
use kiwi_lang::interrupt;

use super::discovery::{self, portable_name, repository_root};
use super::old_side::{OldSide, Trees};
use super::script::{Script, describe};
use super::{Context, Observer, OldSource, Settings};
use crate::packages::bench::case::Case;

/// The name of the row for a file that fails outside its cases.
const WHOLE_FILE: &str = "(file)";

pub(super) fn run(
    context: &Context,
    settings: &Settings,
    observer: &dyn Observer,
) -> Result<Run, String> {
    let locate = |path: &Path| {
        let found = dunce::canonicalize(context.process.resolve(path));
        found.map_err(|cause| format!("cannot open {}: {cause}", path.display()))
    };
    let mut context = context.clone();
    context.process.working_directory = locate(Path::new("."))?;
    let here = context.process.working_directory.as_path();
    let paths = settings
        .paths
        .iter()
        .map(|path| locate(path))
        .collect::<Result<Vec<_>, _>>()?;
    let root = paths
        .first()
        .and_then(|path| repository_root(path))
        .unwrap_or(here);
    let mut files = discovery::files(&paths, settings.tests)?;

    let trees = match settings.old.as_ref().map(|old| &old.source) {
        Some(OldSource::Tree(old)) => {
            let old = locate(old)?;
            // An old copy that lies inside the suite's folder is no part of the suite.
            files.retain(|file| {
                !file.starts_with(&old) || paths.iter().any(|path| path.starts_with(&old))
            });
            let folders = paths.iter().filter_map(|path| {
                if path.is_dir() {
                    Some(&**path)
                } else {
                    path.parent()
                }
            });
            Some(Trees::pair(
                &old,
                &[root, here].into_iter().chain(folders).collect::<Vec<_>>(),
                &files,
            ))
        }
        _ => None,
    };

    let mut run = Run::new(Vec::new());
    run.environment.quick = settings.quick;
    let mut runner = Runner {
        context: &context,
        settings,
        observer,
        root,
        trees,
        tally: Tally::default(),
    };
    for (index, file) in files
        .iter()
        .enumerate()
        .take_while(|_| !interrupt::is_requested())
    {
        observer.file_started(index, files.len());
        run.results.extend(runner.run_file(index, file));
    }
    run.comparison = settings.old.as_ref().map(|old| Basis {
        against: old.label.clone(),
        interleaved: runner.trees.is_some(),
        gate: settings.plan.gate,
        removed: if interrupt::is_requested() {
            Vec::new()
        } else {
            runner.removed(&paths, &files)
        },
    });
    if run.results.is_empty() && !interrupt::is_requested() {
        runner.explain_emptiness()?;
    }
    Ok(run)
}

struct Runner<'r> {
    context: &'r Context,
    settings: &'r Settings,
    observer: &'r dyn Observer,
    /// Files are named relative to this.
    root: &'r Path,
    trees: Option<Trees>,
    tally: Tally,
}

/// The ids of all the cases met, chosen or not, and the files that could not show all theirs.
#[derive(Default)]
struct Tally {
    new: HashSet<String>,
    old: BTreeSet<String>,
    broken_files: Vec<String>,
}

/// One file while it runs.
struct File {
    name: String,
    index: usize,
    script: Script,
    old: Option<OldSide>,
    /// The position of each registered name. The sizes of one `over` share it, and so a shard.
    families: HashMap<String, usize>,
    results: Vec<CaseResult>,
}

impl File {
    fn id_of(&self, case: &Case) -> String {
        format!("{}/{}", self.name, case.name)
    }
}

impl Runner<'_> {
    fn run_file(&mut self, index: usize, path: &Path) -> Vec<CaseResult> {
        let name = portable_name(path, self.root);
        let old = self.open_old(path, &name);
        let script = Script::start(
            self.context.clone(),
            path.into(),
            name.clone(),
            self.settings.tests,
        );
        let mut file = File {
            name,
            index,
            script,
            old,
            families: HashMap::new(),
            results: Vec::new(),
        };
        while let Some(offer) = file.script.offer.as_mut().map(std::mem::take) {
            let stages = [&offer.stages[..], &self.settings.selection.stages].concat();
            let answer = self.take_offer(&mut file, &offer.cases, &stages);
            file.script.answer(answer);
        }
        if let Some(old) = file.old.take() {
            self.finish_old(old, &file.name);
        }
        if let Some(failure) = file
            .script
            .failure
            .take()
            .filter(|_| !interrupt::is_requested())
        {
            self.tally.broken_files.push(format!("{}/", file.name));
            let cause = describe(&failure.error);
            if !failure.excused {
                let failed = CaseResult::unmeasured(WHOLE_FILE, Status::Failed, cause);
                file.results.push(CaseResult {
                    file: Some(file.name.clone()),
                    ..failed
                });
            } else if !self.settings.list {
                let name = &file.name;
                self.observer.warn(&format!(
                    "{name} stopped after `run_all` gave it fewer results than cases: {cause}"
                ));
            }
        }
        file.results
    }

    /// Measures the chosen cases that have not been measured, and gives the results of them all.
    fn take_offer(
        &mut self,
        file: &mut File,
        cases: &[Case],
        stages: &[String],
    ) -> Vec<CaseResult> {
        let chosen: Vec<&Case> = cases
            .iter()
            .filter(|case| self.choose(file, case))
            .collect();
        let is_open =
            |case: &&Case| match file.results.iter().find(|result| result.name == case.name) {
                // A later `run_all` may ask for the stage that an earlier one left out.
                Some(result) => {
                    result.status == Status::Skipped
                        && case.options.reason_to_skip(stages).is_none()
                }
                None => true,
            };
        let open: Vec<&Case> = chosen.iter().copied().filter(is_open).collect();
        if let Some(old) = file.old.as_mut().filter(|_| !open.is_empty()) {
            old.meet(
                &open
                    .iter()
                    .map(|case| case.name.as_str())
                    .collect::<Vec<_>>(),
            );
        }
        let at_once = if self.settings.separate_passes {
            open.len().max(1)
        } else {
            1
        };
        for group in open.chunks(at_once) {
            for result in self.measure_group(file, group, stages) {
                file.results.retain(|earlier| earlier.name != result.name);
                file.results.push(CaseResult {
                    file: Some(file.name.clone()),
                    ..result
                });
            }
        }
        add_growth(&mut file.results);
        let result_of = |case: &&Case| file.results.iter().find(|result| result.name == case.name);
        chosen
            .iter()
            .filter_map(result_of)
            .filter(|result| result.median.is_some())
            .cloned()
            .collect()
    }

    fn choose(&mut self, file: &mut File, case: &Case) -> bool {
        let id = file.id_of(case);
        let selection = &self.settings.selection;
        let matches = selection.matches(&id);
        self.tally.new.insert(id);
        if !matches {
            return false;
        }
        let next = file.families.len();
        let position = file.index + *file.families.entry(case.family.clone()).or_insert(next);
        selection.shard.is_none_or(|shard| shard.holds(position))
    }

    /// A run with no results is wrong usage, unless its cases all fell to other shards.
    fn explain_emptiness(&self) -> Result<(), String> {
        let selection = &self.settings.selection;
        if self.tally.new.is_empty() {
            return Err("no benchmarks found: they are the cases registered in *.bench.kiwi files, and functions marked @bench::mark; `kiwi -n first.bench.kiwi` writes an example".into());
        }
        if !self.tally.new.iter().any(|id| selection.matches(id)) {
            return Err(format!(
                "no case matches {}; --list shows them all",
                selection.describe_filters()
            ));
        }
        self.observer.warn("this shard has no cases");
        Ok(())
    }
}
