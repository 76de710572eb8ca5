//! `try`, `catch` and `finally`.

use std::cell::Cell;

use super::core::{Link, Node, Slot};
use crate::error::Error;
use crate::heap::Tag;
use crate::runtime::{Flow, Interp, Unwind};
use crate::value::{Opaque, Table, Value};

/// What a `catch` binds.
#[derive(Clone, Copy)]
pub(crate) enum Caught<'t> {
    Nothing,
    Hashmap(Slot<'t>),
    Strings(Slot<'t>, Slot<'t>),
}

/// The part of a `try` at which it starts. Only a generator starts anywhere but in the body.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Part {
    Body,
    Catch,
    Finally,
}

/// The slots through which a `try` lets a `yield` pass.
#[derive(Clone, Copy)]
pub(crate) struct Suspension<'t> {
    /// Not null while the generator is yielding.
    pub resume_point: Slot<'t>,
    /// The value that the `try` had ended with, while its `finally` is suspended; or its error.
    pub outcome: Slot<'t>,
    pub error: Slot<'t>,
}

#[derive(Clone, Copy)]
pub(crate) struct Try<'t> {
    pub start: Part,
    pub body: Link<'t>,
    pub caught: Caught<'t>,
    pub catch: Link<'t>,
    pub finally: Option<Link<'t>>,
    pub suspension: Option<Suspension<'t>>,
    pub next: Link<'t>,
}

impl<'t> Node<'t> for Try<'t> {
    fn eval(&self, interp: &mut Interp) -> Flow {
        let mut outcome = match self.start {
            Part::Body => (self.body.eval(interp)).or_else(|it| self.handle(it, interp)),
            Part::Catch => self.catch.eval(interp),
            Part::Finally => self.restore(interp),
        };
        if let Some(finally) = self.finally {
            outcome = self.clean_up(finally, outcome, interp);
        }
        self.next.unless_leaving(outcome?, Tag::Done, interp)
    }
}

impl<'t> Try<'t> {
    #[inline(never)]
    fn handle(&self, unwind: Unwind, interp: &mut Interp) -> Flow {
        let (error, heap) = (interp.catch(unwind)?, &mut interp.heap);
        let kind = || Value::from(error.kind().name());
        let message = || Value::from(error.message());
        match self.caught {
            Caught::Nothing => {}
            Caught::Hashmap(slot) => {
                let entries = vec![("error".into(), kind()), ("message".into(), message())];
                slot.set(heap, Table::from_distinct(entries).into());
            }
            Caught::Strings(first, second) => {
                first.set(heap, kind());
                second.set(heap, message());
            }
        }
        drop(error);
        self.catch.eval(interp)
    }

    fn yielding(&self) -> Option<Suspension<'t>> {
        self.suspension
            .filter(|slots| !slots.resume_point.read().is_null())
    }

    #[inline(never)]
    fn clean_up(&self, finally: Link<'t>, outcome: Flow, interp: &mut Interp) -> Flow {
        let pending = match outcome {
            Ok(yielded) if self.yielding().is_some() => return Ok(yielded),
            Ok(outcome) => Ok(outcome),
            Err(unwind) => Err(interp.catch(unwind)?),
        };
        let own = finally.eval(interp)?;
        if own.tag() == Tag::Done {
            return pending.map_err(|error| interp.park(error));
        }
        if let Some(slots) = self.yielding() {
            let (slot, saved) = match pending {
                Ok(outcome) => (slots.outcome, outcome),
                Err(error) => (slots.error, Opaque::create(Cell::new(Some(error)))),
            };
            slot.set(&mut interp.heap, saved);
        }
        Ok(own)
    }

    #[cold]
    fn restore(&self, interp: &mut Interp) -> Flow {
        let slots = self
            .suspension
            .expect("only a generator starts in `finally`");
        let saved = slots.error.read();
        let saved: Option<&Cell<Option<Error>>> = saved.as_opaque().and_then(Opaque::get);
        match saved.and_then(Cell::take) {
            Some(error) => Err(interp.park(error)),
            None => Ok(slots.outcome.read()),
        }
    }
}
