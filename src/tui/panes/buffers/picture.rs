//! A buffer as a heatmap, as an image, or as a map of where it differs from another.

use std::sync::Arc;

use ratatui::Frame;
use ratatui::layout::{Constraint, Layout, Margin, Rect};
use ratatui::style::{Color, Style};
use ratatui::text::{Line, Text};

use super::painter::{NOT_FINITE, Painter, Rgb, UNWRITTEN, differences};
use super::pixels;
use super::shown::Shown;
use super::viewport::Viewport;
use crate::data::Array;
use crate::lang::View;
use crate::text::human;
use crate::tui::background::Slow;
use crate::tui::palette::Palette;
use crate::tui::state::State;
use crate::tui::widgets::{placeholder, span};

const SHADES: [&str; 5] = ["·", "░", "▒", "▓", "█"];

/// Whether a work-group's border runs along the left or the top of a dot.
fn is_border(shown: &Shown, viewport: &Viewport, x: usize, y: usize) -> bool {
    let group = |x: usize, y: usize| shown.group_id(viewport.element(x, y)?);
    (x > 0 && group(x - 1, y) != group(x, y)) || (y > 0 && group(x, y - 1) != group(x, y))
}

/// The room for the picture and that for the lines under it, and what lies in the former.
fn arrange(area: Rect, shown: &Shown) -> (Rect, Rect, Viewport) {
    let footer = (2 + u16::from(shown.cursor.shows_groups)).min(area.height - 1);
    let [canvas, below] = Layout::vertical([Constraint::Fill(1), Constraint::Length(footer)])
        .areas(area.inner(Margin::new(1, 0)));
    let room = (canvas.width.into(), 2 * usize::from(canvas.height));
    (canvas, below, Viewport::new(shown.grid(), shown.array.len(), shown.element, room, shown.cursor.zoom))
}

/// The elements across one cell.
pub fn stride(area: Rect, shown: &Shown) -> usize {
    let (.., viewport) = arrange(area, shown);
    viewport.stride()
}

/// The cells that the picture takes, in the middle of the canvas.
fn centred(canvas: Rect, viewport: &Viewport) -> Rect {
    let (width, height) = (viewport.dots.0 as u16, viewport.dots.1.div_ceil(2) as u16);
    Rect {
        x: canvas.x + (canvas.width - width) / 2,
        y: canvas.y + (canvas.height - height) / 2,
        width,
        height,
    }
}

/// `None` until the range of the values is known.
fn painter(state: &State, shown: &Shown) -> Option<Painter> {
    let (array, theme, summary) = (shown.array.clone(), state.theme.clone(), shown.summary(state)?);
    Some(Painter { array, view: shown.view, lane: shown.lane, theme, summary, errors: None })
}

/// Real pixels would show through an overlay, so with `is_covered` there are none.
fn wants_pixels(shown: &Shown, is_covered: bool) -> bool {
    shown.view != View::Difference && !shown.cursor.shows_groups && !is_covered
}

pub fn ask(area: Rect, state: &State, shown: &Shown, is_covered: bool) {
    let (canvas, _, viewport) = arrange(area, shown);
    if let (View::Difference, Some((_, other))) = (shown.view, shown.reference()) {
        state.background.ask(exact_differences(shown, other, viewport));
    }
    if wants_pixels(shown, is_covered)
        && let Some(painter) = painter(state, shown)
        && let Some(encoding) =
            pixels::encoding(centred(canvas, &viewport), state, &painter, viewport, shown.element)
    {
        state.background.ask(encoding);
    }
}

pub fn draw(frame: &mut Frame, area: Rect, state: &State, shown: &Shown, is_covered: bool) {
    let Some(mut painter) = painter(state, shown) else {
        return placeholder(frame, area, state, "Finding the range of the values…");
    };
    let (canvas, below, viewport) = arrange(area, shown);
    let mut caption = String::new();
    if shown.view == View::Difference {
        let Some((errors, text)) = difference_map(state, shown, viewport) else {
            return placeholder(
                frame,
                area,
                state,
                "This needs another variant or an earlier run to compare with.",
            );
        };
        let greatest = errors.iter().copied().filter(|error| error.is_finite()).fold(0.0, f64::max);
        (painter.errors, caption) = (Some((errors, greatest)), text);
    } else if shown.array.layout.lanes() > 1 {
        caption = format!("lane {}", shown.array.ty.lane_path(shown.lane));
    }

    let picture = centred(canvas, &viewport);
    if !(wants_pixels(shown, is_covered)
        && pixels::draw(frame, picture, state, &painter, viewport, shown.element))
    {
        draw_blocks(frame, picture, state, shown, &painter, &viewport);
    }

    let mut readout = Line::from(span(shown.readout(), Style::new()));
    if shown.cursor.zoom > 0 {
        readout.push_span(span(format!("   zoom {}×", 1u64 << shown.cursor.zoom), state.theme.dim));
    }
    let ids = shown.cursor.shows_groups.then(|| Line::from(span(shown.ids(), state.theme.accent)));
    frame.render_widget(
        Text::from_iter([legend(state, &painter, &caption), readout].into_iter().chain(ids)),
        below,
    );
}

fn exact_differences(shown: &Shown, other: &Arc<Array>, viewport: Viewport) -> Slow<Vec<f64>> {
    let (own, theirs) = (shown.array.clone(), other.clone());
    shown.pass(("difference", other.id, viewport), move || differences(&own, &theirs, &viewport, usize::MAX))
}

/// Each dot's error, and a caption. One element per dot serves until all have been looked at.
fn difference_map(state: &State, shown: &Shown, viewport: Viewport) -> Option<(Arc<Vec<f64>>, String)> {
    let (name, other) = shown.reference()?;
    Some(match state.background.value(exact_differences(shown, other, viewport)) {
        Some(errors) => (errors, format!("difference from {name}")),
        None => (
            Arc::new(differences(shown.array, other, &viewport, 1)),
            format!("difference from {name}, sampled…"),
        ),
    })
}

fn brightness([red, green, blue]: Rgb) -> f64 {
    (0.3 * f64::from(red) + 0.59 * f64::from(green) + 0.11 * f64::from(blue)) / 255.0
}

/// A colour as a shade, for a terminal without colours.
fn shade(painter: &Painter, colour: Rgb) -> &'static str {
    let (dark, light) = if painter.view == View::Image {
        (0.0, 1.0)
    } else {
        (brightness(painter.theme.ramp(0.0)), brightness(painter.theme.ramp(1.0)))
    };
    SHADES[(((brightness(colour) - dark) / (light - dark) * 4.0).round() as usize).min(4)]
}

fn rgb([red, green, blue]: Rgb) -> Color {
    Color::Rgb(red, green, blue)
}

fn draw_blocks(
    frame: &mut Frame,
    area: Rect,
    state: &State,
    shown: &Shown,
    painter: &Painter,
    viewport: &Viewport,
) {
    let on_border = |x: usize, y: usize| shown.cursor.shows_groups && is_border(shown, viewport, x, y);
    let dot = |x: usize, y: usize| {
        let colour = if y < viewport.dots.1 { painter.colour(viewport, x, y)? } else { return None };
        Some(if on_border(x, y) {
            colour.map(|level| level / 2 + if brightness(colour) < 0.5 { 127 } else { 0 })
        } else {
            colour
        })
    };
    let cursor = viewport.dot_of(shown.element);
    for position in area.positions() {
        let (x, y) = (usize::from(position.x - area.x), 2 * usize::from(position.y - area.y));
        let Some(upper) = dot(x, y) else { continue };
        let cell = &mut frame.buffer_mut()[position];
        match state.palette {
            _ if (x, y / 2) == (cursor.0, cursor.1 / 2) => cell
                .set_symbol("✛")
                .set_bg(rgb(upper))
                .set_fg(rgb([if brightness(upper) < 0.5 { 255 } else { 0 }; 3])),
            Palette::None => cell.set_symbol(if on_border(x, y) || on_border(x, y + 1) {
                "+"
            } else {
                shade(painter, upper)
            }),
            _ => cell
                .set_symbol("▀")
                .set_fg(rgb(upper))
                .set_bg(dot(x, y + 1).map_or(state.theme.text.bg.unwrap_or_default(), rgb)),
        };
    }
}

fn legend(state: &State, painter: &Painter, caption: &str) -> Line<'static> {
    let (dim, summary) = (state.theme.dim, &painter.summary);
    let swatch = |colour: Rgb| {
        span(
            if state.palette == Palette::None { shade(painter, colour) } else { "█" },
            Style::new().fg(rgb(colour)),
        )
    };
    let (low, high) =
        painter.errors.as_ref().map_or((summary.min, summary.max), |(_, greatest)| (0.0, *greatest));
    let mut line = Line::default();
    if painter.view == View::Image {
        line.push_span(span(
            if painter.array.layout.lanes() > 2 {
                "lanes x, y and z as red, green and blue"
            } else {
                "values as grey"
            },
            dim,
        ));
    } else {
        line.push_span(span(format!("{} ", human::figure(low)), dim));
        line.extend((0..16).map(|step| swatch(state.theme.ramp(f64::from(step) / 15.0))));
        line.push_span(span(format!(" {}  {caption}", human::figure(high)), dim));
    }
    for (colour, name, occurs) in [
        (NOT_FINITE, "NaN or inf", summary.nans + summary.infinities > 0),
        (UNWRITTEN, "unwritten", !painter.array.unwritten.is_empty()),
    ] {
        if occurs {
            line.extend([span("  ", dim), swatch(colour), span(format!(" {name}"), dim)]);
        }
    }
    line
}
