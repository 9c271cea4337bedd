//! Settles the steps of a pass, round by round. Loops stay loops.

use std::collections::BTreeSet;
use std::ops::Range;

use super::binding::Binding;
use super::buffers::is_memory;
use super::deferrer::Deferrer;
use super::model::{Route, Stage};
use super::{Pass, PlanError, launches, transfers};
use crate::build;
use crate::device::protocol::{self, Feature, Launch, Loop, Repeat, Step, StepFormula};
use crate::diagnostic::Result;
use crate::host::limits;
use crate::lang;
use crate::lang::expr::{Expr, Literal, Term};

pub struct PassBuilder<'a, 'b> {
    /// Those of the setup, then those of the timed steps.
    bindings: &'a mut [Binding<'b>],
    /// The binding of stage 0.
    first: usize,
    deferrer: Deferrer<'a>,
    stages: Vec<Stage>,
    /// How many of the loops around the step in hand have rounds that only the run will tell.
    open_loops: usize,
    /// The launches and transfers so far.
    commands: usize,
    rounds: usize,
}

/// The names of the buffers that some launch of these `bindings`, or one of the other `steps`, may change.
pub fn changing_buffers(bindings: &[Binding], steps: &[lang::Step]) -> Result<BTreeSet<String>> {
    let mut names = Vec::new();
    for binding in bindings {
        for (param, passed) in binding.params().filter(|(param, _)| is_memory(&param.kind)) {
            names.extend(binding.buffer_name(param, passed)?.filter(|_| binding.may_change(param)));
        }
    }
    for step in lang::Step::all(steps) {
        match step {
            lang::Step::Swap { names: pair, .. } => names.extend(pair.iter().map(|name| name.spelling())),
            _ => names.extend(step.overwritten()),
        }
    }
    Ok(names.into_iter().map(str::to_owned).collect())
}

impl<'a, 'b> PassBuilder<'a, 'b> {
    pub fn new(bindings: &'a mut [Binding<'b>], own: Range<usize>, mut deferrer: Deferrer<'a>) -> Self {
        let stage = |binding: &Binding| Stage {
            signature: binding.signature.clone(),
            first_launch: None,
            launches: 0,
        };
        let stages = bindings[own.clone()].iter().map(stage).collect();
        deferrer.has_begun = own.start > 0;
        Self { bindings, first: own.start, deferrer, stages, open_loops: 0, commands: 0, rounds: 0 }
    }

    pub fn build(mut self, steps: &[lang::Step]) -> Result<Pass, PlanError> {
        let steps = self.steps(steps)?;
        let skipped_launch = self.bind_skipped()?;
        self.withdraw_open_values();
        let tree = &self.deferrer.context.program.tree;
        let launched = self.stages.iter().filter(|stage| stage.launches > 0);
        let needs_device_queue = launched
            .flat_map(|stage| build::needed_features(tree, Some(&stage.signature.info.name)))
            .any(|(feature, _)| feature == Feature::DeviceEnqueue);
        Ok(Pass {
            buffers: self.deferrer.buffers.finish(),
            route: if protocol::are_fixed(&steps) {
                Route::Fixed
            } else {
                Route::Assumed(protocol::outline(&steps))
            },
            steps,
            places: self.deferrer.places,
            transfers: self.commands - self.stages.iter().map(|stage| stage.launches).sum::<usize>(),
            stages: self.stages,
            needs_device_queue,
            skipped_launch,
        })
    }

    /// A step in a loop of no rounds still has its buffers, to be checked and shown, but it uses none.
    /// Gives the first such launch, if there is no other.
    fn bind_skipped(&mut self) -> Result<Option<Launch>, PlanError> {
        let usages: Vec<_> = self.deferrer.buffers.all.iter().map(|buffer| buffer.usage).collect();
        let launches_nothing = self.stages.iter().all(|stage| stage.launches == 0);
        let mut first = None;
        for stage in (0..self.stages.len()).filter(|&stage| self.stages[stage].launches == 0) {
            // Beside steps that run, it need not fit the device.
            let skipped = launches::settle(&mut self.deferrer, &mut self.bindings[self.first + stage], stage);
            if launches_nothing && first.is_none() {
                first = Some(skipped?);
            }
        }
        for (at, buffer) in self.deferrer.buffers.all.iter_mut().enumerate() {
            buffer.usage = usages.get(at).copied().unwrap_or_default();
        }
        Ok(first)
    }

    /// A value that varies as the steps run is of no use to a check, which would get that of the start.
    fn withdraw_open_values(&mut self) {
        for binding in &mut self.bindings[self.first..][..self.stages.len()] {
            let varying = |name: &String| {
                let own =
                    binding.stated_value(name).filter(|own| self.deferrer.varies(binding, name, own))?;
                Some((name.clone(), own.clone()))
            };
            let open: Vec<_> = binding.env.values.keys().filter_map(varying).collect();
            binding.env.formulas.extend(open);
        }
    }

    fn steps(&mut self, steps: &[lang::Step]) -> Result<Vec<Step>, PlanError> {
        steps.iter().map(|step| self.step(step)).collect()
    }

    fn step(&mut self, step: &lang::Step) -> Result<Step, PlanError> {
        let binding = &self.bindings[self.first];
        let command = match step {
            lang::Step::Run(stage) => self.launch(*stage)?,
            lang::Step::Fill { name, value, at } => {
                transfers::fill(&mut self.deferrer, binding, name, value, (at, self.stages.len()))?
            }
            lang::Step::Copy { names, at } => {
                transfers::copy(&mut self.deferrer, binding, names, (at, self.stages.len()))?
            }
            lang::Step::Swap { names, .. } => {
                return Ok(Step::Swap(self.deferrer.buffers.swap(names, self.open_loops > 0)?));
            }
            lang::Step::Repeat { count, counter, body, until, .. } => {
                return self.repeat(count, counter.as_deref(), body, until.as_deref());
            }
        };
        self.commands += 1;
        self.deferrer.has_begun = true;
        Ok(command)
    }

    fn launch(&mut self, stage: usize) -> Result<Step, PlanError> {
        let launch = launches::settle(&mut self.deferrer, &mut self.bindings[self.first + stage], stage)?;
        let stage = &mut self.stages[stage];
        stage.launches += 1;
        stage.first_launch.get_or_insert_with(|| launch.clone());
        Ok(self.deferrer.complete(Step::Launch(launch)))
    }

    fn repeat(
        &mut self,
        count: &Expr,
        counter: Option<&str>,
        body: &[lang::Step],
        until: Option<&Expr>,
    ) -> Result<Step, PlanError> {
        let formula = self.deferrer.formula(&self.bindings[self.first], count)?;
        let Term::Constant(Literal(number)) = formula.term else {
            return self.open_loop(formula, counter, body, until);
        };
        let rounds =
            self.bindings[self.first].env.count(&count.replaced_by(number), 0, "a `repeat` count")?;
        if until.is_some() {
            return self.open_loop(formula, counter, body, until);
        }
        self.rounds = self.rounds.saturating_add(rounds);
        self.deferrer.counters.retain(|open| Some(open.as_str()) != counter);
        let mut repeat = Repeat::default();
        for round in 0..rounds {
            // Rounds are limited too, since nested loops need not launch anything.
            if self.rounds > 2 * limits::LAUNCHES || rounds.max(self.commands) > limits::LAUNCHES {
                let error = count
                    .at
                    .error(format!("this makes more than the limit of {} launches", limits::LAUNCHES));
                return Err(error.hint("repeat less often, or loop inside the kernel").into());
            }
            self.set_counter(counter, round)?;
            repeat.push_round(self.steps(body)?);
        }
        Ok(Step::Repeat(repeat))
    }

    /// Its body is planned once, for all its rounds.
    fn open_loop(
        &mut self,
        count: StepFormula,
        counter: Option<&str>,
        body: &[lang::Step],
        until: Option<&Expr>,
    ) -> Result<Step, PlanError> {
        self.set_counter(counter, 0)?;
        let counter = counter.map(str::to_owned);
        self.deferrer.counters.extend(counter.clone());
        self.deferrer.has_begun = true;
        self.open_loops += 1;
        let body = self.steps(body)?;
        self.open_loops -= 1;
        let binding = &self.bindings[self.first];
        let until = until.map(|test| self.deferrer.formula(binding, test)).transpose()?;
        Ok(Step::Loop(Loop { count, counter, body, until }))
    }

    fn set_counter(&mut self, counter: Option<&str>, round: usize) -> Result<()> {
        let Some(counter) = counter else { return Ok(()) };
        self.bindings[self.first..]
            .iter_mut()
            .try_for_each(|binding| binding.set_counter(counter, round, self.deferrer.context))
    }
}
