//! Keeps clplay's own heavy work off the cores while a CPU device is being timed.

use parking_lot::{Mutex, MutexGuard};

static CORES: Mutex<()> = Mutex::new(());

/// Waits for the cores and holds them. A batch of samples on a CPU device does this, and so must
/// any pass over a large buffer that could run beside it.
pub fn take_turn() -> MutexGuard<'static, ()> {
    CORES.lock()
}
