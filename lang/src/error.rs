//! Errors at run time: a type and a message, and the places they passed on their way out.

use std::fmt;
use std::rc::Rc;

use crate::diagnostic::{Diagnostic, Location, TraceLine};
use crate::source::{Source, Span};

pub type Result<T, E = Error> = std::result::Result<T, E>;

/// Endless recursion would otherwise record every call.
const MAX_TRACE: usize = 64;

const TOO_DEEP: &str = "calls are nested too deeply";

macro_rules! kinds {
    ($($variant:ident)*) => {
        /// The type of an error. Scripts see each plain variant's name followed by `Error`.
        #[derive(Clone, Debug, PartialEq)]
        pub enum Kind {
            $($variant,)*
            /// A type that a script or a package names itself.
            Named(Rc<str>),
            /// The run ends with this status. Like the two below, `catch` and `finally` do not see
            /// it.
            Exit(u8),
            Interrupt,
            /// The script's output could not be written.
            Output,
        }

        impl Kind {
            pub fn name(&self) -> &str {
                match self {
                    $(Kind::$variant => concat!(stringify!($variant), "Error"),)*
                    Kind::Named(name) => name,
                    Kind::Exit(_) => "Exit",
                    Kind::Interrupt => "Interrupt",
                    Kind::Output => "OutputError",
                }
            }
        }
    };
}

kinds! {
    Kiwi Conversion DivideByZero Index Range InvalidOperation VariableUndefined FunctionUndefined
    UnimplementedMethod ParameterCountMismatch ParameterTypeMismatch StructUndefined
    AbstractInstantiation AbstractMethod HashKey PackageUndefined Event Runtime Syntax Type Value
    Regex Json FileRead FileSystem System Assertion Usage
}

#[derive(Clone, Debug)]
pub struct Error(Box<Details>);

#[derive(Clone, Debug)]
struct Details {
    kind: Kind,
    message: String,
    label: Option<String>,
    help: Option<String>,
    /// Where it is in the function that it is now leaving.
    span: Option<Span>,
    trace: Vec<TraceLine>,
    omitted_calls: usize,
}

impl Error {
    #[cold]
    pub fn new(kind: Kind, message: impl Into<String>) -> Error {
        Error(Box::new(Details {
            kind,
            message: message.into(),
            label: None,
            help: None,
            span: None,
            trace: Vec::new(),
            omitted_calls: 0,
        }))
    }

    /// The stack has run out.
    pub fn too_deep() -> Error {
        Error::new(Kind::Runtime, TOO_DEEP).with_help("check that the recursion has a way to end")
    }

    pub fn is_too_deep(&self) -> bool {
        self.0.message == TOO_DEEP
    }

    /// The same error under another type, with `context` before its own type and message.
    pub fn wrapped(mut self, kind: Kind, context: &str) -> Error {
        // Nested failures would otherwise make a message of any length.
        if self.0.kind != kind {
            self.0.message = format!("{context}: {self}");
        }
        self.with_kind(kind)
    }

    pub fn with_help(mut self, help: impl Into<String>) -> Error {
        self.0.help = Some(help.into());
        self
    }

    /// Adds a few words to show under the offending code.
    pub fn with_label(mut self, label: impl Into<String>) -> Error {
        self.0.label = Some(label.into());
        self
    }

    pub fn with_kind(mut self, kind: Kind) -> Error {
        self.0.kind = kind;
        self
    }

    /// Adds "did you mean" if one of the candidates is close to `name`.
    pub fn suggesting(self, name: &str, candidates: impl IntoIterator<Item: AsRef<str>>) -> Error {
        let tolerance = name.rsplit("::").next().unwrap_or(name).len().div_ceil(3);
        let nearest = candidates
            .into_iter()
            .filter(|candidate| candidate.as_ref().len().abs_diff(name.len()) <= tolerance)
            .map(|candidate| {
                let distance = strsim::osa_distance(name, candidate.as_ref());
                (distance, candidate.as_ref().to_owned())
            })
            .filter(|(distance, _)| (1..=tolerance).contains(distance) && *distance < name.len())
            .min();
        match nearest {
            Some((_, nearest)) => self.with_help(format!("did you mean `{nearest}`?")),
            None => self,
        }
    }

    pub fn kind(&self) -> &Kind {
        &self.0.kind
    }

    pub fn message(&self) -> &str {
        &self.0.message
    }

    /// False for what ends the run. A native that handles errors must pass those on.
    pub fn is_catchable(&self) -> bool {
        !matches!(self.0.kind, Kind::Exit(_) | Kind::Interrupt | Kind::Output)
    }

    /// Where it was raised, once it has left a function or a file.
    pub fn location(&self) -> Option<&Location> {
        self.0.trace.first().map(|line| &line.location)
    }

    /// Notes where in the running function it is, unless an inner expression already has.
    pub(crate) fn at(mut self, span: Span) -> Error {
        self.0.span.get_or_insert(span);
        self
    }

    /// Adds the function that it is leaving to the trace.
    pub(crate) fn leave(&mut self, function: &Rc<str>, source: &Rc<Source>, fallback: Span) {
        let span = self.0.span.take().unwrap_or(fallback);
        if self.0.trace.len() == MAX_TRACE {
            self.0.omitted_calls += 1;
            return;
        }
        let source = source.clone();
        self.0.trace.push(TraceLine {
            function: function.clone(),
            location: Location { source, span },
        });
    }

    /// The message with its place and call trace, as plain text.
    pub fn render(&self) -> String {
        self.to_diagnostic().render(false)
    }

    pub fn to_diagnostic(&self) -> Diagnostic {
        Diagnostic {
            kind: self.0.kind.name().to_owned(),
            message: self.0.message.clone(),
            location: self.location().cloned(),
            label: self.0.label.clone(),
            help: self.0.help.clone(),
            trace: self.0.trace.clone(),
            omitted_calls: self.0.omitted_calls,
        }
    }
}

impl From<Box<Diagnostic>> for Error {
    fn from(diagnostic: Box<Diagnostic>) -> Error {
        let mut error = Error::new(Kind::Named(diagnostic.kind.into()), diagnostic.message);
        error.0.label = diagnostic.label;
        error.0.help = diagnostic.help;
        if let Some(Location { source, span }) = diagnostic.location {
            error.leave(&"<top level>".into(), &source, span);
        }
        error
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}: {}", self.0.kind.name(), self.0.message)
    }
}

impl std::error::Error for Error {}
