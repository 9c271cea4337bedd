//! Finds where an array differs from what it should be.

use std::ops::Range;

use multiversion::multiversion;
use rayon::prelude::*;

use super::layout::SHARE;
use super::{
    Array, BLOCK, Block, Difference, LaneSet, Layout, Mismatch, Misses, Number, Rule, Scalar, Tolerance,
    floats,
};
use crate::diagnostic::Result;

/// Some lanes of each of some elements. A *position* counts only those.
#[derive(Clone, Debug)]
pub struct Selection {
    pub elements: Range<usize>,
    pub lanes: Vec<usize>,
}

impl Selection {
    pub fn all_of(array: &Array) -> Self {
        Self { elements: 0..array.len(), lanes: (0..array.layout.lanes()).collect() }
    }

    pub fn len(&self) -> usize {
        self.elements.len() * self.lanes.len()
    }

    /// Its `lanes` must be sorted.
    pub fn contains(&self, lane: usize, per_element: usize) -> bool {
        self.elements.contains(&(lane / per_element))
            && self.lanes.binary_search(&(lane % per_element)).is_ok()
    }

    /// The lane at a position, in an array with `per_element` lanes in each element.
    pub fn lane(&self, position: usize, per_element: usize) -> usize {
        (self.elements.start + position / self.lanes.len()) * per_element
            + self.lanes[position % self.lanes.len()]
    }
}

/// The values that a selection should have, by position.
pub trait Standard: Sync {
    fn block(&self, first: usize, count: usize) -> Result<Block>;

    /// How far the rounding of its own terms may move each of those values, where that is known.
    fn rounding(&self, first: usize, count: usize) -> Result<Option<Vec<f64>>>;

    /// The positions that should stay unwritten.
    fn unwritten(&self) -> Option<&LaneSet> {
        None
    }
}

/// A selection of another array.
pub struct ArrayStandard<'a> {
    array: &'a Array,
    layout: Layout,
    first: usize,
    unwritten: LaneSet,
    rounding: Option<&'a [f64]>,
}

impl<'a> ArrayStandard<'a> {
    /// `rounding` has one bound for each position.
    pub fn new(array: &'a Array, selection: &Selection, rounding: Option<&'a [f64]>) -> Self {
        let mut unwritten = LaneSet::default();
        if !array.unwritten.is_empty() {
            let lane = |position| selection.lane(position, array.layout.lanes());
            unwritten
                .extend((0..selection.len()).filter(|&position| array.unwritten.contains(lane(position))));
        }
        let (layout, first) =
            (array.layout.select(&selection.lanes), selection.elements.start * selection.lanes.len());
        Self { array, layout, first, unwritten, rounding }
    }
}

impl Standard for ArrayStandard<'_> {
    fn block(&self, first: usize, count: usize) -> Result<Block> {
        Ok(self.layout.read(&self.array.bytes, self.first + first, count))
    }

    fn rounding(&self, first: usize, count: usize) -> Result<Option<Vec<f64>>> {
        Ok(self.rounding.map(|rounding| rounding[first..first + count].to_vec()))
    }

    fn unwritten(&self) -> Option<&LaneSet> {
        (!self.unwritten.is_empty()).then_some(&self.unwritten)
    }
}

pub struct Comparison<'a> {
    pub got: &'a Array,
    pub selection: &'a Selection,
    pub standard: &'a dyn Standard,
    pub rule: Rule,
}

impl Comparison<'_> {
    pub fn misses(&self) -> Result<Option<Misses>> {
        self.got.bytes.prepare_to_read();
        let layout = self.got.layout.select(&self.selection.lanes);
        let of_block = |block: usize| Ok(self.block(&layout, block)?.map(|found| (block, found)));
        let blocks = self.blocks().filter_map(|block| of_block(block).transpose());
        let (mut lanes, mut within_terms, mut mismatches) =
            (LaneSet::default(), LaneSet::default(), Vec::new());
        for (block, found) in blocks.collect::<Result<Vec<_>>>()? {
            let lane = |at: usize| self.lane(block * BLOCK + at);
            lanes.extend(found.lanes.iter().map(lane));
            within_terms.extend(found.within_terms.iter().map(lane));
            mismatches.push(found.mismatch);
        }
        let mismatch = mismatches.into_iter().reduce(Mismatch::merge);
        Ok(mismatch.map(|mismatch| Misses { mismatch, lanes, within_terms }))
    }

    /// Stops at the first miss.
    pub fn passes(&self) -> bool {
        let layout = self.got.layout.select(&self.selection.lanes);
        let is_right = |block: usize| matches!(self.block(&layout, block), Ok(None));
        self.selection.len() == 0 || (is_right(0) && self.blocks().skip(1).all(is_right))
    }

    fn blocks(&self) -> impl IndexedParallelIterator<Item = usize> {
        (0..self.selection.len().div_ceil(BLOCK)).into_par_iter()
    }

    fn lane(&self, position: usize) -> usize {
        self.selection.lane(position, self.got.layout.lanes())
    }

    /// For each of the `suspects` in a block. A right kernel has few, which are cheaper one by one.
    fn roundings(&self, first: usize, count: usize, suspects: &[usize]) -> Result<Vec<f64>> {
        let of = |first: usize, count: usize| match self.rule.scalar.is_float() {
            true => Ok(self.standard.rounding(first, count)?.unwrap_or_else(|| vec![0.0; count])),
            false => Ok(vec![0.0; count]),
        };
        if suspects.len() <= count / 16 {
            return suspects.iter().map(|at| of(first + at, 1).map(|only| only[0])).collect();
        }
        let all: Result<Vec<f64>> = of(first, count);
        all.map(|all| suspects.iter().map(|&at| all[at]).collect())
    }

    /// On both sides.
    fn is_all_written(&self, positions: Range<usize>) -> bool {
        let per_element = self.got.layout.lanes();
        let [first, last] = [positions.start, positions.end - 1].map(|at| self.lane(at) / per_element);
        self.got.unwritten.first_in(first * per_element..(last + 1) * per_element).is_none()
            && self.standard.unwritten().and_then(|unwritten| unwritten.first_in(positions)).is_none()
    }

    /// Its sets hold positions within the block.
    fn block(&self, layout: &Layout, block: usize) -> Result<Option<Misses>> {
        let Self { got, selection, standard, rule } = self;
        let (first, count) = (block * BLOCK, BLOCK.min(selection.len() - block * BLOCK));
        let skipped = selection.elements.start * selection.lanes.len();
        let (got_block, want_block) =
            (layout.read(&got.bytes, skipped + first, count), standard.block(first, count)?);
        let is_all_written = self.is_all_written(first..first + count);
        if is_all_written && surely_agree(&got_block, &want_block, rule) {
            return Ok(None);
        }
        let is_suspect = |&at: &usize| match (is_all_written, &got_block, &want_block) {
            (true, Block::Float(got), Block::Float(want)) => !rule.surely_accepts(got[at], want[at]),
            _ => true,
        };
        let suspects: Vec<usize> = (0..count).filter(is_suspect).collect();
        let roundings = self.roundings(first, count, &suspects)?;
        let sizes = want_block.numbers().map(|want| want.float().abs()).filter(|size| size.is_finite());
        let on_trust = rule.most_on_trust(sizes.fold(0.0, f64::max));
        let (mut mismatch, mut lanes, mut within_terms) = (None, LaneSet::default(), LaneSet::default());
        for (at, rounding) in suspects.into_iter().zip(roundings) {
            let lane = self.lane(first + at);
            let is_wanted = standard.unwritten().is_none_or(|unwritten| !unwritten.contains(first + at));
            let difference = Difference {
                lane,
                got: (!got.unwritten.contains(lane)).then(|| got_block.get(at)),
                want: is_wanted.then(|| want_block.get(at)),
                scalar: layout.scalar(first + at),
            };
            if !agree(&difference, rule, rounding.min(on_trust)) {
                let only = Mismatch::of(difference, *rule, is_near(&difference, rule, rounding));
                mismatch = Some(mismatch.map_or(only, |earlier: Mismatch| earlier.merge(only)));
                lanes.insert(at);
                if difference.absolute() <= rounding {
                    within_terms.insert(at);
                }
            }
        }
        Ok(mismatch.map(|mismatch| Misses { mismatch, lanes, within_terms }))
    }
}

fn agree(pair: &Difference, rule: &Rule, rounding: f64) -> bool {
    match (pair.got, pair.want) {
        // An integer output takes a wanted float as a cast would. Beside a float output, it is a float.
        (Some(Number::Int(got)), Some(want)) if !rule.scalar.is_float() => {
            want.float().is_finite() && got == want.int()
        }
        (Some(got), Some(want)) => rule.accepts(got.float(), want.float(), rounding),
        (got, want) => got.is_none() && want.is_none(),
    }
}

fn is_near(pair: &Difference, rule: &Rule, rounding: f64) -> bool {
    match (pair.got, pair.want) {
        (Some(Number::Float(got)), Some(want)) => rule.is_near(got, want.float(), rounding),
        _ => false,
    }
}

#[multiversion(targets("x86_64+avx2"))]
fn surely_agree(got: &Block, want: &Block, rule: &Rule) -> bool {
    match (got, want) {
        (Block::Int(got), Block::Int(want)) => got == want,
        (Block::Float(got), Block::Float(want)) => {
            // Counting is quicker than a chain of `&`, and `all` would not be vectorized.
            got.iter().zip(want).filter(|&(&got, &want)| rule.surely_accepts(got, want)).count() == got.len()
        }
        _ => false,
    }
}

/// Compares two arrays with equally many lanes. `rule` gets the less exact of two lanes' types.
pub fn compare(got: &Array, want: &Array, rule: impl Fn(Scalar) -> Rule) -> Option<Misses> {
    if got.id == want.id && got.unwritten == want.unwritten {
        return None;
    }
    let _span = crate::host::self_timing::span("compare");
    [got, want].into_iter().for_each(|array| array.bytes.prepare_to_read());
    if let Some((got, want)) = got.floats().zip(want.floats()) {
        let (rule, shares) = (rule(Scalar::Float), got.par_chunks(SHARE).zip(want.par_chunks(SHARE)));
        if shares.all(|(got, want)| floats::surely_agree(got, want, &rule)) {
            return None;
        }
    }
    let misses = by_type(got, want, rule, |comparison| comparison.misses().expect("an array can be read"));
    misses.into_iter().flatten().reduce(Misses::merge)
}

/// Whether [`compare`] would find nothing. It stops at the first miss.
pub fn is_within(got: &Array, want: &Array, rule: impl Fn(Scalar) -> Rule) -> bool {
    by_type(got, want, rule, |comparison| comparison.passes()).into_iter().all(|passes| passes)
}

/// Plain arrays go in one pass. A struct goes lane by lane, as each field has its own type.
fn by_type<T>(
    got: &Array,
    want: &Array,
    rule: impl Fn(Scalar) -> Rule,
    work: impl Fn(Comparison) -> T,
) -> Vec<T> {
    let mut selections = vec![(Selection::all_of(got), Selection::all_of(want))];
    if got.ty.scalar().is_none() && got.layout.lanes() == want.layout.lanes() {
        let field = |lane: usize| Selection { elements: 0..got.len(), lanes: vec![lane] };
        selections = (0..got.layout.lanes()).map(|lane| (field(lane), field(lane))).collect();
    }
    let of_selection = |(selection, wanted): &(Selection, Selection)| {
        let types = [got.layout.scalar(selection.lanes[0]), want.layout.scalar(wanted.lanes[0])];
        let coarser = types.into_iter().filter(|scalar| scalar.is_float()).min_by_key(|scalar| scalar.size());
        let standard = &ArrayStandard::new(want, wanted, None);
        work(Comparison { got, selection, standard, rule: rule(coarser.unwrap_or(types[0])) })
    };
    selections.iter().map(of_selection).collect()
}

/// The first lane from `start` on, wrapping round, where the two are not exactly equal.
pub fn next_difference(a: &Array, b: &Array, start: usize) -> Option<usize> {
    let lanes = a.lanes().min(b.lanes());
    let differs = |&lane: &usize| {
        !agree(&Difference::at(lane, a, b), &Rule::stated(Tolerance::EXACT, a.layout.scalar(lane)), 0.0)
    };
    let comparable = a.ty == b.ty && a.unwritten == b.unwritten;
    let search = |range: std::ops::Range<usize>| {
        (range.start / BLOCK..range.end.div_ceil(BLOCK))
            .into_par_iter()
            .by_exponential_blocks()
            .find_map_first(|block| {
                let mut block = range.start.max(block * BLOCK)..range.end.min((block + 1) * BLOCK);
                if block.is_empty() {
                    return None;
                }
                let bytes = a.layout.bytes_of(block.start).start..a.layout.bytes_of(block.end - 1).end;
                if comparable && a.bytes.get(bytes.clone()).is_some_and(|own| Some(own) == b.bytes.get(bytes))
                {
                    None
                } else {
                    block.find(differs)
                }
            })
    };
    search(start.min(lanes)..lanes).or_else(|| search(0..start.min(lanes)))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::data::Type;

    fn floats(ty: &str, values: &[f64]) -> Array {
        let ty = Type::named(ty).unwrap();
        Array::from_block(ty.clone(), vec![values.len() / ty.lanes()], &Block::Float(values.to_vec()))
            .unwrap()
    }

    fn exact(got: &Array, want: &Array) -> Option<Mismatch> {
        compare(got, want, |scalar| Rule::stated(Tolerance::EXACT, scalar)).map(|misses| misses.mismatch)
    }

    #[test]
    fn a_mismatch_has_the_count_the_first_and_the_worst() {
        let mut values = vec![1.0; 5000];
        let want = floats("float", &values);
        (values[17], values[4000], values[4001]) = (1.5, 9.0, 2.0);
        let got = floats("float", &values);
        let mismatch = exact(&got, &want).unwrap();
        assert_eq!((mismatch.count, mismatch.first.lane, mismatch.worst.lane), (3, 17, 4000));
        assert_eq!((mismatch.first.absolute(), mismatch.first.ulps()), (0.5, Some(1 << 22)));
        assert_eq!(
            [0, 18, 4002].map(|start| next_difference(&got, &want, start)),
            [Some(17), Some(4000), Some(17)]
        );
    }

    #[test]
    fn a_selection_is_compared_alone_and_names_the_lanes_of_the_whole() {
        let want = floats("float2", &[0.0; 6000]);
        let got = floats("float2", &[1.0; 6000]);
        let selection = Selection { elements: 1000..2500, lanes: vec![1] };
        let standard = ArrayStandard::new(&want, &selection, None);
        let rule = Rule::stated(Tolerance::EXACT, Scalar::Float);
        let misses = Comparison { got: &got, selection: &selection, standard: &standard, rule }.misses();
        assert!(misses.unwrap().unwrap().lanes.iter().eq((2001..5000).step_by(2)));
    }

    #[test]
    fn an_unwritten_lane_never_equals_a_written_one() {
        for lane in [1, BLOCK - 1, BLOCK, 2999] {
            let (mut got, mut want) = (floats("int3", &[1.0; 3000]), floats("int3", &[1.0; 3000]));
            got.unwritten.insert(lane);
            assert_eq!(exact(&got, &want).unwrap().first.got, None);
            assert_eq!(exact(&want, &got).unwrap().first.want, None);
            want.unwritten.insert(lane);
            assert_eq!(exact(&got, &want), None);
        }
    }

    #[test]
    fn vectors_compare_with_scalars_lane_by_lane() {
        let values = [0.1, 0.2, 0.3, 0.4, 0.5, 0.6];
        assert_eq!(exact(&floats("float3", &values), &floats("double", &values)), None);
    }
}
