//! The devices of all runtimes, and picking among them.

use std::sync::Arc;
use std::time::Duration;

use super::{Answer, ExitCause, Limits, Runtime, WorkerError, WorkerProcess, advice};
use crate::device::protocol::{DeviceInfo, DeviceKind, DriverError, Reply};
use crate::diagnostic::{Diagnostic, Result};
use crate::host::{Cancel, Scratch};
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

#[derive(Clone, Debug, Default)]
pub struct Catalog {
    pub entries: Vec<Entry>,
    /// The runtimes that gave no device, and why.
    pub failures: Vec<(Runtime, WorkerError)>,
}

impl Catalog {
    /// Asks all runtimes at once. Also returns the workers that answered, which are fit for use.
    pub fn survey(
        runtimes: Vec<Runtime>,
        scratch: &Arc<Scratch>,
        limit: Duration,
        cancel: &Cancel,
    ) -> (Self, Vec<(Runtime, WorkerProcess)>) {
        let limits = Limits { launch: limit, other: limit.min(LISTING_LIMIT) };
        let started: Vec<_> =
            runtimes.into_iter().map(|runtime| (WorkerProcess::spawn(&runtime, scratch), runtime)).collect();
        let (mut catalog, mut workers) = (Self::default(), Vec::new());
        for (worker, runtime) in started {
            match worker
                .map_err(WorkerError::from)
                .and_then(|mut worker| Ok((worker.wait(limits, cancel)?, worker)))
            {
                Ok((Answer { reply: Reply::Devices(devices), .. }, worker)) => {
                    catalog.add(&runtime, devices);
                    workers.push((runtime, worker));
                }
                Ok(_) => {}
                Err(error) => catalog.failures.push((runtime, error)),
            }
        }
        (catalog, workers)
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

    /// One warning for each registered runtime that gave no device.
    pub fn warnings(&self) -> Vec<Diagnostic> {
        let warn = |(runtime, error): &(Runtime, WorkerError)| {
            let message = format!("the runtime {} {}", runtime.name(), trouble(runtime, error)?);
            Some(Diagnostic::warning(message).hint("reinstall it, or remove its .icd file"))
        };
        self.failures.iter().filter_map(warn).collect()
    }

    /// Why there is no device at all, with the command that mends it.
    pub fn lack(&self) -> Option<Diagnostic> {
        if !self.entries.is_empty() {
            return None;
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
            _ if choice.is_all() => return Ok(entries),
            Some(wanted) => {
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
            None => {}
        }
        let preference = |entry: &Entry| {
            [DeviceKind::Gpu, DeviceKind::Cpu, DeviceKind::Other]
                .iter()
                .position(|kind| *kind == entry.info.kind)
        };
        entries
            .into_iter()
            .min_by_key(preference)
            .map(|best| vec![best])
            .ok_or_else(|| unknown("device", choice.device.as_deref().unwrap_or_default()))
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
