//! Counted blocks, raw storage and the cycle collector: `unsafe` code behind a safe interface.
//!
//! One rule makes it sound. A [`Borrowed`] value, which is not counted, lives no longer than a
//! `&Heap`, which is a [`FrozenHeap`]. Whatever takes a value out of a container needs `&mut Heap`.
//! Running Kiwi code needs that too, so no borrow outlives the next call.
#![expect(unsafe_code)]

mod array;
mod block;
mod cell;
mod cycles;
pub mod meter;
mod sharing;
mod string;
mod tag;
mod value;

pub use array::{Array, Items};
pub use block::{Block, Extends, Handle, Holds, Managed, Trace, kind};
pub use cell::{Displaced, FrozenHeap, Pairs, PairsCell, Storable, ValueCell};
pub use cycles::{Heap, Observer};
pub use sharing::Owner;
pub(crate) use string::push_text;
pub use string::{Str, StringBuilder, Text};
pub use tag::Tag;
pub use value::{Borrowed, Scalar, Value};
pub(crate) use value::{are_uncounted, clone_all, clone_uncounted};
