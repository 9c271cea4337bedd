//! `clplay devices` and `clplay doctor`.

use std::process::{Command, Stdio};

use super::console;
use crate::diagnostic::{Diagnostic, Result};
use crate::engine::{Engine, Mode, Settings};
use crate::report::{devices, json, phrases};
use crate::supervisor::{self, Choice, Package, Runtime};
use crate::{config, engine, human};

pub fn list_devices(settings: &Settings, as_json: bool) -> Result<u8> {
    let mut engine = Engine::new()?;
    let catalog = engine.catalog(settings)?;
    catalog.warnings().iter().for_each(console::show);
    let all = catalog.choose(&Choice { platform: None, device: Some("all".into()) })?;
    let default = catalog.choose(&settings.choice).unwrap_or_default();
    let describe = |entry: &supervisor::Entry| {
        devices::render(&entry.info, default.iter().any(|chosen| chosen.info == entry.info))
    };
    console::print(&match as_json {
        true => json::line(
            &serde_json::json!({"schema": 1, "devices": all.iter().map(|entry| json::device(&entry.info)).collect::<Vec<_>>()}),
        ),
        false => human::join(all.iter().map(describe), "\n"),
    });
    Ok(0)
}

fn report(is_good: bool, message: &str, hint: Option<&str>) {
    let hint = hint.map(|hint| format!("    {hint}\n")).unwrap_or_default();
    console::print(&human::printable(&format!("{} {message}\n{hint}", if is_good { "✓" } else { "✗" })));
}

fn complain(problem: &Diagnostic) {
    report(false, &problem.message, problem.hint.as_deref());
}

/// Exits with 3 unless some device runs a kernel.
pub fn examine(settings: &Settings) -> Result<u8> {
    const KERNEL: &str = "//@ expect out = 2 * i\nkernel void doctor(global int *out) { out[get_global_id(0)] = 2 * get_global_id(0); }";
    let mut engine = Engine::new()?;
    let catalog = engine.catalog(settings)?.clone();
    catalog.lack().iter().chain(&catalog.warnings()).for_each(complain);
    let mut working = 0;
    for device in catalog.devices() {
        let choice = Choice { platform: None, device: Some(device.index.to_string()) };
        let trial = Settings {
            inputs: vec![engine::Input::Piped(KERNEL.as_bytes().into())],
            choice,
            mode: Mode::Once,
            runtimes: settings.runtimes.clone(),
            ..Settings::default()
        };
        let outcome = engine.run(&trial, &Default::default(), &|_| {});
        let name = format!("device {}, {},", device.index, phrases::device(device));
        match outcome.all_diagnostics().first().filter(|(first, _)| first.is_error()) {
            Some((error, _)) => report(
                false,
                &format!("{name} cannot run a simple kernel: {}", error.message),
                Some("reinstall its driver"),
            ),
            None => report(true, &format!("{name} builds and runs a kernel"), None),
        }
        working += usize::from(outcome.exit_code() == 0);
    }
    let has = |program: &str| {
        Command::new(program).arg("--version").stdout(Stdio::null()).stderr(Stdio::null()).status().is_ok()
    };
    let tools = [
        (
            Runtime::oclgrind_library().is_some(),
            "Oclgrind",
            "`clplay check` needs it to find races and invalid accesses",
            supervisor::install_command(&[Package::Oclgrind]),
        ),
        (
            has("objdump"),
            "objdump",
            "it shows the code generated for CPU devices",
            "install binutils".to_owned(),
        ),
        (has("git"), "git", "--against needs it", "install git".to_owned()),
    ];
    for (is_there, name, purpose, install) in tools {
        report(
            is_there,
            &format!("{name} is {}installed; {purpose}", if is_there { "" } else { "not " }),
            (!is_there).then_some(&install),
        );
    }
    if let Some(folder) = config::folder() {
        console::print(&format!(
            "\nDefaults are read from {}\n",
            human::printable(&folder.join("config.toml").display().to_string())
        ));
    }
    Ok(if working > 0 { 0 } else { 3 })
}
