//! Settles the range and the arguments of every launch, round by round. Loops stay loops.

use std::sync::Arc;

use super::binding::Binding;
use super::buffers::Draft;
use super::context::{Notes, PlanContext};
use super::model::{Stage, items};
use super::{Pass, PlanError, fit};
use crate::build::{self, Param, ParamKind};
use crate::device::protocol::{Argument, Feature, Launch, Repeat, Space, Step};
use crate::diagnostic::{Diagnostic, Location, Result};
use crate::host::limits;
use crate::lang;
use crate::lang::expr::Expr;

pub struct PassBuilder<'a, 'b> {
    /// Those of the setup, then those of the timed steps.
    bindings: &'a mut [Binding<'b>],
    /// The binding of stage 0.
    first: usize,
    drafts: &'a [Draft],
    context: &'a PlanContext<'a>,
    notes: &'a mut Notes,
    pass: Pass,
    /// For the name of each of the pass's buffers, the buffer that it stands for after the swaps so far.
    swapped: Vec<usize>,
    launches: usize,
    rounds: usize,
}

impl<'a, 'b> PassBuilder<'a, 'b> {
    pub fn new(
        bindings: &'a mut [Binding<'b>],
        own: std::ops::Range<usize>,
        drafts: &'a [Draft],
        context: &'a PlanContext<'a>,
        notes: &'a mut Notes,
    ) -> Self {
        let stage = |binding: &Binding| Stage {
            signature: binding.signature.clone(),
            first_launch: None,
            launches: 0,
        };
        let pass = Pass { stages: bindings[own.clone()].iter().map(stage).collect(), ..Pass::default() };
        Self {
            bindings,
            first: own.start,
            drafts,
            context,
            notes,
            pass,
            swapped: Vec::new(),
            launches: 0,
            rounds: 0,
        }
    }

    pub fn build(mut self, steps: &[lang::Step]) -> Result<Pass, PlanError> {
        self.pass.steps = self.steps(steps)?;
        self.bind_skipped()?;
        for (named, &actual) in self.swapped.iter().enumerate() {
            self.pass.buffers[actual].final_name = self.pass.buffers[named].name.clone();
        }
        let tree = &self.context.program.tree;
        let launched = self.pass.stages.iter().filter(|stage| stage.launches > 0);
        let mut features =
            launched.flat_map(|stage| build::needed_features(tree, Some(&stage.signature.info.name)));
        self.pass.needs_device_queue = features.any(|(feature, _)| feature == Feature::DeviceEnqueue);
        Ok(self.pass)
    }

    /// A step in a loop of no rounds still has its buffers, to be checked and shown, but it uses none.
    fn bind_skipped(&mut self) -> Result<(), PlanError> {
        let usages: Vec<_> = self.pass.buffers.iter().map(|buffer| buffer.usage).collect();
        for stage in 0..self.pass.stages.len() {
            if self.pass.stages[stage].launches > 0 {
                continue;
            }
            // Beside steps that run, it need not fit the device.
            let skipped = self.settle(stage);
            if self.launches == 0 && self.pass.skipped_launch.is_none() {
                self.pass.skipped_launch = Some(skipped?);
            }
        }
        for (at, buffer) in self.pass.buffers.iter_mut().enumerate() {
            buffer.usage = usages.get(at).copied().unwrap_or_default();
        }
        Ok(())
    }

    fn steps(&mut self, steps: &[lang::Step]) -> Result<Vec<Step>, PlanError> {
        let settle = |step: &lang::Step| match step {
            lang::Step::Run(stage) => self.launch(*stage).map(Step::Launch),
            lang::Step::Swap { names, .. } => Ok(Step::Swap(self.swap(names)?)),
            lang::Step::Repeat { count, counter, body, .. } => {
                self.repeat(count, counter.as_deref(), body).map(Step::Repeat)
            }
        };
        steps.iter().map(settle).collect()
    }

    fn repeat(
        &mut self,
        count: &Expr,
        counter: Option<&str>,
        body: &[lang::Step],
    ) -> Result<Repeat, PlanError> {
        let rounds = self.bindings[self.first].env.count(count, 0, "a `repeat` count")?;
        self.rounds = self.rounds.saturating_add(rounds);
        let mut repeat = Repeat::default();
        for round in 0..rounds {
            // Rounds are limited too, since nested loops need not launch anything.
            if self.rounds > 2 * limits::LAUNCHES || rounds.max(self.launches) > limits::LAUNCHES {
                let error = count
                    .at
                    .error(format!("this makes more than the limit of {} launches", limits::LAUNCHES));
                return Err(error.hint("repeat less often, or loop inside the kernel").into());
            }
            if let Some(counter) = counter {
                for binding in self.bindings.iter_mut() {
                    binding.set_counter(counter, round, self.context)?;
                }
            }
            repeat.push_round(self.steps(body)?);
        }
        Ok(repeat)
    }

    fn swap(&mut self, [a, b]: &[Location; 2]) -> Result<[usize; 2]> {
        let pair = [self.buffer(a.spelling(), Some(a))?, self.buffer(b.spelling(), Some(b))?];
        let [first, second] = pair.map(|at| &self.pass.buffers[at].ty);
        if first != second {
            let error = a.error(format!("a buffer of {first} cannot be swapped with one of {second}"));
            return Err(error.hint("give both the same type"));
        }
        self.swapped.swap(pair[0], pair[1]);
        Ok(pair)
    }

    /// The index in the pass of the buffer that starts with this name.
    fn buffer(&mut self, name: &str, at: Option<&Location>) -> Result<usize> {
        if let Some(known) = self.pass.buffers.iter().position(|buffer| buffer.name == name) {
            return Ok(known);
        }
        let Some(draft) = self.drafts.iter().find(|draft| draft.buffer.name == name) else {
            let error = Diagnostic::input(format!("no step of this variant uses `{name}`")).at(at);
            return Err(error.suggest(name, self.drafts.iter().map(|draft| draft.buffer.name.as_str())));
        };
        let index = self.pass.buffers.len();
        self.pass.buffers.push(draft.buffer.clone());
        self.swapped.push(index);
        Ok(index)
    }

    fn launch(&mut self, stage: usize) -> Result<Launch, PlanError> {
        let launch = self.settle(stage)?;
        self.launches += 1;
        let stage = &mut self.pass.stages[stage];
        stage.launches += 1;
        stage.first_launch.get_or_insert_with(|| launch.clone());
        Ok(launch)
    }

    fn settle(&mut self, stage: usize) -> Result<Launch, PlanError> {
        let binding = &self.bindings[self.first + stage];
        let (site, signature, device) = (binding.site, binding.signature, &self.context.program.device);
        self.notes.kernel = Some(site.kernel.clone());
        let mut launch = binding.launch_without_arguments(stage, self.context, self.notes)?;
        fit::range(&launch, site, signature, device)?;
        for (param, passed) in binding.params() {
            let argument = self.argument(&launch, param, passed)?;
            launch.arguments.push(argument);
        }
        fit::on_chip_memory(&launch, site, signature, |at| &self.pass.buffers[self.swapped[at]], device)?;
        Ok(launch)
    }

    fn argument(&mut self, launch: &Launch, param: &'b Param, passed: Option<&'b Expr>) -> Result<Argument> {
        let binding = &mut self.bindings[self.first + launch.stage];
        match &param.kind {
            ParamKind::Value(ty) => {
                let value = binding.value(param, ty, passed, self.context, self.notes)?;
                let bytes = value.bytes.to_vec();
                if passed.is_none() {
                    binding.env.arguments.insert(param.info.name.clone(), Arc::new(value));
                }
                Ok(Argument::Value(bytes))
            }
            ParamKind::Local(_) => {
                binding.local_memory(param, passed, group_items(launch), self.context, self.notes)
            }
            ParamKind::Sampler => binding.sampler(param, passed, self.notes),
            ParamKind::Buffer(_) | ParamKind::Image(_) | ParamKind::Pipe(_) => {
                let (used, site) = (binding.usage.param(&param.info.name), binding.site);
                let name = binding.planned_name(Binding::buffer_name(param, passed)?);
                let named = self.buffer(name, site.at.as_ref())?;
                let buffer = &mut self.pass.buffers[self.swapped[named]];
                buffer.usage = buffer.usage.merge(used);
                // `const` can be cast away.
                let may_cast = used.recast && param.info.space != Space::Constant;
                buffer.may_change |= !param.info.is_read_only || used.written || may_cast;
                Ok(Argument::Buffer(named))
            }
        }
    }
}

/// The work-items of a group; a usual number where the driver chooses.
fn group_items(launch: &Launch) -> usize {
    launch.local.as_deref().map_or(256, |local| items(local).min(1 << 20))
}
