//! Finds the complexity class that best explains how time grows with size.

use serde::{Deserialize, Serialize};

use super::finite;

/// Fewer distinct sizes fit almost any curve.
const MIN_SIZES: usize = 4;
/// Times that all lie within this factor are taken as constant: the machine drifts as much.
const CONSTANT_WITHIN: f64 = 1.3;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum GrowthModel {
    #[serde(rename = "1")]
    Constant,
    #[serde(rename = "log n")]
    Logarithmic,
    #[serde(rename = "n")]
    Linear,
    #[serde(rename = "n log n")]
    Linearithmic,
    #[serde(rename = "n²")]
    Quadratic,
    #[serde(rename = "n³")]
    Cubic,
}

impl GrowthModel {
    const RISING: [Self; 5] = [
        Self::Logarithmic,
        Self::Linear,
        Self::Linearithmic,
        Self::Quadratic,
        Self::Cubic,
    ];

    fn at(self, size: f64) -> f64 {
        match self {
            Self::Constant => 1.0,
            Self::Logarithmic => size.max(1.0).log2(),
            Self::Linear => size,
            Self::Linearithmic => size * size.max(1.0).log2(),
            Self::Quadratic => size.powi(2),
            Self::Cubic => size.powi(3),
        }
    }
}

impl std::fmt::Display for GrowthModel {
    fn fmt(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
        self.serialize(formatter)
    }
}

/// The curve `fixed + slope · model(size)`.
#[derive(Clone, Copy, Debug)]
pub struct GrowthFit {
    pub model: GrowthModel,
    /// The share of the variation that the curve explains; `None` for a constant.
    pub r2: Option<f64>,
    fixed: f64,
    slope: f64,
}

impl GrowthFit {
    pub fn time_at(&self, size: f64) -> f64 {
        self.fixed + self.slope * self.model.at(size)
    }
}

/// Fits `(size, time)` points by relative error, so that the largest size does not decide alone.
pub fn fit_growth(points: &[(f64, f64)]) -> Option<GrowthFit> {
    let mut sizes: Vec<f64> = points.iter().map(|point| point.0).collect();
    sizes.sort_by(f64::total_cmp);
    sizes.dedup();
    if sizes.len() < MIN_SIZES {
        return None;
    }
    let times = || points.iter().map(|point| point.1);
    let (fastest, slowest) = (
        times().fold(f64::MAX, f64::min),
        times().fold(0.0, f64::max),
    );
    // A time of zero, at the clock's floor, would get an infinite weight.
    let floor = times().filter(|&time| time > 0.0).fold(1.0, f64::min);
    let weighted = |term: &dyn Fn(f64, f64) -> f64| -> f64 {
        points
            .iter()
            .map(|&(size, time)| term(size, time) / time.max(floor).powi(2))
            .sum()
    };
    let average = |term: &dyn Fn(f64, f64) -> f64| weighted(term) / weighted(&|_, _| 1.0);
    let residual = |fit: &GrowthFit| weighted(&|size, time| (time - fit.time_at(size)).powi(2));

    let level = average(&|_, time| time);
    let constant = GrowthFit {
        model: GrowthModel::Constant,
        r2: None,
        fixed: level,
        slope: 0.0,
    };
    if slowest <= fastest * CONSTANT_WITHIN {
        return Some(constant);
    }
    let fits = GrowthModel::RISING.into_iter().filter_map(|model| {
        let centre = average(&|size, _| model.at(size));
        let covariance = weighted(&|size, time| (model.at(size) - centre) * (time - level));
        let slope = covariance / weighted(&|size, _| (model.at(size) - centre).powi(2));
        let mut fit = GrowthFit {
            model,
            r2: None,
            fixed: level - slope * centre,
            slope,
        };
        if fit.fixed < 0.0 {
            fit.fixed = 0.0;
            fit.slope = weighted(&|size, time| model.at(size) * time)
                / weighted(&|size, _| model.at(size).powi(2));
        }
        fit.r2 = finite(1.0 - residual(&fit) / residual(&constant));
        (fit.slope > 0.0 && fit.r2? > 0.5).then_some(fit)
    });
    let best = fits.min_by(|a, b| residual(a).total_cmp(&residual(b)));
    Some(best.unwrap_or(constant))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn finds_each_model_through_noise() {
        let mut random = fastrand::Rng::with_seed(2);
        for model in GrowthModel::RISING
            .into_iter()
            .chain([GrowthModel::Constant])
        {
            let points = [10.0, 100.0, 1e3, 1e4, 1e5]
                .map(|size| (size, (2.0 + model.at(size)) * (0.97 + 0.06 * random.f64())));
            assert_eq!(fit_growth(&points).unwrap().model, model);
        }
    }

    #[test]
    fn needs_four_sizes_and_survives_zero_times() {
        assert!(fit_growth(&[(1.0, 1.0), (2.0, 2.0), (3.0, 3.0), (3.0, 3.0)]).is_none());
        let flat = fit_growth(&[1.0, 2.0, 3.0, 4.0].map(|size| (size, 0.0))).unwrap();
        assert_eq!(
            (flat.model, flat.time_at(9.0)),
            (GrowthModel::Constant, 0.0)
        );
    }
}
