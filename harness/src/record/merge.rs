//! Shards of a run, and putting saved runs together without losing or doubling a case.

use std::collections::{BTreeMap, HashSet};
use std::fmt;

use serde::{Deserialize, Serialize};

use super::{CaseResult, Run, Status};

/// Part `number` of `count`, from 1.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Shard {
    pub number: usize,
    pub count: usize,
}

impl Shard {
    /// Positions are dealt out in turn, so shards differ little in size.
    pub fn holds(self, position: usize) -> bool {
        position % self.count == self.number - 1
    }
}

impl fmt::Display for Shard {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        write!(formatter, "{}/{}", self.number, self.count)
    }
}

impl std::str::FromStr for Shard {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let numbers = text
            .split_once('/')
            .and_then(|(k, n)| k.parse().ok().zip(n.parse().ok()));
        match numbers {
            Some((number, count)) if (1..=count).contains(&number) => Ok(Self { number, count }),
            _ => Err("write K/N with K from 1 to N, such as 2/4"),
        }
    }
}

/// Which shard a run is, and of what.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Part {
    #[serde(flatten)]
    pub shard: Shard,
    /// A checksum of the suite's files and of the choice of cases.
    pub suite: String,
}

impl Run {
    /// One run from several, each with what to call it. Shards must make up their whole suite.
    pub fn merge(runs: Vec<(String, Run)>) -> Result<Run, String> {
        check_shards(&runs)?;
        let mut runs = runs.into_iter();
        let (_, mut merged) = runs.next().ok_or("there is no run to show")?;
        for (name, run) in runs {
            merged
                .append(run)
                .map_err(|problem| format!("{name}: {problem}"))?;
        }
        merged.shard = None;
        merged.results.sort_by(|a, b| a.file.cmp(&b.file));
        Ok(merged)
    }

    fn append(&mut self, mut other: Self) -> Result<(), String> {
        if self.history.is_some() || other.history.is_some() {
            return Err("a history cannot be merged with another run: show it alone".into());
        }
        let known: HashSet<_> = self.results.iter().map(CaseResult::id).collect();
        let is_repeat = |result: &CaseResult| known.contains(&result.id());
        let mut measured = other
            .results
            .iter()
            .filter(|result| result.status == Status::Ok);
        if let Some(repeat) = measured.find(|result| is_repeat(result)) {
            return Err(format!("{} is in more than one of the runs", repeat.id()));
        }
        match (&mut self.comparison, other.comparison) {
            (Some(ours), Some(theirs)) if ours.gate == theirs.gate => {
                unite(&mut ours.removed, theirs.removed);
                unite(&mut ours.shared_files, theirs.shared_files);
            }
            (Some(_), Some(_)) => return Err("the runs used different metrics or limits".into()),
            (ours, theirs) => *ours = ours.take().or(theirs),
        }
        let (ours, theirs) = (&mut self.environment, other.environment);
        ours.quick |= theirs.quick;
        if ours
            .steps_version
            .zip(theirs.steps_version)
            .is_some_and(|(a, b)| a != b)
        {
            return Err("the runs counted steps by different definitions".into());
        }
        ours.steps_version = ours.steps_version.or(theirs.steps_version);
        self.partial |= other.partial;
        self.running = self.running.take().or(other.running);
        // A file that fails to load does so in every shard.
        other.results.retain(|result| !is_repeat(result));
        self.results.extend(other.results);
        Ok(())
    }

    /// What all the shards of one run have in common, each with what a difference in it means.
    fn origin(&self) -> [(String, &'static str); 5] {
        let old = self.comparison.as_ref().map(|basis| &basis.commit);
        let part = self.shard.as_ref();
        [
            (
                format!("{:?}", part.map(|part| part.shard.count)),
                "were cut into different numbers of shards",
            ),
            (
                format!("{:?}", self.environment.commit),
                "are shards of different revisions",
            ),
            (format!("{old:?}"), "were compared with different revisions"),
            (
                format!("{:?}", part.map(|part| &part.suite)),
                "are shards of different revisions of the suite, or chose different cases",
            ),
            (
                format!("{:?}", self.environment.seed),
                "have different seeds",
            ),
        ]
    }
}

fn unite(ours: &mut Vec<String>, theirs: Vec<String>) {
    ours.extend(theirs);
    ours.sort();
    ours.dedup();
}

fn check_shards(runs: &[(String, Run)]) -> Result<(), String> {
    const MOST_NAMED: usize = 10;
    let mut shards = runs
        .iter()
        .filter_map(|(name, run)| Some((name, run, run.shard.as_ref()?.shard)));
    let Some((first_name, first, shard)) = shards.next() else {
        return Ok(());
    };
    let count = shard.count;
    let mut given = BTreeMap::from([(shard.number, first_name)]);
    for (name, run, shard) in shards {
        let mut facts = first.origin().into_iter().zip(run.origin());
        if let Some(((_, problem), _)) = facts.find(|(ours, theirs)| ours != theirs) {
            return Err(format!("{first_name} and {name} {problem}"));
        }
        if let Some(earlier) = given.insert(shard.number, name) {
            return Err(format!(
                "shard {shard} is given twice: as {earlier} and as {name}"
            ));
        }
    }
    let missing = (1..=count).filter(|number| !given.contains_key(number));
    let missing: Vec<_> = missing
        .take(MOST_NAMED)
        .map(|number| Shard { number, count }.to_string())
        .collect();
    match &missing[..] {
        [] => Ok(()),
        [one] => Err(format!("shard {one} is missing: give --report every shard")),
        several => Err(format!(
            "shards {} are missing: give --report every shard",
            several.join(", ")
        )),
    }
}
