//! Builds what a function starts with, and the nodes that make closures.

use std::rc::Rc;

use super::Builder;
use super::operands::Form;
use crate::heap::Heap;
use crate::nodes::calls::arguments::Defaults;
use crate::nodes::core::{Link, Slot};
use crate::nodes::operand::Operand;
use crate::runtime::Global;
use crate::semantics::mode::INTEGERS;
use crate::syntax::ast::{Binding, Capture, Function, Name};
use crate::value::{Closure, Prototype, SharedCell, Value};

/// Where a closure gets one of its captures.
#[derive(Clone, Copy)]
enum Captured<'t> {
    Slot(Slot<'t>),
    /// The slot for the open cell of this round, and the cell that all other code uses.
    Round(Slot<'t>, Home<'t>),
    Base,
}

#[derive(Clone, Copy)]
enum Home<'t> {
    Local(Slot<'t>),
    Global(&'t Global),
}

/// Makes the closures of one function.
#[derive(Clone, Copy)]
pub(super) struct Maker<'t> {
    prototype: &'t Rc<Prototype>,
    captures: &'t [Captured<'t>],
}

impl<'t> Maker<'t> {
    #[inline]
    pub fn make(&self, heap: &mut Heap, base: &Value) -> Value {
        let capture = |captured: &Captured<'t>| match *captured {
            Captured::Slot(slot) => slot.read(),
            Captured::Round(slot, home) => open_cell(slot, home, heap),
            Captured::Base => base.clone(),
        };
        Closure::create(self.prototype.clone(), self.captures.iter().map(capture))
    }
}

#[inline(never)]
fn open_cell<'t>(slot: Slot<'t>, home: Home<'t>, heap: &mut Heap) -> Value {
    if slot.read().is_null() {
        let home = match home {
            Home::Local(slot) => slot.read(),
            Home::Global(global) => global.cell.to_value(),
        };
        slot.set(heap, SharedCell::create(home).into());
    }
    slot.read()
}

impl<'t> Builder<'_, 't> {
    /// Puts the shared variables into cells, fills in the defaults, then runs the body.
    pub(super) fn whole_function(&mut self, function: &Function) -> Link<'t> {
        let body = self.body(function);
        let mut next = self.defaults(function, body);
        let own_slots = self.scope.shared.len() - self.scope.captures.len();
        for index in (0..own_slots).filter(|&index| self.scope.shared[index]) {
            let slot = self.arena.local(index);
            next = self.effect(next, move |interp| {
                let cell = SharedCell::create(slot.read());
                slot.set(&mut interp.heap, cell.into());
                Ok(())
            });
        }
        next
    }

    /// One node gives all the literal defaults after the last computed one.
    fn defaults(&mut self, function: &Function, body: Link<'t>) -> Link<'t> {
        let defaults = function.parameters.iter().rev();
        let mut defaults = defaults
            .filter_map(|it| Some((&it.variable, it.value.as_ref()?)))
            .peekable();
        let mut literals = Vec::new();
        while let Some(&(parameter, default)) = defaults.peek()
            && default.is_literal()
            && let Form::Slot(slot) = self.variable(parameter, false)
        {
            literals.extend(self.operand(default).as_slot().map(|value| (slot, value)));
            defaults.next();
        }
        let mut next = match self.arena.slice(&literals) {
            [] => body,
            literals => self.link(Defaults { literals, body }),
        };
        for (parameter, default) in defaults {
            let missing = self.assign_variable(parameter, default, next);
            next = match self.variable(parameter, false) {
                Form::Slot(slot) => self.if_null(slot, missing, next),
                Form::Shared(cell) => self.if_null(cell, missing, next),
                _ => unreachable!("a variable is a slot or a cell"),
            };
        }
        next
    }

    fn if_null(&self, variable: impl Operand<'t>, yes: Link<'t>, no: Link<'t>) -> Link<'t> {
        self.inline(move |interp| {
            if variable
                .borrow::<INTEGERS>(&interp.heap)
                .is_some_and(|it| it.is_null())
            {
                return yes.eval(interp);
            }
            std::sync::atomic::compiler_fence(std::sync::atomic::Ordering::SeqCst);
            no.eval(interp)
        })
    }

    pub(super) fn maker(&mut self, function: &Rc<Function>, title: Name) -> Maker<'t> {
        let captured = |capture: &Capture| match capture {
            Capture::Slot(index) => Captured::Slot(self.arena.local(*index as usize)),
            Capture::Base => Captured::Base,
            Capture::Round(round, variable) => {
                let home = match variable.binding {
                    Binding::Local(index) => Home::Local(self.arena.local(index as usize)),
                    _ => Home::Global(self.global(variable)),
                };
                Captured::Round(self.open_cells[*round as usize], home)
            }
        };
        let captures: Vec<_> = function.scope.captures.iter().map(captured).collect();
        let prototype = Prototype::new(function.clone(), self.source.clone(), title);
        Maker {
            prototype: self.arena.keep(prototype),
            captures: self.arena.slice(&captures),
        }
    }

    pub(super) fn closure(&mut self, function: &Rc<Function>, title: Name) -> Link<'t> {
        let maker = self.maker(function, title);
        self.inline(move |interp| Ok(maker.make(&mut interp.heap, &Value::NULL)))
    }
}
