//! An `expect` that wants a value of each element: of a buffer, a field or a slice.

use std::sync::Arc;

use super::matching::{self, Matched, Strictness, no_memory};
use super::memo::{FEWEST_TERMS, Stretch, WantedMemo};
use crate::data::{
    Array, ArrayStandard, BLOCK, Block, Comparison, Misses, Rule, Scalar, Selection, Standard, order,
};
use crate::diagnostic::Result;
use crate::lang::init::{Part, Recipe, Values};
use crate::plan::Plan;

pub struct Elementwise<'a> {
    pub plan: &'a Plan,
    pub buffer: &'a str,
    pub got: &'a Array,
    pub recipe: Arc<Recipe>,
    /// Where the order is free, those of the checks of its other fields. An element is sorted as a whole.
    pub siblings: Vec<Arc<Recipe>>,
    /// Where other variants may want the same values, with the identity of the recipe.
    pub memo: Option<(&'a WantedMemo, u64)>,
}

struct PartStandard<'a> {
    part: &'a Part,
    working_type: Scalar,
    memo: Option<(&'a WantedMemo, u64)>,
}

impl PartStandard<'_> {
    fn memo(&self, first: usize, count: usize) -> Option<(&WantedMemo, Stretch)> {
        let (memo, recipe) = self.memo.filter(|_| self.part.terms() >= FEWEST_TERMS)?;
        let (lane, working_type) = (self.part.lanes[0], self.working_type);
        Some((memo, Stretch { recipe, lane, working_type, first, count }))
    }
}

impl Standard for PartStandard<'_> {
    fn block(&self, first: usize, count: usize) -> Result<Block> {
        let make = || self.part.block(first, count);
        self.memo(first, count).map_or_else(make, |(memo, stretch)| memo.blocks.get_or_make(stretch, make))
    }

    fn rounding(&self, first: usize, count: usize) -> Result<Option<Vec<f64>>> {
        let make = || self.part.rounding(first, count, self.working_type);
        self.memo(first, count).map_or_else(make, |(memo, stretch)| memo.roundings.get_or_make(stretch, make))
    }
}

/// The wanted values in the order of the result.
struct LinedUp {
    values: Arc<Array>,
    /// For each element of the slice, the one whose wanted value it has.
    partners: Vec<usize>,
}

impl Elementwise<'_> {
    fn recipes(&self) -> impl Iterator<Item = &Arc<Recipe>> {
        self.siblings.iter().chain([&self.recipe])
    }

    /// All the lanes that it and its siblings check.
    pub fn selection(&self) -> Selection {
        let parts = self.recipes().flat_map(|recipe| &recipe.parts);
        let mut lanes: Vec<usize> = parts.flat_map(|part| part.lanes.clone()).collect();
        lanes.sort_unstable();
        lanes.dedup();
        Selection { elements: self.recipe.elements.clone(), lanes }
    }

    /// The numbers that working out the wanted values takes.
    pub fn cost(&self) -> usize {
        self.got.lanes().saturating_mul(self.recipe.parts.iter().map(Part::terms).max().unwrap_or(1))
    }

    /// `None` if all values are right, unless it `keeps_wanted` values in any case.
    pub fn matched(&self, keeps_wanted: bool) -> Result<Option<Matched>> {
        let lined_up = self.line_up()?;
        let misses =
            self.compare(lined_up.as_ref(), Strictness::Tolerant, |comparison| comparison.misses())?;
        let misses = misses.into_iter().flatten().reduce(Misses::merge);
        if misses.is_none() && !keeps_wanted {
            return Ok(None);
        }
        let values = match lined_up {
            Some(lined_up) => lined_up.values,
            None => Arc::new(self.wanted_values()?),
        };
        Ok(Some(Matched { values, misses }))
    }

    pub fn passes(&self, strictness: Strictness) -> Result<bool> {
        let passes =
            self.compare(self.line_up()?.as_ref(), strictness, |comparison| Ok(comparison.passes()))?;
        Ok(passes.into_iter().all(|passes| passes))
    }

    /// The lanes that it does not check keep the bytes of the result, and count as unwritten.
    fn wanted_values(&self) -> Result<Array> {
        let (mut values, selection) = (self.got.copy().map_err(no_memory)?, self.selection());
        self.recipes().try_for_each(|recipe| recipe.write_into(&mut values.bytes))?;
        if selection.len() < self.got.lanes() {
            let per_element = self.got.layout.lanes();
            values
                .unwritten
                .extend((0..self.got.lanes()).filter(|&lane| !selection.contains(lane, per_element)));
        }
        Ok(values)
    }

    /// `None` unless the order is free.
    fn line_up(&self) -> Result<Option<LinedUp>> {
        if !self.plan.is_unordered(self.buffer) {
            return Ok(None);
        }
        let (wanted, selection) = (self.wanted_values()?, self.selection());
        let partners = order::partners(self.got, &wanted, &selection);
        let values = order::lined_up(&wanted, &selection, self.got.layout.lanes(), &partners);
        Ok(Some(LinedUp { values: Arc::new(values.map_err(no_memory)?), partners }))
    }

    fn rule(&self, part: &Part, strictness: Strictness) -> Rule {
        let share = matching::share_of_inputs(self.plan, self.got.lanes());
        let typical = match &part.values {
            // A file has no terms of its own to tell a near miss by.
            Values::Stored(array) => array.typical_size(),
            _ => 0.0,
        };
        matching::rule(self.plan, part.scalar, share, strictness).near(share.max(part.terms()), typical)
    }

    /// Does `work` for each part.
    fn compare<T>(
        &self,
        lined_up: Option<&LinedUp>,
        strictness: Strictness,
        work: impl Fn(Comparison) -> Result<T>,
    ) -> Result<Vec<T>> {
        let of_part = |part: &Part| {
            let selection = &Selection { elements: self.recipe.elements.clone(), lanes: part.lanes.clone() };
            let (got, rule) = (self.got, self.rule(part, strictness));
            let standard = &PartStandard {
                part,
                working_type: matching::working_type(self.plan, part.scalar),
                memo: self.memo,
            };
            let Some(LinedUp { values, partners }) = lined_up else {
                return work(Comparison { got, selection, standard, rule });
            };
            let rounding = rounding_in_order(standard, selection, partners)?;
            let standard = &ArrayStandard::new(values, selection, rounding.as_deref());
            work(Comparison { got, selection, standard, rule })
        };
        self.recipe.parts.iter().map(of_part).collect()
    }
}

/// The rounding of each wanted value goes with it to its partner.
fn rounding_in_order(
    standard: &PartStandard,
    selection: &Selection,
    partners: &[usize],
) -> Result<Option<Vec<f64>>> {
    if !standard.part.scalar.is_float() {
        return Ok(None);
    }
    let (mut rounding, width) = (Vec::new(), selection.lanes.len());
    for first in (0..selection.len()).step_by(BLOCK) {
        let Some(block) = standard.rounding(first, BLOCK.min(selection.len() - first))? else {
            return Ok(None);
        };
        rounding.extend(block);
    }
    Ok(Some(partners.iter().flat_map(|partner| &rounding[partner * width..][..width]).copied().collect()))
}
