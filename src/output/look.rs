//! How printed text suits the place that it goes to.

use crossterm::style::ContentStyle;
use unicode_width::UnicodeWidthChar;

use crate::text::human;

/// Lines of code are cut to this where there is no terminal to ask.
const USUAL_WIDTH: usize = 100;

/// The default suits a file or a pipe.
#[derive(Clone, Copy, Debug, Default)]
pub struct Look {
    pub is_coloured: bool,
    /// Of the terminal. Without one, a sentence stays on one line, where `grep` finds it.
    pub columns: Option<usize>,
}

impl Look {
    pub fn width(self) -> usize {
        self.columns.unwrap_or(USUAL_WIDTH).max(60)
    }

    /// Also makes the text printable.
    pub fn paint(self, style: ContentStyle, text: &str) -> String {
        if self.is_coloured && !text.is_empty() {
            style.apply(human::printable(text)).to_string()
        } else {
            human::printable(text).into_owned()
        }
    }

    /// The sentence after its lead, with any further lines under its own start.
    pub fn wrap(self, lead: &str, sentence: &str) -> String {
        if self.columns.is_none() {
            return format!("{lead}{sentence}");
        }
        let indent = " ".repeat(lead.chars().count());
        let options = textwrap::Options::new(self.width().min(USUAL_WIDTH));
        textwrap::fill(sentence, options.initial_indent(lead).subsequent_indent(&indent))
    }
}

/// Printable, and no wider than `room`.
pub fn cut(text: &str, room: usize) -> String {
    let text = human::printable(text);
    let ends = text.char_indices().scan(0, |width, (at, letter)| {
        *width += letter.width().unwrap_or(0);
        Some((at, *width))
    });
    let mut last = ends.skip_while(|&(_, width)| width < room);
    match last.next() {
        Some((at, width)) if width > room || last.next().is_some() => format!("{}…", &text[..at]),
        _ => text.to_string(),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn text_is_cut_by_the_cells_that_it_takes() {
        assert_eq!(
            ["abcd", "abcde", "a変数", "\x1b"].map(|text| cut(text, 4)),
            ["abcd", "abc…", "a変…", "␛"]
        );
    }
}
