//! The one form in which every error is shown to people.

use std::rc::Rc;

use crate::source::{Source, Span};

/// A place in a source.
#[derive(Clone, Debug)]
pub struct Location {
    pub source: Rc<Source>,
    pub span: Span,
}

/// One line of a call trace: where `function` was when the error passed through it.
#[derive(Clone, Debug)]
pub struct TraceLine {
    pub function: Rc<str>,
    pub location: Location,
}

#[derive(Clone, Debug, Default)]
pub struct Diagnostic {
    /// The error's type, such as `SyntaxError`.
    pub kind: String,
    pub message: String,
    pub location: Option<Location>,
    /// A few words shown under the offending code.
    pub label: Option<String>,
    pub help: Option<String>,
    /// Innermost first. The first line is at `location`.
    pub trace: Vec<TraceLine>,
    /// How many outer calls were left out of `trace`.
    pub omitted_calls: usize,
}
