//! How particular drivers depart from the rest. Each fact was seen on PoCL 3.1, on Intel's CPU
//! runtime or on NVIDIA's driver for the H100.

use super::protocol::{DeviceInfo, KernelInfo};

/// By how much event times are known to be too small. Apple Silicon counts ticks of 125/3 ns
/// (github.com/openmm/openmm/issues/2489).
pub const KNOWN_CLOCK_FACTORS: [f64; 1] = [125.0 / 3.0];

impl DeviceInfo {
    /// Oclgrind runs kernels on the host, and reports on each one that it is given.
    pub fn is_simulator(&self) -> bool {
        self.platform == "Oclgrind"
    }

    /// Nearly all of a PoCL build goes into reading its own headers.
    pub fn gains_from_joint_builds(&self) -> bool {
        self.is_pocl()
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

    /// The option that ties the generated code to lines. Intel's CPU runtime changes the code less for
    /// line tables than for `-g`.
    pub fn line_option(&self) -> &'static str {
        match self.is_nvidia() {
            true => "-nv-line-info",
            false if self.is_pocl() => "-g",
            false => "-gline-tables-only",
        }
    }

    /// NVIDIA reports a group size of 256 for every kernel, though it launches larger groups where
    /// the registers allow, and adds up to 4 bytes of its own to the local memory.
    pub fn correct_kernel_info(&self, kernel: &mut KernelInfo) {
        if self.is_nvidia() {
            kernel.max_group = self.max_group;
            kernel.local_memory -= kernel.local_memory % 8;
        }
    }
}
