//! Assignments.

use std::rc::Rc;

use super::binary::Symbol;
use super::control::Action;
use super::globals::Global;
use super::members::Member;
use super::node::{Flow, Frame};
use super::operand::{Operand, Shared, Slot};
use super::{Interp, operators};
use crate::source::Span;
use crate::syntax::ast::BinaryOp;
use crate::value::{Raw, Tag, Value};

/// A variable or a member: a target that is found without running anything.
pub(crate) trait Place: Operand {
    /// Where its value is, if `value` may be stored there with no word to the cycle collector and,
    /// unless `FAR`, no call. It may hold unset. A missing field may be added as null.
    fn locate<const FAR: bool>(
        &self,
        frame: Frame,
        value: Raw,
        may_add: bool,
    ) -> Option<*mut Value>;

    /// The general way.
    fn store(&self, frame: Frame, value: Value, vm: &mut Interp) -> Flow<()>;

    #[inline(always)]
    fn put(&self, frame: Frame, value: Value, vm: &mut Interp) -> Flow<()> {
        let Some(address) = self.locate::<false>(frame, value.raw(), true) else {
            return self.store(frame, value, vm);
        };
        // SAFETY: it was just located.
        drop(unsafe { address.replace(value) });
        Ok(())
    }
}

impl Place for Slot {
    #[inline(always)]
    fn locate<const FAR: bool>(&self, frame: Frame, _: Raw, _: bool) -> Option<*mut Value> {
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
    fn locate<const FAR: bool>(&self, frame: Frame, value: Raw, _: bool) -> Option<*mut Value> {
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
    fn locate<const FAR: bool>(
        &self,
        frame: Frame,
        value: Raw,
        may_add: bool,
    ) -> Option<*mut Value> {
        // SAFETY: the slot keeps it alive.
        unsafe {
            self.site
                .locate::<FAR>(self.owner.peek(frame), value, may_add)
        }
    }

    #[inline(never)]
    fn store(&self, frame: Frame, value: Value, vm: &mut Interp) -> Flow<()> {
        if let Some(address) = self.locate::<true>(frame, value.raw(), true) {
            // SAFETY: it was just located.
            drop(unsafe { address.replace(value) });
            return Ok(());
        }
        let owner = self.owner.get(frame, vm)?;
        self.site.write(owner, value, vm)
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
    fn look<const FAR: bool>(&self, frame: Frame) -> Raw {
        self.slot.peek(frame)
    }

    fn compute(&self, frame: Frame, vm: &mut Interp) -> Flow {
        self.slot.compute(frame, vm)
    }
}

impl Place for Guarded {
    #[inline(always)]
    fn locate<const FAR: bool>(&self, frame: Frame, _: Raw, _: bool) -> Option<*mut Value> {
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
    fn attempt<const FAR: bool>(&self, frame: Frame) -> bool {
        let Some(value) = self.source.look::<FAR>(frame).known() else {
            return false;
        };
        let address = self.place.locate::<FAR>(frame, value, true);
        // SAFETY: one was just located and the other just looked at.
        address.is_some_and(|address| unsafe { overwrite::<FAR>(address, value) })
    }

    #[inline(always)]
    fn perform(&self, frame: Frame, vm: &mut Interp) -> Flow<()> {
        let value = self.source.compute(frame, vm)?;
        self.place.put(frame, value, vm)
    }
}

/// Stores a copy of `value`. Unless `FAR`, it declines to free the old value, which takes a call.
///
/// # Safety
/// `address` holds a value, and what `value` points to is alive.
#[inline(always)]
pub(crate) unsafe fn overwrite<const FAR: bool>(address: *mut Value, value: Raw) -> bool {
    // SAFETY: by the caller's word.
    unsafe {
        if !FAR {
            return (*address).overwrite(value);
        }
        drop(address.replace(value.to_owned()));
    }
    true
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

impl<P: Place, Op: Symbol, Source: Operand> Update<P, Op, Source> {
    #[inline(never)]
    fn perform_slowly(&self, frame: Frame, vm: &mut Interp) -> Flow<()> {
        let old = self.place.get_slowly(frame, vm)?;
        let right = self.source.get_slowly(frame, vm);
        self.after_source(old, right, frame, vm)
    }

    #[inline(never)]
    fn after_source(&self, old: Value, right: Flow, frame: Frame, vm: &mut Interp) -> Flow<()> {
        update_place(&self.place, (old, self.op, right?), frame, vm, self.span)
    }
}

#[inline(never)]
fn update_place(
    place: &impl Place,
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
    fn attempt<const FAR: bool>(&self, frame: Frame) -> bool {
        let right = self.source.look::<FAR>(frame);
        let address = self.place.locate::<FAR>(frame, Raw::NULL, false);
        // SAFETY: one was just located and the other just looked at.
        address.is_some_and(|address| unsafe {
            update_quickly::<FAR>(&mut *address, self.op.op(), right)
        })
    }

    #[inline(always)]
    fn perform(&self, frame: Frame, vm: &mut Interp) -> Flow<()> {
        let old = self.place.peek(frame);
        if Self::CAN_ATTEMPT || !old.is_number() {
            std::hint::cold_path();
            return self.perform_slowly(frame, vm);
        }
        let right = self.source.compute(frame, vm);
        if let Ok(right) = &right
            && let Some(new) = operators::on_numbers(self.op.op(), old, right.raw()).known()
        {
            return self.place.put(frame, Value::scalar(new), vm);
        }
        std::hint::cold_path();
        self.after_source(Value::scalar(old), right, frame, vm)
    }
}

/// `target op= right` for numbers, and for strings if that takes no call or `FAR` is set.
///
/// # Safety
/// What `right` points to, if anything, is alive.
#[inline(always)]
pub(crate) unsafe fn update_quickly<const FAR: bool>(
    target: &mut Value,
    op: BinaryOp,
    right: Raw,
) -> bool {
    if let Some(new) = operators::on_numbers(op, target.raw(), right).known() {
        // The old value is a number, which needs no drop.
        std::mem::forget(std::mem::replace(target, Value::scalar(new)));
        return true;
    }
    if op != BinaryOp::Add {
        return false;
    }
    if !FAR {
        return target.append_short(right);
    }
    // SAFETY: alive by the caller's word.
    append(target, unsafe { right.to_owned() })
}

#[inline(never)]
fn append(target: &mut Value, more: Value) -> bool {
    target.is_string() && more.is_string() && target.append(&more).is_ok()
}
