//! `-operand`

use super::operand::Operand;
use crate::heap::{Borrowed, FrozenHeap};
use crate::runtime::{Flow, Interp};
use crate::semantics::arithmetic::negated;
use crate::semantics::mode::Mode;
use crate::semantics::operators;
use crate::source::Span;
use crate::syntax::ast::UnaryOp;

pub(crate) struct Negation<O> {
    pub operand: O,
    pub span: Span,
}

impl<'t, O: Operand<'t>> Operand<'t> for Negation<O> {
    const CAN_BORROW: bool = O::CAN_BORROW;

    #[inline(always)]
    fn borrow<'a, const MODE: Mode>(&'a self, heap: &'a FrozenHeap) -> Option<Borrowed<'a>> {
        negated(&*self.operand.borrow::<MODE>(heap)?).lend()
    }

    #[inline(always)]
    fn compute(&self, interp: &mut Interp) -> Flow {
        let result = operators::unary(UnaryOp::Negate, &self.operand.get(interp)?);
        interp.check(result, self.span)
    }
}
