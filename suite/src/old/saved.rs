//! A saved run as the old side.

use std::collections::{BTreeSet, HashMap, HashSet};

use kiwi_harness::measure::{SavedVerdict, compare_saved};
use kiwi_harness::record::{
    Basis, CaseResult, Comparison, Environment, Gate, Metric, Run, Status, Verdict,
};

use crate::protocol::{Side, WHOLE_FILE};

pub struct Baseline {
    label: String,
    commit: Option<String>,
    is_same_machine: bool,
    by_name: HashMap<String, Vec<CaseResult>>,
    /// The files that it has results of, and those among them that no longer exist.
    files: HashSet<String>,
    gone: HashSet<String>,
}

impl Baseline {
    /// `here` describes the run that is to be compared with it. Its seed is set, if it has none.
    /// `exists` tells whether that run has a file.
    pub fn new(
        (label, mut run): (String, Run),
        here: &mut Environment,
        metric: Metric,
        exists: impl Fn(&str) -> bool,
        warn: &dyn Fn(&str),
    ) -> Result<Self, String> {
        let saved = &run.environment;
        if run.history.is_some() {
            return Err(format!(
                "{label} is a history, and has no results to compare with"
            ));
        }
        if saved.quick {
            return Err(format!(
                "{label} comes from a --quick run, which is too rough for a baseline: measure it again without --quick"
            ));
        }
        if run.partial {
            return Err(format!(
                "{label} is a partial run, which was interrupted: measure it again to its end"
            ));
        }
        if metric == Metric::PeakBytes
            && run.results.iter().all(|result| result.peak_bytes.is_none())
        {
            return Err(format!(
                "{label} has no {metric} to compare with: measure it again"
            ));
        }
        let difference = here.difference(saved);
        if let Some(difference) = &difference {
            warn(&format!(
                "the baseline comes from another machine or build: {difference}"
            ));
        }
        here.seed = here.seed.or(saved.seed);
        let has_other_seed = saved.seed.is_some_and(|seed| here.seed != Some(seed));
        if has_other_seed || saved.steps_version != here.steps_version {
            let reason = match saved.steps_version {
                None => "has no steps",
                Some(_) if has_other_seed => "was made with another seed",
                Some(_) if here.steps_version.is_none() => "has steps, which the new run lacks",
                Some(_) => "counts steps by another definition",
            };
            warn(&format!("the baseline {reason}, so time decides alone"));
            run.results
                .iter_mut()
                .for_each(|result| result.steps = None);
        }

        let files: HashSet<String> = run
            .results
            .iter()
            .filter_map(|result| result.file.clone())
            .collect();
        let mut by_name = HashMap::<_, Vec<_>>::new();
        for result in run
            .results
            .into_iter()
            .filter(|result| result.status != Status::Skipped)
        {
            by_name.entry(result.name.clone()).or_default().push(result);
        }
        Ok(Self {
            label,
            commit: run.environment.commit,
            is_same_machine: difference.is_none(),
            gone: files.iter().filter(|file| !exists(file)).cloned().collect(),
            files,
            by_name,
        })
    }

    /// A result that a script saved has no file, and matches by name alone. A file that the baseline
    /// lacks may be a renamed one: its case matches if just one file that has gone had that name.
    pub fn find(&self, file: &str, name: &str) -> Option<&CaseResult> {
        let namesakes = || self.by_name.get(name).into_iter().flatten();
        let renamed = || {
            let mut orphans = namesakes()
                .filter(|saved| saved.file.as_ref().is_some_and(|it| self.gone.contains(it)));
            let same_name = |saved: &&CaseResult| {
                saved.file.as_ref().and_then(|it| it.rsplit('/').next()) == file.rsplit('/').next()
            };
            orphans
                .clone()
                .find(same_name)
                .or_else(|| orphans.next().filter(|_| orphans.next().is_none()))
        };
        let own = namesakes().find(|saved| saved.file.as_ref().is_none_or(|it| it == file));
        own.or_else(|| renamed().filter(|_| !self.files.contains(file)))
    }

    pub fn judge(&self, file: &str, result: &CaseResult, gate: &Gate) -> SavedVerdict {
        let saved = self
            .find(file, &result.name)
            .or_else(|| self.find(file, WHOLE_FILE));
        let comparison = match saved {
            None => Comparison::bare(Verdict::Added),
            Some(saved) if saved.status == Status::Failed => {
                Side::Old.failed(saved.error.as_deref().unwrap_or_default())
            }
            Some(saved) => {
                let gate = Gate {
                    fail_above: result.fail_above.or(gate.fail_above),
                    ..*gate
                };
                let mut verdict = compare_saved(saved, result, &gate, self.is_same_machine);
                let former = saved.file.as_ref().filter(|former| *former != file);
                verdict
                    .comparison
                    .notes
                    .extend(former.map(|former| format!("renamed from {former}")));
                return verdict;
            }
        };
        SavedVerdict {
            comparison,
            needs_repeat: false,
        }
    }

    pub fn basis(&self, gate: Gate) -> Basis {
        Basis::new(self.label.clone(), self.commit.clone(), false, gate)
    }

    /// The cases that it has figures for.
    pub fn measured(&self) -> impl Iterator<Item = &CaseResult> {
        let results = self.by_name.values().flatten();
        results.filter(|saved| saved.status == Status::Ok)
    }
}

/// Judges a saved run against an older one, which comes with what to call it.
pub fn compare_runs(
    old: (String, Run),
    mut run: Run,
    gate: Gate,
    warn: &dyn Fn(&str),
) -> Result<Run, String> {
    if run.history.is_some() {
        return Err("the new run is a history, and has no results to compare".into());
    }
    let mut measured = run
        .results
        .iter()
        .filter(|it| it.status == Status::Ok)
        .peekable();
    if measured.peek().is_some()
        && gate.metric != Metric::Steps
        && measured.all(|it| gate.metric.of(it).is_none())
    {
        return Err(format!(
            "the new run has no {} to compare: measure it again",
            gate.metric
        ));
    }
    let files: HashSet<_> = run
        .results
        .iter()
        .filter_map(|it| it.file.clone())
        .collect();
    let exists = |file: &str| files.contains(file);
    let baseline = Baseline::new(old, &mut run.environment.clone(), gate.metric, exists, warn)?;

    let mut removed: BTreeSet<_> = baseline.measured().map(CaseResult::id).collect();
    for result in &mut run.results {
        let file = result.file.clone().unwrap_or_default();
        if let Some(saved) = baseline.find(&file, &result.name) {
            removed.remove(&saved.id());
        } else if result.name == WHOLE_FILE {
            removed.retain(|id| !id.starts_with(&format!("{file}/")));
        }
        let is_measured = result.status == Status::Ok;
        result.comparison = is_measured.then(|| baseline.judge(&file, result, &gate).comparison);
    }
    run.comparison = Some(Basis {
        removed: removed.into_iter().collect(),
        ..baseline.basis(gate)
    });
    Ok(run)
}
