//! Which kernels each workload has: first by a scan of its source, then by the compiler.

use std::sync::Arc;

use super::RunContext;
use super::groups::Programs;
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

/// What the compiler says to the scan's lists.
pub enum Confirmation {
    Same,
    Corrected,
    /// Half-written code hides its kernels, so its own errors are the ones to show.
    Broken(Vec<Diagnostic>),
}

impl KernelLists {
    pub fn scan(workloads: &[Arc<Workload>], programs: &mut Programs) -> Result<Self> {
        let mut lists = Vec::new();
        for workload in workloads {
            let program = programs.add(workload, workload.base_program()?);
            let names = program.outline.kernels().map(|kernel| kernel.name.text.to_string()).collect();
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

    /// A program is built just for this only if the scan's lists `have_failed` to give any variants.
    pub fn confirm(&mut self, context: &RunContext, have_failed: bool) -> Confirmation {
        let mut confirmation = Confirmation::Same;
        for KernelList { program, names, .. } in &mut self.0 {
            if context.cancel.is_set() || !(have_failed || context.builds.knows(program)) {
                continue;
            }
            let Ok(build) = context.builds.build(&mut context.lease(&program.device), program) else {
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

/// The user's kernels of a program, in the order that the scan found them in.
fn in_order(compiled: &Compiled, scanned: &[String]) -> Vec<String> {
    let names = compiled.kernels.iter().map(|kernel| &kernel.name);
    let mut names: Vec<String> = names.filter(|name| !name.starts_with("__")).cloned().collect();
    names.sort_by_key(|name| scanned.iter().position(|known| known == name).unwrap_or(usize::MAX));
    names
}
