//! The one text that the compiler gets, with the live includes pasted in, and the way back from it.
//!
//! Pasting here and not in the driver gives every runtime the same behaviour: headers in any encoding
//! or from a git revision, folders with spaces, and no cache that misses an edited header. Macros and
//! conditions stay as they are written, so the compiler still judges them.

use std::fmt::Write;
use std::ops::Range;
use std::sync::{Arc, OnceLock};

use memchr::memmem;
use ustr::Ustr;

use super::SourceFile;
use super::lexer::lexemes;
use super::token::{Place, Token};
use crate::host::Digest;

/// A stretch of one file's code.
#[derive(Clone, Debug)]
pub struct Piece {
    pub file: Arc<SourceFile>,
    /// That of the file's first byte.
    pub file_start: Place,
    pub span: Range<usize>,
    /// What `__FILE__` and `__LINE__` are at its start.
    pub name: Ustr,
    pub line: usize,
    /// Conditions in it that the compiler could not work out, each with whether it holds.
    pub answers: Vec<(Range<usize>, bool)>,
}

impl Piece {
    pub fn text(&self) -> &str {
        &self.file.code()[self.span.clone()]
    }
}

/// A place as a compiler's message gives it. Lines and columns count from 1.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct CompilerPlace<'a> {
    pub file: &'a str,
    pub line: usize,
    pub column: usize,
}

#[derive(Debug)]
pub struct Pasted {
    pub text: String,
    /// Each with the part of the text that it became.
    pieces: Vec<(Piece, Range<usize>)>,
    /// Whether `#line` directives keep `__LINE__` and `__FILE__` right.
    marks_lines: bool,
    written: OnceLock<Written>,
}

/// The tokens of the text, before any macro or condition is applied.
#[derive(Debug)]
struct Written {
    tokens: Vec<Token>,
    starts: Starts,
}

/// Where each of those tokens and each line starts in a text, and where it ends.
#[derive(Debug)]
pub struct Starts {
    tokens: Vec<u32>,
    lines: Vec<u32>,
    end: usize,
}

impl Starts {
    fn new(text: &str, tokens: Vec<u32>) -> Self {
        let later_lines = text.match_indices('\n').map(|(end, _)| end as u32 + 1);
        Self { tokens, lines: std::iter::once(0).chain(later_lines).collect(), end: text.len() }
    }
}

/// A file's name as a string literal.
pub fn quoted(name: &str) -> String {
    format!("\"{}\"", name.replace('\\', "\\\\").replace('"', "\\\"").replace('\n', "\\n"))
}

/// Writes a number over a condition. All that follows keeps its offset and its line.
fn answer(text: &mut String, condition: Range<usize>, holds: bool) {
    let line_ends = "\n".repeat(text[condition.clone()].matches('\n').count());
    let number = format!(" {}{line_ends}", u8::from(holds));
    let padded: String = number.chars().chain(std::iter::repeat(' ')).take(condition.len()).collect();
    text.replace_range(condition, &padded);
}

impl Pasted {
    pub fn new(pieces: Vec<Piece>, marks_lines: bool) -> Self {
        let (mut text, mut placed) = (String::new(), Vec::new());
        for piece in pieces {
            let own = piece.text();
            if own.trim().is_empty() {
                continue;
            }
            if marks_lines {
                let _ = writeln!(text, "#line {} {}", piece.line, quoted(&piece.name));
            }
            let start = text.len();
            text.push_str(own);
            for (condition, holds) in &piece.answers {
                let at = start + condition.start - piece.span.start;
                answer(&mut text, at..at + condition.len(), *holds);
            }
            // A backslash at the end of a file must not join it to the next.
            while !text.ends_with('\n')
                || text[..text.len() - 1].trim_end_matches([' ', '\t']).ends_with('\\')
            {
                text.push('\n');
            }
            placed.push((piece, start..text.len()));
        }
        Self { text, pieces: placed, marks_lines, written: OnceLock::new() }
    }

    /// The same for two texts that differ only in comments and layout, as far as those cannot be
    /// seen: `#` shows the spaces between tokens, `__LINE__` their lines, and `__builtin_COLUMN` their columns.
    pub fn meaning(&self, may_stringify: bool, asks_column: bool) -> Digest {
        // Hashing one long text is much quicker than hashing each token.
        let mut visible = Vec::with_capacity(2 * self.text.len());
        let (mut is_in_directive, mut end) = (false, 0);
        for lexeme in lexemes(&self.text) {
            let ends_directive = lexeme.leads && is_in_directive;
            is_in_directive = lexeme.starts_directive() || (is_in_directive && !lexeme.leads);
            let is_at_directive = is_in_directive || ends_directive;
            // No source holds a zero.
            visible.push(0);
            if is_at_directive && lexeme.leads {
                visible.push(0);
            } else if (is_at_directive || may_stringify) && (lexeme.spaced || lexeme.leads) {
                visible.push(b' ');
            }
            let passed = &self.text[std::mem::replace(&mut end, lexeme.span.start)..lexeme.span.start];
            if self.marks_lines {
                visible.extend(passed.bytes().filter(|&byte| byte == b'\n'));
            }
            if asks_column {
                let last_line = passed.rsplit('\n').next().unwrap_or_default();
                visible.extend(last_line.len().to_le_bytes());
                visible.push(u8::from(lexeme.leads));
            }
            visible.extend_from_slice(lexeme.text.as_bytes());
        }
        Digest::of_bytes(&visible)
    }

    /// Whether any token, live or not, is one of the `names`.
    pub fn mentions(&self, names: &[&str]) -> bool {
        // Searching the text is much quicker than splitting it, and most often enough.
        names.iter().any(|name| memmem::find(self.text.as_bytes(), name.as_bytes()).is_some())
            && lexemes(&self.text).any(|lexeme| names.contains(&&*lexeme.text))
    }

    /// Texts of one meaning have the same number of these, so an index into them outlasts an edit
    /// to comments.
    pub fn tokens(&self) -> &[Token] {
        &self.written().tokens
    }

    fn written(&self) -> &Written {
        self.written.get_or_init(|| {
            let (mut tokens, mut starts) = (Vec::new(), Vec::new());
            let mut lexemes = lexemes(&self.text).peekable();
            for (piece, part) in &self.pieces {
                while let Some(lexeme) = lexemes.next_if(|lexeme| lexeme.span.start < part.end) {
                    let Some(within) = lexeme.span.start.checked_sub(part.start) else { continue };
                    tokens.push(lexeme.token(piece.file_start.after(piece.span.start + within)));
                    starts.push(lexeme.span.start as u32);
                }
            }
            Written { tokens, starts: Starts::new(&self.text, starts) }
        })
    }

    /// Where the tokens stand in another text of the same meaning.
    pub fn starts_in(&self, other: &str) -> Starts {
        let own_starts = &self.written().starts.tokens;
        let pairs = lexemes(&self.text).zip(lexemes(other));
        let written = pairs.filter(|(own, _)| own_starts.binary_search(&(own.span.start as u32)).is_ok());
        Starts::new(other, written.map(|(_, other)| other.span.start as u32).collect())
    }

    /// Whether a compiler that follows `#line` may give this name to a part of the text.
    pub fn has_file(&self, name: &str) -> bool {
        self.marks_lines && self.pieces.iter().any(|(piece, _)| piece.name == name)
    }

    /// The index of the token at a place. Some compilers follow `#line` in their messages. The others
    /// count the lines of all that they were given, of which `lines_before` come before this text.
    /// `earlier` is for a message about another text of the same meaning.
    pub fn token_at(
        &self,
        place: CompilerPlace,
        lines_before: usize,
        earlier: Option<&Starts>,
    ) -> Option<usize> {
        let own = &self.written().starts;
        // Where lines are marked they are part of the meaning, so an earlier text has the same.
        let line_of = |offset: usize| own.lines.partition_point(|&start| start as usize <= offset) - 1;
        let line = if self.has_file(place.file) {
            self.pieces.iter().filter(|(piece, _)| piece.name == place.file).find_map(|(piece, part)| {
                let line = line_of(part.start).checked_add(place.line.checked_sub(piece.line)?)?;
                (line < line_of(part.end)).then_some(line)
            })?
        } else {
            place.line.checked_sub(lines_before + 1)?
        };
        let Starts { tokens: token_starts, lines, end } = earlier.unwrap_or(own);
        let start_of = |line: usize| lines.get(line).map_or(*end, |&start| start as usize);
        let (start, end) = (start_of(line), start_of(line + 1));
        let offset = start.saturating_add(place.column.saturating_sub(1)).min(end.saturating_sub(1));
        let before = token_starts.partition_point(|&token| token as usize <= offset).saturating_sub(1);
        // A place in a line's indentation means the line's first token.
        let is_on_line =
            |at: &usize| token_starts.get(*at).is_some_and(|&token| (start..end).contains(&(token as usize)));
        [before, before + 1].into_iter().find(is_on_line).or((!token_starts.is_empty()).then_some(before))
    }
}
