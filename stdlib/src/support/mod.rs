//! What methods and packages share.

pub mod background;
pub mod calendar;
pub mod decoding;
pub mod errors;
pub mod fields;
pub mod interruptible;
pub mod outline;
pub mod pattern;
pub mod positions;
pub mod sorting;
