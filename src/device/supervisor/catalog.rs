//! The devices of all runtimes, and picking among them.

use std::sync::Arc;
use std::time::Duration;

use super::{Answer, ExitCause, Limits, Runtime, WorkerError, WorkerProcess, advice, mesa};
use crate::device::protocol::{DeviceInfo, DeviceKind, DriverError, Reply};
use crate::diagnostic::{Diagnostic, Result, Severity};
use crate::host::{Cancel, MachineFault, Scratch};
use crate::text::human;

/// A GPU driver can take seconds to wake; one that takes this long is stuck.
const LISTING_LIMIT: Duration = Duration::from_secs(10);

/// `--platform` and `--device`.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Choice {
    pub platform: Option<String>,
    pub device: Option<String>,
}

impl Choice {
    /// Whether this is `--device all`.
    pub fn is_all(&self) -> bool {
        self.device.as_ref().is_some_and(|device| device.eq_ignore_ascii_case("all"))
    }
}

#[derive(Clone, Debug)]
pub struct Entry {
    pub info: Arc<DeviceInfo>,
    pub runtime: Runtime,
    /// In its runtime's own list.
    pub position: usize,
}

impl Entry {
    fn is_usable(&self) -> bool {
        self.info.obstacle.is_none()
    }
}

#[derive(Clone, Debug, Default)]
pub struct Catalog {
    pub entries: Vec<Entry>,
    /// The runtimes that gave no device, and why.
    pub failures: Vec<(Runtime, WorkerError)>,
    /// What has kept every device from being listed.
    machine_fault: Option<MachineFault>,
}

impl Catalog {
    /// Asks all runtimes at once. Also returns the workers that answered, which are fit for use.
    pub fn survey(
        runtimes: Vec<Runtime>,
        scratch: &Arc<Scratch>,
        cancel: &Cancel,
    ) -> (Self, Vec<(Runtime, WorkerProcess)>) {
        let limits = Limits { launch: LISTING_LIMIT, other: LISTING_LIMIT };
        let mut catalog = Self::default();
        let mut workers = catalog.ask(runtimes, scratch, limits, cancel);
        if !catalog.has_usable_device() {
            let second_tries = catalog.failures.iter().filter_map(mesa::on_the_cpu).collect();
            workers.extend(catalog.ask(second_tries, scratch, limits, cancel));
        }
        if catalog.entries.is_empty() {
            catalog.machine_fault = catalog.find_machine_fault();
        }
        (catalog, workers)
    }

    fn ask(
        &mut self,
        runtimes: Vec<Runtime>,
        scratch: &Arc<Scratch>,
        limits: Limits,
        cancel: &Cancel,
    ) -> Vec<(Runtime, WorkerProcess)> {
        let started: Vec<_> =
            runtimes.into_iter().map(|runtime| (WorkerProcess::spawn(&runtime, scratch), runtime)).collect();
        let mut workers = Vec::new();
        for (worker, runtime) in started {
            match worker
                .map_err(WorkerError::from)
                .and_then(|mut worker| Ok((worker.wait(limits, cancel)?, worker)))
            {
                Ok((Answer { reply: Reply::Devices(devices), .. }, worker)) => {
                    self.add(&runtime, devices);
                    workers.push((runtime, worker));
                }
                Ok(_) => {}
                Err(error) => self.failures.push((runtime, error)),
            }
        }
        workers
    }

    fn add(&mut self, runtime: &Runtime, devices: Vec<DeviceInfo>) {
        // One driver may be registered under two names.
        let is_known = |device: &DeviceInfo| {
            self.devices().any(|known| {
                (&known.platform, &known.name, &known.driver)
                    == (&device.platform, &device.name, &device.driver)
            })
        };
        if devices.iter().all(is_known) {
            return;
        }
        let platforms = self.entries.last().map_or(0, |last| last.info.platform_index + 1);
        for (position, device) in devices.into_iter().enumerate() {
            let info = DeviceInfo {
                index: self.entries.len(),
                platform_index: platforms + device.platform_index,
                ..device
            };
            self.entries.push(Entry { info: Arc::new(info), runtime: runtime.clone(), position });
        }
    }

    pub fn devices(&self) -> impl Iterator<Item = &Arc<DeviceInfo>> + Clone {
        self.entries.iter().map(|entry| &entry.info)
    }

    pub fn has_usable_device(&self) -> bool {
        self.entries.iter().any(Entry::is_usable)
    }

    /// How to get more devices out of the runtimes that are installed.
    pub fn tip(&self) -> Option<Diagnostic> {
        self.failures.iter().any(|(_, error)| mesa::is_switched_off(error)).then(mesa::switched_off_note)
    }

    /// One warning for each registered runtime that should have given a device.
    pub fn warnings(&self) -> Vec<Diagnostic> {
        // `lack` tells of such a fault.
        if self.machine_fault.is_some() {
            return Vec::new();
        }
        let warn = |(runtime, error): &(Runtime, WorkerError)| {
            if let WorkerError::Driver(DriverError::Machine(fault), _) = error {
                let warning = Diagnostic::machine(fault).with_severity(Severity::Warning);
                return Some(warning.about(format_args!("{} cannot start", runtime.name())));
            }
            let message = format!("the runtime {} {}", runtime.name(), trouble(runtime, error)?);
            Some(Diagnostic::warning(message).hint("reinstall it, or remove its .icd file"))
        };
        self.failures.iter().filter(|(_, error)| !mesa::is_idle(error)).filter_map(warn).collect()
    }

    fn find_machine_fault(&self) -> Option<MachineFault> {
        let reported = self.failures.iter().find_map(|(_, error)| match error {
            WorkerError::Driver(DriverError::Machine(fault), _) => Some(fault.clone()),
            _ => None,
        });
        // PoCL lists no device if it cannot make its folders.
        reported.or_else(|| MachineFault::of_room(&std::env::temp_dir(), 0))
    }

    /// Why there is no device at all, with the command that mends it.
    pub fn lack(&self) -> Option<Diagnostic> {
        if !self.entries.is_empty() {
            return None;
        }
        if let Some(fault) = &self.machine_fault {
            return Some(Diagnostic::machine(fault));
        }
        if self.tip().is_some() {
            return Some(
                Diagnostic::device("no OpenCL device was found: rusticl has none").hint(mesa::HOW_TO_ENABLE),
            );
        }
        let more_telling = self.failures.iter().find_map(|(_, error)| match error {
            WorkerError::Driver(error @ (DriverError::NoLoader(_) | DriverError::NoDevice(_)), _) => {
                Some(error)
            }
            _ => None,
        });
        advice::no_opencl(more_telling.unwrap_or(&DriverError::NoPlatform))
    }

    /// One device, or several for `--device all`.
    pub fn choose(&self, choice: &Choice) -> Result<Vec<Entry>> {
        if let Some(lack) = self.lack() {
            return Err(lack);
        }
        let contains = |names: &[&str], part: &str| {
            names.iter().any(|name| name.to_lowercase().contains(&part.to_lowercase()))
        };
        let unknown = |what: &str, wanted: &str| {
            let list = self.devices().map(|device| {
                format!(
                    "{} {} (platform {} {})",
                    device.index,
                    device.name,
                    device.platform_index,
                    device.short_platform()
                )
            });
            Diagnostic::device(format!("no {what} matches `{wanted}`")).hint(format!(
                "give an index or part of a name; the devices are: {}",
                human::join(list, "; ")
            ))
        };
        let mut entries = self.entries.clone();
        if let Some(wanted) = &choice.platform {
            entries.retain(|Entry { info, .. }| {
                wanted.parse().map_or_else(
                    |_| contains(&[&info.platform, info.short_platform()], wanted),
                    |index: usize| info.platform_index == index,
                )
            });
            entries.first().ok_or_else(|| unknown("platform", wanted))?;
        }
        match choice.device.as_deref() {
            Some(wanted) if !choice.is_all() => {
                let named = |names: fn(&DeviceInfo) -> Vec<&str>| -> Vec<Entry> {
                    entries.iter().filter(|entry| contains(&names(&entry.info), wanted)).cloned().collect()
                };
                let by_name = named(|info| vec![&info.name]);
                entries = match wanted.parse::<usize>() {
                    // A number of three digits is part of a name, as in `-d 4090`.
                    Ok(index) if wanted.len() < 3 => entries.get(index).cloned().into_iter().collect(),
                    _ if !by_name.is_empty() => by_name,
                    _ => named(|info| vec![info.kind.word(), &info.platform, info.short_platform()]),
                };
            }
            _ => {}
        }
        let (usable, unusable): (Vec<_>, Vec<_>) = entries.into_iter().partition(Entry::is_usable);
        match usable.iter().min_by_key(|entry| rank(&entry.info)) {
            Some(_) if choice.is_all() => Ok(usable),
            Some(best) => Ok(vec![best.clone()]),
            None => Err(unusable
                .iter()
                .find_map(|entry| self.refusal(&entry.info))
                .unwrap_or_else(|| unknown("device", choice.device.as_deref().unwrap_or_default()))),
        }
    }

    /// `None` if clplay can use the device.
    pub fn refusal(&self, device: &DeviceInfo) -> Option<Diagnostic> {
        let (name, platform, reason) = (&device.name, device.short_platform(), device.obstacle?.reason());
        let best =
            self.entries.iter().filter(|entry| entry.is_usable()).min_by_key(|entry| rank(&entry.info));
        let hint = match best {
            Some(Entry { info, .. }) => {
                format!("use -d {} for {} ({})", info.index, info.name, info.short_platform())
            }
            None => advice::how_to_get_a_device(&[advice::Package::Pocl]),
        };
        Some(Diagnostic::device(format!("clplay cannot use {name} ({platform}): {reason}")).hint(hint))
    }
}

/// The default is the first of the lowest.
fn rank(device: &DeviceInfo) -> u8 {
    match device.kind {
        _ if device.is_last_resort() => 3,
        DeviceKind::Gpu => 0,
        DeviceKind::Cpu => 1,
        DeviceKind::Other => 2,
    }
}

/// Completes "the runtime …". `None` where the runtime itself is not at fault.
fn trouble(runtime: &Runtime, error: &WorkerError) -> Option<String> {
    Some(match error {
        WorkerError::Died(exit) => match exit.cause {
            ExitCause::Timeout(_) => "hangs".into(),
            ExitCause::Aborted => "aborted (SIGABRT)".into(),
            ExitCause::Status(code) => format!("exited with status {code}"),
            other => other.describe(),
        },
        WorkerError::Driver(DriverError::NoPlatform, _) if *runtime != Runtime::System => {
            "is registered but does not load".into()
        }
        WorkerError::Driver(DriverError::NoDevice(_), _) => "has no device".into(),
        WorkerError::Driver(DriverError::System(cause) | DriverError::OutOfMemory(cause), _) => {
            format!("could not be started: {cause}")
        }
        _ => return None,
    })
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::device::protocol::Obstacle;

    #[test]
    fn a_device_that_cannot_be_used_is_passed_over_and_llvmpipe_comes_last() {
        let mut catalog = Catalog::default();
        let mut default_with = |platform: &str, name: &str, kind, obstacle| {
            let (platform, name) = (platform.into(), name.into());
            catalog.add(
                &Runtime::System,
                vec![DeviceInfo { platform, name, kind, obstacle, ..DeviceInfo::default() }],
            );
            catalog.choose(&Choice::default()).ok().map(|chosen| chosen[0].info.index)
        };
        assert_eq!(default_with("Clover", "Radeon", DeviceKind::Gpu, Some(Obstacle::TooOld)), None);
        assert_eq!(default_with("rusticl", "llvmpipe", DeviceKind::Cpu, None), Some(1));
        assert_eq!(default_with("PoCL", "cpu", DeviceKind::Cpu, None), Some(2));
        assert_eq!(default_with("rusticl", "Radeon", DeviceKind::Gpu, None), Some(3));

        let choose = |device: &str| {
            let chosen = catalog.choose(&Choice { platform: None, device: Some(device.into()) });
            chosen.map(|chosen| chosen.iter().map(|entry| entry.info.index).collect::<Vec<_>>())
        };
        assert_eq!((choose("radeon"), choose("all")), (Ok(vec![3]), Ok(vec![1, 2, 3])));
        assert_eq!(choose("0").unwrap_err().hint.unwrap(), "use -d 3 for Radeon (rusticl)");
    }

    #[test]
    fn devices_are_chosen_by_index_or_by_part_of_a_name() {
        let mut catalog = Catalog::default();
        for (platform, name, kind) in [
            ("Portable Computing Language", "cpu-znver3", DeviceKind::Cpu),
            ("NVIDIA CUDA", "NVIDIA H100", DeviceKind::Gpu),
        ] {
            catalog.add(
                &Runtime::System,
                vec![DeviceInfo {
                    platform: platform.into(),
                    name: name.into(),
                    kind,
                    ..DeviceInfo::default()
                }],
            );
        }
        let chosen = |platform: Option<&str>, device: Option<&str>| {
            let found = catalog
                .choose(&Choice { platform: platform.map(String::from), device: device.map(String::from) });
            found.map(|entries| entries.iter().map(|entry| entry.info.index).collect::<Vec<_>>()).ok()
        };
        assert_eq!(chosen(None, None), Some(vec![1]));
        assert_eq!(chosen(None, Some("all")), Some(vec![0, 1]));
        assert_eq!(
            [chosen(None, Some("h100")), chosen(None, Some("100")), chosen(Some("1"), Some("0"))],
            [(); 3].map(|()| Some(vec![1]))
        );
        assert_eq!((chosen(Some("POCL"), None), chosen(None, Some("0"))), (Some(vec![0]), Some(vec![0])));
        assert_eq!((chosen(None, Some("3")), chosen(Some("amd"), None)), (None, None));
    }
}
