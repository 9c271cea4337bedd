//! One parsed directive. Names are [`Location`]s, so that an error can point at them.

use serde::{Deserialize, Serialize};

use crate::data::Tolerance;
use crate::diagnostic::Location;
use crate::lang::expr::{Binary, DefinedFunction, Expr};

#[derive(Clone, Debug, PartialEq)]
pub struct Directive {
    pub statement: Statement,
    /// The directive without `//@` and without its comment.
    pub at: Location,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Statement {
    Let(Sweep),
    Function(DefinedFunction),
    Define(Sweep),
    Scale(Sweep),
    Where(Expr),
    Options(Vec<String>),
    /// No sizes stand for `local auto`.
    Size(SizeKind, Vec<Expr>),
    Arg(Arg),
    Kernel(Location),
    Variant(Location),
    Run(Call),
    Setup(Call),
    Repeat {
        count: Expr,
        counter: Option<String>,
    },
    End,
    Until(Expr),
    Swap([Location; 2]),
    Fill(Location, Expr),
    /// From the first to the second.
    Copy([Location; 2]),
    Scratch(Vec<Location>),
    Unordered(Vec<Location>),
    Compare(Vec<Location>),
    Expect(Expect),
    Tolerance(Tolerance),
    Bytes(Expr),
    Flops(Expr),
    View(Location, View),
    Require(Vec<Requirement>),
    Hint(String),
    Vary(Variation),
}

/// One comparison that a profile's totals must meet.
#[derive(Clone, Debug, PartialEq)]
pub struct Requirement {
    pub sides: [Expr; 2],
    pub relation: Binary,
    pub at: Location,
}

/// The values that a name may be given when an answer is marked: `low`, `low + step`, … up to `high`.
#[derive(Clone, Debug, PartialEq)]
pub struct Variation {
    pub name: Location,
    pub low: Expr,
    pub high: Expr,
    pub step: Option<Expr>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Expect {
    /// With a slice this is the path without it, though its text has the slice.
    pub result: Expr,
    pub slice: Option<Slice>,
    pub wanted: Expr,
}

/// The bounds of `out[start : end]`, in elements. Either may be left out.
#[derive(Clone, Debug, PartialEq)]
pub struct Slice {
    pub start: Option<Expr>,
    pub end: Option<Expr>,
}

impl Expect {
    /// The left side and the bounds of its slice, which read results.
    pub fn left_side(&self) -> impl Iterator<Item = &Expr> {
        let bounds = self.slice.iter().flat_map(|slice| slice.start.iter().chain(&slice.end));
        std::iter::once(&self.result).chain(bounds)
    }

    pub fn at(&self) -> Location {
        self.result.at.through(&self.wanted.at)
    }
}

/// One of the three parts of an NDRange.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub enum SizeKind {
    Global,
    Local,
    Offset,
}

impl SizeKind {
    pub fn word(self) -> &'static str {
        match self {
            Self::Global => "global",
            Self::Local => "local",
            Self::Offset => "offset",
        }
    }
}

/// A name with one value, or with several to sweep over.
#[derive(Clone, Debug, PartialEq)]
pub struct Sweep {
    pub name: Location,
    /// A macro's text that is no expression is an [`crate::lang::expr::Kind::Text`].
    pub values: Vec<Expr>,
    /// Stated with `in`, so the value is part of a variant's name even if it is the only one.
    pub is_swept: bool,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Arg {
    pub name: Location,
    /// Empty if no `[…]` is given.
    pub shape: Vec<Expr>,
    /// After `as`: an image's format, or the type of the elements behind a pointer.
    pub format: Option<Location>,
    pub init: Option<Expr>,
    /// It comes from `-e` or `:`.
    pub is_override: bool,
    /// A step of its section comes before it.
    pub is_among_steps: bool,
}

impl Arg {
    pub fn is_text(&self) -> bool {
        self.init.as_ref().is_some_and(|init| init.texts().is_some())
    }
}

#[derive(Clone, Debug, PartialEq)]
pub struct Call {
    pub kernel: Location,
    /// `None` binds them all as usual.
    pub args: Option<Passed>,
}

/// What stands between the brackets of a call. Without any `named`, it has to have every argument.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Passed {
    /// For the first parameters.
    pub in_order: Vec<Expr>,
    pub named: Vec<(Location, Expr)>,
}

impl Passed {
    /// For the parameter at this position.
    pub fn get(&self, position: usize, name: &str) -> Option<&Expr> {
        let named = || self.named.iter().find(|(own, _)| own.spelling() == name).map(|(_, value)| value);
        self.in_order.get(position).or_else(named)
    }

    pub fn all(&self) -> impl Iterator<Item = &Expr> {
        self.in_order.iter().chain(self.named.iter().map(|(_, value)| value))
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum View {
    Table,
    Hex,
    Plot,
    Histogram,
    Heatmap,
    Image,
    Difference,
}

impl View {
    pub const ALL: [Self; 7] =
        [Self::Table, Self::Hex, Self::Plot, Self::Histogram, Self::Heatmap, Self::Image, Self::Difference];

    pub fn word(self) -> &'static str {
        ["table", "hex", "plot", "histogram", "heatmap", "image", "difference"][self as usize]
    }
}

/// What a directive sets. A later one with the same key replaces it.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Key {
    Value(String),
    Function(String),
    Size(SizeKind),
    Arg(String),
    /// The left side, without its spaces.
    Expect(String),
    View(String),
    Vary(String),
    Compare,
    Tolerance,
    Bytes,
    Flops,
}

impl Key {
    pub fn of_expect(result: &Expr) -> Self {
        Self::Expect(result.text().replace(' ', ""))
    }
}

impl Statement {
    /// `None` for the directives that add up.
    pub fn key(&self) -> Option<Key> {
        let text = |name: &Location| name.spelling().to_owned();
        Some(match self {
            Self::Let(sweep) | Self::Define(sweep) | Self::Scale(sweep) => Key::Value(text(&sweep.name)),
            Self::Function(function) => Key::Function(text(&function.name)),
            Self::Size(kind, _) => Key::Size(*kind),
            Self::Arg(arg) => Key::Arg(text(&arg.name)),
            Self::Expect(expect) => Key::of_expect(&expect.result),
            Self::View(name, _) => Key::View(text(name)),
            Self::Vary(variation) => Key::Vary(text(&variation.name)),
            Self::Compare(_) => Key::Compare,
            Self::Tolerance(_) => Key::Tolerance,
            Self::Bytes(_) => Key::Bytes,
            Self::Flops(_) => Key::Flops,
            _ => return None,
        })
    }
}
