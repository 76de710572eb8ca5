//! The session's output, which knows whether a script left a line unfinished.

use std::cell::Cell;
use std::io;

use kiwi_harness::report::Colour;
use kiwi_lang::Result;
use kiwi_lang::host::{Host, Stream, SystemHost};
use kiwi_lang::runtime::output_error;

#[derive(Default)]
pub struct Screen {
    mid_line: Cell<bool>,
}

impl Screen {
    /// Shows the session's own text at once, on a fresh line. The line editor would erase an
    /// unfinished one.
    pub fn say(&self, stream: Stream, text: &str) -> Result<()> {
        let line_break = if self.mid_line.take() { "\n" } else { "" };
        let written = SystemHost
            .write(Stream::Out, line_break)
            .and_then(|()| SystemHost.write(stream, text));
        written.and_then(|()| self.flush()).map_err(output_error)
    }
}

impl Host for Screen {
    fn write(&self, stream: Stream, text: &str) -> io::Result<()> {
        if !text.is_empty() && (stream == Stream::Out || self.is_terminal(stream)) {
            self.mid_line.set(!text.ends_with('\n'));
        }
        SystemHost.write(stream, text)
    }

    fn flush(&self) -> io::Result<()> {
        SystemHost.flush()
    }

    fn is_terminal(&self, stream: Stream) -> bool {
        SystemHost.is_terminal(stream)
    }

    fn input(&self) -> Box<dyn io::BufRead + '_> {
        // The terminal echoes the Enter that ends the line.
        self.mid_line
            .set(self.mid_line.get() && !self.is_terminal(Stream::Out));
        SystemHost.input()
    }
}

pub fn has_colour(stream: Stream) -> bool {
    let colour = match stream {
        Stream::Out => Colour::of(&io::stdout()),
        Stream::Err => Colour::of(&io::stderr()),
    };
    colour == Colour::Ansi
}
