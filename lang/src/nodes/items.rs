//! Assignments to an item of a list or a hashmap.

use super::binary::{Operator, Subscript, Symbol};
use super::control::Action;
use super::operand::{Operand, borrow_both};
use super::stores::update;
use crate::heap::{Block, Borrowed, Displaced, FrozenHeap, Managed, Storable, Value};
use crate::runtime::{Flow, Interp};
use crate::semantics::arithmetic::on_numbers;
use crate::semantics::indexing;
use crate::semantics::mode::{ANY, INTEGERS, Mode};
use crate::source::Span;

/// Whether `value` may be stored into `target` without the write barrier. `is_slot` says that the
/// target was borrowed from a plain variable.
#[inline]
pub(crate) fn skips_barrier<T: Managed>(target: &Block<T>, is_slot: bool, value: &Value) -> bool {
    !target.needs_barrier(value) || (is_slot && target.is_unique() && !value.is(&target.borrow()))
}

/// Replaces an item that exists, if the mode can. Without `SEARCHES`, only a key that is guessed.
#[inline(always)]
fn replace<const MODE: Mode, const SEARCHES: bool>(
    (target, is_slot): (&Value, bool),
    index: &Value,
    value: impl Storable,
    heap: &FrozenHeap,
) -> Option<Displaced> {
    if let Some(list) = target.as_list() {
        let position = index.as_int()? as usize;
        return skips_barrier(list, is_slot, value.as_value())
            .then(|| list.try_replace(position, value))?;
    }
    let map = target.as_map().filter(|_| MODE == ANY)?;
    let position = match SEARCHES {
        true => map.search(heap, index)??,
        false => map.guess(heap, index)?,
    };
    skips_barrier(map, is_slot, value.as_value()).then(|| map.try_replace(position, value))?
}

#[inline(never)]
fn store(
    target: &Value,
    index: Value,
    mut value: Value,
    interp: &mut Interp,
    span: Span,
) -> Flow<()> {
    if let Some(old) = replace::<ANY, false>((target, false), &index, &mut value, &interp.heap) {
        interp.heap.claim(old);
        return Ok(());
    }
    let written = indexing::write(&mut interp.heap, target, index, value);
    interp.check(written, span)
}

/// The target of `target[index] = …`.
pub(crate) struct Item<Target, Index> {
    pub target: Target,
    pub index: Index,
    pub span: Span,
}

/// `item = source`
pub(crate) struct StoreItem<Target, Index, Source> {
    pub item: Item<Target, Index>,
    pub source: Source,
}

impl<'t, Target: Operand<'t>, Index: Operand<'t>, Source: Operand<'t>> Action<'t>
    for StoreItem<Target, Index, Source>
{
    const CAN_ATTEMPT: bool = Target::CAN_BORROW && Index::CAN_BORROW && Source::CAN_BORROW;

    #[inline(always)]
    fn attempt<const MODE: Mode>(&self, heap: &FrozenHeap) -> Option<Displaced> {
        let value = self.source.borrow_known::<MODE>(heap)?;
        let [target, index] = borrow_both::<MODE, _, _>(&self.item.target, &self.item.index, heap)?;
        match Source::IS_NESTED {
            true => replace::<MODE, true>((&target, Target::IS_SLOT), &index, value, heap),
            // A plain value mostly goes into a hashmap under a new key, so a search would be in vain.
            false => replace::<MODE, false>((&target, Target::IS_SLOT), &index, value, heap),
        }
    }

    #[inline(always)]
    fn perform(&self, interp: &mut Interp) -> Flow<()> {
        let target = self.item.target.get(interp)?;
        let index = self.item.index.get(interp)?;
        let mut value = self.source.get(interp)?;
        if !Self::CAN_ATTEMPT
            && let Some(old) =
                replace::<INTEGERS, false>((&target, false), &index, &mut value, &interp.heap)
        {
            interp.heap.claim(old);
            return Ok(());
        }
        store(&target, index, value, interp, self.item.span)
    }
}

/// `item op= source`
pub(crate) struct UpdateItem<Target, Index, Op, Source> {
    pub item: Item<Target, Index>,
    pub op: Op,
    pub source: Source,
}

#[inline(always)]
fn update_number<const MODE: Mode>(
    [target, index]: [Borrowed; 2],
    op: impl Symbol,
    right: &Value,
    heap: &FrozenHeap,
) -> Option<Displaced> {
    if let Some(list) = target.as_list() {
        let position = index.as_int()? as usize;
        let new = on_numbers::<MODE>(op.op(), &*list.borrow_at(heap, position)?, right);
        return list.try_replace(position, new.known()?);
    }
    let map = target.as_map().filter(|_| MODE == ANY)?;
    let position = map.search(heap, &index)??;
    let new = on_numbers::<MODE>(op.op(), &*map.borrow_at(heap, position)?, right);
    map.try_replace(position, new.known()?)
}

#[inline(never)]
fn update_generally(
    (target, index): (Value, Value),
    operation: (Value, impl Symbol, Value),
    interp: &mut Interp,
    span: Span,
) -> Flow<()> {
    let store = |value, interp: &mut Interp| store(&target, index.clone(), value, interp, span);
    update(operation, interp, span, store).map(drop)
}

impl<'t, Target: Operand<'t>, Index: Operand<'t>, Op: Symbol, Source: Operand<'t>> Action<'t>
    for UpdateItem<Target, Index, Op, Source>
{
    const CAN_ATTEMPT: bool = Target::CAN_BORROW && Index::CAN_BORROW && Source::CAN_BORROW;
    const HAS_SCALAR_MODE: bool = true;

    #[inline(always)]
    fn attempt<const MODE: Mode>(&self, heap: &FrozenHeap) -> Option<Displaced> {
        let right = self.source.borrow::<MODE>(heap)?;
        let [target, index] = borrow_both::<MODE, _, _>(&self.item.target, &self.item.index, heap)?;
        update_number::<MODE>([target, index], self.op, &right, heap)
    }

    #[inline(always)]
    fn perform(&self, interp: &mut Interp) -> Flow<()> {
        let Item {
            target,
            index,
            span,
        } = &self.item;
        let (target, index) = (target.get(interp)?, index.get(interp)?);
        let old = match Subscript.fast::<ANY>(target.borrow(), index.borrow(), &interp.heap) {
            Some(old) => old.to_value(),
            None => interp.check(indexing::read(&target, &index), *span)?,
        };
        let right = self.source.get(interp)?;
        if let Some(new) = on_numbers::<ANY>(self.op.op(), &old, &right).known()
            && let Some(old) = replace::<ANY, true>((&target, false), &index, new, &interp.heap)
        {
            interp.heap.claim(old);
            return Ok(());
        }
        update_generally((target, index), (old, self.op, right), interp, *span)
    }
}
