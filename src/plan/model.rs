//! A variant with nothing left to decide: steps over named buffers, and what to check afterwards.

use std::hash::{DefaultHasher, Hash, Hasher};
use std::sync::Arc;

use super::Knob;
use super::reading::Reading;
use crate::build::{Program, Signature};
use crate::data::{Array, Tolerance, Type};
use crate::device::protocol::{self, Job, KernelInfo, Launch, Memory, Step};
use crate::diagnostic::{Diagnostic, Location};
use crate::files::DataFolder;
use crate::guess::Guess;
use crate::lang::expr::{Env, Expr};
use crate::lang::{Expect, View};
use crate::source::Token;
use crate::source::usage::ParamUse;

#[derive(Clone, Debug)]
pub struct Buffer {
    pub name: String,
    /// What it is called after the last `swap`.
    pub final_name: String,
    pub ty: Type,
    pub shape: Vec<usize>,
    pub memory: Memory,
    /// `None` for an output.
    pub contents: Option<Arc<Array>>,
    /// What the steps of its pass do with it, as far as the front end can tell.
    pub usage: ParamUse,
    pub may_change: bool,
    pub is_scratch: bool,
    pub is_length_guessed: bool,
    /// It has no `arg`, so that even being an output is a guess.
    pub is_unstated: bool,
    pub view: Option<View>,
    pub at: Option<Location>,
}

impl Buffer {
    pub fn len(&self) -> usize {
        self.shape.iter().product()
    }

    pub fn size(&self) -> usize {
        self.len() * self.ty.size()
    }
}

/// Steps that run one after another, and the buffers that they are given.
#[derive(Clone, Debug, Default)]
pub struct Pass {
    pub buffers: Vec<Buffer>,
    /// As a worker is given them.
    pub steps: Vec<Step>,
    pub route: Route,
    /// The text of its formulas and transfers.
    pub places: Vec<Location>,
    /// One for each `run` or `setup` line.
    pub stages: Vec<Stage>,
    /// How many fills and copies it makes.
    pub transfers: usize,
    pub needs_device_queue: bool,
    /// Where loops of no rounds leave nothing to launch: what the first step would have been.
    pub skipped_launch: Option<Launch>,
}

/// The plain steps that those of a pass come to.
#[derive(Clone, Debug, Default)]
pub enum Route {
    /// They are the same, as nothing in them is deferred.
    #[default]
    Fixed,
    /// Until it has run: one round of each open loop, and stand-ins for what is deferred.
    Assumed(Vec<Step>),
    Taken {
        steps: Vec<Step>,
        /// How often the host has waited for the device on the way.
        waits: usize,
        /// If not, the run has stopped early.
        is_whole: bool,
    },
}

#[derive(Clone, Debug)]
pub struct Stage {
    pub signature: Signature,
    /// `None` if it stands in a loop of no rounds.
    pub first_launch: Option<Launch>,
    pub launches: usize,
}

impl Pass {
    pub fn launch_count(&self) -> usize {
        self.stages.iter().map(|stage| stage.launches).sum()
    }

    /// The first launch of each kernel, by their names.
    pub fn kernels(&self) -> Vec<(&Launch, &KernelInfo)> {
        let stages = self.stages.iter();
        let mut kernels: Vec<_> =
            stages.filter_map(|stage| Some((stage.first_launch.as_ref()?, &stage.signature.info))).collect();
        kernels.sort_by_key(|(launch, _)| &launch.kernel);
        kernels.dedup_by_key(|(launch, _)| &launch.kernel);
        kernels
    }

    /// Nothing in these is deferred.
    pub fn plain_steps(&self) -> &[Step] {
        match &self.route {
            Route::Fixed => &self.steps,
            Route::Assumed(steps) | Route::Taken { steps, .. } => steps,
        }
    }

    /// Every launch and transfer, with the buffers that it is really given.
    pub fn commands(&self) -> Vec<Step> {
        protocol::commands(self.plain_steps(), self.buffers.len())
    }

    /// The launches among those.
    pub fn unroll(&self) -> Vec<Launch> {
        self.commands().into_iter().filter_map(Step::into_launch).collect()
    }

    /// The same buffers under other steps, in which nothing is deferred.
    pub fn with_steps(&self, steps: Vec<Step>) -> Self {
        Self {
            buffers: self.buffers.clone(),
            steps,
            route: Route::Fixed,
            places: self.places.clone(),
            stages: self.stages.clone(),
            transfers: self.transfers,
            needs_device_queue: self.needs_device_queue,
            skipped_launch: Some(self.first_launch().clone()),
        }
    }

    /// Of a pass that launches nothing, the one that it skips.
    pub fn first_launch(&self) -> &Launch {
        first_launch(self.plain_steps())
            .or(self.skipped_launch.as_ref())
            .expect("every pass has a `run` line")
    }

    pub fn job(&self, program: &Program) -> Job {
        let buffer = |buffer: &Buffer| protocol::Buffer {
            name: buffer.name.clone(),
            ty: buffer.ty.clone(),
            shape: buffer.shape.clone(),
            memory: buffer.memory,
            contents: buffer.contents.as_ref().and_then(|array| Some((array.id, array.bytes.name()?))),
            may_change: buffer.may_change,
            restore: buffer.may_change,
            is_cleared: false,
        };
        Job {
            program: program.id,
            buffers: self.buffers.iter().map(buffer).collect(),
            steps: self.steps.clone(),
            needs_device_queue: self.needs_device_queue,
            values: None,
        }
    }

    pub fn size(&self) -> usize {
        self.buffers.iter().map(Buffer::size).sum()
    }

    /// Equal only for passes that do the same to the same data.
    pub fn identity(&self, program: &Program) -> u64 {
        let mut hasher = DefaultHasher::new();
        (program.id, &self.steps).hash(&mut hasher);
        self.buffers.iter().for_each(|buffer| {
            (&buffer.name, &buffer.ty, &buffer.shape, buffer.contents.as_ref().map(|array| array.id))
                .hash(&mut hasher)
        });
        hasher.finish()
    }
}

fn first_launch(steps: &[Step]) -> Option<&Launch> {
    steps.iter().find_map(|step| match step {
        Step::Launch(launch) => Some(launch),
        Step::Repeat(repeat) => repeat.rounds().find_map(first_launch),
        _ => None,
    })
}

/// A buffer that an initializer filled, as it was before any `setup` step.
#[derive(Clone, Debug)]
pub struct Input {
    pub name: String,
    pub init: Expr,
    pub reading: Reading,
    pub contents: Arc<Array>,
}

#[derive(Clone, Debug)]
pub struct Plan {
    pub program: Arc<Program>,
    /// Equal only for variants that run the same code on the same data.
    pub identity: (Option<u64>, u64),
    pub seed: u64,
    pub data_folder: Arc<DataFolder>,
    /// Each comes after those that its initializer reads.
    pub inputs: Vec<Input>,
    /// Runs once; what it writes replaces the contents of the buffers of the same names.
    pub setup: Option<Pass>,
    pub timed: Pass,
    pub checks: Vec<Arc<Expect>>,
    pub tolerance: Option<Tolerance>,
    /// The final names of the buffers whose order is free.
    pub unordered: Vec<String>,
    /// What the names in `checks` stand for before the run.
    pub env: Env,
    pub bytes: Option<f64>,
    pub flops: Option<f64>,
    /// Those two as they are stated, since they may follow the rounds that a run takes.
    pub work: [Option<Arc<Expr>>; 2],
    /// Itself before a run has told its route.
    pub as_planned: Option<Arc<Plan>>,
    pub guesses: Vec<Guess>,
    pub is_range_guessed: bool,
    pub warnings: Vec<Diagnostic>,
    pub knobs: Vec<Knob>,
    /// The knobs that the first step's global and local size follow. Changing those instead of the
    /// sizes keeps the buffers in step.
    pub range_knobs: [Option<Knob>; 2],
}

impl Plan {
    /// As it was before any run.
    pub fn planned(&self) -> &Self {
        self.as_planned.as_deref().unwrap_or(self)
    }

    /// The setup, if there is one, and the timed steps.
    pub fn passes(&self) -> impl Iterator<Item = &Pass> {
        self.setup.iter().chain([&self.timed])
    }

    /// The name of the kernel of each `setup` and `run` line.
    pub fn kernels(&self) -> impl Iterator<Item = &str> {
        self.passes().flat_map(|pass| &pass.stages).map(|stage| stage.signature.info.name.as_str())
    }

    /// The tokens of each function that those can reach.
    pub fn code(&self) -> impl Iterator<Item = &[Token]> {
        let tree = &self.program.tree;
        self.kernels().flat_map(|kernel| tree.reachable(kernel)).map(|function| tree.tokens_of(function))
    }

    /// The first timed launch, whose range stands for the variant's.
    pub fn first_launch(&self) -> &Launch {
        self.timed.first_launch()
    }

    /// Whether all its timed launches stand in loops of no rounds, or have empty ranges.
    pub fn launches_nothing(&self) -> bool {
        self.timed.launch_count() == 0
    }

    /// Where the kernel of that launch is defined.
    pub fn kernel_location(&self) -> Option<Location> {
        self.program.kernel_location(&self.first_launch().kernel)
    }

    /// Whether an `expect` checks a slice of the buffer.
    pub fn is_sliced(&self, buffer: &str) -> bool {
        let mut sliced = self.checks.iter().filter(|check| check.slice.is_some());
        sliced.any(|check| check.result.path().is_some_and(|path| path[0] == buffer))
    }

    pub fn is_unordered(&self, buffer: &str) -> bool {
        self.unordered.iter().any(|name| name == buffer)
    }

    /// The bytes of its buffers, counting twice those that both passes are given.
    pub fn size(&self) -> usize {
        self.passes().map(Pass::size).sum()
    }
}

/// The product of the sides, or the most that can be counted.
pub fn items(sides: &[usize]) -> usize {
    sides.iter().fold(1, |items, &side| items.saturating_mul(side))
}
