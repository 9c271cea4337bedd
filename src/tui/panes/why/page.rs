//! One answer: the cell, its writer with the line, and that work-item's reads, the latest first.

use std::ops::Range;
use std::sync::Arc;

use ratatui::Frame;
use ratatui::layout::{Position, Rect};
use ratatui::style::Style;
use ratatui::text::Line;

use crate::diagnostic::Location;
use crate::output::debug::words;
use crate::results::debug::{Absence, Item, Read, Value, Why, Write};
use crate::text::human;
use crate::tui::clip::draw_text;
use crate::tui::keys::Motion;
use crate::tui::panes::origin::Origin;
use crate::tui::state::State;
use crate::tui::subject::Goal;
use crate::tui::widgets::{cells, excerpt, fit, highlighted, paragraph, rule, span, window};

pub struct Page {
    pub why: Arc<Why>,
    /// What was wanted instead, if the cell is wrong.
    missed: Option<String>,
    /// Both count back from the latest.
    write: usize,
    read: usize,
}

/// A line of the source, without its indentation, in `room` cells.
fn quoted(state: &State, at: &Location, digits: usize, room: usize) -> Line<'static> {
    let mut line = Line::from(span(format!(" {:>digits$} │ ", at.line), state.theme.dim));
    let indent = at.text.len() - at.text.trim_start().len();
    let (text, _) = excerpt(at, indent, room.saturating_sub(line.width()));
    line.extend(highlighted(state, &text, 0..1).into_iter().flatten());
    line
}

fn in_words(read: &Read) -> String {
    words::holding(&read.cell.label, &read.value)
}

impl Page {
    pub fn new(why: Arc<Why>, missed: Option<String>) -> Self {
        Self { why, missed, write: 0, read: 0 }
    }

    fn picked_write(&self) -> Option<&Write> {
        self.why.writes.iter().nth_back(self.write)
    }

    fn reads(&self) -> &[Read] {
        self.picked_write().map_or(&[], |write| &write.reads)
    }

    pub fn picked_read(&self) -> Option<&Read> {
        self.reads().iter().nth_back(self.read)
    }

    /// The lines that the answer is about, the most telling first.
    fn places(&self) -> Vec<&Location> {
        if let Some(write) = self.picked_write().or(self.why.too_late.as_ref()) {
            return vec![&write.at];
        }
        match &self.why.absence {
            Some(absence @ Absence::Missed { .. }) => absence.places(),
            _ => self.why.start.at().into_iter().collect(),
        }
    }

    pub fn place(&self) -> Option<&Location> {
        self.places().first().copied()
    }

    /// The work-item with its launch, and where the debugger is to find it.
    pub fn moment(&self) -> Option<((Item, usize), Goal)> {
        if let Some(write) = self.picked_write().or(self.why.too_late.as_ref()) {
            return Some(((write.by.clone(), write.launch.position), Goal::Write(Box::new(write.clone()))));
        }
        let Some(Absence::Missed { launch, by, .. }) = &self.why.absence else { return None };
        Some(((by.clone(), launch.position), Goal::Visit(self.place()?.clone())))
    }

    /// Up and down pick a read, and left and right an earlier or a later write.
    pub fn navigate(&mut self, motion: Motion, page: usize) {
        if let Motion::Columns(step) = motion {
            (self.write, self.read) = (Motion::Rows(-step).apply(self.write, self.why.writes.len(), 0), 0);
        } else {
            self.read = motion.apply(self.read, self.reads().len(), page);
        }
    }

    pub fn click(&mut self, position: Position, area: Rect, state: &State, origin: &Origin) {
        let above = self.head(state, origin, area.width.into()).len();
        let row = usize::from(position.y - area.y).checked_sub(above);
        self.read = row.and_then(|row| self.reads_in_view(area, above).nth(row)).unwrap_or(self.read);
    }

    fn reads_in_view(&self, area: Rect, above: usize) -> Range<usize> {
        window(self.read, self.reads().len(), usize::from(area.height).saturating_sub(above))
    }

    fn headline(&self, state: &State) -> Line<'static> {
        let (why, theme) = (&self.why, &state.theme);
        let held = words::holding(&why.cell.label, &why.value);
        let mut line = Line::from(span(format!(" {held}"), theme.text.bold()));
        if let Some(wanted) = &self.missed {
            line.extend([span(" ✗", theme.bad), span(format!("  want {wanted}"), theme.warning)]);
        }
        line
    }

    /// Which work-item it is within its group, and which of the cell's writes.
    fn whereabouts(&self, write: &Write) -> String {
        let (why, by) = (&self.why, &write.by);
        let mut text =
            format!("its local id is {}, in group {}", human::id(&by.local_id), human::id(&by.group_id));
        let listed = why.earlier_writes + why.writes.len() as u64;
        if listed + why.later_writes > 1 {
            text += &format!("; write {} of {}", listed - self.write as u64, listed + why.later_writes);
        }
        if why.writes.len() > 1 {
            text += ", ←→ for the others";
        }
        text
    }

    fn reads_title(&self, write: &Write) -> String {
        match (write.reads.len(), write.earlier_reads) {
            (0, 0) if write.lacks_reads => "its reads could not be kept".to_owned(),
            (0, 0) => "it had read no memory".to_owned(),
            _ if write.lacks_reads => "it had read these, and later ones that could not be kept".to_owned(),
            (1, 0) => "it had read".to_owned(),
            (count, 0) => format!("its {} before that, the latest first", human::plural(count, "read")),
            (count, earlier) => {
                format!("the last {count} of its {} reads, the latest first", count + earlier)
            }
        }
    }

    /// All that stands above the reads.
    fn head(&self, state: &State, origin: &Origin, width: usize) -> Vec<Line<'static>> {
        let (theme, why) = (&state.theme, &*self.why);
        let mut lines = vec![self.headline(state)];
        // The answer's own doubts come last. The first of all is enough here.
        let mut caveats = words::caveats(why);
        caveats.truncate(caveats.len() - why.doubts.len());
        caveats.extend(origin.doubts(&why.doubts, state).first().map(words::doubt));
        for caveat in caveats {
            lines.extend(paragraph(&caveat, " ▲ ", theme.warning, width));
        }
        let sentences = self.picked_write().map(|write| words::write(why, write));
        for sentence in words::copies(why).chain(sentences).chain(words::unwritten(why)) {
            lines.extend(paragraph(&sentence, " ", Style::new(), width));
        }
        if let Some(write) = self.picked_write() {
            lines.extend(paragraph(&self.whereabouts(write), " ", theme.dim, width));
        }
        lines.push(Line::default());
        let mut places = self.places();
        places.sort_by_key(|at| at.line);
        lines.extend(places.into_iter().map(|at| quoted(state, at, 4, width)));
        if let Some(write) = self.picked_write() {
            let title = vec![span(self.reads_title(write), theme.dim)];
            lines.extend([Line::default(), rule(state, title, Vec::new(), width)]);
        }
        lines
    }

    pub fn draw(&self, frame: &mut Frame, area: Rect, state: &State, origin: &Origin) {
        let (theme, reads, width) = (&state.theme, self.reads(), usize::from(area.width));
        let mut lines = self.head(state, origin, width);
        let rows = self.reads_in_view(area, lines.len());
        let read = |back: usize| &reads[reads.len() - 1 - back];
        let widest =
            rows.clone().map(|back| cells(&in_words(read(back)))).max().unwrap_or(0).min(width * 3 / 4);
        let digits = reads.iter().map(|read| read.at.line.to_string().len()).max().unwrap_or(0);
        for back in rows.clone() {
            let (own, is_picked) = (read(back), back == self.read);
            let is_faulty = matches!(own.value, Value::OutOfBounds | Value::Unset);
            let mut line = Line::from(vec![
                span(if is_picked { "▸" } else { " " }, theme.accent),
                span(fit(&in_words(own), widest) + " ", if is_faulty { theme.bad } else { Style::new() }),
            ]);
            // A line is quoted once for a run of reads.
            if back == rows.start || !read(back - 1).at.is_on_line_of(&own.at) {
                line.extend(quoted(state, &own.at, digits, width.saturating_sub(widest + 2)));
            } else {
                line.push_span(span(format!(" {:digits$} │", ""), theme.dim));
            }
            lines.push(line.style(if is_picked { theme.selection } else { Style::new() }));
        }
        draw_text(frame, area, lines);
    }
}
