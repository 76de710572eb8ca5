//! A benchmarking engine with statistics and reports, independent of any language.
//!
//! A [`measure::Workload`] is sampled into [`record::CaseResult`]s, which make up a
//! [`record::Run`]. Verdicts come from [`measure`] alone; [`report`] only formats.

#![forbid(unsafe_code)]

pub mod allocations;
pub mod histogram;
pub mod input;
pub mod measure;
pub mod profile;
pub mod program;
pub mod read;
pub mod record;
pub mod report;
pub mod stats;
pub mod steps;

/// Records hold milliseconds; the engine and the histogram work in nanoseconds.
pub const NANOS_PER_MS: f64 = 1e6;
