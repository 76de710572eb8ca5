//! Sorting, by the built-in order or by a test that may fail or contradict itself.

use std::cmp::Ordering;
use std::mem;

use kiwi_lang::value::{Depth, List};
use kiwi_lang::{Result, Value, View, interrupt};

/// Runs this short are sorted by binary insertion, which asks the fewest questions.
const SHORT_RUN: usize = 8;

/// Sorts by the built-in order.
pub fn sort(list: &List) -> Result<()> {
    if list.rearrange(sort_one_type) {
        return Ok(());
    }
    sort_by(list, |a, b| Ok(compare(a, b, Depth::default())?.is_lt()))
}

/// Sorts stably. It works on a copy, so `before` may do anything, and an error changes nothing.
pub fn sort_by(list: &List, mut before: impl FnMut(&Value, &Value) -> Result<bool>) -> Result<()> {
    let mut items = list.to_vec();
    merge_sort(&mut items, &mut Vec::new(), &mut before)?;
    list.take();
    list.extend(items)
}

/// Sorts by plain keys if all items are integers, floats or strings, and tells whether they were.
fn sort_one_type(items: &mut [Value]) -> bool {
    sort_numbers(items, Value::as_int, Value::from)
        || sort_numbers(items, float_key, |key| {
            f64::from_bits(flip_negative(key) as u64).into()
        })
        || sort_strings(items)
}

fn sort_numbers(
    items: &mut [Value],
    key_of: impl Fn(&Value) -> Option<i64>,
    value_of: impl Fn(i64) -> Value,
) -> bool {
    if !items.iter().all(|item| key_of(item).is_some()) {
        return false;
    }
    let mut keys: Vec<i64> = items
        .iter()
        .map(|item| key_of(item).unwrap_or_default())
        .collect();
    keys.sort_unstable();
    for (item, key) in items.iter_mut().zip(keys) {
        *item = value_of(key);
    }
    true
}

/// An integer that orders as the float does. NaN has none.
fn float_key(value: &Value) -> Option<i64> {
    let number = value.as_float().filter(|number| !number.is_nan())?;
    Some(flip_negative(number.to_bits() as i64))
}

fn flip_negative(bits: i64) -> i64 {
    if bits < 0 { bits ^ i64::MAX } else { bits }
}

fn sort_strings(items: &mut [Value]) -> bool {
    if !items.iter().all(Value::is_string) {
        return false;
    }
    // The first bytes settle most comparisons without following a pointer.
    let keyed = |item: &mut Value| {
        let mut prefix = [0; 16];
        let text = item.as_str().unwrap_or_default().as_bytes();
        let length = text.len().min(prefix.len());
        prefix[..length].copy_from_slice(&text[..length]);
        (u128::from_be_bytes(prefix), mem::take(item))
    };
    let mut pairs: Vec<_> = items.iter_mut().map(keyed).collect();
    pairs.sort_unstable_by(|a, b| a.0.cmp(&b.0).then_with(|| a.1.as_str().cmp(&b.1.as_str())));
    for (item, (_, sorted)) in items.iter_mut().zip(pairs) {
        *item = sorted;
    }
    true
}

/// The order of `sort()`, which unlike `<` looks inside lists and places every value.
fn compare(a: &Value, b: &Value, depth: Depth) -> Result<Ordering> {
    let is_nan = |value: &Value| value.as_float().is_some_and(f64::is_nan);
    Ok(match (a.view(), b.view()) {
        (View::Int(a), View::Int(b)) => a.cmp(&b),
        (View::Int(_) | View::Float(_), View::Int(_) | View::Float(_)) => {
            a.order(b).unwrap_or_else(|| is_nan(b).cmp(&is_nan(a)))
        }
        (View::Bytes(a), View::Bytes(b)) => a.data().cmp(&b.data()),
        (View::List(left), View::List(right)) => {
            let depth = depth.enter(a)?;
            for (a, b) in left.items().iter().zip(right.items().iter()) {
                let order = compare(a, b, depth)?;
                if order.is_ne() {
                    return Ok(order);
                }
            }
            left.len().cmp(&right.len())
        }
        _ => a.order(b).unwrap_or(Ordering::Equal),
    })
}

/// The standard library's sorts cannot stop at an error, and may panic on an inconsistent order.
fn merge_sort(
    items: &mut [Value],
    left: &mut Vec<Value>,
    before: &mut impl FnMut(&Value, &Value) -> Result<bool>,
) -> Result<()> {
    if items.len() <= SHORT_RUN {
        return insertion_sort(items, before);
    }
    interrupt::check()?;
    let middle = items.len() / 2;
    merge_sort(&mut items[..middle], left, before)?;
    merge_sort(&mut items[middle..], left, before)?;
    if !before(&items[middle], &items[middle - 1])? {
        return Ok(());
    }

    left.clear();
    left.extend(items[..middle].iter_mut().map(mem::take));
    let (mut next, mut right) = (0, middle);
    for item in left {
        while right < items.len() && before(&items[right], item)? {
            items.swap(next, right);
            next += 1;
            right += 1;
        }
        mem::swap(&mut items[next], item);
        next += 1;
    }
    Ok(())
}

fn insertion_sort(
    items: &mut [Value],
    before: &mut impl FnMut(&Value, &Value) -> Result<bool>,
) -> Result<()> {
    for next in 1..items.len() {
        let (mut low, mut high) = (0, next);
        while low < high {
            let middle = (low + high) / 2;
            if before(&items[next], &items[middle])? {
                high = middle;
            } else {
                low = middle + 1;
            }
        }
        for position in (low..next).rev() {
            items.swap(position, position + 1);
        }
    }
    Ok(())
}
