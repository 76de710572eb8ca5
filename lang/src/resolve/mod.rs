//! Resolves every name to a local slot, a captured slot or a global, before anything runs.

mod analysis;
mod captures;
mod owners;

use foldhash::HashMap;

use crate::source::Span;
use crate::syntax::ast::{Binding, Block, Capture, Scope, Variable};
use analysis::{Analysis, ScopeId, ScopeKind};
use captures::{Key, Sharing, Writes};
use owners::{FILE, Owners};

/// The name under which a method holds its object.
const THIS: &str = "@";
/// The name under which a method captures the base of its struct.
const BASE: &str = "@base";

/// Fills in every [`Binding`] and [`Scope`] of a file, and gives the scope of its top level.
pub fn resolve(file: &mut Block) -> Scope {
    let mut analysis = Analysis::of(file);
    let owners = Owners::of(&mut analysis);
    let mut layouts = Layouts::new(&analysis, &owners);
    layouts.decide_sharing();
    let bindings: Vec<Binding> = (0..analysis.mentions.len())
        .map(|index| layouts.binding(index))
        .collect();
    let mut scopes = layouts.finish();
    let top_level = std::mem::take(&mut scopes[FILE]);

    for (mention, binding) in analysis.mentions.into_iter().zip(bindings) {
        *mention.binding = binding;
    }
    for (info, scope) in analysis.scopes.into_iter().zip(scopes) {
        if let ScopeKind::Function { layout } = info.kind {
            *layout = scope;
        }
    }
    top_level
}

struct Layouts<'s, 'a> {
    analysis: &'s Analysis<'a>,
    owners: &'s Owners,
    /// By scope; only those of functions are used.
    scopes: Vec<Scope>,
    /// For each closure that stands directly in a variable's frame and mentions it.
    sharing: HashMap<(ScopeId, Key), Sharing>,
    captured_slots: HashMap<(ScopeId, Key), u32>,
    /// The number, in its frame, of each variable that closures keep by the round.
    rounds: HashMap<Key, u32>,
}

impl<'s, 'a> Layouts<'s, 'a> {
    fn new(analysis: &'s Analysis<'a>, owners: &'s Owners) -> Self {
        let scopes = analysis
            .scopes
            .iter()
            .zip(&owners.names)
            .map(|(info, names)| Scope {
                shared: vec![false; names.bound.len()],
                names: names.bound.keys().cloned().collect(),
                is_method: info.is_method,
                is_generator: info.is_generator && info.parent.is_some(),
                has_jumping_operand: info.has_jumping_operand,
                package: info.package.clone(),
                ..Scope::default()
            });
        Layouts {
            analysis,
            owners,
            scopes: scopes.collect(),
            sharing: HashMap::default(),
            captured_slots: HashMap::default(),
            rounds: HashMap::default(),
        }
    }

    fn outer_frame(&self, frame: ScopeId) -> Option<ScopeId> {
        let parent = self.analysis.scopes[frame].parent?;
        Some(self.analysis.scopes[parent].frame)
    }

    /// The frame itself, then each one around it.
    fn frames(&self, frame: ScopeId) -> impl Iterator<Item = ScopeId> {
        std::iter::successors(Some(frame), |&frame| self.outer_frame(frame))
    }

    fn local_slot(&self, (owner, name): &Key) -> Option<u32> {
        let is_function = matches!(
            self.analysis.scopes[*owner].kind,
            ScopeKind::Function { .. }
        );
        let slot = self.owners.names[*owner].bound.get(name).copied();
        slot.filter(|_| is_function)
    }

    /// The variable of a mention, its frame, and the outermost closure between it and the variable.
    fn locate(&self, index: usize) -> (Key, ScopeId, Option<ScopeId>) {
        let mention = &self.analysis.mentions[index];
        let owner = self.owners.owners[index];
        let home = self.analysis.scopes[owner].frame;
        let frame = self.analysis.scopes[mention.scope].frame;
        let closure = self.frames(frame).take_while(|&frame| frame != home).last();
        ((owner, mention.name.clone()), frame, closure)
    }

    fn decide_sharing(&mut self) {
        let writes = Writes::of(self.analysis, self.owners);
        let mut owning_loops = HashMap::default();
        // Once one closure needs a variable in a cell, the others get that cell and not its value.
        // The second pass therefore settles none of them.
        let mentions = 0..self.analysis.mentions.len();
        for index in mentions.clone().chain(mentions) {
            let (variable, _, Some(closure)) = self.locate(index) else {
                continue;
            };
            let slot = self.local_slot(&variable);
            if slot.is_none() && self.analysis.scopes[closure].outer_loop.is_none() {
                continue;
            }
            let owning = owning_loops.entry(variable.clone());
            let owning = &*owning.or_insert_with(|| writes.owning_loops(&variable));
            let home = &mut self.scopes[self.analysis.scopes[variable.0].frame];
            let is_in_cell = slot.is_none_or(|slot| home.shared[slot as usize]);
            let sharing = writes.sharing(&variable, owning, closure, is_in_cell);
            self.sharing.insert((closure, variable.clone()), sharing);

            if let Some(slot) = slot.filter(|_| sharing != Sharing::Settled) {
                home.shared[slot as usize] = true;
            }
            if sharing == Sharing::Round && !self.rounds.contains_key(&variable) {
                for span in owning.iter().map(|&it| self.analysis.loops[it].span) {
                    home.owned_by_loop
                        .entry(span)
                        .or_default()
                        .push(home.round_variables);
                }
                self.rounds.insert(variable, home.round_variables);
                home.round_variables += 1;
            }
        }
    }

    fn binding(&mut self, index: usize) -> Binding {
        let (variable, frame, closure) = self.locate(index);
        let keeps_round = closure.is_some_and(|closure| self.keeps_round(closure, &variable));
        if keeps_round || self.local_slot(&variable).is_some() {
            return Binding::Local(self.slot(frame, &variable));
        }
        self.own_binding(&variable)
    }

    /// How the variable's own scope finds it.
    fn own_binding(&self, variable @ (owner, name): &Key) -> Binding {
        match (
            self.local_slot(variable),
            &self.analysis.scopes[*owner].package,
        ) {
            (Some(slot), _) => Binding::Local(slot),
            (None, Some(package)) => Binding::Member(format!("{package}::{name}").into()),
            (None, None) => Binding::Global,
        }
    }

    fn keeps_round(&self, closure: ScopeId, variable: &Key) -> bool {
        self.sharing.get(&(closure, variable.clone())) == Some(&Sharing::Round)
    }

    /// The slot of a variable in a frame, captured through each function on the way if need be.
    fn slot(&mut self, frame: ScopeId, variable: &Key) -> u32 {
        let local_slot = self.local_slot(variable);
        if let Some(slot) = local_slot.filter(|_| frame == variable.0) {
            return slot;
        }
        if let Some(&slot) = self.captured_slots.get(&(frame, variable.clone())) {
            return slot;
        }
        let outer = self.outer_frame(frame).unwrap_or(FILE);
        let (capture, is_shared) = if frame == variable.0 {
            (Capture::Base, false)
        } else if self.keeps_round(frame, variable) {
            let home = Variable {
                name: variable.1.clone(),
                span: Span::default(),
                binding: self.own_binding(variable),
            };
            (Capture::Round(self.rounds[variable], home), true)
        } else {
            let source = self.slot(outer, variable);
            (
                Capture::Slot(source),
                self.scopes[outer].shared[source as usize],
            )
        };
        let scope = &mut self.scopes[frame];
        let slot = scope.shared.len() as u32;
        scope.shared.push(is_shared);
        scope.captures.push(capture);
        self.captured_slots.insert((frame, variable.clone()), slot);
        slot
    }

    /// Gives `@` to every function inside a method, since any unset name may turn out to be a
    /// method.
    fn finish(mut self) -> Vec<Scope> {
        for (frame, info) in self.analysis.scopes.iter().enumerate() {
            let method = self
                .frames(frame)
                .find(|&frame| self.analysis.scopes[frame].is_method);
            let Some(method) = method.filter(|_| info.frame == frame) else {
                continue;
            };
            self.scopes[frame].this = Some(self.slot(frame, &(method, THIS.into())));
            if info.uses_super {
                self.scopes[frame].base = Some(self.slot(frame, &(method, BASE.into())));
            }
        }
        self.scopes
    }
}
