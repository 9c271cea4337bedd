//! What an exported program does, whatever its language.

use std::collections::BTreeMap;

use super::Language;
use super::data::{self, Computation};
use super::items::count_commands;
use super::spelling::Names;
use super::steps::Steps;
use crate::data::Type;
use crate::device::protocol::Memory;
use crate::diagnostic::{Diagnostic, Result};
use crate::lang::expr::Env;
use crate::lang::init::{Context, Store};
use crate::plan::{Buffer, Input, Plan};
use crate::results::{Outcome, VariantResult};
use crate::text::human;

/// Of all embedded inputs together. They take twice that as text.
const EMBEDDED_BYTES: usize = 4 << 20;
/// Of one variant, counting the body of a loop once.
const WRITTEN_LAUNCHES: usize = 10_000;

/// A function that makes an input.
pub struct Maker<'a> {
    pub function: String,
    pub input: &'a Input,
    /// `None` embeds its bytes.
    pub computation: Option<Computation>,
}

impl Maker<'_> {
    /// The inputs that the function takes.
    pub fn reads(&self) -> impl Iterator<Item = &String> {
        self.computation.iter().flat_map(|computation| &computation.reads)
    }

    /// `x: float[1K] = random(0, 1)`
    pub fn description(&self) -> String {
        let Input { name, init, contents, .. } = self.input;
        format!("{name}: {} = {}", contents.describe(), init.text())
    }
}

/// A function that runs one variant.
pub struct Run<'a> {
    pub function: String,
    pub result: &'a VariantResult,
    pub plan: &'a Plan,
    /// The name of the constant that holds its source.
    pub source: String,
    /// Indices into the makers, in an order in which they can be called.
    pub makers: Vec<usize>,
    /// Those of both passes, each once.
    pub buffers: Vec<&'a Buffer>,
    pub setup: Option<Steps<'a>>,
    pub timed: Steps<'a>,
}

impl Run<'_> {
    pub fn has_input(&self, buffer: &Buffer) -> bool {
        self.plan.inputs.iter().any(|input| input.name == buffer.name)
    }

    /// The buffers whose variables hold the results, each with its final name.
    pub fn outputs(&self) -> impl Iterator<Item = (&Buffer, &str)> {
        let buffers = &self.plan.timed.buffers;
        let final_name = |position: usize| {
            let named = (0..buffers.len()).find(|&named| self.timed.swaps.actual(named) == position);
            buffers[named.unwrap_or(position)].name.as_str()
        };
        // With no launch, the buffers as they start are all that there is to print.
        let is_output = |(buffer, name): &(&Buffer, &str)| match self.plan.launches_nothing() {
            true => !buffer.is_scratch && (buffer.contents.is_some() || buffer.usage.written),
            false => self.result.buffer(name).is_some_and(|found| found.is_output()),
        };
        buffers
            .iter()
            .enumerate()
            .map(move |(position, buffer)| (buffer, final_name(position)))
            .filter(is_output)
    }

    pub fn needs_device_queue(&self) -> bool {
        self.plan.passes().any(|pass| pass.needs_device_queue)
    }
}

#[derive(Default)]
pub struct Host<'a> {
    pub seed: u64,
    /// Names of constants, and what they hold.
    pub sources: Vec<(String, String)>,
    pub types: Vec<(String, &'a Type)>,
    pub makers: Vec<Maker<'a>>,
    pub runs: Vec<Run<'a>>,
    names: Names,
}

impl<'a> Host<'a> {
    pub fn new(outcome: &'a Outcome, language: Language) -> Result<Self> {
        let mut host = Self { seed: outcome.seed, ..Self::default() };
        for result in outcome.variants.iter().filter(|variant| super::can_export(variant)) {
            if let Some(plan) = &result.plan {
                host.add_run(result, plan, language)?;
            }
        }
        host.check_embedded()?;
        Ok(host)
    }

    /// The name of the constant that describes a type of some buffer or input.
    pub fn type_name(&self, ty: &Type) -> &str {
        self.types.iter().find(|(_, known)| *known == ty).map_or("", |(name, _)| name)
    }

    /// Whether it calls anything from OpenCL 2.0.
    pub fn is_modern(&self) -> bool {
        let has_pipe = |run: &Run| run.buffers.iter().any(|buffer| buffer.memory == Memory::Pipe);
        self.runs.iter().any(|run| run.needs_device_queue() || has_pipe(run))
    }

    fn add_run(&mut self, result: &'a VariantResult, plan: &'a Plan, language: Language) -> Result<()> {
        let mut buffers: Vec<&Buffer> = Vec::new();
        for buffer in plan.passes().flat_map(|pass| &pass.buffers) {
            if buffers.iter().all(|known| known.name != buffer.name) {
                buffers.push(buffer);
            }
        }
        let setup = plan.setup.as_ref().map(|setup| Steps::of(setup, language)).transpose()?;
        let timed = Steps::of(&plan.timed, language)?;
        let written: usize = setup.iter().chain([&timed]).map(|steps| count_commands(&steps.items)).sum();
        if written > WRITTEN_LAUNCHES {
            let message = format!(
                "{} has {written} launches that form no loop; the limit is {WRITTEN_LAUNCHES}",
                result.name
            );
            return Err(Diagnostic::input(message).hint("export it with a smaller `repeat` count"));
        }
        buffers
            .iter()
            .filter(|buffer| buffer.memory != Memory::Pipe)
            .for_each(|buffer| self.add_type(&buffer.ty));
        let makers = self.add_makers(plan, &buffers, language);
        let (function, source) = (self.names.fresh("run", &result.name), self.add_source(plan));
        self.runs.push(Run { function, result, plan, source, makers, buffers, setup, timed });
        Ok(())
    }

    fn add_source(&mut self, plan: &Plan) -> String {
        let text = plan.program.text();
        if let Some((name, _)) = self.sources.iter().find(|(_, known)| *known == text) {
            return name.clone();
        }
        let stem = plan.program.code.main.path.file_stem().unwrap_or_default().to_string_lossy();
        let name = self.names.fresh("source", &stem);
        self.sources.push((name.clone(), text));
        name
    }

    fn add_type(&mut self, ty: &'a Type) {
        if self.type_name(ty).is_empty() {
            self.types.push((self.names.fresh("type", &ty.to_string()), ty));
        }
    }

    /// Those of the inputs that `buffers` start from, and of all that these are computed from.
    fn add_makers(&mut self, plan: &'a Plan, buffers: &[&Buffer], language: Language) -> Vec<usize> {
        // The plan's own buffers hold what the setup left, but initializers read what it was given.
        let before_setup: BTreeMap<_, _> =
            plan.inputs.iter().map(|input| (input.name.clone(), input.contents.clone())).collect();
        let (env, store) = (Env { buffers: before_setup, ..plan.env.clone() }, Store::default());
        let context = Context { env: &env, seed: plan.seed, folder: &plan.data_folder, store: &store };
        let mut needed: Vec<String> = buffers.iter().map(|buffer| buffer.name.clone()).collect();
        let mut order = Vec::new();
        for input in plan.inputs.iter().rev() {
            if !needed.contains(&input.name) {
                continue;
            }
            let known = self.makers.iter().position(|maker| maker.input.contents.id == input.contents.id);
            let at = known.unwrap_or_else(|| {
                self.add_type(&input.contents.ty);
                let function = self.names.fresh("make", &input.name);
                let context = Context { env: &input.reading.env(&env), ..context };
                self.makers.push(Maker {
                    function,
                    input,
                    computation: data::computation(input, context, language),
                });
                self.makers.len() - 1
            });
            needed.extend(self.makers[at].reads().cloned());
            order.insert(0, at);
        }
        order
    }

    fn check_embedded(&self) -> Result<()> {
        let embedded =
            || self.makers.iter().filter(|maker| maker.computation.is_none()).map(|maker| maker.input);
        let total: usize = embedded().map(|input| input.contents.bytes.len()).sum();
        let largest = embedded().max_by_key(|input| input.contents.bytes.len());
        let (Some(largest), true) = (largest, total > EMBEDDED_BYTES) else { return Ok(()) };
        let message = format!(
            "the program cannot compute `{}`, so it would embed {} of data; the limit is {}",
            largest.name,
            human::bytes(total as u64),
            human::bytes(EMBEDDED_BYTES as u64)
        );
        let hint = "files and integers past 64 bits are embedded; use less data, or `random` or a plainer expression";
        Err(largest.init.at.error(message).hint(hint))
    }
}
