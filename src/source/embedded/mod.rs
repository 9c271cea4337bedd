//! Finds OpenCL C where a host program keeps it: in string literals and stringifying macros.
//!
//! `lexer` and `strings` turn the host into tokens and decoded strings. `statements` finds the
//! expressions that join them, `variables` follows the names, and `assemble` makes the code or refuses.

mod assemble;
mod calls;
mod escapes;
mod expression;
mod kernel;
mod lexer;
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

use self::expression::Change;
pub use self::expression::{Assembly, EmbeddedError};
use self::literal::Language;
use self::mapped::Map;
use self::strings::Host;

/// The OpenCL C of a host file. Offsets are bytes.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Embedded {
    pub code: String,
    map: Map,
    /// The host's own `//` comments that are first on their line, where directives may stand.
    pub comments: Vec<Range<usize>>,
    /// Where the host joins the code with text that is only known at run time.
    pub joined_at: Option<usize>,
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
    let Some(found) = assemble::kernels(&host.strings, statements::sums(&host))? else { return Ok(None) };
    let directive_line = match language {
        Language::Python => text[..found.opens_at].matches('\n').count() + 1,
        _ => shebang_lines(text),
    };
    let (code, map) = found.code.into_parts();
    Ok(Some(Embedded { code, map, comments: host.comments, joined_at: found.joined_at, directive_line }))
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
    Ok(Some(Embedded { code, map, comments: host.comments, joined_at: None, directive_line }))
}

fn shebang_lines(text: &str) -> usize {
    usize::from(text.starts_with("#!") && !text.starts_with("#!["))
}
