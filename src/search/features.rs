//! Describes a point by the things about its values that tend to decide a kernel's speed.

use super::values::Values;

/// Up to here a size is a count of something, such as a tile's rows, and any may be the best.
const SMALL: f64 = 8.0;
const WARP: f64 = 32.0;

/// Each names the axes that it reads.
#[derive(Clone, Copy)]
enum Feature {
    /// Which value it is, where there is no more to say: a switch, or a word.
    Choice(usize),
    /// Which value it is, as any may behave unlike its neighbours.
    Identity(usize),
    Rank(usize),
    /// Its logarithm.
    Magnitude(usize),
    PowerOfTwo(usize),
    /// How often 2 divides it.
    Alignment(usize),
    /// The logarithm of a product, such as a work-group's size or a tile's area.
    Product(usize, usize),
    /// Whether that product fills whole warps.
    Warps(usize, usize),
}

impl Feature {
    /// How much it counts before anything is learned.
    fn usual_weight(self) -> f64 {
        match self {
            Self::Rank(_) => 1.4,
            Self::Choice(_) | Self::Product(..) => 1.0,
            Self::Magnitude(_) => 0.7,
            Self::Alignment(_) => 0.5,
            Self::PowerOfTwo(_) | Self::Warps(..) => 0.35,
            Self::Identity(_) => 0.2,
        }
    }
}

pub struct Features {
    pub axes: Vec<Values>,
    all: Vec<Feature>,
}

impl Features {
    pub fn new(axes: Vec<Values>) -> Self {
        let mut all = Vec::new();
        for (at, values) in axes.iter().enumerate().filter(|(_, values)| values.len() > 1) {
            if !values.are_ordered() {
                all.push(Feature::Choice(at));
                continue;
            }
            all.extend([Feature::Identity(at), Feature::Rank(at)]);
            // Among powers of two, the rank says all this.
            if values.are_sizes() && !values.numbers().all(is_power_of_two) {
                all.push(Feature::PowerOfTwo(at));
                if values.greatest() > SMALL {
                    all.extend([Feature::Magnitude(at), Feature::Alignment(at)]);
                }
            }
        }
        // The sides of one thing are stated one after the other. All pairs would be too many to learn.
        let sizes: Vec<usize> = (0..axes.len()).filter(|&at| axes[at].are_sizes()).collect();
        for (&a, &b) in sizes.iter().zip(sizes.iter().skip(1)) {
            all.push(Feature::Product(a, b));
            if axes[a].greatest() * axes[b].greatest() >= 4.0 * WARP {
                all.push(Feature::Warps(a, b));
            }
        }
        Self { axes, all }
    }

    /// The more axes there are, the less each is likely to matter.
    pub fn usual_weights(&self) -> impl Iterator<Item = f64> {
        let varied = self.axes.iter().filter(|values| values.len() > 1).count().max(4);
        self.all.iter().map(move |feature| feature.usual_weight() / varied as f64)
    }

    /// Each feature's values span at most 1, or are whole numbers that only tell things apart.
    pub fn of(&self, picks: &[usize]) -> Vec<f64> {
        let axes = &self.axes;
        let numbers: Vec<f64> = axes.iter().zip(picks).map(|(values, &pick)| values.number(pick)).collect();
        let span = |at: usize| axes[at].greatest() / axes[at].least();
        let value = |feature: &Feature| match *feature {
            Feature::Choice(at) | Feature::Identity(at) => picks[at] as f64,
            Feature::Rank(at) => axes[at].rank(numbers[at]),
            Feature::Magnitude(at) => logarithm(numbers[at], span(at)),
            Feature::PowerOfTwo(at) => f64::from(is_power_of_two(numbers[at])),
            Feature::Alignment(at) => f64::from((numbers[at] as u64).trailing_zeros().min(8)) / 8.0,
            Feature::Product(a, b) => logarithm(numbers[a] * numbers[b], span(a) * span(b)),
            Feature::Warps(a, b) => f64::from((numbers[a] * numbers[b] / WARP).fract() == 0.0),
        };
        self.all.iter().map(value).collect()
    }

    /// How many of its sizes are neither small nor powers of two.
    pub fn odd_sizes(&self, picks: &[usize]) -> usize {
        let sizes = self.all.iter().filter_map(|feature| match *feature {
            Feature::PowerOfTwo(at) => Some(self.axes[at].number(picks[at])),
            _ => None,
        });
        sizes.filter(|&size| size > SMALL && !is_power_of_two(size)).count()
    }
}

fn is_power_of_two(size: f64) -> bool {
    (size as u64).is_power_of_two()
}

/// An axis that was only sampled may yet hide a value below 1.
fn logarithm(size: f64, base: f64) -> f64 {
    libm::log2(size.max(1.0)) / libm::log2(base)
}
