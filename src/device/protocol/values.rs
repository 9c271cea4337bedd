//! The values that a job's formulas have had. They are noted in shared memory, so that the route of a run is
//! known even if it has crashed.

use std::io;

use crate::data::{Number, SharedBytes};
use crate::host::limits;

/// A kind, which is zero past the last value; whether the host has waited for it; and its bits.
const ENTRY: usize = 18;
const INT: u8 = 1;
const FLOAT: u8 = 2;

#[derive(Clone, Debug, Default)]
pub struct Values {
    /// In the order that they were needed.
    pub numbers: Vec<Number>,
    /// How often the host has waited for the device to get one.
    pub waits: usize,
}

impl Values {
    pub fn blank_log() -> io::Result<SharedBytes> {
        SharedBytes::new(limits::DEFERRED_VALUES * ENTRY)
    }

    /// The `position` must be below the limit.
    pub fn note(log: &mut [u8], position: usize, value: Number, has_waited: bool) {
        let (kind, bits) = match value {
            Number::Int(value) => (INT, value),
            Number::Float(value) => (FLOAT, value.to_bits().into()),
        };
        let entry = &mut log[position * ENTRY..][..ENTRY];
        entry[2..].copy_from_slice(&bits.to_ne_bytes());
        entry[..2].copy_from_slice(&[kind, has_waited.into()]);
    }

    pub fn of_log(log: &[u8]) -> Self {
        let mut values = Self::default();
        for [kind, has_waited, bits @ ..] in log.as_chunks::<ENTRY>().0 {
            let bits = i128::from_ne_bytes(*bits);
            values.numbers.push(match *kind {
                INT => Number::Int(bits),
                FLOAT => Number::Float(f64::from_bits(bits as u64)),
                _ => break,
            });
            values.waits += usize::from(*has_waited);
        }
        values
    }
}
