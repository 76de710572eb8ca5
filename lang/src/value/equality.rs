//! Equality, hashing and order, all without overloads.

use std::cmp::Ordering;
use std::hash::BuildHasher;

use foldhash::fast::FixedState;

use super::raw::Tag;
use super::text::HeapStr;
use super::{Depth, Map, Object, Value, View};
use crate::error::Result;

impl Value {
    /// `==`: like a strict match, but numbers compare by value.
    #[inline]
    pub fn equals(&self, other: &Value) -> Result<bool> {
        if self.raw().tag == Tag::Float || other.raw().tag == Tag::Float {
            return Ok(self.as_number().is_some() && self.as_number() == other.as_number());
        }
        self.matches(other)
    }

    /// A strict match: the same type and content at every depth.
    #[inline(always)]
    pub fn matches(&self, other: &Value) -> Result<bool> {
        matches_at(self, other, Depth::default())
    }

    /// Whether both are the very same thing, not merely equal.
    #[inline]
    pub fn is(&self, other: &Value) -> bool {
        self.raw() == other.raw()
    }

    /// The order of `<` and its kin. None where all four give false.
    pub fn order(&self, other: &Value) -> Option<Ordering> {
        match (self.view(), other.view()) {
            (View::Int(a), View::Int(b)) => Some(a.cmp(&b)),
            (View::Int(_) | View::Float(_), View::Int(_) | View::Float(_)) => {
                self.as_number().partial_cmp(&other.as_number())
            }
            (View::Str(a), View::Str(b)) => Some(a.cmp(b)),
            (View::Bool(a), View::Bool(b)) => Some(a.cmp(&b)),
            (View::Date(a), View::Date(b)) => Some(a.cmp(&b)),
            (View::List(a), View::List(b)) => Some(a.len().cmp(&b.len())),
            (View::Map(a), View::Map(b)) => Some(a.len().cmp(&b.len())),
            (View::Null, View::Null) => Some(Ordering::Equal),
            _ => Some(self.kind().rank().cmp(&other.kind().rank())).filter(|order| order.is_ne()),
        }
    }
}

#[inline(always)]
fn matches_at(a: &Value, b: &Value, depth: Depth) -> Result<bool> {
    if a.raw().tag != b.raw().tag {
        return Ok(false);
    }
    if a.raw().matches_by_bits() {
        return Ok(a.is(b));
    }
    contents_match(a, b, depth)
}

fn contents_match(a: &Value, b: &Value, depth: Depth) -> Result<bool> {
    match (a.view(), b.view()) {
        (View::Str(a), View::Str(b)) => Ok(a == b),
        (View::Float(a), View::Float(b)) => Ok(a == b || (a.is_nan() && b.is_nan())),
        (View::Bytes(a), View::Bytes(b)) => Ok(*a.data() == *b.data()),
        (View::List(left), View::List(right)) => {
            all_match(&left.items(), &right.items(), depth.enter(a)?)
        }
        (View::Map(left), View::Map(right)) => maps_match(left, right, depth.enter(a)?),
        // Linked structures test for the same node all the time, and their nodes often form cycles.
        (View::Object(left), View::Object(right)) if !a.is(b) => {
            objects_match(left, right, depth.enter(a)?)
        }
        _ => Ok(a.is(b)),
    }
}

fn all_match(left: &[Value], right: &[Value], depth: Depth) -> Result<bool> {
    if left.len() != right.len() {
        return Ok(false);
    }
    for (a, b) in left.iter().zip(right) {
        if !matches_at(a, b, depth)? {
            return Ok(false);
        }
    }
    Ok(true)
}

fn maps_match(left: &Map, right: &Map, depth: Depth) -> Result<bool> {
    let (left, right) = (left.table(), right.table());
    if left.len() != right.len() {
        return Ok(false);
    }
    for (key, a) in left.iter() {
        match right.get(key)? {
            Some(b) if matches_at(a, b, depth)? => {}
            _ => return Ok(false),
        }
    }
    Ok(true)
}

fn objects_match(left: &Object, right: &Object, depth: Depth) -> Result<bool> {
    let same_struct = left.class().name() == right.class().name();
    if !same_struct || left.names().len() != right.names().len() {
        return Ok(false);
    }
    // Plain fields go first: they tell most nodes apart before a link can lead round a cycle.
    for containers in [false, true] {
        let fields = left.names().iter().zip(left.glance());
        for (name, a) in fields.filter(|(_, a)| a.raw().is_container() == containers) {
            match right.get(name) {
                Some(b) if matches_at(a, &b, depth)? => {}
                _ => return Ok(false),
            }
        }
    }
    Ok(true)
}

/// A strict match between keys. Hashing has already refused a key that cannot be compared.
#[inline(always)]
pub(super) fn keys_match(a: &Value, b: &Value) -> bool {
    a.is(b) || (a.raw().tag == b.raw().tag && !a.raw().matches_by_bits() && deep_keys_match(a, b))
}

#[inline(never)]
fn deep_keys_match(a: &Value, b: &Value) -> bool {
    match (a.downcast::<HeapStr>(), b.downcast::<HeapStr>()) {
        (Some(a), Some(b)) => a.equals(b),
        _ => a.matches(b).unwrap_or(false),
    }
}

#[inline(always)]
fn mix(input: impl std::hash::Hash) -> u64 {
    FixedState::default().hash_one(input)
}

#[inline(always)]
pub(super) fn hash_word(word: u64) -> u64 {
    mix(word)
}

/// A hash that is the same for values that match strictly.
#[inline(always)]
pub fn key_hash(key: &Value) -> Result<u64> {
    hash_at(key, Depth::default(), HASHED_OBJECT_LEVELS)
}

/// Objects further down add nothing to a hash, so that a node of a linked structure is a quick and
/// valid key.
const HASHED_OBJECT_LEVELS: u8 = 2;

#[inline(always)]
fn hash_at(key: &Value, depth: Depth, object_levels: u8) -> Result<u64> {
    if key.raw().matches_by_bits() {
        return Ok(hash_word(key.raw().bits));
    }
    match key.downcast::<HeapStr>() {
        Some(string) => Ok(hash_word(string.hash().into())),
        None => hash_contents(key, depth, object_levels),
    }
}

fn hash_contents(key: &Value, depth: Depth, object_levels: u8) -> Result<u64> {
    match key.view() {
        View::Float(number) if number.is_nan() => Ok(0),
        // Adding zero turns -0.0 into 0.0, which it matches.
        View::Float(number) => Ok(mix((number + 0.0).to_bits())),
        View::Bytes(bytes) => Ok(mix(&*bytes.data())),
        View::List(list) => {
            let depth = depth.enter(key)?;
            let add = |hash, item| Ok(mix((hash, hash_at(item, depth, object_levels)?)));
            list.items().iter().try_fold(1, add)
        }
        View::Map(map) => hash_unordered(map.table().iter(), depth.enter(key)?, object_levels),
        View::Object(_) if object_levels == 0 => Ok(0),
        View::Object(object) => {
            let fields = object.names().iter().zip(object.glance());
            hash_unordered(fields, Depth::default(), object_levels - 1)
        }
        _ => Ok(mix(key.raw().bits)),
    }
}

fn hash_unordered<'a>(
    mut entries: impl Iterator<Item = (&'a Value, &'a Value)>,
    depth: Depth,
    object_levels: u8,
) -> Result<u64> {
    entries.try_fold(0u64, |sum, (key, value)| {
        let key = hash_at(key, depth, object_levels)?;
        Ok(sum.wrapping_add(mix((key, hash_at(value, depth, object_levels)?))))
    })
}
