//! Finds OpenCL C where a host program keeps it: in string literals and stringifying macros.
//!
//! `lexer` and `strings` turn the host into tokens and decoded strings. `statements` finds the
//! expressions that join them, with the help of `lists`. `variables` follows the names, and `assemble`
//! makes the programs or refuses. `doubts` then looks for what all that may have missed.

mod assemble;
mod calls;
mod dead_code;
mod doubts;
mod escapes;
mod expression;
mod kernel;
mod leaves;
mod lexer;
mod lists;
mod literal;
mod mapped;
mod parser;
mod statements;
mod stringify;
mod strings;
mod targets;
#[cfg(test)]
mod tests;
mod variables;
mod wrapper;

use std::ops::Range;

pub use self::doubts::{Doubt, DoubtKind};
use self::expression::Change;
pub use self::expression::{Assembly, EmbeddedError};
use self::lists::Lists;
use self::literal::Language;
use self::mapped::Map;
use self::strings::Host;

/// The OpenCL C of a host file. Offsets are bytes.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Embedded {
    pub code: String,
    /// The stretches of the code that the host builds apart.
    pub programs: Vec<Range<usize>>,
    map: Map,
    /// The host's own `//` comments that are first on their line, where directives may stand.
    pub comments: Vec<Range<usize>>,
    /// Those under an `#if 0`.
    pub dead_comments: Vec<Range<usize>>,
    pub doubts: Vec<Doubt>,
    /// The host's line, from 1, after which a new directive can go.
    pub directive_line: usize,
}

impl Embedded {
    /// What an escape gives maps to its backslash, and anything past the code to where the code ends.
    pub fn host_offset(&self, code_offset: usize) -> usize {
        self.map.host_offset(self.code.floor_char_boundary(code_offset))
    }
}

/// Gives `None` for plain OpenCL C. The extension is in lower case, without the dot.
pub fn extract(extension: &str, text: &str) -> Result<Option<Embedded>, EmbeddedError> {
    match extension {
        "py" => from_program(text, Language::Python)?.ok_or(EmbeddedError::NoKernelString).map(Some),
        "rs" => from_program(text, Language::Rust)?.ok_or(EmbeddedError::NoKernelString).map(Some),
        "c" | "cc" | "cpp" | "cxx" | "h" | "hpp" => {
            if kernel::may_be_quoted_in(text) {
                from_program(text, Language::C)
            } else {
                Ok(None)
            }
        }
        _ => from_wrapper(text),
    }
}

fn from_program(text: &str, language: Language) -> Result<Option<Embedded>, EmbeddedError> {
    let host = Host::read(text, language);
    let lists = Lists::of(&host);
    let Some(mut found) = assemble::kernels(&host.strings, statements::sums(&host, &lists))? else {
        return Ok(None);
    };
    let directive_line = match language {
        Language::Python => text[..found.opens_at].matches('\n').count() + 1,
        _ => shebang_lines(text),
    };
    let (code, map) = found.code.into_parts();
    let left_out =
        host.strings.iter().zip(found.taken).filter(|(_, is_taken)| !is_taken).map(|(string, _)| string);
    found.joined_at.dedup();
    let mut doubts = match &found.joined_at[..] {
        [] => doubts::of_other_strings(&host, &code, left_out),
        places => places.iter().map(|&at| Doubt { at, kind: DoubtKind::Joined }).collect(),
    };
    if found.programs.len() > lists.builds.max(1) {
        doubts.extend(doubts::of_other_programs(&host.strings, &found.strings));
    }
    let Host { comments, dead_comments, .. } = host;
    Ok(Some(Embedded {
        code,
        programs: found.programs,
        map,
        comments,
        dead_comments,
        doubts,
        directive_line,
    }))
}

fn from_wrapper(text: &str) -> Result<Option<Embedded>, EmbeddedError> {
    if !wrapper::may_be_one(text) {
        return Ok(None);
    }
    let host = Host::read(text, Language::C);
    let Some(code) = wrapper::code(&host) else { return Ok(None) };
    if let Some(Change { at, how }) = wrapper::first_choice(&host) {
        return Err(EmbeddedError::PutTogether { at, how });
    }
    let ((code, map), directive_line) = (code.into_parts(), shebang_lines(text));
    let Host { comments, dead_comments, .. } = host;
    let programs = std::iter::once(0..code.len()).collect();
    Ok(Some(Embedded { code, programs, map, comments, dead_comments, doubts: Vec::new(), directive_line }))
}

fn shebang_lines(text: &str) -> usize {
    usize::from(text.starts_with("#!") && !text.starts_with("#!["))
}
