//! The values that can be called, and the cells in which closures share variables.

use std::cell::UnsafeCell;
use std::rc::Rc;

use smallvec::SmallVec;

use super::Value;
use super::cycles::{self, Trace};
use super::heap::{Counted, Header};
use crate::diagnostic::Location;
use crate::error::Result;
use crate::eval::{Arguments, Interp, Prototype};

/// A function written in Kiwi, with what it captured.
#[repr(C)]
pub(crate) struct Closure {
    header: Header,
    pub prototype: Rc<Prototype>,
    pub captures: SmallVec<[Value; 2]>,
}

impl Closure {
    #[inline]
    pub fn create(prototype: Rc<Prototype>, captures: SmallVec<[Value; 2]>) -> Value {
        let closure = Closure {
            header: Header::default(),
            prototype,
            captures,
        };
        closure.into_value()
    }
}

impl Trace for Closure {
    fn trace(&self, visit: &mut impl FnMut(&Value)) {
        self.captures.iter().for_each(visit);
    }
}

/// What a [`Wrapper`] does when called, given the values it holds.
pub type WrapperFn = fn(&mut Interp, &[Value], Arguments) -> Result<Value>;

/// A function written in Rust that holds values, such as the function it decorates.
#[repr(C)]
pub struct Wrapper {
    header: Header,
    pub(crate) held: Vec<Value>,
    pub(crate) call: WrapperFn,
}

impl Wrapper {
    /// It takes its name and parameters from the first value it holds.
    pub fn create(held: Vec<Value>, call: WrapperFn) -> Value {
        let header = Header::default();
        Wrapper { header, held, call }.into_value()
    }
}

impl Trace for Wrapper {
    fn trace(&self, visit: &mut impl FnMut(&Value)) {
        self.held.iter().for_each(visit);
    }
}

/// A variable that a closure shares with the function that made it.
#[repr(C)]
pub(crate) struct SharedCell {
    header: Header,
    value: UnsafeCell<Value>,
}

impl SharedCell {
    pub fn create(value: Value) -> Value {
        let cell = SharedCell {
            header: Header::default(),
            value: UnsafeCell::new(value),
        };
        cell.into_value()
    }

    /// A container stored through this needs `cycles::note_store` first.
    #[inline(always)]
    pub fn address(&self) -> *mut Value {
        self.value.get()
    }

    #[inline(always)]
    pub fn get(&self) -> Value {
        // SAFETY: no reference to the contents is ever kept.
        unsafe { (*self.address()).clone() }
    }

    #[inline(always)]
    pub fn set(&self, value: Value) {
        cycles::note_store(self, &value);
        // SAFETY: no reference to the contents is ever kept.
        drop(unsafe { self.address().replace(value) });
    }
}

impl Trace for SharedCell {
    fn trace(&self, visit: &mut impl FnMut(&Value)) {
        // SAFETY: the collector changes no contents while it traces.
        visit(unsafe { &*self.address() });
    }

    fn sever(&self) {
        self.set(Value::NULL);
    }
}

/// What can be told of a function without calling it.
#[derive(Clone, Debug, Default)]
pub struct Signature {
    /// None for a lambda.
    pub name: Option<String>,
    /// Each name, and whether it has a default.
    pub parameters: Vec<(String, bool)>,
    pub rest: Option<String>,
    /// Where it is written, if in Kiwi.
    pub location: Option<Location>,
}

impl Value {
    /// None if it is not a function.
    pub fn signature(&self) -> Option<Signature> {
        let mut function = self;
        while let Some(wrapper) = function.downcast::<Wrapper>() {
            let Some(inner) = wrapper.held.first().filter(|inner| inner.is_function()) else {
                return Some(Signature::default());
            };
            function = inner;
        }
        match function.downcast::<Closure>() {
            Some(closure) => Some(closure.prototype.signature()),
            None => function.as_native().map(|native| native.signature()),
        }
    }

    /// How many parameters a function declares, without building its signature.
    pub fn parameter_count(&self) -> usize {
        match self.downcast::<Closure>() {
            Some(closure) => closure.prototype.function.parameters.len(),
            None => self.signature().map_or(0, |found| found.parameters.len()),
        }
    }
}
