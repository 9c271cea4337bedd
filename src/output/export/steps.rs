//! The launches of a pass, with the loops that planning unrolled rolled up again.

use crate::build::{ParamKind, Signature};
use crate::data::{Number, Scalar, Type};
use crate::device::protocol::{Argument, Step};

/// A `swap` doubles the period of a `repeat`, so this is well above the length of any usual body.
const LONGEST_PERIOD: usize = 32;
const FEWEST_ROUNDS: usize = 3;

pub struct Launch<'a> {
    /// As it is in the first round.
    pub step: &'a Step,
    pub signature: &'a Signature,
    /// How much each argument grows from one round to the next.
    pub strides: Vec<i128>,
}

impl Launch<'_> {
    /// The type of a by-value parameter.
    pub fn value_type(&self, at: usize) -> Option<&Type> {
        match &self.signature.params.get(at)?.kind {
            ParamKind::Value(ty) => Some(ty),
            _ => None,
        }
    }

    /// What a scalar argument adds to its first value in round `t`, such as ` + 2 * t`.
    pub fn growth(&self, at: usize) -> String {
        match self.strides[at] {
            0 => String::new(),
            1 => " + t".to_owned(),
            stride @ ..0 => format!(" - {} * t", -stride),
            stride => format!(" + {stride} * t"),
        }
    }

    /// The strides that lead to `later` in so many rounds, if it differs only in whole scalars.
    fn strides_to(&self, later: &Step, rounds: usize) -> Option<Vec<i128>> {
        let step = self.step;
        if (step.stage, &step.global, &step.local, &step.offset)
            != (later.stage, &later.global, &later.local, &later.offset)
        {
            return None;
        }
        let stride = |(at, pair): (usize, (&Argument, &Argument))| match (pair, self.value_type(at)) {
            ((first, second), _) if first == second => Some(0),
            ((Argument::Value(first), Argument::Value(second)), Some(&Type::Scalar(scalar))) => {
                let distance = small_whole(scalar, second)? - small_whole(scalar, first)?;
                (distance % rounds as i128 == 0).then_some(distance / rounds as i128)
            }
            _ => None,
        };
        step.arguments.iter().zip(&later.arguments).enumerate().map(stride).collect()
    }
}

/// A value that both languages count with exactly, whatever its type.
fn small_whole(scalar: Scalar, bytes: &[u8]) -> Option<i128> {
    let number: Number = scalar.read(bytes);
    number.exact_int().filter(|value| value.abs() < 1 << 48 && scalar != Scalar::Half)
}

pub struct Loop<'a> {
    /// 1 for launches that do not repeat.
    pub rounds: usize,
    pub body: Vec<Launch<'a>>,
}

/// `signatures` has one for each stage.
pub fn roll<'a>(mut steps: &'a [Step], signatures: &'a [Signature]) -> Vec<Loop<'a>> {
    let mut loops = Vec::new();
    while !steps.is_empty() {
        let periods = 1..=LONGEST_PERIOD.min(steps.len() / FEWEST_ROUNDS);
        let candidates = periods.rev().map(|period| with_period(steps, period, signatures));
        // Among equals the last wins, which has the shortest body.
        let best = candidates
            .filter(|found| found.rounds >= FEWEST_ROUNDS)
            .max_by_key(|found| (found.rounds - 1) * found.body.len())
            .unwrap_or_else(|| with_period(&steps[..1], 1, signatures));
        steps = &steps[best.rounds * best.body.len()..];
        loops.push(best);
    }
    loops
}

/// The longest loop with a body of `period` launches that `steps` starts with.
fn with_period<'a>(steps: &'a [Step], period: usize, signatures: &'a [Signature]) -> Loop<'a> {
    let launch = |step: &'a Step| Launch {
        step,
        signature: &signatures[step.stage],
        strides: vec![0; step.arguments.len()],
    };
    let mut found = Loop { rounds: 1, body: steps[..period].iter().map(launch).collect() };
    for round in steps.chunks_exact(period).skip(1) {
        let strides = found.body.iter().zip(round).map(|(first, step)| first.strides_to(step, found.rounds));
        let Some(strides) = strides.collect::<Option<Vec<_>>>() else { break };
        if found.rounds == 1 {
            found.body.iter_mut().zip(strides).for_each(|(launch, strides)| launch.strides = strides);
        } else if !found.body.iter().map(|launch| &launch.strides).eq(&strides) {
            break;
        }
        found.rounds += 1;
    }
    found
}
