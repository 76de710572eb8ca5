//! Samples as values with counts, so that lists and histograms share their statistics and tests.

use serde::{Deserialize, Serialize};
use statrs::distribution::{ContinuousCDF, Normal, StudentsT};
use statrs::function::beta::beta_reg;

use super::{finite, sum};

/// Up to this size, and without ties, Mann-Whitney's p is exact (SciPy's rule).
const EXACT_MANN_WHITNEY: f64 = 8.0;
/// Up to this many lattice points, the Kolmogorov-Smirnov p is exact.
const EXACT_KS_POINTS: f64 = 4e6;

/// A sample that is not empty, as ascending distinct values with their counts.
#[derive(Clone, Debug)]
pub struct Distribution {
    steps: Vec<(f64, u64)>,
    count: u64,
}

impl Distribution {
    pub fn of(values: &[f64]) -> Option<Self> {
        let mut sorted = values.to_vec();
        sorted.sort_unstable_by(f64::total_cmp);
        let ties = sorted.chunk_by(|a, b| a == b);
        Self::from_counts(ties.map(|tie| (tie[0], tie.len() as u64)).collect())
    }

    /// `steps` must ascend.
    pub fn from_counts(steps: Vec<(f64, u64)>) -> Option<Self> {
        let count = steps.iter().map(|step| step.1).sum();
        (count > 0).then_some(Self { steps, count })
    }

    pub fn count(&self) -> u64 {
        self.count
    }

    pub fn steps(&self) -> &[(f64, u64)] {
        &self.steps
    }

    fn average(&self, of: impl Fn(f64) -> f64) -> f64 {
        let share = |count| count as f64 / self.count as f64;
        sum(self
            .steps
            .iter()
            .map(|&(value, count)| of(value) * share(count)))
    }

    pub fn mean(&self) -> f64 {
        self.average(|value| value)
    }

    /// The central moment of the given order; the second is the population variance.
    pub fn moment(&self, order: i32) -> f64 {
        let mean = self.mean();
        self.average(|value| (value - mean).powi(order))
    }

    pub fn skewness(&self) -> Option<f64> {
        finite(self.moment(3) / self.moment(2).powf(1.5))
    }

    /// Excess kurtosis: 0 for a normal distribution.
    pub fn kurtosis(&self) -> Option<f64> {
        finite(self.moment(4) / self.moment(2).powi(2) - 3.0)
    }

    /// The value with the given rank, from 1.
    pub fn at_rank(&self, rank: u64) -> f64 {
        let mut seen = 0;
        let reached = self.steps.iter().find(|(_, count)| {
            seen += count;
            seen >= rank
        });
        reached.unwrap_or(&self.steps[self.steps.len() - 1]).0
    }

    /// The quantile at `fraction`, interpolated linearly.
    pub fn quantile(&self, fraction: f64) -> f64 {
        let position = fraction * (self.count - 1) as f64;
        let mut neighbours = [1, 2].map(|offset| self.at_rank(position as u64 + offset));
        super::quantile(&mut neighbours, position.fract())
    }

    /// The Harrell-Davis quantile: a smooth, beta-weighted mean of all the values.
    pub fn harrell_davis(&self, fraction: f64) -> f64 {
        let size = self.count as f64;
        let (a, b) = ((size + 1.0) * fraction, (size + 1.0) * (1.0 - fraction));
        if a <= 0.0 || b <= 0.0 {
            return self.quantile(fraction);
        }
        // For large samples the beta distribution is normal, and far quicker to evaluate so.
        let spread = (fraction * (1.0 - fraction) / (size + 2.0)).sqrt();
        let weight_below = |share: f64| match a.min(b) > 5_000.0 {
            true => Normal::standard().cdf((share - fraction) / spread),
            false => beta_reg(a, b, share),
        };
        let (mut seen, mut previous) = (0, 0.0);
        sum(self.steps.iter().map(|&(value, count)| {
            seen += count;
            let below = weight_below(seen as f64 / size);
            value * (below - std::mem::replace(&mut previous, below))
        }))
    }
}

/// Two-sided tests and effect sizes. Effects are positive when the second sample is larger.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct TwoSample {
    pub welch_p: Option<f64>,
    pub mann_whitney_p: f64,
    pub ks_p: f64,
    pub cohens_d: Option<f64>,
    pub cliffs_delta: f64,
}

impl TwoSample {
    pub fn of(first: &Distribution, second: &Distribution) -> Self {
        let (m, n) = (first.count as f64, second.count as f64);
        let ranks = Ranks::of(first, second);
        let difference = second.mean() - first.mean();
        let pooled = (first.moment(2) * m + second.moment(2) * n) / (m + n - 2.0);
        Self {
            welch_p: welch_p(first, second),
            mann_whitney_p: mann_whitney_p(&ranks, m, n),
            ks_p: ks_p(ranks.largest_gap, m, n),
            cohens_d: finite(difference / pooled.sqrt()),
            cliffs_delta: 2.0 * ranks.second_wins / (m * n) - 1.0,
        }
    }
}

/// What one walk through both samples in order finds.
#[derive(Default)]
struct Ranks {
    /// Pairs in which the second sample's value is larger; a tie counts half.
    second_wins: f64,
    /// The sum of `t³ - t` over groups of `t` equal values.
    ties: f64,
    /// The largest distance between the two cumulative distributions.
    largest_gap: f64,
}

impl Ranks {
    fn of(first: &Distribution, second: &Distribution) -> Self {
        let mut ranks = Self::default();
        let mut sides = [first, second].map(|side| side.steps.iter().peekable());
        let mut seen = [0.0, 0.0];
        while let Some(value) = sides
            .iter_mut()
            .filter_map(|side| Some(side.peek()?.0))
            .reduce(f64::min)
        {
            let here = sides.each_mut().map(|side| {
                let step = side.next_if(|step| step.0 == value);
                step.map_or(0.0, |step| step.1 as f64)
            });
            ranks.second_wins += here[1] * (seen[0] + here[0] / 2.0);
            ranks.ties += (here[0] + here[1]).powi(3) - (here[0] + here[1]);
            seen = [seen[0] + here[0], seen[1] + here[1]];
            let gap = seen[0] / first.count as f64 - seen[1] / second.count as f64;
            ranks.largest_gap = ranks.largest_gap.max(gap.abs());
        }
        ranks
    }
}

fn welch_p(first: &Distribution, second: &Distribution) -> Option<f64> {
    let freedom = [first, second].map(|side| side.count as f64 - 1.0);
    let (a, b) = (first.moment(2) / freedom[0], second.moment(2) / freedom[1]);
    let t = finite((second.mean() - first.mean()).abs() / (a + b).sqrt())?;
    let degrees = finite((a + b).powi(2) / (a * a / freedom[0] + b * b / freedom[1]))?;
    if degrees > 1e5 {
        return Some(2.0 * Normal::standard().sf(t));
    }
    Some(2.0 * StudentsT::new(0.0, 1.0, degrees).ok()?.sf(t))
}

fn mann_whitney_p(ranks: &Ranks, m: f64, n: f64) -> f64 {
    let fewer_wins = ranks.second_wins.min(m * n - ranks.second_wins);
    if ranks.ties == 0.0 && m.min(n) <= EXACT_MANN_WHITNEY {
        let tail = exact_rank_tail(fewer_wins as usize, m.min(n) as usize, m.max(n) as usize);
        return (2.0 * tail).min(1.0);
    }
    let total = m + n;
    let variance = m * n / 12.0 * (total + 1.0 - ranks.ties / (total * (total - 1.0)));
    let z = finite((m * n / 2.0 - fewer_wins - 0.5) / variance.sqrt());
    z.map_or(1.0, |z| (2.0 * Normal::standard().sf(z)).min(1.0))
}

/// The chance of at most `wins`, from the coefficients of the Gaussian binomial.
fn exact_rank_tail(wins: usize, small: usize, large: usize) -> f64 {
    let mut chances = vec![0.0; wins + 1];
    chances[0] = 1.0;
    for step in 1..=small {
        for index in (large + step..=wins).rev() {
            chances[index] -= chances[index - large - step];
        }
        for index in step..=wins {
            chances[index] += chances[index - step];
        }
        let scale = step as f64 / (large + step) as f64;
        chances.iter_mut().for_each(|chance| *chance *= scale);
    }
    sum(chances)
}

fn ks_p(gap: f64, m: f64, n: f64) -> f64 {
    if m * n <= EXACT_KS_POINTS {
        return exact_ks_p((gap * m * n).round() as usize, m as usize, n as usize);
    }
    // Kolmogorov's limit, with a first-order correction for the sample size.
    let root = (m * n / (m + n)).sqrt();
    let x = gap * root + 1.0 / (6.0 * root);
    if x < 0.2 {
        return 1.0;
    }
    let terms =
        (1..100).map(|k| (-1.0_f64).powi(k - 1) * (-2.0 * (f64::from(k) * x).powi(2)).exp());
    (2.0 * sum(terms)).clamp(0.0, 1.0)
}

/// The share of lattice paths from (0, 0) to (m, n) that stray `limit / (m·n)` from the diagonal.
fn exact_ks_p(limit: usize, m: usize, n: usize) -> f64 {
    let mut strayed = vec![0.0; n + 1];
    for i in 0..=m {
        for j in 0..=n {
            strayed[j] = if (i * n).abs_diff(j * m) >= limit {
                1.0
            } else if i == 0 || j == 0 {
                0.0
            } else {
                (strayed[j] * i as f64 + strayed[j - 1] * j as f64) / (i + j) as f64
            };
        }
    }
    strayed[n]
}
