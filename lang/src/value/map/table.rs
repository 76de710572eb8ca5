//! The entries of a hashmap, in order of insertion.
//!
//! A few plain keys are searched in turn. With more there is an [`Index`], and removal leaves a gap
//! with an unset key, because closing it at once would take linear time.

use std::mem;

use super::index::{Index, Original};
use super::keys;
use crate::error::Result;
use crate::heap::{Block, Borrowed, Pairs, Scalar, Str, Tag, Value, meter};
use crate::limits;

/// Up to this many plain keys are searched in turn, which beats hashing and saves an allocation.
const FEW: usize = 8;

/// About what adding or removing an entry costs.
const ENTRY_STEPS: usize = 12;

/// Operations fail only for a key that is cyclic or absurdly deep, or at the size limit.
pub type Table = Pairs<Option<Box<Index>>>;

/// What storing under a key will do.
pub(super) enum Insertion {
    Replace(usize),
    /// With its hash, unless the key is plain.
    Add(Value, Option<u32>, Option<Box<Original>>),
}

/// Where a key that is not plain is, or else the hash under which it would go.
type Search = std::result::Result<usize, u32>;

/// Whether the key is a word or a string.
#[inline]
fn is_plain(key: &Value) -> bool {
    key.tag() == Tag::Str || key.tag().matches_by_bits()
}

impl Table {
    pub fn new() -> Table {
        Table::default()
    }

    /// From entries whose keys are different strings.
    #[inline]
    pub(crate) fn from_distinct(pairs: Vec<(Value, Value)>) -> Table {
        let mut table = Table { pairs, index: None };
        table.reserve(0);
        table
    }

    #[inline]
    pub fn len(&self) -> usize {
        self.pairs.len() - self.index.as_ref().map_or(0, |index| index.gaps)
    }

    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// Only gaps come before this position.
    pub(super) fn first_position(&self) -> usize {
        self.index.as_ref().map_or(0, |index| index.first)
    }

    /// A key that is a list or a hashmap must not be changed or given to a script.
    #[inline]
    pub fn iter(&self) -> impl Iterator<Item = (&Value, &Value)> {
        meter::charge_steps(2 * self.len());
        let entries = self.pairs[self.first_position()..].iter();
        entries.filter_map(|(key, value)| (!key.is_unset()).then_some((key, value)))
    }

    #[inline(always)]
    fn search_plain(&self, key: Borrowed) -> Option<usize> {
        match key.downcast::<Str>() {
            Some(string) => self.search_string(string),
            None => self.search_word(key),
        }
    }

    #[inline(always)]
    pub(super) fn search_word(&self, key: Borrowed) -> Option<usize> {
        let Some(index) = &self.index else {
            return self.pairs.iter().position(|pair| pair.0.is(&key));
        };
        let is_at = |position| self.has_word_at(position, key);
        match index.run_position(&key) {
            position if is_at(position) => Some(position),
            _ => index.find(keys::hash_word(key.bits()), is_at),
        }
    }

    #[inline(always)]
    fn has_word_at(&self, position: usize, key: Borrowed) -> bool {
        self.pairs.get(position).is_some_and(|pair| pair.0.is(&key))
    }

    #[inline(never)]
    fn search_string(&self, key: &Block<Str>) -> Option<usize> {
        let position = (self.index.as_ref()).map_or(0, |index| index.bookmarked(key));
        if self.has_string_at(position, key) {
            return Some(position);
        }
        self.search_string_by_hash(key)
    }

    #[inline(always)]
    pub(super) fn search_string_by_hash(&self, key: &Block<Str>) -> Option<usize> {
        let is_at = |position: usize| self.has_string_at(position, key);
        let Some(index) = &self.index else {
            return (0..self.pairs.len()).find(|&position| is_at(position));
        };
        let position = index.find(key.hash(), is_at)?;
        index.bookmark(key, position);
        Some(position)
    }

    #[inline(always)]
    fn has_string_at(&self, position: usize, key: &Block<Str>) -> bool {
        let found = self.pairs.get(position).and_then(|pair| pair.0.downcast());
        found.is_some_and(|found| key.has_text_of(found))
    }

    /// Finds any other key: first as itself, then as the like of an object that was stored. To add
    /// it, `original` is filled in.
    #[inline(never)]
    fn search_composite(
        &self,
        key: &Value,
        original: Option<&mut Option<Box<Original>>>,
    ) -> Result<Search> {
        let (hash, has_objects) = keys::hash_by_identity(key)?;
        let is_at = |position: usize| self.pairs[position].0.matches(key).unwrap_or(false);
        let mut found = self
            .index
            .as_ref()
            .and_then(|index| index.find(hash, is_at));
        if found.is_none() && has_objects {
            found = match &self.index {
                Some(index) => index.find_like(key, original)?,
                None => Index::default().find_like(key, original)?,
            };
        }
        Ok(found.ok_or(hash))
    }

    #[inline(always)]
    pub(crate) fn position(&self, key: &Value) -> Result<Option<usize>> {
        if is_plain(key) {
            return Ok(self.search_plain(key.borrow()));
        }
        Ok(self.search_composite(key, None)?.ok())
    }

    #[inline]
    pub fn get(&self, key: &Value) -> Result<Option<&Value>> {
        Ok(self.position(key)?.map(|position| &self.pairs[position].1))
    }

    /// Sets a key, which keeps its place if it has one. Gives the value it replaces.
    #[inline]
    pub fn insert(&mut self, key: Value, value: Value) -> Result<Option<Value>> {
        let insertion = self.prepare(key)?;
        Ok(self.complete(insertion, value))
    }

    #[inline(always)]
    pub(super) fn prepare(&self, key: Value) -> Result<Insertion> {
        let mut original = None;
        let search = match is_plain(&key) {
            true => self.search_plain(key.borrow()).ok_or(None),
            false => self
                .search_composite(&key, Some(&mut original))?
                .map_err(Some),
        };
        match search {
            Ok(position) => Ok(Insertion::Replace(position)),
            Err(hash) => {
                limits::check_items(self.len() + 1)?;
                // Nothing else has the stored key, so it stands for these contents for good.
                Ok(Insertion::Add(key.into_copy()?, hash, original))
            }
        }
    }

    #[inline(always)]
    pub(super) fn complete(&mut self, insertion: Insertion, value: Value) -> Option<Value> {
        let (key, hash, original) = match insertion {
            Insertion::Replace(at) => return Some(mem::replace(&mut self.pairs[at].1, value)),
            Insertion::Add(key, hash, original) => (key, hash, original),
        };
        if self.index.is_some() || hash.is_some() || self.pairs.len() >= FEW {
            let hash = hash.unwrap_or_else(|| keys::hash_plain(&key));
            let (index, pairs) = self.indexed();
            index.add(pairs, &key, hash, original);
        }
        meter::charge_steps(ENTRY_STEPS);
        self.pairs.push((key, value));
        None
    }

    /// Sets a string key, which cannot fail in a table that a native builds.
    pub fn put(&mut self, key: &str, value: impl Into<Value>) {
        let inserted = self.insert(key.into(), value.into());
        debug_assert!(inserted.is_ok());
    }

    #[inline]
    fn indexed(&mut self) -> (&mut Index, &Vec<(Value, Value)>) {
        let index = self.index.get_or_insert_with(|| Index::of(&self.pairs));
        (index, &self.pairs)
    }

    /// The position of a key and the hash that it is stored under.
    #[inline]
    pub(super) fn locate(&self, key: &Value) -> Result<Option<(usize, u32)>> {
        let Some(position) = self.position(key)? else {
            return Ok(None);
        };
        let hash = match is_plain(key) {
            true => keys::hash_plain(key),
            false => keys::hash_by_identity(&self.pairs[position].0)?.0,
        };
        Ok(Some((position, hash)))
    }

    pub(super) fn remove(&mut self, (position, hash): (usize, u32)) -> Value {
        meter::charge_steps(ENTRY_STEPS);
        let Some(index) = &mut self.index else {
            return self.pairs.remove(position).1;
        };
        let (key, value) = mem::replace(&mut self.pairs[position], gap());
        index.remove(&self.pairs, position, key, hash);
        if index.gaps > self.pairs.len() / 2 {
            self.close_gaps();
        }
        value
    }

    /// Keeps the entries whose keys pass the test, with no rehashing.
    pub fn retain(&mut self, mut keep: impl FnMut(&Value) -> bool) {
        self.end_walks();
        for pair in &mut self.pairs {
            if !pair.0.is_unset() && !keep(&pair.0) {
                *pair = gap();
            }
        }
        self.close_gaps();
    }

    fn close_gaps(&mut self) {
        self.end_walks();
        if let Some(index) = &mut self.index {
            index.close_gaps(&self.pairs);
        }
        self.pairs.retain(|(key, _)| !key.is_unset());
        self.trim();
    }

    /// Makes room for this many more keys.
    #[inline]
    pub fn reserve(&mut self, more: usize) {
        if self.len() + more > FEW {
            self.pairs.reserve(more);
            self.indexed().0.reserve(more);
        }
    }

    /// Replaces each value, with no rehashing.
    pub fn update_values(&mut self, update: impl FnMut(&mut Value) -> Result<()>) -> Result<()> {
        let entries = self.pairs.iter_mut().filter(|pair| !pair.0.is_unset());
        entries.map(|pair| &mut pair.1).try_for_each(update)
    }

    /// Gives back the room that `reserve` made in vain.
    pub fn trim(&mut self) {
        self.pairs.shrink_to(self.pairs.len() * 4);
        if let Some(index) = &mut self.index {
            index.trim(&self.pairs);
        }
    }
}

fn gap() -> (Value, Value) {
    (Scalar::UNSET.to_value(), Scalar::UNSET.to_value())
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
