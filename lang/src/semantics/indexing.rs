//! What indexes and slices mean.

use super::mode::{ANY, INTEGERS, Mode, rarer_way};
use super::sequences::size;
use crate::error::{Error, Kind, Result};
use crate::heap::{Borrowed, FrozenHeap, Heap, Scalar};
use crate::value::{Bytes, List, Value, View};

/// What `read` gives, if the mode is prepared for it. Either operand may be unset.
#[inline(always)]
pub(crate) fn fast<'a, const MODE: Mode>(
    target: Borrowed<'a>,
    index: &Value,
    heap: &'a FrozenHeap,
) -> Option<Borrowed<'a>> {
    if let Some(list) = target.list() {
        return list.borrow_at(heap, index.as_int()? as usize);
    }
    if MODE == INTEGERS {
        return None;
    }
    let Some(map) = target.map().filter(|_| MODE == ANY) else {
        rarer_way();
        return target.ascii_at(index.as_int()? as usize).lend();
    };
    match map.search(heap, index)? {
        Some(position) => map.borrow_at(heap, position),
        None => Some(Scalar::NULL.into()),
    }
}

pub(crate) fn read(target: &Value, index: &Value) -> Result<Value> {
    if let Some(map) = target.as_map() {
        return map.get(index).map(Value::from);
    }
    let position = || position(target, index);
    let found = match target.view() {
        View::List(list) => list.get(position()?),
        View::Bytes(bytes) => bytes.get(position()?).map(Value::from),
        _ => match target.as_text() {
            Some(text) => text.char_at(position()?).map(Value::from),
            None => return Err(unsupported("index", target)),
        },
    };
    found.ok_or_else(|| out_of_range(target, index))
}

#[inline]
pub(crate) fn write(heap: &mut Heap, target: &Value, index: Value, value: Value) -> Result<()> {
    match target.as_map() {
        Some(map) => map.insert(heap, index, value).map(drop),
        None => write_by_position(heap, target, index, value),
    }
}

#[inline(never)]
fn write_by_position(heap: &mut Heap, target: &Value, index: Value, value: Value) -> Result<()> {
    let list = target
        .as_list()
        .ok_or_else(|| unsupported("assign to an index of", target))?;
    if !list.set(heap, position(target, &index)?, value) {
        return Err(out_of_range(target, &index));
    }
    Ok(())
}

/// A negative index becomes a position that no sequence has.
#[inline]
fn position(target: &Value, index: &Value) -> Result<usize> {
    match index.view() {
        View::Int(index) => Ok(index as usize),
        View::Float(index) if index.is_nan() => Ok(usize::MAX),
        View::Float(index) => Ok(index.round_ties_even() as i64 as usize),
        _ => {
            let (target, index) = (target.kind().name(), index.describe());
            let message = format!("a {target} index must be a number, but got {index}");
            Err(Error::new(Kind::Conversion, message))
        }
    }
}

#[cold]
fn out_of_range(target: &Value, index: &Value) -> Error {
    let index = index
        .as_int()
        .unwrap_or(index.as_float().unwrap_or_default().round_ties_even() as i64);
    let size = size(target).unwrap_or_default();
    let (whole, part) = match target.view() {
        View::List(_) => ("list", "item"),
        View::Bytes(_) => ("bytes value", "byte"),
        _ => ("string", "character"),
    };
    let plural = if size == 1 { "" } else { "s" };
    let message = format!("index {index} is outside a {whole} of {size} {part}{plural}");
    let help = match (index, size) {
        (_, 0) => format!("the {whole} is empty"),
        (..0, _) => format!(
            "indexes do not count from the end; the last {part} is at {}",
            size - 1
        ),
        (_, 1) => format!("its only {part} is at index 0"),
        _ => format!(
            "the first {part} is at index 0, and the last at {}",
            size - 1
        ),
    };
    Error::new(Kind::Index, message).with_help(help)
}

#[cold]
fn unsupported(action: &str, target: &Value) -> Error {
    Error::new(
        Kind::InvalidOperation,
        format!("cannot {action} {}", target.describe()),
    )
}

/// Start, stop and step, with the defaults for a sequence of this size.
fn bounds(parts: &[Option<Value>; 3], size: i64) -> Result<[i64; 3]> {
    let mut bounds = [0, size, 1];
    for (bound, part) in bounds.iter_mut().zip(parts) {
        let Some(part) = part else { continue };
        *bound = part.as_int().ok_or_else(|| {
            let message = format!("a slice needs integers, but got {}", part.describe());
            Error::new(Kind::Index, message)
        })?;
    }
    let [start, stop, step] = bounds;
    if step == 0 {
        return Err(Error::new(Kind::Index, "the step of a slice cannot be 0"));
    }
    let start = if start < 0 {
        (start + size).max(0)
    } else {
        start
    };
    let stop = if stop < 0 {
        stop + size
    } else {
        stop.min(size)
    };
    Ok([start, stop, step])
}

/// `start`, `start + step` and so on, while inside the sequence.
fn stride(start: i64, step: i64, size: i64) -> impl Iterator<Item = i64> {
    let indexes = std::iter::successors(Some(start), move |index| index.checked_add(step));
    indexes.take_while(move |index| (0..size).contains(index))
}

pub(crate) fn read_slice(target: &Value, parts: &[Option<Value>; 3]) -> Result<Value> {
    let size = size(target).filter(|_| target.as_map().is_none());
    let size = size.ok_or_else(|| unsupported("slice", target))? as i64;
    let [mut start, mut stop, step] = bounds(parts, size)?;
    let run = (step == 1).then(|| start.min(size) as usize..stop.max(start.min(size)) as usize);
    if step < 0 {
        stop = if stop == size { -1 } else { stop };
        start = if start == 0 { size - 1 } else { start };
    }
    let is_wanted = |&index: &i64| {
        if step > 0 {
            index < stop
        } else {
            index >= stop
        }
    };
    let positions = stride(start, step, size)
        .take_while(is_wanted)
        .map(|index| index as usize);

    if let Some(text) = target.as_text() {
        return Ok(match run {
            Some(run) => text.slice(run).into(),
            None => positions
                .filter_map(|at| text.char_at(at))
                .collect::<String>()
                .into(),
        });
    }
    if let Some(bytes) = target.as_bytes() {
        let data = bytes.data();
        return Ok(Bytes::create(positions.map(|at| data[at]).collect()));
    }
    let items = target.as_list().map(|list| list.items_uncharged());
    let items = items.as_deref().unwrap_or_default();
    Ok(match run {
        Some(run) => List::of(&items[run]),
        None => positions.map(|at| &items[at]).collect(),
    })
}

pub(crate) fn write_slice(
    heap: &mut Heap,
    target: &Value,
    parts: &[Option<Value>; 3],
    source: &Value,
) -> Result<()> {
    let (Some(list), Some(source)) = (target.as_list(), source.as_list()) else {
        return Ok(());
    };
    let (size, items) = (list.len() as i64, source.to_vec());
    let [start, stop, step] = bounds(parts, size)?;
    let start = start.min(size);
    if step == 1 && start >= stop {
        let count = items.len();
        list.extend(heap, items)?;
        list.rearrange(heap, |all| all[start as usize..].rotate_right(count));
        return Ok(());
    }
    let stop = if step == 1 || (step < 0 && stop == size) {
        -1
    } else {
        stop
    };
    let positions = stride(start, step, size).take_while(|&index| index != stop);
    for (index, item) in positions.zip(items) {
        list.set(heap, index as usize, item);
    }
    Ok(())
}
