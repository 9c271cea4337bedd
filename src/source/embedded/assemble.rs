//! Makes the code of the sums that hold kernels, or tells why it cannot be known.

use super::doubts::Leaks;
use super::expression::{Assembly, Change, EmbeddedError, Part, Sum, Text, Value};
use super::kernel;
use super::lexer::Lexer;
use super::literal::Language;
use super::mapped::Mapped;
use super::variables::Variables;

#[derive(Default)]
pub struct Found {
    pub code: Mapped,
    pub joined_at: Option<usize>,
    /// Where the first string with a kernel opens.
    pub opens_at: usize,
    /// For each of the host's strings, whether it is in the code.
    pub taken: Vec<bool>,
    pub leaks: Leaks,
}

pub fn kernels<'a>(strings: &'a [Text], sums: Vec<Sum<'a>>) -> Result<Option<Found>, EmbeddedError> {
    let mut variables = Variables::resolve(strings, sums);
    let mut found = Found { taken: vec![false; strings.len()], ..Found::default() };
    let mut doubt = None;
    for index in 0..variables.sums.len() {
        let leaves = variables.leaves(index);
        let text = text_of(strings, &leaves);
        if !kernel::starts_in(&text) && !indices(&leaves).any(|string| strings[string].starts_kernel) {
            continue;
        }
        let known = variables.sums[index].change.map_or_else(|| known_pieces(strings, &leaves), Err);
        // A head without a body may be something that the host searches for.
        match (known, text.contains('{')) {
            (Ok(known), true) => add(strings, &known, &mut found),
            (Ok(_), false) => {}
            (Err(change), true) => return Err(refusal(change)),
            (Err(change), false) => doubt = doubt.or(Some(change)),
        }
    }
    if found.code.text().is_empty() {
        doubt.map_or(Ok(None), |change| Err(refusal(change)))
    } else {
        Ok(Some(found))
    }
}

/// What is left of a sum without the text that is only known at run time.
#[derive(Default)]
struct Known<'a, 'b> {
    /// Each is complete: it closes its brackets and does not stop in the middle of a line.
    pieces: Vec<&'b [Part<'a>]>,
    joined_at: Option<usize>,
}

fn known_pieces<'a, 'b>(strings: &[Text], leaves: &'b [Part<'a>]) -> Result<Known<'a, 'b>, Change> {
    let cut = |leaf: &Part| Change { at: leaf.at.unwrap_or(0), how: Assembly::Concatenated };
    let mut known = Known::default();
    let (mut start, mut depth, mut mid_line) = (0, 0, false);
    for (index, leaf) in leaves.iter().enumerate() {
        if let Value::Text(string) = leaf.value {
            let text = strings[string].value.text();
            depth += open_brackets(text);
            let last = text.trim_end_matches([' ', '\t']).chars().next_back();
            mid_line = last.map_or(mid_line, |last| !matches!(last, '\n' | '}' | ';'));
        } else if depth != 0 {
            return Err(cut(leaf));
        }
        if depth == 0 && !mid_line || index + 1 == leaves.len() {
            let piece = &leaves[start..=index];
            start = index + 1;
            match piece.iter().find(|leaf| leaf.value == Value::Unknown) {
                Some(unknown) if kernel::starts_in(&text_of(strings, piece)) => return Err(cut(unknown)),
                Some(unknown) if indices(piece).any(|own| strings[own].starts_kernel) => {
                    return Err(cut(unknown));
                }
                Some(unknown) => known.joined_at = known.joined_at.or(unknown.at),
                None => known.pieces.push(piece),
            }
        }
    }
    Ok(known)
}

/// Adds the pieces that no earlier sum has brought, so that a shared preamble defines nothing twice.
fn add(strings: &[Text], known: &Known, found: &mut Found) {
    found.joined_at = found.joined_at.or(known.joined_at);
    let is_new = |piece: &&[Part]| indices(piece).any(|string| !found.taken[string]);
    let new: Vec<Part> = known.pieces.iter().copied().filter(is_new).flatten().copied().collect();
    let with_kernel = indices(&new).find(|string| strings[*string].starts_kernel);
    if with_kernel.is_none() && !kernel::starts_in(&text_of(strings, &new)) {
        // The same kernel with other text around it: only the run decides which is built.
        found.joined_at = found.joined_at.or(new.first().and_then(|leaf| leaf.at));
        return;
    }
    if found.code.text().is_empty() {
        found.opens_at = with_kernel.or(indices(&new).next()).map_or(0, |string| strings[string].opens_at);
    }
    let own = known.pieces.iter().flat_map(|piece| indices(piece)).collect();
    found.leaks.add(strings, &own, &indices(&new).collect::<Vec<_>>());
    found.code.separate();
    for string in indices(&new) {
        found.code.append(&strings[string].value);
        found.taken[string] = true;
    }
}

fn indices(leaves: &[Part]) -> impl Iterator<Item = usize> {
    leaves.iter().filter_map(|leaf| if let Value::Text(string) = leaf.value { Some(string) } else { None })
}

fn text_of(strings: &[Text], leaves: &[Part]) -> String {
    indices(leaves).map(|string| strings[string].value.text()).collect()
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
