//! What a function's arrays of fixed size say about its arguments and its range. Nothing catches
//! an overrun of these, so guesses have to fit them from the start.

use std::collections::{HashMap, HashSet};

use super::declarations::declarator;
use super::flow::{Flow, expression};
use super::lexer::{Lexeme, closing, inside, split};
use super::loops::Loop;
use super::preprocess::evaluate;

/// One `[…]` after the name of a private or local array.
pub struct Subscript<'a> {
    /// Where the array's name stands in the body.
    pub at: usize,
    pub index: &'a [Lexeme],
    /// The array's length in this dimension.
    pub len: usize,
    is_store: bool,
}

/// The dimensions of each `local` array of known size.
pub fn local_arrays(body: &[Lexeme]) -> Vec<Vec<usize>> {
    let starts = (0..body.len()).filter(|&at| body[at].is("local") || body[at].is("__local"));
    let arrays = starts
        .map(|at| declarator(expression(&body[at..])))
        .filter(|array| !array.is_pointer && !array.dimensions.is_empty());
    arrays.filter_map(|array| array.dimensions.into_iter().collect()).collect()
}

/// `params` are no arrays, although a subscript may be their first mention.
pub fn subscripts<'a>(body: &'a [Lexeme], params: &[&'a str]) -> Vec<Subscript<'a>> {
    let mut seen: HashSet<&str> = params.iter().copied().collect();
    let mut lengths: HashMap<&str, Vec<usize>> = HashMap::new();
    let mut found = Vec::new();
    for (at, name) in body.iter().enumerate().skip(1).filter(|(_, token)| token.is_name()) {
        let (mut indices, mut end) = (Vec::new(), at + 1);
        while body.get(end).is_some_and(|token| token.is("[")) {
            indices.push(inside(body, end));
            end = closing(body, end) + 1;
        }
        if seen.insert(&name.text) && (body[at - 1].is_name() || body[at - 1].is(",")) {
            let sides = indices.into_iter().map_while(constant);
            lengths.insert(&name.text, sides.collect());
        } else if let Some(sides) = lengths.get(&*name.text) {
            let is_store = body.get(end).is_some_and(|token| token.is("="));
            found.extend(indices.into_iter().zip(sides).map(|(index, &len)| Subscript {
                at,
                index,
                len,
                is_store,
            }));
        }
    }
    found
}

fn constant(tokens: &[Lexeme]) -> Option<usize> {
    usize::try_from(evaluate(tokens)?).ok().filter(|&value| value > 0)
}

/// `n` and the length of `a`, for `for (k = 0; k < n; k++) a[k] = …`.
pub fn capped_bound<'a>(each: &Loop<'a>, subscripts: &[Subscript]) -> Option<(&'a str, usize)> {
    let [counter, comparison, bound] = each.condition else { return None };
    let is_counted = |subscript: &&Subscript| {
        each.span.contains(&subscript.at) && matches!(subscript.index, [index] if index.text == counter.text)
    };
    let len = subscripts.iter().filter(is_counted).map(|subscript| subscript.len).min()?;
    Some((&bound.text, if comparison.is("<=") { len - 1 } else { len }))
}

impl Subscript<'_> {
    /// The dimension of the global id that is the whole index.
    pub fn global_id(&self, flow: &Flow) -> Option<usize> {
        flow.plain_id(self.index, "get_global_id")
    }

    /// A dimension and the group's side in it, for `tile[local_id + counter * SIDE] = …`.
    pub fn group_side(&self, flow: &Flow, loops: &[Loop]) -> Option<(usize, usize)> {
        let terms = split(self.index, "+");
        let (&[a, b], true) = (&terms[..], self.is_store) else { return None };
        let is_counter = |factor: &[Lexeme]| matches!(factor, [name] if loops.iter().any(|each| each.counter() == Some(&name.text)));
        [(a, b), (b, a)].into_iter().find_map(|(id, product)| {
            let side = match split(product, "*")[..] {
                [counter, side] | [side, counter] if is_counter(counter) => constant(side)?,
                _ => return None,
            };
            Some((flow.plain_id(id, "get_local_id")?, side)).filter(|_| side.is_power_of_two())
        })
    }
}
