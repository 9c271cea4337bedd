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
        grid(&self.template)
    }
}

fn grid(template: &Arc<Template>) -> Grid {
    let all = 0..template.axes.len();
    let tests = template.scope.conditions.iter().flat_map(|condition| conjuncts(&condition.test));
    let lists = all.clone().filter(|&at| template.axes[at].values.len() > 1);
    let rules =
        tests.map(|test| condition(template, test.clone())).chain(lists.map(|at| no_repeats(template, at)));
    Grid::new(all.map(|at| axis(template, at)).collect(), rules.collect())
}

fn axis(template: &Arc<Template>, at: usize) -> Axis {
    let template = template.clone();
    Axis::new(template.lengths[at], move |pick| {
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
fn condition(template: &Arc<Template>, test: Expr) -> Rule {
    let (template, axes) = (template.clone(), axes_named(template, &template.scope.names_behind(&test)));
    Rule::new(axes.clone(), move |picks| {
        Resolver::new(&template.scope, &named(&template, &axes, picks), Env::default())
            .holds(&test)
            .unwrap_or(true)
    })
}

/// A value that an axis lists twice makes one variant.
fn no_repeats(template: &Arc<Template>, at: usize) -> Rule {
    let own = &template.axes[at];
    let names = own.values.iter().flat_map(|entry| template.scope.names_behind(entry)).chain([own.name()]);
    let (template, axes) = (template.clone(), axes_named(template, &names.collect()));
    Rule::new(axes.clone(), move |picks| {
        let picks = named(&template, &axes, picks);
        Resolver::new(&template.scope, &picks, Env::default()).is_repeated(template.axes[at].name())
            != Ok(true)
    })
}

fn axes_named(template: &Template, names: &BTreeSet<&str>) -> Vec<usize> {
    (0..template.axes.len()).filter(|&axis| names.contains(template.axes[axis].name())).collect()
}

/// The picks of some `axes`.
fn named(template: &Template, axes: &[usize], picks: &[usize]) -> Picks {
    axes.iter().map(|&axis| (template.axes[axis].name().to_owned(), picks[axis])).collect()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::diagnostic::Location;
    use crate::lang::{Directives, Script};
    use crate::search::Search;

    /// Directives are separated by semicolons.
    fn count(text: &str) -> (u64, bool) {
        let lines: Vec<_> = text.split(';').map(|line| Location::line("k.cl".into(), 1, line)).collect();
        let directives =
            Directives { file: Script::of_file(&lines).unwrap().into(), ..Directives::default() };
        let count = Search::new(vec![grid(&directives.template("k", &[]).unwrap().into())], 0).count();
        (count.points, count.is_exact)
    }

    #[test]
    fn the_count_is_of_the_variants_that_where_leaves() {
        for (text, points) in [
            ("let n = 1", 1),
            ("let a in 1 to 1K; let b in 1 to 1K; let c in 1 to 1K", 1 << 30),
            ("let a in 1 to 8; let b in 1 to 8; let c in 1 to 1M; where a < b", 28 << 20),
            ("let a in 1 to 8; let b in 1 to 8; let d = a - b; let odd(x) = x % 2 != 0; where odd(d)", 32),
            ("let a in 0 to 4; let b in 1 to 4; where a != 0 && b % a == 0", 8),
            ("define OP in add, mul; let a in 1, 2; where OP == add || a == 2", 3),
            ("define T in 32, 8 to 64 by 8, 1 to 128 by *2", 12),
            ("let a in 1, 2; let b in a, 2", 3),
            ("let a in 1, 2; where 0", 0),
        ] {
            assert_eq!(count(text), (points, true), "{text}");
        }
    }
}
