//! The only names that a folder may take from those below it.
//!
//! A native's signature names the interpreter, and a function has code, which is built on its first
//! call and runs in a frame.

pub(crate) use crate::build::function as build;
pub use crate::nodes::core::{Call, Code, CodeCell, Guess, Storage, Values};
pub use crate::runtime::Interp;
