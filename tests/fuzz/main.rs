//! Fuzzers. Each tries a few fixed seeds and the inputs under `kept/`.
//!
//! `FUZZ_SECONDS=600 cargo test --release --test fuzz -- --nocapture` runs each for that long, from
//! a random seed or from `FUZZ_SEED`. Copy an input that fails into `kept/`.

mod campaign;
mod evaluator;
mod generator;
mod mutation;
mod oracle;
mod readers;
mod syntax;
