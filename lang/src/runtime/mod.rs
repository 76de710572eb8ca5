//! The interpreter's state, and all that needs it: globals, calls, errors, generators, instruments.

pub(crate) mod calls;
pub(crate) mod dispatch;
mod events;
mod flow;
mod generator;
mod globals;
pub(crate) mod instruments;
mod interp;
mod iteration;
pub(crate) mod methods;
mod operators;
mod process;
mod scripts;
mod structs;
mod trees;

pub use calls::Caller;
pub use flow::{Flow, Unwind};
pub(crate) use generator::Generator;
pub(crate) use globals::{Global, GlobalUse};
pub use instruments::steps::{LineSteps, PathSteps, STEPS_VERSION, Steps};
pub use instruments::{position, profiler};
pub use interp::{Interp, output_error};
pub(crate) use iteration::Cursor;
pub use process::{Clock, Process};
pub use scripts::find_script;
