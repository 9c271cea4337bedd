//! The text for a build with line information, and the way back from the places that it gives.

use crate::build::Program;
use crate::diagnostic::Location;
use crate::source::CompilerPlace;

/// Drivers give the text names such as `1` or `tempfile_yNw4cC.cl`. With a name of our own, it cannot
/// be confused with their headers and libraries.
const NAME: &str = "clplay-source";

pub struct LineMap<'a> {
    program: &'a Program,
    pub text: String,
    /// Where each line of `text` starts in the program's own text, as a line and a column.
    starts: Vec<(usize, usize)>,
}

impl<'a> LineMap<'a> {
    pub fn new(program: &'a Program) -> Self {
        let own = program.text();
        // More lines would change `__LINE__`.
        let may_split = !program.unit.pasted.text.starts_with("#line ");
        let mut map = Self { program, text: format!("#line 1 \"{NAME}\"\n"), starts: Vec::new() };
        let mut is_continued = false;
        for (line, text) in (1..).zip(own.lines()) {
            let is_directive = is_continued || text.trim_start().starts_with('#');
            is_continued = is_directive && text.trim_end().ends_with('\\');
            let mut start = 0;
            let splits = if may_split && !is_directive { map.splits(line, text) } else { Vec::new() };
            for end in splits.into_iter().chain([text.len()]) {
                map.starts.push((line, start + 1));
                map.text.extend([&text[start..end], "\n"]);
                start = end;
            }
        }
        map
    }

    /// Where one line of the text passes from one line of the user's file to another, as it does when a
    /// host's strings have no line ends. objdump gives no columns to tell those apart.
    fn splits(&self, line: usize, text: &str) -> Vec<usize> {
        let token =
            |offset: usize| self.program.token_index(CompilerPlace { file: NAME, line, column: offset + 1 });
        let line_of = |token: Option<usize>| self.token_location(token).map(|at| at.line);
        let (mut last_token, mut splits) = (token(0), Vec::new());
        let mut last_line = line_of(last_token);
        if last_line == line_of(token(text.len())) {
            return splits;
        }
        for (offset, _) in text.char_indices() {
            if token(offset) != last_token {
                last_token = token(offset);
                if line_of(last_token) != last_line {
                    last_line = line_of(last_token);
                    splits.push(offset);
                }
            }
        }
        splits
    }

    fn token_location(&self, token: Option<usize>) -> Option<Location> {
        Some(self.program.unit.locate(*self.program.written().get(token?)?))
    }

    /// `None` for a place that is not the user's. The file may come with a folder before it, and the
    /// column may be 0.
    pub fn locate(&self, place: CompilerPlace) -> Option<Location> {
        let after_folders =
            place.file.match_indices(std::path::is_separator).map(|(at, _)| &place.file[at + 1..]);
        let mut names = std::iter::once(place.file).chain(after_folders);
        let file = names.find(|&name| name == NAME || self.program.unit.pasted.has_file(name))?;
        let mut place = CompilerPlace { file, column: place.column.max(1), ..place };
        if file == NAME {
            let &(line, column) = self.starts.get(place.line.checked_sub(1)?)?;
            (place.line, place.column) = (line, column.saturating_add(place.column - 1));
        }
        self.token_location(self.program.token_index(place))
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::build::test_program;

    #[test]
    fn only_the_users_text_has_places() {
        let program = test_program("int a;\n\n  int b;\n");
        let map = LineMap::new(&program);
        let line = |file, line| map.locate(CompilerPlace { file, line, column: 0 }).map(|at| at.line);
        assert_eq!(line("/tmp/cache/clplay-source", 3), Some(3));
        assert_eq!([line(NAME, 0), line(NAME, 9), line("/build/pocl/lib/exp.cl", 3)], [None; 3]);
    }
}
