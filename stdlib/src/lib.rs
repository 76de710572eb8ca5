//! Kiwi's built-in methods and standard packages.

#![forbid(unsafe_code)]

mod globals;
pub mod manual;
mod methods;
pub mod packages;
mod supplied;
mod support;

use kiwi_lang::value::Library;

pub use packages::math::random::{generator, seed_random};
pub use packages::system::stdin::take_line;
pub use packages::task::finish_pending as finish_tasks;
pub use supplied::PATH_VARIABLE;

/// Everything that a script has without declaring it.
pub static LIBRARY: Library = Library {
    methods: methods::METHODS,
    functions: &[globals::NATIVES],
    packages: packages::PACKAGES,
    structs: packages::STRUCTS,
    other_global: globals::other,
    load_missing: supplied::load,
    method_fault: methods::fault_kind,
};
