//! Builds what a function starts with, and the nodes that make closures.

use std::rc::Rc;

use foldhash::HashSet;

use super::operands::Form;
use super::{Builder, End};
use crate::heap::Heap;
use crate::nodes::arguments::Defaults;
use crate::nodes::core::{Link, Slot};
use crate::nodes::members::FirstFields;
use crate::nodes::operand::Operand;
use crate::runtime::Global;
use crate::semantics::mode::INTEGERS;
use crate::syntax::ast::{AssignOp, Binding, Capture, Expr, ExprKind, Function, Name};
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

fn is_literal(expr: &Expr) -> bool {
    use ExprKind::{Bool, Float, Int, Null, Str};
    matches!(expr.kind, Null | Bool(_) | Int(_) | Float(_) | Str(_))
}

/// The field and the value of a statement that sets a field to something that cannot fail or see
/// the object.
fn plain_field<'e>(statement: &'e Expr, shared: &[bool]) -> Option<(&'e Name, &'e Expr)> {
    let ExprKind::Assign(AssignOp::Plain, target, value) = &statement.kind else {
        return None;
    };
    let is_plain = match &value.kind {
        ExprKind::Variable(it) => matches!(it.binding, Binding::Local(at) if !shared[at as usize]),
        ExprKind::List(items) => items.is_empty(),
        ExprKind::Map(entries) => entries.is_empty(),
        _ => is_literal(value),
    };
    match &target.kind {
        ExprKind::Field(name) if is_plain => Some((name, value)),
        _ => None,
    }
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
            && is_literal(default)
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

    /// The row of `@x = x` with which most constructors start becomes one node.
    fn body(&mut self, function: &Function) -> Link<'t> {
        let (body, mut names) = (&function.body, HashSet::default());
        let fields = body
            .iter()
            .map_while(|it| plain_field(it, &self.scope.shared));
        let fields: Vec<_> = fields.take_while(|(name, _)| names.insert(*name)).collect();
        let is_constructor = function.name.as_deref() == Some("new") && !self.marks_lines();
        let (Some(this), Some((last, _)), true) = (self.this(), fields.last(), is_constructor)
        else {
            return self.block(body, End::Return);
        };
        let (row, rest) = body.split_at(fields.len());
        let next = if rest.is_empty() {
            let value = self.member(Form::Slot(this), last, row[0].span);
            self.link_of(value)
        } else {
            self.block(rest, End::Return)
        };
        let mut shape = self.interp.empty_shape.clone();
        for (name, _) in &fields {
            shape = shape.with(&self.interp.literal_text(name));
        }
        let node = FirstFields {
            this,
            shape: self.arena.keep(shape),
            values: self.operands(fields.iter().map(|field| field.1)),
            one_by_one: self.block(row, End::Then(next)),
            next,
        };
        self.link(node)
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
