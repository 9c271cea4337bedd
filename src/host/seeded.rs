//! The settings of every property test: the same cases on each run, and few enough to be quick.

use proptest::test_runner::{Config, RngSeed};

pub fn config() -> Config {
    Config { cases: 400, rng_seed: RngSeed::Fixed(0xc1_91a7), failure_persistence: None, ..Config::default() }
}
