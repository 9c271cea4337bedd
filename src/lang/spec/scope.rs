//! The values, arguments and checks in force somewhere.

use std::collections::BTreeSet;
use std::sync::Arc;

use super::distinct;
use crate::data::Tolerance;
use crate::diagnostic::Location;
use crate::lang::directive::{Arg, Expect, Requirement, View};
use crate::lang::expr::{Expr, Functions};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum DefinitionKind {
    Let,
    Define,
    Scale,
}

/// A name with one value, or with several to sweep over.
#[derive(Debug)]
pub struct Definition {
    pub kind: DefinitionKind,
    pub name: Location,
    pub values: Vec<Expr>,
    /// Stated with `in`, so the value is part of a variant's name even if it is the only one.
    pub is_swept: bool,
    /// It comes from `-e` or `:`.
    pub is_override: bool,
    pub at: Location,
}

impl Definition {
    pub fn name(&self) -> &str {
        self.name.spelling()
    }

    pub fn is_scale(&self) -> bool {
        self.kind == DefinitionKind::Scale
    }

    /// The names that its values use.
    pub fn uses(&self) -> impl Iterator<Item = &str> {
        self.values.iter().flat_map(Expr::names)
    }
}

/// One `where`.
#[derive(Debug)]
pub struct Condition {
    pub test: Expr,
    pub at: Location,
}

/// Each list is in the order that its entries take effect: where two conflict, the later wins.
/// Entries are shared, since every kernel's scope holds those of the shared section.
#[derive(Clone, Debug, Default)]
pub struct Scope {
    pub definitions: Vec<Arc<Definition>>,
    pub functions: Functions,
    pub args: Vec<Arc<Arg>>,
    pub scratch: Vec<Location>,
    pub unordered: Vec<Location>,
    pub views: Vec<(Location, View)>,
    pub conditions: Vec<Arc<Condition>>,
    pub options: Vec<String>,
    pub expects: Vec<Arc<Expect>>,
    pub tolerance: Option<Tolerance>,
    pub requirements: Vec<Arc<Requirement>>,
    pub bytes: Vec<Arc<Expr>>,
    pub flops: Vec<Arc<Expr>>,
    /// The pairs that some `swap` exchanges.
    pub swaps: Vec<[Location; 2]>,
    /// The sizes, arguments, counts and tests of steps. They are kept here for the names that they use.
    pub(super) step_expressions: Vec<Arc<Expr>>,
}

impl Scope {
    /// Adds what `other` says of values and buffers, and nothing of how to build, run or check.
    pub(super) fn add_declarations(&mut self, other: &Self) {
        self.definitions.extend_from_slice(&other.definitions);
        self.add_functions_and_buffers(other);
    }

    /// Adds all of `other` but its definitions, whose order is the caller's to choose.
    pub(super) fn add_all_but_definitions(&mut self, other: &Self) {
        self.add_functions_and_buffers(other);
        self.conditions.extend_from_slice(&other.conditions);
        self.options.extend_from_slice(&other.options);
        self.expects.extend_from_slice(&other.expects);
        self.tolerance = other.tolerance.or(self.tolerance);
        self.requirements.extend_from_slice(&other.requirements);
        self.bytes.extend_from_slice(&other.bytes);
        self.flops.extend_from_slice(&other.flops);
        self.swaps.extend_from_slice(&other.swaps);
        self.step_expressions.extend_from_slice(&other.step_expressions);
    }

    fn add_functions_and_buffers(&mut self, other: &Self) {
        self.functions.add(&other.functions);
        self.args.extend_from_slice(&other.args);
        self.scratch.extend_from_slice(&other.scratch);
        self.unordered.extend_from_slice(&other.unordered);
        self.views.extend_from_slice(&other.views);
    }

    pub fn arg(&self, name: &str) -> Option<&Arg> {
        self.args.iter().map(Arc::as_ref).rfind(|arg| arg.name.spelling() == name)
    }

    /// If a name is stated again between the steps, the value in force on this line, which is no launch's.
    pub fn restated_at(&self, name: &str, at: &Location) -> Option<&Expr> {
        let all: Vec<&Arg> =
            self.args.iter().map(Arc::as_ref).filter(|arg| arg.name.spelling() == name).collect();
        let is_later = |arg: &&Arg| arg.is_among_steps && arg.name.file == at.file && arg.name.line > at.line;
        let is_restated =
            all.iter().skip(1).any(|arg| arg.is_among_steps) && all.iter().all(|arg| arg.shape.is_empty());
        let in_force = all.iter().copied().rfind(|arg| !is_later(arg)).or(all.first().copied());
        in_force.filter(|_| is_restated)?.init.as_ref()
    }

    /// The `let`, `define` or `scale` in force for a name.
    pub fn definition(&self, name: &str) -> Option<&Arc<Definition>> {
        self.definitions.iter().rfind(|definition| definition.name() == name)
    }

    /// One for each name, in the order that the names were first given a value.
    pub fn definitions_in_force(&self) -> impl Iterator<Item = &Arc<Definition>> {
        let names = distinct(self.definitions.iter().map(|definition| definition.name()));
        names.into_iter().filter_map(|name| self.definition(name))
    }

    /// The names that `expr` uses, itself or through the values of others.
    pub fn names_behind<'a>(&'a self, expr: &'a Expr) -> BTreeSet<&'a str> {
        let (mut names, mut unread) = (BTreeSet::new(), vec![expr]);
        while let Some(expr) = unread.pop() {
            for name in self.functions.names_in(expr).into_iter().filter(|name| names.insert(*name)) {
                let definitions = self.definitions.iter().filter(|definition| definition.name() == name);
                unread.extend(definitions.flat_map(|definition| &definition.values));
                unread.extend(self.arg(name).and_then(|arg| arg.init.as_ref()));
            }
        }
        names
    }

    pub fn is_scratch(&self, buffer: &str) -> bool {
        self.scratch.iter().any(|name| name.spelling() == buffer)
    }

    pub fn view(&self, buffer: &str) -> Option<View> {
        self.views.iter().rfind(|(name, _)| name.spelling() == buffer).map(|(_, view)| *view)
    }

    /// The expressions of the definitions, the functions and the `arg` lines.
    pub fn declared_expressions(&self) -> impl Iterator<Item = &Expr> {
        let values = self.definitions.iter().flat_map(|definition| &definition.values);
        let bodies = self.functions.iter().map(|function| &function.body);
        values.chain(bodies).chain(self.args.iter().flat_map(|arg| arg.shape.iter().chain(&arg.init)))
    }

    /// Every expression but the left sides of `expect`, which read results.
    pub fn input_expressions(&self) -> impl Iterator<Item = &Expr> {
        let others = [&self.bytes, &self.flops, &self.step_expressions];
        self.declared_expressions()
            .chain(self.conditions.iter().map(|condition| &condition.test))
            .chain(self.requirements.iter().flat_map(|requirement| &requirement.sides))
            .chain(others.into_iter().flatten().map(Arc::as_ref))
            .chain(self.expects.iter().map(|expect| &expect.wanted))
    }

    pub fn expressions(&self) -> impl Iterator<Item = &Expr> {
        self.input_expressions().chain(self.expects.iter().flat_map(|expect| expect.left_side()))
    }

    /// Whether anything here depends on a buffer's length.
    pub fn mentions_length(&self) -> bool {
        self.expressions().flat_map(Expr::descendants).any(|part| part.call_of("len").is_some())
    }

    pub fn mentions(&self, name: &str) -> bool {
        self.expressions().flat_map(Expr::names).any(|used| used == name)
    }
}
