//! Follows the names in sums to the values that they were given.

use std::collections::HashMap;

use super::expression::{Part, Parts, Sum, Text, Value, lone_name};

/// A name can be used above its definition, and each round gets past one more such use.
const ROUNDS: usize = 3;
/// How many bytes may be repeated because a variable is used again. Otherwise `b = a + a` can explode.
const REPEATS: usize = 4 << 20;

#[derive(Clone, Copy, Default)]
struct Facts {
    constant: bool,
    has_kernel: bool,
}

pub struct Variables<'a> {
    pub sums: Vec<Sum<'a>>,
    strings: &'a [Text],
    is_left_out: Vec<bool>,
    visited: Vec<bool>,
    repeats_left: usize,
}

impl<'a> Variables<'a> {
    pub fn resolve(strings: &'a [Text], mut sums: Vec<Sum<'a>>) -> Self {
        let mut scope = Scope::new(strings, &sums);
        for _ in 1..ROUNDS {
            scope.round();
        }
        let resolved = scope.round();
        let mut is_left_out = vec![false; sums.len()];
        for (index, (sum, parts)) in sums.iter_mut().zip(resolved).enumerate() {
            // A second name for a string makes no new string.
            let is_alias = lone_name(&sum.parts).is_some() && sum.change.is_none();
            is_left_out[index] |= is_alias;
            sum.parts = parts;
        }
        // From the last back, so that an alias is known to be in use before its own string is reached.
        let mut is_used = vec![false; sums.len()];
        for (index, sum) in sums.iter().enumerate().rev() {
            for part in &sum.parts {
                if let Value::Sum(inner) = part.value
                    && sum.change.is_none()
                    && (is_used[index] || !is_left_out[index])
                {
                    (is_used[inner], is_left_out[inner]) = (true, true);
                }
            }
        }
        Self { visited: vec![false; sums.len()], sums, strings, is_left_out, repeats_left: REPEATS }
    }

    /// The parts of a sum and of the sums in it, in order. It has none if it is only a part of another.
    pub fn leaves(&mut self, index: usize) -> Parts<'a> {
        let mut leaves = Vec::new();
        if self.is_left_out[index] {
            return leaves;
        }
        let mut waiting = vec![Part { value: Value::Sum(index), at: None }];
        while let Some(part) = waiting.pop() {
            match part.value {
                Value::Sum(inner) if self.may_visit(inner) => {
                    let parts = self.sums[inner].parts.iter().rev();
                    waiting.extend(parts.map(|own| Part { at: own.at.or(part.at), ..*own }));
                }
                Value::Sum(_) => leaves.push(Part { value: Value::Unknown, ..part }),
                _ => leaves.push(part),
            }
        }
        leaves
    }

    fn may_visit(&mut self, index: usize) -> bool {
        if !std::mem::replace(&mut self.visited[index], true) {
            return true;
        }
        if self.repeats_left > 0 {
            let size = |part: &Part| match part.value {
                Value::Text(string) => size_of::<Part>() + self.strings[string].value.text().len(),
                _ => size_of::<Part>(),
            };
            self.repeats_left =
                self.repeats_left.saturating_sub(self.sums[index].parts.iter().map(size).sum());
        }
        self.repeats_left > 0
    }
}

/// All of a file's variables. Names are not told apart by the function that they are in.
struct Scope<'a, 'b> {
    strings: &'a [Text],
    sums: &'b [Sum<'a>],
    facts: Vec<Facts>,
    /// How often each variable is given a value that does not build on its last one.
    assignments: HashMap<&'a str, usize>,
    /// The sum that each variable got last. Above its first assignment, that is its last in the file.
    latest: HashMap<&'a str, usize>,
    /// The level at which each variable was last given a fresh value.
    levels: HashMap<&'a str, usize>,
}

impl<'a, 'b> Scope<'a, 'b> {
    fn new(strings: &'a [Text], sums: &'b [Sum<'a>]) -> Self {
        let mut assignments = HashMap::new();
        for (sum, name) in sums.iter().filter_map(|sum| Some((sum, sum.target?))) {
            *assignments.entry(name).or_default() += usize::from(!sum.extends());
        }
        Self {
            strings,
            sums,
            facts: vec![Facts::default(); sums.len()],
            assignments,
            latest: HashMap::new(),
            levels: HashMap::new(),
        }
    }

    fn round(&mut self) -> Vec<Parts<'a>> {
        let mut resolved = Vec::new();
        for (index, sum) in self.sums.iter().enumerate() {
            let parts = self.parts(index, sum);
            self.facts[index] = Facts {
                constant: parts.iter().all(|part| self.facts_of(part.value).constant),
                has_kernel: parts.iter().any(|part| self.facts_of(part.value).has_kernel),
            };
            self.latest.extend(sum.target.map(|name| (name, index)));
            if !sum.extends() {
                self.levels.extend(sum.target.map(|name| (name, sum.level)));
            }
            resolved.push(parts);
        }
        resolved
    }

    fn parts(&self, index: usize, sum: &Sum<'a>) -> Parts<'a> {
        let earlier = sum.target.and_then(|name| self.latest.get(name).copied()).filter(|own| *own < index);
        let first_level = sum.target.and_then(|name| self.levels.get(name));
        let is_conditional = sum.extends() && first_level.is_some_and(|level| *level != sum.level);
        let mut parts = Vec::new();
        for part in &sum.parts {
            let with = |value| Part { value, ..*part };
            if sum.target.map(Value::Name) == Some(part.value) {
                parts.push(with(earlier.map_or(Value::Unknown, Value::Sum)));
                continue;
            }
            let value = self.follow(part.value);
            let has_kernel = self.facts_of(value).has_kernel;
            match part.value {
                Value::Inserted(_) if !has_kernel => {}
                _ if is_conditional && !has_kernel => parts.push(with(Value::Unknown)),
                Value::Inserted(_) => parts.extend([Value::Unknown, value, Value::Unknown].map(with)),
                _ if is_conditional => parts.extend([Value::Unknown, value, Value::Unknown].map(with)),
                _ => parts.push(with(value)),
            }
        }
        parts
    }

    fn follow(&self, value: Value<'a>) -> Value<'a> {
        match value {
            Value::Inserted(sum) => Value::Sum(sum),
            Value::Name(name) => {
                let is_known = |sum: &&usize| {
                    self.facts[**sum].has_kernel || self.facts[**sum].constant && self.assignments[name] == 1
                };
                self.latest.get(name).filter(is_known).map_or(Value::Unknown, |sum| Value::Sum(*sum))
            }
            _ => value,
        }
    }

    fn facts_of(&self, value: Value) -> Facts {
        match value {
            Value::Text(string) => Facts { constant: true, has_kernel: self.strings[string].starts_kernel },
            Value::Sum(sum) => self.facts[sum],
            Value::TrimFrom | Value::TrimTo(_) => Facts { constant: true, has_kernel: false },
            _ => Facts::default(),
        }
    }
}
