//! TOML files that say which format they are in.

use serde::Deserialize;

use crate::diagnostic::{Diagnostic, Result};

/// Call before parsing the rest, which a later format may have changed.
pub fn refuse_newer(name: &str, text: &str, known: u32) -> Result<()> {
    #[derive(Deserialize)]
    struct Version {
        format: u32,
    }
    match toml::from_str(text) {
        Ok(Version { format }) if format > known => Err(Diagnostic::input(format!(
            "{name} is in format {format}, and this clplay only knows format {known}"
        ))
        .hint("use a newer clplay; nothing was changed")),
        _ => Ok(()),
    }
}
