//! Macros that turn their argument into a string.

use std::collections::{HashMap, HashSet};

use super::kernel;
use super::lexer::{Kind, Token};
use super::mapped::Mapped;
use crate::text::literal::escape;

pub struct Macros<'a> {
    defined: HashMap<&'a str, Role>,
    /// The macros whose argument holds a kernel somewhere in the file.
    around_kernels: HashSet<&'a str>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Role {
    Stringifies,
    /// Passes its argument to one that stringifies, so the host's macros in it are expanded first.
    Expands,
    Other,
}

impl<'a> Macros<'a> {
    pub fn find(text: &'a str, tokens: &[Token<'a>]) -> Self {
        let mut bodies = Vec::new();
        for line in tokens.split(|token| token.kind == Kind::LineEnd) {
            if let Some(start) = line.iter().position(|token| token.kind == Kind::Directive)
                && let [_, define, name, rest @ ..] = &line[start..]
                && define.text == "define"
            {
                let body = rest.iter().skip_while(|token| token.text != ")").skip(1);
                bodies.push((name.text, body.map(|token| token.text).collect::<Vec<_>>()));
            }
        }
        let role = |body: &[&str]| if matches!(body, ["#", _]) { Role::Stringifies } else { Role::Other };
        let mut defined: HashMap<_, _> = bodies.iter().map(|(name, body)| (*name, role(body))).collect();
        for (name, body) in &bodies {
            if let [inner, "(", _, ")"] = body[..]
                && defined.get(inner).is_some_and(|role| *role != Role::Other)
            {
                defined.insert(name, Role::Expands);
            }
        }
        Self { defined, around_kernels: kernel::heads(text).flatten().map(|call| call.text).collect() }
    }

    /// A macro that the file does not define is judged by its name, or by its use as a value around a kernel.
    pub fn stringifies(&self, name: &str, is_value: bool) -> bool {
        match self.defined.get(name) {
            Some(role) => *role != Role::Other,
            None => name.contains("STRINGIF") || is_value && self.around_kernels.contains(name),
        }
    }

    /// Where the host's preprocessor puts something else in the argument before it becomes a string.
    pub fn first_expansion(&self, name: &str, argument: &[Token]) -> Option<usize> {
        let role = self.defined.get(name);
        match argument {
            _ if role == Some(&Role::Stringifies) => None,
            [only] if only.kind == Kind::Name => Some(only.start),
            _ if role.is_none() => None,
            _ => argument.iter().find(|token| self.defined.contains_key(token.text)).map(|token| token.start),
        }
    }

    /// Where a condition in the argument asks about a macro that the host and the device may not share.
    pub fn first_host_condition(&self, argument: &[Token]) -> Option<usize> {
        let is_unshared = |token: &Token| {
            token.text.starts_with('_')
                || token.text.starts_with("cl_")
                || self.defined.contains_key(token.text)
        };
        argument.split(|token| token.kind == Kind::LineEnd).find_map(|line| {
            let hash = line.iter().position(|token| token.kind == Kind::Directive)?;
            let (word, operands) = line[hash + 1..].split_first()?;
            (is_condition(word.text) && operands.iter().any(is_unshared)).then_some(line[hash].start)
        })
    }
}

/// Adds the string that `#` makes of these tokens, but with their line ends where those mean nothing.
pub fn decode(text: &str, argument: &[Token], value: &mut Mapped) {
    let mut previous_end = None;
    let mut index = 0;
    while let Some(token) = argument.get(index) {
        index += 1;
        if token.kind == Kind::Directive {
            // The host's preprocessor takes this line. Its conditions are left for the OpenCL compiler.
            let line =
                argument[index..].split(|token| token.kind == Kind::LineEnd).next().unwrap_or_default();
            index += line.len() + 1;
            if let (Some(first), Some(last)) = (line.first(), line.last())
                && is_condition(first.text)
            {
                value.put("\n", token.start..token.start);
                value.copy(text, token.start..last.end());
                value.put("\n", last.end()..last.end());
                previous_end = None;
            }
            continue;
        }
        if let Some(end) = previous_end.replace(token.end()) {
            add_gap(text, end, token, value);
        }
        match token.text.strip_prefix('\\').and_then(|rest| escape(rest.chars().next()?)) {
            Some(c) => value.put(c.encode_utf8(&mut [0; 4]), token.start..token.end()),
            None => value.copy(text, token.start..token.end()),
        }
    }
}

pub fn is_condition(directive: &str) -> bool {
    matches!(directive, "if" | "ifdef" | "ifndef" | "elif" | "else" | "endif")
}

fn add_gap(text: &str, start: usize, next: &Token, value: &mut Mapped) {
    let gap = &text[start..next.start];
    if gap.split("\\\n").all(str::is_empty) {
        return;
    }
    let line_end_matters = value.may_be_in_directive() || next.text == "#" || value.text().ends_with('\\');
    match gap.rfind('\n') {
        Some(line_end) if !line_end_matters => {
            let indent = gap[line_end + 1..].bytes().take_while(|byte| matches!(byte, b' ' | b'\t')).count();
            value.copy(text, start + line_end..start + line_end + 1 + indent);
        }
        _ => value.put(" ", start..next.start),
    }
}
