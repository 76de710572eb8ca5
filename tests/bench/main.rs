//! The benchmarking commands and the output of `bench`, through the built binary.

mod against;
mod baseline;
mod blame;
mod causes;
mod counted;
mod coverage;
mod examples;
mod history;
mod losses;
mod profile;
mod project;
mod saved;
mod stats;
mod steps;
mod suite;
