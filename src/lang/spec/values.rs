//! Works out the named values of a scope, each after those that it uses.

use std::collections::BTreeMap;

use super::scope::{DefinitionKind, Scope};
use crate::diagnostic::{Diagnostic, Result};
use crate::host::limits;
use crate::lang::expr::{Env, Expr, Kind, Value};

/// For each swept name, which of its values to take.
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

    /// The value that the first `end` definitions give.
    fn value_before(&mut self, name: &'a str, end: usize) -> Result<Option<Value>> {
        let definitions = &self.scope.definitions[..end];
        let Some(position) = definitions.iter().rposition(|definition| definition.name() == name) else {
            return Ok(if end == self.scope.definitions.len() { self.scalar_argument(name) } else { None });
        };
        let definition = &definitions[position];
        let pick = self.picks.get(name).and_then(|&pick| definition.values.get(pick));
        let expr = pick.unwrap_or(&definition.values[0]);
        match self.evaluate(name, expr, position) {
            Err(_) if definition.kind == DefinitionKind::Define && self.is_text(expr) => {
                Ok(Some(Value::Word(expr.text().to_owned())))
            }
            value => value.map(Some),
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

fn cycle(name: &str, used: &str, expr: &Expr) -> Diagnostic {
    expr.at
        .error(format!("`{name}` and `{used}` are defined in terms of each other"))
        .hint("give one of them a plain number")
}
