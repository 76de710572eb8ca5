//! The shape of a set of timings: in few enough groups to save, and counted into bins to draw.

use serde::{Deserialize, Serialize};

use super::{Distribution, Interval};

/// A group holds about one part in this many of the timings, and of their range, at most.
const PARTS: f64 = 64.0;

/// Neighbouring timings: the least, the greatest, and how many there are.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Group(pub f64, pub f64, pub u64);

/// Groups in ascending order.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Shape(Vec<Group>);

impl Shape {
    /// A group for each distinct value.
    pub fn exact(values: &[f64]) -> Self {
        let distribution = Distribution::of(values);
        let steps = distribution.iter().flat_map(Distribution::steps);
        Self(
            steps
                .map(|&(value, count)| Group(value, value, count))
                .collect(),
        )
    }

    /// Groups end by rank, which keeps the detail of a hump, and by value, which keeps gaps and extremes.
    pub fn thinned(distribution: &Distribution) -> Self {
        let count = distribution.count();
        let [least, median, most] =
            [1, count / 2 + 1, count].map(|rank| distribution.at_rank(rank));
        // Distances are logarithmic, so that one far outlier does not coarsen all the rest.
        let near = (median - least).max((most - least) * 1e-6);
        let distance = |value: f64| ((value - least) / near).ln_1p();
        let mut groups: Vec<Group> = Vec::new();
        let (mut seen, mut last_cell) = (0, None);
        for &(value, ties) in distribution.steps() {
            let shares = [seen as f64 / count as f64, distance(value) / distance(most)];
            let cell = Some(shares.map(|share| (share * PARTS) as u32));
            match groups.last_mut() {
                Some(group) if cell == last_cell => *group = Group(group.0, value, group.2 + ties),
                _ => groups.push(Group(value, value, ties)),
            }
            (seen, last_cell) = (seen + ties, cell);
        }
        Self(groups)
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn count(&self) -> u64 {
        count_of(self.0.iter())
    }

    /// The range of all but the outliers: the few timings that lie far from the rest.
    pub fn bulk(&self) -> Option<Interval> {
        let count = self.count();
        let few = (count / 50).max((count / 5).min(3));
        let low = past(few, self.0.iter())?.0;
        let high = past(few, self.0.iter().rev())?.1;
        let reach = (2.0 * (high - low)).max(0.05 * high.abs());
        let is_near = |group: &&Group| group.1 >= low - reach && group.0 <= high + reach;
        Some([
            self.0.iter().find(is_near)?.0,
            self.0.iter().rfind(is_near)?.1,
        ])
    }
}

fn count_of<'g>(groups: impl Iterator<Item = &'g Group>) -> u64 {
    groups.fold(0, |count, group| count.saturating_add(group.2))
}

/// The group that holds the first timing after `skipped` others.
fn past<'g>(skipped: u64, mut groups: impl Iterator<Item = &'g Group>) -> Option<&'g Group> {
    let mut seen: u64 = 0;
    groups.find(|group| {
        seen = seen.saturating_add(group.2);
        seen > skipped
    })
}

/// The timings beyond one end of the bins.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Outliers {
    pub count: u64,
    pub farthest: f64,
}

/// Timings counted into equal bins. A group that spans several is shared out between them.
pub struct Bins {
    pub low: f64,
    pub high: f64,
    pub counts: Vec<f64>,
    pub below: Option<Outliers>,
    pub above: Option<Outliers>,
}

impl Bins {
    /// Bins over the bulk of `shape`.
    pub fn of(shape: &Shape, count: usize) -> Option<Self> {
        Some(Self::over(shape.bulk()?, shape, count))
    }

    pub fn over([low, high]: Interval, Shape(groups): &Shape, count: usize) -> Self {
        let mut counts = vec![0.0; if high > low { count } else { 1 }];
        let last = counts.len() - 1;
        let inside = groups
            .iter()
            .filter(|group| group.1 >= low && group.0 <= high);
        for &Group(least, most, size) in inside {
            let [from, to] = [least.max(low), most.min(high)]
                .map(|value| (value - low) / (high - low) * count as f64);
            let [first, end] = [from, to].map(|place| (place as usize).min(last));
            if end <= first {
                counts[first] += size as f64;
                continue;
            }
            for (index, bin) in counts.iter_mut().enumerate().take(end + 1).skip(first) {
                let overlap = to.min(index as f64 + 1.0) - from.max(index as f64);
                *bin += size as f64 * overlap / (to - from);
            }
        }
        let outliers = |count, farthest: Option<f64>| {
            farthest
                .filter(|_| count > 0)
                .map(|farthest| Outliers { count, farthest })
        };
        let below = count_of(groups.iter().filter(|group| group.1 < low));
        let above = count_of(groups.iter().filter(|group| group.0 > high));
        Self {
            low,
            high,
            counts,
            below: outliers(below, groups.first().map(|group| group.0)),
            above: outliers(above, groups.last().map(|group| group.1)),
        }
    }

    pub fn edge(&self, index: usize) -> f64 {
        self.low + (self.high - self.low) * index as f64 / self.counts.len() as f64
    }

    pub fn tallest(&self) -> f64 {
        self.counts.iter().copied().fold(0.0, f64::max)
    }

    /// The height of a bar of `count`, if the tallest has `full`. No timing rounds to nothing.
    pub fn height(&self, count: f64, full: usize) -> usize {
        ((count / self.tallest() * full as f64).ceil() as usize).min(full)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn bins(values: &[f64]) -> Bins {
        let shape = Shape::thinned(&Distribution::of(values).unwrap());
        assert!(shape.0.len() <= 129 && shape.count() == values.len() as u64);
        Bins::of(&shape, 10).unwrap()
    }

    #[test]
    fn two_humps_stay_apart() {
        let mut random = fastrand::Rng::with_seed(1);
        let values = (0..4_000).map(|index| f64::from(10 + index % 2 * 10) + random.f64() / 2.0);
        let counts = bins(&values.collect::<Vec<_>>()).counts;
        assert_eq!((counts[0], counts[9]), (2_000.0, 2_000.0));
    }

    #[test]
    fn an_outlier_is_set_apart_and_the_bulk_spread_out() {
        let mut random = fastrand::Rng::with_seed(2);
        for count in [50, 1_000, 100_000] {
            let mut values: Vec<f64> = (0..count).map(|_| 10.0 + random.f64()).collect();
            values.push(5_000.0);
            let bins = bins(&values);
            assert_eq!(
                bins.above,
                Some(Outliers {
                    count: 1,
                    farthest: 5_000.0
                })
            );
            assert!(bins.high < 11.0 && bins.tallest() < 0.3 * f64::from(count));
            assert!((bins.counts.iter().sum::<f64>() - f64::from(count)).abs() < 1e-6);
        }
    }
}
