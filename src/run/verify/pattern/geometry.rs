//! How an array's elements lie in rows, and which work-group each most likely belongs to.

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Extent {
    pub rows: usize,
    pub columns: usize,
}

impl Extent {
    pub fn len(self) -> usize {
        self.rows * self.columns
    }
}

pub struct Geometry {
    /// A flat array is one row, unless a 2-D range has just as many work-items.
    pub whole: Extent,
    /// The elements of one work-group, if the range plainly fits the array and has several.
    pub group: Option<Extent>,
    /// The side of a square work-group.
    pub tile: Option<usize>,
}

/// The elements that a group has along one dimension. A range may be rounded up to whole groups.
fn share(elements: usize, global: usize, local: usize) -> Option<usize> {
    let groups = global.div_ceil(local);
    if elements.div_ceil(local) == groups {
        Some(local)
    } else {
        elements.is_multiple_of(groups).then_some(elements / groups)
    }
}

impl Geometry {
    pub fn of(shape: &[usize], global: &[usize], local: Option<&[usize]>) -> Self {
        let len: usize = shape.iter().product();
        let whole = match (shape, global) {
            (&[rows, columns], _) if columns > 1 => Extent { rows, columns },
            (&[_], &[columns, rows]) if columns > 1 && rows * columns == len => Extent { rows, columns },
            _ => Extent { rows: 1, columns: len },
        };
        let group = match (global, local) {
            (&[items], Some(&[size])) if whole.rows == 1 => {
                share(len, items, size).map(|columns| Extent { rows: 1, columns })
            }
            (&[across, down], Some(&[width, height])) if whole.rows > 1 => {
                let fits = whole.columns.div_ceil(width) == across.div_ceil(width)
                    && whole.rows.div_ceil(height) == down.div_ceil(height);
                fits.then(|| Extent { rows: height.min(whole.rows), columns: width.min(whole.columns) })
            }
            _ => None,
        };
        let tile = match local {
            Some(&[width, height]) if width == height && width > 1 => Some(width),
            _ => None,
        };
        Self { whole, group: group.filter(|group| group.len() < len), tile }
    }
}
