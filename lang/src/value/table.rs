//! The entries of a hashmap, in order of insertion.

use std::mem;

use super::Value;
use super::equality::{hash_word, key_hash, keys_match};
use super::indexed::Indexed;
use super::raw::Raw;
use super::text::HeapStr;
use crate::error::Result;
use crate::limits;

/// Up to this many plain keys are searched in turn, which beats hashing and saves an allocation.
const FEW: usize = 8;

/// Operations fail only for a key that is cyclic or absurdly deep, or at the size limit.
#[derive(Clone)]
pub struct Table(Layout);

#[derive(Clone)]
enum Layout {
    Few(Vec<(Value, Value)>),
    Many(Box<Indexed>),
}

/// Where a key is, or what adding it needs.
pub(super) enum Search {
    Found(usize),
    Absent { hash: Option<u64> },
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
            Layout::Many(indexed) => indexed.len(),
        }
    }

    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// The entries of a table that is searched in turn; none for a larger one.
    #[inline(always)]
    pub(super) fn few(&self) -> &[(Value, Value)] {
        match &self.0 {
            Layout::Few(entries) => entries,
            Layout::Many(_) => &[],
        }
    }

    #[inline(always)]
    pub(super) fn in_run(&self, key: Raw) -> Option<&Value> {
        match &self.0 {
            Layout::Few(_) => None,
            Layout::Many(indexed) => indexed.in_run(key),
        }
    }

    /// The entry at a position. A gap has an unset key.
    #[inline(always)]
    pub(crate) fn at(&self, position: usize) -> Option<(&Value, &Value)> {
        match &self.0 {
            Layout::Few(entries) => entries.get(position).map(|(key, value)| (key, value)),
            Layout::Many(indexed) => indexed.at(position),
        }
    }

    #[inline(always)]
    pub(super) fn value_mut(&mut self, position: usize) -> Option<&mut Value> {
        match &mut self.0 {
            Layout::Few(entries) => entries.get_mut(position).map(|entry| &mut entry.1),
            Layout::Many(indexed) => indexed.value_mut(position),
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
        let found = match &self.0 {
            Layout::Few(entries) => entries
                .iter()
                .position(|entry| is_key(&entry.0))
                .ok_or(None),
            Layout::Many(indexed) => indexed.find(hash, is_key).map_err(Some),
        };
        found.map_or_else(|hash| Search::Absent { hash }, Search::Found)
    }

    #[inline(always)]
    fn search_word(&self, key: Raw) -> Search {
        if let Layout::Many(indexed) = &self.0
            && let Some(position) = indexed.find_in_run(key)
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

    #[inline(always)]
    pub(crate) fn position(&self, key: &Value) -> Result<Option<usize>> {
        Ok(match self.search(key)? {
            Search::Found(position) => Some(position),
            Search::Absent { .. } => None,
        })
    }

    #[inline(always)]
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

    /// Makes room for this many more keys, so that adding them rehashes nothing.
    pub fn reserve(&mut self, more: usize) {
        if self.len() + more > FEW {
            self.index().reserve(more);
        }
    }

    /// Gives back the room that `reserve` made in vain.
    pub fn trim(&mut self) {
        if let Layout::Many(indexed) = &mut self.0 {
            indexed.trim();
        }
    }

    /// Keeps the entries whose keys pass the test, with no rehashing.
    pub fn retain(&mut self, mut keep: impl FnMut(&Value) -> bool) {
        match &mut self.0 {
            Layout::Few(entries) => entries.retain(|(key, _)| keep(key)),
            Layout::Many(indexed) => indexed.retain(keep),
        }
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
            Layout::Many(indexed) => indexed.values_mut().try_for_each(update),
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
    indexed.reserve(entries.len() + 1);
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
