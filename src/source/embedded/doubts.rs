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
    /// A string that is no part of a program sets this macro of the program's, by `#define` or by `-D`.
    Sets(String),
    /// This word of the code's is replaced in some string.
    Replaces(String),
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

/// The names in conditions.
fn tested(code: &str) -> impl Iterator<Item = &str> {
    let is_test =
        |line: &&str| line.trim_start().starts_with('#') && names(line).next().is_some_and(is_condition);
    code.lines().filter(is_test).flat_map(names)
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
    let words: HashSet<&str> = Lexer::new(code, Language::C).map(|token| token.text).collect();
    let (mut doubts, mut named) = (Vec::new(), HashSet::new());
    for string in left_out {
        let text = string.value.text();
        for name in
            defined(text).chain(options(text)).filter(|name| words.contains(name) && named.insert(*name))
        {
            doubts.push(Doubt { at: string.opens_at, kind: DoubtKind::Sets(name.to_owned()) });
        }
    }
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

/// The macros of one program that another uses, in case the host joins the two after all. Each program
/// is given as its strings.
pub fn of_other_programs(strings: &[Text], programs: &[Vec<usize>]) -> Vec<Doubt> {
    let text = |string: &usize| strings[*string].value.text();
    let mut defined_in: HashMap<&str, usize> = HashMap::new();
    for string in programs.iter().flatten() {
        defined(text(string)).for_each(|name| _ = defined_in.entry(name).or_insert(*string));
    }
    let mut doubts = Vec::new();
    for program in programs {
        let own_strings: HashSet<&usize> = program.iter().collect();
        let own_macros: HashSet<&str> = program.iter().map(text).flat_map(defined).collect();
        let used = program.iter().map(text).flat_map(names).filter(|name| !own_macros.contains(name));
        // A macro of its own may be only a default.
        for name in used.chain(program.iter().map(text).flat_map(tested)) {
            if let Some(&string) = defined_in.get(name).filter(|string| !own_strings.contains(string)) {
                defined_in.remove(name);
                doubts.push(Doubt { at: strings[string].opens_at, kind: DoubtKind::Sets(name.to_owned()) });
            }
        }
    }
    doubts
}
