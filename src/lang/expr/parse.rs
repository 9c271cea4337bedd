//! A precedence-climbing parser with C's operators.

use super::operators::{Binary, Unary};
use super::{Expr, Kind, Token, Tokens};
use crate::data::Scalar;
use crate::diagnostic::{Location, Result};
use crate::host::limits;

pub fn expression(tokens: &mut Tokens) -> Result<Expr> {
    Parser { tokens, depth: 0 }.choice()
}

struct Parser<'a> {
    tokens: &'a mut Tokens,
    /// Levels of the tree so far. Bounding it keeps every later walk off the end of the stack.
    depth: usize,
}

impl Parser<'_> {
    fn descend(&mut self) -> Result<()> {
        self.depth += 1;
        if self.depth <= limits::NESTING {
            return Ok(());
        }
        let message = format!("this expression is more than {} levels deep", limits::NESTING);
        Err(self.tokens.next()?.1.error(message).hint("name parts of it with `let`"))
    }

    fn nested<T>(&mut self, parse: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        let outer = self.depth;
        self.descend()?;
        let parsed = parse(self);
        self.depth = outer;
        parsed
    }

    fn choice(&mut self) -> Result<Expr> {
        let condition = self.binary(0)?;
        if self.tokens.eat("?").is_none() {
            return Ok(condition);
        }
        let then = self.nested(Self::choice)?;
        self.tokens.require(":")?;
        let otherwise = self.nested(Self::choice)?;
        Ok(Expr {
            at: condition.at.through(&otherwise.at),
            kind: Kind::Choice(Box::new([condition, then, otherwise])),
        })
    }

    fn binary(&mut self, weakest: u8) -> Result<Expr> {
        let outer = self.depth;
        let mut left = self.unary()?;
        while let Token::Symbol(symbol) = self.tokens.peek()
            && let Some((operator, strength)) =
                Binary::spelled(symbol).filter(|(_, strength)| *strength >= weakest)
        {
            self.descend()?;
            self.tokens.next()?;
            let right = self.binary(strength + 1)?;
            left = Expr {
                at: left.at.through(&right.at),
                kind: Kind::Binary(operator, Box::new([left, right])),
            };
        }
        self.depth = outer;
        Ok(left)
    }

    fn unary(&mut self) -> Result<Expr> {
        for (symbol, operator) in
            [("-", Unary::Negate), ("+", Unary::Plus), ("!", Unary::Not), ("~", Unary::Complement)]
        {
            if let Some(at) = self.tokens.eat(symbol) {
                let operand = self.nested(Self::unary)?;
                return Ok(Expr {
                    at: at.through(&operand.at),
                    kind: Kind::Unary(operator, Box::new(operand)),
                });
            }
        }
        if let Some((at, scalar)) = self.cast() {
            let operand = self.nested(Self::unary)?;
            return Ok(Expr {
                at: at.through(&operand.at),
                kind: Kind::Call(scalar.name().to_owned(), vec![operand]),
            });
        }
        self.postfix()
    }

    /// Takes `(uint)` or the like.
    fn cast(&mut self) -> Option<(Location, Scalar)> {
        let mut ahead = self.tokens.clone();
        let at = ahead.eat("(")?;
        let scalar = Scalar::named(ahead.word("").ok()?.spelling())?;
        ahead.eat(")")?;
        *self.tokens = ahead;
        Some((at, scalar))
    }

    fn postfix(&mut self) -> Result<Expr> {
        let outer = self.depth;
        let mut expr = self.primary()?;
        loop {
            if self.tokens.eat("[").is_some() {
                let (indices, end) = self.separated("]", Self::choice)?;
                expr = Expr { at: expr.at.through(&end), kind: Kind::Index(Box::new(expr), indices) };
            } else if self.tokens.eat(".").is_some() {
                let member = self.tokens.word("a field or lane, such as `x`")?;
                expr = Expr {
                    at: expr.at.through(&member),
                    kind: Kind::Member(Box::new(expr), member.spelling().to_owned()),
                };
            } else {
                self.depth = outer;
                return Ok(expr);
            }
            self.descend()?;
        }
    }

    fn primary(&mut self) -> Result<Expr> {
        let before = self.tokens.clone();
        let (token, at) = self.tokens.next()?;
        let (kind, end) = match token {
            Token::Number(number) => (Kind::Number(number), at.clone()),
            Token::Text(text) => (Kind::Text(text), at.clone()),
            Token::Character(value, text) => (Kind::Character(value, text), at.clone()),
            Token::Word(name) if self.tokens.eat("(").is_some() => {
                let (args, end) = self.separated(")", Self::choice)?;
                (Kind::Call(name, args), end)
            }
            Token::Word(name) => (Kind::Name(name), at.clone()),
            Token::Symbol("(") => (self.nested(Self::choice)?.kind, self.tokens.require(")")?),
            Token::Symbol("[") => {
                self.separated("]", Self::choice).map(|(items, end)| (Kind::List(items), end))?
            }
            Token::Symbol("{") => {
                self.separated("}", Self::field).map(|(fields, end)| (Kind::Record(fields), end))?
            }
            _ => return Err(before.expected("a value")),
        };
        Ok(Expr { kind, at: at.through(&end) })
    }

    fn field(&mut self) -> Result<(Location, Expr)> {
        let name = self
            .tokens
            .word("a field's name")
            .map_err(|error| error.hint("a struct is written {mass: 2}, and a list [1, 2, 3]"))?;
        self.tokens.require(":")?;
        Ok((name, self.choice()?))
    }

    /// Items between commas, up to and including `close`.
    fn separated<T>(&mut self, close: &str, item: fn(&mut Self) -> Result<T>) -> Result<(Vec<T>, Location)> {
        let mut items = Vec::new();
        loop {
            if let Some(end) = self.tokens.eat(close) {
                return Ok((items, end));
            }
            items.push(self.nested(item)?);
            if self.tokens.eat(",").is_none() {
                let end = self
                    .tokens
                    .eat(close)
                    .ok_or_else(|| self.tokens.expected(&format!("`,` or `{close}`")))?;
                return Ok((items, end));
            }
        }
    }
}
