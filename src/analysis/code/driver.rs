//! The code that the driver generated for a variant's kernels, with lines from a second build.

use std::hash::{DefaultHasher, Hash, Hasher};
use std::io::Write;

use object::{Object, ObjectSection};

use super::function::{self, Function};
use super::lines::LineMap;
use super::tool::{ToolError, ToolLimits};
use super::{assembly, classify, matching, objdump, pocl};
use crate::device::protocol::{
    self, DeviceInfo, DriverError, Execution, Inspection, Job, Launch, MARKER, Source,
};
use crate::device::{WorkerError, WorkerLease};
use crate::diagnostic::{Diagnostic, Result};
use crate::host::Scratch;
use crate::plan::Plan;
use crate::results::code::{Caveat, KernelCode, Language, Listing, Row};

/// `has_completed` tells whether the plan can be launched again without harm.
pub fn driver_listing(
    lease: &mut WorkerLease,
    plan: &Plan,
    has_completed: bool,
    scratch: &Scratch,
    tool_limits: ToolLimits,
) -> Result<Listing> {
    let (program, device) = (&plan.program, &*plan.program.device);
    let loaded = lease.load(program.id, || program.source());
    let given = loaded.and_then(|()| lease.binary(program.id)).map_err(|error| match error {
        WorkerError::Cancelled => Diagnostic::warning("the listing was cancelled").hint("`r` asks again"),
        _ => unavailable(device),
    })?;
    let plain = Binary { given, device, lines: None, scratch, tool_limits };
    let language = match device.is_nvidia() {
        true => Language::Ptx,
        false if cfg!(target_arch = "x86_64") => Language::X86,
        false => Language::OtherCpu,
    };
    let launched = plan.timed.kernels();
    let (mut kernels, mut launch_folders) = (Vec::new(), Vec::new());
    for &(launch, info) in &launched {
        let joint_name = format!("{}{}", launch.kernel, lease.suffix_of(program.id));
        let name = info.driver_name.as_ref().unwrap_or(&joint_name);
        let launch_folder =
            plain.given.folder.as_ref().map(|own| pocl::launch_folder(lease, &own.join(name), launch));
        let mut rows = plain.rows(name, launch, launch_folder.as_deref())?;
        launch_folders.push(launch_folder);
        classify::classify(&mut rows, language);
        kernels.push(KernelCode { name: launch.kernel.clone(), rows, resources: None, caveats: Vec::new() });
    }

    let lines = LineMap::new(program);
    let with_lines = build_with_lines(lease, plan, has_completed, &lines)
        .map(|(given, names)| (Binary { given, lines: Some(&lines), ..plain }, names));
    for (at, kernel) in kernels.iter_mut().enumerate() {
        let rows = with_lines.as_ref().map_err(Caveat::clone).and_then(|(binary, names)| {
            binary
                .rows(&names[at], launched[at].0, launch_folders[at].as_deref())
                .map_err(|error| Caveat::LineBuildFailed(error.message))
        });
        let caveat = match rows {
            Ok(rows) => matching::copy_lines(&mut kernel.rows, &rows),
            Err(caveat) => Some(caveat),
        };
        kernel.caveats.extend(caveat);
    }
    Ok(Listing { language, target: None, kernels })
}

fn unavailable(device: &DeviceInfo) -> Diagnostic {
    Diagnostic::warning(format!("{} does not reveal its generated code", device.short_platform()))
        .hint("NVIDIA, PoCL and Intel's CPU runtime do, and --target needs no driver's help")
}

/// Gives its binary, and the driver's name for each of the plan's kernels.
fn build_with_lines(
    lease: &mut WorkerLease,
    plan: &Plan,
    has_completed: bool,
    lines: &LineMap,
) -> Result<(protocol::Binary, Vec<String>), Caveat> {
    let (program, device) = (&plan.program, &plan.program.device);
    if device.generates_code_at_launch() && !has_completed {
        return Err(Caveat::NotLaunched);
    }
    if device.generates_code_at_launch() && program.has_state() && plan.setup.is_some() {
        return Err(Caveat::NeedsSetup);
    }
    let mut hasher = DefaultHasher::new();
    (program.id, &lines.text).hash(&mut hasher);
    let (id, plain) = (hasher.finish(), program.source());
    let options = format!("{} {}", plain.options, device.line_option());
    let source = Source { id, text: lines.text.clone().into(), options, ..plain };
    let failed = |error: WorkerError| {
        Caveat::LineBuildFailed(match error {
            WorkerError::Driver(DriverError::Build { code, .. }, _) => format!("the driver says {code}"),
            WorkerError::Cancelled => "it was cancelled".into(),
            _ => "the driver failed".into(),
        })
    };
    lease.load(id, || source).map_err(failed)?;
    if device.generates_code_at_launch() {
        let job = Job { program: id, ..plan.timed.job(program) };
        let inspections = vec![Inspection::new(None); job.buffers.len()];
        lease
            .execute(Execution { job, marker: Some(MARKER), is_repeat: false, inspections })
            .map_err(failed)?;
    }
    let prefix = device.builtin_prefix().unwrap_or_default();
    let names = plan.timed.kernels().into_iter().map(|(_, info)| match &info.driver_name {
        Some(name) if name.starts_with(prefix) => format!("{prefix}{}", info.name),
        _ => info.name.clone(),
    });
    Ok((lease.binary(id).map_err(failed)?, names.collect()))
}

/// What the driver gives for one build of a program.
struct Binary<'a> {
    given: protocol::Binary,
    device: &'a DeviceInfo,
    /// Only for the build that has them.
    lines: Option<&'a LineMap<'a>>,
    scratch: &'a Scratch,
    tool_limits: ToolLimits<'a>,
}

impl Binary<'_> {
    /// `name` is the driver's name for the kernel of the launch. Only PoCL has a `launch_folder`.
    fn rows(&self, name: &str, launch: &Launch, launch_folder: Option<&str>) -> Result<Vec<Row>> {
        let missing =
            || Diagnostic::warning(format!("the driver's binary has no code for `{}`", launch.kernel));
        if self.device.is_nvidia() {
            let functions = assembly::parse_ptx(&String::from_utf8_lossy(&self.given.bytes), self.lines);
            let entry = functions.iter().find(|function| function.name == name).ok_or_else(missing)?;
            return Ok(function::reach(entry, &functions, |_| None).rows);
        }
        let functions = self.disassemble(name, launch_folder)?;
        let entry = match self.device.is_pocl() {
            true => pocl_entry(&functions, name, self.lines.is_some()),
            false => intel_entry(&functions, name, launch),
        };
        Ok(function::reach(entry.ok_or_else(missing)?, &functions, function::label).rows)
    }

    fn disassemble(&self, name: &str, launch_folder: Option<&str>) -> Result<Vec<Function>> {
        let functions = if self.device.is_pocl() {
            let (program_folder, launch_folder) =
                self.given.folder.as_ref().zip(launch_folder).ok_or_else(|| unavailable(self.device))?;
            let library = program_folder.join(name).join(launch_folder).join(format!("{name}.so"));
            if !library.is_file() {
                return Err(unavailable(self.device));
            }
            objdump::disassemble(&library, self.lines, self.tool_limits)
        } else {
            let object = intel_object(&self.given.bytes).ok_or_else(|| unavailable(self.device))?;
            tempfile::NamedTempFile::new_in(self.scratch.path()).map_err(ToolError::from).and_then(
                |mut file| {
                    file.write_all(&object)?;
                    objdump::disassemble(file.path(), self.lines, self.tool_limits)
                },
            )
        };
        functions.map_err(|error| {
            Diagnostic::warning(format!("objdump {error}")).hint("a CPU device's code needs GNU binutils")
        })
    }
}

/// The function that runs a whole work-group is the one that is timed. PoCL 3.1 drops its lines, but
/// keeps those of the function that was inlined to make it.
fn pocl_entry<'a>(functions: &'a [Function], name: &str, needs_lines: bool) -> Option<&'a Function> {
    let named = |name: String| functions.iter().find(|function| function.name == name);
    match named(format!("_pocl_kernel_{name}_workgroup")) {
        Some(entry) if needs_lines && !entry.has_lines() => {
            named(format!("_pocl_kernel_{name}")).or(Some(entry))
        }
        entry => entry,
    }
}

/// A kernel with a barrier has its vector code apart, under a name like `_ZGVdN8uu_NAME`. That runs if
/// its 8 lanes divide the group.
fn intel_entry<'a>(functions: &'a [Function], name: &str, launch: &Launch) -> Option<&'a Function> {
    let lanes = |function: &Function| {
        let (form, own_name) = function.name.strip_prefix("_ZGV")?.split_once('_')?;
        let lanes = form.get(1..)?.strip_prefix('N')?.trim_end_matches(|c: char| !c.is_ascii_digit());
        lanes.parse::<usize>().ok().filter(|_| own_name == name)
    };
    let side = launch.local.as_ref().unwrap_or(&launch.global)[0];
    let vectorized =
        functions.iter().find(|function| lanes(function).is_some_and(|lanes| side.is_multiple_of(lanes)));
    vectorized.or_else(|| functions.iter().find(|function| function.name == name))
}

fn intel_object(binary: &[u8]) -> Option<Vec<u8>> {
    let binary = with_elf_version(binary);
    Some(object::File::parse(&*binary).ok()?.section_by_name(".ocl.obj")?.data().ok()?.to_vec())
}

/// Intel leaves the ELF format's version at 0, which the reader refuses.
fn with_elf_version(binary: &[u8]) -> Vec<u8> {
    const VERSION_BYTE: usize = 6;
    let mut binary = binary.to_vec();
    if let Some(version) = binary.get_mut(VERSION_BYTE) {
        *version = 1;
    }
    binary
}
