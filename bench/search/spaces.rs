//! Spaces whose every time is known: recorded ones, and two models of other shapes.

use std::collections::HashMap;
use std::error::Error;
use std::path::Path;
use std::sync::Arc;

use crate::search::{Axis, Grid, Rule};

pub struct Space {
    pub name: String,
    pub grid: Grid,
    /// Of each allowed point. That of a failed point is infinite.
    pub times: Arc<HashMap<Vec<usize>, f64>>,
}

impl Space {
    /// Its name without the device.
    pub fn kernel(&self) -> &str {
        self.name.rsplit_once('_').map_or(&self.name, |(kernel, _)| kernel)
    }
}

fn axes(values: &[Vec<f64>]) -> Vec<Axis> {
    values.iter().cloned().map(|own| Axis::new(own.len(), move |pick| Some(own[pick]))).collect()
}

/// A CSV file with a heading, and a row for each allowed point: its values, then its time if it has one.
pub fn recorded(path: &Path) -> Result<Space, Box<dyn Error>> {
    let mut rows: Vec<(Vec<f64>, f64)> = Vec::new();
    for line in std::fs::read_to_string(path)?.lines().skip(1) {
        let (values, time) = line.rsplit_once(',').ok_or("a row has no time")?;
        let time = if time.is_empty() { f64::INFINITY } else { time.parse()? };
        rows.push((values.split(',').map(str::parse).collect::<Result<_, _>>()?, time));
    }
    let mut values = vec![Vec::new(); rows.first().ok_or("there are no rows")?.0.len()];
    for (axis, own) in values.iter_mut().enumerate() {
        own.extend(rows.iter().map(|(row, _)| row[axis]));
        own.sort_by(f64::total_cmp);
        own.dedup();
    }
    let picks = |row: &[f64]| {
        row.iter().zip(&values).map(|(value, own)| own.partition_point(|own| own < value)).collect()
    };
    let times: Arc<HashMap<Vec<usize>, f64>> =
        Arc::new(rows.iter().map(|(row, time)| (picks(row), *time)).collect());
    let listed = times.clone();
    let rule = Rule::new((0..values.len()).collect(), move |picks| listed.contains_key(picks));
    let name = path.file_stem().unwrap_or_default().to_string_lossy().into_owned();
    Ok(Space { name, grid: Grid::new(axes(&values), vec![rule]), times })
}

/// The axes that it reads, and a test of their values.
type Condition = (&'static [usize], fn(&[f64]) -> bool);

fn modelled<const N: usize>(
    name: &str,
    values: [Vec<f64>; N],
    conditions: &[Condition],
    time: impl Fn([f64; N]) -> f64,
) -> Space {
    let rule = |&(read, test): &Condition| {
        let values = values.clone();
        Rule::new(read.to_vec(), move |picks| {
            test(&read.iter().map(|&axis| values[axis][picks[axis]]).collect::<Vec<_>>())
        })
    };
    let grid = Grid::new(axes(&values), conditions.iter().map(rule).collect());
    let timed = |picks: Vec<usize>| {
        let time = time(std::array::from_fn(|axis| values[axis][picks[axis]]));
        (picks, time)
    };
    let times = Arc::new(grid.clone().in_order(usize::MAX).map(timed).collect());
    Space { name: name.to_owned(), grid, times }
}

/// A compiler's luck: a factor from 1 to 1 + `size`, which is the same for the same key.
fn quirk(size: f64, key: &[f64]) -> f64 {
    let seed = key.iter().fold(1, |seed: u64, part| fastrand::Rng::with_seed(seed ^ part.to_bits()).u64(..));
    1.0 + size * fastrand::Rng::with_seed(seed).f64()
}

/// How much a GPU loses to idle lanes, to too few warps and to spilled registers. Infinite if the group does not fit.
fn stall(items: f64, registers: f64, local_bytes: f64) -> f64 {
    let warps = (items / 32.0).ceil();
    let groups = (2048.0 / warps / registers.min(255.0))
        .min(98_304.0 / local_bytes)
        .min(64.0 / warps)
        .min(16.0)
        .floor();
    warps * 32.0 / items * (1.0 + 4.0 / (groups * warps)) * (registers / 255.0).max(1.0).powi(2)
}

/// A model of a tiled matrix product, with the parameters and rules of CLBlast's.
pub fn product() -> Space {
    let powers = |low: u32, high: u32| (low..=high).map(|power| f64::from(1 << power)).collect::<Vec<_>>();
    let (tile, group, vector, flag) = (|| powers(4, 7), || powers(3, 5), || powers(0, 3), || vec![0.0, 1.0]);
    let values = [
        tile(),
        tile(),
        powers(4, 5),
        group(),
        group(),
        group(),
        group(),
        vector(),
        vector(),
        flag(),
        flag(),
        flag(),
        flag(),
    ];
    let divides: fn(&[f64]) -> bool = |v| v[0] % (v[1] * v[2]) == 0.0;
    let loads: fn(&[f64]) -> bool = |v| v[0] % (v[1] * v[2] / v[3]) == 0.0;
    let conditions: [Condition; 6] = [
        (&[0, 3, 7], divides),
        (&[1, 4, 8], divides),
        (&[0, 5, 7], divides),
        (&[1, 6, 8], divides),
        (&[2, 3, 4, 5], loads),
        (&[2, 3, 4, 6], loads),
    ];
    modelled("modelled product", values, &conditions, |point| {
        let [m, n, k, x, y, load_x, load_y, wide_m, wide_n, strided_m, strided_n, local_a, local_b] = point;
        let (own_m, own_n) = (m / x, n / y);
        let side = |tile: f64, own: f64, wide: f64, strided: f64, local: f64, loaders: f64| {
            let conflicts = if strided == 0.0 && own > wide { 1.4 } else { 1.0 };
            let read = (1.0 + 2.0 / wide.min(4.0)) * conflicts / own;
            let staging = 24.0 / tile * (1.0 + 16.0 / (loaders * wide)) + 3.0 / k;
            (if local == 1.0 { 0.6 * read + staging / 2.0 } else { 2.0 * read })
                * quirk(0.25, &[tile, wide, local])
        };
        let work = 1.0
            + side(n, own_n, wide_m, strided_m, local_a, load_x)
            + side(m, own_m, wide_n, strided_n, local_b, load_y);
        let registers = 24.0 + own_m * own_n + 2.0 * (own_m + own_n);
        work * stall(x * y, registers, 4.0 * k * (local_a * m + local_b * n))
            * quirk(0.2, &[own_m, own_n, x])
            * quirk(0.06, &point)
    })
}

/// A model of a stencil that takes several steps in local memory.
pub fn stencil() -> Space {
    let counts = |high: u32| (1..=high).map(f64::from).collect::<Vec<_>>();
    let widths = [1, 2, 4, 8, 16].into_iter().chain((32..=1024).step_by(32)).map(f64::from).collect();
    let values = [
        widths,
        vec![1.0, 2.0, 4.0, 8.0, 16.0, 32.0],
        counts(10),
        counts(10),
        counts(10),
        counts(10),
        vec![0.0, 1.0],
    ];
    let conditions: [Condition; 3] = [
        (&[0, 1], |v| (32.0..=1024.0).contains(&(v[0] * v[1]))),
        (&[4, 5], |v| v[0] % v[1] == 0.0),
        (&[0, 1, 2, 3, 4, 6], |v| {
            (v[0] * v[2] + 2.0 * v[4]) * (v[1] * v[3] + 2.0 * v[4]) * (2.0 + v[5]) <= 12_288.0
        }),
    ];
    modelled("modelled stencil", values, &conditions, |point| {
        let [x, y, tile_x, tile_y, steps, unroll, is_cached] = point;
        let (width, height) = (x * tile_x + 2.0 * steps, y * tile_y + 2.0 * steps);
        let rounds = (width / x).ceil() * (height / y).ceil();
        let traffic = 6.0 / steps * (8.0 / x).max(1.0) + if is_cached == 1.0 { 0.0 } else { 0.5 };
        (1.0 + 0.2 / unroll + traffic) * rounds / (tile_x * tile_y)
            * stall(x * y, 24.0 + rounds * unroll.sqrt(), 4.0 * width * height * (2.0 + is_cached))
            * quirk(0.2, &[tile_x, tile_y])
            * quirk(0.15, &[steps, unroll, is_cached])
            * quirk(0.06, &point)
    })
}
