//! Which variable a statement gives a value to.

use super::expression::{Value, single};
use super::lexer::Kind;
use super::literal::Language;
use super::parser::Parser;

/// How many tokens a type or an array's size is taken to have at most.
const MAX_TYPE: usize = 16;
const STRING_TYPES: [&str; 4] = ["string", "string_view", "stringstream", "ostringstream"];

/// The variable before the `=` at this index, past its type or size.
pub fn assigned<'a>(parser: &Parser<'a>, equals: usize) -> Option<&'a str> {
    let before = |count| parser.before(equals, count);
    let mut in_statement = (1..MAX_TYPE).take_while(|count| {
        before(*count).kind != Kind::LineEnd && !matches!(before(*count).text, ";" | "=" | "{" | "}" | "(")
    });
    let is_annotation = |colon: &usize| {
        let declares = matches!(before(colon + 2).text, "let" | "mut" | "const" | "static" | "\n" | "" | ".");
        before(*colon).text == ":" && declares && !matches!(before(colon + 1).text, "else" | "try")
    };
    let skipped = match parser.host.language {
        Language::C if before(1).text == "]" => in_statement.find(|count| before(*count).text == "["),
        Language::C => None,
        _ => in_statement.find(is_annotation),
    };
    let name = before(skipped.unwrap_or(0) + 1);
    (name.kind == Kind::Name).then_some(name.text)
}

/// Whether the braces at this index hold strings for `clCreateProgramWithSource`, rather than a struct
/// or several programs.
pub fn is_array(parser: &Parser, brace: usize) -> bool {
    let end = brace - usize::from(parser.before(brace, 1).text == "=");
    let (name, of_type) = (parser.before(end, 1), parser.before(end, 2));
    let is_list = name.kind == Kind::Name && matches!(of_type.text, ">" | "Sources");
    let variable = if is_list { Some(name.text) } else { assigned(parser, end) };
    let is_apart = variable.is_some_and(|variable| parser.lists.is_apart(variable));
    parser.is(Language::C) && (name.text == "]" || is_list) && !is_apart
}

/// Whether a C++ string or joined list is declared here without `=`, as in `string src("…")` and `string src;`.
pub fn is_constructed(parser: &Parser) -> bool {
    let of_type = parser.before(parser.position, 1).text;
    let is_string =
        STRING_TYPES.contains(&of_type) && (parser.ahead(1).text == ";" || parser.ahead(2).is_string());
    let is_list = matches!(of_type, ">" | "Sources") && parser.lists.is_joined(parser.ahead(0).text);
    let follows = matches!(parser.ahead(1).text, ";" | "(" | "{");
    parser.is(Language::C) && (is_string || is_list) && parser.ahead(0).kind == Kind::Name && follows
}

/// Parameters and loop variables get their values at run time, whatever else has the same name.
pub fn forget_bound_names(parser: &mut Parser) {
    let index = parser.position;
    let names = match parser.ahead(0).text {
        "def" | "fn" if parser.ahead(2).text == "(" => index + 2..parser.closers[index + 2],
        "for" => index + 1..index + MAX_TYPE,
        _ => return,
    };
    let host = parser.host;
    let tokens = host.tokens.iter().enumerate().skip(names.start).take(names.len().min(4 * MAX_TYPE));
    for (index, token) in tokens.take_while(|(_, token)| !matches!(token.text, "in" | ";" | "{")) {
        if token.kind == Kind::Name && matches!(parser.before(index, 1).text, "(" | "," | "for") {
            parser.assign(token.text, single(Value::Unknown));
        }
    }
}
