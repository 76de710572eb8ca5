//! The interpreter's way to the outside: standard streams and source files.

use std::cell::RefCell;
use std::io::{self, BufWriter, IsTerminal, Stdout, Write};
use std::path::Path;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Stream {
    Out,
    Err,
}

pub trait Host {
    fn write(&self, stream: Stream, text: &str) -> io::Result<()>;

    /// Makes what was written visible now.
    fn flush(&self) -> io::Result<()>;

    fn is_terminal(&self, stream: Stream) -> bool;

    /// One line of input with its ending, or an empty string at the end of input.
    fn read_line(&self) -> io::Result<String> {
        let mut line = String::new();
        io::stdin().read_line(&mut line)?;
        Ok(line)
    }

    fn read_source(&self, path: &Path) -> io::Result<String> {
        std::fs::read_to_string(path)
    }
}

/// The process's own streams. Output to a pipe or file is buffered, so flush before the process ends.
pub struct SystemHost;

thread_local! {
    static STDOUT: RefCell<BufWriter<Stdout>> = RefCell::new(BufWriter::new(io::stdout()));
    static STDOUT_IS_TERMINAL: bool = io::stdout().is_terminal();
}

impl Host for SystemHost {
    fn write(&self, stream: Stream, text: &str) -> io::Result<()> {
        if stream == Stream::Err {
            // The two streams often share a destination, where their order should hold.
            self.flush()?;
            return io::stderr().write_all(text.as_bytes());
        }
        STDOUT.with_borrow_mut(|out| out.write_all(text.as_bytes()))?;
        if self.is_terminal(Stream::Out) {
            self.flush()?;
        }
        Ok(())
    }

    fn flush(&self) -> io::Result<()> {
        // Already borrowed if memory ran out in the middle of a write.
        STDOUT.with(|out| out.try_borrow_mut().map_or(Ok(()), |mut out| out.flush()))
    }

    fn is_terminal(&self, stream: Stream) -> bool {
        match stream {
            Stream::Out => STDOUT_IS_TERMINAL.with(|&answer| answer),
            Stream::Err => io::stderr().is_terminal(),
        }
    }
}
