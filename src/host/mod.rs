//! This process and its machine: memory and cores, the temporary folder, limits on input, cancelling,
//! digests and self-timing.

mod cancel;
mod digest;
pub mod limits;
mod machine;
mod scratch;
#[cfg(test)]
pub mod seeded;
pub mod self_timing;

pub use cancel::Cancel;
pub use digest::Digest;
pub use machine::{allow_many_files, cores, memory_bytes};
pub use scratch::Scratch;
