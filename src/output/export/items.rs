//! The statements of an exported program that make its steps, whatever its language.

use crate::build::{ParamKind, Signature};
use crate::data::{Scalar, Type};
use crate::device::protocol::{Argument, Launch, Target};
use crate::lang::SizeKind;

#[derive(Clone)]
pub enum Item<'a> {
    Call(Call<'a>),
    Action(Action),
    Loop {
        turns: usize,
        body: Vec<Item<'a>>,
    },
    /// Only the run will tell its rounds.
    OpenLoop {
        head: LoopHead,
        body: Vec<Item<'a>>,
    },
}

/// Buffers are known by their positions in the pass.
#[derive(Clone, PartialEq)]
pub enum Action {
    Fill {
        buffer: usize,
        element: Vec<u8>,
        deferred: Deferred,
    },
    Copy {
        from: usize,
        to: usize,
    },
    /// Only in an open loop do two variables trade their buffers.
    Swap([usize; 2]),
}

#[derive(Clone, PartialEq)]
pub struct LoopHead {
    pub count: String,
    /// The variable that other steps read its rounds from.
    pub counter: Option<String>,
    /// The test, and what to say if it never holds.
    pub until: Option<(String, String)>,
}

/// The expression for each part of a step that is worked out as the program runs.
#[derive(Clone, Default, PartialEq)]
pub struct Deferred(pub Vec<(Target, String)>);

impl Deferred {
    fn find(&self, is_meant: impl Fn(&Target) -> bool) -> Option<&str> {
        self.0.iter().find(|(target, _)| is_meant(target)).map(|(_, text)| text.as_str())
    }

    pub fn side(&self, kind: SizeKind, dimension: usize) -> Option<&str> {
        self.find(|target| *target == Target::Size { kind, dimension })
    }

    /// That for the lane at this byte of an argument, or of a fill's element.
    pub fn lane(&self, of: Option<usize>, byte: usize) -> Option<&str> {
        self.find(|target| matches!(target, Target::Lanes { argument, bytes, .. } if *argument == of && bytes.contains(&byte)))
    }

    /// The size of a local argument, or the offset of a pointer.
    fn bytes(&self, of: usize) -> Option<String> {
        self.0.iter().find_map(|(target, text)| match *target {
            Target::LocalLength { argument, element, .. } | Target::Pointer { argument, element, .. }
                if argument == of =>
            {
                Some(format!("{element} * ({text})"))
            }
            _ => None,
        })
    }
}

#[derive(Clone)]
pub struct Call<'a> {
    /// As it is in the first turn of every loop around it.
    pub launch: Launch,
    pub signature: &'a Signature,
    pub deferred: Deferred,
    /// For each of those loops, from the outermost, how much each argument grows with a turn.
    pub strides: Vec<Vec<i128>>,
}

/// The name of the counter of a loop within so many others.
pub fn counter(depth: usize) -> String {
    if depth == 0 { "t".to_owned() } else { format!("t{depth}") }
}

impl Call<'_> {
    /// That of a by-value parameter.
    pub fn value_type(&self, at: usize) -> &Type {
        let ParamKind::Value(ty) = &self.signature.params[at].kind else {
            unreachable!("it was given a value")
        };
        ty
    }

    /// What a scalar or an offset adds to its first value, such as ` + 2 * t`.
    pub fn growth(&self, at: usize) -> String {
        let term = |(depth, strides): (usize, &Vec<i128>)| match strides[at] {
            0 => String::new(),
            1 => format!(" + {}", counter(depth)),
            stride @ ..0 => format!(" - {} * {}", -stride, counter(depth)),
            stride => format!(" + {stride} * {}", counter(depth)),
        };
        self.strides.iter().enumerate().map(term).collect()
    }

    /// The size of a local argument, or the offset of a pointer. `None` for the start of a buffer.
    pub fn bytes(&self, at: usize) -> Option<String> {
        let fixed = match &self.launch.arguments[at] {
            Argument::Local(size) => size.to_string(),
            pointer => format!("{}{}", pointer.offset(), self.growth(at)),
        };
        self.deferred.bytes(at).or((fixed != "0").then_some(fixed))
    }

    /// The sides of each part of its range that it has.
    pub fn sizes(&self, whole: impl Fn(&str) -> String) -> Vec<(SizeKind, Vec<String>)> {
        let Launch { global, local, offset, .. } = &self.launch;
        let all = [
            (SizeKind::Global, Some(global)),
            (SizeKind::Local, local.as_ref()),
            (SizeKind::Offset, offset.as_ref()),
        ];
        let spell = |(kind, sides): (SizeKind, Option<&Vec<usize>>)| {
            let side = |(dimension, side): (usize, &usize)| {
                self.deferred.side(kind, dimension).map_or(side.to_string(), &whole)
            };
            Some((kind, sides?.iter().enumerate().map(side).collect()))
        };
        all.into_iter().filter_map(spell).collect()
    }

    /// How much greater each argument of `later` is, if the two differ only in whole scalars and offsets.
    pub fn distances_to(&self, later: &Self) -> Option<Vec<i128>> {
        let (a, b) = (&self.launch, &later.launch);
        if (a.stage, &a.global, &a.local, &a.offset, &self.strides)
            != (b.stage, &b.global, &b.local, &b.offset, &later.strides)
            || self.deferred != later.deferred
        {
            return None;
        }
        let distance =
            |(at, pair): (usize, (&Argument, &Argument))| match (pair, &self.signature.params[at].kind) {
                ((first, second), _) if first == second => Some(0),
                (
                    (Argument::Value(first), Argument::Value(second)),
                    &ParamKind::Value(Type::Scalar(scalar)),
                ) => Some(small_whole(scalar, second)? - small_whole(scalar, first)?),
                ((first, second), _) if first.buffer().is_some() && first.buffer() == second.buffer() => {
                    Some(second.offset() as i128 - first.offset() as i128)
                }
                _ => None,
            };
        a.arguments.iter().zip(&b.arguments).enumerate().map(distance).collect()
    }
}

/// A value that both languages count with exactly, whatever its type.
fn small_whole(scalar: Scalar, bytes: &[u8]) -> Option<i128> {
    scalar.read(bytes).exact_int().filter(|value| value.abs() < 1 << 48 && scalar != Scalar::Half)
}

/// The launches and transfers that have to be written, counting the body of a loop once.
pub fn count_commands(items: &[Item]) -> usize {
    let count = |item: &Item| match item {
        Item::Call(_) | Item::Action(_) => 1,
        Item::Loop { body, .. } | Item::OpenLoop { body, .. } => count_commands(body),
    };
    items.iter().map(count).sum()
}
