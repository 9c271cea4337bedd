//! Which kernels each workload has: first by clplay's own reading, then by the compiler.

use std::collections::HashSet;
use std::sync::Arc;

use super::groups::Programs;
use super::{RunContext, prepare};
use crate::build::{Compiled, Program};
use crate::diagnostic::{Diagnostic, Result};
use crate::variants::{Space, Workload};

/// That of one program. A host may have several.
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
            for program in programs.add(workload, workload.base_program()?).all() {
                if let Some(refusal) = &program.unit.notes.refusal {
                    return Err(refusal.clone());
                }
                let names = program.tree.kernels().map(|kernel| kernel.name.text.to_string()).collect();
                lists.push(KernelList { workload: workload.clone(), program: program.clone(), names });
            }
        }
        Ok(Self(lists))
    }

    pub fn spaces(&self) -> Result<Vec<Space>> {
        let mut spaces = Vec::new();
        for lists in self.0.chunk_by(|a, b| a.workload.index == b.workload.index) {
            let mut seen = HashSet::new();
            let names = lists.iter().flat_map(|list| &list.names).filter(|name| seen.insert(*name));
            spaces.extend(Space::all_of(&lists[0].workload, &names.cloned().collect::<Vec<_>>())?);
        }
        Ok(spaces)
    }

    /// A program is built just for this only if the parser's lists `have_failed` to give any variants.
    pub fn confirm(&mut self, context: &RunContext, have_failed: bool) -> Confirmation {
        let mut confirmation = Confirmation::Same;
        for KernelList { program, names, workload } in &mut self.0 {
            // The kernels of a host's other programs must not hide that this one has given none.
            let is_needed = have_failed || (names.is_empty() && program.code.main.program_count() > 1);
            if context.cancel.is_set() || !(is_needed || context.builds.knows(program)) {
                continue;
            }
            let Ok(build) = prepare::build(context, &mut context.lease(&program.device), program, workload)
            else {
                continue;
            };
            if build.compiled.failure.is_some() {
                if is_needed {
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
