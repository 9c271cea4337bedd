//! Walks the host's statements and expressions, as far as they concern strings.

use super::calls::{self, Call};
use super::expression::{Assembly, Change, Parts, Sum, Value, join, lone_name, single};
use super::lexer::Kind;
use super::lists::Lists;
use super::literal::Language;
use super::parser::Parser;
use super::strings::Host;
use super::targets;

/// Brackets that are nested more deeply are skipped, which bounds the recursion.
const MAX_DEPTH: usize = 48;
const KEYWORDS: [&str; 9] = ["return", "else", "case", "extern", "include", "if", "in", "while", "yield"];

pub fn sums<'a>(host: &'a Host<'a>, lists: &'a Lists<'a>) -> Vec<Sum<'a>> {
    let mut parser = Parser::new(host, lists);
    let values = items(&mut parser);
    parser.keep_all(values);
    parser.sums
}

/// Reads to the end of the brackets in hand, and gives the values between the commas.
fn items<'a>(parser: &mut Parser<'a>) -> Vec<Parts<'a>> {
    let mut items = Vec::new();
    let mut item_start = parser.position;
    let mut item = None;
    while parser.position < parser.end {
        let start = parser.position;
        if parser.ahead(0).text == "," {
            items.push(item.take().unwrap_or_else(|| single(Value::Unknown)));
            parser.position += 1;
            item_start = parser.position;
        } else if let Some(parts) = statement(parser) {
            if start == item_start && matches!(parser.ahead(0).text, "," | "") {
                item = Some(parts);
            } else {
                parser.keep(parts);
            }
        }
    }
    if item_start < parser.end {
        items.push(item.unwrap_or_else(|| single(Value::Unknown)));
    }
    items
}

/// Moves on by at least a token, and gives the value if what it has read is just a value.
fn statement<'a>(parser: &mut Parser<'a>) -> Option<Parts<'a>> {
    let (start, first) = (parser.position, parser.ahead(0));
    if first.text != "=" {
        parser.begin_statement();
    }
    targets::forget_bound_names(parser);
    if parser.is_at_docstring() {
        parser.position += 1;
    } else if first.text == "=" {
        parser.position += 1;
        assignment(parser, targets::assigned(parser, start));
    } else if first.kind == Kind::Directive && parser.ahead(1).text == "define" {
        let name = parser.ahead(2).text;
        parser.position += 3;
        assignment(parser, Some(name));
    } else if targets::is_constructed(parser) {
        parser.position += 1;
        // As in `Sources sources(1, source)`.
        let is_counted = parser.ahead(1).text == "1";
        let values = if parser.ahead(0).text == ";" { Vec::new() } else { group(parser) };
        let mut parts = Vec::new();
        values.into_iter().skip(is_counted.into()).for_each(|value| join(&mut parts, value, first.start));
        parser.assign(first.text, parts);
    } else if let Some(parts) = sum(parser) {
        return update(parser, parts);
    } else {
        parser.position = parser.position.max(start + 1);
    }
    None
}

fn assignment<'a>(parser: &mut Parser<'a>, target: Option<&'a str>) {
    let statement = parser.statement;
    let list = target.and_then(|name| joined_list(parser, name));
    let mut parts = list.or_else(|| sum(parser)).unwrap_or_else(|| single(Value::Unknown));
    let is_keyword_argument = parser.is(Language::Python) && parser.depth > 0;
    let is_whole = parser.ahead(0).kind == Kind::LineEnd || matches!(parser.ahead(0).text, ";" | ",");
    parser.statement = statement;
    let variable = if is_keyword_argument { None } else { target };
    match variable {
        Some(name) if is_whole => parser.assign(name, parts),
        Some(name) => {
            parts = parser.keep_all(vec![parts]);
            parser.assign(name, parts);
        }
        None => parser.keep(parts),
    }
}

/// Reads a list that is written in place, if it goes into a variable that the host joins.
fn joined_list<'a>(parser: &mut Parser<'a>, name: &str) -> Option<Parts<'a>> {
    let skipped = match (parser.ahead(0).text, parser.ahead(1).text, parser.ahead(2).text) {
        ("vec", "!", "[") => 2,
        ("&", "[", _) => 1,
        ("[", ..) => 0,
        ("(", ..) if parser.is(Language::Python) => 0,
        _ => return None,
    };
    let (at, opening) = (parser.ahead(0).start, parser.position + skipped);
    let after = parser.ahead(parser.closers[opening] + 1 - parser.position);
    if !parser.lists.is_joined(name) || !(after.kind == Kind::LineEnd || after.text == ";") {
        return None;
    }
    parser.position = opening;
    let (elements, separator) = (group(parser), parser.separator(name));
    Some(calls::joined(parser, elements, separator, at))
}

/// Reads `+=`, `<<` and `%=`, or else gives the value back.
fn update<'a>(parser: &mut Parser<'a>, left: Parts<'a>) -> Option<Parts<'a>> {
    let is_update = |parser: &Parser| matches!(parser.ahead(0).text, "+=" | "<<" | "%=");
    if !is_update(parser) {
        return Some(left);
    }
    let Some(name) = lone_name(&left) else { return Some(left) };
    while is_update(parser) {
        let (statement, operator) = (parser.statement, parser.take());
        let list = if parser.ahead(0).text == "[" { joined_list(parser, name) } else { None };
        let is_list = list.is_some();
        let mut right = list.or_else(|| sum(parser)).unwrap_or_else(|| single(Value::Unknown));
        parser.statement = statement;
        if parser.ahead(0).text == "if" {
            right = parser.keep_all(vec![right]);
        }
        if operator.text == "%=" {
            let change = Change { at: operator.start, how: Assembly::Formatted };
            parser.change(left.clone(), change, vec![right]);
        } else if is_list {
            parser.push(name, right, operator.start);
        } else if !matches!(name, "cout" | "cerr" | "clog") {
            parser.append(name, right, operator.start);
        }
    }
    None
}

fn sum<'a>(parser: &mut Parser<'a>) -> Option<Parts<'a>> {
    let mut left = parser.ahead(0);
    let mut parts = term(parser)?;
    loop {
        let next = parser.ahead(0);
        if next.text == "+" {
            parser.position += 1;
        } else if parser.skip_directives_between_strings(left) {
            join(&mut parts, single(Value::Unknown), next.start);
        } else if !parser.is_adjacent_to(left) {
            return Some(parts);
        }
        left = parser.ahead(0);
        let right = term(parser).unwrap_or_else(|| single(Value::Unknown));
        join(&mut parts, right, next.start);
    }
}

fn term<'a>(parser: &mut Parser<'a>) -> Option<Parts<'a>> {
    let mut parts = operand(parser)?;
    while parser.ahead(0).text == "%" || (parser.ahead(0).text == "*" && parser.is(Language::Python)) {
        let operator = parser.take();
        let how = if operator.text == "%" { Assembly::Formatted } else { Assembly::Concatenated };
        let change = Change { at: operator.start, how };
        let arguments =
            if parser.ahead(0).text == "(" { group(parser) } else { Vec::from_iter(operand(parser)) };
        parts = parser.change(parts, change, arguments);
    }
    Some(parts)
}

/// A value with the fields and calls that follow it.
fn operand<'a>(parser: &mut Parser<'a>) -> Option<Parts<'a>> {
    parser.skip_prefixes();
    let mut parts = primary(parser)?;
    while matches!(parser.ahead(0).text, "." | "->" | "::") && parser.ahead(1).kind == Kind::Name {
        let owner = parser.before(parser.position, 1).text;
        let (is_path, name) = (parser.take().text == "::", parser.take());
        parts = if name.text == "join"
            && parser.ahead(0).text == "("
            && matches!(parser.ahead(1).text, "[" | "(")
        {
            let end = parser.closers[parser.position];
            parser.position += 1;
            let elements = group(parser);
            let is_whole = parser.position == end;
            let rest = within(parser, parser.position, end);
            parser.keep_all(rest);
            if is_whole {
                calls::joined(parser, elements, parts, name.start)
            } else {
                parser.keep_all(elements)
            }
        } else {
            match arguments(parser).map(|arguments| Call { owner, name, arguments }) {
                Some(call) if is_path => calls::function(parser, call),
                Some(call) => calls::method(parser, parts, call),
                None => {
                    parser.keep(parts);
                    single(Value::Name(name.text))
                }
            }
        };
    }
    Some(parts)
}

fn primary<'a>(parser: &mut Parser<'a>) -> Option<Parts<'a>> {
    let token = parser.ahead(0);
    match token.kind {
        _ if matches!(token.text, "(" | "[" | "{") => Some(brackets(parser)),
        Kind::String(index) => {
            parser.position += 1;
            let text = single(Value::Text(index));
            let Some(change) = parser.host.strings[index].change else { return Some(text) };
            Some(parser.change(text, change, calls::fields(parser, index)))
        }
        Kind::Name if !KEYWORDS.contains(&token.text) => {
            parser.position += 1;
            let Some(arguments) = arguments(parser) else { return Some(single(Value::Name(token.text))) };
            Some(calls::function(parser, Call { owner: "", name: token, arguments }))
        }
        Kind::Number => {
            parser.position += 1;
            Some(single(Value::Unknown))
        }
        _ => None,
    }
}

fn brackets<'a>(parser: &mut Parser<'a>) -> Parts<'a> {
    let (open, index) = (parser.ahead(0), parser.position);
    let mut elements = group(parser);
    match (open.text, parser.ahead(0).text, parser.ahead(1).text) {
        ("(", ..) if elements.len() == 1 => elements.remove(0),
        ("[", ".", "join" | "concat") => {
            let at = parser.ahead(1).start;
            parser.position += 2;
            let separator = arguments(parser).unwrap_or_default().concat();
            calls::joined(parser, elements, separator, at)
        }
        ("{", ..) if targets::is_array(parser, index) => {
            let last = parser.before(parser.position, 2);
            if matches!(last.text, "NULL" | "nullptr" | "0") {
                elements.pop();
            }
            calls::joined(parser, elements, Vec::new(), open.start)
        }
        ("{", ..) if parser.follows_sized_string(&elements) => calls::without_length(parser, elements),
        _ if parser.lists.is_built(index) => calls::joined(parser, elements, Vec::new(), open.start),
        _ if elements.len() > 1 => parser.keep_elements(elements, open.start),
        _ => parser.keep_all(elements),
    }
}

fn arguments<'a>(parser: &mut Parser<'a>) -> Option<Vec<Parts<'a>>> {
    let is_macro = parser.ahead(0).text == "!" && matches!(parser.ahead(1).text, "(" | "{");
    parser.position += usize::from(is_macro);
    (is_macro || parser.ahead(0).text == "(").then(|| group(parser))
}

/// Reads the brackets that open here.
fn group<'a>(parser: &mut Parser<'a>) -> Vec<Parts<'a>> {
    within(parser, parser.position + 1, parser.closers[parser.position])
}

/// Reads up to the closing bracket at `end`, and moves past it.
fn within<'a>(parser: &mut Parser<'a>, start: usize, end: usize) -> Vec<Parts<'a>> {
    let outer = (parser.end, parser.depth, parser.statement);
    (parser.position, parser.end, parser.depth) = (start, end, parser.depth + 1);
    let items = if parser.depth < MAX_DEPTH { items(parser) } else { vec![single(Value::Unknown)] };
    (parser.end, parser.depth, parser.statement) = outer;
    parser.position = end + 1;
    items
}
