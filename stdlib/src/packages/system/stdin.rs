//! The `stdin` package. It shares one buffer with `input`.

use std::io::{self, BufRead, ErrorKind};

use kiwi_lang::value::Bytes;
use kiwi_lang::{Error, Interp, Kind, Result, Value, interrupt, limits, natives};

use crate::support::decoding;

/// How many bytes the last read left in the buffer. With none, the next read may have to wait.
#[derive(Default)]
struct Buffered(usize);

natives!(
    /// All that is left, as text. It is decoded as by `fio::read`.
    fn read(#[interp] interp: &mut Interp) -> Result<Value> {
        decoding::text(&read_all(interp)?)
    }

    /// All that is left, as bytes.
    fn readbytes(#[interp] interp: &mut Interp) -> Result<Value> {
        read_all(interp).map(Bytes::create)
    }

    /// The next line without its ending, or `""` at the end.
    pub fn readline(#[interp] interp: &mut Interp) -> Result<Value> {
        let mut line = Vec::new();
        let mut ending = None;
        take_until(interp, |available| {
            let end = memchr::memchr2(b'\n', b'\r', available);
            ending = end.map(|end| available[end]);
            append(&mut line, &available[..end.unwrap_or(available.len())])?;
            Ok(end.map(|end| end + 1))
        })?;
        if ending == Some(b'\r') {
            take_until(interp, |available| {
                Ok(Some(available.starts_with(b"\n").into()))
            })?;
        }
        decoding::text(&line)
    }

    /// A list of the lines that are left.
    fn lines(#[interp] interp: &mut Interp) -> Result<Vec<Value>> {
        decoding::lines(&read(interp)?)
    }

    /// Whether the end is reached. It waits for a byte if it must, and uses none up.
    fn empty(#[interp] interp: &mut Interp) -> Result<bool> {
        let mut is_empty = true;
        take_until(interp, |_| {
            is_empty = false;
            Ok(Some(0))
        })?;
        Ok(is_empty)
    }
);

fn read_all(interp: &mut Interp) -> Result<Vec<u8>> {
    let mut all = Vec::new();
    take_until(interp, |available| {
        append(&mut all, available).map(|()| None)
    })?;
    Ok(all)
}

fn append(taken: &mut Vec<u8>, more: &[u8]) -> Result<()> {
    if taken.len() + more.len() > limits::MAX_BYTES {
        return Err(cannot_read("it is too long for a string"));
    }
    taken.extend_from_slice(more);
    Ok(())
}

/// Shows the input to `take` piece by piece, until that says how much of a piece it wants. The
/// methods of `BufRead` would go on waiting after Ctrl-C.
fn take_until(
    interp: &mut Interp,
    mut take: impl FnMut(&[u8]) -> Result<Option<usize>>,
) -> Result<()> {
    if interp.state::<Buffered>().0 == 0 {
        interp.flush()?;
    }
    let mut input = io::stdin().lock();
    let left = loop {
        interrupt::check()?;
        let available = match input.fill_buf() {
            Ok([]) => break 0,
            Ok(available) => available,
            Err(cause) if cause.kind() == ErrorKind::Interrupted => continue,
            Err(cause) => return Err(cannot_read(cause)),
        };
        let (length, wanted) = (available.len(), take(available)?);
        input.consume(wanted.unwrap_or(length));
        if let Some(wanted) = wanted {
            break length - wanted;
        }
    };
    interp.state::<Buffered>().0 = left;
    Ok(())
}

#[cold]
fn cannot_read(cause: impl std::fmt::Display) -> Error {
    Error::new(Kind::System, format!("cannot read the input: {cause}"))
}
