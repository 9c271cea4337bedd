//! The wires from the lanes down to the memory. No two cross: a tangle would teach nothing.

use std::collections::HashMap;
use std::ops::RangeInclusive;

use ratatui::style::Style;

use super::canvas::Canvas;

const UP: usize = 1;
const DOWN: usize = 2;
const LEFT: usize = 4;
const RIGHT: usize = 8;
/// By the sides of the cell that a wire reaches.
const GLYPHS: [char; 16] = [' ', '│', '│', '│', '─', '╯', '╮', '┤', '─', '╰', '╭', '├', '─', '┴', '┬', '┼'];

/// Some lanes, and the one sector, bank or address that they go to.
pub struct Net {
    /// In order, and at least one.
    pub lanes: Vec<usize>,
    /// The cells on which it may end.
    pub target: RangeInclusive<usize>,
    pub colour: Style,
}

/// A net in cells: down from each start to its track, along that, and down to the end.
struct Path {
    starts: Vec<usize>,
    end: usize,
    colour: Style,
}

impl Path {
    fn of(net: &Net, x_of_lane: &impl Fn(usize) -> usize) -> Self {
        let starts: Vec<usize> = net.lanes.iter().map(|&lane| x_of_lane(lane)).collect();
        let middle = (starts[0] + starts[starts.len() - 1]) / 2;
        Self { end: middle.clamp(*net.target.start(), *net.target.end()), starts, colour: net.colour }
    }

    /// The sides that it reaches of each of its cells.
    fn cells(&self, track: usize, rows: usize) -> HashMap<(usize, usize), usize> {
        let mut cells = HashMap::new();
        let mut add = |x: usize, y: usize, sides: usize| *cells.entry((x, y)).or_insert(0) |= sides;
        for &x in &self.starts {
            (0..track).for_each(|y| add(x, y, UP | DOWN));
            add(x, track, UP);
        }
        for x in self.starts[0].min(self.end)..self.starts[self.starts.len() - 1].max(self.end) {
            add(x, track, RIGHT);
            add(x + 1, track, LEFT);
        }
        add(self.end, track, DOWN);
        (track + 1..rows).for_each(|y| add(self.end, y, UP | DOWN));
        cells
    }
}

/// `None` if the nets cannot all be drawn in so many rows.
pub fn draw(nets: &[Net], x_of_lane: impl Fn(usize) -> usize, width: usize, rows: usize) -> Option<Canvas> {
    let mut paths: Vec<Path> = nets.iter().map(|net| Path::of(net, &x_of_lane)).collect();
    // Of the wires that turn one way, the one in front has to turn first.
    paths
        .sort_by_key(|path| if path.end > path.starts[0] { -(path.end as isize) } else { path.end as isize });
    let (mut canvas, mut taken) = (Canvas::new(width, rows), HashMap::new());
    for path in &paths {
        let mut routes = (0..rows).map(|track| path.cells(track, rows));
        let cells = routes.find(|cells| cells.keys().all(|cell| !taken.contains_key(cell)))?;
        for (&(x, y), &sides) in &cells {
            canvas.write(x, y, &GLYPHS[sides].to_string(), path.colour);
        }
        taken.extend(cells);
    }
    Some(canvas)
}
