//! Gets a result for every chosen case of one file, in as many loads as that takes.

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};
use std::path::PathBuf;

use kiwi_harness::measure::{Evidence, Plan};
use kiwi_harness::record::{CaseResult, Comparison, Status, Verdict, add_growth};
use kiwi_lang::host::Stream;

use super::child::{self, End};
use super::{Halt, Supervisor, causes};
use crate::protocol::{Activity, Event, Failure, Job, Order, Side, Task, Version, WHOLE_FILE};

/// A case that is being compared with an old side.
struct Open {
    old: Side,
    evidence: Evidence,
    plan: Plan,
    notes: Vec<String>,
}

pub struct File<'s> {
    supervisor: &'s Supervisor<'s>,
    index: usize,
    pub version: Version,
    pub old: Vec<Version>,
    /// The names of all its cases, chosen or not, each with its position.
    pub names: HashMap<String, usize>,
    /// Those of its old version, once that has been loaded.
    pub old_names: Option<BTreeSet<String>>,
    pub stages: BTreeSet<String>,
    calls_run_all: bool,
    /// The new side's and the old side's. Until a case is `done` or `open`, its result is only a first one.
    results: [HashMap<String, CaseResult>; 2],
    done: HashSet<String>,
    open: HashMap<String, Open>,
    /// Those that are slower than the baseline by their time, once.
    suspects: HashSet<String>,
    pub failure: Option<Failure>,
    /// The paths that its scripts have named, each with whether it existed at first.
    pub opened: BTreeMap<PathBuf, bool>,
}

impl<'s> File<'s> {
    pub fn new(
        supervisor: &'s Supervisor<'s>,
        index: usize,
        version: Version,
        old: Vec<Version>,
    ) -> Self {
        Self {
            supervisor,
            index,
            version,
            old,
            names: HashMap::new(),
            old_names: None,
            stages: BTreeSet::new(),
            calls_run_all: false,
            results: Default::default(),
            done: HashSet::new(),
            open: HashMap::new(),
            suspects: HashSet::new(),
            failure: None,
            opened: BTreeMap::new(),
        }
    }

    pub fn measure(&mut self) -> Result<(), Halt> {
        self.survey(None)?;
        for round in 1.. {
            if self.open.is_empty() {
                break;
            }
            for old in self.old.clone() {
                // The order of loading biases a ratio, so it alternates.
                self.reload(old, round % 2 == 1)?;
            }
        }
        self.repeat_suspects()
    }

    /// Measures all its cases but these.
    pub fn measure_without(&mut self, names: impl Iterator<Item = String>) -> Result<(), Halt> {
        self.done.extend(names);
        self.measure()
    }

    /// Only counts steps. Those of a neighbouring commit are `known`.
    pub fn count(&mut self, known: HashMap<String, u64>) -> Result<(), Halt> {
        self.survey(Some(known))
    }

    /// The files and folders that its scripts have found.
    pub fn inputs(&self) -> impl Iterator<Item = &PathBuf> {
        let found = self.opened.iter().filter(|(_, existed)| **existed);
        found.map(|(path, _)| path)
    }

    /// The results in the order of the cases.
    pub fn take_results(&mut self) -> Vec<CaseResult> {
        let mut results: Vec<_> = std::mem::take(&mut self.results[0]).into_values().collect();
        results.sort_by_key(|result| self.names.get(&result.name).copied());
        if let Some(failure) = self.failure.as_ref().filter(|failure| !failure.is_excused) {
            results.push(CaseResult::unmeasured(
                WHOLE_FILE,
                Status::Failed,
                failure.cause.clone(),
            ));
        }
        for result in &mut results {
            result.file = Some(self.version.name.clone());
        }
        add_growth(&mut results);
        results
    }

    /// The first load. Whatever ends a worker is left out of the next one.
    fn survey(&mut self, known_steps: Option<HashMap<String, u64>>) -> Result<(), Halt> {
        let mut alone = HashMap::new();
        loop {
            let done = self.done.iter().chain(self.open.keys()).cloned().collect();
            let load = self.load(Task::Survey {
                done,
                old: self.old.clone(),
                alone: alone.clone(),
                known_steps: known_steps.clone(),
            })?;
            self.failure = load.failures.get(&self.version.side).cloned();
            let Some((Activity { side, case }, cause)) = load.death else {
                return Ok(());
            };
            match (case, self.old.iter_mut().find(|old| old.side == side)) {
                (Some(name), Some(_)) => drop(alone.insert(name, side.failed(&cause))),
                (Some(name), None) => self.fail(&name, cause),
                (None, Some(old)) => old.fatal = Some(cause),
                (None, None) => {
                    self.failure = Some(Failure {
                        cause,
                        is_excused: false,
                    });
                    return Ok(());
                }
            }
        }
    }

    /// Gives the cases that are open against `old` another load.
    fn reload(&mut self, old: Version, is_old_first: bool) -> Result<(), Halt> {
        let open = self.open.iter().filter(|(_, open)| open.old == old.side);
        let cases: HashMap<_, _> = open
            .map(|(name, open)| (name.clone(), open.evidence.sequel()))
            .collect();
        if cases.is_empty() {
            return Ok(());
        }
        let wanted: Vec<_> = cases.keys().cloned().collect();
        let load = self.load(Task::Reload {
            cases,
            old,
            is_old_first,
        })?;
        let cause = match load.death {
            Some((
                Activity {
                    side,
                    case: Some(name),
                },
                cause,
            )) => {
                match side {
                    Side::New => self.fail(&name, cause),
                    _ => self.conclude(&name, &cause),
                }
                return Ok(());
            }
            Some((_, cause)) => cause,
            None => load
                .failures
                .into_values()
                .next()
                .map_or("it is gone".into(), |failure| failure.cause),
        };
        for name in wanted.iter().filter(|name| !load.gathered.contains(name)) {
            self.conclude(name, &cause);
        }
        Ok(())
    }

    /// Only a rise in time that shows again in a fresh load fails against a baseline.
    fn repeat_suspects(&mut self) -> Result<(), Halt> {
        if !self.suspects.is_empty() {
            let suspects = std::mem::take(&mut self.suspects);
            if let Some((
                Activity {
                    case: Some(name), ..
                },
                cause,
            )) = self.load(Task::Repeat(suspects))?.death
            {
                self.fail(&name, cause);
            }
        }
        Ok(())
    }

    fn fail(&mut self, name: &str, cause: String) {
        self.settle(CaseResult::unmeasured(name, Status::Failed, cause));
    }

    fn settle(&mut self, result: CaseResult) {
        self.open.remove(&result.name);
        if result.status != Status::Skipped {
            self.done.insert(result.name.clone());
        }
        self.results[0].insert(result.name.clone(), result);
    }

    /// Judges a case on the loads that it has had, as a further one has failed.
    fn conclude(&mut self, name: &str, cause: &str) {
        if let Some(open) = self.open.get_mut(name) {
            open.notes.push(format!("a further load failed: {cause}"));
            self.judge(name, true);
        }
    }

    fn judge(&mut self, name: &str, is_last: bool) {
        let Some(open) = self.open.get(name) else {
            return;
        };
        let mut judged = open.evidence.judge(&open.plan, is_last);
        if let Some(comparison) = &mut judged.new.comparison {
            comparison.notes.extend(open.notes.iter().cloned());
        }
        let old = self.old.iter().find(|old| old.side == open.old);
        if let Some((counts, old)) = open.evidence.steps().zip(old).filter(|_| judged.is_final) {
            causes::add(&mut judged.new, counts, [old, &self.version]);
        }
        self.results[1].insert(name.into(), judged.old);
        match judged.is_final {
            true => self.settle(judged.new),
            false => drop(self.results[0].insert(name.into(), judged.new)),
        }
    }

    fn load(&mut self, task: Task) -> Result<Load, Halt> {
        let supervisor = self.supervisor;
        let mut job = Job {
            method: supervisor.method.clone(),
            file: self.version.clone(),
            index: self.index,
            task,
            results: if self.calls_run_all {
                self.results.clone()
            } else {
                Default::default()
            },
            surroundings: supervisor.surroundings.clone(),
            built: supervisor.built.borrow().clone(),
        };
        // An old file is run on its own only for the names of its cases.
        job.method.list |= self.version.side != Side::New;
        let mut load = Load::default();
        let outcome = child::supervise(&Order::Load(job.into()), supervisor.temporary, |event| {
            self.hear(event, &mut load)
        });
        let (end, loading) = outcome
            .map_err(|cause| Halt::Refused(format!("cannot run a worker process: {cause}")))?;
        supervisor.guard_output(self.inputs())?;
        for name in &load.gathered {
            if let Some(open) = self.open.get_mut(name) {
                open.evidence.charge(loading / load.gathered.len() as u32);
            }
            self.judge(name, false);
        }
        match end {
            End::Finished => {}
            End::Died(activity, cause) => load.death = Some((activity, cause)),
            End::Interrupted(activity) => return Err(Halt::Interrupted(self.id_of(&activity))),
        }
        Ok(load)
    }

    fn id_of(&self, activity: &Activity) -> String {
        let file = &self.version.name;
        activity
            .case
            .as_ref()
            .map_or_else(|| file.clone(), |case| format!("{file}/{case}"))
    }

    fn hear(&mut self, event: Event, load: &mut Load) {
        let observer = self.supervisor.observer;
        match event {
            Event::Printed { text, is_error } => {
                // Output that cannot be shown is no reason to stop measuring.
                observer
                    .host()
                    .write(if is_error { Stream::Err } else { Stream::Out }, &text)
                    .ok();
            }
            Event::Warned(message) => self.supervisor.warn(&message),
            Event::Built(name) => _ = self.supervisor.built.borrow_mut().insert(name),
            Event::Opened(path, exists) => _ = self.opened.entry(path.into()).or_insert(exists),
            Event::Started(activity, _) => observer.case_started(&self.id_of(&activity)),
            Event::Offered {
                side,
                names,
                stages,
                by_run_all,
            } => {
                self.stages.extend(stages);
                self.note_offer(side, names, by_run_all);
            }
            Event::Measured { result, is_final } => self.note_result(*result, is_final),
            Event::Gathered {
                name,
                old,
                evidence,
                plan,
                mut notes,
            } => {
                match self.open.get_mut(&name) {
                    Some(open) => open.evidence.add(evidence),
                    None => {
                        notes.extend(self.origin(old));
                        self.open.insert(
                            name.clone(),
                            Open {
                                old,
                                evidence,
                                plan,
                                notes,
                            },
                        );
                    }
                }
                load.gathered.push(name);
            }
            Event::Spoilt { name, cause } => self.conclude(&name, &cause),
            Event::Stopped(side, failure) => drop(load.failures.insert(side, failure)),
            Event::Finished => {}
        }
    }

    /// Where a case's old self was found, unless that is the obvious place.
    fn origin(&self, side: Side) -> Option<String> {
        let old = self.old.iter().find(|old| old.side == side)?;
        match side {
            Side::Grafted => Some("a new case, run on the old code too".into()),
            _ => (old.name != self.version.name).then(|| format!("renamed from {}", old.name)),
        }
    }

    fn note_offer(&mut self, side: Side, names: Vec<String>, by_run_all: bool) {
        self.calls_run_all |= by_run_all;
        match side {
            Side::New => {
                for name in names {
                    let next = self.names.len();
                    self.names.entry(name).or_insert(next);
                }
            }
            Side::Old => self.old_names.get_or_insert_default().extend(names),
            Side::Grafted => {}
        }
    }

    fn note_result(&mut self, mut result: CaseResult, is_final: bool) {
        if result.median.is_some() {
            if let Some(baseline) = self.supervisor.baseline {
                let gate = &self.supervisor.method.plan.gate;
                let verdict = baseline.judge(&self.version.name, &result, gate);
                result.comparison = Some(verdict.comparison);
                if verdict.needs_repeat && is_final {
                    self.suspects.insert(result.name.clone());
                }
            } else if self.supervisor.tree.is_some() {
                result
                    .comparison
                    .get_or_insert(Comparison::bare(Verdict::Added));
            }
        }
        match is_final {
            true => self.settle(result),
            false => drop(self.results[0].insert(result.name.clone(), result)),
        }
    }
}

/// What came of one worker, besides its results.
#[derive(Default)]
struct Load {
    /// The cases that it measured beside an old side.
    gathered: Vec<String>,
    failures: BTreeMap<Side, Failure>,
    death: Option<(Activity, String)>,
}
