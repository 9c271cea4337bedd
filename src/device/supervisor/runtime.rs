//! The installed OpenCL runtimes. Each worker sees just one, because runtimes clash in a process.

use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs, io};

use crate::device::protocol::{LIBRARY_VARIABLE, POCL_CACHE_VARIABLE};
use crate::host::Scratch;

/// In a worker's own folder.
pub(super) const POCL_CACHE: &str = "pocl";

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Runtime {
    /// Whatever the loader finds by itself.
    System,
    /// The library that one `.icd` file names.
    Driver(String),
    /// Mesa's library, with its CPU device turned on.
    Llvmpipe(String),
    /// Oclgrind's library, loaded in place of the loader, and its settings.
    Simulator { library: PathBuf, variables: Vec<(&'static str, String)> },
}

fn drivers_in(place: &Path) -> Vec<String> {
    let is_icd = |path: &Path| path.extension().is_some_and(|extension| extension == "icd");
    let mut files: Vec<PathBuf> = match fs::read_dir(place) {
        Ok(entries) => entries.flatten().map(|entry| entry.path()).filter(|path| is_icd(path)).collect(),
        Err(_) if is_icd(place) => vec![Path::new("/etc/OpenCL/vendors").join(place), place.to_owned()],
        Err(_) => {
            return place
                .to_str()
                .filter(|library| library.contains(".so"))
                .map(str::to_owned)
                .into_iter()
                .collect();
        }
    };
    files.sort();
    files
        .iter()
        .filter_map(|file| Some(fs::read_to_string(file).ok()?.lines().next()?.trim().to_owned()))
        .collect()
}

impl Runtime {
    /// It names the drivers that Mesa's rusticl may use.
    pub(super) const RUSTICL_VARIABLE: &str = "RUSTICL_ENABLE";

    /// Looks where the loaders would, and in the `extra` folders of `.icd` files.
    pub fn installed(extra: &[PathBuf]) -> Vec<Self> {
        let variable = |name: &str| env::var(name).ok().filter(|value| !value.is_empty());
        let mut libraries = Vec::new();
        if cfg!(target_os = "linux") {
            let vendors = variable("OCL_ICD_VENDORS")
                .or_else(|| variable("OPENCL_VENDOR_PATH"))
                .unwrap_or_else(|| "/etc/OpenCL/vendors".into());
            libraries.extend(
                variable("OCL_ICD_FILENAMES").iter().flat_map(|names| names.split(':')).map(str::to_owned),
            );
            libraries
                .extend([PathBuf::from(vendors)].iter().chain(extra).flat_map(|place| drivers_in(place)));
        }
        let mut runtimes = Vec::new();
        for runtime in libraries.into_iter().filter(|library| !library.is_empty()).map(Self::Driver) {
            if !runtimes.contains(&runtime) {
                runtimes.push(runtime);
            }
        }
        if runtimes.is_empty() { vec![Self::System] } else { runtimes }
    }

    /// The library that belongs to the `oclgrind` on the `PATH`.
    pub fn oclgrind_library() -> Option<PathBuf> {
        let program = env::split_paths(&env::var_os("PATH")?)
            .map(|folder| folder.join(format!("oclgrind{}", env::consts::EXE_SUFFIX)))
            .find(|path| path.is_file())?;
        let prefix = dunce::canonicalize(program).ok()?.parent()?.parent()?.to_owned();
        let name = format!("{}oclgrind-rt{}", env::consts::DLL_PREFIX, env::consts::DLL_SUFFIX);
        ["lib/oclgrind", "lib", "lib64", "lib64/oclgrind"]
            .into_iter()
            .map(|folder| prefix.join(folder).join(&name))
            .find(|path| path.is_file())
    }

    pub fn name(&self) -> &str {
        match self {
            Self::System => "the system's OpenCL",
            Self::Driver(library) | Self::Llvmpipe(library) => library,
            Self::Simulator { .. } => "Oclgrind",
        }
    }

    /// Makes a worker see this runtime alone, and keep its litter in its `own` folder of `scratch`.
    pub(super) fn isolate(&self, command: &mut Command, scratch: &Scratch, own: &Path) -> io::Result<()> {
        command
            .env(if cfg!(windows) { "TMP" } else { "TMPDIR" }, own)
            .env(POCL_CACHE_VARIABLE, own.join(POCL_CACHE))
            // With it off, PoCL leaves no code there to keep or to list.
            .env("POCL_KERNEL_CACHE", "1")
            .env("CUDA_CACHE_PATH", scratch.path().join("cuda"))
            // A hit in the cache of Intel's GPU driver has no log. It takes only a folder that exists
            // (`default_cache_config.cpp` in intel/compute-runtime).
            .env("NEO_CACHE_DIR", own);
        if let Self::Llvmpipe(_) = self {
            command.env(Self::RUSTICL_VARIABLE, "llvmpipe");
        }
        // Mesa 22.3 asks for llvmpipe twice. Clover must not see this, or it would offer a device too.
        if self.name().contains("RusticlOpenCL") {
            command.env("LP_CL", "1");
        }
        match self {
            Self::System => {}
            Self::Driver(library) | Self::Llvmpipe(library) => {
                let mut hasher = DefaultHasher::new();
                library.hash(&mut hasher);
                let vendors = scratch.path().join(format!("vendors-{:x}/", hasher.finish()));
                fs::create_dir_all(&vendors)?;
                let mut icd = tempfile::NamedTempFile::new_in(scratch.path())?;
                io::Write::write_all(&mut icd, format!("{library}\n").as_bytes())?;
                icd.persist(vendors.join("only.icd"))?;
                command.env("OCL_ICD_VENDORS", vendors).env_remove("OCL_ICD_FILENAMES");
            }
            Self::Simulator { library, variables } => {
                command.env(LIBRARY_VARIABLE, library).envs(variables.iter().cloned());
            }
        }
        Ok(())
    }
}
