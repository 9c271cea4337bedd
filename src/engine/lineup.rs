//! Who takes part in a run: each file on each device, its kernels, and their variants.

use std::sync::Arc;

use super::Settings;
use super::baseline::{self, Entrant};
use super::builds::Builds;
use super::load::Loaded;
use super::pool::Pool;
use crate::build::{Compiled, Program};
use crate::diagnostic::{Diagnostic, Result};
use crate::host::Cancel;
use crate::host::limits;
use crate::plan::{self, Subject};
use crate::text::human;

pub struct Lineup<'a> {
    /// Each subject, with the pool of its device.
    pub subjects: &'a [(Subject, &'a Pool)],
    /// The file of each subject.
    files: Vec<&'a Loaded>,
    /// The kernels of each subject, in the order of its source.
    kernels: Vec<Vec<String>>,
    /// Each program with the index of its subject. Those with the subjects' base flags come first.
    pub programs: Vec<(usize, Arc<Program>)>,
}

/// What the compiler says to the scan's list of kernels.
pub enum Confirmation {
    Same,
    Corrected,
    /// Half-written code hides its kernels, so its own errors are the ones to show.
    Broken(Arc<Program>, Arc<Compiled>),
}

impl<'a> Lineup<'a> {
    /// Takes the kernels from a scan of the sources, so that all builds can start at once.
    pub fn scan(subjects: &'a [(Subject, &'a Pool)], files: Vec<&'a Loaded>) -> Result<Self> {
        let mut lineup = Self { subjects, files, kernels: Vec::new(), programs: Vec::new() };
        for (at, (subject, _)) in subjects.iter().enumerate() {
            let flags = plan::base_flags(subject)?;
            let program = Program::new(subject.code.clone(), flags, subject.device.clone());
            lineup.kernels.push(program.outline.kernels().map(|own| own.name.text.to_string()).collect());
            lineup.programs.push((at, Arc::new(program)));
        }
        Ok(lineup)
    }

    /// The variants to run, in order, each with its possible baselines.
    pub fn enlist(&self, settings: &Settings) -> Result<Vec<Entrant>> {
        let implies_compare = settings.inputs.len() > 1;
        let mut entrants = Vec::new();
        for (at, (subject, _)) in self.subjects.iter().enumerate() {
            let sketches = plan::sketch(subject, &self.kernels[at])?;
            entrants.extend(baseline::arrange(at, subject, sketches, implies_compare)?);
        }
        let mut entrants = baseline::select(entrants, &settings.only)?;
        if entrants.len() > limits::VARIANTS {
            let count = human::plural(entrants.len(), "variant");
            let message = format!("there are {count}, more than the limit of {}", limits::VARIANTS);
            return Err(Diagnostic::input(message).hint("choose some with -k"));
        }
        baseline::pair_up(&mut entrants, |elder, own| self.is_elder(elder, own, settings));
        Ok(entrants)
    }

    /// Whether subject `elder` holds the baselines of subject `own`.
    fn is_elder(&self, elder: usize, own: usize, settings: &Settings) -> bool {
        let has_old_revision = settings.against.is_some() && self.files[own].revision.is_none();
        let is_old_revision = self.files[elder].input == self.files[own].input
            && self.subjects[elder].0.device == self.subjects[own].0.device;
        elder < own && (is_old_revision || !has_old_revision)
    }

    /// Gives the compiler the last word on which kernels there are. A program is built just for
    /// this only if the scan's list `has_failed` to give any variants.
    pub fn confirm(
        &mut self,
        builds: &Builds,
        settings: &Settings,
        cancel: &Cancel,
        has_failed: bool,
    ) -> Confirmation {
        let mut confirmation = Confirmation::Same;
        for (at, (_, pool)) in self.subjects.iter().enumerate() {
            let base = &self.programs[at].1;
            if cancel.is_set() || !(has_failed || builds.knows(base)) {
                continue;
            }
            let Ok((program, compiled)) = builds.build(&mut pool.lane(settings.limits, cancel), base) else {
                continue;
            };
            if compiled.failure.is_some() {
                if has_failed {
                    return Confirmation::Broken(program, compiled);
                }
                continue;
            }
            let confirmed = kernels_in_order(&compiled, &self.kernels[at]);
            if confirmed != self.kernels[at] {
                self.kernels[at] = confirmed;
                confirmation = Confirmation::Corrected;
            }
        }
        confirmation
    }
}

/// The user's kernels of a program, in the order that the scan found them in.
fn kernels_in_order(compiled: &Compiled, scanned: &[String]) -> Vec<String> {
    let names = compiled.kernels.iter().map(|kernel| &kernel.name);
    let mut names: Vec<String> = names.filter(|name| !name.starts_with("__")).cloned().collect();
    names.sort_by_key(|name| scanned.iter().position(|known| known == name).unwrap_or(usize::MAX));
    names
}
