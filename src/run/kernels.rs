//! Which kernels each workload has: first by clplay's own reading, then by the compiler.

use std::sync::Arc;

use super::groups::Programs;
use super::{RunContext, prepare};
use crate::build::{Compiled, Program};
use crate::diagnostic::{Diagnostic, Result};
use crate::variants::{Space, Workload};

struct KernelList {
    workload: Arc<Workload>,
    program: Arc<Program>,
    /// In the order of the source.
    names: Vec<String>,
}

pub struct KernelLists(Vec<KernelList>);

/// What the compiler says to the parser's lists.
pub enum Confirmation {
    Same,
    Corrected,
    /// Half-written code hides its kernels, so its own errors are the ones to show.
    Broken(Vec<Diagnostic>),
}

impl KernelLists {
    pub fn parse(workloads: &[Arc<Workload>], programs: &mut Programs) -> Result<Self> {
        let mut lists = Vec::new();
        for workload in workloads {
            let program = programs.add(workload, workload.base_program()?);
            if let Some(refusal) = &program.unit.notes.refusal {
                return Err(refusal.clone());
            }
            let names = program.tree.kernels().map(|kernel| kernel.name.text.to_string()).collect();
            lists.push(KernelList { workload: workload.clone(), program, names });
        }
        Ok(Self(lists))
    }

    pub fn spaces(&self) -> Result<Vec<Space>> {
        let mut spaces = Vec::new();
        for list in &self.0 {
            spaces.extend(Space::all_of(&list.workload, &list.names)?);
        }
        Ok(spaces)
    }

    /// A program is built just for this only if the parser's lists `have_failed` to give any variants.
    pub fn confirm(&mut self, context: &RunContext, have_failed: bool) -> Confirmation {
        let mut confirmation = Confirmation::Same;
        for KernelList { program, names, workload } in &mut self.0 {
            if context.cancel.is_set() || !(have_failed || context.builds.knows(program)) {
                continue;
            }
            let Ok(build) = prepare::build(context, &mut context.lease(&program.device), program, workload)
            else {
                continue;
            };
            if build.compiled.failure.is_some() {
                if have_failed {
                    return Confirmation::Broken(
                        build.compiled.diagnostics(&build.program, context.installed),
                    );
                }
                continue;
            }
            let confirmed = in_order(&build.compiled, names);
            if confirmed != *names {
                *names = confirmed;
                confirmation = Confirmation::Corrected;
            }
        }
        confirmation
    }
}

/// The user's kernels of a program, in the order that the parser found them in.
fn in_order(compiled: &Compiled, parsed: &[String]) -> Vec<String> {
    let names = compiled.kernels.iter().map(|kernel| &kernel.name);
    let mut names: Vec<String> = names.filter(|name| !name.starts_with("__")).cloned().collect();
    names.sort_by_key(|name| parsed.iter().position(|known| known == name).unwrap_or(usize::MAX));
    names
}
