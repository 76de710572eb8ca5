//! The only names that a folder may take from those below it.
//!
//! A native's signature names the interpreter, and a function has code, which is built on its first
//! call.

pub(crate) use crate::build::function as build;
pub use crate::nodes::core::{Call, Code, CodeCell, Guess, Lessons, Storage, Values};
pub use crate::runtime::Interp;
