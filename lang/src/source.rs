//! Source text and positions in it.

use std::cell::OnceCell;
use std::path::PathBuf;
use std::rc::Rc;

/// A range of bytes in one [`Source`].
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Span {
    pub start: u32,
    pub end: u32,
}

/// A file, an `eval` string or a REPL entry.
#[derive(Debug)]
pub struct Source {
    /// What messages call it.
    pub name: String,
    /// The absolute path, if it is a file.
    pub path: Option<PathBuf>,
    pub text: String,
    /// The offset of each newline, once a line has been asked for.
    newlines: OnceCell<Vec<u32>>,
}

impl Source {
    /// Drops a byte order mark and turns CRLF into LF, so that nothing later meets either.
    pub fn new(name: impl Into<String>, path: Option<PathBuf>, text: &str) -> Rc<Source> {
        let text = text.strip_prefix('\u{feff}').unwrap_or(text);
        Rc::new(Source {
            name: name.into(),
            path,
            text: text.replace("\r\n", "\n"),
            newlines: OnceCell::new(),
        })
    }

    /// The line on which the span starts, from 1.
    pub fn line(&self, span: Span) -> usize {
        let offsets = self.text.match_indices('\n').map(|(at, _)| at as u32);
        let newlines = self.newlines.get_or_init(|| offsets.collect());
        newlines.partition_point(|&at| at < span.start) + 1
    }
}
