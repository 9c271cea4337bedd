//! How particular drivers depart from the rest. A fact without a source was seen on PoCL 3.1, on Intel's CPU
//! runtime, on NVIDIA's driver for the H100, or on Mesa 22.3 or 25.0.

use super::protocol::{DeviceInfo, Feature, KernelInfo};

/// By how much event times are known to be too small. Apple Silicon counts ticks of 125/3 ns
/// (github.com/openmm/openmm/issues/2489).
pub const KNOWN_CLOCK_FACTORS: [f64; 1] = [125.0 / 3.0];

impl DeviceInfo {
    /// Oclgrind runs kernels on the host, and reports on each one that it is given.
    pub fn is_simulator(&self) -> bool {
        self.platform == "Oclgrind"
    }

    /// Most of a small PoCL build goes into its own headers and library.
    pub fn gains_from_joint_builds(&self) -> bool {
        self.is_pocl()
    }

    /// These versions of PoCL were seen to make the same bitcode with only the needed part of their header.
    pub fn takes_shortened_header(&self) -> bool {
        let major = self.driver.split('.').next().and_then(|major| major.parse().ok());
        self.is_pocl() && self.is_cpu() && matches!(major, Some(3 | 5..=7))
    }

    /// PoCL generates a kernel's code at its first launch, which must not count as the kernel's time.
    pub fn generates_code_at_launch(&self) -> bool {
        self.is_pocl()
    }

    /// PoCL's headers rename the built-in functions with macros such as `#define step _cl_step`,
    /// which also catch any kernel, parameter or type of that name.
    pub fn builtin_prefix(&self) -> Option<&'static str> {
        self.is_pocl().then_some("_cl_")
    }

    /// PoCL loads the code of equal builds once, so they share their program-scope variables.
    pub fn shares_state_between_builds(&self) -> bool {
        self.is_pocl()
    }

    /// A program from Oclgrind's binary has lost the source, which its reports quote.
    pub fn has_faithful_binaries(&self) -> bool {
        !self.is_simulator()
    }

    /// PoCL's figure means nothing.
    pub fn reports_private_memory(&self) -> bool {
        !self.is_pocl()
    }

    /// The OpenCL C of a build without `-cl-std`. The specification says 1.2, but PoCL takes its newest.
    pub fn default_language(&self) -> u32 {
        if self.is_pocl() { self.language } else { 120 }
    }

    /// NVIDIA's compiler has the generic address space from OpenCL C 2 on, though its devices deny it.
    pub fn hides_generic_pointers(&self) -> bool {
        self.is_nvidia()
    }

    /// NVIDIA cannot build a kernel without parameters under `-cl-kernel-arg-info`.
    pub fn describes_kernels_without_parameters(&self) -> bool {
        !self.is_nvidia()
    }

    /// The option that makes the build log tell of registers. It does not change the code.
    pub fn verbose_option(&self) -> Option<&'static str> {
        self.is_nvidia().then_some("-cl-nv-verbose")
    }

    /// The option under which a kernel still fits the largest group, however many registers it would like.
    pub fn largest_group_option(&self) -> Option<&'static str> {
        self.is_nvidia().then_some("-cl-nv-maxrregcount=64")
    }

    /// After a barrier under a condition, PoCL lets the first work-item choose for all among several ways
    /// to the kernel's end. A short branch adds a way, unless its join is kept. Versions 5.0 and 7.1 do so too.
    pub fn needs_joins_kept(&self) -> bool {
        self.is_pocl() && self.is_cpu()
    }

    /// Intel's CPU runtime takes the negation in a fused `x * y - a` for the same in all work-items, once it
    /// has moved that out of a loop with a barrier.
    pub fn fuses_wrongly_across_barriers(&self) -> bool {
        self.is_cpu() && self.platform.starts_with("Intel")
    }

    /// What to add to the options of a draft of the checker's copy, where drafts are known to pay. Under
    /// `-cl-opt-disable`, Intel's CPU runtime crashes on many copies.
    pub fn draft_options(&self) -> Option<&'static str> {
        if self.is_pocl() && self.is_cpu() {
            return Some(" -cl-opt-disable");
        }
        self.is_intel_cpu().then_some("")
    }

    /// Intel's CPU runtime can be told not to vectorize a kernel across its work-items.
    pub fn takes_vector_length_hint(&self) -> bool {
        self.is_intel_cpu()
    }

    fn is_intel_cpu(&self) -> bool {
        self.is_cpu() && self.platform.starts_with("Intel")
    }

    /// The option that ties the generated code to lines. Intel's CPU runtime changes the code less for
    /// line tables than for `-g`.
    pub fn line_option(&self) -> &'static str {
        match self.is_nvidia() {
            true => "-nv-line-info",
            false if self.is_pocl() => "-g",
            false => "-gline-tables-only",
        }
    }

    /// The features that a build as OpenCL C 2.0 must not use where the device lacks them. Mesa's compiler
    /// aborts on the first three, and takes a work-group function for that of a sub-group.
    pub fn mishandled_features(&self) -> &'static [Feature] {
        use Feature::*;
        if self.is_rusticl() {
            &[Pipes, DeviceEnqueue, ProgramScopeVariables, WorkGroupFunctions]
        } else {
            &[]
        }
    }

    /// The setting that turns on a feature which the driver holds back as unfinished.
    pub fn switch_for(&self, feature: Feature) -> Option<&'static str> {
        match feature {
            _ if !self.is_rusticl() || self.is_early_rusticl() => None,
            Feature::Double => Some("RUSTICL_FEATURES=fp64"),
            Feature::Half => Some("RUSTICL_FEATURES=fp16"),
            _ => None,
        }
    }

    fn is_early_rusticl(&self) -> bool {
        self.is_rusticl() && self.driver.starts_with("22.")
    }

    /// The llvmpipe of Mesa 22.3 leaves any loop after so many rounds.
    pub fn longest_loop(&self) -> Option<usize> {
        (self.is_early_rusticl() && self.is_cpu()).then_some(65_535)
    }

    /// Mesa's CPU device is made for testing Mesa.
    pub fn is_last_resort(&self) -> bool {
        self.name.starts_with("llvmpipe")
    }

    /// On the llvmpipe of Mesa 22.3 they run, but record nothing: a racy kernel would be found clean.
    pub fn runs_instrumented_copies(&self) -> bool {
        !(self.is_early_rusticl() && self.is_cpu())
    }

    /// Mali drops what `printf` prints, unless the context has a function to take it (`cl_arm_printf`).
    pub fn prints_through_callback(&self) -> bool {
        self.has_macro("cl_arm_printf")
    }

    /// ROCm gives the 256 that it prefers as the device's largest group. A kernel that requires more gets
    /// up to 1024, and reports that (`cl_device.cpp` and `cl_execute.cpp` in ROCm/clr).
    pub fn largest_required_group(&self) -> Option<usize> {
        (self.platform.starts_with("AMD Accelerated") && self.max_group == 256).then_some(1024)
    }

    /// In work-items.
    pub fn largest_group(&self, kernel: &KernelInfo) -> usize {
        kernel.max_group.min(self.largest_required_group().unwrap_or(self.max_group))
    }

    /// NVIDIA reports a group size of 256 for every kernel, though it launches larger groups where
    /// the registers allow, and adds up to 4 bytes of its own to the local memory. Mesa 22.3 reports 32,
    /// and counts local memory twice.
    pub fn correct_kernel_info(&self, kernel: &mut KernelInfo) {
        if self.is_nvidia() {
            kernel.max_group = self.max_group;
            kernel.local_memory -= kernel.local_memory % 8;
        } else if self.is_early_rusticl() {
            kernel.max_group = self.max_group;
            kernel.local_memory /= 2;
        }
    }
}
