//! One file while it is being read.

use std::ops::Range;
use std::sync::Arc;

use ustr::Ustr;

use crate::source::lexer::{Lexeme, Lexer};
use crate::source::pasted::Piece;
use crate::source::token::Place;
use crate::source::{SourceFile, Token};

/// An `#if` that is open.
#[derive(Clone, Copy)]
pub struct Branch {
    pub opening: Token,
    pub is_live: bool,
    /// Whether no later branch of it can be live.
    pub is_settled: bool,
}

/// How far the file looks like one that is wholly inside an `#ifndef`.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Guarding {
    NothingYet,
    Inside(Ustr),
    Closed(Ustr),
    No,
}

/// A line that starts with `#`.
pub struct Directive {
    pub hash: Token,
    /// Its name first.
    pub tokens: Vec<Token>,
    pub span: Range<usize>,
    /// Where its name ends.
    pub operands_start: usize,
}

pub struct Frame {
    pub file: Arc<SourceFile>,
    /// That of the file's first byte.
    pub start: Place,
    /// Where the program ends in the file's code.
    end: usize,
    pub lexer: Lexer,
    pub branches: Vec<Branch>,
    pub guarding: Guarding,
    /// `__FILE__`
    pub name: Ustr,
    /// An offset, and `__LINE__` there.
    known_line: (usize, usize),
    /// The start of the text that has yet to become a piece, and `__LINE__` there.
    uncut: (usize, usize),
    /// For the next piece.
    pub answers: Vec<(Range<usize>, bool)>,
}

impl Frame {
    pub fn new(file: Arc<SourceFile>, start: Place, span: Range<usize>) -> Self {
        let name = file.path.to_string_lossy().as_ref().into();
        let (lexer, guarding) = (Lexer::starting_at(span.start), Guarding::NothingYet);
        Self {
            file,
            start,
            end: span.end,
            lexer,
            branches: Vec::new(),
            guarding,
            name,
            known_line: (span.start, 1),
            uncut: (span.start, 1),
            answers: Vec::new(),
        }
    }

    /// Up to the end of the program.
    pub fn code(&self) -> &str {
        &self.file.code()[..self.end]
    }

    pub fn is_live(&self) -> bool {
        self.branches.last().is_none_or(|branch| branch.is_live)
    }

    /// Skips what is not live. A directive comes as its `#`, and [`Self::directive`] reads the rest.
    #[inline]
    pub fn next(&mut self) -> Option<Token> {
        let (code, is_live) = (&self.file.code()[..self.end], self.is_live());
        let lexeme = std::iter::from_fn(|| self.lexer.next(code))
            .find(|lexeme| is_live || lexeme.starts_directive())?;
        if self.branches.is_empty() && !(self.guarding == Guarding::NothingYet && lexeme.starts_directive()) {
            self.guarding = Guarding::No;
        }
        Some(lexeme.token(self.start.after(lexeme.span.start)))
    }

    pub fn peek(&self) -> Option<Lexeme<'_>> {
        { self.lexer }.next(self.code())
    }

    /// Whether the next line is `#define NAME`.
    pub fn defines_next(&self, name: Ustr) -> bool {
        let mut ahead = self.lexer;
        ["#", "define", &name]
            .iter()
            .all(|word| ahead.next(self.code()).is_some_and(|lexeme| lexeme.text == *word))
    }

    pub fn directive(&mut self, hash: Token) -> Directive {
        let (code, start) = (&self.file.code()[..self.end], hash.place.since(self.start));
        let mut directive =
            Directive { hash, tokens: Vec::new(), span: start..start + 1, operands_start: start };
        loop {
            let takes_header =
                matches!(directive.tokens[..], [word] if word.is("include") || word.is("include_next"));
            let header = if takes_header { self.lexer.header_name(code) } else { None };
            let Some(lexeme) = header.or_else(|| self.lexer.next_on_line(code)) else { return directive };
            directive.span.end = lexeme.span.end;
            if directive.tokens.is_empty() {
                directive.operands_start = lexeme.span.end;
            }
            directive.tokens.push(lexeme.token(self.start.after(lexeme.span.start)));
        }
    }

    /// `__LINE__` at an offset. Counting on from the last call keeps the work linear.
    pub fn line_at(&mut self, offset: usize) -> usize {
        let (known, line) = self.known_line;
        let code = self.file.code().as_bytes();
        let between =
            memchr::memchr_iter(b'\n', &code[known.min(offset)..known.max(offset).min(code.len())]).count();
        self.known_line = (
            offset.min(code.len()),
            if offset < known { line.saturating_sub(between) } else { line + between },
        );
        self.known_line.1
    }

    /// Gives the text up to `span` as a piece, and goes on after it.
    pub fn cut(&mut self, span: Range<usize>) -> Piece {
        let after = (span.end, self.line_at(span.end));
        let (start, line) = std::mem::replace(&mut self.uncut, after);
        Piece {
            file: self.file.clone(),
            file_start: self.start,
            span: start..span.start.max(start),
            name: self.name,
            line,
            answers: std::mem::take(&mut self.answers),
        }
    }

    /// After a `#line` that has been cut: the next line has this number.
    pub fn renumber(&mut self, line: usize) {
        let start = self.lexer.end_of_line(self.code());
        (self.known_line, self.uncut) = ((start, line), (start, line));
    }
}
