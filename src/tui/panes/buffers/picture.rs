//! A buffer as a heatmap, as an image, or as a map of where it differs from another.

use std::sync::Arc;

use ratatui::Frame;
use ratatui::layout::{Constraint, Layout, Margin, Rect};
use ratatui::text::{Line, Text};

use super::painter::{Painter, differences};
use super::panels::{self, Panel, Subject};
use super::shown::{Shown, summing_up};
use super::viewport::Viewport;
use super::wrong_map::{self, WrongDots};
use super::{blocks, pixels, readout};
use crate::data::{Array, Wanted};
use crate::lang::View;
use crate::tui::background::Slow;
use crate::tui::clip::draw_text;
use crate::tui::state::State;
use crate::tui::widgets::{placeholder, span};

/// The pictures, and the room for the lines under them.
fn arrange<'a>(area: Rect, shown: &Shown<'a>) -> (Vec<Panel<'a>>, Rect) {
    let footer = (2 + shown.group_lines().len() as u16).min(area.height - 1);
    let [canvas, below] = Layout::vertical([Constraint::Fill(1), Constraint::Length(footer)]).areas(area);
    (panels::arrange(canvas.inner(Margin::new(1, 0)), shown), below)
}

/// That of the buffer itself, which its wanted values and its map share.
fn viewport(panels: &[Panel]) -> Viewport {
    panels[panels.len() - 1].viewport
}

/// The elements across one cell.
pub fn stride(area: Rect, shown: &Shown) -> usize {
    viewport(&arrange(area, shown).0).stride()
}

/// All panels but the map. Got and want share one scale. `None` until the ranges of the values are known.
fn painters<'a>(
    state: &State,
    shown: &Shown,
    panels: &'a [Panel<'a>],
) -> Option<Vec<(&'a Panel<'a>, Painter)>> {
    let summary = |panel: &Panel| state.background.value(summing_up(panel.array)).map(|summary| *summary);
    let mut shared = shown.scale(state)?;
    if let Some(want) = panels.iter().find(|panel| panel.subject == Subject::Want) {
        shared = shared.merge(summary(want)?);
    }
    let painter = |panel: &'a Panel<'a>| {
        let (summary, layout) = match panel.subject {
            Subject::Input => (summary(panel)?, &panel.array.layout),
            _ => (shared, &shown.array.layout),
        };
        let painter = Painter {
            array: panel.array.clone(),
            layout: layout.clone(),
            view: shown.view,
            lane: shown.lane.min(layout.lanes() - 1),
            theme: state.theme.clone(),
            summary,
            errors: None,
            wrong: None,
            groups: shown.groups.clone().filter(|_| panel.subject != Subject::Input),
        };
        Some((panel, painter))
    };
    panels.iter().filter(|panel| panel.subject != Subject::Map).map(painter).collect()
}

/// Real pixels would show through an overlay, so with `is_covered` there are none.
fn wants_pixels(shown: &Shown, is_covered: bool) -> bool {
    shown.view != View::Difference && !is_covered
}

pub fn ask(area: Rect, state: &State, shown: &Shown, is_covered: bool) {
    let (panels, _) = arrange(area, shown);
    for panel in &panels {
        state.background.ask(summing_up(panel.array));
    }
    if shown.view == View::Difference {
        if let Some(standard) = Standard::of(state, shown) {
            state.background.ask(standard.differences(shown, viewport(&panels)));
        }
    } else if let Some(finding) = WrongDots::finding(shown, viewport(&panels)) {
        state.background.ask(finding);
    }
    if wants_pixels(shown, is_covered)
        && let Some(pictures) = painters(state, shown, &panels)
        && let Some(encoding) = pixels::encoding(state, shown, &pictures)
    {
        state.background.ask(encoding);
    }
}

pub fn draw(frame: &mut Frame, area: Rect, state: &State, shown: &Shown, is_covered: bool) {
    let (panels, below) = arrange(area, shown);
    let Some(mut pictures) = painters(state, shown, &panels) else {
        return placeholder(frame, area, state, "Finding the range of the values…");
    };
    let own = pictures.iter().position(|(panel, _)| panel.subject == Subject::Got).unwrap_or(0);
    let mut captions = Vec::new();
    if shown.view == View::Difference {
        let Some(standard) = Standard::of(state, shown) else {
            return placeholder(
                frame,
                area,
                state,
                "This needs another variant or an earlier run to compare with.",
            );
        };
        let (errors, caption) = standard.map(state, shown, viewport(&panels));
        let greatest = errors.iter().copied().filter(|error| error.is_finite()).fold(0.0, f64::max);
        let greatest = shown.still.map_or(greatest, |still| greatest.max(still.scale.max - still.scale.min));
        pictures[own].1.errors = Some((errors, greatest));
        captions.push(caption);
    } else {
        let wrong =
            WrongDots::finding(shown, viewport(&panels)).and_then(|finding| state.background.value(finding));
        pictures[own..].iter_mut().for_each(|(_, painter)| painter.wrong = wrong.clone());
        draw_titles_and_map(frame, state, &panels, wrong.as_deref());
        captions.extend((panels.len() > 1).then(|| "got and want".to_owned()));
        captions.extend(
            (shown.array.layout.lanes() > 1)
                .then(|| format!("lane {}", shown.array.ty.lane_path(shown.lane))),
        );
    }
    let has_pixels = wants_pixels(shown, is_covered) && pixels::draw(frame, state, shown, &pictures);
    if !has_pixels {
        pictures.iter().for_each(|(panel, painter)| blocks::draw(frame, state, panel, painter));
    }

    let mut legend = blocks::legend(state, &pictures[own].1, &captions.join(", "));
    legend.spans.insert(0, " ".into());
    legend.extend(
        pictures[own].1.wrong.iter().filter(|_| panels.len() > 1).flat_map(|dots| dots.legend(state)),
    );
    let mut readout = readout::got_and_want(state, shown);
    if shown.cursor.zoom > 0 {
        readout.push_span(span(format!("   zoom {}×", 1u64 << shown.cursor.zoom), state.theme.dim));
    }
    if shown.groups.as_ref().is_some_and(|groups| groups.are_finer_than(viewport(&panels).stride()))
        && !has_pixels
    {
        readout.push_span(span("   z zooms in to the groups", state.theme.accent));
    }
    let ids = readout::groups(state, shown);
    draw_text(frame, below, Text::from_iter([legend, readout].into_iter().chain(ids)));
}

fn draw_titles_and_map(frame: &mut Frame, state: &State, panels: &[Panel], wrong: Option<&WrongDots>) {
    for panel in panels {
        let style = if panel.subject == Subject::Map { state.theme.bad } else { state.theme.text };
        draw_text(frame, panel.title_area, Line::from(span(&panel.title, style)).centered());
        match (panel.subject, wrong) {
            (Subject::Map, Some(dots)) => {
                wrong_map::draw(frame, panel.area, state, dots, &panel.viewport, panel.cursor)
            }
            (Subject::Map, None) => {
                draw_text(frame, panel.area, Line::from(span("…", state.theme.dim)).centered())
            }
            _ => {}
        }
    }
}

/// What the difference map holds a buffer against.
struct Standard<'a> {
    name: &'a str,
    values: &'a Arc<Array>,
    /// With these, only wrong values count.
    wanted: Option<&'a Arc<Wanted>>,
}

impl<'a> Standard<'a> {
    fn of(state: &State, shown: &Shown<'a>) -> Option<Self> {
        match shown.missed(state) {
            Some(wanted) => {
                Some(Self { name: "what was wanted", values: &wanted.values, wanted: Some(wanted) })
            }
            None => shown.reference().map(|(name, values)| Self { name, values, wanted: None }),
        }
    }

    fn differences(&self, shown: &Shown, viewport: Viewport) -> Slow<Vec<f64>> {
        let (own, theirs, wanted) = (shown.array.clone(), self.values.clone(), self.wanted.cloned());
        let key = ("difference", theirs.id, wanted.as_ref().map(|wanted| wanted.wrong.len()), viewport);
        shown.pass(key, move || {
            differences(&own, &theirs, wanted.as_ref().map(|wanted| &wanted.wrong), &viewport, usize::MAX)
        })
    }

    /// Each dot's error, and a caption. One element per dot serves until all have been looked at.
    fn map(&self, state: &State, shown: &Shown, viewport: Viewport) -> (Arc<Vec<f64>>, String) {
        let among = self.wanted.map(|wanted| &wanted.wrong);
        match state.background.value(self.differences(shown, viewport)) {
            Some(errors) => (errors, format!("difference from {}", self.name)),
            None => (
                Arc::new(differences(shown.array, self.values, among, &viewport, 1)),
                format!("difference from {}, sampled…", self.name),
            ),
        }
    }
}
