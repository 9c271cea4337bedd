//! Judges a miss by how the values around it have rounded.

use crate::data::{Array, Difference};
use crate::run::verify::matching::Matched;

/// How many values on each side are looked at.
const REACH: usize = 64;
const LAST_BITS: u64 = 4;
const MARGIN: f64 = 8.0;
/// Cancelling by chance makes at most one in so many values miss.
const RARITY: usize = 20;

/// Takes away the misses that are no larger than those in the last bits of the values around them. So
/// two kernels that round alike are excused nothing, however large those values are.
pub fn excuse(got: &Array, matched: &mut Matched, ceiling: f64) {
    let want = &*matched.values;
    let Some(misses) = matched.misses.take_if(|misses| misses.lanes.len() <= got.lanes() / RARITY) else {
        return;
    };
    let per_element = got.layout.lanes();
    let allowed = |lane: usize| {
        let first = lane.saturating_sub(REACH * per_element) / per_element * per_element + lane % per_element;
        let around = (first..got.lanes()).step_by(per_element).take(2 * REACH + 1);
        let differences = around.map(|lane| Difference::at(lane, got, want));
        let rounded =
            differences.filter(|difference| difference.ulps().is_some_and(|ulps| ulps <= LAST_BITS));
        ceiling.min(MARGIN * rounded.map(|difference| difference.absolute()).fold(0.0, f64::max))
    };
    let is_close = |lane: usize| Difference::at(lane, got, want).absolute() <= ceiling;
    matched.misses = misses.beyond(got, want, |lane| if is_close(lane) { allowed(lane) } else { 0.0 });
}
