//! The `stat` package. Its sums run from the left, so that results match Kiwi 1.4.3 to the last digit.

use kiwi_harness::stats;
use kiwi_lang::syntax::ast::BinaryOp;
use kiwi_lang::value::{List, Table};
use kiwi_lang::{Error, Interp, Kind, Result, Value, interrupt, natives};

use crate::methods::number::require;
use crate::methods::totals;
use crate::support::{interruptible, sorting};

const NEEDS_NUMBERS: &str = "`stat` needs a list of numbers";

natives!(
    /// The sum. It is an integer if all the numbers are and it fits in one: it never wraps.
    fn sum(data: &List) -> Result<Value> {
        let mut whole = 0i128;
        for item in data.items().iter() {
            match item.as_int() {
                Some(number) => whole += i128::from(number),
                None => return Ok(float_sum(data, 1.0)?.into()),
            }
        }
        Ok(narrow(whole))
    }

    /// The smallest value, or null.
    fn min(data: &List) -> Result<Option<Value>> {
        totals::min(data)
    }

    /// The largest value, or null.
    fn max(data: &List) -> Result<Option<Value>> {
        totals::max(data)
    }

    /// The largest value minus the smallest. It is a float if an integer cannot hold it.
    fn range(#[interp] interp: &mut Interp, data: &List) -> Result<Value> {
        let (high, low) = (Value::from(max(data)?), Value::from(min(data)?));
        match high.as_int().zip(low.as_int()) {
            Some((high, low)) => Ok(narrow(i128::from(high) - i128::from(low))),
            None => interp.binary(BinaryOp::Subtract, &high, &low),
        }
    }

    /// The arithmetic mean.
    fn mean(data: &List) -> Result<f64> {
        let (total, size) = (require(&sum(data)?, NEEDS_NUMBERS)?, data.len() as f64);
        if total.is_infinite() {
            return float_sum(data, size);
        }
        divide(total, size, "an empty list has no mean")
    }

    /// A sorted copy.
    fn sorted(#[heap] heap: &mut Heap, data: &List) -> Result<Value> {
        let copy = data.to_value().copy()?;
        copy.as_list()
            .map_or(Ok(()), |copy| sorting::sort(heap, copy))?;
        Ok(copy)
    }

    /// The middle value, or the mean of the middle two.
    fn median(data: &List) -> Result<Value> {
        let mut numbers = some_numbers(data)?;
        if data.len().is_multiple_of(2) {
            return Ok(stats::median(&mut numbers).into());
        }
        // Floats cannot tell large integers apart.
        let integers: Option<Vec<i64>> = data.items().iter().map(Value::as_int).collect();
        if let Some(mut integers) = integers {
            return Ok((*integers.select_nth_unstable(data.len() / 2).1).into());
        }
        let middle = stats::median(&mut numbers);
        let element = data.iter().find(|item| item.as_number() == Some(middle));
        Ok(element.unwrap_or(middle.into()))
    }

    /// The list of the most frequent values. Values with the same text count as one.
    fn mode(#[interp] interp: &mut Interp, data: &List) -> Result<Value> {
        let tallies = tally(interp, data)?;
        let most = tallies.iter().map(|tally| tally.count).max();
        Ok(tallies
            .into_iter()
            .filter(|tally| Some(tally.count) == most)
            .map(|tally| tally.first)
            .collect())
    }

    /// The variance of a sample, or of a whole population.
    fn variance(data: &List, #[default(false)] population: bool) -> Result<f64> {
        let divisor = data.len() as f64 - f64::from(!population);
        divide(
            deviations(data)?.iter().fold(0.0, |sum, x| sum + x * x),
            divisor,
            "a sample's variance needs two values",
        )
    }

    /// The square root of the variance.
    fn stdev(data: &List, #[default(false)] population: bool) -> Result<f64> {
        Ok(variance(data, population)?.sqrt())
    }

    /// The value `p` percent of the way through the sorted data, interpolated between its neighbours.
    fn percentile(data: &List, p: f64) -> Result<f64> {
        let mut numbers = some_numbers(data)?;
        let last = (numbers.len() - 1) as f64;
        let position = p / 100.0 * last;
        if !(0.0..=last).contains(&position) {
            return Err(Error::new(
                Kind::Index,
                format!("a percentile is from 0 to 100, not {p}"),
            ));
        }
        let (below, above) = stats::neighbours(&mut numbers, position);
        let weight = position.fract();
        Ok(match above - below {
            gap if gap.is_finite() => below + gap * weight,
            _ if weight == 0.0 => below,
            _ => below * (1.0 - weight) + above * weight,
        })
    }

    /// The sample covariance of two lists of the same size.
    fn covariance(x_data: &List, y_data: &List) -> Result<f64> {
        divide(
            sum_of_products(x_data, y_data)?,
            x_data.len() as f64 - 1.0,
            "a covariance needs two pairs",
        )
    }

    /// Pearson's correlation of two lists of the same size, from -1 to 1.
    fn correlation(x_data: &List, y_data: &List) -> Result<f64> {
        divide(
            covariance(x_data, y_data)?,
            stdev(x_data, false)? * stdev(y_data, false)?,
            "values that never vary have no correlation",
        )
    }

    /// How many sample deviations each value lies from the mean.
    fn zscore(data: &List) -> Result<Value> {
        let spread = stdev(data, false)?;
        divide(1.0, spread, "values that never vary have no z-scores")?;
        Ok(deviations(data)?.into_iter().map(|x| x / spread).collect())
    }

    /// The values scaled to run from 0.0 to 1.0. Equal values all give 0.0.
    fn normalize(data: &List) -> Result<Value> {
        let numbers = offsets(data)?;
        let low = numbers.iter().copied().fold(f64::INFINITY, f64::min);
        let high = numbers.iter().copied().fold(f64::NEG_INFINITY, f64::max);
        let scale = |x| {
            if high == low {
                0.0
            } else {
                (x - low) / (high - low)
            }
        };
        Ok(numbers.into_iter().map(scale).collect())
    }

    /// A hashmap from the text of each value to how often it occurs.
    fn frequency(#[interp] interp: &mut Interp, data: &List) -> Result<Table> {
        let mut counts = Table::new();
        for tally in tally(interp, data)? {
            interrupt::check()?;
            counts.insert(tally.text, tally.count.into())?;
        }
        Ok(counts)
    }
);

/// An integer if it fits in one, and else a float.
fn narrow(number: i128) -> Value {
    i64::try_from(number).map_or((number as f64).into(), Value::from)
}

/// The sum of each number over `divisor`.
#[inline]
fn float_sum(data: &List, divisor: f64) -> Result<f64> {
    let add = |sum, item| Ok(sum + require(item, NEEDS_NUMBERS)? / divisor);
    data.items().iter().try_fold(0.0, add)
}

fn numbers(data: &List) -> Result<Vec<f64>> {
    let mut numbers = Vec::with_capacity(data.len());
    for item in data.items().iter() {
        interrupt::check()?;
        numbers.push(require(item, NEEDS_NUMBERS)?);
    }
    Ok(numbers)
}

/// The first value, if it is an integer so large that sums of such lose digits as floats.
fn large_origin(data: &List) -> Option<i64> {
    let first = data.get(0)?.as_int()?;
    (first.unsigned_abs().saturating_mul(data.len() as u64) >> f64::MANTISSA_DIGITS > 0)
        .then_some(first)
}

/// The numbers, all moved by one amount that keeps their differences exact. Timestamps in
/// nanoseconds need that.
fn offsets(data: &List) -> Result<Vec<f64>> {
    let Some(origin) = large_origin(data) else {
        return numbers(data);
    };
    let offset = |item: &Value| match item.as_int() {
        Some(number) => Ok((i128::from(number) - i128::from(origin)) as f64),
        None => Ok(require(item, NEEDS_NUMBERS)? - origin as f64),
    };
    interruptible::collect(data.items().iter().map(offset))?
}

/// Each value minus the mean.
fn deviations(data: &List) -> Result<Vec<f64>> {
    let mut numbers = offsets(data)?;
    let mean = match large_origin(data) {
        Some(_) => numbers.iter().sum::<f64>() / numbers.len() as f64,
        None => mean(data)?,
    };
    numbers.iter_mut().for_each(|number| *number -= mean);
    Ok(numbers)
}

fn some_numbers(data: &List) -> Result<Vec<f64>> {
    if data.is_empty() {
        return Err(Error::new(
            Kind::Index,
            "an empty list has no median or percentile",
        ));
    }
    numbers(data)
}

fn divide(dividend: f64, divisor: f64, if_zero: &str) -> Result<f64> {
    if divisor == 0.0 {
        return Err(Error::new(Kind::DivideByZero, if_zero));
    }
    Ok(dividend / divisor)
}

/// The sum of the products of each pair's distances from the means.
fn sum_of_products(xs: &List, ys: &List) -> Result<f64> {
    if xs.len() != ys.len() {
        let message = format!("the lists differ in size: {} and {}", xs.len(), ys.len());
        return Err(Error::new(Kind::Index, message));
    }
    let pairs = deviations(xs)?.into_iter().zip(deviations(ys)?);
    Ok(pairs.fold(0.0, |sum, (x, y)| sum + x * y))
}

struct Tally {
    text: Value,
    first: Value,
    count: usize,
}

/// The values counted by their text, in order of first appearance.
fn tally(interp: &mut Interp, data: &List) -> Result<Vec<Tally>> {
    let (mut positions, mut tallies) = (Table::new(), Vec::<Tally>::new());
    for item in data.iter() {
        interrupt::check()?;
        let text = interp.to_text(&item)?;
        match positions.get(&text)?.and_then(Value::as_int) {
            Some(position) => tallies[position as usize].count += 1,
            None => {
                positions.insert(text.clone(), tallies.len().into())?;
                tallies.push(Tally {
                    text,
                    first: item,
                    count: 1,
                });
            }
        }
    }
    Ok(tallies)
}
