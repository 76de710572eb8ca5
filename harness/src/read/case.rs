//! What every reader gives: cases by name, with times in milliseconds.

use indexmap::IndexMap;

use super::Outcome;
use crate::record::Digest;

#[derive(Debug, Default)]
pub struct Cases {
    /// In the order in which they first appear. No two have one name.
    pub list: Vec<Case>,
    /// They are ways to do one job, like hyperfine's commands, rather than a suite.
    pub are_rivals: bool,
    /// What was assumed in reading them.
    pub notes: Vec<String>,
}

#[derive(Debug, PartialEq)]
pub struct Case {
    /// Empty if the text has one case and does not name it.
    pub name: String,
    pub measured: Measured,
}

#[derive(Debug, PartialEq)]
pub enum Measured {
    /// Never empty.
    Timings(Vec<f64>),
    Summary(Digest),
    Failed(String),
    Skipped(String),
}

impl Cases {
    pub(super) fn suite(cases: impl IntoIterator<Item = (String, Measured)>) -> Self {
        let mut times_seen = IndexMap::<String, usize>::new();
        let with_own_name = |(mut name, measured): (String, Measured)| {
            while let Some(count) = times_seen.get_mut(&name) {
                *count += 1;
                name = format!("{name} #{count}");
            }
            times_seen.insert(name.clone(), 1);
            Case { name, measured }
        };
        Self {
            list: cases.into_iter().map(with_own_name).collect(),
            ..Self::default()
        }
    }

    pub(super) fn rivals(cases: impl IntoIterator<Item = (String, Measured)>) -> Self {
        Self {
            are_rivals: true,
            ..Self::suite(cases)
        }
    }

    pub(super) fn checked(self) -> Outcome<Self> {
        if self.list.is_empty() {
            return Err("there are no timings".into());
        }
        let is_unusable = |case: &&Case| match &case.measured {
            Measured::Timings(list) => list.is_empty() || list.iter().any(|ms| !ms.is_finite()),
            Measured::Summary(digest) => !digest.is_usable(),
            Measured::Failed(_) | Measured::Skipped(_) => false,
        };
        match self.list.iter().find(is_unusable) {
            Some(case) if case.name.is_empty() => Err("there are no usable times".into()),
            Some(case) => Err(format!("`{}` has no usable times", case.name)),
            None => Ok(self),
        }
    }
}

/// Gathers timings that come one at a time, each with its case's name.
#[derive(Default)]
pub(super) struct Gathered(pub IndexMap<String, Measured>);

impl Gathered {
    pub fn push(&mut self, name: &str, ms: f64) {
        match self.0.get_mut(name) {
            Some(Measured::Timings(timings)) => timings.push(ms),
            // One failed run spoils its case.
            Some(Measured::Failed(_)) => {}
            _ => self.set(name, Measured::Timings(vec![ms])),
        }
    }

    pub fn set(&mut self, name: &str, measured: Measured) {
        self.0.insert(name.into(), measured);
    }
}
