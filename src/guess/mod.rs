//! What the directives leave out: the rules, their correction after a failed launch, and writing
//! the result into the file. `docs/guessing.md` lists the rules for users.

mod contents;
mod corrections;
mod initializer;
mod macros;
mod preset;
mod range;
mod record;
mod rewrite;
mod scalars;
mod words;
mod write_guesses;
mod write_overrides;
mod write_point;

pub use contents::{image_format, initializer};
pub use corrections::{BufferSet, GuessCorrections, RangeCorrection};
pub use initializer::{Initializer, unwritten_place};
pub use macros::with_host_macros;
pub use preset::GuessPreset;
pub use range::{
    default_extent, extent, free_extent, largest_divisor, local_length, local_size, usual_group,
};
pub use record::{BufferGuess, Guess, Guessed, PLAIN_SAMPLER, Part};
pub use rewrite::{Placement, Rewritten};
pub use scalars::Scalars;
pub use write_guesses::{VariantGuesses, with_guesses};
pub use write_overrides::with_overrides;
pub use write_point::{KeptPoint, KeptValue, with_point};
