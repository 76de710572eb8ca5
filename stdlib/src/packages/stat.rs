//! The `stat` package. Its sums run from the left, so that results match Kiwi 1.4.3 to the last digit.

use kiwi_harness::stats;
use kiwi_lang::syntax::ast::BinaryOp;
use kiwi_lang::value::{List, Table};
use kiwi_lang::{Error, Interp, Kind, Result, Value, natives};

use crate::methods::number::require;
use crate::methods::totals;
use crate::support::sorting;

const NEEDS_NUMBERS: &str = "`stat` needs a list of numbers";

natives!(
    /// The sum. It is an integer if all the numbers are.
    fn sum(data: &List) -> Result<Value> {
        data.items()
            .iter()
            .try_for_each(|item| require(item, NEEDS_NUMBERS).map(drop))?;
        Ok(totals::sum(data))
    }

    /// The smallest value, or null.
    fn min(data: &List) -> Option<Value> {
        totals::min(data)
    }

    /// The largest value, or null.
    fn max(data: &List) -> Option<Value> {
        totals::max(data)
    }

    /// The largest value minus the smallest.
    fn range(#[interp] interp: &mut Interp, data: &List) -> Result<Value> {
        interp.binary(BinaryOp::Subtract, &max(data).into(), &min(data).into())
    }

    /// The arithmetic mean.
    fn mean(data: &List) -> Result<f64> {
        divide(
            require(&sum(data)?, NEEDS_NUMBERS)?,
            data.len() as f64,
            "an empty list has no mean",
        )
    }

    /// A sorted copy.
    fn sorted(data: &List) -> Result<Value> {
        let copy = data.to_value().copy()?;
        copy.as_list().map_or(Ok(()), sorting::sort)?;
        Ok(copy)
    }

    /// The middle value, or the mean of the middle two.
    fn median(data: &List) -> Result<Value> {
        let middle = stats::median(&mut some_numbers(data)?);
        let element = data
            .iter()
            .find(|item| data.len() % 2 == 1 && item.as_number() == Some(middle));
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
            sum_of_products(data, data)?,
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
        Ok(below + (above - below) * position.fract())
    }

    /// The sample covariance of two lists of the same size.
    fn covariance(x_data: &List, y_data: &List) -> Result<f64> {
        divide(
            sum_of_products(x_data, y_data)?,
            x_data.len() as f64 - 1.0,
            "a covariance needs two pairs",
        )
    }

    /// Pearson's correlation, from -1 to 1.
    fn correlation(x_data: &List, y_data: &List) -> Result<f64> {
        let spread = stdev(x_data, false)? * stdev(y_data, false)?;
        divide(
            covariance(x_data, y_data)?,
            spread,
            "values that never vary have no correlation",
        )
    }

    /// How many sample deviations each value lies from the mean.
    fn zscore(data: &List) -> Result<Value> {
        let (mean, spread) = (mean(data)?, stdev(data, false)?);
        divide(1.0, spread, "values that never vary have no z-scores")?;
        Ok(numbers(data)?
            .into_iter()
            .map(|x| (x - mean) / spread)
            .collect())
    }

    /// The values scaled to run from 0.0 to 1.0. Equal values all give 0.0.
    fn normalize(data: &List) -> Result<Value> {
        let [low, high] =
            [min(data), max(data)].map(|end| Value::from(end).as_number().unwrap_or_default());
        let scale = |x| {
            if high == low {
                0.0
            } else {
                (x - low) / (high - low)
            }
        };
        Ok(numbers(data)?.into_iter().map(scale).collect())
    }

    /// A hashmap from the text of each value to how often it occurs.
    fn frequency(#[interp] interp: &mut Interp, data: &List) -> Result<Table> {
        let mut counts = Table::new();
        for tally in tally(interp, data)? {
            counts.insert(tally.text, tally.count.into())?;
        }
        Ok(counts)
    }
);

fn numbers(data: &List) -> Result<Vec<f64>> {
    data.items()
        .iter()
        .map(|item| require(item, NEEDS_NUMBERS))
        .collect()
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
    let (mean_x, mean_y) = (mean(xs)?, mean(ys)?);
    if ys.len() < xs.len() {
        let message = format!("the lists differ in size: {} and {}", xs.len(), ys.len());
        return Err(Error::new(Kind::Index, message));
    }
    let (xs, ys) = (xs.items(), ys.items());
    let pairs = xs
        .iter()
        .filter_map(Value::as_number)
        .zip(ys.iter().filter_map(Value::as_number));
    Ok(pairs.fold(0.0, |sum, (x, y)| sum + (x - mean_x) * (y - mean_y)))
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
