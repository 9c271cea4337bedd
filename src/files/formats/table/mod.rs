//! Numbers as text: CSV as spreadsheets save it, or separated by white space.
//!
//! How a table is meant can hang on its last line, so the file is read several times, and only the last pass keeps
//! anything. That one stores each value in the type that it is meant for.

mod cell;
mod delimiter;
mod frame;
mod heading;
mod rows;
mod split;
mod survey;

use std::io::{self, Write};

use super::{columns, out_of_memory};
use crate::data::{Array, Layout, SharedBytes, Type};
use crate::diagnostic::{Diagnostic, Result};
use crate::files::Stream;
use crate::text::human::{self, with_article};
use frame::Frame;
use survey::Survey;

/// Structs come as a list of them. Anything else comes as its scalars, in rows and columns.
/// The warning tells of a shape that is in doubt.
pub fn read(file: &mut dyn Stream, wanted: &Type) -> Result<(Array, Option<Diagnostic>)> {
    let mut frame = Frame::find(file)?;
    let survey = Survey::of(&mut frame)?;
    let (ty, width) =
        (wanted.scalar().map_or_else(|| wanted.clone(), Type::Scalar), survey.values / survey.rows.max(1));
    let lanes = ty.lanes();
    let shape = match wanted.scalar() {
        Some(_) if survey.is_grid && width > 1 && survey.rows > 1 => vec![survey.rows, width],
        _ => vec![survey.values.div_ceil(lanes)],
    };
    let names = if survey.is_grid && width == lanes && lanes > 1 { frame.names(lanes)? } else { None };
    let order = names.map_or_else(|| (0..lanes).collect(), |names| columns::lanes_named(names, &ty));
    let size = shape.iter().product::<usize>() * ty.size();
    let mut bytes = SharedBytes::private_zeros(size).map_err(out_of_memory)?;
    store(&mut frame, &survey, &Layout::of(&ty).select(&order), &mut bytes)?;
    if !survey.values.is_multiple_of(lanes) {
        let values = human::plural(survey.values, "value");
        let error = Diagnostic::input(format!("{values} cannot fill a whole number of {ty} elements"));
        return Err(error.hint(format!("each takes {lanes}")));
    }
    let warning = match wanted {
        Type::Scalar(scalar) if survey.values > survey.rows => split::warning(&mut frame, *scalar, width)?,
        _ => None,
    };
    Ok((Array::new(ty, shape, bytes), warning))
}

/// The lanes of `layout` are in the order of the table's columns.
fn store(frame: &mut Frame, survey: &Survey, layout: &Layout, bytes: &mut [u8]) -> Result<()> {
    let (mut rows, mut index, mut misfit) = (frame.values()?, 0, None);
    let mut store_cell = |cell: cell::Cell| {
        let number = cell.number(survey.point).ok_or_else(|| {
            cell.not_a_number().hint("correct it, or remove its row or column; write nan for a missing value")
        })?;
        let scalar = layout.scalar(index);
        if misfit.is_none() && !scalar.holds(number) {
            let message = format!("{number} (at index {index}) does not fit {}", with_article(scalar.name()));
            misfit = Some(Diagnostic::input(message).about(cell.place()).hint(scalar.advice_to_fit()));
        }
        if index < survey.values {
            layout.set(bytes, index, number);
        }
        index += 1;
        Ok(())
    };
    while rows.next(&mut store_cell)?.is_some() {}
    if index != survey.values {
        return Err(Diagnostic::input("it has changed while it was read").hint("run again once it is saved"));
    }
    survey.ragged.clone().or(misfit).map_or(Ok(()), Err)
}

/// A grid for a 2-D scalar buffer; otherwise one element per row, with a header if it has lanes.
pub fn write(array: &Array, out: &mut dyn Write) -> io::Result<()> {
    let mut writer = csv::Writer::from_writer(out);
    let width = match (array.layout.lanes(), &array.shape[..]) {
        (1, [.., _, cols]) => *cols,
        (lanes, _) => lanes,
    };
    if array.layout.lanes() > 1 {
        writer.write_record(
            (0..width).map(|lane| array.ty.lane_path(lane).trim_start_matches('.').to_owned()),
        )?;
    }
    for first in (0..array.lanes()).step_by(width) {
        writer.write_record((first..first + width).map(|lane| array.show(lane).unwrap_or_default()))?;
    }
    writer.flush()
}

#[cfg(test)]
mod tests;
