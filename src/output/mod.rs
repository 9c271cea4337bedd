//! An outcome for people and programs: one file per format, and the phrases and charts that the UI shares.

pub mod assurance;
pub mod beside;
pub mod charts;
pub mod code;
mod content;
pub mod course;
pub mod csv;
pub mod debug;
pub mod devices;
pub mod export;
pub mod file;
mod html;
pub mod json;
pub mod lead;
pub mod look;
mod markdown;
pub mod marks;
pub mod phrases;
pub mod profile;
pub mod snippet;
pub mod table;
#[cfg(test)]
mod tests;
pub mod text;
pub mod trace;
pub mod tuning;
mod variant_table;
