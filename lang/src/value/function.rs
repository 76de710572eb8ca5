//! The values that can be called, and the cells in which closures share variables.

use std::rc::Rc;

use crate::diagnostic::Location;
use crate::error::Result;
use crate::heap::{
    Array, Block, Borrowed, Extends, FrozenHeap, Handle, Heap, Trace, Value, ValueCell, kind,
};
use crate::managed;
use crate::seam::{CodeCell, Interp};
use crate::source::Source;
use crate::syntax::ast::{self, Declaration, Name};

/// What all closures of one function share. Its code may be dropped and built again while they live.
pub struct Prototype {
    pub(crate) function: Rc<ast::Function>,
    pub(crate) source: Rc<Source>,
    /// What traces and profiles call it.
    pub(crate) title: Name,
    pub(crate) code: CodeCell,
}

impl Prototype {
    pub(crate) fn new(function: Rc<ast::Function>, source: Rc<Source>, title: Name) -> Rc<Self> {
        Rc::new(Prototype {
            function,
            source,
            title,
            code: CodeCell::default(),
        })
    }

    pub(crate) fn location(&self) -> Location {
        Location {
            source: self.source.clone(),
            span: self.function.span,
        }
    }

    fn signature(&self) -> Signature {
        let function = &self.function;
        let describe = |it: &Declaration| (it.variable.name.to_string(), it.value.is_some());
        Signature {
            name: function.name.as_deref().map(String::from),
            parameters: function.parameters.iter().map(describe).collect(),
            rest: function.rest.as_ref().map(|rest| rest.name.to_string()),
            location: Some(self.location()),
        }
    }
}

/// A function written in Kiwi. Its values are what it captured.
pub type Closure = Array<Rc<Prototype>>;

impl Extends for kind::Closure {
    type Extra = Rc<Prototype>;
}

impl Trace for Rc<Prototype> {}

impl Closure {
    #[inline]
    pub(crate) fn create(
        prototype: Rc<Prototype>,
        captures: impl ExactSizeIterator<Item = Value>,
    ) -> Value {
        let Ok(count) = u8::try_from(captures.len()) else {
            return Closure::adopting(prototype, captures.collect()).into();
        };
        let closure = Closure::allocate(prototype, count);
        for mut value in captures {
            closure.try_push(&mut value);
        }
        closure.into()
    }

    #[inline]
    pub(crate) fn prototype(&self) -> &Rc<Prototype> {
        &self.extra
    }
}

/// The arguments of a call that may name some.
#[derive(Clone, Default)]
pub struct Arguments {
    pub positional: Vec<Value>,
    pub named: Vec<(Name, Value)>,
}

impl From<Vec<Value>> for Arguments {
    fn from(positional: Vec<Value>) -> Arguments {
        let named = Vec::new();
        Arguments { positional, named }
    }
}

impl Arguments {
    pub(crate) fn after(mut self, first: Value) -> Arguments {
        self.positional.insert(0, first);
        self
    }
}

/// What a [`Wrapper`] does when called, given the values it holds.
pub type WrapperFn = fn(&mut Interp, &[Value], Arguments) -> Result<Value>;

/// A function written in Rust that holds values, such as the function it decorates.
pub struct Wrapper {
    pub(crate) held: Vec<Value>,
    pub(crate) call: WrapperFn,
}

managed!(Wrapper, Wrapper);

impl Wrapper {
    /// It takes its name and parameters from the first value it holds.
    pub fn create(held: Vec<Value>, call: WrapperFn) -> Value {
        Block::allocate(Wrapper { held, call }).into()
    }
}

impl Trace for Wrapper {
    fn trace(&self, _: &Heap, visit: &mut impl FnMut(Borrowed)) {
        self.held.iter().for_each(|value| visit(value.borrow()));
    }
}

/// A global, or a variable that closures share.
///
/// While a round of a loop runs, the variable that its closures keep is *open*: its cell holds the
/// cell that all other code uses. The next round or the end of the loop closes it, with the value it has then.
pub type SharedCell = Block<ValueCell>;

managed!(Cell, ValueCell);

impl SharedCell {
    pub(crate) fn create(value: Value) -> Handle<ValueCell> {
        Block::allocate(ValueCell::new(value))
    }

    /// The cell that has the variable's value.
    #[inline]
    pub(crate) fn home<'a>(&'a self, heap: &'a FrozenHeap) -> &'a SharedCell {
        self.borrow_in(heap).downcast().unwrap_or(self)
    }

    pub(crate) fn assign(&self, heap: &mut Heap, value: Value) {
        let home = self.home(heap).to_handle();
        heap.write_barrier(&home, &value);
        home.set(heap, value);
    }

    pub(crate) fn close(&self, heap: &mut Heap) {
        let value = self.home(heap).get();
        heap.write_barrier(self, &value);
        self.set(heap, value);
    }
}

impl Trace for ValueCell {
    fn trace(&self, heap: &Heap, visit: &mut impl FnMut(Borrowed)) {
        visit(self.borrow_in(heap));
    }

    fn sever(&self, heap: &mut Heap) {
        self.set(heap, Value::NULL);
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
            Some(closure) => Some(closure.prototype().signature()),
            None => function.as_native().map(|native| native.signature()),
        }
    }

    /// How many parameters a function declares, without building its signature.
    pub fn parameter_count(&self) -> usize {
        match self.downcast::<Closure>() {
            Some(closure) => closure.prototype().function.parameters.len(),
            None => self.signature().map_or(0, |found| found.parameters.len()),
        }
    }
}
