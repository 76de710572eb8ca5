//! The evaluator: `build` turns a resolved function into a tree of nodes, and the nodes run
//! themselves.

mod attempt;
mod binary;
mod build;
mod call;
mod code;
mod control;
mod dispatch;
mod events;
mod generator;
mod globals;
mod indexing;
mod interp;
mod intrinsics;
mod items;
mod loops;
mod members;
mod methods;
mod node;
mod operand;
mod operators;
mod process;
pub mod profile;
mod scripts;
mod sites;
mod stores;
mod structs;

pub(crate) use code::Prototype;
pub use dispatch::Arguments;
pub(crate) use generator::Generator;
pub use interp::{Caller, Interp, output_error};
pub use process::{Clock, Process};
pub use scripts::find_script;
