//! Builds a function's tree from its resolved form.
//!
//! A block is built from its end, because each statement's node is given the one that follows it.

mod assignments;
mod calls;
mod conditions;
mod constructors;
mod declarations;
mod effects;
mod expressions;
mod functions;
mod inlining;
mod instruments;
mod loops;
mod operands;
mod operators;
mod sinks;
mod statements;

use std::ops::Range;
use std::rc::Rc;

use foldhash::HashMap;

use crate::diagnostic::TraceLine;
use crate::error::{Error, Kind};
use crate::nodes::control::{Action, Effect, Inline, Then};
use crate::nodes::core::{Adaptive, Arena, Code, Layout, Link, Node, Slot};
use crate::runtime::{Flow, Interp};
use crate::source::{Source, Span};
use crate::syntax::ast::{Expr, Function, Name, Scope};
use crate::value::Prototype;

/// What becomes of a statement's value, and what runs after it.
#[derive(Clone, Copy)]
enum End<'t> {
    Then(Link<'t>),
    Return,
    Store(Slot<'t>, Link<'t>),
}

struct Builder<'a, 't> {
    interp: &'a mut Interp,
    prototype: &'a Prototype,
    scope: &'a Scope,
    arena: Arena<'t>,
    source: &'t Rc<Source>,
    /// The full name of the package in which the code stands.
    package: Option<Name>,
    local_names: Rc<[Name]>,
    in_loop: bool,
    /// The operands that earlier statements will have put into slots, by their address.
    evaluated: HashMap<*const Expr, Slot<'t>>,
    /// For each variable that closures keep by the round: the slot for its open cell.
    open_cells: Vec<Slot<'t>>,
    /// In a generator: where a `yield` leaves its number.
    resume_point: Option<Slot<'t>>,
    /// Where each `yield` goes on. A construct around a `yield` wraps that link in what resumes the
    /// construct.
    resumes: Vec<Link<'t>>,
    /// The constructors of the structs that this function is going to declare, by their names.
    constructors: HashMap<Name, Rc<Function>>,
    /// The functions that it is going to declare, by their names.
    functions: HashMap<Name, Rc<Function>>,
    inlining: Option<inlining::Inlining<'t>>,
    /// The rows of tests for equality so far, by where they start.
    rows: HashMap<Link<'t>, conditions::Row<'t>>,
}

pub(crate) fn function(interp: &mut Interp, prototype: &Prototype) -> Rc<Code> {
    let function = &*prototype.function;
    let scope = &function.scope;
    let is_direct = function.rest.is_none() && !scope.is_generator;
    let resume_slot = scope.is_generator.then_some(scope.shared.len());
    let layout = Layout {
        parameters: is_direct.then_some(usize::from(scope.is_method) + function.parameters.len()),
        first_capture: scope.shared.len() - scope.captures.len(),
        captures: scope.captures.len(),
        resume_slot,
        origin: TraceLine {
            function: prototype.title.clone(),
            location: prototype.location(),
        },
    };
    inlining::note_methods(&function.body, &mut interp.selectors);
    Code::build(layout, |arena| {
        let mut builder = Builder {
            interp,
            prototype,
            scope,
            arena,
            source: arena.keep(prototype.source.clone()),
            package: scope.package.clone(),
            local_names: scope.names.as_slice().into(),
            in_loop: false,
            evaluated: HashMap::default(),
            open_cells: Vec::new(),
            resume_point: resume_slot.map(|index| arena.local(index)),
            resumes: Vec::new(),
            constructors: constructors::declared_in(&function.body),
            functions: inlining::declared_in(&function.body),
            inlining: None,
            rows: HashMap::default(),
        };
        builder.open_cells = (0..scope.round_variables)
            .map(|_| builder.temporary())
            .collect();
        let start = builder.whole_function(function);
        let mut entries = vec![builder.entered(start, true)];
        for resume in std::mem::take(&mut builder.resumes) {
            entries.push(builder.entered(resume, false));
        }
        entries
    })
}

impl<'t> Builder<'_, 't> {
    fn temporary(&self) -> Slot<'t> {
        self.arena.local(self.arena.frame_size())
    }

    fn link(&self, node: impl Node<'t>) -> Link<'t> {
        self.arena.link(node)
    }

    fn adaptive(&self, node: impl Adaptive<'t>) -> Link<'t> {
        self.arena.adaptive(node)
    }

    fn inline(&self, eval: impl Fn(&mut Interp) -> Flow + 't) -> Link<'t> {
        self.link(Inline(eval))
    }

    fn then(&self, action: impl Action<'t>, next: Link<'t>) -> Link<'t> {
        self.adaptive(Then { action, next })
    }

    fn effect(&self, next: Link<'t>, perform: impl Fn(&mut Interp) -> Flow<()> + 't) -> Link<'t> {
        self.then(Effect(perform), next)
    }

    /// A node that raises an error each time it runs.
    fn failing(&self, kind: Kind, message: impl Into<String>, span: Span) -> Link<'t> {
        let error = self.arena.keep(Error::new(kind, message));
        self.inline(move |interp| Err(interp.fail(error.clone(), span)))
    }

    /// Builds `part`, and tells which of `resumes` belong to it.
    fn around_yields<T>(&mut self, part: impl FnOnce(&mut Self) -> T) -> (T, Range<usize>) {
        let start = self.resumes.len();
        let built = part(self);
        (built, start..self.resumes.len())
    }

    fn wrap_resumes<N: Node<'t>>(&mut self, yields: Range<usize>, wrap: impl Fn(Link<'t>) -> N) {
        for index in yields {
            self.resumes[index] = self.link(wrap(self.resumes[index]));
        }
    }
}
