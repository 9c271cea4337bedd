//! The type and value of a literal.

use crate::data::Scalar;
use crate::text::literal;

/// An integer or a character. With `is_wide` all are of 64 bits, as in an `#if`.
pub fn integer(text: &str, is_wide: bool) -> Option<(i128, Scalar)> {
    let plain = if is_wide { Scalar::Long } else { Scalar::Int };
    if let Some(inside) = text.trim_start_matches('L').strip_prefix('\'') {
        return Some((literal::character(inside.strip_suffix('\'')?)?.into(), plain));
    }
    let digits = text.trim_end_matches(['u', 'U', 'l', 'L']);
    let suffix = &text[digits.len()..];
    let (digits, radix) = match digits.as_bytes() {
        [b'0', b'x' | b'X', ..] => (&digits[2..], 16),
        [b'0', b'b' | b'B', ..] => (&digits[2..], 2),
        [b'0', ..] => (digits, 8),
        _ => (digits, 10),
    };
    let value = i128::from(u64::from_str_radix(digits, radix).ok()?);
    let (is_unsigned, is_long) = (suffix.contains(['u', 'U']), is_wide || suffix.contains(['l', 'L']));
    let suits = |ty: &Scalar| {
        let has_right_sign = if ty.is_signed() { !is_unsigned } else { is_unsigned || radix != 10 };
        has_right_sign && (ty.size() == 8 || !is_long) && value <= ty.int_range().1
    };
    Some((value, [Scalar::Int, Scalar::UInt, Scalar::Long].into_iter().find(suits).unwrap_or(Scalar::ULong)))
}

/// For a number that is no integer.
pub fn float_type(text: &str) -> Scalar {
    match text.chars().last() {
        Some('f' | 'F') => Scalar::Float,
        Some('h' | 'H') => Scalar::Half,
        _ => Scalar::Double,
    }
}
