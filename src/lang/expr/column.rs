//! The values of one sub-expression over a block of lanes, and the fast routes for combining them.

use multiversion::multiversion;

use super::operators::Binary;
use crate::data::{Block, Number};

#[derive(Clone, Debug)]
pub enum Column {
    /// The same number throughout.
    Same(Number),
    /// Consecutive integers from this one, so that `a[i + 1]` is a plain read and no gather.
    Ramp(i64),
    Many(Block),
}

impl Column {
    pub fn get(&self, at: usize) -> Number {
        match self {
            Self::Same(number) => *number,
            Self::Ramp(start) => Number::Int(i128::from(*start) + at as i128),
            Self::Many(block) => block.get(at),
        }
    }

    pub fn into_block(self, len: usize) -> Block {
        match self {
            Self::Many(block) => block,
            Self::Ramp(start) => Block::Int((start..start + len as i64).collect()),
            Self::Same(Number::Float(value)) => Block::Float(vec![value; len]),
            Self::Same(number) => i64::try_from(number.int())
                .map_or_else(|_| Block::Mixed(vec![number; len]), |value| Block::Int(vec![value; len])),
        }
    }

    /// Leaves the result of float arithmetic in `left`, reusing a side's values as room for it.
    pub fn combine_in_place(operator: Binary, left: &mut Self, right: &mut Self) -> bool {
        if matches!((operator, &*left), (Binary::Add | Binary::Multiply, Self::Same(_))) {
            std::mem::swap(left, right);
        }
        match (left, right) {
            (Self::Many(Block::Float(a)), Self::Many(Block::Float(b))) => {
                update(operator, a, b.iter().copied())
            }
            (Self::Many(Block::Float(a)), Self::Same(Number::Float(b))) => {
                update(operator, a, (0..usize::MAX).map(|_| *b))
            }
            _ => false,
        }
    }

    /// The result, where it is still a ramp or one number.
    pub fn shortcut(operator: Binary, left: &Self, right: &Self, len: usize) -> Option<Self> {
        let (start, other, ramp_is_left) = match (left, right) {
            (Self::Same(a), Self::Same(b)) => return operator.apply(*a, *b).ok().map(Self::Same),
            (Self::Ramp(start), Self::Same(Number::Int(other))) => (*start, *other, true),
            (Self::Same(Number::Int(other)), Self::Ramp(start)) => (*start, *other, false),
            _ => return None,
        };
        // Kept far from overflow, so that the ramp's end needs no check.
        let other = i64::try_from(other)
            .ok()
            .filter(|other| other.unsigned_abs() < 1 << 48 && start.unsigned_abs() < 1 << 48)?;
        match operator {
            Binary::Add => Some(Self::Ramp(start + other)),
            Binary::Subtract if ramp_is_left => Some(Self::Ramp(start - other)),
            Binary::Multiply if other == 1 => Some(Self::Ramp(start)),
            Binary::Max if start >= other => Some(Self::Ramp(start)),
            Binary::Min if start + len as i64 - 1 <= other => Some(Self::Ramp(start)),
            _ => None,
        }
    }
}

#[multiversion(targets("x86_64+avx2"))]
fn update<I: Iterator<Item = f64>>(operator: Binary, values: &mut [f64], others: I) -> bool {
    let pairs = values.iter_mut().zip(others);
    match operator {
        Binary::Add => pairs.for_each(|(a, b)| *a += b),
        Binary::Subtract => pairs.for_each(|(a, b)| *a -= b),
        Binary::Multiply => pairs.for_each(|(a, b)| *a *= b),
        Binary::Divide => pairs.for_each(|(a, b)| *a /= b),
        _ => return false,
    }
    true
}

/// Combines two blocks of one plain kind. `None` leaves the case, or its fault, to the slow route.
#[multiversion(targets("x86_64+avx2"))]
pub fn combine(operator: Binary, left: &Block, right: &Block) -> Option<Block> {
    #[inline(always)]
    fn zip<A: Copy, B>(left: &[A], right: &[A], mut f: impl FnMut(A, A) -> B) -> Vec<B> {
        left.iter().zip(right).map(|(&a, &b)| f(a, b)).collect()
    }
    #[inline(always)]
    fn checked(left: &[i64], right: &[i64], f: impl Fn(i64, i64) -> Option<i64>) -> Option<Vec<i64>> {
        let mut failed = false;
        let values = zip(left, right, |a, b| {
            let value = f(a, b);
            failed |= value.is_none();
            value.unwrap_or(0)
        });
        (!failed).then_some(values)
    }
    let truth = |order| i64::from(operator.holds(order) == Some(true));
    match (left, right) {
        (Block::Float(a), Block::Float(b)) if operator.is_comparison() => {
            Some(Block::Int(zip(a, b, |a, b| truth(a.partial_cmp(&b)))))
        }
        (Block::Int(a), Block::Int(b)) if operator.is_comparison() => {
            Some(Block::Int(zip(a, b, |a, b| truth(Some(a.cmp(&b))))))
        }
        (Block::Float(a), Block::Float(b)) => Some(Block::Float(match operator {
            Binary::Subtract => zip(a, b, |a, b| a - b),
            Binary::Divide => zip(a, b, |a, b| a / b),
            Binary::Min => zip(a, b, f64::min),
            Binary::Max => zip(a, b, f64::max),
            _ => return None,
        })),
        (Block::Int(a), Block::Int(b)) => Some(Block::Int(match operator {
            Binary::Add => checked(a, b, i64::checked_add)?,
            Binary::Subtract => checked(a, b, i64::checked_sub)?,
            Binary::Multiply => checked(a, b, i64::checked_mul)?,
            Binary::Divide => checked(a, b, i64::checked_div)?,
            Binary::Remainder => checked(a, b, i64::checked_rem)?,
            Binary::ShiftLeft => {
                checked(a, b, |a, b| (0..63).contains(&b).then(|| a.checked_mul(1 << b))?)?
            }
            Binary::ShiftRight => checked(a, b, |a, b| a.checked_shr(u32::try_from(b).ok()?))?,
            Binary::BitAnd => zip(a, b, |a, b| a & b),
            Binary::BitOr => zip(a, b, |a, b| a | b),
            Binary::BitXor => zip(a, b, |a, b| a ^ b),
            Binary::Min => zip(a, b, i64::min),
            Binary::Max => zip(a, b, i64::max),
            _ => return None,
        })),
        _ => None,
    }
}
