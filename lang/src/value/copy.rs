//! Copies: lists, hashmaps and bytes all the way down; everything else is shared.

use super::heap::are_uncounted;
use super::raw::Tag;
use super::{Bytes, Depth, Value, View};
use crate::error::Result;
use crate::limits;

impl Value {
    #[inline(always)]
    pub(super) fn has_parts_to_copy(&self) -> bool {
        matches!(self.raw().tag, Tag::List | Tag::Map | Tag::Bytes)
    }

    #[inline]
    pub fn copy(&self) -> Result<Value> {
        if self.has_parts_to_copy() {
            return copy_at(self, Depth::default());
        }
        Ok(self.clone())
    }

    /// How many values a copy would hold at every depth, as far as the size limit.
    pub(crate) fn copied_size(&self) -> Result<usize> {
        size_at(self, Depth::default())
    }

    /// A copy, which is the value itself as far as nothing else refers to it.
    #[inline]
    pub fn into_copy(self) -> Result<Value> {
        if self.has_parts_to_copy() && !is_unshared(&self, 0) {
            return copy_at(&self, Depth::default());
        }
        Ok(self)
    }
}

/// How deep `into_copy` looks before it copies anyway.
const MAX_UNSHARED_DEPTH: usize = 32;

fn is_unshared(value: &Value, depth: usize) -> bool {
    let is_own = |part: &Value| !part.has_parts_to_copy() || is_unshared(part, depth + 1);
    if !value.is_unique() || depth > MAX_UNSHARED_DEPTH {
        return false;
    }
    match value.view() {
        View::List(list) => list.items().iter().all(is_own),
        View::Map(map) => map.table().iter().all(|(_, part)| is_own(part)),
        _ => true,
    }
}

fn size_at(value: &Value, depth: Depth) -> Result<usize> {
    let add = |size: usize, part: &Value| match part.has_parts_to_copy() {
        true => limits::check_items(size + 1 + size_at(part, depth.enter(value)?)?),
        false => Ok(size + 1),
    };
    match value.view() {
        View::List(list) => list.items().iter().try_fold(0, add),
        View::Map(map) => map.table().iter().map(|(_, part)| part).try_fold(0, add),
        View::Bytes(bytes) => Ok(bytes.data().len() / size_of::<Value>()),
        _ => Ok(0),
    }
}

fn copy_at(value: &Value, depth: Depth) -> Result<Value> {
    let depth = depth.enter(value)?;
    let copy_in_place = |part: &mut Value| {
        if part.has_parts_to_copy() {
            *part = copy_at(part, depth)?;
        }
        Ok(())
    };
    match value.view() {
        View::List(list) => {
            let mut items = list.to_vec();
            if !are_uncounted(&items) {
                items.iter_mut().try_for_each(copy_in_place)?;
            }
            Ok(items.into())
        }
        View::Map(map) => {
            let mut table = map.table().clone();
            table.update_values(copy_in_place)?;
            Ok(table.into())
        }
        View::Bytes(bytes) => Ok(Bytes::create(bytes.data().clone())),
        _ => Ok(value.clone()),
    }
}
