//! Numbers, lists and untrusted text as people should read them.

use std::borrow::Cow;
use std::fmt::Display;

/// Three significant digits, without an exponent.
pub fn three_digits(value: f64) -> String {
    match value.abs() {
        v if v >= 99.95 => format!("{value:.0}"),
        v if v >= 9.995 => format!("{value:.1}"),
        _ => format!("{value:.2}"),
    }
}

/// About four significant digits, with an exponent when very large or small.
pub fn figure(value: f64) -> String {
    let size = value.abs();
    if !value.is_finite() || (value.fract() == 0.0 && size < 1e10) {
        return value.to_string();
    }
    if !(1e-3..1e7).contains(&size) {
        return format!("{value:.2e}");
    }
    let decimals = (3.0 - size.log10().floor()).max(1.0) as usize;
    let text = format!("{value:.decimals$}");
    text.trim_end_matches('0').trim_end_matches('.').to_owned()
}

pub fn duration(ns: f64) -> String {
    match ns.abs() {
        v if v < 999.5 => format!("{ns:.0} ns"),
        v if v < 999.5e3 => format!("{} µs", three_digits(ns / 1e3)),
        v if v < 999.5e6 => format!("{} ms", three_digits(ns / 1e6)),
        _ => format!("{} s", three_digits(ns / 1e9)),
    }
}

pub fn bytes(count: u64) -> String {
    let units = [(40, "TiB"), (30, "GiB"), (20, "MiB"), (10, "KiB")];
    match units.into_iter().find(|(shift, _)| count >> shift > 0) {
        Some((shift, unit)) if count.trailing_zeros() >= shift => format!("{} {unit}", count >> shift),
        Some((shift, unit)) => format!("{} {unit}", three_digits(count as f64 / (1u64 << shift) as f64)),
        None => format!("{count} B"),
    }
}

/// An exact count as a directive would spell it: `4M`, `64K` or `1000`.
pub fn count(count: usize) -> String {
    [(30, 'G'), (20, 'M'), (10, 'K')]
        .into_iter()
        .find(|(shift, _)| count > 4096 && count.trailing_zeros() >= *shift)
        .map_or_else(|| count.to_string(), |(shift, unit)| format!("{}{unit}", count >> shift))
}

/// `1,048,576`. A profile's counts are spelled out, since `1M` in a directive is no million.
pub fn amount(count: u64) -> String {
    let digits = count.to_string();
    let groups = digits.as_bytes().rchunks(3).rev();
    join(groups.map(String::from_utf8_lossy), ",")
}

/// Sizes per dimension: `1M` or `64×32`.
pub fn extent(sizes: &[usize]) -> String {
    join(sizes.iter().map(|&size| count(size)), "×")
}

/// `17` or `(3, 4)`.
pub fn id(numbers: &[impl Display]) -> String {
    if let [only] = numbers { only.to_string() } else { format!("({})", join(numbers, ", ")) }
}

pub fn plural(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}

/// "an int", but "a uint".
pub fn with_article(type_name: impl Display) -> String {
    let name = type_name.to_string();
    let starts_with_vowel = name.starts_with(['a', 'e', 'i', 'o', 'A', 'E', 'I', 'O']);
    format!("{} {name}", if starts_with_vowel { "an" } else { "a" })
}

pub fn join(items: impl IntoIterator<Item = impl Display>, separator: &str) -> String {
    items.into_iter().map(|item| item.to_string()).collect::<Vec<_>>().join(separator)
}

/// A list short enough for a message.
pub fn some_of(items: impl IntoIterator<Item = impl Display>) -> String {
    const SHOWN: usize = 12;
    let items: Vec<_> = items.into_iter().collect();
    let shown = join(items.iter().take(SHOWN), ", ");
    match items.len().saturating_sub(SHOWN) {
        0 => shown,
        rest => format!("{shown} and {rest} more"),
    }
}

/// The candidate that `word` most likely misspells.
pub fn nearest<'a>(word: &str, candidates: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    let word = word.to_lowercase();
    let allowed = word.chars().count().div_ceil(3);
    candidates
        .into_iter()
        .filter(|candidate| candidate.len().abs_diff(word.len()) <= allowed)
        .map(|candidate| (strsim::osa_distance(&word, &candidate.to_lowercase()), candidate))
        .filter(|(distance, _)| *distance <= allowed && *distance < word.len())
        .min()
        .map(|(_, candidate)| candidate)
}

/// Text that cannot steer a terminal. Each control character but newline and tab becomes one
/// visible character, so columns stay where they were.
pub fn printable(text: &str) -> Cow<'_, str> {
    let steers = |c: char| {
        (c.is_control() && c != '\n' && c != '\t')
            || matches!(c, '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}')
    };
    if !text.contains(steers) {
        return Cow::Borrowed(text);
    }
    let picture = |c: char| match c as u32 {
        code @ 0..0x20 => char::from_u32(0x2400 + code).unwrap_or(char::REPLACEMENT_CHARACTER),
        _ => char::REPLACEMENT_CHARACTER,
    };
    text.chars().map(|c| if steers(c) { picture(c) } else { c }).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn durations_round_into_the_next_unit() {
        assert_eq!(duration(999.0), "999 ns");
        assert_eq!(duration(999_600.0), "1.00 ms");
        assert_eq!(duration(47_700.0), "47.7 µs");
    }

    #[test]
    fn counts_are_exact() {
        assert_eq!(extent(&[1 << 20, 1024, 1_000_000]), "1M×1024×1000000");
        assert_eq!(bytes(48 << 10), "48 KiB");
        assert_eq!(figure(0.123456), "0.1235");
    }

    #[test]
    fn only_close_words_are_suggested() {
        assert_eq!(nearest("gloabl", ["global", "local"]), Some("global"));
        assert_eq!(nearest("banana", ["global", "local"]), None);
    }

    #[test]
    fn control_sequences_become_visible() {
        assert_eq!(printable("a\x1b[2J\u{9b}\r\n"), "a␛[2J�␍\n");
    }
}
