//! `clplay devices` and `clplay doctor`.

use std::path::Path;
use std::process::{Command, Stdio};

use serde::Serialize;

use super::console;
use super::flags::Flags;
use crate::analysis::code::{CrossCompiler, Target, ToolLimits};
use crate::device::protocol::DeviceInfo;
use crate::device::{self, Choice, Package, ProgramStore, Runtime, StoreUsage};
use crate::diagnostic::{Blame, Diagnostic, Result};
use crate::files::config;
use crate::host::{Cancel, MachineFault};
use crate::output::{devices, json, phrases};
use crate::results::Mode;
use crate::run::RunOptions;
use crate::session::{Engine, Input, Settings};
use crate::text::human;

const TRIAL_KERNEL: &str = "//@ expect out = 2 * i
kernel void doctor(global int *out) { out[get_global_id(0)] = 2 * get_global_id(0); }";

pub fn list_devices(settings: &Settings, flags: &Flags) -> Result<u8> {
    let mut engine = Engine::new()?;
    let catalog = engine.catalog(settings);
    catalog.warnings().iter().for_each(console::show);
    if let Some(lack) = catalog.lack() {
        return Err(lack);
    }
    catalog.tip().iter().for_each(console::show);
    let chosen = match catalog.choose(&settings.choice) {
        Err(error) if flags.platform.is_some() || flags.device.is_some() => return Err(error),
        // This list is what one needs to mend a config file that names a missing device.
        chosen => chosen.unwrap_or_default(),
    };
    if flags.json {
        console::print(&json::render_devices(catalog.devices().map(|device| &**device)));
    } else {
        let is_chosen = |device: &DeviceInfo| chosen.iter().any(|entry| *entry.info == *device);
        let described = catalog.devices().map(|device| devices::render(device, is_chosen(device)));
        console::print(&human::join(described, "\n"));
    }
    Ok(0)
}

/// What `doctor --json` prints.
#[derive(Serialize)]
struct Examination {
    schema: u32,
    exit_code: u8,
    checks: Vec<Check>,
    /// `None` if it is turned off or cannot be written to.
    cache: Option<Cache>,
}

#[derive(Serialize)]
struct Cache {
    folder: String,
    #[serde(flatten)]
    usage: StoreUsage,
}

impl Cache {
    fn open(parent: &Path) -> Result<Self> {
        let store = ProgramStore::examine(parent)?;
        Ok(Self { folder: store.folder().display().to_string(), usage: store.usage() })
    }

    fn render(&self) -> String {
        let StoreUsage { programs, bytes, limit_bytes } = self.usage;
        let (count, used, limit) =
            (human::plural(programs, "program"), human::bytes(bytes), human::bytes(limit_bytes));
        format!("Compiled programs are kept in {}: {count}, {used} of {limit}\n", self.folder)
    }
}

/// One thing that `doctor` has looked at.
#[derive(Serialize)]
struct Check {
    ok: bool,
    message: String,
    hint: Option<String>,
}

impl Check {
    fn failed(problem: Diagnostic) -> Self {
        Self { ok: false, message: problem.message, hint: problem.hint }
    }

    fn of_device(engine: &mut Engine, device: &DeviceInfo, settings: &Settings) -> Self {
        let trial = Settings {
            inputs: vec![Input::Piped(TRIAL_KERNEL.as_bytes().into())],
            choice: Choice { platform: None, device: Some(device.index.to_string()) },
            mode: Mode::Once,
            runtimes: settings.runtimes.clone(),
            run: RunOptions { limits: settings.run.limits, ..RunOptions::default() },
            ..Settings::default()
        };
        let outcome = engine.run(&trial, &Default::default(), &|_| {});
        let name = format!("device {}, {},", device.index, phrases::device(device));
        match outcome.all_diagnostics().first() {
            Some((error, _)) if error.is_error() => Self {
                ok: false,
                message: format!("{name} cannot run a simple kernel: {}", error.message),
                hint: match error.blame {
                    Blame::Machine => error.hint.clone(),
                    _ => Some("reinstall its driver".into()),
                },
            },
            _ => {
                let clock = outcome.variants.first().and_then(|variant| variant.clock).unwrap_or_default();
                let message = format!("{name} builds and runs a kernel; {}", clock.describe());
                Self { ok: true, message, hint: None }
            }
        }
    }

    fn of_tool(name: &str, ok: bool, purpose: &str, install: &str) -> Self {
        let state = if ok { "installed" } else { "not installed" };
        Self { ok, message: format!("{name} is {state}; {purpose}"), hint: (!ok).then(|| install.into()) }
    }

    /// Tries one GPU of each vendor, both old enough for any clang.
    fn of_cross_compiler(settings: &Settings, folder_fault: Option<&MachineFault>) -> Self {
        const PURPOSE: &str =
            "--target needs clang and libclc to show the code for a GPU that you do not have";
        let tool_limits = ToolLimits { time: settings.run.limits.other, cancel: &Cancel::default() };
        let targets = ["gfx900", "sm_75"].into_iter().flat_map(Target::parse);
        match targets.map(|target| CrossCompiler::find(&target, tool_limits)).collect::<Result<Vec<_>>>() {
            Ok(found) => {
                let message = format!("{} works with libclc; {PURPOSE}", found[0].clang.display());
                Self { ok: true, message, hint: None }
            }
            Err(error) => {
                let hint = folder_fault.map(MachineFault::fix).or(error.hint);
                Self { ok: false, message: format!("{}; {PURPOSE}", error.message), hint }
            }
        }
    }

    fn render(&self) -> String {
        let hint = self.hint.as_ref().map(|hint| format!("    {hint}\n")).unwrap_or_default();
        format!("{} {}\n{hint}", if self.ok { "✓" } else { "✗" }, self.message)
    }
}

fn is_installed(program: &str) -> bool {
    Command::new(program).arg("--version").stdout(Stdio::null()).stderr(Stdio::null()).status().is_ok()
}

fn tools(settings: &Settings, folder_fault: Option<&MachineFault>) -> [Check; 5] {
    [
        Check::of_tool(
            "Oclgrind",
            Runtime::oclgrind_library().is_some(),
            "`clplay check` works without it, but takes counts and a second opinion from it",
            &device::install_command(&[Package::Oclgrind]),
        ),
        Check::of_tool(
            "objdump",
            is_installed("objdump"),
            "it shows the code generated for CPU devices",
            "install binutils",
        ),
        Check::of_cross_compiler(settings, folder_fault),
        Check::of_tool(
            "ptxas",
            is_installed("ptxas"),
            "only with it does --target count the registers for an NVIDIA GPU",
            "it comes with the CUDA toolkit and needs no GPU; put it on the PATH",
        ),
        Check::of_tool("git", is_installed("git"), "--against needs it", "install git"),
    ]
}

/// Exits with 3 unless some device runs a kernel.
pub fn examine(settings: &Settings, as_json: bool) -> Result<u8> {
    let mut engine = Engine::new()?;
    let catalog = engine.catalog(settings).clone();
    let problems = catalog.lack().or(catalog.tip()).into_iter().chain(catalog.warnings());
    let mut checks: Vec<Check> = problems.map(Check::failed).collect();
    checks.extend(catalog.devices().map(|device| {
        catalog.refusal(device).map_or_else(|| Check::of_device(&mut engine, device, settings), Check::failed)
    }));
    let exit_code = if checks.iter().any(|check| check.ok) { 0 } else { 3 };
    // These may spare a small kernel, and stop a larger one.
    let folder_fault = MachineFault::of_room(&std::env::temp_dir(), MachineFault::ROOM_TO_BUILD);
    for fault in folder_fault.iter().chain(&MachineFault::of_file_size()) {
        if checks.iter().all(|check| check.hint != Some(fault.fix())) {
            checks.push(Check::failed(Diagnostic::machine(fault)));
        }
    }
    checks.extend(tools(settings, folder_fault.as_ref()));
    let cache = settings.cache.as_deref().map(Cache::open).transpose().unwrap_or_else(|problem| {
        checks.push(Check::failed(problem));
        None
    });

    if as_json {
        console::print(&json::line(&Examination { schema: json::SCHEMA, exit_code, checks, cache }));
    } else {
        let mut text: String = checks.iter().map(Check::render).collect();
        if let Some(folder) = config::folder() {
            text += &format!("\nDefaults are read from {}\n", folder.join("config.toml").display());
        }
        if settings.cache.is_none() {
            text += "The cache of compiled programs is turned off\n";
        }
        text.extend(cache.as_ref().map(Cache::render));
        console::print(&human::printable(&text));
    }
    Ok(exit_code)
}
