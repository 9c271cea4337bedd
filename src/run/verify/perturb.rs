//! The same pass on slightly other inputs.

use std::sync::Arc;

use rayon::prelude::*;

use crate::build::ParamKind;
use crate::data::{Array, BLOCK, Block, Layout, Number, Scalar, SharedBytes};
use crate::device::protocol::{Argument, Launch, Step};
use crate::plan::{Pass, Plan};
use crate::source::usage::ParamUse;

/// Which inputs move, and how far.
#[derive(Clone, Copy)]
pub struct Perturbation {
    /// Each number is scaled by a random factor that is at most this far from 1.
    pub share: f64,
    /// The type of the output in question. Inputs that are at least as exact are its *fine* ones.
    pub output: Scalar,
    /// Whether those move, or else the others: integers and narrower floats.
    pub moves_fine: bool,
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
            let is_opaque = buffer.usage.recast && !self.moves_fine && buffer.ty.size() == 1;
            if let Some(contents) = &mut buffer.contents
                && self.moves_any(&contents.layout)
                && !is_opaque
                && (self.moves_steering || !steers(buffer.usage))
            {
                *contents = Arc::new(self.of_array(contents, at as u64)?);
                has_moved = true;
            }
        }
        let mut launches = pass.unroll();
        for launch in &mut launches {
            has_moved |= self.move_values(launch, plan);
        }
        pass.steps = launches.into_iter().map(Step::Launch).collect();
        Ok(has_moved.then_some(pass))
    }

    fn moves(&self, scalar: Scalar) -> bool {
        self.moves_fine == (scalar.is_float() && scalar.size() >= self.output.size())
    }

    fn moves_any(&self, layout: &Layout) -> bool {
        (0..layout.lanes()).any(|lane| self.moves(layout.scalar(lane)))
    }

    fn random(&self, input: u64, block: u64) -> fastrand::Rng {
        fastrand::Rng::with_seed(self.seed << 56 ^ input << 40 ^ block).fork()
    }

    fn scaled(&self, value: f64, random: &mut fastrand::Rng) -> f64 {
        value * (1.0 + self.share * (2.0 * f64::from(random.f32()) - 1.0))
    }

    /// No value leaves the range from zero to the array's extremes, which is all that a kernel may rely on.
    fn of_array(&self, array: &Array, input: u64) -> std::io::Result<Array> {
        let (layout, summary) = (&array.layout, array.summary());
        let (low, high) = (summary.min.min(0.0), summary.max.max(0.0));
        let float = |value: f64, random: &mut fastrand::Rng| {
            if value.is_finite() { self.scaled(value, random).clamp(low, high) } else { value }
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
                    let values = values.into_iter().map(|value| float(value, random));
                    layout.write(moved, 0, &Block::Float(values.collect()));
                }
                numbers => {
                    for lane in (0..lanes).filter(|&lane| self.moves(layout.scalar(lane))) {
                        let number = match numbers.get(lane) {
                            Number::Float(value) => Number::Float(float(value, random)),
                            // Rounded by chance, so that small integers move too.
                            whole => {
                                Number::Int((float(whole.float(), random) + random.f64()).floor() as i128)
                            }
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
            if !self.moves_fine || steers(ParamUse { read: true, ..usage.param(&param.info.name) }) {
                continue;
            }
            let (layout, random) = (Layout::of(ty), &mut self.random(0xffff, at as u64));
            for lane in (0..layout.lanes()).filter(|&lane| self.moves(layout.scalar(lane))) {
                let value = self.scaled(layout.get(bytes, lane).float(), random);
                layout.set(bytes, lane, Number::Float(value));
                has_moved = true;
            }
        }
        has_moved
    }
}
