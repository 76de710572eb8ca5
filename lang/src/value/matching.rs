//! The strict match, which keys and the parts of containers use. `==` builds on it.

use super::{Depth, Map, Object, View};
use crate::error::Result;
use crate::heap::{Block, Str, Value, meter};

impl Value {
    /// The same type and content at every depth.
    #[inline]
    pub fn matches(&self, other: &Value) -> Result<bool> {
        matches_at(self, other, Depth::default())
    }
}

impl Block<Str> {
    /// Whether it has the same text. Keys mostly fit two words, which compare faster than a call of
    /// `memcmp` starts.
    #[inline(always)]
    pub(super) fn has_text_of(&self, other: &Block<Str>) -> bool {
        if std::ptr::eq(self, other) {
            return true;
        }
        let (a, b) = (self.as_str().as_bytes(), other.as_str().as_bytes());
        match (a.len() == b.len(), a.len()) {
            (false, _) => false,
            (true, 8..=16) => {
                a.first_chunk::<8>() == b.first_chunk() && a.last_chunk::<8>() == b.last_chunk()
            }
            (true, _) => {
                std::hint::cold_path();
                a == b
            }
        }
    }

    /// The same, charged as a comparison.
    #[inline]
    pub(crate) fn equals(&self, other: &Block<Str>) -> bool {
        let len = self.as_str().len();
        if len > 16 && len == other.as_str().len() {
            meter::charge_block(len);
        }
        self.has_text_of(other)
    }
}

#[inline]
fn matches_at(a: &Value, b: &Value, depth: Depth) -> Result<bool> {
    if a.tag() != b.tag() {
        return Ok(false);
    }
    if a.tag().matches_by_bits() {
        return Ok(a.is(b));
    }
    contents_match(a, b, depth)
}

fn contents_match(a: &Value, b: &Value, depth: Depth) -> Result<bool> {
    if let Some((a, b)) = a.downcast::<Str>().zip(b.downcast()) {
        return Ok(a.equals(b));
    }
    match (a.view(), b.view()) {
        (View::Float(a), View::Float(b)) => Ok(a == b || (a.is_nan() && b.is_nan())),
        (View::Date(a), View::Date(b)) => Ok(a == b),
        (View::Bytes(a), View::Bytes(b)) => Ok(*a.data() == *b.data()),
        (View::List(left), View::List(right)) => all_match(
            &left.items_uncharged(),
            &right.items_uncharged(),
            depth.enter(a)?,
        ),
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
        meter::charge_steps(2);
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
    if left.class().name() != right.class().name() || left.len() != right.len() {
        return Ok(false);
    }
    left.with_fields(|names, values| {
        // Plain fields go first: they tell most nodes apart before a link can lead round a cycle.
        for containers in [false, true] {
            let fields = names.iter().zip(values);
            for (name, a) in fields.filter(|(_, a)| a.tag().is_container() == containers) {
                match right.field(name) {
                    Some(b) if matches_at(a, &b, depth)? => {}
                    _ => return Ok(false),
                }
            }
        }
        Ok(true)
    })
}
