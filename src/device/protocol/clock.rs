//! Where a device's times come from.

use serde::{Deserialize, Serialize};

use crate::text::human;

/// What has come of holding a device's events against the host's clock.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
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
    /// The kernel that would have told could not run.
    Unchecked,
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

    /// Stored times are kept under this, and are of use only where it is the same.
    pub fn name(self) -> String {
        match self {
            Self::Events => "events".into(),
            Self::Scaled(factor) => format!("events × {}", human::figure(factor)),
            Self::Host(_) => "host".into(),
        }
    }

    pub fn describe(self) -> String {
        match self {
            Self::Events => "times are those of the device's events".into(),
            Self::Scaled(factor) => format!(
                "the device's event times are multiplied by {} to agree with the host's clock",
                human::figure(factor)
            ),
            Self::Host(flaw) => format!("times are taken by the host's clock, as {}", flaw.reason()),
        }
    }
}

impl Flaw {
    pub fn word(self) -> &'static str {
        ["missing", "constant", "backwards", "coarse", "erratic", "unchecked"][self as usize]
    }

    fn reason(self) -> &'static str {
        match self {
            Self::Missing => "the driver gives its events no times",
            Self::Constant => "the device's events all have the same time",
            Self::Backwards => "the device's clock runs backwards",
            Self::Coarse => "the device's clock is too coarse",
            Self::Erratic => "the device's events do not keep pace with it",
            Self::Unchecked => "the device's events could not be checked",
        }
    }
}
