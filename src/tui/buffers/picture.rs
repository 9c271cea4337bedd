//! A buffer as a heatmap, as an image, or as a map of where it differs from another.

use std::ops::Range;
use std::sync::Arc;

use ratatui::Frame;
use ratatui::layout::{Constraint, Layout, Rect};
use ratatui::style::{Color, Style};
use ratatui::text::Line;
use rayon::prelude::*;

use super::Subject;
use crate::data::{Array, Difference, Summary};
use crate::files::formats;
use crate::lang::directive::View;
use crate::text::human;
use crate::tui::palette::Palette;
use crate::tui::panes::{placeholder, span};
use crate::tui::state::State;
use crate::tui::theme::Theme;

pub type Rgb = [u8; 3];

const UNWRITTEN: Rgb = [96, 96, 96];
const NOT_FINITE: Rgb = [255, 0, 255];
const SHADES: [&str; 5] = ["·", "░", "▒", "▓", "█"];

/// Which elements lie under which dots. A dot is half a cell.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Viewport {
    /// Columns and rows of the buffer, and how many elements it has.
    grid: (usize, usize),
    len: usize,
    /// The first column and row in view, and how many of each.
    origin: (usize, usize),
    extent: (usize, usize),
    pub dots: (usize, usize),
}

impl Viewport {
    fn new(grid: (usize, usize), len: usize, cursor: usize, room: (usize, usize), zoom: u32) -> Self {
        let fit = (room.0 as f64 / grid.0 as f64).min(room.1 as f64 / grid.1 as f64);
        // Whole dots to an element keep the elements equally large.
        let scale = Some(fit * f64::from(zoom).exp2())
            .map_or(1.0, |scale| if scale >= 1.0 { scale.floor() } else { scale })
            .min(room.0.min(room.1) as f64);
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

    /// The columns and the rows under a dot.
    fn under(&self, x: usize, y: usize) -> (Range<usize>, Range<usize>) {
        let range = |at: usize, origin: usize, extent: usize, dots: usize| {
            origin + at * extent / dots..origin + ((at + 1) * extent / dots).max(at * extent / dots + 1)
        };
        (
            range(x, self.origin.0, self.extent.0, self.dots.0),
            range(y, self.origin.1, self.extent.1, self.dots.1),
        )
    }

    fn element(&self, x: usize, y: usize) -> Option<usize> {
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

/// The greatest difference under each dot, so that a single wrong value shows at any zoom. With
/// `most`, it looks at only so many elements per dot.
fn differences(a: &Array, b: &Array, viewport: &Viewport, most: usize) -> Vec<f64> {
    let lanes = a.layout.lanes();
    let error = |lane: usize| match (a.get(lane), b.get(lane)) {
        (got, want)
            if got == want
                || got.zip(want).is_some_and(|(got, want)| got.float().is_nan() && want.float().is_nan()) =>
        {
            0.0
        }
        (got, want) => Difference { lane, got, want, scalar: a.layout.scalar(lane) }.absolute(),
    };
    let dot = |at: usize| {
        let (columns, rows) = viewport.under(at % viewport.dots.0, at / viewport.dots.0);
        let elements =
            rows.flat_map(|row| columns.clone().map(move |column| row * viewport.grid.0 + column)).take(most);
        elements.flat_map(|element| element * lanes..(element + 1) * lanes).map(error).fold(0.0, f64::max)
    };
    let dots = 0..viewport.dots.0 * viewport.dots.1;
    if most > 1 && a.lanes() > 1 << 16 {
        dots.into_par_iter().map(dot).collect()
    } else {
        dots.map(dot).collect()
    }
}

/// All that is needed to colour a dot, here or on another thread.
#[derive(Clone)]
pub struct Painter {
    pub array: Arc<Array>,
    pub view: View,
    pub lane: usize,
    pub theme: Theme,
    summary: Summary,
    /// For the difference map: each dot's error, and the greatest finite one.
    errors: Option<(Arc<Vec<f64>>, f64)>,
}

impl Painter {
    pub fn colour(&self, viewport: &Viewport, x: usize, y: usize) -> Option<Rgb> {
        let element = viewport.element(x, y)?;
        let ramp = |share: f64| if share.is_finite() { self.theme.ramp(share) } else { NOT_FINITE };
        Some(match (&self.errors, self.view) {
            (Some((errors, greatest)), _) => ramp(
                Some(errors[y * viewport.dots.0 + x])
                    .filter(|&error| error > 0.0)
                    .map_or(0.0, |error| 0.4 + 0.6 * error / greatest),
            ),
            (_, View::Image) => formats::pixel(&self.array, &self.summary, element)
                .map_or(UNWRITTEN, |[red, green, blue, _]| [red, green, blue]),
            _ => {
                let range = (self.summary.max - self.summary.min).max(f64::MIN_POSITIVE);
                self.array
                    .get(element * self.array.layout.lanes() + self.lane)
                    .map_or(UNWRITTEN, |value| ramp((value.float() - self.summary.min) / range))
            }
        })
    }
}

/// Whether a work-group's border runs along the left or the top of a dot.
pub fn is_border(subject: &Subject, viewport: &Viewport, x: usize, y: usize) -> bool {
    let group = |x: usize, y: usize| subject.group_id(viewport.element(x, y)?);
    (x > 0 && group(x - 1, y) != group(x, y)) || (y > 0 && group(x, y - 1) != group(x, y))
}

pub fn draw(frame: &mut Frame, area: Rect, state: &State, subject: &Subject) {
    let Some(summary) = subject.summary(state) else {
        return placeholder(frame, area, state, "Finding the range of the values…");
    };
    let footer = 2 + u16::from(state.cursor.shows_groups);
    let [canvas, below] =
        Layout::vertical([Constraint::Fill(1), Constraint::Length(footer.min(area.height - 1))])
            .areas(area.inner(ratatui::layout::Margin::new(1, 0)));
    let viewport = Viewport::new(
        subject.grid(),
        subject.array.len(),
        subject.element,
        (canvas.width.into(), 2 * usize::from(canvas.height)),
        state.cursor.zoom,
    );
    state.cursor.stride.set(viewport.extent.0.div_ceil(viewport.dots.0));
    let mut painter = Painter {
        array: subject.array.clone(),
        view: subject.view,
        lane: subject.lane,
        theme: state.theme.clone(),
        summary,
        errors: None,
    };
    let mut caption = if subject.array.layout.lanes() > 1 {
        format!("lane {}", subject.array.ty.lane_path(subject.lane))
    } else {
        String::new()
    };
    if subject.view == View::Difference {
        let Some((name, other)) = subject.counterpart() else {
            return placeholder(
                frame,
                area,
                state,
                "This needs another variant or an earlier run to compare with.",
            );
        };
        let (own, theirs) = (subject.array.clone(), other.clone());
        let exact = subject.work_out(state, ("difference", other.id, viewport), move || {
            differences(&own, &theirs, &viewport, usize::MAX)
        });
        caption = format!("difference from {name}{}", if exact.is_some() { "" } else { ", sampled…" });
        let errors = exact.unwrap_or_else(|| Arc::new(differences(subject.array, other, &viewport, 1)));
        painter.errors = Some((
            errors.clone(),
            errors.iter().copied().filter(|error| error.is_finite()).fold(0.0, f64::max),
        ));
    }
    let (width, height) = (viewport.dots.0 as u16, viewport.dots.1.div_ceil(2) as u16);
    let picture = Rect {
        x: canvas.x + (canvas.width - width) / 2,
        y: canvas.y + (canvas.height - height) / 2,
        width,
        height,
    };
    let has_pixels = state
        .pixels
        .as_ref()
        .filter(|_| painter.errors.is_none() && !state.cursor.shows_groups && state.overlay.is_none())
        .is_some_and(|pixels| pixels.draw(frame, picture, state, &painter, viewport, subject.element));
    if !has_pixels {
        draw_blocks(frame, picture, state, subject, &painter, &viewport);
    }
    let ids = state.cursor.shows_groups.then(|| Line::from(span(subject.ids(), state.theme.accent)));
    let readout = Line::from(vec![
        span(subject.readout(), Style::new()),
        span(
            if state.cursor.zoom > 0 {
                format!("   zoom {}×", 1u64 << state.cursor.zoom)
            } else {
                String::new()
            },
            state.theme.dim,
        ),
    ]);
    frame.render_widget(
        ratatui::text::Text::from_iter([legend(state, &painter, &caption), readout].into_iter().chain(ids)),
        below,
    );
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
    subject: &Subject,
    painter: &Painter,
    viewport: &Viewport,
) {
    let on_border = |x: usize, y: usize| state.cursor.shows_groups && is_border(subject, viewport, x, y);
    let dot = |x: usize, y: usize| {
        let colour = painter.colour(viewport, x, y).filter(|_| y < viewport.dots.1)?;
        Some(if on_border(x, y) {
            colour.map(|level| level / 2 + if brightness(colour) < 0.5 { 127 } else { 0 })
        } else {
            colour
        })
    };
    let cursor = viewport.dot_of(subject.element);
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
            _ => cell.set_symbol("▀").set_fg(rgb(upper)).set_bg(
                (y + 1 < viewport.dots.1)
                    .then(|| dot(x, y + 1))
                    .flatten()
                    .map_or(state.theme.text.bg.unwrap_or_default(), rgb),
            ),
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
        line.extend(
            [span("  ", dim), swatch(colour), span(format!(" {name}"), dim)].into_iter().filter(|_| occurs),
        );
    }
    line
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::data::{Block, Type};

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

    #[test]
    fn one_wrong_value_among_many_lights_one_dot() {
        let array = |wrong: i64| {
            Array::from_block(
                Type::named("int").unwrap(),
                vec![300, 300],
                &Block::Int((0..90_000).map(|at| i64::from(at == 45_017) * wrong).collect()),
            )
            .unwrap()
        };
        let errors =
            differences(&array(0), &array(3), &Viewport::new((300, 300), 90_000, 0, (70, 40), 0), usize::MAX);
        assert_eq!(errors.into_iter().filter(|&error| error > 0.0).collect::<Vec<_>>(), [3.0]);
    }
}
