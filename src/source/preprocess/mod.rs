//! The C preprocessor, with the extensions of clang that kernels use.
//!
//! It reads on past a line that is wrong, since the compiler will say so. It gives up only at a
//! limit, or where pasting a header in would hide a mistake.

mod conditions;
mod definition;
mod directives;
mod expand;
mod frame;
mod includes;
mod state;
#[cfg(test)]
mod tests;

use std::collections::HashMap;

use state::Preprocessor;
use ustr::Ustr;

use super::pasted::Pasted;
use super::{Code, Token, Unit};

/// The compiler's own macros, as far as they are known. `None` is known to be no macro.
pub type Predefined = HashMap<Ustr, Option<String>>;

/// Names that tell where they stand.
const PLACE_NAMES: [&str; 5] = ["__LINE__", "__FILE__", "__FILE_NAME__", "__builtin_LINE", "__builtin_FILE"];

/// Gives the unit, and its live tokens with all macros expanded. `defines` are as from `-D`.
pub fn preprocess(code: &Code, predefined: &Predefined, defines: &[(String, String)]) -> (Unit, Vec<Token>) {
    let mut preprocessor = Preprocessor::new(code, predefined);
    for (name, body) in defines {
        preprocessor.define(&super::lexer::tokens(&format!("{name} {body}")));
    }
    preprocessor.enter(code.main.clone());
    let mut live = Vec::new();
    if let Err(refusal) = preprocessor.expand_into(&mut live) {
        preprocessor.notes.refusal = Some(*refusal);
        live = Vec::new();
    }
    let Preprocessor { files, pieces, notes, used_place, may_stringify, .. } = preprocessor;
    let mut texts = files.iter().map(|file| file.code()).chain(defines.iter().map(|(_, body)| body.as_str()));
    let marks_lines = used_place || texts.any(|text| PLACE_NAMES.iter().any(|name| text.contains(name)));
    let pasted = Pasted::new(pieces, &files, marks_lines);
    (Unit { meaning: pasted.meaning(may_stringify), files, pasted, notes }, live)
}
