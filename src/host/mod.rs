//! This process and its machine: memory and cores, the temporary folder, their faults, limits on input,
//! cancelling, digests and self-timing.

mod cancel;
mod digest;
mod fault;
pub mod limits;
mod machine;
mod scratch;
#[cfg(test)]
pub mod seeded;
pub mod self_timing;

pub use cancel::Cancel;
pub use digest::Digest;
pub use fault::MachineFault;
pub use machine::{allow_many_files, cores, loaded_libraries, memory_bytes, survive_file_size_limit};
pub use scratch::Scratch;
