//! The random numbers of `math`. They are not fit for secrets.
#![expect(non_snake_case, reason = "scripts pass arguments by these names")]

use foldhash::{HashSet, HashSetExt};
use kiwi_lang::{Result, Value, View, interrupt, limits, natives};

use crate::support::errors::bad_value;
use crate::support::positions::at_least_zero;

natives!(
    /// For two integers, an integer between them, ends included. For other numbers, a float between them.
    /// For a string or list and a count, that many draws from it. Otherwise a float from 0 up to 1.
    fn random(_valueX: Option<&Value>, _valueY: Option<&Value>) -> Result<Value> {
        let (Some(x), Some(y)) = (_valueX, _valueY) else {
            return Ok(fastrand::f64().into());
        };
        Ok(match (x.view(), y.view()) {
            (View::Int(a), View::Int(b)) => fastrand::i64(a.min(b)..=a.max(b)).into(),
            (View::Str(text), View::Int(count)) => {
                let characters: Vec<char> = text.chars().collect();
                let widest = characters
                    .iter()
                    .map(|character| character.len_utf8())
                    .max();
                limits::check_bytes(at_least_zero(count).saturating_mul(widest.unwrap_or(0)))?;
                draws(&characters, at_least_zero(count))?
                    .collect::<String>()
                    .into()
            }
            (View::List(list), View::Int(count)) => {
                draws(&list.items(), limits::check_items(at_least_zero(count))?)?.collect()
            }
            _ => match x.as_number().zip(y.as_number()) {
                Some((a, b)) => {
                    // Weighting the ends cannot overflow, as their difference can.
                    let (low, high, weight) = (a.min(b), a.max(b), fastrand::f64());
                    (low * (1.0 - weight) + high * weight)
                        .max(low)
                        .min(high)
                        .into()
                }
                None => fastrand::f64().into(),
            },
        })
    }

    /// A list of `_size` different integers from the range, ends included, in random order.
    /// It is empty if the range is too small.
    fn random_set(_range_start: i64, _range_end: i64, _size: i64) -> Result<Vec<Value>> {
        let available = i128::from(_range_end) - i128::from(_range_start) + 1;
        if _size <= 0 || available < _size.into() {
            return Ok(Vec::new());
        }
        let size = limits::check_items(at_least_zero(_size))?;
        let mut random = fastrand::Rng::new();
        let mut chosen = Vec::with_capacity(size);
        // Redrawing repeats is slow when most of the range is wanted, and shuffling when little is.
        if available < 4 * size as i128 {
            let mut offsets: Vec<u32> = (0..available as u32).collect();
            for next in 0..size {
                interrupt::check()?;
                offsets.swap(next, random.usize(next..available as usize));
                chosen.push((_range_start + i64::from(offsets[next])).into());
            }
            return Ok(chosen);
        }
        let mut seen = HashSet::with_capacity(size);
        while chosen.len() < size {
            interrupt::check()?;
            let number = random.i64(_range_start..=_range_end);
            if seen.insert(number) {
                chosen.push(number.into());
            }
        }
        Ok(chosen)
    }
);

fn draws<T: Clone>(choices: &[T], count: usize) -> Result<impl Iterator<Item = T>> {
    if choices.is_empty() {
        return Err(bad_value("`random` has nothing to draw from"));
    }
    let mut random = fastrand::Rng::new();
    Ok((0..count).map(move |_| choices[random.usize(..choices.len())].clone()))
}
