//! An outcome for people and programs outside the UI: one file per format.

mod content;
mod csv;
pub mod devices;
pub mod export;
pub mod file;
mod html;
pub mod json;
mod markdown;
pub mod phrases;
pub mod snippet;
pub mod table;
pub mod text;
pub mod trace;
