//! The Kiwi language: parser, resolver and tree-walking evaluator.

pub mod diagnostic;
pub mod source;
pub mod syntax;
