//! The types of node. `build` puts them together, and they run themselves.
//!
//! A statement holds a link to the one after it and ends by calling it, so running a block is a row
//! of jumps. The last one gives `DONE`. Any other result is a `return`, `break` or `next` on its way
//! out, so `return x` is simply the node for `x`.

pub(crate) mod attempt;
pub(crate) mod binary;
pub(crate) mod calls;
pub(crate) mod coalesce;
pub(crate) mod control;
pub mod core;
pub(crate) mod items;
pub(crate) mod loops;
pub(crate) mod members;
pub(crate) mod negation;
pub(crate) mod operand;
pub(crate) mod stores;
pub(crate) mod switch;
