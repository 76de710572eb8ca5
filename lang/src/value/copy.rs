//! Copies: lists, hashmaps and bytes all the way down; everything else is shared.

use foldhash::HashMap;

use super::list::SHORT_LIST;
use super::{Bytes, Depth, List, Map, View};
use crate::error::Result;
use crate::heap::{Tag, Value, clone_uncounted, meter};
use crate::limits;

/// How deep `into_copy` looks before it copies anyway.
const MAX_UNSHARED_DEPTH: usize = 32;

/// Parts that occur many times can make a copy far larger than its source. After this many values
/// from shared parts, the size of the whole copy is checked.
const UNCHECKED_VALUES: usize = 1 << 18;

impl Value {
    #[inline]
    pub(crate) fn has_parts_to_copy(&self) -> bool {
        matches!(self.tag(), Tag::List | Tag::Map | Tag::Bytes)
    }

    #[inline]
    pub fn copy(&self) -> Result<Value> {
        if !self.has_parts_to_copy() {
            return Ok(self.clone());
        }
        let mut copier = Copier {
            unchecked: Some(self),
            shared_values: 0,
        };
        copier.copy(self, Depth::default())
    }

    /// How many values a copy would hold at every depth, as far as the size limit.
    pub(crate) fn copied_size(&self) -> Result<usize> {
        size_at(self, &mut HashMap::default(), Depth::default())
    }

    /// A copy, which is the value itself as far as nothing else refers to it.
    #[inline]
    pub fn into_copy(self) -> Result<Value> {
        if self.has_parts_to_copy() && !is_unshared(&self, 0) {
            return self.copy();
        }
        Ok(self)
    }

    #[inline]
    fn is_shared(&self) -> bool {
        !self.is_unique() || self.as_list().is_some_and(|list| list.is_view())
    }
}

fn is_unshared(value: &Value, depth: usize) -> bool {
    let is_own = |part: &Value| !part.has_parts_to_copy() || is_unshared(part, depth + 1);
    if value.is_shared() || depth > MAX_UNSHARED_DEPTH {
        return false;
    }
    if let Some(list) = value.as_list() {
        return list.items().iter().all(is_own);
    }
    let has_own_values = |map: &Map| map.table().iter().all(|(_, part)| is_own(part));
    value.as_map().is_none_or(has_own_values)
}

fn size_at(value: &Value, known: &mut HashMap<u64, usize>, depth: Depth) -> Result<usize> {
    if let Some(&size) = known.get(&value.bits()) {
        return Ok(size);
    }
    let depth = depth.enter(value)?;
    let add = |size: usize, part: &Value| match part.has_parts_to_copy() {
        true => limits::check_items(size + 1 + size_at(part, known, depth)?),
        false => Ok(size + 1),
    };
    let size = match value.view() {
        View::List(list) => list.items().iter().try_fold(0, add)?,
        View::Map(map) => map.table().iter().map(|it| it.1).try_fold(0, add)?,
        View::Bytes(bytes) => bytes.len() / size_of::<Value>(),
        _ => 0,
    };
    if value.is_shared() {
        known.insert(value.bits(), size);
    }
    Ok(size)
}

struct Copier<'a> {
    /// The whole value, until its size has been checked.
    unchecked: Option<&'a Value>,
    shared_values: usize,
}

impl Copier<'_> {
    fn copy(&mut self, value: &Value, depth: Depth) -> Result<Value> {
        let depth = depth.enter(value)?;
        match value.view() {
            View::List(list)
                if list.len() > SHORT_LIST
                    && let Some(items) = clone_uncounted(&list.items_uncharged()) =>
            {
                meter::charge_steps(items.len());
                Ok(items.into())
            }
            View::List(list) => {
                let copy = List::with_room(list.len());
                for item in list.items().iter() {
                    copy.try_push(&mut self.part(item, depth)?);
                }
                Ok(copy.into())
            }
            View::Map(map) => {
                let original = map.table();
                let mut table = original.clone();
                meter::charge_steps(2 * table.len());
                for ((_, copy), (_, part)) in table.pairs.iter_mut().zip(&original.pairs) {
                    if part.has_parts_to_copy() {
                        *copy = Value::NULL;
                        *copy = self.part(part, depth)?;
                    }
                }
                Ok(table.into())
            }
            View::Bytes(bytes) => Ok(Bytes::create(bytes.data().clone())),
            _ => Ok(value.clone()),
        }
    }

    #[inline]
    fn part(&mut self, part: &Value, depth: Depth) -> Result<Value> {
        if !part.has_parts_to_copy() {
            return Ok(part.clone());
        }
        if part.is_shared() {
            self.shared_values += match part.view() {
                View::List(list) => list.len(),
                View::Map(map) => map.len(),
                _ => part.copied_size()?,
            };
            if let Some(whole) = self
                .unchecked
                .take_if(|_| self.shared_values > UNCHECKED_VALUES)
            {
                whole.copied_size()?;
            }
        }
        self.copy(part, depth)
    }
}
