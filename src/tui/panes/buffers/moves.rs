//! Where the cursor goes.

use super::shown::Shown;
use super::table;
use crate::data;
use crate::diagnostic::{Diagnostic, Location, Result};
use crate::lang::View;
use crate::lang::expr::{self, Env, Tokens};
use crate::plan::{Plan, Rounds};
use crate::results::BufferResult;
use crate::text::human;
use crate::tui::keys::Motion;

/// The element after a motion. `stride` is how many elements lie under one cell of a picture.
pub fn element_after(motion: Motion, shown: &Shown, page: usize, stride: usize) -> usize {
    let (element, len) = (shown.element, shown.array.len());
    let (columns, rows) = shown.grid();
    let (column, row) = (element % columns, element / columns);
    let cells = |step: isize| Motion::Rows(step * stride as isize);
    let target = match (shown.view, motion) {
        (_, Motion::Start | Motion::End) => motion.apply(element, len, page),
        (View::Table | View::Hex, _) if !shown.is_grid() => motion.apply(element, len, page),
        (View::Plot | View::Histogram, Motion::Columns(step) | Motion::Rows(step)) => {
            cells(step).apply(element, len, 0)
        }
        (View::Plot | View::Histogram, _) => motion.apply(element, len, 20 * stride),
        (_, Motion::Columns(step)) => row * columns + cells(step).apply(column, columns, 0),
        (_, Motion::Rows(step)) => cells(step).apply(row, rows, 0) * columns + column,
        _ => motion.apply(row, rows, page * stride) * columns + column,
    };
    target.min(len - 1)
}

/// In the list: the buffer and the lane one column to the left or right.
pub fn column_after(step: isize, shown: &Shown) -> Option<(String, usize)> {
    if let Some(lane) = shown.lane.checked_add_signed(step).filter(|&lane| lane < shown.array.layout.lanes())
    {
        return Some((shown.buffer.name.clone(), lane));
    }
    let buffers = table::in_order(shown.variant);
    let at = buffers.iter().position(|buffer| buffer.name == shown.buffer.name)?;
    let next = buffers.get(at.checked_add_signed(step)?)?;
    Some((next.name.clone(), if step > 0 { 0 } else { next.ty.lanes() - 1 }))
}

/// Expressions with commas between them. `what` names one in an error.
fn numbers(text: &str, env: &Env, what: &str) -> Result<Vec<usize>> {
    let mut tokens = Tokens::new(&Location::line("".into(), 1, text));
    let mut numbers = Vec::new();
    while numbers.is_empty() || tokens.eat(",").is_some() {
        numbers.push(env.count(&expr::expression(&mut tokens)?, 0, what)?);
    }
    tokens.finish()?;
    Ok(numbers)
}

/// Takes `17` or `steps / 2`.
pub fn round_named(text: &str, plan: &Plan) -> Result<usize> {
    let count = Rounds::of(&plan.timed).count;
    match numbers(text, &plan.env, "a round")?[..] {
        [round] if round <= count => Ok(round),
        _ => Err(Diagnostic::input(format!("there is no round {text}")).hint(format!("give 0 to {count}"))),
    }
}

/// Takes `17`, `n - 1` or `3, 4`.
pub fn element_named(text: &str, shown: &Shown) -> Result<usize> {
    let env = shown.variant.plan.as_ref().map_or_else(Env::default, |plan| plan.env.clone());
    let indices = numbers(text, &env, "an index")?;
    let (columns, rows) = shown.grid();
    let shapes = [vec![shown.array.len()], shown.array.shape.clone(), vec![rows, columns]];
    match shapes.into_iter().find(|shape| shape.len() == indices.len()) {
        Some(shape) if indices.iter().zip(&shape).all(|(index, size)| index < size) => {
            Ok(shape.iter().zip(&indices).fold(0, |element, (size, index)| element * size + index))
        }
        _ => {
            let (name, kind, indices) =
                (&shown.buffer.name, shown.array.describe(), human::join(&indices, ", "));
            Err(Diagnostic::input(format!("{name} is a {kind}, so it has no [{indices}]")))
        }
    }
}

/// A wrong value, and its place among those of its buffer.
pub struct WrongValue<'a> {
    pub buffer: &'a BufferResult,
    pub lane: usize,
    /// From 1.
    pub number: usize,
    pub count: usize,
}

/// The next one after the cursor, going on through the other buffers and round. The first if the
/// cursor has not been moved yet.
pub fn next_wrong<'a>(shown: &Shown<'a>) -> Option<WrongValue<'a>> {
    let buffers = table::in_order(shown.variant);
    let own = buffers.iter().position(|buffer| buffer.name == shown.buffer.name)?;
    let start = if shown.cursor.element.is_some() { shown.lane_at_cursor() + 1 } else { 0 };
    (0..=buffers.len()).find_map(|step| {
        let buffer = buffers[(own + step) % buffers.len()];
        let wrong = &buffer.wanted.as_ref()?.wrong;
        let lane = wrong.first_in(if step == 0 { start } else { 0 }..buffer.lanes())?;
        Some(WrongValue { buffer, lane, number: wrong.count_before(lane) + 1, count: wrong.len() })
    })
}

/// A search for the lane of the next difference. It reads whole buffers, so it is for the background.
pub fn next_difference(shown: &Shown) -> impl FnOnce() -> Result<usize> + use<> {
    let (name, array, here) = (shown.buffer.name.clone(), shown.array.clone(), shown.lane_at_cursor());
    let reference = shown.reference().map(|(name, other)| (name.to_owned(), other.clone()));
    move || match reference {
        Some((other_name, other)) => data::next_difference(&array, &other, here + 1)
            .ok_or_else(|| Diagnostic::note(format!("{name} is the same as in {other_name}"))),
        None => Err(Diagnostic::note("there is nothing to compare it with; mark another variant with m")),
    }
}
