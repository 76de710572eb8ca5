//! How errors pass between Rust's results and the evaluator's.

use super::Interp;
use crate::diagnostic::TraceLine;
use crate::error::{Error, Kind, Result};
use crate::source::Span;
use crate::value::{Fault, Native, Value};
use crate::{interrupt, stack};

/// An error is on its way out. It is parked in the interpreter, so that a result fits two
/// registers.
pub struct Unwind(());

pub type Flow<T = Value> = Result<T, Unwind>;

const _: () = assert!(size_of::<Flow>() == 16);

impl Unwind {
    /// The result of a node. The compiler makes a node's last call a jump only if all its ways out
    /// are calls.
    #[cold]
    #[inline(never)]
    pub(crate) fn onward(self) -> Flow {
        std::hint::black_box(Err(self))
    }
}

impl Interp {
    /// Goes from Rust into the evaluator.
    #[inline(always)]
    pub(crate) fn enter<T>(&mut self, work: impl FnOnce(&mut Interp) -> Flow<T>) -> Result<T> {
        work(self).map_err(|unwind| self.unpark(unwind))
    }

    pub(crate) fn park(&mut self, error: Error) -> Unwind {
        self.error = Some(error);
        Unwind(())
    }

    pub(crate) fn unpark(&mut self, _: Unwind) -> Error {
        self.error.take().expect("only `park` starts an unwind")
    }

    /// The error, unless it is one that ends the run.
    pub(crate) fn catch(&mut self, unwind: Unwind) -> Flow<Error> {
        self.error.take_if(|it| it.is_catchable()).ok_or(unwind)
    }

    #[inline]
    pub(crate) fn check<T>(&mut self, result: Result<T>, span: Span) -> Flow<T> {
        result.map_err(|error| self.fail(error, span))
    }

    /// The default span stands for a call from Rust, which has no place in the source.
    #[cold]
    #[inline(never)]
    pub(crate) fn fail(&mut self, error: Error, span: Span) -> Unwind {
        let has_place = span != Span::default();
        self.park(if has_place { error.at(span) } else { error })
    }

    #[cold]
    #[inline(never)]
    pub(super) fn fail_in_native(
        &mut self,
        native: &Native,
        is_method: bool,
        error: Error,
        span: Span,
    ) -> Unwind {
        if is_method && *error.kind() == Kind::ParameterTypeMismatch && error.location().is_none() {
            let kind = (self.library().method_fault)(native.name, Fault::ArgumentType);
            return self.fail(error.with_kind(kind), span);
        }
        self.fail(error, span)
    }

    /// Notes that the error has left a function, which was called at `span`.
    #[cold]
    #[inline(never)]
    pub(crate) fn leave(&mut self, unwind: Unwind, from: &TraceLine, span: Span) -> Unwind {
        let mut error = self.unpark(unwind);
        error.leave(&from.function, &from.location.source, from.location.span);
        self.fail(error, span)
    }

    /// Fails if the stack is nearly used up, or after Ctrl-C.
    #[inline(always)]
    pub(crate) fn check_depth(&mut self, span: &Span) -> Flow<()> {
        self.check_call::<true>(span)
    }

    /// `check_depth`, which looks for Ctrl-C only if the call re-enters its function. Any other call
    /// is repeated by a loop or a recursion, and those look for it.
    #[inline(always)]
    pub(crate) fn check_call<const REENTERS: bool>(&mut self, span: &Span) -> Flow<()> {
        if stack::is_low() || (REENTERS && interrupt::is_requested()) {
            return Err(self.refuse_to_go_on(*span));
        }
        Ok(())
    }

    #[inline(always)]
    pub(crate) fn check_interrupt(&mut self, span: &Span) -> Flow<()> {
        if interrupt::is_requested() {
            return Err(self.refuse_to_go_on(*span));
        }
        Ok(())
    }

    #[cold]
    #[inline(never)]
    fn refuse_to_go_on(&mut self, span: Span) -> Unwind {
        let error = interrupt::check().err().unwrap_or_else(Error::too_deep);
        self.fail(error, span)
    }

    /// The error that `throw value` raises.
    pub fn thrown(&mut self, value: &Value) -> Result<Error> {
        let Some(map) = value.as_map() else {
            return Ok(Error::new(Kind::Kiwi, self.display(value)?));
        };
        let mut text = |key, fallback: &str| match map.field(key) {
            Some(entry) => self.display(&entry),
            None => Ok(fallback.to_owned()),
        };
        let kind = Kind::Named(text("error", "Error")?.into());
        Ok(Error::new(kind, text("message", "")?))
    }
}
