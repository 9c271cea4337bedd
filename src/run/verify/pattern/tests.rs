use std::sync::Arc;

use super::*;
use crate::data::{Block, LaneSet, Type};

/// Values without any order, none twice.
fn noise(at: usize) -> f64 {
    ((at * at * 31 + at * 7) % 1009 * 8192 + at + 1) as f64
}

struct Case {
    ty: &'static str,
    shape: Vec<usize>,
    global: Vec<usize>,
    local: Option<Vec<usize>>,
}

fn flat(len: usize) -> Case {
    Case { ty: "int", shape: vec![len], global: vec![len], local: None }
}

fn grid(rows: usize, columns: usize) -> Case {
    Case { ty: "int", shape: vec![rows, columns], global: vec![columns, rows], local: None }
}

impl Case {
    fn of(self, ty: &'static str) -> Self {
        Self { ty, ..self }
    }

    fn in_groups(self, local: &[usize]) -> Self {
        Self { local: Some(local.to_vec()), ..self }
    }

    fn says(&self, want: impl Fn(usize) -> f64, got: impl Fn(usize) -> f64) -> String {
        let ty = Type::named(self.ty).unwrap();
        let lanes = self.shape.iter().product::<usize>() * ty.lanes();
        let array = |value: &dyn Fn(usize) -> f64| {
            Array::from_block(ty.clone(), self.shape.clone(), &Block::Float((0..lanes).map(value).collect()))
        };
        let (got, values) = (array(&got).unwrap(), Arc::new(array(&want).unwrap()));
        let mut wrong = LaneSet::default();
        (0..lanes).filter(|&lane| got.get(lane) != values.get(lane)).for_each(|lane| wrong.insert(lane));
        let found = Pattern::find(&got, &Wanted { values, wrong }, &self.global, self.local.as_deref());
        found.map(|pattern| pattern.to_string()).unwrap_or_default()
    }

    fn place(&self, is_wrong: impl Fn(usize) -> bool) -> String {
        let said = self.says(noise, |at| if is_wrong(at) { -7.0 } else { noise(at) });
        said.trim_start_matches("the wrong ones are ").to_owned()
    }

    fn moved(&self, source: impl Fn(usize) -> usize) -> String {
        self.says(noise, |at| noise(source(at)))
    }
}

#[test]
fn steps_and_stretches_of_a_flat_array() {
    let case = flat(256);
    assert_eq!(case.place(|i| i % 16 == 0), "every 16th element");
    assert_eq!(case.place(|i| i % 2 == 1), "every 2nd element from index 1");
    assert_eq!(case.place(|i| i % 3 != 0), "all but every 3rd element");
    assert_eq!(case.place(|i| i >= 200), "the last 56 elements, from index 200");
    assert_eq!(case.place(|i| i < 10), "the first 10 elements");
    assert_eq!(case.place(|i| (30..40).contains(&i)), "elements 30 to 39");
}

#[test]
fn work_groups() {
    let case = flat(256).in_groups(&[64]);
    assert_eq!(case.place(|i| i >= 64), "all but the first group");
    assert_eq!(case.place(|i| i >= 192), "the last group");
    let rounded_up = Case { shape: vec![250], ..case };
    assert_eq!(rounded_up.place(|i| i >= 192), "the last group");
    assert_eq!(
        grid(8, 12).in_groups(&[4, 4]).place(|i| i / 12 >= 4 || i % 12 >= 4),
        "all but the first group"
    );
}

#[test]
fn rows_columns_and_borders() {
    let case = grid(8, 12);
    let is_edge = |i: usize| [0, 7].contains(&(i / 12)) || [0, 11].contains(&(i % 12));
    assert_eq!(case.place(|i| i % 12 == 11), "the last column");
    assert_eq!(case.place(|i| i % 12 == 5), "column 5");
    assert_eq!(case.place(|i| i < 12), "the first row");
    assert_eq!(case.place(|i| i >= 12), "all but the first row");
    assert_eq!(case.place(|i| i % 12 >= 8), "the last 4 columns, from index 8");
    assert_eq!(case.place(is_edge), "the border");
    assert_eq!(case.place(|i| !is_edge(i)), "all but the border");
    assert_eq!(Case { shape: vec![96], ..case }.place(|i| i % 12 == 0), "the first column");
}

#[test]
fn one_lane_of_a_vector() {
    assert_eq!(flat(32).of("int4").place(|lane| lane % 4 == 3), "all in .w");
    assert_eq!(flat(32).of("int4").place(|lane| lane % 8 == 1), "in .y of every 2nd element");
}

#[test]
fn values_that_are_right_by_luck_are_counted_and_a_stray_wrong_one_ends_the_claim() {
    let case = flat(256).in_groups(&[64]);
    assert_eq!(case.place(|i| i >= 64 && i != 99 && i != 200), "all but the first group (except 2 of those)");
    assert_eq!(case.place(|i| i >= 64 || i == 3), "");
    assert_eq!(flat(4096).place(|i| i % 16 == 0 || i == 4001), "");
    assert_eq!(flat(4096).moved(|i| if i == 4001 { 7 } else { 4095 - i }), "");
    assert_eq!(flat(4096).says(noise, |i| noise(i) * if i == 4001 { 3.0 } else { 2.0 }), "");
}

#[test]
fn shifts_allow_anything_at_the_edge() {
    assert_eq!(flat(64).moved(|i| i + 1), "the result is shifted by one: [i] holds what [i + 1] should");
    assert_eq!(
        flat(64).moved(|i| i.saturating_sub(3)),
        "the result is shifted by 3: [i] holds what [i - 3] should"
    );
    assert_eq!(
        grid(8, 12).moved(|i| i + 12),
        "the result is shifted by one row: [row, col] holds what [row + 1, col] should"
    );
    assert_eq!(
        flat(64).says(|i| i as f64, |i| i as f64 + 1.0),
        "the result is shifted by one: [i] holds what [i + 1] should, or else each wrong one is 1 too large"
    );
}

#[test]
fn reversals_and_transposes() {
    assert_eq!(flat(50).moved(|i| 49 - i), "the result is reversed");
    assert_eq!(flat(48).in_groups(&[16]).moved(|i| i ^ 15), "each block of 16 is reversed");
    assert_eq!(grid(6, 8).moved(|i| i ^ 7), "each row is reversed");
    assert_eq!(grid(8, 8).moved(|i| i % 8 * 8 + i / 8), "the result is transposed");
    assert_eq!(grid(6, 8).moved(|i| i % 6 * 8 + i / 6), "the result is transposed");
    assert_eq!(grid(6, 8).moved(|i| i % 8 * 6 + i / 8), "the result is transposed");
}

#[test]
fn tiles() {
    let within = |i: usize| (i / 64 / 16 * 16 + i % 16) * 64 + i % 64 / 16 * 16 + i / 64 % 16;
    assert_eq!(
        grid(96, 64).in_groups(&[16, 16]).moved(within),
        "each 16×16 tile is in its place, but transposed"
    );
    let swapped = |i: usize| (i % 32 / 8 * 8 + i / 32 % 8) * 32 + i / 32 / 8 * 8 + i % 8;
    assert_eq!(
        grid(32, 32).moved(swapped),
        "the 8×8 tiles are in the wrong places, with row and column swapped"
    );
}

#[test]
fn factors_and_offsets_hold_up_to_rounding() {
    let want = |i: usize| (noise(i) / 1e6).sin();
    let says = |got: fn(f64) -> f64| flat(100).of("float").says(want, |i| got(want(i)));
    assert_eq!(says(|x| 2.0 * x), "each wrong one is 2 times the wanted value");
    assert_eq!(says(|x| x / 3.0), "each wrong one is 1/3 of the wanted value");
    assert_eq!(says(|x| -x), "each wrong one is of the opposite sign");
    assert_eq!(says(|x| x - 0.1), "each wrong one is 0.1 too small");
    assert_eq!(says(|x| 2.0 * x + 0.001), "");
    assert_eq!(
        grid(8, 12).says(noise, |i| if i % 12 == 11 { 0.0 } else { noise(i) }),
        "the wrong ones are the last column, and each is 0"
    );
}

#[test]
fn tiny_constant_and_random_results_have_no_pattern() {
    assert_eq!(grid(2, 2).place(|i| i % 2 == 1), "");
    assert_eq!(flat(4).moved(|i| 3 - i), "");
    assert_eq!(flat(256).says(|_| 3.0, |_| 6.0), "");
    assert_eq!(flat(256).says(|i| (i % 2) as f64, |i| ((i + 1) % 2) as f64), "");
    assert_eq!(flat(256).place(|i| i > 0), "");
    let mut random = fastrand::Rng::with_seed(1);
    for share in (1..100).map(|percent| f64::from(percent) / 100.0) {
        let is_wrong: Vec<bool> = (0..64).map(|_| random.f64() < share).collect();
        for case in [flat(64).in_groups(&[16]), grid(8, 8).in_groups(&[4, 4])] {
            assert_eq!(case.place(|i| is_wrong[i]), "", "{is_wrong:?}");
        }
    }
}
