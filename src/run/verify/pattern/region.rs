//! The parts of an array that have a name.

use std::ops::Range;

use super::geometry::Extent;

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Region {
    Block {
        rows: Range<usize>,
        columns: Range<usize>,
    },
    /// A block that is one work-group's, and its place among the groups: `first` or `last`.
    Group {
        rows: Range<usize>,
        columns: Range<usize>,
        which: &'static str,
    },
    /// All that lies at least so far from the edge.
    Inside(usize),
    Every {
        step: usize,
        first: usize,
    },
    AllBut(Box<Region>),
}

impl Region {
    pub fn complement(self) -> Self {
        Self::AllBut(Box::new(self))
    }

    pub fn len(&self, whole: Extent) -> usize {
        match self {
            Self::Block { rows, columns } | Self::Group { rows, columns, .. } => rows.len() * columns.len(),
            Self::Inside(margin) => {
                whole.rows.saturating_sub(2 * margin) * whole.columns.saturating_sub(2 * margin)
            }
            Self::Every { step, first } => (whole.len() - first).div_ceil(*step),
            Self::AllBut(region) => whole.len() - region.len(whole),
        }
    }

    pub fn contains(&self, element: usize, whole: Extent) -> bool {
        let (row, column) = (element / whole.columns, element % whole.columns);
        match self {
            Self::Block { rows, columns } | Self::Group { rows, columns, .. } => {
                rows.contains(&row) && columns.contains(&column)
            }
            Self::Inside(margin) => {
                row.min(column).min(whole.rows - 1 - row).min(whole.columns - 1 - column) >= *margin
            }
            Self::Every { step, first } => element >= *first && (element - first).is_multiple_of(*step),
            Self::AllBut(region) => !region.contains(element, whole),
        }
    }

    pub fn describe(&self, whole: Extent) -> String {
        match self {
            Self::Block { columns, .. } if whole.rows == 1 => span(columns, whole.columns, "element"),
            Self::Block { rows, columns } if rows.len() == whole.rows => {
                span(columns, whole.columns, "column")
            }
            Self::Block { rows, columns } if columns.len() == whole.columns => span(rows, whole.rows, "row"),
            Self::Block { rows, columns } => {
                format!(
                    "the block from [{}, {}] to [{}, {}]",
                    rows.start,
                    columns.start,
                    rows.end - 1,
                    columns.end - 1
                )
            }
            Self::Group { which, .. } => format!("the {which} group"),
            Self::Inside(margin) => format!("all but {}", border(*margin)),
            Self::Every { step, first: 0 } => format!("every {} element", ordinal(*step)),
            Self::Every { step, first } => format!("every {} element from index {first}", ordinal(*step)),
            Self::AllBut(region) => match **region {
                Self::Inside(margin) => border(margin),
                _ => format!("all but {}", region.describe(whole)),
            },
        }
    }
}

fn border(width: usize) -> String {
    if width == 1 { "the border".to_owned() } else { format!("the border, {width} wide") }
}

/// Some of `len` rows, columns or elements, but not all.
fn span(span: &Range<usize>, len: usize, noun: &str) -> String {
    match (span.start, len - span.end, span.len()) {
        (0, _, 1) => format!("the first {noun}"),
        (_, 0, 1) => format!("the last {noun}"),
        (at, _, 1) => format!("{noun} {at}"),
        (1, 0, _) => format!("all but the first {noun}"),
        (0, 1, _) => format!("all but the last {noun}"),
        (0, _, count) => format!("the first {count} {noun}s"),
        (at, 0, count) => format!("the last {count} {noun}s, from index {at}"),
        (at, ..) => format!("{noun}s {at} to {}", span.end - 1),
    }
}

fn ordinal(number: usize) -> String {
    let suffix = match (number % 100, number % 10) {
        (11..=13, _) => "th",
        (_, 1) => "st",
        (_, 2) => "nd",
        (_, 3) => "rd",
        _ => "th",
    };
    format!("{number}{suffix}")
}
