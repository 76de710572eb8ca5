//! Copies: lists, hashmaps and bytes all the way down; everything else is shared.

use super::raw::Tag;
use super::{Bytes, Depth, Value, View};
use crate::error::Result;

impl Value {
    #[inline(always)]
    fn has_parts_to_copy(&self) -> bool {
        matches!(self.raw().tag, Tag::List | Tag::Map | Tag::Bytes)
    }

    #[inline]
    pub fn copy(&self) -> Result<Value> {
        if self.has_parts_to_copy() {
            return copy_at(self, Depth::default());
        }
        Ok(self.clone())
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
            items.iter_mut().try_for_each(copy_in_place)?;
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
