//! Reasons to take a measurement with care.

use crate::device::protocol::{Clock, Flaw};
use crate::diagnostic::Diagnostic;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Caveat {
    TimerResolution,
    LaunchOverhead,
    Drift,
    HostClock,
    Printf,
    HostTimed(Flaw),
}

impl Caveat {
    /// For a footnote.
    pub fn words(self) -> &'static str {
        match self {
            Self::TimerResolution => "near the timer's resolution",
            Self::LaunchOverhead => "much of it is launch overhead",
            Self::Drift => "the times drifted",
            Self::HostClock => "the host's clock disagrees",
            Self::Printf => "printf is part of the time",
            Self::HostTimed(_) => "timed by the host's clock",
        }
    }

    /// Without figures, so that variants with the same caveat share one message.
    pub fn warning(self) -> Diagnostic {
        let (message, hint) = match self {
            Self::TimerResolution => {
                ("the time is near the resolution of the device's timer", "give the kernel more work")
            }
            Self::LaunchOverhead => (
                "a launch takes under 20 µs, so much of the time is launch overhead",
                "give the kernel more work, for example with a larger global size",
            ),
            Self::Drift => (
                "times drifted by more than 10% while measuring",
                "ratios are paired and still hold, but the medians are loose; check for heat or other load",
            ),
            Self::HostClock => (
                "the device's events disagree with the host's clock",
                "the driver's profiling may be wrong, or the machine busy; compare with another device",
            ),
            Self::Printf => {
                ("the kernel prints, and that is part of its time", "remove printf before you compare times")
            }
            Self::HostTimed(flaw) => {
                return Diagnostic::warning(Clock::Host(flaw).describe()).hint(
                    "they include launching and waiting, which makes short kernels look alike; \
                     give the kernel a millisecond of work or more",
                );
            }
        };
        Diagnostic::warning(message).hint(hint)
    }
}
