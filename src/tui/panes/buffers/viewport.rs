//! Which elements lie under which dots of a picture. A dot is half a cell, or a real pixel.

use std::ops::Range;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Viewport {
    /// Columns and rows of the buffer, and how many elements it has.
    pub grid: (usize, usize),
    len: usize,
    /// The first column and row in view, and how many of each.
    origin: (usize, usize),
    extent: (usize, usize),
    pub dots: (usize, usize),
}

impl Viewport {
    pub fn new(grid: (usize, usize), len: usize, cursor: usize, room: (usize, usize), zoom: u32) -> Self {
        let fit = (room.0 as f64 / grid.0 as f64).min(room.1 as f64 / grid.1 as f64);
        // Whole dots to an element keep the elements equally large.
        let scale = fit * f64::from(zoom).exp2();
        let scale = if scale >= 1.0 { scale.floor() } else { scale }.min(room.0.min(room.1) as f64);
        let side = |size: usize, room: usize, cursor: usize| {
            let extent = ((room as f64 / scale + 1e-6) as usize).clamp(1, size);
            (
                cursor.saturating_sub(extent / 2).min(size - extent),
                extent,
                ((extent as f64 * scale).round() as usize).clamp(1, room),
            )
        };
        let (across, down) = (side(grid.0, room.0, cursor % grid.0), side(grid.1, room.1, cursor / grid.0));
        Self { grid, len, origin: (across.0, down.0), extent: (across.1, down.1), dots: (across.2, down.2) }
    }

    /// The elements across one dot.
    pub fn stride(&self) -> usize {
        self.extent.0.div_ceil(self.dots.0)
    }

    /// The columns and the rows under a dot.
    pub fn under(&self, x: usize, y: usize) -> (Range<usize>, Range<usize>) {
        let range = |at: usize, origin: usize, extent: usize, dots: usize| {
            origin + at * extent / dots..origin + ((at + 1) * extent / dots).max(at * extent / dots + 1)
        };
        (
            range(x, self.origin.0, self.extent.0, self.dots.0),
            range(y, self.origin.1, self.extent.1, self.dots.1),
        )
    }

    pub fn element(&self, x: usize, y: usize) -> Option<usize> {
        let (columns, rows) = self.under(x, y);
        Some(rows.start * self.grid.0 + columns.start).filter(|&element| element < self.len)
    }

    /// The dot in the middle of an element.
    pub fn dot_of(&self, element: usize) -> (usize, usize) {
        let dot = |at: usize, origin: usize, extent: usize, dots: usize| {
            ((2 * (at - origin) + 1) * dots / (2 * extent)).min(dots - 1)
        };
        (
            dot(element % self.grid.0, self.origin.0, self.extent.0, self.dots.0),
            dot(element / self.grid.0, self.origin.1, self.extent.1, self.dots.1),
        )
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_cursor_is_always_in_view() {
        for (grid, zoom) in [((1, 1), 0), ((1000, 3), 0), ((3, 1000), 4), ((64, 64), 1), ((4096, 4096), 24)] {
            let len = grid.0 * grid.1;
            for cursor in [0, len / 2, len - 1] {
                let viewport = Viewport::new(grid, len, cursor, (70, 40), zoom);
                let (x, y) = viewport.dot_of(cursor);
                let (columns, rows) = viewport.under(x, y);
                assert!(
                    columns.start.abs_diff(cursor % grid.0) <= columns.len()
                        && rows.start.abs_diff(cursor / grid.0) <= rows.len(),
                    "{viewport:?}"
                );
            }
        }
    }
}
