//! The functions that `let near(r, c) = …` defines.

use std::collections::BTreeMap;
use std::sync::Arc;

use super::{Expr, Kind};
use crate::diagnostic::Location;

#[derive(Clone, Debug, PartialEq)]
pub struct DefinedFunction {
    pub name: Location,
    pub params: Vec<String>,
    pub body: Expr,
}

/// Those in force, by name.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Functions(BTreeMap<String, Arc<DefinedFunction>>);

impl Functions {
    pub fn define(&mut self, function: DefinedFunction) {
        self.0.insert(function.name.spelling().to_owned(), Arc::new(function));
    }

    /// Those of `later` replace any of the same name.
    pub fn add(&mut self, later: &Self) {
        self.0.extend(later.0.clone());
    }

    pub fn get(&self, name: &str) -> Option<&DefinedFunction> {
        self.0.get(name).map(Arc::as_ref)
    }

    pub fn iter(&self) -> impl Iterator<Item = &DefinedFunction> {
        self.0.values().map(Arc::as_ref)
    }

    /// Those that `expr` calls, itself or through others.
    pub fn called_by<'a>(&'a self, expr: &'a Expr) -> Vec<&'a DefinedFunction> {
        let (mut called, mut unread): (Vec<&DefinedFunction>, _) = (Vec::new(), vec![expr]);
        while let Some(expr) = unread.pop() {
            for part in expr.descendants() {
                if let Kind::Call(name, _) = &part.kind
                    && let Some(function) = self.get(name)
                    && !called.iter().any(|known| known.name.spelling() == name)
                {
                    called.push(function);
                    unread.push(&function.body);
                }
            }
        }
        called
    }

    /// The descendants of `expr`, and of the functions that it calls.
    pub fn parts_of<'a>(&'a self, expr: &'a Expr) -> Vec<&'a Expr> {
        let bodies = self.called_by(expr).into_iter().map(|function| &function.body);
        std::iter::once(expr).chain(bodies).flat_map(Expr::descendants).collect()
    }

    /// Every name that the value of `expr` may depend on.
    pub fn names_in<'a>(&'a self, expr: &'a Expr) -> Vec<&'a str> {
        let mut names: Vec<&str> = expr.names().collect();
        for DefinedFunction { params, body, .. } in self.called_by(expr) {
            names.extend(body.names().filter(|name| params.iter().all(|param| param != name)));
        }
        names
    }
}
