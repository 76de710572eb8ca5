//! The packages that deal with the terminal, the environment and other programs.

pub mod console;
pub mod env;
pub mod stdin;
pub mod sys;
