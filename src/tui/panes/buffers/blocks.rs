//! A picture and its legend in half blocks, or in shades where there are no colours.

use ratatui::Frame;
use ratatui::style::{Color, Style};
use ratatui::text::Line;

use super::painter::{NOT_FINITE, Painter, Rgb, UNWRITTEN};
use super::panels::Panel;
use super::viewport::Viewport;
use crate::lang::View;
use crate::text::human;
use crate::tui::palette::Palette;
use crate::tui::state::State;
use crate::tui::widgets::span;

const SHADES: [&str; 5] = ["·", "░", "▒", "▓", "█"];

/// Whether a dot is the top left one of a work-group.
fn is_corner(painter: &Painter, viewport: &Viewport, x: usize, y: usize) -> bool {
    let Some(groups) = painter.groups(viewport).filter(|_| y < viewport.dots.1) else { return false };
    let group = |x: usize, y: usize| groups.group_id(viewport.element(x, y)?);
    let own = group(x, y);
    own.is_some() && (x == 0 || group(x - 1, y) != own) && (y == 0 || group(x, y - 1) != own)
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

pub fn draw(frame: &mut Frame, state: &State, panel: &Panel, painter: &Painter) {
    let (area, viewport) = (panel.area, &panel.viewport);
    // Among few colours a tint would be lost, or pass for another value. So corners are marked instead.
    let can_tint = state.palette == Palette::Full;
    let has_corner = |x: usize, y: usize| !can_tint && (y..y + 2).any(|y| is_corner(painter, viewport, x, y));
    let dot = |x: usize, y: usize| match can_tint {
        _ if y >= viewport.dots.1 => None,
        true => painter.tinted(viewport, x, y),
        false => painter.colour(viewport, x, y),
    };
    let cursor = viewport.dot_of(panel.cursor);
    for position in area.positions() {
        let (x, y) = (usize::from(position.x - area.x), 2 * usize::from(position.y - area.y));
        let Some(upper) = dot(x, y) else { continue };
        let cell = &mut frame.buffer_mut()[position];
        let is_cursor = (x, y / 2) == (cursor.0, cursor.1 / 2);
        match state.palette {
            _ if is_cursor || has_corner(x, y) => cell
                .set_symbol(if is_cursor { "✛" } else { "┌" })
                .set_bg(rgb(upper))
                .set_fg(rgb([if brightness(upper) < 0.5 { 255 } else { 0 }; 3])),
            Palette::None => cell.set_symbol(if painter.errors.is_some() {
                // A shade stands for two dots, and a difference under either must show.
                let error = |y: usize| {
                    painter.errors.as_ref().and_then(|(errors, _)| errors.get(y * viewport.dots.0 + x))
                };
                shade(painter, dot(x, y + 1).filter(|_| error(y + 1) > error(y)).unwrap_or(upper))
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

pub fn legend(state: &State, painter: &Painter, caption: &str) -> Line<'static> {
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
            if painter.layout.lanes() > 2 {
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
