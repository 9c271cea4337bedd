//! Keeps clplay's own heavy work off the cores while a CPU device is being timed.

use std::time::Duration;

use parking_lot::{RwLock, RwLockReadGuard, RwLockWriteGuard};

use super::protocol::DeviceInfo;
use crate::host::Cancel;

/// How long a wait goes on before it looks for a cancel.
const PATIENCE: Duration = Duration::from_millis(20);

static CORES: RwLock<()> = RwLock::new(());

/// Waits until no heavy work is under way, and keeps more from starting. It holds nothing for a
/// device that is no CPU, or after a cancel.
pub fn for_timing(device: &DeviceInfo, cancel: &Cancel) -> Option<RwLockWriteGuard<'static, ()>> {
    while device.is_cpu() && !cancel.is_set() {
        if let Some(cores) = CORES.try_write_for(PATIENCE) {
            return Some(cores);
        }
    }
    None
}

/// For work that can simply be left out for now.
pub fn is_timing() -> bool {
    CORES.is_locked_exclusive()
}

/// For a pass over a large buffer. It waits for the batch of samples that is being taken.
pub fn for_heavy_work() -> RwLockReadGuard<'static, ()> {
    CORES.read()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::device::protocol::DeviceKind;

    #[test]
    fn a_cancel_ends_the_wait_for_heavy_work() {
        let (cpu, cancel) =
            (DeviceInfo { kind: DeviceKind::Cpu, ..DeviceInfo::default() }, Cancel::default());
        let _work = for_heavy_work();
        std::thread::scope(|scope| {
            let timing = scope.spawn(|| for_timing(&cpu, &cancel).is_some());
            std::thread::sleep(2 * PATIENCE);
            cancel.set();
            assert!(!timing.join().unwrap());
        });
    }
}
