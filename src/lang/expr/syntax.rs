//! The tree of a parsed expression. Initializers share it: a list or `random(0, 1)` parses as one.

use super::operators::{Binary, Unary};
use crate::data::Number;
use crate::diagnostic::Location;

#[derive(Clone, Debug, PartialEq)]
pub struct Expr {
    pub kind: Kind,
    pub at: Location,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Kind {
    Number(Number),
    Name(String),
    Text(String),
    /// A number, except where text is wanted, as in `file('a')`.
    Character(i64, String),
    Unary(Unary, Box<Expr>),
    Binary(Binary, Box<[Expr; 2]>),
    Choice(Box<[Expr; 3]>),
    Call(String, Vec<Expr>),
    Index(Box<Expr>, Vec<Expr>),
    Member(Box<Expr>, String),
    List(Vec<Expr>),
    Record(Vec<(Location, Expr)>),
    /// Only among the values of a sweep.
    Range(Box<Range>),
}

/// `LOW to HIGH by STEP`, with both ends.
#[derive(Clone, Debug, PartialEq)]
pub struct Range {
    pub low: Expr,
    pub high: Expr,
    pub step: Option<Expr>,
    /// The step is a factor, as in `by *2`.
    pub is_geometric: bool,
}

impl Expr {
    pub fn of_name(name: &Location) -> Self {
        Self { kind: Kind::Name(name.spelling().to_owned()), at: name.clone() }
    }

    /// As the user wrote it.
    pub fn text(&self) -> &str {
        self.at.spelling()
    }

    pub fn name(&self) -> Option<&str> {
        match &self.kind {
            Kind::Name(name) => Some(name),
            _ => None,
        }
    }

    /// What stands between its quotes.
    pub fn quoted(&self) -> Option<&str> {
        match &self.kind {
            Kind::Text(text) | Kind::Character(_, text) => Some(text),
            _ => None,
        }
    }

    pub fn is_null(&self) -> bool {
        self.name() == Some("NULL")
    }

    pub fn is_character(&self) -> bool {
        matches!(self.kind, Kind::Character(..))
    }

    pub fn is_range(&self) -> bool {
        matches!(self.kind, Kind::Range(_))
    }

    pub fn is_hex_float(&self) -> bool {
        matches!(self.kind, Kind::Number(Number::Float(_))) && self.text().contains(['x', 'X'])
    }

    /// The names in `a` or `a.pos.x`, if the expression is no more than that.
    pub fn path(&self) -> Option<Vec<&str>> {
        match &self.kind {
            Kind::Name(name) => Some(vec![name]),
            Kind::Member(base, field) => base.path().map(|path| [path, vec![field]].concat()),
            _ => None,
        }
    }

    /// What a sum starts with: the `x` of `x + n / 2 - 1`, or else itself.
    pub fn base(&self) -> &Self {
        match &self.kind {
            Kind::Binary(Binary::Add | Binary::Subtract, sides) => sides[0].base(),
            _ => self,
        }
    }

    /// What a sum adds to its [`Self::base`].
    pub fn offset(&self) -> Option<Self> {
        let Kind::Binary(operator @ (Binary::Add | Binary::Subtract), sides) = &self.kind else {
            return None;
        };
        let so_far = sides[0].offset().unwrap_or_else(|| sides[0].replaced_by(Number::Int(0)));
        Some(Self {
            kind: Kind::Binary(*operator, Box::new([so_far, sides[1].clone()])),
            at: self.at.clone(),
        })
    }

    /// A number in its place.
    pub fn replaced_by(&self, number: Number) -> Self {
        Self { kind: Kind::Number(number), at: self.at.clone() }
    }

    pub fn indexed(&self, index: usize) -> Self {
        let kind = Kind::Index(Box::new(self.clone()), vec![self.replaced_by(index.into())]);
        Self { kind, at: self.at.clone() }
    }

    /// The arguments, if this calls `function`.
    pub fn call_of(&self, function: &str) -> Option<&[Expr]> {
        match &self.kind {
            Kind::Call(name, args) if name == function => Some(args),
            _ => None,
        }
    }

    pub fn children(&self) -> Vec<&Expr> {
        match &self.kind {
            Kind::Number(_) | Kind::Name(_) | Kind::Text(_) | Kind::Character(..) => Vec::new(),
            Kind::Unary(_, inner) | Kind::Member(inner, _) => vec![inner],
            Kind::Binary(_, sides) => sides.iter().collect(),
            Kind::Choice(parts) => parts.iter().collect(),
            Kind::Call(_, items) | Kind::List(items) => items.iter().collect(),
            Kind::Index(base, indices) => std::iter::once(&**base).chain(indices).collect(),
            Kind::Record(fields) => fields.iter().map(|(_, value)| value).collect(),
            Kind::Range(range) => [&range.low, &range.high].into_iter().chain(&range.step).collect(),
        }
    }

    /// This expression and all within it.
    pub fn descendants(&self) -> Vec<&Expr> {
        let mut all = vec![self];
        let mut next = 0;
        while let Some(expr) = all.get(next) {
            all.extend(expr.children());
            next += 1;
        }
        all
    }

    /// Every name that the value may depend on. `arg.n` counts as `n`.
    pub fn names(&self) -> impl Iterator<Item = &str> {
        self.descendants().into_iter().filter_map(|expr| match &expr.kind {
            Kind::Member(base, name) if base.name() == Some("arg") => Some(name.as_str()),
            _ => expr.name(),
        })
    }

    /// The path, if this is `text("…")`. A user's own function may have that name, but takes no text.
    pub fn text_file(&self) -> Option<&str> {
        match self.call_of("text")? {
            [Expr { kind: Kind::Text(path), .. }] => Some(path),
            _ => None,
        }
    }

    /// Itself if it is `"…"` or `text("…")`, or its items if it is a list of those.
    pub fn texts(&self) -> Option<&[Expr]> {
        let items = match &self.kind {
            Kind::List(items) if !items.is_empty() => items,
            _ => std::slice::from_ref(self),
        };
        items
            .iter()
            .all(|item| matches!(item.kind, Kind::Text(_)) || item.text_file().is_some())
            .then_some(items)
    }

    /// The paths of all `file("…")` and `text("…")` calls.
    pub fn files(&self) -> impl Iterator<Item = &str> {
        self.descendants()
            .into_iter()
            .filter_map(|expr| expr.text_file().or_else(|| expr.call_of("file")?.first()?.quoted()))
    }
}
