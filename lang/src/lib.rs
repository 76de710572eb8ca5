//! The Kiwi language: parser, resolver and tree-walking evaluator.

pub mod diagnostic;
pub mod error;
pub mod eval;
pub mod host;
pub mod interrupt;
pub mod limits;
mod resolve;
pub mod source;
pub mod stack;
pub mod syntax;
pub mod value;

pub use error::{Error, Kind, Result};
pub use eval::{Caller, Interp};
pub use value::{Value, View};
