//! Hashmaps: a shared, changeable [`Table`].

use std::cell::{Cell, Ref, RefCell};

use super::cycles::{self, Trace};
use super::heap::{Counted, Header};
use super::raw::Raw;
use super::table::Search;
use super::{Table, Value};
use crate::error::Result;

#[repr(C)]
pub struct Map {
    header: Header,
    table: RefCell<Table>,
}

impl Map {
    /// Reads without a borrow check. The result must not be kept across a change.
    #[inline(always)]
    fn glance(&self) -> &Table {
        // SAFETY: the table is borrowed for writing only inside this module, where nothing reads
        // meanwhile.
        unsafe { &*self.table.as_ptr() }
    }

    #[inline]
    pub fn len(&self) -> usize {
        self.glance().len()
    }

    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// The entries. Run no Kiwi code, not even a `to_string`, while holding them: use [`Map::iter`]
    /// for that.
    #[inline]
    pub fn table(&self) -> Ref<'_, Table> {
        self.table.borrow()
    }

    /// Walks by position, so the hashmap may change meanwhile.
    pub fn iter(&self) -> impl Iterator<Item = (Value, Value)> + '_ {
        let entry = |position| {
            let (key, value) = self.glance().at(position)?;
            Some((key.clone(), value.clone()))
        };
        let entries = (0..).map_while(entry);
        entries.filter(|(key, _)| !key.raw().is_unset())
    }

    pub fn keys(&self) -> Vec<Value> {
        let mut keys = Vec::with_capacity(self.len());
        keys.extend(self.glance().iter().map(|(key, _)| key.clone()));
        keys
    }

    pub fn values(&self) -> Vec<Value> {
        let mut values = Vec::with_capacity(self.len());
        values.extend(self.glance().iter().map(|(_, value)| value.clone()));
        values
    }

    pub fn to_value(&self) -> Value {
        self.share()
    }

    #[inline]
    pub fn get(&self, key: &Value) -> Result<Option<Value>> {
        Ok(self.glance().get(key)?.cloned())
    }

    /// The value of a string key.
    pub fn field(&self, key: &str) -> Option<Value> {
        self.get(&key.into()).ok().flatten()
    }

    #[inline]
    pub fn contains(&self, key: &Value) -> Result<bool> {
        Ok(self.glance().position(key)?.is_some())
    }

    /// The value of `key` without a reference to it, if that very key is at `position` of a small
    /// table; else unset.
    #[inline(always)]
    pub(crate) fn peek_at(&self, position: usize, key: Raw) -> Raw {
        match self.glance().few().get(position) {
            Some((found, value)) if found.raw() == key => value.raw(),
            _ => Raw::UNSET,
        }
    }

    /// The value of an integer key without a reference to it, if finding it is a subtraction; else
    /// unset.
    #[inline(always)]
    pub(crate) fn peek_in_run(&self, key: Raw) -> Raw {
        match self.glance().in_run(key) {
            Some(value) => value.raw(),
            None => Raw::UNSET,
        }
    }

    /// Where the value of `key` is, if that very key is at `position` and `value` may be stored
    /// there with no word to the cycle collector.
    #[inline(always)]
    pub(crate) fn locate_at(&self, position: usize, key: Raw, value: Raw) -> Option<*mut Value> {
        if self.peek_at(position, key).is_unset()
            || (value.is_container() && self.header.mark.get() == 0)
        {
            return None;
        }
        Some(self.table.try_borrow_mut().ok()?.value_mut(position)?)
    }

    /// Like `get`, for a key that is probably at `position`.
    #[inline]
    pub(crate) fn get_near(&self, position: usize, key: &Value) -> Result<Option<Value>> {
        match self.glance().at(position) {
            Some((found, value)) if found.is(key) => Ok(Some(value.clone())),
            _ => self.get(key),
        }
    }

    /// The value of a key without a reference to it: null if it is missing, unset if the key is.
    #[inline(always)]
    pub(crate) fn peek(&self, key: &Value) -> Raw {
        match self.glance().get(key) {
            Ok(found) if !key.raw().is_unset() => found.map_or(Raw::NULL, Value::raw),
            _ => Raw::UNSET,
        }
    }

    /// Like `peek`, and remembers the position for `peek_at`.
    #[inline]
    pub(crate) fn peek_noting(&self, key: &Value, note: &Cell<usize>) -> Raw {
        let Ok(Some(position)) = self.glance().position(key) else {
            return Raw::NULL;
        };
        note.set(position);
        self.glance()
            .at(position)
            .map_or(Raw::NULL, |(_, value)| value.raw())
    }

    /// Stores the value itself, not a copy. Gives the value it replaces.
    #[inline]
    pub fn insert(&self, key: Value, value: Value) -> Result<Option<Value>> {
        cycles::note_store(self, &key);
        cycles::note_store(self, &value);
        let search = self.glance().search(&key)?;
        self.table.borrow_mut().complete(search, key, value)
    }

    /// Replaces the value of a key with what `update` makes of it, in one search. `update` must
    /// take and give only numbers; it declines by giving unset.
    #[inline(always)]
    pub(crate) fn update_number(&self, key: &Value, update: impl FnOnce(Raw) -> Raw) -> bool {
        let Ok(Search::Found(position)) = self.glance().search(key) else {
            return false;
        };
        let mut table = self.table.borrow_mut();
        let Some(value) = table.value_mut(position) else {
            return false;
        };
        let new = update(value.raw());
        if !new.is_unset() {
            *value = Value::scalar(new);
        }
        !new.is_unset()
    }

    pub fn remove(&self, key: &Value) -> Result<Option<Value>> {
        let position = self.glance().position(key)?;
        Ok(position.and_then(|position| self.table.borrow_mut().remove_at(position)))
    }

    /// Writes the entries of `other` over its own.
    pub fn merge(&self, other: &Map) -> Result<()> {
        // A key that no longer matches itself would otherwise be added without end.
        if std::ptr::eq(self, other) {
            return Ok(());
        }
        self.table
            .borrow_mut()
            .reserve(other.len().saturating_sub(self.len()));
        other
            .iter()
            .try_for_each(|(key, value)| self.insert(key, value).map(drop))
    }

    pub fn clear(&self) {
        self.table.take();
    }
}

impl Trace for Map {
    fn trace(&self, visit: &mut impl FnMut(&Value)) {
        if let Ok(table) = self.table.try_borrow() {
            for (key, value) in table.iter() {
                visit(key);
                visit(value);
            }
        }
    }

    fn sever(&self) {
        self.clear();
    }
}

impl From<Table> for Value {
    #[inline]
    fn from(table: Table) -> Value {
        let map = Map {
            header: Header::default(),
            table: RefCell::new(table),
        };
        map.into_value()
    }
}
