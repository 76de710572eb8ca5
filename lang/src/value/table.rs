//! The entries of a hashmap, in order of insertion.

use std::cell::Cell;
use std::hash::{Hash, Hasher};
use std::mem;

use foldhash::fast::FixedState;
use indexmap::IndexMap;
use indexmap::map::RawEntryApiV1;
use indexmap::map::raw_entry_v1::RawEntryMut;

use super::Value;
use super::equality::{hash_word, key_hash, keys_match};
use super::raw::{Raw, Tag};
use super::text::HeapStr;
use crate::error::Result;
use crate::limits;

/// Up to this many integer, string and other plain keys are searched in turn, which beats hashing and saves an allocation.
const FEW: usize = 8;

/// Operations fail only for a key that is cyclic or absurdly deep, or at the size limit.
#[derive(Clone)]
pub struct Table(Layout);

#[derive(Clone)]
enum Layout {
    Few(Vec<(Value, Value)>),
    Many(Box<Indexed>),
}

/// Removal leaves a gap in place, because closing it at once takes linear time.
#[derive(Clone, Default)]
struct Indexed {
    entries: IndexMap<Key, Value, FixedState>,
    gaps: usize,
    latest: Cell<usize>,
}

/// Real keys are hashed and compared through the raw entry interface. These traits serve gaps, whose
/// key is unset and numbered by its position.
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

/// Where a key is, or what adding it needs.
pub(super) enum Search {
    Found(usize),
    Absent { hash: Option<u64> },
}

impl Indexed {
    #[inline]
    fn add(&mut self, hash: u64, key: Value, value: Value) {
        let entry = self.entries.raw_entry_mut_v1().from_hash(hash, |_| false);
        if let RawEntryMut::Vacant(vacant) = entry {
            vacant.insert_hashed_nocheck(hash, Key(key), value);
        }
    }

    /// A key is often the one just looked for. Integer keys are often added in order, which makes their
    /// position a subtraction.
    #[inline(always)]
    fn guess(&self, key: Raw) -> Option<usize> {
        let key_at = |position| Some(self.entries.get_index(position)?.0.0.raw());
        let in_order = key.bits.wrapping_sub(key_at(0)?.bits) as usize;
        [in_order, self.latest.get()]
            .into_iter()
            .find(|&position| key_at(position) == Some(key))
    }

    fn remove(&mut self, position: usize) -> Option<Value> {
        if position + 1 == self.entries.len() {
            return self.entries.pop().map(|(_, value)| value);
        }
        let gap = Key(Value::scalar(Raw {
            tag: Tag::Unset,
            bits: position as u64,
        }));
        self.entries.replace_index(position, gap).ok()?;
        let value = mem::take(&mut self.entries[position]);
        self.gaps += 1;
        if self.gaps > self.entries.len() / 2 {
            self.entries.retain(|key, _| !key.0.raw().is_unset());
            self.entries.shrink_to(self.entries.len() * 4);
            self.gaps = 0;
        }
        Some(value)
    }
}

impl Default for Table {
    #[inline]
    fn default() -> Table {
        Table(Layout::Few(Vec::new()))
    }
}

impl Table {
    pub fn new() -> Table {
        Table::default()
    }

    /// From entries whose keys are different strings.
    #[inline]
    pub(crate) fn from_distinct(entries: Vec<(Value, Value)>) -> Table {
        let is_many = entries.len() > FEW;
        let mut table = Table(Layout::Few(entries));
        if is_many {
            table.index();
        }
        table
    }

    #[inline]
    pub fn len(&self) -> usize {
        match &self.0 {
            Layout::Few(entries) => entries.len(),
            Layout::Many(indexed) => indexed.entries.len() - indexed.gaps,
        }
    }

    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// The entry at a position. A gap has an unset key.
    #[inline(always)]
    pub(crate) fn at(&self, position: usize) -> Option<(&Value, &Value)> {
        match &self.0 {
            Layout::Few(entries) => entries.get(position).map(|(key, value)| (key, value)),
            Layout::Many(indexed) => {
                let (key, value) = indexed.entries.get_index(position)?;
                Some((&key.0, value))
            }
        }
    }

    #[inline(always)]
    pub(super) fn value_mut(&mut self, position: usize) -> Option<&mut Value> {
        match &mut self.0 {
            Layout::Few(entries) => entries.get_mut(position).map(|entry| &mut entry.1),
            Layout::Many(indexed) => indexed.entries.get_index_mut(position).map(|entry| entry.1),
        }
    }

    pub fn iter(&self) -> impl Iterator<Item = (&Value, &Value)> {
        let entries = (0..).map_while(|position| self.at(position));
        entries.filter(|(key, _)| !key.raw().is_unset())
    }

    #[inline(always)]
    pub(super) fn search(&self, key: &Value) -> Result<Search> {
        let raw = key.raw();
        if raw.matches_by_bits() {
            return Ok(self.search_word(raw));
        }
        match key.downcast::<HeapStr>() {
            Some(string) => Ok(self.search_string(string)),
            None => self.search_other(key),
        }
    }

    #[inline(always)]
    fn search_by(&self, hash: impl FnOnce() -> u64, is_key: impl Fn(&Value) -> bool) -> Search {
        let (found, hash) = match &self.0 {
            Layout::Few(entries) => (entries.iter().position(|entry| is_key(&entry.0)), None),
            Layout::Many(indexed) => {
                let (hash, entries) = (hash(), indexed.entries.raw_entry_v1());
                let found = entries.index_from_hash(hash, |entry| is_key(&entry.0));
                indexed.latest.set(found.unwrap_or_default());
                (found, Some(hash))
            }
        };
        found.map_or(Search::Absent { hash }, Search::Found)
    }

    #[inline(always)]
    fn search_word(&self, key: Raw) -> Search {
        if let Layout::Many(indexed) = &self.0
            && let Some(position) = indexed.guess(key)
        {
            return Search::Found(position);
        }
        self.search_by(|| hash_word(key.bits), move |entry| entry.raw() == key)
    }

    #[inline(never)]
    fn search_string(&self, key: &HeapStr) -> Search {
        let is_key = |entry: &Value| entry.downcast().is_some_and(|entry| key.equals(entry));
        self.search_by(|| hash_word(key.hash().into()), is_key)
    }

    #[inline(never)]
    fn search_other(&self, key: &Value) -> Result<Search> {
        let hash = key_hash(key)?;
        Ok(
            match self.search_by(|| hash, |entry| keys_match(entry, key)) {
                // With a hash, the table switches to the layout that can hold such a key.
                Search::Absent { .. } => Search::Absent { hash: Some(hash) },
                found => found,
            },
        )
    }

    #[inline]
    pub(crate) fn position(&self, key: &Value) -> Result<Option<usize>> {
        Ok(match self.search(key)? {
            Search::Found(position) => Some(position),
            Search::Absent { .. } => None,
        })
    }

    #[inline]
    pub fn get(&self, key: &Value) -> Result<Option<&Value>> {
        let entry = self.position(key)?.and_then(|position| self.at(position));
        Ok(entry.map(|(_, value)| value))
    }

    /// Sets a key, which keeps its place if it has one. Gives the value it replaces.
    #[inline]
    pub fn insert(&mut self, key: Value, value: Value) -> Result<Option<Value>> {
        let search = self.search(&key)?;
        self.complete(search, key, value)
    }

    /// The second half of `insert`. It looks inside no key, so a key may hold this very table.
    #[inline]
    pub(super) fn complete(
        &mut self,
        search: Search,
        key: Value,
        value: Value,
    ) -> Result<Option<Value>> {
        match (search, &mut self.0) {
            (Search::Found(position), _) => {
                return Ok(self.value_mut(position).map(|old| mem::replace(old, value)));
            }
            (Search::Absent { hash: None }, Layout::Few(entries)) if entries.len() < FEW => {
                entries.push((key, value));
            }
            (Search::Absent { hash }, _) => {
                limits::check_items(self.len() + 1)?;
                let hash = hash.map_or_else(|| key_hash(&key), Ok)?;
                self.index().add(hash, key, value);
            }
        }
        Ok(None)
    }

    /// Switches to the hashed layout.
    #[inline]
    fn index(&mut self) -> &mut Indexed {
        if let Layout::Few(entries) = &mut self.0 {
            self.0 = Layout::Many(index_all(mem::take(entries)));
        }
        match &mut self.0 {
            Layout::Many(indexed) => indexed,
            Layout::Few(_) => unreachable!("just switched"),
        }
    }

    pub(super) fn remove_at(&mut self, position: usize) -> Option<Value> {
        match &mut self.0 {
            Layout::Few(entries) => Some(entries.remove(position).1),
            Layout::Many(indexed) => indexed.remove(position),
        }
    }

    /// Replaces each value, with no rehashing.
    pub fn update_values(&mut self, update: impl FnMut(&mut Value) -> Result<()>) -> Result<()> {
        match &mut self.0 {
            Layout::Few(entries) => entries
                .iter_mut()
                .map(|entry| &mut entry.1)
                .try_for_each(update),
            Layout::Many(indexed) => indexed.entries.values_mut().try_for_each(update),
        }
    }

    /// Sets a string key, which cannot fail in a table that a native builds.
    pub fn put(&mut self, key: &str, value: impl Into<Value>) {
        let inserted = self.insert(key.into(), value.into());
        debug_assert!(inserted.is_ok());
    }
}

#[inline(never)]
fn index_all(entries: Vec<(Value, Value)>) -> Box<Indexed> {
    let mut indexed = Box::<Indexed>::default();
    indexed.entries.reserve(entries.len() + 1);
    for (key, value) in entries {
        // The small layout holds only keys that cannot fail.
        indexed.add(key_hash(&key).unwrap_or_default(), key, value);
    }
    indexed
}

impl<'a, V: Into<Value>> FromIterator<(&'a str, V)> for Table {
    fn from_iter<I: IntoIterator<Item = (&'a str, V)>>(entries: I) -> Table {
        let mut table = Table::new();
        for (key, value) in entries {
            table.put(key, value);
        }
        table
    }
}
