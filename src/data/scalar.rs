//! OpenCL C's scalar types, and numbers of any of them.

use std::fmt;

use half::f16;
use rayon::slice::ParallelSliceMut;
use serde::{Deserialize, Serialize};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Scalar {
    Char,
    UChar,
    Short,
    UShort,
    Int,
    UInt,
    Long,
    ULong,
    Half,
    Float,
    Double,
}

/// Runs `$body` with `$t` naming the Rust type of a [`Scalar`].
macro_rules! with_type {
    ($scalar:expr, $t:ident => $body:expr) => {
        with_type!(@arms $scalar, $t, $body, Char i8, UChar u8, Short i16, UShort u16, Int i32,
            UInt u32, Long i64, ULong u64, Half half::f16, Float f32, Double f64)
    };
    (@arms $scalar:expr, $t:ident, $body:expr, $($variant:ident $rust:ty),*) => {
        match $scalar { $(Scalar::$variant => { type $t = $rust; $body })* }
    };
}
pub(super) use with_type;

/// A Rust type that stands for a [`Scalar`], converting as C does.
pub(super) trait Native: bytemuck::Pod {
    fn float(self) -> f64;
    fn int(self) -> i128;
    fn of_float(value: f64) -> Self;
    fn of_int(value: i64) -> Self;
}

macro_rules! native {
    ($($t:ty),*) => {$(
        impl Native for $t {
            #[inline] fn float(self) -> f64 { self as f64 }
            #[inline] fn int(self) -> i128 { self as i128 }
            #[inline] fn of_float(value: f64) -> Self { value as $t }
            #[inline] fn of_int(value: i64) -> Self { value as $t }
        }
    )*};
}
native!(i8, u8, i16, u16, i32, u32, i64, u64, f32, f64);

impl Native for f16 {
    fn float(self) -> f64 {
        self.to_f64()
    }
    fn int(self) -> i128 {
        self.to_f64() as i128
    }
    fn of_float(value: f64) -> Self {
        Self::from_f64(value)
    }
    fn of_int(value: i64) -> Self {
        Self::from_f64(value as f64)
    }
}

impl Scalar {
    pub const ALL: [Self; 11] = {
        use Scalar::*;
        [Char, UChar, Short, UShort, Int, UInt, Long, ULong, Half, Float, Double]
    };

    pub fn name(self) -> &'static str {
        ["char", "uchar", "short", "ushort", "int", "uint", "long", "ulong", "half", "float", "double"]
            [self as usize]
    }

    pub fn named(name: &str) -> Option<Self> {
        Self::ALL.into_iter().find(|scalar| scalar.name() == name)
    }

    pub fn size(self) -> usize {
        with_type!(self, T => size_of::<T>())
    }

    pub fn is_float(self) -> bool {
        matches!(self, Self::Half | Self::Float | Self::Double)
    }

    /// The largest relative error of one rounding.
    pub fn roundoff(self) -> f64 {
        match self {
            Self::Half => 2f64.powi(-11),
            Self::Float => 2f64.powi(-24),
            _ => 2f64.powi(-53),
        }
    }

    pub fn is_signed(self) -> bool {
        !matches!(self, Self::UChar | Self::UShort | Self::UInt | Self::ULong)
    }

    /// The least and greatest value of an integer type.
    pub fn int_range(self) -> (i128, i128) {
        let bits = self.size() * 8;
        if self.is_signed() { (-(1 << (bits - 1)), (1 << (bits - 1)) - 1) } else { (0, (1 << bits) - 1) }
    }

    pub fn read(self, bytes: &[u8]) -> Number {
        with_type!(self, T => {
            let value: T = bytemuck::pod_read_unaligned(&bytes[..size_of::<T>()]);
            if self.is_float() { Number::Float(value.float()) } else { Number::Int(value.int()) }
        })
    }

    /// Stores `number` as a C cast would: floats truncate and integers wrap.
    pub fn write(self, number: Number, bytes: &mut [u8]) {
        with_type!(self, T => {
            let value = if self.is_float() { T::of_float(number.float()) } else { T::of_int(number.int() as i64) };
            bytes[..size_of::<T>()].copy_from_slice(bytemuck::bytes_of(&value));
        })
    }

    pub fn cast(self, number: Number) -> Number {
        let mut bytes = [0; 8];
        self.write(number, &mut bytes);
        self.read(&bytes)
    }

    /// Whether `number` survives being stored. Floats may round, but not overflow.
    pub fn holds(self, number: Number) -> bool {
        if self.is_float() {
            return self.cast(number).float().is_finite() || !number.float().is_finite();
        }
        let (least, greatest) = self.int_range();
        number.exact_int().is_some_and(|value| (least..=greatest).contains(&value))
    }

    /// What to do about a number that it does not hold.
    pub fn advice_to_fit(self) -> String {
        let values = match self.int_range() {
            _ if self.is_float() => "smaller values".to_owned(),
            (least, greatest) => format!("whole numbers from {least} to {greatest}"),
        };
        format!("use {values}, or change the parameter's type")
    }

    /// How many representable floats lie from `a` to `b`.
    pub fn ulps(self, a: f64, b: f64) -> u64 {
        let sign = 1u64 << (self.size() * 8 - 1);
        let ordinal = |value: f64| {
            let bits = self.bits(Number::Float(value));
            if bits & sign == 0 { i128::from(bits) } else { -i128::from(bits & !sign) }
        };
        ordinal(a).abs_diff(ordinal(b)) as u64
    }

    /// Sorts values of this type that start on a page boundary.
    pub fn sort(self, bytes: &mut [u8]) {
        with_type!(self, T => {
            let values: &mut [T] = bytemuck::cast_slice_mut(bytes);
            values.par_sort_unstable_by(|a, b| a.partial_cmp(b).unwrap_or_else(|| a.float().is_nan().cmp(&b.float().is_nan())));
        })
    }

    pub fn bits(self, number: Number) -> u64 {
        let mut bytes = [0; 8];
        self.write(number, &mut bytes);
        u64::from_le_bytes(bytes)
    }

    /// The shortest text that reads back as the same value of this type.
    pub fn show(self, number: Number) -> String {
        match (self, number) {
            (Self::Half | Self::Float, Number::Float(value)) => tidy(format!("{:?}", value as f32)),
            _ => number.to_string(),
        }
    }
}

fn tidy(float: String) -> String {
    float.strip_suffix(".0").map(str::to_owned).unwrap_or(float)
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum Number {
    Int(i128),
    Float(f64),
}

impl Number {
    /// Whether two values, either of which may never have been written, are equal or both NaN.
    pub fn is_same(a: Option<Self>, b: Option<Self>) -> bool {
        let is_nan = |value: Option<Self>| value.is_some_and(|value| value.float().is_nan());
        a == b || (is_nan(a) && is_nan(b))
    }

    pub fn float(self) -> f64 {
        match self {
            Self::Int(value) => value as f64,
            Self::Float(value) => value,
        }
    }

    /// Truncates toward zero.
    pub fn int(self) -> i128 {
        match self {
            Self::Int(value) => value,
            Self::Float(value) => value as i128,
        }
    }

    pub fn exact_int(self) -> Option<i128> {
        match self {
            Self::Int(value) => Some(value),
            Self::Float(value) => (value.fract() == 0.0 && value.abs() < 1e38).then_some(value as i128),
        }
    }

    pub fn is_float(self) -> bool {
        matches!(self, Self::Float(_))
    }

    pub fn is_true(self) -> bool {
        self.float() != 0.0
    }
}

impl From<i128> for Number {
    fn from(value: i128) -> Self {
        Self::Int(value)
    }
}

impl From<usize> for Number {
    fn from(value: usize) -> Self {
        Self::Int(value as i128)
    }
}

impl fmt::Display for Number {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Int(value) => write!(f, "{value}"),
            Self::Float(value) => f.write_str(&tidy(format!("{value:?}"))),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn casts_wrap_and_truncate_like_c() {
        assert_eq!(Scalar::UChar.cast(Number::Int(-1)), Number::Int(255));
        assert_eq!(Scalar::Int.cast(Number::Float(-2.9)), Number::Int(-2));
        assert_eq!(Scalar::ULong.cast(Number::Int(u64::MAX.into())), Number::Int(u64::MAX.into()));
    }

    #[test]
    fn a_value_fits_unless_it_would_change() {
        assert!(Scalar::Float.holds(Number::Float(0.1)) && Scalar::Int.holds(Number::Float(3.0)));
        assert!(!Scalar::Half.holds(Number::Float(1e6)));
        assert!(!Scalar::Int.holds(Number::Float(2.5)) && !Scalar::UInt.holds(Number::Int(-1)));
    }

    #[test]
    fn ulps_count_across_zero() {
        let tiny = f64::from(f32::from_bits(1));
        assert_eq!(Scalar::Float.ulps(-tiny, tiny), 2);
        assert_eq!(Scalar::Float.ulps(0.0, -0.0), 0);
        assert_eq!(Scalar::Double.ulps(1.0, 1.0 + f64::EPSILON), 1);
    }
}
