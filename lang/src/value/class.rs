//! Structs and enums, and the shapes that say where an object keeps its fields.

use std::cell::{Cell, RefCell};

use super::cycles::Trace;
use super::heap::{Counted, Header};
use super::{Map, Value, equality::keys_match};
use crate::syntax::ast::{BinaryOp, Name};

/// A method name, as a small number that is the same throughout one interpreter.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Selector(pub u32);

impl Selector {
    pub const NEW: Selector = Selector(0);
    pub const TO_STRING: Selector = Selector(1);
    pub const FIRST_FREE: u32 = Selector::of_operator(BinaryOp::In).0 + 1;

    pub const fn of_operator(op: BinaryOp) -> Selector {
        Selector(2 + op as u32)
    }

    /// The selector of a name that the evaluator itself calls.
    pub fn fixed(name: &str) -> Option<Selector> {
        match name {
            "new" => Some(Selector::NEW),
            "to_string" => Some(Selector::TO_STRING),
            _ => {
                let mut operators = BinaryOp::OVERLOADABLE.into_iter();
                operators
                    .find(|op| op.symbol() == name)
                    .map(Selector::of_operator)
            }
        }
    }
}

/// What a `struct` or `enum` statement makes.
#[repr(C)]
pub struct Class {
    header: Header,
    /// Its own and inherited methods by selector, with null for the rest. A call site needs no
    /// cache.
    methods: Vec<Value>,
    pub(super) empty_shape: &'static Shape,
    /// The most fields that one of its objects has had: new objects get that much room.
    pub(super) field_hint: Cell<u32>,
    pub(crate) overloads_equality: bool,
    pub(crate) definition: Definition,
}

#[derive(Default)]
pub(crate) struct Definition {
    pub name: Name,
    pub base: Value,
    /// A hashmap of its static variables, or of an enum's members.
    pub statics: Value,
    pub is_enum: bool,
    pub is_abstract: bool,
    pub abstract_methods: Vec<Name>,
}

impl Class {
    pub(crate) fn define(definition: Definition, own_methods: Vec<(Selector, Value)>) -> Value {
        let base = definition.base.as_class();
        let mut methods = base.map(|base| base.methods.clone()).unwrap_or_default();
        for (Selector(index), method) in own_methods {
            let index = index as usize;
            methods.resize(methods.len().max(index + 1), Value::NULL);
            methods[index] = method;
        }
        let mut class = Class {
            header: Header::default(),
            methods,
            empty_shape: Shape::empty(),
            field_hint: Cell::new(0),
            overloads_equality: false,
            definition,
        };
        let overloads = |op| class.method(Selector::of_operator(op)).is_some();
        class.overloads_equality = overloads(BinaryOp::Equal) || overloads(BinaryOp::NotEqual);
        class.into_value()
    }

    pub fn name(&self) -> &str {
        &self.definition.name
    }

    pub fn base(&self) -> Option<&Class> {
        self.definition.base.as_class()
    }

    /// The struct itself, then each base.
    pub fn lineage(&self) -> impl Iterator<Item = &Class> {
        std::iter::successors(Some(self), |class| class.base())
    }

    /// Its static variables, or an enum's members.
    pub fn statics(&self) -> &Map {
        let statics = self.definition.statics.as_map();
        statics.expect("every class is defined with a hashmap")
    }

    pub fn to_value(&self) -> Value {
        self.share()
    }

    #[inline(always)]
    pub(crate) fn method(&self, selector: Selector) -> Option<&Value> {
        let method = self.methods.get(selector.0 as usize);
        method.filter(|method| !method.is_null())
    }
}

impl Trace for Class {
    fn trace(&self, visit: &mut impl FnMut(&Value)) {
        visit(&self.definition.base);
        visit(&self.definition.statics);
        self.methods.iter().for_each(visit);
    }
}

/// The names of an object's fields, in order. All objects that made the same fields in the same
/// order share one. Names come only from source code, so shapes are few and are never freed: a site
/// may remember an address.
#[derive(Default)]
pub(crate) struct Shape {
    pub names: Vec<Value>,
    successors: RefCell<Vec<&'static Shape>>,
}

thread_local! {
    static EMPTY_SHAPE: &'static Shape = Box::leak(Box::default());
}

impl Shape {
    pub fn empty() -> &'static Shape {
        EMPTY_SHAPE.with(|&shape| shape)
    }

    #[inline]
    pub fn position(&self, name: &Value) -> Option<usize> {
        self.names.iter().position(|field| keys_match(field, name))
    }

    /// The shape with one more field.
    pub fn with(&self, name: &Value) -> &'static Shape {
        let mut successors = self.successors.borrow_mut();
        let adds_name = |shape: &&Shape| keys_match(&shape.names[self.names.len()], name);
        successors
            .iter()
            .copied()
            .find(adds_name)
            .unwrap_or_else(|| {
                let shape = Shape {
                    names: self.names.iter().chain([name]).cloned().collect(),
                    successors: RefCell::default(),
                };
                successors.push_mut(Box::leak(Box::new(shape)))
            })
    }
}
