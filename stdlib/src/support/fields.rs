//! The fields in which the library's structs keep their state. Scripts can overwrite them, so each
//! read is checked.

use std::marker::PhantomData;
use std::ops::Deref;

use kiwi_lang::value::{List, Map, Object};
use kiwi_lang::{Error, Heap, Interp, Result, Value};

use super::errors::invalid;

/// A container read from a field. It stays alive even if a callback replaces the field.
pub struct Held<T>(Value, PhantomData<T>);

impl Deref for Held<List> {
    type Target = List;

    #[inline]
    fn deref(&self) -> &List {
        self.0.as_list().expect("checked when the field was read")
    }
}

impl Deref for Held<Map> {
    type Target = Map;

    #[inline]
    fn deref(&self) -> &Map {
        self.0.as_map().expect("checked when the field was read")
    }
}

/// Names of at most eight bytes are quickest: such strings need no allocation.
pub trait Fields {
    /// Null if it is missing.
    fn read(&self, name: &str) -> Value;
    fn write(&self, heap: &mut Heap, name: &str, value: impl Into<Value>);
    fn list(&self, name: &str) -> Result<Held<List>>;
    fn map(&self, name: &str) -> Result<Held<Map>>;
    fn integer(&self, name: &str) -> Result<i64>;
}

impl Fields for Object {
    #[inline(always)]
    fn read(&self, name: &str) -> Value {
        self.field(&Value::from(name)).unwrap_or_default()
    }

    #[inline(always)]
    fn write(&self, heap: &mut Heap, name: &str, value: impl Into<Value>) {
        self.set(heap, &Value::from(name), value.into());
    }

    #[inline(always)]
    fn list(&self, name: &str) -> Result<Held<List>> {
        let value = self.read(name);
        value.as_list().ok_or_else(|| damaged(self, name))?;
        Ok(Held(value, PhantomData))
    }

    #[inline(always)]
    fn map(&self, name: &str) -> Result<Held<Map>> {
        let value = self.read(name);
        value.as_map().ok_or_else(|| damaged(self, name))?;
        Ok(Held(value, PhantomData))
    }

    #[inline(always)]
    fn integer(&self, name: &str) -> Result<i64> {
        self.read(name).as_int().ok_or_else(|| damaged(self, name))
    }
}

#[cold]
fn damaged(object: &Object, name: &str) -> Error {
    let class = object.class().name();
    invalid(format!(
        "the field `{name}` of this `{class}` is missing or was overwritten"
    ))
    .with_help("a struct that extends a standard one must call `super.new()`")
}

/// An object of one of the library's structs, even if a script hides its name.
pub fn construct(interp: &mut Interp, name: &str, arguments: &[Value]) -> Result<Value> {
    let class = interp.library_struct(name);
    interp.call(&class, arguments)
}
