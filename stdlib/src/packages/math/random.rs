//! The random numbers of `math`. Each interpreter has its own generator, which is not fit for secrets.
#![expect(non_snake_case, reason = "scripts pass arguments by these names")]

use fastrand::Rng;
use foldhash::{HashSet, HashSetExt};
use kiwi_lang::{Interp, Result, Value, View, interrupt, limits, natives};

use crate::support::errors::bad_value;
use crate::support::interruptible::{self, in_steps};
use crate::support::positions::at_least_zero;

/// It starts from a random seed.
#[derive(Default)]
struct Generator(Rng);

natives!(
    /// For two integers, an integer between them, ends included. For other numbers, a float between them.
    /// For a string or list and a count, that many draws from it. Otherwise a float from 0 up to 1.
    fn random(
        #[interp] interp: &mut Interp,
        _valueX: Option<&Value>,
        _valueY: Option<&Value>,
    ) -> Result<Value> {
        let random = generator(interp);
        let (Some(x), Some(y)) = (_valueX, _valueY) else {
            return Ok(random.f64().into());
        };
        Ok(match (x.view(), y.view()) {
            (View::Int(a), View::Int(b)) => random.i64(a.min(b)..=a.max(b)).into(),
            (View::Str(text), View::Int(count)) => {
                let characters: Vec<char> = interruptible::collect(text.chars())?;
                let widest = characters.iter().max().map_or(0, |last| last.len_utf8());
                let count = at_least_zero(count);
                let room = limits::check_bytes(count.saturating_mul(widest))?;
                draws(random, &characters, count, String::with_capacity(room))?.into()
            }
            (View::List(list), View::Int(count)) => {
                let count = limits::check_items(at_least_zero(count))?;
                draws(
                    random,
                    &list.items(),
                    count,
                    Vec::<Value>::with_capacity(count),
                )?
                .into()
            }
            _ => match x.as_number().zip(y.as_number()) {
                Some((a, b)) => {
                    // Weighting the ends cannot overflow, as their difference can.
                    let (low, high, weight) = (a.min(b), a.max(b), random.f64());
                    (low * (1.0 - weight) + high * weight)
                        .max(low)
                        .min(high)
                        .into()
                }
                None => random.f64().into(),
            },
        })
    }

    /// A list of `_size` different integers from the range, ends included, in random order.
    /// It is empty if the range is too small.
    fn random_set(
        #[interp] interp: &mut Interp,
        _range_start: i64,
        _range_end: i64,
        _size: i64,
    ) -> Result<Vec<Value>> {
        let available = i128::from(_range_end) - i128::from(_range_start) + 1;
        if _size <= 0 || available < _size.into() {
            return Ok(Vec::new());
        }
        let size = limits::check_items(at_least_zero(_size))?;
        let random = generator(interp);
        let mut chosen = Vec::with_capacity(size);
        // Redrawing repeats is slow when most of the range is wanted, and shuffling when little is.
        if available < 4 * size as i128 {
            let mut offsets = Vec::with_capacity(available as usize);
            in_steps(available as usize, |step| {
                offsets.extend(step.map(|offset| offset as u32));
            })?;
            shuffle_front(random, &mut offsets, size)?;
            let number = |&offset| Value::from(_range_start + i64::from(offset));
            in_steps(size, |step| chosen.extend(offsets[step].iter().map(number)))?;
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

    /// Restarts `random`, `random_set` and `string::shuffle`, so that the same `n` gives the same
    /// draws on each run. Gives null.
    fn seed(#[interp] interp: &mut Interp, n: i64) {
        seed_random(interp, n as u64);
    }
);

/// Makes the interpreter's random numbers from now on depend on `seed` alone.
pub fn seed_random(interp: &mut Interp, seed: u64) {
    generator(interp).seed(seed);
}

/// The source of all the interpreter's random numbers.
#[inline]
pub fn generator(interp: &mut Interp) -> &mut Rng {
    &mut interp.state::<Generator>().0
}

/// Moves `count` randomly chosen items to the front, in random order.
pub fn shuffle_front<T>(random: &mut Rng, items: &mut [T], count: usize) -> Result<()> {
    in_steps(count, |step| {
        for next in step {
            items.swap(next, random.usize(next..items.len()));
        }
    })
}

fn draws<T: Clone, C: Extend<T>>(
    random: &mut Rng,
    choices: &[T],
    count: usize,
    mut drawn: C,
) -> Result<C> {
    if choices.is_empty() {
        return Err(bad_value("`random` has nothing to draw from"));
    }
    in_steps(count, |step| {
        drawn.extend(step.map(|_| choices[random.usize(..choices.len())].clone()));
    })?;
    Ok(drawn)
}
