//! The initializers that can be guessed.

use std::fmt;

use crate::data::Number;
use crate::diagnostic::Location;
use crate::lang::expr::{Binary, Expr, Kind};
use crate::text::human;

#[derive(Clone, Debug, PartialEq)]
pub enum Initializer {
    Zeros,
    Ones,
    Number(Number),
    /// The upper end is excluded.
    Random(i128, i128),
    Sorted(Box<Self>),
    /// Each element links to its parent in a binary tree, whose root links to itself.
    Parents,
    /// The same, but the links end at -1.
    ParentsToNegative,
    List(Vec<Self>),
    Record(Vec<(String, Self)>),
}

/// The place of text that the user did not write.
pub fn unwritten_place(text: &str) -> Location {
    Location::line("(guess)".into(), 1, text)
}

impl Initializer {
    pub fn to_expr(&self) -> Expr {
        let int = |value: i128| Self::Number(Number::Int(value)).to_expr();
        let kind = match self {
            Self::Zeros | Self::Ones => Kind::Name(self.to_string()),
            Self::Number(number) => Kind::Number(*number),
            Self::Random(low, high) => Kind::Call("random".into(), vec![int(*low), int(*high)]),
            Self::Sorted(inner) => Kind::Call("sorted".into(), vec![inner.to_expr()]),
            Self::Parents => {
                let index = Expr { kind: Kind::Name("i".into()), at: unwritten_place("i") };
                Kind::Binary(Binary::Divide, [index, int(2)].into())
            }
            Self::ParentsToNegative => {
                Kind::Binary(Binary::Subtract, [Self::Parents.to_expr(), int(1)].into())
            }
            Self::List(items) => Kind::List(items.iter().map(Self::to_expr).collect()),
            Self::Record(fields) => Kind::Record(
                fields.iter().map(|(name, value)| (unwritten_place(name), value.to_expr())).collect(),
            ),
        };
        Expr { kind, at: unwritten_place(&self.to_string()) }
    }
}

/// As a directive would spell it.
impl fmt::Display for Initializer {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Zeros => f.write_str("zeros"),
            Self::Ones => f.write_str("ones"),
            Self::Number(number) => number.fmt(f),
            Self::Random(low, high) => write!(f, "random({low}, {high})"),
            Self::Sorted(inner) => write!(f, "sorted({inner})"),
            Self::Parents => f.write_str("i / 2"),
            Self::ParentsToNegative => f.write_str("i / 2 - 1"),
            Self::List(items) => write!(f, "[{}]", human::join(items, ", ")),
            Self::Record(fields) => {
                let fields = fields.iter().map(|(name, value)| format!("{name}: {value}"));
                write!(f, "{{{}}}", human::join(fields, ", "))
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::data::{Scalar, Type};
    use crate::lang::expr::{self, Env, Tokens};
    use crate::lang::init::{Context, Recipe, Store};

    #[test]
    fn a_guess_that_is_written_into_the_file_gives_the_same_values() {
        let (env, store) = (Env::default(), Store::default());
        let fill = |init: &Expr| {
            let context = Context { env: &env, seed: 0, folder: &Default::default(), store: &store };
            let recipe = Recipe::new(init, &["x"], &Type::of(Scalar::Int, 2), &[16], context).unwrap();
            recipe.fill("x").unwrap().0.bytes.to_vec()
        };
        let number = |value| Initializer::Number(Number::Int(value));
        for guess in [
            Initializer::Zeros,
            Initializer::Ones,
            Initializer::Sorted(Initializer::Random(1, 8).into()),
            Initializer::Parents,
            Initializer::ParentsToNegative,
            Initializer::List(vec![number(3), number(-1)]),
            Initializer::Record(vec![("y".into(), number(7))]),
        ] {
            let written = expr::expression(&mut Tokens::new(&unwritten_place(&guess.to_string()))).unwrap();
            assert_eq!(fill(&guess.to_expr()), fill(&written), "{guess}");
        }
    }
}
