//! The layout of a hashmap that is too large to search in turn.

use std::cell::Cell;
use std::hash::{Hash, Hasher};
use std::mem;

use foldhash::fast::FixedState;
use indexmap::IndexMap;
use indexmap::map::RawEntryApiV1;
use indexmap::map::raw_entry_v1::RawEntryMut;

use super::Value;
use super::equality::hash_word;
use super::raw::{Raw, Tag};

/// Positions count through `hashed`, then through `run`.
#[derive(Clone, Default)]
pub(super) struct Indexed {
    /// Removal leaves a gap in place, because closing it at once takes linear time.
    hashed: IndexMap<Key, Value, FixedState>,
    gaps: usize,
    /// The newest entries, while their keys are consecutive integers. Finding one is a subtraction,
    /// so they are hashed only when another kind of key follows.
    run: Vec<(Value, Value)>,
    /// Where the last search ended, since scripts often test a key and then use it.
    latest: Cell<usize>,
}

/// Real keys are hashed and compared through the raw entry interface. These traits serve gaps,
/// whose key is unset and numbered by its position.
#[derive(Clone)]
struct Key(Value);

impl Hash for Key {
    fn hash<H: Hasher>(&self, state: &mut H) {
        state.write_u64(!self.0.raw().bits);
    }
}

impl PartialEq for Key {
    fn eq(&self, other: &Key) -> bool {
        self.0.raw() == other.0.raw()
    }
}

impl Eq for Key {}

impl Indexed {
    #[inline]
    pub fn len(&self) -> usize {
        self.hashed.len() - self.gaps + self.run.len()
    }

    #[inline(always)]
    pub fn at(&self, position: usize) -> Option<(&Value, &Value)> {
        match self.hashed.get_index(position) {
            Some((key, value)) => Some((&key.0, value)),
            None => self
                .run
                .get(position - self.hashed.len())
                .map(|(key, value)| (key, value)),
        }
    }

    #[inline(always)]
    pub fn value_mut(&mut self, position: usize) -> Option<&mut Value> {
        match position.checked_sub(self.hashed.len()) {
            None => self.hashed.get_index_mut(position).map(|entry| entry.1),
            Some(offset) => self.run.get_mut(offset).map(|entry| &mut entry.1),
        }
    }

    pub fn values_mut(&mut self) -> impl Iterator<Item = &mut Value> {
        self.hashed
            .values_mut()
            .chain(self.run.iter_mut().map(|entry| &mut entry.1))
    }

    /// How far into the run an integer key is or would be.
    #[inline(always)]
    fn offset_in_run(&self, key: Raw) -> Option<usize> {
        let first = self.run.first().filter(|_| key.tag == Tag::Int)?.0.raw();
        usize::try_from(key.bits.wrapping_sub(first.bits)).ok()
    }

    #[inline(always)]
    pub fn in_run(&self, key: Raw) -> Option<&Value> {
        Some(&self.run.get(self.offset_in_run(key)?)?.1)
    }

    #[inline(always)]
    pub fn find_in_run(&self, key: Raw) -> Option<usize> {
        let offset = self
            .offset_in_run(key)
            .filter(|&offset| offset < self.run.len())?;
        Some(self.hashed.len() + offset)
    }

    /// The position of a key outside the run, or else its hash.
    #[inline(always)]
    pub fn find(
        &self,
        hash: impl FnOnce() -> u64,
        is_key: impl Fn(&Value) -> bool,
    ) -> Result<usize, u64> {
        let latest = self.latest.get();
        if self
            .hashed
            .get_index(latest)
            .is_some_and(|(key, _)| is_key(&key.0))
        {
            return Ok(latest);
        }
        let hash = hash();
        let found = self
            .hashed
            .raw_entry_v1()
            .index_from_hash(hash, |key| is_key(&key.0));
        found
            .inspect(|&position| self.latest.set(position))
            .ok_or(hash)
    }

    /// Adds a key that is not there.
    #[inline]
    pub fn add(&mut self, hash: u64, key: Value, value: Value) {
        if self.offset_in_run(key.raw()) == Some(self.run.len()) {
            return self.run.push((key, value));
        }
        self.hash_the_run();
        let previous = self.hashed.last().and_then(|(key, _)| key.0.as_int());
        if previous.is_some_and(|previous| key.as_int() == Some(previous.wrapping_add(1))) {
            return self.run.push((key, value));
        }
        add_hashed(&mut self.hashed, hash, key, value);
    }

    #[inline(always)]
    fn hash_the_run(&mut self) {
        if !self.run.is_empty() {
            std::hint::cold_path();
            self.hashed.reserve(self.run.len());
            for (key, value) in mem::take(&mut self.run) {
                add_hashed(&mut self.hashed, hash_word(key.raw().bits), key, value);
            }
        }
    }

    pub fn remove(&mut self, position: usize) -> Option<Value> {
        if position + 1 == self.hashed.len() + self.run.len() {
            let last = self.run.pop().map(|(_, value)| value);
            return last.or_else(|| self.hashed.pop().map(|(_, value)| value));
        }
        self.hash_the_run();
        let gap = Key(Value::scalar(Raw {
            tag: Tag::Unset,
            bits: position as u64,
        }));
        self.hashed.replace_index(position, gap).ok()?;
        let value = mem::take(&mut self.hashed[position]);
        self.gaps += 1;
        if self.gaps > self.hashed.len() / 2 {
            self.retain(|_| true);
        }
        Some(value)
    }

    pub fn retain(&mut self, mut keep: impl FnMut(&Value) -> bool) {
        self.hash_the_run();
        self.hashed
            .retain(|key, _| !key.0.raw().is_unset() && keep(&key.0));
        self.gaps = 0;
        self.trim();
    }

    pub fn reserve(&mut self, more: usize) {
        self.hashed.reserve(more);
    }

    pub fn trim(&mut self) {
        self.hashed.shrink_to(self.hashed.len() * 4);
    }
}

#[inline(always)]
fn add_hashed(hashed: &mut IndexMap<Key, Value, FixedState>, hash: u64, key: Value, value: Value) {
    if let RawEntryMut::Vacant(vacant) = hashed.raw_entry_mut_v1().from_hash(hash, |_| false) {
        vacant.insert_hashed_nocheck(hash, Key(key), value);
    }
}
