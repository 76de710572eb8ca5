//! Strings. A short one lives inside its value, and a longer one in the tail of its block.
//!
//! A sum of strings may instead be a view of a hidden owner with room to spare. Adding to the view
//! writes behind it and makes a longer view, so `text + more` does not copy `text`.
//!
//! Invariant: a block's first `len` bytes are UTF-8, and never change while it has them.

mod text;

use std::cell::Cell;
use std::hash::{BuildHasher, Hasher};

use super::{Block, Borrowed, Handle, Scalar, Tag, Trace, Value, meter};
use crate::error::Result;
use crate::limits;
pub use text::Text;
use text::skip_chars;

const SHORT_BYTES: usize = 8;
const HIGH_BITS: u64 = 0x8080_8080_8080_8080;

/// Most sums end below this, so a shorter one gets no room to grow.
const SMALL_SUM: usize = 32;

/// A non-ASCII string remembers the byte offset of every so many characters, so indexing takes
/// constant time.
const STRIDE: usize = 16;

pub struct Str {
    len: Cell<u32>,
    /// Zero in a view, whose tail is a handle to its owner.
    capacity: u32,
    chars: Cell<u32>,
    /// Zero until it is asked for.
    hash: Cell<u32>,
    #[expect(clippy::box_collection, reason = "one word, in every string")]
    offsets: Cell<Option<Box<Vec<u32>>>>,
}

impl Trace for Str {}

impl Str {
    fn new(len: usize, chars: usize, capacity: usize) -> Str {
        Str {
            len: Cell::new(len as u32),
            capacity: u32::try_from(capacity).expect("sizes are limited"),
            chars: Cell::new(chars as u32),
            hash: Cell::new(0),
            offsets: Cell::new(None),
        }
    }

    /// Joins pieces that do not make a short string, with `spare` bytes of room behind them.
    #[inline(always)]
    fn joined<const N: usize>(pieces: [Text; N], spare: usize) -> Handle<Str> {
        let capacity = pieces.iter().map(|piece| piece.text.len()).sum::<usize>() + spare;
        let string = Block::allocate_with_tail(capacity, |_| Str::new(0, 0, capacity));
        for piece in pieces {
            // SAFETY: the tail has room for all of them.
            unsafe { string.push(piece) };
        }
        string
    }

    fn view_of(owner: Handle<Str>) -> Handle<Str> {
        Block::allocate_with_tail(size_of::<Handle<Str>>(), |tail| {
            let view = Str::new(owner.len(), owner.chars.get() as usize, 0);
            // SAFETY: the tail has room for a handle, and is aligned like the block.
            unsafe { tail.cast::<Handle<Str>>().write(owner) };
            view
        })
    }

    #[inline]
    fn len(&self) -> usize {
        self.len.get() as usize
    }

    #[inline]
    fn count(&self, bytes: usize, chars: usize) {
        self.len.update(|len| len + bytes as u32);
        self.chars.update(|own| own + chars as u32);
        self.hash.set(0);
    }
}

impl Block<Str> {
    /// The block whose tail has the bytes.
    #[inline]
    fn owner(&self) -> &Block<Str> {
        if self.capacity != 0 {
            return self;
        }
        std::hint::cold_path();
        // SAFETY: a view's tail is a handle.
        unsafe { &*self.tail().cast::<Handle<Str>>() }
    }

    /// Lets go of a view's owner, and gives the size of the tail.
    ///
    /// # Safety
    /// The string is not used again.
    #[inline]
    pub(super) unsafe fn release_tail(&self) -> usize {
        if self.capacity != 0 {
            return self.capacity as usize;
        }
        // SAFETY: a view's tail is a handle.
        unsafe { self.tail().cast::<Handle<Str>>().drop_in_place() };
        size_of::<Handle<Str>>()
    }

    #[inline]
    pub fn as_str(&self) -> &str {
        // SAFETY: see the module's invariant.
        unsafe {
            str::from_utf8_unchecked(std::slice::from_raw_parts(self.owner().tail(), self.len()))
        }
    }

    #[inline]
    pub(crate) fn hash(&self) -> u32 {
        if self.hash.get() == 0 {
            self.compute_hash();
        }
        self.hash.get()
    }

    #[inline(never)]
    fn compute_hash(&self) {
        let mut hasher = foldhash::fast::FixedState::default().build_hasher();
        hasher.write(self.as_str().as_bytes());
        self.hash.set((hasher.finish() as u32).max(1));
    }

    /// # Safety
    /// It is no view, and has room.
    #[inline(always)]
    unsafe fn push(&self, more: Text) {
        // SAFETY: by the caller's word; nothing has borrowed the bytes past the end.
        unsafe { copy_text(more.text, self.tail().add(self.len())) };
        self.count(more.text.len(), more.chars);
        meter::charge_block(more.text.len());
    }

    /// Writes `more` behind its bytes, if that place is free, and gives the owner that now has them.
    #[inline(always)]
    fn write_behind(&self, more: Text) -> Option<&Block<Str>> {
        let owner = self.owner();
        if owner.len() > self.len() && owner.is_unique() {
            // The longer views are gone.
            owner.len.set(self.len.get());
            owner.chars.set(self.chars.get());
            if let Some(mut offsets) = owner.offsets.take() {
                offsets.truncate(self.chars.get() as usize / STRIDE + 1);
                owner.offsets.set(Some(offsets));
            }
        }
        if owner.len() > self.len() || more.text.len() > owner.capacity as usize - owner.len() {
            return None;
        }
        // SAFETY: an owner is no view, and this one has room.
        unsafe { owner.push(more) };
        Some(owner)
    }

    /// Adds to it, if nothing else refers to it and there is room. Tells whether it did.
    #[inline(always)]
    pub(crate) fn try_append(&self, more: Borrowed) -> bool {
        #[inline(never)]
        fn of_any_string(sum: &Block<Str>, more: Borrowed) -> bool {
            more.as_text().is_some_and(|it| sum.try_append_text(it))
        }
        self.try_append_word(more) || of_any_string(self, more)
    }

    /// The same for a short string of ASCII, which takes one store.
    #[inline(always)]
    pub(crate) fn try_append_word(&self, more: Borrowed) -> bool {
        let is_ascii_word = more.tag() == Tag::Short && more.bits() & HIGH_BITS == 0;
        if !(is_ascii_word
            && self.is_unique()
            && self.len() + SHORT_BYTES <= self.capacity as usize)
        {
            return false;
        }
        // SAFETY: it has room, so it is no view, and nothing has borrowed the bytes past its end.
        unsafe {
            self.tail()
                .add(self.len())
                .cast::<u64>()
                .write_unaligned(more.bits())
        };
        self.count(more.short_len(), more.short_len());
        meter::charge_block(more.short_len());
        true
    }

    /// A longer copy with as much room again, if nothing else refers to it and it is too long to be a small sum.
    pub(crate) fn regrown(&self, more: Text) -> Option<Value> {
        let len = self.len() + more.text.len();
        let is_growing = self.is_unique() && self.capacity != 0 && len > SMALL_SUM;
        let own = self.borrow();
        let own = own
            .as_text()
            .filter(|_| is_growing && len <= limits::MAX_BYTES / 2)?;
        Some(Str::joined([own, more], len).into())
    }

    #[inline(always)]
    pub(crate) fn try_append_text(&self, more: Text) -> bool {
        let is_done = self.is_unique() && self.write_behind(more).is_some();
        if is_done && self.capacity == 0 {
            self.count(more.text.len(), more.chars);
        }
        is_done
    }

    /// The byte offset of character `block * STRIDE`, which must exist.
    fn block_offset(&self, block: usize) -> usize {
        let known = &self.owner().offsets;
        let mut offsets = known.take().unwrap_or_else(|| Box::new(vec![0]));
        while offsets.len() <= block {
            let last = offsets[offsets.len() - 1] as usize;
            offsets.push(skip_chars(self.as_str(), last, STRIDE) as u32);
        }
        let offset = offsets[block];
        known.set(Some(offsets));
        offset as usize
    }
}

/// For most pieces of text, a few moves that may overlap are quicker than a call.
///
/// # Safety
/// `to` has room for the text.
#[inline(always)]
unsafe fn copy_text(text: &str, to: *mut u8) {
    let (from, len) = (text.as_ptr(), text.len());
    // SAFETY: by the caller's word, and each move stays within the text.
    let copy = |at, count| unsafe { to.add(at).copy_from_nonoverlapping(from.add(at), count) };
    match len {
        1..4 => [0, len / 2, len - 1].into_iter().for_each(|at| copy(at, 1)),
        4..8 => [0, len - 4].into_iter().for_each(|at| copy(at, 4)),
        8..=16 => [0, len - 8].into_iter().for_each(|at| copy(at, 8)),
        _ => copy(0, len),
    }
}

/// `push_str` for text that is mostly short.
#[inline(always)]
pub(crate) fn push_text(out: &mut String, text: &str) {
    out.reserve(text.len());
    // SAFETY: there is room, and the new bytes are UTF-8.
    unsafe {
        let bytes = out.as_mut_vec();
        copy_text(text, bytes.as_mut_ptr().add(bytes.len()));
        bytes.set_len(bytes.len() + text.len());
    }
}

impl Scalar {
    /// The short form of a string, if it has one.
    #[inline(always)]
    fn text(text: &str) -> Option<Scalar> {
        let (bytes, len) = (text.as_bytes(), text.len());
        if len > SHORT_BYTES {
            return None;
        }
        // Two loads that may overlap take the place of a loop.
        let word = match (bytes.first_chunk(), bytes.last_chunk(), bytes) {
            (Some(&low), Some(&high), _) => {
                u64::from(u32::from_le_bytes(low))
                    | u64::from(u32::from_le_bytes(high)) << (8 * (len - 4))
            }
            (_, _, []) => 0,
            _ => [0, len / 2, len - 1]
                .iter()
                .fold(0, |word, &at| word | u64::from(bytes[at]) << (8 * at)),
        };
        let zeros = word.wrapping_sub(HIGH_BITS >> 7) & !word & HIGH_BITS;
        // SAFETY: the word is the text, and its first zero comes after the text.
        (zeros.trailing_zeros() as usize / 8 >= len).then(|| unsafe { Scalar::short(word) })
    }

    /// The digits of a number, if they make a short string. They stay in a register, because a word
    /// that is read from single bytes has to wait for them.
    #[inline(always)]
    pub(crate) fn digits(number: i64) -> Option<Scalar> {
        let mut rest = u32::try_from(number).ok().filter(|&it| it < 100_000_000)?;
        let mut word = 0;
        loop {
            word = word << 8 | u64::from(b'0' + (rest % 10) as u8);
            rest /= 10;
            if rest == 0 {
                // SAFETY: it is eight digits at most.
                return Some(unsafe { Scalar::short(word) });
            }
        }
    }
}

impl Value {
    #[inline]
    pub fn is_string(&self) -> bool {
        matches!(self.tag(), Tag::Short | Tag::Str)
    }

    #[inline(always)]
    pub fn as_str(&self) -> Option<&str> {
        self.as_text().map(Text::as_str)
    }

    #[inline(always)]
    pub fn as_text(&self) -> Option<Text<'_>> {
        if self.tag() != Tag::Short {
            return self.downcast::<Str>().map(|block| Text {
                text: block.as_str(),
                chars: block.chars.get() as usize,
                block: Some(block),
            });
        }
        let (bytes, len) = ((&raw const self.0.bits).cast::<u8>(), self.short_len());
        let continuations = self.bits() & !(self.bits() << 1) & HIGH_BITS;
        Some(Text {
            // SAFETY: a short string's first `short_len` bytes are UTF-8.
            text: unsafe { str::from_utf8_unchecked(std::slice::from_raw_parts(bytes, len)) },
            chars: match continuations {
                0 => len,
                _ => len - continuations.count_ones() as usize,
            },
            block: None,
        })
    }

    #[inline]
    fn short_len(&self) -> usize {
        SHORT_BYTES - u64::from_le(self.bits()).leading_zeros() as usize / 8
    }

    /// How many characters it has, if it is a string.
    #[inline]
    pub(crate) fn char_count(&self) -> Option<usize> {
        match self.downcast::<Str>() {
            Some(block) => Some(block.chars.get() as usize),
            None => self.as_text().map(Text::char_count),
        }
    }

    /// The character at `index` if this is a string of ASCII, else unset.
    #[inline]
    pub(crate) fn ascii_at(&self, index: usize) -> Scalar {
        let byte = match self.downcast::<Str>() {
            Some(block) if block.chars == block.len => {
                block.as_str().as_bytes().get(index).copied()
            }
            None if self.tag() == Tag::Short && self.bits() & HIGH_BITS == 0 => {
                (index < SHORT_BYTES).then(|| (u64::from_le(self.bits()) >> (8 * index)) as u8)
            }
            _ => None,
        };
        match byte {
            // SAFETY: it is one character, and not zero.
            Some(byte @ 1..0x80) => unsafe { Scalar::short(byte.into()) },
            _ => Scalar::UNSET,
        }
    }

    /// Two short strings joined, if the result is short too.
    #[inline]
    pub(crate) fn join_short(&self, other: &Value) -> Option<Scalar> {
        let both_short = self.tag() == Tag::Short && other.tag() == Tag::Short;
        (both_short && self.short_len() + other.short_len() <= SHORT_BYTES).then(|| {
            let moved = u64::from_le(other.bits()).wrapping_shl(8 * self.short_len() as u32);
            // SAFETY: it is the one text and then the other.
            unsafe { Scalar::short(u64::from_le(self.bits()) | moved) }
        })
    }
}

impl From<&str> for Value {
    /// For a short literal this compiles to a constant.
    #[inline(always)]
    fn from(text: &str) -> Value {
        #[inline(never)]
        fn on_the_heap(text: &str) -> Value {
            Str::joined([text.into()], 0).into()
        }
        Scalar::text(text).map_or_else(|| on_the_heap(text), Scalar::to_value)
    }
}

/// Makes a long string in its own block, which spares the copy that a `String` would need.
pub struct StringBuilder(Handle<Str>);

impl StringBuilder {
    pub fn with_capacity(bytes: usize) -> Result<StringBuilder> {
        Ok(StringBuilder(Str::joined(
            [],
            limits::check_bytes(bytes)?.max(1),
        )))
    }

    pub fn push(&mut self, more: &str) -> Result<()> {
        if !self.0.try_append_text(more.into()) {
            let len = limits::check_bytes(self.0.len() + more.len())?;
            let spare = (len / 2).min(limits::MAX_BYTES - len);
            self.0 = Str::joined([self.0.as_str().into(), more.into()], spare);
        }
        Ok(())
    }

    pub fn finish(self) -> Value {
        Scalar::text(self.0.as_str()).map_or_else(|| self.0.into(), Scalar::to_value)
    }
}

impl From<char> for Value {
    #[inline]
    fn from(character: char) -> Value {
        let mut bytes = [0; SHORT_BYTES];
        if character == '\0' {
            return Str::joined(["\0".into()], 0).into();
        }
        character.encode_utf8(&mut bytes);
        // SAFETY: it is one character, and not zero.
        unsafe { Scalar::short(u64::from_le_bytes(bytes)) }.to_value()
    }
}
