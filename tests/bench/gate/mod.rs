//! The regression gate.

mod against;
mod baseline;
mod blame;
mod coverage;
mod losses;
