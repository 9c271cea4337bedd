//! What the UI and `--watch` ask of the server, and what it tells them.

use std::sync::Arc;

use super::{Kept, Settings};
use crate::diagnostic::Result;
use crate::results::code::Listing;
use crate::results::debug::{Focus, Question, Timeline, Why};
use crate::results::profile::Model;
use crate::results::{Animation, FrameQuery, Mark, Outcome, VariantId, VariantResult};
use crate::variants::VariantKey;

pub enum Command {
    /// The files have changed.
    Saved,
    /// Runs with other settings. The text says what changed, for the history.
    Apply(Box<Settings>, String),
    /// Searches the sweeps for their fastest point, or searches on if the last run did so too.
    Tune,
    /// Does the last run again, keeping this variant's buffers. Of a tune, that is only its confirmation.
    Refresh(Option<VariantKey>),
    /// This variant is the next to be checked and profiled, and the next run keeps its buffers.
    Focus(VariantKey),
    /// Profiles the last run again with this model, and later ones too.
    Model(Model),
    /// Stops the run, or gives up the answers, checks, profiles and samples that are still to come.
    Cancel,
    Check,
    /// Compares later runs with this one; `None` unpins.
    Pin(Option<usize>),
    Disassemble(Arc<VariantResult>),
    Why(Arc<VariantResult>, Box<Question>),
    Timeline(Arc<VariantResult>, Box<Focus>),
    /// A run that begins first leaves it without an answer.
    Frames(Arc<VariantResult>, Box<FrameQuery>),
    /// Writes this run's guesses and overrides into its file.
    Write(Arc<Outcome>),
    /// Keeps this point of the run in its file, with these overrides in place of the run's.
    Keep(Arc<Outcome>, VariantId, Vec<String>),
}

impl Command {
    /// Whether the run in hand is of no more use.
    pub(super) fn cancels(&self) -> bool {
        !matches!(
            self,
            Self::Focus(_)
                | Self::Model(_)
                | Self::Disassemble(_)
                | Self::Why(..)
                | Self::Timeline(..)
                | Self::Frames(..)
        )
    }

    /// Whether it cannot wait for the check or profile in hand, which is begun anew if it is still wanted.
    pub(super) fn interrupts_follow_up(&self) -> bool {
        !matches!(self, Self::Focus(_))
    }
}

pub enum Update {
    Outcome(Arc<Outcome>),
    /// The last outcome again, which was `Done`, with other profiles or peaks.
    Profiled(Arc<Outcome>),
    /// The same once no more profiles are waiting. If the settings ask for profiles, it follows each
    /// run that is `Done`, even one without variants, unless another run comes first.
    AllProfiled(Arc<Outcome>),
    /// The last outcome again, with more samples or with the news that there will be none.
    Sharpened(Arc<Outcome>),
    /// The outcome of [`Command::Check`].
    Checked(Arc<Outcome>),
    /// What has been found so far in the variants that passed the last run. It is `Done` while none is waiting.
    CheckedUnasked(Arc<Outcome>),
    /// That of the last run's file, if the settings have a task.
    Marked(Arc<Mark>),
    Listing(Arc<VariantResult>, Result<Listing>),
    Why(Arc<VariantResult>, Box<Question>, Result<Arc<Why>>),
    Timeline(Arc<VariantResult>, Box<Focus>, Result<Arc<Timeline>>),
    Frames(Arc<VariantResult>, Box<FrameQuery>, Result<Arc<Animation>>),
    /// What [`Command::Write`] or [`Command::Keep`] has done for this run. Its overrides then no longer apply.
    Written(Arc<Outcome>, Result<Written>),
}

#[derive(Debug)]
pub enum Written {
    /// So many directives.
    Settings(usize),
    Point(Kept),
}

impl Written {
    pub fn has_changed(&self) -> bool {
        matches!(self, Self::Settings(1..) | Self::Point(Kept { has_changed: true, .. }))
    }
}
