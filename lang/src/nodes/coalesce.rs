//! `left ?? literal`

use super::core::Slot;
use super::operand::Operand;
use crate::heap::{Borrowed, FrozenHeap};
use crate::runtime::{Flow, Interp};
use crate::semantics::mode::Mode;
use crate::semantics::operators::is_short_circuit;
use crate::syntax::ast::LogicalOp;

pub(crate) struct Coalesce<'t, Left> {
    pub left: Left,
    pub right: Slot<'t>,
}

impl<'t, Left: Operand<'t>> Operand<'t> for Coalesce<'t, Left> {
    const CAN_BORROW: bool = Left::CAN_BORROW;
    const MAY_BE_UNSET: bool = Left::MAY_BE_UNSET;
    const ADAPTS: bool = Left::ADAPTS;

    #[inline(always)]
    fn borrow<'a, const MODE: Mode>(&'a self, heap: &'a FrozenHeap) -> Option<Borrowed<'a>> {
        match self.left.borrow::<MODE>(heap)? {
            left if is_short_circuit(LogicalOp::Coalesce, &left) => Some(left),
            _ => self.right.borrow::<MODE>(heap),
        }
    }

    fn compute(&self, interp: &mut Interp) -> Flow {
        match self.left.get_slowly(interp)? {
            left if is_short_circuit(LogicalOp::Coalesce, &left) => Ok(left),
            _ => Ok(self.right.read()),
        }
    }
}
