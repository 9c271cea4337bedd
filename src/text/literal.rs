//! The values of C's hexadecimal floats, characters and strings.

/// The nearest double to `0x1.8p3`, which has no sign and no suffix. One that is too large is infinite.
pub fn hex_float(text: &str) -> Option<f64> {
    let (digits, exponent) = text.strip_prefix("0x").or(text.strip_prefix("0X"))?.split_once(['p', 'P'])?;
    let (whole, fraction) = digits.split_once('.').unwrap_or((digits, ""));
    if whole.is_empty() && fraction.is_empty() {
        return None;
    }
    let (mut mantissa, mut exponent) = (0u64, decimal_exponent(exponent)? - 4 * fraction.len() as i64);
    for digit in whole.chars().chain(fraction.chars()) {
        let digit = u64::from(digit.to_digit(16)?);
        if mantissa >> 60 == 0 {
            mantissa = mantissa << 4 | digit;
        } else {
            // Digits past a double's precision only break a tie.
            mantissa |= u64::from(digit != 0);
            exponent += 4;
        }
    }
    Some(nearest_double(mantissa, exponent))
}

/// It stops growing far beyond the range of a double.
fn decimal_exponent(text: &str) -> Option<i64> {
    let digits = text.strip_prefix(['+', '-']).filter(|digits| !digits.is_empty()).unwrap_or(text);
    let append = |size: i64, digit: char| Some((size * 10 + i64::from(digit.to_digit(10)?)).min(1 << 40));
    if digits.is_empty() {
        return None;
    }
    let size = digits.chars().try_fold(0, append)?;
    Some(if text.starts_with('-') { -size } else { size })
}

/// `mantissa` × 2^`exponent`, rounded once, with ties to even.
fn nearest_double(mantissa: u64, exponent: i64) -> f64 {
    const FRACTION_BITS: i64 = 52;
    const LEAST_EXPONENT: i64 = -1074;
    let Some(top_bit) = mantissa.checked_ilog2().map(|bit| i64::from(bit) + exponent) else { return 0.0 };
    if top_bit >= f64::MAX_EXP.into() {
        return f64::INFINITY;
    }
    if top_bit < LEAST_EXPONENT - 1 {
        return 0.0;
    }
    let last_bit = (top_bit - FRACTION_BITS).max(LEAST_EXPONENT);
    // The upper half is kept, and the lower half is what rounding takes away.
    let aligned = u128::from(mantissa) << (64 + exponent - last_bit);
    let (kept, lost) = ((aligned >> 64) as u64, aligned as u64);
    let rounds_up = lost > 1 << 63 || (lost == 1 << 63 && kept % 2 == 1);
    // The leading bit, and any carry, add to the exponent's field.
    f64::from_bits((((last_bit - LEAST_EXPONENT) as u64) << FRACTION_BITS) + kept + u64::from(rounds_up))
}

/// The value of one ASCII character or one escape. A `char` is signed, so `\xff` is -1.
pub fn character(inside_quotes: &str) -> Option<i64> {
    match string(inside_quotes).ok()?[..] {
        [byte] if !["'", "\n"].contains(&inside_quotes) => Some(byte.cast_signed().into()),
        _ => None,
    }
}

/// The bytes in UTF-8 and without a terminator, or else the first escape that is wrong.
pub fn string(inside_quotes: &str) -> Result<Vec<u8>, &str> {
    let (mut bytes, mut rest) = (Vec::new(), inside_quotes);
    while let Some(at) = rest.find('\\') {
        bytes.extend(rest[..at].bytes());
        let escaped;
        (escaped, rest) = rest[at..].split_at(escape_length(&rest[at..]));
        bytes.extend(unescape(&escaped[1..]).ok_or(escaped)?);
    }
    bytes.extend(rest.bytes());
    Ok(bytes)
}

/// Of the escape that starts `text`, with its backslash.
fn escape_length(text: &str) -> usize {
    let digits = |start: usize, radix: u32, most: usize| {
        start + text[start..].chars().take(most).take_while(|c| c.is_digit(radix)).count()
    };
    match text[1..].chars().next() {
        Some('0'..='7') => digits(1, 8, 3),
        Some('x') => digits(2, 16, usize::MAX),
        Some('u') => digits(2, 16, 4),
        Some('U') => digits(2, 16, 8),
        letter => 1 + letter.map_or(0, char::len_utf8),
    }
}

fn unescape(after_backslash: &str) -> Option<Vec<u8>> {
    let letter = after_backslash.chars().next()?;
    let digits = &after_backslash[letter.len_utf8()..];
    let character = match (letter, digits.len()) {
        ('0'..='7', _) => return Some(vec![u8::from_str_radix(after_backslash, 8).ok()?]),
        ('x', _) => return Some(vec![u8::from_str_radix(digits, 16).ok()?]),
        ('u', 4) | ('U', 8) => char::from_u32(u32::from_str_radix(digits, 16).ok()?)?,
        ('?', _) => '?',
        // Not standard, but every OpenCL compiler built on Clang knows it.
        ('e', _) => '\x1b',
        _ => escape(letter)?,
    };
    Some(character.to_string().into_bytes())
}

/// What a backslash makes of this letter, in C and in the languages that follow it.
pub fn escape(letter: char) -> Option<char> {
    match letter {
        'a' => Some('\x07'),
        'b' => Some('\x08'),
        't' => Some('\t'),
        'n' => Some('\n'),
        'v' => Some('\x0b'),
        'f' => Some('\x0c'),
        'r' => Some('\r'),
        '\\' | '\'' | '"' => Some(letter),
        _ => None,
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    #[test]
    fn hexadecimal_floats_round_to_the_nearest_double() {
        for (text, want) in [
            ("0x1.8p3", 12.0),
            ("0X.8P+1", 1.0),
            ("0xA.p-2", 2.5),
            ("0x0p99999999999999999999", 0.0),
            ("0x1.00000000000008p0", 1.0),
            ("0x1.00000000000008000000001p0", 1.0 + f64::EPSILON),
            ("0x1.00000000000018p0", 1.0 + 2.0 * f64::EPSILON),
            ("0x100000000000000000000p-80", 1.0),
            ("0x0.000000000000000000001p84", 1.0),
            ("0x1.fffffffffffffp1023", f64::MAX),
            ("0x1.fffffffffffff8p1023", f64::INFINITY),
            ("0x1p99999999999999999999", f64::INFINITY),
            ("0x0.fffffffffffff8p-1022", f64::MIN_POSITIVE),
            ("0x1p-1074", 5e-324),
            ("0x1p-1075", 0.0),
            ("0xffffffffffffffffp-1138", 5e-324),
            ("0x1p-99999999999999999999", 0.0),
        ] {
            assert_eq!(hex_float(text), Some(want), "{text}");
        }
        for text in ["", "1p3", "0x1.8", "0xp3", "0x.p3", "0x1p", "0x1p-", "0x1p3f", "0x1.2.3p0", "0x-1p0"] {
            assert_eq!(hex_float(text), None, "{text}");
        }
    }

    #[test]
    fn characters_have_the_values_that_c_gives_them() {
        let texts =
            ["a", " ", "\"", r"\n", r"\\", r"\'", r"\0", r"\101", r"\x41", r"\x0041", r"\xff", r"\200"];
        assert_eq!(texts.map(character), [97, 32, 34, 10, 92, 39, 0, 65, 65, 65, -1, -128].map(Some));
        for text in ["", "ab", "é", "'", r"\", r"\q", r"\8", r"\x", r"\x+1", r"\x100", r"\400", r"\0101"] {
            assert_eq!(character(text), None, "{text}");
        }
    }

    #[test]
    fn strings_have_the_bytes_that_c_gives_them() {
        let bytes = b"a\"\\\n\0\x001A1\xffg\xc3\xa9\xc3\xa9\xf0\x9f\x98\x80?";
        assert_eq!(string(r#"a\"\\\n\0\0001\1011\xffgé\u00e9\U0001F600\?"#), Ok(bytes.to_vec()));
        for wrong in [r"\", r"\d", r"\é", r"\x", r"\x41b", r"\400", r"\u41", r"\ud800", r"\U00110000"] {
            assert_eq!(string(&format!("z{wrong}")), Err(wrong));
        }
    }

    proptest! {
        #![proptest_config(crate::host::seeded::config())]

        #[test]
        fn every_double_reads_back(field in 0u64..2047, fraction in 0u64..1 << 52) {
            let text = format!("0x{}.{fraction:013x}p{}", field.min(1), field.max(1) as i64 - 1023);
            prop_assert_eq!(hex_float(&text), Some(f64::from_bits(field << 52 | fraction)));
        }

        #[test]
        fn long_mantissas_round_as_a_cast_does(mantissa: u128) {
            prop_assert_eq!(hex_float(&format!("0x{mantissa:x}p0")), Some(mantissa as f64));
        }
    }
}
