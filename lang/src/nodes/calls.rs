//! `callee(a, b)`

use std::rc::Rc;

use super::arguments::{Operands, Plain};
use super::core::{Call, Frame, Guess, Link, Node, Slot, Storage};
use super::operand::Operand;
use crate::diagnostic::Location;
use crate::runtime::calls::{self, Supply};
use crate::runtime::{Flow, Interp};
use crate::semantics::mode::INTEGERS;
use crate::source::{Source, Span};
use crate::value::{Class, Value};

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
    #[inline(never)]
    fn call_other(&self, frame: &Frame<'t>, interp: &mut Interp) -> Flow {
        let callee = self.callee.get(frame, interp)?;
        let (operands, span) = (Operands(self.arguments.as_ref(), frame), &self.site.span);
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

impl<'t, Callee: Operand<'t>, Args: Plain<'t>> Node<'t> for FunctionCall<'t, Callee, Args> {
    #[inline(always)]
    fn eval(&self, frame: &Frame<'t>, interp: &mut Interp) -> Flow {
        let operands = Operands(self.arguments.as_ref(), frame);
        let callee = self.callee.borrow::<INTEGERS>(frame, &interp.heap);
        match Call::prepare(
            &mut Storage::new(),
            &callee,
            operands.count(),
            Some(&self.guess),
        ) {
            Some(call) => calls::finish(call, operands, interp, &self.site.span),
            None => self.call_other(frame, interp),
        }
    }
}

/// A call of a global that, when the tree was built, held a native that takes no interpreter.
pub(crate) struct NativeCall<'t, Args>(pub FunctionCall<'t, Slot<'t>, Args>);

impl<'t, Args: Plain<'t>> Node<'t> for NativeCall<'t, Args> {
    #[inline(always)]
    fn eval(&self, frame: &Frame<'t>, interp: &mut Interp) -> Flow {
        let FunctionCall {
            callee,
            arguments,
            site,
            ..
        } = &self.0;
        let Some(native) = callee.borrow_in(frame, &interp.heap).as_native() else {
            return self.0.call_other(frame, interp);
        };
        let operands = Operands(arguments.as_ref(), frame);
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

/// `Name(…)` or `Name.new(…)`, where the name is a variable.
pub(crate) struct Construct<'t, Args> {
    pub class: Slot<'t>,
    pub arguments: Args,
    /// The same call, for a value that is not a struct.
    pub general: Link<'t>,
    pub guess: Guess,
    pub span: Span,
}

impl<'t, Args: Plain<'t>> Node<'t> for Construct<'t, Args> {
    #[inline(always)]
    fn eval(&self, frame: &Frame<'t>, interp: &mut Interp) -> Flow {
        let class: Option<&Class> = self.class.borrow_in(frame, &interp.heap).downcast();
        let Some(class) = class
            .filter(|it| !it.definition.is_enum)
            .map(Class::to_handle)
        else {
            return self.general.eval(frame, interp);
        };
        calls::construct(
            &class,
            Some(&self.guess),
            Operands(self.arguments.as_ref(), frame),
            interp,
            &self.span,
        )
    }
}
