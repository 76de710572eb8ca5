//! The packages that read and write formats of text.

pub mod csv;
pub mod encode;
pub mod fmt;
pub mod json;
pub mod pipeline;
