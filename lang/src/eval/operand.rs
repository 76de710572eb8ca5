//! Operands: what a node can read without calling another node.

use super::Interp;
use super::globals::GlobalUse;
use super::node::{Flow, Frame, Kept, Link, Node};
use crate::value::{Raw, SharedCell, Tag, Value};

pub(crate) trait Operand: Sized + 'static {
    /// Whether `look` can succeed.
    const CAN_PEEK: bool = true;

    /// The value without a reference to it, or unset if getting it takes more than a few loads.
    /// With `FAR` it may also search, in a hashmap say. It has no effect, so a node may give up and
    /// start again the general way. The result is alive until something is stored or run.
    fn look<const FAR: bool>(&self, frame: Frame) -> Raw;

    /// The general way.
    fn compute(&self, frame: Frame, vm: &mut Interp) -> Flow;

    #[inline(always)]
    fn peek(&self, frame: Frame) -> Raw {
        self.look::<false>(frame)
    }

    #[inline(always)]
    fn get(&self, frame: Frame, vm: &mut Interp) -> Flow {
        if Self::CAN_PEEK
            && let Some(raw) = self.peek(frame).known()
        {
            // SAFETY: nothing has happened since the peek.
            return Ok(unsafe { raw.to_owned() });
        }
        self.get_slowly(frame, vm)
    }

    /// `get` with no inlined peek, for where one has failed.
    #[inline(always)]
    fn get_slowly(&self, frame: Frame, vm: &mut Interp) -> Flow {
        if Self::CAN_PEEK {
            return look_or_compute(self, frame, vm);
        }
        self.compute(frame, vm)
    }

    #[inline(always)]
    fn get_after(&self, has_peeked: bool, frame: Frame, vm: &mut Interp) -> Flow {
        if has_peeked {
            return self.get_slowly(frame, vm);
        }
        self.get(frame, vm)
    }
}

/// Out of line, so that a node whose fast path makes no call needs no stack frame.
#[inline(never)]
fn look_or_compute(operand: &impl Operand, frame: Frame, vm: &mut Interp) -> Flow {
    match operand.look::<true>(frame).known() {
        // SAFETY: nothing has happened since the look.
        Some(raw) => Ok(unsafe { raw.to_owned() }),
        None => operand.compute(frame, vm),
    }
}

/// An operand as a node of its own.
pub(crate) struct Evaluate<O>(pub O);

impl<O: Operand> Node for Evaluate<O> {
    #[inline(always)]
    fn eval(&self, frame: Frame, vm: &mut Interp) -> Flow {
        self.0.get(frame, vm)
    }
}

impl Operand for Link {
    const CAN_PEEK: bool = false;

    #[inline(always)]
    fn look<const FAR: bool>(&self, _: Frame) -> Raw {
        Raw::UNSET
    }

    #[inline(always)]
    fn compute(&self, frame: Frame, vm: &mut Interp) -> Flow {
        self.eval(frame, vm)
    }
}

#[derive(Clone, Copy)]
pub(crate) struct IntLiteral(pub i64);

impl Operand for IntLiteral {
    #[inline(always)]
    fn look<const FAR: bool>(&self, _: Frame) -> Raw {
        Raw::int(self.0)
    }

    fn compute(&self, _: Frame, _: &mut Interp) -> Flow {
        Ok(self.0.into())
    }
}

/// A local, a global or a literal. The mask keeps or clears the frame's address, so one kind of
/// node serves all three.
#[derive(Clone, Copy)]
pub(crate) struct Slot {
    mask: usize,
    offset: usize,
    global: Option<Kept<GlobalUse>>,
}

impl Slot {
    pub fn local(index: usize) -> Slot {
        Slot {
            mask: usize::MAX,
            offset: index * size_of::<Value>(),
            global: None,
        }
    }

    pub fn global(global: Kept<GlobalUse>) -> Slot {
        Slot {
            mask: 0,
            offset: global.global.address().expose_provenance(),
            global: Some(global),
        }
    }

    /// Must never be stored to.
    pub fn literal(value: Kept<Value>) -> Slot {
        Slot {
            mask: 0,
            offset: std::ptr::from_ref::<Value>(&value).expose_provenance(),
            global: None,
        }
    }

    pub fn as_global(&self) -> Option<Kept<GlobalUse>> {
        self.global
    }

    #[inline(always)]
    pub fn address(&self, frame: Frame) -> *mut Value {
        let base = frame.0.expose_provenance() & self.mask;
        std::ptr::with_exposed_provenance_mut(base + self.offset)
    }

    #[inline(always)]
    pub fn set(&self, frame: Frame, value: Value) {
        // SAFETY: the slot exists, and no reference to its contents is ever kept.
        drop(unsafe { self.address(frame).replace(value) });
    }

    /// Neither slot may be a global.
    #[inline(always)]
    pub fn set_if_null(&self, frame: Frame, source: &Slot) {
        if self.peek(frame).tag == Tag::Null {
            // SAFETY: as in `set`, and null needs no drop.
            unsafe { self.address(frame).write(source.read(frame)) }
        }
    }

    /// Leaves null in a slot that is not a global.
    pub fn take(&self, frame: Frame) -> Value {
        // SAFETY: as in `set`.
        unsafe { self.address(frame).replace(Value::NULL) }
    }

    /// The value of a slot that is not a global.
    #[inline(always)]
    pub fn read(&self, frame: Frame) -> Value {
        // SAFETY: the slot keeps it alive.
        unsafe { self.peek(frame).to_owned() }
    }
}

impl Operand for Slot {
    #[inline(always)]
    fn look<const FAR: bool>(&self, frame: Frame) -> Raw {
        // SAFETY: the slot exists.
        unsafe { &*self.address(frame) }.raw()
    }

    fn compute(&self, frame: Frame, vm: &mut Interp) -> Flow {
        match self.global {
            Some(global) => global.read(frame, vm),
            None => Ok(self.read(frame)),
        }
    }
}

/// A variable that closures share: its slot holds a cell.
#[derive(Clone, Copy)]
pub(crate) struct Shared(pub usize);

impl Shared {
    #[inline(always)]
    pub fn cell(&self, frame: Frame) -> &SharedCell {
        // SAFETY: the function's first nodes put a cell in this slot, and nothing replaces it.
        unsafe { &*(*frame.slot(self.0)).raw().pointer() }
    }
}

impl Operand for Shared {
    #[inline(always)]
    fn look<const FAR: bool>(&self, frame: Frame) -> Raw {
        // SAFETY: the cell is alive.
        unsafe { &*self.cell(frame).address() }.raw()
    }

    fn compute(&self, frame: Frame, _: &mut Interp) -> Flow {
        Ok(self.cell(frame).get())
    }
}

/// Any operand, for the nodes that are not generic. A slot costs a predictable branch instead of a
/// call.
#[derive(Clone, Copy)]
pub(crate) enum AnyOperand {
    Slot(Slot),
    Node(Link),
}

impl AnyOperand {
    pub fn as_slot(&self) -> Option<Slot> {
        match self {
            AnyOperand::Slot(slot) => Some(*slot),
            AnyOperand::Node(_) => None,
        }
    }

    #[inline(always)]
    pub fn peek(&self, frame: Frame) -> Raw {
        match self {
            AnyOperand::Slot(slot) => slot.peek(frame),
            AnyOperand::Node(_) => Raw::UNSET,
        }
    }

    #[inline(always)]
    pub fn get(&self, frame: Frame, vm: &mut Interp) -> Flow {
        match self {
            AnyOperand::Slot(slot) => slot.get(frame, vm),
            AnyOperand::Node(node) => node.eval(frame, vm),
        }
    }
}
