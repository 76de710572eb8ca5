//! The runner's view of what it compares with: saved results, old files, and what has been removed.

use std::path::{Path, PathBuf};

use kiwi_harness::record::{CaseResult, Status};
use kiwi_lang::interrupt;

use super::Runner;
use crate::packages::bench::suite::OldSource;
use crate::packages::bench::suite::discovery::{self, portable_name};
use crate::packages::bench::suite::old_side::OldSide;

impl Runner<'_> {
    fn saved_results(&self) -> impl Iterator<Item = &CaseResult> {
        let results = match self.settings.old.as_ref().map(|old| &old.source) {
            Some(OldSource::Saved(run)) => &run.results[..],
            _ => &[],
        };
        results.iter().filter(|result| result.status == Status::Ok)
    }

    /// A result that a script saved has no file, and matches by name alone.
    pub(super) fn saved_result(&self, file: &str, name: &str) -> Option<&CaseResult> {
        let is_same = |saved: &&CaseResult| {
            saved.name == name && saved.file.as_ref().is_none_or(|it| it == file)
        };
        self.saved_results().find(is_same)
    }

    pub(super) fn open_old(&self, path: &Path, name: &str) -> Option<OldSide> {
        OldSide::open(
            self.context,
            self.trees.as_ref()?,
            path,
            name,
            self.settings.tests,
        )
    }

    pub(super) fn finish_old(&mut self, old: OldSide, file: &str) {
        let (names, failure) = old.finish();
        self.tally
            .old
            .extend(names.iter().map(|name| format!("{file}/{name}")));
        if let Some(cause) = failure.filter(|_| !interrupt::is_requested()) {
            self.observer
                .warn(&format!("{file} fails on the old side: {cause}"));
        }
    }

    /// The cases that only the old side has, among those that this run would have covered.
    pub(super) fn removed(&mut self, paths: &[PathBuf], files: &[PathBuf]) -> Vec<String> {
        for file in self.files_only_in_old(paths, files) {
            let name = portable_name(&file, self.root);
            if let Some(old) = self.open_old(&file, &name) {
                self.finish_old(old, &name);
            }
        }
        let is_covered = |saved: &&CaseResult| {
            let file = saved.file.as_ref().map(|file| self.root.join(file));
            file.is_some_and(|file| paths.iter().any(|path| file.starts_with(path)))
        };
        let saved = self.saved_results().filter(is_covered).map(CaseResult::id);
        let is_gone = |id: &String| {
            let is_hidden = self
                .tally
                .broken_files
                .iter()
                .any(|file| id.starts_with(file));
            !self.tally.new.contains(id) && !is_hidden && self.settings.selection.matches(id)
        };
        self.tally
            .old
            .iter()
            .cloned()
            .chain(saved)
            .filter(is_gone)
            .collect()
    }

    fn files_only_in_old(&self, paths: &[PathBuf], files: &[PathBuf]) -> Vec<PathBuf> {
        let Some(trees) = &self.trees else {
            return Vec::new();
        };
        let folders: Vec<PathBuf> = paths
            .iter()
            .filter_map(|path| trees.to_old(path))
            .filter(|path| path.is_dir())
            .collect();
        let found = discovery::files(&folders, self.settings.tests).unwrap_or_default();
        let was_run = |file: &PathBuf| files.contains(file);
        found
            .iter()
            .filter_map(|file| trees.to_new(file))
            .filter(|file| !was_run(file))
            .collect()
    }
}
