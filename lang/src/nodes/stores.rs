//! Assignments to a variable or a member.

use super::binary::{Operator, Symbol};
use super::control::Action;
use super::core::Slot;
use super::operand::{Operand, Shared, borrow_number};
use crate::heap::{Borrowed, Displaced, FrozenHeap, Scalar, Storable, Str, Tag, Value};
use crate::runtime::{Flow, Global, Interp};
use crate::semantics::arithmetic::on_numbers;
use crate::semantics::mode::{ANY, INTEGERS, Mode};
use crate::semantics::sequences;
use crate::source::Span;
use crate::syntax::ast::BinaryOp;

/// A target that is found without running anything.
pub(crate) trait Place<'t>: Operand<'t> {
    /// Stores the value, unless that needs the write barrier or more than the mode does.
    fn replace<const MODE: Mode>(
        &self,
        heap: &FrozenHeap,
        value: impl Storable,
    ) -> Option<Displaced>;

    /// `replace`, with what `new` makes of its value, unless that is unset.
    #[inline(always)]
    fn change<const MODE: Mode>(
        &self,
        heap: &FrozenHeap,
        new: impl FnOnce(Borrowed) -> Scalar,
    ) -> Option<Displaced> {
        self.replace::<MODE>(heap, new(self.borrow::<MODE>(heap)?).known()?)
    }

    /// The general way.
    fn store(&self, value: Value, interp: &mut Interp) -> Flow<()>;

    /// Whether `store` may fail although the place has a value.
    fn is_constant(&self) -> bool {
        false
    }

    #[inline(always)]
    fn put(&self, mut value: Value, interp: &mut Interp) -> Flow<()> {
        let Some(old) = self.replace::<INTEGERS>(&interp.heap, &mut value) else {
            return self.store(value, interp);
        };
        drop(value);
        interp.heap.claim(old);
        Ok(())
    }
}

impl<'t> Place<'t> for Slot<'t> {
    #[inline]
    fn replace<const MODE: Mode>(&self, _: &FrozenHeap, value: impl Storable) -> Option<Displaced> {
        Some(self.cell.replace(value.into_value()))
    }

    #[inline]
    fn store(&self, value: Value, interp: &mut Interp) -> Flow<()> {
        self.set(&mut interp.heap, value);
        Ok(())
    }
}

impl<'t> Place<'t> for Shared<'t> {
    #[inline]
    fn replace<const MODE: Mode>(
        &self,
        heap: &FrozenHeap,
        value: impl Storable,
    ) -> Option<Displaced> {
        let home = self.home(heap)?;
        (!home.needs_barrier(value.as_value())).then(|| home.replace(value.into_value()))
    }

    #[inline(never)]
    fn store(&self, value: Value, interp: &mut Interp) -> Flow<()> {
        if let Some(home) = self.home(&interp.heap).map(|home| home.to_handle()) {
            home.assign(&mut interp.heap, value);
        }
        Ok(())
    }
}

/// A global whose name has no lower-case letter, so that it may be a constant.
#[derive(Clone, Copy)]
pub(crate) struct Guarded<'t> {
    pub slot: Slot<'t>,
    pub global: &'t Global,
    pub span: Span,
}

impl<'t> Operand<'t> for Guarded<'t> {
    #[inline]
    fn borrow<'a, const MODE: Mode>(&'a self, heap: &'a FrozenHeap) -> Option<Borrowed<'a>> {
        self.slot.borrow_in(heap).known()
    }

    fn compute(&self, interp: &mut Interp) -> Flow {
        self.slot.compute(interp)
    }
}

impl<'t> Place<'t> for Guarded<'t> {
    #[inline]
    fn replace<const MODE: Mode>(
        &self,
        heap: &FrozenHeap,
        value: impl Storable,
    ) -> Option<Displaced> {
        (!self.is_constant()).then(|| self.slot.replace::<MODE>(heap, value))?
    }

    #[inline(never)]
    fn store(&self, value: Value, interp: &mut Interp) -> Flow<()> {
        let stored = self.global.assign(&mut interp.heap, value);
        interp.check(stored, self.span)
    }

    fn is_constant(&self) -> bool {
        self.global.is_constant.get()
    }
}

#[inline(always)]
fn replace_number<'t>(
    place: &impl Place<'t>,
    new: Scalar,
    interp: &mut Interp,
) -> Result<Displaced, Flow<()>> {
    let old = place.replace::<INTEGERS>(&interp.heap, new);
    old.ok_or_else(|| store_outcome(place, Ok(new.to_value()), interp))
}

#[cold]
#[inline(never)]
fn store_outcome<'t>(place: &impl Place<'t>, outcome: Flow, interp: &mut Interp) -> Flow<()> {
    place.store(outcome?, interp)
}

/// `place = source`
pub(crate) struct Assign<P, Source> {
    pub place: P,
    pub source: Source,
}

impl<'t, P: Place<'t>, Source: Operand<'t>> Action<'t> for Assign<P, Source> {
    const CAN_ATTEMPT: bool = Source::CAN_BORROW;
    const ADAPTS: bool = Source::ADAPTS || (Source::CAN_BORROW && P::ADAPTS);
    const HAS_SCALAR_MODE: bool = Source::HAS_SCALAR_MODE;

    #[inline(always)]
    fn expecting<const MODE: Mode>(&self, interp: &mut Interp) -> Result<Displaced, Flow<()>> {
        match self.source.expect::<MODE>(interp) {
            Ok(new) => replace_number(&self.place, new, interp),
            Err(outcome) => Err(store_outcome(&self.place, outcome, interp)),
        }
    }

    #[inline(always)]
    fn attempt<const MODE: Mode>(&self, heap: &FrozenHeap) -> Option<Displaced> {
        let value = self.source.borrow_known::<MODE>(heap)?;
        self.place.replace::<MODE>(heap, value)
    }

    #[inline(always)]
    fn perform(&self, interp: &mut Interp) -> Flow<()> {
        let value = self.source.compute(interp)?;
        self.place.put(value, interp)
    }
}

/// Finishes `target op= right`, where the target held `old`, and gives the new value.
///
/// The target lets go of a string or list while it grows, so that it can grow in place.
#[inline(always)]
pub(crate) fn update(
    (mut old, op, right): (Value, impl Symbol, Value),
    interp: &mut Interp,
    span: Span,
    store: impl Fn(Value, &mut Interp) -> Flow<()>,
) -> Flow {
    if op.op() != BinaryOp::Add || !matches!(old.tag(), Tag::Str | Tag::List) {
        let new = op.general(old, right, interp, span)?;
        return store(new.clone(), interp).map(|()| new);
    }
    let more = if old.is_string() {
        interp.to_text(&right)
    } else {
        Ok(right)
    };
    let more = interp.check(more, span)?;
    store(Value::NULL, interp)?;
    let grown = sequences::append(&mut interp.heap, &mut old, &more);
    store(old.clone(), interp)?;
    interp.check(grown, span).map(|()| old)
}

/// `place op= source`
pub(crate) struct Update<P, Op, Source> {
    pub place: P,
    pub op: Op,
    pub source: Source,
    pub span: Span,
}

impl<'t, P: Place<'t>, Op: Symbol, Source: Operand<'t>> Update<P, Op, Source> {
    #[inline(never)]
    fn perform_slowly(&self, interp: &mut Interp) -> Flow<()> {
        let old = self.place.get_slowly(interp)?;
        let right = self.source.get_slowly(interp);
        self.after_source(old, right, interp)
    }

    #[inline(never)]
    fn after_source(&self, old: Value, right: Flow, interp: &mut Interp) -> Flow<()> {
        update_place(&self.place, (old, self.op, right?), interp, self.span)
    }
}

/// Adds to the string in a place, if that takes no allocation.
#[inline(always)]
fn append_in_place<'t>(
    place: &impl Place<'t>,
    more: &Value,
    heap: &FrozenHeap,
) -> Option<Displaced> {
    let old = place.borrow::<ANY>(heap)?;
    if let Some(new) = old.join_short(more) {
        return place.replace::<ANY>(heap, new);
    }
    let string = old.downcast::<Str>().filter(|_| !place.is_constant())?;
    string
        .try_append(more.borrow())
        .then_some(Displaced::NOTHING)
}

#[inline(never)]
fn update_place<'t>(
    place: &impl Place<'t>,
    (mut old, op, right): (Value, impl Symbol, Value),
    interp: &mut Interp,
    span: Span,
) -> Flow<()> {
    if op.op() == BinaryOp::Add
        && old.is_string()
        && place
            .borrow::<ANY>(&interp.heap)
            .is_some_and(|it| it.is(&old))
    {
        drop(old);
        if let Some(old) = append_in_place(place, &right, &interp.heap) {
            interp.heap.claim(old);
            return Ok(());
        }
        old = place.get_slowly(interp)?;
    }
    let store = |value, interp: &mut Interp| place.put(value, interp);
    update((old, op, right), interp, span, store).map(drop)
}

impl<'t, P: Place<'t>, Op: Symbol, Source: Operand<'t>> Action<'t> for Update<P, Op, Source> {
    const CAN_ATTEMPT: bool = Source::CAN_BORROW;
    const ADAPTS: bool = true;
    const HAS_SCALAR_MODE: bool = true;

    #[inline(always)]
    fn attempt<const MODE: Mode>(&self, heap: &FrozenHeap) -> Option<Displaced> {
        let right = self.source.borrow::<MODE>(heap)?;
        let changed = self.place.change::<MODE>(
            heap,
            #[inline(always)]
            |old| on_numbers::<MODE>(self.op.op(), &old, &right),
        );
        match changed {
            None if MODE == ANY && self.op.op() == BinaryOp::Add => {
                append_in_place(&self.place, &right, heap)
            }
            changed => changed,
        }
    }

    #[inline(always)]
    fn expecting<const MODE: Mode>(&self, interp: &mut Interp) -> Result<Displaced, Flow<()>> {
        let Some(old) = borrow_number::<MODE>(&self.place, &interp.heap) else {
            return Err(self.perform_slowly(interp));
        };
        let result = |right: Scalar| {
            self.op
                .on_numbers::<MODE>(old, right)
                .known()
                .ok_or(Ok(right.to_value()))
        };
        match self.source.expect::<MODE>(interp).and_then(result) {
            Ok(new) => replace_number(&self.place, new, interp),
            Err(right) => Err(self.after_source(old.to_value(), right, interp)),
        }
    }

    #[inline(always)]
    fn perform(&self, interp: &mut Interp) -> Flow<()> {
        match Self::CAN_ATTEMPT {
            true => self.perform_slowly(interp),
            false => self.expecting::<ANY>(interp).map_or_else(
                |outcome| outcome,
                |old| {
                    interp.heap.claim(old);
                    Ok(())
                },
            ),
        }
    }
}
