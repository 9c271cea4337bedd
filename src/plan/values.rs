//! Works out the named values of a scope, each after those that it uses.

use std::collections::BTreeMap;

use super::scope::{Scope, Subject};
use crate::diagnostic::{Diagnostic, Result};
use crate::host::limits;
use crate::lang::directive::Statement;
use crate::lang::expr::{Env, Expr, Kind, Value};

/// For each swept name, which of its values to take.
pub type Picks = BTreeMap<String, usize>;

pub struct Resolver<'a> {
    scope: &'a Scope<'a>,
    picks: &'a Picks,
    pub env: Env,
    /// Names that `env` started with. A directive for one wins over it.
    provisional: Vec<String>,
    open: Vec<&'a str>,
}

impl Subject {
    /// A name stays a macro when a `let` or a `scale` overrides its `define`.
    pub fn macro_names(&self) -> Vec<&str> {
        super::scope::distinct(self.directives().filter_map(|directive| match &directive.statement {
            Statement::Define(sweep) => Some(sweep.name.spelling()),
            _ => None,
        }))
    }

    /// The scope, after the macros that only other sections define: the whole file must build.
    pub fn with_all_macros<'a>(&'a self, scope: Scope<'a>) -> Scope<'a> {
        let mut borrowed = Scope::default();
        let mut wanted = self.macro_names();
        while let Some(name) = wanted.pop() {
            let first = self
                .directives()
                .find(|directive| directive.sweep().is_some_and(|sweep| sweep.name.spelling() == name));
            if let Some(first) =
                first.filter(|_| scope.value(name).is_none() && borrowed.value(name).is_none())
            {
                wanted.extend(first.expressions().into_iter().flat_map(Expr::names));
                borrowed.0.push(first);
            }
        }
        Scope([borrowed.0, scope.0].concat())
    }
}

impl<'a> Resolver<'a> {
    pub fn new(scope: &'a Scope<'a>, picks: &'a Picks, env: Env) -> Self {
        Self { scope, picks, provisional: env.values.keys().cloned().collect(), env, open: Vec::new() }
    }

    /// Puts the value of `name` into the environment, if the scope gives it one.
    pub fn resolve(&mut self, name: &'a str) -> Result<()> {
        if self.env.values.contains_key(name) && !self.provisional.iter().any(|known| known == name) {
            return Ok(());
        }
        if let Some(value) = self.value_before(name, self.scope.0.len())? {
            self.provisional.retain(|known| known != name);
            self.env.values.insert(name.to_owned(), value);
        }
        Ok(())
    }

    pub fn resolve_all_in(&mut self, expr: &'a Expr) -> Result<()> {
        expr.names().try_for_each(|name| self.resolve(name))
    }

    /// The value that the first `end` directives give.
    fn value_before(&mut self, name: &'a str, end: usize) -> Result<Option<Value>> {
        let directives = &self.scope.0[..end];
        let Some(position) = directives
            .iter()
            .rposition(|directive| directive.sweep().is_some_and(|sweep| sweep.name.spelling() == name))
        else {
            // A scalar `arg` can serve as a value too. If it is none, planning the argument tells.
            let scalar = self
                .scope
                .arg(name)
                .filter(|arg| arg.shape.is_empty() && end == self.scope.0.len() && !self.open.contains(&name))
                .and_then(|arg| arg.init.as_ref());
            return Ok(scalar.and_then(|init| self.evaluate(name, init, 0).ok()));
        };
        let directive = directives[position];
        let values = directive.sweep().map_or(&[][..], |sweep| &sweep.values);
        let expr = &values[self.picks.get(name).copied().filter(|&pick| pick < values.len()).unwrap_or(0)];
        match (self.evaluate(name, expr, position), &directive.statement) {
            (Err(_), Statement::Define(_)) if self.is_text(expr) => {
                Ok(Some(Value::Word(expr.text().to_owned())))
            }
            (value, _) => value.map(Some),
        }
    }

    /// Whether a macro's value is code for the compiler, and not a number that failed to work out.
    fn is_text(&self, expr: &Expr) -> bool {
        let is_number = |name: &str| {
            self.env
                .values
                .get(name)
                .map_or(self.scope.value(name).is_some(), |value| value.number().is_some())
        };
        expr.descendants().iter().any(|part| {
            !matches!(part.kind, Kind::Number(_) | Kind::Unary(..) | Kind::Binary(..) | Kind::Choice(_))
                && !part.name().is_some_and(is_number)
        })
    }

    /// In its own definition a name means its earlier value, as in `-e 'let n = 2 * n'`.
    fn evaluate(&mut self, name: &'a str, expr: &'a Expr, position: usize) -> Result<Value> {
        let mut earlier = None;
        self.open.push(name);
        let prepared = expr.names().try_for_each(|used| match used {
            _ if self.open.len() > limits::NESTING => {
                Err(expr.at.error(format!("values depend on each other more than {} deep", limits::NESTING)))
            }
            _ if used == name => self.value_before(name, position).map(|value| earlier = value),
            _ if self.open.contains(&used) && self.scope.value(used).is_some() => {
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
