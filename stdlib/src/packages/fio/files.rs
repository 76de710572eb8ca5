//! The functions of `fio` that read, write, copy and move files.

use std::fs::{self, File, OpenOptions};
use std::io::{self, ErrorKind, Read, Seek, SeekFrom, Write};
use std::path::Path;

use kiwi_lang::value::Bytes;
use kiwi_lang::{Error, Interp, Kind, Result, Value, View, interrupt, limits, natives};

use super::{attempt, failure, locate};
use crate::methods::bytes::bytes_of;
use crate::support::decoding;
use crate::support::errors::wrong_type;

natives!(
    /// The whole file as a string.
    pub fn read(#[interp] interp: &mut Interp, _path: &str) -> Result<Value> {
        const PIECE: u64 = 1 << 16;
        let (file, size) = open(interp, _path, 0, u64::MAX)?;
        let text = decoding::text_in_pieces(size as usize, |bytes| {
            bytes.reserve(PIECE.min(size + 1) as usize);
            let piece = (&file).take(PIECE).read_to_end(bytes);
            piece
                .map(drop)
                .map_err(|cause| failure("read", _path, cause))
        });
        text.map_err(as_read_error)
    }

    /// The same as `read`.
    fn read_text(#[interp] interp: &mut Interp, _path: &str) -> Result<Value> {
        read(interp, _path)
    }

    /// The whole file as bytes.
    fn readbytes(#[interp] interp: &mut Interp, _path: &str) -> Result<Value> {
        load(interp, _path, 0, u64::MAX).map(Bytes::create)
    }

    /// The lines of the file, without their endings.
    fn readlines(#[interp] interp: &mut Interp, _path: &str) -> Result<Vec<Value>> {
        decoding::lines(&read(interp, _path)?)
    }

    /// At most `_size` bytes from `_offset`.
    fn readslice(
        #[interp] interp: &mut Interp,
        _path: &str,
        _offset: i64,
        _size: i64,
    ) -> Result<Value> {
        if _size < 1 {
            return Err(Error::new(
                Kind::Index,
                format!("cannot read {_size} bytes"),
            ));
        }
        load(interp, _path, offset(_offset)?, _size as u64).map(Bytes::create)
    }

    /// The size of the file in bytes.
    fn filesize(#[interp] interp: &mut Interp, _path: &str) -> Result<i64> {
        let size = attempt(interp, "measure", _path, |path| match fs::metadata(path)? {
            folder if folder.is_dir() => Err(ErrorKind::IsADirectory.into()),
            file => Ok(file.len() as i64),
        });
        size.map_err(as_read_error)
    }

    /// Replaces the file with the text, creating it if needed. Gives true.
    fn write(
        #[interp] interp: &mut Interp,
        _path: &str,
        #[default("")] _text: &str,
    ) -> Result<bool> {
        attempt(interp, "write", _path, |path| {
            fs::write(path, _text).map(|()| true)
        })
    }

    /// Adds the text to the end of the file, creating it if needed. Gives true.
    fn append(
        #[interp] interp: &mut Interp,
        _path: &str,
        #[default("")] _text: &str,
    ) -> Result<bool> {
        attempt(interp, "write", _path, |path| {
            OpenOptions::new()
                .append(true)
                .create(true)
                .open(path)?
                .write_all(_text.as_bytes())?;
            Ok(true)
        })
    }

    /// Appends a string, or each element of a list, as a line. Gives true.
    fn writeln(#[interp] interp: &mut Interp, _path: &str, _text: &Value) -> Result<bool> {
        let lines = match _text.view() {
            View::List(lines) => lines.to_vec(),
            View::Str(_) => vec![_text.clone()],
            _ => return Err(wrong_type("`writeln` needs a string or a list", _text)),
        };
        let mut text = String::new();
        for line in &lines {
            interrupt::check()?;
            interp.write_display(&mut text, line)?;
            text.push('\n');
        }
        append(interp, _path, &text)
    }

    /// Replaces the file with bytes or a list of byte values. Gives their number.
    fn writebytes(#[interp] interp: &mut Interp, _path: &str, _data: &Value) -> Result<usize> {
        let data = bytes_of(_data)?;
        attempt(interp, "write", _path, |path| {
            fs::write(path, &data).map(|()| data.len())
        })
    }

    /// Writes bytes at `_offset`, creating the file and its folders if needed. Gives their number.
    fn writeslice(
        #[interp] interp: &mut Interp,
        _path: &str,
        _offset: i64,
        _data: &Value,
    ) -> Result<usize> {
        let (data, start) = (bytes_of(_data)?, offset(_offset)?);
        attempt(interp, "write", _path, |path| {
            path.parent().map_or(Ok(()), fs::create_dir_all)?;
            let mut file = open_keeping(path)?;
            file.seek(SeekFrom::Start(start))?;
            file.write_all(&data).map(|()| data.len())
        })
    }

    /// Makes an empty file, emptying one that exists. Gives true.
    fn create(#[interp] interp: &mut Interp, _path: &str) -> Result<bool> {
        write(interp, _path, "")
    }

    /// Makes an empty file, or marks one that exists as changed now. Gives true.
    fn touch(#[interp] interp: &mut Interp, _path: &str) -> Result<bool> {
        let now = interp.process.clock.now();
        attempt(interp, "touch", _path, |path| {
            open_keeping(path)?.set_modified(now).map(|()| true)
        })
    }

    /// Copies a file. Gives true.
    fn copy(
        #[interp] interp: &mut Interp,
        source: &str,
        dest: &str,
        #[default(true)] overwrite: bool,
    ) -> Result<bool> {
        transfer(interp, "copy", [source, dest], overwrite, copy_file)
    }

    /// Moves or renames a file. Gives true.
    fn r#move(
        #[interp] interp: &mut Interp,
        source: &str,
        dest: &str,
        #[default(false)] overwrite: bool,
    ) -> Result<bool> {
        transfer(
            interp,
            "move",
            [source, dest],
            overwrite,
            |from, to| match fs::rename(from, to) {
                Err(cause) if cause.kind() == ErrorKind::CrossesDevices => {
                    copy_file(from, to)?;
                    fs::remove_file(from)
                }
                outcome => outcome,
            },
        )
    }

    /// The path of a new empty file in the temporary folder.
    fn tmpfile() -> Result<String> {
        let made = tempfile::Builder::new()
            .prefix("kiwi")
            .suffix(".tmp")
            .disable_cleanup(true)
            .tempfile();
        let file = made.map_err(|cause| {
            Error::new(
                Kind::FileSystem,
                format!("cannot make a temporary file: {cause}"),
            )
        })?;
        Ok(file.path().display().to_string())
    }
);

fn offset(number: i64) -> Result<u64> {
    u64::try_from(number)
        .map_err(|_| Error::new(Kind::Index, format!("an offset cannot be {number}")))
}

fn as_read_error(error: Error) -> Error {
    if error.is_catchable() {
        error.with_kind(Kind::FileRead)
    } else {
        error
    }
}

const LIMIT: u64 = limits::MAX_BYTES as u64;

fn check_size(size: u64) -> io::Result<u64> {
    match size > LIMIT {
        true => Err(io::Error::other(format!("it is larger than {LIMIT} bytes"))),
        false => Ok(size),
    }
}

/// The file at `start`, and how many bytes to expect from there, up to `most`.
fn open(interp: &Interp, path: &str, start: u64, most: u64) -> Result<(File, u64)> {
    let opened = attempt(interp, "read", path, |path| {
        let mut file = File::open(path)?;
        let expected = check_size(file.metadata()?.len().saturating_sub(start).min(most))?;
        if start > 0 {
            file.seek(SeekFrom::Start(start))?;
        }
        Ok((file, expected))
    });
    opened.map_err(as_read_error)
}

fn load(interp: &Interp, path: &str, start: u64, most: u64) -> Result<Vec<u8>> {
    let (file, expected) = open(interp, path, start, most)?;
    // A pipe or a device reports no size, and may never end.
    let mut bytes = Vec::with_capacity(expected as usize);
    let size = file.take(most.min(LIMIT + 1)).read_to_end(&mut bytes);
    match size.and_then(|size| check_size(size as u64)) {
        Ok(_) => Ok(bytes),
        Err(cause) => Err(as_read_error(failure("read", path, cause))),
    }
}

fn open_keeping(path: &Path) -> io::Result<File> {
    OpenOptions::new()
        .write(true)
        .create(true)
        .truncate(false)
        .open(path)
}

pub fn copy_file(from: &Path, to: &Path) -> io::Result<()> {
    // Copying a file onto itself would empty it.
    if to.is_file() && same_file::is_same_file(from, to)? {
        return Err(io::Error::other("both paths name the same file"));
    }
    fs::copy(from, to).map(drop)
}

fn transfer(
    interp: &Interp,
    verb: &str,
    [source, dest]: [&str; 2],
    overwrite: bool,
    work: impl FnOnce(&Path, &Path) -> io::Result<()>,
) -> Result<bool> {
    let from = locate(interp, source);
    attempt(interp, &format!("{verb} `{source:.200}` to"), dest, |to| {
        if !overwrite && to.symlink_metadata().is_ok() {
            return Err(io::Error::other("it exists, and `overwrite` is false"));
        }
        work(&from, to).map(|()| true)
    })
}
