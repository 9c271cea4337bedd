//! Two variants' sources side by side, with the lines that differ marked.

use std::time::Duration;

use ratatui::Frame;
use ratatui::layout::{Constraint, Layout, Rect};
use ratatui::text::Line;
use ratatui::widgets::Paragraph;
use similar::{DiffTag, TextDiff};

use super::{frame_pane, placeholder, scrolled, source, span};
use crate::engine::VariantResult;
use crate::tui::action::Pane;
use crate::tui::state::State;

/// What a variant consists of: its options and values, and its kernels with all that they call.
fn text_of(variant: &VariantResult) -> String {
    let Some((program, _)) = &variant.build else { return String::new() };
    let lines: Vec<&str> = program.code.unit.text.lines().collect();
    let functions = variant.kernels.iter().flat_map(|kernel| program.outline.reachable(kernel));
    let mut ranges: Vec<(usize, usize)> = functions
        .filter_map(|function| Some((function.tokens.first()?.line, function.tokens.last()?.line)))
        .collect();
    ranges.sort_unstable();
    ranges.dedup();
    let settings = variant
        .params
        .iter()
        .map(|(name, value)| format!("// {name} = {value}"))
        .chain((!program.options.is_empty()).then(|| format!("// {}", program.options)));
    let parts = settings.chain(
        ranges.into_iter().filter_map(|(first, last)| Some(lines.get(first - 1..last)?.join("\n") + "\n")),
    );
    crate::text::human::join(parts, "\n")
}

pub fn draw(frame: &mut Frame, area: Rect, state: &State) {
    let outcome = state.shown();
    let inner = frame_pane(frame, area, state, Pane::Diff, "two variants' sources", state.staleness(outcome));
    let Some((own, rival)) = state.variant().and_then(|own| Some((own, state.rival_of(own, outcome)?)))
    else {
        return placeholder(
            frame,
            inner,
            state,
            "This needs two variants. Mark one with m, then select another with , and .",
        );
    };
    let texts = [text_of(rival), text_of(own)];
    let diff = TextDiff::configure().timeout(Duration::from_millis(5)).diff_lines(&texts[0], &texts[1]);
    // Each row: the line of either side, if it has one there, and whether they differ.
    let mut rows = Vec::new();
    for (tag, old, new) in diff.ops().iter().map(similar::DiffOp::as_tag_tuple) {
        rows.extend(
            (0..old.len().max(new.len()))
                .map(|at| ([old.clone().nth(at), new.clone().nth(at)], tag != DiffTag::Equal)),
        );
    }
    let [titles, body] = Layout::vertical([Constraint::Length(1), Constraint::Fill(1)]).areas(inner);
    let (shown, across) = scrolled(state, Pane::Diff, rows.len(), body);
    for (side, (variant, mark)) in [(rival, "-"), (own, "+")].into_iter().enumerate() {
        let half = |area: Rect| Layout::horizontal([Constraint::Fill(1); 2]).spacing(1).split(area)[side];
        let numbers: Vec<usize> =
            rows[shown.clone()].iter().filter_map(|(numbers, _)| numbers[side]).collect();
        let mut lines = source::highlighted(
            state,
            &texts[side],
            numbers.first().copied().unwrap_or(0)..numbers.last().map_or(0, |last| last + 1),
        )
        .into_iter();
        let row = |(numbers, differs): &([Option<usize>; 2], bool)| {
            let Some(mut line) = numbers[side].and_then(|_| lines.next()) else { return Line::default() };
            line.spans
                .insert(0, span(format!("{} ", if *differs { mark } else { " " }), state.theme.changed));
            line
        };
        frame.render_widget(span(format!("  {}", variant.name), state.theme.accent), half(titles));
        frame.render_widget(
            Paragraph::new(rows[shown.clone()].iter().map(row).collect::<Vec<_>>()).scroll((0, across)),
            half(body),
        );
    }
}
