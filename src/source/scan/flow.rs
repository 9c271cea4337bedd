//! Which names flow into which, within one function and regardless of order.

use std::collections::{HashMap, HashSet};

use super::lexer::{Lexeme, closing, inside, nesting};
use super::preprocess::evaluate;

pub struct Flow<'a> {
    /// Every expression assigned to each name.
    assigned: HashMap<&'a str, Vec<&'a [Lexeme]>>,
}

/// The expression that starts at `tokens[0]`, up to a comma, a semicolon or an unmatched bracket.
pub fn expression(tokens: &[Lexeme]) -> &[Lexeme] {
    let mut depth = 0;
    let ends = |token: &Lexeme| {
        depth += nesting(token);
        depth < 0 || (depth == 0 && (token.is(",") || token.is(";")))
    };
    &tokens[..tokens.iter().position(ends).unwrap_or(tokens.len())]
}

/// The names whose values an expression uses: `a[i].x + n` uses `a` and `n`.
pub fn value_names(tokens: &[Lexeme]) -> Vec<&str> {
    let (mut names, mut at) = (Vec::new(), 0);
    while let Some(token) = tokens.get(at) {
        match &*token.text {
            "[" => at = closing(tokens, at),
            "." | "->" => at += 1,
            name if token.is_name() => names.push(name),
            _ => {}
        }
        at += 1;
    }
    names
}

/// The dimension, if a call such as `get_global_id(1)` to one of `functions` starts at `at`.
pub fn id_call(tokens: &[Lexeme], at: usize, functions: &[&str]) -> Option<usize> {
    let is_call = functions.contains(&&*tokens.get(at)?.text) && tokens.get(at + 1)?.is("(");
    is_call
        .then(|| evaluate(inside(tokens, at + 1)))?
        .and_then(|dimension| usize::try_from(dimension).ok())
        .filter(|&dimension| dimension < 3)
}

pub fn is_assignment(token: &Lexeme) -> bool {
    token.text.ends_with('=') && !matches!(&*token.text, "==" | "!=" | "<=" | ">=")
}

impl<'a> Flow<'a> {
    pub fn new(body: &'a [Lexeme]) -> Self {
        Self::read(body, true)
    }

    /// Where pointers get their addresses from, which a store through one does not change.
    pub fn of_addresses(body: &'a [Lexeme]) -> Self {
        Self::read(body, false)
    }

    fn read(body: &'a [Lexeme], counts_stores: bool) -> Self {
        let mut assigned: HashMap<&str, Vec<&[Lexeme]>> = HashMap::new();
        for (at, token) in body.iter().enumerate().filter(|(_, token)| token.is_name()) {
            let mut after = at + 1;
            while body.get(after).is_some_and(|next| next.is("[")) {
                after = closing(body, after) + 1;
            }
            let is_dereferenced = at >= 2 && body[at - 1].is("*") && !body[at - 2].is_name();
            let is_store = after > at + 1 || is_dereferenced;
            if body.get(after).is_some_and(is_assignment) && (counts_stores || !is_store) {
                assigned.entry(&token.text).or_default().push(expression(&body[after + 1..]));
            }
        }
        Self { assigned }
    }

    /// All the names that these ones may take their values from, themselves included.
    pub fn sources(&self, names: impl IntoIterator<Item = &'a str>) -> HashSet<&'a str> {
        let mut found = HashSet::new();
        let mut waiting: Vec<&str> = names.into_iter().collect();
        while let Some(name) = waiting.pop() {
            if found.insert(name) {
                waiting.extend(
                    self.assigned.get(name).into_iter().flatten().flat_map(|value| value_names(value)),
                );
            }
        }
        found
    }

    /// The dimension whose id `name` holds, if it is just one.
    pub fn id_dimension(&self, name: &str) -> Option<usize> {
        let mut dimensions = HashSet::new();
        for source in self.assigned.get_key_value(name).map(|(name, _)| self.sources([*name]))? {
            for value in self.assigned.get(source).into_iter().flatten() {
                // An id that only picks an element says nothing about the element's value.
                let end = value.iter().position(|token| token.is("[")).unwrap_or(value.len());
                dimensions
                    .extend((0..end).filter_map(|at| id_call(value, at, &["get_global_id", "get_group_id"])));
            }
        }
        dimensions.iter().next().copied().filter(|_| dimensions.len() == 1)
    }

    /// The dimension, if `tokens` are just a call of `function` or a name that only ever holds one.
    pub fn plain_id(&self, tokens: &[Lexeme], function: &str) -> Option<usize> {
        let call = match tokens {
            [name] => match self.assigned.get(&*name.text)?[..] {
                [only] => only,
                _ => return None,
            },
            _ => tokens,
        };
        id_call(call, 0, &[function]).filter(|_| call.len() == 4)
    }

    /// Whether `name` is cut out of another number, as a row is out of a flat id.
    pub fn is_quotient(&self, name: &str) -> bool {
        self.assigned
            .get(name)
            .into_iter()
            .flatten()
            .any(|value| value.iter().any(|token| token.is("/") || token.is("%")))
    }
}
