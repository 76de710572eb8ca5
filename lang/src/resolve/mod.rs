//! Resolves every name to a local slot, a captured slot or a global, before anything runs.

mod captures;
mod owners;
mod survey;

use foldhash::HashMap;

use crate::syntax::ast::{Binding, Block, Capture, Name, Scope};
use captures::{Key, Sharing, Writes};
use owners::{FILE, Owners};
use survey::{ScopeId, ScopeKind, Survey};

/// The name under which a method holds its object.
const THIS: &str = "@";
/// The name under which a method captures the base of its struct.
const BASE: &str = "@base";

/// Fills in every [`Binding`] and [`Scope`] of a file.
pub fn resolve(file: &mut Block) {
    let mut survey = Survey::of(file);
    let owners = Owners::of(&mut survey);
    let mut layouts = Layouts::new(&survey, &owners);
    layouts.decide_sharing();
    let bindings: Vec<Binding> = (0..survey.mentions.len())
        .map(|index| layouts.binding(index))
        .collect();
    let scopes = layouts.finish();

    for (mention, binding) in survey.mentions.into_iter().zip(bindings) {
        *mention.binding = binding;
    }
    for (info, scope) in survey.scopes.into_iter().zip(scopes) {
        if let ScopeKind::Function { layout } = info.kind {
            *layout = Scope {
                is_generator: layout.is_generator,
                ..scope
            };
        }
    }
}

struct Layouts<'s, 'a> {
    survey: &'s Survey<'a>,
    owners: &'s Owners,
    /// By scope; only those of functions are used.
    scopes: Vec<Scope>,
    /// For each closure that stands directly in a variable's frame and mentions it.
    sharing: HashMap<(ScopeId, Key), Sharing>,
    captured_slots: HashMap<(ScopeId, Key), u32>,
}

impl<'s, 'a> Layouts<'s, 'a> {
    fn new(survey: &'s Survey<'a>, owners: &'s Owners) -> Self {
        let scopes = survey
            .scopes
            .iter()
            .zip(&owners.names)
            .map(|(info, names)| Scope {
                shared: vec![false; names.bound.len()],
                names: names.bound.keys().cloned().collect(),
                is_method: info.is_method,
                package: info.package.clone(),
                ..Scope::default()
            });
        Layouts {
            survey,
            owners,
            scopes: scopes.collect(),
            sharing: HashMap::default(),
            captured_slots: HashMap::default(),
        }
    }

    fn outer_frame(&self, frame: ScopeId) -> Option<ScopeId> {
        let parent = self.survey.scopes[frame].parent?;
        Some(self.survey.scopes[parent].frame)
    }

    /// The frame itself, then each one around it.
    fn frames(&self, frame: ScopeId) -> impl Iterator<Item = ScopeId> {
        std::iter::successors(Some(frame), |&frame| self.outer_frame(frame))
    }

    fn local_slot(&self, (owner, name): &Key) -> Option<u32> {
        let is_function = matches!(self.survey.scopes[*owner].kind, ScopeKind::Function { .. });
        let slot = self.owners.names[*owner].bound.get(name).copied();
        slot.filter(|_| is_function)
    }

    /// The variable of a mention, its frame, and the outermost closure between it and the variable.
    fn locate(&self, index: usize) -> (Key, ScopeId, Option<ScopeId>) {
        let mention = &self.survey.mentions[index];
        let owner = self.owners.owners[index];
        let home = self.survey.scopes[owner].frame;
        let frame = self.survey.scopes[mention.scope].frame;
        let closure = self.frames(frame).take_while(|&frame| frame != home).last();
        ((owner, mention.name.clone()), frame, closure)
    }

    fn decide_sharing(&mut self) {
        let writes = Writes::of(self.survey, self.owners);
        for index in 0..self.survey.mentions.len() {
            let (variable, _, Some(closure)) = self.locate(index) else {
                continue;
            };
            let slot = self.local_slot(&variable);
            if slot.is_none() && self.survey.scopes[closure].outer_loop.is_none() {
                continue;
            }
            let entry = self.sharing.entry((closure, variable.clone()));
            let sharing = *entry.or_insert_with(|| writes.sharing(&variable, closure));
            if let (Some(slot), Sharing::Shared) = (slot, sharing) {
                self.scopes[variable.0].shared[slot as usize] = true;
            }
        }
    }

    fn binding(&mut self, index: usize) -> Binding {
        let (variable, frame, closure) = self.locate(index);
        let keeps_round = closure.is_some_and(|closure| self.keeps_round(closure, &variable));
        if keeps_round || self.local_slot(&variable).is_some() {
            Binding::Local(self.slot(frame, &variable))
        } else if variable.0 == FILE {
            Binding::Global
        } else {
            Binding::Member(self.full_name(&variable))
        }
    }

    fn keeps_round(&self, closure: ScopeId, variable: &Key) -> bool {
        self.sharing.get(&(closure, variable.clone())) == Some(&Sharing::Round)
    }

    fn full_name(&self, (owner, name): &Key) -> Name {
        match &self.survey.scopes[*owner].package {
            Some(package) => format!("{package}::{name}").into(),
            None => name.clone(),
        }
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
        let keeps_round = self.keeps_round(frame, variable);
        let (capture, is_shared) = if frame == variable.0 {
            (Capture::Base, false)
        } else if keeps_round && local_slot.is_none() {
            (Capture::Global(self.full_name(variable)), false)
        } else {
            let source = self.slot(outer, variable);
            match self.scopes[outer].shared[source as usize] {
                true if keeps_round => (Capture::Snapshot(source), false),
                is_shared => (Capture::Slot(source), is_shared),
            }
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
        for (frame, info) in self.survey.scopes.iter().enumerate() {
            let method = self
                .frames(frame)
                .find(|&frame| self.survey.scopes[frame].is_method);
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
