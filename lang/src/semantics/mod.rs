//! What each operator, index and member means, once, as plain functions on values.
//!
//! Nothing here runs Kiwi code: the runtime tries overloads first, and supplies `to_string`.

pub(crate) mod arithmetic;
pub(crate) mod comparison;
pub(crate) mod display;
pub(crate) mod indexing;
pub(crate) mod members;
pub(crate) mod mode;
pub(crate) mod operators;
pub(crate) mod ranges;
pub mod sequences;
