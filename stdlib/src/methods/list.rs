//! The methods of lists that take no callback.

use kiwi_lang::heap::meter;
use kiwi_lang::semantics::sequences;
use kiwi_lang::value::{Bytes, Depth, Given, List, Rest, Table};
use kiwi_lang::{Result, Value, View, interrupt, limits, natives};

use super::bytes::{byte, bytes_of, hex_text};
use crate::support::errors::out_of_range;
use crate::support::positions::{
    existing, from_either_end, get_or, or_minus_one, slice_range, swap_position,
};

natives!(
    /// The number of elements.
    #[inline_form(Size)]
    fn size(list: &List) -> usize {
        list.len()
    }

    /// The same as `size`.
    #[inline_form(Size)]
    fn length(list: &List) -> usize {
        list.len()
    }

    /// The element at `index`. Out of range, gives `fallback` or else raises `IndexError`.
    fn get(list: &List, index: i64, fallback: Given) -> Result<Value> {
        get_or(index, list.len(), fallback, |index| list.get(index))
    }

    /// Replaces an element with a copy of `value`. Gives the list.
    fn set<'a>(
        #[heap] heap: &mut Heap,
        list: &'a List,
        index: i64,
        value: &Value,
    ) -> Result<&'a List> {
        list.set(heap, existing(index, list.len())?, value.copy()?);
        Ok(list)
    }

    /// Adds a copy of `value` at the end. Gives the list.
    #[inline_form(Push)]
    fn push<'a>(#[heap] heap: &mut Heap, list: &'a List, value: &Value) -> Result<&'a List> {
        sequences::push(heap, list, value.clone())?;
        Ok(list)
    }

    /// The same as `push`.
    #[inline_form(Push)]
    fn append<'a>(#[heap] heap: &mut Heap, list: &'a List, value: &Value) -> Result<&'a List> {
        push(heap, list, value)
    }

    /// The same as `push`.
    #[inline_form(Push)]
    fn enqueue<'a>(#[heap] heap: &mut Heap, list: &'a List, value: &Value) -> Result<&'a List> {
        push(heap, list, value)
    }

    /// Adds a copy of `value` at the start. Gives the list.
    fn unshift<'a>(#[heap] heap: &mut Heap, list: &'a List, value: &Value) -> Result<&'a List> {
        list.insert(heap, 0, value.copy()?)?;
        Ok(list)
    }

    /// Removes and gives the last element, or null.
    #[inline_form(Pop)]
    fn pop(#[heap] heap: &mut Heap, list: &List) -> Result<Value> {
        sequences::take_end(heap, list, false)
    }

    /// Removes and gives the first element, or null. It takes constant time.
    #[inline_form(Shift)]
    fn shift(#[heap] heap: &mut Heap, list: &List) -> Result<Value> {
        sequences::take_end(heap, list, true)
    }

    /// The same as `shift`.
    #[inline_form(Shift)]
    fn dequeue(#[heap] heap: &mut Heap, list: &List) -> Result<Value> {
        shift(heap, list)
    }

    /// Inserts `value` itself before `index`, which may equal the size. Gives the list.
    fn insert<'a>(
        #[heap] heap: &mut Heap,
        list: &'a List,
        index: i64,
        value: Value,
    ) -> Result<&'a List> {
        let position =
            existing(index, list.len() + 1).map_err(|_| out_of_range(index, list.len()))?;
        list.insert(heap, position, value)?;
        Ok(list)
    }

    /// Removes the first strict match of `value`, if there is one. Gives the list.
    fn remove<'a>(#[heap] heap: &mut Heap, list: &'a List, value: &Value) -> Result<&'a List> {
        let found = find_match(list.items_uncharged().iter().enumerate(), value)?;
        if let Some(position) = found {
            list.remove(heap, position);
        }
        Ok(list)
    }

    /// Removes one element. A negative index counts from the end. Gives the list.
    fn remove_at<'a>(#[heap] heap: &mut Heap, list: &'a List, index: i64) -> Result<&'a List> {
        list.remove(heap, from_either_end(index, list.len())?);
        Ok(list)
    }

    /// Removes every element. Gives the list.
    fn clear<'a>(#[heap] heap: &mut Heap, list: &'a List) -> &'a List {
        list.take(heap);
        list
    }

    /// Appends copies of the elements of each list, and of any other value whole. Gives the list.
    fn concat<'a>(
        #[heap] heap: &mut Heap,
        list: &'a List,
        value: &Value,
        more: Rest,
    ) -> Result<&'a List> {
        for value in [value].into_iter().chain(more.0) {
            limits::check_items(list.len() + value.as_list().map_or(1, |list| list.len()))?;
            let copy = value.copy()?;
            match copy.as_list() {
                Some(items) => {
                    let items = items.take(heap);
                    list.extend(heap, items)?;
                }
                None => list.push(heap, copy)?,
            }
        }
        Ok(list)
    }

    /// Reverses the list in place, and gives it.
    fn reverse<'a>(#[heap] heap: &mut Heap, list: &'a List) -> &'a List {
        meter::charge_steps(list.len());
        list.rearrange(heap, <[Value]>::reverse);
        list
    }

    /// Moves the last `n` elements to the front, or the first to the back if `n` is negative.
    /// Gives the list.
    fn rotate<'a>(#[heap] heap: &mut Heap, list: &'a List, n: i64) -> Result<&'a List> {
        let len = list.len();
        let steps = n.rem_euclid(len.max(1) as i64) as usize;
        let (fewest, from, to) = match steps <= len / 2 {
            true => (steps, len.saturating_sub(1), 0),
            false => (len - steps, 0, len),
        };
        // Either end takes constant time, so a few elements are moved one by one.
        if fewest > len / 8 {
            meter::charge_steps(len);
            list.rearrange(heap, |items| items.rotate_right(steps));
            return Ok(list);
        }
        for _ in 0..fewest {
            let moved = list.remove(heap, from).unwrap_or_default();
            list.insert(heap, to, moved)?;
        }
        Ok(list)
    }

    /// Exchanges two elements. Gives the list.
    fn swap<'a>(#[heap] heap: &mut Heap, list: &'a List, i: &Value, j: &Value) -> Result<&'a List> {
        let (i, j) = (swap_position(i, list.len())?, swap_position(j, list.len())?);
        list.rearrange(heap, |items| items.swap(i, j));
        Ok(list)
    }

    /// Whether some element is a strict match of `value`: `2` does not match `2.0`.
    fn contains(list: &List, value: &Value) -> Result<bool> {
        Ok(index(list, value)? >= 0)
    }

    /// The position of the first strict match, or -1.
    pub fn index(list: &List, value: &Value) -> Result<i64> {
        find_match(list.items_uncharged().iter().enumerate(), value).map(or_minus_one)
    }

    /// The position of the last strict match, or -1.
    pub fn lastindex(list: &List, value: &Value) -> Result<i64> {
        find_match(list.items_uncharged().iter().enumerate().rev(), value).map(or_minus_one)
    }

    /// The number of strict matches.
    fn count(list: &List, value: &Value) -> Result<usize> {
        list.items().iter().try_fold(0, |count, item| {
            Ok(count + usize::from(item.matches(value)?))
        })
    }

    /// A new list of the elements from `start` up to `stop`.
    fn slice(list: &List, start: &Value, stop: &Value) -> Result<Value> {
        Ok(List::of(
            &list.items_uncharged()[slice_range(start, stop, list.len())?],
        ))
    }

    /// A new list without repeats, by strict match.
    pub fn unique(list: &List) -> Result<Vec<Value>> {
        let (mut seen, mut kept) = (Table::new(), Vec::new());
        for item in list.items().iter() {
            interrupt::check()?;
            if seen.insert(item.clone(), Value::NULL)?.is_none() {
                kept.push(item.clone());
            }
        }
        Ok(kept)
    }

    /// A new list with nested lists opened at every depth.
    fn flatten(list: &Value) -> Result<Vec<Value>> {
        let mut flat = Vec::new();
        flatten_into(&mut flat, list, Depth::default())?;
        Ok(flat)
    }

    /// A new list with `new` in place of each strict match of `old`.
    fn replace(list: &List, old: &Value, new: &Value) -> Result<Vec<Value>> {
        let mut items = list.to_vec();
        for item in &mut items {
            if item.matches(old)? {
                *item = new.clone();
            }
        }
        Ok(items)
    }

    /// A list of pairs, as long as the shorter list.
    fn zip(list: &List, other: &List) -> Value {
        let (left, right) = (list.items(), other.items());
        left.iter()
            .zip(right.iter())
            .map(|(a, b)| List::of(&[a.clone(), b.clone()]))
            .collect()
    }

    /// The texts of the elements, with `separator` between them.
    fn join(
        #[interp] interp: &mut Interp,
        list: &List,
        #[default("")] separator: &str,
    ) -> Result<Value> {
        limits::check_bytes(separator.len().saturating_mul(list.len().saturating_sub(1)))?;
        let separate = |out: &mut String, index: usize| match separator.as_bytes() {
            _ if index == 0 => {}
            [] => {}
            &[byte] => out.push(byte.into()),
            _ => out.push_str(separator),
        };
        let head = list.get(0).filter(Value::is_string);
        let mut joined = usize::from(head.is_some());
        interp.extend_text(head.unwrap_or("".into()), |interp, out| {
            // Strings run no `to_string`, so those at the front can be read in place.
            for text in list.items()[joined..].iter().map_while(Value::as_str) {
                limits::check_bytes(out.len() + text.len())?;
                separate(out, joined);
                out.push_str(text);
                joined += 1;
            }
            while let Some(item) = list.get(joined) {
                separate(out, joined);
                interp.write_display(out, &item)?;
                joined += 1;
            }
            Ok(())
        })
    }

    /// The list itself.
    fn to_list(list: &List) -> &List {
        list
    }

    /// The UTF-8 of each string and one byte for each integer. Other elements are skipped.
    fn to_bytes(list: &List) -> Result<Value> {
        let mut data = Vec::with_capacity(list.len());
        for item in list.items().iter() {
            match item.view() {
                View::Int(number) => data.push(byte(number)?),
                View::Str(text) => data.extend_from_slice(text.as_bytes()),
                _ => {}
            }
            limits::check_bytes(data.len())?;
        }
        Ok(Bytes::create(data))
    }

    /// A list of byte values in hex, each padded with zeros to `width`.
    fn to_hex(list: &Value, #[default(2)] width: i64) -> Result<String> {
        hex_text(&bytes_of(list)?, width)
    }
);

#[inline]
fn find_match<'a>(
    items: impl ExactSizeIterator<Item = (usize, &'a Value)>,
    wanted: &Value,
) -> Result<Option<usize>> {
    let count = items.len();
    for (compared, (position, item)) in (1..).zip(items) {
        if item.matches(wanted)? {
            meter::charge_steps(compared);
            return Ok(Some(position));
        }
    }
    meter::charge_steps(count);
    Ok(None)
}

fn flatten_into(flat: &mut Vec<Value>, value: &Value, depth: Depth) -> Result<()> {
    let Some(list) = value.as_list() else {
        flat.push(value.clone());
        return Ok(());
    };
    let depth = depth.enter(value)?;
    limits::check_items(flat.len())?;
    for item in list.items().iter() {
        match item.as_list() {
            Some(_) => flatten_into(flat, item, depth)?,
            None => flat.push(item.clone()),
        }
    }
    Ok(())
}
