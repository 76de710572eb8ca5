//! Objects, and the shapes that name their fields.

use std::cell::{Cell, RefCell};
use std::rc::{Rc, Weak};

use foldhash::HashMap;

use super::class::{Class, Methods};
use crate::heap::{
    Array, Block, Borrowed, Displaced, Extends, Handle, Heap, Storable, Tag, Trace, Value, kind,
};

/// Its values are those of its fields, in the order of its shape.
pub type Object = Block<Array<Identity>>;

pub struct Identity {
    class: Handle<Methods>,
    /// None while it has no fields.
    shape: ShapeCell,
}

impl Extends for kind::Object {
    type Extra = Identity;
}

impl Trace for Identity {
    fn trace(&self, _: &Heap, visit: &mut impl FnMut(Borrowed)) {
        visit(self.class.borrow());
    }
}

/// The names of an object's fields, in order. All objects that made the same fields in the same
/// order share one. It lives while an object or a site in the code has it.
#[derive(Default)]
pub(crate) struct Shape {
    names: Vec<Value>,
    /// Keeps the way to this shape open.
    before: Option<Rc<Shape>>,
    successors: RefCell<HashMap<Box<str>, Weak<Shape>>>,
}

impl Shape {
    #[inline(always)]
    fn position(&self, name: &Value) -> Option<usize> {
        if name.tag() == Tag::Short {
            return self.names.iter().position(|field| field.is(name));
        }
        let is_name = |field: &Value| field.is(name) || field.matches(name).unwrap_or(false);
        self.names.iter().position(is_name)
    }

    /// The shape with one more field.
    pub fn with(self: &Rc<Shape>, name: &Value) -> Rc<Shape> {
        let text = name.as_str().unwrap_or_default();
        let known = self.successors.borrow().get(text).and_then(Weak::upgrade);
        known.unwrap_or_else(|| {
            let shape = Rc::new(Shape {
                names: self.names.iter().chain([name]).cloned().collect(),
                before: Some(self.clone()),
                successors: RefCell::default(),
            });
            let mut successors = self.successors.borrow_mut();
            successors.insert(text.into(), Rc::downgrade(&shape));
            shape
        })
    }
}

#[derive(Default)]
pub(crate) struct ShapeCell(Cell<Option<Rc<Shape>>>);

impl ShapeCell {
    /// This compiles to a plain read.
    #[inline(always)]
    fn inspect<T>(&self, read: impl FnOnce(Option<&Rc<Shape>>) -> T) -> T {
        let shape = self.0.take();
        let result = read(shape.as_ref());
        std::mem::forget(self.0.replace(shape));
        result
    }

    #[inline]
    fn get(&self) -> Option<Rc<Shape>> {
        self.inspect(|shape| shape.cloned())
    }

    #[inline]
    fn address(&self) -> usize {
        self.inspect(address_of)
    }
}

/// The address of the reference count, which is what an `Rc` holds, so that no sum is needed.
#[inline]
fn address_of(shape: Option<&Rc<Shape>>) -> usize {
    shape.map_or(0, |shape| Rc::as_ptr(shape).addr() - 2 * size_of::<usize>())
}

/// What a site in the code remembers of the last object in which it found its field.
pub(crate) struct FieldCache<'a> {
    address: Cell<usize>,
    position: Cell<u32>,
    /// The shape before, if the field is the last of its shape.
    address_before: Cell<usize>,
    /// Keeps both addresses from being used again.
    shape: &'a ShapeCell,
}

impl<'a> FieldCache<'a> {
    const NO_SHAPE: usize = usize::MAX;

    pub fn new(shape: &'a ShapeCell) -> FieldCache<'a> {
        FieldCache {
            address: Cell::new(FieldCache::NO_SHAPE),
            position: Cell::new(0),
            address_before: Cell::new(FieldCache::NO_SHAPE),
            shape,
        }
    }

    fn remember(&self, shape: Rc<Shape>, position: usize) {
        self.address.set(address_of(Some(&shape)));
        self.position.set(position as u32);
        self.address_before.set(match position {
            _ if position + 1 < shape.names.len() => FieldCache::NO_SHAPE,
            0 => address_of(None),
            _ => address_of(shape.before.as_ref()),
        });
        self.shape.0.set(Some(shape));
    }
}

impl Object {
    /// An object with no fields. Its `new` method is not run.
    #[inline]
    pub fn create(class: &Class) -> Value {
        let identity = Identity {
            class: class.to_handle(),
            shape: ShapeCell::default(),
        };
        Array::allocate(identity, class.field_hint.get()).into()
    }

    /// Another object of its struct, with these values in its fields.
    pub fn refilled(&self, values: Vec<Value>) -> Value {
        assert_eq!(values.len(), self.len());
        let identity = Identity {
            class: self.class().to_handle(),
            shape: ShapeCell(Cell::new(self.extra.shape.get())),
        };
        Array::adopting(identity, values).into()
    }

    #[inline]
    pub fn class(&self) -> &Class {
        &self.extra.class
    }

    /// Lends the names and the values of its fields, in the order they were made. Run no Kiwi code
    /// meanwhile.
    pub fn with_fields<T>(&self, read: impl FnOnce(&[Value], &[Value]) -> T) -> T {
        let shape = self.extra.shape.get();
        read(shape.as_ref().map_or(&[], |it| &it.names), &self.items())
    }

    /// The names of its fields, as strings.
    pub fn names(&self) -> Vec<Value> {
        self.with_fields(|names, _| names.to_vec())
    }

    pub fn values(&self) -> Vec<Value> {
        self.items().to_vec()
    }

    /// The field named by a string.
    #[inline(always)]
    pub fn field(&self, name: &Value) -> Option<Value> {
        self.get(self.extra.shape.inspect(|shape| shape?.position(name))?)
    }

    /// Sets or adds the field named by a string.
    pub fn set(&self, heap: &mut Heap, name: &Value, value: Value) {
        self.store(heap, name, value, &FieldCache::new(&ShapeCell::default()));
    }

    /// Where the field is that the cache remembers, if this object has the same shape.
    #[inline]
    pub(crate) fn cached_position(&self, cache: &FieldCache) -> Option<usize> {
        (self.extra.shape.address() == cache.address.get()).then(|| cache.position.get() as usize)
    }

    /// Where the field is. The cache remembers it.
    #[inline]
    pub(crate) fn position(&self, name: &Value, cache: &FieldCache) -> Option<usize> {
        self.cached_position(cache).or_else(|| {
            let shape = self.extra.shape.get()?;
            let position = shape.position(name)?;
            cache.remember(shape, position);
            Some(position)
        })
    }

    /// Adds the field that the cache remembers, if that is all this object lacks and there is room.
    /// The caller minds the write barrier.
    #[inline]
    pub(crate) fn try_add(&self, cache: &FieldCache, value: impl Storable) -> Option<Displaced> {
        let lacks_it = self.extra.shape.address() == cache.address_before.get();
        (lacks_it && self.try_push(value)).then(|| {
            // The new shape keeps the old one alive.
            self.extra.shape.0.set(cache.shape.get());
            Displaced::NOTHING
        })
    }

    /// Whether it has no fields, and room for those of `shape`.
    #[inline]
    pub(crate) fn can_take(&self, shape: &Shape) -> bool {
        self.is_empty() && self.has_room(shape.names.len())
    }

    /// Gives an object that [`can_take`](Self::can_take) them the fields of `shape`. The caller minds
    /// the write barrier.
    #[inline(always)]
    pub(crate) fn fill<E>(
        &self,
        shape: &Rc<Shape>,
        values: impl Iterator<Item = Result<Value, E>>,
    ) -> Result<(), E> {
        for value in values {
            self.try_push(&mut value?);
        }
        self.extra.shape.0.set(Some(shape.clone()));
        Ok(())
    }

    pub(crate) fn store(
        &self,
        heap: &mut Heap,
        name: &Value,
        mut value: Value,
        cache: &FieldCache,
    ) {
        heap.write_barrier(self, &value);
        if self.extra.shape.address() != cache.address_before.get() {
            if let Some(position) = self.position(name, cache) {
                let old = self.try_replace(position, &mut value);
                heap.claim(old.expect("an object was changed while being read"));
                return;
            }
            let shape = self.extra.shape.get();
            let shape = shape.as_ref().unwrap_or(&self.class().empty_shape);
            cache.remember(shape.with(name), self.len());
        }
        if !self.try_push(&mut value) {
            self.insert_at(heap, self.len(), value);
        }
        self.extra.shape.0.set(cache.shape.get());
        let fields = u8::try_from(self.len()).unwrap_or(u8::MAX);
        self.class().field_hint.update(|hint| hint.max(fields));
    }
}
