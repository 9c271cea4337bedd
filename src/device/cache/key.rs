//! All that shapes a program's code, as one digest.

use std::collections::BTreeSet;
use std::ffi::OsString;
use std::fs::{self, File};
use std::io::{BufRead, BufReader};
use std::time::SystemTime;

use crate::device::protocol::{DeviceInfo, Source};
use crate::host::{self, Digest};

/// How the names of the variables start that drivers and their compilers read.
const DRIVER_VARIABLES: [&str; 24] = [
    "POCL_",
    "CL_",
    "OCL_",
    "OPENCL_",
    "VOLCANO_",
    "INTEL",
    "IGC_",
    "NEO",
    "CUDA_",
    "NV_",
    "__NV",
    "AMD_",
    "GPU_",
    "HSA_",
    "ROC",
    "RUSTICL_",
    "CLOVER_",
    "MESA_",
    "LP_",
    "LLVM_",
    "CLANG_",
    "CCC_",
    "CPATH",
    "C_INCLUDE_PATH",
];
/// clplay sets these itself, to folders that are new at each start.
const OWN_VARIABLES: [&str; 4] = ["POCL_CACHE_DIR", "CUDA_CACHE_PATH", "NEO_CACHE_DIR", "OCL_ICD_VENDORS"];
/// The fields of `/proc/cpuinfo` that tell one kind of processor from another, on x86, Arm and RISC-V.
const PROCESSOR_FIELDS: [&str; 7] =
    ["vendor_id", "cpu family", "model", "flags", "Features", "CPU part", "isa"];

/// This process's driver, for one device.
pub struct Compiler {
    digest: Digest,
    /// Whether a variable may have it read a file, as `-include` does.
    reads_other_files: bool,
}

impl Compiler {
    pub fn of(device: &DeviceInfo) -> Self {
        let DeviceInfo { platform, name, vendor, driver, version, language, macros, .. } = device;
        let device_facts = (platform, name, vendor, driver, version, language, macros);
        let processor = if device.is_cpu() { processor() } else { Vec::new() };
        let variables = variables(std::env::vars_os());
        Self {
            digest: Digest::of(&(
                env!("CARGO_PKG_VERSION"),
                device_facts,
                libraries(),
                processor,
                &variables,
            )),
            reads_other_files: variables.iter().any(|(_, value)| names_file(value)),
        }
    }

    pub fn key(&self, source: &Source) -> Digest {
        // In another folder, the compiler may find other headers.
        let folder = (!self.key_covers(source)).then(|| source.folder.to_string_lossy());
        Digest::of(&(self.digest, source.text.digest(), &source.options, folder))
    }

    /// Whether nothing but what is in the key can shape the code.
    pub fn key_covers(&self, source: &Source) -> bool {
        source.is_self_contained && !self.reads_other_files && !names_file(&source.options)
    }
}

/// Whether these options may have a compiler read a file that no `#include` asks for.
fn names_file(options: &str) -> bool {
    let starts = ["-include", "--include", "-imacros", "--imacros", "-X", "-Wp", "@"];
    options.split_whitespace().any(|option| starts.iter().any(|start| option.starts_with(start)))
}

fn variables(all: impl Iterator<Item = (OsString, OsString)>) -> BTreeSet<(String, String)> {
    let is_drivers = |name: &str| {
        DRIVER_VARIABLES.iter().any(|start| name.starts_with(start)) && !OWN_VARIABLES.contains(&name)
    };
    all.map(|(name, value)| (name.to_string_lossy().into_owned(), value.to_string_lossy().into_owned()))
        .filter(|(name, _)| is_drivers(name))
        .collect()
}

/// The loaded libraries, since a mended driver or a new LLVM often reports the same version.
fn libraries() -> Vec<(String, u64, Option<SystemTime>)> {
    let stamp = |path: String| {
        let file = fs::metadata(&path).ok()?;
        Some((path, file.len(), file.modified().ok()))
    };
    host::loaded_libraries().into_iter().filter_map(stamp).collect()
}

/// The first core's. One home folder may serve several kinds of machine.
fn processor() -> Vec<String> {
    let lines = File::open("/proc/cpuinfo").into_iter().flat_map(|file| BufReader::new(file).lines());
    lines
        .map_while(Result::ok)
        .take_while(|line| !line.is_empty())
        .filter(|line| PROCESSOR_FIELDS.iter().any(|field| line.starts_with(field)))
        .collect()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::device::protocol::Internal;

    #[test]
    fn a_key_follows_the_text_the_options_and_the_driver_but_not_the_device_s_number() {
        let (device, source) = (DeviceInfo::default(), Source::internal(Internal::Peak, "a"));
        let key = |device: DeviceInfo, source: Source| Compiler::of(&device).key(&source);
        let plain = key(device.clone(), source.clone());
        assert_eq!(plain, key(DeviceInfo { index: 1, ..device.clone() }, Source { id: 9, ..source.clone() }));
        for other in [
            key(device.clone(), Source { text: "b".into(), ..source.clone() }),
            key(device.clone(), Source { options: "-DA".into(), ..source.clone() }),
            key(DeviceInfo { driver: "2".into(), ..device.clone() }, source.clone()),
            key(DeviceInfo { name: "other".into(), ..device.clone() }, source.clone()),
        ] {
            assert_ne!(plain, other);
        }
        let at = |folder: &str, is_self_contained| {
            key(device.clone(), Source { folder: folder.into(), is_self_contained, ..source.clone() })
        };
        assert!(at("a", true) == at("b", true) && at("a", false) != at("b", false));
    }

    #[test]
    fn only_a_driver_s_variables_count() {
        let all = ["POCL_EXTRA_BUILD_FLAGS", "POCL_CACHE_DIR", "OLDPWD", "AMD_OCL_BUILD_OPTIONS_APPEND"];
        let kept = variables(all.into_iter().map(|name| (name.into(), "1".into())));
        let names: Vec<&str> = kept.iter().map(|(name, _)| name.as_str()).collect();
        assert_eq!(names, ["AMD_OCL_BUILD_OPTIONS_APPEND", "POCL_EXTRA_BUILD_FLAGS"]);
        assert!(names_file("-O2 -include a.h") && !names_file("-Dinclude=1 -I ."));
    }
}
