//! The `stdin` package. It shares one buffer with `input`.

use std::io::{BufRead, ErrorKind};

use kiwi_lang::host::Host;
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
        decoding::text(&with_input(interp, |input| input.line())?.unwrap_or_default())
    }

    /// A list of the lines that are left.
    fn lines(#[interp] interp: &mut Interp) -> Result<Vec<Value>> {
        decoding::lines(&read(interp)?)
    }

    /// Whether the end is reached. It waits for a byte if it must, and uses none up.
    fn empty(#[interp] interp: &mut Interp) -> Result<bool> {
        let mut is_empty = true;
        with_input(interp, |input| {
            input.take_until(|_| {
                is_empty = false;
                Ok(Some(0))
            })
        })?;
        Ok(is_empty)
    }
);

/// The host's next line without its ending, or None at the end of its input.
pub fn take_line(host: &dyn Host) -> Result<Option<Vec<u8>>> {
    Input::of(host).line()
}

fn read_all(interp: &mut Interp) -> Result<Vec<u8>> {
    let mut all = Vec::new();
    let mut keep = |available: &[u8]| append(&mut all, available).map(|()| None);
    with_input(interp, |input| input.take_until(&mut keep))?;
    Ok(all)
}

/// What was printed is shown first, if the read may have to wait.
fn with_input<T>(interp: &mut Interp, read: impl FnOnce(&mut Input) -> Result<T>) -> Result<T> {
    if interp.state::<Buffered>().0 == 0 {
        interp.flush()?;
    }
    let mut input = Input::of(&**interp.host());
    let (outcome, left) = (read(&mut input), input.left);
    drop(input);
    interp.state::<Buffered>().0 = left;
    outcome
}

fn append(taken: &mut Vec<u8>, more: &[u8]) -> Result<()> {
    if taken.len() + more.len() > limits::MAX_BYTES {
        return Err(cannot_read("it is too long for a string"));
    }
    taken.extend_from_slice(more);
    Ok(())
}

struct Input<'a> {
    reader: Box<dyn BufRead + 'a>,
    /// How many bytes are known to be in its buffer.
    left: usize,
}

impl<'a> Input<'a> {
    fn of(host: &'a dyn Host) -> Input<'a> {
        Input {
            reader: host.input(),
            left: 0,
        }
    }

    fn line(&mut self) -> Result<Option<Vec<u8>>> {
        let (mut line, mut ending) = (Vec::new(), None);
        self.take_until(|available| {
            let end = memchr::memchr2(b'\n', b'\r', available);
            ending = end.map(|end| available[end]);
            append(&mut line, &available[..end.unwrap_or(available.len())])?;
            Ok(end.map(|end| end + 1))
        })?;
        if ending == Some(b'\r') {
            self.take_until(|available| Ok(Some(available.starts_with(b"\n").into())))?;
        }
        Ok((ending.is_some() || !line.is_empty()).then_some(line))
    }

    /// Shows the input to `take` piece by piece, until that says how much of a piece it wants. The
    /// methods of `BufRead` would go on waiting after Ctrl-C.
    fn take_until(&mut self, mut take: impl FnMut(&[u8]) -> Result<Option<usize>>) -> Result<()> {
        self.left = 0;
        loop {
            interrupt::check()?;
            let available = match self.reader.fill_buf() {
                Ok([]) => return Ok(()),
                Ok(available) => available,
                Err(cause) if cause.kind() == ErrorKind::Interrupted => continue,
                Err(cause) => return Err(cannot_read(cause)),
            };
            let (length, wanted) = (available.len(), take(available)?);
            self.reader.consume(wanted.unwrap_or(length));
            if let Some(wanted) = wanted {
                self.left = length - wanted;
                return Ok(());
            }
        }
    }
}

#[cold]
fn cannot_read(cause: impl std::fmt::Display) -> Error {
    Error::new(Kind::System, format!("cannot read the input: {cause}"))
}
