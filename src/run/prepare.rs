//! The build stage: what the variants of one group share once their program has been compiled.

use std::sync::Arc;

use super::error::once_more_if_interrupted;
use super::groups::Group;
use super::{RunContext, VariantError, driver_remarks, undone};
use crate::build::{self, Build, Compiled, Flags, Interface, Program, SeparatePrograms};
use crate::device::protocol::DriverError;
use crate::device::{WorkerError, WorkerLease};
use crate::diagnostic::{Blame, Diagnostic};
use crate::guess::{self, GuessCorrections};
use crate::plan::{Misfit, PlanContext};
use crate::results::{Status, VariantResult};
use crate::variants::{Spec, Workload};

#[derive(Clone)]
pub struct Prepared {
    pub build: Build,
    warnings: Vec<Diagnostic>,
    interface: Result<Arc<Interface>, VariantError>,
}

/// The build of a group's program, which its members' macros may differ from.
pub struct GroupBuild {
    flags: Flags,
    prepared: Result<Prepared, VariantError>,
}

impl GroupBuild {
    pub fn of(context: &RunContext, lease: &mut WorkerLease, group: &Group) -> Self {
        let prepared = prepare(context, lease, &group.program, &group.members[0].1.workload);
        Self { flags: group.program.flags.clone(), prepared }
    }

    /// A member with other macros gets a build of its own if the shared one has failed, perhaps in another
    /// kernel, or if the compiler's answers have shown that those macros matter after all.
    pub fn for_member(
        &self,
        context: &RunContext,
        lease: &mut WorkerLease,
        Spec { flags, template, workload, .. }: &Spec,
    ) -> Result<Prepared, VariantError> {
        if *flags == self.flags {
            return self.prepared.clone();
        }
        if let Ok(shared @ Prepared { build: Build { program, compiled }, interface: Ok(_), .. }) =
            &self.prepared
        {
            let own = program.with_flags(flags.clone());
            let essence = build::essence(&own, &template.kernels);
            if essence.is_some() && essence == build::essence(program, &template.kernels) {
                let build = Build { program: Arc::new(own.built_as(program)), compiled: compiled.clone() };
                return Ok(Prepared { build, ..shared.clone() });
            }
        }
        let own = SeparatePrograms::new(workload.program(flags.clone())).with_kernels(&template.kernels);
        prepare(context, lease, &own, workload)
    }
}

/// `Err` means that the compiler gave no answer at all.
fn prepare(
    context: &RunContext,
    lease: &mut WorkerLease,
    program: &Arc<Program>,
    workload: &Workload,
) -> Result<Prepared, VariantError> {
    let build = once_more_if_interrupted(|| {
        build(context, lease, program, workload).map_err(VariantError::of_build)
    })?;
    let diagnostics = build.compiled.diagnostics(&build.program, context.installed);
    if build.compiled.failure.is_some() {
        let interface = Err(build_error(&build.compiled, diagnostics));
        return Ok(Prepared { build, warnings: Vec::new(), interface });
    }
    let interface = once_more_if_interrupted(|| context.builds.interface(lease, &build).map_err(probe_error));
    Ok(Prepared { build, warnings: diagnostics, interface: interface.map(Arc::new) })
}

/// In a file without directives, macros are guessed if that alone gives kernels to run. Otherwise the
/// errors are those of the file as it is.
pub fn build(
    context: &RunContext,
    lease: &mut WorkerLease,
    program: &Arc<Program>,
    workload: &Workload,
) -> Result<Build, WorkerError> {
    let is_usable = |build: &Build| build.compiled.failure.is_none() && !build.compiled.kernels.is_empty();
    let plain = context.builds.build(lease, program)?;
    if is_usable(&plain) || context.options.requires_macros || !workload.directives.file.is_empty() {
        return Ok(plain);
    }
    for guessed in guess::with_host_macros(&plain.program) {
        let retried = context.builds.build(lease, &guessed)?;
        if is_usable(&retried) {
            return Ok(retried);
        }
    }
    Ok(plain)
}

impl Prepared {
    /// A variant's result as the build leaves it.
    pub fn unverified(&self, spec: &Arc<Spec>) -> VariantResult {
        VariantResult {
            build: Some(self.build.clone()),
            diagnostics: self.warnings_for(spec),
            ..VariantResult::pending(spec.clone())
        }
    }

    pub fn planning<'a>(
        &'a self,
        spec: &'a Spec,
        context: &RunContext<'a>,
        corrections: &'a GuessCorrections,
    ) -> Result<PlanContext<'a>, VariantError> {
        let Interface { signatures, constants, .. } = self.interface_for(spec, context)?;
        Ok(PlanContext {
            spec,
            program: &self.build.program,
            signatures,
            constants,
            corrections,
            installed: context.installed,
            pools: context.pools,
            store: context.store,
            seed: context.options.seed,
            cancel: context.cancel,
        })
    }

    /// The same as OpenCL C 2 or 3, if that is all that the `error` asks for, and it builds.
    pub fn mended(
        &self,
        error: &VariantError,
        context: &RunContext,
        lease: &mut WorkerLease,
        spec: &Spec,
    ) -> Option<Self> {
        let VariantError::Unfit { misfit: Misfit::Standard, .. } = error else { return None };
        let newer = Arc::new(self.build.program.with_newest_standard());
        prepare(context, lease, &newer, &spec.workload)
            .ok()
            .filter(|newer| newer.interface.is_ok() && newer.build.program.asks_for_opencl_2())
    }

    fn warnings_for(&self, spec: &Spec) -> Vec<Diagnostic> {
        let mut warnings = undone::of(spec, &self.build.program);
        // The compiler's "macro redefined" would say the same again.
        let is_new = |warning: &&Diagnostic| {
            let name =
                warning.message.strip_suffix("' macro redefined").and_then(|rest| rest.strip_prefix('\''));
            !warnings.iter().filter_map(|own| own.location.as_ref()).any(|at| Some(at.spelling()) == name)
        };
        let others: Vec<Diagnostic> = self.warnings.iter().filter(is_new).cloned().collect();
        warnings.retain(|warning| !warning.is_error());
        warnings.extend(others);
        if self.build.compiled.failure.is_none() {
            warnings.extend(driver_remarks::of(spec, &self.build.program));
        }
        warnings
    }

    /// Some drivers build what they cannot run, and then hang or exit, so features come first.
    fn interface_for(&self, spec: &Spec, context: &RunContext) -> Result<&Interface, VariantError> {
        let Build { program, compiled } = &self.build;
        if let Some(error) = undone::of(spec, program).into_iter().find(Diagnostic::is_error) {
            return Err(VariantError::invalid(error));
        }
        if compiled.failure.is_none()
            && let Some((feature, token)) =
                spec.template.kernels.iter().find_map(|kernel| build::vital_lack(program, kernel))
        {
            let lack = build::unsupported(&program.device, feature, context.installed);
            return Err(VariantError::unfit(lack.at(&program.unit.locate(token)), Misfit::Device));
        }
        self.interface.as_deref().map_err(VariantError::clone)
    }
}

fn build_error(compiled: &Compiled, diagnostics: Vec<Diagnostic>) -> VariantError {
    match diagnostics.iter().find(|diagnostic| diagnostic.is_error()) {
        Some(error) if error.blame == Blame::Device => VariantError::unfit(error.clone(), Misfit::Device),
        Some(error) if compiled.is_too_large() => {
            VariantError::Unfit { status: Status::BuildError, reason: error.clone(), misfit: Misfit::Device }
        }
        _ => VariantError::Failed { status: Status::BuildError, diagnostics },
    }
}

fn probe_error(error: WorkerError) -> VariantError {
    let WorkerError::Driver(DriverError::Build { log, .. }, _) = &error else {
        return VariantError::of_build(error);
    };
    let cause = build::first_error(log);
    let message = format!("cannot work out the layout of the kernels' parameter types: {cause}");
    VariantError::invalid(Diagnostic::input(message).hint("declare them with plain typedefs and structs"))
}
