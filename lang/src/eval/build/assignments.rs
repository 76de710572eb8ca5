//! Builds assignments.

use super::Builder;
use super::expressions::evaluate_all;
use super::shapes::{AsCondition, IntoSlot, Pair, Shape, Sink, with_operand};
use crate::eval::binary;
use crate::eval::control::Discard;
use crate::eval::indexing;
use crate::eval::items::{Combine, StoreIndex};
use crate::eval::members::Member;
use crate::eval::node::Link;
use crate::eval::operand::{AnyOperand, Shared, Slot};
use crate::eval::stores::{self, Assign, Guarded, Place, Update};
use crate::source::Span;
use crate::syntax::ast::{AssignOp, BinaryOp, Expr, ExprKind, LogicalOp, Name, UnaryOp, Variable};
use crate::value::Value;

/// A target whose parts have been evaluated.
pub(super) enum Target {
    Slot(Slot),
    Shared(Shared),
    Guarded(Guarded),
    Member(Member<Slot>),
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

impl Builder<'_> {
    /// With no `next`, the assignment is an operand and gives its value.
    #[inline(never)]
    pub(super) fn assignment(
        &mut self,
        op: AssignOp,
        target: &Expr,
        value: &Expr,
        next: Option<Link>,
        span: Span,
    ) -> Link {
        let may_rewrite = op == AssignOp::Plain && self.vm.is_specialising;
        if may_rewrite && let Some((op, operand)) = self.as_update(target, value) {
            return self.assignment(op, target, operand, next, span);
        }
        if may_rewrite
            && let Some(next) = next
            && let Some(appending) = self.append_all(target, value, next)
        {
            return appending;
        }
        match &target.kind {
            ExprKind::Variable(variable) => self.assign_variable(op, variable, value, next, span),
            ExprKind::Field(name) if let Some(this) = self.this() => {
                self.assign_member_of(this, name, (op, value), next, span)
            }
            ExprKind::Static(name) if let Some(owner) = self.own_struct() => {
                self.assign_member(AnyOperand::Node(owner), name, (op, value), next, span)
            }
            ExprKind::Member(owner, name) => match self.operand(owner) {
                AnyOperand::Slot(owner) if op == AssignOp::Plain || leaves_alone(value, owner) => {
                    self.assign_member_of(owner, name, (op, value), next, span)
                }
                owner => self.assign_member(owner, name, (op, value), next, span),
            },
            ExprKind::Index(list, index) => self.assign_index(
                [list, index],
                op,
                value,
                next.unwrap_or(Link::NULL),
                target.span,
            ),
            ExprKind::Slice(slice) => {
                let (operands, value) = (self.slice_operands(slice), self.operand(value));
                self.effect(next.unwrap_or(Link::NULL), move |frame, vm| {
                    let (target, parts) = operands.get(frame, vm)?;
                    let written = indexing::write_slice(&target, &parts, &value.get(frame, vm)?);
                    vm.check(written, span)
                })
            }
            // Outside a method, storing to `@name` does nothing.
            _ => {
                let ignored = self.temporary();
                let next = next.unwrap_or_else(|| self.link_of(Shape::Slot(ignored)));
                self.assign_slot(ignored, value, next)
            }
        }
    }

    /// A variable, or a field of `@`.
    pub(super) fn simple_target(&mut self, target: &Expr) -> Option<Target> {
        match &target.kind {
            ExprKind::Variable(variable) => Some(self.target(variable)),
            ExprKind::Field(name) => Some(Target::Member(Member {
                owner: self.this()?,
                site: self.member_site(name, target.span),
            })),
            _ => None,
        }
    }

    pub(super) fn assign_variable(
        &mut self,
        op: AssignOp,
        variable: &Variable,
        value: &Expr,
        next: Option<Link>,
        span: Span,
    ) -> Link {
        let read = |builder: &mut Self| builder.variable(variable, false);
        let target = self.target(variable);
        self.assign_target(target, &read, (op, value), next, span)
    }

    fn assign_member_of(
        &mut self,
        owner: Slot,
        name: &Name,
        change: (AssignOp, &Expr),
        next: Option<Link>,
        span: Span,
    ) -> Link {
        let read = |builder: &mut Self| builder.member(Shape::Slot(owner), name, span);
        let site = self.member_site(name, span);
        self.assign_target(
            Target::Member(Member { owner, site }),
            &read,
            change,
            next,
            span,
        )
    }

    fn assign_target(
        &mut self,
        target: Target,
        read: &dyn Fn(&mut Self) -> Shape,
        (op, value): (AssignOp, &Expr),
        next: Option<Link>,
        span: Span,
    ) -> Link {
        let next = next.unwrap_or_else(|| {
            let stored = read(self);
            self.link_of(stored)
        });
        match (op, target) {
            (AssignOp::Plain, Target::Slot(slot)) => self.assign_slot(slot, value, next),
            (AssignOp::Plain | AssignOp::Complement, target) => {
                let source = self.source(op, value, span);
                self.store(target, source, next)
            }
            (AssignOp::Logical(op), target) => {
                let (source, old) = (self.shape(value), read(self));
                let assign = self.store(target, source, next);
                self.when_logical(op, old, assign, next)
            }
            (AssignOp::Binary(op), target) if !self.vm.is_specialising => {
                let (left, right) = (read(self), self.shape(value));
                let new = self.binary_value(op, Pair { left, right, span });
                self.store(target, Shape::Node(new), next)
            }
            (AssignOp::Binary(BinaryOp::Add), target) => {
                let source = self.shape(value);
                self.add_to(target, source, next, span)
            }
            (AssignOp::Binary(BinaryOp::Subtract), target) => {
                let source = self.shape(value);
                with_place!(target, |place| {
                    self.update(place, binary::Subtract, source, next, span)
                })
            }
            (AssignOp::Binary(op), target) => {
                let (left, right) = (read(self), self.shape(value));
                let pair = Pair { left, right, span };
                if let Target::Slot(place) = target {
                    return self.arithmetic(op, pair, IntoSlot { place, next });
                }
                let new = self.binary_value(op, pair);
                self.store(target, Shape::Node(new), next)
            }
        }
    }

    /// What `=` or `~=` stores.
    fn source(&mut self, op: AssignOp, value: &Expr, span: Span) -> Shape {
        if op != AssignOp::Complement {
            return self.shape(value);
        }
        let operand = self.operand(value);
        Shape::Node(self.unary(UnaryOp::Complement, operand, span))
    }

    /// Runs `assign` if `&&=` or `||=` calls for it, and else `skip`.
    fn when_logical(&mut self, op: LogicalOp, old: Shape, assign: Link, skip: Link) -> Link {
        let (yes, no) = if op == LogicalOp::And {
            (assign, skip)
        } else {
            (skip, assign)
        };
        let old = self.link_of(old);
        AsCondition { yes, no }.accept(self, old)
    }

    pub(super) fn add_to(&mut self, target: Target, source: Shape, next: Link, span: Span) -> Link {
        with_place!(target, |place| {
            self.update(place, binary::Add, source, next, span)
        })
    }

    fn update(
        &mut self,
        place: impl Place,
        op: impl binary::Symbol,
        source: Shape,
        next: Link,
        span: Span,
    ) -> Link {
        with_operand!(self, source, [Slot Int Member Element Product], |source| {
            self.then(Update { place, op, source, span }, next)
        })
    }

    pub(super) fn store(&mut self, target: Target, source: Shape, next: Link) -> Link {
        with_place!(
            target,
            |place| with_operand!(self, source, [Slot Member Element], |source| {
                self.then(Assign { place, source }, next)
            })
        )
    }

    fn target(&mut self, variable: &Variable) -> Target {
        let slot = match self.variable(variable, false) {
            Shape::Shared(shared) => return Target::Shared(shared),
            Shape::Slot(slot) => slot,
            _ => unreachable!("a variable is a slot or a cell"),
        };
        let bare_name = variable.name.rsplit("::").next().unwrap_or_default();
        match slot.as_global() {
            Some(mention) if !bare_name.bytes().any(|byte| byte.is_ascii_lowercase()) => {
                Target::Guarded(Guarded {
                    slot,
                    global: mention.global.clone(),
                    span: variable.span,
                })
            }
            _ => Target::Slot(slot),
        }
    }

    /// The variable's slot, if storing to it needs no check.
    pub(super) fn plain_slot(&mut self, variable: &Variable) -> Option<Slot> {
        match self.target(variable) {
            Target::Slot(slot) => Some(slot),
            _ => None,
        }
    }

    pub(super) fn store_variable(
        &mut self,
        variable: &Variable,
        source: Shape,
        next: Link,
    ) -> Link {
        let target = self.target(variable);
        self.store(target, source, next)
    }

    pub(super) fn store_slot(&mut self, slot: Slot, source: Shape, next: Link) -> Link {
        self.store(Target::Slot(slot), source, next)
    }

    pub(super) fn assign_slot(&mut self, place: Slot, value: &Expr, next: Link) -> Link {
        if let ExprKind::Binary(op, left, right) = &value.kind
            && !op.is_comparison()
        {
            let pair = self.pair_for(*op, left, right, value.span);
            return self.arithmetic(*op, pair, IntoSlot { place, next });
        }
        if let ExprKind::Ternary(test, yes, no) = &value.kind {
            let (yes, no) = (
                self.assign_slot(place, yes, next),
                self.assign_slot(place, no, next),
            );
            return self.branch(test, yes, no);
        }
        let source = self.shape(value);
        self.store_slot(place, source, next)
    }

    /// For an owner that must be evaluated just once.
    fn assign_member(
        &mut self,
        owner: AnyOperand,
        name: &Name,
        (op, value): (AssignOp, &Expr),
        next: Option<Link>,
        span: Span,
    ) -> Link {
        let site = self.member_site(name, span);
        let value = self.source(op, value, span);
        let value = self.any_of(value);
        let assign = self.inline(move |frame, vm| {
            if matches!(op, AssignOp::Plain | AssignOp::Complement) {
                let value = value.get(frame, vm)?;
                site.put(&owner.get(frame, vm)?, value.clone(), vm)?;
                return Ok(value);
            }
            let owner = owner.get(frame, vm)?;
            let old = site.get(&owner, vm)?;
            let store = |value, vm: &mut _| site.put(&owner, value, vm);
            match op {
                AssignOp::Binary(op) => {
                    stores::update((old, op, value.get(frame, vm)?), vm, span, store)
                }
                _ if old.is_truthy() != (op == AssignOp::Logical(LogicalOp::And)) => Ok(old),
                _ => {
                    let value = value.get(frame, vm)?;
                    store(value.clone(), vm).map(|()| value)
                }
            }
        });
        next.map_or(assign, |next| self.then(Discard(assign), next))
    }

    fn assign_index(
        &mut self,
        [target, index]: [&Expr; 2],
        op: AssignOp,
        value: &Expr,
        next: Link,
        span: Span,
    ) -> Link {
        let parts = [
            self.shape(target),
            self.index(index),
            self.source(op, value, span),
        ];
        match op {
            AssignOp::Plain | AssignOp::Complement => self.store_index(parts, (), next, span),
            AssignOp::Binary(BinaryOp::Add) => self.store_index(parts, binary::Add, next, span),
            AssignOp::Binary(op) => self.store_index(parts, op, next, span),
            AssignOp::Logical(op) => {
                let [target, index, value] = parts.map(|part| self.any_of(part));
                self.effect(next, move |frame, vm| {
                    let (target, index) = (target.get(frame, vm)?, index.get(frame, vm)?);
                    if vm.check(indexing::read(&target, &index), span)?.is_truthy()
                        != (op == LogicalOp::And)
                    {
                        return Ok(());
                    }
                    let written = indexing::write(&target, &index, value.get(frame, vm)?);
                    vm.check(written, span)
                })
            }
        }
    }

    fn store_index(
        &mut self,
        [target, index, source]: [Shape; 3],
        op: impl Combine,
        next: Link,
        span: Span,
    ) -> Link {
        with_operand!(self, target, [Slot Member Element], |target| {
            with_operand!(self, index, [Offset], |index| {
                with_operand!(self, source, [Slot Element], |source| {
                    self.then(StoreIndex { target, index, op, source, span }, next)
                })
            })
        })
    }

    pub(super) fn unpack(&mut self, targets: &[Variable], values: &[Expr], mut next: Link) -> Link {
        let slots: Vec<Slot> = targets
            .iter()
            .rev()
            .map(|target| self.slot_for(target, &mut next))
            .collect();
        let slots: Box<[Slot]> = slots.into_iter().rev().collect();
        let values = self.operands(values);
        match (&*slots, &*values) {
            (_, &[value]) => self.effect(next, move |frame, vm| {
                let value = value.get(frame, vm)?;
                for (index, slot) in slots.iter().enumerate() {
                    let item = value.as_list().map_or_else(
                        || (index == 0).then(|| value.clone()),
                        |list| list.get(index),
                    );
                    slot.set(frame, item.into());
                }
                Ok(())
            }),
            (&[first, second], &[left, right]) => self.effect(next, move |frame, vm| {
                let (left, right) = (left.get(frame, vm)?, right.get(frame, vm)?);
                first.set(frame, left);
                second.set(frame, right);
                Ok(())
            }),
            _ => self.effect(next, move |frame, vm| {
                let mut values = evaluate_all(&values, frame, vm)?.into_iter();
                slots
                    .iter()
                    .for_each(|slot| slot.set(frame, Value::from(values.next())));
                Ok(())
            }),
        }
    }
}

/// Whether evaluating `expr` surely does not store to the slot. Calls and overloads can store to a
/// global.
fn leaves_alone(expr: &Expr, slot: Slot) -> bool {
    let both = |left, right| leaves_alone(left, slot) && leaves_alone(right, slot);
    match &expr.kind {
        ExprKind::Int(_) | ExprKind::Float(_) | ExprKind::Str(_) => true,
        ExprKind::Variable(_) | ExprKind::Field(_) => true,
        ExprKind::Member(owner, _) => leaves_alone(owner, slot),
        ExprKind::Index(target, index) => both(target, index),
        ExprKind::Binary(_, left, right) => slot.as_global().is_none() && both(left, right),
        _ => false,
    }
}
