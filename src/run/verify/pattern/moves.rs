//! The right values in the wrong places.

use std::fmt;

use rayon::prelude::*;

use super::evidence::{Evidence, is_varied};
use super::geometry::{Extent, Geometry};

const LONGEST_SHIFT: isize = 8;
/// Tried beside the work-group's own side, since a work-item may take several elements.
const USUAL_TILES: [usize; 5] = [4, 8, 16, 32, 64];
/// Each costs a pass over the array.
const MOST_TRIED: usize = 2;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Move {
    /// The result, read with this extent, is the transpose of what was wanted.
    Transposed(Extent),
    Reversed,
    Mirrored,
    UpsideDown,
    /// Each run of so many elements is reversed.
    GroupsReversed(usize),
    /// Each tile of this side is in its place, but transposed.
    TilesTransposed(usize),
    /// Each tile is as it should be, but in the place of its mirror image.
    TilesSwapped(usize),
    /// Each element holds what was wanted so many further on.
    Shifted(isize),
    ShiftedInGrid {
        down: isize,
        across: isize,
    },
}

fn candidates(geometry: &Geometry) -> Vec<Move> {
    let Extent { rows, columns } = geometry.whole;
    let mut all = vec![Move::Reversed];
    if rows > 1 {
        all.extend([Move::Transposed(geometry.whole), Move::Mirrored, Move::UpsideDown]);
        all.extend((rows != columns).then_some(Move::Transposed(Extent { rows: columns, columns: rows })));
        let sides = geometry
            .tile
            .into_iter()
            .chain(USUAL_TILES.into_iter().filter(|&side| Some(side) != geometry.tile));
        for side in sides.filter(|&side| rows.is_multiple_of(side) && columns.is_multiple_of(side)) {
            all.push(Move::TilesTransposed(side));
            all.extend((rows == columns).then_some(Move::TilesSwapped(side)));
        }
        let steps = (-2..=2).flat_map(|down| (-2..=2).map(move |across| (down, across)));
        let mut steps: Vec<(isize, isize)> = steps.filter(|&step| step != (0, 0)).collect();
        steps
            .retain(|(down, across)| 4 * down.unsigned_abs() <= rows && 4 * across.unsigned_abs() <= columns);
        steps.sort_by_key(|(down, across)| down.abs() + across.abs());
        all.extend(steps.into_iter().map(|(down, across)| Move::ShiftedInGrid { down, across }));
        return all;
    }
    let side = columns.isqrt();
    all.extend((side * side == columns).then_some(Move::Transposed(Extent { rows: side, columns: side })));
    let group = geometry.group.map(|group| group.columns);
    all.extend(group.filter(|&size| size > 1 && columns.is_multiple_of(size)).map(Move::GroupsReversed));
    let steps =
        (1..=LONGEST_SHIFT).chain(group.map(|size| size as isize).filter(|&size| size > LONGEST_SHIFT));
    let steps = steps.filter(|&step| 4 * step as usize <= columns);
    all.extend(steps.flat_map(|step| [step, -step]).map(Move::Shifted));
    all
}

impl Move {
    pub fn find(evidence: &Evidence, geometry: &Geometry) -> Option<Self> {
        let lanes = evidence.got.layout.lanes();
        // What a shift brings in at the edge may be anything, and so may what nothing was wanted of.
        let claimed = |how: Self, lane: usize| {
            evidence.want.get(lane)?;
            evidence.want.get(how.source(lane / lanes, geometry.whole)? * lanes + lane % lanes)
        };
        let holds =
            |how: Self, lane: usize| claimed(how, lane).is_none_or(|value| evidence.bears_out(lane, value));
        let is_likely = |&how: &Self| {
            evidence.sample.iter().all(|&lane| holds(how, lane))
                && is_varied(evidence.sample.iter().filter_map(|&lane| claimed(how, lane)))
        };
        let mut likely = candidates(geometry).into_iter().filter(is_likely).take(MOST_TRIED);
        likely.find(|&how| (0..evidence.got.lanes()).into_par_iter().all(|lane| holds(how, lane)))
    }

    /// The element whose wanted value has ended up in this one.
    fn source(self, element: usize, whole: Extent) -> Option<usize> {
        let Extent { rows, columns } = whole;
        let (row, column) = (element / columns, element % columns);
        let stepped = |at: usize, step: isize, len: usize| at.checked_add_signed(step).filter(|&at| at < len);
        let (row, column) = match self {
            Self::Transposed(read) => {
                return Some(element % read.columns * read.rows + element / read.columns);
            }
            Self::Reversed => (rows - 1 - row, columns - 1 - column),
            Self::Mirrored => (row, columns - 1 - column),
            Self::UpsideDown => (rows - 1 - row, column),
            Self::GroupsReversed(size) => (row, column - column % size + (size - 1 - column % size)),
            Self::TilesTransposed(side) => {
                (row - row % side + column % side, column - column % side + row % side)
            }
            Self::TilesSwapped(side) => {
                (column - column % side + row % side, row - row % side + column % side)
            }
            Self::Shifted(step) => (row, stepped(column, step, columns)?),
            Self::ShiftedInGrid { down, across } => {
                (stepped(row, down, rows)?, stepped(column, across, columns)?)
            }
        };
        Some(row * columns + column)
    }
}

/// `i + 1`
fn index(name: &str, step: isize) -> String {
    match step {
        0 => name.to_owned(),
        1.. => format!("{name} + {step}"),
        _ => format!("{name} - {}", -step),
    }
}

fn distance(step: isize) -> String {
    if step.abs() == 1 { "one".to_owned() } else { step.abs().to_string() }
}

impl fmt::Display for Move {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match *self {
            Self::Transposed(_) => write!(f, "the result is transposed"),
            Self::Reversed => write!(f, "the result is reversed"),
            Self::Mirrored => write!(f, "each row is reversed"),
            Self::UpsideDown => write!(f, "the rows are in reverse order"),
            Self::GroupsReversed(size) => write!(f, "each block of {size} is reversed"),
            Self::TilesTransposed(side) => {
                write!(f, "each {side}×{side} tile is in its place, but transposed")
            }
            Self::TilesSwapped(side) => {
                write!(f, "the {side}×{side} tiles are in the wrong places, with row and column swapped")
            }
            Self::Shifted(step) => write!(
                f,
                "the result is shifted by {}: [i] holds what [{}] should",
                distance(step),
                index("i", step)
            ),
            Self::ShiftedInGrid { down, across } => {
                let steps = [(down, "row"), (across, "column")].into_iter().filter(|(step, _)| *step != 0);
                let steps: Vec<String> = steps
                    .map(|(step, noun)| {
                        format!("{} {noun}{}", distance(step), if step.abs() == 1 { "" } else { "s" })
                    })
                    .collect();
                let (steps, row, column) = (steps.join(" and "), index("row", down), index("col", across));
                write!(f, "the result is shifted by {steps}: [row, col] holds what [{row}, {column}] should")
            }
        }
    }
}
