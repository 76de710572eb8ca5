//! Assignments to an item of a list or a hashmap.

use super::binary::Symbol;
use super::control::Action;
use super::node::{Flow, Frame};
use super::operand::Operand;
use super::stores::{overwrite, update, update_quickly};
use super::{Interp, indexing, operators};
use crate::source::Span;
use crate::syntax::ast::BinaryOp;
use crate::value::{List, Map, Raw, Tag, Value};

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
unsafe fn store_in_list<const FAR: bool>(
    target: Raw,
    index: Raw,
    op: impl Combine,
    value: Raw,
) -> bool {
    // SAFETY: alive by the caller's word, and the item is used as soon as it is located.
    unsafe {
        if let Some(list) = target.downcast::<List>()
            && index.tag == Tag::Int
            && !value.is_unset()
            && let Some(item) = list.locate(index.bits as usize, value)
        {
            return match op.operator() {
                None => overwrite::<FAR>(item, value),
                Some(op) => update_quickly::<FAR>(&mut *item, op, value),
            };
        }
    }
    false
}

/// # Safety
/// As for `store_in_list`.
#[inline(never)]
unsafe fn store_far(target: Raw, index: Raw, op: impl Combine, value: Raw) -> bool {
    // SAFETY: alive by the caller's word.
    unsafe {
        match (target.downcast::<Map>(), op.operator()) {
            (None, _) => store_in_list::<true>(target, index, op, value),
            _ if index.is_unset() || value.is_unset() => false,
            (Some(map), None) => map.insert(index.to_owned(), value.to_owned()).is_ok(),
            (Some(map), Some(op)) => {
                map.update_number(&index.lend(), |old| operators::on_numbers(op, old, value))
            }
        }
    }
}

#[inline(never)]
fn store_generally(
    target: Value,
    index: Value,
    value: Value,
    op: impl Combine,
    vm: &mut Interp,
    span: Span,
) -> Flow<()> {
    // SAFETY: all are held here.
    if unsafe { store_far(target.raw(), index.raw(), op, value.raw()) } {
        return Ok(());
    }
    let store = |value, vm: &mut Interp| vm.check(indexing::write(&target, &index, value), span);
    let Some(op) = op.operator() else {
        return store(value, vm);
    };
    let old = vm.check(indexing::read(&target, &index), span)?;
    update((old, op, value), vm, span, store).map(drop)
}

impl<Target: Operand, Index: Operand, Op: Combine, Source: Operand> Action
    for StoreIndex<Target, Index, Op, Source>
{
    const CAN_ATTEMPT: bool = Target::CAN_PEEK && Index::CAN_PEEK && Source::CAN_PEEK;

    #[inline(always)]
    fn attempt<const FAR: bool>(&self, frame: Frame) -> bool {
        let (target, index) = (
            self.target.look::<FAR>(frame),
            self.index.look::<FAR>(frame),
        );
        let value = self.source.look::<FAR>(frame);
        // SAFETY: all were just looked at.
        unsafe {
            if FAR {
                return store_far(target, index, self.op, value);
            }
            store_in_list::<false>(target, index, self.op, value)
        }
    }

    #[inline(always)]
    fn perform(&self, frame: Frame, vm: &mut Interp) -> Flow<()> {
        let target = self.target.get_after(Self::CAN_ATTEMPT, frame, vm)?;
        let index = self.index.get_after(Self::CAN_ATTEMPT, frame, vm)?;
        let value = self.source.get_after(Self::CAN_ATTEMPT, frame, vm)?;
        if !Self::CAN_ATTEMPT
// SAFETY: all are held here.
&& unsafe { store_in_list::<false>(target.raw(), index.raw(), self.op, value.raw()) }
        {
            return Ok(());
        }
        store_generally(target, index, value, self.op, vm, self.span)
    }
}
