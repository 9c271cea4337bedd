//! One thing that was guessed. It becomes words only to be shown, or to be written as a directive.

use std::fmt;

use super::Initializer;
use crate::build::GuessedMacro;
use crate::data::Number;
use crate::device::protocol::Sampler;
use crate::lang::{Key, SizeKind};
use crate::text::human;

pub const PLAIN_SAMPLER: &str = "sampler(nearest, clamp_to_edge)";

#[derive(Clone, Debug, PartialEq)]
pub struct Guess {
    /// The kernel that it is about; `None` for the whole file.
    pub kernel: Option<String>,
    pub what: Guessed,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Guessed {
    /// The value of `-cl-std`.
    Standard(&'static str),
    Macro(GuessedMacro),
    Size {
        kind: SizeKind,
        sides: Vec<usize>,
        reason: String,
    },
    Scalar {
        name: String,
        value: Number,
        reason: &'static str,
    },
    /// A vector or struct that is passed by value.
    Compound {
        name: String,
        value: Initializer,
    },
    Sampler {
        name: String,
    },
    LocalMemory {
        name: String,
        length: usize,
    },
    Buffer(BufferGuess),
}

/// A buffer of which at least one part is guessed.
#[derive(Clone, Debug, PartialEq)]
pub struct BufferGuess {
    pub name: String,
    pub shape: Part<(Vec<usize>, &'static str)>,
    pub format: Option<Part<&'static str>>,
    pub contents: Option<Part<(Initializer, &'static str)>>,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Part<T> {
    /// As the user wrote it.
    Stated(String),
    Guessed(T),
}

impl<T> Part<T> {
    fn guessed(&self) -> Option<&T> {
        match self {
            Self::Stated(_) => None,
            Self::Guessed(value) => Some(value),
        }
    }

    fn spelled(&self, spell: impl Fn(&T) -> String) -> String {
        match self {
            Self::Stated(text) => text.clone(),
            Self::Guessed(value) => spell(value),
        }
    }
}

impl BufferGuess {
    /// One phrase for each part that is guessed.
    fn phrases(&self) -> Vec<String> {
        let shape =
            self.shape.guessed().map(|(sides, why)| format!("{} elements, {why}", human::join(sides, "×")));
        let contents =
            self.contents.as_ref().and_then(Part::guessed).map(|(init, why)| format!("{init}, {why}"));
        let format = self.format.as_ref().and_then(Part::guessed).map(|format| format!("format {format}"));
        [shape, contents, format].into_iter().flatten().collect()
    }

    pub fn is_all_stated(&self) -> bool {
        self.shape.guessed().is_none()
            && self.format.as_ref().and_then(Part::guessed).is_none()
            && self.contents.as_ref().and_then(Part::guessed).is_none()
    }

    fn setting(&self) -> String {
        let mut line =
            format!("{}[{}]", self.name, self.shape.spelled(|(sides, _)| human::join(sides, ", ")));
        if let Some(format) = &self.format {
            line += &format!(" as {}", format.spelled(|format| (*format).to_owned()));
        }
        if let Some(contents) = &self.contents {
            line += &format!(" = {}", contents.spelled(|(init, _)| init.to_string()));
        }
        line
    }
}

impl Guessed {
    /// What [`Self::Sampler`] stands for.
    pub const SAMPLER: Sampler = Sampler { normalized: false, linear: false, addressing: 1 };

    /// The directive that would state it.
    pub fn directive(&self) -> String {
        match (self, self.key()) {
            // With its point, or an expression would divide it as an integer.
            (Self::Scalar { name, value: Number::Float(value), .. }, _) => format!("arg {name} = {value:?}"),
            (_, Some(Key::Arg(_))) => format!("arg {}", self.setting()),
            _ => self.setting(),
        }
    }

    /// The same without the word `arg`, for where room is short.
    pub fn setting(&self) -> String {
        match self {
            Self::Standard(standard) => format!("options -cl-std={standard}"),
            Self::Macro(GuessedMacro { name, value, .. }) => format!("define {name} = {value}"),
            Self::Size { kind, sides, .. } => format!("{} {}", kind.word(), human::join(sides, ", ")),
            Self::Scalar { name, value, .. } => format!("{name} = {value}"),
            Self::Compound { name, value } => format!("{name} = {value}"),
            Self::Sampler { name } => format!("{name} = {PLAIN_SAMPLER}"),
            Self::LocalMemory { name, length } => format!("{name}[{length}]"),
            Self::Buffer(buffer) => buffer.setting(),
        }
    }

    /// The key of its directive.
    pub fn key(&self) -> Option<Key> {
        match self {
            Self::Standard(_) => None,
            Self::Macro(guess) => Some(Key::Value(guess.name.to_owned())),
            Self::Size { kind, .. } => Some(Key::Size(*kind)),
            Self::Scalar { name, .. }
            | Self::Compound { name, .. }
            | Self::Sampler { name }
            | Self::LocalMemory { name, .. }
            | Self::Buffer(BufferGuess { name, .. }) => Some(Key::Arg(name.clone())),
        }
    }

    /// The argument that it is about, if that has a value or contents. Stated contents count too,
    /// since a guessed length decides how many there are.
    pub fn valued_argument(&self) -> Option<&str> {
        match self {
            Self::Scalar { name, .. }
            | Self::Compound { name, .. }
            | Self::Sampler { name }
            | Self::Buffer(BufferGuess { name, contents: Some(_), .. }) => Some(name),
            _ => None,
        }
    }
}

/// What was guessed, and why.
impl fmt::Display for Guessed {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Standard(standard) => {
                write!(f, "options: -cl-std={standard}, as the source or its sizes need it")
            }
            Self::Macro(GuessedMacro { name, value, reason }) => write!(f, "{name}: {value}, {reason}"),
            Self::Size { kind, sides, reason } => {
                write!(f, "{}: {}, {reason}", kind.word(), human::join(sides, "×"))
            }
            Self::Scalar { name, value, reason } => write!(f, "{name}: {value}, {reason}"),
            Self::Compound { name, value } => write!(f, "{name}: {value}"),
            Self::Sampler { name } => write!(f, "{name}: {PLAIN_SAMPLER}"),
            Self::LocalMemory { name, length } => {
                write!(f, "{name}: {length} elements of local memory, with room to spare")
            }
            Self::Buffer(buffer) => write!(f, "{}: {}", buffer.name, buffer.phrases().join("; ")),
        }
    }
}
