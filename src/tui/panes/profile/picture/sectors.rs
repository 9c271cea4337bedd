//! Global memory: the sectors that a request fetches, with the bytes that it uses.
//!
//! A sector lies flat while there is room, and is folded into columns as more are needed. So the
//! picture's area is what is moved, and waste piles up as a wall.

use std::collections::HashSet;

use ratatui::style::Style;

use super::canvas::Canvas;
use super::scene::{Memory, Scene, drawn_width};
use super::wires::Net;
use crate::text::human;

/// How the sectors are laid out. The bytes of one run down each of its columns, and on to the next.
struct Folding {
    /// Of one sector.
    columns: usize,
    rows: usize,
    /// The cells from one column to the next.
    pitch: usize,
    /// Where each sector begins.
    lefts: Vec<usize>,
}

fn power_of_two_up_to(most: usize) -> usize {
    1 << most.max(1).ilog2()
}

impl Folding {
    fn of(scene: &Scene, sectors: &[u64], most_rows: usize) -> Self {
        let (offsets, width, count) = (&scene.request().offsets, scene.width(), sectors.len().max(1));
        let words = (scene.geometry.sector / scene.geometry.word) as usize;
        let columns = power_of_two_up_to(words.min(offsets.len() / count));
        let pitch = scene.pitch.min(width / count).max(1);
        let lefts = scene.spread(sectors.len(), columns * pitch);
        Self { columns, rows: power_of_two_up_to(most_rows.min(words / columns)), pitch, lefts }
    }
}

fn used_bytes(scene: &Scene) -> HashSet<u64> {
    let request = scene.request();
    request.offsets.iter().flatten().flat_map(|&offset| offset..offset + request.width).collect()
}

/// For a cell with these bytes from its top to its bottom. `None` if none is used.
fn glyph(is_used: &[bool]) -> Option<char> {
    let count = |bytes: &[bool]| bytes.iter().filter(|&&is_used| is_used).count();
    let (upper, lower) = is_used.split_at(is_used.len() / 2);
    let eighths = (8 * count(is_used)).div_ceil(is_used.len());
    match eighths {
        0 => None,
        _ if count(is_used) == is_used.len() => Some('█'),
        1..=2 if count(upper) > count(lower) => Some('▔'),
        3..=4 if count(upper) > count(lower) => Some('▀'),
        _ => Some(['▁', '▂', '▃', '▄', '▅', '▆', '▇'][eighths.min(7) - 1]),
    }
}

pub fn memory(scene: &Scene, most_rows: usize) -> Memory {
    let (request, size) = (scene.request(), scene.geometry.sector);
    let (sectors, used) = (request.sectors(scene.geometry), used_bytes(scene));
    let Folding { columns, rows, pitch, lefts } = Folding::of(scene, &sectors, most_rows);
    let unused = scene.unused(sectors.len() as u64 > request.ideal_sectors(scene.geometry));
    let (column_bytes, cell_bytes) = (size / columns as u64, size / (columns * rows) as u64);
    let left_of = |at: usize, offset: u64| lefts[at] + (offset % size / column_bytes) as usize * pitch;

    let (mut canvas, mut labels) = (Canvas::new(scene.width(), rows + 1), Vec::new());
    for (at, sector) in sectors.iter().enumerate() {
        let bytes = sector * size..(sector + 1) * size;
        for (cell, start) in bytes.clone().step_by(cell_bytes as usize).enumerate() {
            let is_used: Vec<bool> = (start..start + cell_bytes).map(|byte| used.contains(&byte)).collect();
            let is_last_column = cell / rows + 1 == columns;
            let (glyph, style) = match glyph(&is_used) {
                None => ('░', unused),
                // With no cell to spare, a narrower block makes the gap.
                Some('█') if is_last_column && pitch == 1 => ('▊', scene.colour(at)),
                Some(glyph) => (glyph, Style { bg: unused.bg, ..scene.colour(at) }),
            };
            let width = if is_last_column { drawn_width(pitch) } else { pitch };
            canvas.write(left_of(at, start), cell % rows, &glyph.to_string().repeat(width), style);
        }
        if let Some(first) = bytes.into_iter().find(|byte| used.contains(byte)) {
            labels.push((left_of(at, first), format!("└{}", scene.element_at(first)), scene.state.theme.dim));
        }
    }
    canvas.label(rows, &labels);

    let sector_of = |offset: &Option<u64>| sectors.binary_search(&((*offset)? / size)).ok();
    let of_lanes: Vec<Option<usize>> = request.offsets.iter().map(sector_of).collect();
    let net = |at: usize| Net {
        lanes: (0..of_lanes.len()).filter(|&lane| of_lanes[lane] == Some(at)).collect(),
        target: lefts[at]..=lefts[at] + drawn_width(columns * pitch) - 1,
        colour: scene.colour(at),
    };
    Memory {
        canvas,
        names: vec!["sectors".into()],
        colours: of_lanes.iter().map(|at| at.map(|at| scene.colour(at))).collect(),
        // A sector may hold only the end of what a lane wants.
        nets: (0..sectors.len()).map(net).filter(|net| !net.lanes.is_empty()).collect(),
    }
}

pub fn caption(scene: &Scene) -> String {
    let (request, geometry) = (scene.request(), scene.geometry);
    let (sectors, ideal) = (request.sectors(geometry).len() as u64, request.ideal_sectors(geometry));
    let (used, moved) = ((used_bytes(scene).len() as u64).max(1), sectors * geometry.sector);
    let bytes = match request.addresses() {
        1 if request.active_lanes() > 1 => format!("the same {}", human::plural(used as usize, "byte")),
        _ => human::plural(used as usize, "byte"),
    };
    let fact = format!("{} {bytes} in {}", scene.lanes_do(), human::plural(sectors as usize, "sector"));
    if used == moved {
        format!("{fact}: every byte that moves is used.")
    } else if sectors <= ideal {
        format!("{fact}, and no fewer would do.")
    } else if moved % used == 0 {
        format!("{fact} (ideal {ideal}): 1 byte in {} is used.", moved / used)
    } else {
        format!("{fact} (ideal {ideal}): {}% of their bytes are used.", 100 * used / moved)
    }
}
