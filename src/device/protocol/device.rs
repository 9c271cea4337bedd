//! A device's limits and features.

use serde::{Deserialize, Serialize};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub enum DeviceKind {
    Gpu,
    #[default]
    Cpu,
    /// An accelerator or a simulator.
    Other,
}

impl DeviceKind {
    pub fn word(self) -> &'static str {
        match self {
            Self::Gpu => "GPU",
            Self::Cpu => "CPU",
            Self::Other => "other",
        }
    }
}

/// The optional parts of OpenCL that a kernel can need.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Feature {
    Double,
    Half,
    Images,
    Atomics,
    SubGroups,
    WorkGroupFunctions,
    GenericAddressSpace,
    ProgramScopeVariables,
    Pipes,
    DeviceEnqueue,
    NonUniformGroups,
}

impl Feature {
    pub const ALL: [Self; 11] = {
        use Feature::*;
        [
            Double,
            Half,
            Images,
            Atomics,
            SubGroups,
            WorkGroupFunctions,
            GenericAddressSpace,
            ProgramScopeVariables,
            Pipes,
            DeviceEnqueue,
            NonUniformGroups,
        ]
    };

    /// Its name in words, and the macro that a device with it defines, or else the query that tells of it.
    fn names(self) -> (&'static str, &'static str) {
        match self {
            Self::Double => ("double precision", "cl_khr_fp64"),
            Self::Half => ("half precision", "cl_khr_fp16"),
            Self::Images => ("images", "__IMAGE_SUPPORT__"),
            Self::Atomics => ("OpenCL 2 atomics", "__opencl_c_atomic_scope_device"),
            Self::SubGroups => ("sub-groups", "__opencl_c_subgroups"),
            Self::WorkGroupFunctions => {
                ("work-group functions", "__opencl_c_work_group_collective_functions")
            }
            Self::GenericAddressSpace => ("generic address space", "__opencl_c_generic_address_space"),
            Self::ProgramScopeVariables => {
                ("program-scope variables", "__opencl_c_program_scope_global_variables")
            }
            Self::Pipes => ("pipes", "__opencl_c_pipes"),
            Self::DeviceEnqueue => ("device-side enqueue", "__opencl_c_device_enqueue"),
            Self::NonUniformGroups => ("non-uniform work-groups", "CL_DEVICE_NON_UNIFORM_WORK_GROUP_SUPPORT"),
        }
    }

    pub fn name(self) -> &'static str {
        self.names().0
    }

    pub fn macro_name(self) -> &'static str {
        self.names().1
    }

    /// Whether it came with OpenCL C 2.0, and so needs a `-cl-std`.
    pub fn is_modern(self) -> bool {
        !matches!(self, Self::Double | Self::Half | Self::Images)
    }

    /// Whether every device with OpenCL C 2.0 has it.
    pub fn is_part_of_opencl_2(self) -> bool {
        self.is_modern() && self != Self::SubGroups
    }
}

/// Why clplay cannot use a device.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Obstacle {
    Unavailable,
    NoCompiler,
    /// Before OpenCL 1.2 a driver does not describe a kernel's parameters. Mesa's Clover is such a one.
    TooOld,
}

impl Obstacle {
    pub fn reason(self) -> &'static str {
        match self {
            Self::Unavailable => "its driver says that it is not available",
            Self::NoCompiler => "its driver has no compiler",
            Self::TooOld => "its driver is older than OpenCL 1.2",
        }
    }
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct DeviceInfo {
    /// Among the devices of all runtimes, as `clplay devices` lists them.
    pub index: usize,
    pub platform_index: usize,
    pub platform: String,
    pub name: String,
    pub vendor: String,
    pub driver: String,
    pub version: String,
    pub kind: DeviceKind,
    pub obstacle: Option<Obstacle>,
    /// The newest OpenCL C, as in `__OPENCL_C_VERSION__`: 120, 200 or 300.
    pub language: u32,
    /// Its extensions and OpenCL C features.
    pub macros: Vec<String>,
    /// As OpenCL 3.0 reports it. It has no macro.
    pub has_non_uniform_groups: bool,
    pub compute_units: usize,
    pub clock_mhz: usize,
    pub global_memory: u64,
    pub max_allocation: u64,
    pub local_memory: u64,
    pub constant_memory: u64,
    pub cache: u64,
    pub max_group: usize,
    pub max_group_sides: Vec<usize>,
    /// The largest width and height of a 2-D image, then the three sides of a 3-D one.
    pub max_image: [usize; 5],
}

impl DeviceInfo {
    pub fn has_macro(&self, name: &str) -> bool {
        self.macros.iter().any(|known| known == name)
    }

    pub fn supports(&self, feature: Feature) -> bool {
        // OpenCL C 2.0 has no feature macros.
        let is_core = feature.is_part_of_opencl_2() && (200..300).contains(&self.language);
        let by_extension = feature == Feature::SubGroups
            && ["cl_khr_subgroups", "cl_intel_subgroups"].iter().any(|name| self.has_macro(name));
        let by_query = feature == Feature::NonUniformGroups && self.has_non_uniform_groups;
        is_core || by_extension || by_query || self.has_macro(feature.macro_name())
    }

    pub fn is_cpu(&self) -> bool {
        self.kind == DeviceKind::Cpu
    }

    pub fn is_pocl(&self) -> bool {
        self.platform.contains("Portable Computing Language")
    }

    pub fn is_nvidia(&self) -> bool {
        self.has_macro("cl_nv_compiler_options")
    }

    pub fn is_rusticl(&self) -> bool {
        self.platform == "rusticl"
    }

    /// The platform as people call it.
    pub fn short_platform(&self) -> &str {
        if self.is_pocl() { "PoCL" } else { &self.platform }
    }
}
