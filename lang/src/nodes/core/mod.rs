//! Frames, links and slots: `unsafe` code behind a safe interface.
//!
//! Each tree has a lifetime `'t` of its own, which its links, slots and frames all carry. So a node
//! can run only in a frame that has its slots, and only while its tree lives.
//!
//! A node may borrow from its frame and use what it borrowed:
//!
//! ```
//! # use kiwi_lang::{Interp, nodes::core::*};
//! fn node<'t>(slot: Slot<'t>, link: Link<'t>, frame: &Frame<'t>, interp: &mut Interp) {
//!     let value = slot.borrow_in(frame, &interp.heap).to_value();
//!     link.eval(frame, interp);
//!     slot.set(frame, &mut interp.heap, value);
//! }
//! ```
//!
//! It cannot keep the borrow while Kiwi code runs, or while it stores:
//!
//! ```compile_fail,E0502
//! # use kiwi_lang::{Interp, nodes::core::*};
//! fn node<'t>(slot: Slot<'t>, link: Link<'t>, frame: &Frame<'t>, interp: &mut Interp) {
//!     let borrowed = slot.borrow_in(frame, &interp.heap);
//!     link.eval(frame, interp);
//!     borrowed.to_value();
//! }
//! ```
//! ```compile_fail,E0502
//! # use kiwi_lang::{Interp, Value, nodes::core::*};
//! fn node<'t>(slot: Slot<'t>, frame: &Frame<'t>, interp: &mut Interp) {
//!     let borrowed = slot.borrow_in(frame, &interp.heap);
//!     slot.set(frame, &mut interp.heap, Value::NULL);
//!     borrowed.to_value();
//! }
//! ```
//!
//! A link or a slot cannot be used with the frame of another tree:
//!
//! ```compile_fail
//! # use kiwi_lang::{Interp, nodes::core::*};
//! fn node<'t, 'other: 't>(link: Link<'other>, frame: &Frame<'t>, interp: &mut Interp) {
//!     link.eval(frame, interp);
//! }
//! ```
//! ```compile_fail
//! # use kiwi_lang::{Interp, Value, nodes::core::*};
//! fn node<'t, 'other: 't>(slot: Slot<'other>, frame: &Frame<'t>, interp: &mut Interp) {
//!     slot.set(frame, &mut interp.heap, Value::NULL);
//! }
//! ```
//!
//! And only a call makes a frame:
//!
//! ```compile_fail,E0423
//! let frame = kiwi_lang::nodes::core::Frame(Default::default(), Default::default());
//! ```
#![expect(unsafe_code)]

mod call;
mod tree;

pub(crate) use call::Layout;
pub use call::{Call, Code, CodeCell, Guess, Storage, Values};
pub(crate) use tree::{Adapting, Adaptive, Arena, Node};
pub use tree::{Frame, Link, Slot};
