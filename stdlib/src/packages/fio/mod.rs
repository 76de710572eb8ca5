//! The `fio` package.

pub mod files;
pub mod folders;
pub mod glob;
pub mod info;
pub mod names;

use std::io;
use std::path::{Path, PathBuf};

use kiwi_lang::{Error, Interp, Kind, Result, interrupt};

/// Where a script's path leads. An empty one leads nowhere, rather than to the working directory.
fn locate(interp: &Interp, path: &str) -> PathBuf {
    if path.is_empty() {
        PathBuf::new()
    } else {
        interp.process.resolve(path)
    }
}

/// Does `work` on a path. If it fails, the error says what was tried, on what, and why it failed.
fn attempt<T>(
    interp: &Interp,
    verb: &str,
    path: &str,
    work: impl FnOnce(&Path) -> io::Result<T>,
) -> Result<T> {
    work(&locate(interp, path)).map_err(|cause| failure(verb, path, cause))
}

fn failure(verb: &str, path: &str, cause: io::Error) -> Error {
    let message = format!("cannot {verb} `{path:.200}`: {cause}");
    interrupt::check()
        .err()
        .unwrap_or_else(|| Error::new(Kind::FileSystem, message))
}

/// Ends long work at Ctrl-C. [`attempt`] then reports the interruption.
fn check_interrupt() -> io::Result<()> {
    interrupt::check().map_err(|stop| io::Error::other(stop.to_string()))
}
