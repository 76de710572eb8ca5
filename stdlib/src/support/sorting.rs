//! Sorting, by the built-in order or by a test that may fail or contradict itself.

use std::cmp::Ordering;
use std::mem;

use kiwi_lang::heap::meter;
use kiwi_lang::value::List;
use kiwi_lang::{Heap, Result, Value, interrupt};

use super::interruptible::in_steps;

/// Runs this short are sorted by binary insertion, which asks the fewest questions.
const SHORT_RUN: usize = 8;

/// The standard library's sort cannot stop at Ctrl-C, so it gets at most this many numbers at once.
const MOST_NUMBERS: usize = 1 << 21;

/// The same for strings, whose comparisons may miss the cache, and for the bytes that they hold.
const MOST_STRINGS: usize = 1 << 17;
const MOST_BYTES: usize = 1 << 26;

/// Sorts by the built-in order. After Ctrl-C the list still has all its items.
pub fn sort(heap: &mut Heap, list: &List) -> Result<()> {
    meter::charge_steps(2 * list.len() * (list.len() + 1).ilog2() as usize);
    if list.rearrange(heap, sort_one_type)? {
        return Ok(());
    }
    let sorted = sorted_by(list, |a, b| Ok(a.sort_order(b)?.is_lt()))?;
    list.refill(heap, sorted)
}

/// Whether `a` lies on this side of `b` in the order of `sort()`. As with `<`, NaN is on no side.
#[inline(always)]
pub fn lies(a: &Value, side: Ordering, b: &Value) -> Result<bool> {
    if let (Some(a), Some(b)) = (a.as_int(), b.as_int()) {
        return Ok(a.cmp(&b) == side);
    }
    if let (Some(a), Some(b)) = (a.as_number(), b.as_number()) {
        return Ok(a.partial_cmp(&b) == Some(side));
    }
    interrupt::check()?;
    Ok(a.sort_order(b)? == side)
}

/// The items, sorted stably. They are a copy, so `before` may do anything, and an error changes nothing.
pub fn sorted_by(
    list: &List,
    mut before: impl FnMut(&Value, &Value) -> Result<bool>,
) -> Result<Vec<Value>> {
    let mut items = list.to_vec();
    merge_sort(&mut items, &mut Vec::new(), &mut before)?;
    Ok(items)
}

/// Sorts by plain keys if all items are integers, floats or strings, and tells whether they were.
fn sort_one_type(items: &mut [Value]) -> Result<bool> {
    let float_of = |key| f64::from_bits(flip_negative(key) as u64).into();
    Ok(sort_numbers(items, Value::as_int, Value::from)?
        || sort_numbers(items, float_key, float_of)?
        || sort_strings(items)?)
}

fn sort_numbers(
    items: &mut [Value],
    key_of: impl Fn(&Value) -> Option<i64>,
    value_of: impl Fn(i64) -> Value,
) -> Result<bool> {
    if !items.iter().all(|item| key_of(item).is_some()) {
        return Ok(false);
    }
    let mut keys = Vec::with_capacity(items.len());
    in_steps(items.len(), |step| {
        keys.extend(
            items[step]
                .iter()
                .map(|item| key_of(item).unwrap_or_default()),
        );
    })?;
    sort_in_pieces(&mut keys, MOST_NUMBERS, i64::cmp)?;
    for (item, key) in items.iter_mut().zip(keys) {
        *item = value_of(key);
    }
    Ok(true)
}

/// An integer that orders as the float does. NaN has none.
fn float_key(value: &Value) -> Option<i64> {
    let number = value.as_float().filter(|number| !number.is_nan())?;
    Some(flip_negative(number.to_bits() as i64))
}

fn flip_negative(bits: i64) -> i64 {
    if bits < 0 { bits ^ i64::MAX } else { bits }
}

fn sort_strings(items: &mut [Value]) -> Result<bool> {
    if !items.iter().all(Value::is_string) {
        return Ok(false);
    }
    let mut longest = 1;
    // The first bytes settle most comparisons without following a pointer.
    let mut keyed = |item: &mut Value| {
        let mut prefix = [0; 16];
        let text = item.as_str().unwrap_or_default().as_bytes();
        let length = text.len().min(prefix.len());
        prefix[..length].copy_from_slice(&text[..length]);
        longest = longest.max(text.len());
        (u128::from_be_bytes(prefix), mem::take(item))
    };
    let mut pairs = Vec::with_capacity(items.len());
    let outcome = in_steps(items.len(), |step| {
        pairs.extend(items[step].iter_mut().map(&mut keyed));
    })
    .and_then(|()| {
        let most = (MOST_BYTES / longest).clamp(SHORT_RUN, MOST_STRINGS);
        sort_in_pieces(&mut pairs, most, |a, b| {
            a.0.cmp(&b.0).then_with(|| a.1.as_str().cmp(&b.1.as_str()))
        })
    });
    for (item, (_, sorted)) in items.iter_mut().zip(pairs) {
        *item = sorted;
    }
    outcome.map(|()| true)
}

/// Partitions as quicksort does, until a piece has at most `most` items. Equal items may swap.
fn sort_in_pieces<T>(
    mut items: &mut [T],
    most: usize,
    order: impl Fn(&T, &T) -> Ordering + Copy,
) -> Result<()> {
    while items.len() > most {
        // Partitioning would scramble what is in order already, forwards or backwards.
        if items.is_sorted_by(|a, b| order(a, b).is_le() && !interrupt::is_requested()) {
            return Ok(());
        }
        if items.is_sorted_by(|a, b| order(a, b).is_ge() && !interrupt::is_requested()) {
            items.reverse();
            return Ok(());
        }
        items.swap(0, choose_pivot(items, order));
        let (pivot, others) = items.split_at_mut(1);
        let smaller = partition(others, |item| order(item, &pivot[0]).is_lt())?;
        if smaller == 0 {
            let equal = partition(others, |item| order(item, &pivot[0]).is_eq())?;
            items = &mut items[1 + equal..];
            continue;
        }
        items.swap(0, smaller);
        let (left, right) = items.split_at_mut(smaller);
        sort_in_pieces(left, most, order)?;
        items = &mut right[1..];
    }
    items.sort_unstable_by(order);
    interrupt::check()
}

/// The position of the median of a sample, which is scattered so that no pattern can skew it.
fn choose_pivot<T>(items: &[T], order: impl Fn(&T, &T) -> Ordering) -> usize {
    let mut random = fastrand::Rng::with_seed(items.len() as u64);
    let mut sample: [usize; 15] = std::array::from_fn(|_| random.usize(..items.len()));
    sample.sort_unstable_by(|&a, &b| order(&items[a], &items[b]));
    sample[sample.len() / 2]
}

/// Moves the items that fit to the front, and counts them. It has no branch to mispredict.
fn partition<T>(items: &mut [T], fits: impl Fn(&T) -> bool) -> Result<usize> {
    let mut count = 0;
    for index in 0..items.len() {
        interrupt::check()?;
        let is_fit = fits(&items[index]);
        items.swap(count, index);
        count += usize::from(is_fit);
    }
    Ok(count)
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
        interrupt::check()?;
        while right < items.len() && before(&items[right], item)? {
            interrupt::check()?;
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

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn sorting_in_pieces_sorts() {
        let mut random = fastrand::Rng::with_seed(1);
        for _ in 0..500 {
            let range = 1 << random.u32(..12);
            let mut items: Vec<i64> = (0..random.usize(..300))
                .map(|_| random.i64(..range).rem_euclid(range))
                .collect();
            let ordered = random.usize(..=items.len() * 2).min(items.len());
            items[..ordered].sort_by_key(|&item| if range % 3 == 1 { item } else { -item });
            let mut expected = items.clone();
            expected.sort();
            sort_in_pieces(&mut items, SHORT_RUN, i64::cmp).unwrap();
            assert_eq!(items, expected);
        }
    }
}
