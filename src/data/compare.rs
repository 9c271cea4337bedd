//! Finds where an array differs from what it should be.

use multiversion::multiversion;
use rayon::prelude::*;

use super::layout::SHARE;
use super::{Array, BLOCK, Block, LaneSet, Number, Rule, Scalar, Tolerance, floats};

/// One lane that is wrong. `None` stands for a lane that was never written.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Difference {
    pub lane: usize,
    pub got: Option<Number>,
    pub want: Option<Number>,
    pub scalar: Scalar,
}

impl Difference {
    /// Infinite where either side is missing or no finite number.
    pub fn absolute(&self) -> f64 {
        match (self.got, self.want) {
            (Some(Number::Int(got)), Some(Number::Int(want))) => got.abs_diff(want) as f64,
            (Some(got), Some(want)) => Some((got.float() - want.float()).abs())
                .filter(|error| !error.is_nan())
                .unwrap_or(f64::INFINITY),
            _ => f64::INFINITY,
        }
    }

    pub fn relative(&self) -> f64 {
        self.want
            .filter(|want| want.float().is_finite())
            .map_or(f64::INFINITY, |want| self.absolute() / want.float().abs())
    }

    pub fn ulps(&self) -> Option<u64> {
        let (got, want) = (self.got?.float(), self.want?.float());
        (self.scalar.is_float() && self.absolute().is_finite()).then(|| self.scalar.ulps(got, want))
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Mismatch {
    /// Wrong lanes.
    pub count: usize,
    pub first: Difference,
    /// The one with the greatest absolute error.
    pub worst: Difference,
    /// The rule that `first` broke.
    pub rule: Rule,
}

impl Mismatch {
    pub fn merge(a: Option<Self>, b: Option<Self>) -> Option<Self> {
        let (Some(a), Some(b)) = (a, b) else { return a.or(b) };
        let (a, b) = if a.first.lane <= b.first.lane { (a, b) } else { (b, a) };
        let worst = if b.worst.absolute() > a.worst.absolute() { b.worst } else { a.worst };
        Some(Self { count: a.count + b.count, worst, ..a })
    }
}

/// Compares the given `lanes` of each element of `got` with the values that `want` produces.
///
/// `want(first, count)` and `want_unwritten` count only the chosen lanes.
pub fn compare_with<E: Send>(
    got: &Array,
    lanes: &[usize],
    rule: &Rule,
    want_unwritten: &(dyn Fn(usize) -> bool + Sync),
    has_unwritten: bool,
    want: impl Fn(usize, usize) -> Result<Block, E> + Sync,
) -> Result<Option<Mismatch>, E> {
    got.bytes.prepare_to_read();
    let layout = got.layout.select(lanes);
    let total = got.len() * lanes.len();
    let all_written = got.unwritten.is_empty() && !has_unwritten;
    let compare_block = |block: usize| {
        let (first, count) = (block * BLOCK, BLOCK.min(total - block * BLOCK));
        let (got_block, want_block) = (layout.read(&got.bytes, first, count), want(first, count)?);
        if all_written && surely_agree(&got_block, &want_block, rule) {
            return Ok(None);
        }
        let differences = (0..count).map(|at| {
            let lane = (first + at) / lanes.len() * got.layout.lanes() + lanes[(first + at) % lanes.len()];
            Difference {
                lane,
                got: (!got.unwritten.contains(lane)).then(|| got_block.get(at)),
                want: (!want_unwritten(first + at)).then(|| want_block.get(at)),
                scalar: layout.scalar(first + at),
            }
        });
        let wrong = differences.filter(|difference| !agree(difference, rule));
        Ok(wrong
            .map(|only| Some(Mismatch { count: 1, first: only, worst: only, rule: *rule }))
            .fold(None, Mismatch::merge))
    };
    (0..total.div_ceil(BLOCK))
        .into_par_iter()
        .map(compare_block)
        .try_reduce(|| None, |a, b| Ok(Mismatch::merge(a, b)))
}

fn agree(pair: &Difference, rule: &Rule) -> bool {
    match (pair.got, pair.want) {
        (Some(Number::Int(got)), Some(want)) => want.float().is_finite() && got == want.int(),
        (Some(got), Some(want)) => rule.accepts(got.float(), want.float()),
        (got, want) => got.is_none() && want.is_none(),
    }
}

#[multiversion(targets("x86_64+avx2"))]
fn surely_agree(got: &Block, want: &Block, rule: &Rule) -> bool {
    match (got, want) {
        (Block::Int(got), Block::Int(want)) => got == want,
        (Block::Float(got), Block::Float(want)) => {
            got.iter().zip(want).fold(true, |all, (&got, &want)| all & rule.surely_accepts(got, want))
        }
        _ => false,
    }
}

/// Compares two arrays with equally many lanes. `rule` gets the less exact of two lanes' types
/// and a sample of the wanted values.
pub fn compare(got: &Array, want: &Array, rule: impl Fn(Scalar, &[f64]) -> Rule) -> Option<Mismatch> {
    if got.id == want.id && got.unwritten == want.unwritten {
        return None;
    }
    let _span = crate::host::self_timing::span("compare");
    [got, want].into_iter().for_each(|array| array.bytes.prepare_to_read());
    // Plain arrays go in one pass. A struct goes lane by lane, as each field has its own scale.
    let per_element = got.layout.lanes();
    let by_field = got.ty.scalar().is_none() && per_element == want.layout.lanes();
    let groups: Vec<Vec<usize>> = if by_field {
        (0..per_element).map(|lane| vec![lane]).collect()
    } else {
        vec![(0..per_element).collect()]
    };
    let compare_group = |lanes: &Vec<usize>| {
        let want_lanes: Vec<usize> =
            if by_field { lanes.clone() } else { (0..want.layout.lanes()).collect() };
        let want_layout = want.layout.select(&want_lanes);
        let types = [got.layout.scalar(lanes[0]), want_layout.scalar(0)];
        let coarser = types.into_iter().filter(|scalar| scalar.is_float()).min_by_key(|scalar| scalar.size());
        let rule = rule(coarser.unwrap_or(types[0]), &Rule::sample(want, &want_lanes));
        if let Some((got, want)) = got.floats().zip(want.floats()) {
            let shares = got.par_chunks(SHARE).zip(want.par_chunks(SHARE));
            if shares.all(|(got, want)| floats::surely_agree(got, want, &rule)) {
                return None;
            }
        }
        let unwritten =
            |at: usize| want.unwritten.contains(if by_field { at * per_element + lanes[0] } else { at });
        let read =
            |first, count| Ok::<_, std::convert::Infallible>(want_layout.read(&want.bytes, first, count));
        let Ok(mismatch) =
            compare_with(got, lanes, &rule, &unwritten, want.unwritten != LaneSet::default(), read);
        mismatch
    };
    groups.iter().map(compare_group).fold(None, Mismatch::merge)
}

/// The first lane from `start` on, wrapping round, where the two are not exactly equal.
pub fn next_difference(a: &Array, b: &Array, start: usize) -> Option<usize> {
    let lanes = a.lanes().min(b.lanes());
    let differs = |&lane: &usize| {
        let scalar = a.layout.scalar(lane);
        !agree(
            &Difference { lane, got: a.get(lane), want: b.get(lane), scalar },
            &Rule::stated(Tolerance::EXACT, scalar),
        )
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
        compare(got, want, |scalar, _| Rule::stated(Tolerance::EXACT, scalar))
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
    fn an_unwritten_lane_never_equals_a_written_one() {
        let (mut got, mut want) = (floats("int", &[1.0, 2.0]), floats("int", &[1.0, 2.0]));
        got.unwritten.insert(1);
        assert_eq!(exact(&got, &want).unwrap().first.got, None);
        want.unwritten.insert(1);
        assert_eq!(exact(&got, &want), None);
    }

    #[test]
    fn vectors_compare_with_scalars_lane_by_lane() {
        let values = [0.1, 0.2, 0.3, 0.4, 0.5, 0.6];
        assert_eq!(exact(&floats("float3", &values), &floats("double", &values)), None);
    }
}
