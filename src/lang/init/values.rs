//! The sources that an initializer draws its values from.

use std::sync::Arc;

use super::random::Stream;
use crate::data::{Array, Block, Number, Scalar};
use crate::diagnostic::Result;
use crate::lang::expr::Formula;

pub enum Values {
    /// `start + step × n`, which covers constants too.
    Ramp {
        start: Number,
        step: Number,
    },
    Floats {
        stream: Stream,
        low: f64,
        high: f64,
        scalar: Scalar,
    },
    Integers {
        stream: Stream,
        low: i128,
        span: u128,
    },
    Normal {
        stream: Stream,
        mean: f64,
        deviation: f64,
        whole: bool,
    },
    Permutation {
        stream: Stream,
        len: usize,
    },
    /// Repeats if it is shorter than the buffer.
    List(Vec<Number>),
    Stored(Arc<Array>),
    /// One of every `width` lanes.
    Column {
        array: Arc<Array>,
        column: usize,
        width: usize,
    },
    /// Bytes, and then zeros.
    Text(Arc<Array>),
    Formula(Box<Formula>),
}

impl Values {
    pub fn constant(number: Number) -> Self {
        Self::Ramp { start: number, step: Number::Int(0) }
    }

    /// Values `first` to `first + count`.
    pub fn block(&self, first: usize, count: usize) -> Result<Block> {
        let positions = first..first + count;
        Ok(match self {
            Self::Ramp { start: Number::Int(start), step: Number::Int(step) } => {
                let at = |n: usize| start.saturating_add(step.saturating_mul(n as i128));
                match (i64::try_from(at(first)), i64::try_from(at(first + count)), i32::try_from(*step)) {
                    (Ok(from), Ok(_), Ok(step)) => {
                        Block::Int((0..count as i64).map(|n| from + n * i64::from(step)).collect())
                    }
                    _ => positions.map(|n| Number::Int(at(n))).collect(),
                }
            }
            Self::Ramp { start, step } if step.float() == 0.0 => Block::Float(vec![start.float(); count]),
            Self::Ramp { start, step } => {
                Block::Float(positions.map(|n| start.float() + step.float() * n as f64).collect())
            }
            Self::Floats { stream, low, high, scalar } => stream.floats(*low, *high, *scalar, first, count),
            Self::Integers { stream, low, span } => stream.integers(*low, *span, first, count),
            Self::Normal { stream, mean, deviation, whole } => {
                let values = stream.normal(*mean, *deviation, first, count);
                if *whole {
                    Block::Int(values.into_iter().map(|value| value.round() as i64).collect())
                } else {
                    Block::Float(values)
                }
            }
            Self::Permutation { stream, len } => {
                Block::Int(positions.map(|n| stream.shuffled(n, *len)).collect())
            }
            Self::List(numbers) => positions.map(|n| numbers[n % numbers.len()]).collect(),
            Self::Stored(array) => array.read(first, count),
            Self::Column { array, column, width } => {
                positions.map(|n| array.layout.get(&array.bytes, n * width + column)).collect()
            }
            Self::Text(bytes) if first + count <= bytes.len() => bytes.read(first, count),
            Self::Text(bytes) => positions.map(|n| bytes.get(n).unwrap_or(Number::Int(0))).collect(),
            Self::Formula(formula) => formula.block(first, count)?,
        })
    }

    /// The most terms that one value adds up.
    pub fn terms(&self) -> usize {
        match self {
            Self::Formula(formula) => formula.terms(),
            _ => 1,
        }
    }
}
