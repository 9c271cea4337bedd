//! Finds the `//@` lines of a file.

use std::ops::Range;

use super::SourceFile;
use super::lexer::{Lexeme, Lexer, lexemes};
use super::syntax::{self, built_ins};
use super::token::Place;
use crate::diagnostic::{Diagnostic, Location};

/// Each holds what follows the `//@`.
#[derive(Debug, Default)]
pub struct DirectiveLines {
    pub live: Vec<Location>,
    /// Those under an `#if 0`.
    pub switched_off: Vec<Location>,
}

impl DirectiveLines {
    pub fn of(file: &SourceFile) -> Self {
        let (code, mut lines) = (file.code(), Self::default());
        if let Some(embedded) = &file.embedded {
            let in_host = |comments: &[Range<usize>]| {
                let bodies = comments.iter().flat_map(|comment| bodies(&file.text, comment.clone()));
                bodies.map(|body| file.span(body)).collect()
            };
            lines =
                Self { live: in_host(&embedded.comments), switched_off: in_host(&embedded.dead_comments) };
        }
        let (mut lexer, mut conditions) = (Lexer::default(), Conditions::default());
        let end = code.rfind("//@").unwrap_or(0);
        while let Some(lexeme) = lexer.next_or_comment(code).filter(|lexeme| lexeme.span.start <= end) {
            if lexeme.starts_directive() {
                conditions.follow(&std::iter::from_fn(|| lexer.next_on_line(code)).collect::<Vec<_>>());
            } else if lexeme.is_comment() {
                let list = if conditions.are_off() { &mut lines.switched_off } else { &mut lines.live };
                list.extend(bodies(code, lexeme.span).map(|body| file.locate(body)));
            }
        }
        lines.live.sort_by_key(|at| (at.line, at.span().start));
        // A string that several of a host's programs share is in the code once for each.
        lines.live.dedup();
        for line in &mut lines.live {
            restore_names(line, code);
        }
        lines
    }

    pub fn notes(&self) -> impl Iterator<Item = Diagnostic> {
        self.switched_off.iter().map(|at| {
            Diagnostic::note("this directive is off, as an #if switches its line off")
                .at(at)
                .hint("move it out of the #if to use it")
        })
    }
}

/// What follows `//@` on each line of a comment that starts so. A comment has several if one ends
/// in a backslash.
fn bodies(text: &str, comment: Range<usize>) -> impl Iterator<Item = Range<usize>> {
    let mut start = text[..comment.start].rfind('\n').map_or(0, |end| end + 1);
    text[start..comment.end].split('\n').filter_map(move |line| {
        let end = start + line.len();
        start = end + 1;
        let body = line.trim_start().strip_prefix("//@")?;
        // Doxygen marks groups with `//@{`, and course material marks gaps with `//@@`.
        let is_foreign = matches!(body.trim(), "{" | "}") || body.starts_with('@');
        (!is_foreign).then_some(end - body.len()..end)
    })
}

/// PoCL calls a parameter `step` by the name `_cl_step`, and the first release wrote that into directives.
fn restore_names(line: &mut Location, code: &str) {
    const PREFIX: &str = "_cl_";
    let is_renamed = |word: &Lexeme| {
        word.text.strip_prefix(PREFIX).is_some_and(built_ins::is_function)
            && !lexemes(code).any(|own| own.text == word.text || own.text == PREFIX)
    };
    let starts: Vec<usize> =
        lexemes(line.spelling()).filter(is_renamed).map(|word| word.span.start).collect();
    for start in starts.into_iter().rev() {
        let (span, mut text) = (line.span(), line.text.to_string());
        text.replace_range(span.start + start..span.start + start + PREFIX.len(), "");
        *line = Location::line(line.file.clone(), line.line, &text).at(span.start..span.end - PREFIX.len());
    }
}

/// The open `#if`s. Directives set the macros, so only a condition without any can switch one off.
#[derive(Default)]
struct Conditions(Vec<Branch>);

struct Branch {
    is_off: bool,
    /// Whether all later branches of its `#if` are off.
    is_last: bool,
}

impl Conditions {
    fn are_off(&self) -> bool {
        self.0.last().is_some_and(|branch| branch.is_off)
    }

    fn follow(&mut self, line: &[Lexeme]) {
        let [word, condition @ ..] = line else { return };
        let was_last = match &*word.text {
            "if" | "ifdef" | "ifndef" => self.are_off(),
            "elif" | "elifdef" | "elifndef" | "else" => self.0.pop().is_some_and(|branch| branch.is_last),
            "endif" => {
                self.0.pop();
                return;
            }
            _ => return,
        };
        let tokens: Vec<_> = condition.iter().map(|lexeme| lexeme.token(Place::OUTSIDE)).collect();
        let holds = if matches!(&*word.text, "if" | "elif") { syntax::condition(&tokens) } else { None };
        self.0.push(Branch {
            is_off: was_last || holds == Some(false),
            is_last: was_last || holds == Some(true),
        });
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::source::Origin;

    fn lines(text: &str) -> [String; 2] {
        let lines = DirectiveLines::of(&SourceFile::new("k.cl".as_ref(), Origin::Disk, text.into()).unwrap());
        [lines.live, lines.switched_off].map(|lines| lines.iter().map(Location::spelling).collect())
    }

    #[test]
    fn only_a_real_comment_that_starts_its_line_is_a_directive() {
        let text = "//@a\np(\"\\\"/*\", '\"');\n  //@b\n/*\n//@c\n*/ x; //@d\n//@{\n//@@ Fill in\n#define A 1 //@e\n//@f\\\n//@g";
        assert_eq!(lines(text), ["abf\\g", ""]);
    }

    #[test]
    fn only_a_constant_condition_switches_directives_off() {
        let text = "#if 0\n//@a\n#ifdef X\n#else\n//@b\n#endif\n#elif X\n//@c\n#elif (1)\n//@d\n#else\n//@e\n#endif\n//@f";
        assert_eq!(lines(text), ["cdf", "abe"]);
    }
}
