//! Generators: a frame on the heap, and the number of the `yield` at which it stopped.

use std::cell::{Cell, UnsafeCell};
use std::rc::Rc;

use super::Interp;
use super::code::Code;
use super::node::{Flow, Frame};
use crate::error::{Error, Kind};
use crate::source::Span;
use crate::value::cycles::{self, Trace};
use crate::value::{Counted, Header, Value};

#[repr(C)]
pub(crate) struct Generator {
    header: Header,
    code: Rc<Code>,
    /// Empty once it has finished.
    slots: UnsafeCell<Box<[Value]>>,
    /// Which of the code's `resumes` runs next.
    point: Cell<usize>,
    is_running: Cell<bool>,
}

impl Generator {
    /// `slots` is a whole frame for `code`.
    pub(super) fn create(code: Rc<Code>, slots: Box<[Value]>) -> Value {
        let generator = Generator {
            header: Header::default(),
            code,
            slots: UnsafeCell::new(slots),
            point: Cell::new(0),
            is_running: Cell::new(false),
        };
        let generator = generator.into_value();
        // Its frame is stored to with no word to the collector.
        cycles::suspect(generator.raw());
        generator
    }

    /// The next value, or None at the end. The caller keeps the generator alive.
    #[inline(always)]
    pub(super) fn resume(&self, vm: &mut Interp, span: Span) -> Flow<Option<Value>> {
        if self.is_running.get() {
            let error = Error::new(Kind::Runtime, "the generator is already running");
            return Err(vm.fail(error, span));
        }
        let Some(&entry) = self.code.resumes.get(self.point.get()) else {
            return Ok(None);
        };
        vm.check_depth(span)?;
        // SAFETY: it is neither running nor finished, so the frame is whole and nothing else uses
        // it.
        let frame = Frame(unsafe { &mut *self.slots.get() }.as_mut_ptr());
        self.is_running.set(true);
        let outcome = entry.eval(frame, vm);
        self.is_running.set(false);

        // SAFETY: the frame has this slot.
        let point = unsafe { frame.slot(self.code.resume_slot).replace(Value::NULL) };
        if let Some(point) = point.as_int() {
            self.point.set(point as usize);
            return outcome.map(Some);
        }
        self.sever();
        match outcome {
            Ok(_) => Ok(None),
            Err(_) => Err(vm.leave(&self.code, span)),
        }
    }
}

impl Trace for Generator {
    fn trace(&self, visit: &mut impl FnMut(&Value)) {
        if !self.is_running.get() {
            // SAFETY: only a running generator changes its frame.
            unsafe { &*self.slots.get() }.iter().for_each(visit);
        }
    }

    fn sever(&self) {
        self.point.set(usize::MAX);
        // SAFETY: it is not running, so nothing uses the frame.
        drop(unsafe { self.slots.get().replace(Box::default()) });
    }
}
