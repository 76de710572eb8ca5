//! Each statistic against values from SciPy 1.17.1 and NumPy 2.4.6, on the same samples.

use super::*;
use crate::measure::Timings;

const A: u64 = 1_234_567;
const B: u64 = 7_654_321;

/// Lehmer's generator, which is as easy to repeat in Python.
fn noise(count: usize, mut state: u64, shape: fn(f64) -> f64) -> Vec<f64> {
    let next = |_| {
        state = state * 48_271 % 2_147_483_647;
        shape(state as f64 / 2_147_483_647.0)
    };
    (0..count).map(next).collect()
}

/// Checks, in the order of `expected`, the figures named here by their SciPy or NumPy function.
fn check(first: Vec<f64>, second: Vec<f64>, expected: [f64; 16]) {
    let [a, b] = [&first, &second].map(|sample| Distribution::of(sample).unwrap());
    let result = Timings::from_list("", &first).unwrap().into_result();
    let (tests, trimmed) = (TwoSample::of(&a, &b), trimmed_mean(&first));
    let found = [
        ("mean", result.mean),
        ("median", result.median),
        ("std", result.stddev),
        ("percentile 75", result.p75),
        ("percentile 99", result.p99),
        ("skew", result.skewness),
        ("kurtosis", result.kurtosis),
        ("t.ppf", Some(student_t(Z_95, first.len() as f64 - 1.0))),
        ("trim_mean", Some(trimmed.value)),
        ("winsorize, for Yuen's error", Some(trimmed.error)),
        ("hdquantiles 0.9", Some(a.harrell_davis(0.9))),
        ("ttest_ind, Welch", tests.welch_p),
        ("mannwhitneyu", Some(tests.mann_whitney_p)),
        ("ks_2samp", Some(tests.ks_p)),
        ("ttest_ind, as Cohen's d", tests.cohens_d),
        ("mannwhitneyu, as Cliff's delta", Some(tests.cliffs_delta)),
    ];
    for ((name, found), expected) in found.into_iter().zip(expected) {
        // On large samples both sides approximate the Kolmogorov-Smirnov distribution.
        let tolerance = if name == "ks_2samp" && first.len() > 2_000 {
            5e-3
        } else {
            1e-6
        };
        let found = found.unwrap();
        assert!(
            (found / expected - 1.0).abs() < tolerance,
            "{name}: {found}, not {expected}"
        );
    }
}

#[test]
fn small_samples() {
    let expected = [
        1.4229334,
        1.2556417,
        0.31863715,
        1.750518,
        1.8551455,
        0.35405767,
        -1.7110028,
        2.7764451,
        1.3910911,
        0.24946097,
        1.8276562,
        0.065706733,
        0.073232323,
        0.16666667,
        1.2683439,
        0.65714286,
    ];
    check(noise(5, A, |u| u + 1.0), noise(7, B, |u| u + 1.3), expected);
}

#[test]
fn tied_samples() {
    let expected = [
        1.8,
        2.0,
        1.3266499,
        3.0,
        4.0,
        0.2415517,
        -1.0542355,
        2.0226909,
        1.75,
        0.22960268,
        3.8580587,
        0.031751422,
        0.037336925,
        0.14992399,
        0.55130799,
        0.28833333,
    ];
    check(
        noise(40, A, |u| (u * 5.0).floor()),
        noise(30, B, |u| (u * 6.0).floor()),
        expected,
    );
}

#[test]
fn skewed_samples() {
    let expected = [
        3.9952595,
        2.0074202,
        6.9850079,
        3.4522639,
        31.603228,
        5.2820673,
        33.818902,
        1.9719565,
        2.169894,
        0.12110223,
        7.1204068,
        0.38356795,
        0.25312942,
        0.063888136,
        0.098479645,
        0.0714,
    ];
    check(
        noise(200, A, |u| 1.0 / (u + 0.01)),
        noise(150, B, |u| 1.2 / (u + 0.01)),
        expected,
    );
}

#[test]
fn large_samples() {
    let expected = [
        1.499996,
        1.4992958,
        0.28784823,
        1.7478098,
        1.9896992,
        0.0060716439,
        -1.1893066,
        1.9600826,
        1.4993642,
        0.0027276795,
        1.899915,
        0.051485841,
        0.05333463,
        0.12079576,
        0.01774075,
        0.0101837,
    ];
    check(
        noise(20_000, A, |u| u + 1.0),
        noise(30_000, B, |u| u * 1.01 + 1.0),
        expected,
    );
}
