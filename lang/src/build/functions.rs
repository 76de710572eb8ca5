//! Builds what a function starts with, and the nodes that make closures.

use std::rc::Rc;

use foldhash::HashSet;
use smallvec::SmallVec;

use super::operands::Form;
use super::{Builder, End};
use crate::heap::{Block, Heap};
use crate::nodes::core::{Frame, Link, Slot};
use crate::nodes::members::FirstFields;
use crate::nodes::operand::{FAST, Operand, Shared};
use crate::runtime::Global;
use crate::syntax::ast::{AssignOp, Binding, Capture, Expr, ExprKind, Function, Name, Variable};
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
    pub fn make(&self, frame: &Frame<'t>, heap: &mut Heap, base: &Value) -> Value {
        let mut capture = |captured: &Captured<'t>| match *captured {
            Captured::Slot(slot) => slot.read(frame),
            Captured::Round(slot, home) => open_cell(slot, home, frame, heap),
            Captured::Base => base.clone(),
        };
        let captures = match self.captures {
            [] => SmallVec::new(),
            [only] => SmallVec::from_buf_and_len([capture(only), Value::NULL], 1),
            [first, second] => SmallVec::from_buf([capture(first), capture(second)]),
            all => SmallVec::from_vec(all.iter().map(capture).collect()),
        };
        let prototype = self.prototype.clone();
        Block::allocate(Closure {
            prototype,
            captures,
        })
        .into()
    }
}

#[inline(never)]
fn open_cell<'t>(slot: Slot<'t>, home: Home<'t>, frame: &Frame<'t>, heap: &mut Heap) -> Value {
    if slot.read(frame).is_null() {
        let home = match home {
            Home::Local(slot) => slot.read(frame),
            Home::Global(global) => global.cell.to_value(),
        };
        slot.set(frame, heap, SharedCell::create(home).into());
    }
    slot.read(frame)
}

/// The field and the value of a statement that sets a field to something that cannot fail or see
/// the object.
fn plain_field<'e>(statement: &'e Expr, shared: &[bool]) -> Option<(&'e Name, &'e Expr)> {
    use ExprKind::{Bool, Float, Int, Null, Str};
    let ExprKind::Assign(AssignOp::Plain, target, value) = &statement.kind else {
        return None;
    };
    let is_plain = match &value.kind {
        Null | Bool(_) | Int(_) | Float(_) | Str(_) => true,
        ExprKind::Variable(it) => matches!(it.binding, Binding::Local(at) if !shared[at as usize]),
        ExprKind::List(items) => items.is_empty(),
        ExprKind::Map(entries) => entries.is_empty(),
        _ => false,
    };
    match &target.kind {
        ExprKind::Field(name) if is_plain => Some((name, value)),
        _ => None,
    }
}

impl<'t> Builder<'_, 't> {
    /// Puts the shared variables into cells, fills in the defaults, then runs the body.
    pub(super) fn whole_function(&mut self, function: &Function) -> Link<'t> {
        let mut next = self.body(function);
        for parameter in function.parameters.iter().rev() {
            if let Some(default) = &parameter.value {
                next = self.default(&parameter.variable, default, next);
            }
        }
        let own_slots = self.scope.shared.len() - self.scope.captures.len();
        for index in (0..own_slots).filter(|&index| self.scope.shared[index]) {
            let slot = self.arena.local(index);
            next = self.effect(next, move |frame, interp| {
                let cell = SharedCell::create(slot.read(frame));
                slot.set(frame, &mut interp.heap, cell.into());
                Ok(())
            });
        }
        next
    }

    fn default(&mut self, parameter: &Variable, default: &Expr, given: Link<'t>) -> Link<'t> {
        let missing = self.assign_variable(parameter, default, given);
        match self.variable(parameter, false) {
            Form::Slot(slot) => self.if_null(slot, missing, given),
            Form::Shared(Shared(slot)) => self.if_null(Shared(slot), missing, given),
            _ => unreachable!("a variable is a slot or a cell"),
        }
    }

    fn if_null(&self, variable: impl Operand<'t>, yes: Link<'t>, no: Link<'t>) -> Link<'t> {
        self.inline(move |frame, interp| {
            if variable.borrow::<FAST>(frame, &interp.heap).is_null() {
                return yes.eval(frame, interp);
            }
            std::sync::atomic::compiler_fence(std::sync::atomic::Ordering::SeqCst);
            no.eval(frame, interp)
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
        self.inline(move |frame, interp| Ok(maker.make(frame, &mut interp.heap, &Value::NULL)))
    }
}
