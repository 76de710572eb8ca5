//! Long loops that notice Ctrl-C between steps, so that the steps themselves stay quick.

use std::ops::Range;
use std::time::Duration;

use kiwi_lang::{Result, interrupt};

/// How long a wait may go without noticing Ctrl-C.
pub const NAP: Duration = Duration::from_millis(20);

/// Items or bytes in one step: a few milliseconds of work.
const STEP: usize = 1 << 16;

/// Covers `0..count` with successive ranges.
#[inline]
pub fn in_steps(count: usize, mut work: impl FnMut(Range<usize>)) -> Result<()> {
    let mut start = 0;
    while count - start > STEP {
        work(start..start + STEP);
        start += STEP;
        interrupt::check()?;
    }
    work(start..count);
    Ok(())
}

/// Covers the text with successive parts.
#[inline]
pub fn in_parts<'a>(text: &'a str, mut work: impl FnMut(&'a str)) -> Result<()> {
    in_steps(text.len(), |bytes| {
        work(&text[text.floor_char_boundary(bytes.start)..text.floor_char_boundary(bytes.end)]);
    })
}

/// The string that `write` makes of successive parts of the text.
#[inline]
pub fn rewrite(text: &str, mut write: impl FnMut(&mut String, &str)) -> Result<String> {
    let mut out = String::with_capacity(text.len());
    in_parts(text, |part| write(&mut out, part))?;
    Ok(out)
}

/// Collects items that take some work each.
#[inline]
pub fn collect<T, C: FromIterator<T>>(items: impl Iterator<Item = T>) -> Result<C> {
    let collected = items.take_while(|_| !interrupt::is_requested()).collect();
    interrupt::check().map(|()| collected)
}
