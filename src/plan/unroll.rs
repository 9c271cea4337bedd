//! Plays a variant's steps through, with their `repeat`s and `swap`s, into a flat list of launches.

use std::collections::HashMap;
use std::sync::Arc;

use super::binding::Binding;
use super::buffers::Draft;
use super::fit;
use super::materials::{Materials, Notes};
use super::scope::distinct;
use super::site::Item;
use super::variant::{Pass, Rejection};
use crate::build::{self, ParamKind};
use crate::device::protocol::{Argument, Feature, Space, Step};
use crate::diagnostic::{Diagnostic, Location, Result};
use crate::host::limits;

pub struct Unroller<'a, 'b> {
    bindings: &'a mut [Binding<'b>],
    drafts: &'a [Draft],
    materials: &'a Materials<'a>,
    notes: &'a mut Notes,
    pass: Pass,
    /// For each name that a `swap` has touched, the buffer that bears it now.
    swapped: HashMap<String, String>,
    /// The site of stage 0.
    first: usize,
    rounds: usize,
}

impl<'a, 'b> Unroller<'a, 'b> {
    pub fn new(
        bindings: &'a mut [Binding<'b>],
        first: usize,
        drafts: &'a [Draft],
        materials: &'a Materials<'a>,
        notes: &'a mut Notes,
    ) -> Self {
        Self {
            bindings,
            drafts,
            materials,
            notes,
            pass: Pass::default(),
            swapped: HashMap::new(),
            first,
            rounds: 0,
        }
    }

    pub fn into_pass(mut self, items: &[Item]) -> Result<Pass, Rejection> {
        self.unroll(items)?;
        for (name, bearer) in &self.swapped {
            self.pass
                .buffers
                .iter_mut()
                .filter(|buffer| buffer.name == *bearer)
                .for_each(|buffer| buffer.final_name.clone_from(name));
        }
        let features = |kernel| build::needed_features(&self.materials.program.outline, Some(kernel));
        let kernels = distinct(self.pass.steps.iter().map(|step| step.kernel.as_str()));
        self.pass.needs_device_queue =
            kernels.into_iter().flat_map(features).any(|(feature, _)| feature == Feature::DeviceEnqueue);
        Ok(self.pass)
    }

    fn unroll(&mut self, items: &[Item]) -> Result<(), Rejection> {
        for item in items {
            match item {
                Item::Launch(site) => self.launch(*site)?,
                Item::Swap([a, b]) => {
                    let (first, second) =
                        (self.buffer(a.spelling(), Some(a))?, self.buffer(b.spelling(), Some(b))?);
                    let (first, second) = (&self.pass.buffers[first], &self.pass.buffers[second]);
                    if first.ty != second.ty {
                        return Err(a
                            .error(format!(
                                "a buffer of {} cannot be swapped with one of {}",
                                first.ty, second.ty
                            ))
                            .hint("give both the same type")
                            .into());
                    }
                    self.swapped.extend([
                        (a.spelling().to_owned(), second.name.clone()),
                        (b.spelling().to_owned(), first.name.clone()),
                    ]);
                }
                Item::Repeat { count, counter, body } => {
                    let times = self.bindings[self.first].env.count(count, 0, "a `repeat` count")?;
                    self.rounds = self.rounds.saturating_add(times);
                    for round in 0..times {
                        if self.rounds > 2 * limits::LAUNCHES
                            || times.max(self.pass.steps.len()) > limits::LAUNCHES
                        {
                            return Err(count
                                .at
                                .error(format!(
                                    "this makes more than the limit of {} launches",
                                    limits::LAUNCHES
                                ))
                                .hint("repeat less often, or loop inside the kernel")
                                .into());
                        }
                        for (binding, counter) in self.bindings.iter_mut().zip(counter.iter().cycle()) {
                            binding.set_counter(counter, round, self.materials)?;
                        }
                        self.unroll(body)?;
                    }
                }
            }
        }
        Ok(())
    }

    /// The index in the pass of the buffer that bears `name` now.
    fn buffer(&mut self, name: &str, at: Option<&Location>) -> Result<usize> {
        let bearer = self.swapped.get(name).map_or(name, String::as_str);
        if let Some(known) = self.pass.buffers.iter().position(|buffer| buffer.name == bearer) {
            return Ok(known);
        }
        let unused = || {
            Diagnostic::input(format!("no step of this variant uses `{name}`"))
                .at(at)
                .suggest(name, self.drafts.iter().map(|draft| draft.buffer.name.as_str()))
        };
        self.pass.buffers.push(
            self.drafts.iter().find(|draft| draft.buffer.name == bearer).ok_or_else(unused)?.buffer.clone(),
        );
        Ok(self.pass.buffers.len() - 1)
    }

    fn launch(&mut self, index: usize) -> Result<(), Rejection> {
        let (materials, site, signature) =
            (self.materials, self.bindings[index].site, self.bindings[index].signature);
        self.notes.kernel = Some(site.kernel.to_owned());
        let (global, local, offset) = self.bindings[index].range(materials, self.notes)?;
        let group = local.as_ref().map_or(256, |local| {
            local.iter().fold(1usize, |items, &side| items.saturating_mul(side)).min(1 << 20)
        });
        let mut step = Step {
            kernel: site.kernel.to_owned(),
            stage: index - self.first,
            global,
            local,
            offset,
            arguments: Vec::new(),
        };
        fit::range(&step, site, signature, &materials.program.device)?;
        for (param, passed) in self.bindings[index].params() {
            let binding = &mut self.bindings[index];
            step.arguments.push(match &param.kind {
                ParamKind::Value(ty) => {
                    let value = binding.value(param, ty, passed, materials, self.notes)?;
                    let bytes = value.bytes.to_vec();
                    binding
                        .env
                        .arguments
                        .extend(passed.is_none().then(|| (param.info.name.clone(), Arc::new(value))));
                    Argument::Value(bytes)
                }
                ParamKind::Local(_) => binding.local_memory(param, passed, group, materials, self.notes)?,
                ParamKind::Sampler => binding.sampler(param, passed, self.notes)?,
                ParamKind::Buffer(_) | ParamKind::Image(_) | ParamKind::Pipe(_) => {
                    let used = binding.usage.param(&param.info.name);
                    let at = self.buffer(Binding::buffer_name(param, passed)?, site.at)?;
                    let buffer = &mut self.pass.buffers[at];
                    buffer.usage = buffer.usage.merge(used);
                    // `const` can be cast away.
                    buffer.may_change |= !param.info.is_read_only
                        || used.written
                        || (used.recast && param.info.space != Space::Constant);
                    Argument::Buffer(at)
                }
            });
        }
        fit::on_chip_memory(&step, site, signature, &self.pass.buffers, &materials.program.device)?;
        self.pass.steps.push(step);
        Ok(())
    }
}
