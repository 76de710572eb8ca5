//! The evaluator.
#![allow(dead_code)]

mod interp;
mod process;
pub mod profile;

pub use interp::{Arguments, Caller, Interp, output_error};
pub use process::{Clock, Process};

use crate::value::{Header, Signature, Value, cycles::Trace};

pub(crate) struct Prototype {
    pub function: std::rc::Rc<crate::syntax::ast::Function>,
}
impl Prototype {
    pub fn signature(&self) -> Signature {
        todo!()
    }
}
#[repr(C)]
pub(crate) struct Generator {
    header: Header,
}
impl Trace for Generator {
    fn trace(&self, _: &mut impl FnMut(&Value)) {}
}
