//! Runs today's benchmark files on each commit of a range, and finds the commits that change them.
//!
//! It walks from the newest commit back, so that an interrupted run has the most recent ones.

use std::collections::{BTreeMap, BTreeSet, HashSet};
use std::path::{Path, PathBuf};

use kiwi_harness::measure::{confirm_change, may_have_changed};
use kiwi_harness::record::{Commit, CommitChange, History, Run, Status, Timeline};

use super::file::File;
use super::{Halt, Supervisor};
use crate::discovery::{is_source, portable_name, repository_root};
use crate::old::links::Shared;
use crate::old::{Checkout, git};
use crate::protocol::{Side, Version, WHOLE_FILE};

/// One benchmark file over the commits.
#[derive(Default)]
struct Track {
    path: PathBuf,
    cases: Vec<Timeline>,
    /// The ids of its cases, chosen or not.
    ids: HashSet<String>,
    /// The paths that its last load named, relative to the repository.
    opened: BTreeSet<PathBuf>,
    /// Whether something failed in that load.
    has_gap: bool,
    /// Why the whole file failed, at the latest commit where it did.
    failure: Option<String>,
}

impl Track {
    fn is_affected_by(&self, path: &Path, comes_or_goes: bool) -> bool {
        let mut opened = self.opened.iter();
        // An include that finds nothing names no path, and a new file may hide one of its name.
        let may_be_included = comes_or_goes && is_source(path);
        (self.has_gap && may_be_included)
            || opened.any(|used| {
                path.starts_with(used)
                    || used.starts_with(path)
                    || (may_be_included && used.file_name() == path.file_name())
            })
    }
}

/// A commit's files on disk.
struct Stage {
    checkout: Checkout,
    ignored: Option<Vec<Shared>>,
}

struct Walk<'s> {
    supervisor: &'s Supervisor<'s>,
    commits: Vec<Commit>,
    /// For the commit that is being counted, and for a later one to time it against.
    stages: [Stage; 2],
    /// Each with the position of its commit.
    changes: Vec<(usize, CommitChange)>,
    /// The commits from this position on are done.
    reached: usize,
}

pub fn trace(supervisor: &Supervisor, range: &str, run: &mut Run) -> Result<(), Halt> {
    let suite = supervisor.suite;
    if repository_root(&suite.paths[0]).is_none() {
        return Err(Halt::Refused(
            "--history needs a git repository, and this is none".into(),
        ));
    }
    let commits = git::commits(range, &suite.root)?;
    let stage = || {
        Checkout::new(&suite.root, supervisor.temporary).map(|checkout| Stage {
            checkout,
            ignored: None,
        })
    };
    let mut walk = Walk {
        supervisor,
        reached: commits.len(),
        commits,
        stages: [stage()?, stage()?],
        changes: Vec::new(),
    };
    let track = |path: &PathBuf| Track {
        path: path.clone(),
        ..Track::default()
    };
    let mut tracks: Vec<_> = suite.files.iter().map(track).collect();
    let outcome = walk
        .go_back(&mut tracks)
        .and_then(|()| walk.check_coverage(&tracks));

    let mut cases: Vec<_> = tracks.into_iter().flat_map(|track| track.cases).collect();
    for case in &mut cases {
        case.steps.drain(..walk.reached);
    }
    walk.changes.sort_by_key(|(position, _)| *position);
    run.changes = Some(walk.changes.into_iter().map(|(_, change)| change).collect());
    run.history = Some(History {
        range: range.into(),
        commits: walk.commits.split_off(walk.reached),
        cases,
    });
    outcome
}

impl Walk<'_> {
    fn go_back(&mut self, tracks: &mut [Track]) -> Result<(), Halt> {
        let (supervisor, count) = (self.supervisor, self.commits.len());
        for position in (0..count).rev() {
            supervisor
                .observer
                .part_started("commit", count - 1 - position, count);
            let differences = match &self.commits[position..] {
                [this, next, ..] => Some(git::differences(
                    &supervisor.suite.root,
                    [&this.commit, &next.commit],
                )?),
                _ => None,
            };
            for track in tracks.iter_mut() {
                let is_affected = |all: &Vec<(PathBuf, bool)>| {
                    all.iter()
                        .any(|(path, comes_or_goes)| track.is_affected_by(path, *comes_or_goes))
                };
                if differences.as_ref().is_none_or(is_affected) {
                    self.count(track, position)?;
                    self.confirm(track, position)?;
                } else {
                    for case in &mut track.cases {
                        case.steps[position] = case.steps[position + 1];
                    }
                }
            }
            self.reached = position;
            if tracks
                .iter()
                .all(|track| track.cases.is_empty() && !track.has_gap)
            {
                break;
            }
        }
        Ok(())
    }

    /// A history with no figure at all is wrong usage.
    fn check_coverage(&self, tracks: &[Track]) -> Result<(), Halt> {
        for track in tracks.iter().filter(|track| track.cases.is_empty()) {
            if let Some(cause) = &track.failure {
                let name = portable_name(&track.path, &self.supervisor.suite.root);
                self.supervisor
                    .warn(&format!("{name} cannot run on these commits: {cause}"));
            }
        }
        let cases = || tracks.iter().flat_map(|track| &track.cases);
        if cases().any(|case| case.steps.iter().any(Option::is_some)) {
            return Ok(());
        }
        let errors = cases()
            .map(|case| &case.error)
            .chain(tracks.iter().map(|track| &track.failure));
        let cause = errors.flatten().next();
        if cause.is_none() {
            self.supervisor
                .explain_emptiness(&tracks.iter().flat_map(|track| track.ids.clone()).collect())?;
        }
        let cause = cause.map_or("all are skipped", String::as_str);
        Err(Halt::Refused(format!(
            "no case can run on any commit of the range: {cause}"
        )))
    }

    /// Today's file among the files of a commit.
    fn version(
        &mut self,
        path: &Path,
        side: Side,
        stage: usize,
        position: usize,
    ) -> Result<Version, Halt> {
        let (suite, stage) = (self.supervisor.suite, &mut self.stages[stage]);
        stage
            .checkout
            .switch_to(&self.commits[position].commit, self.supervisor.observer)?;
        if stage.ignored.is_none() {
            stage.ignored = Some(stage.checkout.share_ignored()?);
        }
        let tree = &stage.checkout.tree;
        let inside = |path: &Path| {
            path.strip_prefix(&suite.root)
                .map(|relative| tree.join(relative))
        };
        let place =
            inside(path).map_err(|_| format!("{} is outside the repository", path.display()))?;
        let here = inside(&suite.here).unwrap_or_else(|_| suite.here.clone());
        for folder in place.parent().into_iter().chain([&*here]) {
            // If a file is in its way, the case has a gap.
            std::fs::create_dir_all(folder).ok();
        }
        Ok(Version {
            side,
            path: place.into(),
            working_directory: here.into(),
            tree: tree.into(),
            ignored: stage.ignored.clone().unwrap_or_default(),
            ..Version::new(path, suite)
        })
    }

    /// Deletes what a file has written among a commit's files, lest it find that at the next commit.
    fn tidy(&self, file: &File) {
        let made = file.opened.iter().filter(|(_, existed)| !**existed);
        for path in made.filter_map(|(path, _)| dunce::canonicalize(path).ok()) {
            if self
                .stages
                .iter()
                .any(|stage| path.starts_with(&stage.checkout.tree))
            {
                std::fs::remove_file(path).ok();
            }
        }
    }

    fn count(&mut self, track: &mut Track, position: usize) -> Result<(), Halt> {
        let version = self.version(&track.path, Side::New, 0, position)?;
        let mut file = File::new(self.supervisor, 0, version, Vec::new());
        let latest =
            |case: &Timeline| Some((case.name.clone(), *case.steps.iter().flatten().next()?));
        file.count(track.cases.iter().filter_map(latest).collect())?;
        self.tidy(&file);

        let name = file.version.name.clone();
        track
            .ids
            .extend(file.names.keys().map(|case| format!("{name}/{case}")));
        let opened = file
            .opened
            .keys()
            .filter_map(|path| path.strip_prefix(&file.version.tree).ok());
        track.opened = opened.map(PathBuf::from).collect();
        let failure = file.failure.as_ref().map(|failure| failure.cause.clone());
        track.has_gap = failure.is_some();
        for result in file.take_results() {
            if result.status == Status::Skipped || result.name == WHOLE_FILE {
                continue;
            }
            let known = track.cases.iter().position(|case| case.name == result.name);
            let index = known.unwrap_or(track.cases.len());
            if known.is_none() {
                // A case that is met only now has been missing from the later commits.
                let is_late = position + 1 < self.commits.len();
                let error = track.failure.clone().filter(|_| is_late);
                track.cases.push(Timeline {
                    file: name.clone(),
                    name: result.name,
                    steps: vec![None; self.commits.len()],
                    error,
                });
            }
            let case = &mut track.cases[index];
            track.has_gap |= result.error.is_some();
            case.steps[position] = result.steps;
            case.error = case.error.take().or(result.error);
        }
        for case in track
            .cases
            .iter_mut()
            .filter(|case| case.steps[position].is_none())
        {
            let cause = failure
                .as_deref()
                .unwrap_or("the file has no such case there");
            case.error.get_or_insert_with(|| cause.into());
        }
        track.failure = track.failure.take().or(failure);
        Ok(())
    }

    /// Times each case whose steps differ from those of the next commit that it runs on.
    fn confirm(&mut self, track: &Track, position: usize) -> Result<(), Halt> {
        let mut by_commit = BTreeMap::<usize, BTreeMap<&str, [u64; 2]>>::new();
        for case in &track.cases {
            let mut later = case.steps.iter().enumerate().skip(position + 1);
            let next = later.find_map(|(at, steps)| Some((at, (*steps)?)));
            if let Some((before, (at, after))) = case.steps[position].zip(next)
                && may_have_changed([before, after])
            {
                by_commit
                    .entry(at)
                    .or_default()
                    .insert(&case.name, [before, after]);
            }
        }
        for (at, wanted) in by_commit {
            let old = self.version(&track.path, Side::Grafted, 0, position)?;
            let new = self.version(&track.path, Side::New, 1, at)?;
            let mut file = File::new(self.supervisor, 0, new, vec![old]);
            let names = track.cases.iter().map(|case| case.name.clone());
            file.measure_without(names.filter(|name| !wanted.contains_key(name.as_str())))?;
            self.tidy(&file);
            for timed in file.take_results() {
                let change = wanted.get(timed.name.as_str()).and_then(|&steps| {
                    confirm_change(steps, &timed, &self.commits[at], at - position - 1)
                });
                self.changes.extend(change.map(|change| (at, change)));
            }
        }
        Ok(())
    }
}
