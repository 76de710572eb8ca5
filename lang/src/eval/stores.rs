//! Assignments.

use std::rc::Rc;

use super::binary::Symbol;
use super::control::Action;
use super::globals::Global;
use super::node::{Flow, Frame};
use super::operand::{Member, Operand, Shared, Slot};
use super::{Interp, indexing, operators};
use crate::source::Span;
use crate::syntax::ast::BinaryOp;
use crate::value::{List, Object, Raw, Tag, Value};

/// A variable or a member: a target that is found without running anything.
pub(crate) trait Place: Operand {
    /// Where its value is, if `value` may be stored there with no call and no word to the cycle collector.
    /// It may hold unset. A missing field may be added as null.
    fn locate(&self, frame: Frame, value: Raw, may_add: bool) -> Option<*mut Value>;

    /// The general way.
    fn store(&self, frame: Frame, value: Value, vm: &mut Interp) -> Flow<()>;

    #[inline(always)]
    fn put(&self, frame: Frame, value: Value, vm: &mut Interp) -> Flow<()> {
        let Some(address) = self.locate(frame, value.raw(), true) else {
            return self.store(frame, value, vm);
        };
        // SAFETY: it was just located.
        drop(unsafe { address.replace(value) });
        Ok(())
    }
}

impl Place for Slot {
    #[inline(always)]
    fn locate(&self, frame: Frame, _: Raw, _: bool) -> Option<*mut Value> {
        Some(self.address(frame))
    }

    #[inline(always)]
    fn store(&self, frame: Frame, value: Value, _: &mut Interp) -> Flow<()> {
        self.set(frame, value);
        Ok(())
    }
}

impl Place for Shared {
    #[inline(always)]
    fn locate(&self, frame: Frame, value: Raw, _: bool) -> Option<*mut Value> {
        (!value.is_container()).then(|| self.cell(frame).address())
    }

    #[inline(never)]
    fn store(&self, frame: Frame, value: Value, _: &mut Interp) -> Flow<()> {
        self.cell(frame).set(value);
        Ok(())
    }
}

impl Place for Member<Slot> {
    #[inline(always)]
    fn locate(&self, frame: Frame, value: Raw, may_add: bool) -> Option<*mut Value> {
        // SAFETY: the slot keeps it alive.
        unsafe { self.site.locate(self.owner.peek(frame), value, may_add) }
    }

    #[inline(never)]
    fn store(&self, frame: Frame, value: Value, vm: &mut Interp) -> Flow<()> {
        // SAFETY: the slot keeps it alive, and `Object::store` runs no Kiwi code.
        if let Some(object) = unsafe { self.owner.peek(frame).downcast::<Object>() }
            && object.can_skip_note(value.raw())
        {
            object.store(&self.site.name, value, &self.site.cache);
            return Ok(());
        }
        let owner = self.owner.get(frame, vm)?;
        self.site.write(&owner, value, vm)
    }
}

/// A global whose name has no lower-case letter, so that it may be a constant.
#[derive(Clone)]
pub(crate) struct Guarded {
    pub slot: Slot,
    pub global: Rc<Global>,
    pub span: Span,
}

impl Operand for Guarded {
    #[inline(always)]
    fn peek(&self, frame: Frame) -> Raw {
        self.slot.peek(frame)
    }

    fn compute(&self, frame: Frame, vm: &mut Interp) -> Flow {
        self.slot.compute(frame, vm)
    }
}

impl Place for Guarded {
    #[inline(always)]
    fn locate(&self, frame: Frame, _: Raw, _: bool) -> Option<*mut Value> {
        (!self.global.is_constant.get()).then(|| self.slot.address(frame))
    }

    #[inline(never)]
    fn store(&self, _: Frame, value: Value, vm: &mut Interp) -> Flow<()> {
        vm.check(self.global.assign(value), self.span)
    }
}

/// `place = source`
pub(crate) struct Assign<P, Source> {
    pub place: P,
    pub source: Source,
}

impl<P: Place, Source: Operand> Action for Assign<P, Source> {
    const CAN_ATTEMPT: bool = Source::CAN_PEEK;

    #[inline(always)]
    fn attempt(&self, frame: Frame) -> bool {
        let value = self.source.peek(frame);
        if value.is_unset() {
            return false;
        }
        // SAFETY: one was just located and the other just peeked at.
        let overwrite = |address: *mut Value| unsafe { (*address).overwrite(value) };
        self.place.locate(frame, value, true).is_some_and(overwrite)
    }

    #[inline(always)]
    fn perform(&self, frame: Frame, vm: &mut Interp) -> Flow<()> {
        let value = self.source.get(frame, vm)?;
        self.place.put(frame, value, vm)
    }
}

/// Finishes `target op= right`, where the target held `old`, and gives the new value.
///
/// The target lets go of a string or list while it grows, so that it can grow in place.
#[inline(always)]
pub(crate) fn update(
    (mut old, op, right): (Value, impl Symbol, Value),
    vm: &mut Interp,
    span: Span,
    store: impl Fn(Value, &mut Interp) -> Flow<()>,
) -> Flow {
    if op.op() == BinaryOp::Add && matches!(old.raw().tag, Tag::Str | Tag::List) {
        let more = vm.addend(&old, &right);
        let more = vm.check(more, span)?;
        store(Value::NULL, vm)?;
        let grown = operators::grow(&mut old, &more);
        store(old.clone(), vm)?;
        return vm.check(grown, span).map(|()| old);
    }
    let new = super::binary::Operator::general(op, old, right, vm, span)?;
    store(new.clone(), vm)?;
    Ok(new)
}

/// `place op= source`
pub(crate) struct Update<P, Op, Source> {
    pub place: P,
    pub op: Op,
    pub source: Source,
    pub span: Span,
}

#[inline(never)]
fn update_place<P: Place>(
    place: &P,
    operation: (Value, impl Symbol, Value),
    frame: Frame,
    vm: &mut Interp,
    span: Span,
) -> Flow<()> {
    update(operation, vm, span, |value, vm| place.put(frame, value, vm)).map(drop)
}

impl<P: Place, Op: Symbol, Source: Operand> Action for Update<P, Op, Source> {
    const CAN_ATTEMPT: bool = Source::CAN_PEEK;

    #[inline(always)]
    fn attempt(&self, frame: Frame) -> bool {
        let Some(address) = self.place.locate(frame, Raw::NULL, false) else {
            return false;
        };
        // SAFETY: one was just located and the other just peeked at.
        unsafe { update_quickly(&mut *address, self.op.op(), self.source.peek(frame)) }
    }

    #[inline(always)]
    fn perform(&self, frame: Frame, vm: &mut Interp) -> Flow<()> {
        let old = self.place.get(frame, vm)?;
        let right = self.source.get(frame, vm)?;
        let new = operators::on_numbers(self.op.op(), old.raw(), right.raw());
        if !new.is_unset() {
            return self.place.put(frame, Value::scalar(new), vm);
        }
        update_place(&self.place, (old, self.op, right), frame, vm, self.span)
    }
}

/// `target op= right` where that takes no call.
///
/// # Safety
/// What `right` points to, if anything, is alive.
#[inline(always)]
unsafe fn update_quickly(target: &mut Value, op: BinaryOp, right: Raw) -> bool {
    let new = operators::on_numbers(op, target.raw(), right);
    if new.is_unset() {
        return op == BinaryOp::Add && target.append_short(right);
    }
    // The old value is a number, which needs no drop.
    std::mem::forget(std::mem::replace(target, Value::scalar(new)));
    true
}

/// `target[index] = source`, or with an operator `target[index] op= source`.
pub(crate) struct StoreIndex<Target, Index, Op, Source> {
    pub target: Target,
    pub index: Index,
    pub op: Op,
    pub source: Source,
    pub span: Span,
}

/// The operator of an assignment, or none.
pub(crate) trait Combine: Copy + 'static {
    fn operator(self) -> Option<BinaryOp>;
}

impl Combine for () {
    #[inline(always)]
    fn operator(self) -> Option<BinaryOp> {
        None
    }
}

impl<S: Symbol> Combine for S {
    #[inline(always)]
    fn operator(self) -> Option<BinaryOp> {
        Some(self.op())
    }
}

/// # Safety
/// What the three point to, if anything, is alive.
#[inline(always)]
unsafe fn store_item_quickly(target: Raw, index: Raw, op: impl Combine, value: Raw) -> bool {
    if index.tag != Tag::Int || value.is_unset() {
        return false;
    }
    // SAFETY: alive by the caller's word, and the item was just located.
    unsafe {
        let locate = |list: &List| list.locate(index.bits as usize, value);
        match (target.downcast().and_then(locate), op.operator()) {
            (None, _) => false,
            (Some(item), None) => (*item).overwrite(value),
            (Some(item), Some(op)) => update_quickly(&mut *item, op, value),
        }
    }
}

#[inline(never)]
fn store_item(target: Value, index: Value, value: Value, vm: &mut Interp, span: Span) -> Flow<()> {
    let stored = match target.as_map() {
        Some(map) => map.insert(index, value).map(drop),
        None => indexing::write(&target, &index, value),
    };
    vm.check(stored, span)
}

#[inline(never)]
fn update_item(
    (target, index): (Value, Value),
    op: impl Symbol,
    right: Value,
    vm: &mut Interp,
    span: Span,
) -> Flow<()> {
    let on_number = |old| operators::on_numbers(op.op(), old, right.raw());
    if target
        .as_map()
        .is_some_and(|map| map.update_number(&index, on_number))
    {
        return Ok(());
    }
    let old = vm.check(indexing::read(&target, &index), span)?;
    let store = |value, vm: &mut Interp| vm.check(indexing::write(&target, &index, value), span);
    update((old, op, right), vm, span, store).map(drop)
}

impl<Target: Operand, Index: Operand, Op: Combine, Source: Operand> Action
    for StoreIndex<Target, Index, Op, Source>
{
    const CAN_ATTEMPT: bool = Target::CAN_PEEK && Index::CAN_PEEK && Source::CAN_PEEK;

    #[inline(always)]
    fn attempt(&self, frame: Frame) -> bool {
        let (target, index) = (self.target.peek(frame), self.index.peek(frame));
        // SAFETY: all were just peeked at.
        unsafe { store_item_quickly(target, index, self.op, self.source.peek(frame)) }
    }

    #[inline(always)]
    fn perform(&self, frame: Frame, vm: &mut Interp) -> Flow<()> {
        let target = self.target.get(frame, vm)?;
        let index = self.index.get(frame, vm)?;
        let value = self.source.get(frame, vm)?;
        // SAFETY: all are held here.
        if !Self::CAN_ATTEMPT
            && unsafe { store_item_quickly(target.raw(), index.raw(), self.op, value.raw()) }
        {
            return Ok(());
        }
        match self.op.operator() {
            None => store_item(target, index, value, vm, self.span),
            Some(op) => update_item((target, index), op, value, vm, self.span),
        }
    }
}
