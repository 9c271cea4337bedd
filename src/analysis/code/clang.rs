//! Finds a clang and a libclc that work together, and compiles for a GPU with them.

use std::env;
use std::path::{Path, PathBuf};
use std::process::Command;

use super::lines::LineMap;
use super::tool::{self, ToolError, ToolLimits};
use crate::build::{self, Program};
use crate::device::protocol::Feature;
use crate::diagnostic::{Diagnostic, Result};
use crate::lang;
use crate::source::CompilerPlace;
use crate::text::{self, human};

const LIBCLC_VARIABLE: &str = "CLPLAY_LIBCLC";
const LIBCLC_FOLDERS: [&str; 6] = [
    "/usr/lib/clc",
    "/usr/lib64/clc",
    "/usr/share/clc",
    "/usr/local/lib/clc",
    "/usr/local/share/clc",
    "/opt/homebrew/share/clc",
];
const INSTALL: &str = if cfg!(target_os = "linux") {
    "install clang and libclc of one version, as with `sudo apt install clang-19 libclc-19`"
} else {
    "install clang and libclc of one version"
};

/// The build options of the OpenCL specification. No other is passed on, since some of clang's load
/// plugins or write files.
const STANDARD_OPTIONS: &str = "-cl-opt-disable -cl-mad-enable -cl-no-signed-zeros -cl-finite-math-only \
    -cl-unsafe-math-optimizations -cl-fast-relaxed-math -cl-single-precision-constant -cl-denorms-are-zero \
    -cl-fp32-correctly-rounded-divide-sqrt -cl-uniform-work-group-size -cl-strict-aliasing \
    -cl-std=CL1.0 -cl-std=CL1.1 -cl-std=CL1.2 -cl-std=CL2.0 -cl-std=CL3.0";

const PRELUDE: &str = include_str!("prelude.cl");

/// Needs libclc, so that bitcode which this clang cannot read shows.
const TRIAL_KERNEL: &str = "kernel void trial(global int *out) { out[get_global_id(0)] = 0; }";

/// A GPU as clang names it, such as `gfx1100` or `sm_90`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Target(String);

impl Target {
    pub fn parse(text: &str) -> Result<Self, &'static str> {
        let name = text.to_ascii_lowercase();
        let number = name.strip_prefix("gfx").or(name.strip_prefix("sm_")).unwrap_or_default();
        if number.starts_with(|c: char| c.is_ascii_digit())
            && number.chars().all(|c| c.is_ascii_alphanumeric())
        {
            return Ok(Self(name));
        }
        Err("name one of AMD's GPUs like gfx1100 or gfx90a, or one of NVIDIA's like sm_90")
    }

    pub fn name(&self) -> &str {
        &self.0
    }

    pub fn is_nvidia(&self) -> bool {
        self.0.starts_with("sm_")
    }

    fn triple(&self) -> &'static str {
        if self.is_nvidia() { "nvptx64--nvidiacl" } else { "amdgcn-mesa-mesa3d" }
    }

    /// libclc's files for AMD's other GPUs are links to this one.
    fn library(&self) -> &'static str {
        if self.is_nvidia() { "nvptx64--nvidiacl.bc" } else { "tahiti-amdgcn-mesa-mesa3d.bc" }
    }
}

#[derive(Clone, Debug)]
pub struct CrossCompiler {
    pub target: Target,
    pub clang: PathBuf,
    pub libclc: PathBuf,
}

impl CrossCompiler {
    /// Takes the newest clang on the `PATH` that builds a kernel with the installed libclc.
    pub fn find(target: &Target, tool_limits: ToolLimits) -> Result<Self> {
        let clangs = clangs();
        let libclc = match (clangs.is_empty(), libclc(target)) {
            (false, Some(libclc)) => libclc,
            (true, Some(_)) => return Err(Diagnostic::device("clang is not installed").hint(INSTALL)),
            (true, None) => {
                return Err(Diagnostic::device("clang and libclc are not installed").hint(INSTALL));
            }
            (false, None) => {
                return Err(Diagnostic::device("libclc is not installed").hint(format!(
                    "{INSTALL}, or set {LIBCLC_VARIABLE} to the folder of {}",
                    target.library()
                )));
            }
        };
        let mut refusals = Vec::new();
        for clang in clangs {
            let compiler = Self { target: target.clone(), clang, libclc: libclc.clone() };
            match tool::run(&mut compiler.command(), TRIAL_KERNEL, tool_limits) {
                Ok(_) => return Ok(compiler),
                Err(error) => refusals.push((compiler, error)),
            }
        }
        let (newest, error) = &refusals[0];
        Err(newest.unknown_target(tool_limits).unwrap_or_else(|| {
            let (clang, libclc) = (newest.clang.display(), newest.libclc.display());
            Diagnostic::device(format!("with {libclc}, {clang} {error}")).hint(INSTALL)
        }))
    }

    /// The error for a target that is not in clang's list, if it is not.
    fn unknown_target(&self, tool_limits: ToolLimits) -> Option<Diagnostic> {
        let mut list = Command::new(&self.clang);
        list.args(["-target", self.target.triple(), "--print-supported-cpus"]);
        let printed = tool::run(&mut list, "", tool_limits).ok()?;
        let listed = printed.stderr.lines().chain(printed.stdout.lines());
        let known: Vec<Target> = listed.filter_map(|line| Target::parse(line.trim()).ok()).collect();
        (!known.is_empty() && !known.contains(&self.target)).then(|| {
            let names = human::join(known.iter().map(Target::name), ", ");
            Diagnostic::input(format!("{} knows no GPU `{}`", self.clang.display(), self.target.name()))
                .hint(format!("it knows {names}. A newer GPU needs a newer clang"))
        })
    }

    fn command(&self) -> Command {
        let mut clang = Command::new(&self.clang);
        clang.args(["-x", "cl", "-", "-S", "-o", "-", "-O3", "-w", "-gline-directives-only"]);
        // One process that a kill ends, which leaves no crash report and carries out no `asm` directive.
        clang.args(["-fintegrated-cc1", "-fno-crash-diagnostics", "-fno-integrated-as"]);
        clang.args(["-Xclang", "-mlink-builtin-bitcode", "-Xclang"]).arg(&self.libclc);
        clang.args(["-target", self.target.triple()]);
        match self.target.is_nvidia() {
            true => clang.arg(format!("-march={}", self.target.name())),
            false => clang.arg(format!("-mcpu={}", self.target.name())).arg("-nogpulib"),
        };
        clang
    }

    /// Gives the assembly.
    pub(super) fn compile(
        &self,
        program: &Program,
        lines: &LineMap,
        tool_limits: ToolLimits,
    ) -> Result<String> {
        let mut clang = self.command();
        clang.args(passed_on(&program.options));
        // libclc's built-ins take no generic pointers, so those are left off where the source allows.
        let needs_generic = build::needed_features(&program.tree, None).iter().any(|(feature, _)| {
            matches!(feature, Feature::GenericAddressSpace | Feature::Pipes | Feature::DeviceEnqueue)
        });
        if !needs_generic {
            let features = "-__opencl_c_generic_address_space,-__opencl_c_pipes,-__opencl_c_device_enqueue";
            clang.arg("-Xclang").arg(format!("-cl-ext={features}"));
        }
        // For the headers that only the target's macros bring in.
        let folders = lang::include_folders(&program.flags.options, &program.code.base);
        for folder in std::iter::once(program.source().folder).chain(folders) {
            clang.arg("-I").arg(std::path::absolute(&folder).unwrap_or(folder));
        }
        match tool::run(&mut clang, &[PRELUDE, &lines.text].concat(), tool_limits) {
            Ok(printed) => Ok(printed.stdout),
            Err(error) => Err(self.explain(&error, lines)),
        }
    }

    fn explain(&self, error: &ToolError, lines: &LineMap) -> Diagnostic {
        let target = self.target.name();
        let placed = |line: &str| {
            let (place, message) = line.split_once(": error: ").or(line.split_once(": fatal error: "))?;
            let mut parts = place.rsplitn(3, ':');
            let (column, line) = (parts.next()?.parse().ok()?, parts.next()?.parse().ok()?);
            let at = lines.locate(CompilerPlace { file: parts.next()?, line, column })?;
            Some(Diagnostic::kernel(format!("clang cannot compile for {target}: {message}")).at(&at))
        };
        let (first, hint) = match error {
            ToolError::Failed(log) => {
                (log.lines().find_map(placed), "clang and libclc may lack a feature that the device has")
            }
            ToolError::TimedOut(_) => (None, "--build-timeout gives it longer"),
            _ => (None, "try again, or leave out --target"),
        };
        first.unwrap_or_else(|| Diagnostic::kernel(format!("for {target}, clang {error}"))).hint(hint)
    }
}

fn passed_on(options: &str) -> impl Iterator<Item = &str> {
    let is_define = |option: &str| option.strip_prefix("-D").is_some_and(|define| !define.is_empty());
    options
        .split_whitespace()
        .filter(move |option| is_define(option) || text::is_among(option, STANDARD_OPTIONS))
}

/// Those with a version in their name, the newest first, and then the plain one.
fn clangs() -> Vec<PathBuf> {
    let path = env::var_os("PATH").unwrap_or_default();
    let entries = env::split_paths(&path).flat_map(std::fs::read_dir).flatten().flatten();
    let versioned = |entry: std::fs::DirEntry| {
        let name = entry.file_name();
        let version = match name.to_str()?.trim_end_matches(".exe").strip_prefix("clang")? {
            "" => 0,
            version => version.strip_prefix('-')?.parse::<u32>().ok()?,
        };
        Some((version, entry.path()))
    };
    let mut found: Vec<(u32, PathBuf)> = entries.filter_map(versioned).collect();
    found.sort_by_key(|&(version, _)| std::cmp::Reverse(version));
    found.dedup_by_key(|&mut (version, _)| version);
    found.into_iter().map(|(_, path)| path).collect()
}

fn libclc(target: &Target) -> Option<PathBuf> {
    let library = |folder: &Path| Some(folder.join(target.library())).filter(|path| path.is_file());
    match env::var_os(LIBCLC_VARIABLE).filter(|folder| !folder.is_empty()) {
        Some(folder) => library(folder.as_ref()),
        None => LIBCLC_FOLDERS.iter().find_map(|folder| library(folder.as_ref())),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_macros_and_the_options_of_opencl_reach_clang() {
        let options =
            "-DN=2 -Xclang -load -fplugin=a.so @more -o out -cl-nv-verbose -cl-mad-enable -D -cl-std=CL3.0";
        assert_eq!(Vec::from_iter(passed_on(options)), ["-DN=2", "-cl-mad-enable", "-cl-std=CL3.0"]);
    }
}
