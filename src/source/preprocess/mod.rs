//! The C preprocessor, with the extensions of clang that kernels use.
//!
//! It reads on past a line that is wrong, since the compiler will say so. It gives up only at a
//! limit, or where pasting a header in would hide a mistake.

mod conditions;
mod definition;
mod directives;
mod expand;
mod frame;
mod given;
mod includes;
mod nesting;
mod state;
#[cfg(test)]
mod tests;

use std::collections::HashMap;
use std::path::PathBuf;

use memchr::memmem;
use state::{Item, Preprocessor};
use ustr::Ustr;

use super::pasted::{Pasted, Piece};
use super::token::Place;
use super::{Code, Token, Unit, lexer};
use crate::diagnostic::Result;

/// The compiler's own macros, as far as they are known. `None` is known to be no macro.
pub type Predefined = HashMap<Ustr, Option<String>>;

/// Names that tell where they stand.
const LINE_NAMES: [&str; 2] = ["__LINE__", "__builtin_LINE"];
const FILE_NAMES: [&str; 3] = ["__FILE__", "__FILE_NAME__", "__builtin_FILE"];
/// Those of them that are no macros, and so are still there after preprocessing.
const PLACE_FUNCTIONS: [&str; 4] =
    ["__builtin_LINE", "__builtin_COLUMN", "__builtin_FILE", "__builtin_FILE_NAME"];

/// What the options of one build tell the preprocessor.
pub struct BuildOptions<'a> {
    /// Which of the programs of a host it is.
    pub part: usize,
    pub predefined: &'a Predefined,
    /// As from `-D`.
    pub defines: &'a [(String, String)],
    /// As from `-I`.
    pub include_folders: &'a [PathBuf],
}

/// One that is about to read the main file.
fn start<'a>(code: &'a Code, options: &'a BuildOptions) -> Preprocessor<'a> {
    let mut preprocessor = Preprocessor::new(code.search(options.include_folders), options.predefined);
    for (name, body) in options.defines {
        preprocessor.give(name, body);
    }
    preprocessor.enter(code.main.clone(), options.part, None);
    preprocessor
}

/// Gives the unit, and its live tokens with all macros expanded.
pub fn preprocess(code: &Code, options: &BuildOptions) -> (Unit, Vec<Token>) {
    let mut preprocessor = start(code, options);
    let live = preprocessor.expand_all().unwrap_or_else(|refusal| {
        preprocessor.notes.refusal = Some(*refusal);
        Vec::new()
    });
    preprocessor.notes.overrides = preprocessor.overrides(&live);
    let Preprocessor { map, mut pieces, notes, used_line, used_file, may_stringify, .. } = preprocessor;
    let mentions = |names: &[&str]| {
        let defines = options.defines.iter().map(|(_, body)| body.as_str());
        pieces
            .iter()
            .map(Piece::text)
            .chain(defines)
            .any(|text| names.iter().any(|name| memmem::find(text.as_bytes(), name.as_bytes()).is_some()))
    };
    // `##` can make any of these, so the live tokens count too.
    let [asks_line, asks_column, asks_file, asks_file_name] = PLACE_FUNCTIONS.map(|name| {
        Ustr::from_existing(name).is_some_and(|name| live.iter().any(|token| token.text == name))
    });
    let marks_files = used_file || asks_file || asks_file_name || mentions(&FILE_NAMES);
    let marks_lines = marks_files || used_line || asks_line || mentions(&LINE_NAMES);
    if marks_lines && !marks_files {
        // A `#line` can give two lines one number, and a message must tell them apart.
        for (position, piece) in pieces.iter_mut().enumerate() {
            piece.name = format!("piece{position}.cl").into();
        }
    }
    let pasted = Pasted::new(pieces, marks_lines);
    (Unit { meaning: pasted.meaning(may_stringify, asks_column), map, pasted, notes }, live)
}

/// What the macros would make of a text if it stood before the live token at each of these positions.
pub fn expand_at(
    code: &Code,
    options: &BuildOptions,
    text: &str,
    positions: &[usize],
) -> Result<Vec<Vec<Token>>> {
    let (mut preprocessor, written) = (start(code, options), lexer::tokens(text));
    let mut expansions: HashMap<usize, Vec<Token>> = positions.iter().map(|&at| (at, Vec::new())).collect();
    for position in 0..=positions.iter().copied().max().unwrap_or(0) {
        let Some(next) = preprocessor.next_expanded().map_err(|refusal| *refusal)? else { break };
        let Some(expansion) = expansions.get_mut(&position) else { continue };
        let placed = written.iter().map(|&token| Item::from(Token { place: next.token.place, ..token }));
        let expanded = preprocessor.expand_alone(placed.collect()).map_err(|refusal| *refusal)?;
        // Their places mean nothing to any unit.
        expansion.extend(expanded.iter().map(|item| Token { place: Place::OUTSIDE, ..item.token }));
    }
    Ok(positions.iter().map(|at| expansions[at].clone()).collect())
}
