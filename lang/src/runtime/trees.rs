//! Builds a function's tree on its first call, and drops the trees so that they are built again.

use std::rc::{Rc, Weak};

use foldhash::HashMap;

use super::Interp;
use super::instruments::Instrument;
use crate::seam::{self, Code, Lessons};
use crate::syntax::ast::Function;
use crate::value::Prototype;

#[derive(Default)]
pub(super) struct Trees {
    /// The prototypes whose code is built.
    built: Vec<Weak<Prototype>>,
    /// What each function's last tree had learnt. The weak reference keeps its address from being
    /// used again.
    lessons: HashMap<*const Function, (Weak<Function>, Lessons)>,
}

impl Interp {
    pub(super) fn code_of(&mut self, prototype: &Rc<Prototype>) -> Rc<Code> {
        prototype.code.get().unwrap_or_else(|| {
            let built = &mut self.trees.built;
            if built.len() == built.capacity() {
                // `eval` in a loop makes prototypes without end.
                built.retain(|prototype| prototype.strong_count() > 0);
                built.reserve(built.len());
            }
            built.push(Rc::downgrade(prototype));
            let code = seam::build(self, prototype);
            let lessons = self.trees.lessons.get(&Rc::as_ptr(&prototype.function));
            if let Some((_, lessons)) = lessons.filter(|_| !self.counts_steps()) {
                code.learn(lessons);
            }
            prototype.code.set(Some(code.clone()));
            code
        })
    }

    /// Frees the tree of every function that is not running. Each is built again on its next call,
    /// and keeps what it had learnt about its types.
    pub fn drop_trees(&mut self) {
        // The text buffer moves with them, because its address shows in timings as theirs do.
        self.buffer = String::new();
        let keeps_lessons = !self.counts_steps();
        let Trees { built, lessons } = &mut self.trees;
        lessons.retain(|_, (function, _)| function.strong_count() > 0);
        // A tree holds the prototypes of the functions in it, so all are found before any is dropped.
        for prototype in Vec::from_iter(built.drain(..).filter_map(|weak| weak.upgrade())) {
            if let Some(code) = prototype.code.get().filter(|_| keeps_lessons) {
                let function = Rc::downgrade(&prototype.function);
                lessons.insert(function.as_ptr(), (function, code.lessons()));
            }
            prototype.code.set(None);
        }
    }

    /// Such trees have other nodes, and nothing that ran before may show in their counts.
    fn counts_steps(&self) -> bool {
        matches!(self.instrument, Some(Instrument::Steps(_)))
    }
}
