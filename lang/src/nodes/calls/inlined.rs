//! The nodes of an inlined call: a copy of a small function that has no effect, in its caller's tree.
//!
//! They only lend. When one cannot, the whole call is made the general way, with its errors and its trace.

use std::ptr;

use crate::heap::{Block, Borrowed, FrozenHeap, Scalar};
use crate::nodes::control::usual_truth;
use crate::nodes::core::{Link, Nested, Pure, Scratch, Slot};
use crate::nodes::operand::Operand;
use crate::runtime::{Flow, GlobalUse, Interp};
use crate::semantics::mode::{ANY, Mode};
use crate::syntax::ast::Function;
use crate::value::{Closure, Selector};

/// How a call finds its function.
pub(crate) trait Callee<'t>: Copy + 't {
    /// `first` is the receiver, if there is one.
    fn closure<'a>(
        &'a self,
        first: Borrowed<'a>,
        heap: &'a FrozenHeap,
    ) -> Option<&'a Block<Closure>>;

    #[inline(always)]
    fn function<'a>(&'a self, first: Borrowed<'a>, heap: &'a FrozenHeap) -> Option<&'a Function> {
        Some(&self.closure(first, heap)?.prototype().function)
    }
}

impl<'t> Callee<'t> for Slot<'t> {
    #[inline(always)]
    fn closure<'a>(&'a self, _: Borrowed<'a>, heap: &'a FrozenHeap) -> Option<&'a Block<Closure>> {
        self.borrow_in(heap).downcast()
    }
}

#[derive(Clone, Copy)]
pub(crate) struct MethodName<'t> {
    pub selector: Selector,
    /// For a method of `@` that is called by its bare name: the global that would hide it.
    pub hidden_by: Option<&'t GlobalUse>,
}

impl<'t> Callee<'t> for MethodName<'t> {
    #[inline(always)]
    fn closure<'a>(
        &'a self,
        first: Borrowed<'a>,
        heap: &'a FrozenHeap,
    ) -> Option<&'a Block<Closure>> {
        let is_visible = self.hidden_by.is_none_or(|it| it.is_surely_unset(heap));
        let class = first.object().filter(|_| is_visible)?.class();
        class.method(self.selector)?.downcast()
    }
}

/// Runs the copy of a function, if the call would find that function.
pub(crate) struct Guard<'t, C> {
    pub callee: C,
    /// The receiver, if there is one.
    pub first: Slot<'t>,
    pub function: &'t Function,
    pub body: Nested<'t>,
    /// The guard for another struct's method of that name.
    pub otherwise: Option<Nested<'t>>,
    pub general: Link<'t>,
}

impl<'t, C: Callee<'t>> Pure<'t> for Guard<'t, C> {
    const GIVES_UP: bool = true;

    #[inline(always)]
    fn borrow_or<'a, const MODE: Mode>(
        &'a self,
        heap: &'a FrozenHeap,
        _: impl FnOnce() -> Borrowed<'a>,
    ) -> Borrowed<'a> {
        let found = self.callee.function(self.first.borrow_in(heap), heap);
        if found.is_some_and(|found| ptr::eq(found, self.function)) {
            return self.body.borrow_in(heap);
        }
        let other = self.otherwise.as_ref();
        other.map_or(Scalar::UNSET.into(), |guard| guard.borrow_in(heap))
    }

    fn compute(&self, interp: &mut Interp) -> Flow {
        self.general.eval(interp)
    }
}

/// Gives a parameter or a local its value, for what follows.
pub(crate) struct Let<'t, Source> {
    pub variable: Scratch<'t>,
    pub source: Source,
    pub next: Nested<'t>,
    pub general: Link<'t>,
}

impl<'t, Source: Operand<'t>> Pure<'t> for Let<'t, Source> {
    const HAS_SCALAR_MODE: bool = Source::HAS_SCALAR_MODE;
    const GIVES_UP: bool = true;

    #[inline(always)]
    fn borrow_or<'a, const MODE: Mode>(
        &'a self,
        heap: &'a FrozenHeap,
        missed: impl FnOnce() -> Borrowed<'a>,
    ) -> Borrowed<'a> {
        match self.source.borrow::<MODE>(heap) {
            Some(value) => self.variable.hold(value, &self.next, heap),
            None => missed(),
        }
    }

    fn compute(&self, interp: &mut Interp) -> Flow {
        self.general.eval(interp)
    }
}

/// What [`Branch`](crate::nodes::control::Branch) is to statements.
pub(crate) struct Choice<'t, Condition> {
    pub condition: Condition,
    pub yes: Nested<'t>,
    pub no: Nested<'t>,
}

impl<'t, Condition: Operand<'t>> Pure<'t> for Choice<'t, Condition> {
    const HAS_SCALAR_MODE: bool = Condition::HAS_SCALAR_MODE;

    #[inline(always)]
    fn borrow_or<'a, const MODE: Mode>(
        &'a self,
        heap: &'a FrozenHeap,
        missed: impl FnOnce() -> Borrowed<'a>,
    ) -> Borrowed<'a> {
        let value = self.condition.borrow::<MODE>(heap);
        let any_truth = || Some(value.filter(|_| MODE == ANY)?.known()?.is_truthy());
        match usual_truth(value).or_else(any_truth) {
            Some(true) => self.yes.borrow_in(heap),
            Some(false) => {
                // As in a branch, this keeps the two jumps apart.
                std::sync::atomic::compiler_fence(std::sync::atomic::Ordering::SeqCst);
                self.no.borrow_in(heap)
            }
            None => missed(),
        }
    }
}
