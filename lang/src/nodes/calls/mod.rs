//! The nodes that call something. Here is `callee(a, b)`.
//!
//! A call starts in a mode that expects the callee not to be running. Recursion moves it to `ANY`.

pub(crate) mod arguments;
pub(crate) mod constructors;
pub(crate) mod inline_methods;
pub(crate) mod inlined;
pub(crate) mod methods;
pub(crate) mod scalar;

use std::rc::Rc;

use crate::diagnostic::Location;
use crate::nodes::core::{Adapting, Adaptive, Call, Guess, Node, Slot, Storage};
use crate::nodes::operand::Operand;
use crate::runtime::calls::{self, Supply};
use crate::runtime::{Flow, Interp};
use crate::semantics::mode::{ANY, INTEGERS, Mode};
use crate::source::{Source, Span};
use crate::value::Value;
use arguments::{Operands, Plain};

/// Where a call stands.
#[derive(Clone, Copy)]
pub(crate) struct CallSite<'t> {
    pub source: &'t Rc<Source>,
    pub span: Span,
}

impl CallSite<'_> {
    /// Lets a native that takes the interpreter ask where it was called.
    #[inline]
    pub fn announce(&self, callee: &Value, interp: &mut Interp) {
        if callee.as_native().is_some_and(|native| native.takes_interp) {
            let (source, span) = (self.source.clone(), self.span);
            interp.call_site = Some(Location { source, span });
        }
    }
}

pub(crate) struct FunctionCall<'t, Callee, Args> {
    pub callee: Callee,
    pub arguments: Args,
    pub site: CallSite<'t>,
    pub guess: Guess,
}

/// A callee's arguments, and then the word to it of where it is called.
pub(crate) struct Announced<'a, 't>(pub Operands<'a, 't>, pub &'a CallSite<'t>, pub &'a Value);

impl Supply for Announced<'_, '_> {
    #[inline]
    fn count(&self) -> usize {
        self.0.count()
    }

    #[inline(always)]
    fn supply(self, interp: &mut Interp, take: impl FnMut(Value)) -> Flow<()> {
        self.0.supply(interp, take)?;
        self.1.announce(self.2, interp);
        Ok(())
    }
}

impl<'t, Callee: Operand<'t>, Args: Plain<'t>> FunctionCall<'t, Callee, Args> {
    #[inline(always)]
    fn call_or<const REENTERS: bool>(
        &self,
        interp: &mut Interp,
        other: impl FnOnce(&mut Interp) -> Flow,
    ) -> Flow {
        let (operands, mut storage) = (Operands(self.arguments.as_ref()), Storage::new());
        let callee = self.callee.borrow::<INTEGERS>(&interp.heap);
        let (count, guess) = (operands.count(), Some(&self.guess));
        if let Some(callee) = callee
            && let Some(call) = Call::<REENTERS>::prepare(&mut storage, &callee, count, guess)
        {
            return calls::finish(call, operands, interp, &self.site.span);
        }
        other(interp)
    }

    #[cold]
    #[inline(never)]
    fn call_other(&self, interp: &mut Interp) -> Flow {
        let callee = self.callee.get(interp)?;
        let (operands, span) = (Operands(self.arguments.as_ref()), &self.site.span);
        match callee.as_native() {
            Some(_) => calls::invoke_other(
                &callee,
                Announced(operands, &self.site, &callee),
                interp,
                span,
            ),
            None => calls::invoke(&callee, operands, interp, span),
        }
    }
}

impl<'t, Callee: Operand<'t>, Args: Plain<'t>> Adaptive<'t> for FunctionCall<'t, Callee, Args> {
    const ADAPTS: bool = true;
    const HAS_SCALAR_MODE: bool = false;

    #[inline(always)]
    fn eval<const MODE: Mode>(this: &Adapting<'t, Self>, interp: &mut Interp) -> Flow {
        match MODE {
            ANY => this.call_or::<true>(interp, |interp| this.call_other(interp)),
            _ => this.call_or::<false>(interp, |interp| this.miss(interp)),
        }
    }
}

/// A call of a global that, when the tree was built, held a native that takes no interpreter.
pub(crate) struct NativeCall<'t, Args>(pub FunctionCall<'t, Slot<'t>, Args>);

impl<'t, Args: Plain<'t>> Node<'t> for NativeCall<'t, Args> {
    #[inline(always)]
    fn eval(&self, interp: &mut Interp) -> Flow {
        let FunctionCall {
            callee,
            arguments,
            site,
            ..
        } = &self.0;
        let Some(native) = callee.borrow_in(&interp.heap).as_native() else {
            return self.0.call_other(interp);
        };
        let operands = Operands(arguments.as_ref());
        calls::invoke_native(
            native,
            false,
            operands,
            &mut Storage::new(),
            interp,
            &site.span,
        )
    }
}
