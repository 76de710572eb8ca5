//! The Kiwi language: parser, resolver and tree-walking evaluator. [`Engine`] embeds it.
//!
//! From `syntax` to `build`, each folder imports only those before it, and the `seam`.
#![deny(unsafe_code)]

pub mod diagnostic;
pub mod error;
pub mod host;
pub mod interrupt;
pub mod limits;
pub mod source;
pub mod stack;

pub mod syntax;

mod resolve;

pub mod heap;

pub mod value;

pub mod semantics;

pub mod runtime;

#[doc(hidden)]
pub mod nodes;

mod build;

mod engine;
mod seam;

pub use engine::Engine;
pub use error::{Error, Kind, Result};
pub use heap::{Heap, Value};
pub use runtime::{Caller, Interp};
pub use value::View;
