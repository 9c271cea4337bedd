//! The values of expressions at one line, over a work-group.

use super::{Doubt, Item, LaunchInfo, Value};
use crate::diagnostic::Location;

#[derive(Clone, Debug)]
pub struct Values {
    pub at: Location,
    pub launch: LaunchInfo,
    /// Those of the group, with their first dimension fastest.
    pub items: Vec<Item>,
    pub expressions: Vec<String>,
    /// By expression, then by visit, then by work-item.
    pub printed: Vec<Printed>,
    /// Whether the later visits are left out.
    pub is_cut_short: bool,
    pub doubts: Vec<Doubt>,
}

#[derive(Clone, Debug)]
pub struct Printed {
    /// Positions among the expressions and the items.
    pub expression: usize,
    pub item: usize,
    /// How often this work-item had been there before.
    pub visit: usize,
    pub value: Value,
}

impl Values {
    pub fn group_id(&self) -> &[usize] {
        self.items.first().map_or(&[], |item| &item.group_id)
    }

    /// Those whose positions it is true of. The others must have no values.
    pub fn keep_expressions(&mut self, is_kept: impl Fn(usize) -> bool) {
        let kept: Vec<usize> = (0..self.expressions.len()).filter(|&position| is_kept(position)).collect();
        self.expressions = kept.iter().map(|&position| self.expressions[position].clone()).collect();
        for printed in &mut self.printed {
            printed.expression = kept.partition_point(|&position| position < printed.expression);
        }
    }
}
