//! Builds a function's tree from its resolved form.
//!
//! A block is built from its end, because each statement's node is given the one that follows it.

mod appending;
mod assignments;
mod calls;
mod constructors;
mod declarations;
mod expressions;
mod loops;
mod shapes;
mod statements;

use std::rc::Rc;

use super::call::FRAME_SLOTS;
use super::code::{Code, Prototype};
use super::control::{Action, Effect, Then};
use super::node::{Arena, Flow, Frame, Link, Node};
use super::operand::{Operand, Shared, Slot};
use super::{Interp, profile};
use crate::error::{Error, Kind};
use crate::source::Span;
use crate::syntax::ast::{Binding, Expr, Function, Name, Scope, Variable};
use crate::value::{SharedCell, Tag, Value};
use shapes::Shape;

/// What becomes of a statement's value, and what runs after it.
#[derive(Clone, Copy)]
enum End {
    Then(Link),
    Return,
    Store(Slot),
}

struct Builder<'a> {
    vm: &'a mut Interp,
    prototype: &'a Prototype,
    scope: &'a Scope,
    arena: Arena,
    frame_size: usize,
    /// The full name of the package in which the code stands.
    package: Option<Name>,
    local_names: Rc<[Name]>,
    in_loop: bool,
    /// Whether an operand of the statement being built may `return`, `break` or `next`.
    operand_may_jump: bool,
    /// Where each `yield` goes on. A construct around a `yield` wraps that link in what resumes the
    /// construct.
    resumes: Vec<Link>,
    resume_slot: usize,
}

pub(super) fn function(vm: &mut Interp, prototype: &Prototype) -> Code {
    let function = &*prototype.function;
    let scope = &function.scope;
    let mut builder = Builder {
        vm,
        prototype,
        scope,
        arena: Arena::default(),
        frame_size: scope.shared.len(),
        package: scope.package.clone(),
        local_names: scope.names.as_slice().into(),
        in_loop: false,
        operand_may_jump: false,
        resumes: Vec::new(),
        resume_slot: 0,
    };
    if scope.is_generator {
        builder.resume_slot = builder.reserve(1);
    }
    let body = builder.body(&function.body);
    let entry = builder.prologue(function, body);
    let entry = builder.tracked(entry, true);

    let mut resumes = Vec::from_iter(scope.is_generator.then_some(entry));
    for resume in std::mem::take(&mut builder.resumes) {
        resumes.push(builder.tracked(resume, false));
    }
    let is_direct =
        function.rest.is_none() && !scope.is_generator && builder.frame_size <= FRAME_SLOTS;
    let declared = usize::from(scope.is_method) + function.parameters.len();
    let first_capture = scope.shared.len() - scope.captures.len();
    let has_temporaries = builder.frame_size > scope.shared.len();
    Code {
        entry,
        frame_size: builder.frame_size,
        first_capture,
        nulls_end: if has_temporaries {
            builder.frame_size
        } else {
            first_capture
        },
        direct_below: if is_direct { declared + 1 } else { 0 },
        resumes,
        resume_slot: builder.resume_slot,
        title: prototype.title.clone(),
        source: prototype.source.clone(),
        span: function.span,
        _arena: builder.arena,
    }
}

impl Builder<'_> {
    /// Puts the shared variables into cells, then fills in the defaults.
    fn prologue(&mut self, function: &Function, body: Link) -> Link {
        let mut next = body;
        for parameter in function.parameters.iter().rev() {
            if let (Some(default), Binding::Local(index)) =
                (&parameter.value, &parameter.variable.binding)
            {
                next = self.default(&parameter.variable, *index as usize, default, next);
            }
        }
        let own_slots = self.scope.shared.len() - self.scope.captures.len();
        for index in (0..own_slots).filter(|&index| self.scope.shared[index]) {
            let slot = Slot::local(index);
            next = self.effect(next, move |frame, _| {
                slot.set(frame, SharedCell::create(slot.read(frame)));
                Ok(())
            });
        }
        next
    }

    fn default(&mut self, parameter: &Variable, index: usize, default: &Expr, given: Link) -> Link {
        let value = self.shape(default);
        let (slot, is_shared) = (Slot::local(index), self.scope.shared[index]);
        let value = match self.narrow(value, false) {
            Shape::Slot(value) if !is_shared && value.as_global().is_none() => {
                return self.inline(move |frame, vm| {
                    slot.set_if_null(frame, &value);
                    given.eval(frame, vm)
                });
            }
            value => value,
        };
        let missing = self.store_variable(parameter, value, given);
        let missing = self.catching_jumps(missing);
        self.inline(move |frame, vm| {
            let value = if is_shared {
                Shared(index).peek(frame)
            } else {
                slot.peek(frame)
            };
            if value.tag == Tag::Null {
                missing
            } else {
                given
            }
            .eval(frame, vm)
        })
    }

    /// While profiling, makes a way into the function report to the tracker.
    fn tracked(&mut self, entry: Link, is_call: bool) -> Link {
        if !self.vm.is_profiling {
            return entry;
        }
        let counter = profile::register(&self.prototype.title, Some(self.prototype.location()));
        if is_call {
            return self.link(profile::TrackedBody {
                counter,
                body: entry,
            });
        }
        self.inline(move |frame, vm| counter.resume(|| entry.eval(frame, vm)))
    }

    /// Adds slots to the frame, and gives the index of the first.
    fn reserve(&mut self, count: usize) -> usize {
        self.frame_size += count;
        self.frame_size - count
    }

    fn temporary(&mut self) -> Slot {
        Slot::local(self.reserve(1))
    }

    fn link(&mut self, node: impl Node) -> Link {
        self.arena.link(node)
    }

    fn inline(&mut self, eval: impl Fn(Frame, &mut Interp) -> Flow + 'static) -> Link {
        self.arena.inline(eval)
    }

    fn then(&mut self, action: impl Action, next: Link) -> Link {
        self.link(Then { action, next })
    }

    fn effect(
        &mut self,
        next: Link,
        perform: impl Fn(Frame, &mut Interp) -> Flow<()> + 'static,
    ) -> Link {
        self.then(Effect(perform), next)
    }

    /// A node that raises an error each time it runs.
    fn failing(&mut self, kind: Kind, message: impl Into<String>, span: Span) -> Link {
        let error = Error::new(kind, message);
        self.inline(move |_, vm| Err(vm.fail(error.clone(), span)))
    }

    /// The string for a literal, a key or a field's name.
    fn text(&mut self, text: &Name) -> Value {
        // `eval` could make other literals without end.
        let is_name = (9..64).contains(&text.len())
            && text
                .bytes()
                .all(|byte| byte.is_ascii_alphabetic() || byte == b'_');
        if !is_name {
            return (**text).into();
        }
        self.vm
            .names
            .entry(text.clone())
            .or_insert_with(|| (**text).into())
            .clone()
    }

    /// Builds `part`, and tells which of `resumes` belong to it.
    fn around_yields<T>(
        &mut self,
        part: impl FnOnce(&mut Self) -> T,
    ) -> (T, std::ops::Range<usize>) {
        let start = self.resumes.len();
        let built = part(self);
        (built, start..self.resumes.len())
    }

    fn wrap_resumes<N: Node>(&mut self, yields: std::ops::Range<usize>, wrap: impl Fn(Link) -> N) {
        for index in yields {
            self.resumes[index] = self.link(wrap(self.resumes[index]));
        }
    }
}
