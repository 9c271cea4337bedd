//! The functions that are read from a compiler's output.

use std::collections::HashMap;

use crate::results::code::Row;

#[derive(Debug, Default)]
pub struct Function {
    pub name: String,
    pub rows: Vec<Row>,
    /// The functions that it names.
    pub calls: Vec<String>,
    /// What clang's comments say of one for AMD, such as `NumVgprs`.
    pub figures: HashMap<String, u64>,
}

impl Function {
    pub fn named(name: &str) -> Self {
        Self { name: name.to_owned(), ..Self::default() }
    }

    pub fn has_lines(&self) -> bool {
        self.rows.iter().filter_map(Row::instruction).any(|instruction| instruction.at.is_some())
    }
}

/// A function with all that it calls.
pub struct Reach {
    pub rows: Vec<Row>,
    /// Those that are called, and are not there.
    pub missing: Vec<String>,
}

/// `heading` gives the row that comes before each function but the first, if they need one.
pub fn reach(first: &Function, all: &[Function], heading: impl Fn(&str) -> Option<String>) -> Reach {
    let mut reach = Reach { rows: first.rows.clone(), missing: Vec::new() };
    let mut seen = vec![&first.name];
    let mut waiting: Vec<&String> = first.calls.iter().rev().collect();
    while let Some(name) = waiting.pop() {
        if seen.contains(&name) {
            continue;
        }
        seen.push(name);
        match all.iter().find(|function| function.name == *name) {
            Some(function) => {
                reach.rows.extend(heading(name).map(Row::Other));
                reach.rows.extend(function.rows.iter().cloned());
                waiting.extend(function.calls.iter().rev());
            }
            None => reach.missing.push(name.clone()),
        }
    }
    reach
}

pub fn label(name: &str) -> Option<String> {
    Some(format!("{name}:"))
}

pub fn single_spaced(text: &str) -> String {
    text.split_whitespace().collect::<Vec<_>>().join(" ")
}
