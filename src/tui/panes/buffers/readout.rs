//! The values at the cursor, in full.

use ratatui::style::Style;
use ratatui::text::Line;

use super::shown::Shown;
use crate::data::{self, Array, Scalar, Type};
use crate::output::{beside, phrases};
use crate::tui::state::State;
use crate::tui::widgets::span;

fn label(name: &str, shape: &[usize], element: usize) -> String {
    data::label_lane(name, &Type::Scalar(Scalar::Int), shape, element)
}

/// `out[3, 4] = 0.25 ✗  want 0.5`. Of a long element that is wrong, it gives one lane.
pub fn got_and_want(state: &State, shown: &Shown) -> Line<'static> {
    let (theme, array, name) = (&state.theme, shown.array, &shown.buffer.name);
    let lanes = shown.element * array.layout.lanes()..(shown.element + 1) * array.layout.lanes();
    let lane = shown.element_at_cursor().lanes.start;
    if let Some(wanted) = shown.wrong().filter(|wanted| wanted.wrong.contains(lane)) {
        let [got, want] = [array, &wanted.values].map(|values| phrases::lane_as(array, values, lane));
        return Line::from(vec![
            span(format!(" {} = {got} ✗", array.label(name, lane)), theme.bad),
            span(format!("  want {want}"), theme.warning),
        ]);
    }
    let got = phrases::element(array, shown.element);
    let mut line =
        Line::from(span(format!(" {} = {got}", label(name, &array.shape, shown.element)), Style::new()));
    let wanted = shown.wanted().filter(|wanted| lanes.clone().any(|lane| wanted.values.get(lane).is_some()));
    line.extend(wanted.map(|wanted| {
        span(format!("  want {}", phrases::element_as(array, &wanted.values, shown.element)), theme.dim)
    }));
    line
}

/// The same, and then the inputs at that row and column.
pub fn with_inputs(state: &State, shown: &Shown) -> Line<'static> {
    let input = |(name, input): (String, &std::sync::Arc<Array>)| {
        let element = beside::element(&shown.array.shape, shown.element, &input.shape)?;
        let name = if name.contains(' ') { name } else { label(&name, &input.shape, element) };
        Some(span(format!("   {name} = {}", phrases::element(input, element)), state.theme.dim))
    };
    let mut line = got_and_want(state, shown);
    line.extend(shown.inputs().into_iter().filter_map(input));
    line
}

/// The lines on the cursor's work-group, if groups are on show.
pub fn groups(state: &State, shown: &Shown) -> Vec<Line<'static>> {
    let line = |text: &String| Line::from(span(format!(" {text}"), state.theme.accent));
    shown.group_lines().iter().map(line).collect()
}
