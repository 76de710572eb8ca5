//! Strings. Short ones live inside the value; the others have their bytes right after their header.

use std::alloc::{self, Layout};
use std::cell::Cell;
use std::hash::BuildHasher;
use std::ops::Range;

use super::Value;
use super::heap::Header;
use super::raw::{Raw, Tag};
use crate::error::Result;
use crate::limits;

const SHORT_BYTES: usize = 8;
const HIGH_BITS: u64 = 0x8080_8080_8080_8080;

/// A non-ASCII string remembers the byte offset of every so many characters, so indexing takes
/// constant time.
const STRIDE: usize = 16;

/// Invariant: `capacity` bytes follow it, of which the first `len` are UTF-8.
#[repr(C)]
pub(crate) struct HeapStr {
    header: Header,
    len: u32,
    capacity: u32,
    chars: u32,
    /// Zero until it is asked for.
    hash: Cell<u32>,
    #[expect(
        clippy::box_collection,
        reason = "one word, in a header that every string has"
    )]
    offsets: Cell<Option<Box<Vec<u32>>>>,
}

impl HeapStr {
    fn layout(capacity: usize) -> Layout {
        if u32::try_from(capacity).is_err() {
            alloc::handle_alloc_error(Layout::new::<HeapStr>());
        }
        Layout::from_size_align(size_of::<HeapStr>() + capacity, align_of::<HeapStr>())
            .expect("the size fits in 33 bits")
    }

    /// Joins two pieces, which must not make a short string.
    #[inline]
    fn allocate(first: &str, second: &str, chars: usize, capacity: usize) -> Value {
        let layout = HeapStr::layout(capacity);
        let len = first.len() + second.len();
        assert!(len <= capacity);
        // SAFETY: the layout has room for the header and both pieces, and all are written.
        unsafe {
            let string = alloc::alloc(layout).cast::<HeapStr>();
            if string.is_null() {
                alloc::handle_alloc_error(layout);
            }
            string.write(HeapStr {
                header: Header::default(),
                len: len as u32,
                capacity: capacity as u32,
                chars: chars as u32,
                hash: Cell::new(0),
                offsets: Cell::new(None),
            });
            let bytes = string.add(1).cast::<u8>();
            bytes.copy_from_nonoverlapping(first.as_ptr(), first.len());
            if !second.is_empty() {
                let rest = bytes.add(first.len());
                rest.copy_from_nonoverlapping(second.as_ptr(), second.len());
            }
            Value(Raw::pointing(Tag::Str, string))
        }
    }

    /// # Safety
    /// It came from `allocate`, and nothing refers to it.
    #[inline(always)]
    pub(super) unsafe fn free(string: *mut HeapStr) {
        // SAFETY: the layout is the one it was allocated with.
        unsafe {
            let size = size_of::<HeapStr>() + (*string).capacity as usize;
            string.drop_in_place();
            let layout = Layout::from_size_align_unchecked(size, align_of::<HeapStr>());
            alloc::dealloc(string.cast(), layout);
        }
    }

    #[inline(always)]
    pub fn as_str(&self) -> &str {
        let bytes = Raw::pointing(Tag::Str, self).pointer::<HeapStr>();
        // SAFETY: see the type's invariant.
        unsafe {
            let bytes = std::slice::from_raw_parts(bytes.add(1).cast(), self.len as usize);
            str::from_utf8_unchecked(bytes)
        }
    }

    #[inline(always)]
    pub fn equals(&self, other: &HeapStr) -> bool {
        let (a, b) = (self.as_str().as_bytes(), other.as_str().as_bytes());
        match (a.len() == b.len(), a.len()) {
            (false, _) => false,
            // Most keys fit two words, which compare faster than a call of `memcmp` starts.
            (true, 8..=16) => {
                a.first_chunk::<8>() == b.first_chunk() && a.last_chunk::<8>() == b.last_chunk()
            }
            (true, _) => std::ptr::eq(a, b) || a == b,
        }
    }

    #[inline]
    pub fn hash(&self) -> u32 {
        if self.hash.get() == 0 {
            let hash = foldhash::fast::FixedState::default().hash_one(self.as_str());
            self.hash.set(hash as u32 | 1);
        }
        self.hash.get()
    }

    /// The byte offset of character `block * STRIDE`, which must exist.
    fn block_offset(&self, block: usize) -> usize {
        let mut offsets = self.offsets.take().unwrap_or_else(|| Box::new(vec![0]));
        while offsets.len() <= block {
            let last = offsets[offsets.len() - 1] as usize;
            offsets.push(skip_chars(self.as_str(), last, STRIDE) as u32);
        }
        let offset = offsets[block];
        self.offsets.set(Some(offsets));
        offset as usize
    }
}

/// The byte offset `count` characters after `offset`.
#[inline]
fn skip_chars(text: &str, mut offset: usize, count: usize) -> usize {
    for _ in 0..count {
        offset += text.as_bytes()[offset].leading_ones().max(1) as usize;
    }
    offset
}

#[inline]
fn count_chars(text: &str) -> usize {
    if text.is_ascii() {
        text.len()
    } else {
        text.chars().count()
    }
}

/// A borrowed string that is indexed by character in constant time.
#[derive(Clone, Copy)]
pub struct Text<'a> {
    text: &'a str,
    chars: usize,
    heap: Option<&'a HeapStr>,
}

impl<'a> Text<'a> {
    #[inline(always)]
    pub fn as_str(self) -> &'a str {
        self.text
    }

    #[inline(always)]
    pub fn char_count(self) -> usize {
        self.chars
    }

    #[inline(always)]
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
        match self.heap {
            Some(heap) if index >= STRIDE => {
                let start = heap.block_offset(index / STRIDE);
                skip_chars(self.text, start, index % STRIDE)
            }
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
}

impl<'a> From<&'a str> for Text<'a> {
    #[inline]
    fn from(text: &'a str) -> Text<'a> {
        Text {
            text,
            chars: count_chars(text),
            heap: None,
        }
    }
}

impl Raw {
    /// The short form of a string, if it has one.
    #[inline(always)]
    fn short(bytes: &[u8]) -> Option<Raw> {
        if bytes.len() > SHORT_BYTES {
            return None;
        }
        // Two loads that may overlap take the place of a loop.
        let len = bytes.len();
        let word = match (bytes.first_chunk(), bytes.last_chunk(), bytes) {
            (Some(&low), Some(&high), _) => {
                u64::from(u32::from_le_bytes(low))
                    | u64::from(u32::from_le_bytes(high)) << (8 * (len - 4))
            }
            (_, _, []) => return Some(Raw::from_word(0)),
            _ => [0, len / 2, len - 1]
                .iter()
                .fold(0, |word, &at| word | u64::from(bytes[at]) << (8 * at)),
        };
        let zeros = word.wrapping_sub(HIGH_BITS >> 7) & !word & HIGH_BITS;
        (zeros.trailing_zeros() as usize / 8 >= len).then(|| Raw::from_word(word))
    }

    #[inline(always)]
    fn from_word(word: u64) -> Raw {
        Raw {
            tag: Tag::Short,
            bits: word.to_le(),
        }
    }

    /// The one-character string for an ASCII byte other than zero; unset for any other byte.
    #[inline(always)]
    fn ascii(byte: u8) -> Raw {
        if (1..0x80).contains(&byte) {
            Raw::from_word(byte.into())
        } else {
            Raw::UNSET
        }
    }

    /// The character at `index` if this is a string of ASCII, else unset.
    ///
    /// # Safety
    /// What it points to, if anything, is alive.
    #[inline(always)]
    pub unsafe fn peek_ascii(self, index: usize) -> Raw {
        // SAFETY: alive by the caller's word.
        let byte = match unsafe { self.downcast::<HeapStr>() } {
            Some(heap) if heap.chars == heap.len => heap.as_str().as_bytes().get(index).copied(),
            None if self.tag == Tag::Short && self.bits & HIGH_BITS == 0 && index < SHORT_BYTES => {
                Some((u64::from_le(self.bits) >> (8 * index)) as u8)
            }
            _ => None,
        };
        byte.map_or(Raw::UNSET, Raw::ascii)
    }

    #[inline(always)]
    fn short_len(self) -> usize {
        SHORT_BYTES - u64::from_le(self.bits).leading_zeros() as usize / 8
    }

    #[inline(always)]
    fn short_chars(self) -> usize {
        let continuations = self.bits & !(self.bits << 1) & HIGH_BITS;
        match continuations {
            0 => self.short_len(),
            _ => self.short_len() - continuations.count_ones() as usize,
        }
    }

    /// Two short strings joined, if the result is short too.
    #[inline(always)]
    fn join_short(self, other: Raw) -> Option<Raw> {
        let both_short = self.tag == Tag::Short && other.tag == Tag::Short;
        (both_short && self.short_len() + other.short_len() <= SHORT_BYTES).then(|| {
            let moved = u64::from_le(other.bits).wrapping_shl(8 * self.short_len() as u32);
            Raw::from_word(u64::from_le(self.bits) | moved)
        })
    }
}

impl Value {
    #[inline(always)]
    pub fn is_string(&self) -> bool {
        matches!(self.0.tag, Tag::Short | Tag::Str)
    }

    #[inline(always)]
    pub fn as_str(&self) -> Option<&str> {
        self.as_text().map(Text::as_str)
    }

    #[inline(always)]
    pub fn as_text(&self) -> Option<Text<'_>> {
        if self.0.tag == Tag::Short {
            let bytes = (&raw const self.0.bits).cast::<u8>();
            // SAFETY: a short string's first `short_len` bytes are UTF-8.
            let text = unsafe {
                str::from_utf8_unchecked(std::slice::from_raw_parts(bytes, self.0.short_len()))
            };
            return Some(Text {
                text,
                chars: self.0.short_chars(),
                heap: None,
            });
        }
        self.downcast::<HeapStr>().map(|heap| Text {
            text: heap.as_str(),
            chars: heap.chars as usize,
            heap: Some(heap),
        })
    }

    /// Two strings joined.
    #[inline]
    pub fn joined(first: Text, second: Text) -> Result<Value> {
        let len = limits::check_bytes(first.text.len() + second.text.len())?;
        if len <= SHORT_BYTES
            && let Some(first) = Raw::short(first.text.as_bytes())
            && let Some(second) = Raw::short(second.text.as_bytes())
            && let Some(both) = first.join_short(second)
        {
            return Ok(Value(both));
        }
        let chars = first.chars + second.chars;
        let capacity = len.next_multiple_of(16);
        Ok(HeapStr::allocate(first.text, second.text, chars, capacity))
    }

    /// Adds a short string to this string if that takes no allocation, and tells whether it did.
    #[inline(always)]
    pub(crate) fn append_short(&mut self, more: Raw) -> bool {
        if let Some(both) = self.0.join_short(more) {
            self.0 = both;
            return true;
        }
        let has_room = |heap: &HeapStr| (heap.capacity - heap.len) as usize >= SHORT_BYTES;
        if more.tag != Tag::Short || !self.is_unique() || !self.downcast().is_some_and(has_room) {
            return false;
        }
        // SAFETY: this is the only reference, and there is room for the whole word.
        unsafe {
            self.extend(more.short_len(), more.short_chars())
                .cast::<u64>()
                .write_unaligned(more.bits)
        };
        true
    }

    /// Counts more text as part of this string, and gives the place at which to write it.
    ///
    /// # Safety
    /// This is the only reference to a string on the heap that has room for it.
    #[inline(always)]
    unsafe fn extend(&mut self, bytes: usize, chars: usize) -> *mut u8 {
        let string = self.0.pointer::<HeapStr>();
        // SAFETY: by the caller's word.
        unsafe {
            let end = string.add(1).cast::<u8>().add((*string).len as usize);
            (*string).len += bytes as u32;
            (*string).chars += chars as u32;
            (*string).hash.set(0);
            end
        }
    }

    /// Adds the string `more` to this string: in place if nothing else refers to it.
    /// Leaves it as it was on an error, and does nothing if either is not a string.
    #[inline]
    pub(crate) fn append(&mut self, more: &Value) -> Result<()> {
        if self.append_short(more.0) {
            return Ok(());
        }
        let (Some(old), Some(more)) = (self.as_text(), more.as_text()) else {
            return Ok(());
        };
        let Some(heap) = old.heap.filter(|_| self.is_unique()) else {
            *self = Value::joined(old, more)?;
            return Ok(());
        };
        let len = limits::check_bytes(old.text.len() + more.text.len())?;
        if len > heap.capacity as usize {
            let capacity = (len * 2).min(limits::MAX_BYTES);
            *self = HeapStr::allocate(old.text, more.text, old.chars + more.chars, capacity);
            return Ok(());
        }
        // SAFETY: this is the only reference, so `more` is another string, and there is room for
        // it.
        unsafe {
            let end = self.extend(more.text.len(), more.chars);
            end.copy_from_nonoverlapping(more.text.as_ptr(), more.text.len());
        }
        Ok(())
    }
}

impl From<&str> for Value {
    #[inline]
    fn from(text: &str) -> Value {
        match Raw::short(text.as_bytes()) {
            Some(short) => Value(short),
            None => HeapStr::allocate(text, "", count_chars(text), text.len()),
        }
    }
}

impl From<String> for Value {
    fn from(text: String) -> Value {
        Value::from(text.as_str())
    }
}

impl From<char> for Value {
    #[inline]
    fn from(character: char) -> Value {
        let mut bytes = [0; SHORT_BYTES];
        match &*character.encode_utf8(&mut bytes) {
            "\0" => Value::from("\0"),
            _ => Value(Raw::from_word(u64::from_le_bytes(bytes))),
        }
    }
}
