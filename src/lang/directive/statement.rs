//! One parsed directive. Names are [`Location`]s, so that an error can point at them.

use crate::data::Tolerance;
use crate::diagnostic::Location;
use crate::lang::expr::Expr;

#[derive(Clone, Debug, PartialEq)]
pub struct Directive {
    pub statement: Statement,
    /// The directive without `//@` and without its comment.
    pub at: Location,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Statement {
    Let(Sweep),
    Define(Sweep),
    Scale(Sweep),
    Where(Expr),
    Options(Vec<String>),
    /// No sizes stand for `local auto`.
    Range(Range, Vec<Expr>),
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
    Swap([Location; 2]),
    Scratch(Vec<Location>),
    Compare(Vec<Location>),
    Expect {
        result: Expr,
        wanted: Expr,
    },
    Tolerance(Tolerance),
    Bytes(Expr),
    Flops(Expr),
    View(Location, View),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Range {
    Global,
    Local,
    Offset,
}

impl Range {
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
    /// After `as`: an image's format, or the element type behind a `void *`.
    pub format: Option<Location>,
    pub init: Option<Expr>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Call {
    pub kernel: Location,
    /// `None` binds the arguments by name.
    pub args: Option<Vec<Expr>>,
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

impl Directive {
    /// What this directive sets. A later one with the same key replaces it.
    pub fn key(&self) -> Option<String> {
        Some(match &self.statement {
            Statement::Let(sweep) | Statement::Define(sweep) | Statement::Scale(sweep) => {
                format!("value {}", sweep.name.spelling())
            }
            Statement::Range(range, _) => range.word().to_owned(),
            Statement::Arg(arg) => format!("arg {}", arg.name.spelling()),
            Statement::Expect { result, .. } => format!("expect {}", result.text().replace(' ', "")),
            Statement::View(name, _) => format!("view {}", name.spelling()),
            Statement::Compare(_) => "compare".to_owned(),
            Statement::Tolerance(_) => "tolerance".to_owned(),
            Statement::Bytes(_) => "bytes".to_owned(),
            Statement::Flops(_) => "flops".to_owned(),
            _ => return None,
        })
    }

    /// The `let`, `define` or `scale` that this is.
    pub fn sweep(&self) -> Option<&Sweep> {
        match &self.statement {
            Statement::Let(sweep) | Statement::Define(sweep) | Statement::Scale(sweep) => Some(sweep),
            _ => None,
        }
    }

    pub fn arg(&self) -> Option<&Arg> {
        match &self.statement {
            Statement::Arg(arg) => Some(arg),
            _ => None,
        }
    }

    /// The `run` or `setup` step that this is.
    pub fn call(&self) -> Option<&Call> {
        match &self.statement {
            Statement::Run(call) | Statement::Setup(call) => Some(call),
            _ => None,
        }
    }

    pub fn expressions(&self) -> Vec<&Expr> {
        match &self.statement {
            Statement::Let(sweep) | Statement::Define(sweep) | Statement::Scale(sweep) => {
                sweep.values.iter().collect()
            }
            Statement::Where(expr)
            | Statement::Bytes(expr)
            | Statement::Flops(expr)
            | Statement::Repeat { count: expr, .. } => vec![expr],
            Statement::Range(_, sizes) => sizes.iter().collect(),
            Statement::Arg(arg) => arg.shape.iter().chain(&arg.init).collect(),
            Statement::Run(call) | Statement::Setup(call) => call.args.iter().flatten().collect(),
            Statement::Expect { result, wanted } => vec![result, wanted],
            _ => Vec::new(),
        }
    }
}
