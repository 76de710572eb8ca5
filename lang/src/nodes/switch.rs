//! A row of tests of one variable for equality, as in a `case`, in one node.

use super::core::{Link, Node, Slot};
use crate::heap::{FrozenHeap, Tag, Value, ValueCell};
use crate::runtime::{Flow, Interp};
use crate::semantics::comparison::by_words;
use crate::semantics::mode::rarer_way;
use crate::syntax::ast::BinaryOp;

#[derive(Clone, Copy)]
pub(crate) struct Arm<'t> {
    pub value: &'t ValueCell,
    pub body: Link<'t>,
}

pub(crate) struct Switch<'t> {
    pub subject: Slot<'t>,
    pub arms: &'t [Arm<'t>],
    pub otherwise: Link<'t>,
    /// The same tests, for values whose words do not settle them.
    pub one_by_one: Link<'t>,
}

impl<'t> Switch<'t> {
    #[inline(always)]
    fn choose(&self, subject: &Value, heap: &FrozenHeap) -> Link<'t> {
        for arm in self.arms {
            match by_words(BinaryOp::Equal, subject, &arm.value.borrow_in(heap)).tag() {
                Tag::False => {}
                Tag::True => return arm.body,
                _ => return self.one_by_one,
            }
        }
        self.otherwise
    }
}

impl<'t> Node<'t> for Switch<'t> {
    #[inline(always)]
    fn eval(&self, interp: &mut Interp) -> Flow {
        let subject = self.subject.borrow_in(&interp.heap);
        // With a loop for each tag, the compiler leaves one comparison of tags in it.
        if subject.tag() == Tag::Short {
            return self.choose(&subject, &interp.heap).eval(interp);
        }
        rarer_way();
        match subject.tag() {
            Tag::Int => self.choose(&subject, &interp.heap).eval(interp),
            _ => self.one_by_one.eval(interp),
        }
    }
}
