//! Where a device's times come from.

use serde::{Deserialize, Serialize};

/// What has come of holding a device's events against the host's clock. The names are stored in files.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Clock {
    /// The events, as they are.
    #[default]
    Events,
    /// The events, multiplied by this factor.
    Scaled(f64),
    /// The host's clock, as the events have this flaw.
    Host(Flaw),
}

/// Why a device's events are of no use.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Flaw {
    /// The driver gives no times.
    Missing,
    /// All launches take the same time, or begin at the same time.
    Constant,
    Backwards,
    /// The clock's step is longer than a launch.
    Coarse,
    /// No one factor makes them agree with the host's clock.
    Erratic,
}

impl Clock {
    /// The nanoseconds in one unit of the events' times. `None` if they are not used.
    pub fn factor(self) -> Option<f64> {
        match self {
            Self::Events => Some(1.0),
            Self::Scaled(factor) => Some(factor),
            Self::Host(_) => None,
        }
    }
}
