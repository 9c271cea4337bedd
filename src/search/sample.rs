//! Estimates and draws the allowed combinations of connected axes, where they cannot be listed.

use fastrand::Rng;

use super::grid::Grid;
use super::levels::Level;

/// The values of one axis that are tried on the way to a combination, and the ways that a draw tries.
const GLANCE: usize = 32;
/// An estimate ends at the first of these.
const MOST_PROBES: usize = 1 << 15;
const MOST_TESTS: usize = 1 << 17;
/// With fewer probes that found a combination, even picks have failed.
const LEAST_HITS: usize = 100;

/// How picks are drawn.
#[derive(Clone, Copy)]
enum Spread {
    Even,
    /// Evenly in their logarithm. A limit on a product or a sum leaves only the first values.
    Early,
}

impl Spread {
    fn pick(self, len: usize, random: &mut Rng) -> usize {
        match self {
            Self::Even => random.usize(..len),
            Self::Early => (libm::pow(len as f64 + 1.0, random.f64()) as usize).clamp(1, len) - 1,
        }
    }

    fn chance(self, len: usize, pick: usize) -> f64 {
        match self {
            Self::Even => 1.0 / len as f64,
            Self::Early => libm::log1p(1.0 / (pick as f64 + 1.0)) / libm::log1p(len as f64),
        }
    }
}

pub struct Sample {
    /// About how many combinations are allowed.
    pub size: f64,
    hits: usize,
    spread: Spread,
}

impl Sample {
    pub fn new(levels: &[Level], grid: &Grid) -> Self {
        let even = Self::with(Spread::Even, levels, grid);
        if even.hits >= LEAST_HITS {
            return even;
        }
        std::cmp::max_by_key(Self::with(Spread::Early, levels, grid), even, |sample| sample.hits)
    }

    /// Knuth's estimate of a tree's leaves: the mean, over random paths, of the product of their choices.
    fn with(spread: Spread, levels: &[Level], grid: &Grid) -> Self {
        let (mut picks, mut random) = (vec![0; grid.axes.len()], Rng::with_seed(0));
        let (mut sum, mut probes, mut hits, is_affordable) = (0.0, 0, 0, grid.budget(MOST_TESTS));
        while probes < MOST_PROBES && is_affordable() {
            let product = levels.iter().try_fold(1.0, |product, level| {
                let len = grid.axes[level.axis].len;
                let tries = if level.rules.is_empty() { 1 } else { len.min(GLANCE) };
                let tried = (0..tries).map(|_| spread.pick(len, &mut random));
                let taken: Vec<usize> = tried.filter(|&pick| level.takes(pick, grid, &mut picks)).collect();
                picks[level.axis] = *random.choice(&taken)?;
                Some(product * taken.len() as f64 / tries as f64 / spread.chance(len, picks[level.axis]))
            });
            sum += product.unwrap_or(0.0);
            probes += 1;
            hits += usize::from(product.is_some());
        }
        Self { size: sum / probes as f64, hits, spread }
    }

    /// Tells whether it has found one.
    pub fn draw(&self, levels: &[Level], grid: &Grid, picks: &mut [usize], random: &mut Rng) -> bool {
        let mut passes = |level: &Level| {
            let len = grid.axes[level.axis].len;
            (0..len.min(GLANCE)).any(|_| level.takes(self.spread.pick(len, random), grid, picks))
        };
        (0..GLANCE).any(|_| levels.iter().all(&mut passes))
    }
}
