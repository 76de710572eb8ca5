//! The entries of a hashmap, in order of insertion.
//!
//! A few plain keys are searched in turn. With more there is an [`Index`], and removal leaves a gap
//! with an unset key, because closing it at once would take linear time.

use std::mem;

use super::index::{Index, Original};
use super::keys;
use crate::error::Result;
use crate::heap::{Block, Pairs, Scalar, Str, Value, meter};
use crate::limits;

/// Up to this many plain keys are searched in turn, which beats hashing and saves an allocation.
const FEW: usize = 8;

/// About what adding or removing an entry costs.
const ENTRY_STEPS: usize = 12;

/// Operations fail only for a key that is cyclic or absurdly deep, or at the size limit.
pub type Table = Pairs<Option<Box<Index>>>;

/// Where a key is, or else the hash under which it would go.
type Search = std::result::Result<usize, Option<u32>>;

/// What storing under a key will do.
pub(super) enum Insertion {
    Replace(usize),
    Add(Value, Option<u32>, Option<Box<Original>>),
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
    pub fn iter(&self) -> impl Iterator<Item = (&Value, &Value)> {
        meter::charge_steps(2 * self.len());
        let entries = self.pairs[self.first_position()..].iter();
        entries.filter_map(|(key, value)| (!key.is_unset()).then_some((key, value)))
    }

    /// Finds a key that is a word or a string. None for any other.
    #[inline(always)]
    fn search_plain(&self, key: &Value) -> Option<Search> {
        if key.tag().matches_by_bits() {
            let word = key.borrow();
            if let Some(position) = self.index.as_ref().map(|index| index.run_position(key))
                && self.pairs.get(position).is_some_and(|pair| pair.0.is(key))
            {
                return Some(Ok(position));
            }
            return Some(self.search_by(|| keys::hash_word(word.bits()), |other| other.is(&word)));
        }
        key.downcast::<Str>()
            .map(|string| self.search_string(string))
    }

    #[inline(never)]
    fn search_string(&self, key: &Block<Str>) -> Search {
        let is_key = |other: &Value| other.downcast().is_some_and(|other| key.equals(other));
        self.search_by(|| key.hash(), is_key)
    }

    #[inline(always)]
    fn search_by(&self, hash: impl FnOnce() -> u32, is_key: impl Fn(&Value) -> bool) -> Search {
        let Some(index) = &self.index else {
            return (self.pairs.iter().position(|pair| is_key(&pair.0))).ok_or(None);
        };
        let is_at = |position: usize| self.pairs.get(position).is_some_and(|pair| is_key(&pair.0));
        // Scripts often test a key and then use it.
        if is_at(index.latest.get()) {
            return Ok(index.latest.get());
        }
        let hash = hash();
        let found = index.find(hash, is_at).ok_or(Some(hash));
        found.inspect(|&position| index.latest.set(position))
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
        Ok(found.ok_or(Some(hash)))
    }

    #[inline(always)]
    pub(crate) fn position(&self, key: &Value) -> Result<Option<usize>> {
        match self.search_plain(key) {
            Some(search) => Ok(search.ok()),
            None => Ok(self.search_composite(key, None)?.ok()),
        }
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
        let search = match self.search_plain(&key) {
            Some(search) => search,
            None => self.search_composite(&key, Some(&mut original))?,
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
        if hash.is_some() || self.pairs.len() >= FEW {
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
        Ok(Some((
            position,
            keys::hash_by_identity(&self.pairs[position].0)?.0,
        )))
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
