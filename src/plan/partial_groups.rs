//! Decides whether a launch may have a global size that its local size does not divide.
//!
//! OpenCL calls that non-uniform work-groups. They need a device that has them, and a build as OpenCL C 2 or later
//! without `-cl-uniform-work-group-size`. A `reqd_work_group_size` is no obstacle: it fixes only the enqueued size.

use super::{Misfit, PlanContext, PlanError, fit};
use crate::build;
use crate::device::protocol::{Feature, Launch};
use crate::diagnostic::Diagnostic;
use crate::guess::largest_divisor;
use crate::lang::LaunchSite;

const UNIFORM_OPTION: &str = "-cl-uniform-work-group-size";

/// Gives a warning if they are allowed, but may not be meant.
pub fn check(
    launch: &Launch,
    site: &LaunchSite,
    context: &PlanContext,
) -> Result<Option<Diagnostic>, PlanError> {
    let Some((dimension, global, local)) = launch.uneven_side() else { return Ok(None) };
    let Some((obstacle, misfit)) = obstacle(&launch.kernel, context) else {
        let (program, kernel) = (context.program, &launch.kernel);
        let is_meant = program.flags.standard().is_some() || program.usage(kernel).suits_partial_groups;
        let warning = Diagnostic::warning(format!(
            "the last work-group of `{kernel}` has only {} of {local} work-items, and the kernel may count on all",
            global % local
        ));
        let hint =
            "round the global size up and guard the kernel, or state `options -cl-std=CL3.0` if it is meant";
        return Ok((!is_meant).then(|| warning.at(fit::place_of_range(site)).hint(hint)));
    };
    let place = if launch.global.len() > 1 { format!(" in dimension {dimension}") } else { String::new() };
    let message = format!(
        "the global size {global} is not a multiple of the local size {local}{place}; {} would do",
        global.next_multiple_of(local)
    );
    let hint = format!(
        "write `global round_up({global}, {local})` and guard the kernel with `if (i < n)`, or use a local size of {}. {obstacle}",
        largest_divisor(global, local)
    );
    Err(PlanError::unfit(Diagnostic::input(message).at(fit::place_of_range(site)).hint(hint), misfit))
}

/// Why the last groups cannot simply be smaller.
fn obstacle(kernel: &str, context: &PlanContext) -> Option<(String, Misfit)> {
    let (program, feature) = (context.program, Feature::NonUniformGroups);
    let ruled_out =
        |cause: &str| Some((format!("Non-uniform work-groups are ruled out by {cause}"), Misfit::Sizes));
    if program.flags.options.iter().any(|option| option == UNIFORM_OPTION) {
        ruled_out(UNIFORM_OPTION)
    } else if let Some(standard) = program.flags.standard().filter(|_| !program.asks_for_opencl_2()) {
        ruled_out(&format!("-cl-std={standard}"))
    } else if !context.spec.key.params.is_empty() && !program.usage(kernel).suits_partial_groups {
        // A sweep brings such sizes by chance, and most kernels that work in groups count on whole ones.
        let advice = "Non-uniform work-groups are left out of a sweep whose kernel works in groups, \
                      unless it asks for get_enqueued_local_size";
        Some((advice.into(), Misfit::Sizes))
    } else if !program.device.supports(feature) {
        let lack = build::unsupported(&program.device, feature, context.installed);
        // If no device of this run could, it is the sizes that are wrong.
        let runs_elsewhere = context.pools.iter().any(|pool| pool.device.supports(feature));
        let misfit = if runs_elsewhere { Misfit::Device } else { Misfit::Sizes };
        Some((format!("{}; {}", lack.message, lack.hint.unwrap_or_default()), misfit))
    } else if !program.asks_for_opencl_2() {
        let advice = "Non-uniform work-groups need OpenCL C 2 or later, as which the source does not build";
        Some((advice.into(), Misfit::Standard))
    } else {
        None
    }
}
