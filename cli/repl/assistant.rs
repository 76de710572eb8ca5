//! Connects completion, colouring and hints to the line editor.

use std::borrow::Cow;
use std::cell::RefCell;

use kiwi_lang::Interp;
use kiwi_lang::host::Stream;
use rustyline::completion::Completer;
use rustyline::highlight::{CmdKind, Highlighter};
use rustyline::hint::{Hint, Hinter};
use rustyline::validate::Validator;
use rustyline::{Context, Helper};

use super::paste::LONG_LINE;
use super::{colour, completion, screen, signature};

pub struct Assistant<'a> {
    interp: &'a RefCell<Interp>,
    has_colour: bool,
    /// The entry's lines before the one being edited.
    pub earlier: String,
}

impl<'a> Assistant<'a> {
    pub fn new(interp: &'a RefCell<Interp>) -> Self {
        Assistant {
            interp,
            has_colour: screen::has_colour(Stream::Out),
            earlier: String::new(),
        }
    }
}

impl Helper for Assistant<'_> {}

impl Validator for Assistant<'_> {}

impl Completer for Assistant<'_> {
    type Candidate = String;

    fn complete(
        &self,
        line: &str,
        cursor: usize,
        _: &Context,
    ) -> rustyline::Result<(usize, Vec<String>)> {
        let typed = &line[..cursor];
        if typed
            .rsplit('\n')
            .next()
            .is_some_and(|row| row.trim().is_empty())
        {
            return Ok((cursor, vec!["  ".into()]));
        }
        let entry = format!("{}{typed}", self.earlier);
        let (length, candidates) = completion::complete(&mut self.interp.borrow_mut(), &entry);
        Ok((cursor - length, candidates))
    }
}

/// A hint that is only shown: the right arrow does not insert it.
pub struct Note(String);

impl Hint for Note {
    fn display(&self) -> &str {
        &self.0
    }

    fn completion(&self) -> Option<&str> {
        None
    }
}

impl Hinter for Assistant<'_> {
    type Hint = Note;

    fn hint(&self, line: &str, cursor: usize, _: &Context) -> Option<Note> {
        if line.len() > LONG_LINE {
            return None;
        }
        let entry = format!("{}{}", self.earlier, &line[..cursor]);
        let shown = signature::of_open_call(&mut self.interp.borrow_mut(), &entry)?;
        Some(Note(format!("   # {shown}")))
    }
}

impl Highlighter for Assistant<'_> {
    fn highlight<'l>(&self, line: &'l str, _: usize) -> Cow<'l, str> {
        if self.has_colour && line.len() <= LONG_LINE {
            colour::paint(&self.earlier, line).into()
        } else {
            line.into()
        }
    }

    fn highlight_hint<'h>(&self, hint: &'h str) -> Cow<'h, str> {
        let style = colour::FAINT;
        if self.has_colour {
            format!("{style}{hint}{style:#}").into()
        } else {
            hint.into()
        }
    }

    fn highlight_char(&self, line: &str, _: usize, kind: CmdKind) -> bool {
        self.has_colour && line.len() <= LONG_LINE && kind != CmdKind::MoveCursor
    }
}
