//! Works out the named values of a scope, each after those that it uses.

use std::borrow::Cow;
use std::collections::BTreeMap;

use super::progression::Progression;
use super::scope::{DefinitionKind, Scope};
use crate::data::Number;
use crate::diagnostic::{Diagnostic, Location, Result};
use crate::host::limits;
use crate::lang::expr::{Env, Expr, Kind, Value};

/// For each swept name, which of its values to take. Each value of a range counts.
pub type Picks = BTreeMap<String, usize>;

pub struct Resolver<'a> {
    scope: &'a Scope,
    picks: &'a Picks,
    pub env: Env,
    /// Names that `env` started with. A directive for one wins over it.
    provisional: Vec<String>,
    open: Vec<&'a str>,
}

impl<'a> Resolver<'a> {
    pub fn new(scope: &'a Scope, picks: &'a Picks, mut env: Env) -> Self {
        env.functions.add(&scope.functions);
        Self { scope, picks, provisional: env.values.keys().cloned().collect(), env, open: Vec::new() }
    }

    /// Puts the value of `name` into the environment, if the scope gives it one.
    pub fn resolve(&mut self, name: &'a str) -> Result<()> {
        if self.env.values.contains_key(name) && !self.provisional.iter().any(|known| known == name) {
            return Ok(());
        }
        if let Some(value) = self.value_before(name, self.scope.definitions.len())? {
            self.provisional.retain(|known| known != name);
            self.env.values.insert(name.to_owned(), value);
        }
        Ok(())
    }

    pub fn resolve_all_in(&mut self, expr: &'a Expr) -> Result<()> {
        self.scope.functions.names_in(expr).into_iter().try_for_each(|name| self.resolve(name))
    }

    /// Whether the test of a `where` is true.
    pub fn holds(&mut self, test: &'a Expr) -> Result<bool> {
        self.resolve_all_in(test)?;
        Ok(self.env.number(test)?.is_true())
    }

    /// The picked value as the directive has it. One from a range is a literal of its own.
    pub fn written(&mut self, name: &str) -> Result<Option<Cow<'a, Expr>>> {
        let Some(position) = self.position(name, self.scope.definitions.len()) else { return Ok(None) };
        Ok(Some(match self.picked(position)? {
            (_, entry, None) => Cow::Borrowed(entry),
            (_, range, Some(number)) => Cow::Owned(literal(number, range)),
        }))
    }

    /// How many values a swept name has.
    pub(super) fn count(&mut self, name: &str) -> Result<usize> {
        let Some(position) = self.position(name, self.scope.definitions.len()) else { return Ok(1) };
        let entries = self.scope.definitions[position].values.iter();
        entries.map(|entry| Ok(self.progression(entry, position)?.map_or(1, |values| values.len))).sum()
    }

    /// Whether the picked value also comes earlier in its sweep.
    pub fn is_repeated(&mut self, name: &str) -> Result<bool> {
        let Some(position) = self.position(name, self.scope.definitions.len()) else { return Ok(false) };
        let ((earlier, ..), own) = (self.picked(position)?, self.value_at(position)?);
        for entry in earlier {
            let has_it = match self.progression(entry, position)? {
                Some(values) => own.number().is_some_and(|number| values.has(number)),
                None => self.value_of(entry, position)?.spelling() == own.spelling(),
            };
            if has_it {
                return Ok(true);
            }
        }
        Ok(false)
    }

    /// That of the name's last definition among the first `end`.
    fn position(&self, name: &str, end: usize) -> Option<usize> {
        self.scope.definitions[..end].iter().rposition(|definition| definition.name() == name)
    }

    /// The value that the first `end` definitions give.
    fn value_before(&mut self, name: &'a str, end: usize) -> Result<Option<Value>> {
        match self.position(name, end) {
            Some(position) => self.value_at(position).map(Some),
            None if end == self.scope.definitions.len() => Ok(self.scalar_argument(name)),
            None => Ok(None),
        }
    }

    fn value_at(&mut self, position: usize) -> Result<Value> {
        match self.picked(position)? {
            (.., Some(number)) => Ok(Value::Number(number)),
            (_, entry, None) => self.value_of(entry, position),
        }
    }

    /// Of a definition's list: the entries before the picked one, that entry, and its number if it is a range.
    fn picked(&mut self, position: usize) -> Result<(&'a [Expr], &'a Expr, Option<Number>)> {
        let definition = &self.scope.definitions[position];
        let (mut pick, mut first) = (self.picks.get(definition.name()).copied().unwrap_or(0), None);
        for (at, entry) in definition.values.iter().enumerate() {
            let values = self.progression(entry, position)?;
            match pick.checked_sub(values.map_or(1, |values| values.len)) {
                Some(rest) => pick = rest,
                None => return Ok((&definition.values[..at], entry, values.map(|values| values.nth(pick)))),
            }
            first = if at == 0 { values } else { first };
        }
        // The pick is that of a later definition, which builds on this one.
        Ok((&[], &definition.values[0], first.map(|values| values.nth(0))))
    }

    /// `None` for an entry that is one value. A macro's words, such as `left to right`, are one.
    fn progression(&mut self, entry: &'a Expr, position: usize) -> Result<Option<Progression>> {
        let Kind::Range(range) = &entry.kind else { return Ok(None) };
        let definition = &self.scope.definitions[position];
        let is_unknown = |bound: &Expr| {
            bound.names().any(|name| self.scope.definition(name).is_none() && self.scope.arg(name).is_none())
        };
        if definition.kind == DefinitionKind::Define && is_unknown(&range.low) && is_unknown(&range.high) {
            return Ok(None);
        }
        let mut number = |bound: &'a Expr| {
            // A search comes by here for each test of a `where`, and most bounds are literals.
            if let Kind::Number(number) = bound.kind {
                return Ok(number);
            }
            let value = self.evaluate(definition.name(), bound, position)?;
            let not_a_number = || bound.at.error(format!("a range takes numbers, not the word `{value}`"));
            value.number().ok_or_else(not_a_number)
        };
        let (low, high) = (number(&range.low)?, number(&range.high)?);
        let step = range.step.as_ref().map_or(Ok(Number::Int(1)), number)?;
        Progression::new([low, high, step], range.is_geometric, &entry.at).map(Some)
    }

    /// That of an entry which is one value.
    fn value_of(&mut self, entry: &'a Expr, position: usize) -> Result<Value> {
        let definition = &self.scope.definitions[position];
        match self.evaluate(definition.name(), entry, position) {
            Err(_) if definition.kind == DefinitionKind::Define && self.is_text(entry) => {
                Ok(Value::Word(entry.text().to_owned()))
            }
            value => value,
        }
    }

    /// A scalar `arg` can serve as a value too. If it is none, planning the argument tells.
    fn scalar_argument(&mut self, name: &'a str) -> Option<Value> {
        let arg = self.scope.arg(name)?;
        if !arg.shape.is_empty() || self.open.contains(&name) {
            return None;
        }
        self.evaluate(name, arg.init.as_ref()?, 0).ok()
    }

    /// Whether a macro's value is code for the compiler, and not a number that failed to work out.
    fn is_text(&self, expr: &Expr) -> bool {
        let is_number = |name: &str| {
            self.env
                .values
                .get(name)
                .map_or(self.scope.definition(name).is_some(), |value| value.number().is_some())
        };
        expr.descendants().iter().any(|part| {
            !matches!(
                part.kind,
                Kind::Number(_) | Kind::Character(..) | Kind::Unary(..) | Kind::Binary(..) | Kind::Choice(_)
            ) && !part.name().is_some_and(is_number)
        })
    }

    /// In its own definition a name means its earlier value, as in `-e 'let n = 2 * n'`.
    fn evaluate(&mut self, name: &'a str, expr: &'a Expr, position: usize) -> Result<Value> {
        let mut earlier = None;
        self.open.push(name);
        let prepared = self.scope.functions.names_in(expr).into_iter().try_for_each(|used| match used {
            _ if self.open.len() > limits::NESTING => {
                Err(expr.at.error(format!("values depend on each other more than {} deep", limits::NESTING)))
            }
            _ if used == name => self.value_before(name, position).map(|value| earlier = value),
            _ if self.open.contains(&used) && self.scope.definition(used).is_some() => {
                Err(cycle(name, used, expr))
            }
            _ => self.resolve(used),
        });
        self.open.pop();
        prepared?;
        let shadowed = earlier.map(|earlier| self.env.values.insert(name.to_owned(), earlier));
        let value = match expr.name().and_then(|word| self.env.values.get(word)) {
            Some(word @ Value::Word(_)) => Ok(word.clone()),
            _ => self.env.number(expr).map(Value::Number),
        };
        match shadowed {
            Some(Some(old)) => drop(self.env.values.insert(name.to_owned(), old)),
            Some(None) => drop(self.env.values.remove(name)),
            None => {}
        }
        value
    }
}

/// A number of a range, with the suffix that gives the range's first literal its type.
fn literal(number: Number, range: &Expr) -> Expr {
    let mut literals = range.descendants().into_iter().filter(|part| matches!(part.kind, Kind::Number(_)));
    let text = match number {
        Number::Float(value) => {
            let is_single = |part: &Expr| {
                matches!(part.kind, Kind::Number(Number::Float(_))) && part.text().ends_with(['f', 'F'])
            };
            format!("{value:?}{}", if literals.any(is_single) { "f" } else { "" })
        }
        Number::Int(value) => {
            let low = range.children()[0];
            let digits = low.text().trim_end_matches(['u', 'U', 'l', 'L']);
            format!(
                "{value}{}",
                if matches!(low.kind, Kind::Number(_)) { &low.text()[digits.len()..] } else { "" }
            )
        }
    };
    Expr { kind: Kind::Number(number), at: Location::line(range.at.file.clone(), range.at.line, &text) }
}

fn cycle(name: &str, used: &str, expr: &Expr) -> Diagnostic {
    expr.at
        .error(format!("`{name}` and `{used}` are defined in terms of each other"))
        .hint("give one of them a plain number")
}
