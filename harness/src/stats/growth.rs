//! Finds the complexity class that explains how a cost grows at the largest sizes.

use serde::{Deserialize, Serialize};

use super::{finite, sum};

/// Fewer distinct sizes fit almost any curve.
const MIN_SIZES: usize = 4;
/// A fit this close, as a relative error, is no accident.
const EXACT: f64 = 2e-4;
/// A leading term must make up this share of the largest cost.
const LEAST_SHARE: f64 = 0.01;

/// How far costs stray without a reason.
struct Noise {
    /// Costs that all lie within this factor are constant.
    flat: f64,
    /// Up to this error, a simple curve needs no second term.
    usual: f64,
    /// Beyond this error, a curve does not fit.
    most: f64,
}

/// Counts vary only with the data of each size. Times also vary with the machine and its caches.
const COUNTS: Noise = Noise {
    flat: 1.05,
    usual: 0.04,
    most: 0.1,
};
const TIMES: Noise = Noise {
    flat: 1.5,
    usual: 0.1,
    most: 0.15,
};

#[derive(Clone, Copy, Debug, PartialEq)]
enum Term {
    Logarithm,
    Power(f64),
    Linearithmic,
    /// With the natural logarithm of its base.
    Exponential(f64),
}

const CONSTANT: Term = Term::Power(0.0);
const USUAL_TERMS: [Term; 7] = [
    Term::Logarithm,
    Term::Power(0.5),
    Term::Power(1.0),
    Term::Linearithmic,
    Term::Power(2.0),
    Term::Power(3.0),
    Term::Power(4.0),
];

impl Term {
    fn at(self, size: f64) -> f64 {
        match self {
            Self::Logarithm => size.max(1.0).log2(),
            Self::Power(exponent) => size.powf(exponent),
            Self::Linearithmic => size * size.max(1.0).log2(),
            Self::Exponential(rate) => (rate * size).exp(),
        }
    }
}

/// A term of a fitted curve as it is saved: `factor × n^power × log2(n)^log_power × e^(rate × n)`.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct CurveTerm {
    pub factor: f64,
    pub power: f64,
    pub log_power: i32,
    pub rate: f64,
}

impl CurveTerm {
    pub fn at(&self, size: f64) -> f64 {
        let logarithm = Term::Logarithm.at(size).powi(self.log_power);
        self.factor * size.powf(self.power) * logarithm * (self.rate * size).exp()
    }
}

/// A sum of terms, each with its factor. The last one leads.
#[derive(Clone, Debug)]
pub struct GrowthFit {
    terms: Vec<(Term, f64)>,
    /// The root mean square of the relative errors.
    error: f64,
    /// The share of the variation that the curve explains; `None` for a constant.
    pub r2: Option<f64>,
}

impl GrowthFit {
    pub fn curve(&self) -> Vec<CurveTerm> {
        let saved = |&(term, factor): &(Term, f64)| {
            let (power, log_power, rate) = match term {
                Term::Logarithm => (0.0, 1, 0.0),
                Term::Power(power) => (power, 0, 0.0),
                Term::Linearithmic => (1.0, 1, 0.0),
                Term::Exponential(rate) => (0.0, 0, rate),
            };
            CurveTerm {
                factor,
                power,
                log_power,
                rate,
            }
        };
        self.terms.iter().map(saved).collect()
    }

    fn cost_at(&self, size: f64) -> f64 {
        sum(self
            .terms
            .iter()
            .map(|(term, factor)| factor * term.at(size)))
    }

    /// What stands inside `O(…)`.
    pub fn model(&self) -> String {
        let rounded = |number: f64| (number * 100.0).round() / 100.0;
        match self.terms[self.terms.len() - 1].0 {
            Term::Logarithm => "log n".into(),
            Term::Linearithmic => "n log n".into(),
            Term::Exponential(rate) if rate < 0.01 => format!("2^(n/{:.0})", 2_f64.ln() / rate),
            Term::Exponential(rate) => format!("{}^n", rounded(rate.exp())),
            Term::Power(exponent) => match rounded(exponent) {
                0.0 => "1".into(),
                0.5 => "√n".into(),
                1.0 => "n".into(),
                2.0 => "n²".into(),
                3.0 => "n³".into(),
                other => format!("n^{other}"),
            },
        }
    }

    /// Least squares by relative error, so that the largest size does not decide alone.
    fn of(terms: &[Term], points: &[(f64, f64)]) -> Option<Self> {
        let column = |term: &Term| {
            points
                .iter()
                .map(|&(size, cost)| term.at(size) / cost)
                .collect()
        };
        let factors = solve(terms.iter().map(column).collect());
        let mut fit = Self {
            terms: terms.iter().copied().zip(factors).collect(),
            error: 0.0,
            r2: None,
        };
        let squares = points
            .iter()
            .map(|&(size, cost)| (fit.cost_at(size) / cost - 1.0).powi(2));
        fit.error = finite((sum(squares) / points.len() as f64).sqrt())?;
        let (&(size, cost), &(leading, factor)) = points.last().zip(fit.terms.last())?;
        (factor * leading.at(size) >= LEAST_SHARE * cost).then_some(fit)
    }

    /// The best curve of a `family` whose parameter lies between `low` and `high`.
    fn in_family(
        family: impl Fn(f64) -> Term,
        [mut low, mut high]: [f64; 2],
        points: &[(f64, f64)],
    ) -> Option<Self> {
        const STEPS: u32 = 40;
        let fit = |parameter| Self::of(&[CONSTANT, family(parameter)], points);
        let error = |parameter| fit(parameter).map_or(f64::MAX, |fit| fit.error);
        for _ in 0..5 {
            let stride = (high / low).powf(1.0 / f64::from(STEPS));
            let tried = (0..=STEPS).map(|step| low * stride.powf(step.into()));
            let best = tried.min_by(|&a, &b| error(a).total_cmp(&error(b)))?;
            (low, high) = (low.max(best / stride), high.min(best * stride));
        }
        fit(low)
    }
}

/// The factors that bring the sum of `columns` closest to all ones, by Gram-Schmidt.
fn solve(mut columns: Vec<Vec<f64>>) -> Vec<f64> {
    let Some(last) = columns.pop() else {
        return Vec::new();
    };
    let dot = |a: &[f64], b: &[f64]| sum(a.iter().zip(b).map(|(a, b)| a * b));
    let length = dot(&last, &last);
    let shares: Vec<f64> = columns
        .iter()
        .map(|column| dot(column, &last) / length)
        .collect();
    for (column, share) in columns.iter_mut().zip(&shares) {
        column
            .iter_mut()
            .zip(&last)
            .for_each(|(entry, along)| *entry -= share * along);
    }
    let mut factors = solve(columns);
    factors.push(sum(last.iter().copied()) / length - dot(&factors, &shares));
    factors
}

fn closest(fits: impl IntoIterator<Item = Option<GrowthFit>>) -> Option<GrowthFit> {
    fits.into_iter()
        .flatten()
        .min_by(|a, b| a.error.total_cmp(&b.error))
}

/// Curves with a third number to choose: a second term, an exponent or a base.
fn elaborate(points: &[(f64, f64)]) -> Option<GrowthFit> {
    let mut fits = Vec::new();
    for (leading, degree) in [
        (Term::Linearithmic, 2),
        (Term::Power(2.0), 2),
        (Term::Power(3.0), 3),
        (Term::Power(4.0), 4),
    ] {
        let with =
            |lower: u8| GrowthFit::of(&[CONSTANT, Term::Power(lower.into()), leading], points);
        fits.extend((1..degree).map(with));
    }
    // An exponent near a whole number is that number with lower terms.
    let is_its_own = |fit: &GrowthFit| matches!(fit.terms[1].0, Term::Power(it) if it > 4.5 || (it - it.round()).abs() > 0.15);
    fits.push(GrowthFit::in_family(Term::Power, [0.1, 12.0], points).filter(is_its_own));
    // Over a range in which it does not even triple, an exponential looks like anything else.
    let (smallest, largest) = (points.first()?.0, points.last()?.0);
    let rates = [1.0 / (largest - smallest), 300.0 / largest];
    fits.push(GrowthFit::in_family(Term::Exponential, rates, points));
    closest(fits)
}

/// Fits `(size, cost)` points, which are exact counts or else times. `None` if no model fits.
pub fn fit_growth(points: &[(f64, f64)], are_counts: bool) -> Option<GrowthFit> {
    let noise = if are_counts { COUNTS } else { TIMES };
    // A count of zero would get an infinite weight.
    let least = if are_counts { 1.0 } else { f64::MIN_POSITIVE };
    let mut points: Vec<_> = points
        .iter()
        .map(|&(size, cost)| (size, cost.max(least)))
        .collect();
    points.sort_by(|a, b| a.0.total_cmp(&b.0));
    points.dedup_by(|a, b| a.0 == b.0);
    // The leading term shows at the largest sizes.
    let points = &points[points.len().checked_sub(MIN_SIZES)?.min(points.len() / 2)..];

    let constant = GrowthFit::of(&[CONSTANT], points);
    let costs = || points.iter().map(|point| point.1);
    if costs().fold(0.0, f64::max) <= costs().fold(f64::MAX, f64::min) * noise.flat {
        return constant;
    }
    let simple = closest(USUAL_TERMS.map(|term| GrowthFit::of(&[CONSTANT, term], points)));
    let simple_error = simple.as_ref().map_or(f64::MAX, |fit| fit.error);
    let is_worth_it = |fit: &GrowthFit| {
        let is_needed = simple_error > noise.usual || (are_counts && fit.error < EXACT);
        is_needed && simple_error > EXACT && fit.error < simple_error / 2.0
    };
    let mut best = elaborate(points).filter(is_worth_it).or(simple)?;
    best.r2 = constant.and_then(|constant| finite(1.0 - (best.error / constant.error).powi(2)));
    (best.error <= noise.most && best.r2.is_none_or(|r2| r2 > 0.9)).then_some(best)
}

#[cfg(test)]
mod tests {
    use super::*;

    const DECADES: [f64; 4] = [10.0, 100.0, 1e3, 1e4];
    const DOUBLINGS: [f64; 4] = [100.0, 200.0, 400.0, 800.0];

    fn model(sizes: &[f64], mut cost: impl FnMut(f64) -> f64) -> Option<String> {
        let points: Vec<_> = sizes
            .iter()
            .map(|&size| (size, cost(size).round()))
            .collect();
        fit_growth(&points, true).map(|fit| fit.model())
    }

    #[test]
    fn the_leading_term_names_the_model() {
        type Cost = fn(f64) -> f64;
        let costs: [(&str, Cost); 12] = [
            ("1", |_| 3.0),
            ("log n", |n| 20.0 + 12.0 * n.log2().ceil()),
            ("√n", |n| 9.0 + 7.0 * n.sqrt().floor()),
            ("n", |n| 500.0 + 4.0 * n),
            ("n log n", |n| 5.0 + n * n.log2().ceil()),
            ("n log n", |n| 30.0 * n + n * n.log2()),
            ("n^1.5", |n| 5.0 * n.powf(1.5)),
            ("n²", |n| 3.0 * n * (n - 1.0) + 8.0 * n),
            ("n²", |n| 100.0 * n + n * n / 50.0),
            ("n³", |n| 3.0 * n.powi(3) + 9.0 * n * n + 9.0 * n),
            ("n^4", |n| n.powi(4) + 3.0 * n.powi(3) + n * n),
            ("n^5", |n| n.powi(5)),
        ];
        for (expected, cost) in costs {
            for sizes in [DECADES, DOUBLINGS] {
                assert_eq!(model(&sizes, cost).as_deref(), Some(expected), "{sizes:?}");
            }
        }
    }

    #[test]
    fn exponentials_get_their_base() {
        let fib = |n: f64| 14.0 * 1.618_034_f64.powf(n) - 6.0;
        assert_eq!(
            model(&[5.0, 10.0, 15.0, 20.0, 25.0], fib).unwrap(),
            "1.62^n"
        );
        assert_eq!(model(&[20.0, 21.0, 22.0, 23.0], fib).unwrap(), "1.62^n");
        assert_eq!(
            model(&[2.0, 4.0, 8.0, 16.0], |n| 9.0 * n.exp2()).unwrap(),
            "2^n"
        );
    }

    #[test]
    fn noise_is_not_fitted() {
        let mut random = fastrand::Rng::with_seed(2);
        for _ in 0..100 {
            let mut noisy = |cost: f64| cost * (0.98 + 0.04 * random.f64());
            assert_eq!(model(&DECADES, |n| noisy(40.0 * n)).unwrap(), "n");
            let times = DECADES.map(|size| (size, 1.0 + 0.4 * random.f64()));
            assert_eq!(fit_growth(&times, false).unwrap().model(), "1");
        }
    }

    #[test]
    fn what_fits_no_curve_gets_no_model() {
        assert_eq!(model(&DECADES, |n| 1e6 / n), None);
        assert_eq!(model(&DECADES, |n| if n == 1e3 { 9e3 } else { n }), None);
        assert_eq!(model(&[1.0, 2.0, 3.0, 3.0], |n| n), None);
        assert_eq!(model(&[-1.0, 0.0, 1.0, 2.0], |_| 0.0).unwrap(), "1");
    }
}
