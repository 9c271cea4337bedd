//! Reads the name of an element, such as `out[3, 4].x`.

use std::ops::Range;

use crate::analysis::replay::Pipeline;
use crate::data::Type;
use crate::diagnostic::{Diagnostic, Location, Result};
use crate::lang::expr::{self, Expr, Kind, Tokens};
use crate::plan::{Buffer, Plan};
use crate::results::VariantResult;
use crate::results::debug::Element;
use crate::text::human;

enum Selector<'a> {
    Index(&'a Expr),
    Member(&'a str),
}

/// A buffer's name alone stands for its first wrong value.
pub fn named(text: &str, plan: &Plan, variant: &VariantResult) -> Result<Element> {
    let mut tokens = Tokens::new(&Location::line("--why".into(), 1, text));
    let whole = expr::expression(&mut tokens)?;
    tokens.finish()?;
    let (name, selectors) = taken_apart(&whole)?;
    let buffers = Pipeline::buffers_of(plan);
    let buffer = buffers.iter().find(|buffer| buffer.final_name == name).ok_or_else(|| {
        let error = whole.at.error(format!("there is no buffer `{name}`"));
        let is_local = plan.program.tree.variables.iter().any(|variable| variable.name.is(name));
        match is_local {
            true => error
                .hint("ask about a buffer by the name in its `arg`, and reach local memory with --follow"),
            false => error.suggest(name, buffers.iter().map(|buffer| &*buffer.final_name)),
        }
    })?;
    if let Some(wrong) = first_wrong(variant).filter(|wrong| selectors.is_empty() && wrong.buffer == name) {
        return Ok(wrong);
    }
    let (element, rest) = index(buffer, &selectors, &whole, plan)?;
    let (first, lanes) = (element * buffer.ty.lanes(), lanes(&buffer.ty, rest, &whole, plan)?);
    Ok(Element { buffer: name.to_owned(), lanes: first + lanes.start..first + lanes.end })
}

pub fn first_wrong(variant: &VariantResult) -> Option<Element> {
    let (buffer, mismatch) = variant.mismatch.as_ref()?;
    let lane = mismatch.first.lane;
    (lane < variant.buffer(buffer)?.lanes())
        .then(|| Element { buffer: buffer.clone(), lanes: lane..lane + 1 })
}

fn taken_apart(expr: &Expr) -> Result<(&str, Vec<Selector<'_>>)> {
    let (base, last): (_, Vec<Selector>) = match &expr.kind {
        Kind::Name(name) => return Ok((name, Vec::new())),
        Kind::Index(base, indices) => (base, indices.iter().map(Selector::Index).collect()),
        Kind::Member(base, name) => (base, vec![Selector::Member(name)]),
        _ => {
            let hint = "write one as in `out[17]`, `image[3, 4]` or `bodies[2].pos.x`";
            return Err(expr.at.error("this is no element of a buffer").hint(hint));
        }
    };
    let (name, mut selectors) = taken_apart(base)?;
    selectors.extend(last);
    Ok((name, selectors))
}

fn below(size: usize, index: &Expr, plan: &Plan) -> Result<usize> {
    match plan.env.number(index)?.exact_int() {
        Some(value) if (0..size as i128).contains(&value) => Ok(value as usize),
        Some(value) => Err(index
            .at
            .error(format!("the index {value} is out of range"))
            .hint(format!("choose one from 0 to {}", size - 1))),
        None => Err(index.at.error("an index must be a whole number")),
    }
}

/// One index is flat, whatever the shape. Also gives the selectors that are left.
fn index<'a>(
    buffer: &Buffer,
    selectors: &'a [Selector<'a>],
    whole: &Expr,
    plan: &Plan,
) -> Result<(usize, &'a [Selector<'a>])> {
    let leading =
        selectors.iter().map_while(|own| if let Selector::Index(index) = own { Some(*index) } else { None });
    let indices: Vec<&Expr> = leading.take(buffer.shape.len()).collect();
    let flat = match indices[..] {
        [] if buffer.len() == 1 => 0,
        [index] => below(buffer.len(), index, plan)?,
        _ if indices.len() == buffer.shape.len() => {
            let mut sides = indices.iter().zip(&buffer.shape);
            sides.try_fold(0, |flat, (index, &size)| {
                Ok::<_, Diagnostic>(flat * size + below(size, index, plan)?)
            })?
        }
        _ => {
            let (name, zeros) = (&buffer.final_name, human::join(buffer.shape.iter().map(|_| 0), ", "));
            return Err(whole
                .at
                .error(format!("`{name}` has {} elements", human::extent(&buffer.shape)))
                .hint(format!("name one, as in `{name}[{zeros}]`")));
        }
    };
    Ok((flat, &selectors[indices.len()..]))
}

fn lanes(ty: &Type, selectors: &[Selector], whole: &Expr, plan: &Plan) -> Result<Range<usize>> {
    let Some((selector, rest)) = selectors.split_first() else { return Ok(0..ty.lanes()) };
    let (first, part) = match (selector, ty) {
        (Selector::Index(index), Type::Array(item, len)) => {
            (below(*len, index, plan)? * item.lanes(), *item.clone())
        }
        (Selector::Index(index), Type::Vector(scalar, len)) => {
            (below(*len, index, plan)?, Type::Scalar(*scalar))
        }
        (Selector::Index(index), _) => {
            let message = format!("there is one index too many, as this is {}", human::with_article(ty));
            return Err(index.at.error(message).hint("leave it out"));
        }
        (Selector::Member(name), _) => {
            let found = ty.member(name).filter(|_| !matches!(ty, Type::Array(..)));
            let (lanes, part) = found.ok_or_else(|| {
                let error = whole.at.error(format!("{} has no member `{name}`", human::with_article(ty)));
                error.suggest(name, ty.fields().iter().map(|field| &*field.name))
            })?;
            (lanes.first().copied().unwrap_or(0), part)
        }
    };
    let within = lanes(&part, rest, whole, plan)?;
    Ok(first + within.start..first + within.end)
}
