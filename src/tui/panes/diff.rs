//! Two variants' sources side by side, with the lines that differ marked.

use std::collections::BTreeSet;
use std::time::Duration;

use ratatui::Frame;
use ratatui::layout::{Constraint, Layout, Rect};
use ratatui::text::Line;
use similar::{DiffTag, TextDiff};

use crate::build::Build;
use crate::results::VariantResult;
use crate::text::human;
use crate::tui::clip::draw_text;
use crate::tui::keys::{Hint, Motion};
use crate::tui::pane::{COMPARING_HINTS, Pane, Placement, Request, Slot};
use crate::tui::state::State;
use crate::tui::widgets::{Scroll, highlighted, placeholder, span};

/// What a variant consists of: its options and values, and its kernels with all that they call.
fn text_of(variant: &VariantResult) -> String {
    let Some(Build { program, .. }) = &variant.build else { return String::new() };
    let (tree, unit) = (&program.tree, &program.unit);
    let functions = variant.spec.template.timed_kernels().iter().flat_map(|kernel| tree.reachable(kernel));
    let lines = |function| {
        let (first, last) = (*tree.tokens_of(function).first()?, *tree.tokens_of(function).last()?);
        let (file, numbers) = (unit.map.file(first.place), unit.locate(first).line..=unit.locate(last).line);
        let text: String = numbers.map(|line| format!("{}\n", file.line(line).text)).collect();
        let is_in_main_file = file.name == program.code.main.name;
        Some(((is_in_main_file, unit.map.used(first.place)), text))
    };
    let in_order: BTreeSet<_> = functions.filter_map(lines).collect();
    let settings = variant
        .key()
        .params
        .iter()
        .map(|param| format!("// {} = {}", param.name, param.value))
        .chain((!program.options.is_empty()).then(|| format!("// {}", program.options)));
    let parts = settings.chain(in_order.into_iter().map(|(_, text)| text));
    human::join(parts, "\n")
}

/// The line of either side, if it has one there, and whether they differ.
struct Row {
    lines: [Option<usize>; 2],
    differs: bool,
}

/// The rival is on the left, and the selected variant on the right.
struct Diff<'a> {
    variants: [&'a VariantResult; 2],
    texts: [String; 2],
    rows: Vec<Row>,
}

impl<'a> Diff<'a> {
    fn of(state: &'a State) -> Option<Self> {
        let own = state.variant()?;
        let variants = [&**state.rival_of(own, state.shown())?, own];
        let texts = variants.map(text_of);
        let diff = TextDiff::configure().timeout(Duration::from_millis(5)).diff_lines(&texts[0], &texts[1]);
        let mut rows = Vec::new();
        for (tag, old, new) in diff.ops().iter().map(similar::DiffOp::as_tag_tuple) {
            let row = |at| Row {
                lines: [old.clone().nth(at), new.clone().nth(at)],
                differs: tag != DiffTag::Equal,
            };
            rows.extend((0..old.len().max(new.len())).map(row));
        }
        Some(Self { variants, texts, rows })
    }

    fn side(&self, side: usize, rows: &[Row], state: &State) -> Vec<Line<'static>> {
        let numbers: Vec<usize> = rows.iter().filter_map(|row| row.lines[side]).collect();
        let shown = numbers.first().copied().unwrap_or(0)..numbers.last().map_or(0, |last| last + 1);
        let mut lines = highlighted(state, &self.texts[side], shown).into_iter();
        let line = |row: &Row| {
            let Some(mut line) = row.lines[side].and_then(|_| lines.next()) else { return Line::default() };
            let mark = if row.differs { ["- ", "+ "][side] } else { "  " };
            line.spans.insert(0, span(mark, state.theme.changed));
            line
        };
        rows.iter().map(line).collect()
    }
}

/// The titles and the text.
fn areas(slot: Slot) -> [Rect; 2] {
    Layout::vertical([Constraint::Length(1), Constraint::Fill(1)]).areas(slot.inner())
}

#[derive(Default)]
pub struct DiffPane {
    scroll: Scroll,
}

impl Pane for DiffPane {
    fn title(&self) -> &'static str {
        "Diff"
    }

    fn hints(&self, _: &State) -> Vec<Hint<'static>> {
        COMPARING_HINTS.to_vec()
    }

    fn placement(&self) -> Placement {
        Placement::Wide
    }

    fn navigate(&mut self, motion: Motion, slot: Slot, state: &State) -> Vec<Request> {
        let [_, body] = areas(slot);
        self.scroll.apply(motion, Diff::of(state).map_or(0, |diff| diff.rows.len()), body.height);
        Vec::new()
    }

    fn draw(&self, frame: &mut Frame, slot: Slot, state: &State) {
        slot.draw_border(frame, state, self.title(), "two variants' sources", Some(state.shown()));
        let Some(diff) = Diff::of(state) else {
            let text = "This needs two variants. Mark one with m, then select another with , and .";
            return placeholder(frame, slot.inner(), state, text);
        };
        let [titles, body] = areas(slot);
        let in_view = self.scroll.rows(diff.rows.len(), body.height);
        slot.draw_arrows(frame, state, body, in_view.clone(), diff.rows.len());
        let rows = &diff.rows[in_view];
        for (side, variant) in diff.variants.iter().enumerate() {
            let half = |area: Rect| Layout::horizontal([Constraint::Fill(1); 2]).spacing(1).split(area)[side];
            draw_text(frame, half(titles), span(format!("  {}", variant.name), state.theme.accent));
            self.scroll.draw(frame, half(body), diff.side(side, rows, state));
        }
    }
}
