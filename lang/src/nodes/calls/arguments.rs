//! The arguments of a call.

use std::cell::RefCell;
use std::rc::Rc;

use super::CallSite;
use crate::limits;
use crate::nodes::core::{Call, Guess, Link, Node, Slot, Storage};
use crate::nodes::operand::AnyOperand;
use crate::runtime::calls::Supply;
use crate::runtime::{Flow, Interp, dispatch};
use crate::source::Span;
use crate::syntax::ast::{ArgumentKind, Function};
use crate::value::{Arguments, Closure, Value};

/// A few plain arguments: an array, whose length the compiler then knows, or a slice.
pub(crate) trait Plain<'t>: AsRef<[AnyOperand<'t>]> + 't {}

impl<'t, T: AsRef<[AnyOperand<'t>]> + 't> Plain<'t> for T {}

/// Plain arguments, yet to be evaluated.
#[derive(Clone, Copy)]
pub(crate) struct Operands<'a, 't>(pub &'a [AnyOperand<'t>]);

impl Supply for Operands<'_, '_> {
    #[inline]
    fn count(&self) -> usize {
        self.0.len()
    }

    #[inline(always)]
    fn supply(self, interp: &mut Interp, mut take: impl FnMut(Value)) -> Flow<()> {
        for operand in self.0 {
            take(operand.get(interp)?);
        }
        Ok(())
    }
}

/// Gives each parameter that is null its literal default.
pub(crate) struct Defaults<'t> {
    pub literals: &'t [(Slot<'t>, Slot<'t>)],
    pub body: Link<'t>,
}

impl<'t> Node<'t> for Defaults<'t> {
    #[inline(always)]
    fn eval(&self, interp: &mut Interp) -> Flow {
        for (parameter, default) in self.literals {
            if parameter.borrow_in(&interp.heap).is_null() {
                parameter.set(&mut interp.heap, default.read());
            }
        }
        self.body.eval(interp)
    }
}

/// Arguments of any kind.
#[derive(Clone, Copy)]
pub(crate) struct ArgumentList<'t> {
    pub operands: &'t [AnyOperand<'t>],
    pub kinds: &'t Kinds,
}

pub(crate) struct Kinds {
    each: Vec<ArgumentKind>,
    /// The function that was last called with these names, and where each argument went in its frame.
    placement: RefCell<Option<Rc<Placement>>>,
    guess: Guess,
}

struct Placement {
    function: Rc<Function>,
    positions: Vec<usize>,
    count: usize,
}

impl Kinds {
    pub fn new(each: Vec<ArgumentKind>) -> Kinds {
        let (placement, guess) = Default::default();
        Kinds {
            each,
            placement,
            guess,
        }
    }

    /// None if some argument is spread or has no place.
    #[inline]
    fn placement(&self, closure: &Closure, has_receiver: bool) -> Option<Rc<Placement>> {
        let known = self.placement.borrow().clone();
        let known =
            known.filter(|known| Rc::ptr_eq(&known.function, &closure.prototype().function));
        known.or_else(|| self.place(closure, has_receiver))
    }

    #[inline(never)]
    fn place(&self, closure: &Closure, has_receiver: bool) -> Option<Rc<Placement>> {
        let mut names = Vec::from_iter(has_receiver.then_some(None));
        for kind in &self.each {
            names.push(kind.name()?);
        }
        let function = &closure.prototype().function;
        let positions = dispatch::positions("", &dispatch::parameters_of(function), &names).ok()?;
        let placement = Rc::new(Placement {
            function: function.clone(),
            count: positions.iter().max()? + 1,
            positions,
        });
        self.placement.replace(Some(placement.clone()));
        Some(placement)
    }
}

impl<'t> ArgumentList<'t> {
    /// The operands, if the fast path of a call can take them.
    pub fn plain(&self) -> Option<&'t [AnyOperand<'t>]> {
        let are_positional = self
            .kinds
            .each
            .iter()
            .all(|it| *it == ArgumentKind::Positional);
        (are_positional && self.operands.len() < Storage::SLOTS).then_some(self.operands)
    }

    pub fn evaluate(&self, ignores_names: bool, interp: &mut Interp) -> Flow<Arguments> {
        let mut arguments = Arguments::from(Vec::with_capacity(self.operands.len() + 1));
        for (kind, operand) in self.kinds.each.iter().zip(self.operands) {
            let value = operand.get(interp)?;
            match (kind, value.as_list()) {
                (ArgumentKind::Named(name), _) if !ignores_names => {
                    arguments.named.push((name.clone(), value));
                }
                (ArgumentKind::Spread, Some(list)) => {
                    let count = limits::check_items(arguments.positional.len() + list.len());
                    interp.check(count, Span::default())?;
                    arguments.positional.extend_from_slice(&list.items());
                }
                _ => arguments.positional.push(value),
            }
        }
        Ok(arguments)
    }

    #[inline(always)]
    fn finish<const REENTERS: bool>(
        &self,
        mut call: Call<REENTERS>,
        placement: &Placement,
        receiver: Option<Value>,
        interp: &mut Interp,
        span: &Span,
    ) -> Flow {
        interp.check_call::<REENTERS>(span)?;
        (0..placement.count).for_each(|_| call.push(Value::NULL));
        let positions = &placement.positions[usize::from(receiver.is_some())..];
        if let Some(receiver) = receiver {
            call.set(0, receiver);
        }
        for (operand, &position) in self.operands.iter().zip(positions) {
            call.set(position, operand.get(interp)?);
        }
        call.run::<false>(interp, span)
    }

    #[inline(always)]
    pub fn call(
        &self,
        callee: &Value,
        receiver: Option<Value>,
        interp: &mut Interp,
        site: &CallSite,
    ) -> Flow {
        let (mut storage, span) = (Storage::new(), &site.span);
        if let Some(closure) = callee.downcast::<Closure>()
            && let Some(placement) = self.kinds.placement(closure, receiver.is_some())
        {
            let (count, guess) = (placement.count, Some(&self.kinds.guess));
            if let Some(call) = Call::<false>::prepare(&mut storage, callee, count, guess) {
                return self.finish(call, &placement, receiver, interp, span);
            }
            if let Some(call) = Call::<true>::prepare(&mut storage, callee, count, None) {
                return self.finish(call, &placement, receiver, interp, span);
            }
        }
        let mut arguments = self.evaluate(false, interp)?;
        arguments.positional.splice(..0, receiver);
        site.announce(callee, interp);
        interp.call_general(callee, arguments, *span)
    }
}
