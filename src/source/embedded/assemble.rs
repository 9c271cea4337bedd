//! Makes a program of each sum that holds a kernel, or tells why it cannot be known.

use std::ops::Range;

use super::expression::{Assembly, Change, EmbeddedError, Sum, Text, Value};
use super::kernel;
use super::leaves::{self, Leaf};
use super::lexer::Lexer;
use super::literal::Language;
use super::mapped::Mapped;
use super::variables::Variables;

#[derive(Default)]
pub struct Found {
    /// The programs, one after another. A string that several have is repeated.
    pub code: Mapped,
    pub programs: Vec<Range<usize>>,
    /// The strings of each.
    pub strings: Vec<Vec<usize>>,
    /// Where a program is joined with text that is only known at run time.
    pub joined_at: Vec<usize>,
    /// Where the first string with a kernel opens.
    pub opens_at: usize,
    /// For each of the host's strings, whether it is in the code.
    pub taken: Vec<bool>,
}

pub fn kernels<'a>(strings: &'a [Text], sums: Vec<Sum<'a>>) -> Result<Option<Found>, EmbeddedError> {
    let mut variables = Variables::resolve(strings, sums);
    let mut found = Found { taken: vec![false; strings.len()], ..Found::default() };
    let mut doubt = None;
    for index in 0..variables.sums.len() {
        let leaves = leaves::trimmed(strings, variables.leaves(index));
        if !has_kernel(strings, leaves.iter()) {
            continue;
        }
        let known = variables.sums[index].change.map_or_else(|| known_pieces(strings, &leaves), Err);
        // A head without a body may be something that the host searches for.
        match (known, leaves.iter().any(|leaf| leaf.text.contains('{'))) {
            (Ok(known), true) => add(strings, &known, &mut found),
            (Ok(_), false) => {}
            (Err(change), true) => return Err(refusal(change)),
            (Err(change), false) => doubt = doubt.or(Some(change)),
        }
    }
    if found.programs.is_empty() {
        doubt.map_or(Ok(None), |change| Err(refusal(change)))
    } else {
        Ok(Some(found))
    }
}

/// What is left of a sum without the text that is only known at run time.
#[derive(Default)]
struct Known<'a, 'b> {
    /// Each is complete: it closes its brackets and does not stop in the middle of a line.
    pieces: Vec<&'b [Leaf<'a>]>,
    joined_at: Option<usize>,
}

fn known_pieces<'a, 'b>(strings: &[Text], leaves: &'b [Leaf<'a>]) -> Result<Known<'a, 'b>, Change> {
    let cut = |leaf: &Leaf| Change { at: leaf.at.unwrap_or(0), how: Assembly::Concatenated };
    let mut known = Known::default();
    let (mut start, mut depth, mut mid_line) = (0, 0, false);
    for (index, leaf) in leaves.iter().enumerate() {
        if leaf.string().is_some() {
            depth += open_brackets(leaf.text);
            let last = leaf.text.trim_end_matches([' ', '\t']).chars().next_back();
            mid_line = last.map_or(mid_line, |last| !matches!(last, '\n' | '}' | ';'));
        } else if depth != 0 {
            return Err(cut(leaf));
        }
        if depth == 0 && !mid_line || index + 1 == leaves.len() {
            let piece = &leaves[start..=index];
            start = index + 1;
            match piece.iter().find(|leaf| leaf.value == Value::Unknown) {
                Some(unknown) if has_kernel(strings, piece.iter()) => return Err(cut(unknown)),
                Some(unknown) => known.joined_at = known.joined_at.or(unknown.at),
                None => known.pieces.push(piece),
            }
        }
    }
    Ok(known)
}

/// Adds the program, unless earlier ones have all its kernels.
fn add(strings: &[Text], known: &Known, found: &mut Found) {
    let is_new = |piece: &&[Leaf]| piece.iter().filter_map(Leaf::string).any(|string| !found.taken[string]);
    let new: Vec<&Leaf> = known.pieces.iter().copied().filter(is_new).flatten().collect();
    if !has_kernel(strings, new.iter().copied()) {
        // The same kernel with other text around it: only the run decides which is built.
        found.joined_at.extend(known.joined_at.or(new.first().and_then(|leaf| leaf.at)));
        return;
    }
    found.joined_at.extend(known.joined_at);
    if found.programs.is_empty() {
        let own = || new.iter().filter_map(|leaf| Some(&strings[leaf.string()?]));
        let first = own().find(|string| string.starts_kernel).or(own().next());
        found.opens_at = first.map_or(0, |string| string.opens_at);
    }
    found.code.separate();
    let start = found.code.text().len();
    for leaf in known.pieces.iter().copied().flatten() {
        if let Some(string) = leaf.string() {
            found.code.append_part(&strings[string].value, leaf.span());
            found.taken[string] = true;
        }
    }
    found.strings.push(known.pieces.iter().copied().flatten().filter_map(Leaf::string).collect());
    found.programs.push(start..found.code.text().len());
}

/// What comes before a kernel's head may hide it in the joined text, so each string counts alone too.
fn has_kernel<'a>(strings: &[Text], leaves: impl Iterator<Item = &'a Leaf<'a>> + Clone) -> bool {
    leaves.clone().filter_map(Leaf::string).any(|string| strings[string].starts_kernel)
        || kernel::starts_in(&leaves.map(|leaf| leaf.text).collect::<String>())
}

fn open_brackets(code: &str) -> isize {
    let step = |text| match text {
        "(" | "[" | "{" => 1,
        ")" | "]" | "}" => -1,
        _ => 0,
    };
    Lexer::new(code, Language::C).map(|token| step(token.text)).sum()
}

fn refusal(Change { at, how }: Change) -> EmbeddedError {
    EmbeddedError::PutTogether { at, how }
}
