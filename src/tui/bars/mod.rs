//! The lines above and below the panes.

pub mod footer;
pub mod header;
pub mod problems;
pub mod standing;
pub mod tabs;
pub mod task;
