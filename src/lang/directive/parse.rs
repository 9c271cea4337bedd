//! Parses one directive line.

use super::{
    Arg, Call, Directive, Expect, Passed, Requirement, SizeKind, Slice, Statement, Sweep, Variation, View,
};
use crate::data::Tolerance;
use crate::diagnostic::{Location, Result};
use crate::host::limits;
use crate::lang::expr::{
    Binary, DefinedFunction, Env, Expr, GENERATORS, Kind, REDUCTIONS, Range, Token, Tokens, expression,
    outside_quotes,
};

type Parser = fn(&mut Tokens) -> Result<Statement>;

/// Each directive's word, an example for when it is misused, and its parser.
const DIRECTIVES: [(&str, &str, Parser); 30] = [
    (
        "let",
        "let n = 1M, let wg in 32, 64, let k in 1 to 64 by *2, or let twice(x) = 2 * x",
        value_or_function,
    ),
    ("define", "define TILE = 16, define TILE in 8, 16, or define TILE in 8 to 64 by 8", define),
    ("scale", "scale n in 1K, 32K, 1M", |tokens| {
        sweep(tokens).map(|sweep| Statement::Scale(Sweep { is_swept: true, ..sweep }))
    }),
    ("where", "where TILE * TILE <= 256", |tokens| expression(tokens).map(Statement::Where)),
    ("options", "options -cl-fast-relaxed-math", options),
    ("global", "global 1024, or global w, h", |tokens| Ok(Statement::Size(SizeKind::Global, sizes(tokens)?))),
    ("local", "local 16, 16, or local auto", |tokens| {
        Ok(Statement::Size(
            SizeKind::Local,
            if tokens.eat("auto").is_some() { Vec::new() } else { sizes(tokens)? },
        ))
    }),
    ("offset", "offset 4", |tokens| Ok(Statement::Size(SizeKind::Offset, sizes(tokens)?))),
    ("arg", "arg x[n] = random(0, 1), arg out[n], or arg alpha = 2.5", arg),
    ("kernel", "kernel NAME", |tokens| tokens.word("a kernel's name").map(Statement::Kernel)),
    ("variant", "variant NAME", variant),
    ("run", "run KERNEL, run KERNEL(a, b + 4, s[0]), or run KERNEL(size = n / 2)", |tokens| {
        call(tokens).map(Statement::Run)
    }),
    ("setup", "setup KERNEL, or setup KERNEL(a, b)", |tokens| call(tokens).map(Statement::Setup)),
    ("repeat", "repeat 10, or repeat 10 as t", repeat),
    ("end", "end", |_| Ok(Statement::End)),
    ("until", "until more[0] == 0", |tokens| expression(tokens).map(Statement::Until)),
    ("swap", "swap a, b", swap),
    ("fill", "fill count = 0", fill),
    ("copy", "copy next to grid", copy),
    ("scratch", "scratch NAME", |tokens| buffer_names(tokens).map(Statement::Scratch)),
    ("unordered", "unordered NAME", |tokens| buffer_names(tokens).map(Statement::Unordered)),
    ("compare", "compare, or compare a, b", |tokens| Ok(Statement::Compare(split_commas(&tokens.rest())?))),
    ("expect", "expect out = a[i] + b[i], or expect out[0 : count[0]] = iota", expect),
    ("tolerance", "tolerance 4 ulp, tolerance 1e-5 rel, or tolerance 1e-6 abs", tolerance),
    ("bytes", "bytes 3 * 4 * n", |tokens| expression(tokens).map(Statement::Bytes)),
    ("flops", "flops 2 * n", |tokens| expression(tokens).map(Statement::Flops)),
    ("view", "view out heatmap", view),
    ("require", "require global_load_sectors <= n / 8", |tokens| {
        requirements(expression(tokens)?).map(Statement::Require)
    }),
    ("hint", "hint \"Each work-item needs its own id.\"", hint),
    ("vary", "vary n = 1 to 1000, or vary n = 64 to 4K by 64", vary),
];

/// `None` for a line with nothing but a comment.
pub fn directive(line: &Location) -> Result<Option<Directive>> {
    let mut tokens = Tokens::new(line);
    let at = tokens.clone().rest();
    if at.spelling().is_empty() {
        return Ok(None);
    }
    let word = tokens.word("a directive")?;
    let Some((_, example, parse)) = DIRECTIVES.iter().find(|(name, ..)| *name == word.spelling()) else {
        return Err(word
            .error(format!("unknown directive `{}`", word.spelling()))
            .suggest(word.spelling(), DIRECTIVES.iter().map(|(name, ..)| *name)));
    };
    match parse(&mut tokens).and_then(|statement| tokens.finish().map(|()| statement)) {
        Ok(statement) => Ok(Some(Directive { statement, at })),
        Err(error) if error.hint.is_none() => Err(error.hint(format!("for example: {example}"))),
        Err(error) => Err(error),
    }
}

fn list<T>(tokens: &mut Tokens, item: fn(&mut Tokens) -> Result<T>) -> Result<Vec<T>> {
    let mut items = vec![item(tokens)?];
    while tokens.eat(",").is_some() {
        items.push(item(tokens)?);
    }
    Ok(items)
}

/// Splits free text at the commas outside brackets and quotes.
fn split_commas(text: &Location) -> Result<Vec<Location>> {
    if text.spelling().is_empty() {
        return Ok(Vec::new());
    }
    let (mut parts, mut start, mut depth) = (Vec::new(), text.span().start, 0);
    for (at, c) in outside_quotes(text.spelling()).chain([(text.spelling().len(), ',')]) {
        let end = text.span().start + at;
        depth += i32::from(matches!(c, '(' | '[' | '{')) - i32::from(matches!(c, ')' | ']' | '}'));
        if c == ',' && (depth == 0 || end == text.span().end) {
            let part = Tokens::new(&text.at(start..end)).rest();
            if part.spelling().is_empty() {
                return Err(part.error("a value is missing here"));
            }
            parts.push(part);
            start = end + 1;
        }
    }
    Ok(parts)
}

fn sizes(tokens: &mut Tokens) -> Result<Vec<Expr>> {
    let sizes = list(tokens, expression)?;
    match sizes.get(3) {
        Some(extra) => Err(extra.at.error(format!("there can be at most 3 dimensions, not {}", sizes.len()))),
        None => Ok(sizes),
    }
}

fn buffer_names(tokens: &mut Tokens) -> Result<Vec<Location>> {
    list(tokens, |tokens| tokens.word("a buffer's name"))
}

fn value_or_function(tokens: &mut Tokens) -> Result<Statement> {
    let mut ahead = tokens.clone();
    let name = ahead.word("a name")?;
    if ahead.eat("(").is_none() {
        return sweep(tokens).map(Statement::Let);
    }
    *tokens = ahead;
    if GENERATORS.iter().chain(&REDUCTIONS).any(|taken| *taken == name.spelling()) {
        return Err(name.error(format!("`{}` is built in", name.spelling())).hint("choose another name"));
    }
    let mut params: Vec<String> = Vec::new();
    if tokens.peek() != Token::Symbol(")") {
        for param in list(tokens, |tokens| tokens.word("a parameter's name"))? {
            if params.iter().any(|earlier| earlier == param.spelling()) {
                return Err(param.error(format!("there is already a parameter `{}`", param.spelling())));
            }
            params.push(param.spelling().to_owned());
        }
    }
    tokens.require(")")?;
    tokens.require("=")?;
    Ok(Statement::Function(DefinedFunction { name, params, body: expression(tokens)? }))
}

fn sweep(tokens: &mut Tokens) -> Result<Sweep> {
    let name = tokens.word("a name")?;
    if tokens.eat("in").is_some() {
        return Ok(Sweep { name, values: list(tokens, value_or_range)?, is_swept: true });
    }
    tokens.eat("=").ok_or_else(|| tokens.expected("`=` or `in`"))?;
    let value = value_or_range(tokens)?;
    if value.is_range() {
        let hint = format!("write `{} in {}` to sweep over it", name.spelling(), value.text());
        return Err(value.at.error("a range is not one value").hint(hint));
    }
    Ok(Sweep { name, values: vec![value], is_swept: false })
}

fn value_or_range(tokens: &mut Tokens) -> Result<Expr> {
    let low = expression(tokens)?;
    if tokens.eat("to").is_none() {
        return Ok(low);
    }
    let (high, has_step) = (expression(tokens)?, tokens.eat("by").is_some());
    let is_geometric = has_step && tokens.eat("*").is_some();
    let step = has_step.then(|| expression(tokens)).transpose()?;
    let at = low.at.through(&step.as_ref().unwrap_or(&high).at);
    Ok(Expr { kind: Kind::Range(Box::new(Range { low, high, step, is_geometric })), at })
}

fn define(tokens: &mut Tokens) -> Result<Statement> {
    let name = tokens.word("a macro's name")?;
    let is_swept = tokens.eat("in").is_some();
    if !is_swept && tokens.eat("=").is_none() {
        tokens.finish().map_err(|_| tokens.expected("`=`, `in` or nothing"))?;
        let one = Expr { kind: Kind::Number(1usize.into()), at: name.clone() };
        return Ok(Statement::Define(Sweep { name, values: vec![one], is_swept }));
    }
    let text = tokens.rest();
    if is_swept && text.spelling().is_empty() {
        return Err(tokens.expected("a value"));
    }
    let texts = if is_swept { split_commas(&text)? } else { vec![text] };
    let values = texts.into_iter().map(|text| macro_value(text, is_swept)).collect::<Result<_>>()?;
    Ok(Statement::Define(Sweep { name, values, is_swept }))
}

/// What does not parse is text for the compiler, unless it is plainly a range that went wrong.
fn macro_value(text: Location, is_swept: bool) -> Result<Expr> {
    let (mut tokens, mut start) = (Tokens::new(&text), Tokens::new(&text));
    let parsed = if is_swept { value_or_range(&mut tokens) } else { expression(&mut tokens) };
    let parsed = parsed.and_then(|expr| tokens.finish().map(|()| expr));
    let starts_with_number = matches!(start.next(), Ok((Token::Number(_), _)));
    if is_swept && starts_with_number && start.eat("to").is_some() {
        return parsed;
    }
    Ok(parsed.unwrap_or_else(|_| Expr { kind: Kind::Text(text.spelling().to_owned()), at: text }))
}

fn options(tokens: &mut Tokens) -> Result<Statement> {
    let text = tokens.rest();
    // A backslash is part of a Windows path here, and no escape.
    let words = shlex::split(&text.spelling().replace('\\', "/"))
        .ok_or_else(|| text.error("a quote in these options is never closed"))?;
    Ok(Statement::Options(words))
}

fn arg(tokens: &mut Tokens) -> Result<Statement> {
    let name = tokens.word("an argument's name")?;
    let mut shape = Vec::new();
    if tokens.eat("[").is_some() && tokens.eat("]").is_none() {
        shape = sizes(tokens)?;
        tokens.require("]")?;
    }
    let format = tokens.eat("as").map(|_| tokens.word("an image format or a type")).transpose()?;
    let init = tokens.eat("=").map(|_| expression(tokens)).transpose()?;
    if shape.is_empty() && format.is_none() && init.is_none() {
        return Err(tokens.expected("`[LENGTH]` or `= VALUE`"));
    }
    Ok(Statement::Arg(Arg { name, shape, format, init, is_override: false, is_among_steps: false }))
}

fn variant(tokens: &mut Tokens) -> Result<Statement> {
    let name = tokens.rest();
    match name.spelling().chars().all(|c| c.is_alphanumeric() || "_-+.".contains(c))
        && name.spelling().contains(char::is_alphanumeric)
    {
        true => Ok(Statement::Variant(name)),
        false => Err(name.error("a variant needs a name of letters, digits, `_`, `-`, `+` or `.`")),
    }
}

fn call(tokens: &mut Tokens) -> Result<Call> {
    let kernel = tokens.word("a kernel's name")?;
    if tokens.eat("(").is_none() {
        return Ok(Call { kernel, args: None });
    }
    let arguments = if tokens.peek() == Token::Symbol(")") { Vec::new() } else { list(tokens, argument)? };
    tokens.require(")")?;
    let mut passed = Passed::default();
    for (name, value) in arguments {
        match name {
            None if passed.named.is_empty() => passed.in_order.push(value),
            None => {
                let error = value.at.error("this argument has no name, but an earlier one has");
                return Err(error.hint("put those without names first"));
            }
            Some(name) => passed.named.push((name, value)),
        }
    }
    Ok(Call { kernel, args: Some(passed) })
}

fn argument(tokens: &mut Tokens) -> Result<(Option<Location>, Expr)> {
    let mut ahead = tokens.clone();
    let name = ahead.word("").ok().filter(|_| ahead.eat("=").is_some());
    if name.is_some() {
        *tokens = ahead;
    }
    Ok((name, expression(tokens)?))
}

fn repeat(tokens: &mut Tokens) -> Result<Statement> {
    let count = expression(tokens)?;
    let counter = tokens.eat("as").map(|_| tokens.word("a name for the counter")).transpose()?;
    Ok(Statement::Repeat { count, counter: counter.map(|name| name.spelling().to_owned()) })
}

fn swap(tokens: &mut Tokens) -> Result<Statement> {
    let first = tokens.word("a buffer's name")?;
    tokens.require(",")?;
    Ok(Statement::Swap([first, tokens.word("a buffer's name")?]))
}

fn fill(tokens: &mut Tokens) -> Result<Statement> {
    let name = tokens.word("a buffer's name")?;
    tokens.require("=")?;
    Ok(Statement::Fill(name, expression(tokens)?))
}

fn copy(tokens: &mut Tokens) -> Result<Statement> {
    let from = tokens.word("a buffer's name")?;
    tokens.require("to")?;
    Ok(Statement::Copy([from, tokens.word("a buffer's name")?]))
}

fn expect(tokens: &mut Tokens) -> Result<Statement> {
    let (result, slice) = match slice(tokens)? {
        Some((path, slice)) => (path, Some(slice)),
        None => (expression(tokens)?, None),
    };
    tokens.require("=")?;
    Ok(Statement::Expect(Expect { result, slice, wanted: expression(tokens)? }))
}

/// Takes `out[start : end].field`, and nothing if there is no slice.
fn slice(tokens: &mut Tokens) -> Result<Option<(Expr, Slice)>> {
    let mut ahead = tokens.clone();
    let (Ok(name), Some(_)) = (ahead.word(""), ahead.eat("[")) else { return Ok(None) };
    let bound = |tokens: &mut Tokens, after: &'static str| {
        (tokens.peek() != Token::Symbol(after)).then(|| expression(tokens)).transpose()
    };
    let (Ok(start), Some(_)) = (bound(&mut ahead, ":"), ahead.eat(":")) else { return Ok(None) };
    *tokens = ahead;
    let end = bound(tokens, "]")?;
    let close = tokens
        .require("]")
        .map_err(|error| error.hint("a slice has one flat range, as in `out[1 : n - 1]`"))?;
    let mut path = Expr { kind: Kind::Name(name.spelling().to_owned()), at: name.through(&close) };
    while tokens.eat(".").is_some() {
        let field = tokens.word("a field or lane, such as `x`")?;
        path = Expr {
            at: name.through(&field),
            kind: Kind::Member(Box::new(path), field.spelling().to_owned()),
        };
        if path.descendants().len() > limits::NESTING {
            return Err(field.error(format!("this expression is more than {} levels deep", limits::NESTING)));
        }
    }
    Ok(Some((path, Slice { start, end })))
}

fn tolerance(tokens: &mut Tokens) -> Result<Statement> {
    let mut tolerance = Tolerance::default();
    loop {
        let bound = expression(tokens)?;
        let value = Env::default().number(&bound)?.float();
        if value < 0.0 || value.is_nan() {
            return Err(bound.at.error("a tolerance cannot be negative"));
        }
        let unit = tokens.word("`ulp`, `rel` or `abs`")?;
        match unit.spelling() {
            "ulp" | "ulps" => tolerance.ulp = Some(value),
            "rel" => tolerance.rel = Some(value),
            "abs" => tolerance.abs = Some(value),
            other => {
                return Err(unit
                    .error(format!("unknown unit `{other}`"))
                    .suggest(other, ["ulp", "rel", "abs"]));
            }
        }
        if tokens.eat(",").is_none() && !matches!(tokens.peek(), Token::Number(_) | Token::Character(..)) {
            return Ok(Statement::Tolerance(tolerance));
        }
    }
}

fn view(tokens: &mut Tokens) -> Result<Statement> {
    let (buffer, word) = (tokens.word("a buffer's name")?, tokens.word("a view, such as `heatmap`")?);
    match View::ALL.into_iter().find(|view| view.word() == word.spelling()) {
        Some(view) => Ok(Statement::View(buffer, view)),
        None => Err(word
            .error(format!("unknown view `{}`", word.spelling()))
            .suggest(word.spelling(), View::ALL.map(View::word))),
    }
}

/// One for each comparison that `&&` joins.
fn requirements(Expr { kind, at }: Expr) -> Result<Vec<Requirement>> {
    match kind {
        Kind::Binary(Binary::And, sides) => {
            let [left, right] = sides.map(requirements);
            Ok([left?, right?].concat())
        }
        Kind::Binary(relation, sides) if relation.is_comparison() => {
            if sides.iter().any(|side| matches!(side.kind, Kind::Binary(own, _) if own.is_comparison())) {
                return Err(at.error("comparisons do not chain").hint("join two with `&&`"));
            }
            Ok(vec![Requirement { sides: *sides, relation, at }])
        }
        _ => Err(at.error("a budget must be a comparison")),
    }
}

fn hint(tokens: &mut Tokens) -> Result<Statement> {
    match tokens.clone().next()? {
        (Token::Text(text), at) if text.trim().is_empty() => Err(at.error("this hint says nothing")),
        (Token::Text(text), _) => tokens.next().map(|_| Statement::Hint(text.replace("\\\"", "\""))),
        _ => Err(tokens.expected("a text in quotes")),
    }
}

fn vary(tokens: &mut Tokens) -> Result<Statement> {
    let name = tokens.word("a name")?;
    tokens.require("=")?;
    let low = expression(tokens)?;
    tokens.require("to")?;
    let high = expression(tokens)?;
    let step = tokens.eat("by").map(|_| expression(tokens)).transpose()?;
    Ok(Statement::Vary(Variation { name, low, high, step }))
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    fn parse(text: &str) -> Result<Option<Directive>> {
        directive(&Location::line("k.cl".into(), 1, text))
    }

    #[test]
    fn every_example_parses() {
        for (word, examples, _) in DIRECTIVES {
            for example in
                examples.replace(", or ", ", ").replace(&format!(", {word}"), &format!("\n{word}")).lines()
            {
                assert_eq!(parse(&format!("  {example}  // note")).unwrap().unwrap().at.spelling(), example);
            }
        }
    }

    #[test]
    fn mistakes_get_a_column_and_the_nearest_word() {
        for (text, column, hint) in [
            ("gloabl 64", 1, "did you mean `global`?"),
            ("view out heatmpa", 10, "did you mean `heatmap`?"),
            ("tolerance 1 rle", 13, "did you mean `rel`?"),
            ("global 1, 2, 3, 4", 17, "for example: global 1024, or global w, h"),
            ("let n = 1 to 8", 9, "write `n in 1 to 8` to sweep over it"),
            ("offset 4 4", 10, "for example: offset 4"),
        ] {
            let error = parse(text).unwrap_err();
            assert_eq!(
                (error.location.unwrap().column(), error.hint.as_deref()),
                (column, Some(hint)),
                "{text}"
            );
        }
    }

    #[test]
    fn swept_names_and_macros_keep_their_inner_commas() {
        let Statement::Compare(names) = parse("compare a[T=8,n=2], b").unwrap().unwrap().statement else {
            panic!()
        };
        assert_eq!(names.iter().map(Location::spelling).collect::<Vec<_>>(), ["a[T=8,n=2]", "b"]);
        let Statement::Define(define) =
            parse("define F in max(a, b), unsigned int").unwrap().unwrap().statement
        else {
            panic!()
        };
        assert_eq!(define.values.iter().map(Expr::text).collect::<Vec<_>>(), ["max(a, b)", "unsigned int"]);
    }

    #[test]
    fn quotes_hide_comments_commas_and_other_quotes() {
        for text in [
            r#"let c = '"'"#,
            r"let c = '\''",
            "define C = '//'",
            r"arg x = file('a//b\')",
            "define W = it's",
        ] {
            assert_eq!(parse(&format!(r#"{text} // a "note""#)).unwrap().unwrap().at.spelling(), text);
        }
        let line = r#"define C in ',', '(', '"', '\'', '\\' // it's all"#;
        let Statement::Define(define) = parse(line).unwrap().unwrap().statement else { panic!() };
        let values: Vec<_> =
            define.values.iter().map(|value| Env::default().number(value).unwrap()).collect();
        assert_eq!(crate::text::human::join(values, " "), "44 40 34 39 92");
    }

    proptest! {
        #![proptest_config(crate::host::seeded::config())]

        #[test]
        fn any_line_parses_or_is_refused_with_a_place_and_a_hint(word in 0..DIRECTIVES.len(), rest in r#"([-=,()\[\]{}:/"'\\é ]|[0-9]| in | to | by |\*| as |x|auto|ulp){0,10}"#) {
            let text = format!("{} {rest}", DIRECTIVES[word].0);
            match parse(&text) {
                Ok(directive) => prop_assert!(text.starts_with(directive.unwrap().at.spelling())),
                Err(error) => prop_assert!(error.location.is_some() && error.hint.is_some()),
            }
        }
    }
}
