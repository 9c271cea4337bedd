//! A macro, as its `#define` gives it.

use std::cell::Cell;

use ustr::{Ustr, UstrMap};

use crate::source::Token;

pub struct Macro {
    pub name: Ustr,
    pub kind: Kind,
    pub body: Vec<Part>,
    /// Whether its expansion is being read, in which it does not expand again.
    pub is_open: Cell<bool>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Kind {
    Object,
    /// A variadic one counts its `...` among its parameters.
    Function {
        params: usize,
        is_variadic: bool,
    },
    Line,
    File,
    Counter,
    Pragma,
}

/// One operand of a body.
pub struct Part {
    pub operand: Operand,
    pub spaced: bool,
    /// Whether a `##` stands before it.
    pub is_pasted: bool,
}

pub enum Operand {
    Token(Token),
    Param(usize),
    /// `#param`
    Stringified(usize),
    /// `__VA_OPT__(…)`
    IfVariadic(Vec<Part>),
}

impl Macro {
    fn new(name: Ustr, kind: Kind, body: Vec<Part>) -> Self {
        Self { name, kind, body, is_open: Cell::new(false) }
    }

    pub fn built_ins() -> impl Iterator<Item = Self> {
        [
            ("__LINE__", Kind::Line),
            ("__FILE__", Kind::File),
            ("__COUNTER__", Kind::Counter),
            ("_Pragma", Kind::Pragma),
        ]
        .into_iter()
        .map(|(name, kind)| Self::new(name.into(), kind, Vec::new()))
    }

    /// `line` is what follows `#define`. `None` if it is malformed.
    pub fn read(line: &[Token]) -> Option<Self> {
        let (name, rest) = line.split_first().filter(|(name, _)| name.is_name())?;
        if !rest.first().is_some_and(|open| open.is("(") && !open.spaced) {
            return Some(Self::new(name.text, Kind::Object, parts(rest, None)?));
        }
        let close = rest.iter().position(|token| token.is(")"))?;
        let (mut params, mut is_variadic) = (UstrMap::default(), false);
        let listed = &rest[1..close];
        let count = if listed.is_empty() { 0 } else { usize::MAX };
        for param in listed.split(|token| token.is(",")).take(count) {
            let (param, has_dots) = match *param {
                _ if is_variadic => return None,
                [dots] if dots.is("...") => ("__VA_ARGS__".into(), true),
                [param, dots] if param.is_name() && dots.is("...") => (param.text, true),
                [param] if param.is_name() => (param.text, false),
                _ => return None,
            };
            is_variadic = has_dots;
            if params.insert(param, params.len()).is_some() {
                return None;
            }
        }
        let kind = Kind::Function { params: params.len(), is_variadic };
        Some(Self::new(name.text, kind, parts(&rest[close + 1..], Some(&params))?))
    }

    pub fn stringifies(&self) -> bool {
        self.body.iter().any(|part| matches!(part.operand, Operand::Stringified(_) | Operand::IfVariadic(_)))
    }
}

/// An object-like macro has no `params`, and `#` means nothing in it.
fn parts(mut body: &[Token], params: Option<&UstrMap<usize>>) -> Option<Vec<Part>> {
    let position = |token: &Token| params?.get(&token.text).copied();
    let (mut parts, mut is_pasted) = (Vec::new(), false);
    while let Some(&token) = body.split_off_first() {
        let operand = match token.spelling() {
            "##" if parts.is_empty() || body.is_empty() => return None,
            "##" => {
                is_pasted = true;
                continue;
            }
            "#" if params.is_some() => Operand::Stringified(position(body.split_off_first()?)?),
            "__VA_OPT__" if params.is_some() => {
                let inside =
                    bracketed(body).filter(|inside| !inside.iter().any(|token| token.is("__VA_OPT__")))?;
                body = &body[inside.len() + 2..];
                Operand::IfVariadic(self::parts(inside, params)?)
            }
            _ => position(&token).map_or(Operand::Token(token), Operand::Param),
        };
        parts.push(Part {
            operand,
            spaced: token.spaced && !parts.is_empty(),
            is_pasted: std::mem::take(&mut is_pasted),
        });
    }
    Some(parts)
}

/// What is between the `(` that `tokens` start with and its partner.
pub fn bracketed(tokens: &[Token]) -> Option<&[Token]> {
    let mut depth = 0;
    let close = tokens.iter().position(|token| {
        depth += i32::from(token.is("(")) - i32::from(token.is(")"));
        depth <= 0
    })?;
    tokens.get(1..close)
}
