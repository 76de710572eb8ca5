//! Nothing a script does may end in a panic, a signal, a hang or lost output.

mod cycles;
mod deep_values;
mod growth;
#[cfg(unix)]
mod interrupts;
mod meddling;
mod output;
#[cfg(unix)]
mod processes;
mod recursion;
mod run;
mod sizes;
mod source;
