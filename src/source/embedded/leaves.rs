//! The pieces of a finished string, without what the host trims off them.

use std::ops::Range;

use super::expression::{Parts, Text, Trim, Value};

/// A string, an unknown value or the end of an element.
pub struct Leaf<'a> {
    pub value: Value<'a>,
    /// The place that joins it to its neighbour.
    pub at: Option<usize>,
    /// What is left of a string, and where that starts in it.
    pub text: &'a str,
    start: usize,
}

impl Leaf<'_> {
    /// Its index among the host's strings.
    pub fn string(&self) -> Option<usize> {
        if let Value::Text(string) = self.value { Some(string) } else { None }
    }

    pub fn span(&self) -> Range<usize> {
        self.start..self.start + self.text.len()
    }

    fn is_used_up(&self) -> bool {
        self.string().is_some() && self.text.is_empty()
    }
}

/// `parts` hold no names or sums.
pub fn trimmed<'a>(strings: &'a [Text], parts: Parts<'a>) -> Vec<Leaf<'a>> {
    let (mut leaves, mut starts) = (Vec::new(), Vec::new());
    for part in parts {
        let leaf = |text| Leaf { value: part.value, at: part.at, text, start: 0 };
        match part.value {
            Value::TrimFrom => starts.push(leaves.len()),
            Value::TrimTo(how) => trim(strings, &mut leaves[starts.pop().unwrap_or(0)..], how),
            Value::Text(string) => leaves.push(leaf(strings[string].value.text())),
            _ => leaves.push(leaf("")),
        }
    }
    leaves
}

fn trim(strings: &[Text], leaves: &mut [Leaf], how: Trim) {
    let is_trimmed =
        |c: char| how.chars.map_or(c.is_whitespace(), |set| strings[set].value.text().contains(c));
    if how.start {
        for leaf in leaves.iter_mut() {
            let rest = leaf.text.trim_start_matches(is_trimmed);
            (leaf.start, leaf.text) = (leaf.span().end - rest.len(), rest);
            if !leaf.is_used_up() {
                break;
            }
        }
    }
    if how.end {
        for leaf in leaves.iter_mut().rev() {
            leaf.text = leaf.text.trim_end_matches(is_trimmed);
            if !leaf.is_used_up() {
                break;
            }
        }
    }
}
