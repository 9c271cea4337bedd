//! What each operator does to single numbers. The block evaluator only adds faster routes.

use std::cmp::Ordering;

use serde::{Deserialize, Serialize};

use crate::data::Number;

/// Why an operation has no result.
pub type ArithmeticError = &'static str;

pub const TOO_LARGE: ArithmeticError = "this integer needs more than 128 bits";
pub const NEEDS_INTEGERS: ArithmeticError = "this operation needs integers";

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Unary {
    Plus,
    Negate,
    Not,
    Complement,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Binary {
    Add,
    Subtract,
    Multiply,
    Divide,
    Remainder,
    ShiftLeft,
    ShiftRight,
    BitAnd,
    BitOr,
    BitXor,
    Less,
    LessOrEqual,
    Greater,
    GreaterOrEqual,
    Equal,
    NotEqual,
    And,
    Or,
    Min,
    Max,
}

impl Binary {
    /// The operator and how tightly it binds.
    pub fn spelled(symbol: &str) -> Option<(Self, u8)> {
        Some(match symbol {
            "||" => (Self::Or, 1),
            "&&" => (Self::And, 2),
            "|" => (Self::BitOr, 3),
            "^" => (Self::BitXor, 4),
            "&" => (Self::BitAnd, 5),
            "==" => (Self::Equal, 6),
            "!=" => (Self::NotEqual, 6),
            "<" => (Self::Less, 7),
            "<=" => (Self::LessOrEqual, 7),
            ">" => (Self::Greater, 7),
            ">=" => (Self::GreaterOrEqual, 7),
            "<<" => (Self::ShiftLeft, 8),
            ">>" => (Self::ShiftRight, 8),
            "+" => (Self::Add, 9),
            "-" => (Self::Subtract, 9),
            "*" => (Self::Multiply, 10),
            "/" => (Self::Divide, 10),
            "%" => (Self::Remainder, 10),
            _ => return None,
        })
    }

    /// Whether a comparison holds for operands in this order; `None` for other operators.
    #[inline]
    pub fn holds(self, order: Option<Ordering>) -> Option<bool> {
        Some(match self {
            Self::Less => order == Some(Ordering::Less),
            Self::LessOrEqual => order.is_some_and(Ordering::is_le),
            Self::Greater => order == Some(Ordering::Greater),
            Self::GreaterOrEqual => order.is_some_and(Ordering::is_ge),
            Self::Equal => order == Some(Ordering::Equal),
            Self::NotEqual => order != Some(Ordering::Equal),
            _ => return None,
        })
    }

    pub fn is_comparison(self) -> bool {
        self.holds(None).is_some()
    }

    pub fn apply(self, a: Number, b: Number) -> Result<Number, ArithmeticError> {
        let order = match (a, b) {
            (Number::Int(a), Number::Int(b)) => Some(a.cmp(&b)),
            _ => a.float().partial_cmp(&b.float()),
        };
        match (self.holds(order), a, b) {
            (Some(truth), ..) => Ok(Number::Int(truth.into())),
            (None, Number::Int(a), Number::Int(b)) => self.on_integers(a, b).map(Number::Int),
            _ => self.on_floats(a.float(), b.float()).map(Number::Float),
        }
    }

    fn on_integers(self, a: i128, b: i128) -> Result<i128, ArithmeticError> {
        match self {
            Self::Divide | Self::Remainder if b == 0 => return Err("this divides by zero"),
            Self::ShiftLeft | Self::ShiftRight if !(0..127).contains(&b) => {
                return Err("a shift must be by 0 to 126 bits");
            }
            Self::Add => a.checked_add(b),
            Self::Subtract => a.checked_sub(b),
            Self::Multiply => a.checked_mul(b),
            Self::Divide => a.checked_div(b),
            Self::Remainder => a.checked_rem(b),
            Self::ShiftLeft => a.checked_mul(1 << b),
            Self::ShiftRight => Some(a >> b),
            Self::BitAnd => Some(a & b),
            Self::BitOr => Some(a | b),
            Self::BitXor => Some(a ^ b),
            Self::Min => Some(a.min(b)),
            Self::Max => Some(a.max(b)),
            _ => unreachable!("comparisons are decided first, and `&&` and `||` are bound as choices"),
        }
        .ok_or(TOO_LARGE)
    }

    fn on_floats(self, a: f64, b: f64) -> Result<f64, ArithmeticError> {
        Ok(match self {
            Self::Add => a + b,
            Self::Subtract => a - b,
            Self::Multiply => a * b,
            Self::Divide => a / b,
            Self::Remainder => a % b,
            Self::Min => a.min(b),
            Self::Max => a.max(b),
            _ => return Err(NEEDS_INTEGERS),
        })
    }
}
