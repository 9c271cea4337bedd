//! The same pass on slightly other inputs.

use std::sync::Arc;

use rayon::prelude::*;

use crate::build::ParamKind;
use crate::data::{Array, BLOCK, Block, Layout, Number, Scalar, SharedBytes};
use crate::device::protocol::{Argument, Launch};
use crate::plan::{Pass, Plan};
use crate::source::usage::ParamUse;

/// Which inputs move, and how far.
#[derive(Clone, Copy)]
pub struct Perturbation {
    /// Each number has a random step of up to this share of its size.
    pub share: f64,
    /// It takes so many of those towards zero, each exactly the same. `None` is one step either way.
    pub steps: Option<u32>,
    /// The type of the output in question. Inputs that are at least as exact are its *fine* ones.
    pub output: Scalar,
    /// Whether the others move too: integers and narrower floats.
    pub moves_coarse: bool,
    /// Whether buffers move too whose values choose an index or end a loop.
    pub moves_steering: bool,
    pub seed: u64,
}

fn steers(usage: ParamUse) -> bool {
    !usage.read || usage.indexes || usage.bounds_loop || usage.steps_loop || usage.atomic
}

impl Perturbation {
    /// `None` if it has no input of the kind that moves.
    pub fn apply(&self, plan: &Plan) -> std::io::Result<Option<Pass>> {
        let mut pass = plan.timed.clone();
        let mut has_moved = false;
        for (at, buffer) in pass.buffers.iter_mut().enumerate() {
            // An integer that is read through a cast may be anything.
            let is_opaque = buffer.usage.recast && buffer.ty.size() == 1;
            if let Some(contents) = &mut buffer.contents
                && self.moves_any(&contents.layout)
                && !is_opaque
                && (self.moves_steering || !steers(buffer.usage))
            {
                *contents = Arc::new(self.of_array(contents, at as u64)?);
                has_moved = true;
            }
        }
        for step in &mut pass.steps {
            step.change_launches(&mut |launch| has_moved |= self.move_values(launch, plan));
        }
        Ok(has_moved.then_some(pass))
    }

    fn moves(&self, scalar: Scalar) -> bool {
        self.moves_coarse || (scalar.is_float() && scalar.size() >= self.output.size())
    }

    fn moves_any(&self, layout: &Layout) -> bool {
        (0..layout.lanes()).any(|lane| self.moves(layout.scalar(lane)))
    }

    fn random(&self, input: u64, block: u64) -> fastrand::Rng {
        fastrand::Rng::with_seed(self.seed << 56 ^ input << 40 ^ block).fork()
    }

    fn moved(&self, value: f64, scalar: Scalar, random: &mut fastrand::Rng) -> f64 {
        let chance = f64::from(random.f32());
        let Some(steps) = self.steps else { return value * (1.0 + self.share * (2.0 * chance - 1.0)) };
        // A whole number of the value's last bits, so that no step is rounded.
        let last_bit = 2.0 * scalar.roundoff() * f64::from_bits(value.to_bits() & f64::INFINITY.to_bits());
        let step = (self.share * chance * value / last_bit).round() * last_bit;
        if step.is_finite() { value - f64::from(steps) * step } else { value }
    }

    /// No value leaves the range from zero to the array's extremes, which is all that a kernel may rely on.
    fn of_array(&self, array: &Array, input: u64) -> std::io::Result<Array> {
        let (layout, summary) = (&array.layout, array.summary());
        let (low, high) = (summary.min.min(0.0), summary.max.max(0.0));
        let float = |value: f64, lane: usize, random: &mut fastrand::Rng| {
            if value.is_finite() {
                self.moved(value, layout.scalar(lane), random).clamp(low, high)
            } else {
                value
            }
        };
        let mut bytes = SharedBytes::new(array.bytes.len())?;
        let block_bytes = BLOCK.div_ceil(layout.lanes()) * layout.stride;
        let blocks = bytes.par_chunks_mut(block_bytes).zip(array.bytes.par_chunks(block_bytes));
        blocks.enumerate().for_each(|(block, (moved, original))| {
            moved.copy_from_slice(original);
            let (random, lanes) =
                (&mut self.random(input, block as u64), original.len() / layout.stride * layout.lanes());
            match layout.read(original, 0, lanes) {
                Block::Float(values) if layout.is_dense() => {
                    let values = values.into_iter().map(|value| float(value, 0, random));
                    layout.write(moved, 0, &Block::Float(values.collect()));
                }
                numbers => {
                    for lane in (0..lanes).filter(|&lane| self.moves(layout.scalar(lane))) {
                        let number = match numbers.get(lane) {
                            Number::Float(value) => Number::Float(float(value, lane, random)),
                            // Rounded by chance, so that small integers move too.
                            whole => Number::Int(
                                (float(whole.float(), lane, random) + random.f64()).floor() as i128
                            ),
                        };
                        layout.set(moved, lane, number);
                    }
                }
            }
        });
        Ok(Array::new(array.ty.clone(), array.shape.clone(), bytes))
    }

    /// Moves the floats that are passed by value, alike in every launch. Integers are too often sizes.
    fn move_values(&self, launch: &mut Launch, plan: &Plan) -> bool {
        let (params, usage) =
            (&plan.timed.stages[launch.stage].signature.params, plan.program.usage(&launch.kernel));
        let mut has_moved = false;
        for (at, (param, argument)) in params.iter().zip(&mut launch.arguments).enumerate() {
            let (ParamKind::Value(ty), Argument::Value(bytes)) = (&param.kind, argument) else { continue };
            if steers(ParamUse { read: true, ..usage.param(&param.info.name) }) {
                continue;
            }
            let (layout, random) = (Layout::of(ty), &mut self.random(0xffff, at as u64));
            let moves = |scalar: Scalar| scalar.is_float() && self.moves(scalar);
            for lane in (0..layout.lanes()).filter(|&lane| moves(layout.scalar(lane))) {
                let value = self.moved(layout.get(bytes, lane).float(), layout.scalar(lane), random);
                layout.set(bytes, lane, Number::Float(value));
                has_moved = true;
            }
        }
        has_moved
    }
}
