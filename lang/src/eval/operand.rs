//! Operands: what a node can read without calling another node.

use super::Interp;
use super::globals::GlobalUse;
use super::node::{Flow, Frame, Kept, Link, Node};
use crate::source::Span;
use crate::value::{Class, FieldCache, Map, Object, Raw, SharedCell, Value, cycles};

pub(crate) trait Operand: 'static {
    /// Whether `peek` can succeed.
    const CAN_PEEK: bool = true;

    /// The value without a reference to it, or unset if getting it takes more than a few loads.
    /// It has no effect, so a node may give up after peeking and start again the general way.
    /// The result is alive until something is stored or run.
    fn peek(&self, frame: Frame) -> Raw;

    /// The general way.
    fn compute(&self, frame: Frame, vm: &mut Interp) -> Flow;

    #[inline(always)]
    fn get(&self, frame: Frame, vm: &mut Interp) -> Flow {
        if !Self::CAN_PEEK {
            return self.compute(frame, vm);
        }
        let raw = self.peek(frame);
        if raw.is_unset() {
            std::hint::cold_path();
            return compute_apart(self, frame, vm);
        }
        // SAFETY: nothing has happened since the peek.
        Ok(unsafe { raw.to_owned() })
    }
}

/// Out of line, so that a node whose fast path makes no call needs no stack frame.
#[inline(never)]
fn compute_apart<O: Operand + ?Sized>(operand: &O, frame: Frame, vm: &mut Interp) -> Flow {
    operand.compute(frame, vm)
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
    fn peek(&self, _: Frame) -> Raw {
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
    fn peek(&self, _: Frame) -> Raw {
        Raw::int(self.0)
    }

    fn compute(&self, _: Frame, _: &mut Interp) -> Flow {
        Ok(self.0.into())
    }
}

/// A local, a global or a literal. The mask keeps or clears the frame's address, so one kind of node
/// serves all three.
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
    fn peek(&self, frame: Frame) -> Raw {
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
    fn peek(&self, frame: Frame) -> Raw {
        // SAFETY: the cell is alive.
        unsafe { &*self.cell(frame).address() }.raw()
    }

    fn compute(&self, frame: Frame, _: &mut Interp) -> Flow {
        Ok(self.cell(frame).get())
    }
}

/// A `.name` in the code, and where it last found that name.
pub(crate) struct MemberSite {
    pub name: Value,
    pub cache: FieldCache,
    pub span: Span,
}

impl MemberSite {
    /// # Safety
    /// What `owner` points to, if anything, is alive.
    #[inline(always)]
    unsafe fn peek(&self, owner: Raw) -> Raw {
        // SAFETY: alive by the caller's word.
        unsafe {
            if let Some(object) = owner.downcast::<Object>() {
                let field = object.cached_field(&self.cache);
                return field.map_or(Raw::UNSET, |field| (*field).raw());
            }
            let in_map = |map: &Map| map.peek_at(self.cache.entry.get(), self.name.raw());
            owner.downcast().map_or(Raw::UNSET, in_map)
        }
    }

    #[inline(always)]
    pub fn get(&self, owner: &Value, vm: &mut Interp) -> Flow {
        // SAFETY: `owner` keeps itself and its member alive.
        unsafe {
            let found = self.peek(owner.raw());
            if found.is_unset() {
                return self.read(owner.clone(), vm);
            }
            Ok(found.to_owned())
        }
    }

    /// Where the member is, if `value` may be stored there with no word to the cycle collector. With
    /// `may_add`, a missing field may be added as null.
    ///
    /// # Safety
    /// What `owner` points to, if anything, is kept alive by a variable or a temporary.
    #[inline(always)]
    pub unsafe fn locate(&self, owner: Raw, value: Raw, may_add: bool) -> Option<*mut Value> {
        // SAFETY: alive by the caller's word.
        let Some(object) = (unsafe { owner.downcast::<Object>() }) else {
            // SAFETY: as above.
            let map = unsafe { owner.downcast::<Map>() }?;
            return map.locate_at(self.cache.entry.get(), self.name.raw(), value);
        };
        if !object.can_skip_note(value) {
            return None;
        }
        match object.cached_field(&self.cache) {
            None if may_add => object.add_cached(&self.cache),
            field => field,
        }
    }

    #[inline(always)]
    pub fn put(&self, owner: &Value, value: Value, vm: &mut Interp) -> Flow<()> {
        // SAFETY: `owner` is a temporary, and the address is used at once.
        unsafe {
            match self.locate(owner.raw(), value.raw(), true) {
                Some(address) => drop(address.replace(value)),
                None => self.write(owner, value, vm)?,
            }
        }
        Ok(())
    }

    #[inline(never)]
    pub fn read(&self, owner: Value, vm: &mut Interp) -> Flow {
        if let Some(object) = owner.as_object() {
            return Ok(object.get_noting(&self.name, &self.cache).into());
        }
        let found = match owner.as_map().or(owner.as_class().map(Class::statics)) {
            Some(map) => map
                .get_noting(&self.name, &self.cache.entry)
                .map(Value::from),
            None => vm.package_member(&owner, &self.name),
        };
        vm.check(found, self.span)
    }

    #[inline(never)]
    pub fn write(&self, owner: &Value, value: Value, vm: &mut Interp) -> Flow<()> {
        if let Some(object) = owner.as_object() {
            cycles::note_store(object, &value);
            object.store(&self.name, value, &self.cache);
            return Ok(());
        }
        let stored = match owner.as_map().or(owner.as_class().map(Class::statics)) {
            Some(map) => map.insert_noting(&self.name, value, &self.cache.entry),
            None => vm.set_package_member(owner, &self.name, value),
        };
        vm.check(stored, self.span)
    }
}

/// `owner.name` and `@name`.
pub(crate) struct Member<Owner> {
    pub owner: Owner,
    pub site: MemberSite,
}

impl<Owner: Operand> Operand for Member<Owner> {
    const CAN_PEEK: bool = Owner::CAN_PEEK;

    #[inline(always)]
    fn peek(&self, frame: Frame) -> Raw {
        // SAFETY: it was just peeked at.
        unsafe { self.site.peek(self.owner.peek(frame)) }
    }

    #[inline(always)]
    fn compute(&self, frame: Frame, vm: &mut Interp) -> Flow {
        let owner = self.owner.get(frame, vm)?;
        if !Owner::CAN_PEEK {
            return self.site.get(&owner, vm);
        }
        self.site.read(owner, vm)
    }
}

/// Any operand, for the nodes that are not generic. A slot costs a predictable branch instead of a call.
#[derive(Clone, Copy)]
pub(crate) enum AnyOperand {
    Slot(Slot),
    Node(Link),
}

impl AnyOperand {
    #[inline(always)]
    pub fn get(&self, frame: Frame, vm: &mut Interp) -> Flow {
        match self {
            AnyOperand::Slot(slot) => slot.get(frame, vm),
            AnyOperand::Node(node) => node.eval(frame, vm),
        }
    }
}
