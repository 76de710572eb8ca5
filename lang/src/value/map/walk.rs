//! A loop over the keys that a hashmap had when the loop began. It starts in constant time.

use std::cell::{Cell, OnceCell, RefCell};
use std::ops::Range;
use std::rc::{Rc, Weak};

use indexmap::IndexMap;

use super::{Map, Table, keys};
use crate::heap::Value;

/// What the walks over one hashmap need to know of its changes.
#[derive(Default)]
struct Journal {
    /// The keys that were removed, in order, by their position.
    removed: RefCell<IndexMap<usize, Value, foldhash::fast::FixedState>>,
    /// The key at each position, once positions have changed.
    final_keys: OnceCell<Vec<Value>>,
}

/// A hashmap's link to the walks over it, if there are any.
#[derive(Default)]
pub(super) struct Walks(RefCell<Weak<Journal>>);

impl Clone for Walks {
    fn clone(&self) -> Walks {
        Walks::default()
    }
}

impl Walks {
    pub fn note_removal(&mut self, position: usize, key: Value) {
        if let Some(journal) = self.0.get_mut().upgrade() {
            journal.removed.borrow_mut().insert(position, key);
        }
    }
}

impl Table {
    /// Call before positions change.
    pub(super) fn end_walks(&self) {
        if let Some(journal) = self
            .index
            .as_ref()
            .and_then(|it| it.walks.0.take().upgrade())
        {
            self.hand_keys_to(&journal);
        }
    }

    fn hand_keys_to(&self, journal: &Journal) {
        let keys = self.pairs.iter().map(|(key, _)| key.clone());
        journal.final_keys.get_or_init(|| keys.collect());
    }
}

pub(crate) struct KeyWalk {
    journal: Rc<Journal>,
    /// How many keys were removed before it began.
    earlier_removals: usize,
    positions: Cell<Range<usize>>,
}

impl KeyWalk {
    pub fn new(map: &Map) -> KeyWalk {
        let table = map.table();
        let walks = table.index.as_ref().map(|index| &index.walks.0);
        let journal: Rc<Journal> = walks
            .and_then(|it| it.borrow().upgrade())
            .unwrap_or_default();
        match walks {
            Some(walks) => drop(walks.replace(Rc::downgrade(&journal))),
            None => table.hand_keys_to(&journal),
        }
        let earlier_removals = journal.removed.borrow().len();
        KeyWalk {
            earlier_removals,
            positions: Cell::new(table.first_position()..table.pairs.len()),
            journal,
        }
    }

    /// The next key, and the position at which it was.
    pub fn next(&self, map: &Map) -> Option<(Value, usize)> {
        let mut positions = self.positions.take();
        let found = positions.find_map(|position| Some((self.key_at(map, position)?, position)));
        self.positions.set(positions);
        found.map(|(key, position)| (keys::hand_out(key), position))
    }

    fn key_at(&self, map: &Map, position: usize) -> Option<Value> {
        let key = match self.journal.final_keys.get() {
            Some(keys) => keys[position].clone(),
            None => map.table().pairs[position].0.clone(),
        };
        if !key.is_unset() {
            return Some(key);
        }
        let removed = self.journal.removed.borrow();
        let (order, _, key) = removed.get_full(&position)?;
        (order >= self.earlier_removals).then(|| key.clone())
    }
}
