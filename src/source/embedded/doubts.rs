//! Signs that the host builds something else than the code that was found.

use std::collections::{HashMap, HashSet};

use super::expression::Text;
use super::lexer::{Kind, Lexer, Token};
use super::literal::Language;
use super::stringify::is_condition;
use super::strings::Host;

/// With the place in the host that raises it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Doubt {
    pub at: usize,
    pub kind: DoubtKind,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum DoubtKind {
    /// The code is joined with text that is only known at run time.
    Joined,
    /// A string that is no part of the code sets this macro of the code's, by `#define` or by `-D`.
    Sets(String),
    /// This word of the code's is replaced in some string.
    Replaces(String),
    /// One program defines this macro, and a later one asks whether it is defined.
    Leaks(String),
}

fn names(code: &str) -> impl Iterator<Item = &str> {
    Lexer::new(code, Language::C).filter(|token| token.kind == Kind::Name).map(|token| token.text)
}

/// The names after `#define` or `#undef`.
fn defined(code: &str) -> impl Iterator<Item = &str> {
    code.lines().filter_map(|line| {
        let rest = line.trim_start().strip_prefix('#')?.trim_start();
        names(rest.strip_prefix("define").or(rest.strip_prefix("undef"))?).next()
    })
}

/// The names after `-D`.
fn options(text: &str) -> impl Iterator<Item = &str> {
    let after =
        text.match_indices("-D").filter(|&(at, _)| !text[..at].ends_with(|c: char| !c.is_whitespace()));
    after.filter_map(|(at, _)| {
        text[at + 2..].trim_start().split(|c: char| !c.is_alphanumeric() && c != '_').next()
    })
}

/// `left_out` are the strings that the code has nothing of.
pub fn of_other_strings<'a>(host: &Host, code: &str, left_out: impl Iterator<Item = &'a Text>) -> Vec<Doubt> {
    let mut unmentioned: HashSet<&str> = names(code).collect();
    let mut doubts = Vec::new();
    for string in left_out {
        let text = string.value.text();
        for name in defined(text).chain(options(text)).filter(|name| unmentioned.remove(name)) {
            doubts.push(Doubt { at: string.opens_at, kind: DoubtKind::Sets(name.to_owned()) });
        }
    }
    let words: HashSet<&str> = Lexer::new(code, Language::C).map(|token| token.text).collect();
    for call in host.tokens.windows(3) {
        if let [name, _, Token { kind: Kind::String(string), .. }] = *call
            && name.text == "replace"
            && let Some(word) = words.get(host.strings[string].value.text()).filter(|word| word.len() > 1)
        {
            doubts.push(Doubt { at: name.start, kind: DoubtKind::Replaces((*word).to_owned()) });
        }
    }
    doubts
}

/// Follows the macros from one program of the host to the next, since they all become one.
#[derive(Default)]
pub struct Leaks {
    /// The string that has defined each.
    defined_in: HashMap<String, usize>,
    pub doubts: Vec<Doubt>,
}

impl Leaks {
    /// `own` are all the strings of a program, and `new` those that no earlier one has had.
    pub fn add(&mut self, strings: &[Text], own: &HashSet<usize>, new: &[usize]) {
        let lines = new.iter().flat_map(|&string| strings[string].value.text().lines());
        let conditions = lines.filter(|line| {
            line.trim_start().starts_with('#') && names(line).next().is_some_and(is_condition)
        });
        for name in conditions.flat_map(names) {
            if let Some(&string) = self.defined_in.get(name).filter(|string| !own.contains(string)) {
                self.defined_in.remove(name);
                self.doubts
                    .push(Doubt { at: strings[string].opens_at, kind: DoubtKind::Leaks(name.to_owned()) });
            }
        }
        for &string in new {
            self.defined_in
                .extend(defined(strings[string].value.text()).map(|name| (name.to_owned(), string)));
        }
    }
}
