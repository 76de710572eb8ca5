//! Hashmaps: a shared, changeable [`Table`].

mod index;
mod keys;
mod recent;
mod table;
mod walk;

use std::cell::Ref;

use crate::error::Result;
use crate::heap::{
    Block, Borrowed, Displaced, FrozenHeap, Heap, PairsCell, Storable, Str, Trace, Value, meter,
};
use crate::managed;
use index::Index;
pub use table::Table;
pub(crate) use walk::KeyWalk;

pub struct Entries(PairsCell<Option<Box<Index>>>);

pub type Map = Block<Entries>;

managed!(Map, Entries);

impl Map {
    /// The entries. Run no Kiwi code, not even a `to_string`, while holding them: use [`Map::iter`]
    /// for that.
    #[inline]
    pub fn table(&self) -> Ref<'_, Table> {
        self.0.read()
    }

    #[inline]
    pub fn len(&self) -> usize {
        self.table().len()
    }

    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// Walks by position, so the hashmap may change meanwhile.
    pub fn iter(&self) -> impl Iterator<Item = (Value, Value)> + '_ {
        let entry = |position| self.table().pairs.get(position).cloned();
        let start = self.table().first_position();
        let entries = (start..).map_while(entry);
        let entries = entries.filter(|(key, _)| !key.is_unset());
        let entries = entries.inspect(|_| meter::charge_steps(2));
        entries.map(|(key, value)| (keys::hand_out(key), value))
    }

    pub fn keys(&self) -> Vec<Value> {
        self.collect(|key, _| keys::hand_out(key.clone()))
    }

    pub fn values(&self) -> Vec<Value> {
        self.collect(|_, value| value.clone())
    }

    fn collect(&self, part: impl Fn(&Value, &Value) -> Value) -> Vec<Value> {
        let mut parts = Vec::with_capacity(self.len());
        parts.extend(self.table().iter().map(|(key, value)| part(key, value)));
        parts
    }

    #[inline]
    pub fn get(&self, key: &Value) -> Result<Option<Value>> {
        Ok(self.table().get(key)?.cloned())
    }

    /// The value of a string key.
    pub fn field(&self, key: &str) -> Option<Value> {
        self.get(&key.into()).ok().flatten()
    }

    #[inline]
    pub fn contains(&self, key: &Value) -> Result<bool> {
        Ok(self.position(key)?.is_some())
    }

    #[inline]
    pub(crate) fn position(&self, key: &Value) -> Result<Option<usize>> {
        self.table().position(key)
    }

    /// Whether that very key is at a position.
    #[inline(always)]
    pub(crate) fn has_at(&self, heap: &FrozenHeap, position: usize, key: &Value) -> bool {
        (self.0.key_at(heap, position)).is_some_and(|found| found.is(key))
    }

    /// The value at a position, if that very key is there.
    #[inline]
    pub(crate) fn borrow_if<'a>(
        &'a self,
        heap: &'a FrozenHeap,
        position: usize,
        key: &Value,
    ) -> Option<Borrowed<'a>> {
        self.has_at(heap, position, key)
            .then(|| self.borrow_at(heap, position))?
    }

    #[inline]
    pub(crate) fn borrow_at<'a>(
        &'a self,
        heap: &'a FrozenHeap,
        position: usize,
    ) -> Option<Borrowed<'a>> {
        self.0.value_at(heap, position)
    }

    /// Where that very key is, if that is found with no call.
    #[inline(always)]
    pub(crate) fn guess(&self, heap: &FrozenHeap, key: &Value) -> Option<usize> {
        let Some(index) = self.0.index(heap) else {
            // All keys are plain, and there are no gaps.
            let mut keys = (0..).map_while(|position| self.0.key_at(heap, position));
            return keys.position(|found| found.is(key));
        };
        (index.guess(key)).filter(|&position| self.has_at(heap, position, key))
    }

    /// Where a plain key is, if anywhere. None for any other key.
    #[inline(always)]
    pub(crate) fn search(&self, heap: &FrozenHeap, key: &Value) -> Option<Option<usize>> {
        match self.guess(heap, key) {
            Some(position) => Some(Some(position)),
            None => self.search_further(heap, key.borrow()),
        }
    }

    /// Tries where a key that is equal to this one last was.
    #[inline(never)]
    fn search_further(&self, heap: &FrozenHeap, key: Borrowed) -> Option<Option<usize>> {
        let index = self.0.index(heap).as_deref();
        if let Some(string) = key.downcast::<Str>() {
            let position = index.map_or(0, |index| index.bookmarked(string));
            let found = self.0.key_at(heap, position).and_then(Borrowed::downcast);
            return match found.is_some_and(|found| string.has_text_of(found)) {
                true => Some(Some(position)),
                false => self.search_string(string),
            };
        }
        let index = key.tag().matches_by_bits().then_some(index)?;
        match index.map(|index| index.recent.position(keys::hash_word(key.bits()))) {
            None => Some(None),
            Some(position) if self.has_at(heap, position, &key) => Some(Some(position)),
            Some(_) => self.search_word(key),
        }
    }

    #[inline(never)]
    fn search_string(&self, key: &Block<Str>) -> Option<Option<usize>> {
        Some(self.table().search_string_by_hash(key))
    }

    #[inline(never)]
    fn search_word(&self, key: Borrowed) -> Option<Option<usize>> {
        let table = self.table();
        let found = table.search_word(key);
        if let Some((index, position)) = table.index.as_ref().zip(found) {
            index.remember(&key, position);
        }
        Some(found)
    }

    /// Replaces the value at a position. The caller minds the write barrier.
    #[inline]
    pub(crate) fn try_replace(&self, position: usize, value: impl Storable) -> Option<Displaced> {
        self.0.replace(position, value)
    }

    /// Stores the value itself, not a copy. Gives the value it replaces.
    #[inline(always)]
    pub fn insert(&self, heap: &mut Heap, key: Value, value: Value) -> Result<Option<Value>> {
        heap.write_barrier(self, &key);
        heap.write_barrier(self, &value);
        // In two steps, because the key may hold this very hashmap.
        let insertion = self.table().prepare(key)?;
        Ok(self.0.write(heap).complete(insertion, value))
    }

    pub fn remove(&self, heap: &mut Heap, key: &Value) -> Result<Option<Value>> {
        let found = self.table().locate(key)?;
        Ok(found.map(|found| self.0.write(heap).remove(found)))
    }

    /// Writes the entries of `other` over its own.
    pub fn merge(&self, heap: &mut Heap, other: &Map) -> Result<()> {
        let more = other.len().saturating_sub(self.len());
        self.0.write(heap).reserve(more);
        for (key, value) in other.iter() {
            self.insert(heap, key, value)?;
        }
        Ok(())
    }

    pub fn clear(&self, heap: &mut Heap) {
        self.sever(heap);
    }
}

impl Trace for Entries {
    fn trace(&self, _: &Heap, visit: &mut impl FnMut(Borrowed)) {
        let table = self.0.read();
        for (key, value) in &table.pairs {
            visit(key.borrow());
            visit(value.borrow());
        }
        for original in table.index.iter().flat_map(|index| index.originals()) {
            visit(original.borrow());
        }
    }

    fn sever(&self, heap: &mut Heap) {
        let old = std::mem::take(&mut *self.0.write(heap));
        old.end_walks();
    }
}

impl From<Table> for Value {
    #[inline]
    fn from(table: Table) -> Value {
        Block::allocate(Entries(PairsCell::new(table))).into()
    }
}
