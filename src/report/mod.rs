//! An outcome for people and programs outside the UI: one file per format.

pub mod devices;
pub mod json;
pub mod phrases;
pub mod snippet;
pub mod table;
pub mod text;
pub mod trace;
