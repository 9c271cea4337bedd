//! A grid of cells that a picture is put together in.

use ratatui::style::Style;
use ratatui::text::Span;

use crate::tui::widgets::span;

/// Whatever falls outside is left out.
pub struct Canvas {
    rows: Vec<Vec<(char, Style)>>,
}

impl Canvas {
    pub fn new(width: usize, height: usize) -> Self {
        Self { rows: vec![vec![(' ', Style::new()); width]; height] }
    }

    pub fn height(&self) -> usize {
        self.rows.len()
    }

    pub fn write(&mut self, x: usize, y: usize, text: &str, style: Style) {
        let cells = self.rows.get_mut(y).into_iter().flatten().skip(x);
        cells.zip(text.chars()).for_each(|(cell, glyph)| *cell = (glyph, style));
    }

    /// Writes every label, or every second, fourth and so on, so that none touches the next or the edge.
    pub fn label(&mut self, y: usize, labels: &[(usize, String, Style)]) {
        let width = self.rows.get(y).map_or(0, Vec::len);
        let end = |(x, text, _): &(usize, String, Style)| x + text.chars().count();
        let fits = |step: &usize| {
            let kept: Vec<_> = labels.iter().step_by(*step).collect();
            kept.windows(2).all(|pair| end(pair[0]) < pair[1].0)
        };
        let step = (0..8).map(|power| 1 << power).find(fits).unwrap_or(usize::MAX);
        for label @ (x, text, style) in labels.iter().step_by(step) {
            if end(label) <= width {
                self.write(*x, y, text, *style);
            }
        }
    }

    pub fn into_rows(self) -> impl Iterator<Item = Vec<Span<'static>>> {
        self.rows.into_iter().map(|row| {
            let runs = row.chunk_by(|a, b| a.1 == b.1);
            runs.map(|run| span(String::from_iter(run.iter().map(|cell| cell.0)), run[0].1)).collect()
        })
    }
}
