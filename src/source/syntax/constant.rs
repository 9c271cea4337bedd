//! Works out constant integer expressions as C does.

use super::id::ExprId;
use super::literal;
use super::tree::{ExprKind, Tree};
use super::types::Type;
use crate::data::Scalar;

fn wrapped(value: i128, ty: Scalar) -> i128 {
    let unused = 128 - 8 * ty.size() as u32;
    if ty.is_signed() { value << unused >> unused } else { ((value as u128) << unused >> unused) as i128 }
}

impl Tree {
    /// `None` if it is no constant, or if C leaves its value undefined.
    pub fn constant(&self, id: ExprId) -> Option<i128> {
        let mut values: Vec<Option<i128>> = Vec::new();
        for part in self.parts(id) {
            let count = self.operands_backwards(part).count();
            let value = self.apply(part, &values[values.len() - count..]);
            values.truncate(values.len() - count);
            values.push(value.and_then(|value| Some(wrapped(value, self.integer_type(part)?))));
        }
        values.pop()?
    }

    /// The same for a length or an index.
    pub fn count(&self, id: ExprId) -> Option<usize> {
        usize::try_from(self.constant(id)?).ok()
    }

    fn integer_type(&self, id: ExprId) -> Option<Scalar> {
        match self.types.get(self.expr(id).ty) {
            Type::Number(scalar, 1) if !scalar.is_float() => Some(scalar),
            _ => None,
        }
    }

    fn apply(&self, id: ExprId, operands: &[Option<i128>]) -> Option<i128> {
        let token = self.token(id).spelling();
        Some(match (self.expr(id).kind, token, operands) {
            (ExprKind::Known(at), ..) => self.known_values[at as usize],
            (ExprKind::Literal, ..) => literal::integer(token, true)?.0,
            (ExprKind::Cast, _, &[None]) => self.truncated_literal(self.right(id))?,
            (ExprKind::Cast | ExprKind::Comma, _, &[.., value]) | (ExprKind::Unary, "+", &[value]) => value?,
            (ExprKind::Unary, "-", &[value]) => -value?,
            (ExprKind::Unary, "~", &[value]) => !value?,
            (ExprKind::Unary, _, &[value]) => (value? == 0).into(),
            (ExprKind::Conditional, _, &[test, yes, no]) => {
                if test? != 0 {
                    yes?
                } else {
                    no?
                }
            }
            (ExprKind::Binary, "&&", &[a, b]) => (a? != 0 && b? != 0).into(),
            (ExprKind::Binary, "||", &[a, b]) => (a? != 0 || b? != 0).into(),
            (ExprKind::Binary, "<<" | ">>", &[a, b]) => {
                // OpenCL C takes a shift's count modulo the width.
                let count = b?.rem_euclid(8 * self.integer_type(id)?.size() as i128);
                if token == "<<" { a? << count } else { a? >> count }
            }
            (ExprKind::Binary, _, &[a, b]) => {
                let common = super::typing::common(
                    self.integer_type(self.left(id))?,
                    self.integer_type(self.right(id))?,
                );
                binary(token, wrapped(a?, common), wrapped(b?, common))?
            }
            _ => return None,
        })
    }

    /// As in `(int)2.5f`.
    fn truncated_literal(&self, id: ExprId) -> Option<i128> {
        if self.expr(id).kind != ExprKind::Literal {
            return None;
        }
        let value: f64 = self.token(id).spelling().trim_end_matches(['f', 'F']).parse().ok()?;
        Some(value as i128)
    }
}

fn binary(operator: &str, a: i128, b: i128) -> Option<i128> {
    Some(match operator {
        "+" => a + b,
        "-" => a - b,
        "*" => a.wrapping_mul(b),
        "/" => a.checked_div(b)?,
        "%" => a.checked_rem(b)?,
        "&" => a & b,
        "|" => a | b,
        "^" => a ^ b,
        "<" => (a < b).into(),
        ">" => (a > b).into(),
        "<=" => (a <= b).into(),
        ">=" => (a >= b).into(),
        "==" => (a == b).into(),
        _ => (a != b).into(),
    })
}
