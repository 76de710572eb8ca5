//! Generators: the values of a frame, and the number of the `yield` at which it stopped.

use std::cell::{Cell, RefCell};
use std::rc::Rc;

use super::{Flow, Interp};
use crate::error::{Error, Kind};
use crate::heap::{Block, Borrowed, Heap, Trace, Value};
use crate::managed;
use crate::seam::Code;
use crate::source::Span;

pub struct Generator {
    code: Rc<Code>,
    /// Borrowed while it runs, and empty once it has finished.
    slots: RefCell<Box<[Value]>>,
    /// Which of the code's entries runs next.
    point: Cell<Option<usize>>,
}

managed!(Generator, Generator);

impl Generator {
    /// `slots` is a whole frame for `code`.
    pub(super) fn create(heap: &mut Heap, code: Rc<Code>, slots: Box<[Value]>) -> Value {
        let generator = Value::from(Block::allocate(Generator {
            code,
            slots: RefCell::new(slots),
            point: Cell::new(Some(0)),
        }));
        // Stores to its frame pass no write barrier.
        heap.add_candidate(&generator);
        generator
    }

    /// The next value, or None at the end.
    #[inline(always)]
    pub(crate) fn resume(&self, interp: &mut Interp, span: &Span) -> Flow<Option<Value>> {
        let Ok(mut slots) = self.slots.try_borrow_mut() else {
            let error = Error::new(Kind::Runtime, "the generator is already running");
            return Err(interp.fail(error, *span));
        };
        let Some(point) = self.point.get() else {
            return Ok(None);
        };
        interp.check_depth(span)?;
        let outcome = self.code.run(point, &mut slots, interp, span);
        // A `yield` leaves its number there.
        let slot = self.code.layout().resume_slot;
        let point = slot.and_then(|slot| std::mem::take(&mut slots[slot]).as_int());
        self.point.set(point.map(|point| point as usize));
        if point.is_some() {
            return outcome.map(Some);
        }
        *slots = Box::default();
        outcome.map(|_| None)
    }
}

impl Trace for Generator {
    fn trace(&self, _: &Heap, visit: &mut impl FnMut(Borrowed)) {
        if let Ok(slots) = self.slots.try_borrow() {
            slots.iter().for_each(|value| visit(value.borrow()));
        }
    }

    fn sever(&self, _: &mut Heap) {
        self.point.set(None);
        self.slots.take();
    }
}
