//! `try`, `catch`, `finally` and `throw`.

use std::cell::Cell;

use super::Interp;
use super::node::{Flow, Frame, Link, Node, Unwind};
use super::operand::{Operand, Slot};
use crate::error::{Error, Kind, Result};
use crate::value::{Opaque, Table, Tag, Value};

/// What a `catch` binds.
#[derive(Clone, Copy)]
pub(crate) enum Caught {
    Nothing,
    Hashmap(Slot),
    Strings(Slot, Slot),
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
pub(crate) struct Suspension {
    /// Not null while the generator is yielding.
    pub resume_point: Slot,
    /// The value that the `try` had ended with, while its `finally` is suspended; or its error.
    pub outcome: Slot,
    pub error: Slot,
}

#[derive(Clone, Copy)]
pub(crate) struct Try {
    pub start: Part,
    pub body: Link,
    pub caught: Caught,
    pub catch: Link,
    pub finally: Option<Link>,
    pub suspension: Option<Suspension>,
    pub next: Link,
}

impl Node for Try {
    fn eval(&self, frame: Frame, vm: &mut Interp) -> Flow {
        let mut outcome = match self.start {
            Part::Body => self
                .body
                .eval(frame, vm)
                .or_else(|_| self.handle(frame, vm)),
            Part::Catch => self.catch.eval(frame, vm),
            Part::Finally => self.restore(frame, vm),
        };
        if let Some(finally) = self.finally {
            outcome = self.clean_up(finally, outcome, frame, vm);
        }
        self.next.unless_leaving(outcome?, Tag::Done, frame, vm)
    }
}

impl Try {
    #[inline(never)]
    fn handle(&self, frame: Frame, vm: &mut Interp) -> Flow {
        let error = vm
            .error
            .take_if(|error| error.is_catchable())
            .ok_or(Unwind)?;
        let kind = || Value::from(error.kind().name());
        match self.caught {
            Caught::Nothing => {}
            Caught::Hashmap(slot) => {
                let entries = vec![
                    ("error".into(), kind()),
                    ("message".into(), error.message().into()),
                ];
                slot.set(frame, Table::from_distinct(entries).into());
            }
            Caught::Strings(first, second) => {
                first.set(frame, kind());
                second.set(frame, error.message().into());
            }
        }
        drop(error);
        self.catch.eval(frame, vm)
    }

    fn yielding(&self, frame: Frame) -> Option<Suspension> {
        self.suspension
            .filter(|slots| slots.resume_point.peek(frame).tag != Tag::Null)
    }

    #[inline(never)]
    fn clean_up(&self, finally: Link, outcome: Flow, frame: Frame, vm: &mut Interp) -> Flow {
        let pending = match outcome {
            Ok(yielded) if self.yielding(frame).is_some() => return Ok(yielded),
            Ok(outcome) => Ok(outcome),
            Err(unwind) => Err(vm
                .error
                .take_if(|error| error.is_catchable())
                .ok_or(unwind)?),
        };
        let own = finally.eval(frame, vm)?;
        if own.raw().tag == Tag::Done {
            return pending.map_err(|error| vm.park(error));
        }
        if let Some(slots) = self.yielding(frame) {
            match pending {
                Ok(outcome) => slots.outcome.set(frame, outcome),
                Err(error) => slots
                    .error
                    .set(frame, Opaque::create(Cell::new(Some(error)))),
            }
        }
        Ok(own)
    }

    #[cold]
    fn restore(&self, frame: Frame, vm: &mut Interp) -> Flow {
        let slots = self
            .suspension
            .expect("only a generator starts in `finally`");
        let saved = slots.error.read(frame);
        let error = saved
            .as_opaque()
            .and_then(Opaque::get)
            .and_then(Cell::<Option<Error>>::take);
        match error {
            Some(error) => Err(vm.park(error)),
            None => Ok(slots.outcome.read(frame)),
        }
    }
}

impl Interp {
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
