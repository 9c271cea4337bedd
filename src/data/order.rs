//! Lines up two arrays whose order is free.

use rayon::prelude::*;

use super::{Array, Number, Selection};

/// For each selected element of `got`, the selected element of `want` that has the same rank when both
/// are sorted. Both count from the start of the selection. `want` is read in elements of `got`'s size.
pub fn partners(got: &Array, want: &Array, selection: &Selection) -> Vec<usize> {
    let [got_order, want_order] = [got, want].map(|array| sorted_order(array, selection, got.layout.lanes()));
    let mut partners = vec![0; got_order.len()];
    for (own, partner) in got_order.into_iter().zip(want_order) {
        partners[own] = partner;
    }
    partners
}

/// `want` with its selected elements moved to their `partners`.
pub fn lined_up(
    want: &Array,
    selection: &Selection,
    per_element: usize,
    partners: &[usize],
) -> std::io::Result<Array> {
    let (mut lined_up, width) = (want.copy()?, selection.lanes.len());
    lined_up.unwritten.extend(want.unwritten.iter().filter(|&lane| !selection.contains(lane, per_element)));
    for position in 0..selection.len() {
        let from = selection.lane(partners[position / width] * width + position % width, per_element);
        let to = selection.lane(position, per_element);
        want.layout.set(&mut lined_up.bytes, to, want.layout.get(&want.bytes, from));
        if want.unwritten.contains(from) {
            lined_up.unwritten.insert(to);
        }
    }
    Ok(lined_up)
}

/// Elements are sorted by their first selected lane, then by their second, and so on.
fn sorted_order(array: &Array, selection: &Selection, per_element: usize) -> Vec<usize> {
    let key = |position: usize| {
        let lane = selection.lane(position, per_element);
        sort_key(array.get(lane), array.layout.scalar(lane).is_signed())
    };
    let keys: Vec<u64> = (0..selection.len()).into_par_iter().map(key).collect();
    let width = selection.lanes.len();
    let mut order: Vec<(u64, usize)> = keys.iter().copied().step_by(width).zip(0..).collect();
    let rest = |element: usize| &keys[element * width + 1..(element + 1) * width];
    order.par_sort_unstable_by(|a, b| {
        a.0.cmp(&b.0).then_with(|| rest(a.1).cmp(rest(b.1))).then(a.1.cmp(&b.1))
    });
    order.into_iter().map(|(_, element)| element).collect()
}

/// Numbers come first, then NaN, then what was never written.
fn sort_key(number: Option<Number>, is_signed: bool) -> u64 {
    const SIGN: u64 = 1 << 63;
    match number {
        None => u64::MAX,
        Some(Number::Int(value)) if is_signed => value as u64 ^ SIGN,
        Some(Number::Int(value)) => value as u64,
        Some(Number::Float(value)) if value.is_nan() => u64::MAX - 1,
        Some(Number::Float(value)) if value < 0.0 => !value.to_bits(),
        Some(Number::Float(value)) => value.to_bits() | SIGN,
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::data::{Block, Type};

    fn line_up(ty: &str, got: &[f64], want: &[f64], elements: std::ops::Range<usize>) -> Vec<f64> {
        let ty = Type::named(ty).unwrap();
        let [got, want] = [got, want].map(|values| {
            Array::from_block(ty.clone(), vec![values.len() / ty.lanes()], &Block::Float(values.to_vec()))
                .unwrap()
        });
        let selection = Selection { elements, ..Selection::all_of(&got) };
        let lined_up = lined_up(&want, &selection, ty.lanes(), &partners(&got, &want, &selection)).unwrap();
        lined_up.read(0, want.lanes()).into_floats()
    }

    #[test]
    fn the_same_values_in_another_order_line_up_exactly() {
        for ty in ["int", "long", "float", "double"] {
            let got = [3.0, -7.0, 0.0, 3.0, -1.0];
            assert_eq!(line_up(ty, &got, &[-1.0, 3.0, 3.0, 0.0, -7.0], 0..5), got, "{ty}");
        }
    }

    #[test]
    fn elements_move_whole_and_only_within_the_selection() {
        let (got, want) = ([9.0, 9.0, 1.0, 5.0, 1.0, 2.0], [0.0, 0.0, 1.0, 2.0, 1.0, 4.0]);
        assert_eq!(line_up("float2", &got, &want, 1..3), [0.0, 0.0, 1.0, 4.0, 1.0, 2.0]);
    }
}
