//! What the well-known functions and methods do to a string.

use super::expression::{Assembly, Change, Part, Parts, Sum, Trim, Value, join, lone_name, single};
use super::lexer::Token;
use super::literal::Language;
use super::parser::Parser;
use crate::text::is_among;

/// These keep the text, apart from the indentation of its lines.
const KEEPING_METHODS: &str = "as_bytes as_ptr as_ref as_str c_str clone data decode encode expect into \
    str to_owned to_str to_string unwrap";
const KEEPING_FUNCTIONS: &str = "c_char_p dedent from str strdup string string_view";
const REPLACING_METHODS: &str = "erase lower removeprefix removesuffix replace replace_range replacen \
    to_lowercase to_uppercase translate trim_end_matches trim_matches trim_start_matches upper";
/// What these are given is for people to read.
const MESSAGES: &str =
    "critical debug eprint eprintln error fprintf info panic print printf println puts warn warning";

pub struct Call<'a> {
    /// The `String` of `String::new`.
    pub owner: &'a str,
    pub name: Token<'a>,
    pub arguments: Vec<Parts<'a>>,
}

pub fn method<'a>(parser: &mut Parser<'a>, receiver: Parts<'a>, mut call: Call<'a>) -> Parts<'a> {
    let at = call.name.start;
    let adds_char = call.arguments.len() == 1 && parser.before(parser.position, 2).text.starts_with('\'');
    let appends = match call.name.text {
        "append" => parser.is(Language::C) && call.arguments.len() == 1,
        "push" | "push_back" => adds_char,
        name => name == "push_str",
    };
    match (call.name.text, lone_name(&receiver)) {
        ("append" | "push" | "push_back" | "emplace_back", Some(list))
            if parser.lists.is_joined(list) && !appends && !call.arguments.is_empty() =>
        {
            // `append` in C++ takes a count to cut the text, and `emplace_back` the text's length.
            let is_cut = call.name.text == "append" && call.arguments.len() > 1;
            let element =
                if is_cut { parser.keep_all(call.arguments) } else { without_length(parser, call.arguments) };
            parser.push(list, element, at);
            single(Value::Unknown)
        }
        ("extend" | "pop" | "pop_back" | "remove" | "reverse", Some(list))
            if parser.lists.is_joined(list) =>
        {
            parser.append(list, single(Value::Unknown), at);
            parser.keep_all(call.arguments)
        }
        ("clear", Some(list)) if parser.lists.is_joined(list) => {
            parser.assign(list, Vec::new());
            single(Value::Unknown)
        }
        ("join" | "concat", Some(list)) if parser.is(Language::Rust) && parser.lists.is_joined(list) => {
            receiver
        }
        ("join", _) if parser.is(Language::Python) && is_joined_list(parser, &call.arguments) => {
            call.arguments.remove(0)
        }
        // The builders of the `ocl` crate join all that a chain of these is given.
        ("src", _) if parser.is(Language::Rust) && call.arguments.len() == 1 => {
            let is_first = call.owner != ")" || matches!(receiver[..], [Part { value: Value::Unknown, .. }]);
            if is_first {
                return call.arguments.remove(0);
            }
            joined(parser, vec![receiver, call.arguments.remove(0)], Vec::new(), at)
        }
        (name @ ("strip" | "lstrip" | "rstrip" | "trim" | "trim_start" | "trim_end"), _) => {
            let chars = match call.arguments.concat()[..] {
                [] => None,
                [Part { value: Value::Text(string), .. }] => Some(string),
                _ => return parser.change(receiver, Change { at, how: Assembly::Replaced }, Vec::new()),
            };
            let (start, end) =
                (!matches!(name, "rstrip" | "trim_end"), !matches!(name, "lstrip" | "trim_start"));
            trimmed(receiver, Trim { start, end, chars }, at)
        }
        (_, Some(name)) if appends => {
            parser.append(name, call.arguments.concat(), at);
            receiver
        }
        ("append" | "push" | "push_back" | "emplace_back" | "write", _) => {
            call.arguments.push(receiver);
            parser.keep_elements(call.arguments, at)
        }
        ("insert" | "insert_str", Some(name)) => {
            parser.append(name, single(Value::Unknown), at);
            parser.keep_all(call.arguments)
        }
        ("format" | "format_map" | "arg" | "substitute" | "safe_substitute", _) => {
            parser.change(receiver, Change { at, how: Assembly::Formatted }, call.arguments)
        }
        (name, _) if is_among(name, REPLACING_METHODS) => {
            parser.change(receiver, Change { at, how: Assembly::Replaced }, call.arguments)
        }
        (name, _) if is_among(name, KEEPING_METHODS) => receiver,
        _ => {
            parser.keep(receiver);
            function(parser, call)
        }
    }
}

pub fn function<'a>(parser: &mut Parser<'a>, call: Call<'a>) -> Parts<'a> {
    let Call { owner, name, mut arguments } = call;
    let at = name.start;
    let first_name = arguments.first().and_then(|first| lone_name(first));
    match (name.text, first_name) {
        ("concat", _) => joined(parser, arguments, Vec::new(), at),
        ("new" | "with_capacity", _) if matches!(owner, "String" | "Vec") => Vec::new(),
        ("new", _) if owner == "CString" => arguments.concat(),
        ("make_pair", _) if parser.follows_sized_string(&arguments) => without_length(parser, arguments),
        ("cleandoc" | "indoc", _) if arguments.len() == 1 => {
            trimmed(arguments.remove(0), Trim { start: true, end: name.text == "cleandoc", chars: None }, at)
        }
        ("format" | "vformat" | "formatdoc" | "Template", _) => format(parser, arguments, at),
        ("sprintf" | "asprintf" | "snprintf" | "sprintf_s" | "write" | "writeln", _)
            if arguments.len() > 1 =>
        {
            let skipped = if matches!(name.text, "snprintf" | "sprintf_s") { 2 } else { 1 };
            let result = format(parser, arguments.split_off(skipped), at);
            match first_name {
                Some(buffer) if name.text.starts_with("write") => parser.append(buffer, result, at),
                Some(buffer) => parser.assign(buffer, result),
                None => parser.keep(result),
            }
            single(Value::Unknown)
        }
        ("strcpy" | "strcat", Some(buffer)) if arguments.len() == 2 => {
            let added = arguments.remove(1);
            if name.text == "strcpy" {
                parser.assign(buffer, added)
            } else {
                parser.append(buffer, added, at)
            }
            single(Value::Name(buffer))
        }
        ("sub" | "regex_replace" | "replace_all", _) => {
            for subject in arguments {
                parser.change(subject, Change { at, how: Assembly::Replaced }, Vec::new());
            }
            single(Value::Unknown)
        }
        (name, _) if is_among(name, KEEPING_FUNCTIONS) && arguments.len() == 1 => arguments.remove(0),
        (name, _) if is_among(name, MESSAGES) || is_exception(name) => single(Value::Unknown),
        _ => parser.keep_all(arguments),
    }
}

pub fn joined<'a>(
    parser: &mut Parser<'a>,
    elements: Vec<Parts<'a>>,
    separator: Parts<'a>,
    at: usize,
) -> Parts<'a> {
    // As a sum of its own, the separator counts against the limit on repeats.
    parser.sums.push(Sum { parts: separator, ..Sum::default() });
    let separator = single(Value::Sum(parser.sums.len() - 1));
    let mut parts = Vec::new();
    for (index, element) in elements.into_iter().enumerate() {
        if index > 0 {
            join(&mut parts, separator.clone(), at);
        }
        join(&mut parts, element, at);
    }
    parts
}

fn is_joined_list(parser: &Parser, arguments: &[Parts]) -> bool {
    matches!(arguments, [only] if lone_name(only).is_some_and(|list| parser.lists.is_joined(list)))
}

/// The first of the values. There must be one.
pub fn without_length<'a>(parser: &mut Parser<'a>, mut values: Vec<Parts<'a>>) -> Parts<'a> {
    parser.keep_all(values.split_off(1));
    values.remove(0)
}

fn trimmed(subject: Parts, how: Trim, at: usize) -> Parts {
    let mut parts = single(Value::TrimFrom);
    join(&mut parts, subject, at);
    join(&mut parts, single(Value::TrimTo(how)), at);
    parts
}

/// The variables that a format string names, as in `{src}`.
pub fn fields<'a>(parser: &Parser<'a>, string: usize) -> Vec<Parts<'a>> {
    let after_braces = parser.host.strings[string].value.text().split('{').skip(1);
    let names = after_braces.filter_map(|rest| rest.split_once('}')?.0.rsplit('.').next());
    names.filter(|name| !name.is_empty()).map(|name| single(Value::Name(name))).collect()
}

/// The first argument is the format.
fn format<'a>(parser: &mut Parser<'a>, mut arguments: Vec<Parts<'a>>, at: usize) -> Parts<'a> {
    let subject = if arguments.is_empty() { Vec::new() } else { arguments.remove(0) };
    if let [part] = subject[..]
        && let Value::Text(string) = part.value
    {
        arguments.extend(fields(parser, string));
    }
    parser.change(subject, Change { at, how: Assembly::Formatted }, arguments)
}

fn is_exception(name: &str) -> bool {
    ["Error", "Exception", "_error"].iter().any(|ending| name.ends_with(ending))
}
