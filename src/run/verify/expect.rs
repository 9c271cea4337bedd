//! Judges a variant's results by its `expect` lines.

use std::collections::BTreeMap;
use std::ops::Range;
use std::sync::Arc;

use super::elementwise::Elementwise;
use super::matching::{Strictness, no_memory};
use super::memo::WantedMemo;
use super::rounding::{Excuses, Subject};
use super::slice;
use super::total::Total;
use super::weak::{self, Weakness};
use super::wording::describe_mismatch;
use crate::data::{Array, Mismatch, Selection, Wanted};
use crate::device::WorkerLease;
use crate::diagnostic::{Blame, Diagnostic, Location, Result};
use crate::host::self_timing;
use crate::lang::Expect;
use crate::lang::expr::{Env, Expr};
use crate::lang::init::{Context, Recipe, Store};
use crate::plan::Plan;
use crate::results::BufferResult;

/// Wanted values that take no more numbers than this to work out are kept for viewing, right or wrong.
const CHEAP: usize = 1 << 18;

/// What the `expect` lines say of one launch.
#[derive(Default)]
pub struct Judgement {
    pub wanted: BTreeMap<String, Wanted>,
    /// The lanes that were checked one by one, with their buffers.
    pub covered: Vec<(String, Selection)>,
    /// The first buffer that is wrong, and how.
    pub mismatch: Option<(String, Mismatch)>,
    /// One for each failed check.
    pub errors: Vec<Diagnostic>,
}

/// As much of a check as is the same for any results.
enum Prepared {
    Values(Arc<Recipe>),
    /// Its bounds are read from the results.
    Slice,
    Total(Total),
}

enum Test<'a> {
    Elementwise(Elementwise<'a>),
    Total(&'a Total),
    /// The results give a slice that cannot be right.
    Failed(Diagnostic),
}

/// An `Err` from it means that a check itself is wrong.
pub struct Checker<'a> {
    plan: &'a Plan,
    store: Store,
    memo: Option<&'a WantedMemo>,
    checks: Vec<(&'a Expect, Prepared)>,
}

/// What the names on the left side stand for.
fn results_of(plan: &Plan, buffers: &[BufferResult]) -> Env {
    let results = buffers.iter().filter_map(|buffer| Some((buffer.name.clone(), buffer.after.clone()?)));
    Env { buffers: results.collect(), outputs: Vec::new(), ..plan.env.clone() }
}

/// The buffer whose elements a check wants, and the path from it to a field.
fn target<'a>(check: &'a Expect, results: &'a Env) -> Option<(&'a Array, Vec<&'a str>)> {
    let path = check.result.path()?;
    Some((results.buffers.get(path[0])?, path))
}

impl<'a> Checker<'a> {
    pub fn new(plan: &'a Plan, buffers: &[BufferResult], memo: Option<&'a WantedMemo>) -> Result<Self> {
        let (mut checker, results) =
            (Self { plan, store: Store::default(), memo, checks: Vec::new() }, results_of(plan, buffers));
        for check in &plan.checks {
            let prepared = match (target(check, &results), &check.slice) {
                (Some(_), Some(_)) => Prepared::Slice,
                (Some((got, path)), None) => {
                    Prepared::Values(checker.recipe(check, &path, got, 0..got.len())?)
                }
                (None, Some(_)) => {
                    let error = check.result.at.error("only a buffer has a slice");
                    return Err(error.hint("name one that the kernels are given"));
                }
                (None, None) => Prepared::Total(Total::new(plan, check, &results)?),
            };
            checker.checks.push((check, prepared));
        }
        Ok(checker)
    }

    /// Those that read the buffer as a result.
    fn checks_of(&self, buffer: &str) -> impl Iterator<Item = &(&'a Expect, Prepared)> {
        let reads = move |side: &Expr| self.plan.env.functions.names_in(side).contains(&buffer);
        self.checks.iter().filter(move |(check, _)| check.left_side().any(reads))
    }

    /// Where the first `expect` that reads the buffer as a result stands.
    pub fn place_of(&self, buffer: &str) -> Option<Location> {
        self.checks_of(buffer).next().map(|(check, _)| check.at())
    }

    /// The `lease` serves to measure the kernel's rounding. With `keeps_wanted`, large buffers that are
    /// right get their wanted values too.
    pub fn judge(
        &self,
        lease: &mut WorkerLease,
        buffers: &[BufferResult],
        keeps_wanted: bool,
    ) -> Result<Judgement> {
        let _span = self_timing::span("expect");
        let (plan, results, mut judgement) =
            (self.plan, results_of(self.plan, buffers), Judgement::default());
        for (check, prepared) in &self.checks {
            let test = match self.test(check, prepared, &results)? {
                Test::Elementwise(test) => test,
                Test::Total(total) => {
                    judgement.errors.extend(total.failure(plan, check, &results, Strictness::Tolerant)?);
                    continue;
                }
                Test::Failed(error) => {
                    judgement.errors.push(error);
                    continue;
                }
            };
            let (buffer, got) = (test.buffer, test.got);
            judgement.covered.push((buffer.to_owned(), test.selection()));
            let Some(mut matched) = test.matched(keeps_wanted || test.cost() <= CHEAP)? else { continue };
            Excuses::default().of_tested(lease, Subject { plan, buffer, result: got }, got, &mut matched);
            let mismatch = matched.misses.as_ref().map(|misses| misses.mismatch);
            let mut wanted = matched.into_wanted();
            if let Some(mismatch) = mismatch {
                let error = describe_mismatch(plan, buffer, got, &wanted, &mismatch, "`expect`");
                judgement.errors.push(error.at(&check.at()));
                judgement.mismatch.get_or_insert((buffer.to_owned(), mismatch));
            }
            if let Some(earlier) = judgement.wanted.remove(buffer) {
                wanted = earlier.with(&wanted).map_err(no_memory)?;
            }
            judgement.wanted.insert(buffer.to_owned(), wanted);
        }
        Ok(judgement)
    }

    /// For results that have passed.
    pub fn weaknesses(&self, buffers: &[BufferResult]) -> Vec<Weakness> {
        let is_checked = |buffer: &&BufferResult| {
            (buffer.is_written || buffer.is_target) && self.checks_of(&buffer.name).next().is_some()
        };
        let checked: Vec<&BufferResult> = buffers.iter().filter(is_checked).collect();
        let found = checked.iter().filter_map(|buffer| self.weakness(buffer, buffers));
        weak::worth_telling(found.collect(), checked.len())
    }

    fn weakness(&self, buffer: &BufferResult, buffers: &[BufferResult]) -> Option<Weakness> {
        let env = &self.plan.env;
        let mut wanted_names =
            self.checks_of(&buffer.name).flat_map(|(check, _)| env.functions.names_in(&check.wanted));
        let wants_its_elements =
            |(check, _): &(&Expect, Prepared)| check.result.path().is_some_and(|path| path[0] == buffer.name);
        let is_all_zeros = || buffer.after.as_ref().is_some_and(|own| own.sample().all(|value| value == 0.0));
        let spells_values = !wanted_names.any(|name| env.buffers.contains_key(name))
            && (self.checks_of(&buffer.name).all(wants_its_elements) || is_all_zeros());
        weak::find(self.plan, buffer, spells_values, |stand_in, strictness| {
            let mut results = results_of(self.plan, buffers);
            results.buffers.insert(buffer.name.clone(), stand_in.clone());
            self.checks_of(&buffer.name).all(|(check, prepared)| match self.test(check, prepared, &results) {
                Ok(Test::Elementwise(test)) => test.passes(strictness).unwrap_or(false),
                Ok(Test::Total(total)) => {
                    matches!(total.failure(self.plan, check, &results, strictness), Ok(None))
                }
                Ok(Test::Failed(_)) | Err(_) => false,
            })
        })
    }

    fn context(&self) -> Context<'_> {
        Context {
            env: &self.plan.env,
            seed: self.plan.seed,
            folder: &self.plan.data_folder,
            store: &self.store,
        }
    }

    fn recipe(
        &self,
        check: &Expect,
        path: &[&str],
        got: &Array,
        elements: Range<usize>,
    ) -> Result<Arc<Recipe>> {
        Recipe::for_slice(&check.wanted, path, &got.ty, &got.shape, elements, self.context()).map(Arc::new)
    }

    /// For a check of elements. An error that is the kernel's fault fails the check.
    fn recipe_for(&self, check: &Expect, prepared: &Prepared, results: &Env) -> Result<Arc<Recipe>> {
        if let Prepared::Values(recipe) = prepared {
            return Ok(recipe.clone());
        }
        let (got, path) = target(check, results).expect("every launch of a plan gives the same buffers");
        self.recipe(check, &path, got, slice::elements(self.context(), check, &path, got, results)?)
    }

    fn test<'t>(&'t self, check: &'t Expect, prepared: &'t Prepared, results: &'t Env) -> Result<Test<'t>> {
        let (got, path) = match (prepared, target(check, results)) {
            (Prepared::Total(total), _) => return Ok(Test::Total(total)),
            (_, target) => target.expect("it was prepared for a buffer"),
        };
        let buffer = path[0];
        let recipe = match self.recipe_for(check, prepared, results) {
            Err(error) if error.blame == Blame::Kernel => return Ok(Test::Failed(error)),
            recipe => recipe?,
        };
        let is_sibling = |other: &Expect| {
            let is_of_buffer = other.result.path().is_some_and(|path| path[0] == buffer);
            self.plan.is_unordered(buffer) && is_of_buffer && other != check
        };
        let siblings = (self.checks.iter().filter(|(other, _)| is_sibling(other)))
            .filter_map(|(other, prepared)| self.recipe_for(other, prepared, results).ok())
            .filter(|other| other.elements == recipe.elements)
            .collect();
        let identity =
            || Recipe::identity(&check.wanted, &path.join("."), &got.ty, &got.shape, self.context());
        let memo = self.memo.filter(|_| check.slice.is_none()).map(|memo| (memo, identity()));
        Ok(Test::Elementwise(Elementwise { plan: self.plan, buffer, got, recipe, siblings, memo }))
    }
}
