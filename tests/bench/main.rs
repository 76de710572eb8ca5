//! The benchmarking commands and the output of `bench`, through the built binary.

mod causes;
#[cfg(unix)]
mod commands;
mod counted;
mod examples;
mod gate;
mod history;
mod profile;
mod project;
mod saved;
mod stats;
mod steps;
mod suite;
