//! Sorts the variants of one device into groups that share a program, in the order to run them.

use std::collections::HashMap;
use std::sync::{Arc, OnceLock};

use super::RunContext;
use crate::build::{self, Bundle, Flags, Program, SeparatePrograms};
use crate::device::WorkerLease;
use crate::results::VariantId;
use crate::variants::{Spec, Workload};

/// Only the main worker runs variants with more bytes than this, and only in their own order, so
/// that the memory in use stays that of one.
pub const LARGE_BYTES: usize = 64 << 20;
/// A larger bundle would gain little, and keep its first results waiting.
const BUNDLE_SIZE: usize = 16;
/// A bundle of so many tokens takes PoCL less than a tenth longer than a program of a few.
const SMALL_BUNDLE_TOKENS: usize = 800;

/// The programs of one run, by workload and flags. Making one parses the source, so it is done once.
#[derive(Default)]
pub struct Programs {
    by_flags: HashMap<(usize, Flags), SeparatePrograms>,
    /// The first of each workload that had this essence.
    by_essence: HashMap<(usize, u64), Arc<Program>>,
}

impl Programs {
    pub fn add(&mut self, workload: &Workload, program: Program) -> SeparatePrograms {
        self.by_flags
            .entry((workload.index, program.flags.clone()))
            .or_insert_with(|| SeparatePrograms::new(program))
            .clone()
    }

    /// That of an earlier point, if the two differ only in macros that never reach their kernels.
    fn of(&mut self, Spec { workload, flags, template, key, .. }: &Spec) -> Arc<Program> {
        let entry = self.by_flags.entry((workload.index, flags.clone()));
        let own = entry
            .or_insert_with(|| SeparatePrograms::new(workload.program(flags.clone())))
            .with_kernels(&template.kernels);
        let is_point = !key.params.is_empty() && !flags.defines.is_empty();
        match is_point.then(|| build::essence(&own, &template.kernels)).flatten() {
            Some(essence) => self.by_essence.entry((workload.index, essence)).or_insert(own).clone(),
            None => own,
        }
    }
}

pub type Member = (VariantId, Arc<Spec>);

pub struct Group {
    pub program: Arc<Program>,
    pub members: Vec<Member>,
    pub bundle: Option<Arc<SharedBundle>>,
}

impl Group {
    pub fn build_bundle(&self, context: &RunContext, lease: &mut WorkerLease) {
        if let Some(shared) = &self.bundle {
            shared.built.get_or_init(|| context.builds.build_bundle(lease, &shared.bundle));
        }
    }
}

/// Whichever of its groups is reached first builds it, and the others wait for that.
pub struct SharedBundle {
    pub bundle: Bundle,
    pub built: OnceLock<()>,
}

pub fn groups(context: &RunContext, members: Vec<Member>, programs: &mut Programs) -> Vec<Group> {
    let mut waiting: Vec<(Arc<Program>, Member)> =
        members.into_iter().map(|member| (programs.of(&member.1), member)).collect();
    if may_reorder(context) {
        // The user is waiting for what was edited, and then for what is on screen.
        waiting.sort_by_cached_key(|(program, (_, spec))| {
            (!is_edited(context, spec, program), context.options.focus.as_ref() != Some(&spec.key))
        });
    }
    let (mut groups, mut positions) = (Vec::new(), HashMap::new());
    for (program, member) in waiting {
        let position = *positions.entry(Arc::as_ptr(&program)).or_insert(groups.len());
        if position == groups.len() {
            groups.push(Group { program, members: Vec::new(), bundle: None });
        }
        groups[position].members.push(member);
    }
    add_bundles(context, &mut groups);
    groups
}

/// Whether an earlier run has shown the variants to be small.
fn may_reorder(context: &RunContext) -> bool {
    let mut plans = context.earlier.values().filter_map(|earlier| earlier.result.plan.as_ref());
    !context.earlier.is_empty() && plans.all(|plan| plan.timed.size() <= LARGE_BYTES)
}

fn is_edited(context: &RunContext, spec: &Spec, program: &Program) -> bool {
    let Some(old) = context.earlier.get(&spec.key).and_then(|earlier| earlier.result.plan.as_ref()) else {
        return false;
    };
    let mut kernels = spec.template.kernels.iter();
    kernels.any(|kernel| old.program.tree.fingerprint(kernel) != program.tree.fingerprint(kernel))
}

/// The first result must not come much later than it could. So its program joins a bundle only if that is
/// small, and if building it alone would hold up the others.
fn builds_first_alone(context: &RunContext, groups: &[Group]) -> bool {
    let tokens: usize = groups.iter().map(|group| group.program.tree.tokens.len()).sum();
    // A bundle with a warning is built in vain.
    let mut earlier_builds = context.earlier.values().filter_map(|earlier| earlier.result.build.as_ref());
    tokens > SMALL_BUNDLE_TOKENS
        || (context.is_live && context.cores > 2)
        || earlier_builds.any(|build| !build.compiled.log(&build.program).is_empty())
}

fn add_bundles(context: &RunContext, groups: &mut [Group]) {
    let is_wanted =
        |group: &&mut Group| !context.builds.knows(&group.program) && Bundle::admits(&group.program);
    let alone = usize::from(builds_first_alone(context, groups));
    let mut unbuilt: Vec<&mut Group> = groups.iter_mut().skip(alone).filter(is_wanted).collect();
    let alike = unbuilt.chunk_by_mut(|a, b| Bundle::joins(&a.program, &b.program));
    for chunk in alike.flat_map(|run| run.chunks_mut(BUNDLE_SIZE)).filter(|chunk| chunk.len() > 1) {
        let bundle = Bundle { members: chunk.iter().map(|group| group.program.clone()).collect() };
        let shared = Arc::new(SharedBundle { bundle, built: OnceLock::new() });
        for group in chunk {
            group.bundle = Some(shared.clone());
        }
    }
}
