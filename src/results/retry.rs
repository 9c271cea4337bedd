//! A further try at a variant whose guesses have not fitted.

use std::time::Duration;

use crate::guess::GuessPreset;
use crate::variants::VariantKey;

/// What a retry does differently.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Remedy {
    LongerBuffers,
    LaterIds,
    ZeroedOutputs,
    Preset(GuessPreset),
    /// No other guesses did better.
    EarlierGuesses,
    /// Some variant has changed the guesses for all.
    SharedInputs,
    /// Someone else killed the last one, or only the main worker may take buffers this large.
    OtherWorker,
}

impl Remedy {
    /// Follows "trying".
    pub fn description(self) -> &'static str {
        match self {
            Self::LongerBuffers => "longer buffers",
            Self::LaterIds => "later ids",
            Self::ZeroedOutputs => "zeroed outputs",
            Self::Preset(GuessPreset::Usual) | Self::EarlierGuesses => "earlier guesses",
            Self::Preset(GuessPreset::Smaller) => "smaller sizes",
            Self::Preset(GuessPreset::OneGroup) => "one work-group",
            Self::Preset(GuessPreset::Roomy) => "larger size arguments",
            Self::Preset(GuessPreset::Least) => "a few work-items",
            Self::SharedInputs => "the variants' shared inputs",
            Self::OtherWorker => "another worker",
        }
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Retry {
    pub variant: VariantKey,
    /// Counts the variant's retries from 1.
    pub number: usize,
    pub remedy: Remedy,
    /// The time that all its retries may take together.
    pub budget: Duration,
}
