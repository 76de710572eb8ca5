//! Objects. Their fields follow them in the same allocation, until they outgrow it.

use std::alloc::{self, Layout};
use std::cell::Cell;
use std::mem;
use std::ptr::NonNull;

use super::Value;
use super::class::{Class, Shape};
use super::cycles::{self, Trace};
use super::heap::{Counted, Header};
use super::raw::{Raw, Tag};

/// Invariant: `fields` has room for `capacity` values, and holds one for each name of `shape`.
/// `class` is a counted reference.
#[repr(C)]
pub struct Object {
    header: Header,
    shape: Cell<&'static Shape>,
    fields: Cell<*mut Value>,
    class: NonNull<Class>,
    capacity: Cell<u32>,
    inline_capacity: u32,
}

/// What a site in the code remembers of the last object in which it found its field.

#[derive(Default)]
pub(crate) struct FieldCache {
    shape: Cell<Option<&'static Shape>>,
    pub position: Cell<usize>,
    /// The shape before, when the site last added the field and so made `shape`.
    before: Cell<Option<&'static Shape>>,
    /// Where the field was in the last hashmap.
    pub entry: Cell<usize>,
}

#[inline(always)]
fn layout(prefix: usize, capacity: u32) -> Layout {
    let size = prefix + capacity as usize * size_of::<Value>();
    // SAFETY: a `u32` of values is far below the largest size, and the alignment is a type's.
    unsafe { Layout::from_size_align_unchecked(size, align_of::<Object>()) }
}

#[inline(always)]
fn allocate<T>(layout: Layout) -> *mut T {
    // SAFETY: no caller asks for zero bytes.
    let memory = unsafe { alloc::alloc(layout) };
    if memory.is_null() {
        alloc::handle_alloc_error(layout);
    }
    memory.cast()
}

impl Object {
    /// An object with no fields. Its `new` method is not run.
    #[inline]
    pub fn create(class: &Class) -> Value {
        let capacity = class.field_hint.get();
        let object = allocate::<Object>(layout(size_of::<Object>(), capacity));
        mem::forget(class.share());
        // SAFETY: the allocation has room for the object, and for `capacity` values after it.
        unsafe {
            object.write(Object {
                header: Header::default(),
                shape: Cell::new(class.empty_shape),
                fields: Cell::new(object.add(1).cast()),
                class: NonNull::from(class),
                capacity: Cell::new(capacity),
                inline_capacity: capacity,
            });
        }
        Value(Raw::pointing(Tag::Object, object))
    }

    /// # Safety
    /// It came from `create`, and nothing refers to it.
    #[inline(always)]
    pub(super) unsafe fn free(pointer: *mut Object) {
        // SAFETY: see the type's invariant. The layouts are those it was allocated with.
        unsafe {
            let object = &*pointer;
            let class = Value(object.class().raw());
            std::ptr::slice_from_raw_parts_mut(object.fields.get(), object.len()).drop_in_place();
            object.release_spilled();
            let layout = layout(size_of::<Object>(), object.inline_capacity);
            alloc::dealloc(pointer.cast(), layout);
            drop(class);
        }
    }

    /// # Safety
    /// `fields` is not used again.
    #[inline(always)]
    unsafe fn release_spilled(&self) {
        if self.capacity.get() != self.inline_capacity {
            // SAFETY: it grew, so `grow` allocated it with this layout.
            unsafe { alloc::dealloc(self.fields.get().cast(), layout(0, self.capacity.get())) }
        }
    }

    #[inline(always)]
    pub fn class(&self) -> &Class {
        // SAFETY: see the type's invariant.
        unsafe { self.class.as_ref() }
    }

    #[inline(always)]
    fn has_shape(&self, shape: Option<&Shape>) -> bool {
        shape.map(NonNull::from) == Some(NonNull::from(self.shape.get()))
    }

    /// The names of its fields, as strings, in the order they were made.
    #[inline(always)]
    pub fn names(&self) -> &[Value] {
        &self.shape.get().names
    }

    #[inline(always)]
    fn len(&self) -> usize {
        self.names().len()
    }

    /// The result must not be kept across a change.
    #[inline(always)]
    pub(super) fn glance(&self) -> &[Value] {
        // SAFETY: see the type's invariant.
        unsafe { std::slice::from_raw_parts(self.fields.get(), self.len()) }
    }

    /// The values of its fields, in the order of `names`.
    pub fn values(&self) -> Vec<Value> {
        self.glance().to_vec()
    }

    pub fn to_value(&self) -> Value {
        self.share()
    }

    #[inline]
    pub fn get(&self, name: &Value) -> Option<Value> {
        let position = self.shape.get().position(name)?;
        Some(self.glance()[position].clone())
    }

    /// Sets or adds the field named by the string `name`.
    pub fn set(&self, name: &Value, value: Value) {
        cycles::note_store(self, &value);
        self.store(name, value, &FieldCache::default());
    }

    /// The field that the cache remembers, if this object has the same shape.
    /// The pointer is good until the object gains a field.
    #[inline(always)]
    pub(crate) fn cached_field(&self, cache: &FieldCache) -> Option<*mut Value> {
        let is_same = self.has_shape(cache.shape.get());
        // SAFETY: the position was found in this very shape.
        is_same.then(|| unsafe { self.fields.get().add(cache.position.get()) })
    }

    /// The field without a reference to it, or null. It remembers the position for `cached_field`.
    #[inline]
    pub(crate) fn peek_noting(&self, name: &Value, cache: &FieldCache) -> Raw {
        let Some(position) = self.shape.get().position(name) else {
            return Raw::NULL;
        };
        self.remember(position, None, cache);
        self.glance()[position].raw()
    }

    /// Whether storing `value` needs no word to the cycle collector. The caller has reached the
    /// object through a variable or a temporary: if that is its only reference, no container leads
    /// back to it.
    #[inline(always)]
    pub(crate) fn can_skip_note(&self, value: Raw) -> bool {
        !value.is_container() || self.header.refs.get() == 1 || self.header.mark.get() != 0
    }

    /// Adds the field that the cache remembers adding, if this object has the same shape and room
    /// for it.
    #[inline(always)]
    pub(crate) fn add_cached(&self, cache: &FieldCache) -> Option<*mut Value> {
        let position = cache.position.get();
        if !self.has_shape(cache.before.get()) {
            return None;
        }
        if position >= self.capacity.get() as usize {
            return None;
        }
        self.shape.set(cache.shape.get()?);
        // SAFETY: there is room, and the new shape has just this one more field.
        unsafe {
            let field = self.fields.get().add(position);
            field.write(Value::NULL);
            Some(field)
        }
    }

    /// Gives an object with no fields those of `shape`, if it has room and just one reference,
    /// which spares it any word to the cycle collector. `value` gives each field in turn, and must
    /// not look at the object.
    #[inline(always)]
    pub(crate) fn initialize(
        &self,
        shape: &'static Shape,
        mut value: impl FnMut(usize) -> Value,
    ) -> bool {
        let count = shape.names.len();
        if self.len() > 0 || count > self.capacity.get() as usize || self.header.refs.get() > 1 {
            return false;
        }
        for position in 0..count {
            // SAFETY: there is room, and the shape counts the fields only once all are written.
            unsafe { self.fields.get().add(position).write(value(position)) };
        }
        self.shape.set(shape);
        true
    }

    /// Sets or adds a field. The caller has told the cycle collector.
    #[inline(always)]
    pub(crate) fn store(&self, name: &Value, value: Value, cache: &FieldCache) {
        let field = self.cached_field(cache).or_else(|| self.add_cached(cache));
        let field = field.unwrap_or_else(|| self.find_or_add(name, cache));
        // SAFETY: it points to one of this object's fields.
        drop(unsafe { field.replace(value) });
    }

    /// A missing field is added as null.
    #[inline(never)]
    pub(crate) fn find_or_add(&self, name: &Value, cache: &FieldCache) -> *mut Value {
        let position = self.shape.get().position(name);
        if let Some(position) = position {
            self.remember(position, None, cache);
        } else {
            let (before, position) = (self.shape.get(), self.len());
            if position == self.capacity.get() as usize {
                self.grow();
            }
            // SAFETY: there is room for one more.
            unsafe { self.fields.get().add(position).write(Value::NULL) };
            self.shape.set(before.with(name));
            let hint = &self.class().field_hint;
            hint.set(hint.get().max(position as u32 + 1));
            self.remember(position, Some(before), cache);
        }
        self.fields.get().wrapping_add(cache.position.get())
    }

    fn grow(&self) {
        let capacity = (self.capacity.get() * 2).max(4);
        let fields = allocate::<Value>(layout(0, capacity));
        // SAFETY: the values move to a larger allocation, and the old one is not used again.
        unsafe {
            fields.copy_from_nonoverlapping(self.fields.get(), self.len());
            self.release_spilled();
        }
        self.fields.set(fields);
        self.capacity.set(capacity);
    }

    #[inline]
    fn remember(&self, position: usize, before: Option<&'static Shape>, cache: &FieldCache) {
        cache.shape.set(Some(self.shape.get()));
        cache.position.set(position);
        cache.before.set(before);
    }
}

impl Trace for Object {
    fn trace(&self, visit: &mut impl FnMut(&Value)) {
        // SAFETY: the object keeps its class alive.
        visit(&*unsafe { self.class().raw().lend() });
        self.glance().iter().for_each(visit);
    }

    fn sever(&self) {
        for position in 0..self.len() {
            // SAFETY: it points to one of this object's fields.
            drop(unsafe { self.fields.get().add(position).replace(Value::NULL) });
        }
    }
}
