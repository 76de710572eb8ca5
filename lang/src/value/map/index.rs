//! Finds the position of a key in a large hashmap.

use std::cell::{Cell, RefCell};

use hashbrown::HashTable;

use super::keys;
use super::recent::Recent;
use super::walk::Walks;
use crate::error::Result;
use crate::heap::meter::Footprint;
use crate::heap::{Block, Str, Tag, Value};

type Pair = (Value, Value);

/// With this many different objects under one hash, hashes look further into objects.
const CROWDED: usize = 4;

/// Up to this many keys an index grows fourfold, so that each is moved a third as often.
const SMALL: usize = 2048;

#[derive(Clone, Default)]
pub struct Index {
    positions: Positions,
    /// The entries from this position on have consecutive integer keys. Finding one is a
    /// subtraction, so they are hashed only when another kind of key follows.
    run_start: usize,
    /// A key in the run, less its position.
    run_offset: u64,
    pub(super) gaps: usize,
    pub(super) first: usize,
    pub(super) recent: Recent,
    pub(super) walks: Walks,
    likes: Option<Box<Likes>>,
    footprint: Footprint,
}

/// Positions by hash. Each keeps its hash, so growing and renumbering read no key.
#[derive(Clone, Default)]
struct Positions(HashTable<(u32, u32)>);

/// Finds a key with objects in it by what they held when it was stored.
#[derive(Clone, Default)]
struct Likes {
    positions: RefCell<Positions>,
    /// By the position of their keys.
    originals: Vec<Option<Original>>,
    /// How often hashes have been made to look further.
    widenings: Cell<u32>,
}

/// A key as it was when it was stored.
#[derive(Clone)]
pub(super) struct Original {
    contents: Value,
    hash: Cell<u32>,
}

/// hashbrown takes a bucket from the low bits and a tag from the high ones.
#[inline]
fn widen(hash: u32) -> u64 {
    u64::from(hash) << 32 | u64::from(hash)
}

impl Positions {
    #[inline(always)]
    fn find(&self, hash: u32, mut is_at: impl FnMut(usize) -> bool) -> Option<usize> {
        let is_it = |&(position, own): &(u32, u32)| own == hash && is_at(position as usize);
        Some(self.0.find(widen(hash), is_it)?.0 as usize)
    }

    #[inline(always)]
    fn add(&mut self, hash: u32, position: usize) {
        let (entry, len) = ((position as u32, hash), self.0.len());
        if len == self.0.capacity() && len < SMALL {
            self.0.reserve(2 * len, |it| widen(it.1));
        }
        self.0.insert_unique(widen(hash), entry, |it| widen(it.1));
    }

    fn remove(&mut self, hash: u32, position: usize) {
        if let Ok(entry) = self
            .0
            .find_entry(widen(hash), |it| it.0 as usize == position)
        {
            entry.remove();
        }
    }

    fn renumber(&mut self, new_positions: &[Option<u32>]) {
        self.0.retain(|(position, _)| {
            let new = new_positions[*position as usize];
            new.map(|new| *position = new).is_some()
        });
        self.0.shrink_to(self.0.len() * 4, |it| widen(it.1));
    }
}

impl Index {
    /// For entries whose keys are plain.
    #[inline(never)]
    pub(super) fn of(pairs: &[Pair]) -> Box<Index> {
        let mut index = Box::<Index>::default();
        index.reserve(pairs.len() + 1);
        index.hash_the_run(pairs);
        index
    }

    /// Where a string or an integer probably is. Check that it is there.
    #[inline(always)]
    pub(super) fn guess(&self, key: &Value) -> Option<usize> {
        if let Some(string) = key.downcast::<Str>() {
            return Some(self.bookmarked(string));
        }
        if key.tag() == Tag::Short {
            return Some(self.recent.position(keys::hash_word(key.bits())));
        }
        key.as_int().map(|_| self.run_position(key))
    }

    /// Where the string was last found, if that was here. Bookmarks count from a number that differs
    /// for each index, so another's is out of range and costs no comparison.
    #[inline(always)]
    pub(super) fn bookmarked(&self, key: &Block<Str>) -> usize {
        key.bookmark().get().wrapping_sub(self.first_bookmark()) as usize
    }

    #[inline(always)]
    pub(super) fn bookmark(&self, key: &Block<Str>, position: usize) {
        (key.bookmark()).set(self.first_bookmark().wrapping_add(position as u32));
    }

    #[inline(always)]
    fn first_bookmark(&self) -> u32 {
        (std::ptr::from_ref(self).addr() as u32).swap_bytes()
    }

    /// Notes where a word was found.
    #[inline(always)]
    pub(super) fn remember(&self, key: &Value, position: usize) {
        let hash = keys::hash_word(key.bits());
        self.recent.note(hash, position, self.positions.0.len());
    }

    /// Where the key is if it is in the run.
    #[inline]
    pub(super) fn run_position(&self, key: &Value) -> usize {
        key.bits().wrapping_sub(self.run_offset) as usize
    }

    #[inline(always)]
    pub(super) fn find(&self, hash: u32, is_at: impl FnMut(usize) -> bool) -> Option<usize> {
        self.positions.find(hash, is_at)
    }

    /// Finds a stored key that was equal to this one. If there is none, `original` is given what a
    /// later search will need.
    pub(super) fn find_like(
        &self,
        key: &Value,
        original: Option<&mut Option<Box<Original>>>,
    ) -> Result<Option<usize>> {
        let none = Likes::default();
        let likes = self.likes.as_deref().unwrap_or(&none);
        let mut hash = keys::hash_by_contents(key, likes.widenings.get())?;
        let (mut unlike, mut is_endless) = (0, false);
        let found = likes.positions.borrow().find(hash, |position| {
            let matches = likes.originals[position]
                .iter()
                .map(|it| it.contents.matches(key));
            unlike += 1;
            matches
                .inspect(|it| is_endless |= it.is_err())
                .flatten()
                .any(|it| it)
        });
        let Some(original) = original.filter(|_| found.is_none() && !is_endless) else {
            return Ok(found);
        };
        if unlike >= CROWDED {
            // A key that cannot be compared, or told from the crowd, matches only itself.
            if likes.widenings.get() == keys::MAX_WIDENINGS || keys::contains_itself(key) {
                return Ok(None);
            }
            likes.widen()?;
            hash = keys::hash_by_contents(key, likes.widenings.get())?;
        }
        let (contents, hash) = (keys::snapshot(key)?, Cell::new(hash));
        *original = Some(Box::new(Original { contents, hash }));
        Ok(None)
    }

    pub(super) fn originals(&self) -> impl Iterator<Item = &Value> {
        let originals = self.likes.iter().flat_map(|likes| &likes.originals);
        originals.flatten().map(|original| &original.contents)
    }

    /// Notes a key that is about to follow the pairs.
    #[inline]
    pub(super) fn add(
        &mut self,
        pairs: &Vec<Pair>,
        key: &Value,
        hash: u32,
        original: Option<Box<Original>>,
    ) {
        let position = pairs.len();
        if position == pairs.capacity() {
            self.measure(2 * position);
        }
        let follows = |(last, _): &Pair| {
            last.as_int()
                .is_some_and(|last| key.as_int() == Some(last.wrapping_add(1)))
        };
        if pairs.last().is_some_and(follows) {
            self.run_offset = key.bits().wrapping_sub(position as u64);
            return;
        }
        if self.run_start < position {
            self.hash_the_run(pairs);
        }
        self.positions.add(hash, position);
        match key.downcast() {
            Some(string) => self.bookmark(string, position),
            None => self.recent.outgrow(self.positions.0.len()),
        }
        self.run_start = position + 1;
        if let Some(original) = original {
            let likes = self.likes.get_or_insert_default();
            likes.positions.get_mut().add(original.hash.get(), position);
            likes.originals.resize(position, None);
            likes.originals.push(Some(*original));
        }
    }

    #[cold]
    fn hash_the_run(&mut self, pairs: &[Pair]) {
        self.reserve(pairs.len() - self.run_start);
        for (position, (key, _)) in pairs.iter().enumerate().skip(self.run_start) {
            if !key.is_unset() {
                self.positions.add(keys::hash_plain(key), position);
            }
        }
        self.run_start = pairs.len();
    }

    /// Notes that the key has left a gap.
    pub(super) fn remove(&mut self, pairs: &[Pair], position: usize, key: Value, hash: u32) {
        self.positions.remove(hash, position);
        if let Some(likes) = &mut self.likes
            && let Some(original) = likes.originals.get_mut(position).and_then(Option::take)
        {
            likes
                .positions
                .get_mut()
                .remove(original.hash.get(), position);
        }
        self.walks.note_removal(position, key);
        self.gaps += 1;
        while pairs.get(self.first).is_some_and(|(key, _)| key.is_unset()) {
            self.first += 1;
        }
    }

    /// Notes that the gaps in the pairs are about to be closed.
    pub(super) fn close_gaps(&mut self, pairs: &[Pair]) {
        self.hash_the_run(pairs);
        let mut free = 0..;
        let new_position = |(key, _): &Pair| (!key.is_unset()).then(|| free.next()).flatten();
        let new_positions: Vec<Option<u32>> = pairs.iter().map(new_position).collect();
        self.positions.renumber(&new_positions);
        if let Some(likes) = &mut self.likes {
            likes.positions.get_mut().renumber(&new_positions);
            let mut kept = new_positions.iter().map(Option::is_some);
            likes.originals.retain(|_| kept.next() == Some(true));
        }
        (self.run_start, self.gaps, self.first) = (free.start as usize, 0, 0);
    }

    pub(super) fn reserve(&mut self, more: usize) {
        self.positions.0.reserve(more, |it| widen(it.1));
        self.measure(self.positions.0.capacity());
    }

    pub(super) fn trim(&mut self, pairs: &Vec<Pair>) {
        self.positions
            .0
            .shrink_to(pairs.len() * 4, |it| widen(it.1));
        self.measure(pairs.capacity());
    }

    fn measure(&self, capacity: usize) {
        self.footprint.set(capacity * size_of::<Pair>());
    }
}

impl Likes {
    fn widen(&self) -> Result<()> {
        let widenings = self.widenings.get() + 1;
        let originals = || {
            (0..)
                .zip(&self.originals)
                .filter_map(|(at, it)| Some((at, it.as_ref()?)))
        };
        let hashes = originals().map(|(_, it)| keys::hash_by_contents(&it.contents, widenings));
        let hashes: Vec<u32> = hashes.collect::<Result<_>>()?;
        let mut positions = Positions::default();
        for ((position, original), hash) in originals().zip(hashes) {
            original.hash.set(hash);
            positions.add(hash, position);
        }
        self.positions.replace(positions);
        self.widenings.set(widenings);
        Ok(())
    }
}
