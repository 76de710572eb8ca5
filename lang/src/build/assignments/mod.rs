//! Builds assignments.

mod items;

use super::operands::{Compound, Form, with_any_operand, with_operand};
use super::operators::Pair;
use super::sinks::{IntoSlot, OntoSlot};
use super::{Builder, End};
use crate::nodes::binary::{self, Symbol};
use crate::nodes::core::{Link, Slot};
use crate::nodes::members::Member;
use crate::nodes::operand::Shared;
use crate::nodes::stores::{Assign, Guarded, Place, Update};
use crate::semantics::indexing;
use crate::source::Span;
use crate::syntax::ast::{AssignOp, BinaryOp, Binding, Expr, ExprKind, Name, UnaryOp, Variable};
use crate::value::Value;

/// A target that is found without running anything.
enum Target<'t> {
    Slot(Slot<'t>),
    Shared(Shared<'t>),
    Guarded(Guarded<'t>),
    Member(Member<'t, Slot<'t>>),
}

macro_rules! with_place {
    ($target:expr, |$place:ident| $body:expr) => {
        match $target {
            Target::Slot($place) => $body,
            Target::Shared($place) => $body,
            Target::Guarded($place) => $body,
            Target::Member($place) => $body,
        }
    };
}

/// An assignment without its target.
#[derive(Clone, Copy)]
struct Change<'e, 't> {
    op: AssignOp,
    value: &'e Expr,
    end: End<'t>,
    span: Span,
}

impl<'t> Builder<'_, 't> {
    #[inline(never)]
    pub(super) fn assignment(
        &mut self,
        op: AssignOp,
        target: &Expr,
        value: &Expr,
        end: End<'t>,
        span: Span,
    ) -> Link<'t> {
        // `x = x + y` means `x += y`, which is quicker.
        if let (AssignOp::Plain, Some(ExprKind::Binary(op, left, right))) = (op, self.syntax(value))
            && matches!(op, BinaryOp::Add | BinaryOp::Subtract)
            && self.is_same_place(target, left)
        {
            return self.assignment(AssignOp::Binary(*op), target, right, end, value.span);
        }
        let change = Change {
            op,
            value,
            end,
            span,
        };
        match &target.kind {
            ExprKind::Variable(variable) => {
                let place = self.target(variable);
                self.change(place, target, &|it| it.variable(variable, false), change)
            }
            ExprKind::Field(name) if let Some(this) = self.this() => {
                self.change_member(Form::Slot(this), name, target, change)
            }
            ExprKind::Static(name) if let Some(owner) = self.own_struct() => {
                self.change_member(Form::Node(owner), name, target, change)
            }
            ExprKind::Member(owner, name) => {
                let owner = self.form(owner);
                self.change_member(owner, name, target, change)
            }
            ExprKind::Index(list, index) => self.change_item([list, index], target, change),
            ExprKind::Slice(slice) => {
                let (operands, value) = (self.slice_operands(slice), self.operand(value));
                self.effect(self.after_null(end), move |interp| {
                    let ((target, parts), value) = (operands.get(interp)?, value.get(interp)?);
                    let written = indexing::write_slice(&mut interp.heap, &target, &parts, &value);
                    interp.check(written, span)
                })
            }
            // Outside a method, storing to `@name` does nothing.
            _ => self.statement(value, end),
        }
    }

    fn is_same_place(&self, a: &Expr, b: &Expr) -> bool {
        match (&a.kind, &b.kind) {
            (ExprKind::Variable(a), ExprKind::Variable(b)) => a.name == b.name,
            (ExprKind::Field(a), ExprKind::Field(b)) => a == b && self.this().is_some(),
            _ => false,
        }
    }

    /// `read` builds a read of the place.
    fn change(
        &mut self,
        place: Target<'t>,
        target: &Expr,
        read: &dyn Fn(&mut Self) -> Form<'t>,
        Change {
            op,
            value,
            end,
            span,
        }: Change<'_, 't>,
    ) -> Link<'t> {
        let next = match end {
            End::Then(next) => next,
            _ => {
                let stored = read(self);
                self.finish(stored, end)
            }
        };
        let was_read_early = self.syntax(target).is_none();
        match op {
            AssignOp::Plain => self.assign(place, value, next),
            AssignOp::Complement => {
                let source = self.source(op, value, span);
                self.store(place, source, next)
            }
            AssignOp::Logical(op) => {
                let assign = self.after_jumping(&[value], |it| it.assign(place, value, next));
                let old = read(self);
                self.logical(op, old, next, assign)
            }
            AssignOp::Binary(op @ (BinaryOp::Add | BinaryOp::Subtract)) if !was_read_early => {
                let source = self.form(value);
                self.add_or_subtract(place, op, source, next, span)
            }
            AssignOp::Binary(op) => {
                let left = if was_read_early {
                    self.form(target)
                } else {
                    read(self)
                };
                let pair = Pair {
                    left,
                    right: self.form(value),
                    span,
                };
                self.store(place, self.binary_value(op, pair), next)
            }
        }
    }

    fn change_member(
        &mut self,
        owner: Form<'t>,
        name: &Name,
        target: &Expr,
        change: Change<'_, 't>,
    ) -> Link<'t> {
        let Change {
            op,
            value,
            end,
            span,
        } = change;
        let site = self.member_site(name, span);
        let stores_last = matches!(op, AssignOp::Plain | AssignOp::Complement);
        let is_this = matches!(target.kind, ExprKind::Field(_));
        match self.narrow(owner, false) {
            Form::Slot(owner) if stores_last || is_this || leaves_alone(value, owner) => {
                let read = |it: &mut Self| it.member(Form::Slot(owner), name, span);
                self.change(
                    Target::Member(Member { owner, site }),
                    target,
                    &read,
                    change,
                )
            }
            owner if let (true, End::Then(next)) = (stores_last && owner.is_pure(), end) => {
                let source = self.source(op, value, span);
                let owner = self.nested(owner);
                self.store_in(Member { owner, site }, source, next)
            }
            owner if stores_last => {
                let (owner, value) = (self.any_of(owner), self.source(op, value, span));
                let value = self.any_of(value);
                let assign = self.inline(move |interp| {
                    let value = value.get(interp)?;
                    site.put(&owner.get(interp)?, value.clone(), interp)?;
                    Ok(value)
                });
                self.finish(Form::Node(assign), end)
            }
            // The owner is evaluated just once, into a slot of its own.
            computed => {
                let owner = self.temporary();
                let read = |it: &mut Self| it.member(Form::Slot(owner), name, span);
                let next = self.change(
                    Target::Member(Member { owner, site }),
                    target,
                    &read,
                    change,
                );
                self.store_slot(owner, computed, next)
            }
        }
    }

    /// What `=` or `~=` stores.
    fn source(&mut self, op: AssignOp, value: &Expr, span: Span) -> Form<'t> {
        if op != AssignOp::Complement {
            return self.form(value);
        }
        let operand = self.operand(value);
        Form::Node(self.unary(UnaryOp::Complement, operand, span))
    }

    fn add_or_subtract(
        &self,
        place: Target<'t>,
        op: BinaryOp,
        source: Form<'t>,
        next: Link<'t>,
        span: Span,
    ) -> Link<'t> {
        let source = match (&place, op, source) {
            (&Target::Slot(place), BinaryOp::Add, Form::Compound(source, depth)) => match *source {
                Compound::Arithmetic(BinaryOp::Multiply, pair) => {
                    let sink = OntoSlot { place, next, span };
                    return self.pair_for_product(binary::Multiply, pair, sink);
                }
                other => Form::Compound(other.into(), depth),
            },
            (.., source) => source,
        };
        with_place!(place, |place| match op {
            BinaryOp::Add => self.update(place, binary::Add, source, next, span),
            _ => self.update(place, binary::Subtract, source, next, span),
        })
    }

    fn update(
        &self,
        place: impl Place<'t>,
        op: impl Symbol,
        source: Form<'t>,
        next: Link<'t>,
        span: Span,
    ) -> Link<'t> {
        with_any_operand!(self, source, [Slot Int Member Element Grid Product], |source| {
            self.then(Update { place, op, source, span }, next)
        })
    }

    fn assign(&mut self, target: Target<'t>, value: &Expr, next: Link<'t>) -> Link<'t> {
        if let Target::Slot(slot) = target {
            return self.assign_slot(slot, value, next);
        }
        let source = self.form(value);
        self.store(target, source, next)
    }

    fn store(&self, target: Target<'t>, source: Form<'t>, next: Link<'t>) -> Link<'t> {
        if let Target::Slot(place) = target {
            return self.put(source, IntoSlot { place, next });
        }
        with_place!(target, |place| self.store_in(place, source, next))
    }

    fn store_in(&self, place: impl Place<'t>, source: Form<'t>, next: Link<'t>) -> Link<'t> {
        with_any_operand!(self, source, [Slot Member Element], |source| {
            self.then(Assign { place, source }, next)
        })
    }

    fn target(&mut self, variable: &Variable) -> Target<'t> {
        let bare_name = variable.name.rsplit("::").next().unwrap_or_default();
        let may_be_constant = !matches!(variable.binding, Binding::Local(_))
            && !bare_name.bytes().any(|byte| byte.is_ascii_lowercase());
        match self.variable(variable, false) {
            Form::Shared(shared) => Target::Shared(shared),
            Form::Slot(slot) if may_be_constant => Target::Guarded(Guarded {
                slot,
                global: self.global(variable),
                span: variable.span,
            }),
            Form::Slot(slot) => Target::Slot(slot),
            _ => unreachable!("a variable is a slot or a cell"),
        }
    }

    /// A `var`, or a parameter's default.
    pub(super) fn assign_variable(
        &mut self,
        variable: &Variable,
        value: &Expr,
        next: Link<'t>,
    ) -> Link<'t> {
        let target = self.target(variable);
        let node = self.after_jumping(&[value], |it| it.assign(target, value, next));
        self.begun(value, node)
    }

    pub(super) fn store_variable(
        &mut self,
        variable: &Variable,
        source: Form<'t>,
        next: Link<'t>,
    ) -> Link<'t> {
        let target = self.target(variable);
        self.store(target, source, next)
    }

    pub(super) fn store_slot(&self, slot: Slot<'t>, source: Form<'t>, next: Link<'t>) -> Link<'t> {
        self.store(Target::Slot(slot), source, next)
    }

    pub(super) fn assign_slot(
        &mut self,
        place: Slot<'t>,
        value: &Expr,
        next: Link<'t>,
    ) -> Link<'t> {
        match self.syntax(value) {
            Some(ExprKind::Ternary(..)) => self.statement(value, End::Store(place, next)),
            _ => {
                let source = self.form(value);
                self.store_slot(place, source, next)
            }
        }
    }

    /// A slot in which a loop, a `catch` or an unpacking can put a variable's value. If the variable
    /// is not a plain slot, `next` is made to start by storing it.
    pub(super) fn slot_for(&mut self, variable: &Variable, next: &mut Link<'t>) -> Slot<'t> {
        match self.target(variable) {
            Target::Slot(slot) => slot,
            _ => self.slot_before(variable, next),
        }
    }

    /// A slot of its own, whose value `next` is made to start by storing in the variable.
    pub(super) fn slot_before(&mut self, variable: &Variable, next: &mut Link<'t>) -> Slot<'t> {
        let slot = self.temporary();
        *next = self.store_variable(variable, Form::Slot(slot), *next);
        slot
    }

    pub(super) fn unpack(
        &mut self,
        targets: &[Variable],
        values: &[Expr],
        mut next: Link<'t>,
    ) -> Link<'t> {
        let mut slots: Vec<_> = targets
            .iter()
            .rev()
            .map(|it| self.slot_for(it, &mut next))
            .collect();
        slots.reverse();
        match (self.arena.slice(&slots), self.operands(values)) {
            (slots, &[value]) => self.effect(next, move |interp| {
                let value = value.get(interp)?;
                for (index, slot) in slots.iter().enumerate() {
                    let item = match value.as_list() {
                        Some(list) => list.get(index),
                        None => (index == 0).then(|| value.clone()),
                    };
                    slot.set(&mut interp.heap, item.into());
                }
                Ok(())
            }),
            (&[first, second], &[left, right]) => self.effect(next, move |interp| {
                let (left, right) = (left.get(interp)?, right.get(interp)?);
                first.set(&mut interp.heap, left);
                second.set(&mut interp.heap, right);
                Ok(())
            }),
            (slots, operands) => self.effect(next, move |interp| {
                let values = operands.iter().map(|it| it.get(interp));
                let mut values = values.collect::<Result<Vec<_>, _>>()?.into_iter();
                for slot in slots {
                    slot.set(&mut interp.heap, Value::from(values.next()));
                }
                Ok(())
            }),
        }
    }
}

/// Whether evaluating `expr` surely does not store to the slot. Calls and overloads can store to a
/// global.
fn leaves_alone(expr: &Expr, slot: Slot) -> bool {
    use ExprKind::{
        Binary, Call, Field, Float, Index, Int, Member, MethodCall, Str, This, Unary, Variable,
    };
    let is_harmless = match expr.kind {
        Int(_) | Float(_) | Str(_) | Variable(_) | This | Field(_) | Member(..) | Index(..)
        | Unary(..) => true,
        Binary(..) | Call(..) | MethodCall(_) => !slot.is_global(),
        _ => false,
    };
    is_harmless && expr.operands().into_iter().all(|it| leaves_alone(it, slot))
}
