//! `math::sqrt(x)` or `text.ord()`: a call that has no effect, and so can be part of another node.

use super::CallSite;
use super::arguments::Operands;
use super::methods::MethodSite;
use crate::heap::{Borrowed, FrozenHeap, Value};
use crate::nodes::core::Slot;
use crate::nodes::operand::Operand;
use crate::runtime::{Flow, Interp, calls};
use crate::semantics::mode::Mode;
use crate::value::{InlineForm, Library, Native};

/// What stood for a native of [`InlineForm::Scalar`] when the tree was built.
#[derive(Clone, Copy)]
pub(crate) enum Callee<'t> {
    Function(Slot<'t>, CallSite<'t>),
    Method(&'t MethodSite<'t>, &'static Library),
}

pub(crate) struct ScalarCall<'t, Argument> {
    pub callee: Callee<'t>,
    /// For a method, the receiver.
    pub argument: Argument,
}

#[inline(always)]
fn apply<'a>(native: Option<&Native>, argument: Borrowed) -> Option<Borrowed<'a>> {
    match native?.inline_form? {
        InlineForm::Scalar(call) => call(argument).lend(),
        _ => None,
    }
}

#[inline(never)]
fn call_function(function: Value, argument: Value, site: &CallSite, interp: &mut Interp) -> Flow {
    if let Some(result) = apply(function.as_native(), argument.borrow()) {
        return Ok(result.to_value());
    }
    site.announce(&function, interp);
    calls::invoke_other(&function, [argument], interp, &site.span)
}

impl<'t, Argument: Operand<'t>> Operand<'t> for ScalarCall<'t, Argument> {
    const CAN_BORROW: bool = Argument::CAN_BORROW;
    const IS_NESTED: bool = true;

    #[inline(always)]
    fn borrow<'a, const MODE: Mode>(&'a self, heap: &'a FrozenHeap) -> Option<Borrowed<'a>> {
        let argument = self.argument.borrow_known::<MODE>(heap)?;
        let native = match &self.callee {
            Callee::Function(function, _) => function.borrow_in(heap).as_native(),
            Callee::Method(..) if argument.object().is_some() => None,
            Callee::Method(site, library) => site.built_in(argument, library),
        };
        apply(native, argument)
    }

    #[inline(always)]
    fn compute(&self, interp: &mut Interp) -> Flow {
        match &self.callee {
            Callee::Function(function, site) => call_function(
                function.get(interp)?,
                self.argument.get(interp)?,
                site,
                interp,
            ),
            Callee::Method(site, _) => {
                site.call_out_of_line(self.argument.get(interp)?, Operands(&[]), interp)
            }
        }
    }
}
