//! The answers as `clplay debug` prints them.

use std::collections::BTreeMap;

use crossterm::style::{ContentStyle, Stylize};
use unicode_width::UnicodeWidthStr;

use super::{grid, words};
use crate::diagnostic::Location;
use crate::output::look::{self, Look};
use crate::results::Outcome;
use crate::results::debug::{Absence, Printed, Values, Why, Write};
use crate::text::human;

/// The last ones are shown.
const SHOWN_WRITES: usize = 8;
const SHOWN_READS: usize = 32;
/// The first ones are shown, and the last.
const SHOWN_VISITS: usize = 12;

/// Paragraphs. Variants with the same answers share them.
pub fn render(outcome: &Outcome, look: Look) -> Vec<String> {
    let mut distinct: Vec<(Vec<&str>, String)> = Vec::new();
    for variant in &outcome.variants {
        let Some(answers) = &variant.answers else { continue };
        let mut page = Page { look, main: &variant.code().main.name, lines: Vec::new() };
        answers.why.iter().for_each(|why| page.why(why));
        answers.values.iter().for_each(|values| page.values(values));
        let text = page.lines.join("\n");
        match distinct.iter_mut().find(|(_, known)| *known == text) {
            Some((names, _)) => names.push(&variant.name),
            None if text.is_empty() => {}
            None => distinct.push((vec![&variant.name], text)),
        }
    }
    let paragraph = |(names, text): (Vec<&str>, String)| match outcome.variants.len() {
        1 => text,
        _ => format!("{}\n{text}", look.paint(ContentStyle::new().underlined(), &human::some_of(names))),
    };
    distinct.into_iter().map(paragraph).collect()
}

struct Page<'a> {
    look: Look,
    /// The file whose lines need no name.
    main: &'a str,
    lines: Vec<String>,
}

impl Page<'_> {
    fn say(&mut self, style: ContentStyle, sentence: &str) {
        self.lines.push(self.look.paint(style, &self.look.wrap("  ", sentence)));
    }

    fn heading(&mut self, text: &str) {
        if !self.lines.is_empty() {
            self.lines.push(String::new());
        }
        self.lines.push(self.look.paint(ContentStyle::new().bold(), text));
    }

    fn warn(&mut self, caveats: impl IntoIterator<Item = String>) {
        caveats.into_iter().for_each(|caveat| self.say(ContentStyle::new().dark_yellow(), &caveat));
    }

    /// A line of the source, after some text of its own.
    fn quote(&mut self, lead: &str, at: &Location) {
        let file = if *at.file == *self.main { String::new() } else { format!("{}:", at.file) };
        let quoted = format!("{:>4} │ {}", format!("{file}{}", at.line), at.text.trim().replace('\t', " "));
        let quoted = look::cut(&quoted, self.look.width().saturating_sub(lead.width()).max(24));
        let plain = ContentStyle::new();
        self.lines.push(self.look.paint(plain, lead) + &self.look.paint(plain.dim(), &quoted));
    }

    fn why(&mut self, why: &Why) {
        let plain = ContentStyle::new();
        self.heading(&words::holding(&why.cell.label, &why.value));
        self.warn(words::caveats(why));
        words::copies(why).chain(words::unwritten(why)).for_each(|sentence| self.say(plain, &sentence));
        let (hidden, shown) = why.writes.split_at(why.writes.len().saturating_sub(SHOWN_WRITES));
        let earlier = why.earlier_writes as usize + hidden.len();
        if earlier > 0 {
            self.say(plain.dim(), &format!("after {}", human::plural(earlier, "earlier write")));
        }
        shown.iter().for_each(|write| self.say(plain, &words::write(why, write)));
        match shown.last() {
            Some(last) => self.last_write(last),
            None => cited(why).into_iter().for_each(|at| self.quote("  ", at)),
        }
        if why.later_writes > 0 {
            let later = human::plural(why.later_writes as usize, "later write");
            self.warn([format!("the replay had no room for {later}")]);
        }
    }

    fn last_write(&mut self, write: &Write) {
        let plain = ContentStyle::new();
        self.quote("  ", &write.at);
        let (local, group) = (human::id(&write.by.local_id), human::id(&write.by.group_id));
        let first = write.reads.len().saturating_sub(SHOWN_READS);
        let reads = match (write.reads.len(), write.earlier_reads + first) {
            _ if write.lacks_reads => "its reads could not be kept".to_owned(),
            (0, 0) => "it had read no memory".to_owned(),
            (_, 0) => "it had read".to_owned(),
            (_, earlier) => format!("after {}, it had read", human::plural(earlier, "earlier read")),
        };
        self.say(plain, &format!("it is local {local} of group {group}, and {reads}"));
        let shown = &write.reads[first..];
        let texts: Vec<String> =
            shown.iter().map(|read| words::holding(&read.cell.label, &read.value)).collect();
        let widest = texts.iter().map(|text| text.width()).max().unwrap_or(0);
        for (position, (read, text)) in shown.iter().zip(texts).enumerate() {
            let lead = format!("{:6}. {text}", first + position + 1);
            if position > 0 && shown[position - 1].at.is_on_line_of(&read.at) {
                self.lines.push(self.look.paint(plain, &lead));
            } else {
                self.quote(&format!("{lead}{} ", " ".repeat(widest - text.width())), &read.at);
            }
        }
    }

    fn values(&mut self, values: &Values) {
        let plain = ContentStyle::new();
        let (group, launch) = (human::id(values.group_id()), words::launch(&values.launch));
        self.heading(&format!("before line {}, in group {group} of {launch}", values.at.line));
        self.quote("  ", &values.at);
        self.warn(values.doubts.iter().map(words::doubt));
        let mut visits: BTreeMap<usize, Vec<&[Printed]>> = BTreeMap::new();
        for own in values.printed.chunk_by(|a, b| (a.expression, a.visit) == (b.expression, b.visit)) {
            visits.entry(own[0].visit).or_default().push(own);
        }
        if values.expressions.is_empty() {
            self.say(plain, "no variable has a value there; name an expression with --print");
        } else if visits.is_empty() {
            self.say(plain, "no work-item of this group comes there; choose another with --group");
        }
        let count = visits.len();
        for (visit, expressions) in visits {
            if visit == SHOWN_VISITS && visit + 1 < count {
                let hidden = human::plural(count - 1 - SHOWN_VISITS, "more visit");
                self.say(plain.dim(), &format!("… {hidden}; --json has them all"));
            }
            if visit >= SHOWN_VISITS && visit + 1 < count {
                continue;
            }
            let (active, all) = (expressions[0].len(), human::plural(values.items.len(), "work-item"));
            let who = if active == values.items.len() { all } else { format!("{active} of {all}") };
            self.say(plain.dim(), &if count > 1 { format!("visit {visit}: {who}") } else { who });
            let is_uniform =
                |own: &[Printed]| own.len() > 1 && own.iter().all(|other| other.value == own[0].value);
            // Only a grid shows which work-items came.
            let needs_grid = active < values.items.len() && expressions.iter().all(|own| is_uniform(own));
            for (position, printed) in expressions.into_iter().enumerate() {
                self.expression(values, printed, is_uniform(printed) && !(needs_grid && position == 0));
            }
        }
        self.warn(values.is_cut_short.then(|| "the replay had no room for later visits".to_owned()));
    }

    fn expression(&mut self, values: &Values, printed: &[Printed], is_one_line: bool) {
        let (name, first) = (&values.expressions[printed[0].expression], &printed[0].value);
        let mut lines = Vec::new();
        if is_one_line {
            lines.push(format!("    {}", words::holding(name, first)));
        } else {
            lines.push(format!("    {name}"));
            let rows = grid::render(values, printed, self.look.width() - 6);
            lines.extend(rows.iter().map(|row| format!("      {row}")));
        }
        self.lines.push(self.look.paint(ContentStyle::new(), &lines.join("\n")));
    }
}

/// The lines that explain a cell without writes.
fn cited(why: &Why) -> Vec<&Location> {
    let mut places: Vec<&Location> = why.too_late.iter().map(|late| &late.at).collect();
    places.extend(why.start.at());
    places.extend(why.absence.iter().flat_map(Absence::places));
    places.dedup_by(|a, b| a.is_on_line_of(b));
    places
}
