//! Hashes of keys, and the copies that make a key stand for what it was when it was stored.
//!
//! An object may lead to a whole graph, so only so much of it is hashed or copied.

use std::hash::{BuildHasher, Hash};

use foldhash::fast::FixedState;

use crate::error::Result;
use crate::heap::{Str, Value, meter};
use crate::value::{Depth, Table, View};

/// How many values a hash takes from an object and all below it, until a hashmap finds that too few.
const HASHED_VALUES: usize = 32;

/// Each widening takes four times as many.
pub(super) const MAX_WIDENINGS: u32 = 8;

/// How many values a snapshot copies from what an object merely refers to.
const COPIED_VALUES: usize = 24;

#[inline]
fn mix(input: impl Hash) -> u32 {
    FixedState::default().hash_one(input) as u32
}

#[inline]
pub(super) fn hash_word(word: u64) -> u32 {
    mix(word)
}

/// For a key that has no parts.
#[inline]
pub(super) fn hash_plain(key: &Value) -> u32 {
    if key.tag().matches_by_bits() {
        return hash_word(key.bits());
    }
    match (key.downcast::<Str>(), key.view()) {
        (Some(string), _) => string.hash(),
        (_, View::Float(number)) if number.is_nan() => 0,
        // Adding zero turns -0.0 into 0.0, which it matches.
        (_, View::Float(number)) => mix((number + 0.0).to_bits()),
        (_, View::Date(date)) => mix(date),
        (_, View::Bytes(bytes)) => mix(&*bytes.data()),
        _ => hash_word(key.bits()),
    }
}

/// A hash that takes objects for their addresses, and whether the key has any.
#[inline]
pub(super) fn hash_by_identity(key: &Value) -> Result<(u32, bool)> {
    let mut has_objects = false;
    let mut address = |object: &Value| {
        has_objects = true;
        Ok(hash_plain(object))
    };
    Ok((hash_at(key, Depth::default(), &mut address)?, has_objects))
}

/// A hash that is the same for keys that match strictly.
pub(super) fn hash_by_contents(key: &Value, widenings: u32) -> Result<u32> {
    let budget = HASHED_VALUES << (2 * widenings);
    let mut contents = |object: &Value| Ok(hash_within(object, budget, 0));
    hash_at(key, Depth::default(), &mut contents)
}

#[inline]
fn hash_at(
    key: &Value,
    depth: Depth,
    object: &mut dyn FnMut(&Value) -> Result<u32>,
) -> Result<u32> {
    match key.tag().is_container() {
        true => hash_container(key, depth, object),
        false => Ok(hash_plain(key)),
    }
}

fn hash_container(
    key: &Value,
    depth: Depth,
    object: &mut dyn FnMut(&Value) -> Result<u32>,
) -> Result<u32> {
    let depth = depth.enter(key)?;
    match key.view() {
        View::List(list) => (list.items().iter()).try_fold(1, |hash, item| {
            Ok(mix((hash, hash_at(item, depth, object)?)))
        }),
        View::Map(map) => map.table().iter().try_fold(2u32, |sum, (key, value)| {
            let entry = (hash_at(key, depth, object)?, hash_at(value, depth, object)?);
            Ok(sum.wrapping_add(mix(entry)))
        }),
        View::Object(_) => object(key),
        _ => Ok(hash_plain(key)),
    }
}

/// Hashes about `budget` values. The containers in a value share what is left equally, so the order
/// of fields does not matter.
fn hash_within(value: &Value, budget: usize, level: usize) -> u32 {
    const MAX_LEVELS: usize = 1_000;
    meter::charge_steps(2);
    let share = |parts: &mut dyn Iterator<Item = &Value>, count: usize| {
        let containers = parts.filter(|part| part.tag().is_container()).count();
        let each = budget.saturating_sub(count) / containers.max(1);
        move |part: &Value| hash_within(part, each, level + 1)
    };
    match value.view() {
        View::List(_) | View::Map(_) | View::Object(_) if budget == 0 || level > MAX_LEVELS => 0,
        View::List(list) => {
            let items = &list.items_uncharged()[..budget.min(list.len())];
            let hashes = items.iter().map(share(&mut items.iter(), items.len()));
            hashes.fold(list.len() as u32, |all, hash| mix((all, hash)))
        }
        View::Map(map) if map.len() > budget => mix(map.len()),
        View::Map(map) => {
            let table = map.table();
            let hash = share(&mut table.iter().flat_map(<[_; 2]>::from), table.len());
            let entries = table
                .iter()
                .map(|(key, value)| mix((hash(key), hash(value))));
            entries.fold(0, u32::wrapping_add)
        }
        View::Object(object) => object.with_fields(|names, values| {
            let hash = share(&mut values.iter(), values.len());
            let fields = names.iter().zip(values);
            let fields = fields.map(|(name, value)| mix((hash_plain(name), hash(value))));
            fields.fold(0, u32::wrapping_add)
        }),
        _ => hash_plain(value),
    }
}

/// Whether something near it leads back to it, as in a graph or a tree with parent links.
pub(super) fn contains_itself(key: &Value) -> bool {
    const SEARCHED: usize = 256;
    let (mut found, mut next) = (vec![key.clone()], 0);
    while next < found.len() && found.len() < SEARCHED {
        let parts: Vec<Value> = match found[next].view() {
            View::List(list) => list.iter().take(SEARCHED).collect(),
            View::Map(map) => map.iter().take(SEARCHED).flat_map(<[_; 2]>::from).collect(),
            View::Object(object) => object.values(),
            _ => Vec::new(),
        };
        if parts.iter().any(|part| part.is(key)) {
            return true;
        }
        found.extend(parts.into_iter().filter(|part| part.tag().is_container()));
        next += 1;
    }
    false
}

/// A copy of a key that has objects in it, those included.
pub(super) fn snapshot(key: &Value) -> Result<Value> {
    snapshot_at(key, Reach::Key, &mut 0, Depth::default())
}

/// How a part of a key is reached.
#[derive(Clone, Copy, PartialEq)]
enum Reach {
    /// Through no object.
    Key,
    /// Through objects, and nothing else refers to it or to what is between.
    Owned,
    Shared,
}

fn snapshot_at(value: &Value, reach: Reach, budget: &mut usize, depth: Depth) -> Result<Value> {
    let size = match value.view() {
        View::List(list) => list.len(),
        View::Map(map) => map.len(),
        View::Object(object) => object.len(),
        View::Bytes(bytes) => bytes.len() / size_of::<Value>(),
        _ => return Ok(value.clone()),
    };
    let is_object = value.as_object().is_some();
    let inner = match reach {
        Reach::Key if is_object => {
            *budget = COPIED_VALUES;
            Reach::Owned
        }
        Reach::Key => Reach::Key,
        Reach::Owned if value.is_unique() && !is_object => Reach::Owned,
        _ if size >= *budget => return Ok(value.clone()),
        _ => {
            *budget -= size + 1;
            if value.is_unique() {
                reach
            } else {
                Reach::Shared
            }
        }
    };
    // Only what is copied whole can go on for ever.
    let depth = if inner == Reach::Key {
        depth.enter(value)?
    } else {
        Depth::default().enter(value)?
    };
    let mut part = |part: &Value| snapshot_at(part, inner, budget, depth);
    Ok(match value.view() {
        View::List(list) => Vec::into(list.items().iter().map(part).collect::<Result<_>>()?),
        View::Object(object) => {
            object.refilled(object.items().iter().map(part).collect::<Result<_>>()?)
        }
        View::Map(map) => {
            let mut table = Table::new();
            for (key, value) in map.table().iter() {
                table.insert(key.clone(), part(value)?)?;
            }
            table.into()
        }
        _ => value.copy()?,
    })
}

/// A stored key as a script may have it, and so change it.
#[inline]
pub(super) fn hand_out(key: Value) -> Value {
    // It was copied once before, so this fails only when the run is ending.
    match key.has_parts_to_copy() {
        true => key.copy().unwrap_or(key),
        false => key,
    }
}
