//! A space as the search sees it: numbers for its axes, and its `where` lines as rules.

use std::collections::BTreeSet;
use std::sync::Arc;

use super::Space;
use crate::lang::expr::{Binary, Env, Expr, Kind};
use crate::lang::{Picks, Resolver, Template};
use crate::search::{Axis, Grid, Rule};

impl Space {
    /// Its axes are those of the template. [`Self::at`] gives the spec of a point.
    pub fn grid(&self) -> Grid {
        let template = &self.template;
        let axes = self.lengths().into_iter().enumerate().map(|(at, len)| axis(template, at, len));
        let tests = template.scope.conditions.iter().flat_map(|condition| conjuncts(&condition.test));
        Grid::new(axes.collect(), tests.map(|test| rule(template, test.clone())).collect())
    }
}

fn axis(template: &Arc<Template>, at: usize, len: usize) -> Axis {
    let template = template.clone();
    Axis::new(len, move |pick| {
        let name = template.axes[at].name();
        let picks = Picks::from([(name.to_owned(), pick)]);
        let mut resolver = Resolver::new(&template.scope, &picks, Env::default());
        resolver.resolve(name).ok()?;
        Some(resolver.env.values[name].number()?.float())
    })
}

/// The parts that `&&` joins. Each reads fewer axes than the whole, and so can be tested sooner.
fn conjuncts(test: &Expr) -> Vec<&Expr> {
    match &test.kind {
        Kind::Binary(Binary::And, sides) => sides.iter().flat_map(conjuncts).collect(),
        _ => vec![test],
    }
}

/// A test that cannot be worked out passes, so that [`Space::at`] reports it.
fn rule(template: &Arc<Template>, test: Expr) -> Rule {
    let (template, axes) = (template.clone(), axes_behind(template, &test));
    Rule::new(axes.clone(), move |all| {
        let picks = axes.iter().map(|&axis| (template.axes[axis].name().to_owned(), all[axis])).collect();
        Resolver::new(&template.scope, &picks, Env::default()).holds(&test).unwrap_or(true)
    })
}

/// The axes that the value of `expr` may depend on.
fn axes_behind(template: &Template, expr: &Expr) -> Vec<usize> {
    let names: BTreeSet<&str> = template.scope.names_behind(expr);
    (0..template.axes.len()).filter(|&axis| names.contains(template.axes[axis].name())).collect()
}
