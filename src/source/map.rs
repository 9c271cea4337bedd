//! The way back from a token, through macros and includes, to its file, line and column.

use std::sync::Arc;

use super::SourceFile;
use super::lexer::lexemes;
use super::token::Place;
use crate::diagnostic::Location;

/// One reading of a file. A header that is included twice has two.
#[derive(Debug)]
struct Inclusion {
    file: Arc<SourceFile>,
    start: Place,
    /// The `#include`. The main file has none.
    from: Option<Place>,
}

/// One token of a macro's body, in one use of that macro.
#[derive(Clone, Copy, Debug)]
struct Expanded {
    written: Place,
    macro_name: Place,
    /// The name of the outermost macro.
    used: Place,
}

/// A macro that has brought a token about.
pub struct Expansion {
    pub name: Location,
    /// Where the token, or the next macro on the way to it, stands in the body. `None` for one of `-D`.
    pub in_body: Option<Location>,
}

#[derive(Debug, Default)]
pub struct SourceMap {
    inclusions: Vec<Inclusion>,
    expanded: Vec<Expanded>,
}

impl SourceMap {
    /// Gives the place of the file's first byte.
    pub(super) fn include(&mut self, file: Arc<SourceFile>, from: Option<Place>) -> Place {
        let after = |last: &Inclusion| last.start.after(last.file.code().len() + 1);
        let start = self.inclusions.last().map_or(Place::FIRST, after);
        self.inclusions.push(Inclusion { file, start, from });
        start
    }

    /// Gives a place to the token that is `written` in the body of a macro.
    pub(super) fn expand(&mut self, written: Place, macro_name: Place) -> Place {
        self.expanded.push(Expanded { written, macro_name, used: self.used(macro_name) });
        Place::of_expansion(self.expanded.len() - 1)
    }

    fn expanded(&self, place: Place) -> Option<Expanded> {
        Some(self.expanded[place.expansion()?])
    }

    /// For a token from a macro's body, the outermost macro's name. An argument keeps its own place.
    pub fn used(&self, place: Place) -> Place {
        self.expanded(place).map_or(place, |expanded| expanded.used)
    }

    fn inclusion(&self, place: Place) -> &Inclusion {
        let used = self.used(place);
        &self.inclusions[self.inclusions.partition_point(|inclusion| inclusion.start <= used) - 1]
    }

    /// The one that it is used in.
    pub fn file(&self, place: Place) -> &SourceFile {
        &self.inclusion(place).file
    }

    /// Of the place where it is used, in bytes from the start of its file's code.
    pub(super) fn offset(&self, place: Place) -> usize {
        self.used(place).since(self.inclusion(place).start)
    }

    /// Where it is used.
    pub fn locate(&self, place: Place) -> Location {
        let (file, start) = (self.file(place), self.offset(place));
        let len = lexemes(&file.code()[start..]).next().map_or(0, |written| written.span.end);
        file.locate(start..start + len)
    }

    /// Where its own text stands, which may be in a `#define`.
    fn locate_text(&self, place: Place) -> Option<Location> {
        let written = self.expanded(place).map_or(place, |expanded| expanded.written);
        (written != Place::OUTSIDE).then(|| self.locate(written))
    }

    /// The macros behind a token, the innermost first. One whose name comes from `-D` is left out.
    pub fn expansions(&self, place: Place) -> impl Iterator<Item = Expansion> {
        let chain = std::iter::successors(Some(place), |&inner| Some(self.expanded(inner)?.macro_name));
        chain.filter_map(|place| {
            let name = self.locate_text(self.expanded(place)?.macro_name)?;
            Some(Expansion { name, in_body: self.locate_text(place) })
        })
    }

    /// The `#include` lines behind a token, the innermost first.
    pub fn includes(&self, place: Place) -> impl Iterator<Item = Location> {
        let from = |&place: &Place| self.inclusion(place).from;
        std::iter::successors(from(&place), from).map(|hash| self.locate(hash))
    }
}
