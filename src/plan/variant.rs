//! A variant with nothing left to decide: steps over named buffers, and what to check afterwards.

use std::hash::{DefaultHasher, Hash, Hasher};
use std::sync::Arc;

use crate::build::{Program, Signature};
use crate::data::{Array, Number, Tolerance, Type};
use crate::device::protocol::{self, Job, Memory, Step};
use crate::diagnostic::{Diagnostic, Location};
use crate::lang::directive::View;
use crate::lang::expr::{Env, Expr};
use crate::source::scan::ParamUse;

/// Why there is no variant.
#[derive(Clone, Debug)]
pub enum Rejection {
    /// The directives are wrong, on any device.
    Invalid(Diagnostic),
    /// It cannot run as it stands, which may be no failure.
    Unfit(Diagnostic, Obstacle),
}

/// What keeps a variant from running. The later ones are excused more readily.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Obstacle {
    /// Its sizes do not fit each other, as some points of any sweep do not.
    Sizes,
    /// It is past a limit of this device, or needs a feature that the device lacks.
    Device,
    /// The source itself leaves the kernel out on this device.
    SwitchedOff,
}

impl From<Diagnostic> for Rejection {
    fn from(diagnostic: Diagnostic) -> Self {
        Self::Invalid(diagnostic)
    }
}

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
    /// What the steps of its pass do with it, as far as the scan can tell.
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
    pub steps: Vec<Step>,
    pub needs_device_queue: bool,
}

impl Pass {
    pub fn job(&self, program: &Program) -> Job {
        let buffer = |buffer: &Buffer| protocol::Buffer {
            name: buffer.name.clone(),
            ty: buffer.ty.clone(),
            shape: buffer.shape.clone(),
            memory: buffer.memory,
            contents: buffer.contents.as_ref().and_then(|array| Some((array.id, array.bytes.name()?))),
            may_change: buffer.may_change,
            restore: buffer.may_change,
        };
        Job {
            program: program.id,
            buffers: self.buffers.iter().map(buffer).collect(),
            steps: self.steps.clone(),
            needs_device_queue: self.needs_device_queue,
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

/// A buffer that an initializer filled, as it was before any `setup` step.
#[derive(Clone, Debug)]
pub struct Input {
    pub name: String,
    pub init: Expr,
    pub contents: Arc<Array>,
}

/// One `expect`.
#[derive(Clone, Debug)]
pub struct Check {
    pub result: Expr,
    pub wanted: Expr,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Guess {
    /// What was guessed and why.
    pub text: String,
    /// The directive that would state it.
    pub directive: String,
    /// The kernel that it is about; `None` for the whole file.
    pub kernel: Option<String>,
}

impl Guess {
    /// The argument that it gives a value or contents.
    pub fn valued_argument(&self) -> Option<&str> {
        let (subject, _) = self.directive.strip_prefix("arg ")?.split_once(" = ")?;
        subject.split('[').next()
    }
}

/// A number that a key can step.
#[derive(Clone, Debug, PartialEq)]
pub struct Knob {
    /// `let`, `define` or `arg`.
    pub word: &'static str,
    pub name: String,
    pub value: Number,
}

#[derive(Clone, Debug)]
pub struct Variant {
    pub program: Arc<Program>,
    /// Equal only for variants that run the same code on the same data.
    pub identity: (u64, u64),
    pub seed: u64,
    pub data_folder: std::path::PathBuf,
    /// Each comes after those that its initializer reads.
    pub inputs: Vec<Input>,
    /// Runs once; what it writes replaces the contents of the buffers of the same names.
    pub setup: Pass,
    pub timed: Pass,
    /// The signature of each timed stage's kernel.
    pub stages: Vec<Signature>,
    pub setup_stages: Vec<Signature>,
    pub checks: Vec<Check>,
    pub tolerance: Option<Tolerance>,
    /// What the names in `checks` stand for before the run.
    pub env: Env,
    pub bytes: Option<f64>,
    pub flops: Option<f64>,
    pub guesses: Vec<Guess>,
    pub is_range_guessed: bool,
    /// Other guesses are to be tried if it writes nothing.
    pub is_tentative: bool,
    pub warnings: Vec<Diagnostic>,
    pub knobs: Vec<Knob>,
    /// The knobs that the first step's global and local size follow. Changing those instead of the
    /// sizes keeps the buffers in step.
    pub range_knobs: [Option<Knob>; 2],
}

impl Variant {
    pub fn first_step(&self) -> &Step {
        &self.timed.steps[0]
    }
}
