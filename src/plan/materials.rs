//! What planning one variant draws on, and what it notes down on the way.

use std::sync::Arc;

use super::variant::{Guess, Input, Obstacle, Rejection};
use super::{Approach, Family, Lessons, Sketch, Subject};
use crate::build::{ParamKind, Program, Signature};
use crate::device::protocol::{KernelInfo, Space};
use crate::diagnostic::{Diagnostic, Result};
use crate::host::Cancel;
use crate::lang::expr::Env;
use crate::lang::init::{Context, Store};

#[derive(Clone, Copy)]
pub struct Materials<'a> {
    pub subject: &'a Subject,
    pub sketch: &'a Sketch,
    pub program: &'a Arc<Program>,
    /// Of every kernel in the program. A failed one matters only to the variants that run it.
    pub signatures: &'a [(KernelInfo, Result<Signature>)],
    pub lessons: &'a Lessons,
    pub store: &'a Store,
    pub seed: u64,
    pub cancel: &'a Cancel,
}

impl Materials<'_> {
    pub(super) fn context<'a>(&'a self, env: &'a Env) -> Context<'a> {
        Context { env, seed: self.seed, folder: &self.subject.data_folder, store: self.store }
    }

    pub fn family(&self) -> Family {
        let own = self.signatures.iter().find(|(info, _)| self.sketch.kernels.first() == Some(&info.name));
        own.map(|(info, _)| buffer_names(info).cloned().collect()).unwrap_or_default()
    }

    /// The kernels that take the same buffers as the variant's first; of very many, the first few.
    pub(super) fn relatives(&self) -> impl Iterator<Item = &Signature> {
        let family = self.family();
        let related = self.signatures.iter().filter(move |(info, _)| {
            buffer_names(info).all(|name| family.contains(name)) && buffer_names(info).count() == family.len()
        });
        related.filter_map(|(_, signature)| signature.as_ref().ok()).take(64)
    }

    pub(super) fn approach(&self) -> Approach {
        self.lessons.approach(&self.family())
    }

    pub(super) fn signature(&self, kernel: &str) -> Result<&Signature, Rejection> {
        let absent = || {
            Rejection::Unfit(
                Diagnostic::device(format!(
                    "`{kernel}` is switched off by an #if on {}",
                    self.program.device.name
                ))
                .hint("try another device, or check its macros"),
                Obstacle::SwitchedOff,
            )
        };
        let (_, signature) =
            self.signatures.iter().find(|(info, _)| info.name == kernel).ok_or_else(absent)?;
        Ok(signature
            .as_ref()
            .map_err(|error| error.clone().at(self.program.kernel_location(kernel).as_ref()))?)
    }

    /// The kind of the parameters of this name, judged by the variant's own kernels first.
    pub(super) fn kind_of(&self, name: &str) -> Option<ParamKind> {
        let mut signatures: Vec<&Signature> =
            self.signatures.iter().filter_map(|(_, signature)| signature.as_ref().ok()).collect();
        signatures.sort_by_key(|signature| !self.sketch.kernels.contains(&signature.info.name));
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
    pub fn guess(&mut self, text: String, directive: String) {
        let guess = Guess { text, directive, kernel: self.kernel.clone() };
        if !self.guesses.contains(&guess) && self.guesses.len() < 256 {
            self.guesses.push(guess);
        }
    }
}
