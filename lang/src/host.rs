//! The interpreter's way to the outside: standard streams and source files.

use std::io::{self, BufRead, BufWriter, IsTerminal, Stdout, Write};
use std::path::Path;
use std::sync::{LazyLock, Mutex, OnceLock, PoisonError};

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

    fn input(&self) -> Box<dyn BufRead + '_> {
        Box::new(io::stdin().lock())
    }

    /// UTF-8, or UTF-16 if a byte order mark says so.
    fn read_source(&self, path: &Path) -> io::Result<String> {
        match encoding_rs::UTF_8.decode(&std::fs::read(path)?) {
            (text, _, false) => Ok(text.into_owned()),
            _ => Err(io::ErrorKind::InvalidData.into()),
        }
    }
}

/// The process's own streams. Output to a pipe or file is buffered, so flush before the process
/// ends.
pub struct SystemHost;

/// The process has one standard output, so it has one buffer for it, from the first write on.
static STDOUT: OnceLock<Mutex<BufWriter<Stdout>>> = OnceLock::new();
static STDOUT_IS_TERMINAL: LazyLock<bool> = LazyLock::new(|| io::stdout().is_terminal());

impl Host for SystemHost {
    fn write(&self, stream: Stream, text: &str) -> io::Result<()> {
        if stream == Stream::Err {
            // The two streams often share a destination, where their order should hold.
            self.flush()?;
            return io::stderr().write_all(text.as_bytes());
        }
        let out = STDOUT.get_or_init(|| Mutex::new(BufWriter::new(io::stdout())));
        let mut out = out.lock().unwrap_or_else(PoisonError::into_inner);
        out.write_all(text.as_bytes())?;
        if *STDOUT_IS_TERMINAL {
            out.flush()?;
        }
        Ok(())
    }

    fn flush(&self) -> io::Result<()> {
        // It is locked if memory ran out in the middle of a write.
        let out = STDOUT.get().and_then(|out| out.try_lock().ok());
        out.map_or(Ok(()), |mut out| out.flush())
    }

    fn is_terminal(&self, stream: Stream) -> bool {
        match stream {
            Stream::Out => *STDOUT_IS_TERMINAL,
            Stream::Err => io::stderr().is_terminal(),
        }
    }
}

/// Ends the process with status 1. Rust would abort, which loses buffered output and looks like a
/// crash.
#[cold]
pub fn out_of_memory() -> ! {
    let _ = SystemHost.flush();
    let _ = io::stderr().write_all(b"error: out of memory\n");
    std::process::exit(1)
}
