//! The `math` package: rounding, division and primes.

pub mod floats;
pub mod random;

use kiwi_lang::syntax::ast::BinaryOp;
use kiwi_lang::{Interp, Result, Value, interrupt, limits, natives};

use crate::methods::number::require;
use crate::support::errors::bad_value;
use crate::support::interruptible;
use crate::support::positions::at_least_zero;

natives!(
    /// The number without its sign. An integer stays an integer.
    #[inline_form(Scalar)]
    fn abs(_value: &Value) -> Result<Value> {
        match _value.as_int() {
            Some(number) => Ok(number.wrapping_abs().into()),
            None => Ok(require(_value, "`abs` needs a number")?.abs().into()),
        }
    }

    /// The number rounded to `_digits` decimals, from 0 to 15. A tie goes to the even digit.
    #[inline_form(Scalar)]
    pub fn round(_value: f64, #[default(0)] _digits: i64) -> Result<f64> {
        if !(0..=15).contains(&_digits) {
            return Err(bad_value(format!(
                "`round` takes 0 to 15 digits, not {_digits}"
            )));
        }
        let scale = 10i64.pow(_digits as u32) as f64;
        Ok(if _value.abs() < 1e16 {
            (_value * scale).round_ties_even() / scale
        } else {
            _value
        })
    }

    /// The gap between 1.0 and the next float.
    fn epsilon() -> f64 {
        f64::EPSILON
    }

    /// A tolerance of about 10 to the power `-n`. An `n` that is not from 1 to 15 counts as 9.
    fn eps(n: Option<&Value>) -> f64 {
        let times = n
            .and_then(Value::as_int)
            .filter(|n| (1..=15).contains(n))
            .unwrap_or(9);
        (0..times).fold(1.0, |tolerance, _| tolerance * 0.1)
    }

    /// The integer quotient that leaves a remainder of zero or more.
    fn ediv(#[interp] interp: &mut Interp, _dividend: &Value, _divisor: &Value) -> Result<Value> {
        require(_dividend, "`ediv` needs numbers")?;
        let sign = if require(_divisor, "`ediv` needs numbers")? < 0.0 {
            -1
        } else {
            1
        };
        let quotient = interp.binary(BinaryOp::FloorDivide, _dividend, &abs(_divisor)?)?;
        interp.binary(BinaryOp::Multiply, &quotient, &sign.into())
    }

    /// The remainder after `ediv`. It is an integer if both arguments are.
    fn emod(#[interp] interp: &mut Interp, _dividend: &Value, _divisor: &Value) -> Result<Value> {
        let quotient = ediv(interp, _dividend, _divisor)?;
        left_over(interp, _dividend, _divisor, &quotient)
    }

    /// The list of `ediv` and `emod`.
    fn divmod(
        #[interp] interp: &mut Interp,
        _dividend: &Value,
        _divisor: &Value,
    ) -> Result<Vec<Value>> {
        let quotient = ediv(interp, _dividend, _divisor)?;
        let remainder = left_over(interp, _dividend, _divisor, &quotient)?;
        Ok(vec![quotient, remainder])
    }

    /// The list of primes up to and including `_limit`.
    fn listprimes(_limit: i64) -> Result<Value> {
        interruptible::collect(primes_to(at_least_zero(_limit))?)
    }

    /// The integer that is prime number `_n`, where the first is 2.
    fn nthprime(_n: i64) -> Result<Option<usize>> {
        if _n < 1 {
            return Err(bad_value(format!(
                "primes are counted from 1, so there is no number {_n}"
            )));
        }
        // Rosser's bound, which holds from the sixth prime on.
        let n = _n.max(6) as f64;
        let bound = n * (n.ln() + n.ln().ln());
        let primes = primes_to(bound as usize)?;
        let found = primes
            .take_while(|_| !interrupt::is_requested())
            .nth(at_least_zero(_n - 1));
        interrupt::check().map(|()| found)
    }
);

/// The sieve of Eratosthenes, in which entry `i` stands for `2i + 1`.
fn primes_to(limit: usize) -> Result<impl Iterator<Item = usize>> {
    let mut is_composite = vec![false; limits::check_bytes(limit.div_ceil(2))?];
    for odd in (3..=limit.isqrt()).step_by(2) {
        if !is_composite[odd / 2] {
            for stretch in is_composite[odd * odd / 2..].chunks_mut(odd << 16) {
                interrupt::check()?;
                stretch
                    .iter_mut()
                    .step_by(odd)
                    .for_each(|entry| *entry = true);
            }
        }
    }
    let odd_primes = is_composite
        .into_iter()
        .enumerate()
        .skip(1)
        .filter(|entry| !entry.1);
    Ok((limit >= 2)
        .then_some(2)
        .into_iter()
        .chain(odd_primes.map(|(index, _)| 2 * index + 1)))
}

#[inline]
fn left_over(
    interp: &mut Interp,
    dividend: &Value,
    divisor: &Value,
    quotient: &Value,
) -> Result<Value> {
    let whole = interp.binary(BinaryOp::Multiply, divisor, quotient)?;
    interp.binary(BinaryOp::Subtract, dividend, &whole)
}
