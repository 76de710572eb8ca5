//! A function's resolved form, and the tree that is built from it on first call.

use std::cell::UnsafeCell;
use std::rc::{Rc, Weak};

use super::node::{Arena, Link};
use super::{Interp, build};
use crate::diagnostic::Location;
use crate::source::{Source, Span};
use crate::syntax::ast::{Declaration, Function, Name};
use crate::value::Signature;

/// What all closures of one function share. Its tree may be dropped and built again while they
/// live.
pub(crate) struct Prototype {
    pub function: Rc<Function>,
    pub source: Rc<Source>,
    /// What traces and profiles call it.
    pub title: Name,
    code: UnsafeCell<Option<Rc<Code>>>,
}

/// A built function. Each call and each generator holds a reference, so a running tree is never
/// freed.
pub(crate) struct Code {
    pub entry: Link,
    pub frame_size: usize,
    pub first_capture: usize,
    /// The slots from here on are all captures, so they need not start as null.
    pub nulls_end: usize,
    /// A call with fewer arguments than this writes them straight into a frame on the stack.
    pub direct_below: usize,
    /// In a generator: where it starts, then where each `yield` goes on.
    pub resumes: Vec<Link>,
    /// In a generator: the slot in which a `yield` leaves its number.
    pub resume_slot: usize,
    pub title: Name,
    pub source: Rc<Source>,
    pub span: Span,
    pub _arena: Arena,
}

impl Prototype {
    pub fn new(function: Rc<Function>, source: Rc<Source>, title: Name) -> Rc<Prototype> {
        Rc::new(Prototype {
            function,
            source,
            title,
            code: UnsafeCell::new(None),
        })
    }

    /// Its tree, if it is built and takes this many arguments directly.
    #[inline(always)]
    pub fn direct_code(&self, arguments: usize) -> Option<Rc<Code>> {
        // SAFETY: no reference to the contents outlives a call of this module.
        let code = unsafe { &*self.code.get() }.as_ref();
        code.filter(|code| arguments < code.direct_below).cloned()
    }

    fn replace_code(&self, code: Option<Rc<Code>>) -> Option<Rc<Code>> {
        // SAFETY: as above.
        unsafe { self.code.get().replace(code) }
    }

    pub fn location(&self) -> Location {
        Location {
            source: self.source.clone(),
            span: self.function.span,
        }
    }

    pub fn signature(&self) -> Signature {
        let function = &self.function;
        let describe = |parameter: &Declaration| {
            (
                parameter.variable.name.to_string(),
                parameter.value.is_some(),
            )
        };
        Signature {
            name: function.name.as_deref().map(String::from),
            parameters: function.parameters.iter().map(describe).collect(),
            rest: function.rest.as_ref().map(|rest| rest.name.to_string()),
            location: Some(self.location()),
        }
    }
}

/// The prototypes whose trees are built.
#[derive(Default)]
pub(crate) struct Built(Vec<Weak<Prototype>>);

impl Interp {
    pub(crate) fn code_of(&mut self, prototype: &Rc<Prototype>) -> Rc<Code> {
        let code = prototype.replace_code(None).unwrap_or_else(|| {
            let built = &mut self.built.0;
            if built.len() == built.capacity() {
                // `eval` in a loop makes prototypes without end.
                built.retain(|prototype| prototype.strong_count() > 0);
                built.reserve(built.len());
            }
            built.push(Rc::downgrade(prototype));
            Rc::new(build::function(self, prototype))
        });
        prototype.replace_code(Some(code.clone()));
        code
    }

    /// Frees the tree of every function that is not running. Each is built again on its next call.
    pub fn drop_trees(&mut self) {
        // The text buffer moves with them, because its address shows in timings as theirs do.
        self.buffer = String::new();
        for prototype in self.built.0.drain(..).filter_map(|weak| weak.upgrade()) {
            prototype.replace_code(None);
        }
    }
}
