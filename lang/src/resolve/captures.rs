//! Decides how each closure gets at an outer variable: by sharing it, or by taking its value.

use foldhash::HashMap;

use super::owners::Owners;
use super::survey::{Action, LoopId, ScopeId, Survey};
use crate::syntax::ast::Name;

/// A variable: its owner and its name.
pub type Key = (ScopeId, Name);

#[derive(Clone, Copy, PartialEq)]
pub enum Sharing {
    /// The closure keeps the value of its own round of a loop.
    Round,
    /// Nothing can change the variable once the closure exists, so its value serves.
    Settled,
    Shared,
}

pub struct Writes<'s, 'a> {
    survey: &'s Survey<'a>,
    /// The mentions that store to each variable, in order.
    by_variable: HashMap<Key, Vec<usize>>,
}

impl<'s, 'a> Writes<'s, 'a> {
    pub fn of(survey: &'s Survey<'a>, owners: &Owners) -> Self {
        let mut by_variable: HashMap<Key, Vec<usize>> = HashMap::default();
        for (index, mention) in survey.mentions.iter().enumerate() {
            if mention.action != Action::Read {
                let key = (owners.owners[index], mention.name.clone());
                by_variable.entry(key).or_default().push(index);
            }
        }
        Writes {
            survey,
            by_variable,
        }
    }

    /// For a closure written directly in the frame that the variable belongs to.
    pub fn sharing(&self, variable: &Key, closure: ScopeId) -> Sharing {
        let info = &self.survey.scopes[closure];
        let writes = self
            .by_variable
            .get(variable)
            .map_or(&[][..], Vec::as_slice);
        let frame = self.survey.scopes[variable.0].frame;
        let is_earlier_and_own = |&write: &usize| write < info.position && self.is_in(frame, write);

        let loops = std::iter::successors(info.outer_loop, |&inner| self.survey.loops[inner].outer);
        let mut is_rewritten = false;
        for around in loops {
            let range = &self.survey.loops[around].mentions;
            let start = writes.partition_point(|&write| write < range.start);
            let inside = &writes[start..writes.partition_point(|&write| write < range.end)];
            is_rewritten |= !inside.is_empty();
            if !info.is_method
                && inside.iter().all(is_earlier_and_own)
                && self.belongs_to_loop(around, frame, inside, writes)
            {
                return Sharing::Round;
            }
        }
        if !is_rewritten && writes.iter().rev().all(is_earlier_and_own) {
            return Sharing::Settled;
        }
        Sharing::Shared
    }

    fn is_in(&self, frame: ScopeId, mention: usize) -> bool {
        self.survey.scopes[self.survey.mentions[mention].scope].frame == frame
    }

    fn belongs_to_loop(
        &self,
        around: LoopId,
        frame: ScopeId,
        inside: &[usize],
        all: &[usize],
    ) -> bool {
        let mention = |write: &usize| &self.survey.mentions[*write];
        let is_its_variable = |write: &usize| {
            mention(write).action == Action::LoopVariable
                && mention(write).inner_loop == Some(around)
        };
        let binds = |write: &usize| mention(write).action != Action::Update;
        let binds_outside_loops = |write: &usize| {
            binds(write) && mention(write).inner_loop.is_none() && self.is_in(frame, *write)
        };
        inside.iter().any(is_its_variable)
            || (inside.iter().any(binds) && !all.iter().any(binds_outside_loops))
    }
}
