//! `owner.name`: a field, a hashmap's key, a static variable or a package's member.

use std::cell::Cell;

use super::items::skips_barrier;
use super::operand::Operand;
use super::stores::Place;
use crate::heap::{Borrowed, Displaced, FrozenHeap, Scalar, Storable, Value};
use crate::runtime::{Flow, Interp};
use crate::semantics::indexing;
use crate::semantics::members::keyed;
use crate::semantics::mode::{ANY, INTEGERS, Mode, rarer_way};
use crate::source::Span;
use crate::value::FieldCache;

/// A `.name` in the code, and where it last found that name.
pub(crate) struct MemberSite<'t> {
    pub name: Borrowed<'t>,
    pub field: FieldCache<'t>,
    /// The position in the last hashmap.
    pub entry: Cell<usize>,
    /// It is a read of `["name"]`, which means the same for a hashmap alone.
    pub is_subscript: bool,
    pub span: Span,
}

impl MemberSite<'_> {
    /// The member, if it is where it last was.
    #[inline(always)]
    fn fast<'a>(&self, owner: Borrowed<'a>, heap: &'a FrozenHeap) -> Option<Borrowed<'a>> {
        if let Some(object) = owner.object() {
            return object.borrow_at(heap, object.cached_position(&self.field)?);
        }
        rarer_way();
        let statics = || keyed(owner).filter(|_| !self.is_subscript);
        let map = owner.map().or_else(statics)?;
        map.borrow_if(heap, self.entry.get(), &self.name)
    }

    /// The member, whose place it remembers. None for a package or an owner that has no members.
    #[inline(never)]
    fn slow<'a>(&self, owner: Borrowed<'a>, heap: &'a FrozenHeap) -> Option<Borrowed<'a>> {
        if self.is_subscript && owner.map().is_none() {
            return None;
        }
        let absent = Some(Scalar::NULL.into());
        if let Some(object) = owner.object() {
            let position = object.position(&self.name, &self.field);
            return position.map_or(absent, |at| object.borrow_at(heap, at));
        }
        let map = keyed(owner)?;
        if !map.has_at(heap, self.entry.get(), &self.name) {
            let Ok(Some(position)) = map.position(&self.name) else {
                return absent;
            };
            self.entry.set(position);
        }
        map.borrow_at(heap, self.entry.get())
    }

    #[inline(always)]
    pub fn get(&self, owner: &Value, interp: &mut Interp) -> Flow {
        match self.fast(owner.borrow(), &interp.heap) {
            Some(found) => Ok(found.to_value()),
            None => self.read(owner.clone(), interp),
        }
    }

    #[inline(never)]
    fn read(&self, owner: Value, interp: &mut Interp) -> Flow {
        if let Some(found) = self.slow(owner.borrow(), &interp.heap) {
            return Ok(found.to_value());
        }
        let found = match self.is_subscript {
            true => indexing::read(&owner, &self.name),
            false => interp.package_member(&owner, &self.name),
        };
        interp.check(found, self.span)
    }

    /// As [`Place::replace`]. `is_held` says that a variable or a temporary holds the owner.
    #[inline(always)]
    fn replace<const MODE: Mode>(
        &self,
        (owner, is_held): (Borrowed, bool),
        heap: &FrozenHeap,
        value: impl Storable,
    ) -> Option<Displaced> {
        if let Some(object) = owner.object() {
            if !skips_barrier(object, is_held, value.as_value()) {
                return None;
            }
            return match object.cached_position(&self.field) {
                Some(position) => object.try_replace(position, value),
                None if MODE == ANY => object.try_add(&self.field, value),
                None => None,
            };
        }
        rarer_way();
        let map = owner.map()?;
        if MODE == ANY && self.fast(owner, heap).is_none() {
            self.slow(owner, heap);
        }
        let is_there = map.has_at(heap, self.entry.get(), &self.name);
        (is_there && skips_barrier(map, is_held, value.as_value()))
            .then(|| map.try_replace(self.entry.get(), value))?
    }

    #[inline(always)]
    pub fn put(&self, owner: &Value, mut value: Value, interp: &mut Interp) -> Flow<()> {
        match self.replace::<INTEGERS>((owner.borrow(), true), &interp.heap, &mut value) {
            Some(old) => drop(interp.heap.claim(old)),
            None => self.write(owner.clone(), value, interp)?,
        }
        Ok(())
    }

    #[inline(never)]
    fn write(&self, owner: Value, value: Value, interp: &mut Interp) -> Flow<()> {
        if let Some(object) = owner.as_object() {
            object.store(&mut interp.heap, &self.name, value, &self.field);
            return Ok(());
        }
        let stored = match keyed(owner.borrow()) {
            Some(map) => map
                .insert(&mut interp.heap, self.name.to_value(), value)
                .map(drop),
            None => interp.set_package_member(&owner, &self.name, value),
        };
        interp.check(stored, self.span)
    }
}

/// `owner.name` and `@name`.
pub(crate) struct Member<'t, Owner> {
    pub owner: Owner,
    pub site: MemberSite<'t>,
}

impl<'t, Owner: Operand<'t>> Operand<'t> for Member<'t, Owner> {
    const CAN_BORROW: bool = Owner::CAN_BORROW;
    const ADAPTS: bool = Owner::CAN_BORROW;

    #[inline(always)]
    fn borrow<'a, const MODE: Mode>(&'a self, heap: &'a FrozenHeap) -> Option<Borrowed<'a>> {
        let owner = self.owner.borrow::<MODE>(heap)?;
        match self.site.fast(owner, heap) {
            None if MODE == ANY => self.site.slow(owner, heap),
            found => found,
        }
    }

    #[inline(always)]
    fn compute(&self, interp: &mut Interp) -> Flow {
        let owner = self.owner.get_slowly(interp)?;
        if Self::CAN_BORROW {
            return self.site.read(owner, interp);
        }
        self.site.get(&owner, interp)
    }
}

impl<'t, Owner: Operand<'t>> Place<'t> for Member<'t, Owner> {
    #[inline(always)]
    fn replace<const MODE: Mode>(
        &self,
        heap: &FrozenHeap,
        value: impl Storable,
    ) -> Option<Displaced> {
        let owner = (self.owner.borrow::<MODE>(heap)?, Owner::IS_SLOT);
        self.site.replace::<MODE>(owner, heap, value)
    }

    /// An object's field is found just once.
    #[inline(always)]
    fn change<const MODE: Mode>(
        &self,
        heap: &FrozenHeap,
        new: impl FnOnce(Borrowed) -> Scalar,
    ) -> Option<Displaced> {
        let owner = self.owner.borrow::<MODE>(heap)?;
        if let Some(object) = owner.object().filter(|_| MODE != ANY) {
            let position = object.cached_position(&self.site.field)?;
            return object.try_replace(position, new(object.borrow_at(heap, position)?).known()?);
        }
        rarer_way();
        self.replace::<MODE>(heap, new(self.borrow::<MODE>(heap)?).known()?)
    }

    #[inline(never)]
    fn store(&self, mut value: Value, interp: &mut Interp) -> Flow<()> {
        if let Some(old) = Place::replace::<ANY>(self, &interp.heap, &mut value) {
            interp.heap.claim(old);
            return Ok(());
        }
        let owner = self.owner.get(interp)?;
        self.site.write(owner, value, interp)
    }
}
