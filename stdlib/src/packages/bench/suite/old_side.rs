//! The old copy of a file under `--against`, kept in step with the new one.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use kiwi_harness::record::CaseResult;

use super::Context;
use super::script::{Script, describe};
use crate::packages::bench::case::Case;

/// Two folders that hold two versions of the same files.
pub(super) struct Trees {
    pub new: PathBuf,
    pub old: PathBuf,
}

impl Trees {
    /// Pairs `old` with the first of `candidates` under which it has one of `files`.
    pub fn pair(old: &Path, candidates: &[&Path], files: &[PathBuf]) -> Self {
        let pair_with = |new: &&Path| Self {
            new: new.into(),
            old: old.into(),
        };
        let fits = |trees: &Self| {
            files
                .iter()
                .filter_map(|file| trees.to_old(file))
                .any(|file| file.exists())
        };
        candidates
            .iter()
            .map(pair_with)
            .find(fits)
            .unwrap_or_else(|| pair_with(&candidates[0]))
    }

    pub fn to_old(&self, path: &Path) -> Option<PathBuf> {
        Some(self.old.join(path.strip_prefix(&self.new).ok()?))
    }

    pub fn to_new(&self, path: &Path) -> Option<PathBuf> {
        Some(self.new.join(path.strip_prefix(&self.old).ok()?))
    }
}

pub(super) struct OldSide {
    start: Box<dyn Fn() -> Script>,
    pub script: Script,
    /// Its results so far, which its own `run_all` gives back.
    pub results: HashMap<String, CaseResult>,
    /// The names of the cases that it has moved past.
    passed: Vec<String>,
}

impl OldSide {
    /// `None` if the old tree has no such file.
    pub fn open(
        context: &Context,
        trees: &Trees,
        file: &Path,
        name: &str,
        with_tests: bool,
    ) -> Option<Self> {
        let path = trees.to_old(file).filter(|path| path.is_file())?;
        let (mut context, name) = (context.clone(), name.to_owned());
        let process = &mut context.process;
        process.muted = true;
        if let Some(folder) = trees.to_old(&process.working_directory) {
            process.working_directory = folder;
        }
        let start = move || Script::start(context.clone(), path.clone(), name.clone(), with_tests);
        Some(Self {
            script: start(),
            start: Box::new(start),
            results: HashMap::new(),
            passed: Vec::new(),
        })
    }

    /// The case of this name in the offer at which the file is paused.
    pub fn case(&self, name: &str) -> Option<&Case> {
        self.script
            .offer
            .as_ref()?
            .cases
            .iter()
            .find(|case| case.name == name)
    }

    /// Runs the file on to an offer that has one of `names`. If the cases have been reordered so
    /// that it is already past them, it starts again.
    pub fn meet(&mut self, names: &[&str]) {
        self.advance_to(names);
        if self.script.offer.is_none()
            && names
                .iter()
                .any(|name| self.passed.iter().any(|it| it == name))
        {
            self.script = (self.start)();
            self.advance_to(names);
        }
    }

    fn advance_to(&mut self, names: &[&str]) {
        while !names.iter().any(|name| self.case(name).is_some())
            && let Some(offer) = &self.script.offer
        {
            let offered = || offer.cases.iter().map(|case| &case.name);
            self.passed.extend(offered().cloned());
            let results = offered()
                .filter_map(|name| self.results.get(name).cloned())
                .collect();
            self.script.answer(results);
        }
    }

    /// Runs the file to its end. Gives the names of all its cases, and why it failed if it did.
    pub fn finish(mut self) -> (Vec<String>, Option<String>) {
        self.advance_to(&[]);
        let failure = self
            .script
            .failure
            .take()
            .filter(|failure| !failure.excused);
        (self.passed, failure.map(|failure| describe(&failure.error)))
    }
}
