//! What planning one variant draws on, and what it notes down on the way.

use std::sync::Arc;

use super::{Input, Misfit, PlanError};
use crate::build::{Param, ParamKind, Program, Signature};
use crate::device::Pool;
use crate::device::protocol::{DeviceInfo, KernelInfo, Space};
use crate::diagnostic::{Diagnostic, Result};
use crate::guess::{BufferSet, Guess, GuessCorrections, Guessed, RangeCorrection};
use crate::host::Cancel;
use crate::lang::expr::{Env, Expr};
use crate::lang::init::{self, Store};
use crate::variants::Spec;

/// A long `repeat` can guess another range in every round.
const MAX_GUESSES: usize = 256;
const MAX_RELATIVES: usize = 64;

#[derive(Clone, Copy)]
pub struct PlanContext<'a> {
    pub spec: &'a Spec,
    pub program: &'a Arc<Program>,
    /// Of every kernel in the program. A failed one matters only to the variants that run it.
    pub signatures: &'a [(KernelInfo, Result<Signature>)],
    /// Those of the source's enums.
    pub constants: &'a [(&'static str, i128)],
    pub corrections: &'a GuessCorrections,
    /// Every device on this machine.
    pub installed: &'a [Arc<DeviceInfo>],
    /// Those of the devices that the run is on.
    pub pools: &'a [Pool],
    pub store: &'a Store,
    pub seed: u64,
    pub cancel: &'a Cancel,
}

impl PlanContext<'_> {
    pub(super) fn init_context<'a>(&'a self, env: &'a Env) -> init::Context<'a> {
        init::Context { env, seed: self.seed, folder: &self.spec.workload.data_folder, store: self.store }
    }

    /// The buffers of the variant's first kernel.
    pub fn buffer_set(&self) -> BufferSet {
        let own = self.signatures.iter().find(|(info, _)| info.name == self.spec.template.kernels[0]);
        own.map(|(info, _)| buffer_names(info).cloned().collect()).unwrap_or_default()
    }

    /// The kernels that take those same buffers; of very many, the first few.
    pub(super) fn relatives(&self) -> impl Iterator<Item = &Signature> {
        let buffers = self.buffer_set();
        let related = self.signatures.iter().filter(move |(info, _)| {
            buffer_names(info).all(|name| buffers.contains(name))
                && buffer_names(info).count() == buffers.len()
        });
        related.filter_map(|(_, signature)| signature.as_ref().ok()).take(MAX_RELATIVES)
    }

    pub(super) fn range_correction(&self) -> RangeCorrection {
        self.corrections.range(&self.buffer_set())
    }

    pub(super) fn signature(&self, kernel: &str) -> Result<&Signature, PlanError> {
        match self.signatures.iter().find(|(info, _)| info.name == kernel) {
            Some((_, Ok(signature))) => Ok(signature),
            Some((_, Err(error))) => {
                Err(error.clone().at(self.program.kernel_location(kernel).as_ref()).into())
            }
            None => {
                let message = format!("`{kernel}` is switched off by an #if on {}", self.program.device.name);
                let reason = Diagnostic::device(message).hint("try another device, or check its macros");
                Err(PlanError::unfit(reason, Misfit::SwitchedOff))
            }
        }
    }

    /// The kind of the first parameter that a step passes this name to, as in `run k(name)`.
    pub(super) fn kind_passed_to(&self, name: &str) -> Option<ParamKind> {
        let template = &self.spec.template;
        template.setup.iter().chain(&template.timed).find_map(|site| {
            let mut params = self.signature(&site.kernel).ok()?.params.iter().enumerate();
            let is_given = |(at, param): &(usize, &Param)| {
                let passed = site.passed(*at, &param.info.name);
                let whole =
                    if matches!(param.kind, ParamKind::Buffer(_)) { passed.map(Expr::base) } else { passed };
                whole.and_then(Expr::name) == Some(name)
            };
            params.find(is_given).map(|(_, param)| param.kind.clone())
        })
    }

    /// The kind of the parameters of this name, judged by the variant's own kernels first.
    pub(super) fn kind_of(&self, name: &str) -> Option<ParamKind> {
        let mut signatures: Vec<&Signature> =
            self.signatures.iter().filter_map(|(_, signature)| signature.as_ref().ok()).collect();
        signatures.sort_by_key(|signature| !self.spec.template.kernels.contains(&signature.info.name));
        signatures
            .into_iter()
            .flat_map(|signature| &signature.params)
            .find(|param| param.info.name == name)
            .map(|param| param.kind.clone())
    }
}

fn buffer_names(kernel: &KernelInfo) -> impl Iterator<Item = &String> {
    let buffers = kernel.params.iter().filter(|param| matches!(param.space, Space::Global | Space::Constant));
    buffers.map(|param| &param.name)
}

/// What planning has to tell the user besides the plan.
#[derive(Default)]
pub(super) struct Notes {
    pub guesses: Vec<Guess>,
    pub warnings: Vec<Diagnostic>,
    pub inputs: Vec<Input>,
    /// The kernel being planned.
    pub kernel: Option<String>,
}

impl Notes {
    /// For what each round of a loop would say again.
    pub fn warn_once(&mut self, warning: Diagnostic) {
        if self.warnings.iter().all(|known| known.location != warning.location) {
            self.warnings.push(warning);
        }
    }

    pub fn guess(&mut self, what: Guessed) {
        let guess = Guess { kernel: self.kernel.clone(), what };
        if self.guesses.len() < MAX_GUESSES && !self.guesses.contains(&guess) {
            self.guesses.push(guess);
        }
    }
}
