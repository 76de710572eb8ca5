//! The functions of `math` that C has too.
#![expect(non_snake_case, reason = "scripts pass arguments by these names")]

use kiwi_lang::natives;

natives!(
    /// The nearest whole number at or below.
    #[inline_form(Scalar)]
    fn floor(_value: f64) -> f64 {
        _value.floor()
    }

    /// The nearest whole number at or above.
    #[inline_form(Scalar)]
    fn ceil(_value: f64) -> f64 {
        _value.ceil()
    }

    /// The whole part.
    #[inline_form(Scalar)]
    fn trunc(_value: f64) -> f64 {
        _value.trunc()
    }

    /// The square root.
    #[inline_form(Scalar)]
    fn sqrt(_value: f64) -> f64 {
        _value.sqrt()
    }

    /// The cube root.
    fn cbrt(_value: f64) -> f64 {
        _value.cbrt()
    }

    /// e to this power.
    #[inline_form(Scalar)]
    fn exp(_value: f64) -> f64 {
        _value.exp()
    }

    /// `exp(x) - 1`, precise near zero.
    fn expm1(_value: f64) -> f64 {
        _value.exp_m1()
    }

    /// The natural logarithm.
    #[inline_form(Scalar)]
    fn log(_value: f64) -> f64 {
        _value.ln()
    }

    /// The logarithm to base 2.
    #[inline_form(Scalar)]
    fn log2(_value: f64) -> f64 {
        _value.log2()
    }

    /// The logarithm to base 10.
    #[inline_form(Scalar)]
    fn log10(_value: f64) -> f64 {
        _value.log10()
    }

    /// `log(1 + x)`, precise near zero.
    fn log1p(_value: f64) -> f64 {
        _value.ln_1p()
    }

    /// The sine of an angle in radians.
    #[inline_form(Scalar)]
    fn sin(_value: f64) -> f64 {
        _value.sin()
    }

    /// The cosine of an angle in radians.
    #[inline_form(Scalar)]
    fn cos(_value: f64) -> f64 {
        _value.cos()
    }

    /// The tangent of an angle in radians.
    #[inline_form(Scalar)]
    fn tan(_value: f64) -> f64 {
        _value.tan()
    }

    /// The arc sine, in radians.
    fn asin(_value: f64) -> f64 {
        _value.asin()
    }

    /// The arc cosine, in radians.
    fn acos(_value: f64) -> f64 {
        _value.acos()
    }

    /// The arc tangent, in radians.
    #[inline_form(Scalar)]
    fn atan(_value: f64) -> f64 {
        _value.atan()
    }

    /// The hyperbolic sine.
    fn sinh(_value: f64) -> f64 {
        _value.sinh()
    }

    /// The hyperbolic cosine.
    fn cosh(_value: f64) -> f64 {
        _value.cosh()
    }

    /// The hyperbolic tangent.
    #[inline_form(Scalar)]
    fn tanh(_value: f64) -> f64 {
        _value.tanh()
    }

    /// The error function.
    fn erf(_value: f64) -> f64 {
        libm::erf(_value)
    }

    /// `1 - erf(x)`, precise for a large `x`.
    fn erfc(_value: f64) -> f64 {
        libm::erfc(_value)
    }

    /// The gamma function. It is NaN for zero and for negative whole numbers.
    fn tgamma(_value: f64) -> f64 {
        if _value == 0.0 {
            f64::NAN
        } else {
            libm::tgamma(_value)
        }
    }

    /// The logarithm of the size of the gamma function.
    fn lgamma(_value: f64) -> f64 {
        libm::lgamma(_value)
    }

    /// Whether the number is neither infinite nor NaN.
    fn isfinite(_value: f64) -> bool {
        _value.is_finite()
    }

    /// Whether the number is infinite.
    fn isinf(_value: f64) -> bool {
        _value.is_infinite()
    }

    /// Whether the number is NaN.
    fn isnan(_value: f64) -> bool {
        _value.is_nan()
    }

    /// Whether the number is finite, and neither zero nor subnormal.
    fn isnormal(_value: f64) -> bool {
        _value.is_normal()
    }

    /// The angle of the point (X, Y), in radians.
    fn atan2(_valueY: f64, _valueX: f64) -> f64 {
        _valueY.atan2(_valueX)
    }

    /// X to the power Y.
    fn pow(_valueX: f64, _valueY: f64) -> f64 {
        _valueX.powf(_valueY)
    }

    /// The length of the vector (X, Y).
    fn hypot(_valueX: f64, _valueY: f64) -> f64 {
        _valueX.hypot(_valueY)
    }

    /// The remainder of X / Y, with the sign of X.
    fn fmod(_valueX: f64, _valueY: f64) -> f64 {
        _valueX % _valueY
    }

    /// X minus the nearest multiple of Y.
    fn remainder(_valueX: f64, _valueY: f64) -> f64 {
        libm::remainder(_valueX, _valueY)
    }

    /// The smaller number. NaN is ignored.
    fn fmin(_valueX: f64, _valueY: f64) -> f64 {
        _valueX.min(_valueY)
    }

    /// The larger number. NaN is ignored.
    fn fmax(_valueX: f64, _valueY: f64) -> f64 {
        _valueX.max(_valueY)
    }

    /// X - Y if that is positive, and else zero.
    fn fdim(_valueX: f64, _valueY: f64) -> f64 {
        libm::fdim(_valueX, _valueY)
    }

    /// X with the sign of Y.
    fn copysign(_valueX: f64, _valueY: f64) -> f64 {
        _valueX.copysign(_valueY)
    }

    /// The float next to X in the direction of Y.
    fn nextafter(_valueX: f64, _valueY: f64) -> f64 {
        libm::nextafter(_valueX, _valueY)
    }
);
