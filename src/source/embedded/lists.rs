//! Tells a list whose strings make one program from one that holds several, by how it is used.

use std::collections::{HashMap, HashSet};

use super::expression::Value;
use super::lexer::{Kind, Token};
use super::literal::Language;
use super::strings::Host;

/// What makes a program of strings, in OpenCL's C API and in the usual bindings.
const BUILDERS: [&str; 7] = [
    "clCreateProgramWithSource",
    "Program",
    "create_program_with_source",
    "create_from_source",
    "create_from_sources",
    "create_and_build_from_source",
    "create_and_build_from_sources",
];
/// How many tokens the arguments of a call are taken to have at most.
const MAX_ARGUMENTS: usize = 64;

#[derive(Default)]
pub struct Lists<'a> {
    /// The variables whose elements are joined, each with what goes between two.
    joined: HashMap<&'a str, Option<Value<'a>>>,
    /// The tokens that open a list among the arguments of a builder.
    built: HashSet<usize>,
    /// The arrays whose elements are used one at a time.
    apart: HashSet<&'a str>,
    /// How many places make a program.
    pub builds: usize,
}

impl<'a> Lists<'a> {
    pub fn of(host: &Host<'a>) -> Self {
        let mut lists = Self::default();
        for at in 0..host.tokens.len() {
            lists.note_join(host, at);
            lists.note_builder(host, at);
        }
        if host.language == Language::C {
            lists.note_arrays(host);
        }
        lists
    }

    pub fn is_joined(&self, name: &str) -> bool {
        self.joined.contains_key(name)
    }

    pub fn separator(&self, name: &str) -> Option<Value<'a>> {
        *self.joined.get(name)?
    }

    pub fn is_built(&self, opening: usize) -> bool {
        self.built.contains(&opening)
    }

    pub fn is_apart(&self, name: &str) -> bool {
        self.apart.contains(name)
    }

    /// Python's `"\n".join(list)`, and Rust's `list.join("\n")` and `list.concat()`.
    fn note_join(&mut self, host: &Host<'a>, at: usize) {
        let text = |offset| text_at(host, at, offset);
        if text(1) != "." || text(3) != "(" {
            return;
        }
        let (list, separator) = match (host.language, text(2)) {
            (Language::Python, "join") if text(5) == ")" => (text(4), Some(value_of(host.tokens[at]))),
            (Language::Python, "join") if text(5) == "." && text(7) == ")" => {
                (text(6), Some(value_of(host.tokens[at])))
            }
            (Language::Python, "join") if host.tokens[at].is_string() => {
                // As in `"".join(f(part) for part in list)`, where only the run knows the result.
                let names = arguments(host, at + 3).filter(|&name| text_at(host, name, 1) != "(");
                self.joined.extend(names.map(|name| (host.tokens[name].text, Some(Value::Unknown))));
                return;
            }
            (Language::Rust, "join") if text(5) == ")" => (text(0), Some(value_of(host.tokens[at + 4]))),
            (Language::Rust, "concat") => (text(0), None),
            _ => return,
        };
        let spelling = |value| match value {
            Some(Value::Text(string)) => Ok(host.strings[string].value.text()),
            other => Err(other),
        };
        let known = self.joined.entry(list).or_insert(separator);
        if spelling(*known) != spelling(separator) {
            *known = Some(Value::Unknown);
        }
    }

    fn note_builder(&mut self, host: &Host<'a>, at: usize) {
        let text = |offset| text_at(host, at, offset);
        if text(0) == "Sources" {
            self.joined.entry(text(1)).or_default();
        }
        // C++ may declare a variable with it, as in `cl::Program program(…)`.
        let opening = (1..=2).find(|&offset| text(offset) == "(");
        let Some(opening) = opening.filter(|_| BUILDERS.contains(&text(0))) else { return };
        self.builds += 1;
        if host.language == Language::Python {
            return;
        }
        for argument in arguments(host, at + opening as usize) {
            let text = |offset| text_at(host, argument, offset);
            let is_element = text(1) == "[" && (text(-1), text(2)) != ("&", "0");
            match text(0) {
                "[" | "{" if matches!(text(-1), "&" | "," | "Sources") => _ = self.built.insert(argument),
                name if !is_element && text(2) != "at" => _ = self.joined.entry(name).or_default(),
                _ => {}
            }
        }
    }

    fn note_arrays(&mut self, host: &Host<'a>) {
        let names = || (0..host.tokens.len()).filter(|&at| host.tokens[at].kind == Kind::Name);
        let is_added = |at: &usize| {
            let text = |offset| text_at(host, *at, offset);
            matches!(text(-1), "+=" | "+") || text(-2) == "append" || text(-4) == "strcat"
        };
        let added: HashSet<&str> = names().filter(is_added).map(|at| host.tokens[at].text).collect();
        let (mut picked, mut whole) = (HashSet::new(), HashSet::new());
        for at in names() {
            let text = |offset| text_at(host, at, offset);
            let is_looped_over = text(-1) == ":" && text(1) == ")";
            let is_declared =
                matches!(text(1), "=" | "{") || (text(1) == "[" && (text(2) == "]" || text(4) == "="));
            match (text(-1), text(1), text(2)) {
                _ if is_declared || text(-2) == "sizeof" => {}
                _ if (is_looped_over && added.contains(text(-2))) || (text(1) == "[" && is_added(&at)) => {
                    self.joined.entry(text(0)).or_default();
                }
                ("&", "[", "0") => _ = whole.insert(text(0)),
                ("&", "[", _) => _ = self.apart.insert(text(0)),
                (_, "[", _) | (_, ".", "at") | (":", ")", _) => _ = picked.insert(text(0)),
                (_, ".", "size") => {}
                _ => _ = whole.insert(text(0)),
            }
        }
        self.apart.extend(picked.difference(&whole).filter(|name| !self.joined.contains_key(*name)));
        self.joined.retain(|name, _| !self.apart.contains(name));
    }
}

/// The tokens from this `(` up to its partner.
fn arguments(host: &Host, opening: usize) -> impl Iterator<Item = usize> {
    let mut depth = 0;
    (opening..host.tokens.len()).take(MAX_ARGUMENTS).take_while(move |&at| {
        depth += i32::from(host.tokens[at].text == "(") - i32::from(host.tokens[at].text == ")");
        depth > 0
    })
}

/// Empty outside the file.
fn text_at<'a>(host: &Host<'a>, at: usize, offset: isize) -> &'a str {
    at.checked_add_signed(offset).and_then(|at| host.tokens.get(at)).map_or("", |token| token.text)
}

fn value_of(token: Token) -> Value {
    match token.kind {
        Kind::String(string) => Value::Text(string),
        Kind::Name => Value::Name(token.text),
        _ => Value::Unknown,
    }
}
