use std::collections::HashSet;

use super::allowed::Count;
use super::cholesky::{Cholesky, dot};
use super::*;

/// The whole numbers from 1 on, so a value is its pick plus 1.
fn counting(len: usize) -> Axis {
    Axis::new(len, |pick| Some(pick as f64 + 1.0))
}

fn words(len: usize) -> Axis {
    Axis::new(len, |_| None)
}

fn grid(lens: &[usize], rules: Vec<Rule>) -> Grid {
    Grid::new(lens.iter().copied().map(counting).collect(), rules)
}

/// The points that it tries, four at a time.
fn run(search: &mut Search, count: usize, mut fare: impl FnMut(&Point) -> Observation) -> Vec<Point> {
    let mut tried = Vec::new();
    for _ in 0..count / 4 {
        for point in search.propose(4) {
            search.observe(point.clone(), fare(&point));
            tried.push(point);
        }
    }
    assert_eq!(tried.iter().collect::<HashSet<_>>().len(), tried.len(), "a point came twice");
    tried
}

/// 1 at `best`, and more with each step away from it.
fn bowl(point: &Point, best: &[usize]) -> f64 {
    1.0 + point
        .picks
        .iter()
        .zip(best)
        .map(|(&pick, &best)| pick.abs_diff(best).pow(2) as f64 / 20.0)
        .sum::<f64>()
}

#[test]
fn a_factor_gives_the_inverse_of_its_matrix() {
    let entry = |i: usize, j: usize| 1.0 / (1.0 + i.abs_diff(j) as f64);
    let row = |i: usize| (0..11).map(|j| entry(i, j)).collect::<Vec<_>>();
    let mut factor = Cholesky::default();
    (0..11).for_each(|i| factor.push(&row(i)[..i], 1.0));
    let inverse = factor.inverse();
    for (i, j) in (0..11).flat_map(|i| (0..11).map(move |j| (i, j))) {
        let column: Vec<f64> = (0..11).map(|k| inverse[j.max(k)][j.min(k)]).collect();
        assert!((dot(&row(i), &column) - f64::from(i == j)).abs() < 1e-12, "{i}, {j}");
    }
}

#[test]
fn small_grids_are_exhausted_however_their_points_fare() {
    let below = || Rule::new(vec![0, 1], |picks| picks[0] < picks[1]);
    let grids = vec![
        grid(&[6, 6], vec![below()]),
        grid(&[], Vec::new()),
        grid(&[3, 1], vec![below()]),
        Grid::new(vec![words(3), counting(4)], Vec::new()).pinned(1, 2),
    ];
    let kinds =
        [Observation::Failed, Observation::Time(0.0), Observation::Time(f64::NAN), Observation::AtLeast(2.0)];
    for kinds in kinds.chunks(1).chain([&kinds[..]]) {
        let (mut search, mut kinds) = (Search::new(grids.clone(), 0), kinds.iter().cycle());
        assert_eq!(search.count(), Count { points: 15 + 1 + 3, is_exact: true });
        search.observe(Point { grid: 0, picks: vec![0, 1] }, Observation::Failed);
        let tried = run(&mut search, 40, |_| *kinds.next().unwrap());
        assert_eq!(tried.len(), 18);
        assert!(tried.iter().all(|point| grids[point.grid].allows(&point.picks)));
    }
}

#[test]
fn the_first_points_are_found_without_counting_up_to_them() {
    let rules =
        vec![Rule::new(vec![0], |picks| picks[0] == 7), Rule::new(vec![1, 0], |picks| picks[1] > picks[0])];
    let first: Vec<_> = grid(&[1000, 1000, 1000], rules.clone()).in_order(17).collect();
    assert_eq!(first, [[7, 8, 0], [7, 8, 1]]);
    assert_eq!(Vec::from_iter(grid(&[9, 10], rules).in_order(100)), [[7, 8], [7, 9]]);
    assert_eq!(grid(&[], Vec::new()).in_order(100).count(), 1);
}

#[test]
fn the_seed_decides_the_points() {
    let tried = |seed| {
        let mut search = Search::new(vec![grid(&[6, 6, 6], Vec::new())], seed);
        run(&mut search, 16, |point| Observation::Time(bowl(point, &[1, 2, 3])))
    };
    assert_eq!(tried(1), tried(1));
    assert_ne!(tried(1), tried(2));
}

#[test]
fn the_best_of_thousands_is_found_among_failures_noise_and_points_cut_short() {
    let axes = vec![counting(8), counting(8), Axis::new(8, |pick| Some(-0.25 * pick as f64)), words(5)];
    let (mut search, mut random) =
        (Search::new(vec![Grid::new(axes, Vec::new())], 0), fastrand::Rng::with_seed(0));
    let tried = run(&mut search, 60, |point| {
        let time = bowl(point, &[5, 2, 6]) * if point.picks[3] == 3 { 1.0 } else { 1.3 };
        match time * (1.0 + 0.02 * random.f64()) {
            _ if point.picks[0] + point.picks[1] > 9 => Observation::Failed,
            time if time > 3.0 => Observation::AtLeast(3.0),
            time => Observation::Time(time),
        }
    });
    assert!(tried.iter().any(|point| point.picks == [5, 2, 6, 3]));
    // Chance would make it 6 of the last 40.
    assert!(tried[20..].iter().filter(|point| point.picks[0] + point.picks[1] > 9).count() < 6);
}

#[test]
fn a_round_size_is_found_among_a_million() {
    let mut search = Search::new(vec![grid(&[1 << 20, 3], Vec::new())], 0);
    let tried = run(&mut search, 32, |point| {
        let size = point.picks[0] as f64 + 1.0;
        Observation::Time((size / 512.0 + 512.0 / size) * if size % 32.0 == 0.0 { 1.0 } else { 1.5 })
    });
    assert!(tried.iter().any(|point| point.picks[0] + 1 == 512));
}

#[test]
fn rules_that_leave_a_tiny_share_are_counted_and_kept() {
    // Ten values from 1 to 12, of which each divides the next. For 12 alone there are 550 such chains.
    let divides =
        |at: usize| Rule::new(vec![at, at + 1], move |picks| (picks[at + 1] + 1) % (picks[at] + 1) == 0);
    let chains = grid(&[12; 10], (0..9).map(divides).collect());
    let mut search = Search::new(vec![chains.clone()], 0);
    assert_eq!(search.count(), Count { points: 1 + 5 * 10 + 2 * 55 + 2 * 100 + 220 + 550, is_exact: true });
    let tried = run(&mut search, 12, |point| Observation::Time(bowl(point, &[2; 10])));
    assert!(tried.len() == 12 && tried.iter().all(|point| chains.allows(&point.picks)));
}

#[test]
fn a_count_that_would_take_long_is_an_estimate() {
    let ordered = Rule::new(vec![0, 1, 2], |picks| picks[0] < picks[1] && picks[1] < picks[2]);
    let Count { points, is_exact } = Search::new(vec![grid(&[1000; 3], vec![ordered])], 0).count();
    assert!(!is_exact && points.abs_diff(1000 * 999 * 998 / 6) < points / 10, "{points}");
}

#[test]
fn one_limit_on_many_axes_is_estimated_and_searched() {
    let limit = Rule::new((0..9).collect(), |picks| picks.iter().sum::<usize>() <= 6);
    let limited = grid(&[10; 9], vec![limit]);
    let mut search = Search::new(vec![limited.clone()], 0);
    // 15 choose 6, of a billion.
    assert!(search.count().points.abs_diff(5005) < 1000, "{:?}", search.count());
    let tried = run(&mut search, 12, |point| Observation::Time(bowl(point, &[1; 9])));
    assert!(tried.len() == 12 && tried.iter().all(|point| limited.allows(&point.picks)));
}

#[test]
fn the_faster_grid_gets_most_of_the_points() {
    let mut search = Search::new(vec![grid(&[5, 5, 5], Vec::new()), grid(&[8, 8], Vec::new())], 0);
    let tried =
        run(&mut search, 40, |point| Observation::Time(bowl(point, &[2; 3]) * [3.0, 1.0][point.grid]));
    assert!((9..=13).contains(&tried.iter().filter(|point| point.grid == 0).count()));
}

#[test]
fn importance_is_the_share_of_the_variance_and_noise_has_none() {
    let importance = |effects: [f64; 4]| {
        let (mut search, mut random) =
            (Search::new(vec![grid(&[6; 4], Vec::new())], 0), fastrand::Rng::with_seed(0));
        run(&mut search, 40, |point| {
            let log: f64 = point.picks.iter().zip(effects).map(|(&pick, effect)| pick as f64 * effect).sum();
            Observation::Time((log + 0.02 * random.f64()).exp())
        });
        search.importance(0)
    };
    let shares = importance([0.1, 0.0, -0.2, 0.0]).unwrap();
    assert!(
        shares.iter().zip([0.2, 0.0, 0.8, 0.0]).all(|(share, want)| (share - want).abs() < 0.06),
        "{shares:?}"
    );
    assert_eq!(importance([0.0; 4]), None);
}

#[test]
fn a_long_history_gives_a_bounded_model_with_its_best_points() {
    let mut history = history::History::default();
    (0..5000).for_each(|at| history.observe(vec![at], at.abs_diff(1234) as f64));
    history.observe(vec![1234], 9999.0);
    let modelled = history.modelled();
    assert!(modelled.len() <= history::MOST_MODELLED && history.observed.len() == 5000);
    assert_eq!([modelled[0].0, modelled[1].0], [[1233], [1235]]);
}
