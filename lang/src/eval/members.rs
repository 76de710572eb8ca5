//! `owner.name`: a field, a hashmap's key, a static variable or a package's member.

use super::Interp;
use super::node::{Flow, Frame, Link, Node};
use super::operand::{AnyOperand, Operand, Slot};
use crate::source::Span;
use crate::value::{Class, FieldCache, Map, Object, Raw, Shape, Value, cycles};

/// A `.name` in the code, and where it last found that name.
pub(crate) struct MemberSite {
    pub name: Value,
    pub cache: FieldCache,
    pub span: Span,
}

/// A hashmap itself, or the static variables of a struct.
fn keyed(owner: &Value) -> Option<&Map> {
    owner.as_map().or(owner.as_class().map(Class::statics))
}

impl MemberSite {
    /// The member if it is where it last was, else unset.
    ///
    /// # Safety
    /// What `owner` points to, if anything, is alive.
    #[inline(always)]
    unsafe fn near(&self, owner: Raw) -> Raw {
        // SAFETY: alive by the caller's word.
        unsafe {
            if let Some(object) = owner.downcast::<Object>() {
                let field = object.cached_field(&self.cache);
                return field.map_or(Raw::UNSET, |field| (*field).raw());
            }
            match owner.downcast::<Map>() {
                Some(map) => map.peek_at(self.cache.entry.get(), self.name.raw()),
                None => Raw::UNSET,
            }
        }
    }

    /// The member, whose place it remembers; unset for a package or an owner that has no members.
    ///
    /// # Safety
    /// As for `near`.
    #[inline(never)]
    unsafe fn far(&self, owner: Raw) -> Raw {
        // SAFETY: alive by the caller's word.
        let (near, owner) = unsafe { (self.near(owner), owner.lend()) };
        if !near.is_unset() {
            return near;
        }
        match owner.as_object() {
            Some(object) => object.peek_noting(&self.name, &self.cache),
            None => keyed(&owner).map_or(Raw::UNSET, |map| {
                map.peek_noting(&self.name, &self.cache.entry)
            }),
        }
    }

    #[inline(always)]
    pub fn get(&self, owner: &Value, vm: &mut Interp) -> Flow {
        // SAFETY: `owner` keeps itself and its member alive.
        unsafe {
            match self.near(owner.raw()).known() {
                Some(found) => Ok(found.to_owned()),
                None => self.read(owner.clone(), vm),
            }
        }
    }

    #[inline(never)]
    fn read(&self, owner: Value, vm: &mut Interp) -> Flow {
        // SAFETY: `owner` keeps itself and its member alive.
        unsafe {
            if let Some(found) = self.far(owner.raw()).known() {
                return Ok(found.to_owned());
            }
        }
        let found = vm.package_member(&owner, &self.name);
        vm.check(found, self.span)
    }

    /// Where the member is, if `value` may be stored there with no word to the cycle collector.
    /// With `may_add`, a missing field may be added as null.
    ///
    /// # Safety
    /// What `owner` points to, if anything, is kept alive by a variable or a temporary.
    #[inline(always)]
    pub unsafe fn locate<const FAR: bool>(
        &self,
        owner: Raw,
        value: Raw,
        may_add: bool,
    ) -> Option<*mut Value> {
        // SAFETY: alive by the caller's word.
        let Some(object) = (unsafe { owner.downcast::<Object>() }) else {
            // SAFETY: as above.
            let map = unsafe { owner.downcast::<Map>() }?;
            if FAR {
                map.peek_noting(&self.name, &self.cache.entry);
            }
            return map.locate_at(self.cache.entry.get(), self.name.raw(), value);
        };
        if !object.can_skip_note(value) {
            return None;
        }
        match object.cached_field(&self.cache) {
            None if FAR && may_add => Some(object.find_or_add(&self.name, &self.cache)),
            None if FAR => {
                object.peek_noting(&self.name, &self.cache);
                object.cached_field(&self.cache)
            }
            None if may_add => object.add_cached(&self.cache),
            field => field,
        }
    }

    #[inline(always)]
    pub fn put(&self, owner: &Value, value: Value, vm: &mut Interp) -> Flow<()> {
        // SAFETY: `owner` is a temporary, and the address is used at once.
        unsafe {
            match self.locate::<false>(owner.raw(), value.raw(), true) {
                Some(address) => drop(address.replace(value)),
                None => self.write(owner.clone(), value, vm)?,
            }
        }
        Ok(())
    }

    #[inline(never)]
    pub fn write(&self, owner: Value, value: Value, vm: &mut Interp) -> Flow<()> {
        if let Some(object) = owner.as_object() {
            cycles::note_store(object, &value);
            object.store(&self.name, value, &self.cache);
            return Ok(());
        }
        let stored = match keyed(&owner) {
            Some(map) => map.insert(self.name.clone(), value).map(drop),
            None => vm.set_package_member(&owner, &self.name, value),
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
    fn look<const FAR: bool>(&self, frame: Frame) -> Raw {
        let owner = self.owner.look::<FAR>(frame);
        // SAFETY: it was just looked at.
        unsafe {
            if FAR {
                self.site.far(owner)
            } else {
                self.site.near(owner)
            }
        }
    }

    #[inline(always)]
    fn compute(&self, frame: Frame, vm: &mut Interp) -> Flow {
        let owner = self.owner.get_slowly(frame, vm)?;
        if Self::CAN_PEEK {
            return self.site.read(owner, vm);
        }
        self.site.get(&owner, vm)
    }
}

/// The first statements of a constructor, which give a new object its fields.
pub(crate) struct FirstFields {
    pub this: Slot,
    pub shape: &'static Shape,
    /// One for each name of the shape. None can fail.
    pub values: Box<[AnyOperand]>,
    /// The same statements, for an object that is not new.
    pub one_by_one: Link,
    pub next: Link,
}

impl Node for FirstFields {
    #[inline(always)]
    fn eval(&self, frame: Frame, vm: &mut Interp) -> Flow {
        let value = |position: usize| self.values[position].get(frame, vm).unwrap_or_default();
        // SAFETY: the slot keeps it alive, and no value stores to a slot.
        let object = unsafe { self.this.peek(frame).downcast::<Object>() };
        let is_done = object.is_some_and(|object| object.initialize(self.shape, value));
        if is_done { self.next } else { self.one_by_one }.eval(frame, vm)
    }
}
