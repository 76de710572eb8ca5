//! Borrowed strings: indexing by character, and sums.

use std::ops::Range;

use super::{SHORT_BYTES, STRIDE, Str};
use crate::error::Result;
use crate::heap::{Block, Scalar, Value};
use crate::limits;

/// A shorter sum is quicker to copy than to share.
const SHARED_FROM: usize = 128;

/// The byte offset `count` characters after `offset`.
#[inline]
pub(super) fn skip_chars(text: &str, mut offset: usize, count: usize) -> usize {
    for _ in 0..count {
        offset += text.as_bytes()[offset].leading_ones().max(1) as usize;
    }
    offset
}

/// A borrowed string that is indexed by character in constant time.
#[derive(Clone, Copy)]
pub struct Text<'a> {
    pub(super) text: &'a str,
    pub(super) chars: usize,
    pub(super) block: Option<&'a Block<Str>>,
}

impl<'a> Text<'a> {
    #[inline]
    pub fn as_str(self) -> &'a str {
        self.text
    }

    #[inline]
    pub fn char_count(self) -> usize {
        self.chars
    }

    #[inline]
    pub fn is_ascii(self) -> bool {
        self.chars == self.text.len()
    }

    /// The byte offset of a character; the length for any index past the last.
    #[inline]
    pub fn byte_offset(self, index: usize) -> usize {
        if index >= self.chars {
            return self.text.len();
        }
        if self.is_ascii() {
            return index;
        }
        match self.block {
            Some(block) if index >= STRIDE => skip_chars(
                self.text,
                block.block_offset(index / STRIDE),
                index % STRIDE,
            ),
            _ => skip_chars(self.text, 0, index),
        }
    }

    /// The characters in the range, as far as they exist.
    #[inline]
    pub fn slice(self, chars: Range<usize>) -> &'a str {
        let start = self.byte_offset(chars.start);
        &self.text[start..self.byte_offset(chars.end).max(start)]
    }

    #[inline]
    pub fn char_at(self, index: usize) -> Option<char> {
        self.text[self.byte_offset(index)..].chars().next()
    }

    /// A string of this text and then `more`. A row of such sums takes linear time.
    #[inline(always)]
    pub fn followed_by(self, more: Text) -> Result<Value> {
        let len = limits::check_bytes(self.text.len() + more.text.len())?;
        if len <= SHORT_BYTES
            && let Some((first, second)) = Scalar::text(self.text).zip(Scalar::text(more.text))
            && let Some(both) = first.join_short(&second)
        {
            return Ok(both.to_value());
        }
        // Only sums have spare room or an owner.
        let is_sum = |block: &&Block<Str>| block.capacity != block.len.get();
        let Some(block) = self.block.filter(is_sum).filter(|_| len >= SHARED_FROM) else {
            return Ok(Str::joined([self, more], 16 - len % 16).into());
        };
        Ok(self.shared_with(block, more))
    }

    #[inline(never)]
    fn shared_with(self, block: &Block<Str>, more: Text) -> Value {
        let shared = (block.capacity == 0).then(|| block.write_behind(more));
        let owner = shared.flatten().map(Block::to_handle);
        let len = self.text.len() + more.text.len();
        let spare = len.min(limits::MAX_BYTES - len);
        Str::view_of(owner.unwrap_or_else(|| Str::joined([self, more], spare))).into()
    }
}

impl<'a> From<&'a str> for Text<'a> {
    #[inline]
    fn from(text: &'a str) -> Text<'a> {
        let chars = match text.is_ascii() {
            true => text.len(),
            false => text.chars().count(),
        };
        let block = None;
        Text { text, chars, block }
    }
}
