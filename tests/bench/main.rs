//! The benchmarking commands and the output of `bench`, through the built binary.

mod against;
mod baseline;
mod counted;
mod examples;
mod profile;
mod project;
mod stats;
mod suite;
