//! A counter-based generator: value `n` is a hash of `n`, so any block can be made on any thread
//! and a longer buffer starts with the values of a shorter one.
//!
//! Saved seeds must keep giving the same data, so nothing here may change.

use std::f64::consts::TAU;

use multiversion::multiversion;

use crate::data::{Block, Number, Scalar};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Stream(u64);

/// The SplitMix64 finalizer.
fn mix64(mut x: u64) -> u64 {
    x = (x ^ (x >> 30)).wrapping_mul(0xbf58_476d_1ce4_e5b9);
    x = (x ^ (x >> 27)).wrapping_mul(0x94d0_49bb_1331_11eb);
    x ^ (x >> 31)
}

/// Three multiply and xor-shift rounds on 32 bits, which vectorize where 64-bit multiplies do not.
#[inline(always)]
fn mix32(counter: u32, key: u64) -> u32 {
    let mut x = counter.wrapping_add(key as u32).wrapping_mul(0x9e37_79b1);
    x = (x ^ (x >> 15) ^ (key >> 32) as u32).wrapping_mul(0x85eb_ca6b);
    x = (x ^ (x >> 13)).wrapping_mul(0xc2b2_ae35);
    x ^ (x >> 16)
}

/// The largest value of type `scalar` below `limit`.
pub fn below(limit: f64, scalar: Scalar) -> f64 {
    let rounded = scalar.cast(Number::Float(limit)).float();
    match scalar {
        _ if rounded < limit => rounded,
        Scalar::Half => {
            let bits = half::f16::from_f64(rounded).to_bits();
            half::f16::from_bits(if rounded > 0.0 { bits - 1 } else { (bits | 0x8000) + 1 }).to_f64()
        }
        Scalar::Float => (rounded as f32).next_down().into(),
        _ => rounded.next_down(),
    }
}

impl Stream {
    pub fn new(seed: u64, name: &str) -> Self {
        Self(
            name.bytes()
                .fold(mix64(seed ^ 0x636c_706c_6179), |state, byte| mix64(state.wrapping_add(byte.into()))),
        )
    }

    /// Word `plane` of each value from `first` on.
    fn words(self, plane: u64, first: usize, count: usize) -> Vec<u32> {
        #[multiversion(targets("x86_64+avx2"))]
        fn run(key: u64, first: u32, count: u32) -> Vec<u32> {
            (0..count).map(|at| mix32(first.wrapping_add(at), key)).collect()
        }
        let key = |at: usize| mix64(self.0 ^ mix64((at as u64 >> 32 << 2) | plane));
        let in_this_lap = count.min((u32::MAX - first as u32) as usize + 1);
        let mut words = run(key(first), first as u32, in_this_lap as u32);
        words.extend(run(key(first + in_this_lap), 0, (count - in_this_lap) as u32));
        words
    }

    fn long_words(self, first: usize, count: usize) -> impl Iterator<Item = u64> {
        self.words(0, first, count)
            .into_iter()
            .zip(self.words(1, first, count))
            .map(|(high, low)| (u64::from(high) << 32) | u64::from(low))
    }

    /// From `low` up to but not including `high`, even once rounded to `scalar`. A double gets the
    /// float's value with more digits.
    pub fn floats(self, low: f64, high: f64, scalar: Scalar, first: usize, count: usize) -> Block {
        #[multiversion(targets("x86_64+avx2"))]
        fn spread(words: &[u32], low: f64, step: f64, top: f64) -> Vec<f64> {
            words
                .iter()
                .map(|word| low + f64::from((word >> 8) as i32) * step)
                .map(|value| if value < top { value } else { top })
                .collect()
        }
        let (top, span) = (below(high, scalar), high - low);
        Block::Float(match scalar {
            Scalar::Double => self
                .long_words(first, count)
                .map(|word| (low + (word >> 11) as f64 * (span / (1u64 << 53) as f64)).min(top))
                .collect(),
            _ => spread(&self.words(0, first, count), low, span / f64::from(1 << 24), top),
        })
    }

    /// `span` is at most 2^64.
    pub fn integers(self, low: i128, span: u128, first: usize, count: usize) -> Block {
        let values =
            self.long_words(first, count).map(|word| low + ((u128::from(word) * span) >> 64) as i128);
        match i64::try_from(low + span as i128) {
            Ok(_) => Block::Int(values.map(|value| value as i64).collect()),
            Err(_) => values.map(Number::Int).collect(),
        }
    }

    /// By the Box–Muller transform.
    pub fn normal(self, mean: f64, deviation: f64, first: usize, count: usize) -> Vec<f64> {
        let unit = |word: u32| (f64::from(word) + 0.5) / (1u64 << 32) as f64;
        let pairs = self.words(0, first, count).into_iter().zip(self.words(1, first, count));
        pairs
            .map(|(a, b)| mean + deviation * (-2.0 * libm::log(unit(a))).sqrt() * libm::cos(TAU * unit(b)))
            .collect()
    }

    /// Where `at` goes in a shuffle of `0..len`: a Feistel network, walked until it lands in range.
    pub fn shuffled(self, at: usize, len: usize) -> i64 {
        let half = (len.max(16) - 1).ilog2() / 2 + 1;
        let mask = (1u64 << half) - 1;
        let mut value = at as u64;
        loop {
            let (left, right) = (0..6).fold((value >> half, value & mask), |(left, right), round: u64| {
                (right, left ^ (mix64(self.0 ^ (right << 3) ^ round) & mask))
            });
            value = (left << half) | right;
            if value < len as u64 {
                return value as i64;
            }
        }
    }
}
