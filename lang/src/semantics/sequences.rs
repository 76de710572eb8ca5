//! The operators on strings and lists.

use crate::error::{Error, Kind, Result};
use crate::heap::{FrozenHeap, Heap, Scalar, Str, meter};
use crate::limits;
use crate::value::{Bytes, List, Table, Text, Value, View};

/// The size of a list or a string.
#[inline]
pub fn length(value: &Value) -> Option<usize> {
    let of_list = value.as_list().map(|list| list.len());
    of_list.or_else(|| value.char_count())
}

/// The size of a list, a string, bytes or a hashmap.
#[inline]
pub fn size(value: &Value) -> Option<usize> {
    length(value).or_else(|| match value.view() {
        View::Map(map) => Some(map.len()),
        View::Bytes(bytes) => Some(bytes.len()),
        _ => None,
    })
}

/// `list.push(item)`, which stores a copy.
#[inline]
pub fn push(heap: &mut Heap, list: &List, item: Value) -> Result<()> {
    list.push(heap, item.into_copy()?)
}

/// `list.shift()` or `list.pop()`, which give a copy, or null.
#[inline]
pub fn take_end(heap: &mut Heap, list: &List, from_front: bool) -> Result<Value> {
    let index = if from_front {
        0
    } else {
        list.len().wrapping_sub(1)
    };
    list.remove(heap, index).unwrap_or_default().into_copy()
}

/// Makes the string `sum` longer: in place if nothing else refers to it. On an error it stays as it
/// was.
#[inline(always)]
pub(crate) fn append_text(sum: &mut Value, more: Text) -> Result<()> {
    let string = sum.downcast::<Str>();
    if !string.is_some_and(|it| it.try_append_text(more)) {
        *sum = match string.and_then(|it| it.regrown(more)) {
            Some(longer) => longer,
            None => sum.as_text().unwrap_or("".into()).followed_by(more)?,
        };
    }
    Ok(())
}

/// The same, where `more` is a string value.
#[inline(always)]
pub(crate) fn append_string(sum: &mut Value, more: &Value) -> Result<()> {
    if sum
        .downcast::<Str>()
        .is_some_and(|it| it.try_append_word(more.borrow()))
    {
        return Ok(());
    }
    append_text(sum, more.as_text().unwrap_or("".into()))
}

/// `sum + more` for a list, or for a string and a string, like [`append_text`].
#[inline]
pub(crate) fn append(heap: &mut Heap, sum: &mut Value, more: &Value) -> Result<()> {
    let Some(list) = sum.as_list() else {
        return append_string(sum, more);
    };
    let items = more.as_list().map(|more| more.items());
    let items = items.as_deref().unwrap_or(std::slice::from_ref(more));
    match items {
        _ if !list.is_unique() || list.is_view() => *sum = list.followed_by(heap, items)?,
        [item] => list.push(heap, item.clone())?,
        _ => list.extend(heap, items.to_vec())?,
    }
    Ok(())
}

/// Past this many pairs, hashing the right side of `list - list` beats comparing each with each.
const MAX_PAIRS: usize = 256;

pub(super) fn without(list: &List, right: &Value) -> Result<Value> {
    let Some(unwanted) = right.as_list() else {
        let mut items = list.to_vec();
        if let Some(position) = position_of(&items, right)? {
            items.remove(position);
        }
        return Ok(items.into());
    };
    let (items, unwanted) = (list.items(), unwanted.items());
    let index = (items.len() * unwanted.len() > MAX_PAIRS)
        .then(|| LooseSet::of(&unwanted))
        .transpose()?;
    let mut kept = Vec::new();
    for item in items.iter() {
        let is_unwanted = match &index {
            Some(index) => index.contains(item)?,
            None => position_of(&unwanted, item)?.is_some(),
        };
        if !is_unwanted {
            kept.push(item.clone());
        }
    }
    Ok(kept.into())
}

/// A set under `==`, by which an integer equals a float.
struct LooseSet {
    members: Table,
    integers_as_floats: Table,
}

impl LooseSet {
    fn of(values: &[Value]) -> Result<LooseSet> {
        let (mut members, mut integers_as_floats) = (Table::new(), Table::new());
        for value in values
            .iter()
            .filter(|value| !value.as_float().is_some_and(f64::is_nan))
        {
            members.insert(value.clone(), Value::NULL)?;
            if let Some(integer) = value.as_int() {
                integers_as_floats.insert((integer as f64).into(), Value::NULL)?;
            }
        }
        Ok(LooseSet {
            members,
            integers_as_floats,
        })
    }

    fn contains(&self, value: &Value) -> Result<bool> {
        let as_other_number = match value.view() {
            View::Int(integer) => self.members.get(&(integer as f64).into())?,
            View::Float(_) => self.integers_as_floats.get(value)?,
            _ => None,
        };
        Ok(as_other_number.is_some() || self.members.get(value)?.is_some())
    }
}

fn position_of(items: &[Value], wanted: &Value) -> Result<Option<usize>> {
    for (position, item) in items.iter().enumerate() {
        if item.equals(wanted)? {
            meter::charge_steps(position + 1);
            return Ok(Some(position));
        }
    }
    meter::charge_steps(items.len());
    Ok(None)
}

pub(super) fn repeat(value: &Value, count: i64) -> Result<Option<Value>> {
    let count = usize::try_from(count).unwrap_or(0);
    if let Some(text) = value.as_str() {
        limits::check_bytes(text.len().saturating_mul(count))?;
        return Ok(Some(text.repeat(count).into()));
    }
    let Some(items) = value.as_list().map(|list| list.items()) else {
        return Ok(None);
    };
    if items.is_empty() || count == 0 {
        let error = Error::new(
            Kind::Syntax,
            "`*` needs a list with items and a count of at least 1",
        );
        return Err(error.with_help("write `[]` for an empty list"));
    }
    let total = limits::check_items(items.len().saturating_mul(count))?;
    if let [item] = &*items
        && !item.tag().is_counted()
    {
        return Ok(Some(vec![item.clone(); count].into()));
    }
    limits::check_items(value.copied_size()?.saturating_mul(count))?;
    let mut repeated = Vec::with_capacity(total);
    for item in items.iter().cycle().take(total) {
        repeated.push(item.copy()?);
    }
    Ok(Some(repeated.into()))
}

/// `key in collection` if that is a hashmap and the key is plain; else unset.
#[inline]
pub(super) fn has_key(collection: &Value, key: &Value, heap: &FrozenHeap) -> Scalar {
    let found = collection.as_map().and_then(|map| map.search(heap, key));
    found.map_or(Scalar::UNSET, |position| Scalar::bool(position.is_some()))
}

/// `wanted in collection`. None if such a collection cannot hold such a value.
pub(super) fn contains(collection: &Value, wanted: &Value) -> Result<Option<bool>> {
    let has_byte = |bytes: &Bytes| {
        let byte = u8::try_from(wanted.as_int()?).ok()?;
        Some(bytes.data().contains(&byte))
    };
    Ok(match collection.view() {
        View::List(list) => Some(position_of(&list.items_uncharged(), wanted)?.is_some()),
        View::Map(map) => Some(map.contains(wanted)?),
        View::Str(text) => wanted.as_str().map(|part| {
            meter::charge_block(text.len());
            text.contains(part)
        }),
        View::Bytes(bytes) => has_byte(bytes),
        _ => {
            let message = format!("`in` cannot look inside {}", collection.describe());
            return Err(Error::new(Kind::InvalidOperation, message));
        }
    })
}
