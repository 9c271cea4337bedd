//! Names, numbers and comments as source text.

use std::collections::HashSet;

use super::Language;
use crate::data::{Number, Scalar};
use crate::text::human;

const LONGEST_COMMENT: usize = 100;

/// `text` with all that cannot be part of a name replaced. It needs a prefix to be a safe name.
fn word(text: &str) -> String {
    human::join(text.split(|c: char| !c.is_ascii_alphanumeric()).filter(|part| !part.is_empty()), "_")
}

/// The variable for one side of a buffer: `role` is `host` or `device`. No two buffers share one.
pub fn variable(role: &str, buffer: &str) -> String {
    let letter = |c: char| match c {
        '_' | '0'..='9' | 'a'..='z' | 'A'..='Z' => c.to_string(),
        _ => format!("_u{:x}_", u32::from(c)),
    };
    format!("{role}_{}", buffer.chars().map(letter).collect::<String>())
}

/// Hands out the names of the program's functions and constants.
#[derive(Default)]
pub struct Names(HashSet<String>);

impl Names {
    pub fn fresh(&mut self, prefix: &str, text: &str) -> String {
        let plain = format!("{prefix}_{}", word(text));
        let mut name = plain.clone();
        for count in 2.. {
            if self.0.insert(name.clone()) {
                break;
            }
            name = format!("{plain}_{count}");
        }
        name
    }
}

/// One short line that cannot end a comment or open another.
pub fn comment(text: &str) -> String {
    let mut line =
        human::printable(text).replace(['\n', '\t'], " ").replace("*/", "* /").replace("/*", "/ *");
    if let Some((cut, _)) = line.char_indices().nth(LONGEST_COMMENT) {
        line.replace_range(cut.., "...");
    }
    line
}

/// What goes between double quotes. Both languages read these escapes alike.
pub fn escape(text: &str) -> String {
    let letter = |c: char| match c {
        '\\' | '"' => format!("\\{c}"),
        '\n' => "\\n".to_owned(),
        '\t' => c.to_string(),
        _ if c.is_ascii_control() => format!("\\{:03o}", u32::from(c)),
        _ => c.to_string(),
    };
    text.chars().map(letter).collect()
}

pub fn hex_lines(bytes: &[u8]) -> impl Iterator<Item = String> {
    bytes.chunks(48).map(|chunk| chunk.iter().map(|byte| format!("{byte:02x}")).collect())
}

impl Language {
    pub(super) fn pick<T>(self, c: T, python: T) -> T {
        if self == Self::C { c } else { python }
    }

    pub(super) fn string(self, text: &str) -> String {
        // In C, two question marks may start a trigraph.
        let escaped = escape(text);
        format!("\"{}\"", self.pick(escaped.replace("??", "?\\?"), escaped))
    }

    pub(super) fn number(self, number: Number) -> String {
        match number {
            Number::Int(value) if self == Self::C && value == i64::MIN.into() => "INT64_MIN".to_owned(),
            Number::Int(value) if self == Self::C && value > i64::MAX.into() => format!("{value}u"),
            Number::Int(value) => value.to_string(),
            Number::Float(value) if value.is_nan() => self.pick("NAN", "np.nan").to_owned(),
            Number::Float(f64::INFINITY) => self.pick("INFINITY", "np.inf").to_owned(),
            Number::Float(f64::NEG_INFINITY) => self.pick("-INFINITY", "-np.inf").to_owned(),
            Number::Float(value) => format!("{value:?}"),
        }
    }

    /// With no more digits than a value of this type needs.
    pub(super) fn number_of(self, scalar: Scalar, number: Number) -> String {
        match number {
            Number::Float(value) if scalar != Scalar::Double && value.is_finite() => {
                format!("{:?}", value as f32)
            }
            _ => self.number(number),
        }
    }

    pub(super) fn scalar(self, scalar: Scalar) -> String {
        let kind = match scalar {
            _ if scalar.is_float() => "float",
            _ if scalar.is_signed() => "int",
            _ => "uint",
        };
        self.pick(format!("cl_{}", scalar.name()), format!("np.{kind}{}", scalar.size() * 8))
    }
}

pub fn mentions(code: &str, name: &str) -> bool {
    code.split(|c: char| !c.is_ascii_alphanumeric() && c != '_').any(|word| word == name)
}

fn calls(code: &str, function: &str) -> bool {
    let ends_in_name = |before: &str| before.ends_with(|c: char| c.is_ascii_alphanumeric() || c == '_');
    code.match_indices(&format!("{function}(")).any(|(at, _)| !ends_in_name(&code[..at]))
}

/// The name that a piece of a runtime defines, if it is a function or a macro with parameters.
fn defined_name(piece: &str) -> Option<&str> {
    let head = piece.lines().find(|line| !line.starts_with("/*") && !line.starts_with(" *"))?;
    let is_definition = ["static ", "#define ", "def "].iter().any(|start| head.starts_with(start));
    if !is_definition {
        return None;
    }
    head.split_once('(')?.0.rsplit([' ', '*']).next()
}

/// `runtime` without the functions that `code` never reaches. Its pieces stand between
/// `separator`s, each after those that it calls.
pub fn needed_part(runtime: &str, separator: &str, code: &str) -> String {
    let mut kept: Vec<&str> = Vec::new();
    for piece in runtime.trim_end().rsplit(separator) {
        let is_called = |name| calls(code, name) || kept.iter().any(|later| mentions(later, name));
        if defined_name(piece).is_none_or(is_called) {
            kept.push(piece);
        }
    }
    human::join(kept.iter().rev(), separator)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_reached_functions_are_copied() {
        let runtime = "#include <x>\n\nstatic int a(void) {}\n\n/* b() */\nstatic int *b(void) { a(); }\n\nstatic int c(void) {}";
        let needed = |code| needed_part(runtime, "\n\n", code).matches("static").count();
        assert_eq!([needed("b()"), needed("c()"), needed("abc() /* c */")], [2, 1, 0]);
    }

    #[test]
    fn names_that_look_alike_stay_apart() {
        let mut names = Names::default();
        assert_eq!(
            ["f[N=1]", "f_N_1", "f[N=-1]"].map(|text| names.fresh("run", text)),
            ["run_f_N_1", "run_f_N_1_2", "run_f_N_1_3"]
        );
    }
}
