//! Runs clplay's search on spaces whose every time is known, and prints how close it gets to the best.

#[allow(dead_code, unused_imports, reason = "the benchmark needs only part of it")]
#[path = "../../src/search/mod.rs"]
mod search;
mod spaces;

use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::time::{Duration, Instant};

use clap::Parser;
use search::{Observation, Search};
use spaces::Space;

const BUDGETS: [usize; 3] = [50, 100, 200];

/// The least share after each budget. Those of dedispersion are Kernel Tuner's best.
const TARGETS: [(&str, [f64; 3]); 2] =
    [("convolution", [0.0, 0.90, 0.97]), ("dedispersion", [0.979, 0.989, 0.998])];

#[derive(Parser)]
#[command(name = "scripts/bench search")]
struct Options {
    /// Holds recorded spaces, as KERNEL_DEVICE.csv. Without it, only the modelled spaces run
    folder: Option<PathBuf>,
    /// Searches of each space
    #[arg(long, default_value_t = 20, value_parser = clap::value_parser!(u64).range(1..))]
    seeds: u64,
    /// The seed of the first
    #[arg(long, default_value_t = 1000)]
    seed: u64,
    /// Points that are proposed at once
    #[arg(long, default_value_t = 4, value_parser = clap::value_parser!(u8).range(1..))]
    batch: u8,
    /// Each time is made longer by a random share of up to this
    #[arg(long, default_value_t = 0.0)]
    noise: f64,
    /// A point is cut short at this multiple of the best time so far
    #[arg(long, default_value_t = f64::INFINITY)]
    cut: f64,
}

/// What one search has reached after each budget, and the time that it took for each point.
fn run(space: &Space, seed: u64, options: &Options) -> ([f64; 3], Duration) {
    let mut search = Search::new(vec![space.grid.clone()], seed);
    let (mut random, start) = (fastrand::Rng::with_seed(!seed), Instant::now());
    let optimum = space.times.values().copied().fold(f64::INFINITY, f64::min);
    // The search goes by the time that it was told, and the score by the true time of that point.
    let (mut best, mut shares) = ((f64::INFINITY, f64::INFINITY), Vec::new());
    for _ in 0..BUDGETS[2].div_ceil(options.batch.into()) {
        for point in search.propose(options.batch.into()) {
            let time = space.times[&point.picks];
            let (told, limit) = (time * (1.0 + options.noise * random.f64()), options.cut * best.0);
            let observation = match told {
                f64::INFINITY => Observation::Failed,
                _ if told > limit => Observation::AtLeast(limit),
                _ => Observation::Time(told),
            };
            search.observe(point, observation);
            best = if told < best.0 { (told, time) } else { best };
            shares.push(optimum / best.1);
        }
    }
    let share = |budget: usize| shares.get(budget - 1).or(shares.last()).copied().unwrap_or(0.0);
    (BUDGETS.map(share), start.elapsed() / shares.len().max(1) as u32)
}

fn mean(all: &[([f64; 3], Duration)]) -> ([f64; 3], Duration) {
    let share = |at: usize| all.iter().map(|(shares, _)| shares[at]).sum::<f64>() / all.len() as f64;
    (std::array::from_fn(share), all.iter().map(|(_, time)| *time).sum::<Duration>() / all.len() as u32)
}

fn print_row(name: &str, ([a, b, c], time): ([f64; 3], Duration), verdict: &str) {
    println!("| {name} | {a:.3} | {b:.3} | {c:.3} | {time:.1?} | {verdict} |");
}

fn recorded(folder: &Path) -> Result<Vec<Space>, String> {
    let entries = folder.read_dir().map_err(|error| format!("{}: {error}", folder.display()))?;
    let mut paths: Vec<PathBuf> = entries.flatten().map(|entry| entry.path()).collect();
    paths.retain(|path| path.extension().is_some_and(|extension| extension == "csv"));
    paths.sort();
    if paths.is_empty() {
        return Err(format!("{} has no CSV file", folder.display()));
    }
    paths
        .iter()
        .map(|path| spaces::recorded(path).map_err(|error| format!("{}: {error}", path.display())))
        .collect()
}

fn main() -> ExitCode {
    let options = Options::parse();
    let mut spaces = match options.folder.as_deref().map(recorded).transpose() {
        Ok(spaces) => spaces.unwrap_or_default(),
        Err(error) => {
            eprintln!("error: {error}");
            return ExitCode::from(2);
        }
    };
    spaces.extend([spaces::product(), spaces::stencil()]);
    println!("The best time over the time found, as a mean of {} seeds.\n", options.seeds);
    println!(
        "| Space | 50 points | 100 points | 200 points | Time for a point | Target |\n|---|---|---|---|---|---|"
    );
    let mut status = ExitCode::SUCCESS;
    for family in spaces.chunk_by(|a, b| a.kernel() == b.kernel()) {
        let mut means = Vec::new();
        for space in family {
            let runs: Vec<_> = (0..options.seeds).map(|at| run(space, options.seed + at, &options)).collect();
            print_row(&format!("{}, {} points", space.name, space.times.len()), mean(&runs), "");
            means.push(mean(&runs));
        }
        if let Some((kernel, targets)) = TARGETS.iter().find(|(kernel, _)| *kernel == family[0].kernel()) {
            let is_met = mean(&means).0.iter().zip(targets).all(|(share, target)| share >= target);
            print_row(&format!("**{kernel}**"), mean(&means), if is_met { "met" } else { "**missed**" });
            status = if is_met { status } else { ExitCode::FAILURE };
        }
    }
    status
}
