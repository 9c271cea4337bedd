//! Files on disk: careful reads and writes, data formats, the config file and the built-in samples.

pub mod config;
mod data_folder;
mod draft;
pub mod formats;
mod in_place;
pub mod library;
mod read;
mod write;

pub use data_folder::{DataFolder, Stream};
pub use read::{files_under, folder_of, kernel_files, read_file, read_stream, stamp, too_large};
pub use write::{Existing, edit_file, write_file};
