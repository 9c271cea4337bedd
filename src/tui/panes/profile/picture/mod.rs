//! One warp's lanes, wired to the memory that they touch.

mod canvas;
mod scene;
mod sectors;
mod turns;
mod wires;

use std::ops::RangeInclusive;

use canvas::Canvas;
use ratatui::style::Style;
use ratatui::text::{Line, Span};
use scene::{Memory, Scene, drawn_width};
use turns::Turns;

use crate::output::profile::words;
use crate::results::profile::{AccessKind, AccessProfile, Geometry, LineProfile, MemorySpace};
use crate::tui::state::State;
use crate::tui::widgets::{paragraph, rule, span};

/// For the names of the rows.
const MARGIN: usize = 9;
const WIDEST_PITCH: usize = 5;
/// The heading, the lanes with their numbers, and the labels under the memory.
const FIXED_ROWS: usize = 4;
const WIRE_ROWS: RangeInclusive<usize> = 2..=4;

/// The cells that a picture may take.
#[derive(Clone, Copy)]
pub struct Room {
    pub width: usize,
    /// It takes more if it cannot be drawn in so few.
    pub height: usize,
}

/// The width of the margin, and the cells from one lane to the next.
fn scale(width: usize, lanes: usize) -> (usize, usize) {
    let margin = if width >= MARGIN + lanes { MARGIN } else { 1 };
    (margin, (width.saturating_sub(margin) / lanes.max(1)).clamp(1, WIDEST_PITCH))
}

fn with_margin(state: &State, canvas: Canvas, names: &[String], margin: usize) -> Vec<Line<'static>> {
    let line = |(row, spans): (usize, Vec<Span<'static>>)| {
        let name = names.get(row).filter(|_| margin == MARGIN).map_or("", String::as_str);
        let name = span(format!("{name:>0$} ", margin - 1), state.theme.dim);
        Line::from_iter([name].into_iter().chain(spans))
    };
    canvas.into_rows().enumerate().map(line).collect()
}

/// A row of numbers over a row of marks. A lane without a colour is idle.
fn lanes(state: &State, colours: &[Option<Style>], pitch: usize) -> Canvas {
    let (mut canvas, width) = (Canvas::new(colours.len() * pitch, 2), drawn_width(pitch));
    let mut numbers = Vec::new();
    for (lane, colour) in colours.iter().enumerate() {
        let mark = match colour {
            None => format!("{:^width$}", "·"),
            Some(_) if width == 1 => "●".to_owned(),
            Some(_) => "▆".repeat(width),
        };
        canvas.write(lane * pitch, 1, &mark, colour.unwrap_or(state.theme.dim));
        numbers.push((lane * pitch, format!("{lane:^width$}"), state.theme.dim));
    }
    canvas.label(0, &numbers);
    canvas
}

/// `position` tells which of the line's accesses this is.
fn heading(scene: &Scene, position: &str, is_cut: bool, width: usize) -> Line<'static> {
    let (theme, access) = (&scene.state.theme, scene.access);
    let has_sectors = access.space == MemorySpace::Global && access.kind != AccessKind::Atomic;
    let (used, unused) = if has_sectors { ("used", "unused") } else { ("served", "idle") };
    let pieces =
        if access.pieces > 1 { format!(", one of its {} requests", access.pieces) } else { String::new() };
    let title = vec![
        span(format!("{} ", words::access(access)), theme.text),
        span(access.at.spelling(), theme.accent),
        span(pieces + position, theme.dim),
    ];
    let is_waste = access.waste() > 0;
    let legend = vec![
        span("█", scene.colour(0)),
        span(format!(" {used}  "), theme.dim),
        span("░", scene.unused(is_waste)),
        span(format!(" {unused}"), theme.dim),
    ];
    let remark = if is_cut { vec![span("too wide: f fills the screen", theme.warning)] } else { legend };
    rule(scene.state, title, remark, width)
}

pub fn of_access(
    state: &State,
    access: &AccessProfile,
    geometry: Geometry,
    position: &str,
    room: Room,
) -> Vec<Line<'static>> {
    let count = access.example.request.offsets.len();
    let (margin, pitch) = scale(room.width, count);
    let scene = &Scene { state, access, geometry, pitch };
    let turns = match (access.kind, access.space) {
        (AccessKind::Atomic, _) => Some(Turns::of_atomics(scene)),
        (_, MemorySpace::Local) => Some(Turns::of_banks(scene)),
        (_, MemorySpace::Constant) => Some(Turns::of_constants(scene)),
        (_, MemorySpace::Global) => None,
    };
    let caption = turns.as_ref().map_or_else(|| sectors::caption(scene), |turns| turns.caption.clone());
    let caption = paragraph(&caption, " ", state.theme.text.bold(), room.width);

    let free = room.height.saturating_sub(FIXED_ROWS + caption.len());
    let rows = free.saturating_sub(*WIRE_ROWS.start()).max(2);
    let Memory { canvas, names, colours, nets } =
        turns.map_or_else(|| sectors::memory(scene, rows), |turns| turns.memory(scene, rows));
    let spare_rows = (free + 1).saturating_sub(canvas.height());
    let wire = |nets: &[_], rows| {
        wires::draw(nets, |lane| lane * pitch + (drawn_width(pitch) - 1) / 2, scene.width(), rows)
    };
    let all = WIRE_ROWS
        .take_while(|&rows| rows <= spare_rows.max(*WIRE_ROWS.start()))
        .find_map(|rows| wire(&nets, rows));
    let remark = if all.is_some() { Vec::new() } else { vec!["such as".to_owned()] };
    let wires = all.or_else(|| wire(&nets[..1], *WIRE_ROWS.start()));
    let warp = ["lane".to_owned(), format!("warp {}", access.example.warp)];
    [
        vec![heading(scene, position, margin + scene.width() > room.width, room.width)],
        with_margin(state, lanes(state, &colours, pitch), &warp, margin),
        wires.map(|wires| with_margin(state, wires, &remark, margin)).unwrap_or_default(),
        with_margin(state, canvas, &names, margin),
        caption,
    ]
    .concat()
}

/// For a line that touches no memory. Which lanes are idle is not known, so it is a bar.
pub fn of_activity(
    state: &State,
    line: &LineProfile,
    geometry: Geometry,
    width: usize,
) -> Vec<Line<'static>> {
    let (theme, count) = (&state.theme, geometry.lanes);
    let (margin, pitch) = scale(width, count);
    let whole = (count * pitch).min(width.saturating_sub(2));
    let (mut canvas, active) =
        (Canvas::new(whole, 1), (line.active_lanes / count as f64 * whole as f64).round() as usize);
    canvas.write(0, 0, &"░".repeat(whole), theme.dim);
    canvas.write(0, 0, &"█".repeat(active.min(whole)), Style::new().fg(theme.series(0)));
    let caption = if line.active_lanes > count as f64 - 0.05 {
        format!("All {count} lanes of a warp run this line together.")
    } else {
        let mean = words::mean(line.active_lanes);
        format!("On average {mean} of a warp's {count} lanes run this line, and the others are idle.")
    };
    let title = vec![span(line.at.text.trim(), theme.accent)];
    [
        vec![rule(state, title, Vec::new(), width)],
        with_margin(state, canvas, &["lanes".to_owned()], margin),
        paragraph(&caption, " ", theme.text.bold(), width),
    ]
    .concat()
}
