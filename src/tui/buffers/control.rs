//! The keys of the buffers pane.

use super::Subject;
use crate::data;
use crate::diagnostic::{Diagnostic, Location, Result};
use crate::lang::directive::View;
use crate::lang::expr::{self, Env, Tokens};
use crate::text::human;
use crate::tui::action::{Action, Motion};
use crate::tui::control::{Effect, cycled, moved};
use crate::tui::state::{Message, Question, State};

fn subject(state: &State) -> Result<Subject<'_>> {
    Subject::of(state).ok_or_else(|| Diagnostic::note("there is no buffer on show"))
}

pub fn act(state: &mut State, action: Action) -> Result<Option<Effect>> {
    let subject = subject(state)?;
    let (name, buffers) = (subject.buffer.name.clone(), &subject.variant.buffers);
    match action {
        Action::CycleBuffer(step) => {
            let at = buffers.iter().position(|buffer| buffer.name == name).unwrap_or(0);
            state.cursor.buffer = Some(buffers[cycled(at, step, buffers.len())].name.clone());
        }
        Action::CycleView(step) => {
            let view = View::ALL[cycled(subject.view as usize, step, View::ALL.len())];
            state.cursor.views.insert(name, view);
        }
        Action::CycleLane => state.cursor.lane = cycled(subject.lane, 1, subject.array.layout.lanes()),
        Action::Zoom(step) => {
            state.cursor.zoom =
                state.cursor.zoom.saturating_add_signed(step as i32).min(subject.array.len().ilog2())
        }
        Action::Groups => state.cursor.shows_groups ^= true,
        Action::GoTo => state.ask(Question::Index, String::new()),
        Action::SaveBuffer => {
            let extension = if matches!(subject.view, View::Image | View::Heatmap) { "png" } else { "npy" };
            state.ask(Question::BufferFile, format!("{name}.{extension}"));
        }
        Action::NextDifference => return next_difference(&subject).map(Some),
        _ => {}
    }
    Ok(None)
}

fn next_difference(subject: &Subject) -> Result<Effect> {
    let (name, array) = (subject.buffer.name.clone(), subject.array.clone());
    let here = subject.element * array.layout.lanes() + subject.lane;
    let first_wrong = subject
        .variant
        .mismatch
        .as_ref()
        .filter(|(wrong, _)| *wrong == name)
        .map(|(_, mismatch)| mismatch.first.lane);
    let other = subject.counterpart().map(|(other_name, other)| (other_name.to_owned(), other.clone()));
    let has_differing_rival = subject.rival.is_some_and(|(_, rival)| rival.id != array.id);
    Ok(Effect::Spawn(Box::new(move || {
        let found = other.as_ref().and_then(|(_, other)| data::next_difference(&array, other, here + 1));
        // Against an `expect` alone, only the first wrong value is known.
        match (if has_differing_rival { found } else { first_wrong.or(found) }, other) {
            (Some(lane), _) => Message::Jump(name, lane),
            (None, Some((other, _))) => {
                Message::Finished(Some(Diagnostic::note(format!("{name} is the same as in {other}"))))
            }
            (None, None) => Message::Finished(Some(Diagnostic::note(
                "there is nothing to compare it with; mark another variant with m",
            ))),
        }
    })))
}

pub fn jump(state: &mut State, buffer: String, lane: usize) {
    state.cursor.buffer = Some(buffer);
    if let Some(lanes) = Subject::of(state).map(|subject| subject.array.layout.lanes()) {
        (state.cursor.element, state.cursor.lane) = (lane / lanes, lane % lanes);
    }
}

/// Takes `17`, `n - 1` or `3, 4`.
pub fn go_to(state: &mut State, text: &str) -> Result<()> {
    let subject = subject(state)?;
    let env = subject.variant.plan.as_ref().map_or_else(Env::default, |plan| plan.env.clone());
    let mut tokens = Tokens::new(&Location::line("".into(), 1, text));
    let mut indices = Vec::new();
    while indices.is_empty() || tokens.eat(",").is_some() {
        indices.push(env.count(&expr::expression(&mut tokens)?, 0, "an index")?);
    }
    tokens.finish()?;
    let (columns, rows) = subject.grid();
    let shape = [vec![subject.array.len()], subject.array.shape.clone(), vec![rows, columns]]
        .into_iter()
        .find(|shape| shape.len() == indices.len());
    let shape = shape.filter(|shape| indices.iter().zip(shape).all(|(index, size)| index < size));
    let outside = || {
        Diagnostic::input(format!(
            "{} is a {}, so it has no [{}]",
            subject.buffer.name,
            subject.array.describe(),
            human::join(&indices, ", ")
        ))
    };
    state.cursor.element = shape
        .ok_or_else(outside)?
        .iter()
        .zip(&indices)
        .fold(0, |element, (size, index)| element * size + index);
    Ok(())
}

pub fn move_cursor(state: &mut State, motion: Motion, page: usize) {
    let Some(subject) = Subject::of(state) else { return };
    let (len, stride) = (subject.array.len(), state.cursor.stride.get().max(1) as isize);
    let (columns, rows) = subject.grid();
    let (column, row) = (subject.element % columns, subject.element / columns);
    let element = match (subject.view, motion) {
        (View::Table | View::Hex, Motion::Columns(step)) => return move_across(state, step),
        (View::Table | View::Hex, _) | (_, Motion::Start | Motion::End) => {
            moved(subject.element, motion, len, page)
        }
        (View::Plot | View::Histogram, Motion::Columns(step) | Motion::Rows(step)) => {
            moved(subject.element, Motion::Rows(step * stride), len, 0)
        }
        (View::Plot | View::Histogram, _) => moved(subject.element, motion, len, 20 * stride as usize),
        (_, Motion::Columns(step)) => row * columns + moved(column, Motion::Rows(step * stride), columns, 0),
        (_, Motion::Rows(step)) => moved(row, Motion::Rows(step * stride), rows, 0) * columns + column,
        _ => moved(row, motion, rows, page * stride as usize) * columns + column,
    };
    state.cursor.element = element.min(len - 1);
}

/// In the table, moves through the lanes and on into the next buffer.
fn move_across(state: &mut State, step: isize) {
    let Some(subject) = Subject::of(state) else { return };
    let buffers = super::table::in_order(subject.variant);
    let neighbour = buffers
        .iter()
        .position(|buffer| buffer.name == subject.buffer.name)
        .and_then(|at| buffers.get(at.checked_add_signed(step)?));
    match (
        subject.lane.checked_add_signed(step).filter(|&lane| lane < subject.array.layout.lanes()),
        neighbour,
    ) {
        (Some(lane), _) => state.cursor.lane = lane,
        (None, Some(next)) => {
            let (name, lane, view) =
                (next.name.clone(), if step > 0 { 0 } else { next.ty.lanes() - 1 }, subject.view);
            state.cursor.views.insert(name.clone(), view);
            (state.cursor.buffer, state.cursor.lane) = (Some(name), lane);
        }
        (None, None) => {}
    }
}
