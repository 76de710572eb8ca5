//! Structs and enums.

use std::cell::Cell;
use std::rc::Rc;

use super::{Closure, Map, Shape};
use crate::heap::{Block, Borrowed, Heap, Trace, Value};
use crate::managed;
use crate::syntax::ast::{BinaryOp, Function, Name};

/// A method name, as a small number that is the same throughout one interpreter.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Selector(pub u32);

impl Selector {
    const NONE: Selector = Selector(u32::MAX);
    pub const NEW: Selector = Selector(0);
    pub const TO_STRING: Selector = Selector(1);

    pub const fn of_operator(op: BinaryOp) -> Selector {
        Selector(2 + op as u32)
    }

    /// The names that the evaluator itself calls, in the order of their selectors.
    pub fn fixed_names() -> impl Iterator<Item = &'static str> {
        debug_assert!(
            BinaryOp::OVERLOADABLE
                .iter()
                .map(|&op| op as usize)
                .eq(0..BinaryOp::In as usize)
        );
        let operators = BinaryOp::OVERLOADABLE.map(BinaryOp::symbol);
        // `in` has no overload, so its selector goes to a name that no method can have.
        let operators = operators.into_iter().chain(["<in>"]);
        ["new", "to_string"].into_iter().chain(operators)
    }
}

/// What a `struct` or `enum` statement makes.
pub type Class = Block<Methods>;

pub struct Methods {
    /// Its own and inherited methods, in a table that is at most a quarter full. The search for one
    /// starts at its selector and nearly always ends there, so a call site needs no cache.
    table: Box<[(Selector, Value)]>,
    pub(super) empty_shape: Rc<Shape>,
    /// The most fields that one of its objects has had: new objects get that much room.
    pub(super) field_hint: Cell<u8>,
    pub(crate) overloads_equality: bool,
    pub(crate) definition: Definition,
}

managed!(Class, Methods);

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

#[inline]
fn first_place(table: &[(Selector, Value)], selector: Selector) -> usize {
    selector.0 as usize & table.len().wrapping_sub(1)
}

/// Where a selector is in the table, or the free place where it would be.
fn place_of(table: &[(Selector, Value)], selector: Selector) -> usize {
    let mut place = first_place(table, selector);
    while table[place].0 != selector && table[place].0 != Selector::NONE {
        place = (place + 1) & (table.len() - 1);
    }
    place
}

impl Class {
    pub(crate) fn define(
        definition: Definition,
        own_methods: Vec<(Selector, Value)>,
        empty_shape: Rc<Shape>,
    ) -> Value {
        let inherited = definition
            .base
            .as_class()
            .into_iter()
            .flat_map(Class::methods);
        let methods: Vec<_> = inherited.cloned().chain(own_methods).collect();
        let size = (4 * methods.len()).next_power_of_two();
        let mut table = vec![(Selector::NONE, Value::NULL); size].into_boxed_slice();
        for (selector, method) in methods {
            table[place_of(&table, selector)] = (selector, method);
        }
        let overloads = |op| {
            !table[place_of(&table, Selector::of_operator(op))]
                .1
                .is_null()
        };
        let methods = Methods {
            overloads_equality: overloads(BinaryOp::Equal) || overloads(BinaryOp::NotEqual),
            table,
            empty_shape,
            field_hint: Cell::new(0),
            definition,
        };
        Block::allocate(methods).into()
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

    #[inline]
    pub(crate) fn method(&self, selector: Selector) -> Option<&Value> {
        match self.table.get(first_place(&self.table, selector)) {
            Some((found, method)) if *found == selector => Some(method),
            _ => self.search(selector),
        }
    }

    /// Its `new`, if that is written in Kiwi and objects can be made with it.
    #[inline]
    pub(crate) fn constructor(&self) -> Option<&Rc<Function>> {
        let new = self.method(Selector::NEW)?.downcast::<Closure>()?;
        let has_objects = !self.definition.is_enum && !self.definition.is_abstract;
        has_objects.then(|| &new.prototype().function)
    }

    #[cold]
    #[inline(never)]
    fn search(&self, selector: Selector) -> Option<&Value> {
        let (found, method) = &self.table[place_of(&self.table, selector)];
        (*found == selector).then_some(method)
    }

    pub(crate) fn methods(&self) -> impl Iterator<Item = &(Selector, Value)> {
        self.table.iter().filter(|entry| entry.0 != Selector::NONE)
    }
}

impl Trace for Methods {
    fn trace(&self, _: &Heap, visit: &mut impl FnMut(Borrowed)) {
        visit(self.definition.base.borrow());
        visit(self.definition.statics.borrow());
        self.table.iter().for_each(|entry| visit(entry.1.borrow()));
    }
}
