//! What the host does with its strings, as plain values.

use super::mapped::Mapped;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum EmbeddedError {
    NoKernelString,
    /// The host makes the kernel's text at run time, at this offset.
    PutTogether {
        at: usize,
        how: Assembly,
    },
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Assembly {
    Formatted,
    Concatenated,
    Replaced,
}

/// Something that is done to a string, whose result cannot be known here.
#[derive(Clone, Copy)]
pub struct Change {
    pub at: usize,
    pub how: Assembly,
}

/// A run of adjacent literals.
pub struct Text {
    pub value: Mapped,
    pub opens_at: usize,
    pub change: Option<Change>,
    pub starts_kernel: bool,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Value<'a> {
    /// An index into the host's strings.
    Text(usize),
    Name(&'a str),
    /// An earlier sum that a format puts into its result. It is only followed if it holds a kernel.
    Inserted(usize),
    /// A sum that a name has been found to stand for.
    Sum(usize),
    Unknown,
    /// The end of a list's element, which may or may not be joined to the next.
    ElementEnd,
    /// The start and the end of a value that is trimmed.
    TrimFrom,
    TrimTo(Trim),
}

/// Which ends lose their white space.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Trim {
    pub start: bool,
    pub end: bool,
    /// The string with the characters that go in place of white space.
    pub chars: Option<usize>,
}

#[derive(Clone, Copy)]
pub struct Part<'a> {
    pub value: Value<'a>,
    /// The place that joins it to its neighbour.
    pub at: Option<usize>,
}

pub type Parts<'a> = Vec<Part<'a>>;

/// Values that the host joins into one string.
#[derive(Default)]
pub struct Sum<'a> {
    pub parts: Parts<'a>,
    /// The variable that takes the result.
    pub target: Option<&'a str>,
    /// How deeply it is nested. A variable that grows at another level does so in a branch or a loop.
    pub level: usize,
    pub change: Option<Change>,
}

impl Sum<'_> {
    /// Whether it builds on its variable's last value.
    pub fn extends(&self) -> bool {
        self.parts.iter().any(|part| self.target.map(Value::Name) == Some(part.value))
    }
}

pub fn single(value: Value) -> Parts {
    vec![Part { value, at: None }]
}

pub fn lone_name<'a>(parts: &[Part<'a>]) -> Option<&'a str> {
    match parts {
        [Part { value: Value::Name(name), .. }] => Some(name),
        _ => None,
    }
}

pub fn join<'a>(left: &mut Parts<'a>, right: Parts<'a>, at: usize) {
    if let Some(last) = left.last_mut() {
        last.at.get_or_insert(at);
    }
    left.extend(right.into_iter().map(|part| Part { at: part.at.or(Some(at)), ..part }));
}
