//! Files that are nothing but a string, for a C or C++ host to `#include`.

use super::expression::{Assembly, Change};
use super::lexer::{Kind, Lexer, Token};
use super::literal::Language;
use super::mapped::Mapped;
use super::strings::Host;
use super::{kernel, stringify};

/// The symbols of a declaration such as `const std::string src[] = …;`.
const AROUND_STRINGS: [&str; 8] = ["*", "&", "::", "[", "]", "=", ",", ";"];

/// A quick test, which plain OpenCL C fails at its first brace.
pub fn may_be_one(text: &str) -> bool {
    let mut lexer = Lexer::new(text, Language::C);
    let mut depth = 0_usize;
    let mut has_value = false;
    while let Some(token) = lexer.next() {
        match token.text {
            _ if lexer.in_directive() => {}
            "(" => (depth, has_value) = (depth + 1, true),
            ")" if depth > 0 => depth -= 1,
            _ if depth > 0 => {}
            symbol if token.kind == Kind::Symbol && !AROUND_STRINGS.contains(&symbol) => return false,
            _ => has_value |= token.kind == Kind::Literal,
        }
    }
    has_value && depth == 0
}

/// The code of a file that `may_be_one`, if it is one.
pub fn code(host: &Host) -> Option<Mapped> {
    let mut code = Mapped::default();
    let mut in_directive = false;
    let (mut has_string, mut has_declaration) = (false, false);
    for token in &host.tokens {
        match token.kind {
            Kind::Directive | Kind::LineEnd => in_directive = token.kind == Kind::Directive,
            _ if in_directive => {}
            Kind::String(index) => {
                has_string = true;
                code.separate();
                code.append(&host.strings[index].value);
            }
            _ if token.text == "(" => return None,
            _ => has_declaration |= token.kind == Kind::Name,
        }
    }
    // Without a kernel, `constant char *name = "…";` is OpenCL C.
    (has_string && (!has_declaration || kernel::starts_in(code.text()))).then_some(code)
}

/// Where the host's preprocessor chooses among the strings. A guard around them all chooses nothing.
pub fn first_choice(host: &Host) -> Option<Change> {
    let is_string = |token: &Token| matches!(token.kind, Kind::String(_));
    let (first, last) = (host.tokens.iter().position(is_string)?, host.tokens.iter().rposition(is_string)?);
    let condition = host.tokens[first..last]
        .windows(2)
        .find(|pair| pair[0].kind == Kind::Directive && stringify::is_condition(pair[1].text))
        .map(|pair| Change { at: pair[0].start, how: Assembly::Concatenated });
    condition.or_else(|| host.strings.iter().find_map(|string| string.change))
}
