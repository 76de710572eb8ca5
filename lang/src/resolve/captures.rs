//! Decides how each closure gets at an outer variable.

use foldhash::{HashMap, HashSet};

use super::analysis::{Analysis, LoopId, Role, ScopeId};
use super::owners::Owners;
use crate::syntax::ast::Name;

/// A variable: its owner and its name.
pub type Key = (ScopeId, Name);

#[derive(Clone, Copy, PartialEq)]
pub enum Sharing {
    /// A loop around the closure owns the variable, so the closure keeps that of its own round.
    Round,
    /// Nothing can change the variable once the closure exists, so its value serves.
    Settled,
    Shared,
}

pub struct Writes<'s, 'a> {
    analysis: &'s Analysis<'a>,
    /// The mentions that store to each variable, in order.
    by_variable: HashMap<Key, Vec<usize>>,
    changed_by_closures: HashSet<Key>,
}

impl<'s, 'a> Writes<'s, 'a> {
    pub fn of(analysis: &'s Analysis<'a>, owners: &Owners) -> Self {
        let mut by_variable: HashMap<Key, Vec<usize>> = HashMap::default();
        let mut changed_by_closures = HashSet::default();
        for (index, mention) in analysis.mentions.iter().enumerate() {
            if mention.role != Role::Read {
                let key = (owners.owners[index], mention.name.clone());
                if analysis.scopes[mention.scope].frame != analysis.scopes[key.0].frame {
                    changed_by_closures.insert(key.clone());
                }
                by_variable.entry(key).or_default().push(index);
            }
        }
        Writes {
            analysis,
            by_variable,
            changed_by_closures,
        }
    }

    fn of_variable(&self, variable: &Key) -> &[usize] {
        self.by_variable.get(variable).map_or(&[], Vec::as_slice)
    }

    /// The loop itself, then each one around it.
    fn outward(&self, inner: Option<LoopId>) -> impl Iterator<Item = LoopId> {
        std::iter::successors(inner, |&inner| self.analysis.loops[inner].outer)
    }

    /// The loops that start a new variable of this name in each round.
    pub fn owning_loops(&self, variable: &Key) -> HashSet<LoopId> {
        let mentions = self
            .of_variable(variable)
            .iter()
            .map(|&write| &self.analysis.mentions[write]);
        let bindings = mentions.filter(|it| it.scope == variable.0 && it.role != Role::Update);
        let binders: Option<HashSet<LoopId>> = (bindings.clone())
            .map(|it| it.inner_loop.filter(|_| it.role != Role::Constant))
            .collect();
        let binders = binders.unwrap_or_default();
        let is_outermost = |&inner: &LoopId| {
            !self
                .outward(Some(inner))
                .skip(1)
                .any(|it| binders.contains(&it))
        };
        let loop_variables = bindings.filter(|it| it.role == Role::LoopVariable);
        let by_name = loop_variables.filter_map(|it| it.inner_loop);
        by_name
            .chain(binders.iter().copied().filter(is_outermost))
            .collect()
    }

    /// For a closure written directly in the frame that the variable belongs to. A variable that is in
    /// a cell already, as every global is, is never settled.
    pub fn sharing(
        &self,
        variable: &Key,
        owning: &HashSet<LoopId>,
        closure: ScopeId,
        is_in_cell: bool,
    ) -> Sharing {
        let (analysis, writes) = (self.analysis, self.of_variable(variable));
        let closure = &analysis.scopes[closure];
        let mut is_settled = !is_in_cell && !self.changed_by_closures.contains(variable);
        let ends_before =
            |writes: &[usize]| writes.last().is_none_or(|&last| last < closure.position);

        for around in self.outward(closure.outer_loop) {
            let range = &analysis.loops[around].mentions;
            let start = writes.partition_point(|&write| write < range.start);
            let inside = &writes[start..writes.partition_point(|&write| write < range.end)];
            if owning.contains(&around) {
                return if is_settled && ends_before(inside) {
                    Sharing::Settled
                } else {
                    Sharing::Round
                };
            }
            is_settled &= inside.is_empty();
        }
        if is_settled && ends_before(writes) {
            Sharing::Settled
        } else {
            Sharing::Shared
        }
    }
}
