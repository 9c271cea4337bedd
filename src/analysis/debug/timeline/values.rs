//! Keeps the values of a timeline's variables and expressions in little room.

use crate::results::debug::{History, Stored, Timeline, Value};

/// Whose history a value goes into.
#[derive(Clone, Copy)]
pub enum Holder {
    Variable(usize),
    Expression(usize),
}

pub fn empty_history(items: usize) -> History {
    History { types: Vec::new(), changes: vec![Vec::new(); items] }
}

/// The `item` has the value from the step `seen_from` on.
pub fn keep(timeline: &mut Timeline, holder: Holder, item: usize, seen_from: u32, value: Value) {
    let Timeline { variables, expressions, bytes: all_bytes, pointers, .. } = timeline;
    let history = match holder {
        Holder::Variable(position) => &mut variables[position].history,
        Holder::Expression(position) => &mut expressions[position].history,
    };
    let last = history.changes[item].last().map_or(Stored::Unset, |&(_, last)| last);
    let stored = match value {
        Value::Data { ty, bytes } => {
            let position = history.types.iter().position(|own| *own == ty).unwrap_or(history.types.len());
            if position == history.types.len() {
                history.types.push(ty);
            }
            if let Stored::Data { ty, start, len } = last
                && usize::from(ty) == position
                && all_bytes[start as usize..][..usize::from(len)] == bytes
            {
                return;
            }
            let start = all_bytes.len() as u32;
            all_bytes.extend(&bytes);
            Stored::Data { ty: position as u8, start, len: bytes.len() as u16 }
        }
        Value::Pointer { .. } | Value::Null => {
            if pointers.last() != Some(&value) {
                pointers.push(value);
            }
            Stored::Pointer(pointers.len() as u32 - 1)
        }
        Value::Unset => Stored::Unset,
        Value::OutOfBounds => Stored::OutOfBounds,
        Value::Unknown => Stored::Unknown,
    };
    if stored != last {
        history.changes[item].push((seen_from, stored));
    }
}
