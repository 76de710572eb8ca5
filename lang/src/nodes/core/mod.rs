//! Frames, links and slots: `unsafe` code behind a safe interface.
//!
//! Each tree has a lifetime `'t` of its own, which its links and slots carry. So a node can run only
//! while its tree lives.
//!
//! A node may borrow from a slot and use what it borrowed:
//!
//! ```
//! # use kiwi_lang::{Interp, nodes::core::*};
//! fn node<'t>(slot: Slot<'t>, link: Link<'t>, interp: &mut Interp) {
//!     let value = slot.borrow_in(&interp.heap).to_value();
//!     link.eval(interp);
//!     slot.set(&mut interp.heap, value);
//! }
//! ```
//!
//! It cannot keep the borrow while Kiwi code runs, or while it stores:
//!
//! ```compile_fail,E0502
//! # use kiwi_lang::{Interp, nodes::core::*};
//! fn node<'t>(slot: Slot<'t>, link: Link<'t>, interp: &mut Interp) {
//!     let borrowed = slot.borrow_in(&interp.heap);
//!     link.eval(interp);
//!     borrowed.to_value();
//! }
//! ```
//! ```compile_fail,E0502
//! # use kiwi_lang::{Interp, Value, nodes::core::*};
//! fn node<'t>(slot: Slot<'t>, interp: &mut Interp) {
//!     let borrowed = slot.borrow_in(&interp.heap);
//!     slot.set(&mut interp.heap, Value::NULL);
//!     borrowed.to_value();
//! }
//! ```
//!
//! And a link cannot outlive its tree:
//!
//! ```compile_fail
//! # use kiwi_lang::nodes::core::*;
//! fn keep<'t>(link: Link<'t>) -> Link<'static> {
//!     link
//! }
//! ```
#![expect(unsafe_code)]

mod call;
mod code;
mod frame;
mod misses;
mod nested;
mod scratch;
mod tree;

pub use call::{Call, Storage, Values};
pub(crate) use code::Layout;
pub use code::{Code, CodeCell, Guess};
pub use frame::Slot;
pub use misses::Lessons;
pub(crate) use nested::{Nested, Pure};
pub(crate) use scratch::Scratch;
pub use tree::Link;
pub(crate) use tree::{Adapting, Adaptive, Arena, Node};
