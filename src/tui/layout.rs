//! Places the panes: side by side where there is room, and as tabs where there is not.

use ratatui::Frame;
use ratatui::layout::{Constraint, Layout, Rect};

use super::action::Pane;
use super::buffers;
use super::panes::{
    charts, code, diff, footer, header, history, log, overlays, problems, source, timings, variants,
};
use super::state::State;

const WIDE: u16 = 120;

pub fn draw(frame: &mut Frame, state: &State) {
    let area = frame.area();
    if area.width < 30 || area.height < 10 {
        return frame.render_widget("clplay needs 30×10", area);
    }
    state.drawn.borrow_mut().panes.clear();
    let trouble = problems::lines(state, area.width, if area.height < 30 { 5 } else { 7 });
    let [top, tabs, body, bottom, last] = Layout::vertical([
        Constraint::Length(1),
        Constraint::Length(1),
        Constraint::Fill(1),
        Constraint::Length(trouble.len() as u16),
        Constraint::Length(1),
    ])
    .areas(area);
    header::draw(frame, top, state);
    header::draw_tabs(frame, tabs, state);
    for (pane, area) in arrange(state, body) {
        state.drawn.borrow_mut().panes.push((pane, area));
        let draw = match pane {
            Pane::Source => source::draw,
            Pane::Variants => variants::draw,
            Pane::Buffers => buffers::draw,
            Pane::Timings => timings::draw,
            Pane::Output => log::draw,
            Pane::Diff => diff::draw,
            Pane::Code => code::draw,
            Pane::Charts => charts::draw,
            Pane::History => history::draw,
        };
        draw(frame, area, state);
    }
    frame.render_widget(ratatui::text::Text::from(trouble), bottom);
    footer::draw(frame, last, state);
    overlays::draw(frame, state);
}

fn arrange(state: &State, body: Rect) -> Vec<(Pane, Rect)> {
    let is_wide = body.width >= WIDE;
    let stacked = |area: Rect, lower: Pane, share: u16| {
        let height = (state.shown().variants.len().max(1) as u16 + 3).min(area.height * share / 100);
        let [upper, rest] = Layout::vertical([Constraint::Length(height), Constraint::Fill(1)]).areas(area);
        vec![(Pane::Variants, upper), (lower, rest)]
    };
    let has_source_error = state.latest.variants.iter().all(|variant| variant.plan.is_none())
        && state.problems().first().is_some_and(|(first, _)| first.is_error() && first.location.is_some());
    match state.pane {
        pane if state.is_maximized => vec![(pane, body)],
        // The first screen must answer: if it did not build, it shows where.
        Pane::Variants if !is_wide => stacked(
            body,
            if has_source_error { Pane::Source } else { Pane::Buffers },
            if has_source_error { 40 } else { 60 },
        ),
        pane if !is_wide => vec![(pane, body)],
        pane @ (Pane::Diff | Pane::Code) => stacked(body, pane, 33),
        _ => {
            let [left, right] = Layout::horizontal([
                Constraint::Length((body.width * 51 / 100).min(86)),
                Constraint::Fill(1),
            ])
            .areas(body);
            [
                vec![(Pane::Source, left)],
                stacked(
                    right,
                    if matches!(state.detail, Pane::Diff | Pane::Code) {
                        Pane::Buffers
                    } else {
                        state.detail
                    },
                    45,
                ),
            ]
            .concat()
        }
    }
}
